//! Whether a type or a module still has a member.

use std::sync::Arc;

use super::Judge;
use crate::base::{RelPath, lock};
use crate::code::Kind;
use crate::drift::vocabulary::{Key, Standing};
use crate::model::{Source, Symbol};

impl<'a> Judge<'a> {
    /// Whether the type or module that `qualifier` ends with may have `name`. `None` if it is not the project's, or
    /// is a value, whose type is not known.
    pub(super) fn is_member(&self, qualifier: &str, name: &str) -> Option<bool> {
        let owner = last_name(qualifier);
        if owner.is_empty() || self.is_value(owner) || self.homes(owner).is_empty() {
            return None;
        }
        let key = Key::word(name);
        let mut owners = vec![owner];
        let mut next = 0;
        while let Some(&owner) = owners.get(next) {
            next += 1;
            let homes = self.homes(owner);
            let mut named = self.project.symbols_named(name);
            // A base from a library may have any member, and a method may stand apart from its type.
            if homes.is_empty() || named.any(|symbol| last_name(symbol.definition.owner()) == owner)
            {
                return Some(true);
            }
            for source in homes
                .iter()
                .filter_map(|path| self.project.source(path.as_str()))
            {
                let Some(outline) = source.outline() else {
                    continue;
                };
                let mut imports = outline.imports.iter();
                let imports_all = imports.any(|import| import.name.as_deref() == Some("*"));
                if self.source_has(source, key) || (imports_all && self.has(key)) {
                    return Some(true);
                }
                for base in outline.named(owner).iter().flat_map(|it| &it.bases) {
                    if self.has(key) && !owners.contains(&base.as_str()) {
                        owners.push(base);
                    }
                }
            }
        }
        Some(false)
    }

    /// Whether `path` held, or holds, the type or module that `qualifier` ends with.
    pub(super) fn is_home(&self, qualifier: &str, path: &RelPath) -> bool {
        let owner = last_name(qualifier);
        path.stem() == owner
            || path.folder().name() == owner
            || self
                .types(owner)
                .any(|home| home.path.name() == path.name())
    }

    /// Whether a variable at the top of a file has this name, and so hides a module's.
    pub(super) fn is_value(&self, name: &str) -> bool {
        let is_variable = |symbol: Symbol| {
            symbol.definition.kind == Kind::Constant && symbol.definition.parent.is_none()
        };
        let mut symbols = self.project.symbols_named(name).filter(is_own);
        name.starts_with(char::is_lowercase) && symbols.any(is_variable)
    }

    /// The files of the types and modules of this name.
    fn homes(&self, name: &str) -> Arc<[RelPath]> {
        if let Some(known) = lock(&self.today.homes).get(name) {
            return Arc::clone(known);
        }
        let mut modules = Vec::from_iter(self.files_by_part(name));
        modules.retain(|path| self.project.source(path.as_str()).is_some());
        let all = self.types(name).map(|source| &source.path).chain(modules);
        let own = all.filter(|path| Standing::of(path) == Standing::Defines);
        let homes: Arc<[RelPath]> = own.cloned().collect();
        lock(&self.today.homes).insert(name.to_owned(), Arc::clone(&homes));
        homes
    }

    fn types(&self, name: &str) -> impl Iterator<Item = &'a Source> + use<'a> {
        let symbols = self.project.symbols_named(name);
        symbols
            .filter(|symbol| symbol.definition.kind != Kind::Field)
            .map(|symbol| symbol.source)
    }
}

/// Whether it is the project's, and not made up for a test or an example.
pub fn is_own(symbol: &Symbol) -> bool {
    Standing::of(&symbol.source.path).is_traced()
}

fn last_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or_default()
}
