//! What the file system says of a file, which spares reading it while it stays the same.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::base::lock;

const SECOND: i64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    modified: i64,
    changed: i64,
    pub inode: u64,
}

impl Stamp {
    /// Of the file or folder at `path`, which has this `metadata`.
    #[cfg(unix)]
    pub fn of(_path: &Path, metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let whole_seconds = metadata.ctime().saturating_mul(SECOND);
        Self {
            changed: whole_seconds.saturating_add(metadata.ctime_nsec()),
            ..Self::new(metadata, metadata.ino())
        }
    }

    /// Only an open file tells its number, which shows a replacement of the same size and time. Its size and time
    /// are current too, while those in a folder's listing lag as long as a writer holds the file.
    #[cfg(windows)]
    pub fn of(path: &Path, metadata: &Metadata) -> Self {
        use std::os::windows::fs::OpenOptionsExt;
        /// Without it, a folder cannot be opened.
        const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
        let of_open_file = || -> std::io::Result<Self> {
            // With no access asked for, no other program's hold on the file stands in the way.
            let file = fs::OpenOptions::new()
                .access_mode(0)
                .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
                .open(path)?;
            let number = winapi_util::file::information(&file)?.file_index();
            Ok(Self::new(&file.metadata()?, number))
        };
        of_open_file().unwrap_or_else(|_| Self::new(metadata, 0))
    }

    fn new(metadata: &Metadata, inode: u64) -> Self {
        let modified = metadata.modified().map_or(0, nanoseconds);
        Self {
            size: metadata.len(),
            modified,
            changed: modified,
            inode,
        }
    }

    /// `None` unless a regular file is at `path`.
    pub fn of_file(path: &Path) -> Option<Self> {
        let metadata = fs::symlink_metadata(path).ok()?;
        metadata.is_file().then(|| Self::of(path, &metadata))
    }

    /// The same for a name in an open folder, which spares the kernel the way there from the root.
    #[cfg(target_os = "linux")]
    pub fn of_file_in(folder: &fs::File, name: &str) -> Option<Self> {
        use rustix::fs::{AtFlags, FileType, StatxFlags, StatxTimestamp, statx};
        let flags = AtFlags::SYMLINK_NOFOLLOW;
        let found = statx(folder, name, flags, StatxFlags::BASIC_STATS).ok()?;
        let time = |it: StatxTimestamp| {
            let whole_seconds = it.tv_sec.saturating_mul(SECOND);
            whole_seconds.saturating_add(i64::from(it.tv_nsec))
        };
        let kind = FileType::from_raw_mode(found.stx_mode.into());
        (kind == FileType::RegularFile).then(|| Self {
            size: found.stx_size,
            modified: time(found.stx_mtime).max(0),
            changed: time(found.stx_ctime),
            inode: found.stx_ino,
        })
    }

    #[cfg(not(target_os = "linux"))]
    pub fn of_file_in(_folder: &fs::File, _name: &str) -> Option<Self> {
        None
    }

    pub fn modified(self) -> i64 {
        self.modified
    }

    /// Whether any later edit must give another stamp. An edit within the same tick of the file system's clock
    /// may not, and a file system with coarse times, such as FAT, ticks every two seconds.
    pub fn is_settled(self, now: SystemTime) -> bool {
        let has_coarse_times = self.changed % (SECOND / 100) == 0;
        let tick = if has_coarse_times {
            2 * SECOND
        } else {
            SECOND / 10
        };
        self.changed.saturating_add(tick) < nanoseconds(now)
    }
}

/// Files that a result was made from, and that no watcher sees.
#[derive(Default)]
pub struct Dependencies(Mutex<BTreeMap<PathBuf, Seen>>);

enum Seen {
    Absent,
    Stamp(Stamp),
    /// An edit could still leave its stamp as it is.
    Unsettled,
}

impl Dependencies {
    /// Call it before reading the file, which need not exist.
    pub fn add(&self, file: &Path) {
        let mut files = lock(&self.0);
        files
            .entry(file.to_owned())
            .or_insert_with(|| match stamp_behind_links(file) {
                None => Seen::Absent,
                Some(stamp) if stamp.is_settled(SystemTime::now()) => Seen::Stamp(stamp),
                Some(_) => Seen::Unsettled,
            });
    }

    /// Of a file that both have, what was seen first is kept.
    pub fn extend(&self, later: Self) {
        let mut files = lock(&self.0);
        for (file, seen) in later.0.into_inner().unwrap_or_else(PoisonError::into_inner) {
            files.entry(file).or_insert(seen);
        }
    }

    pub fn are_unchanged(&self) -> bool {
        let files = lock(&self.0);
        files.iter().all(|(file, seen)| match seen {
            Seen::Absent => stamp_behind_links(file).is_none(),
            Seen::Stamp(stamp) => stamp_behind_links(file) == Some(*stamp),
            Seen::Unsettled => false,
        })
    }
}

fn stamp_behind_links(file: &Path) -> Option<Stamp> {
    Some(Stamp::of(file, &fs::metadata(file).ok()?))
}

pub fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| {
        i64::try_from(since.as_nanos()).unwrap_or(i64::MAX)
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_one_stamp_by_its_path_and_in_its_folder() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("notes.md");
        fs::write(&file, "Tea").unwrap();
        std::os::unix::fs::symlink(&file, folder.path().join("link.md")).unwrap();
        let open = fs::File::open(folder.path()).unwrap();
        let stamp = Stamp::of_file(&file).unwrap();
        assert_eq!(Stamp::of_file_in(&open, "notes.md"), Some(stamp));
        assert_eq!(Stamp::of_file_in(&open, "link.md"), None);
    }
}
