//! A type whose members may stand in several places: `impl` blocks, extensions, partial classes, and
//! methods that name their type.

use super::{DefinitionId, FileId, MAX_DEPTH, Resolver};
use crate::base::words::bare_name;
use crate::code::spec::Scope;
use crate::code::{Kind, Quirk};

impl Resolver {
    /// A type's own members of this name, wherever they are written.
    pub fn members_named(&self, owner: DefinitionId, name: &str) -> Vec<DefinitionId> {
        let of = self.definition(owner);
        let candidates = self.named_near(owner, name);
        let is_member = |id: &DefinitionId| {
            let member = self.definition(*id);
            // A function inside another is not its member, though a method of an object in it is.
            let is_local = member.kind != Kind::Method && of.kind.is_callable();
            !is_local && self.means_type(id.file, member.owner(), owner)
        };
        candidates.iter().copied().filter(is_member).collect()
    }

    /// The definition of a type, and the blocks that add to it.
    pub(super) fn parts_of_type(&self, of: DefinitionId) -> Vec<DefinitionId> {
        let name = self.definition(of).name();
        let candidates = self.named_near(of, name);
        let is_part = |id: &DefinitionId| {
            let part = self.definition(*id);
            *id == of
                || (part.kind.holds_members() && self.means_type(id.file, &part.qualified, of))
        };
        candidates.iter().copied().filter(is_part).collect()
    }

    /// The definitions of this name in the files that can add to a type.
    fn named_near(&self, of: DefinitionId, name: &str) -> &[DefinitionId] {
        if self.is_open(of) {
            self.named(name)
        } else {
            self.named_in_file(of.file, name)
        }
    }

    fn is_open(&self, of: DefinitionId) -> bool {
        self.file(of.file).language.spec().has_open_types
    }

    /// Whether a type that is written as `qualified` in `file` is this one.
    fn means_type(&self, file: FileId, qualified: &str, of: DefinitionId) -> bool {
        let definition = self.definition(of);
        if file == of.file && definition.qualified == qualified {
            return true;
        }
        let name = definition.name();
        if !self.is_open(of) || bare_name(qualified) != name {
            return false;
        }
        let (here, there) = (self.file(of.file), self.file(file));
        if here.language.family() != there.language.family() {
            return false;
        }
        // A partial or reopened class has the same full name in each file.
        let is_same_name = definition.qualified == qualified
            && here.outline.namespace == there.outline.namespace
            && !here.language.has(Quirk::FilesAreModules)
            && here.language.spec().scope != Scope::Folder;
        let is_resolved_to_it = || {
            let entity = self.resolve_name(file, name, None, MAX_DEPTH);
            let meant = entity.and_then(|entity| entity.into_definitions());
            meant.is_some_and(|ids| ids == [of] || (file != of.file && ids.contains(&of)))
        };
        is_same_name || is_resolved_to_it()
    }
}
