//! What the file system says of a file, which spares reading it while it stays the same.

use std::fs::Metadata;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

const SECOND: i64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    modified: i64,
    changed: i64,
    pub inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            (
                metadata
                    .ctime()
                    .saturating_mul(SECOND)
                    .saturating_add(metadata.ctime_nsec()),
                metadata.ino(),
            )
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified, 0);
        Self {
            size: metadata.len(),
            modified,
            changed,
            inode,
        }
    }

    pub fn modified(self) -> i64 {
        self.modified
    }

    /// Whether any edit after `now` must give another stamp. One within the same tick of the file system's clock
    /// need not; where times are whole seconds, a tick may last two.
    pub fn is_settled(self, now: SystemTime) -> bool {
        let tick = if self.changed % (SECOND / 100) == 0 {
            2 * SECOND
        } else {
            SECOND / 10
        };
        self.changed.saturating_add(tick) < nanoseconds(now)
    }
}

fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| {
        i64::try_from(since.as_nanos()).unwrap_or(i64::MAX)
    })
}
