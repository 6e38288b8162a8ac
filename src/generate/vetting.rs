//! Keeps only those statements of a model's text whose citations are real.

use anyhow::{Context, Result, ensure};

use crate::authoring::links;
use crate::base::RelPath;
use crate::base::text::clip;
use crate::evidence::{Citation, Target};
use crate::page::{Link, Page, Statement, markup};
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
pub fn cited_targets(
    snapshot: &Snapshot,
    page: &Page,
    statement: &Statement,
) -> Result<Vec<Target>> {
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
        "cite a file of the material, as path#Symbol or, for a doc, as path \"quote\""
    );
    let cited = snapshot.checker.cite(&snapshot.project, &target, "", "")?;
    Ok(cited.citation.target)
}

/// The statement's links that lead to something in the project or in the plan, each with where it leads.
pub fn page_links<'a>(
    snapshot: &Snapshot,
    page: &'a Page,
    statement: &Statement,
) -> Vec<(&'a Link, RelPath)> {
    let own = page.links.iter();
    own.filter(|link| statement.span.contains(&link.span.start) && !link.is_external())
        .filter_map(|link| Some((link, links::meant(snapshot, link)?)))
        .collect()
}

/// The statement's words with all markup defused, and its links to pages put back. A table row
/// loses its outer bars.
pub fn safe_text(snapshot: &Snapshot, page: &Page, statement: &Statement) -> String {
    let words = statement.words.as_str();
    let cells = words.strip_prefix('|');
    let mut text = match cells {
        Some(cells) => defuse_row(cells.strip_suffix('|').unwrap_or(cells)),
        None => defuse_markup(words),
    };
    let separator = if cells.is_some() { "\\|" } else { "|" };
    let mut position = 0;
    for (link, path) in page_links(snapshot, page, statement) {
        let label = link.label(&page.text);
        let is_outside_code = |&start: &usize| text[..start].matches('`').count().is_multiple_of(2);
        let starts = text[position..].match_indices(label);
        let found = starts
            .map(|(start, _)| position + start)
            .find(is_outside_code);
        let is_plain = !label.is_empty()
            && !label.contains('|')
            && label.matches('`').count().is_multiple_of(2);
        // After an exclamation mark, a link would embed its page.
        if let Some(start) = found.filter(|&start| is_plain && !text[..start].ends_with('!')) {
            let name = snapshot.project.layout.page_name(&path);
            let wikilink = format!("[[{name}{separator}{label}]]");
            text.replace_range(start..start + label.len(), &wikilink);
            position = start + wikilink.len();
        }
    }
    text
}

/// No tag, image, link, comment or block of the model's own making may reach a page. Inline code
/// stays as it is, since nothing in it is markup.
pub fn defuse_markup(words: &str) -> String {
    let parts: Vec<&str> = words.split('`').collect();
    let mut text = String::new();
    for (index, part) in parts.iter().enumerate() {
        let is_closed = index + 1 < parts.len();
        // Two spans that touch would read as one with other delimiters.
        if index % 2 == 1 && is_closed && !part.trim().is_empty() && !text.ends_with('`') {
            text += &format!("`{part}`");
        } else {
            text += &markup::unescape(part)
                .replace('\\', "\\\\")
                .replace(['[', '{'], "(")
                .replace([']', '}'], ")")
                .replace("<!", "< !")
                .replace('<', "\\<")
                .replace("%%", "% %");
        }
    }
    text.trim_start_matches(['#', '|', '>', '~', ' '])
        .to_owned()
}

/// Cell by cell. A bar within inline code is escaped, since it would end the cell.
fn defuse_row(cells: &str) -> String {
    let mut parts = Vec::from_iter(cells.split('`').map(|part| part.replace("\\|", "\0")));
    let unclosed = parts.len() - 1;
    for code in parts[..unclosed].iter_mut().skip(1).step_by(2) {
        *code = code.replace('|', "\0");
    }
    let cells = parts.join("`");
    let cells = cells.split('|').map(|cell| defuse_markup(cell.trim()));
    Vec::from_iter(cells).join(" | ").replace('\0', "\\|")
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
