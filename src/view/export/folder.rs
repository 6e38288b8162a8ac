//! The folder of an exported site. A list in it names the files that are ours, and no other is replaced or removed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::base::RelPath;

const LIST: &str = ".wikic-export";

pub struct Folder {
    path: PathBuf,
    /// The files of earlier exports.
    earlier: BTreeSet<RelPath>,
    written: BTreeSet<RelPath>,
    /// A file is added to it before it is written, so that an export that is stopped can be run again.
    list: File,
}

impl Folder {
    /// `root` is the project's.
    pub fn claim(path: &Path, root: &Path) -> Result<Self> {
        let shown = path.display();
        let earlier = match fs::read_to_string(path.join(LIST)) {
            Ok(list) => list
                .lines()
                .filter_map(|line| RelPath::root().join(line))
                .collect(),
            Err(_) => match fs::read_dir(path).map(|mut entries| entries.next().is_none()) {
                Ok(true) => BTreeSet::new(),
                Err(error) if error.kind() == ErrorKind::NotFound => BTreeSet::new(),
                Ok(false) => bail!(
                    "{shown} holds files, and `wikic export` did not make it: name a new or empty folder"
                ),
                Err(error) => {
                    bail!("{shown} cannot be the site's folder ({error}): name a new or empty one")
                }
            },
        };
        let open = || {
            fs::create_dir_all(path)?;
            File::options()
                .create(true)
                .append(true)
                .open(path.join(LIST))
        };
        let list =
            open().with_context(|| format!("cannot write in {shown}: name another folder"))?;
        let path = dunce::canonicalize(path)?;
        let is_in_project = path.starts_with(root);
        let mut folder = Self {
            path,
            earlier,
            written: BTreeSet::new(),
            list,
        };
        // Otherwise the site would be read as part of the project.
        if is_in_project {
            folder.write(".gitignore", "*\n")?;
        }
        Ok(folder)
    }

    pub fn write(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let file = RelPath::root()
            .join(name)
            .with_context(|| format!("`{name}` cannot name a file"))?;
        let path = file.under(&self.path);
        if !self.earlier.contains(&file) {
            ensure!(
                fs::symlink_metadata(&path).is_err() || self.has_in_other_case(&file),
                "{} is there, and `wikic export` did not make it: move it away, or name another folder",
                path.display()
            );
            self.list.write_all(format!("{file}\n").as_bytes())?;
        }
        let write = || {
            fs::create_dir_all(file.folder().under(&self.path))?;
            fs::write(&path, bytes)
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
        self.written.insert(file);
        Ok(())
    }

    /// Some file systems do not tell `Notes` from `notes`.
    fn has_in_other_case(&self, file: &RelPath) -> bool {
        let wanted = file.as_str().to_lowercase();
        self.earlier
            .iter()
            .chain(&self.written)
            .any(|ours| ours.as_str().to_lowercase() == wanted)
    }

    /// Removes what an earlier export had and this one has not. Returns the number of files.
    pub fn finish(self) -> Result<usize> {
        for file in self.earlier.difference(&self.written) {
            let path = file.under(&self.path);
            let is_inside = dunce::canonicalize(&path).is_ok_and(|real| real == path);
            if is_inside {
                fs::remove_file(&path)
                    .with_context(|| format!("cannot remove {}", path.display()))?;
            }
            // This fails at the first folder that holds anything.
            let _ = file
                .ancestors()
                .try_for_each(|folder| fs::remove_dir(folder.under(&self.path)));
        }
        let list: String = self
            .written
            .iter()
            .map(|file| format!("{file}\n"))
            .collect();
        fs::write(self.path.join(LIST), list)?;
        Ok(self.written.len())
    }
}
