//! Follows a passage of the project's docs that has moved, even with new markup or some new words.
//!
//! The search reads history and every doc, so it is made only for a writer, and clears no mark.

use rustc_hash::FxHashSet;

use super::context::CheckContext;
use super::copy::is_named_as_copy;
use super::history::{Excerpt, Fate};
use super::locate::{locate_first, quote_scope};
use super::similarity::{EDITED, RELATED, most_similar_passage};
use super::successor::is_new;
use super::version::FileVersion;
use super::{Check, Checker, Part, Status, Target};
use crate::base::text::has_words;
use crate::base::{Digest, Lines, RelPath};
use crate::model::{Project, Role, Source};

/// Passages are compared by phrases, which are runs of this many words.
const PHRASE_WORDS: usize = 3;
/// A passage with fewer phrases than this could be matched by chance.
const MIN_PHRASES: usize = 4;
/// The share of its phrases by which a passage is known in any doc.
const MIN_SHARE: f64 = 0.5;
/// That by which it is known in the doc that has taken over the name of its own.
const MIN_SHARE_IN_HEIR: f64 = 0.25;
/// A known phrase keeps a passage going for this many unknown ones.
const KNOWN_PHRASE_WEIGHT: i64 = 6;
/// How many lines are added to reach the edge of a paragraph.
const MAX_ADDED_LINES: u32 = 4;

/// A cited passage at its new place.
pub struct MovedPassage {
    pub target: Target,
    pub text: String,
}

/// What a passage is known by.
enum Wanted<'a> {
    Quote(&'a str),
    Phrases(FxHashSet<String>),
}

impl Check {
    /// Whether it cites a passage of the project's docs that may stand elsewhere now.
    pub fn may_have_moved(&self, project: &Project) -> bool {
        let Some(cited) = self.citation.target.as_source() else {
            return false;
        };
        let is_displaced = match (cited.part, cited.quote) {
            (Part::Lines(_), None) => self.status.is_stale(),
            (Part::Lines(_) | Part::Whole, _) => self.status == Status::Missing,
            _ => false,
        };
        is_displaced
            && !self.citation.is_mounted
            && Role::of(cited.path, false) == Role::Docs
            && !project.layout.is_document(cited.path)
    }
}

/// A hash of all the docs in which a passage is looked for.
pub fn digest_of_docs(project: &Project) -> Digest {
    let docs = docs(project);
    Digest::of_parts(docs.flat_map(|doc| [Digest::of(doc.path.as_str()), doc.digest]))
}

fn docs(project: &Project) -> impl Iterator<Item = &Source> {
    let sources = project.sources.values().map(|it| &**it);
    sources.filter(|it| it.role == Role::Docs)
}

impl Checker {
    /// The one place that has the passage of `check` now, if that is not the cited place.
    pub fn moved_passage(
        &self,
        project: &Project,
        check: &Check,
        fate: &Fate,
    ) -> Option<MovedPassage> {
        if !check.may_have_moved(project) {
            return None;
        }
        let cited = check.citation.target.as_source()?;
        let wanted = match cited.quote {
            Some(quote) => Wanted::Quote(quote),
            None => Wanted::passage(fate.was.as_deref()?)?,
        };
        let mut context = self.context(project);

        // An edit in the cited file goes first, so that a copy elsewhere cannot hide it.
        if let Some(version) = context.version_at(cited.path) {
            if let Some(quote) = cited.quote {
                let was = fate.was.as_deref().unwrap_or(quote);
                if context.similar_passage(cited, was, EDITED, fate).is_some() {
                    return None;
                }
            } else if let Some(lines) = wanted.find(&version, MIN_SHARE) {
                let is_in_place = check
                    .lines
                    .is_some_and(|it| it.contains(lines.first) && it.contains(lines.last));
                let excerpt = paragraphs_on(&version, cited.path, lines);
                if is_in_place || !is_new(&excerpt, fate) {
                    return None;
                }
                return Some(wanted.at(cited.path, excerpt));
            }
        }

        let heir = heir(project, cited.path, fate);
        if let Some(found) =
            heir.and_then(|heir| context.find_passage(heir, &wanted, MIN_SHARE_IN_HEIR, fate))
        {
            return Some(found);
        }
        let mut found = Vec::new();
        for doc in docs(project) {
            let is_copy = project.exists(cited.path) && is_named_as_copy(cited.path, &doc.path);
            if doc.path != *cited.path && !doc.is_changelog() && !is_copy {
                found.extend(context.find_passage(doc, &wanted, MIN_SHARE, fate));
            }
        }
        if found.len() > 1 {
            return None;
        }
        found.pop()
    }

    /// For a doc that was rewritten under a new name: the new doc, and its paragraph that is most
    /// like a statement of these `words`.
    pub fn rewritten_doc(
        &self,
        project: &Project,
        check: &Check,
        fate: &Fate,
        words: &str,
    ) -> Option<(RelPath, Option<Excerpt>)> {
        if !check.may_have_moved(project) {
            return None;
        }
        let heir = heir(project, check.citation.target.path()?, fate)?;
        let version = self.context(project).version(heir)?;
        let scope = quote_scope(&version, &Part::Whole);
        let excerpt = most_similar_passage(&version, words, &scope, RELATED)
            .map(|span| paragraphs_on(&version, &heir.path, version.lines_of(&span)));
        Some((heir.path.clone(), excerpt))
    }
}

impl CheckContext<'_> {
    /// The passage in `doc`, unless that had it while the cited file did, and so has only a copy.
    fn find_passage(
        &mut self,
        doc: &Source,
        wanted: &Wanted,
        min_share: f64,
        fate: &Fate,
    ) -> Option<MovedPassage> {
        let version = self.version(doc)?;
        let lines = wanted.find(&version, min_share)?;
        let before = beside_the_original(self.project, doc, fate);
        if before.is_some_and(|before| wanted.find(&before, min_share).is_some()) {
            return None;
        }
        Some(wanted.at(&doc.path, paragraphs_on(&version, &doc.path, lines)))
    }
}

/// `doc` as it was in the last commit that had the cited passage.
fn beside_the_original(project: &Project, doc: &Source, fate: &Fate) -> Option<FileVersion> {
    FileVersion::at_commit(project, &doc.path, fate.last_seen.as_ref()?)
}

/// The one new doc with the name of one that is gone, whatever its markup; if possible in its folder.
fn heir<'a>(project: &'a Project, gone: &RelPath, fate: &Fate) -> Option<&'a Source> {
    if project.exists(gone) {
        return None;
    }
    let mut named: Vec<&Source> = docs(project)
        .filter(|doc| doc.path.stem() == gone.stem())
        .collect();
    if named.len() > 1 {
        named.retain(|doc| doc.path.folder() == gone.folder());
    }
    match named[..] {
        [doc] if beside_the_original(project, doc, fate).is_none() => Some(doc),
        _ => None,
    }
}

impl Wanted<'_> {
    fn passage(text: &str) -> Option<Self> {
        let phrases: FxHashSet<String> = phrases(text).into_iter().map(|it| it.0).collect();
        (phrases.len() >= MIN_PHRASES).then_some(Self::Phrases(phrases))
    }

    fn find(&self, version: &FileVersion, min_share: f64) -> Option<Lines> {
        let wanted = match self {
            Self::Quote(quote) => {
                return Some(locate_first(version, &Part::Whole, Some(*quote))?.lines);
            }
            Self::Phrases(wanted) => wanted,
        };
        let phrases = phrases(&version.text);
        let run = densest_run(&phrases, wanted);
        let known = run.iter().map(|it| &it.0).filter(|it| wanted.contains(*it));
        let known: FxHashSet<&String> = known.collect();
        if (known.len() as f64) < min_share * wanted.len() as f64 {
            return None;
        }
        Some(Lines::new(run.first()?.1.first, run.last()?.1.last))
    }

    fn at(&self, path: &RelPath, excerpt: Excerpt) -> MovedPassage {
        let (part, quote) = match self {
            Self::Quote(quote) => (Part::Whole, Some((*quote).to_owned())),
            Self::Phrases(_) => (Part::Lines(excerpt.lines), None),
        };
        let path = path.clone();
        MovedPassage {
            target: Target::Source { path, part, quote },
            text: excerpt.text,
        }
    }
}

/// Each phrase of `text` with its lines, without case, punctuation or markup.
fn phrases(text: &str) -> Vec<(String, Lines)> {
    let mut words = Vec::new();
    for (number, line) in (1u32..).zip(text.lines()) {
        // What opens a block of code names its language, which is no word of the text.
        let start = line.trim_start();
        if start.starts_with("```") || start.starts_with(".. code-block::") {
            continue;
        }
        let pieces = line.split(|c: char| !c.is_alphanumeric());
        let pieces = pieces.filter(|it| !it.is_empty());
        words.extend(pieces.map(|word| (word.to_lowercase(), number)));
    }
    let phrases = words.windows(PHRASE_WORDS).map(|run| {
        let phrase: Vec<&str> = run.iter().map(|it| it.0.as_str()).collect();
        let lines = Lines::new(run[0].1, run[PHRASE_WORDS - 1].1);
        (phrase.join(" "), lines)
    });
    phrases.collect()
}

/// The run of `phrases` in which the wanted ones most outweigh the others.
fn densest_run<'a>(
    phrases: &'a [(String, Lines)],
    wanted: &FxHashSet<String>,
) -> &'a [(String, Lines)] {
    let (mut best, mut best_score) = (0..0, 0);
    let (mut start, mut score) = (0, 0);
    for (index, (phrase, _)) in phrases.iter().enumerate() {
        if wanted.contains(phrase) {
            score += KNOWN_PHRASE_WEIGHT;
        } else {
            score -= 1;
        }
        if score <= 0 {
            (start, score) = (index + 1, 0);
        } else if score > best_score {
            (best, best_score) = (start..index + 1, score);
        }
    }
    &phrases[best]
}

/// `lines` out to the edges of their paragraphs, since the words that changed may stand at either end.
fn paragraphs_on(version: &FileVersion, path: &RelPath, lines: Lines) -> Excerpt {
    let all: Vec<&str> = version.text.lines().collect();
    let is_text = |number: &u32| {
        all.get(*number as usize - 1)
            .is_some_and(|it| has_words(it))
    };
    let above = (1..lines.first).rev().take(MAX_ADDED_LINES as usize);
    let below = lines.last + 1..=lines.last + MAX_ADDED_LINES;
    let lines = Lines::new(
        above.take_while(is_text).last().unwrap_or(lines.first),
        below.take_while(is_text).last().unwrap_or(lines.last),
    );
    Excerpt {
        address: Part::Lines(lines).address_in(path),
        lines,
        text: version.abridged_text(lines),
    }
}
