//! What the writer of an update is shown: of each new thing, just enough to tell of it without reading more.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::News;
use super::additions::{Addition, Feature, is_offered};
use super::announcement::Tidings;
use super::coverage::section_for;
use super::effect::{self, Place};
use super::examples::ChangedExample;
use super::mentions::Mentions;
use crate::analysis::Wiki;
use crate::base::text::{clip, fenced, list, one_line};
use crate::base::{Lines, RelPath};
use crate::model::{Source, Symbol};
use crate::tasks::diff::Abridger;
use crate::tasks::material::{excerpt, start_of};
use crate::tasks::versions::code_now;
use crate::tasks::{Brief, Task};

const REQUEST: &str = "\
Tell the wiki's readers what is new below. For each feature or break that a user or a new colleague \
should know, write one to three plain sentences with its name: what it is for, and when it applies. \
Pass over internals. Announcements and docs tell what was meant, often too broadly, so take what it \
does from the code shown, and cite that: give the condition as the code tests it, and promise nothing \
of other cases, of errors or of what you cannot see. Where no code is shown, say only that it was \
added or removed, and cite the announcement. Open no page, before or after, and read code only for a \
main feature that is not clear here. Append to the section suggested, or to a better one of those \
listed last. Where a page recommends what is deprecated, say so, and what to use instead. Correct a \
statement that names what is gone, or that its example no longer bears out.";

const CALLS: &str = r#"all in one call: ingest(action="batch", task="{id}", changes=[{"action":"append","page":"its page#a section","content":"Words.[^1]\n\n[^1]: path#Symbol"}, …, {"action":"finish"}]); among them may be {"action":"edit","page":"its page","old":"words","content":"new words"}"#;

/// The other features are only named.
const MAX_FEATURES: usize = 8;
const MAX_NAMED: usize = 12;
const MAX_MINOR: usize = 6;
const MAX_RELATED: usize = 3;
const MAX_PAGES: usize = 60;
/// With more written pages than this, only those that are suggested are listed with their sections.
const MAX_PAGES_WITH_SECTIONS: usize = 12;
const MAX_DEPRECATION_LINES: u32 = 20;
const MAX_BLOCK_LINES: u32 = 30;
/// A definition with no more lines of code than this is shown whole.
const MAX_WHOLE_LINES: usize = 10;
const MAX_LINE_CHARS: usize = 240;
const MAX_SIGNATURE_CHARS: usize = 200;
/// Of features, and of breaks.
const MAX_ANNOUNCEMENTS: usize = 15;
/// The largest of them come with their code.
const MAX_WITH_CODE: usize = 6;
const MAX_ANNOUNCEMENT_CHARS: usize = 160;
const LINES_OF_NAME: usize = 10;
const LINES_OF_FEATURE: usize = 14;
const LINES_OF_BREAK: usize = 6;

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
    for (page, example) in &news.examples {
        material.push(changed_example(example, &name(page)));
    }
    let (shown, named) = news
        .features
        .split_at(news.features.len().min(MAX_FEATURES));
    if let Some(mentions) = &news.mentions {
        let untold = |indexes: &[usize]| {
            let is_told = |index| {
                shown
                    .iter()
                    .any(|(_, it)| it.main.announcement == Some(index))
            };
            Vec::from_iter(indexes.iter().copied().filter(|&index| !is_told(index)))
        };
        material.extend(announced(
            wiki,
            mentions,
            &untold(&news.breaks),
            Tidings::Break,
        ));
        for (page, feature) in shown {
            material.push(describe(wiki, mentions, &news.sources, feature, page));
        }
        // A feature need not bring a new name, and the name that it brings may be a poor guide to its weight.
        material.extend(announced(
            wiki,
            mentions,
            &untold(&news.announced),
            Tidings::Feature,
        ));
    }
    let lesser = named.iter().map(|(_, it)| &it.main).chain(&news.minor);
    let lesser = list(lesser.map(label), MAX_MINOR);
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

fn changed_example(example: &ChangedExample, page: &str) -> String {
    let words = &example.statement.words;
    let abridger = Abridger {
        language: example.symbol.source.language(),
        statements: Some(words),
    };
    let heading = format!("### Changed example: {}", example.symbol.address());
    let says = format!("{page} says: {}", clip(words, 400));
    let Some(block) = example.outdated_block else {
        let diff = abridger.diff(&example.was, &example.now);
        return format!("{heading}\n{diff}\n{says}");
    };
    let now = start_of(&abridger.substance(&example.now), MAX_BLOCK_LINES);
    let copy = start_of(block, MAX_BLOCK_LINES);
    format!("{heading}\n{now}\n{says}\nIts copy, to edit, has lines that are gone:\n{copy}")
}

/// The announcements at `indexes`: those that brought most code with some of it, and then a list of the others.
fn announced(wiki: &Wiki, mentions: &Mentions, indexes: &[usize], tidings: Tidings) -> Vec<String> {
    let (kind, max_lines) = match tidings {
        Tidings::Break => ("Break", LINES_OF_BREAK),
        _ => ("Feature", LINES_OF_FEATURE),
    };
    let mut all: Vec<(String, Vec<Place>)> = Vec::new();
    for &index in indexes.iter().take(MAX_ANNOUNCEMENTS) {
        let announcement = mentions.announcement(index);
        let text = clip(&announcement.text, MAX_ANNOUNCEMENT_CHARS);
        let commit = mentions.commit_of(index);
        let origin = match commit {
            Some(commit) => format!("git:{}", commit.short_id()),
            None => announcement.origin.clone(),
        };
        let places = commit.map(|it| effect::of_commit(wiki, it, &text));
        let mut places = places.unwrap_or_default();
        // What is merely gone has no code. What is refused, or done only in some cases, has a condition.
        if tidings == Tidings::Break {
            places.retain(|place| place.has_condition);
        }
        all.push((format!("{origin}: {text}\n"), places));
    }
    all.sort_by_key(|(_, places)| Reverse(places.iter().map(Place::weight).sum::<usize>()));

    let mut pieces = Vec::new();
    let mut others = String::new();
    for (line, places) in all {
        if places.is_empty() || pieces.len() == MAX_WITH_CODE {
            others += &line;
            continue;
        }
        let heading = match section_for(wiki, &places) {
            Some(section) => format!("### {kind}, for {section}"),
            None => format!("### {kind}"),
        };
        let code = effect::show(wiki, &places, max_lines).join("\n");
        pieces.push(format!("{heading}\n{}\n{code}", fenced("", &line)));
    }
    if !others.is_empty() {
        pieces.push(format!(
            "{kind}s without their code:\n{}",
            fenced("", &others)
        ));
    }
    pieces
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

/// `changed` are the files in which it may take effect.
fn describe(
    wiki: &Wiki,
    mentions: &Mentions,
    changed: &[&Source],
    feature: &Feature,
    page: &RelPath,
) -> String {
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
    } else if main.is_definition() {
        lines.extend(
            main.symbol
                .and_then(|it| it.definition.doc.as_deref().map(one_line)),
        );
    }
    let mut places = if main.name.is_telling {
        effect::of_name(wiki, &main.name.text, changed)
    } else {
        // A plain word means other things elsewhere.
        let mut places = effect::of_name(wiki, &main.name.text, &[main.source]);
        places.retain(|place| place.symbol == main.symbol);
        places
    };
    places.sort_by_key(|place| place.symbol != main.symbol);
    let section = section_for(wiki, &places);
    if main.is_definition()
        && let Some(symbol) = main.symbol
    {
        places.retain(|place| {
            place
                .symbol
                .is_none_or(|it| it.address() != symbol.address())
        });
        // A getter and a setter only keep a value, and what reads that tells more.
        let namesakes = main
            .source
            .symbols()
            .filter(|it| it.definition.qualified == symbol.definition.qualified);
        let is_accessor = namesakes.count() == 2;
        if !is_accessor || places.is_empty() {
            lines.extend(outline(wiki, symbol));
        }
    }
    let home = section.unwrap_or_else(|| wiki.project.layout.page_name(page).to_owned());
    let mut text = format!("### {}, for {home}", label(main));
    if !lines.is_empty() {
        let lines = Vec::from_iter(lines.iter().map(|line| clip(line, MAX_LINE_CHARS)));
        text += &format!("\n{}", fenced("", &lines.join("\n")));
    }
    for code in effect::show(wiki, &places, LINES_OF_NAME) {
        text += &format!("\n{code}");
    }
    // A parameter that is handed down stands in many functions.
    let mut names = BTreeSet::from([&main.name.text]);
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

/// Its code if that is short; or else how it is made and what it offers.
fn outline(wiki: &Wiki, symbol: Symbol) -> Vec<String> {
    let definition = symbol.definition;
    let language = symbol.source.language();
    let code = Abridger {
        language,
        statements: Some(""),
    }
    .substance(&code_now(wiki, symbol));
    let mut lines = Vec::new();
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

/// The written pages with their sections; or of many, the sections of those that are suggested.
fn pages(wiki: &Wiki, suggested: &BTreeSet<&RelPath>) -> String {
    let project = &wiki.project;
    let mut lines = Vec::new();
    let mut others = Vec::new();
    let mut files = Vec::from_iter(project.content_pages());
    files.retain(|it| {
        suggested.contains(&it.path) || !(it.page.footnotes.is_empty() || it.is_note())
    });
    for file in &files {
        let name = project.layout.page_name(&file.path);
        if files.len() <= MAX_PAGES_WITH_SECTIONS || suggested.contains(&file.path) {
            let written = file.page.sections.iter().filter(|it| !it.is_compiled);
            let titles = written.map(|it| format!("#{}", it.title));
            lines.push(format!("{name} {}", list(titles, MAX_NAMED)));
        } else {
            others.push(name);
        }
    }
    lines.push(list(others, MAX_PAGES));
    format!("The pages:\n{}", fenced("", &lines.join("\n")))
}
