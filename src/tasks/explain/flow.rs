//! The calls along which work flows, from an entry point or from the functions that a plan names.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::analysis::{Wiki, reading};
use crate::base::text::fenced;
use crate::code::Visibility;
use crate::graph::{Flows, Next};
use crate::manifest::EntryKind;
use crate::model::{Role, Source, Symbol, SymbolId};

/// How many functions are followed from each start.
const MAX_REACHED: usize = 400;
/// A long function counts as this many lines, lest it outweigh a whole chain of short ones.
const MAX_OWN_LINES: u32 = 120;
/// What is left of a step's weight for each call between it and the nearest start.
const DECAY: f64 = 0.75;
const FILE_OF_START_BOOST: f64 = 3.0;
const README_BOOST: f64 = 3.0;
const MIN_STEPS: usize = 3;
const MAX_PROGRAMS: usize = 8;
/// The public functions of this many files may be the ways into a library.
const LIBRARY_FILES: usize = 6;
const MAX_CANDIDATES: usize = 150;

pub struct Step<'a> {
    pub symbol: Symbol<'a>,
    /// All that the call which leads here may run.
    targets: Rc<[Symbol<'a>]>,
    depth: usize,
    /// The number of calls since the nearest start.
    distance: i32,
    /// The index of the step that calls it.
    caller: Option<usize>,
}

/// All that some functions lead to. A caller precedes what it calls.
pub struct Flow<'a> {
    steps: Vec<Step<'a>>,
}

impl<'a> Flow<'a> {
    /// A start that an earlier one leads to stands below it.
    pub fn of(flows: &mut Flows<'a, '_>, starts: &[Symbol<'a>]) -> Self {
        Self::ending_at(flows, starts, &[])
    }

    /// Like [`Self::of`], but without what lies behind `ends`.
    pub fn ending_at(
        flows: &mut Flows<'a, '_>,
        starts: &[Symbol<'a>],
        ends: &[Symbol<'a>],
    ) -> Self {
        let mut steps: Vec<Step<'a>> = Vec::new();
        let mut seen = FxHashSet::default();
        for &start in starts {
            if !start.definition.kind.is_callable() || !seen.insert(start.id()) {
                continue;
            }
            let limit = steps.len() + MAX_REACHED;
            let mut queue = VecDeque::from([steps.len()]);
            steps.push(Step {
                symbol: start,
                targets: Rc::from([start]),
                depth: 0,
                distance: 0,
                caller: None,
            });
            while let Some(index) = queue.pop_front() {
                let Step {
                    symbol: function,
                    depth,
                    distance,
                    caller,
                    ..
                } = steps[index];
                if steps.len() >= limit && distance > 0 {
                    break;
                }
                let way = std::iter::successors(caller, |&index| steps[index].caller);
                let callers = Vec::from_iter(way.map(|index| steps[index].symbol));
                for Next { symbol, targets } in flows.after(function, &callers) {
                    if !seen.insert(symbol.id()) {
                        continue;
                    }
                    let is_start = starts.contains(&symbol);
                    if is_start {
                        queue.push_front(steps.len());
                    } else if !ends.contains(&symbol) {
                        queue.push_back(steps.len());
                    }
                    steps.push(Step {
                        symbol,
                        targets,
                        depth: depth + 1,
                        distance: if is_start { 0 } else { distance + 1 },
                        caller: Some(index),
                    });
                }
            }
        }
        Self { steps }
    }

    pub fn is_trivial(&self) -> bool {
        self.steps.len() < MIN_STEPS
    }

    /// The steps that most work lies behind, the starts first.
    pub fn main_steps(&self, limit: usize) -> Vec<Symbol<'a>> {
        let indexes = self.main_indexes(limit, |_| true).into_iter();
        indexes.map(|index| self.steps[index].symbol).collect()
    }

    /// What the starts call directly, the shortest first.
    pub fn first_steps(&self) -> Vec<Symbol<'a>> {
        let steps = self.steps.iter().filter(|step| step.distance == 1);
        let mut symbols = Vec::from_iter(steps.map(|step| step.symbol));
        symbols.sort_by_key(|symbol| symbol.definition.lines.count());
        symbols
    }

    /// The main steps without constructors, each after the one that leads to it and with its depth.
    pub fn outline(&self, limit: usize) -> Vec<(usize, Next<'a>)> {
        let is_shown = |step: &Step| step.distance == 0 || !step.symbol.is_constructor();
        let mut outline = Vec::new();
        for index in self.in_order(self.main_indexes(limit, is_shown)) {
            let way = self.way_to(index).into_iter().skip(1);
            let depth = way.filter(|&caller| is_shown(&self.steps[caller])).count();
            let step = &self.steps[index];
            let (symbol, targets) = (step.symbol, Rc::clone(&step.targets));
            outline.push((depth, Next { symbol, targets }));
        }
        outline
    }

    /// Each after its caller.
    fn in_order(&self, mut indexes: Vec<usize>) -> Vec<usize> {
        indexes.sort_by_cached_key(|&index| Vec::from_iter(self.way_to(index).into_iter().rev()));
        indexes
    }

    /// The main steps in a fence, each indented below its caller.
    pub fn tree(&self, limit: usize) -> String {
        let mut tree = String::new();
        for index in self.in_order(self.main_indexes(limit, |_| true)) {
            let Step { depth, symbol, .. } = self.steps[index];
            tree += &format!("{}{}\n", " ".repeat(depth), symbol.address());
        }
        fenced("", &tree)
    }

    /// A step comes with all its callers, so there may be a few more than `limit`.
    fn main_indexes(&self, limit: usize, is_shown: impl Fn(&Step) -> bool) -> Vec<usize> {
        let mut lines: Vec<f64> = self.steps.iter().map(own_lines).collect();
        for (index, step) in self.steps.iter().enumerate().rev() {
            if let Some(caller) = step.caller {
                lines[caller] += lines[index];
            }
        }
        let starts = || (0..self.steps.len()).filter(|&index| self.steps[index].distance == 0);
        let file_of = |index: usize| &self.steps[index].symbol.source.path;
        let start_files: FxHashSet<_> = starts().map(file_of).collect();
        let weight = |index: usize| {
            let weight = lines[index] * DECAY.powi(self.steps[index].distance);
            // One start says nothing of where the flow is headed.
            if start_files.len() > 1 && start_files.contains(file_of(index)) {
                weight * FILE_OF_START_BOOST
            } else {
                weight
            }
        };
        let mut ranked: Vec<usize> = (0..self.steps.len()).collect();
        ranked.retain(|&index| is_shown(&self.steps[index]));
        ranked.sort_by(|&left, &right| weight(right).total_cmp(&weight(left)));

        let mut kept: Vec<usize> = starts().collect();
        for index in starts().chain(ranked) {
            if kept.len() >= limit && self.steps[index].distance > 0 {
                break;
            }
            for on_the_way in self.way_to(index).into_iter().rev() {
                if is_shown(&self.steps[on_the_way]) && !kept.contains(&on_the_way) {
                    kept.push(on_the_way);
                }
            }
        }
        kept
    }

    /// The step, and then its callers.
    fn way_to(&self, index: usize) -> Vec<usize> {
        std::iter::successors(Some(index), |&index| self.steps[index].caller).collect()
    }

    fn lines_outside(&self, covered: &FxHashSet<SymbolId<'a>>) -> f64 {
        let steps = self.steps.iter();
        let uncovered = steps.filter(|step| !covered.contains(&step.symbol.id()));
        uncovered.map(own_lines).sum()
    }
}

fn own_lines(step: &Step) -> f64 {
    f64::from(step.symbol.definition.lines.count().min(MAX_OWN_LINES))
}

/// The project's main flows, each of which leads to much code that those before it do not.
pub fn main_flows(wiki: &Wiki, limit: usize) -> Vec<Flow<'_>> {
    let paths = wiki.paths();
    let mut flows = Flows::new(&paths);
    let in_readme = wiki.about().main_files_in_examples();
    let mut candidates = Vec::new();
    for start in ways_in(wiki, &mut flows) {
        let is_in_readme = in_readme.contains(&start.source.path);
        let boost = if is_in_readme { README_BOOST } else { 1.0 };
        let flow = Flow::of(&mut flows, &[start]);
        if !flow.is_trivial() {
            candidates.push((flow, boost));
        }
    }

    let mut covered = FxHashSet::default();
    let mut chosen = Vec::new();
    while chosen.len() < limit {
        // Of two equals, `max_by` takes the later, and the earlier is the likelier way in.
        let best = (0..candidates.len())
            .rev()
            .map(|index| (index, candidates[index].0.lines_outside(&covered)))
            .filter(|&(index, lines)| {
                lines * 4.0 > candidates[index].0.lines_outside(&FxHashSet::default())
            })
            .map(|(index, lines)| (index, lines * candidates[index].1))
            .max_by(|left, right| left.1.total_cmp(&right.1));
        let Some((index, _)) = best else { break };
        let (flow, _) = candidates.remove(index);
        covered.extend(flow.steps.iter().map(|step| step.symbol.id()));
        chosen.push(flow);
    }
    chosen
}

/// Where its programs start, its routes' handlers, and what a library offers.
fn ways_in<'a>(wiki: &'a Wiki, flows: &mut Flows<'a, '_>) -> Vec<Symbol<'a>> {
    let project = &wiki.project;
    let entry_points = &wiki.about().entry_points;
    let is_program = |source: &Source| match entry_points.iter().find(|it| it.path == source.path) {
        Some(entry) => entry.kind != EntryKind::Library,
        None => entry_points.is_empty() && entry_line(source).is_some(),
    };
    let files = Vec::from_iter(reading::order(wiki).into_iter().map(|file| file.source));

    let mut found = Vec::new();
    for &source in files.iter().filter(|it| is_program(it)).take(MAX_PROGRAMS) {
        let outline = source.outline();
        let function = entry_line(source).and_then(|line| outline?.enclosing_definition(line));
        match function {
            Some(function) => found.push(Symbol::new(source, function)),
            None => found.extend(flows.after_script(source)),
        }
    }
    let routes = wiki.routes().served(project);
    found.extend(routes.filter_map(|route| route.code(project)?.symbol()));
    if found.is_empty() || entry_points.iter().any(|it| it.kind == EntryKind::Library) {
        found.truncate(MAX_CANDIDATES / 2);
        let symbols = files.iter().take(LIBRARY_FILES).flat_map(|it| it.symbols());
        found.extend(symbols.filter(|symbol| {
            let definition = symbol.definition;
            definition.kind.is_callable()
                && definition.visibility == Visibility::Public
                && !definition.is_declaration
                && !symbol.is_test()
                && !symbol.is_constructor()
                && !has_hidden_owner(*symbol)
        }));
    }
    found.truncate(MAX_CANDIDATES);
    found
}

fn has_hidden_owner(method: Symbol) -> bool {
    let mut definitions = method.source.symbols().map(|symbol| symbol.definition);
    definitions.any(|owner| {
        owner.kind.is_type()
            && owner.qualified == method.definition.owner()
            && owner.visibility != Visibility::Public
    })
}

fn entry_line(source: &Source) -> Option<u32> {
    if source.role != Role::Code {
        return None;
    }
    source.outline()?.entry_line
}
