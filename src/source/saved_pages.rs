//! Pages as they were parsed, kept from one process to the next. To load one takes a sixth of the time.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::cache_file;
use crate::base::{Blob, Digest, RelPath, secrets, unpack};
use crate::model::PageFile;
use crate::page::Page;

const FILE: &str = "pages";
/// They are saved again once this much text had to be parsed, and one byte in this many.
const MIN_NEW_BYTES: usize = 16 << 10;
const BYTES_PER_NEW_BYTE: usize = 10;

/// The default has none, and saves nothing.
#[derive(Default)]
pub struct SavedPages {
    file: Option<PathBuf>,
    /// The digest of each page's file, and its serialized `Page`.
    pages: FxHashMap<RelPath, (Digest, Blob)>,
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

    pub fn get(&self, path: &RelPath, digest: Digest) -> Option<Page> {
        postcard::from_bytes(self.serialized(path, digest)?).ok()
    }

    /// Keeps these in place of the ones that it has, if enough is new.
    pub fn replace(self, mut files: Vec<&PageFile>) {
        let Some(cache_file) = &self.file else {
            return;
        };
        let saved = |file: &PageFile| self.serialized(&file.path, file.digest);
        let is_due = |files: &[&PageFile]| {
            let all: usize = files.iter().map(|file| file.page.text.len()).sum();
            let new = files.iter().filter(|file| saved(file).is_none());
            let new: usize = new.map(|file| file.page.text.len()).sum();
            new >= MIN_NEW_BYTES.max(all / BYTES_PER_NEW_BYTE)
        };
        if !is_due(&files) {
            return;
        }
        files.retain(|file| saved(file).is_some() || !has_secret(&file.page.text));
        if !is_due(&files) {
            return;
        }
        let mut pages = FxHashMap::default();
        for file in files {
            if let Ok(bytes) = postcard::to_stdvec(&file.page) {
                pages.insert(&file.path, (file.digest, Blob::from(bytes)));
            }
        }
        if let Ok(bytes) = postcard::to_stdvec(&pages) {
            cache_file::write(cache_file, Digest::default(), &bytes);
        }
    }

    fn serialized(&self, path: &RelPath, digest: Digest) -> Option<&Blob> {
        let (saved_digest, page) = self.pages.get(path)?;
        (*saved_digest == digest).then_some(page)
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

        load().replace(vec![&*long, &*broken, &*secret]);
        for file in [&long, &broken] {
            let loaded = load().get(&file.path, file.digest).unwrap();
            assert_eq!(format!("{loaded:?}"), format!("{:?}", file.page));
        }
        assert!(load().get(&long.path, broken.digest).is_none());
        assert!(load().get(&secret.path, secret.digest).is_none());
    }
}
