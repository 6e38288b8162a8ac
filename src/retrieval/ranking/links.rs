//! The features that a passage has by its ties to the best ones: an answer rests on what those call and
//! read, and on what calls them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::passages::Unit;
use crate::graph;
use crate::model::Symbol;

/// This many of the best passages lend weight to the names that they use, which sees dynamic calls too.
const LEADERS: usize = 24;
/// The calls of this many are resolved.
pub(super) const RESOLVED_LEADERS: usize = 6;
/// And those of this many of their callees.
const RESOLVED_CALLEES: usize = 8;
/// The helpers of this many gain.
const HELPED_LEADERS: usize = 8;
/// Bounds the work on a huge function.
const MAX_RESOLVED_REFERENCES: usize = 300;
/// Passages stand side by side if one starts within this many lines of the other's end.
const MAX_LINES_APART: u32 = 3;

/// A passage's lead is its odds against the best passage's, so at most 1.
#[derive(Clone, Default)]
pub(super) struct Links {
    /// The probabilities of the leaders that use its name, each shared among the passages of that name.
    leading_users: f64,
    /// The probabilities of the leaders that are its members.
    members: f64,
    /// The leads of the leaders that are known to call or read it.
    callers: f64,
    /// The greatest lead of a leader that does so through one other.
    far_caller: f64,
    /// The leads of the leaders whose names it uses.
    callees: f64,
    /// The weight of the heaviest name of the question that it uses.
    named_use: f64,
    /// How many of all passages use its name.
    pub users: usize,
    /// How many of their names it uses.
    uses: usize,
    /// The greatest lead of a leader that stands beside it.
    neighbour: f64,
    /// The leads of the other passages of its file.
    rest_of_file: f64,
    all_leads: f64,
}

impl Links {
    pub fn features(&self) -> [(&'static str, f64); 11] {
        [
            ("used_by_leaders", self.leading_users.sqrt()),
            ("type_of_leaders", self.members.sqrt()),
            ("called_by_leaders", self.callers.sqrt()),
            ("called_by_callees", self.far_caller.sqrt()),
            ("calls_leaders", self.callees.sqrt()),
            ("uses_mentioned", self.named_use),
            ("users", (self.users as f64).ln_1p()),
            ("uses", (self.uses as f64).ln_1p()),
            ("beside_leader", self.neighbour.sqrt()),
            ("rivals_in_file", self.rest_of_file.ln_1p()),
            ("rivals", self.all_leads.ln()),
        ]
    }
}

/// Its lists have one item for each of `units`.
struct Linker<'u, 'a, 'f> {
    units: &'u [Unit<'a, 'f>],
    /// The positions of the passages that declare each name.
    named: FxHashMap<&'a str, Vec<usize>>,
    leads: Vec<f64>,
    links: Vec<Links>,
}

/// One for each of `units`, which are sorted by their own features.
pub(super) fn of(context: &Context, units: &[Unit]) -> Vec<Links> {
    let mut named: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (position, unit) in units.iter().enumerate() {
        if let Some(name) = unit.name() {
            named.entry(name).or_default().push(position);
        }
    }
    let lead = |unit: &Unit| (unit.score.total - units[0].score.total).exp();
    let mut linker = Linker {
        units,
        named,
        leads: units.iter().map(lead).collect(),
        links: vec![Links::default(); units.len()],
    };
    linker.link_by_name(context);
    linker.link_by_place();
    linker.link_by_calls(context);
    linker.links
}

impl Linker<'_, '_, '_> {
    fn link_by_name(&mut self, context: &Context) {
        let mut mentioned: FxHashMap<&str, f64> = FxHashMap::default();
        for (name, weight) in &context.question.names {
            mentioned.insert(name.rsplit(['.', ':']).next().unwrap_or(name), *weight);
        }
        let mut seen = FxHashSet::default();
        for (user, unit) in self.units.iter().enumerate() {
            seen.clear();
            for reference in unit.references() {
                let name = reference.name.as_str();
                if !seen.insert(name) {
                    continue;
                }
                // A name in a question has lost the mark that ends `empty?` or `save!`.
                if let Some(weight) = mentioned.get(name.trim_end_matches(['?', '!'])) {
                    self.links[user].named_use = self.links[user].named_use.max(*weight);
                }
                let Some(namesakes) = self.named.get(name) else {
                    continue;
                };
                self.links[user].uses += 1;
                let share = 1.0 / namesakes.len() as f64;
                for &used in namesakes.iter().filter(|&&used| used != user) {
                    self.links[used].users += 1;
                    if user < LEADERS {
                        self.links[used].leading_users += unit.score.probability() * share;
                    }
                    if used < RESOLVED_LEADERS {
                        self.links[user].callees += self.leads[used] * share;
                    }
                }
            }
        }
    }

    fn link_by_place(&mut self) {
        let mut by_file: FxHashMap<u32, f64> = FxHashMap::default();
        for (unit, lead) in self.units.iter().zip(&self.leads) {
            *by_file.entry(unit.file.bm25.number).or_default() += lead;
        }
        let all_leads: f64 = self.leads.iter().sum();
        for (position, (unit, links)) in self.units.iter().zip(&mut self.links).enumerate() {
            links.all_leads = all_leads;
            links.rest_of_file = by_file[&unit.file.bm25.number] - self.leads[position];
            for (rank, leader) in self.units.iter().enumerate().take(LEADERS) {
                if rank == position || leader.file.bm25.number != unit.file.bm25.number {
                    continue;
                }
                if unit.name() == Some(leader.owner()) {
                    links.members += leader.score.probability();
                }
                if unit.lines.first <= leader.lines.last + MAX_LINES_APART
                    && leader.lines.first <= unit.lines.last + MAX_LINES_APART
                {
                    links.neighbour = links.neighbour.max(self.leads[rank]);
                }
            }
        }
    }

    fn link_by_calls(&mut self, context: &Context) {
        let mut used_by: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        let mut callees = Vec::new();
        for leader in 0..self.units.len().min(RESOLVED_LEADERS) {
            let lead = self.leads[leader];
            let used = self.used_by(context, leader);
            for &callee in &used {
                self.links[callee].callers += lead;
                callees.push((callee, lead));
            }
            used_by.insert(leader, used);
        }
        for (callee, lead) in callees.into_iter().take(RESOLVED_CALLEES) {
            let used = used_by
                .entry(callee)
                .or_insert_with(|| self.used_by(context, callee));
            for &far in used.iter() {
                self.links[far].far_caller = self.links[far].far_caller.max(lead);
            }
        }
    }

    /// The positions of the other passages that one calls or reads, best first.
    fn used_by(&self, context: &Context, user: usize) -> Vec<usize> {
        let is_declared = |name: &str| self.named.contains_key(name);
        let mut used = Vec::new();
        for target in targets(context, &self.units[user], is_declared) {
            let namesakes = self.named.get(target.definition.name());
            let positions = namesakes.into_iter().flatten().copied();
            used.extend(positions.filter(|&it| it != user && self.units[it].declares(target)));
        }
        used.sort_unstable();
        used.dedup();
        used
    }
}

/// What a passage calls or reads under the names that `is_wanted` accepts. Resolving is slow, so each name is
/// looked up once for each receiver.
pub(super) fn targets<'a>(
    context: &Context<'a, '_>,
    unit: &Unit,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Symbol<'a>> {
    let wiki = context.search.wiki;
    let Some(source) = unit.file.source else {
        return Vec::new();
    };
    let mut seen = FxHashSet::default();
    let references = unit.references().iter().take(MAX_RESOLVED_REFERENCES);
    references
        .filter(|it| is_wanted(&it.name) && seen.insert((it.name.as_str(), it.receiver.as_str())))
        .filter_map(|reference| graph::target_of(&wiki.project, wiki.graph(), source, reference))
        .collect()
}

/// For each of `units`, which are sorted, how far it is a helper of the best ones: they use its name, and few
/// others do.
pub(super) fn helper_shares(units: &[Unit]) -> Vec<f64> {
    let mut leads: FxHashMap<&str, f64> = FxHashMap::default();
    for leader in units.iter().take(HELPED_LEADERS) {
        let lead = (leader.score.total - units[0].score.total).exp();
        let references = leader.references().iter();
        let names: FxHashSet<&str> = references.map(|it| it.name.as_str()).collect();
        for name in names.into_iter().filter(|&it| Some(it) != leader.name()) {
            *leads.entry(name).or_default() += lead;
        }
    }
    let mut namesakes: FxHashMap<&str, usize> = FxHashMap::default();
    for name in units.iter().filter_map(Unit::name) {
        *namesakes.entry(name).or_default() += 1;
    }
    let share = |unit: &Unit| {
        let name = unit.name()?;
        Some((leads.get(name)? / (namesakes[name] * unit.users.max(1)) as f64).sqrt())
    };
    units.iter().map(|it| share(it).unwrap_or(0.0)).collect()
}
