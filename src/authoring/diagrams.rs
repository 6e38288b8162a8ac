//! Checks the names in Mermaid diagrams.
//!
//! A save refuses a name that the project lacks, and lists those that it defines in a comment at
//! the diagram's end. Once one of those is gone, the diagram is stale.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use crate::analysis::Wiki;
use crate::base::text::{count_whole, fenced, list, pattern};
use crate::model::{Project, Symbol};
use crate::page::{Page, Span, markup};

const LANGUAGE: &str = "mermaid";
const RECORD: &str = "%% wikic checks:";
/// Lines that start with one of these hold no names of the project.
const SETTINGS: [&str; 5] = ["%%", "style ", "classDef ", "linkStyle ", "click "];
const MAX_NAMES: usize = 200;

static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Za-z_][A-Za-z0-9_]*(?:(?:[./-]|::)[A-Za-z0-9_]+)*(\(\))?"));
/// The id of a node that has a label of its own.
static LABELLED_ID: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(\w+)(?:\[|\{|\([("\[]|\s+as\s)|(?:subgraph|\bas)\s+(\w+)\s*\["#));
static LOOKS_LIKE_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w\w(\.|::)[A-Za-z]\w|\(\)$"));

pub struct StaleDiagram {
    /// With its fences.
    pub span: Span,
    pub gone: Vec<String>,
    pub present: Vec<String>,
}

impl StaleDiagram {
    pub fn reason(&self) -> String {
        let names = list(&self.gone, 5);
        format!("the diagram names {names}, which the code has no longer")
    }
}

/// The written diagrams, each with its fences.
fn spans(page: &Page) -> Vec<Span> {
    if !page.text.contains(LANGUAGE) {
        return Vec::new();
    }
    let mut spans = markup::code_block_spans(&page.text);
    spans.retain(|span| {
        let opening = page.text[span.clone()].lines().next().unwrap_or_default();
        opening.trim_end().ends_with(LANGUAGE) && !page.is_compiled(span.start)
    });
    spans
}

/// What each written diagram draws, without its fences and settings.
pub fn drawn(page: &Page) -> Vec<String> {
    let is_drawn = |line: &&str| {
        let mut starts = SETTINGS.iter().chain(&["```", "~~~"]);
        !starts.any(|start| line.trim_start().starts_with(start))
    };
    let diagrams = spans(page).into_iter();
    diagrams
        .map(|span| Vec::from_iter(page.text[span].lines().filter(is_drawn)).join("\n"))
        .collect()
}

fn recorded(diagram: &str) -> impl Iterator<Item = &str> {
    let records = diagram
        .lines()
        .filter_map(|it| it.trim().strip_prefix(RECORD));
    records.flat_map(|names| names.split(',')).map(str::trim)
}

pub fn stale(project: &Project, page: &Page) -> Vec<StaleDiagram> {
    if !page.text.contains(RECORD) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for span in spans(page) {
        let diagram = &page.text[span.clone()];
        // Someone may have mended it in an editor.
        let drawn = names(diagram);
        let (present, gone): (Vec<String>, Vec<String>) = recorded(diagram)
            .filter(|name| drawn.iter().any(|it| it.trim_end_matches("()") == *name))
            .map(str::to_owned)
            .partition(|name| is_defined(project, name));
        if !gone.is_empty() {
            found.push(StaleDiagram {
                span,
                gone,
                present,
            });
        }
    }
    found
}

/// Why a diagram, given without its fences, is stale.
pub fn staleness(project: &Project, code: &str) -> Option<String> {
    let page = Page::parse(fenced(LANGUAGE, code));
    Some(stale(project, &page).first()?.reason())
}

/// The page with a record in each diagram that `old` does not have. Unless `is_forced`, it fails
/// if one of those names something that the project lacks.
pub fn record(wiki: &Wiki, page: Page, old: &Page, is_forced: bool) -> Result<Page> {
    let project = &wiki.project;
    let mut edits = Vec::new();
    for span in spans(&page) {
        let diagram = &page.text[span.clone()];
        if old.text.contains(diagram) || wiki.components().by_folder.is_empty() {
            continue;
        }
        let drawn = names(diagram);
        let mut unknown = unknown_names(project, diagram);
        // A name that is gone may live on as a word in a changelog or a comment.
        let gone = stale(project, old).into_iter().flat_map(|it| it.gone);
        unknown
            .extend(gone.filter(|gone| drawn.iter().any(|it| it.trim_end_matches("()") == gone)));
        ensure!(
            is_forced || unknown.is_empty(),
            "a diagram names {}, which the project does not have, so nothing was written: spell \
             each name as the code does, or use plain words, or pass `force`",
            list(&unknown, 8)
        );

        let defined: BTreeSet<&str> = drawn
            .iter()
            .filter(|name| {
                LOOKS_LIKE_CODE.is_match(name) || types_named(project, name).next().is_some()
            })
            .map(|name| name.trim_end_matches("()"))
            .filter(|name| is_defined(project, name))
            .collect();
        let mut lines: Vec<String> = diagram
            .lines()
            .filter(|line| !line.trim().starts_with(RECORD))
            .map(str::to_owned)
            .collect();
        if let [_, _, .., fence] = &lines[..]
            && fence.trim().starts_with(['`', '~'])
            && !defined.is_empty()
        {
            let indent = &fence[..fence.len() - fence.trim_start().len()];
            let record = format!("{indent}{RECORD} {}", list(defined, MAX_NAMES));
            lines.insert(lines.len() - 1, record);
        }
        edits.push((span, lines.join("\n")));
    }
    let text = markup::spliced(&page.text, edits);
    Ok(page.with_text(text))
}

/// What looks like code in a diagram, which comes with its fences, and is nowhere in the project.
pub fn unknown_names(project: &Project, diagram: &str) -> BTreeSet<String> {
    let mut unknown = BTreeSet::new();
    // Each with the word to look for: a library's function or a variable is not defined here.
    let mut undefined = Vec::new();
    for name in names(diagram) {
        let bare = name.trim_end_matches("()");
        if !LOOKS_LIKE_CODE.is_match(name) || is_defined(project, bare) {
            continue;
        }
        let (owner, member) = bare.rsplit_once(['.', ':']).unwrap_or(("", bare));
        let owners = Vec::from_iter(types_named(project, owner.trim_end_matches(':')));
        if owners.is_empty() {
            undefined.push((bare, member));
        } else if !owners.iter().any(|owner| may_have(project, *owner, member)) {
            unknown.insert(bare.to_owned());
        }
    }
    for source in project.sources.values() {
        if undefined.is_empty() {
            break;
        }
        if let Some(text) = project.text(source) {
            undefined.retain(|(_, word)| count_whole(&text, word) == 0);
        }
    }
    unknown.extend(undefined.into_iter().map(|(name, _)| name.to_owned()));
    unknown
}

/// The words of a diagram's labels, and the ids that are their own labels.
fn names(diagram: &str) -> BTreeSet<&str> {
    let found = LABELLED_ID.captures_iter(diagram);
    let ids: BTreeSet<&str> = found
        .filter_map(|id| Some(id.get(1).or(id.get(2))?.as_str()))
        .collect();
    // The first two are the fence and the kind of diagram.
    let lines = diagram
        .lines()
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .skip(2);
    let mut names = BTreeSet::new();
    for line in lines.filter(|line| !SETTINGS.iter().any(|it| line.starts_with(it))) {
        for (index, part) in line.split('"').enumerate() {
            let is_quoted = index % 2 == 1;
            let words = NAME.find_iter(part).map(|word| word.as_str());
            names.extend(words.filter(|word| is_quoted || !ids.contains(word)));
        }
    }
    names.into_iter().take(MAX_NAMES).collect()
}

fn is_defined(project: &Project, name: &str) -> bool {
    project.source(name).is_some()
        || !project.lookup(name, |_| 0).is_empty()
        || project.sources.keys().any(|path| path.name() == name)
}

fn types_named<'a>(project: &'a Project, name: &str) -> impl Iterator<Item = Symbol<'a>> + use<'a> {
    let symbols = project.symbols_named(name);
    symbols.filter(|symbol| symbol.definition.kind.is_type() && !symbol.is_test())
}

/// Whether a type may have a member that it does not declare: one that it inherits, or an attribute.
fn may_have(project: &Project, owner: Symbol, member: &str) -> bool {
    let mut bases = owner.definition.bases.iter();
    let is_inherited = bases.any(|base| {
        types_named(project, base).next().is_none()
            || is_defined(project, &format!("{base}.{member}"))
    });
    let text = project.text(owner.source);
    let is_attribute = text.is_some_and(|text| text.contains(&format!(".{member} =")));
    is_inherited || is_attribute
}
