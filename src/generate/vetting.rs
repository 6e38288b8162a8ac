//! Keeps only those statements of a model's text whose citations are real.

use anyhow::{Context, Result, ensure};

use crate::authoring::links;
use crate::base::RelPath;
use crate::base::text::clip;
use crate::evidence::{Citation, Part, Target, heading};
use crate::model::Source;
use crate::page::{Link, Page, Statement, markup};
use crate::snapshot::Snapshot;

const QUOTES: [char; 3] = ['"', '“', '”'];

#[derive(Default)]
pub struct Vetted {
    pub statements: Vec<CitedStatement>,
    /// One for each statement that was dropped.
    pub problems: Vec<String>,
    /// The same, as the user is told of them.
    pub dropped: Vec<String>,
    /// One was dropped for what it cites, and not for citing nothing.
    pub has_bad_footnote: bool,
}

pub struct CitedStatement {
    starts_paragraph: bool,
    pub text: String,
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
                vetted.has_bad_footnote |= !statement.marks.is_empty();
                vetted.problems.push(format!("{problem:#}"));
                vetted.dropped.push(why_dropped(statement, &problem));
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

pub fn why_dropped(statement: &Statement, problem: &anyhow::Error) -> String {
    let words = clip(&statement.words, 70);
    if statement.marks.is_empty() {
        return format!("\"{words}\" cites nothing");
    }
    let cause = clip(&problem.root_cause().to_string(), 100);
    format!("\"{words}\": {cause}")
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
        let cited = footnote_targets(snapshot, page, label);
        targets.extend(cited.with_context(|| format!("[^{label}]"))?);
    }
    ensure!(
        !targets.is_empty(),
        "\"{}\" cites nothing",
        clip(&statement.words, 60)
    );
    Ok(without_repeats(snapshot, &targets))
}

/// Each target once, and no quote from a function that is cited whole: every mark is in the reader's way.
fn without_repeats(snapshot: &Snapshot, targets: &[Target]) -> Vec<Target> {
    let is_within_another = |target: &Target| {
        let Target::Source {
            path,
            part: part @ Part::Symbol(name),
            quote: Some(_),
        } = target
        else {
            return false;
        };
        let whole = Target::Source {
            path: path.clone(),
            part: part.clone(),
            quote: None,
        };
        // The citation of a type leaves out the bodies of its methods.
        let source = snapshot.project.source(path.as_str());
        let mut symbols = source.into_iter().flat_map(Source::symbols);
        targets.contains(&whole)
            && symbols
                .any(|it| it.definition.qualified == *name && it.definition.kind.is_callable())
    };
    let mut kept = Vec::new();
    for target in targets {
        if !kept.contains(target) && !is_within_another(target) {
            kept.push(target.clone());
        }
    }
    kept
}

fn footnote_targets(snapshot: &Snapshot, page: &Page, label: &str) -> Result<Vec<Target>> {
    let content = &page.footnote(label).context("it is not defined")?.content;
    let sources = listed_sources(content);
    let each = sources.iter().map(|typed| real_target(snapshot, typed));
    // A file's name may hold a comma, and a remark may follow one.
    each.collect::<Result<Vec<Target>>>().or_else(|error| {
        let whole = real_target(snapshot, content);
        whole.map(|target| vec![target]).map_err(|_| error)
    })
}

/// Splits `a.md "x"; b.py#f` and `a.md "x", "y"`. A quote alone is of the file before it.
fn listed_sources(content: &str) -> Vec<String> {
    let content = content
        .replace("\" \"", "\"; \"")
        .replace("\" and ", "\"; ");
    let mut is_in_quote = false;
    let pieces = content.split(|c: char| {
        is_in_quote ^= QUOTES.contains(&c);
        !is_in_quote && matches!(c, ';' | ',')
    });
    let mut address = "";
    let mut sources = Vec::new();
    for piece in pieces.map(str::trim) {
        if piece.starts_with(QUOTES) {
            // In `a.md, "x"` the file is not cited by itself.
            sources.pop_if(|last: &mut String| last.as_str() == address);
            sources.push(format!("{address} {piece}"));
        } else {
            address = piece.split(QUOTES).next().unwrap_or_default().trim();
            sources.push(piece.to_owned());
        }
    }
    sources
}

fn real_target(snapshot: &Snapshot, typed: &str) -> Result<Target> {
    let section = heading::as_lines(&snapshot.project, typed);
    let target = Citation::parse(section.as_deref().unwrap_or(typed))?.target;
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
        let code = markup::code_spans(&text);
        // A label may be inline code itself.
        let is_outside_code =
            |&start: &usize| !code.iter().any(|it| it.start < start && start < it.end);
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
    let defused = |prose: &str| {
        markup::unescape(prose)
            .replace('`', "")
            .replace('\\', "\\\\")
            .replace(['[', '{'], "(")
            .replace([']', '}'], ")")
            .replace("<!", "< !")
            .replace('<', "\\<")
            .replace("%%", "% %")
    };
    let mut text = String::new();
    let mut end = 0;
    for code in markup::code_spans(words) {
        text += &defused(&words[end..code.start]);
        // Two spans that touch would read as one with other delimiters.
        if text.ends_with('`') {
            text.push(' ');
        }
        end = code.end;
        text += &words[code];
    }
    text += &defused(&words[end..]);
    text.trim_start_matches(['#', '|', '>', '~', ' '])
        .to_owned()
}

/// Cell by cell. A bar within inline code is escaped, since it would end the cell.
fn defuse_row(cells: &str) -> String {
    let cells = cells.replace("\\|", "\0");
    let code = markup::code_spans(&cells).into_iter();
    let edits = code.map(|span| (span.clone(), cells[span].replace('|', "\0")));
    let cells = markup::spliced(&cells, edits.collect());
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
