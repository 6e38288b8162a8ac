//! Where a path misleads: a `test/` package that the program imports, and a `vendor/` folder that is the project's own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Entry, Project, Role, Source, role};
use crate::base::RelPath;
use crate::manifest::Manifest;

/// What only a copy of another project has, as the start of a file's name.
const COPY_MARKS: &[&str] = &[
    "license",
    "licence",
    "copying",
    "modules.txt",
    "vendor.txt",
    "autoload.",
    "installed.json",
    ".cargo-checksum",
];
/// What the header of a copied file says, and the project's own seldom does.
const COPY_NOTICES: &[&str] = &["copyright", "license", "vendored", "copied from"];
const NOTICE_BYTES: usize = 600;
/// A folder is judged by this many of its files.
const MAX_SAMPLED_FILES: usize = 20;
const ASSET_FOLDERS: &[&str] = &["static", "assets", "public", "wwwroot", "media"];
/// The code in these serves the project's developers, so what it imports is not part of the program.
const TOOLING_FOLDERS: &[&str] = &["tools", "scripts", "script", "hack", "ci", "xtask"];

/// Kept beside a project, so that an edit costs only a look at the few files that matter here.
#[derive(Clone, Default)]
pub struct RoleCorrections {
    /// The program's files that import something with a name like a test's.
    importers: BTreeSet<RelPath>,
    /// Each folder that is or was named like one of vendored code.
    vendor_folders: BTreeSet<RelPath>,
    /// The folders of the files that look like tests, and that the program imports.
    imported_folders: BTreeSet<RelPath>,
    /// The roles that differ from those which the paths tell.
    corrected: BTreeMap<RelPath, Role>,
}

impl RoleCorrections {
    /// Sets the entries in `project`, and then corrects the roles of its sources.
    pub fn apply(
        &mut self,
        project: &mut Project,
        entries: impl IntoIterator<Item = (RelPath, Option<Entry>)>,
    ) {
        let mark = project.reach.now();
        let entries = Vec::from_iter(entries);
        let mut touches_importer = false;
        for (path, entry) in &entries {
            touches_importer |= self.importers.remove(path);
            if matches!(entry, Some(Entry::Source(source)) if is_importer(source)) {
                self.importers.insert(path.clone());
            }
        }
        project.set_all(entries.into_iter().map(|(path, mut entry)| {
            if let Some(Entry::Source(source)) = &mut entry {
                self.note(source);
            }
            (path, entry)
        }));
        let reached = project.reach.since(mark);
        if touches_importer || reached.is_none_or(|paths| paths.iter().any(|it| self.rests_on(it)))
        {
            self.correct(project);
        }
    }

    fn rests_on(&self, path: &RelPath) -> bool {
        self.importers.contains(path)
            || self.imported_folders.contains(path.folder_str())
            || Manifest::rank(path.name()).is_some()
            || self.vendor_folders.iter().any(|it| path.is_within(it))
    }

    fn note(&mut self, source: &mut Arc<Source>) {
        if source.role == Role::Vendored {
            self.vendor_folders
                .extend(role::vendor_folder(&source.path));
        }
        // A correction most likely still holds, and a change of role outdates the components.
        if matches!(source.role, Role::Test | Role::Vendored)
            && let Some(&role) = self.corrected.get(&source.path)
        {
            Arc::make_mut(source).role = role;
        }
    }

    fn correct(&mut self, project: &mut Project) {
        let mut corrected = BTreeMap::new();
        for folder in &self.vendor_folders {
            if is_own_folder(project, folder) {
                let sources = project.sources_in(folder);
                let vendored = sources.filter(|source| role_by_path(source) == Role::Vendored);
                corrected.extend(vendored.map(|source| {
                    let role = Role::of_own(&source.path, source.outline().is_some());
                    (source.path.clone(), role)
                }));
            }
        }
        self.imported_folders.clear();
        for path in imported_by_program(project, &self.importers, &mut self.imported_folders) {
            corrected.insert(path.clone(), Role::Code);
        }

        for path in self.corrected.keys() {
            if !corrected.contains_key(path)
                && let Some(role) = project.source(path.as_str()).map(role_by_path)
            {
                project.set_role(path, role);
            }
        }
        for (path, &role) in &corrected {
            project.set_role(path, role);
        }
        self.corrected = corrected;
    }
}

/// The role that a source has before any correction.
fn role_by_path(source: &Source) -> Role {
    match source.role {
        Role::Document | Role::Generated => source.role,
        _ => Role::of(&source.path, source.outline().is_some()),
    }
}

fn is_importer(source: &Source) -> bool {
    source.role == Role::Code && source.imports_test_name && !is_tooling(&source.path)
}

/// Build scripts, the settings of test runners, and helpers such as `test-utils`.
fn is_tooling(path: &RelPath) -> bool {
    let is_tool_folder = |name: &str| name.starts_with('.') || TOOLING_FOLDERS.contains(&name);
    let stem = path.stem().to_ascii_lowercase();
    let has_second_extension = stem.contains('.');
    let is_settings = ["config", "conf", "setup", "stories"]
        .iter()
        .any(|word| has_second_extension && stem.split('.').any(|part| part == *word));
    // A file that is called just `test` is a command of the program.
    let is_test_helper = stem.contains("test") && stem != "test";
    path.folder_str().split('/').any(is_tool_folder)
        || is_settings
        || is_test_helper
        || matches!(stem.as_str(), "setup" | "noxfile")
}

/// The files that look like tests, and that `importers` use, directly or through each other. The folders
/// of those, and of the real tests that were met on the way, are added to `folders_seen`.
fn imported_by_program<'a>(
    project: &'a Project,
    importers: &'a BTreeSet<RelPath>,
    folders_seen: &mut BTreeSet<RelPath>,
) -> BTreeSet<&'a RelPath> {
    let mut found = BTreeSet::new();
    let mut seen = FxHashSet::default();
    let mut pending: Vec<&RelPath> = importers.iter().collect();
    while let Some(user) = pending.pop() {
        for used in project.resolver().uses(user).keys() {
            let Some(source) = project.source(used.as_str()) else {
                continue;
            };
            if !seen.insert(&source.path) || Role::of(used, true) != Role::Test {
                continue;
            }
            folders_seen.insert(used.folder());
            if role_by_path(source) == Role::Test && !holds_tests(source) {
                found.insert(&source.path);
                pending.push(&source.path);
            }
        }
    }
    // A package with no test in it is the program's as a whole.
    let folders: BTreeSet<RelPath> = found.iter().map(|path| path.folder()).collect();
    for folder in &folders {
        if !code_directly_in(project, folder).any(|source| role::is_test_name(&source.path)) {
            let files = code_directly_in(project, folder);
            let files = files.filter(|source| role_by_path(source) == Role::Test);
            found.extend(files.map(|source| &source.path));
        }
    }
    found
}

fn holds_tests(source: &Source) -> bool {
    role::is_test_name(&source.path) && source.symbols().any(|symbol| symbol.definition.is_test)
}

fn code_directly_in<'a>(
    project: &'a Project,
    folder: &RelPath,
) -> impl Iterator<Item = &'a Source> {
    project
        .sources_in(folder)
        .filter(|source| source.outline().is_some() && source.path.folder_str() == folder.as_str())
}

/// Whether a folder with a name such as `vendor` holds the project's own code: about vendors, or for their services.
fn is_own_folder(project: &Project, folder: &RelPath) -> bool {
    let is_asset = folder.parts().any(|part| ASSET_FOLDERS.contains(&part));
    if is_asset || project.sources_in(folder).any(is_mark_of_a_copy) {
        return false;
    }
    let files: Vec<&Source> = code_directly_in(project, folder)
        .take(MAX_SAMPLED_FILES)
        .collect();
    if files
        .iter()
        .any(|source| is_about_vendors(source) || uses_own_code(project, source))
    {
        return true;
    }
    // Package managers put their copies beside the manifest.
    let is_beside_manifest = folder.folder().is_root() || has_manifest(project, &folder.folder());
    folder.name() == "vendor"
        && !is_beside_manifest
        && !project
            .sources_in(folder)
            .take(MAX_SAMPLED_FILES)
            .any(|source| has_copy_notice(project, source))
}

fn is_mark_of_a_copy(source: &Source) -> bool {
    let name = source.path.name().to_ascii_lowercase();
    let is_own_code = source.outline().is_some() && name.starts_with("licen");
    !is_own_code && COPY_MARKS.iter().any(|mark| name.starts_with(mark))
}

fn is_about_vendors(source: &Source) -> bool {
    let says_vendor = |name: &str| {
        let name = name.to_ascii_lowercase();
        name.contains("vendor") && !name.contains("vendored")
    };
    let mut top_level = source
        .symbols()
        .filter(|symbol| symbol.definition.parent.is_none());
    says_vendor(source.path.stem()) || top_level.any(|symbol| says_vendor(symbol.definition.name()))
}

/// A library knows nothing of the project that copied it.
fn uses_own_code(project: &Project, source: &Source) -> bool {
    let uses = project.resolver().uses(&source.path);
    uses.iter().any(|(path, names)| {
        let used = project.source(path.as_str());
        !names.is_empty() && used.is_some_and(|used| role_by_path(used) == Role::Code)
    })
}

fn has_manifest(project: &Project, folder: &RelPath) -> bool {
    project.sources_in(folder).any(|source| {
        source.path.folder_str() == folder.as_str() && Manifest::rank(source.path.name()).is_some()
    })
}

fn has_copy_notice(project: &Project, source: &Source) -> bool {
    let Some(text) = project.text(source) else {
        return false;
    };
    let header = text[..text.floor_char_boundary(NOTICE_BYTES)].to_ascii_lowercase();
    COPY_NOTICES.iter().any(|notice| header.contains(notice))
}
