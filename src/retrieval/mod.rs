//! Finds what answers a question, as typed results. `ops::render` makes text of them.
//!
//! A question is parsed once, into an [`Intent`]. One about structure, history or a literal string is
//! answered from the graph, from git or by a scan; any other by the ranking.

pub mod excerpt;
mod filter;
pub mod history;
mod intent;
pub mod names;
pub mod occurrences;
mod question;
pub mod ranking;
pub mod relations;

pub use filter::Filter;
pub use intent::Intent;
pub use question::Question;

use crate::analysis::Wiki;
use crate::base::{RelPath, words};
use crate::search::Index;
use intent::{Lookup, Relation};
use occurrences::Occurrences;
use ranking::Ranking;
use relations::Relations;

/// Where to look, and how.
pub struct Search<'a> {
    pub wiki: &'a Wiki,
    pub index: &'a Index,
    /// Only files at or below this path.
    pub scope: &'a RelPath,
    /// Only the pages that this accepts.
    pub filter: Option<&'a Filter>,
    pub lead: Lead,
    /// The most files to return.
    pub limit: usize,
}

/// What puts the first hits in place.
#[derive(Clone, Copy, PartialEq)]
pub enum Lead {
    /// The index up to `search.threshold` pages, and BM25 past that. An exact name leads at any size.
    Auto,
    Index,
    Bm25,
}

pub enum Results<'a> {
    Relations(Relations<'a>),
    Occurrences(Occurrences<'a>),
    Ranked(Ranking),
}

impl<'a> Search<'a> {
    pub fn run(&self, intent: &Intent<'a>) -> Results<'a> {
        if self.lead == Lead::Auto
            && self.filter.is_none()
            && let Some(lookup) = &intent.lookup
            && let Some(results) = self.look_up(lookup)
        {
            return results;
        }
        Results::Ranked(ranking::rank(self, &intent.question))
    }

    /// `None` if the project has nothing for it, so that the ranking may do better.
    fn look_up(&self, lookup: &Lookup<'a>) -> Option<Results<'a>> {
        match lookup {
            Lookup::Literal(text) => {
                let found = Occurrences::of(self, text);
                // "It occurs nowhere" is an answer too, once every file is indexed.
                if found.is_empty() && !self.index.is_complete() {
                    return None;
                }
                Some(Results::Occurrences(found))
            }
            Lookup::Key(key) if names::means_something(self.wiki, key) => None,
            Lookup::Key(key) => self.occurrences_if_any(key),
            Lookup::Relation(relation, names) => {
                if let Some(relations) = Relations::find(self, *relation, names) {
                    return Some(Results::Relations(relations));
                }
                // What has no definition, such as a settings key, is used wherever it occurs.
                let name = names.first()?;
                match relation {
                    Relation::Callers | Relation::Impact => self.occurrences_if_any(name),
                    Relation::Tests if words::parts(name).len() > 1 => {
                        self.occurrences_if_any(name)
                    }
                    _ => None,
                }
            }
        }
    }

    fn occurrences_if_any(&self, text: &'a str) -> Option<Results<'a>> {
        let found = Occurrences::of(self, text);
        if found.is_empty() {
            return None;
        }
        Some(Results::Occurrences(found))
    }

    /// Whether the titles and descriptions of the wiki's pages are tried before BM25.
    fn is_index_first(&self) -> bool {
        let project = &self.wiki.project;
        match self.lead {
            Lead::Auto => {
                project.content_pages().count() <= project.layout.settings.search.threshold
            }
            Lead::Index => true,
            Lead::Bm25 => false,
        }
    }

    /// Whether the scope and the filter allow a file.
    fn allows(&self, path: &RelPath) -> bool {
        if !path.is_within(self.scope) {
            return false;
        }
        let Some(filter) = self.filter else {
            return true;
        };
        self.wiki
            .project
            .pages
            .get(path)
            .is_some_and(|page| filter.accepts(page))
    }
}
