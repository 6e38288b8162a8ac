//! Leads from imports to files, and from references to definitions. What it finds is sure; it never guesses by name.

mod files;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::languages::Packages;
use super::spec::Scope;
use super::{Definition, Kind, Language, Outline, Quirk, Reference, Usage, Visibility};
use crate::base::RelPath;

/// How many re-exports or base types are followed.
const DEPTH: u8 = 5;
/// A name that this many files define is too common to find through the project's one scope.
const MOST_NAMESAKES: usize = 300;

/// Where an import leads.
#[derive(Clone, Debug, PartialEq)]
pub enum Resolution {
    Files(Vec<u32>),
    /// Another package, by its name.
    External(String),
    /// The language's own library, or nothing that could be found.
    Unknown,
}

pub struct File {
    pub path: RelPath,
    pub language: Language,
    pub outline: Arc<Outline>,
    imports: OnceLock<Vec<Resolution>>,
}

/// A definition: the index of its file, and its own in that file's outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(u32, u32);

#[derive(Clone)]
enum Entity {
    /// Its files, and its name as seen from the file that asks.
    Module(Vec<u32>, Option<(u32, String)>),
    Definitions(Vec<Place>),
    /// What a package offers under the name of one of its modules, and that module.
    BesideModule(Vec<Place>, Box<Entity>),
}

impl Entity {
    fn places(self) -> Option<Vec<Place>> {
        match self {
            Self::Definitions(places) | Self::BesideModule(places, _) => Some(places),
            Self::Module(..) => None,
        }
    }
}

pub struct Resolver {
    /// By path.
    files: Vec<File>,
    by_path: FxHashMap<RelPath, u32>,
    by_file_name: FxHashMap<SmolStr, Vec<u32>>,
    /// By the bare name of its folder, each file that makes that a module.
    folder_modules: FxHashMap<SmolStr, Vec<u32>>,
    by_namespace: FxHashMap<SmolStr, Vec<u32>>,
    by_name: FxHashMap<SmolStr, Vec<Place>>,
    /// Holds at least the names that are imported under another name, extended, instantiated, or end a module's path.
    passed_on: OnceLock<FxHashSet<SmolStr>>,
    pub(super) packages: Packages,
}

impl Resolver {
    /// Whether `new` wants this file's text.
    pub fn reads(path: &RelPath) -> bool {
        Packages::reads(path)
    }

    /// `files` are sorted by path.
    pub fn new(
        files: impl Iterator<Item = (RelPath, Language, Arc<Outline>)>,
        manifests: &[(RelPath, Arc<str>)],
    ) -> Self {
        let files: Vec<File> = files
            .map(|(path, language, outline)| File {
                path,
                language,
                outline,
                imports: OnceLock::new(),
            })
            .collect();
        let (by_path, by_file_name, folder_modules, by_namespace, by_name) = Default::default();
        let mut resolver = Self {
            files: Vec::new(),
            by_path,
            by_file_name,
            folder_modules,
            by_namespace,
            by_name,
            passed_on: OnceLock::new(),
            packages: Packages::new(manifests),
        };
        resolver.by_name.reserve(
            files
                .iter()
                .map(|it| it.outline.definitions.len())
                .sum::<usize>()
                / 2,
        );
        for (id, file) in (0..).zip(&files) {
            resolver.by_path.insert(file.path.clone(), id);
            resolver
                .by_file_name
                .entry(file.path.name().into())
                .or_default()
                .push(id);
            if file.language.spec().folder_module == Some(file.path.name()) {
                resolver
                    .folder_modules
                    .entry(file.path.folder().name().into())
                    .or_default()
                    .push(id);
            }
            if let Some(namespace) = &file.outline.namespace {
                resolver
                    .by_namespace
                    .entry(namespace.clone())
                    .or_default()
                    .push(id);
            }
            for (index, definition) in (0..).zip(&file.outline.definitions) {
                resolver
                    .by_name
                    .entry(definition.name().into())
                    .or_default()
                    .push(Place(id, index));
            }
        }
        Self { files, ..resolver }
    }

    /// Takes a file's new outline, which has the same language and namespace as its old one.
    pub fn update(&mut self, path: &RelPath, outline: Arc<Outline>) {
        let Some(&id) = self.by_path.get(path) else {
            return;
        };
        let old = std::mem::replace(&mut self.files[id as usize].outline, outline.clone());
        if old.dependency_key == outline.dependency_key {
            return;
        }
        self.passed_on
            .get_mut()
            .into_iter()
            .for_each(|names| names.extend(passed_on(&outline).map(SmolStr::from)));
        for name in old.definitions.iter().map(Definition::name) {
            let Some(places) = self.by_name.get_mut(name) else {
                continue;
            };
            places.retain(|place| place.0 != id);
            if places.is_empty() {
                self.by_name.remove(name);
            }
        }
        for (index, definition) in (0..).zip(&outline.definitions) {
            let places = self.by_name.entry(definition.name().into()).or_default();
            places.insert(
                places.partition_point(|it| *it < Place(id, index)),
                Place(id, index),
            );
        }
        // An import of a namespace may name a type in it, so where it leads depends on the names that exist.
        for file in &mut self.files {
            if file.path == *path || file.language.spec().scope == Scope::Namespace {
                file.imports.take();
            }
        }
    }

    pub fn at(&self, Place(file, index): Place) -> (&RelPath, &Definition) {
        let file = &self.files[file as usize];
        (&file.path, &file.outline.definitions[index as usize])
    }

    /// Every definition with this bare name, by path.
    pub fn named(&self, name: &str) -> &[Place] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether what this name means can matter to a file that does not mention it.
    pub fn is_passed_on(&self, name: &str) -> bool {
        let all = || {
            self.files
                .iter()
                .flat_map(|it| passed_on(&it.outline))
                .map(SmolStr::from)
                .collect()
        };
        self.passed_on.get_or_init(all).contains(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(SmolStr::as_str)
    }

    /// The definitions that a reference in `path` surely means; none if that is not known.
    pub fn targets(&self, path: &RelPath, reference: &Reference) -> Vec<Place> {
        let Some(&file) = self.by_path.get(path).filter(|_| {
            self.by_name.contains_key(&reference.name) || reference.receiver.is_empty()
        }) else {
            return Vec::new();
        };
        let own = &self.files[file as usize];
        let own_type = || {
            let around = own
                .outline
                .definitions
                .iter()
                .rev()
                .filter(|it| it.lines.contains(reference.line));
            let name = around.filter_map(|it| match it.kind {
                Kind::Method => Some(it.owner()),
                Kind::Class | Kind::Interface => Some(it.qualified.as_str()),
                _ => None,
            });
            name.map(|name| self.member(file, name, &reference.name, DEPTH))
                .find(|found| !found.is_empty())
        };
        let entity = match reference.receiver.as_str() {
            "?" => None,
            "self" => own_type().map(Entity::Definitions),
            "" => {
                let member = own.language.spec().implicit_self.then(own_type).flatten();
                member
                    .map(Entity::Definitions)
                    .or_else(|| self.lookup(file, &reference.name, Some(reference.line), DEPTH))
            }
            receiver => self
                .follow(file, receiver, DEPTH)
                .and_then(|it| self.inside(&it, &reference.name, DEPTH)),
        };
        // Where modules are written with `::`, a module and a function of one name stand side by side.
        let may_be_module = own.language.spec().separator == "::" && reference.usage != Usage::Call;
        let entity = entity.filter(|it| !(may_be_module && matches!(it, Entity::BesideModule(..))));
        entity.and_then(Entity::places).unwrap_or_default()
    }

    /// The other files that `path` uses, each with the top-level names used from it.
    pub fn uses(&self, path: &RelPath) -> BTreeMap<RelPath, BTreeSet<SmolStr>> {
        let mut used: BTreeMap<RelPath, BTreeSet<SmolStr>> = BTreeMap::new();
        let Some(&id) = self.by_path.get(path) else {
            return used;
        };
        let file = &self.files[id as usize];
        let mut entities = Vec::new();
        for (index, import) in file.outline.imports.iter().enumerate() {
            let is_test = file.language.has(Quirk::InlineTests)
                && file.outline.at(import.line).is_some_and(|it| it.is_test);
            entities.extend(self.imported(id, index, DEPTH).filter(|_| !is_test));
        }
        let tests: Vec<_> = file
            .outline
            .definitions
            .iter()
            .filter(|it| it.is_test && it.parent.is_none())
            .map(|it| it.lines)
            .collect();
        let mut seen = FxHashSet::default();
        for reference in file
            .outline
            .references
            .iter()
            .filter(|it| !matches!(it.receiver.as_str(), "?" | "self"))
        {
            if !tests.iter().any(|lines| lines.contains(reference.line))
                && seen.insert((&reference.name, &reference.receiver))
            {
                entities.push(Entity::Definitions(self.targets(path, reference)));
            }
        }
        for entity in entities {
            match entity {
                Entity::Module(files, _)
                    if files.len() == 1 && file.language.spec().scope != Scope::Folder =>
                {
                    used.entry(self.files[files[0] as usize].path.clone())
                        .or_default();
                }
                Entity::Module(..) => {}
                Entity::Definitions(places) | Entity::BesideModule(places, _) => {
                    for (target, definition) in places.into_iter().map(|place| self.at(place)) {
                        let top = definition
                            .qualified
                            .split('.')
                            .next()
                            .filter(|_| !file.language.has(Quirk::ReopenedModules));
                        used.entry(target.clone())
                            .or_default()
                            .insert(top.unwrap_or(definition.name()).into());
                    }
                }
            }
        }
        used.remove(path);
        used
    }

    /// The other package that `path` means by `module`, if it is not the project's own.
    pub fn external(&self, path: &RelPath, module: &str) -> Option<String> {
        let file = &self.files[*self.by_path.get(path)? as usize];
        match (file.language.spec().locate)(self, file, module) {
            Resolution::External(name) => Some(name),
            _ => None,
        }
    }

    fn resolutions(&self, file: u32) -> &[Resolution] {
        let file = &self.files[file as usize];
        file.imports.get_or_init(|| {
            file.outline
                .imports
                .iter()
                .map(|it| (file.language.spec().locate)(self, file, &it.module))
                .collect()
        })
    }

    fn module(&self, from: u32, name: String) -> Option<Entity> {
        let file = &self.files[from as usize];
        match (file.language.spec().locate)(self, file, &name) {
            Resolution::Files(files) => Some(Entity::Module(files, Some((from, name)))),
            _ => None,
        }
    }

    fn imported(&self, file: u32, index: usize, depth: u8) -> Option<Entity> {
        let import = self.files[file as usize].outline.imports.get(index)?;
        let files = match self.resolutions(file).get(index)? {
            Resolution::Files(files) => files.clone(),
            Resolution::Unknown if import.name.is_some() => Vec::new(),
            _ => return None,
        };
        let module = Entity::Module(files, Some((file, import.module.to_string())));
        match import.name.as_deref() {
            None | Some("*") => Some(module),
            Some("default") => self
                .inside(&module, import.local_name(), depth)
                .or(Some(module)),
            Some(name) => self.inside(&module, name, depth).or(Some(module)
                .filter(|_| self.files[file as usize].language.spec().scope == Scope::File)),
        }
    }

    /// What a dotted name means in a file.
    fn follow(&self, file: u32, dotted: &str, depth: u8) -> Option<Entity> {
        let mut parts = dotted.split('.');
        let first = parts.next()?;
        let separator = self.files[file as usize].language.spec().separator;
        let stepwise = self
            .lookup(file, first, None, depth)
            .and_then(|start| parts.try_fold(start, |at, part| self.inside(&at, part, depth)));
        let is_path = separator == "::" || (!separator.is_empty() && dotted.contains('.'));
        stepwise.or_else(|| is_path.then(|| self.module(file, dotted.replace('.', separator)))?)
    }

    fn in_file(&self, file: u32, name: &str) -> &[Place] {
        let all = self.named(name);
        &all[all.partition_point(|it| it.0 < file)..all.partition_point(|it| it.0 <= file)]
    }

    /// Whether a definition can be named without a type before it.
    fn is_free(&self, place: Place) -> bool {
        let (file, definition) = (&self.files[place.0 as usize], self.at(place).1);
        let parent = definition
            .parent
            .and_then(|index| file.outline.definitions.get(index as usize));
        let is_enumerator =
            file.language.has(Quirk::BareEnumerators) && definition.kind == Kind::Constant;
        !matches!(definition.kind, Kind::Method | Kind::Extension)
            && (parent.is_none_or(|it| it.kind == Kind::Module) || is_enumerator)
    }

    /// What a bare name means in a file; with `line`, also what is defined around that line.
    fn lookup(&self, id: u32, name: &str, line: Option<u32>, depth: u8) -> Option<Entity> {
        let file = &self.files[id as usize];
        let is_around = |place: Place| {
            let definition = self.at(place).1;
            let parent = definition
                .parent
                .and_then(|index| file.outline.definitions.get(index as usize));
            definition.kind.is_type()
                || (definition.kind != Kind::Method
                    && parent.zip(line).is_some_and(|(it, line)| {
                        it.lines.contains(line) && (it.kind.is_callable() || definition.is_value())
                    }))
        };
        let own = self
            .in_file(id, name)
            .iter()
            .copied()
            .filter(|&it| (self.is_free(it) || is_around(it)) && !self.at(it).1.is_declaration);
        let imports = || file.outline.imports.iter().enumerate();
        let by_name = || {
            imports()
                .filter(|(_, it)| it.local_name() == name)
                .find_map(|(index, _)| self.imported(id, index, depth))
        };
        let is_imported = || imports().any(|(_, it)| it.local_name() == name);
        let by_wildcard = || {
            let mut wildcards = imports().filter(|(_, it)| it.name.as_deref() == Some("*"));
            wildcards
                .find_map(|(index, _)| self.inside(&self.imported(id, index, depth)?, name, depth))
        };
        let is_known = self.by_name.contains_key(name);
        // In `find = find`, a field is given what was imported.
        let is_hidden = |place: &Place| {
            self.at(*place).1.kind == Kind::Field
                && !file.language.spec().implicit_self
                && is_imported()
        };
        definitions(own.filter(|it| !is_hidden(it)).collect())
            .or_else(by_name)
            .or_else(|| {
                (is_known && !is_imported())
                    .then(|| self.in_scope(file, name).or_else(by_wildcard))?
            })
    }

    /// Among the files that are in sight without an import.
    fn in_scope(&self, file: &File, name: &str) -> Option<Entity> {
        let (scope, all) = (file.language.spec().scope, self.named(name));
        if scope == Scope::File || all.len() > MOST_NAMESAKES {
            return None;
        }
        let visible = all.iter().copied().filter(|&place| {
            let (other, definition) = (&self.files[place.0 as usize], self.at(place).1);
            let is_near = match scope {
                Scope::Folder => other.path.folder_str() == file.path.folder_str(),
                Scope::Namespace => {
                    let (theirs, ours) = (
                        other.outline.namespace.as_deref().unwrap_or(""),
                        file.outline.namespace.as_deref().unwrap_or(""),
                    );
                    theirs == ours
                        || (file.language.has(Quirk::SeesOuterNamespaces)
                            && ours
                                .strip_prefix(theirs)
                                .is_some_and(|rest| rest.starts_with('.')))
                }
                _ if other.language.has(Quirk::Headers)
                    && !other.path.extension().starts_with('h')
                    && (!definition.kind.is_callable() || definition.kind == Kind::Macro) =>
                {
                    false
                }
                _ => {
                    definition.visibility != Visibility::Private
                        && !definition.is_declaration
                        && definition.kind != Kind::Module
                }
            };
            is_near && self.is_free(place) && other.language.family() == file.language.family()
        });
        let visible: Vec<Place> = visible.collect();
        // Of several versions, one for each platform, a file means those nearest to it.
        let shared = |place: &Place| {
            self.at(*place)
                .0
                .parts()
                .zip(file.path.parts())
                .take_while(|(a, b)| a == b)
                .count()
        };
        let nearest = visible.iter().map(shared).max()?;
        definitions(
            visible
                .into_iter()
                .filter(|place| shared(place) == nearest)
                .collect(),
        )
    }

    fn inside(&self, entity: &Entity, name: &str, depth: u8) -> Option<Entity> {
        let depth = depth.checked_sub(1)?;
        match entity {
            Entity::Definitions(places) => definitions(
                places
                    .iter()
                    .flat_map(|&it| self.member(it.0, &self.at(it).1.qualified, name, depth))
                    .collect(),
            )
            .or_else(|| self.method_of_instance(places, name, depth)),
            Entity::BesideModule(places, module) => self
                .inside(module, name, depth + 1)
                .or_else(|| self.inside(&Entity::Definitions(places.clone()), name, depth + 1)),
            Entity::Module(files, seen_as) => {
                let own = files
                    .iter()
                    .flat_map(|&file| self.in_file(file, name))
                    .copied()
                    .filter(|&it| self.is_free(it));
                let submodule = || {
                    let (from, module) = seen_as.as_ref()?;
                    let separator = Some(self.files[*from as usize].language.spec().separator)
                        .filter(|it| !it.is_empty())?;
                    let inner = self.module(
                        *from,
                        format!(
                            "{module}{}{name}",
                            if module.ends_with('.') { "" } else { separator }
                        ),
                    )?;
                    matches!(&inner, Entity::Module(found, _) if found != files).then_some(inner)
                };
                let reexported = || {
                    files.iter().take(3).find_map(|&file| {
                        let imports = self.files[file as usize]
                            .outline
                            .imports
                            .iter()
                            .enumerate()
                            .filter(|(_, it)| it.is_reexport);
                        imports.into_iter().find_map(|(index, import)| {
                            match import.name.as_deref() {
                                Some("*") if self.by_name.contains_key(name) => self.inside(
                                    &self.imported(file, index, depth)?,
                                    name,
                                    depth.min(3),
                                ),
                                _ => (import.local_name() == name)
                                    .then(|| self.imported(file, index, depth))?,
                            }
                        })
                    })
                };
                definitions(own.collect()).or_else(|| {
                    let Some(module) = submodule() else {
                        return reexported();
                    };
                    let offered = self
                        .by_name
                        .contains_key(name)
                        .then(reexported)
                        .flatten()
                        .and_then(Entity::places);
                    Some(match offered {
                        Some(places) => Entity::BesideModule(places, Box::new(module)),
                        None => module,
                    })
                })
            }
        }
    }

    /// A method of a variable that is set once. Its fields are left out: an instance may have its own values.
    fn method_of_instance(&self, variable: &[Place], name: &str, depth: u8) -> Option<Entity> {
        let &[place] = variable else { return None };
        let mut types = self
            .follow(place.0, self.at(place).1.instance_of.as_deref()?, depth)?
            .places()?;
        types.retain(|&it| self.at(it).1.kind.is_type());
        let members = types
            .into_iter()
            .flat_map(|it| self.member(it.0, &self.at(it).1.qualified, name, depth));
        definitions(
            members
                .filter(|&it| self.at(it).1.kind == Kind::Method)
                .collect(),
        )
    }

    /// The members called `name` of the type `owner` of `file`, its own or else inherited.
    fn member(&self, file: u32, owner: &str, name: &str, depth: u8) -> Vec<Place> {
        let is_member = |place: &Place| self.at(*place).1.owner() == owner;
        let own: Vec<Place> = self
            .in_file(file, name)
            .iter()
            .copied()
            .filter(is_member)
            .collect();
        let (here, all) = (&self.files[file as usize], self.named(name));
        if !own.is_empty() || all.is_empty() || depth == 0 {
            return own;
        }
        // Methods may be written in other files than their type, which is sure only if its name is unique or near.
        let bare = owner.rsplit('.').next().unwrap_or(owner);
        if here.language.spec().has_open_types && all.len() < MOST_NAMESAKES {
            let is_unique = self
                .named(bare)
                .iter()
                .filter(|&&it| self.at(it).1.kind.is_type())
                .count()
                == 1;
            let is_near = |place: &Place| {
                is_unique
                    || (!here.language.has(Quirk::FilesAreModules)
                        && self.at(*place).0.folder_str() == here.path.folder_str())
            };
            let elsewhere: Vec<Place> = all
                .iter()
                .copied()
                .filter(|it| is_member(it) && is_near(it))
                .collect();
            if !elsewhere.is_empty() {
                return elsewhere;
            }
        }
        let bases = self
            .in_file(file, bare)
            .iter()
            .flat_map(|&it| &self.at(it).1.bases)
            .filter(|base| *base != bare)
            .take(6);
        let mut inherited = bases
            .filter_map(|base| self.inside(&self.lookup(file, base, None, depth)?, name, depth));
        inherited.find_map(Entity::places).unwrap_or_default()
    }
}

fn passed_on(outline: &Outline) -> impl Iterator<Item = &str> {
    let renamed = outline
        .imports
        .iter()
        .filter(|it| it.alias.is_some())
        .filter_map(|it| it.name.as_deref());
    let modules = outline
        .imports
        .iter()
        .filter_map(|it| it.module.rsplit(['.', '/', ':', '\\']).next());
    let types = outline
        .definitions
        .iter()
        .flat_map(|it| it.bases.iter().chain(&it.instance_of));
    renamed
        .chain(modules)
        .chain(types.flat_map(|it| it.split('.')))
}

fn definitions(places: Vec<Place>) -> Option<Entity> {
    (!places.is_empty()).then_some(Entity::Definitions(places))
}
