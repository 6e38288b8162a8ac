//! What the whole question is the name of: a page, a path, or a symbol however its words are joined.

use rustc_hash::FxHashSet;

use super::Ranked;
use crate::analysis::Wiki;
use crate::base::{RelPath, words};
use crate::code::{Definition, Kind};
use crate::model::{Role, Source};
use crate::retrieval::names;
use crate::retrieval::question::Question;
use crate::search::{Field, Index};

const LONGEST_NAME: usize = 300;

type Symbol<'a> = (&'a Source, &'a Definition);

/// Of several things with the name, the one that is best among the `ranked` files.
pub fn hit(
    wiki: &Wiki,
    index: &Index,
    question: &Question,
    ranked: &[Ranked],
    is_wanted: &dyn Fn(&RelPath) -> bool,
) -> Option<Ranked> {
    let name = question.text.trim_matches(['`', '?']);
    if name.len() > LONGEST_NAME || question.is_report() {
        return None;
    }
    let hit = |path: &RelPath, passages| Ranked::new(path, f64::MAX, passages);
    let place = |path: &RelPath| {
        ranked
            .iter()
            .position(|it| it.path == *path)
            .unwrap_or(usize::MAX)
    };
    let best = |symbols: Vec<Symbol>| {
        let symbols = symbols
            .into_iter()
            .filter(|(source, _)| is_wanted(&source.path));
        let (source, definition) = symbols.min_by_key(|(source, it)| {
            let is_minor = matches!(it.kind, Kind::Field | Kind::Extension) || it.is_declaration;
            (
                source.role,
                it.is_test,
                is_minor,
                it.qualified != name,
                !it.kind.is_type(),
                place(&source.path),
            )
        })?;
        let at = source
            .outline()?
            .definitions
            .iter()
            .position(|it| std::ptr::eq(it, definition));
        Some(hit(
            &source.path,
            vec![(definition.lines, at.map(|at| at as u32))],
        ))
    };
    page(wiki, name)
        .filter(|it| is_wanted(it))
        .or_else(|| file(wiki, name, is_wanted).cloned())
        .map(|path| hit(&path, Vec::new()))
        .or_else(|| best(symbols(wiki, name)))
        .or_else(|| (question.stems.len() > 1).then(|| best(respelled(wiki, index, name)))?)
}

/// Once an identifier of several words is found, a file that has only some of its words is padding.
pub fn keep_holders(index: &Index, name: &str, hits: &mut Vec<Ranked>) {
    if name
        .bytes()
        .all(|it| it.is_ascii_alphanumeric() || it == b'_')
        && words::parts(name).len() > 1
    {
        let holders = index.postings(Field::Text, &words::whole(name));
        let holders: FxHashSet<&RelPath> =
            holders.iter().map(|it| index.file(it.file).path).collect();
        hits.retain(|it| holders.contains(&it.path));
    }
}

fn page(wiki: &Wiki, name: &str) -> Option<RelPath> {
    let project = &wiki.project;
    names::page(wiki, name).filter(|path| {
        project
            .pages
            .get(path)
            .is_some_and(|it| it.page.has_written_text())
            && !project.layout.is_reserved(path)
    })
}

/// The file whose path ends so, or the main file of that folder.
fn file<'a>(
    wiki: &'a Wiki,
    name: &str,
    is_wanted: &dyn Fn(&RelPath) -> bool,
) -> Option<&'a RelPath> {
    let by_end = wiki
        .links()
        .ending_with(name)
        .into_iter()
        .filter_map(|it| wiki.project.source(it.as_str()));
    let by_end = by_end.filter(|it| name.contains('.') && is_wanted(&it.path));
    let of_folder = || {
        let component = wiki.components().by_folder.get(name.trim_end_matches('/'));
        let main = component
            .filter(|_| name.contains('/'))?
            .files
            .iter()
            .max_by(|a, b| a.1.total_cmp(&b.1));
        main.map(|(path, _)| path).filter(|path| is_wanted(path))
    };
    by_end
        .min_by_key(|it| (it.path.as_str() != name, it.role))
        .map(|it| &it.path)
        .or_else(of_folder)
}

fn symbols<'a>(wiki: &'a Wiki, name: &str) -> Vec<Symbol<'a>> {
    let in_file = name
        .split_once('#')
        .filter(|(path, _)| wiki.project.sources.contains_key(*path));
    let mut found: Vec<Symbol> = names::symbols(wiki, in_file.map_or(name, |(_, symbol)| symbol))
        .into_iter()
        .map(|it| (it.source, it.definition))
        .collect();
    found.retain(|(source, _)| in_file.is_none_or(|(path, _)| source.path.as_str() == path));
    found
}

/// `max retries` for `maxRetries`.
fn respelled<'a>(wiki: &'a Wiki, index: &Index, name: &str) -> Vec<Symbol<'a>> {
    let joined = name.replace([' ', '_', '-'], "").to_lowercase();
    let holders = index
        .postings(Field::Name, &words::whole(&joined))
        .into_iter()
        .filter_map(|it| {
            let file = index.file(it.file);
            let source = wiki.project.source(file.path.as_str())?;
            Some((
                source,
                source
                    .outline()?
                    .definitions
                    .get(file.passages[it.passage as usize].definition? as usize)?,
            ))
        });
    let is_same = |(source, it): &Symbol| {
        it.name().replace('_', "").eq_ignore_ascii_case(&joined)
            && source.role == Role::Code
            && !it.is_test
    };
    let mut same: Vec<Symbol> = holders.filter(is_same).collect();
    same.sort_by_key(|(source, it)| (&source.path, it.line));
    same
}
