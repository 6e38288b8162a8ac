//! A line on what a page, a file, a folder or a definition is for. It is someone's own words, or else main names.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::address::Address;
use super::context::View;
use super::html::{escape, quiet, with_code};
use super::statement;
use crate::analysis::components::{file_doc, folder_doc, main_definitions};
use crate::base::RelPath;
use crate::base::text::{clip, count, list, pattern};
use crate::code::{Definition, Visibility, doc_summary};
use crate::compile;
use crate::model::{PageFile, Role, Source, Symbol};

const MAX_DESCRIPTION_CHARS: usize = 160;
const MAX_NAMES: usize = 5;

/// Sphinx writes ``:class:`~a.B` ``, of which the name is enough.
static ROLE: LazyLock<Regex> = LazyLock::new(|| pattern(r":\w+:`[~.]*"));

/// A link to a page, file or folder, with what it is for below.
pub fn item(view: &View, path: &RelPath) -> String {
    let about = describe(view, path);
    format!(
        "<span class=\"name\">{}</span><span class=\"about\">{about}</span>",
        name(view, path)
    )
}

pub fn name(view: &View, path: &RelPath) -> String {
    if let Some(file) = view.project.pages.get(path) {
        return view.file_link(path) + &statement::stale_badge(view, file);
    }
    if view.is_file(path) {
        return view.link(&Address::File(path.clone()), path.name());
    }
    let page = written_page(view, path);
    let badge = page.map(|file| statement::stale_badge(view, file));
    view.link(&view.folder_address(path), &format!("{}/", path.name())) + &badge.unwrap_or_default()
}

pub fn describe(view: &View, path: &RelPath) -> String {
    let project = &view.project;
    if let Some(file) = project.pages.get(path) {
        return of_page(view, file).unwrap_or_default();
    }
    match project.source(path.as_str()) {
        Some(source) => of_source(view, source),
        None => of_folder(view, path),
    }
}

/// The page of a component, if someone has written on it.
pub fn written_page<'v>(view: &'v View, folder: &RelPath) -> Option<&'v PageFile> {
    let component = view.components().by_folder.get(folder)?;
    let file = view.project.pages.get(&component.page)?;
    (!file.page.statements.is_empty()).then_some(&**file)
}

/// Its description, or else its first statement while that is fresh.
fn of_page(view: &View, file: &PageFile) -> Option<String> {
    let first = || {
        let checks = view.check(file);
        let checked = checks.iter().find(|checked| checked.statement == 0)?;
        let is_fresh = statement::Flag::of(checked).is_none();
        is_fresh.then(|| file.page.visible_words(&file.page.statements[0]))
    };
    let text = file
        .page
        .description()
        .or_else(first)
        .or_else(|| compile::index::description(file))?;
    Some(with_code(&clip(
        &text.replace("**", ""),
        MAX_DESCRIPTION_CHARS,
    )))
}

fn of_source(view: &View, source: &Source) -> String {
    if let Some(document) = source.document() {
        let facts = [&document.title, &document.date].into_iter().flatten();
        return escape(&facts.cloned().collect::<Vec<_>>().join(" · "));
    }
    let mut definitions = main_definitions(source);
    let telling = definitions
        .iter()
        .take(3)
        .filter(|it| !it.is_value() && view.shows(&source.path));
    let first_doc = telling
        .filter_map(|it| Some(with_name(it.name(), summary(it.doc.as_ref()?)?)))
        .next();
    let doc = file_doc(source, true).or(first_doc);
    if definitions
        .iter()
        .any(|it| it.visibility != Visibility::Private)
    {
        definitions.retain(|it| it.visibility != Visibility::Private);
    }
    let symbols = definitions.into_iter().map(|it| Symbol::new(source, it));
    with_names(view, doc.as_deref().map(with_code), symbols)
}

/// A doc comment may start with the name already.
fn with_name(name: &str, summary: String) -> String {
    if summary.split(' ').next() == Some(name) {
        return summary;
    }
    format!("{name}: {summary}")
}

fn of_folder(view: &View, folder: &RelPath) -> String {
    let project = &view.project;
    let mut files: Vec<_> = view
        .components()
        .within(folder)
        .flat_map(|it| &it.files)
        .collect();
    if files.is_empty() {
        let pages = project
            .pages_in(folder)
            .filter(|it| !project.layout.is_reserved(&it.path));
        let sources = project.sources_in(folder).filter(|it| view.shows(&it.path));
        let counts = [(pages.count(), "page"), (sources.count(), "file")];
        let counts = counts.iter().filter(|(number, _)| *number > 0);
        return counts
            .map(|(number, noun)| count(*number, noun))
            .collect::<Vec<_>>()
            .join(", ");
    }
    let written = written_page(view, folder).and_then(|file| of_page(view, file));
    let doc = written.or_else(|| Some(with_code(&folder_doc(project, folder)?)));
    files.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    // Where nearly all is in subfolders, their names say more than a few names from inside them.
    let inside = files
        .iter()
        .filter_map(|(path, _)| path.below(folder)?.split_once('/'));
    let mut subfolders: Vec<&str> = inside.map(|(name, _)| name).collect();
    let is_mostly_subfolders = subfolders.len() * 10 > files.len() * 9;
    let mut seen = FxHashSet::default();
    subfolders.retain(|name| seen.insert(*name));
    if doc.is_none() && is_mostly_subfolders && subfolders.len() > MAX_NAMES {
        return escape(&list(subfolders, MAX_NAMES * 2));
    }
    let sources = files
        .iter()
        .filter_map(|(path, _)| project.source(path.as_str()));
    let symbols = sources
        .filter(|source| source.role == Role::Code)
        .filter_map(|source| Some(Symbol::new(source, *main_definitions(source).first()?)));
    with_names(view, doc, symbols)
}

fn with_names<'a>(
    view: &View,
    doc: Option<String>,
    symbols: impl Iterator<Item = Symbol<'a>>,
) -> String {
    let names: Vec<String> = symbols
        .take(MAX_NAMES)
        .map(|it| view.symbol_link(it))
        .collect();
    let doc = doc.map(|doc| format!("<span class=\"doc\">{doc}</span> "));
    doc.unwrap_or_default() + &names.join(" ")
}

/// The first sentence of a doc comment.
fn summary(doc: &str) -> Option<String> {
    let sentence = doc_summary(&ROLE.replace_all(doc, "`"))?;
    Some(clip(&sentence, MAX_DESCRIPTION_CHARS))
}

/// What stands beside a definition's name, and so does not start with it again.
pub fn purpose(definition: &Definition) -> Option<String> {
    let summary = summary(definition.doc.as_ref()?)?;
    let rest = summary.strip_prefix(&format!("{} ", definition.name()));
    Some(rest.unwrap_or(&summary).to_owned())
}

pub fn definition(view: &View, symbol: Symbol) -> String {
    let link = view.code_link(&Address::of(symbol), symbol.definition.name());
    match purpose(symbol.definition) {
        Some(purpose) => format!("{link} {}", quiet(&purpose)),
        None => link,
    }
}
