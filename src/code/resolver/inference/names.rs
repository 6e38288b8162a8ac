//! The values of bare names, of `self` and of injected parameters.

use std::rc::Rc;

use super::Session;
use super::access::Access;
use super::members::Member;
use super::value::{Instance, Place, Value};
use crate::base::words::bare_name;
use crate::code::languages::shared::ROOT_NAMESPACE;
use crate::code::resolver::{DefinitionId, Entity, FileId, MAX_DEPTH, Resolution};
use crate::code::types::{Expression, ExpressionId, Relation, Step};
use crate::code::{Kind, Quirk};

impl Session<'_> {
    /// What a bare name means within `scope`. If it is a member of `self`, that type is added to `receivers`.
    pub(super) fn name(
        &mut self,
        file: FileId,
        name: &str,
        scope: Option<DefinitionId>,
        access: Access,
        receivers: &mut Vec<DefinitionId>,
    ) -> Member {
        let resolver = self.resolver;
        let spec = resolver.file(file).language.spec();
        // A constructor has the name of its type, and is not what that name means.
        let is_type_name = |member: &Member| {
            let mut definitions = member.definitions.iter().map(|&id| resolver.definition(id));
            definitions.any(|definition| bare_name(definition.owner()) == name)
        };
        if spec.implicit_self {
            // Where an interface stands for a function, a method is no value, so reading a name never means one.
            let is_only_a_method = |member: &Member| {
                let mut definitions = member.definitions.iter();
                spec.types.has_functional_interfaces
                    && !access.is_call()
                    && definitions.any(|&id| resolver.definition(id).kind.is_callable())
            };
            for owner in self.enclosing_types(scope) {
                let member = self.member(&owner, name, access);
                if member.is_ours() && !is_type_name(&member) && !is_only_a_method(&member) {
                    receivers.extend(owner.instance_types());
                    return member;
                }
            }
        }
        let line = scope.map(|scope| resolver.definition(scope).line);
        match resolver.resolve_name(file, name, line, MAX_DEPTH) {
            Some(Entity::Definitions(ids)) => self.found(self.innermost(ids, line), &Rc::default()),
            Some(entity) => self.entity_member(entity),
            None if access.is_call() || !self.may_be_undeclared_variable(file, name) => {
                Member::without_definition(self.unresolved_name(file, name))
            }
            None => Member::UNKNOWN,
        }
    }

    /// A name in lower case that nothing declares may still hold one of the project's objects.
    fn may_be_undeclared_variable(&self, file: FileId, name: &str) -> bool {
        let imports = &self.resolver.file(file).outline.imports;
        !name.starts_with(char::is_uppercase)
            && self.resolver.file(file).language.spec().separator != "::"
            && !self.rules(file).builtin_objects.contains(&name)
            && !imports.iter().any(|import| import.local_name() == name)
    }

    pub(super) fn entity_member(&mut self, entity: Entity) -> Member {
        match entity {
            Entity::Module(module) => Member::without_definition(Value::Module(module)),
            Entity::Definitions(ids) => self.found(ids, &Rc::default()),
            Entity::DefinitionsAndModule(ids, module) => {
                let mut member = self.found(ids, &Rc::default());
                member.value = Value::union([Value::Module(module), member.value]);
                member
            }
        }
    }

    /// Several functions of a file may each define a name. Code means the one in its own function.
    fn innermost(&self, mut ids: Vec<DefinitionId>, line: Option<u32>) -> Vec<DefinitionId> {
        let nearness = |id: &DefinitionId| match self.resolver.parent(*id) {
            Some(parent) if line.is_some_and(|line| parent.lines.contains(line)) => {
                1 + parent.lines.first
            }
            Some(_) => 0,
            None => 1,
        };
        if let Some(nearest) = ids.iter().map(nearness).max() {
            ids.retain(|id| nearness(id) == nearest);
        }
        ids
    }

    /// A name that means none of the project's definitions is the path of a module, or a library's.
    fn unresolved_name(&self, file: FileId, name: &str) -> Value {
        let resolver = self.resolver;
        if resolver.file(file).language.spec().separator == "::"
            && let Some(module) = resolver.resolve_module(file, name.to_owned())
        {
            return Value::Module(module);
        }
        let imports = &resolver.file(file).outline.imports;
        let Some(index) = imports
            .iter()
            .position(|import| import.local_name() == name)
        else {
            if resolver.is_defined(name) && !self.is_built_in(file, name) {
                return Value::Unknown;
            }
            return Value::Foreign(name.into());
        };
        let original = imports[index].name.as_deref().unwrap_or(name);
        let may_be_alias = |package: &str| {
            resolver.file(file).language.has(Quirk::DefaultExports)
                && !resolver.packages.is_npm_dependency(package)
        };
        let is_foreign = match resolver.resolved_imports(file).get(index) {
            // A package that was not found may be the project's own after all.
            Some(Resolution::External(package)) if !may_be_alias(package) => {
                !resolver.has_module(package, &[])
            }
            Some(Resolution::Standard) => true,
            _ => imports[index].name.is_some() && !resolver.is_defined(original),
        };
        if is_foreign {
            Value::Foreign(original.into())
        } else {
            Value::Unknown
        }
    }

    /// Whether the language's own rules know this name, which a member of the project may have too.
    fn is_built_in(&self, file: FileId, name: &str) -> bool {
        let rules = self.rules(file);
        let is_only_a_member = || {
            let mut definitions = self.resolver.named(name).iter();
            definitions.all(|&id| !self.resolver.is_top_level(id))
        };
        rules.functions.iter().any(|(known, _)| *known == name)
            || rules.transparent_types.contains(&name)
            || rules.map_types.contains(&name)
            || is_only_a_member()
    }

    /// A module's full path needs no import of its first part: `crate::pool`, `com.shop.Pool`.
    pub(super) fn at_full_path(&mut self, file: FileId, id: ExpressionId) -> Option<Value> {
        let resolver = self.resolver;
        let separator = resolver.file(file).language.spec().separator;
        let rules = self.rules(file);
        if separator.is_empty() && !rules.has_relative_namespaces {
            return None;
        }
        let path = resolver.file(file).outline.types.dotted_name(id)?;
        // The path of a type leads to the module that holds it, so the type is looked for first.
        if rules.has_relative_namespaces
            && let Some((namespace, name)) = path.rsplit_once('.')
            && let Some(module) = resolver.resolve_module(file, namespace.replace('.', separator))
            && let Some(found @ Entity::Definitions(_)) =
                resolver.member_of(&Entity::Module(module), name, MAX_DEPTH)
        {
            return Some(self.entity_member(found).value);
        }
        if !separator.is_empty()
            && let Some(module) = resolver.resolve_module(file, path.replace('.', separator))
        {
            return Some(Value::Module(module));
        }
        let (first, _) = path.split_once('.')?;
        let (_, last) = path.rsplit_once('.')?;
        if !rules.has_relative_namespaces
            || first == ROOT_NAMESPACE
            || rules.builtin_objects.contains(&first)
            || resolver.is_defined(first)
        {
            return None;
        }
        let is_type = |&id: &DefinitionId| resolver.definition(id).kind.is_type();
        if !resolver.named(last).iter().any(is_type) {
            return None;
        }
        let entity = resolver.resolve_name(file, last, None, MAX_DEPTH);
        Some(entity.map_or(Value::Unknown, |entity| self.entity_member(entity).value))
    }

    /// What a name means where a type is expected. A type and a value may have the same name.
    pub(super) fn type_named(&mut self, place: &Place, id: ExpressionId) -> Value {
        let file = place.file;
        let member = match self.expression(file, id) {
            Expression::Name(name, scope) => self.type_in_scope(file, name, *scope),
            Expression::Member(object, name) => {
                let object = self.evaluate(place, *object);
                let member = self.member(&object, name, Access::Read);
                if member.definitions.is_empty()
                    && let Some(value) = self.at_full_path(file, id)
                {
                    return value;
                }
                member
            }
            _ => return self.evaluate(place, id),
        };
        let mut types = member.definitions;
        // A variant of an enum has fields, as a type does.
        types.retain(|&id| {
            let kind = self.resolver.definition(id).kind;
            kind.holds_members() || kind == Kind::Field
        });
        if !types.is_empty() {
            return Value::Named(types, Rc::default());
        }
        match member.value {
            Value::Method(_, name) => Value::Foreign(name),
            other => other,
        }
    }

    fn type_in_scope(&mut self, file: FileId, name: &str, scope: Option<u32>) -> Member {
        let resolver = self.resolver;
        let scope = scope.map(|index| DefinitionId { file, index });
        let line = scope.map(|scope| resolver.definition(scope).line);
        match resolver.resolve_name(file, name, line, MAX_DEPTH) {
            Some(Entity::Definitions(mut ids)) => {
                let is_type = |id: &DefinitionId| resolver.definition(*id).kind.holds_members();
                if ids.iter().any(is_type) {
                    ids.retain(is_type);
                }
                self.found(self.innermost(ids, line), &Rc::default())
            }
            Some(entity) => self.entity_member(entity),
            // It may be a type that a base of the enclosing type has.
            None if resolver.is_defined(name) && !self.is_in_header(scope, name) => {
                let member = self.name(file, name, scope, Access::Read, &mut Vec::new());
                let is_type = |&id: &DefinitionId| resolver.definition(id).kind.is_type();
                if member.definitions.iter().all(is_type) {
                    return member;
                }
                Member::without_definition(self.unresolved_name(file, name))
            }
            None => Member::without_definition(self.unresolved_name(file, name)),
        }
    }

    /// Looking for a base among the members of the type that it is the base of would never end.
    fn is_in_header(&self, scope: Option<DefinitionId>, name: &str) -> bool {
        scope.is_some_and(|scope| {
            let bases = &self.resolver.definition(scope).bases;
            bases.iter().any(|base| base == name)
        })
    }

    pub(super) fn this(&mut self, scope: DefinitionId) -> Value {
        let innermost = self.enclosing_types(Some(scope)).into_iter().next();
        innermost.unwrap_or_else(|| self.constructed_by(scope))
    }

    /// A function with a capital may be a constructor, whose `this` is a value of it.
    fn constructed_by(&self, function: DefinitionId) -> Value {
        let definition = self.resolver.definition(function);
        if definition.kind != Kind::Function || !definition.name().starts_with(char::is_uppercase) {
            return Value::Unknown;
        }
        Value::Instance(Instance::bare(function))
    }

    pub(super) fn super_object(&mut self, scope: DefinitionId) -> Value {
        match self.this(scope) {
            Value::Instance(this) => Value::Super(this),
            _ => Value::Unknown,
        }
    }

    /// A value of each type around a definition, innermost first.
    fn enclosing_types(&mut self, scope: Option<DefinitionId>) -> Vec<Value> {
        let resolver = self.resolver;
        let mut types = Vec::new();
        let mut current = scope;
        while let Some(id) = current {
            let definition = resolver.definition(id);
            let parent = resolver.parent(id);
            if definition.kind.is_callable() {
                types.extend(self.related(id, Relation::Receives, &Rc::default()));
            }
            if definition.kind == Kind::Extension {
                types.push(self.extended_type(id.file, definition.name()));
            } else if definition.kind.holds_members() {
                types.push(Value::Instance(Instance::bare(id)));
            } else if definition.kind == Kind::Method
                && !parent.is_some_and(|parent| parent.kind.holds_members())
            {
                types.push(self.owner_outside(id));
            }
            current = definition.parent.map(|index| DefinitionId { index, ..id });
        }
        types
    }

    /// The owner of a method that stands outside any type's body.
    fn owner_outside(&mut self, method: DefinitionId) -> Value {
        let definition = self.resolver.definition(method);
        match (definition.parent, self.resolver.parent(method)) {
            // A method of an object literal, or of an unnamed class.
            (Some(index), Some(parent)) if parent.qualified == definition.owner() => {
                Value::Instance(Instance::bare(DefinitionId { index, ..method }))
            }
            _ if definition.owner().is_empty() => Value::Unknown,
            _ => self.extended_type(method.file, definition.owner()),
        }
    }

    /// A value of the type that a file adds methods to.
    pub(super) fn extended_type(&mut self, file: FileId, qualified: &str) -> Value {
        let name = bare_name(qualified);
        let member = self.type_in_scope(file, name, None);
        match (member.definitions.first(), member.value) {
            (Some(&of), _) => Value::Instance(Instance::bare(of)),
            (None, Value::Foreign(name)) => Value::library(&name, Vec::new()),
            (None, _) => Value::Unknown,
        }
    }

    /// The result of the nearest function that provides this name: in the file, or in a folder above it.
    pub(super) fn injected(&mut self, file: FileId, name: &str) -> Value {
        let resolver = self.resolver;
        let rules = self.rules(file);
        let path = &resolver.file(file).path;
        let shared = path
            .ancestors()
            .filter_map(|folder| resolver.file_at(&folder.child(rules.provider_file?)));
        for candidate in std::iter::once(file).chain(shared) {
            let mut providers = resolver.named_in_file(candidate, name).to_vec();
            if providers.is_empty()
                && let Some(entity) = resolver.resolve_name(candidate, name, None, MAX_DEPTH)
            {
                providers = entity.into_definitions().unwrap_or_default();
            }
            providers.retain(|&id| (rules.provides)(resolver.definition(id)));
            if providers.is_empty() {
                continue;
            }
            let provider = Value::Named(providers, Rc::default());
            let result = self.call(&Place::unbound(file), &provider, ExpressionId::UNKNOWN);
            // A provider that yields gives what it yields.
            let given = match result {
                Value::Library { .. } => self.part(file, &result, Step::Enter),
                other => other,
            };
            // One that wraps another of its name gives nothing yet, and the next folder has that one.
            if given.is_known() {
                return given;
            }
        }
        Value::Unknown
    }
}
