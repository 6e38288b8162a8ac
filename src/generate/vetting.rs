//! Keeps of a model's text only the statements whose citations are real.

use anyhow::{Result, ensure};

use crate::authoring::links;
use crate::base::text::clip;
use crate::evidence::{Citation, Target};
use crate::page::{Page, markup};
use crate::snapshot::Snapshot;

#[derive(Default)]
pub struct Vetted {
    /// Each with whether it starts a paragraph, and its targets.
    pub statements: Vec<(bool, String, Vec<Target>)>,
    /// One for each statement that was dropped.
    pub problems: Vec<String>,
}

pub fn vet(snapshot: &Snapshot, text: &str) -> Vetted {
    let page = Page::parse(text.to_owned());
    let (mut vetted, mut end) = (Vetted::default(), 0);
    let target = |label: &str| -> Result<Target> {
        let footnote = page
            .footnote(label)
            .ok_or_else(|| anyhow::anyhow!("it is not defined"))?;
        let target = Citation::parse(&footnote.content)?.target;
        ensure!(
            matches!(target, Target::Source { .. } | Target::Commit(_)),
            "cite a file of the material, as path#Symbol or path \"quote\""
        );
        Ok(snapshot
            .checker
            .cite(&snapshot.project, &target, "", "")?
            .citation
            .target)
    };
    for statement in &page.statements {
        let targets = statement
            .marks
            .iter()
            .map(|mark| target(&mark.label).map_err(|why| format!("[^{}]: {why:#}", mark.label)))
            .collect::<Result<Vec<_>, _>>();
        match targets {
            Ok(targets) if !targets.is_empty() => {
                let own = page
                    .links
                    .iter()
                    .filter(|link| statement.span.contains(&link.span.start));
                let linked = own.filter_map(|link| {
                    Some((
                        link.label(&page.text),
                        links::meant(snapshot, link).filter(|_| !link.is_external())?,
                    ))
                });
                // No tag, image or link of the model's own making gets through.
                let words = statement
                    .words
                    .replace("[", "(")
                    .replace("]", ")")
                    .replace("<!", "< !")
                    .replace("%%", "% %")
                    .replace('{', "(")
                    .replace('}', ")");
                let words = words
                    .split('`')
                    .enumerate()
                    .map(|(at, part)| {
                        if at % 2 == 0 {
                            part.replace('<', "\\<")
                        } else {
                            part.to_owned()
                        }
                    })
                    .collect::<Vec<_>>()
                    .join("`");
                let words = linked.fold(
                    words
                        .trim_start_matches(['#', '|', '>', '~', ' '])
                        .replace("```", "`"),
                    |words, (label, path)| {
                        words.replacen(
                            label,
                            &format!(
                                "[[{}|{}]]",
                                snapshot.project.layout.page_name(&path),
                                markup::escape(label)
                            ),
                            usize::from(!words.contains("[[")),
                        )
                    },
                );
                vetted.statements.push((
                    end == 0 || page.text[end..statement.span.start].contains('\n'),
                    words,
                    targets,
                ));
                end = statement.span.end;
            }
            Ok(_) => vetted
                .problems
                .push(format!("\"{}\" cites nothing", clip(&statement.words, 60))),
            Err(problem) => vetted.problems.push(problem),
        }
    }
    vetted
}

impl Vetted {
    /// The statements, with footnotes whose targets are as `shown`.
    pub fn markdown(&self, shown: impl Fn(&Target) -> String) -> String {
        let (mut text, mut notes, mut number) = (String::new(), String::new(), 0);
        for (starts_paragraph, words, targets) in &self.statements {
            text.extend([if *starts_paragraph { "\n\n" } else { " " }, words]);
            for target in targets {
                number += 1;
                text += &format!("[^{number}]");
                notes += &format!("[^{number}]: {}\n", shown(target));
            }
        }
        format!("{}\n\n{notes}", text.trim())
    }
}
