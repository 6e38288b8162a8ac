//! What a typed name means: a page, a folder, a file or a definition.

use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::code::Language;
use crate::model::{Source, Symbol};
use crate::page::markup;

/// The code that a question about structure is about.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Symbol(Symbol<'a>),
    File(&'a Source),
}

/// The definitions that a name may mean, the likeliest first.
pub fn symbols<'a>(wiki: &'a Wiki, name: &str) -> Vec<Symbol<'a>> {
    wiki.project
        .lookup(name, |source| wiki.graph().users(&source.path).len())
}

/// The definitions named after some words: `ResetPassword` and `reset_password` for `reset-password`.
pub fn symbols_spelled<'a>(wiki: &'a Wiki, words: &str) -> Vec<Symbol<'a>> {
    let capitalized = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    let words: Vec<&str> = words.split(['-', ' ']).collect();
    let rest: String = words[1..].iter().copied().map(capitalized).collect();
    let spellings = [
        capitalized(words[0]) + &rest,
        words[0].to_owned() + &rest,
        words.join("_"),
    ];
    spellings
        .iter()
        .flat_map(|name| symbols(wiki, name))
        .collect()
}

/// The likeliest meaning of a name, and the other definitions that it could mean.
pub fn subject<'a>(wiki: &'a Wiki, name: &str) -> Option<(Subject<'a>, Vec<Symbol<'a>>)> {
    let file_part = name.split('#').next()?;
    let is_path = name.contains('/') || wiki.project.sources.contains_key(file_part);
    if !is_path && let [first, others @ ..] = &symbols(wiki, name)[..] {
        return Some((Subject::Symbol(*first), others.to_vec()));
    }
    if let Some(subject) = by_path(wiki, name) {
        return Some((subject, Vec::new()));
    }
    // The mark that ends a question may also be the end of a name, as in Ruby.
    let with_mark = symbols(wiki, &format!("{name}?"));
    let (first, others) = with_mark.split_first()?;
    Some((Subject::Symbol(*first), others.to_vec()))
}

/// `src/pool.py`, `pool.py#Pool.get`, or a module's dotted name.
fn by_path<'a>(wiki: &'a Wiki, name: &str) -> Option<Subject<'a>> {
    if let Some(source) = wiki.project.source(name) {
        return Some(Subject::File(source));
    }
    if let Some((path, symbol)) = name.split_once('#') {
        let source = file(wiki, path)?;
        let definition = *source
            .outline()?
            .named(&Symbol::dotted_name(symbol))
            .first()?;
        return Some(Subject::Symbol(Symbol::new(source, definition)));
    }
    if let Some(path) = file_or_folder(wiki, name) {
        return wiki.project.source(path.as_str()).map(Subject::File);
    }
    let module = || {
        Language::module_files(name)
            .iter()
            .find_map(|path| file(wiki, path))
    };
    file(wiki, name).or_else(module).map(Subject::File)
}

/// The file at this path, or else the one file whose path ends so.
fn file<'a>(wiki: &'a Wiki, typed: &str) -> Option<&'a Source> {
    let path = RelPath::parse(typed).ok()?;
    if let Some(source) = wiki.project.source(path.as_str()) {
        return Some(source);
    }
    match files_ending_with(wiki, path.as_str())[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// The sources whose paths end with `tail`. Where the project's own code is among them, only that.
pub fn files_ending_with<'a>(wiki: &'a Wiki, tail: &str) -> Vec<&'a Source> {
    let paths = wiki.links().ending_with(tail);
    let mut files: Vec<&Source> = paths
        .iter()
        .filter_map(|path| wiki.project.source(path.as_str()))
        .collect();
    let best_role = files.iter().map(|source| source.role).min();
    files.retain(|source| Some(source.role) == best_role);
    files
}

/// A file or folder, from the root or from the wiki's folder; or else a page by any of its names.
pub fn file_or_folder(wiki: &Wiki, typed: &str) -> Option<RelPath> {
    let path = RelPath::parse(typed).ok()?;
    let layout = &wiki.project.layout;
    let in_wiki = layout.wiki.child(path.as_str());
    let exists = |path: &RelPath| {
        path.is_root()
            || wiki.project.exists(path)
            || *path == layout.wiki
            || *path == layout.components()
    };
    let candidates = [path, in_wiki];
    let exact = candidates.iter().find(|path| exists(path)).cloned();
    let spelled = |path: &RelPath| wiki.project.path_spelled(path);
    exact
        .or_else(|| candidates.iter().find_map(spelled))
        .or_else(|| page(wiki, typed))
}

/// The page that a name means: by its path from the root or the wiki, by its title or alias, or by its
/// file's name.
pub fn page(wiki: &Wiki, name: &str) -> Option<RelPath> {
    let name = name.trim().trim_start_matches("[[").trim_end_matches("]]");
    if let Some(path) = page_at(wiki, name).or_else(|| wiki.links().titled(name).first()) {
        return Some(path.clone());
    }
    let mut by_file_name = wiki.links().ending_with(name);
    by_file_name.retain(|path| is_page(wiki, path));
    if let [only] = by_file_name[..] {
        return Some(only.clone());
    }
    // `concepts/Retry Policy` was saved as `concepts/retry-policy.md`.
    let (folder, title) = name.rsplit_once('/')?;
    if folder.is_empty() {
        return None;
    }
    let saved_as = format!(
        "{folder}/{}.md",
        markup::portable_name(title.trim_end_matches(".md"))
    );
    page_at(wiki, saved_as.trim_start_matches('/')).cloned()
}

fn page_at<'a>(wiki: &'a Wiki, typed: &str) -> Option<&'a RelPath> {
    let path = RelPath::parse(typed).ok()?;
    for start in [&RelPath::root(), &wiki.project.layout.wiki] {
        if let Some(full) = start.join(path.as_str())
            && let Some(found) = wiki.links().file(&full)
            && is_page(wiki, found)
        {
            return Some(found);
        }
    }
    None
}

fn is_page(wiki: &Wiki, path: &RelPath) -> bool {
    wiki.project.layout.is_page(path) && !wiki.project.left_out.contains_key(path)
}

/// Whether a name is that of a definition, a page, a folder or a file.
pub fn means_something(wiki: &Wiki, name: &str) -> bool {
    !symbols(wiki, name).is_empty()
        || file_or_folder(wiki, name).is_some()
        || file(wiki, name).is_some()
}

/// Whether a name is that of a definition, or of a file or folder with code.
pub fn means_code(wiki: &Wiki, name: &str) -> bool {
    let name = name.trim_matches('`');
    let has_code = |path: &RelPath| {
        let project = &wiki.project;
        let mut sources = project
            .sources
            .get(path)
            .map(|it| it.as_ref())
            .into_iter()
            .chain(project.sources_in(path));
        sources.any(|source| source.document().is_none())
    };
    !symbols(wiki, name).is_empty()
        || file_or_folder(wiki, name).is_some_and(|path| has_code(&path))
}

/// Whether a word is written as no word of prose is: `max_tries`, `Pool`, `os.path`.
pub fn is_identifier(word: &str) -> bool {
    !word.chars().all(char::is_lowercase)
}
