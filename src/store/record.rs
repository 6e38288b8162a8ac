//! The journal and the undo history: what each file held before a change.
//!
//! A record's file holds a header made from the lock file's identity, a checksum, and the body.
//! One that was only partly written, or was copied from another working tree, is ignored.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};

use super::disk::{self, Access};
use crate::base::{Blob, Digest, RelPath};

const JOURNAL: &str = "journal";
const UNDO_PREFIX: &str = "undo-";
pub const MAX_UNDO_RECORDS: usize = 20;
/// The last change can be undone whatever its size.
const MAX_UNDO_BYTES: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub summary: String,
    /// The number of the undo record that this change uses up.
    pub undoes: Option<u64>,
    pub entries: Vec<Entry>,
    pub new_folders: Vec<RelPath>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub path: RelPath,
    #[serde(serialize_with = "all_at_once")]
    pub before: Option<Vec<u8>>,
    pub after: Option<Digest>,
    pub access: Option<Access>,
}

/// The same bytes as serde's default, which takes one at a time.
fn all_at_once<S: Serializer>(bytes: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    bytes.clone().map(Blob::from).serialize(serializer)
}

pub struct Records<'a> {
    folder: &'a Path,
    header: Digest,
}

impl<'a> Records<'a> {
    pub fn new(folder: &'a Path, identity: Digest) -> Self {
        Self {
            folder,
            header: Digest::of_parts([b"record 1", identity.as_ref()]),
        }
    }

    pub fn journal(&self) -> Option<Record> {
        self.load(&self.folder.join(JOURNAL))
    }

    pub fn begin(&self, record: &Record) -> io::Result<()> {
        let body = postcard::to_stdvec(record).map_err(io::Error::other)?;
        let path = self.folder.join(JOURNAL);
        let file = disk::create(
            &path,
            &[self.header.as_ref(), Digest::of(&body).as_ref(), &body].concat(),
            None,
        )?;
        disk::sync(&file, &path)?;
        disk::sync_folder(self.folder);
        Ok(())
    }

    /// The one step that makes a change final: its journal becomes an undo record. For an undo,
    /// the step is to remove the record that was undone.
    pub fn commit(&self, record: &Record) -> io::Result<()> {
        match record.undoes {
            Some(number) => disk::remove(&self.undo_path(number))?,
            None => {
                let number = self
                    .history()
                    .first()
                    .map_or(1, |last| last.saturating_add(1));
                disk::rename(&self.folder.join(JOURNAL), &self.undo_path(number))?;
            }
        }
        disk::sync_folder(self.folder);
        Ok(())
    }

    /// Whether a journal that is still there belongs to an undo that was completed.
    pub fn is_committed(&self, journal: &Record) -> bool {
        journal
            .undoes
            .is_some_and(|number| !self.undo_path(number).exists())
    }

    pub fn drop_journal(&self) -> io::Result<()> {
        disk::remove(&self.folder.join(JOURNAL))
    }

    pub fn last(&self) -> Option<(u64, Record)> {
        let number = *self.history().first()?;
        Some((number, self.load(&self.undo_path(number))?))
    }

    /// Forgets the oldest changes.
    pub fn prune(&self) -> io::Result<()> {
        let mut bytes = 0;
        for (age, number) in self.history().into_iter().enumerate() {
            let path = self.undo_path(number);
            bytes += fs::metadata(&path)?.len();
            if age >= MAX_UNDO_RECORDS || (age > 0 && bytes > MAX_UNDO_BYTES) {
                disk::remove(&path)?;
            }
        }
        Ok(())
    }

    /// The numbers of our undo records, newest first.
    fn history(&self) -> Vec<u64> {
        let Ok(entries) = fs::read_dir(self.folder) else {
            return Vec::new();
        };
        let mut numbers = Vec::new();
        for entry in entries.flatten() {
            if let Some(name) = entry.file_name().to_str()
                && let Some(digits) = name.strip_prefix(UNDO_PREFIX)
                && let Ok(number) = digits.parse::<u64>()
                && self.open_if_ours(&self.undo_path(number)).is_some()
            {
                numbers.push(number);
            }
        }
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        numbers
    }

    fn undo_path(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{UNDO_PREFIX}{number}"))
    }

    /// Opens a record's file, and reads past its header.
    fn open_if_ours(&self, path: &Path) -> Option<File> {
        if !fs::symlink_metadata(path).ok()?.is_file() {
            return None;
        }
        let mut file = File::open(path).ok()?;
        let mut header = Digest::default();
        file.read_exact(&mut header.0).ok()?;
        if header == self.header {
            Some(file)
        } else {
            None
        }
    }

    fn load(&self, path: &Path) -> Option<Record> {
        let mut bytes = Vec::new();
        self.open_if_ours(path)?.read_to_end(&mut bytes).ok()?;
        let (checksum, body) = bytes.split_first_chunk()?;
        if Digest(*checksum) != Digest::of(body) {
            return None;
        }
        postcard::from_bytes(body).ok()
    }
}
