//! Sources as a writer is shown them: always inside a fence that they cannot close.

use std::collections::BTreeSet;

use crate::analysis::Wiki;
use crate::base::text::{LineIndex, clip, fenced, one_line};
use crate::base::{Lines, RelPath};
use crate::code::{Definition, Kind, Language, Structure, Usage, Visibility};
use crate::model::{Commit, Source};

const LINES_A_PIECE: u32 = 60;
const CONVENTION_LINES: u32 = 35;
const MOST_PIECES: usize = 40;
/// Code of no more lines than this is shown whole.
const SHORT_LINES: u32 = 150;

/// What is left of the worth of a function that some statement cites already.
const EXPLAINED: f64 = 0.1;

pub fn excerpt(text: &str, lines: Lines, most: u32) -> String {
    let shown: String = lines
        .of(text)
        .take(most as usize)
        .map(|(_, line)| clip(line, 2_000) + "\n")
        .collect();
    fenced(
        "",
        &if lines.count() > most {
            format!("{shown}… {} more lines", lines.count() - most)
        } else {
            shown
        },
    )
}

#[derive(Clone, Copy)]
pub enum Purpose {
    /// The best of each file, however long the functions of another are.
    Overview,
    Detail,
    /// Enough to see how it is written.
    Sample,
}

/// The start of each of these functions, in their order.
pub fn functions<'a>(
    wiki: &Wiki,
    all: impl Iterator<Item = (&'a Source, &'a Definition)>,
) -> Vec<String> {
    let piece = |(source, it): (&Source, &Definition)| {
        let text = wiki.project.text(source)?;
        let gist =
            Structure::of(source.language()?, &text)?.gist(&text, &LineIndex::new(&text), it.lines);
        let shown = excerpt(
            &gist,
            Lines::new(1, gist.lines().count() as u32),
            LINES_A_PIECE,
        );
        Some(format!("{}#{}\n{shown}", source.path, it.qualified))
    };
    all.filter_map(piece).collect()
}

/// The code of some files, each with its weight: whole where they are short, else the definitions that do most, for the most users.
pub fn code(wiki: &Wiki, files: &[(f64, &Source)], purpose: Purpose) -> Vec<String> {
    let mut pieces: Vec<(f64, String)> = Vec::new();
    let is_short = files.iter().map(|(_, it)| it.line_count).sum::<u32>() <= SHORT_LINES;
    for &(weight, source) in files {
        let Some(text) = wiki.project.text(source) else {
            continue;
        };
        let has_parts = |_: &Language| {
            !is_short
                && source
                    .outline()
                    .is_some_and(|it| !it.definitions.is_empty())
        };
        let Some(language) = source.language().filter(has_parts) else {
            let whole = excerpt(&text, Lines::new(1, source.line_count), SHORT_LINES);
            pieces.push((weight, format!("{}\n{whole}", source.path)));
            continue;
        };
        let (structure, index) = (
            Structure::of(language, &text).unwrap_or_default(),
            LineIndex::new(&text),
        );
        let checks = wiki
            .citing(source, None)
            .into_iter()
            .flat_map(|(_, it)| it.citations);
        let cited: Vec<Lines> = checks
            .filter(|it| it.path() == Some(&source.path))
            .filter_map(|it| it.lines)
            .collect();
        let main = main_definitions(wiki, source);
        let scale = main
            .first()
            .filter(|_| matches!(purpose, Purpose::Overview))
            .map_or(1.0, |(best, _)| *best);
        for (rank, (worth, it)) in main.into_iter().take(MOST_PIECES).enumerate() {
            let doc = it.doc.as_ref().filter(|_| !language.has_docstrings());
            let doc = doc
                .map(|doc| format!(" - \"{}\"", one_line(doc)))
                .unwrap_or_default();
            let gist = structure.gist(&text, &index, head(source, it));
            let most = match rank {
                _ if !it.kind.is_callable() => LINES_A_PIECE / 4,
                _ if matches!(purpose, Purpose::Sample) => LINES_A_PIECE / 3,
                0 if matches!(purpose, Purpose::Detail) => LINES_A_PIECE * 2,
                _ => LINES_A_PIECE,
            };
            let shown = excerpt(&gist, Lines::new(1, gist.lines().count() as u32), most);
            let is_explained =
                it.kind.is_callable() && cited.iter().any(|lines| lines.overlaps(it.lines));
            let worth = weight.sqrt() * worth / scale / (1.0 + rank as f64).sqrt()
                * if is_explained { EXPLAINED } else { 1.0 };
            pieces.push((
                worth,
                format!("{}#{}{doc}\n{shown}", source.path, it.qualified),
            ));
        }
    }
    pieces.sort_by(|a, b| b.0.total_cmp(&a.0));
    pieces
        .into_iter()
        .take(MOST_PIECES)
        .map(|(_, piece)| piece)
        .collect()
}

/// A function whole, and a type as far as its first method, which is a piece of its own.
fn head(source: &Source, definition: &Definition) -> Lines {
    let mut all = source
        .outline()
        .into_iter()
        .flat_map(|it| &it.definitions)
        .filter(|_| definition.kind.is_type());
    let is_method = |it: &&Definition| {
        it.kind.is_callable() && !it.is_declaration && definition.lines.contains(it.line)
    };
    let last = all
        .find(is_method)
        .map_or(definition.lines.last, |it| it.lines.first - 1);
    Lines::new(definition.lines.first, last.max(definition.line))
}

/// Best first. A function that draws on much of the project tells how work flows; a type's head tells little.
fn main_definitions<'a>(wiki: &Wiki, source: &'a Source) -> Vec<(f64, &'a Definition)> {
    let Some(outline) = source.outline() else {
        return Vec::new();
    };
    let (users, resolver) = (
        wiki.graph().name_users(&source.path),
        wiki.project.resolver(),
    );
    let parent = |it: &Definition| {
        it.parent
            .and_then(|at| outline.definitions.get(at as usize))
    };
    let is_piece = |it: &&Definition| match it.kind {
        _ if it.is_test || it.is_declaration => false,
        Kind::Field | Kind::Extension | Kind::Module => false,
        kind if kind.is_callable() => parent(it).is_none_or(|it| !it.kind.is_callable()),
        _ => it.parent.is_none(),
    };
    let worth = |it: &Definition| {
        let references = outline
            .references_in(it.lines)
            .iter()
            .filter(|_| it.kind.is_callable());
        let calls =
            references.filter(|it| it.usage == Usage::Call && !resolver.named(&it.name).is_empty());
        let callees: BTreeSet<&str> = calls.map(|it| it.name.as_str()).collect();
        let used = users
            .get(it.qualified.split('.').next().unwrap_or_default())
            .copied()
            .unwrap_or(0);
        let exposure = if it.visibility == Visibility::Private {
            0.7
        } else {
            1.0
        };
        (1.0 + callees.len() as f64) * (2.0 + used as f64).ln() * exposure
    };
    let mut chosen: Vec<_> = outline
        .definitions
        .iter()
        .filter(is_piece)
        .map(|it| (worth(it), it))
        .collect();
    chosen.sort_by(|a, b| b.0.total_cmp(&a.0));
    chosen
}

/// Where a project shows its conventions: its guide for contributors, and the start of a test of `main`.
pub fn conventions(wiki: &Wiki, main: &Source) -> Vec<String> {
    let sources = || wiki.project.sources.values();
    let guide = sources()
        .filter(|it| it.path.stem().eq_ignore_ascii_case("contributing"))
        .max_by_key(|it| it.line_count);
    let tests = wiki
        .test_graph()
        .users(&main.path)
        .iter()
        .filter_map(|path| wiki.project.source(path.as_str()));
    let test = tests.min_by_key(|it| !it.path.stem().contains(main.path.stem()));
    let start = |source: &Source| {
        let (text, first) = (
            wiki.project.text(source)?,
            source.outline().and_then(|it| it.definitions.first()),
        );
        let lines = Lines::new(first.map_or(1, |it| it.lines.first), source.line_count);
        Some(format!(
            "{}\n{}",
            source.path,
            excerpt(&text, lines, CONVENTION_LINES)
        ))
    };
    guide
        .map(|it| &**it)
        .into_iter()
        .chain(test)
        .filter_map(start)
        .collect()
}

/// The commits that may say how these files came to be as they are.
pub fn commits(wiki: &Wiki, is_relevant: impl Fn(&RelPath) -> bool, most: usize) -> Option<String> {
    let recent = wiki.project.history.recent();
    let mut own: Vec<_> = recent
        .iter()
        .filter(|commit| commit.paths.len() < 40 && commit.paths.iter().any(&is_relevant))
        .take(60)
        .collect();
    own.sort_by_key(|commit| commit.body.len() < 40);
    let lines: String = own.into_iter().take(most).map(commit_line).collect();
    (!lines.is_empty()).then(|| format!("Commits, which can be cited:\n{}", fenced("", &lines)))
}

pub fn commit_line(commit: &Commit) -> String {
    format!(
        "git:{} {} {} {}\n",
        commit.short_id(),
        commit.date,
        commit.subject,
        clip(&one_line(&commit.body), 160)
    )
}
