//! Where imports lead.

use super::{DefinitionId, Entity, File, FileId, Module, Resolution, Resolver};
use crate::base::RelPath;
use crate::code::languages::shared::{self, ROOT_NAMESPACE};
use crate::code::lookups::Lookups;
use crate::code::spec::Scope;
use crate::code::{Import, Kind, Quirk};

impl Resolver {
    /// The third-party package that `path` means by `module`, unless that is the project's own.
    pub fn external(&self, path: &RelPath, module: &str) -> Option<String> {
        let file = self.file_at(path)?;
        match self.locate(file, module) {
            Resolution::External(package) => Some(package),
            _ => None,
        }
    }

    /// The file that `path` means by `module`, if that is one file of the project.
    pub fn module_file(&self, path: &RelPath, module: &str) -> Option<&RelPath> {
        match self.locate(self.file_at(path)?, module) {
            Resolution::Files(files) if files.len() == 1 => Some(&self.file(files[0]).path),
            _ => None,
        }
    }

    /// Asks the importing file's language where a module is.
    fn locate(&self, importer: FileId, module: &str) -> Resolution {
        let file = self.file(importer);
        (file.language.spec().locate)(self, file, module)
    }

    /// The module of the project that `importer` means by `name`.
    pub(super) fn resolve_module(&self, importer: FileId, name: String) -> Option<Module> {
        let name = match name.strip_prefix(ROOT_NAMESPACE) {
            Some(path) => path.trim_start_matches('.').to_owned(),
            None => name,
        };
        let Resolution::Files(files) = self.locate(importer, &name) else {
            return None;
        };
        Some(Module {
            files,
            importer,
            name,
        })
    }

    /// What the import at `index` of a file's outline brings in.
    pub(super) fn resolve_import(
        &self,
        importer: FileId,
        index: usize,
        depth: u8,
    ) -> Option<Entity> {
        let file = self.file(importer);
        let import = file.outline.imports.get(index)?;
        if import.is_own_export() {
            return self.exported_value(importer, import.name.as_deref()?, depth);
        }
        let files = match self.resolved_imports(importer).get(index)? {
            Resolution::Files(files) => files,
            Resolution::Standard => return None,
            _ => return self.import_without_file(importer, import, depth),
        };
        let module = Module {
            files: files.clone(),
            importer,
            name: import.module.to_string(),
        };
        if let Some(owner) = self.type_in_path(&module, depth) {
            return match import.name.as_deref() {
                None | Some("*") => Some(owner),
                Some(name) => self.member_of(&owner, name, depth),
            };
        }
        let name = match import.name.as_deref() {
            None | Some("*") => return Some(Entity::Module(module)),
            Some(shared::DEFAULT_EXPORT) => return Some(self.main_value(module, import, depth)),
            Some(name) => name,
        };
        let module = Entity::Module(module);
        match self.member_of(&module, name, depth) {
            Some(member) => Some(member),
            // Where a module is one file, importing even an unknown name uses that file.
            None if file.language.spec().scope == Scope::File => Some(module),
            None => None,
        }
    }

    /// The type that a module's path ends with, after the namespace: `Pool` in `import static a.b.Pool.open`.
    fn type_in_path(&self, module: &Module, depth: u8) -> Option<Entity> {
        let file = self.file(*module.files.first()?);
        if file.language.spec().scope != Scope::Namespace {
            return None;
        }
        let path = module
            .name
            .strip_prefix(file.outline.namespace.as_deref()?)?;
        let mut names = path.strip_prefix('.')?.split('.');
        let outermost = Entity::from_definitions(self.top_level_definitions(module, names.next()?));
        names.try_fold(outermost?, |owner, name| {
            self.member_of(&owner, name, depth)
        })
    }

    /// What a file exports, by the name that it has there. That may be a method of an object literal.
    fn exported_value(&self, file: FileId, name: &str, depth: u8) -> Option<Entity> {
        self.resolve_dotted_name(file, name, depth)
            .or_else(|| self.methods_without_owner(file, name))
    }

    /// What a default import or a `require` gives. If the module does not say, that is its definition of
    /// the importer's name, or else the module itself.
    fn main_value(&self, module: Module, import: &Import, depth: u8) -> Entity {
        let value = self.default_export(&module, depth).or_else(|| {
            let name = import.local_name();
            Entity::from_definitions(self.top_level_definitions(&module, name))
        });
        let is_type = |id: &DefinitionId| self.definition(*id).kind.is_type();
        match value {
            // The module's other exports may be properties of that value.
            Some(Entity::Definitions(ids)) if !ids.iter().any(is_type) => {
                Entity::DefinitionsAndModule(ids, module)
            }
            Some(value) => value,
            None => Entity::Module(module),
        }
    }

    /// Unlike any other name, the default is not passed on by a wildcard.
    fn default_export(&self, module: &Module, depth: u8) -> Option<Entity> {
        let &file = module.files.first()?;
        let index = self.file(file).outline.imports.iter().position(|import| {
            import.is_reexport && import.local_name() == shared::DEFAULT_EXPORT
        })?;
        self.resolve_import(file, index, depth.checked_sub(1)?)
    }

    /// An import from a module that has no file of its own: a package that is only a folder, a module
    /// inside a file, or one that another import names.
    fn import_without_file(&self, importer: FileId, import: &Import, depth: u8) -> Option<Entity> {
        if self.file(importer).language.has(Quirk::FilesAreModules) {
            return self.follow_path(importer, import, depth.checked_sub(1)?);
        }
        let package = Module {
            files: Vec::new(),
            importer,
            name: import.module.to_string(),
        };
        let name = import.name.as_deref()?;
        if import.module == ROOT_NAMESPACE {
            return self.root_member(importer, name);
        }
        self.submodule(&package, name).map(Entity::Module)
    }

    /// Goes by members from the longest start of the import's path that is a file, or else from its first name.
    fn follow_path(&self, importer: FileId, import: &Import, depth: u8) -> Option<Entity> {
        let separator = self.file(importer).language.spec().separator;
        let mut parts: Vec<&str> = import.module.split(separator).collect();
        let start = (1..parts.len()).rev().find_map(|length| {
            let module = self.resolve_module(importer, parts[..length].join(separator))?;
            Some((Entity::Module(module), length))
        });
        let (mut entity, length) = match start {
            Some(start) => start,
            None => (self.path_start(importer, import, parts[0], depth)?, 1),
        };
        if !import.is_wildcard() {
            parts.extend(import.name.as_deref());
        }
        for part in &parts[length..] {
            entity = self.member_of(&entity, part, depth)?;
        }
        Some(entity)
    }

    /// What the first name in the path of `import` means. Wildcards are not searched, since every
    /// import from a library would have to.
    fn path_start(&self, file: FileId, import: &Import, name: &str, depth: u8) -> Option<Entity> {
        let mut own = self.named_in_file(file, name).to_vec();
        own.retain(|&id| matches!(self.definition(id).kind, Kind::Module | Kind::Class));
        Entity::from_definitions(own).or_else(|| {
            let mut imports = self.file(file).outline.imports.iter();
            let index = imports.position(|other| other.local_name() == name && other != import)?;
            self.resolve_import(file, index, depth)
        })
    }

    /// The imported package that calls itself `name`, whatever its folder is called.
    pub(super) fn package_named(&self, importer: FileId, name: &str) -> Option<Entity> {
        if self.file(importer).language.spec().scope != Scope::Folder {
            return None;
        }
        let declares_name = |file: &File| file.outline.namespace.as_deref() == Some(name);
        let mut resolutions = self.resolved_imports(importer).iter();
        let index = resolutions.position(|resolution| match resolution {
            Resolution::Files(files) => files.iter().any(|&id| declares_name(self.file(id))),
            _ => false,
        })?;
        self.resolve_import(importer, index, 0)
    }

    pub(super) fn resolved_imports(&self, importer: FileId) -> &[Resolution] {
        let file = self.file(importer);
        let locate_all = || {
            let imports = file.outline.imports.iter();
            imports
                .map(|import| self.locate(importer, &import.module))
                .collect()
        };
        let (resolutions, lookups) = &**file
            .resolved_imports
            .get_or_init(|| Box::new(Lookups::of(locate_all)));
        file.path_key.imports().note_with(Some(lookups));
        resolutions
    }
}
