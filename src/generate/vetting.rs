//! Keeps only those statements of a model's text whose citations are real.

use anyhow::{Context, Result, ensure};

use crate::authoring::links;
use crate::base::text::clip;
use crate::evidence::{Citation, Target};
use crate::page::{Page, Statement, markup};
use crate::snapshot::Snapshot;

#[derive(Default)]
pub struct Vetted {
    pub statements: Vec<CitedStatement>,
    /// One for each statement that was dropped.
    pub problems: Vec<String>,
}

pub struct CitedStatement {
    starts_paragraph: bool,
    text: String,
    pub targets: Vec<Target>,
}

pub fn vet(snapshot: &Snapshot, text: &str) -> Vetted {
    let page = Page::parse(text.to_owned());
    let mut vetted = Vetted::default();
    let mut previous_end = 0;
    for statement in &page.statements {
        let targets = match cited_targets(snapshot, &page, statement) {
            Ok(targets) => targets,
            Err(problem) => {
                vetted.problems.push(format!("{problem:#}"));
                continue;
            }
        };
        let starts_paragraph =
            previous_end == 0 || page.text[previous_end..statement.span.start].contains('\n');
        vetted.statements.push(CitedStatement {
            starts_paragraph,
            text: safe_text(snapshot, &page, statement),
            targets,
        });
        previous_end = statement.span.end;
    }
    vetted
}

/// Fails unless the statement cites something, and all that it cites exists.
fn cited_targets(snapshot: &Snapshot, page: &Page, statement: &Statement) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    for mark in &statement.marks {
        let label = &mark.label;
        let target = footnote_target(snapshot, page, label);
        targets.push(target.with_context(|| format!("[^{label}]"))?);
    }
    ensure!(
        !targets.is_empty(),
        "\"{}\" cites nothing",
        clip(&statement.words, 60)
    );
    Ok(targets)
}

fn footnote_target(snapshot: &Snapshot, page: &Page, label: &str) -> Result<Target> {
    let footnote = page.footnote(label).context("it is not defined")?;
    let target = Citation::parse(&footnote.content)?.target;
    ensure!(
        matches!(target, Target::Source { .. } | Target::Commit(_)),
        "cite a file of the material, as path#Symbol or path \"quote\""
    );
    let cited = snapshot.checker.cite(&snapshot.project, &target, "", "")?;
    Ok(cited.citation.target)
}

/// The statement's words with all markup defused, and its first link to a wiki page put back.
fn safe_text(snapshot: &Snapshot, page: &Page, statement: &Statement) -> String {
    let text = defuse_markup(&statement.words);
    for link in &page.links {
        if !statement.span.contains(&link.span.start) || link.is_external() {
            continue;
        }
        let label = link.label(&page.text);
        if let Some(path) = links::meant(snapshot, link)
            && text.contains(label)
        {
            let name = snapshot.project.layout.page_name(&path);
            let wikilink = format!("[[{name}|{}]]", markup::escape(label));
            return text.replacen(label, &wikilink, 1);
        }
    }
    text
}

/// No tag, image, link, comment or block of the model's own making may reach a page.
fn defuse_markup(words: &str) -> String {
    let words = words
        .replace(['[', '{'], "(")
        .replace([']', '}'], ")")
        .replace("<!", "< !")
        .replace("%%", "% %");
    let mut parts = Vec::new();
    for (index, part) in words.split('`').enumerate() {
        let is_code = index % 2 == 1;
        if is_code {
            parts.push(part.to_owned());
        } else {
            parts.push(part.replace('<', "\\<"));
        }
    }
    parts
        .join("`")
        .trim_start_matches(['#', '|', '>', '~', ' '])
        .replace("```", "`")
}

impl Vetted {
    /// The statements, followed by their footnotes.
    pub fn markdown(&self, format_target: impl Fn(&Target) -> String) -> String {
        let mut text = String::new();
        let mut footnotes = String::new();
        let mut number = 0;
        for statement in &self.statements {
            text += if statement.starts_paragraph {
                "\n\n"
            } else {
                " "
            };
            text += &statement.text;
            for target in &statement.targets {
                number += 1;
                text += &format!("[^{number}]");
                footnotes += &format!("[^{number}]: {}\n", format_target(target));
            }
        }
        format!("{}\n\n{footnotes}", text.trim())
    }
}
