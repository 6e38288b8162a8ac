//! How one definition reaches another.

use std::collections::{BTreeMap, VecDeque};

use super::callees::name_matches;
use super::{Call, Certainty, Graph, Target, callees};
use crate::base::RelPath;
use crate::model::{Project, Symbol};

const MAX_VISITED: usize = 5_000;
const MAX_VISITED_QUICKLY: usize = 200;
/// A name that more methods have says too little about where a call leads.
const MAX_NAME_MATCHES: usize = 4;

/// One call of a chain.
#[derive(Clone, Copy)]
pub struct Hop<'a> {
    pub caller: Symbol<'a>,
    pub line: u32,
    pub callee: Target<'a>,
}

/// The shortest chain of sure calls; or else the shortest that also takes matches by name. Empty if none.
pub fn shortest_path<'a>(
    project: &'a Project,
    files: &Graph,
    from: Symbol<'a>,
    to: Symbol<'a>,
) -> Vec<Hop<'a>> {
    for weakest in [Certainty::Sure, Certainty::ByName] {
        let search = Search {
            project,
            files,
            to,
            weakest,
            max_visited: MAX_VISITED,
        };
        if let Some(hops) = search.breadth_first(from) {
            return hops;
        }
    }
    Vec::new()
}

/// The same, but quick: it takes only sure calls, and gives up early.
pub fn short_sure_path<'a>(
    project: &'a Project,
    files: &Graph,
    from: Symbol<'a>,
    to: Symbol<'a>,
) -> Vec<Hop<'a>> {
    let search = Search {
        project,
        files,
        to,
        weakest: Certainty::Sure,
        max_visited: MAX_VISITED_QUICKLY,
    };
    search.breadth_first(from).unwrap_or_default()
}

struct Search<'a, 'g> {
    max_visited: usize,
    project: &'a Project,
    files: &'g Graph,
    to: Symbol<'a>,
    weakest: Certainty,
}

impl<'a> Search<'a, '_> {
    fn breadth_first(&self, from: Symbol<'a>) -> Option<Vec<Hop<'a>>> {
        let mut reached_by: BTreeMap<_, Option<Hop>> = BTreeMap::from([(key(from), None)]);
        let mut queue = VecDeque::from([from]);
        while !reached_by.contains_key(&key(self.to)) {
            if reached_by.len() >= self.max_visited {
                return None;
            }
            let caller = queue.pop_front()?;
            for call in callees(self.project, self.files, caller) {
                for callee in self.targets(caller, &call) {
                    reached_by.entry(key(callee.symbol)).or_insert_with(|| {
                        queue.push_back(callee.symbol);
                        Some(Hop {
                            caller,
                            line: call.reference.line,
                            callee,
                        })
                    });
                }
            }
        }
        let mut hops = Vec::new();
        let mut current = self.to;
        while let Some(Some(hop)) = reached_by.get(&key(current)) {
            hops.push(*hop);
            current = hop.caller;
        }
        hops.reverse();
        Some(hops)
    }

    /// Where this search lets a call lead.
    fn targets(&self, caller: Symbol, call: &Call<'a>) -> Vec<Target<'a>> {
        if let Some(target) = call.target
            && target.certainty == Certainty::Sure
        {
            return vec![target];
        }
        if self.weakest == Certainty::Sure {
            return Vec::new();
        }
        let guess = |symbol| Target {
            symbol,
            certainty: Certainty::ByName,
        };
        if call.reference.name == self.to.definition.name() {
            return vec![guess(self.to)];
        }
        let matches = name_matches(self.project, caller.source, call.reference);
        if matches.len() > MAX_NAME_MATCHES {
            return Vec::new();
        }
        matches.into_iter().map(guess).collect()
    }
}

/// Overloads count as one.
fn key(symbol: Symbol<'_>) -> (&RelPath, &str) {
    (&symbol.source.path, &symbol.definition.qualified)
}
