//! The member of a value: a type's own, an inherited one, one that an extension adds, or a library's.

use std::rc::Rc;

use super::Session;
use super::access::Access;
use super::value::{Bindings, Instance, Place, Value};
use crate::code::Kind;
use crate::code::resolver::{DefinitionId, Entity, MAX_DEPTH};
use crate::code::types::{Expression, ExpressionId, Relation};

/// How many bases of bases are searched.
const MAX_ANCESTORS: u8 = 12;

pub(super) struct Member {
    /// Empty for a library's member, and for a field that only an assignment makes.
    pub definitions: Vec<DefinitionId>,
    pub value: Value,
}

/// What is looked for.
#[derive(Clone, Copy)]
struct Search<'s> {
    name: &'s str,
    access: Access,
    /// The object, which stays the same while its bases are searched.
    this: Option<&'s Instance>,
    depth: u8,
}

impl Member {
    pub const UNKNOWN: Self = Self::without_definition(Value::Unknown);

    pub const fn without_definition(value: Value) -> Self {
        let definitions = Vec::new();
        Self { definitions, value }
    }

    fn of_library(object: &Value, name: &str) -> Self {
        Self::without_definition(Value::Method(Rc::new(object.clone()), name.into()))
    }

    pub fn is_foreign(&self) -> bool {
        let is_foreign = |value: &Value| matches!(value, Value::Foreign(_) | Value::Method(..));
        self.definitions.is_empty() && self.value.members().iter().all(is_foreign)
    }

    /// Whether the project defines or assigns it.
    pub fn is_ours(&self) -> bool {
        let is_ours = |value: &Value| {
            !matches!(
                value,
                Value::Unknown | Value::Foreign(_) | Value::Method(..)
            )
        };
        !self.definitions.is_empty() || self.value.members().iter().any(is_ours)
    }

    /// What the member stands for, if it is another name for a function or a type, and then the member itself.
    pub fn into_definitions(self) -> Vec<DefinitionId> {
        let mut definitions = Vec::new();
        for id in self
            .value
            .named_definitions()
            .into_iter()
            .chain(self.definitions)
        {
            if !definitions.contains(&id) {
                definitions.push(id);
            }
        }
        definitions
    }

    fn union(members: Vec<Self>) -> Self {
        let mut definitions = Vec::new();
        let mut values = Vec::new();
        for member in members {
            definitions.extend(member.definitions);
            values.push(member.value);
        }
        let value = Value::union(values);
        Self { definitions, value }
    }
}

impl Session<'_> {
    pub(super) fn member(&mut self, object: &Value, name: &str, access: Access) -> Member {
        let search = Search {
            name,
            access,
            this: None,
            depth: 0,
        };
        self.search(object, search)
    }

    fn search(&mut self, object: &Value, search: Search) -> Member {
        if search.depth > MAX_ANCESTORS || !self.take_step() {
            return Member::UNKNOWN;
        }
        let name = search.name;
        match object {
            Value::Unknown => Member::UNKNOWN,
            // `os.path.join` is a library's, but the field of a library's object may hold one of ours.
            Value::Method(owner, _) if matches!(**owner, Value::Foreign(_)) => {
                Member::of_library(object, name)
            }
            Value::Method(..) => Member::UNKNOWN,
            Value::Foreign(type_name)
            | Value::Library {
                name: type_name, ..
            } => self
                .library_extension(type_name, name)
                .unwrap_or_else(|| Member::of_library(object, name)),
            Value::Tuple(items) => {
                let item = name.parse().ok().and_then(|at: usize| items.get(at));
                Member::without_definition(item.cloned().unwrap_or(Value::Unknown))
            }
            Value::Module(module) => {
                let module = Entity::Module(module.clone());
                match self.resolver.member_of(&module, name, MAX_DEPTH) {
                    Some(entity) => self.entity_member(entity),
                    None => Member::UNKNOWN,
                }
            }
            Value::Named(ids, _) => {
                let owners = ids.iter().map(|&id| Value::Instance(Instance::bare(id)));
                self.search(&Value::union(owners), search)
            }
            Value::Instance(instance) => self.instance_member(instance, search),
            Value::Super(instance) => {
                let this = Some(instance);
                self.inherited_member(instance, Search { this, ..search })
            }
            Value::Written(place, id) => self.record_member(place, *id, name),
            Value::Union(objects) => {
                let members = objects.iter().map(|object| self.search(object, search));
                Member::union(members.collect())
            }
        }
    }

    fn record_member(&mut self, place: &Place, record: ExpressionId, name: &str) -> Member {
        let Expression::Record(entries) = self.expression(place.file, record) else {
            return Member::UNKNOWN;
        };
        match entries.iter().find(|(key, _)| key == name) {
            Some((_, value)) => Member::without_definition(self.evaluate(place, *value)),
            None => Member::UNKNOWN,
        }
    }

    fn instance_member(&mut self, instance: &Instance, search: Search) -> Member {
        let is_outermost = search.this.is_none();
        let search = Search {
            this: search.this.or(Some(instance)),
            ..search
        };
        match (
            self.aliased_member(instance, search),
            self.own_member(instance, search),
        ) {
            (Some(mut aliased), Some(own)) => {
                aliased.definitions.extend(own.definitions);
                return aliased;
            }
            (Some(member), None) | (None, Some(member)) => return member,
            (None, None) => {}
        }
        let inherited = self.inherited_member(instance, search);
        if inherited.is_ours() {
            return inherited;
        }
        if let Some(extension) = self.extension_function(instance, search.name) {
            return extension;
        }
        let rules = self.rules(instance.of.file);
        let is_alias = self.resolver.definition(instance.of).kind == Kind::Alias;
        if is_outermost && !is_alias && rules.same_type_methods.contains(&search.name) {
            return Member::of_library(&Value::Instance(instance.clone()), search.name);
        }
        self.delegated_member(instance, search).unwrap_or(inherited)
    }

    fn bindings(&self, instance: &Instance, this: Option<&Instance>) -> Rc<Bindings> {
        Rc::new(Bindings {
            this: this.cloned(),
            owner: self.resolver.definition(instance.of).name().into(),
            arguments: instance.arguments.clone(),
            own: None,
        })
    }

    /// The member for which the type has this as a second name.
    fn aliased_member(&mut self, instance: &Instance, search: Search) -> Option<Member> {
        let types = &self.resolver.file(instance.of.file).outline.types;
        let relation = Relation::HasAlias(search.name.into());
        let original = types.related(instance.of.index, relation).next()?;
        let Expression::Member(_, name) = types.expression(original) else {
            return None;
        };
        let depth = search.depth + 1;
        let search = Search {
            name,
            depth,
            ..search
        };
        Some(self.search(&Value::Instance(instance.clone()), search)).filter(Member::is_ours)
    }

    fn own_member(&mut self, instance: &Instance, search: Search) -> Option<Member> {
        let resolver = self.resolver;
        let mut definitions = resolver.members_named(instance.of, search.name);
        self.keep_accessible(&mut definitions, search.access);
        let types = &resolver.file(instance.of.file).outline.types;
        let field = Relation::HasField(search.name.into());
        let is_assigned = types
            .related(instance.of.index, field.clone())
            .next()
            .is_some();
        if definitions.is_empty() && !is_assigned {
            return None;
        }
        let bindings = self.bindings(instance, search.this);
        // What is assigned does not change a method, or the type that a field is declared with.
        let is_settled = definitions.iter().any(|&id| {
            let mut values = resolver
                .file(id.file)
                .outline
                .types
                .related(id.index, Relation::Is);
            resolver.definition(id).kind.is_callable()
                || values.any(|value| {
                    matches!(self.expression(id.file, value), Expression::Instance { .. })
                })
        });
        let mut member = self.found(definitions, &bindings);
        if is_assigned && !is_settled {
            let mut values = self.related(instance.of, field, &bindings);
            values.push(member.value);
            member.value = Value::union(values);
        }
        // What a subtype assigns may say nothing, while its base declares the field.
        (!member.definitions.is_empty() || member.value.is_known()).then_some(member)
    }

    /// The member of the first base that has it, unless a later base has a version that overrides that one.
    fn inherited_member(&mut self, instance: &Instance, search: Search) -> Member {
        let deeper = Search {
            depth: search.depth + 1,
            ..search
        };
        let mut best: Option<Member> = None;
        let mut others = Vec::new();
        for supertype in self.supertypes(instance) {
            let member = self.search(&supertype, deeper);
            if !member.is_ours() {
                others.push(member);
            } else if best
                .as_ref()
                .is_none_or(|best| self.overrides(&member, best))
            {
                best = Some(member);
            }
        }
        best.unwrap_or_else(|| Member::union(others))
    }

    fn overrides(&mut self, later: &Member, earlier: &Member) -> bool {
        let (Some(&later), Some(&earlier)) =
            (later.definitions.first(), earlier.definitions.first())
        else {
            return false;
        };
        match (self.owner_type(later), self.owner_type(earlier)) {
            (Some(sub), Some(base)) => self.ancestors(sub).contains(&base),
            _ => false,
        }
    }

    /// The bases of a value's type, with its type arguments passed on to them.
    pub(super) fn supertypes(&mut self, instance: &Instance) -> Vec<Value> {
        if !instance.arguments.is_empty() {
            return self.find_supertypes(instance);
        }
        // The steps are paid again, so that no result depends on what was asked before.
        if let Some((known, steps)) = self.supertypes.get(&instance.of)
            && *steps < self.steps_left
        {
            self.steps_left -= steps;
            return known.clone();
        }
        let (steps_before, given_up_before) = (self.steps_left, self.given_up);
        let found = self.find_supertypes(instance);
        if self.given_up == given_up_before && self.steps_left > 0 {
            let steps = steps_before.saturating_sub(self.steps_left);
            self.supertypes.insert(instance.of, (found.clone(), steps));
        }
        found
    }

    fn find_supertypes(&mut self, instance: &Instance) -> Vec<Value> {
        let bindings = self.bindings(instance, None);
        let mut supertypes = Vec::new();
        for part in self.resolver.parts_of_type(instance.of) {
            supertypes.extend(self.related(part, Relation::Extends, &bindings));
        }
        // A type may extend a library's of its own name.
        supertypes.retain(|base| !matches!(base, Value::Instance(base) if base.of == instance.of));
        supertypes
    }

    fn delegated_member(&mut self, instance: &Instance, search: Search) -> Option<Member> {
        let delegate = self.rules(instance.of.file).delegate_member?;
        let target = *self.resolver.members_named(instance.of, delegate).first()?;
        let bindings = self.bindings(instance, None);
        let target = Value::union(self.related(target, Relation::Extends, &bindings));
        let search = Search {
            this: None,
            depth: search.depth + 1,
            ..search
        };
        Some(self.search(&target, search)).filter(Member::is_ours)
    }

    /// The functions of this name that add themselves to a type.
    fn extensions_of(
        &mut self,
        name: &str,
        is_receiver: impl Fn(&Value) -> bool,
    ) -> Vec<DefinitionId> {
        const MAX_CANDIDATES: usize = 50;
        let mut found = Vec::new();
        for &id in self.resolver.named(name).iter().take(MAX_CANDIDATES) {
            if self.rules(id.file).has_extension_functions() {
                let receivers = self.related(id, Relation::Receives, &Rc::default());
                if receivers.iter().any(&is_receiver) {
                    found.push(id);
                }
            }
        }
        found
    }

    fn extension_function(&mut self, instance: &Instance, name: &str) -> Option<Member> {
        if !self.rules(instance.of.file).has_extension_functions() {
            return None;
        }
        let found = self.extensions_of(name, |receiver| {
            receiver.instance_types().contains(&instance.of)
        });
        (!found.is_empty()).then(|| self.found(found, &Rc::default()))
    }

    /// A method that the project adds to a library's type: `extension String`, `impl Draw for Vec<T>`.
    fn library_extension(&mut self, type_name: &str, name: &str) -> Option<Member> {
        let resolver = self.resolver;
        let mut found = self.extensions_of(
            name,
            |receiver| matches!(receiver, Value::Library { name, .. } if name == type_name),
        );
        for &extension in resolver.named(type_name) {
            if resolver.definition(extension).kind == Kind::Extension
                && resolver
                    .resolve_name(extension.file, type_name, None, MAX_DEPTH)
                    .is_none()
            {
                let members = resolver.named_in_file(extension.file, name).iter();
                found.extend(
                    members.filter(|&&id| resolver.definition(id).parent == Some(extension.index)),
                );
            }
        }
        (!found.is_empty()).then(|| self.found(found, &Rc::default()))
    }
}
