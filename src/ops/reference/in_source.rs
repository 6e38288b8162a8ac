//! A part of a source: some lines, a definition or a section.

use anyhow::{Result, bail, ensure};

use super::Reference;
use crate::analysis::Wiki;
use crate::base::Lines;
use crate::base::text::nearest;
use crate::base::words::bare_name;
use crate::code::{Definition, Outline};
use crate::evidence::{Part, Target};
use crate::model::{Source, Symbol};
use crate::page::Page;
use crate::retrieval::names;

pub(super) fn part<'a>(wiki: &Wiki, source: &'a Source, part: &Part) -> Result<Reference<'a>> {
    match part {
        Part::Whole => Ok(Reference::File(source)),
        Part::Lines(wanted) => lines(source, *wanted),
        Part::Symbol(name) | Part::Uses(name) | Part::Example(name) => named(wiki, source, name),
        Part::Key(_) => {
            let target = Target::Source {
                path: source.path.clone(),
                part: part.clone(),
                quote: None,
            };
            let cited = wiki.checker.cite(&wiki.project, &target, "", "")?;
            lines(source, cited.lines.unwrap_or(Lines::one(1)))
        }
    }
}

fn lines(source: &Source, Lines { first, last }: Lines) -> Result<Reference<'_>> {
    let total = source.line_count;
    ensure!(
        (1..=total).contains(&first),
        "{} has {total} lines, so it has no line {first}",
        source.path
    );
    Ok(Reference::Lines(source, Lines::new(first, last.min(total))))
}

fn named<'a>(wiki: &Wiki, source: &'a Source, name: &str) -> Result<Reference<'a>> {
    if let Some(lines) = source
        .document()
        .and_then(|document| document.division(name))
    {
        return Ok(Reference::Lines(source, lines));
    }
    let Some(outline) = source.outline() else {
        return Ok(Reference::Lines(source, section(wiki, source, name)?));
    };
    let overloads = outline.named(name);
    if overloads.is_empty() {
        bail!(
            "{} has no symbol `{name}`: {}",
            source.path,
            suggestion(wiki, outline, name)
        );
    }
    Ok(Reference::Symbol(source, overloads))
}

fn section(wiki: &Wiki, source: &Source, title: &str) -> Result<Lines> {
    let page = Page::parse(wiki.project.text(source).unwrap_or_default().to_string());
    if let Some(section) = page.sections_named(title).first() {
        return Ok(page.line_index.lines(&section.span));
    }
    let titles = page.sections.iter().map(|section| section.title.as_str());
    let longer = titles.clone().find(|other| other.starts_with(title));
    let suggestion = match longer.or_else(|| nearest(title, titles, 1).pop()) {
        Some(other) => format!("did you mean `{other}`? Else "),
        None => String::new(),
    };
    let path = &source.path;
    bail!("{path} has no section `{title}`: {suggestion}read it whole, or as {path}:LINE")
}

/// What to try for a symbol that a file lacks: that name in other files, or else like names in this one.
fn suggestion(wiki: &Wiki, outline: &Outline, symbol: &str) -> String {
    let elsewhere = names::symbols(wiki, symbol);
    let mut choices: Vec<String> = elsewhere.into_iter().take(2).map(Symbol::address).collect();
    if choices.is_empty() || !symbol.contains('.') {
        let name = bare_name(symbol);
        let similar = nearest(name, outline.definitions.iter().map(Definition::name), 3);
        choices.extend(similar.into_iter().map(str::to_owned));
    }
    if choices.is_empty() {
        return "read the file for its outline".to_owned();
    }
    format!("did you mean {}?", choices.join(" or "))
}
