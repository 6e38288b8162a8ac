//! Which parts of a repository its working tree lacks. It reads git's files, since git2 cannot open every repository.

use std::fs;
use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

pub struct Checkout<'a> {
    /// Of the working tree.
    top: &'a Path,
    git_folder: PathBuf,
}

fn read(file: &Path) -> String {
    file.is_file()
        .then(|| fs::read_to_string(file).ok())
        .flatten()
        .unwrap_or_default()
}

impl<'a> Checkout<'a> {
    pub fn around(root: &'a Path) -> Option<Self> {
        let top = root
            .ancestors()
            .find(|folder| folder.join(".git").exists())?;
        let git_folder = top.join(
            read(&top.join(".git"))
                .strip_prefix("gitdir:")
                .map_or(".git", str::trim),
        );
        Some(Self { top, git_folder })
    }

    pub fn is_in_unfetched_submodule(&self, path: &Path) -> bool {
        let modules = read(&self.top.join(".gitmodules"));
        let settings = modules.lines().filter_map(|line| line.split_once('='));
        let mut folders = settings
            .filter(|(key, _)| key.trim() == "path")
            .map(|(_, it)| self.top.join(it.trim()));
        folders.any(|folder| path.starts_with(&folder) && !folder.join(".git").exists())
    }

    pub fn is_sparse(&self) -> bool {
        // The last is the settings that a linked worktree shares with the main one.
        let settings = ["config", "config.worktree", "../../config"]
            .map(|name| read(&self.git_folder.join(name)));
        !self.patterns().is_empty()
            && settings
                .concat()
                .to_lowercase()
                .replace(' ', "")
                .contains("sparsecheckout=true")
    }

    /// Whether a sparse checkout would leave out this file, or some of this folder.
    pub fn may_leave_out(&self, path: &Path) -> bool {
        let Some(from_top) = path
            .strip_prefix(self.top)
            .ok()
            .filter(|_| self.is_sparse())
        else {
            return false;
        };
        let mut wanted = GitignoreBuilder::new(self.top);
        self.patterns()
            .lines()
            .for_each(|line| drop(wanted.add_line(None, line)));
        let is_outside = wanted
            .build()
            .is_ok_and(|it| !it.matched_path_or_any_parents(from_top, false).is_ignore());
        is_outside || path.extension().is_none()
    }

    fn patterns(&self) -> String {
        read(&self.git_folder.join("info/sparse-checkout"))
    }
}
