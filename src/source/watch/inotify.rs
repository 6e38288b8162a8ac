//! The watcher on Linux. inotify queues an event before the call that caused it returns, so draining the queue
//! sees every finished edit, with no thread and no waiting.

use std::collections::{BTreeSet, HashMap};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use crate::base::RelPath;

/// ext4, Btrfs, XFS, tmpfs, overlayfs, ZFS and F2FS. Others may be changed from another machine.
const LOCAL_FILE_SYSTEMS: [u32; 7] = [
    0xEF53,
    0x9123_683E,
    0x5846_5342,
    0x0102_1994,
    0x794C_7630,
    0x2FC1_2FC1,
    0xF2F5_2010,
];

pub struct Watcher {
    queue: OwnedFd,
    /// By watch descriptor.
    folders: Mutex<HashMap<i32, RelPath>>,
    /// Some folder cannot be watched, so the events never tell everything.
    has_gaps: AtomicBool,
}

impl Watcher {
    pub fn new(_root: &Path) -> Option<Self> {
        let queue = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok()?;
        Some(Self {
            queue,
            folders: Mutex::default(),
            has_gaps: AtomicBool::new(false),
        })
    }

    /// Call it before listing the folder.
    pub fn watch(&self, folder: &Path, name: &RelPath) {
        let events = WatchFlags::MODIFY
            | WatchFlags::CLOSE_WRITE
            | WatchFlags::ATTRIB
            | WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MOVE
            | WatchFlags::MOVE_SELF
            | WatchFlags::DELETE_SELF;
        let descriptor = match inotify::add_watch(&self.queue, folder, events) {
            Ok(descriptor) => descriptor,
            // A folder that is gone or forbidden cannot be listed either.
            Err(Errno::NOENT | Errno::ACCESS) => return,
            Err(_) => return self.has_gaps.store(true, Ordering::Relaxed),
        };
        if is_local(folder)
            && let Ok(mut folders) = self.folders.lock()
        {
            folders.insert(descriptor, name.clone());
        } else {
            self.has_gaps.store(true, Ordering::Relaxed);
        }
    }

    /// The files and folders touched since the last call. `None` if only a scan of the whole tree can tell.
    pub fn drain(&self) -> Option<BTreeSet<RelPath>> {
        let mut folders = self.folders.lock().ok()?;
        let mut buffer = [MaybeUninit::uninit(); 16 * 1024];
        let mut events = inotify::Reader::new(&self.queue, &mut buffer);
        let mut touched = BTreeSet::new();
        let mut needs_scan = self.has_gaps.load(Ordering::Relaxed);
        loop {
            let event = match events.next() {
                Ok(event) => event,
                Err(Errno::AGAIN) => break,
                Err(_) => return None,
            };
            match folders.get(&event.wd()) {
                Some(folder) => {
                    // A name that is not plain text is listed under another, so its whole folder counts.
                    let name = event.file_name().and_then(|name| name.to_str().ok());
                    let name = name.filter(|name| !name.contains(char::is_control));
                    touched.insert(folder.child(name.unwrap_or_default()));
                }
                None => needs_scan = true,
            }
            if event.events().contains(ReadFlags::IGNORED) {
                folders.remove(&event.wd());
            }
        }
        if needs_scan { None } else { Some(touched) }
    }
}

fn is_local(folder: &Path) -> bool {
    match rustix::fs::statfs(folder) {
        Ok(file_system) => LOCAL_FILE_SYSTEMS.contains(&(file_system.f_type as u32)),
        Err(_) => true,
    }
}
