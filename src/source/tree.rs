//! Lists the files of a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use anyhow::{Result, ensure};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder, WalkState};

use super::exclusions::{is_hidden_folder, is_secret_file, is_vendored_folder};
use super::stamp::Stamp;
use super::watch::Watcher;
use crate::base::{RelPath, encoding, limits};
use crate::model::{Layout, LeftOut};

const OWN_IGNORE_FILES: [&str; 2] = [".wikicignore", ".openwikiignore"];

type Listed = (RelPath, Result<Stamp, LeftOut>);
pub type Listing = BTreeMap<RelPath, Result<Stamp, LeftOut>>;

pub fn is_ignore_file(name: &str) -> bool {
    name == ".gitignore" || OWN_IGNORE_FILES.contains(&name)
}

/// The files of ignore rules that lie outside the folders that are watched.
pub fn outer_ignore_files(root: &Path) -> Vec<PathBuf> {
    let above = root
        .ancestors()
        .flat_map(|folder| [folder.join(".gitignore"), folder.join(".git/info/exclude")]);
    above
        .chain(ignore::gitignore::gitconfig_excludes_path())
        .collect()
}

pub fn list(root: &Path, layout: &Layout, watcher: Option<&Watcher>) -> Result<Listing> {
    let walk = Walk {
        root,
        layout,
        watcher,
        own_rules: Arc::new(OWN_IGNORE_FILES.map(|name| rules(root, name))),
        seen: AtomicUsize::new(0),
    };
    let mut listing = walk.from(&RelPath::root(), true);
    // Whoever keeps the wiki or the documents out of git still wants them read.
    let raw = layout
        .document_folders
        .iter()
        .filter(|folder| folder.as_str() == "raw");
    for folder in raw.chain([&layout.wiki]).filter(|folder| !folder.is_root()) {
        if std::fs::symlink_metadata(folder.under(root)).is_ok_and(|found| found.is_dir()) {
            folder.ancestors().for_each(|above| {
                watcher
                    .iter()
                    .for_each(|it| it.watch(&above.under(root), &above))
            });
            listing.extend(walk.from(folder, false));
        }
    }
    ensure!(
        walk.seen.into_inner() <= limits::FILES,
        "the project has over {} files, which is the limit: list folders in .wikicignore, or name a part with --root",
        limits::FILES
    );
    Ok(listing)
}

fn rules(root: &Path, name: &str) -> Gitignore {
    let file = root.join(name);
    let text = file
        .is_file()
        .then(|| std::fs::read(&file).ok())
        .flatten()
        .and_then(|bytes| encoding::decode(&bytes));
    let mut builder = GitignoreBuilder::new(root);
    for line in text.unwrap_or_default().lines() {
        if let Err(error) = builder.add_line(None, line) {
            tracing::warn!("{name}: {error}");
        }
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

struct Walk<'a> {
    root: &'a Path,
    layout: &'a Layout,
    watcher: Option<&'a Watcher>,
    /// Kept apart from git's rules, so that they can only add to them.
    own_rules: Arc<[Gitignore; 2]>,
    seen: AtomicUsize,
}

impl Walk<'_> {
    fn from(&self, start: &RelPath, is_main: bool) -> Listing {
        let in_git = self
            .root
            .ancestors()
            .any(|folder| folder.join(".git").exists());
        let mut builder = WalkBuilder::new(start.under(self.root));
        builder
            .hidden(false)
            .ignore(false)
            .require_git(in_git)
            .parents(in_git && is_main)
            .git_global(in_git && is_main)
            .git_exclude(is_main);
        let (own_rules, watch_root) = (self.own_rules.clone(), start.under(self.root));
        let apart = [self.layout.wiki.under(self.root), self.root.join("raw")];
        let is_raw_apart = self
            .layout
            .document_folders
            .iter()
            .any(|folder| folder.as_str() == "raw");
        builder.filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            let is_walked_apart = is_main
                && is_folder
                && (entry.path() == apart[0] || (is_raw_apart && entry.path() == apart[1]));
            !is_walked_apart
                && !own_rules
                    .iter()
                    .any(|rules| rules.matched(entry.path(), is_folder).is_ignore())
        });
        self.watcher
            .iter()
            .for_each(|watcher| watcher.watch(&watch_root, start));
        let (sender, receiver) = mpsc::channel();
        builder.build_parallel().run(|| {
            let sender = sender.clone();
            Box::new(move |entry| {
                let (found, state) = match entry {
                    Ok(entry) => self.visit(&entry),
                    Err(error) => (self.unreadable(&error), WalkState::Continue),
                };
                let is_sent = found.is_none_or(|found| {
                    sender.send(found).is_ok()
                        && self.seen.fetch_add(1, Ordering::Relaxed) < limits::FILES
                });
                if is_sent { state } else { WalkState::Quit }
            })
        });
        drop(sender);
        receiver.into_iter().collect()
    }

    fn visit(&self, entry: &DirEntry) -> (Option<Listed>, WalkState) {
        let relative = entry.path().strip_prefix(self.root).unwrap_or(entry.path());
        let skipped = |path, reason: &str| {
            (
                Some((path, Err(LeftOut::Skipped(reason.to_owned())))),
                WalkState::Skip,
            )
        };
        let Some(path) = RelPath::from_relative(relative)
            .filter(|path| !path.as_str().contains(char::is_control))
        else {
            let shown = relative
                .to_string_lossy()
                .replace(char::is_control, "\u{fffd}");
            return skipped(
                RelPath::root().child(&shown),
                "its name is not plain UTF-8 text",
            );
        };
        let (name, kind) = (path.name(), entry.file_type());
        if kind.is_some_and(|kind| kind.is_dir()) {
            if entry.depth() > 0 && is_hidden_folder(name) {
                return (None, WalkState::Skip);
            }
            let is_knowledge = self.layout.is_document(&path)
                || (path.is_within(&self.layout.wiki)
                    && name != "node_modules"
                    && !self.layout.wiki.is_root());
            if entry.depth() > 0
                && !is_knowledge
                && (is_vendored_folder(name)
                    || (name.contains("env") && entry.path().join("pyvenv.cfg").exists()))
            {
                return skipped(path, LeftOut::VENDORED);
            }
            if entry.depth() > limits::FOLDER_DEPTH {
                return skipped(path, "too deep: folders are nested over the limit of 64");
            }
            // The walker has opened the folder by now, but lists it only after this returns.
            self.watcher
                .iter()
                .for_each(|watcher| watcher.watch(entry.path(), &path));
            return (None, WalkState::Continue);
        }
        match kind {
            _ if name == ".git" || name == ".DS_Store" || name.starts_with(".wikic-") => {
                (None, WalkState::Continue)
            }
            _ if is_secret_file(name) => skipped(path, "it may hold secrets"),
            Some(kind) if kind.is_symlink() => skipped(path, "a symbolic link"),
            Some(kind) if kind.is_file() => (
                entry
                    .metadata()
                    .ok()
                    .map(|found| (path, Ok(Stamp::of(&found)))),
                WalkState::Continue,
            ),
            _ => skipped(path, "not a regular file"),
        }
    }

    fn unreadable(&self, error: &ignore::Error) -> Option<Listed> {
        match error {
            ignore::Error::WithDepth { err, .. } => self.unreadable(err),
            ignore::Error::WithPath { path, err } => {
                let cause = err
                    .io_error()
                    .filter(|it| it.kind() != std::io::ErrorKind::NotFound)?
                    .kind();
                Some((
                    RelPath::from_relative(path.strip_prefix(self.root).ok()?)?,
                    Err(LeftOut::Failed(format!("cannot be read: {cause}"))),
                ))
            }
            _ => None,
        }
    }
}
