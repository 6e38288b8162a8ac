//! Works out what an expression is, from the types that the code declares and the values that it assigns.
//!
//! This is one mechanism for every language. It runs on demand and keeps nothing between sessions, so an
//! edit has nothing to invalidate.

mod access;
mod calls;
mod hierarchy;
mod library;
mod members;
mod names;
mod value;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::access::Access;
use self::members::Member;
use self::value::{Bindings, Instance, Place, Value};
use super::{DefinitionId, FileId, Resolver};
use crate::base::RelPath;
use crate::code::type_rules::TypeRules;
use crate::code::types::{Expression, ExpressionId, Relation};
use crate::code::{Kind, Reference, Usage};

/// Bounds the work on one reference, and ends cycles that branch.
const MAX_STEPS: u32 = 1_500;
/// Bounds the stack.
const MAX_NESTING: usize = 48;

/// What a reference means.
#[derive(Debug, Default)]
pub struct Meaning {
    /// The definitions that it certainly means. What an alias stands for comes before the alias.
    pub definitions: Vec<DefinitionId>,
    /// The types of the object whose member it is. A subtype's own version may be the one that runs.
    pub receivers: Vec<DefinitionId>,
    /// It is certainly a library's, or the language's own.
    pub is_foreign: bool,
}

/// Resolves many references, and remembers the receivers that they share.
pub struct Session<'r> {
    resolver: &'r Resolver,
    steps_left: u32,
    /// The expressions that are being worked out, outermost first.
    open: Vec<(FileId, ExpressionId)>,
    objects: FxHashMap<(FileId, ExpressionId), Value>,
    /// The bases of types that have no arguments, with the steps that finding them took.
    supertypes: FxHashMap<DefinitionId, (Vec<Value>, u32)>,
    /// How often an expression was given up for a cycle or a bound. What was worked out meanwhile is not kept.
    given_up: u32,
}

impl Resolver {
    pub fn session(&self) -> Session<'_> {
        Session {
            resolver: self,
            steps_left: MAX_STEPS,
            open: Vec::new(),
            objects: FxHashMap::default(),
            supertypes: FxHashMap::default(),
            given_up: 0,
        }
    }

    /// The definitions that a reference in `path` certainly means. Empty if that is not known.
    pub fn targets(&self, path: &RelPath, reference: &Reference) -> Vec<DefinitionId> {
        self.session().targets(path, reference)
    }
}

impl<'r> Session<'r> {
    /// See [`Resolver::targets`].
    pub fn targets(&mut self, path: &RelPath, reference: &Reference) -> Vec<DefinitionId> {
        if reference.object.is_some() && !self.resolver.is_known(&reference.name) {
            return Vec::new();
        }
        self.meaning(path, reference).definitions
    }

    pub fn meaning(&mut self, path: &RelPath, reference: &Reference) -> Meaning {
        let Some(file) = self.resolver.file_at(path) else {
            return Meaning::default();
        };
        let access = match reference.usage {
            Usage::Call | Usage::Decorator => Access::Call(reference.argument_count),
            _ => Access::Read,
        };
        let mut receivers = Vec::new();
        let member = match reference.object {
            Some(object) => {
                let value = self.object(file, object);
                receivers = value.instance_types();
                self.member(&value, &reference.name, access)
            }
            None => {
                self.steps_left = MAX_STEPS;
                let scope = self.resolver.scope_at(file, reference.line);
                self.name(file, &reference.name, scope, access, &mut receivers)
            }
        };
        let is_foreign = member.is_foreign();
        let mut definitions = member.into_definitions();
        if definitions.is_empty() && !is_foreign {
            definitions = self.resolver.named_targets(path, reference);
        } else if self.resolver.may_be_module(file, reference) {
            // Only the named rules tell a module from a function of its name.
            definitions.retain(|&id| {
                self.resolver.definition(id).kind != Kind::Function
                    || self.resolver.named_targets(path, reference).contains(&id)
            });
        }
        self.resolver.drop_excluded(reference, &mut definitions);
        Meaning {
            definitions,
            receivers,
            is_foreign,
        }
    }

    /// The types or functions that stand before a reference's dot: `Pool` in `Pool.new`.
    pub fn named_by_object(&mut self, path: &RelPath, reference: &Reference) -> Vec<DefinitionId> {
        match (self.resolver.file_at(path), reference.object) {
            (Some(file), Some(object)) => self.object(file, object).named_definitions(),
            _ => Vec::new(),
        }
    }

    /// Each starts with a full allowance of steps, so that no result depends on what was asked before.
    fn object(&mut self, file: FileId, id: ExpressionId) -> Value {
        self.steps_left = MAX_STEPS;
        if let Some(known) = self.objects.get(&(file, id)) {
            return known.clone();
        }
        let value = self.evaluate(&Place::unbound(file), id);
        self.objects.insert((file, id), value.clone());
        self.steps_left = MAX_STEPS;
        value
    }

    fn expression(&self, file: FileId, id: ExpressionId) -> &'r Expression {
        self.resolver.file(file).outline.types.expression(id)
    }

    fn rules(&self, file: FileId) -> &'static TypeRules {
        &self.resolver.file(file).language.spec().types
    }

    /// Returns whether there was a step left to take.
    fn take_step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }

    fn evaluate(&mut self, place: &Place, id: ExpressionId) -> Value {
        self.evaluate_as(place, id, Access::Read)
    }

    fn evaluate_as(&mut self, place: &Place, id: ExpressionId, access: Access) -> Value {
        let key = (place.file, id);
        // A generic method's result may be needed twice in one chain, for different receivers.
        let repeats = self.open.iter().filter(|open| **open == key).count();
        if repeats > 1 || self.open.len() >= MAX_NESTING || !self.take_step() {
            self.given_up += 1;
            return Value::Unknown;
        }
        self.open.push(key);
        let value = self.value_of(place, id, access);
        self.open.pop();
        value
    }

    fn value_of(&mut self, place: &Place, id: ExpressionId, access: Access) -> Value {
        let file = place.file;
        let definition = |&index| DefinitionId { file, index };
        match self.expression(file, id) {
            Expression::Unknown => Value::Unknown,
            Expression::Literal => Value::library("", Vec::new()),
            Expression::Name(name, scope) => {
                let scope = scope.as_ref().map(definition);
                let member = self.name(file, name, scope, access, &mut Vec::new());
                self.read(file, member, access)
            }
            Expression::Definition(index) => {
                self.found(vec![definition(index)], &place.bindings).value
            }
            Expression::This(scope) => match &place.bindings.this {
                Some(this) => Value::Instance(this.clone()),
                None => self.this(definition(scope)),
            },
            Expression::Super(scope) => self.super_object(definition(scope)),
            Expression::Member(object, name) => {
                let object = self.evaluate(place, *object);
                let member = self.member(&object, name, access);
                match member.value {
                    Value::Unknown | Value::Method(..) if member.definitions.is_empty() => {
                        let module = self.at_full_path(file, id);
                        module.unwrap_or_else(|| self.read(file, member, access))
                    }
                    _ => self.read(file, member, access),
                }
            }
            Expression::Call {
                callee,
                first_argument,
                argument_count,
            } => {
                let access = Access::Call(*argument_count);
                self.call_expression(place, *callee, access, *first_argument)
            }
            Expression::Instance { of, arguments } => {
                let arguments = self.evaluate_all(place, arguments);
                self.instance(place, *of, arguments)
            }
            Expression::List(element) => Value::list(self.evaluate(place, *element)),
            Expression::Map(key, value) => Value::map(self.evaluate_all(place, &[*key, *value])),
            Expression::Tuple(items) => Value::Tuple(self.evaluate_all(place, items)),
            Expression::Union(members) => {
                let members = members.iter();
                Value::union(members.map(|member| self.evaluate_as(place, *member, access)))
            }
            Expression::Record(_) | Expression::Function { .. } => {
                Value::Written(place.clone(), id)
            }
            Expression::TypeParameter {
                owner,
                index,
                bound,
            } => match place.bindings.argument(owner, *index) {
                Some(argument) => argument.clone(),
                None => self.evaluate(&Place::unbound(file), *bound),
            },
            Expression::Part(whole, step) => {
                let whole = self.evaluate(place, *whole);
                self.part(file, &whole, *step)
            }
            Expression::CallbackParameter {
                callee,
                argument,
                index,
            } => {
                let callee = self.evaluate_as(place, *callee, Access::CALL);
                self.callback_parameter(file, &callee, *argument, *index)
            }
            Expression::Injected(name) => self.injected(file, name),
        }
    }

    fn evaluate_all(&mut self, place: &Place, ids: &[ExpressionId]) -> Vec<Value> {
        ids.iter().map(|id| self.evaluate(place, *id)).collect()
    }

    /// The values that stand in a relation to a definition.
    fn related(
        &mut self,
        id: DefinitionId,
        relation: Relation,
        bindings: &Rc<Bindings>,
    ) -> Vec<Value> {
        let place = Place {
            file: id.file,
            bindings: bindings.clone(),
        };
        let types = &self.resolver.file(id.file).outline.types;
        let related = types.related(id.index, relation);
        related.map(|value| self.evaluate(&place, value)).collect()
    }

    /// Definitions with their value: a variable's is what it holds, and any other is its own.
    fn found(&mut self, definitions: Vec<DefinitionId>, bindings: &Rc<Bindings>) -> Member {
        let is_variable = |&id: &DefinitionId| {
            matches!(
                self.resolver.definition(id).kind,
                Kind::Constant | Kind::Field
            )
        };
        let (variables, others): (Vec<_>, Vec<_>) =
            definitions.iter().copied().partition(is_variable);
        let mut values = Vec::new();
        if !others.is_empty() {
            values.push(Value::Named(others, bindings.clone()));
        }
        // A version for another build, in another file, is used in the same way as the first.
        let first_file = variables.first().map(|variable| variable.file);
        for variable in variables {
            if Some(variable.file) == first_file {
                values.extend(self.related(variable, Relation::Is, bindings));
            }
        }
        Member {
            definitions,
            value: Value::union(values),
        }
    }

    /// A member's value where it is read: a property runs, and so does any method in some languages.
    fn read(&mut self, file: FileId, member: Member, access: Access) -> Value {
        let runs = |&id: &DefinitionId| {
            let definition = self.resolver.definition(id);
            let language = self.resolver.file(id.file).language;
            definition.kind.is_callable() && language.is_property(definition)
        };
        let is_method = match &member.value {
            Value::Named(ids, _) => ids
                .iter()
                .all(|&id| self.resolver.definition(id).kind.is_callable()),
            Value::Method(..) => true,
            _ => false,
        };
        let runs_by_name =
            is_method && !access.is_call() && self.rules(file).calls_without_brackets;
        if runs_by_name || member.definitions.iter().any(runs) {
            return self.call(&Place::unbound(file), &member.value, ExpressionId::UNKNOWN);
        }
        member.value
    }

    /// A value of the type that `of` names.
    fn instance(&mut self, place: &Place, of: ExpressionId, arguments: Vec<Value>) -> Value {
        let named = self.type_named(place, of);
        self.instantiate(place.file, named, arguments)
    }

    fn instantiate(&mut self, file: FileId, named: Value, arguments: Vec<Value>) -> Value {
        match named {
            Value::Named(ids, _) => Value::union(ids.into_iter().filter_map(|of| {
                let kind = self.resolver.definition(of).kind;
                let arguments = arguments.clone();
                (!kind.is_callable() || kind == Kind::Function)
                    .then_some(Value::Instance(Instance { of, arguments }))
            })),
            Value::Foreign(name) => self.library_instance(file, name, arguments),
            Value::Union(members) => Value::union(
                members
                    .into_iter()
                    .map(|member| self.instantiate(file, member, arguments.clone())),
            ),
            _ => Value::Unknown,
        }
    }
}
