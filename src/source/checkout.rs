//! Which parts of a repository its working tree lacks. It reads git's files, since git2 cannot open every repository.

use std::fs;
use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

pub struct Checkout<'a> {
    working_tree: &'a Path,
    git_folder: PathBuf,
}

impl<'a> Checkout<'a> {
    pub fn around(root: &'a Path) -> Option<Self> {
        let working_tree = root
            .ancestors()
            .find(|folder| folder.join(".git").exists())?;
        // In a linked worktree or a submodule, `.git` is a file that names the real folder.
        let dot_git = working_tree.join(".git");
        let git_folder = match read_or_empty(&dot_git).strip_prefix("gitdir:") {
            Some(folder) => working_tree.join(folder.trim()),
            None => dot_git,
        };
        Some(Self {
            working_tree,
            git_folder,
        })
    }

    pub fn is_in_unfetched_submodule(&self, path: &Path) -> bool {
        read_or_empty(&self.working_tree.join(".gitmodules"))
            .lines()
            .filter_map(|line| line.split_once('='))
            .filter(|(key, _)| key.trim() == "path")
            .map(|(_, value)| self.working_tree.join(value.trim()))
            .any(|submodule| path.starts_with(&submodule) && !submodule.join(".git").exists())
    }

    pub fn is_sparse(&self) -> bool {
        if self.sparse_patterns().is_empty() {
            return false;
        }
        // The last holds the settings that a linked worktree shares with the main one.
        ["config", "config.worktree", "../../config"]
            .iter()
            .map(|name| read_or_empty(&self.git_folder.join(name)))
            .any(|config| {
                let config = config.to_lowercase().replace(' ', "");
                config.contains("sparsecheckout=true")
            })
    }

    /// Whether a sparse checkout would leave out this file, or some of this folder.
    pub fn may_leave_out(&self, path: &Path) -> bool {
        let Ok(relative) = path.strip_prefix(self.working_tree) else {
            return false;
        };
        if !self.is_sparse() {
            return false;
        }
        let may_be_folder = path.extension().is_none();
        if may_be_folder {
            return true;
        }
        // The patterns are written like ignore rules, but a match means that the file is included.
        let mut builder = GitignoreBuilder::new(self.working_tree);
        for line in self.sparse_patterns().lines() {
            let _ = builder.add_line(None, line);
        }
        let Ok(patterns) = builder.build() else {
            return false;
        };
        !patterns
            .matched_path_or_any_parents(relative, false)
            .is_ignore()
    }

    fn sparse_patterns(&self) -> String {
        read_or_empty(&self.git_folder.join("info/sparse-checkout"))
    }
}

fn read_or_empty(file: &Path) -> String {
    // Opening a named pipe would block.
    if !file.is_file() {
        return String::new();
    }
    fs::read_to_string(file).unwrap_or_default()
}
