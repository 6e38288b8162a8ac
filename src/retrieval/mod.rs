//! Finds what answers a question, as typed results. `ops::render` makes text of them.
//!
//! A question is parsed once, into an [`Intent`]. One about structure, history or a literal string is
//! answered from the graph, from git or by a scan; any other by the ranking; and one in several parts by both.

pub mod authorship;
pub mod change;
pub mod excerpt;
mod filter;
pub mod history;
mod intent;
pub mod migrations;
pub mod names;
pub mod occurrences;
mod period;
mod question;
pub mod ranking;
pub mod relations;
mod report;
pub mod routes;
pub mod timeline;
mod verbs;
mod when;

pub use filter::Filter;
pub use intent::{Intent, Wants};
pub use period::Period;
pub use question::Question;
pub use when::When;

use std::sync::Arc;

use crate::analysis::Wiki;
use crate::base::{RelPath, words};
use crate::graph::{Code, Hop, Trail};
use crate::search::{Index, Nearness};
use intent::{AboutRoutes, Lookup, Relation};
use occurrences::Occurrences;
use ranking::{Ranking, Weights};
use relations::{Found, Relations};
use routes::Listing;

/// Where to look, and how.
pub struct Search<'a> {
    pub wiki: &'a Wiki,
    pub index: &'a Index,
    pub weights: &'a Weights,
    /// How near the pages and documents are to the question in meaning. It may ask a model, so only a ranking calls it.
    pub nearness: &'a (dyn Fn() -> Option<Arc<Nearness>> + Sync),
    /// Only files at or below this path.
    pub scope: &'a RelPath,
    /// Only the pages and documents that this accepts.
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

/// At least one of the two is there.
pub struct Results<'a> {
    pub looked_up: Vec<LookedUp<'a>>,
    pub ranking: Option<Ranking<'a>>,
}

pub enum LookedUp<'a> {
    Relations(Relations<'a>),
    Occurrences(Occurrences<'a>),
    Routes(Listing<'a>),
}

impl<'a> LookedUp<'a> {
    /// The code that belongs in the answer.
    fn steps(&self, wiki: &'a Wiki) -> Vec<Code<'a>> {
        match self {
            Self::Relations(Relations {
                found:
                    Found::Path {
                        trail: Trail::Chain(hops),
                        ..
                    },
                ..
            }) => steps_of(hops),
            Self::Routes(listing) => listing.handlers(wiki),
            _ => Vec::new(),
        }
    }
}

fn steps_of<'a>(hops: &[Hop<'a>]) -> Vec<Code<'a>> {
    let starts = hops.iter().map(|hop| hop.from);
    let all = starts.chain(hops.last().map(|hop| hop.to));
    all.collect()
}

impl Results<'_> {
    /// Whether the answer is that the project has no such thing.
    pub fn is_empty(&self) -> bool {
        match (self.looked_up.first(), &self.ranking) {
            (Some(LookedUp::Occurrences(found)), _) => found.is_empty(),
            (Some(LookedUp::Routes(listing)), Some(ranking)) if listing.routes.is_empty() => {
                ranking.is_absent()
            }
            (None, Some(ranking)) => ranking.is_absent(),
            _ => false,
        }
    }

    /// The chance that the project has what was asked about.
    pub fn confidence(&self) -> f64 {
        match (self.looked_up.first(), &self.ranking) {
            (Some(LookedUp::Occurrences(found)), _) if found.is_empty() => 0.0,
            (Some(LookedUp::Routes(listing)), Some(ranking)) if listing.routes.is_empty() => {
                ranking.confidence()
            }
            (None, Some(ranking)) => ranking.confidence(),
            _ => 1.0,
        }
    }
}

impl<'a> Search<'a> {
    pub fn run(&self, intent: &Intent<'a>) -> Results<'a> {
        let (looked_up, is_answered) = self.look_up_all(intent);
        let mut steps: Vec<Code> = looked_up
            .iter()
            .flat_map(|found| found.steps(self.wiki))
            .collect();
        // A chain of calls is not a whole answer: its reader wants the code of each step.
        if is_answered && steps.is_empty() {
            return Results {
                looked_up,
                ranking: None,
            };
        }
        let mut ranking = ranking::rank(self, &intent.question);
        if looked_up.is_empty() {
            steps = steps_of(&self.chain_between_names(&intent.question));
        }
        if is_answered && matches!(looked_up[..], [LookedUp::Relations(_)]) {
            ranking.show_no_passage();
        }
        steps.retain(|step| self.allows(&step.source.path));
        for step in steps.into_iter().rev() {
            match step.symbol() {
                Some(symbol) => ranking.pin(symbol),
                None => ranking.pin_unnamed(&step.source.path, step.lines),
            }
        }
        Results {
            looked_up,
            ranking: Some(ranking),
        }
    }

    /// What can be looked up, and whether that answers all of the question.
    fn look_up_all(&self, intent: &Intent<'a>) -> (Vec<LookedUp<'a>>, bool) {
        if self.lead != Lead::Auto || self.filter.is_some() {
            return (Vec::new(), false);
        }
        if let Some(found) = intent
            .lookup
            .as_ref()
            .and_then(|lookup| self.look_up(lookup))
        {
            // "Where is the timeout set" may be about `READ_TIMEOUT` as much as about the word.
            let is_plain_word =
                matches!(intent.lookup, Some(Lookup::Usage(word)) if !names::is_identifier(word));
            return (vec![found], !is_plain_word);
        }
        let found: Vec<LookedUp> = intent
            .clauses
            .iter()
            .flatten()
            .filter_map(|lookup| self.look_up(lookup))
            .collect();
        if found.is_empty()
            && let Some(lookup) = &intent.lookup
            && let Some(listing) = self.routes_instead(lookup)
        {
            return (vec![LookedUp::Routes(listing)], false);
        }
        let is_answered = !found.is_empty() && found.len() == intent.clauses.len();
        (found, is_answered)
    }

    /// What is known of the routes that an unanswered question is about, if only that there are none.
    fn routes_instead(&self, lookup: &Lookup<'a>) -> Option<Listing<'a>> {
        match lookup {
            Lookup::Routes(about) => Listing::empty(about),
            Lookup::Relation(_, names) => {
                let name = names.first()?;
                let about = AboutRoutes::requests_to(name).filter(|about| about.is_plain)?;
                Listing::find(self, &about).or_else(|| Listing::empty(&about))
            }
            _ => None,
        }
    }

    /// A question that names two functions is often about the way from one to the other, however it is put.
    fn chain_between_names(&self, question: &Question) -> Vec<Hop<'a>> {
        if question.is_report() || question.names.len() < 2 {
            return Vec::new();
        }
        let [first, .., last] = ranking::named_functions(self, question)[..] else {
            return Vec::new();
        };
        let chain = |from, to| self.wiki.paths().short_chain(from, to);
        let forward = chain(first, last);
        if forward.is_empty() {
            chain(last, first)
        } else {
            forward
        }
    }

    /// `None` if the project has nothing for it, so that the ranking may do better.
    fn look_up(&self, lookup: &Lookup<'a>) -> Option<LookedUp<'a>> {
        match lookup {
            Lookup::Literal(text) => {
                let found = Occurrences::of(self, text);
                // "It occurs nowhere" is an answer too, once every file is indexed.
                if found.is_empty() && !self.index.is_complete() {
                    return None;
                }
                Some(LookedUp::Occurrences(found))
            }
            Lookup::Routes(about) => Listing::find(self, about).map(LookedUp::Routes),
            Lookup::Key(key) if names::means_something(self.wiki, key) => None,
            Lookup::Key(text) | Lookup::Usage(text) => self.occurrences_if_any(text),
            Lookup::Relation(relation, names) => {
                if matches!(relation, Relation::Callers | Relation::Tests)
                    && let Some(about) = names
                        .first()
                        .and_then(|name| AboutRoutes::requests_to(name))
                    && let Some(listing) = Listing::find(self, &about)
                {
                    return Some(LookedUp::Routes(listing));
                }
                if let Some(relations) = Relations::find(self, *relation, names) {
                    return Some(LookedUp::Relations(relations));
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

    fn occurrences_if_any(&self, text: &'a str) -> Option<LookedUp<'a>> {
        let found = Occurrences::of(self, text);
        if found.is_empty() {
            return None;
        }
        Some(LookedUp::Occurrences(found))
    }

    /// Whether the titles and descriptions of the wiki's pages are tried before BM25.
    fn is_index_first(&self) -> bool {
        let project = &self.wiki.project;
        match self.lead {
            Lead::Auto => {
                let threshold = project.layout.settings.search.threshold;
                project.content_pages().nth(threshold).is_none()
            }
            Lead::Index => true,
            Lead::Bm25 => false,
        }
    }

    fn allows_all(&self) -> bool {
        self.scope.is_root() && self.filter.is_none()
    }

    /// Whether the scope and the filter allow a file.
    fn allows(&self, path: &RelPath) -> bool {
        if !path.is_within(self.scope) {
            return false;
        }
        self.filter
            .is_none_or(|filter| filter.accepts_any_of(self.wiki, path))
    }
}
