//! Guesses what has taken the place of evidence that is gone.

use super::context::CheckContext;
use super::follow::MAX_CANDIDATES;
use super::history::{Excerpt, Fate};
use super::in_place::in_place;
use super::locate::{locate, quote_scope};
use super::similarity::{EDITED, RELATED, code_similarity, most_similar_passage};
use super::target::SourceTarget;
use super::version::FileVersion;
use super::{Part, Record};
use crate::base::text::{count_whole, nearest};
use crate::base::words::{bare_name, hashed_stems};
use crate::base::{Lines, RelPath};
use crate::code::Definition;
use crate::model::{Project, Source};

const MAX_SIMILAR_NAMES: usize = 5;
/// How many definitions of the cited file are compared with the one that is gone.
const MAX_DEFINITIONS: usize = 300;

impl CheckContext<'_> {
    /// The passage or definition that most likely replaces the missing `target`, which a statement
    /// of these `words` cites.
    pub fn find_successor(
        &mut self,
        target: SourceTarget,
        record: Option<&Record>,
        words: &str,
        history: &Fate,
    ) -> Option<Excerpt> {
        let Some(quote) = target.quote else {
            let symbol = target.part.symbol()?;
            let similar = self.similar_definition(target.path, symbol, history.was.as_ref()?);
            let similar = similar.filter(|excerpt| is_new(excerpt, history));
            return similar.or_else(|| self.renamed_definition(target.path, history));
        };

        // An edit in place is looked for first, so that a copy elsewhere cannot hide it.
        if let Some(edited) = self.edited_code(target.path, quote, history) {
            return Some(edited);
        }
        let cited_text = history.was.as_deref().unwrap_or(quote);
        if let Some(edited) = self.similar_passage(target, cited_text, EDITED, history) {
            return Some(edited);
        }
        if let Some(record) = record
            && let Some(moved) = self.moved_quote(target.path, quote, record, history)
        {
            return Some(moved);
        }
        if let Some(related) = self.similar_passage(target, cited_text, RELATED, history) {
            return Some(related);
        }
        self.similar_passage(target, &format!("{quote} {words}"), RELATED, history)
    }

    /// The code that stands where the quoted line stood, unless that line has only moved within its file.
    fn edited_code(&mut self, path: &RelPath, quote: &str, history: &Fate) -> Option<Excerpt> {
        let version = self.version_at(path)?;
        let old_text = history.cited_file.as_deref()?;
        let has_moved = version.text.matches(quote).count() >= old_text.matches(quote).count();
        if has_moved {
            return None;
        }
        let lines = in_place(&version, old_text, history.cited_lines?, quote)?;
        Some(excerpt_on(&version, path, lines)).filter(|excerpt| is_new(excerpt, history))
    }

    /// The passage most like `wanted` in the cited part or else in its file, if that passage is new.
    pub(super) fn similar_passage(
        &mut self,
        target: SourceTarget,
        wanted: &str,
        min_similarity: f64,
        history: &Fate,
    ) -> Option<Excerpt> {
        let version = self.version_at(target.path)?;
        let search_in = |part: &Part| {
            let scope = quote_scope(&version, part);
            most_similar_passage(&version, wanted, &scope, min_similarity)
        };
        let span = search_in(target.part).or_else(|| search_in(&Part::Whole))?;
        let excerpt = excerpt_on(&version, target.path, version.lines_of(&span));
        if !is_new(&excerpt, history) {
            return None;
        }
        Some(excerpt)
    }

    /// The very sentence or statement that was quoted, in a file near the cited one.
    fn moved_quote(
        &mut self,
        path: &RelPath,
        quote: &str,
        record: &Record,
        history: &Fate,
    ) -> Option<Excerpt> {
        for source in nearby_files(self.project, path, history) {
            let Some(version) = self.version(source) else {
                continue;
            };
            for evidence in locate(&version, &Part::Whole, Some(quote)) {
                if evidence.hash == record.evidence {
                    return Some(excerpt_on(&version, &source.path, evidence.lines));
                }
            }
        }
        None
    }

    /// The definition with a name that is new to the cited file, and with most of the words of what is gone.
    fn renamed_definition(&mut self, path: &RelPath, history: &Fate) -> Option<Excerpt> {
        let version = self.version_at(path)?;
        let (old_file, was) = (history.cited_file.as_deref()?, history.was.as_deref()?);
        let old_words = hashed_stems(was);
        let definitions = version.definitions().iter().take(MAX_DEFINITIONS);
        let renamed = definitions.filter(|it| count_whole(old_file, it.name()) == 0);
        let scored = renamed.map(|definition| {
            let words = hashed_stems(&version.abridged_text(definition.lines));
            let shared = words.iter().filter(|it| old_words.contains(it)).count();
            let share = 2.0 * shared as f64 / (words.len() + old_words.len()).max(1) as f64;
            (share, definition)
        });
        let (share, definition) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        if share < EDITED {
            return None;
        }
        Some(Excerpt {
            address: Part::Symbol(definition.qualified.to_string()).address_in(path),
            lines: definition.lines,
            text: version.abridged_text(definition.lines),
        })
    }

    /// The definition whose code is most like `cited_text`.
    fn similar_definition(
        &mut self,
        cited_path: &RelPath,
        symbol: &str,
        cited_text: &str,
    ) -> Option<Excerpt> {
        let mut best = None;
        let mut best_similarity = 0.0;
        for (path, definition) in nearby_definitions(self.project, cited_path, symbol) {
            let Some(version) = self.version_at(path) else {
                continue;
            };
            let text = version.abridged_text(definition.lines);
            if let Some(similarity) = code_similarity(cited_text, &text)
                && similarity >= best_similarity
            {
                best_similarity = similarity;
                best = Some(Excerpt {
                    address: Part::Symbol(definition.qualified.to_string()).address_in(path),
                    lines: definition.lines,
                    text,
                });
            }
        }
        best
    }
}

/// The cited file, the files that changed along with the evidence, then the others of its folder.
fn nearby_files<'a>(project: &'a Project, path: &RelPath, history: &Fate) -> Vec<&'a Source> {
    let mut files = Vec::new();
    if let Some(cited_file) = project.source(path.as_str()) {
        files.push(cited_file);
    }
    let changed_along = history
        .commits
        .iter()
        .flat_map(|(commit, _)| &commit.paths)
        .filter(|changed| changed.extension() == path.extension())
        .filter_map(|changed| project.source(changed.as_str()));
    files.extend(changed_along.take(MAX_CANDIDATES));

    let folder = path.folder();
    let siblings = project
        .sources_in(&folder)
        .filter(|source| source.path.folder() == folder && source.path != *path);
    files.extend(siblings.take(MAX_CANDIDATES));
    files
}

/// The definitions with a name like that of `symbol`, then those of the cited file.
fn nearby_definitions<'a>(
    project: &'a Project,
    path: &'a RelPath,
    symbol: &str,
) -> Vec<(&'a RelPath, &'a Definition)> {
    let resolver = project.resolver();
    let similar_names = nearest(bare_name(symbol), resolver.names(), MAX_SIMILAR_NAMES);
    let mut definitions: Vec<(&RelPath, &Definition)> = similar_names
        .into_iter()
        .flat_map(|name| resolver.named(name))
        .map(|&place| resolver.at(place))
        .take(MAX_CANDIDATES)
        .collect();
    if let Some(outline) = project.source(path.as_str()).and_then(Source::outline) {
        for definition in outline.definitions.iter().take(MAX_DEFINITIONS) {
            definitions.push((path, definition));
        }
    }
    definitions
}

/// The text on `lines`, under the address of the definition around them, or else of the file.
fn excerpt_on(version: &FileVersion, path: &RelPath, lines: Lines) -> Excerpt {
    let mut part = Part::Whole;
    if let Some(outline) = &version.outline
        && let Some(enclosing) = outline.enclosing_definition(lines.first)
    {
        part = Part::Symbol(enclosing.qualified.to_string());
    }
    Excerpt {
        address: part.address_in(path),
        lines,
        text: version.abridged_text(lines),
    }
}

/// What already stood beside the evidence when it was cited has not taken its place.
pub(super) fn is_new(excerpt: &Excerpt, history: &Fate) -> bool {
    let Some(cited_file) = &history.cited_file else {
        return true;
    };
    !trimmed_lines(cited_file).contains(&trimmed_lines(excerpt.text.trim()))
}

/// Each line trimmed and between line breaks, so that a search for them matches whole lines only.
fn trimmed_lines(text: &str) -> String {
    let mut result = String::from("\n");
    for line in text.lines() {
        result += line.trim();
        result += "\n";
    }
    result
}
