//! Whether a doc means the thing that was removed, and not another of the same name.

use rustc_hash::FxHashSet;

use super::age::Age;
use super::successor::likeness;
use super::{Judge, Removal};
use crate::base::text::count_whole;
use crate::base::{Digest, RelPath};
use crate::drift::docs::is_markup;
use crate::drift::mentions::{Kind, Name, is_compound};
use crate::drift::vocabulary::words;
use crate::drift::{Doc, Fate};
use crate::model::ObjectId;

/// A line is looked for in this many of the docs that it may have come from.
pub(super) const MAX_FORMER_DOCS: usize = 100;
/// The share of their words that two lines have in common if one was made from the other.
const MIN_LINE_LIKENESS: f64 = 0.5;

impl Judge<'_> {
    /// `mention` is written on `line` of the doc.
    pub(super) fn is_meant(&self, doc: Doc, mention: &Name, line: &str, removal: &Removal) -> bool {
        if removal.before.is_none() || matches!(mention.kind, Kind::Link | Kind::Address(_)) {
            return true;
        }
        // A line that has the new name too tells of the change.
        if let Fate::Renamed(new) = &removal.fate
            && mention.kind != Kind::Path
            && !new.contains(mention.text.as_str())
            && is_compound(new)
            && count_whole(line, new) > 0
        {
            return false;
        }
        self.is_young_enough(doc, mention, line, removal)
            && self.was_written_in_time(doc, mention, line, removal)
    }

    /// Whoever wrote a line long after the removal meant something else.
    fn was_written_in_time(&self, doc: Doc, mention: &Name, line: &str, removal: &Removal) -> bool {
        let (Some(before), Some(base)) = (removal.before, self.change.base) else {
            return true;
        };
        let is_ancient = self.age(removal) == Age::Any;
        let name = mention.text.as_str();
        let (then, now) = (
            self.count_in(doc, name, before),
            self.count_in(doc, name, base),
        );
        if then > 0 {
            // Nobody goes on for long writing about what is gone.
            return !is_ancient
                || doc.is_for_contributors()
                || (now <= then && self.stood_in_a_doc(doc, name, line, before));
        }
        // For a while, writers copy a dead name from other docs and from memory. Then it is free for another use,
        // though those who write for contributors may still go by an old layout.
        let is_layout = doc.is_for_contributors() && !matches!(mention.kind, Kind::Identifier(_));
        let is_doubtful = removal.is_doubtful || mention.is_plain;
        (!is_doubtful && (!is_ancient || is_layout || now == 0))
            || self.stood_in_a_doc(doc, name, line, before)
    }

    /// How often the doc had the name at a commit.
    pub(super) fn count_in(&self, doc: Doc, name: &str, commit: ObjectId) -> usize {
        let count = || {
            let text = self.text_at(commit, doc.path()).unwrap_or_default();
            count_whole(&text.replace("\\_", "_"), name)
        };
        *self
            .caches
            .counts
            .get_or(Digest::of_value(&(commit, doc.path(), name)), count)
    }

    /// Whether the text of a doc may once have been at `path`. Docs get moved, and long ones split up.
    pub(super) fn may_have_come_from(&self, doc: Doc, path: &RelPath) -> bool {
        let stems = [doc.path().stem(), "README", "index"];
        is_markup(path) && (stems.contains(&path.stem()) || !self.project.exists(path))
    }

    /// Whether a commit had the line, or one like it.
    fn stood_in_a_doc(&self, doc: Doc, name: &str, line: &str, commit: ObjectId) -> bool {
        let past = &self.caches.past;
        let own: FxHashSet<&str> = words(line).collect();
        let has_line = |text: &str| {
            let mut lines = text
                .lines()
                .filter(|old| old.replace("\\_", "_").contains(name));
            lines.any(|old| likeness(&own, &words(old).collect()) >= MIN_LINE_LIKENESS)
        };
        let find = || {
            if self
                .text_at(commit, doc.path())
                .is_some_and(|text| has_line(&text))
            {
                return 1;
            }
            let mut files = past.changes(None, commit);
            files.retain(|file| self.may_have_come_from(doc, &file.path));
            files.sort_by_key(|file| file.path.stem() != doc.path().stem());
            let blobs = files.iter().take(MAX_FORMER_DOCS);
            let mut texts = blobs.filter_map(|file| past.read(file.new?));
            usize::from(texts.any(|blob| has_line(&blob.text)))
        };
        let key = Digest::of_value(&(commit, doc.path(), name, line));
        *self.caches.counts.get_or(key, find) > 0
    }
}
