//! Keeps the headings that `remember` writes on a page of notes in step with the facts under them.

use crate::evidence::{Citation, Target};
use crate::model::Project;
use crate::page::{Page, Section, markup};

/// `new` without the headings that the change from `old` has emptied. One that names a definition
/// which its facts no longer cite, and which their files lack, names what they cite now.
pub fn follow_facts(project: &Project, old: &Page, mut new: Page) -> Page {
    for before in &old.sections {
        let Some(section) = own_section(&new, &before.title) else {
            continue;
        };
        let text = if body(&new, section).is_empty() && !body(old, before).is_empty() {
            markup::spliced(&new.text, vec![(section.span.clone(), String::new())])
        } else if names(&cited(old, before), &before.title)
            && let Some(title) = new_title(project, &cited(&new, section), &section.title)
        {
            retitled(&new, section, &title)
        } else {
            continue;
        };
        new = Page::parse(format!("{}\n", text.trim_end()));
    }
    new
}

/// The section of this title, if its heading is as `remember` writes it.
fn own_section<'a>(page: &'a Page, title: &str) -> Option<&'a Section> {
    let mut sections = page.sections.iter();
    let section = sections.find(|it| it.title == title && !it.is_compiled)?;
    let first_line = page.text[section.span.clone()].lines().next()?;
    (first_line == heading(title)).then_some(section)
}

fn heading(title: &str) -> String {
    format!("## {}", markup::code(title))
}

fn body<'a>(page: &'a Page, section: &Section) -> &'a str {
    page.text[section.own_text.start..section.span.end].trim()
}

fn cited(page: &Page, section: &Section) -> Vec<Target> {
    let statements = page.statements_in(section.span.clone());
    let references = statements.flat_map(|(_, statement)| &statement.marks);
    let footnotes = references.filter_map(|it| page.footnote(&it.label));
    footnotes
        .map(|it| Citation::read(&it.content).target)
        .collect()
}

fn names(targets: &[Target], symbol: &str) -> bool {
    targets.iter().any(|it| it.symbol() == Some(symbol))
}

/// The first definition that is cited, or else the first file. `None` if `title` still fits.
fn new_title(project: &Project, targets: &[Target], title: &str) -> Option<String> {
    let paths = Vec::from_iter(targets.iter().filter_map(Target::path));
    let sources = paths.iter().filter_map(|it| project.source(it.as_str()));
    let mut symbols = sources.flat_map(|source| source.symbols());
    if names(targets, title) || symbols.any(|it| it.definition.qualified == title) {
        return None;
    }
    let symbol = targets.iter().find_map(Target::symbol);
    let name = symbol.or(paths.first().map(|it| it.name()))?;
    (name != title).then(|| name.to_owned())
}

/// If the page has that heading already, the facts join those under it.
fn retitled(page: &Page, section: &Section, title: &str) -> String {
    let start = section.span.start;
    let edits = match own_section(page, title) {
        Some(other) => {
            let end = other.span.start + page.text[other.span.clone()].trim_end().len();
            vec![
                (section.span.clone(), String::new()),
                (end..end, format!("\n\n{}", body(page, section))),
            ]
        }
        None => vec![(start..start + heading(&section.title).len(), heading(title))],
    };
    markup::spliced(&page.text, edits)
}
