//! The ways into a project: the calls from a program's entry point, and what a library's README calls.

use rustc_hash::FxHashSet;

use crate::analysis::Wiki;
use crate::base::{Lines, RelPath};
use crate::code::{Definition, Kind, Reference, Usage};
use crate::model::{Role, Source};
use crate::page::markup;

const MOST_ENTRIES: usize = 8;
const MOST_REACHED: usize = 2_000;
const MOST_NAMESAKES: usize = 50;
const MOST_EXAMPLES: usize = 10;
const MOST_STEPS: usize = 16;
/// A script beside a library reaches less than one in so many of the files of code.
const FILES_FOR_ONE_REACHED: usize = 8;

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub source: &'a Source,
    pub definition: &'a Definition,
    pub depth: usize,
    /// The index of the step that calls it.
    caller: Option<usize>,
}

/// Each caller before what it calls. Empty where no entry point leads far.
pub fn main_path(wiki: &Wiki) -> Vec<Step<'_>> {
    let code = || {
        wiki.project
            .sources
            .values()
            .filter(|it| it.role == Role::Code)
    };
    let entries = code().filter_map(|it| Some(reached(wiki, it, it.outline()?.entry_line?)));
    let all = entries
        .take(MOST_ENTRIES)
        .max_by_key(Vec::len)
        .unwrap_or_default();
    let files: FxHashSet<_> = all.iter().map(|it| &it.source.path).collect();
    if all.len() < 3 || files.len() * FILES_FOR_ONE_REACHED < code().count() {
        return Vec::new();
    }
    let mut sizes = vec![1; all.len()];
    for (at, caller) in all
        .iter()
        .enumerate()
        .rev()
        .filter_map(|(at, it)| Some((at, it.caller?)))
    {
        sizes[caller] += sizes[at];
    }
    // A caller leads to more than its callee, so it is kept whenever that is.
    let mut kept: Vec<usize> = (0..all.len()).collect();
    kept.sort_by_key(|&at| std::cmp::Reverse(sizes[at]));
    kept.truncate(MOST_STEPS);
    kept.sort_by_cached_key(|&at| {
        std::iter::successors(Some(at), |&at| all[at].caller)
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .collect::<Vec<_>>()
    });
    kept.into_iter().map(|at| all[at]).collect()
}

/// Its sure target, or else the only method so named.
fn callee<'a>(
    wiki: &'a Wiki,
    source: &Source,
    call: &Reference,
) -> Option<(&'a Source, &'a Definition)> {
    let resolver = wiki.project.resolver();
    let symbol = |place| {
        Some(resolver.at(place))
            .and_then(|(path, it)| Some((wiki.project.source(path.as_str())?, it)))
    };
    let guess = || {
        let all = resolver
            .named(&call.name)
            .iter()
            .take(MOST_NAMESAKES)
            .filter_map(|&it| symbol(it));
        let mut methods =
            all.filter(|(home, it)| home.role == Role::Code && it.kind == Kind::Method);
        methods
            .next()
            .filter(|_| !call.receiver.is_empty() && methods.next().is_none())
    };
    let sure = resolver
        .targets(&source.path, call)
        .first()
        .and_then(|&it| symbol(it));
    sure.or_else(guess).filter(|(_, it)| it.kind.is_callable())
}

/// Nearest first.
fn reached<'a>(wiki: &'a Wiki, source: &'a Source, line: u32) -> Vec<Step<'a>> {
    let called = |source: &'a Source, lines: Lines| {
        let references = source
            .outline()
            .map_or(&[][..], |it| it.references_in(lines));
        references
            .iter()
            .filter(|it| it.usage == Usage::Call)
            .filter_map(move |it| callee(wiki, source, it))
    };
    let first: Vec<_> = match source
        .outline()
        .and_then(|it| it.enclosing_definition(line))
    {
        Some(main) => vec![(source, main)],
        None => called(source, Lines::new(line, source.line_count)).collect(),
    };
    let mut seen = FxHashSet::default();
    let mut is_new =
        |(source, it): &(&'a Source, &Definition)| seen.insert((&source.path, it.line));
    let first = first.into_iter().filter(&mut is_new);
    let mut all: Vec<Step> = first
        .map(|(source, definition)| Step {
            source,
            definition,
            depth: 0,
            caller: None,
        })
        .collect();
    for at in 0..MOST_REACHED {
        let Some(&Step {
            source,
            definition,
            depth,
            ..
        }) = all.get(at)
        else {
            break;
        };
        let next = called(source, definition.lines).filter(&mut is_new);
        all.extend(next.map(|(source, definition)| Step {
            source,
            definition,
            depth: depth + 1,
            caller: Some(at),
        }));
    }
    all
}

/// The files that define what the README's code calls.
pub fn shown_in_readme(wiki: &Wiki) -> FxHashSet<&RelPath> {
    let (resolver, text) = (
        wiki.project.resolver(),
        wiki.project.text_at("README.md").unwrap_or_default(),
    );
    let code = markup::code_blocks(&text)
        .into_iter()
        .take(MOST_EXAMPLES)
        .flat_map(|it| it.of(&text));
    let before_brackets = code.flat_map(|(_, line)| line.rsplit('(').skip(1));
    let names = before_brackets
        .filter_map(|it| it.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
    let all = names
        .flat_map(|name| resolver.named(name))
        .map(|&place| resolver.at(place));
    all.filter(|(_, it)| it.owner().is_empty() && !it.is_value())
        .map(|(path, _)| path)
        .collect()
}
