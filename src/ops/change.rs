//! The part of `query` that answers "my changes".

use std::panic::resume_unwind;

use anyhow::Result;

use super::render::change::Framing;
use super::{Hit, Query, Reply, Route, render};
use crate::base::RelPath;
use crate::retrieval::change::{Asked, Change, Claim, Review};
use crate::retrieval::{Intent, names};
use crate::search::Index;
use crate::snapshot::{Compared, Snapshot};

/// A change that a question asks about.
pub struct InHand<'a> {
    compared: Compared,
    scope: RelPath,
    framing: Framing<'a>,
    /// The question asks nothing else.
    pub is_all: bool,
}

impl<'a> InHand<'a> {
    /// `None` if the question is about something else, or may be and nothing has changed.
    pub fn find(
        snapshot: &Snapshot,
        request: &'a Query,
        intent: &Intent<'a>,
        scope: &RelPath,
    ) -> Result<Option<Self>> {
        if request.route.unwrap_or_default() != Route::Auto || request.filter.is_some() {
            return Ok(None);
        }
        let path_named = |name: &str| names::file_or_folder(snapshot, name);
        let text = intent.question.text;
        let Some(asked) = Asked::parse(text, |name| path_named(name).is_some()) else {
            return Ok(None);
        };
        let given = request
            .since
            .as_deref()
            .filter(|since| !since.trim().is_empty());
        let is_sure =
            asked.claim == Claim::Sure || (given.is_some() && asked.claim == Claim::Likely);
        // The project may have a `diff` of its own.
        if !is_sure && (intent.is_about_named_code() || names::means_something(snapshot, text)) {
            return Ok(None);
        }
        let since = given.or(asked.since);
        let compared = match snapshot.compare(since) {
            Ok(compared) => compared,
            Err(error)
                if is_sure
                    || given.is_some()
                    || (since.is_some() && asked.claim == Claim::Likely) =>
            {
                return Err(error);
            }
            Err(_) => return Ok(None),
        };
        let in_hand = Self {
            compared,
            scope: asked
                .place
                .and_then(path_named)
                .unwrap_or_else(|| scope.clone()),
            framing: Framing {
                since,
                wants_tests: asked.wants_tests,
            },
            is_all: asked.claim != Claim::Partial,
        };
        let is_news =
            is_sure || since.is_some() || in_hand.change(snapshot).files().next().is_some();
        Ok(is_news.then_some(in_hand))
    }

    pub fn change<'s>(&'s self, snapshot: &'s Snapshot) -> Change<'s> {
        Change {
            now: snapshot,
            before: &self.compared.before,
            diff: &self.compared.diff,
            scope: &self.scope,
        }
    }

    /// It takes half of the room if the question asks something else too.
    pub fn push(&self, snapshot: &Snapshot, index: &Index, reply: &mut Reply) -> Vec<Hit> {
        let change = self.change(snapshot);
        if change.files().next().is_none() {
            reply.push(&render::change::nothing_changed(change, self.framing.since));
            return Vec::new();
        }
        let review = review(change, index);
        if review.is_partial {
            reply.notice("incomplete: the change is large, so only a part of it was followed. Narrow it with path");
        }
        if self.is_all && !index.is_complete() {
            reply.notice(
                "incomplete: the search index is still being built, so some tests may be missing",
            );
        }
        let room = if self.is_all {
            reply.room()
        } else {
            reply.room() / 2
        };
        let hits = render::change::push(change, &review, &self.framing, room, reply);
        reply.try_push("");
        hits
    }
}

/// The docs and statements are checked while the code is.
pub fn review<'a>(change: Change<'a>, index: &Index) -> Review<'a> {
    // Both halves need the resolver, and a pool's thread must not wait for another to build it.
    change.now.project.resolver();
    std::thread::scope(|scope| {
        let stale = scope.spawn(|| change.stale());
        let of_code = change.review_code(index);
        Review {
            stale: stale.join().unwrap_or_else(|panic| resume_unwind(panic)),
            ..of_code
        }
    })
}
