//! Turns the drafts into a file's `Types`: only the expressions that are needed, each once.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::drafts::{Draft, Drafts};
use super::{DraftFact, TypeCollector};
use crate::base::Packed;
use crate::base::words::bare_name;
use crate::code::languages::shared;
use crate::code::spec::Spec;
use crate::code::types::{Expression, ExpressionId, Fact, Relation, Types};
use crate::code::{Definition, Reference};

/// A value that is made in more steps is not known.
const MAX_DEPTH: usize = 60;
const MAX_UNION_MEMBERS: usize = 6;

pub(in crate::code::walk) struct Table<'d> {
    drafts: Drafts,
    definitions: &'d [Definition],
    spec: &'static Spec,
    /// For each draft that was looked at, what it became.
    kept: Vec<Option<ExpressionId>>,
    expressions: Vec<Expression>,
    ids: FxHashMap<Expression, ExpressionId>,
    facts: Vec<Fact>,
    /// The declared types of fields, by the name of their type and their own.
    field_types: FxHashMap<(&'d str, SmolStr), ExpressionId>,
}

impl<'d> Table<'d> {
    pub fn new(
        collector: TypeCollector,
        definitions: &'d [Definition],
        spec: &'static Spec,
    ) -> Self {
        let mut table = Self {
            kept: vec![None; collector.drafts.count()],
            drafts: collector.drafts,
            definitions,
            spec,
            expressions: vec![Expression::Unknown],
            ids: FxHashMap::from_iter([(Expression::Unknown, ExpressionId::UNKNOWN)]),
            facts: Vec::new(),
            field_types: FxHashMap::default(),
        };
        table.keep_facts(collector.facts);
        table
    }

    pub fn into_types(self) -> Types {
        Types {
            expressions: Packed::of(&self.expressions),
            facts: Packed::of(&self.facts),
        }
    }

    fn keep_facts(&mut self, mut facts: Vec<DraftFact>) {
        facts.sort_by(|a, b| (a.definition, &a.relation).cmp(&(b.definition, &b.relation)));
        for group in
            facts.chunk_by(|a, b| (a.definition, &a.relation) == (b.definition, &b.relation))
        {
            let has_declared = group.iter().any(|fact| fact.is_declared);
            let mut seen = FxHashSet::default();
            for fact in group.iter().filter(|fact| fact.is_declared == has_declared) {
                let value = self.keep(fact.value);
                // Beside others, an unknown value says that they are not all.
                let says_nothing = value == ExpressionId::UNKNOWN && group.len() == 1;
                if says_nothing || !seen.insert(value) {
                    continue;
                }
                if has_declared {
                    self.note_field_type(fact, value);
                }
                self.facts.push(Fact {
                    definition: fact.definition,
                    relation: fact.relation.clone(),
                    value,
                });
                if seen.len() >= MAX_UNION_MEMBERS && fact.relation != Relation::Extends {
                    break;
                }
            }
        }
    }

    fn note_field_type(&mut self, fact: &DraftFact, value: ExpressionId) {
        if fact.relation == Relation::Is
            && let Some(field) = self.definitions.get(fact.definition as usize)
        {
            let key = (field.owner(), field.name().into());
            self.field_types.insert(key, value);
        }
    }

    /// Keeps a draft and its parts, and returns its place in the table.
    pub fn keep(&mut self, draft: ExpressionId) -> ExpressionId {
        self.keep_nested(draft, 0)
    }

    /// The same for a draft that is a member of something. Returns that object and the member's name.
    pub fn keep_member(&mut self, draft: ExpressionId) -> Option<(ExpressionId, SmolStr)> {
        let kept = self.keep(draft);
        match self.get(kept) {
            Expression::Member(object, name) => Some((*object, name.clone())),
            _ => None,
        }
    }

    fn keep_nested(&mut self, draft: ExpressionId, depth: usize) -> ExpressionId {
        let index = draft.0 as usize;
        match self.kept.get(index) {
            Some(Some(kept)) => return *kept,
            Some(None) if depth < MAX_DEPTH => {}
            _ => return ExpressionId::UNKNOWN,
        }
        // Ends a cycle.
        self.kept[index] = Some(ExpressionId::UNKNOWN);
        let kept = match self.drafts.get(draft) {
            Some(Draft::At(span)) => match self.drafts.placed_at(span) {
                Some(placed) => self.keep_nested(placed, depth + 1),
                None => ExpressionId::UNKNOWN,
            },
            Some(Draft::Known(expression)) => {
                let expression = expression.clone();
                let expression = expression.map_parts(|part| self.keep_nested(part, depth + 1));
                self.intern(expression)
            }
            None => ExpressionId::UNKNOWN,
        };
        self.kept[index] = Some(kept);
        kept
    }

    fn intern(&mut self, expression: Expression) -> ExpressionId {
        const UNKNOWN: ExpressionId = ExpressionId::UNKNOWN;
        let expression = match expression {
            Expression::Member(UNKNOWN, _)
            | Expression::Part(UNKNOWN, _)
            | Expression::Call {
                callee: UNKNOWN, ..
            }
            | Expression::CallbackParameter {
                callee: UNKNOWN, ..
            } => return UNKNOWN,
            Expression::Function { parameters, result }
                if result == UNKNOWN && parameters.iter().all(|id| *id == UNKNOWN) =>
            {
                return UNKNOWN;
            }
            Expression::Union(members) => match self.flattened(&members)[..] {
                [] => return UNKNOWN,
                [only] => return only,
                ref members => Expression::Union(members.into()),
            },
            Expression::Record(entries) => {
                let known = entries.into_iter().filter(|(_, value)| *value != UNKNOWN);
                Expression::Record(known.collect())
            }
            other => other,
        };
        let next = ExpressionId(self.expressions.len() as u32);
        *self.ids.entry(expression).or_insert_with_key(|expression| {
            self.expressions.push(expression.clone());
            next
        })
    }

    /// The members of a union and of the unions in it, each once. The latest values are kept.
    fn flattened(&self, members: &[ExpressionId]) -> Vec<ExpressionId> {
        let mut flat = Vec::new();
        for member in members {
            let inner = match self.get(*member) {
                Expression::Union(inner) => inner,
                _ => std::slice::from_ref(member),
            };
            for id in inner {
                if !flat.contains(id) {
                    flat.push(*id);
                }
            }
        }
        flat.split_off(flat.len().saturating_sub(MAX_UNION_MEMBERS))
    }

    fn get(&self, id: ExpressionId) -> &Expression {
        let found = self.expressions.get(id.0 as usize);
        found.unwrap_or(&Expression::Unknown)
    }

    /// What `Reference::receiver` says of a kept expression.
    pub fn receiver(&self, object: ExpressionId) -> SmolStr {
        let stated = match self.get(object) {
            Expression::This(_) | Expression::Super(_) => Some(Reference::SELF_RECEIVER.into()),
            Expression::Union(members) => members
                .iter()
                .rev()
                .find_map(|member| self.stated_type(*member)),
            _ => self.stated_type(object).or_else(|| self.path(object, 0)),
        };
        stated.unwrap_or(Reference::UNKNOWN_RECEIVER.into())
    }

    /// The type that this file itself states for a value: by a declaration, or by a constructor's call.
    fn stated_type(&self, value: ExpressionId) -> Option<SmolStr> {
        match self.get(value) {
            Expression::Instance { of, .. } => self.path(*of, 0),
            Expression::Union(members) => self.stated_type(*members.first()?),
            Expression::Call { callee, .. } => {
                let callee = self.path(*callee, 0)?;
                let type_name = shared::without_new_method(&callee);
                // Only the capital tells `Pool()` from `connect()`.
                let bare = bare_name(type_name).trim_start_matches('_');
                bare.starts_with(char::is_uppercase)
                    .then(|| type_name.into())
            }
            Expression::Member(object, name) => match self.get(*object) {
                Expression::This(scope) => self.field_type(*scope, name),
                _ => None,
            },
            Expression::Name(name, Some(scope)) if self.spec.implicit_self => {
                self.field_type(*scope, name)
            }
            _ => None,
        }
    }

    fn field_type(&self, scope: u32, name: &SmolStr) -> Option<SmolStr> {
        let owner = self.definitions.get(scope as usize)?.owner();
        let declared = *self.field_types.get(&(owner, name.clone()))?;
        match self.get(declared) {
            Expression::Instance { of, .. } => self.path(*of, 0),
            _ => None,
        }
    }

    /// `os.path`, if the expression is only a few names with dots between them.
    fn path(&self, id: ExpressionId, length: usize) -> Option<SmolStr> {
        const MAX_LENGTH: usize = 4;
        match self.get(id) {
            Expression::Name(name, _) => Some(name.clone()),
            Expression::Member(object, name) if length + 1 < MAX_LENGTH => {
                let object = self.path(*object, length + 1)?;
                Some(smol_str::format_smolstr!("{object}.{name}"))
            }
            _ => None,
        }
    }
}
