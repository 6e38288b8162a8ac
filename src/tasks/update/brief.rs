//! What the writer of an update is shown: of each new thing, just enough to tell of it without reading more.

use std::collections::BTreeSet;

use super::additions::{Addition, Feature, is_offered};
use super::mentions::Mentions;
use super::past::code_lines;
use super::{News, WHOLE};
use crate::analysis::Wiki;
use crate::base::text::{clip, count_whole, fenced, list, one_line};
use crate::base::{Lines, RelPath};
use crate::model::Symbol;
use crate::tasks::change::code_now;
use crate::tasks::diff::Abridger;
use crate::tasks::material::excerpt;
use crate::tasks::{Brief, Task};

const REQUEST: &str = "\
Tell the wiki's readers what is new below. For each thing that a user or a new colleague should \
know, write two or three plain sentences on what it is for and how it is used, with its name, and \
cite its code. Claim no more than you are shown: open no page, and read code only for what matters \
and is not clear here. Put each where a reader would look: on the page that is suggested or a better \
one, in a section that fits or a new one. Pass over internals. Where a page recommends what is \
deprecated, say so, and what to use instead. Correct a statement that names what is gone.";

const CALLS: &str = r#"all in one call: ingest(action="batch", task="{id}", changes=[{"action":"append","page":"its page#a section","content":"Words.[^1]\n\n[^1]: path#Symbol"}, …, {"action":"finish"}]); among them may be {"action":"edit","page":"its page","old":"words","content":"new words"}"#;

/// The other features are only named.
const MAX_FEATURES: usize = 10;
const MAX_NAMED: usize = 12;
const MAX_RELATED: usize = 4;
const MAX_PAGES: usize = 60;
const MAX_DEPRECATION_LINES: u32 = 20;
/// A definition with no more lines of code than this is shown whole.
const MAX_WHOLE_LINES: usize = 10;
const MAX_LINES_OF_USE: usize = 6;
const MAX_LINE_CHARS: usize = 320;
const MAX_SIGNATURE_CHARS: usize = 200;
const MAX_ANNOUNCEMENTS: usize = 15;
const MAX_ANNOUNCEMENT_CHARS: usize = 140;

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let news = News::of(wiki, &task.subject);
    let name = |page: &RelPath| wiki.project.layout.page_name(page).to_owned();
    let mut material: Vec<String> = Vec::new();
    for (page, deprecation) in &news.deprecations {
        let notice = deprecation_notice(wiki, deprecation.symbol);
        let says = format!(
            "\n{} says: {}",
            name(page),
            clip(&deprecation.statement.words, 400)
        );
        match material.iter().position(|it| it.starts_with(&notice)) {
            Some(index) => material[index] += &says,
            None => material.push(notice + &says),
        }
    }
    for (page, gone) in &news.gone {
        let words = clip(&gone.statement.words, 400);
        material.push(format!(
            "### Gone: `{}`\n{} says: {words}",
            gone.name,
            name(page)
        ));
    }
    let (shown, named) = news
        .features
        .split_at(news.features.len().min(MAX_FEATURES));
    if let Some(mentions) = &news.mentions {
        for (page, feature) in shown {
            material.push(describe(wiki, mentions, feature, &name(page)));
        }
        if task.subject == WHOLE {
            material.extend(also_announced(wiki, mentions, shown));
        }
    }
    let lesser = named.iter().map(|(_, it)| &it.main).chain(&news.minor);
    let lesser = list(lesser.map(label), MAX_NAMED);
    if !lesser.is_empty() {
        material.push(format!("Also new, and likely minor: {lesser}"));
    }
    material.push(pages(wiki, &news.pages().collect()));
    Brief {
        request: REQUEST.to_owned(),
        calls: CALLS.to_owned(),
        material,
    }
}

/// A feature need not bring a new name, and the name that it brings may be a poor guide to its weight.
fn also_announced(
    wiki: &Wiki,
    mentions: &Mentions,
    shown: &[(&RelPath, Feature)],
) -> Option<String> {
    let told = BTreeSet::from_iter(shown.iter().filter_map(|(_, it)| it.main.announcement));
    let others = mentions.other_features(&wiki.project, &told).into_iter();
    let lines: String = others
        .take(MAX_ANNOUNCEMENTS)
        .map(|it| format!("{}\n", clip(&it.text, MAX_ANNOUNCEMENT_CHARS)))
        .collect();
    if lines.is_empty() {
        return None;
    }
    Some(format!(
        "Also announced. If one is a main feature, find it with `query`, and tell it too:\n{}",
        fenced("", &lines)
    ))
}

/// The definition's comment and attributes, which tend to name its replacement.
fn deprecation_notice(wiki: &Wiki, symbol: Symbol) -> String {
    let definition = symbol.definition;
    let first = definition.doc_line.unwrap_or(definition.lines.first);
    let last = definition.lines.last.min(definition.line + 3);
    let text = wiki.project.text(symbol.source).unwrap_or_default();
    let code = excerpt(&text, Lines::new(first, last), MAX_DEPRECATION_LINES);
    format!("### Deprecated: {}\n{code}", symbol.address())
}

fn label(addition: &Addition) -> String {
    if addition.is_definition() {
        addition.address()
    } else {
        format!("`{}` in {}", addition.name.text, addition.address())
    }
}

fn describe(wiki: &Wiki, mentions: &Mentions, feature: &Feature, page: &str) -> String {
    let main = &feature.main;
    let mut lines = Vec::new();
    if let Some(index) = main.announcement {
        let announcement = mentions.announcement(index);
        lines.push(format!("{}: {}", announcement.origin, announcement.text));
    }
    if let Some(documented) = mentions.documented(&main.name) {
        lines.push(format!(
            "{}: {}",
            documented.source.path, documented.passage
        ));
    }
    match main.symbol {
        Some(symbol) if main.is_definition() => lines.extend(outline(wiki, symbol)),
        _ => lines.extend(lines_of_use(wiki, main)),
    }
    let lines = Vec::from_iter(lines.iter().map(|line| clip(line, MAX_LINE_CHARS)));
    let mut text = format!(
        "### {}, for {page}\n{}",
        label(main),
        fenced("", &lines.join("\n"))
    );
    // A parameter that is handed down stands in many functions.
    let mut names = BTreeSet::new();
    let others = feature
        .others
        .iter()
        .filter(|it| !it.name.text.starts_with('_') && names.insert(&it.name.text));
    let others = list(others.map(label), MAX_RELATED);
    if !others.is_empty() {
        text += &format!("\nWith it: {others}");
    }
    text
}

/// Its comment, and its code if that is short; or else how it is made and what it offers.
fn outline(wiki: &Wiki, symbol: Symbol) -> Vec<String> {
    let definition = symbol.definition;
    let language = symbol.source.language();
    let code = Abridger {
        language,
        statements: Some(""),
    }
    .substance(&code_now(wiki, symbol));
    let mut lines = Vec::from_iter(definition.doc.as_deref().map(one_line));
    if code.lines().count() <= MAX_WHOLE_LINES {
        lines.extend(code.lines().map(str::to_owned));
        return lines;
    }
    lines.push(clip(&definition.signature, MAX_SIGNATURE_CHARS));
    let (constructors, members): (Vec<Symbol>, Vec<Symbol>) = symbol
        .members()
        .filter(|it| is_offered(*it))
        .partition(|it| it.is_constructor());
    lines.extend(
        constructors
            .first()
            .map(|it| it.definition.signature.clone()),
    );
    if !members.is_empty() {
        let names = members.iter().map(|it| it.definition.name());
        let names = names.filter(|name| !name.starts_with('_'));
        lines.push(format!("Members: {}", list(names, MAX_NAMED)));
    }
    lines
}

/// The first lines that have a parameter or a setting. One that opens a block comes with the next.
fn lines_of_use(wiki: &Wiki, addition: &Addition) -> Vec<String> {
    let source = addition.source;
    let (Some(text), Some(outline)) = (wiki.project.text(source), source.outline()) else {
        return Vec::new();
    };
    let name = addition.name.text.trim_start_matches('-');
    let is_within = |number: u32| {
        addition
            .symbol
            .is_none_or(|it| it.definition.lines.contains(number))
    };
    let mut lines = Vec::new();
    let mut is_in_block = false;
    for (_, line) in code_lines(&text, outline).filter(|&(number, _)| is_within(number)) {
        let has_name = count_whole(line, name) > 0;
        if has_name || is_in_block {
            lines.push(line.trim().to_owned());
        }
        is_in_block = has_name && line.trim_end().ends_with([':', '{']);
    }
    lines.truncate(MAX_LINES_OF_USE);
    lines
}

/// The written pages, and the sections of those that are suggested.
fn pages(wiki: &Wiki, suggested: &BTreeSet<&RelPath>) -> String {
    let project = &wiki.project;
    let mut lines = Vec::new();
    let mut others = Vec::new();
    for file in project.content_pages() {
        let name = project.layout.page_name(&file.path);
        if suggested.contains(&file.path) {
            let written = file.page.sections.iter().filter(|it| !it.is_compiled);
            let titles = written.map(|it| format!("#{}", it.title));
            lines.push(format!("{name} {}", list(titles, MAX_NAMED)));
        } else if !file.page.footnotes.is_empty() && !file.is_note() {
            others.push(name);
        }
    }
    lines.push(list(others, MAX_PAGES));
    format!("The pages:\n{}", fenced("", &lines.join("\n")))
}
