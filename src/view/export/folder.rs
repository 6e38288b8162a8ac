//! The folder of an exported site. A list in it names the files that are ours, and no other is replaced or removed.
//!
//! The new site is written aside, and moved into place only once it is whole and nothing is in its way.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::base::RelPath;

const LIST: &str = ".wikic-export";
const ASIDE: &str = ".wikic-exporting";

pub struct Folder {
    path: PathBuf,
    /// The files of the last export.
    earlier: BTreeSet<RelPath>,
    written: BTreeSet<RelPath>,
}

impl Folder {
    /// `root` is the project's.
    pub fn claim(path: &Path, root: &Path) -> Result<Self> {
        let shown = path.display();
        let list = fs::read_to_string(path.join(LIST));
        if list.is_err() {
            match fs::read_dir(path).map(|mut entries| entries.next().is_none()) {
                Ok(true) => {}
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Ok(false) => bail!(
                    "{shown} holds files, and `wikic export` did not make it: name a new or empty folder"
                ),
                Err(error) => {
                    bail!("{shown} cannot be the site's folder ({error}): name a new or empty one")
                }
            }
            let start = fs::create_dir_all(path).and_then(|()| fs::write(path.join(LIST), ""));
            start.with_context(|| format!("cannot write in {shown}: name another folder"))?;
        }
        let list = list.unwrap_or_default();
        let mut folder = Self {
            path: dunce::canonicalize(path)?,
            earlier: list
                .lines()
                .filter_map(|line| RelPath::root().join(line))
                .collect(),
            written: BTreeSet::new(),
        };
        // Otherwise the site would be read as part of the project.
        if folder.path.starts_with(root) {
            folder.write(".gitignore", "*\n")?;
        }
        Ok(folder)
    }

    pub fn write(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let file = RelPath::root()
            .join(name)
            .with_context(|| format!("`{name}` cannot name a file"))?;
        put(&self.path.join(ASIDE), &file, |path| fs::write(path, bytes))?;
        self.written.insert(file);
        Ok(())
    }

    /// Puts the new site in place of the last one. Returns the number of its files.
    pub fn finish(self) -> Result<usize> {
        // Some file systems do not tell `Notes` from `notes`.
        let ours: BTreeSet<String> = self
            .earlier
            .iter()
            .map(|it| it.as_str().to_lowercase())
            .collect();
        for file in &self.written {
            let path = file.under(&self.path);
            ensure!(
                ours.contains(&file.as_str().to_lowercase())
                    || fs::symlink_metadata(&path).is_err(),
                "{} is there, and `wikic export` did not make it: move it away, or name another folder",
                path.display()
            );
        }
        // With both sites in the list, an export that is stopped here can be run again.
        self.save_list(self.earlier.union(&self.written))?;
        for file in self.earlier.difference(&self.written) {
            let path = file.under(&self.path);
            if dunce::canonicalize(&path).is_ok_and(|real| real == path) {
                fs::remove_file(&path)
                    .with_context(|| format!("cannot remove {}", path.display()))?;
            }
            // This stops at the first folder that holds anything.
            let _ = file
                .ancestors()
                .try_for_each(|folder| fs::remove_dir(folder.under(&self.path)));
        }
        let aside = self.path.join(ASIDE);
        for file in &self.written {
            let new = file.under(&aside);
            if new.exists() {
                put(&self.path, file, |path| fs::rename(new, path))?;
            }
        }
        self.save_list(self.written.iter())?;
        Ok(self.written.len())
    }

    fn save_list<'a>(&self, files: impl Iterator<Item = &'a RelPath>) -> Result<()> {
        let list: String = files.map(|file| format!("{file}\n")).collect();
        put(&self.path, &RelPath::root().child(LIST), |path| {
            fs::write(path, list)
        })
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // What is left there is taken away by the next export.
        let _ = fs::remove_dir_all(self.path.join(ASIDE));
    }
}

/// Makes the folders of `file` below `top`, and then the file.
fn put(top: &Path, file: &RelPath, make: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let path = file.under(top);
    let made = fs::create_dir_all(file.folder().under(top)).and_then(|()| make(&path));
    made.with_context(|| format!("cannot write {}", path.display()))
}
