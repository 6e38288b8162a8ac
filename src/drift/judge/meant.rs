//! Whether a doc means the thing that was removed, and not another of the same name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::readings;
use super::proof::{Proof, is_variable_name};
use super::successor::likeness;
use super::{Judge, Removal};
use crate::base::Digest;
use crate::base::text::count_whole;
use crate::drift::docs::is_markup;
use crate::drift::mentions::{Kind, Mention, Name, is_compound, is_distinctive};
use crate::drift::vocabulary::{Key, words};
use crate::drift::{Cause, Doc, Fate};
use crate::model::ObjectId;

/// For this many commits after a removal, tests and branches may not have caught up with it.
const RECENT_COMMITS: usize = 20;
/// A manual may keep this many of the names that one old commit took, and still only be out of date.
const MAX_OVERLOOKED_NAMES: usize = 6;
/// A line is looked for in this many of the docs that it may have come from.
const MAX_FORMER_DOCS: usize = 100;
/// The share of their words that two lines have in common if one was made from the other.
const MIN_LINE_LIKENESS: f64 = 0.5;

impl Judge<'_> {
    /// `mention` is written on `line` of the doc. Whoever wrote that long after the removal meant something else.
    pub(super) fn is_meant(&self, doc: Doc, mention: &Name, line: &str, removal: &Removal) -> bool {
        let (Some(before), Some(base)) = (removal.before, self.change.base) else {
            return true;
        };
        if matches!(mention.kind, Kind::Link | Kind::Address(_)) {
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
        let (is_recent, is_ancient) = (self.is_recent(removal), self.is_ancient(removal));
        if !is_recent && !doc.is_for_contributors() {
            // A manual's readers run its commands in a project of their own.
            let is_readers = mention.is_in_block
                && mention.text.starts_with("./")
                && doc.path().stem() != "README";
            if is_readers || removal.went_to_library {
                return false;
            }
            if is_ancient
                && (!self.is_plain_case(doc, mention, line, removal)
                    || self.may_live_on(doc, mention, removal))
            {
                return false;
            }
        }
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
        (!removal.is_doubtful && (!is_ancient || is_layout || now == 0))
            || self.stood_in_a_doc(doc, name, line, before)
    }

    /// Takes out the names of each old commit that a manual has kept many of. So much does not go unnoticed for a
    /// year: they still work in some way, or the text is about them.
    pub(super) fn drop_old_crowds(&self, doc: Doc, dead: &mut Vec<(&Mention, Removal)>) {
        if doc.is_for_contributors() {
            return;
        }
        let commit_of = |mention: &Mention, removal: &Removal| {
            let is_name = matches!(mention.name.kind, Kind::Identifier(_) | Kind::Flag);
            if is_name && self.is_ancient(removal) {
                removal.position
            } else {
                None
            }
        };
        let mut names: FxHashMap<usize, FxHashSet<&str>> = FxHashMap::default();
        for &(mention, ref removal) in dead.iter() {
            if let Some(commit) = commit_of(mention, removal) {
                names.entry(commit).or_default().insert(&mention.name.text);
            }
        }
        dead.retain(|(mention, removal)| {
            commit_of(mention, removal)
                .is_none_or(|commit| names[&commit].len() <= MAX_OVERLOOKED_NAMES)
        });
    }

    /// A line that readers have let stand for a year is often true: of an example, of old output, or of a library that
    /// took the thing over. These are the cases in which it can hardly be.
    fn is_plain_case(&self, doc: Doc, mention: &Name, line: &str, removal: &Removal) -> bool {
        let name = mention.text.as_str();
        let is_renamed = matches!(removal.fate, Fate::Renamed(_));
        match (&mention.kind, removal.proof) {
            (Kind::Path, _) => {
                let folder = doc.path().folder();
                let is_placed = name.contains('/') || removal.source.folder() == folder;
                let is_run = is_argument(line, name) && (name.contains('/') || !folder.is_root());
                readings(doc, mention).contains(&removal.source)
                    && is_placed
                    && (!mention.is_in_block || is_run)
            }
            (Kind::Flag, _) => is_renamed || name.trim_start_matches('-').contains('-'),
            (Kind::Identifier(_), Some(Proof::Export)) => is_compound(name),
            (Kind::Identifier(qualifier), Some(proof)) => {
                let may_be_product = mention.is_plain && !name.contains('_');
                let may_be_made_up = mention.is_in_block
                    && (proof.is_minor() || qualifier.is_empty())
                    && !is_distinctive(name)
                    && !is_variable_name(name);
                let is_clear = is_renamed || !(may_be_product || may_be_made_up);
                // A member of a name that the code still has may be inherited.
                is_clear
                    && is_compound(name)
                    && !name.starts_with('_')
                    && !self.has(Key::word(name))
            }
            _ => true,
        }
    }

    /// Whether the thing may live on elsewhere. A file that goes whole has often become a project of its own. And
    /// whoever took some mentions out of this doc along with the thing saw the others, and left them.
    fn may_live_on(&self, doc: Doc, mention: &Name, removal: &Removal) -> bool {
        let commits = removal.position.and_then(|position| {
            self.ledger
                .mainline
                .get(position.checked_sub(1)?..=position)
        });
        let (Some(&[before, after]), Fate::Removed) = (commits, &removal.fate) else {
            return false;
        };
        let went_with_file = mention.kind != Kind::Path
            && self.caches.past.object_at(after, &removal.source).is_none();
        let name = mention.text.as_str();
        went_with_file || self.count_in(doc, name, before) != self.count_in(doc, name, after)
    }

    pub(super) fn is_recent(&self, removal: &Removal) -> bool {
        let length = self.ledger.mainline.len();
        (removal.position).is_none_or(|position| position + RECENT_COMMITS >= length)
    }

    /// Whether it was more than a year before the latest commit.
    fn is_ancient(&self, removal: &Removal) -> bool {
        let Cause::Commit { date, .. } = &removal.cause else {
            return false;
        };
        let a_year_ago = self.today.a_year_ago.get_or_init(|| {
            let latest = self
                .project
                .history
                .commit(&self.change.base?.to_string())?;
            let (year, rest) = latest.date.split_once('-')?;
            Some(format!("{}-{rest}", year.parse::<i32>().ok()? - 1))
        });
        !self.is_recent(removal) && a_year_ago.as_ref().is_some_and(|limit| date < limit)
    }

    /// How often the doc had the name at a commit.
    fn count_in(&self, doc: Doc, name: &str, commit: ObjectId) -> usize {
        let count = || {
            let text = self.text_at(commit, doc.path()).unwrap_or_default();
            count_whole(&text.replace("\\_", "_"), name)
        };
        *self
            .caches
            .counts
            .get_or(Digest::of_value(&(commit, doc.path(), name)), count)
    }

    /// Whether a commit had the line, or one like it. Docs get moved and reworded, and long ones split up.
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
            files.retain(|file| {
                let stems = [doc.path().stem(), "README", "index"];
                is_markup(&file.path)
                    && (stems.contains(&file.path.stem()) || !self.project.exists(&file.path))
            });
            files.sort_by_key(|file| file.path.stem() != doc.path().stem());
            let blobs = files.iter().take(MAX_FORMER_DOCS);
            let mut texts = blobs.filter_map(|file| past.read(file.new?));
            usize::from(texts.any(|blob| has_line(&blob.text)))
        };
        let key = Digest::of_value(&(commit, doc.path(), name, line));
        *self.caches.counts.get_or(key, find) > 0
    }
}

/// Whether a line of a block gives `path` to a command. Output has a path first, or within a longer word.
fn is_argument(line: &str, path: &str) -> bool {
    let mut words = line.trim_start_matches([' ', '\t', '$']).split_whitespace();
    let is_program = |word: &str| {
        word.chars()
            .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    words.next().is_some_and(is_program) && words.any(|word| word == path)
}
