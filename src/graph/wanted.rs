//! Whether, and how surely, one reference means the definition whose uses are sought.

use smol_str::SmolStr;

use super::{Certainty, Implicit, hierarchy, id_of};
use crate::code::{
    DefinitionId, Kind, Language, Meaning, Naming, Outline, Quirk, Reference, Resolver, Session,
    Usage,
};
use crate::model::{Project, Source, Symbol};

/// A constructor's calls are looked for under the names of this many subtypes that inherit it.
const MAX_HEIRS: usize = 100;

/// A definition, with the ways in which code can use it without naming it.
pub(super) struct Wanted<'a> {
    resolver: &'a Resolver,
    session: Session<'a>,
    symbol: Symbol<'a>,
    pub language: Language,
    owner: Option<DefinitionId>,
    /// Its own name, those that aliases give it, and those of the types in `run_by`.
    names: Vec<SmolStr>,
    /// If it is a constructor or a context method, the types whose use runs it.
    run_by: Vec<DefinitionId>,
    is_constructor: bool,
    is_context_method: bool,
    /// References count as [`Reference::taken_plainly`].
    pub takes_plainly: bool,
    /// A field or a global of a method's name counts as a use of it, as it does in the records of citations.
    pub counts_namesakes: bool,
}

impl<'a> Wanted<'a> {
    pub fn new(project: &'a Project, symbol: Symbol<'a>) -> Option<Self> {
        let language = symbol.source.language()?;
        let resolver = project.resolver();
        let id = id_of(project, symbol)?;
        let name = symbol.definition.name();
        let mut session = resolver.session();
        let is_member = matches!(symbol.definition.kind, Kind::Method | Kind::Field);
        let owner = if is_member {
            session.owner_type(id)
        } else {
            None
        };
        let has_name_of_owner = owner.is_some_and(|owner| resolver.at(owner).1.name() == name);
        let mut wanted = Self {
            names: session.names_of(id),
            resolver,
            session,
            symbol,
            language,
            owner,
            run_by: Vec::new(),
            is_constructor: language.is_constructor_name(name) || has_name_of_owner,
            is_context_method: language.is_context_method(name),
            takes_plainly: false,
            counts_namesakes: false,
        };
        if let Some(owner) = owner
            && (wanted.is_constructor || wanted.is_context_method)
        {
            wanted.add_types_that_run_it(id, owner, !has_name_of_owner);
        }
        Some(wanted)
    }

    fn add_types_that_run_it(&mut self, id: DefinitionId, owner: DefinitionId, is_inherited: bool) {
        self.run_by.push(owner);
        if is_inherited {
            let name = self.symbol.definition.name();
            let subtypes = hierarchy::subtypes(&mut self.session, owner);
            for subtype in subtypes.into_iter().take(MAX_HEIRS) {
                if self.session.members_of(subtype, name).contains(&id) {
                    self.run_by.push(subtype);
                }
            }
        }
        self.names.extend(self.session.names_of(owner));
        let heirs = self.run_by.iter().skip(1);
        self.names
            .extend(heirs.map(|&heir| self.resolver.at(heir).1.name().into()));
        self.names
            .extend(self.language.new_method().map(SmolStr::from));
    }

    /// A file that mentions none of these does not use it.
    pub fn names(&self) -> &[SmolStr] {
        &self.names
    }

    /// `None` if the reference means something else.
    pub fn certainty(
        &mut self,
        source: &Source,
        outline: &Outline,
        reference: &Reference,
    ) -> Option<Certainty> {
        let enters_block = self.is_context_method && reference.usage == Usage::Context;
        if !enters_block && !self.names.contains(&reference.name) {
            return None;
        }
        let plain;
        let reference = if self.takes_plainly {
            plain = reference.taken_plainly()?;
            &plain
        } else {
            reference
        };
        if !reference.may_mean(self.symbol.definition) {
            return None;
        }
        let has_own_name = reference.name == self.symbol.definition.name();
        if reference.usage == Usage::Key {
            if !self.counts_namesakes && self.is_key_of_another_type(outline, reference) {
                return None;
            }
            return (has_own_name && self.is_member()).then_some(Certainty::ByName);
        }
        let meaning = self.session.meaning(&source.path, reference);
        if enters_block && !has_own_name {
            return self.by_entering(reference, &meaning);
        }
        if !self.counts_namesakes && has_own_name {
            if self.is_namesake_of_method(reference, &meaning) {
                return None;
            }
            if self.reads_field_behind_method(reference, &meaning) {
                return Some(Certainty::Sure);
            }
        }
        if meaning.definitions.iter().any(|&id| self.is_it(id))
            || self.constructs(source, reference, &meaning)
        {
            if reference.object.is_some() && self.owner_shares_an_alias(outline) {
                return Some(Certainty::ByName);
            }
            return Some(Certainty::Sure);
        }
        if !has_own_name {
            return None;
        }
        if self.may_override(&meaning) {
            return Some(Certainty::Possible(Implicit::BaseType));
        }
        if !meaning.definitions.is_empty() || meaning.is_foreign {
            return None;
        }
        self.by_name(source, outline, reference)
    }

    /// Whether the definition is a method, and the reference means a field or a global of its name.
    fn is_namesake_of_method(&self, reference: &Reference, meaning: &Meaning) -> bool {
        if self.symbol.definition.kind != Kind::Method || self.is_constructor {
            return false;
        }
        let is_bare = reference.object.is_none() && reference.receiver.is_empty();
        if reference.usage == Usage::Read && self.language.has(Quirk::FieldsApartFromMethods) {
            let is_field = |&id: &DefinitionId| self.resolver.at(id).1.kind == Kind::Field;
            let meant = &meaning.definitions;
            return is_bare || (!meant.is_empty() && meant.iter().all(is_field));
        }
        is_bare
            && reference.naming == Naming::Plain
            && reference.usage != Usage::Decorator
            && meaning.definitions.is_empty()
            && !self.language.has_implicit_self()
    }

    /// Whether the definition is a field, which a subtype reads though it has a method of that name.
    fn reads_field_behind_method(&mut self, reference: &Reference, meaning: &Meaning) -> bool {
        let Some(owner) = self.owner else {
            return false;
        };
        let reads_a_field = self.language.has(Quirk::FieldsApartFromMethods)
            && self.symbol.definition.kind == Kind::Field
            && reference.usage == Usage::Read
            && reference.object.is_none();
        let is_method = |&id: &DefinitionId| self.resolver.at(id).1.kind == Kind::Method;
        if !reads_a_field || !meaning.definitions.iter().all(is_method) {
            return false;
        }
        meaning.definitions.iter().any(|&method| {
            let reader = self.session.owner_type(method);
            reader.is_some_and(|reader| self.session.is_subtype(reader, owner))
        })
    }

    /// An interface that the method's type does not implement declares a member of its own.
    fn is_key_of_another_type(&self, outline: &Outline, reference: &Reference) -> bool {
        let (Some(owner), Some(around)) =
            (self.owner, outline.enclosing_definition(reference.line))
        else {
            return false;
        };
        let bases = &self.resolver.at(owner).1.bases;
        self.symbol.definition.kind == Kind::Method
            && matches!(around.kind, Kind::Interface | Kind::Alias)
            && !bases.iter().any(|base| base == around.name())
    }

    /// Branches may import several types under one alias. It resolves to the first, which is a guess.
    fn owner_shares_an_alias(&self, outline: &Outline) -> bool {
        let Some(owner) = self.owner else {
            return false;
        };
        let owner = self.resolver.at(owner).1.name();
        let renamed = || outline.imports.iter().filter(|it| it.alias.is_some());
        renamed()
            .filter(|own| own.name.as_deref() == Some(owner))
            .any(|own| renamed().any(|other| other.alias == own.alias && other.name != own.name))
    }

    fn is_member(&self) -> bool {
        matches!(self.symbol.definition.kind, Kind::Method | Kind::Field)
    }

    /// Whether this is the definition, an overload of it, or its prototype in a header.
    fn is_it(&self, id: DefinitionId) -> bool {
        let (path, definition) = self.resolver.at(id);
        let is_prototype = definition.is_declaration && self.language.has_headers();
        let wanted = self.symbol.definition;
        // A field and a method may have the same name.
        let is_other_member =
            self.is_member() && definition.kind.is_callable() != wanted.kind.is_callable();
        definition.qualified == wanted.qualified
            && !is_other_member
            && (*path == self.symbol.source.path || is_prototype)
    }

    /// `Pool()`, `new Pool()` or `Pool.new`, where the definition is the constructor that this runs.
    fn constructs(&mut self, source: &Source, reference: &Reference, meaning: &Meaning) -> bool {
        if !self.is_constructor || matches!(reference.usage, Usage::Read | Usage::Type) {
            return false;
        }
        let types = if self.language.new_method() == Some(&reference.name) {
            self.session.named_by_object(&source.path, reference)
        } else {
            meaning.definitions.clone()
        };
        types.iter().any(|id| self.run_by.contains(id))
    }

    /// The resource that a block manages is of the definition's type, unless it is known to be of another.
    fn by_entering(&self, reference: &Reference, meaning: &Meaning) -> Option<Certainty> {
        let is_another = match meaning.definitions.first() {
            Some(id) => self.resolver.at(*id).1.kind.is_type() && !self.run_by.contains(id),
            None => meaning.is_foreign || self.language.is_builtin_context(&reference.name),
        };
        (!is_another).then_some(Certainty::Possible(Implicit::Context))
    }

    /// Whether the object may be of the definition's type, though it is declared as a base of that.
    fn may_override(&mut self, meaning: &Meaning) -> bool {
        let Some(owner) = self.owner else {
            return false;
        };
        !self.is_constructor
            && meaning
                .receivers
                .iter()
                .any(|&declared| self.session.is_subtype(owner, declared))
    }

    /// For a reference of the same name that is not resolved.
    fn by_name(
        &self,
        source: &Source,
        outline: &Outline,
        reference: &Reference,
    ) -> Option<Certainty> {
        let definition = self.symbol.definition;
        // It may still be handed out as a member of an object.
        let is_out_of_reach =
            self.is_local() && source.path != self.symbol.source.path && reference.object.is_none();
        // Every type has a constructor of this name; only a subtype calls this one by it.
        let is_another_constructor = self.language.is_constructor_name(&reference.name)
            && !self.is_in_subtype(outline, reference.line);
        if is_out_of_reach || is_another_constructor {
            return None;
        }
        let reads_member = reference.usage == Usage::Read && reference.object.is_some();
        if reference.usage == Usage::Decorator {
            Some(Certainty::Possible(Implicit::Decorator))
        } else if reads_member && self.language.is_property(definition) {
            Some(Certainty::Possible(Implicit::Property))
        } else {
            Some(Certainty::ByName)
        }
    }

    /// Whether it is a function inside another, which only that one can name.
    fn is_local(&self) -> bool {
        let definition = self.symbol.definition;
        let outline = self.symbol.source.outline();
        let parent = definition
            .parent
            .and_then(|index| outline?.definitions.get(index as usize));
        definition.kind == Kind::Function && parent.is_some_and(|parent| parent.kind.is_callable())
    }

    fn is_in_subtype(&self, outline: &Outline, line: u32) -> bool {
        let Some(owner) = self.owner else {
            return false;
        };
        let owner = self.resolver.at(owner).1.name();
        outline.definitions.iter().any(|definition| {
            definition.lines.contains(line) && definition.bases.iter().any(|base| base == owner)
        })
    }
}
