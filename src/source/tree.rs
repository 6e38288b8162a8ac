//! Lists the files of a project: those that git sees, less those that are never read.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use anyhow::{Result, ensure};
use rayon::slice::ParallelSliceMut;

use super::checkout::Checkout;
use super::exclusions;
use super::folders::{self, Entry, Folders};
use super::ignore_rules::{self, GITIGNORE, GitRules, OwnRules};
use super::load;
use super::omissions::{CLONE_DEPTH, Cause, Omission};
use super::parts::Parts;
use super::stamp::{Dependencies, Stamp};
use super::watch::Watcher;
use crate::base::{RelPath, limits, lock};
use crate::model::{Layout, LeftOut};

const ENVIRONMENT_MARK: &str = "pyvenv.cfg";
const CACHE_MARK: &str = "CACHEDIR.TAG";

/// Each file with its stamp, or each file or folder with the reason why it is not read. Sorted by path.
pub type Listing = Vec<(RelPath, Result<Stamp, LeftOut>)>;

pub struct Tree {
    pub listing: Listing,
    /// What is not even listed, by path.
    pub omissions: Vec<Omission>,
    /// The files of git's that the listing depends on, and that lie in no watched folder.
    pub dependencies: Dependencies,
}

pub fn list(
    root: &Path,
    layout: &Layout,
    watcher: Option<&Watcher>,
    cache_folder: Option<&Path>,
) -> Result<Tree> {
    let folders = Folders::load(root, cache_folder);
    let tree = walk(root, layout, watcher, &Parts::whole(), &folders)?;
    folders.save();
    Ok(tree)
}

/// Lists only what is among `parts`, just as a walk of the whole tree would.
pub fn list_parts(
    root: &Path,
    layout: &Layout,
    watcher: Option<&Watcher>,
    parts: &Parts,
) -> Result<Tree> {
    let mut tree = walk(root, layout, watcher, parts, &Folders::default())?;
    tree.listing.retain(|(path, _)| parts.contains(path));
    tree.omissions.retain(|it| parts.contains(&it.path));
    Ok(tree)
}

fn walk(
    root: &Path,
    layout: &Layout,
    watcher: Option<&Watcher>,
    parts: &Parts,
    folders: &Folders,
) -> Result<Tree> {
    let dependencies = Dependencies::default();
    let rules = GitRules::above(root, &dependencies);
    let walk = Walk {
        root,
        layout,
        watcher,
        parts,
        folders,
        own_rules: OwnRules::read(root, rules.ignores_case()),
        dependencies: &dependencies,
        found: Mutex::default(),
        files_seen: AtomicUsize::new(0),
    };
    walk.run(rules);
    ensure!(
        !walk.is_over_limit(),
        "the project has over {} files, which is the limit: list folders in .wikicignore, or name a part with --root",
        limits::FILES
    );
    let Found {
        mut listing,
        mut omissions,
    } = std::mem::take(&mut *walk.found());
    drop(walk);

    // Each folder's files come in order, which a stable sort gains from.
    listing.par_sort_by(|(a, _), (b, _)| a.cmp(b));
    // Two names that are not plain text may have one spelling.
    listing.dedup_by(|(a, _), (b, _)| a == b);
    omissions.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Tree {
        listing,
        omissions,
        dependencies,
    })
}

/// Whether a file of this name bears on which other files are listed.
pub fn is_rule_file(name: &str) -> bool {
    ignore_rules::is_rule_file(name) || name == ENVIRONMENT_MARK || name == CACHE_MARK
}

/// Whoever keeps the wiki or `raw/` out of git still wants them read, so each gets a walk of its own.
fn always_read_folders(layout: &Layout) -> impl Iterator<Item = &RelPath> {
    layout
        .document_folders
        .iter()
        .filter(|folder| folder.as_str() == "raw")
        .chain([&layout.wiki])
        .filter(|folder| !folder.is_root())
}

struct Walk<'a> {
    root: &'a Path,
    layout: &'a Layout,
    watcher: Option<&'a Watcher>,
    parts: &'a Parts,
    folders: &'a Folders,
    own_rules: OwnRules,
    dependencies: &'a Dependencies,
    found: Mutex<Found>,
    files_seen: AtomicUsize,
}

#[derive(Default)]
struct Found {
    listing: Listing,
    omissions: Vec<Omission>,
}

/// A folder that is to be entered.
struct Folder {
    path: RelPath,
    full_path: PathBuf,
    rules: GitRules,
    /// It is ignored, and entered only for the tracked files or the clones in it.
    is_ignored: bool,
}

impl Walk<'_> {
    fn run(&self, rules: GitRules) {
        let start = |path: &RelPath, rules| Folder {
            path: path.clone(),
            full_path: path.under(self.root),
            rules,
            is_ignored: false,
        };
        rayon::in_place_scope(|scope| {
            for path in always_read_folders(self.layout).filter(|it| self.parts.overlaps(it)) {
                let folder = start(path, rules.without_patterns());
                if fs::symlink_metadata(&folder.full_path).is_ok_and(|found| found.is_dir()) {
                    path.ancestors().for_each(|ancestor| self.watch(&ancestor));
                    scope.spawn(|scope| self.enter(folder, scope));
                }
            }
            self.enter(start(&RelPath::root(), rules), scope);
        });
    }

    fn enter<'s>(&'s self, mut folder: Folder, scope: &rayon::Scope<'s>) {
        self.watch(&folder.path);
        let entries = match self.folders.entries(&folder.path, &folder.full_path) {
            Ok(entries) => entries,
            Err(error) => return self.fail(folder.path, &error),
        };
        let has = |name: &str| entries.iter().any(|entry| entry.name == name);
        if has(".git") && !self.enter_repository(&mut folder) {
            return self.omit(folder.path, true, Cause::Worktree);
        }
        if has(GITIGNORE) && !folder.is_ignored {
            folder.rules.add_gitignore(&folder.full_path);
        }
        let open = folders::open(&folder.full_path, &entries);
        let mut full_path = folder.full_path.clone();
        for entry in &entries {
            if self.is_over_limit() {
                return;
            }
            full_path.as_mut_os_string().clear();
            full_path.extend([&*folder.full_path, Path::new(entry.name.as_str())]);
            if let Some(subfolder) = self.visit(&folder, open.as_ref(), entry, &full_path) {
                scope.spawn(|scope| self.enter(subfolder, scope));
            }
        }
    }

    /// Switches to the rules of the repository at `folder`. False if its files are those of another working tree.
    fn enter_repository(&self, folder: &mut Folder) -> bool {
        let is_start = folder.path.is_root()
            || always_read_folders(self.layout).any(|path| *path == folder.path);
        if is_start {
            return true;
        }
        let checkout = Checkout::at(&folder.full_path);
        if checkout.is_second_worktree_in(self.root) {
            return false;
        }
        let is_wanted = !folder.is_ignored
            || self.layout.settings.reads_clone(&folder.path)
            || folder.rules.tracks(&folder.full_path, self.dependencies);
        if is_wanted && checkout.is_repository() {
            folder.rules = GitRules::of(&checkout, self.dependencies);
            folder.is_ignored = false;
        }
        true
    }

    /// Returns the entry if it is a folder to enter.
    fn visit(
        &self,
        parent: &Folder,
        open_parent: Option<&fs::File>,
        entry: &Entry,
        full_path: &Path,
    ) -> Option<Folder> {
        let is_folder = entry.is_folder;
        let path = parent.path.child(&entry.name);
        if !self.parts.overlaps(&path) {
            return None;
        }
        if exclusions::is_passed_over(&entry.name, is_folder)
            || (is_folder && always_read_folders(self.layout).any(|folder| *folder == path))
        {
            return None;
        }
        if let Some(file) = self.own_rules.file_that_ignores(full_path, is_folder) {
            self.omit(path, is_folder, Cause::OwnRules(file));
            return None;
        }

        let is_ignored = parent.is_ignored || parent.rules.ignores(full_path, is_folder);
        if is_ignored && !self.is_seen_though_ignored(parent, &path, full_path, is_folder) {
            self.omit(path, is_folder, Cause::Git);
        } else if !entry.is_name_plain {
            self.skip(path, "its name is not plain UTF-8 text");
        } else if is_folder {
            return self.visit_folder(Folder {
                path,
                full_path: full_path.to_owned(),
                rules: parent.rules.clone(),
                is_ignored,
            });
        } else {
            self.visit_file(path, full_path, open_parent, entry);
        }
        None
    }

    fn is_seen_though_ignored(
        &self,
        parent: &Folder,
        path: &RelPath,
        full_path: &Path,
        is_folder: bool,
    ) -> bool {
        if parent.rules.tracks(full_path, self.dependencies) {
            return true;
        }
        is_folder
            && (parent.rules.tracks_any_below(full_path, self.dependencies)
                || self.may_lead_to_clone(path))
    }

    /// Whether `folder` is on the way to a clone that the settings ask for.
    fn may_lead_to_clone(&self, folder: &RelPath) -> bool {
        if exclusions::is_installed_folder(folder.name())
            || exclusions::is_tool_folder(folder.name())
        {
            return false;
        }
        self.layout.settings.clone_folders().any(|named| {
            let depth = folder.parts().count().saturating_sub(named.parts().count());
            named.is_within(folder) || (folder.is_within(&named) && depth <= CLONE_DEPTH)
        })
    }

    fn visit_folder(&self, mut folder: Folder) -> Option<Folder> {
        let path = &folder.path;
        if exclusions::is_secret_folder(path) {
            self.skip(folder.path, LeftOut::SECRET);
            return None;
        }
        if path.parts().count() > limits::FOLDER_DEPTH {
            self.skip(
                folder.path,
                "too deep: folders are nested over the limit of 64",
            );
            return None;
        }
        let is_installed = self.is_installed(&folder);
        if is_installed || self.is_tools_own(&folder) {
            if !folder
                .rules
                .tracks_any_below(&folder.full_path, self.dependencies)
            {
                if is_installed {
                    self.skip(folder.path, LeftOut::INSTALLED);
                } else {
                    self.omit(folder.path, true, Cause::Tool);
                }
                return None;
            }
            folder.is_ignored = true;
        }
        if self.is_hidden_among_notes(&folder.path) {
            self.omit(folder.path, true, Cause::Tool);
            return None;
        }
        Some(folder)
    }

    fn is_among_notes(&self, path: &RelPath) -> bool {
        let wiki = &self.layout.wiki;
        (!wiki.is_root() && path.is_within(wiki)) || self.layout.is_document(path)
    }

    /// Editors and sync tools keep old versions there. openwiki's claims are the exception.
    fn is_hidden_among_notes(&self, path: &RelPath) -> bool {
        let name = path.name();
        name.starts_with('.') && name != ".claims" && self.is_among_notes(&path.folder())
    }

    fn is_installed(&self, folder: &Folder) -> bool {
        let name = folder.path.name();
        // Among pages or documents, `Pods/` is a topic like any other.
        if self.is_among_notes(&folder.path) && name != "node_modules" {
            return false;
        }
        let may_be_environment = name.contains("env") || name.starts_with('.');
        exclusions::is_installed_folder(name)
            || (may_be_environment && folder.full_path.join(ENVIRONMENT_MARK).exists())
    }

    fn is_tools_own(&self, folder: &Folder) -> bool {
        let name = folder.path.name();
        exclusions::is_tool_folder(name)
            || (name.starts_with('.') && folder.full_path.join(CACHE_MARK).exists())
    }

    fn visit_file(
        &self,
        path: RelPath,
        full_path: &Path,
        folder: Option<&fs::File>,
        entry: &Entry,
    ) {
        if exclusions::is_secret_path(&path) {
            return self.skip(path, LeftOut::SECRET);
        }
        // Its stamp would tell nothing, and asking for one is much of a walk's cost.
        if let Some(reason) = load::left_out_by_name(self.layout, &path)
            && entry.is_regular_file
        {
            return self.list(path, Err(reason));
        }
        if let Some(stamp) = folder.and_then(|it| Stamp::of_file_in(it, &entry.name)) {
            return self.list(path, Ok(stamp));
        }
        match entry.metadata(full_path) {
            Ok(metadata) if metadata.is_symlink() => self.skip(path, LeftOut::LINK),
            Ok(metadata) if metadata.is_file() => {
                self.list(path, Ok(Stamp::of(full_path, &metadata)))
            }
            Ok(_) => self.skip(path, "not a regular file"),
            Err(error) => self.fail(path, &error),
        }
    }

    fn watch(&self, folder: &RelPath) {
        if let Some(watcher) = self.watcher {
            watcher.watch(&folder.under(self.root), folder);
        }
    }

    fn is_over_limit(&self) -> bool {
        self.files_seen.load(Ordering::Relaxed) > limits::FILES
    }

    fn list(&self, path: RelPath, state: Result<Stamp, LeftOut>) {
        self.files_seen.fetch_add(1, Ordering::Relaxed);
        self.found().listing.push((path, state));
    }

    fn skip(&self, path: RelPath, reason: &str) {
        self.list(path, Err(LeftOut::Skipped(reason.to_owned())));
    }

    fn fail(&self, path: RelPath, error: &io::Error) {
        if error.kind() != ErrorKind::NotFound {
            let reason = format!("cannot be read: {}", error.kind());
            self.list(path, Err(LeftOut::Failed(reason)));
        }
    }

    fn omit(&self, path: RelPath, is_folder: bool, cause: Cause) {
        self.found().omissions.push(Omission {
            path,
            is_folder,
            cause,
        });
    }

    fn found(&self) -> MutexGuard<'_, Found> {
        lock(&self.found)
    }
}
