//! Whether a doc has a name because the code had it, by when each of them took it up.
//!
//! A name that came into both at once is most likely that code's. One that the doc had first may be a library's or
//! an example's, of which the code only had a namesake for a time.

use super::meant::MAX_FORMER_DOCS;
use super::names::MAX_SITES;
use super::{Judge, Removal};
use crate::base::Digest;
use crate::base::text::count_whole;
use crate::drift::Doc;
use crate::drift::ledger::Span;
use crate::drift::mentions::{Kind, Name};
use crate::drift::vocabulary::Key;
use crate::model::{FileChange, ObjectId};

impl Judge<'_> {
    /// Whether the doc had an identifier before any code did. A flag may have worked before the code spelled it out.
    pub(super) fn is_namesake(&self, doc: Doc, mention: &Name, removal: &Removal) -> bool {
        if !matches!(mention.kind, Kind::Identifier(_)) || removal.proof.is_none() {
            return false;
        }
        self.arrival(mention)
            .is_some_and(|(before, _)| self.count_in(doc, &mention.text, before) > 0)
    }

    /// Whether the doc, or one that it may have come from, took up the name when the code did.
    pub(super) fn came_with_code(&self, doc: Doc, mention: &Name) -> bool {
        let Some((before, after)) = self.arrival(mention) else {
            return false;
        };
        let name = mention.text.as_str();
        if self.count_in(doc, name, after) > 0 {
            return self.count_in(doc, name, before) == 0;
        }
        let past = &self.caches.past;
        let has_name = |blob: Option<ObjectId>| {
            let blob = blob.and_then(|blob| past.read(blob));
            blob.is_some_and(|blob| count_whole(&blob.text, name) > 0)
        };
        let may_be_former = |file: &&FileChange| self.may_have_come_from(doc, &file.path);
        let find = || {
            let files = past.changes(Some(before), after);
            let mut former = files.iter().filter(may_be_former).take(MAX_FORMER_DOCS);
            usize::from(former.any(|file| has_name(file.new) && !has_name(file.old)))
        };
        let key = Digest::of_value(&(before, after, doc.path(), name));
        *self.caches.counts.get_or(key, find) > 0
    }

    /// The ends of the span in which the code first had a name. `None` if it had the name from the start, or still has.
    fn arrival(&self, mention: &Name) -> Option<(ObjectId, ObjectId)> {
        let key = match mention.kind {
            Kind::Identifier(_) => Key::word(&mention.text),
            Kind::Flag => Key::flag(mention.text.trim_start_matches('-')),
            _ => return None,
        };
        // Each file that had a dead name at the end of a span has lost it since, and so is a site.
        let sites = Vec::from_iter(self.sites(key));
        if self.has(key) || sites.len() > MAX_SITES {
            return None;
        }
        let (mainline, spans) = (&self.ledger.mainline, &self.ledger.spans);
        let first_loss = sites.last()?.span.map_or(mainline.len(), |span| span.older);
        let was_there = |span: Span| {
            let commit = mainline[span.older];
            let find = || {
                let mut oldest_first = sites.iter().rev();
                usize::from(oldest_first.any(|site| self.file_has(commit, site.path, key)))
            };
            let question = Digest::of_value(&(commit, key));
            *self.caches.counts.get_or(question, find) > 0
        };
        let index = spans.partition_point(|(span, _)| span.older >= first_loss || was_there(*span));
        let (span, _) = spans.get(index)?;
        Some((mainline[span.older], mainline[span.newer]))
    }
}
