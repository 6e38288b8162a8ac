//! What `name` means after a dot: a member of a module, a type or an instance.

use std::cell::LazyCell;

use super::{DefinitionId, Entity, FileId, MAX_NAME_MATCHES, Module, Resolver};
use crate::base::words::bare_name;
use crate::code::Quirk;
use crate::code::languages::shared::ROOT_NAMESPACE;

const MAX_BASES: usize = 6;

impl Resolver {
    /// What `entity.name` means. Each call spends one level of `depth`, so cycles end.
    pub(super) fn member_of(&self, entity: &Entity, name: &str, depth: u8) -> Option<Entity> {
        let depth = depth.checked_sub(1)?;
        match entity {
            Entity::Module(module) => self.module_member(module, name, depth),
            Entity::Definitions(owners) => self
                .definition_member(owners, name, depth)
                .or_else(|| self.reexport_of_inline_module(owners, name, depth)),
            Entity::DefinitionsAndModule(owners, module) => self
                .module_member(module, name, depth)
                .or_else(|| self.definition_member(owners, name, depth)),
        }
    }

    fn module_member(&self, module: &Module, name: &str, depth: u8) -> Option<Entity> {
        if module.name == ROOT_NAMESPACE {
            return self.root_member(module.importer, name);
        }
        if self
            .file(module.importer)
            .language
            .has(Quirk::ReopenedModules)
        {
            return self.global_member(module.importer, &module.name, name);
        }
        let own = self.top_level_definitions(module, name);
        if !own.is_empty() {
            let exported = self.export_in_place_of(&own, name, depth);
            return exported.or(Some(Entity::Definitions(own)));
        }
        let Some(submodule) = self.submodule(module, name) else {
            return self.reexport(module, name, depth);
        };
        if self.is_defined(name)
            && let Some(reexport) = self.reexport(module, name, depth)
            && let Some(ids) = reexport.into_definitions()
        {
            return Some(Entity::DefinitionsAndModule(ids, submodule));
        }
        Some(Entity::Module(submodule))
    }

    /// Those in the module's files, and not those in an inline module if there are others.
    pub(super) fn top_level_definitions(&self, module: &Module, name: &str) -> Vec<DefinitionId> {
        let files = module.files.iter();
        let named = files.flat_map(|&file| self.named_in_file(file, name));
        let mut ids: Vec<DefinitionId> =
            named.copied().filter(|&id| self.is_top_level(id)).collect();
        let is_outermost = |id: &DefinitionId| self.definition(*id).parent.is_none();
        if ids.iter().any(is_outermost) {
            ids.retain(is_outermost);
        }
        ids
    }

    pub(super) fn submodule(&self, module: &Module, name: &str) -> Option<Module> {
        let separator = self.file(module.importer).language.spec().separator;
        if separator.is_empty() {
            return None;
        }
        // A relative module such as `..` already ends with its separator.
        let full_name = if module.name.ends_with('.') {
            format!("{}{name}", module.name)
        } else {
            format!("{}{separator}{name}", module.name)
        };
        let submodule = self.resolve_module(module.importer, full_name)?;
        // The path of a type leads back to the module that holds it.
        if submodule.files == module.files {
            return None;
        }
        Some(submodule)
    }

    pub(super) fn definition_member(
        &self,
        owners: &[DefinitionId],
        name: &str,
        depth: u8,
    ) -> Option<Entity> {
        Entity::from_definitions(self.members_of_all(owners, name, depth))
    }

    fn members_of_all(&self, owners: &[DefinitionId], name: &str, depth: u8) -> Vec<DefinitionId> {
        let place_and_name =
            |id: DefinitionId| (id.file, bare_name(&self.definition(id).qualified));
        let mut members = Vec::new();
        for namesakes in owners.chunk_by(|&a, &b| place_and_name(a) == place_and_name(b)) {
            // They all inherit the same. Asking for each would multiply the work at every level.
            let (file, bare_type_name) = place_and_name(namesakes[0]);
            let inherited =
                LazyCell::new(|| self.inherited_members(file, bare_type_name, name, depth));
            for &owner in namesakes {
                let type_name = &self.definition(owner).qualified;
                let declared = self.declared_members(file, type_name, name, depth);
                members.extend(declared.unwrap_or_else(|| inherited.to_vec()));
            }
        }
        members
    }

    /// The members called `name` of a type in `file`: its own, or else inherited ones.
    /// `type_name` is qualified.
    pub(super) fn type_members(
        &self,
        file: FileId,
        type_name: &str,
        name: &str,
        depth: u8,
    ) -> Vec<DefinitionId> {
        self.declared_members(file, type_name, name, depth)
            .unwrap_or_else(|| self.inherited_members(file, bare_name(type_name), name, depth))
    }

    /// `None` if the type has none of its own, and its bases are worth asking.
    fn declared_members(
        &self,
        file: FileId,
        type_name: &str,
        name: &str,
        depth: u8,
    ) -> Option<Vec<DefinitionId>> {
        let own: Vec<DefinitionId> = self
            .named_in_file(file, name)
            .iter()
            .copied()
            .filter(|&id| self.definition(id).owner() == type_name)
            .collect();
        if !own.is_empty() || !self.is_defined(name) || depth == 0 {
            return Some(own);
        }
        let elsewhere = self.members_in_other_files(file, type_name, name);
        (!elsewhere.is_empty()).then_some(elsewhere)
    }

    /// Some languages let a type's methods stand in other files. They certainly belong to this
    /// type only if no other type has its name, or if they are in its folder.
    fn members_in_other_files(
        &self,
        file: FileId,
        type_name: &str,
        name: &str,
    ) -> Vec<DefinitionId> {
        let file = self.file(file);
        if !file.language.spec().has_open_types {
            return Vec::new();
        }
        let candidates = self.named(name);
        if candidates.len() >= MAX_NAME_MATCHES {
            return Vec::new();
        }
        let types_of_that_name = self
            .named(bare_name(type_name))
            .iter()
            .filter(|&&id| self.definition(id).kind.is_type())
            .count();
        let is_in_same_package = |id: DefinitionId| {
            !file.language.has(Quirk::FilesAreModules)
                && self.file(id.file).path.folder_str() == file.path.folder_str()
        };
        candidates
            .iter()
            .copied()
            .filter(|&id| self.definition(id).owner() == type_name)
            .filter(|&id| types_of_that_name == 1 || is_in_same_package(id))
            .collect()
    }

    /// The members called `name` of the first base type that has any.
    fn inherited_members(
        &self,
        file: FileId,
        bare_type_name: &str,
        name: &str,
        depth: u8,
    ) -> Vec<DefinitionId> {
        let bases = self
            .named_in_file(file, bare_type_name)
            .iter()
            .flat_map(|&id| &self.definition(id).bases)
            .filter(|base| *base != bare_type_name);
        let mut asked = Vec::new();
        for base in bases.take(MAX_BASES) {
            if asked.contains(&base) {
                continue;
            }
            asked.push(base);
            if let Some(base) = self.resolve_name(file, base, None, depth)
                && let Some(member) = self.member_of(&base, name, depth)
                && let Some(ids) = member.into_definitions()
            {
                return ids;
            }
        }
        Vec::new()
    }
}
