//! The journal and the undo history: what each file held before a change.
//!
//! A record is the identity of the lock file, a checksum, and the rest. One that is torn, or was made anywhere else,
//! does not count.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::disk::{self, Access};
use crate::base::{Digest, RelPath};

const JOURNAL: &str = "journal";
const UNDO_PREFIX: &str = "undo-";
pub const MOST_UNDO_RECORDS: usize = 20;
/// The last change can be undone whatever its size.
const MOST_UNDO_BYTES: u64 = 64 << 20;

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
    pub before: Option<Vec<u8>>,
    pub after: Option<Digest>,
    pub access: Option<Access>,
}

pub struct Records<'a> {
    folder: &'a Path,
    seal: Digest,
}

impl<'a> Records<'a> {
    pub fn new(folder: &'a Path, identity: Digest) -> Self {
        Self {
            folder,
            seal: Digest::of_parts([b"record 1", identity.as_ref()]),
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
            &[self.seal.as_ref(), Digest::of(&body).as_ref(), &body].concat(),
            None,
        )?;
        disk::sync(&file, &path)?;
        disk::sync_folder(self.folder);
        Ok(())
    }

    /// The one step that makes a change final: its journal joins the history, or the record that it undid leaves.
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
            if age >= MOST_UNDO_RECORDS || (age > 0 && bytes > MOST_UNDO_BYTES) {
                disk::remove(&path)?;
            }
        }
        Ok(())
    }

    /// The numbers of our undo records, newest first.
    fn history(&self) -> Vec<u64> {
        let names = fs::read_dir(self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name());
        let numbers =
            names.filter_map(|name| name.to_str()?.strip_prefix(UNDO_PREFIX)?.parse().ok());
        let mut numbers: Vec<u64> = numbers
            .filter(|&it| self.open_sealed(&self.undo_path(it)).is_some())
            .collect();
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        numbers
    }

    fn undo_path(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{UNDO_PREFIX}{number}"))
    }

    fn open_sealed(&self, path: &Path) -> Option<File> {
        fs::symlink_metadata(path)
            .ok()
            .filter(fs::Metadata::is_file)?;
        let (mut file, mut seal) = (File::open(path).ok()?, Digest::default());
        file.read_exact(&mut seal.0).ok()?;
        (seal == self.seal).then_some(file)
    }

    fn load(&self, path: &Path) -> Option<Record> {
        let mut bytes = Vec::new();
        self.open_sealed(path)?.read_to_end(&mut bytes).ok()?;
        let (checksum, body) = bytes.split_first_chunk()?;
        (Digest(*checksum) == Digest::of(body)).then(|| postcard::from_bytes(body).ok())?
    }
}
