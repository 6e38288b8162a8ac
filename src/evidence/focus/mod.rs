//! Tells a change to what a statement speaks of from a change elsewhere in its evidence.
//!
//! A save cuts the cited definition into `clauses`, and records a hash of each that the statement speaks of
//! (`choice`): its *focus*. Changed evidence that still has those, in their order and under their conditions,
//! and after the same code (`lead_up`), gives the mark `CHECK` and not `STALE`. The focus never changes a citation's status.

mod choice;
mod clauses;
mod elsewhere;
mod lead_up;

use std::collections::BTreeSet;
use std::ops::Range;

use self::choice::Said;
use self::clauses::Clause;
use super::extract::{Evidence, Subject, hash, span_contains};
use super::version::FileVersion;
use super::{Part, Record};
use crate::code::{Definition, Kind, Structure, Token};

/// A changed clause must not match another of its function by chance.
const CLAUSE_DIGITS: usize = 5;
/// A smaller definition has no "elsewhere".
const MIN_TOKENS: usize = 30;
/// Bounds the work on a huge one.
const MAX_TOKENS: usize = 10_000;

/// A function or a type, as a statement is compared with it.
struct Code<'v> {
    version: &'v FileVersion,
    structure: &'v Structure,
    definition: &'v Definition,
    /// In the order of the text, without type hints.
    tokens: Vec<&'v Token>,
    /// From its start to its body.
    header: Range<usize>,
    clauses: Vec<Clause<'v>>,
    /// The tokens of the clauses that are no items, in the order of the text.
    spine: Vec<&'v Token>,
    /// The brackets that the tokenizer puts around each operation. Clauses lack them.
    groups: Vec<&'v Token>,
    said: Said,
    /// What bears on every clause, and so is part of each one's hash.
    setting: String,
}

/// Records the focus of a statement of these `words` that cites `part`, if it has one.
pub(super) fn add_to(
    record: &mut Record,
    version: &FileVersion,
    part: &Part,
    evidence: &Evidence,
    words: &str,
) -> Option<()> {
    let code = Code::of(
        version,
        definition_of(version, part, Some(evidence))?,
        words,
    )?;
    let chosen = Vec::from_iter(code.choose(evidence)?);
    let hashes = chosen
        .iter()
        .map(|&it| code.hash_of(&code.clauses[it].tokens));
    record.focus = Some(hashes.collect());
    record.lead_up = code.lead_up_hash(&chosen);
    Some(())
}

/// The cited function or type. For a quote it is the function that holds it.
fn definition_of<'v>(
    version: &'v FileVersion,
    part: &Part,
    evidence: Option<&Evidence>,
) -> Option<&'v Definition> {
    let cited = match part {
        Part::Symbol(symbol) => Definition::main(&version.definitions_named(symbol)),
        _ => None,
    };
    let function = cited.filter(|it| it.kind.is_callable());
    match evidence.map(|it| &it.subject) {
        Some(Subject::Symbol(_)) => cited,
        Some(Subject::Code { quoted, .. }) => {
            let around = version.definition_at(quoted.start);
            function.or(around.filter(|it| it.kind.is_callable()))
        }
        Some(_) => None,
        None => function,
    }
}

impl<'v> Code<'v> {
    /// `None` for a constant or an enum, since one more entry changes what those say.
    fn of(version: &'v FileVersion, definition: &'v Definition, words: &str) -> Option<Self> {
        let structure = version.whole_structure()?;
        let mut enums = structure.syntax.enums.iter();
        let is_type = matches!(definition.kind, Kind::Class | Kind::Interface)
            && !enums.any(|body| span_contains(&definition.span, body));
        if !is_type && !definition.kind.is_callable() {
            return None;
        }
        let mut tokens = version.own_tokens(&definition.qualified);
        tokens.retain(|token| !token.is_hint);
        if !(MIN_TOKENS..=MAX_TOKENS).contains(&tokens.len()) {
            return None;
        }
        tokens.sort_by_key(|token| token.at);
        let clauses = clauses::split(&tokens, structure);
        let heads = clauses.iter().filter(|clause| !clause.is_item);
        let mut spine: Vec<&Token> = heads.flat_map(|it| it.tokens.iter().copied()).collect();
        spine.sort_by_key(|token| token.at);
        let mut groups = tokens.clone();
        groups.retain(|it| matches!(it.text.as_str(), "(" | ")") && it.whole.len() > 1);

        let said = Said::of(words, &definition.qualified);
        let decorators = version.decorators_of(definition).to_vec();
        let mut setting = vec![
            definition.name().to_owned(),
            version.plain_spans(decorators),
        ];
        // "It does not retry" ends with an addition, which brings a word that the code lacked.
        if said.has_negation {
            let shared = clauses.iter().flat_map(|clause| said.shared_with(clause));
            setting.extend(shared.collect::<BTreeSet<String>>());
        }
        Some(Self {
            version,
            structure,
            definition,
            tokens,
            header: definition.span.start..definition.body_start,
            clauses,
            spine,
            groups,
            said,
            setting: hash(setting),
        })
    }

    /// Of the tokens of a clause, with the conditions that they stand under.
    fn hash_of(&self, tokens: &[&'v Token]) -> String {
        let mut parts = vec![self.setting.clone()];
        let start = tokens[0].at;
        for guard in self.structure.guards_of(&(start..start + 1)) {
            let first = self.spine.partition_point(|it| it.at < guard.start);
            let end = self.spine.partition_point(|it| it.at < guard.end);
            parts.push(self.grouped_hash(&self.spine[first..end]));
        }
        parts.push(self.grouped_hash(tokens));
        hash(parts)[..CLAUSE_DIGITS].to_owned()
    }

    /// Of `tokens` with the brackets that group some of them, since `(a + b) * c` is not `a + b * c`.
    fn grouped_hash(&self, tokens: &[&'v Token]) -> String {
        // Between two tokens, closing brackets come before opening ones.
        let mut placed = Vec::new();
        for &bracket in &self.groups {
            let first = tokens.partition_point(|it| it.at < bracket.whole.start);
            let end = tokens.partition_point(|it| it.at < bracket.whole.end);
            if (2..tokens.len()).contains(&(end - first)) {
                let is_opening = bracket.text == "(";
                let place = if is_opening { (first, 1) } else { (end, 0) };
                placed.push((place, bracket));
            }
        }
        for (index, &token) in tokens.iter().enumerate() {
            placed.push(((index, 2), token));
        }
        placed.sort_by_key(|(place, _)| *place);
        let grouped = Vec::from_iter(placed.into_iter().map(|(_, token)| token));
        self.version.loose_hash(&grouped)
    }

    /// The indexes of the clauses of `focus`, if all of them are there in their order.
    fn find(&self, focus: &str) -> Option<Vec<usize>> {
        let mut rest = 0..self.clauses.len();
        let mut found = Vec::new();
        for wanted in focus.as_bytes().chunks(CLAUSE_DIGITS) {
            let is_wanted =
                |it: &usize| self.hash_of(&self.clauses[*it].tokens).as_bytes() == wanted;
            found.push(rest.find(is_wanted)?);
        }
        Some(found)
    }
}
