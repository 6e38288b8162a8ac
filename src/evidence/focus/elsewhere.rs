//! Whether all that has changed in stale evidence lies outside the statement's focus.

use std::collections::BTreeSet;

use super::clauses::Clause;
use super::{Code, definition_of};
use crate::code::names;
use crate::evidence::compare::{LOST_CONSTANT, changed_dependencies};
use crate::evidence::context::CheckContext;
use crate::evidence::locate::locate_first;
use crate::evidence::target::SourceTarget;
use crate::evidence::{Check, namesake};
use crate::model::Project;

impl CheckContext<'_> {
    /// The reason for a `CHECK` mark, if the stale `check` of a statement of these `words` deserves no more.
    pub fn reason_if_elsewhere(&mut self, check: &Check, words: &str) -> Option<String> {
        let project = self.project;
        let record = check.citation.record.as_ref().filter(|it| !it.is_unseen)?;
        let focus = record.focus.as_ref()?;
        let place = place_of(project, check)?;
        let source = project.source_spelled(place.path)?;
        let version = self.version(source)?;

        let located = locate_first(&version, place.part, place.quote);
        let definition = definition_of(&version, place.part, located.as_ref())?;
        let code = Code::of(&version, definition, words)?;
        let found = code.find(focus)?;
        // A record that lacks the hash cannot show that the lead-up is the same.
        if code.lead_up_hash(&found) != record.lead_up {
            return None;
        }
        let mut evidence = if place.quote.is_some() {
            // The very words of the quote need not be left.
            let (first, last) = (
                &code.clauses[*found.first()?],
                &code.clauses[*found.last()?],
            );
            let span = first.start()..last.tokens[0].whole.end;
            version.code_evidence(version.statements_around(code.structure, &span)?, span)
        } else {
            located?
        };
        let is_same_text = !record.matching(&version, vec![evidence.clone()]).is_empty();

        self.add_recorded_constants(source, &mut evidence, record);
        let (_, differences) = self.compare_facts(source, &evidence, record);
        let (lost, mut redefined): (Vec<String>, Vec<String>) =
            changed_dependencies(record, source, &evidence, Some(&*version))
                .into_iter()
                .partition(|name| name == LOST_CONSTANT);
        redefined.extend(differences.redefined);
        let apart = code.names_apart_from(&found);
        // A constructor gives every field its value.
        let is_apart =
            |name: &String| apart.contains(name.as_str()) && !version.is_constructor_name(name);
        if differences.has_other_place || !redefined.iter().all(is_apart) {
            return None;
        }

        let name = check.citation.target.as_source()?.name();
        let change = if let Some(namesake) = &check.namesake {
            format!("{name} moved to {} and changed", namesake.address())
        } else if !is_same_text {
            format!("{name} changed")
        } else {
            // Only edited code uses other names. Here one has lost its meaning, and a record cannot say which.
            let has_unknown_cause = !lost.is_empty()
                || differences.has_other_uses
                || record.hints_differ(Some(&*version), &evidence);
            if has_unknown_cause {
                return None;
            }
            format!("{name} uses {}, which changed", redefined.first()?)
        };
        Some(format!("{change}, but not in what the statement names"))
    }
}

/// Where the evidence is now, or was if only its quote is gone.
fn place_of<'c>(project: &Project, check: &'c Check) -> Option<SourceTarget<'c>> {
    let cited = check.citation.target.as_source()?;
    if let Some(now) = &check.now {
        return now.as_source();
    }
    let Some(other) = &check.namesake else {
        return Some(cited);
    };
    if !namesake::is_moved(project, cited.part.symbol()?, other.symbol()?) {
        return None;
    }
    other.as_source()
}

impl Code<'_> {
    /// The names in the code that are known not to bear on the clauses of the `focus`.
    fn names_apart_from(&self, focus: &[usize]) -> BTreeSet<&str> {
        let lead_up_end = self.lead_up_end(focus).unwrap_or(0);
        let mut is_near = Vec::from_iter(self.clauses.iter().map(|it| it.start() < lead_up_end));
        for &index in focus {
            let mut next = Some(index);
            while let Some(governing) = next {
                is_near[governing] = true;
                next = self.clauses[governing].parent;
            }
        }
        // Each statement with its items, as a value may pass from an argument to a local.
        let mut statements: Vec<(&Clause, bool, Vec<&str>)> = Vec::new();
        for (clause, is_near) in self.clauses.iter().zip(is_near) {
            if !clause.is_item {
                statements.push((clause, is_near, Vec::new()));
            }
            if let Some((_, _, used)) = statements.last_mut() {
                used.extend(clause.tokens.iter().flat_map(|&it| names(&it.text)));
            }
        }

        let (mut near, mut apart) = (BTreeSet::new(), BTreeSet::new());
        for (head, is_near, used) in statements.into_iter().rev() {
            if is_near
                || head
                    .assigned()
                    .iter()
                    .any(|it| near.contains(it.text.as_str()))
            {
                near.extend(used);
            } else {
                apart.extend(used);
            }
        }
        apart.retain(|name| !near.contains(name) && !self.said.may_mean(name));
        apart
    }
}
