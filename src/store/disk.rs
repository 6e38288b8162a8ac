//! Every step that alters the disk. Tests make each of them fail in turn.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

#[cfg(test)]
use super::tests::fault;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// A step that needs free space, and so fails on a full disk.
    Grow,
    Other,
}

#[cfg(not(test))]
fn fault(_: Step, _: &Path) -> io::Result<()> {
    Ok(())
}

/// What a new version of a file takes over from the old one.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Access {
    mode: u32,
    owner: u32,
    group: u32,
}

#[cfg(unix)]
impl Access {
    pub fn of(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self {
            mode: metadata.mode() & 0o7777,
            owner: metadata.uid(),
            group: metadata.gid(),
        })
    }

    /// Failures are ignored: only root may change a file's owner, and some file systems have no
    /// modes. Neither is a reason not to save.
    fn apply_to(self, file: &File) {
        use std::os::unix::fs::{PermissionsExt, fchown};
        let _ = fchown(file, Some(self.owner), Some(self.group));
        let _ = file.set_permissions(fs::Permissions::from_mode(self.mode));
    }
}

/// Elsewhere a file inherits its access from its folder.
#[cfg(not(unix))]
impl Access {
    pub fn of(_: &Metadata) -> Option<Self> {
        None
    }

    fn apply_to(self, _: &File) {}
}

/// Writes a new file. Whatever had its name is removed first, so that a link there is not followed.
pub fn create(path: &Path, bytes: &[u8], access: Option<Access>) -> io::Result<File> {
    remove(path)?;
    fault(Step::Grow, path)?;
    let mut file = File::create_new(path)?;
    if let Some(access) = access {
        access.apply_to(&file);
    }
    fault(Step::Grow, path)?;
    file.write_all(bytes)?;
    Ok(file)
}

pub fn sync(file: &File, path: &Path) -> io::Result<()> {
    fault(Step::Grow, path)?;
    file.sync_all()
}

/// Makes a folder's entries durable, where the system has a way to.
pub fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

pub fn create_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    fault(Step::Grow, folder)?;
    fs::create_dir_all(folder)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fault(Step::Other, to)?;
    retry_while_held(|| fs::rename(from, to))
}

/// Succeeds if there is no such file.
pub fn remove(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path).is_err() {
        return Ok(());
    }
    fault(Step::Other, path)?;
    retry_while_held(|| fs::remove_file(path))
}

/// Says whether the folder was empty, and is gone.
pub fn remove_empty_folder(folder: &Path) -> bool {
    fault(Step::Other, folder)
        .and_then(|()| fs::remove_dir(folder))
        .is_ok()
}

/// On Windows, virus scanners and indexers hold a file open for a moment after it was written.
fn retry_while_held(step: impl Fn() -> io::Result<()>) -> io::Result<()> {
    const SHARING_VIOLATION: i32 = 32;
    let is_held = |error: &io::Error| {
        cfg!(windows)
            && (error.kind() == ErrorKind::PermissionDenied
                || error.raw_os_error() == Some(SHARING_VIOLATION))
    };
    for milliseconds in [5, 20, 100, 400] {
        match step() {
            Err(error) if is_held(&error) => {
                std::thread::sleep(Duration::from_millis(milliseconds))
            }
            outcome => return outcome,
        }
    }
    step()
}

/// An error that names the file and, where one is known, the remedy.
pub fn explain(error: io::Error, path: impl std::fmt::Display) -> anyhow::Error {
    let remedy = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free some space, then try again",
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "make its folder writable, then try again"
        }
        ErrorKind::InvalidFilename => "use a shorter or plainer name",
        ErrorKind::NotADirectory | ErrorKind::AlreadyExists => {
            "a file has the name of its folder, so use another"
        }
        _ => "try again",
    };
    anyhow::anyhow!("cannot write {path} ({error}): {remedy}")
}
