//! What a reference points to, and what a whole file uses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::file::KeptUses;
use super::{DefinitionId, Entity, File, FileId, MAX_DEPTH, Resolver};
use crate::base::{Lines, RelPath};
use crate::code::lookups::Lookups;
use crate::code::spec::Scope;
use crate::code::{Definition, Kind, Naming, Quirk, Reference, Usage};

/// The other files that one file uses, each with the top-level names that it takes from there.
pub type Uses = BTreeMap<RelPath, BTreeSet<SmolStr>>;

impl Resolver {
    /// What a reference means by names alone: by scopes, imports and the types that its own file states.
    /// Unlike `targets`, this depends on no other file's signatures or bodies, so the graph of files and
    /// the records of citations rest on it.
    pub fn named_targets(&self, path: &RelPath, reference: &Reference) -> Vec<DefinitionId> {
        let Some(file) = self.file_at(path) else {
            return Vec::new();
        };
        // Only a bare name can be the alias of an import that is not passed on.
        if !reference.receiver.is_empty() && !self.is_known(&reference.name) {
            return Vec::new();
        }
        let may_be_module = self.may_be_module(file, reference);
        let mut ids = match self.resolve_reference(file, reference) {
            Some(Entity::Definitions(ids)) => ids,
            Some(Entity::DefinitionsAndModule(ids, _)) if !may_be_module => ids,
            _ => Vec::new(),
        };
        self.drop_excluded(reference, &mut ids);
        ids
    }

    /// Leaves out what the reference cannot mean, by the way in which it is written.
    pub(super) fn drop_excluded(&self, reference: &Reference, ids: &mut Vec<DefinitionId>) {
        if reference.naming == Naming::Label {
            ids.retain(|&id| reference.may_mean(self.at(id).1));
        }
    }

    /// Where paths are written with `::`, a module and a function can share a name. Only a call
    /// certainly means the function.
    pub(super) fn may_be_module(&self, file: FileId, reference: &Reference) -> bool {
        self.file(file).language.spec().separator == "::" && reference.usage != Usage::Call
    }

    fn resolve_reference(&self, file: FileId, reference: &Reference) -> Option<Entity> {
        match reference.receiver.as_str() {
            Reference::UNKNOWN_RECEIVER => None,
            Reference::SELF_RECEIVER => self.member_of_enclosing_type(file, reference),
            "" => {
                if self.file(file).language.spec().implicit_self
                    && let Some(member) = self.member_of_enclosing_type(file, reference)
                {
                    return Some(member);
                }
                self.resolve_name(file, &reference.name, Some(reference.line), MAX_DEPTH)
            }
            receiver => {
                let receiver = self.resolve_dotted_name(file, receiver, MAX_DEPTH)?;
                self.member_of(&receiver, &reference.name, MAX_DEPTH)
            }
        }
    }

    /// Looks in the types around the reference, innermost first.
    fn member_of_enclosing_type(&self, file: FileId, reference: &Reference) -> Option<Entity> {
        let definitions = &self.file(file).outline.definitions;
        let mut end = definitions.partition_point(|it| it.lines.first <= reference.line);
        while let Some(definition) = definitions[..end].last() {
            // Before one that has ended, only those around it can reach the line.
            if !definition.lines.contains(reference.line) {
                end = definition.parent? as usize + 1;
                continue;
            }
            end -= 1;
            let type_name = match definition.kind {
                Kind::Method => definition.owner(),
                Kind::Class | Kind::Interface => definition.qualified.as_str(),
                _ => continue,
            };
            let members = self.type_members(file, type_name, &reference.name, MAX_DEPTH);
            if !members.is_empty() {
                return Some(Entity::Definitions(members));
            }
        }
        None
    }

    /// Tests that stand beside the file's real code do not count. The result is kept until an edit outdates it.
    pub fn uses(&self, path: &RelPath) -> Uses {
        let Some(id) = self.file_at(path) else {
            return Uses::new();
        };
        let kept = self.file(id).uses.get_or_init(|| {
            self.unsaved_files.fetch_add(1, Ordering::Relaxed);
            let (used, lookups) = Lookups::of(|| self.find_uses(id));
            KeptUses {
                serialized: postcard::to_stdvec(&used).unwrap_or_default().into(),
                lookups,
            }
        });
        postcard::from_bytes(&kept.serialized).unwrap_or_default()
    }

    fn find_uses(&self, file_id: FileId) -> Uses {
        let mut used = Uses::new();
        let file = self.file(file_id);
        let mut targets = self.reference_targets(file);
        for entity in self.imported_entities(file_id) {
            match entity {
                Entity::Definitions(ids) | Entity::DefinitionsAndModule(ids, _) => {
                    targets.extend(ids);
                }
                // Importing a folder or a namespace does not say which of its files is used.
                Entity::Module(module) => {
                    if let [only] = module.files[..]
                        && file.language.spec().scope != Scope::Folder
                    {
                        used.entry(self.file(only).path.clone()).or_default();
                    }
                }
            }
        }
        for target in targets {
            let (target_path, definition) = self.at(target);
            let name = top_level_name(file, definition);
            used.entry(target_path.clone())
                .or_default()
                .insert(name.into());
        }
        used.remove(&file.path);
        used
    }

    /// What the file imports outside its tests.
    fn imported_entities(&self, file_id: FileId) -> Vec<Entity> {
        let file = self.file(file_id);
        let mut entities = Vec::new();
        for (index, import) in file.outline.imports.iter().enumerate() {
            let is_in_test = file.language.has(Quirk::InlineTests)
                && file
                    .outline
                    .at(import.line)
                    .is_some_and(|definition| definition.is_test);
            if !is_in_test && let Some(entity) = self.resolve_import(file_id, index, MAX_DEPTH) {
                entities.push(entity);
            }
        }
        entities
    }

    /// What the file refers to outside its tests.
    fn reference_targets(&self, file: &File) -> Vec<DefinitionId> {
        let tests: Vec<Lines> = file
            .outline
            .definitions
            .iter()
            .filter(|definition| definition.is_test && definition.parent.is_none())
            .map(|definition| definition.lines)
            .collect();
        let mut seen = FxHashSet::default();
        let mut targets = Vec::new();
        for reference in file.outline.references.iter() {
            if !reference.is_dependency()
                || tests.iter().any(|lines| lines.contains(reference.line))
            {
                continue;
            }
            let is_new = seen.insert((&reference.name, &reference.receiver, reference.naming));
            if is_new {
                targets.extend(self.named_targets(&file.path, reference));
            }
        }
        targets
    }
}

/// The name by which `user` is said to use a definition: `Client` for `Client.fetch`.
fn top_level_name<'a>(user: &File, definition: &'a Definition) -> &'a str {
    if user.language.has(Quirk::ReopenedModules) {
        return definition.name();
    }
    let qualified = definition.qualified.as_str();
    qualified.split_once('.').map_or(qualified, |(top, _)| top)
}
