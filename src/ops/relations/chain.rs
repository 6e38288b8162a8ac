//! How one symbol reaches another.

use std::collections::{BTreeMap, VecDeque};

use super::Line;
use super::calls::{self, Certainty, Symbol};
use crate::snapshot::Snapshot;

const MOST_VISITED: usize = 5_000;
/// A name that more methods have says too little about where a call leads.
const MOST_NAMESAKES: usize = 4;

#[derive(Clone, Copy)]
struct Step<'a> {
    caller: Symbol<'a>,
    line: u32,
    callee: Symbol<'a>,
    certainty: Certainty,
}

/// The shortest chain of sure calls; or else the shortest that also takes matches by name.
pub fn lines(snapshot: &Snapshot, from: Symbol, to: Symbol) -> Vec<Line> {
    let steps = search(snapshot, from, to, false)
        .or_else(|| search(snapshot, from, to, true))
        .unwrap_or_default();
    let heading = if steps.is_empty() {
        "No chain of direct calls was found; a callback or dynamic dispatch may still lead there"
    } else {
        "Calls"
    };
    let heading = format!(
        "{heading}, from {} to {}#{} :{}",
        from.1.qualified, to.0.path, to.1.qualified, to.1.line
    );
    let line = |Step {
                    caller: (source, caller),
                    line,
                    callee,
                    certainty,
                }: Step| {
        let doubt = if certainty == Certainty::Sure {
            ""
        } else {
            " (by name only)"
        };
        let text = format!(
            "- {}:{line} {} calls {}{doubt}",
            source.path, caller.qualified, callee.1.qualified
        );
        Line::at(&source.path, line, text)
    };
    std::iter::once(Line::heading(heading))
        .chain(steps.into_iter().map(line))
        .collect()
}

fn search<'a>(
    snapshot: &'a Snapshot,
    from: Symbol<'a>,
    to: Symbol<'a>,
    may_guess: bool,
) -> Option<Vec<Step<'a>>> {
    let key = |(source, it): Symbol<'a>| (&source.path, &it.qualified);
    let mut reached = BTreeMap::from([(key(from), None)]);
    let mut queue = VecDeque::from([from]);
    while !reached.contains_key(&key(to)) {
        let caller = queue.pop_front().filter(|_| reached.len() < MOST_VISITED)?;
        for (reference, target) in calls::made_by(snapshot, caller) {
            let (callees, certainty) = match target {
                Some((callee, Certainty::Sure)) => (vec![callee], Certainty::Sure),
                _ if !may_guess => continue,
                _ if reference.name == to.1.name() => (vec![to], Certainty::ByName),
                _ => (
                    calls::namesakes(snapshot, caller.0, reference),
                    Certainty::ByName,
                ),
            };
            for &callee in callees.iter().filter(|_| callees.len() <= MOST_NAMESAKES) {
                reached.entry(key(callee)).or_insert_with(|| {
                    queue.push_back(callee);
                    Some(Step {
                        caller,
                        line: reference.line,
                        callee,
                        certainty,
                    })
                });
            }
        }
    }
    let step_to = |symbol| reached.get(&key(symbol)).copied().flatten();
    let mut steps: Vec<Step> =
        std::iter::successors(step_to(to), |step| step_to(step.caller)).collect();
    steps.reverse();
    Some(steps)
}
