//! The lock between readers and the writer. The system releases it when its process ends, however that happens.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Result, anyhow, ensure};

use super::disk;
use crate::base::Digest;

const LOCK_FILE: &str = "lock";
/// Chat clients give up after a minute. This is shorter, so that they get an error that says why.
const TIMEOUT: Duration = Duration::from_secs(45);

pub struct Lock {
    file: File,
    identity: Digest,
}

#[derive(Clone, Copy)]
enum Kind {
    Shared,
    Exclusive,
}

impl Lock {
    /// Before the first change there is no lock file, and a reader may not make one. It locks the root folder
    /// instead, where folders can be locked.
    pub fn shared(root: &Path, state: &Path) -> Result<Option<Self>> {
        let path = state.join(LOCK_FILE);
        let exists = || fs::symlink_metadata(&path).is_ok_and(|found| found.is_file());
        if !exists() {
            let root_lock = Self::shared_if_readable(root)?;
            // A first writer may have made the lock file meanwhile.
            if !exists() {
                return Ok(root_lock);
            }
        }
        Self::shared_if_readable(&path)
    }

    fn shared_if_readable(path: &Path) -> Result<Option<Self>> {
        match File::open(path) {
            Ok(file) => Ok(Some(Self::take(file, Kind::Shared)?)),
            Err(_) => Ok(None),
        }
    }

    pub fn exclusive(root: &Path, state: &Path) -> Result<Self> {
        let path = state.join(LOCK_FILE);
        let file = open_or_create(state, &path)
            .map_err(|error| disk::explain(error, dunce::simplified(state).display()))?;
        let lock = Self::take(file, Kind::Exclusive)?;
        // Waits for the readers that came before there was a lock file.
        if let Ok(root) = File::open(root) {
            Self::take(root, Kind::Exclusive)?;
        }
        let is_in_place =
            fs::symlink_metadata(&path).is_ok_and(|found| identity(&found) == lock.identity);
        ensure!(
            is_in_place,
            "the wiki's folder was replaced meanwhile, so nothing was written: try again"
        );
        Ok(lock)
    }

    /// Differs between the lock file and any copy of it. Records carry it, so that those which
    /// came with a clone or an archive are not trusted.
    pub fn identity(&self) -> Digest {
        self.identity
    }

    fn take(file: File, kind: Kind) -> Result<Self> {
        let attempt = match kind {
            Kind::Shared => file.try_lock_shared(),
            Kind::Exclusive => file.try_lock(),
        };
        // On a file system without locks, the check of each file's digest is all the protection there is.
        let file = if matches!(attempt, Err(TryLockError::WouldBlock)) {
            wait(file, kind)?
        } else {
            file
        };
        Ok(Self {
            identity: identity(&file.metadata()?),
            file,
        })
    }
}

impl Drop for Lock {
    /// Windows may take its time over the lock of a file that is merely closed.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

fn open_or_create(state: &Path, path: &Path) -> io::Result<File> {
    disk::create_folder(state)?;
    let ignore = state.join(".gitignore");
    if !fs::symlink_metadata(&ignore).is_ok_and(|found| found.is_file() && found.len() > 0) {
        match disk::create(&ignore, b"*\n", None) {
            // Another first writer is doing the same.
            Err(error)
                if !matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound) =>
            {
                return Err(error);
            }
            _ => {}
        }
    }
    if path.is_symlink() {
        disk::remove(path)?;
    }
    File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
}

/// A blocking lock is fairer than polling, but has no timeout. Waiting on a thread gives it one.
fn wait(file: File, kind: Kind) -> Result<File> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let locked = match kind {
            Kind::Shared => file.lock_shared(),
            Kind::Exclusive => file.lock(),
        };
        let _ = sender.send(locked.map(|()| file));
    })?;
    let locked = receiver.recv_timeout(TIMEOUT).map_err(|_| {
        anyhow!(
            "another wikic has held this wiki for {} s: let it finish or end it, then try again",
            TIMEOUT.as_secs()
        )
    })?;
    Ok(locked?)
}

fn identity(metadata: &Metadata) -> Digest {
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    let inode = 0_u64;
    let created = metadata.created().or_else(|_| metadata.modified()).ok();
    let created = created
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
        .unwrap_or_default();
    Digest::of_parts([&inode.to_le_bytes()[..], &created.as_nanos().to_le_bytes()])
}
