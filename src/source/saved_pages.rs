//! Pages as they were parsed, kept from one process to the next.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cache_file;
use super::stamp::Stamp;
use crate::base::{Blob, Digest, RelPath, secrets, unpack};
use crate::model::PageFile;

const FILE: &str = "pages";
/// They are saved again once this much text had to be parsed, and one byte in this many.
const MIN_NEW_BYTES: usize = 16 << 10;
const BYTES_PER_NEW_BYTE: usize = 10;

/// The default has none, and saves nothing.
#[derive(Default)]
pub struct SavedPages {
    file: Option<PathBuf>,
    /// The stamp of each page's file, and then its digest and `Page`, serialized.
    pages: FxHashMap<RelPath, (Stamp, Blob)>,
}

impl SavedPages {
    pub fn load(cache_folder: Option<&Path>) -> Self {
        let Some(folder) = cache_folder else {
            return Self::default();
        };
        let file = folder.join(FILE);
        let pages = cache_file::read(&file, Digest::default()).and_then(|bytes| unpack(&bytes));
        Self {
            file: Some(file),
            pages: pages.unwrap_or_default(),
        }
    }

    /// `None` unless the file had this stamp when it was read.
    pub fn get(&self, path: &RelPath, stamp: Stamp) -> Option<Arc<PageFile>> {
        let (digest, page) = postcard::from_bytes(self.serialized(path, stamp)?).ok()?;
        Some(PageFile::parsed(path, digest, stamp.modified(), page))
    }

    /// Keeps these in place of the ones that it has, if enough is new. Their stamps must be settled.
    pub fn replace(self, mut files: Vec<(&PageFile, Stamp)>) {
        let Some(cache_file) = &self.file else {
            return;
        };
        if !self.lacks_much_of(&files) {
            return;
        }
        files.retain(|&(file, stamp)| self.has(file, stamp) || !has_secret(&file.page.text));
        if !self.lacks_much_of(&files) {
            return;
        }
        let mut pages = FxHashMap::default();
        for (file, stamp) in files {
            if let Ok(bytes) = postcard::to_stdvec(&(file.digest, &file.page)) {
                pages.insert(&file.path, (stamp, Blob::from(bytes)));
            }
        }
        if let Ok(bytes) = postcard::to_stdvec(&pages) {
            cache_file::write(cache_file, Digest::default(), &bytes);
        }
    }

    fn lacks_much_of(&self, files: &[(&PageFile, Stamp)]) -> bool {
        let (mut all, mut new) = (0, 0);
        for &(file, stamp) in files {
            all += file.page.text.len();
            if !self.has(file, stamp) {
                new += file.page.text.len();
            }
        }
        new >= MIN_NEW_BYTES.max(all / BYTES_PER_NEW_BYTE)
    }

    fn has(&self, file: &PageFile, stamp: Stamp) -> bool {
        self.serialized(&file.path, stamp).is_some()
    }

    fn serialized(&self, path: &RelPath, stamp: Stamp) -> Option<&Blob> {
        let (saved_stamp, page) = self.pages.get(path)?;
        (*saved_stamp == stamp).then_some(page)
    }
}

fn has_secret(text: &str) -> bool {
    matches!(secrets::mask(text), Cow::Owned(masked) if masked != text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_loaded_as_it_was_parsed_unless_it_has_changed_or_holds_a_secret() {
        let page = |name: &str, text: String| PageFile::unsaved(&RelPath::root().child(name), text);
        let body = "# Tax\n\nIt [rounds](a.md#b) `up`.[^1]\n\n[^1]: tax.py#round\n\n".repeat(400);
        let front = "---\ntype: note\nweight: 1.5\ntags: [a, {b: null}]\n---\n";
        let long = page("long.md", format!("{front}{body}"));
        let broken = page("broken.md", "---\na: [\n---\n[[long]]\n".to_owned());
        let secret = page("key.md", format!("Use ghp_{}.\n", "a1B2c3".repeat(6)));
        let folder = tempfile::tempdir().unwrap();
        let load = || SavedPages::load(Some(folder.path()));

        let stamp = Stamp::default();
        load().replace(vec![(&*long, stamp), (&*broken, stamp), (&*secret, stamp)]);
        for file in [&long, &broken] {
            let loaded = load().get(&file.path, stamp).unwrap();
            assert_eq!(format!("{loaded:?}"), format!("{file:?}"));
        }
        assert!(load().get(&secret.path, stamp).is_none());
        let mut later = stamp;
        later.size += 1;
        assert!(load().get(&long.path, later).is_none());
    }
}
