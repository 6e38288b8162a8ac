//! How one definition reaches another, by resolved hops alone, or where the trail ends.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hops::{Allowance, Code, CodeId, Hop, Hops, Link};
use super::routes::Request;
use super::{Call, Graph, Routes, User, callers, calls_in, impact};
use crate::code::{Kind, Reference};
use crate::model::{Project, Symbol};

const MAX_VISITED: usize = 5_000;
const MAX_VISITED_QUICKLY: usize = 200;
const MAX_LOOSE_ENDS: usize = 4;
const MAX_WAYS_IN: usize = 6;

pub enum Trail<'a> {
    /// Not empty.
    Chain(Vec<Hop<'a>>),
    Broken(Break<'a>),
}

/// What is known on both sides of a gap.
pub struct Break<'a> {
    /// The likeliest to hide the way first.
    pub ends: Vec<LooseEnd<'a>>,
    /// What is known to lead to the goal, nearest first.
    pub ways_in: Vec<User<'a>>,
    /// Whether the search stopped at its bound.
    pub is_cut_short: bool,
}

pub struct LooseEnd<'a> {
    /// From the start to `code`.
    pub hops: Vec<Hop<'a>>,
    pub code: Code<'a>,
    pub gap: Gap<'a>,
}

pub enum Gap<'a> {
    /// A call that is not resolved.
    Call {
        reference: &'a Reference,
        is_foreign: bool,
        /// Whether the goal, or something that may lead to it, has the same name.
        has_namesake: bool,
    },
    /// A call of whatever a field holds.
    Field(&'a Reference),
    /// A request that joins no route.
    Request(&'a Request),
}

impl Gap<'_> {
    /// The lower, the likelier that the way goes through it. `None` if nothing suggests so.
    pub fn rank(&self) -> Option<u8> {
        match *self {
            Self::Call {
                has_namesake: false,
                ..
            } => None,
            Self::Call {
                is_foreign: false, ..
            } => Some(0),
            Self::Request(_) => Some(1),
            Self::Field(_) => Some(2),
            Self::Call { .. } => Some(3),
        }
    }
}

pub struct Paths<'a> {
    pub project: &'a Project,
    pub files: &'a Graph,
    pub routes: &'a Routes,
}

/// All that a search has reached.
struct Reached<'a> {
    /// Nearest first, each with the position of the step before it and the hop from there.
    steps: Vec<(Code<'a>, Option<(usize, Hop<'a>)>)>,
    positions: FxHashMap<CodeId<'a>, usize>,
    goal: Option<Code<'a>>,
}

impl<'a> Paths<'a> {
    /// The shortest chain to any of `goals`, with no weaker links than it needs.
    pub fn trail(&self, from: Code<'a>, goals: &[Symbol<'a>]) -> Trail<'a> {
        let mut hops = Hops::new(self);
        let mut search =
            |allowance| Reached::search(&mut hops, from, goals, allowance, MAX_VISITED);
        let mut reached = search(Allowance::CallsAndRequests);
        for allowance in [
            Allowance::NamedImplementations,
            Allowance::Implementations,
            Allowance::Values,
        ] {
            if reached.goal.is_none() {
                reached = search(allowance);
            }
        }
        match reached.goal {
            Some(goal) => Trail::Chain(reached.hops_to(goal)),
            None => Trail::Broken(self.explain(&reached, goals)),
        }
    }

    /// A chain of calls and requests, if one is found quickly.
    pub fn short_chain(&self, from: Symbol<'a>, to: Symbol<'a>) -> Vec<Hop<'a>> {
        let reached = Reached::search(
            &mut Hops::new(self),
            Code::of(from),
            &[to],
            Allowance::CallsAndRequests,
            MAX_VISITED_QUICKLY,
        );
        reached
            .goal
            .map_or(Vec::new(), |goal| reached.hops_to(goal))
    }

    pub(super) fn calls(&self, code: Code<'a>) -> Vec<Call<'a>> {
        calls_in(self.project, self.files, code.source, code.lines)
    }

    fn explain(&self, reached: &Reached<'a>, goals: &[Symbol<'a>]) -> Break<'a> {
        let goals = &goals[..goals.len().min(1)];
        let mut ways_in = impact(self.project, self.routes, goals).users;
        ways_in.retain(|user| !user.usage.is_test());
        let leading = ways_in.iter().filter_map(|user| user.usage.caller());
        let leading: Vec<Symbol> = goals.iter().copied().chain(leading).collect();
        let names = self.names_that_may_lead(&leading);
        let mut ends = Vec::new();
        for (position, &(code, _)) in reached.steps.iter().enumerate() {
            let is_start = position == 0;
            if is_start || !code.is_type() {
                let gaps = self.gaps(code, &names).into_iter();
                let gaps = gaps.filter(|gap| is_start || gap.rank().is_some());
                ends.extend(gaps.map(|gap| (code, gap)));
            }
        }
        if ends.iter().any(|(_, gap)| gap.rank().is_some()) {
            ends.retain(|(_, gap)| gap.rank().is_some());
            ends.sort_by_key(|(_, gap)| gap.rank());
        }
        ways_in.truncate(MAX_WAYS_IN);
        let ends = ends
            .into_iter()
            .take(MAX_LOOSE_ENDS)
            .map(|(code, gap)| LooseEnd {
                hops: reached.hops_to(code),
                code,
                gap,
            });
        Break {
            ends: ends.collect(),
            ways_in,
            is_cut_short: reached.steps.len() >= MAX_VISITED,
        }
    }

    /// The names of these, and of what may call the nearest of them. They only choose the loose ends to show.
    fn names_that_may_lead(&self, leading: &[Symbol<'a>]) -> FxHashSet<&'a str> {
        let nearest = leading.iter().take(MAX_WAYS_IN);
        let uses = nearest.flat_map(|&symbol| callers(self.project, symbol));
        let users = uses
            .filter(|usage| !usage.is_test())
            .filter_map(|usage| usage.caller());
        let all = leading.iter().copied().chain(users);
        all.map(|symbol| symbol.definition.name()).collect()
    }

    /// The requests that join no route, and the unresolved calls that may stay within the project.
    fn gaps(&self, code: Code<'a>, names: &FxHashSet<&str>) -> Vec<Gap<'a>> {
        let requests = self.routes.requests_in(self.project, code).iter();
        let requests = requests.filter(|request| self.routes.route_of(request).is_none());
        let mut gaps: Vec<Gap> = requests.map(Gap::Request).collect();
        for call in self.calls(code) {
            let has_namesake = names.contains(call.reference.name.as_str());
            let is_on_unknown = !call.is_foreign && call.reference.object.is_some();
            let is_field = |Symbol { definition, .. }: Symbol| {
                matches!(definition.kind, Kind::Field | Kind::Constant)
                    && !definition.owner().is_empty()
            };
            if call.sure_target().is_some_and(is_field) {
                gaps.push(Gap::Field(call.reference));
            } else if call.sure_target().is_none() && (has_namesake || is_on_unknown) {
                gaps.push(Gap::Call {
                    reference: call.reference,
                    is_foreign: call.is_foreign,
                    has_namesake,
                });
            }
        }
        gaps
    }
}

impl<'a> Reached<'a> {
    /// Breadth first.
    fn search(
        hops: &mut Hops<'a, '_>,
        from: Code<'a>,
        goals: &[Symbol<'a>],
        allowance: Allowance,
        max_visited: usize,
    ) -> Self {
        let goals: FxHashSet<CodeId> = goals
            .iter()
            .flat_map(|&goal| Code::of(goal).ids_with_members())
            .collect();
        let mut reached = Self {
            steps: vec![(from, None)],
            positions: FxHashMap::from_iter([(from.id(), 0)]),
            goal: None,
        };
        let mut queue = VecDeque::from([(0, from)]);
        while let Some((position, code)) = queue.pop_front()
            && reached.steps.len() < max_visited
        {
            let mut leaving = hops.leaving(code, allowance);
            let is_guess = |hop: &Hop| matches!(hop.link, Link::Implementation(..));
            if allowance == Allowance::NamedImplementations && leaving.iter().any(is_guess) {
                let callers = reached.hops_to(code).into_iter().map(|hop| hop.from);
                let types = hops.types_named(callers.chain([code]));
                leaving.retain(|hop| {
                    !is_guess(hop)
                        || hop
                            .to
                            .symbol()
                            .is_some_and(|it| hops.belongs_to(it, &types))
                });
            }
            for hop in leaving {
                if reached.positions.contains_key(&hop.to.id()) {
                    continue;
                }
                let next = reached.steps.len();
                reached.positions.insert(hop.to.id(), next);
                reached.steps.push((hop.to, Some((position, hop))));
                if goals.contains(&hop.to.id()) {
                    reached.goal = Some(hop.to);
                    return reached;
                }
                // A type at the start stands for all its code. Later on, only its constructor has run.
                if !hop.to.is_type() {
                    queue.push_back((next, hop.to));
                }
            }
        }
        reached
    }

    fn hops_to(&self, end: Code<'a>) -> Vec<Hop<'a>> {
        let mut hops = Vec::new();
        let mut position = self.positions.get(&end.id()).copied().unwrap_or_default();
        while let (_, Some((before, hop))) = self.steps[position] {
            hops.push(hop);
            position = before;
        }
        hops.reverse();
        hops
    }
}
