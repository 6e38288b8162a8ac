//! Whether a doc means the thing that was removed, and not another of the same name.

use super::paths::readings;
use super::proof::{Proof, is_variable_name};
use super::{Judge, Removal};
use crate::base::text::count_whole;
use crate::drift::docs::is_markup;
use crate::drift::mentions::{Kind, Name, is_compound};
use crate::drift::vocabulary::words;
use crate::drift::{Cause, Doc, Fate, memo};
use crate::model::ObjectId;

/// For this many commits after a removal, tests and branches may not have caught up with it.
const RECENT_COMMITS: usize = 20;
/// A line is looked for in this many of the docs that it may have come from.
const MAX_FORMER_DOCS: usize = 100;

impl Judge<'_> {
    /// `mention` is written on `line` of the doc. Whoever wrote that long after the removal meant something else.
    pub(super) fn is_meant(&self, doc: Doc, mention: &Name, line: &str, removal: &Removal) -> bool {
        let (Some(before), Some(base)) = (removal.before, self.change.base) else {
            return true;
        };
        if matches!(mention.kind, Kind::Link | Kind::Address(_)) {
            return true;
        }
        if !doc.is_for_contributors()
            && self.is_ancient(removal)
            && (!is_plain_case(doc, mention, removal) || self.may_live_on(doc, mention, removal))
        {
            return false;
        }
        let name = mention.text.as_str();
        let (then, now) = (
            self.count_in(doc, name, before),
            self.count_in(doc, name, base),
        );
        let is_lenient = self.is_recent(removal) || doc.is_for_contributors();
        if then > 0 {
            // Nobody goes on writing about what is gone.
            return is_lenient || now <= then;
        }
        (!removal.is_doubtful && (is_lenient || now == 0))
            || self.stood_in_another_doc(doc, line, before)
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
            .get_or(memo::key(&(commit, doc.path(), name)), count)
    }

    /// Docs get moved, and long ones split up.
    fn stood_in_another_doc(&self, doc: Doc, line: &str, commit: ObjectId) -> bool {
        let past = &self.caches.past;
        let find = || {
            let mut files = past.changes(None, commit);
            files.retain(|file| {
                let stems = [doc.path().stem(), "README", "index"];
                is_markup(&file.path)
                    && (stems.contains(&file.path.stem()) || !self.project.exists(&file.path))
            });
            files.sort_by_key(|file| file.path.stem() != doc.path().stem());
            let blobs = files.iter().take(MAX_FORMER_DOCS);
            let mut texts = blobs.filter_map(|file| past.read(file.new?));
            let is_same = |old: &str| words(old).eq(words(line));
            usize::from(texts.any(|blob| blob.text.lines().any(is_same)))
        };
        let key = memo::key(&(commit, doc.path(), line, "elsewhere"));
        *self.caches.counts.get_or(key, find) > 0
    }
}

/// A line that readers have let stand for a year is most often true: of an example, of old output, or of a library that
/// took the thing over. These are the cases in which it can hardly be.
fn is_plain_case(doc: Doc, mention: &Name, removal: &Removal) -> bool {
    let name = mention.text.as_str();
    let is_renamed = matches!(removal.fate, Fate::Renamed(_));
    match (&mention.kind, removal.proof) {
        (Kind::Path, _) => {
            let is_exact = readings(doc, mention).contains(&removal.source);
            let is_beside = removal.source.folder() == doc.path().folder();
            is_exact && !mention.is_in_block && (name.contains('/') || is_beside)
        }
        (Kind::Flag, _) => is_renamed || name.trim_start_matches('-').contains('-'),
        (Kind::Identifier(_), _) if mention.is_plain && !is_renamed && !is_variable_name(name) => {
            false
        }
        (_, Some(Proof::Export | Proof::Variable)) => is_compound(name),
        (_, Some(Proof::Definition | Proof::Member)) => is_compound(name) && is_renamed,
        (_, Some(Proof::Literal)) => is_variable_name(name) && !name.starts_with('_'),
        (_, Some(Proof::Private | Proof::Parameter)) => false,
        (_, Some(Proof::Flag | Proof::Task) | None) => true,
    }
}
