//! Reads the local files that are to become documents.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::RelPath;
use crate::base::limits::{self, UNPACKED_BYTES, UNPACKED_FILES};
use crate::base::secret_names::{is_secret_file, may_hold_keys};
use crate::document;

const NEVER_TAKEN: &str = "it may hold secrets or git's own data, so it is never taken";
const NOT_FROM_A_CHAT: &str = "from a chat or an upload, only a document is taken, never a key, a dotfile or a settings file: the user can copy it into raw/";

/// The real place of what someone named: from the root, else from the working directory.
pub fn locate(root: &Path, typed: &str) -> Result<PathBuf> {
    let expanded = match (typed.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(typed.trim_start_matches("file://")),
    };
    let found = dunce::canonicalize(root.join(&expanded))
        .or_else(|_| dunce::canonicalize(&expanded))
        .ok();
    found.with_context(|| {
        format!(
            "there is no file `{typed}`: give its path, or put it in raw/, or send its text as `content` with a `title`"
        )
    })
}

/// The files that were named, each with its name from the folder above.
#[derive(Default)]
pub struct Listing {
    pub documents: Vec<(PathBuf, RelPath)>,
    /// Those of a folder that lack a document's name. A file that is named itself is taken whatever its name.
    pub others: Vec<(PathBuf, RelPath)>,
}

/// A file, or the files in a folder.
pub fn files(place: &Path) -> Result<Listing> {
    let walk = ignore::WalkBuilder::new(place)
        .require_git(false)
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten();
    let mut listing = Listing::default();
    let mut size = 0;
    for entry in walk {
        let Some(name) = name_of_file(&entry, place) else {
            continue;
        };
        if entry.depth() == 0 || document::has_document_name(&name) {
            size += entry.metadata().map_or(0, |metadata| metadata.len());
            listing.documents.push((entry.into_path(), name));
        } else if listing.others.len() < UNPACKED_FILES {
            listing.others.push((entry.into_path(), name));
        }
        ensure!(
            listing.documents.len() <= UNPACKED_FILES && size <= UNPACKED_BYTES,
            "it holds over the limit of {UNPACKED_FILES} documents or {} MiB: add a part at a time",
            UNPACKED_BYTES >> 20
        );
    }
    ensure!(
        !listing.documents.is_empty(),
        "{} is no regular file, and holds no document: name a file",
        place.display()
    );
    Ok(listing)
}

fn name_of_file(entry: &ignore::DirEntry, place: &Path) -> Option<RelPath> {
    if !entry.file_type()?.is_file() {
        return None;
    }
    RelPath::from_relative(entry.path().strip_prefix(place.parent()?).ok()?)
}

/// With `is_restricted`, as when a model names a file outside the project, only a plain document is read.
pub fn read(path: &Path, name: &RelPath, root: &Path, is_restricted: bool) -> Result<Vec<u8>> {
    ensure!(
        !path.components().any(|part| part.as_os_str() == ".git"),
        NEVER_TAKEN
    );
    ensure!(!is_restricted || !is_hidden(path, root), NOT_FROM_A_CHAT);
    vet_name(name, is_restricted)?;
    ensure!(
        fs::metadata(path)?.len() <= limits::DOCUMENT_BYTES,
        "it is over the limit of {} MiB: split it",
        limits::DOCUMENT_BYTES >> 20
    );
    let bytes = fs::read(path).context("it cannot be read")?;
    vet_content(&bytes, is_restricted)?;
    Ok(bytes)
}

/// A file of an archive must pass this and `vet_content`, as one on the disk does.
pub fn vet_name(name: &RelPath, is_restricted: bool) -> Result<()> {
    ensure!(!is_secret_file(name.name()), NEVER_TAKEN);
    let is_plain_document = document::has_document_name(name) && !may_hold_keys(name);
    ensure!(!is_restricted || is_plain_document, NOT_FROM_A_CHAT);
    Ok(())
}

pub fn vet_content(bytes: &[u8], is_restricted: bool) -> Result<()> {
    ensure!(
        !is_restricted || memchr::memmem::find(bytes, b"PRIVATE KEY-----").is_none(),
        "it holds a private key, so it is not taken from a chat or an upload"
    );
    Ok(())
}

/// What a caller sends is held to the rules for what a chat names outside the project.
pub fn ensure_document_name(name: &RelPath) -> Result<()> {
    ensure!(
        document::has_document_name(name) && !may_hold_keys(name),
        "`{name}` is not the name of a document: give the file's name with its ending, such as plan.pdf. A key or a settings file is never taken"
    );
    Ok(())
}

/// Whether a name on the path starts with a dot, past the folders that it shares with the root.
fn is_hidden(path: &Path, root: &Path) -> bool {
    let shared = path
        .components()
        .zip(root.components())
        .take_while(|(own, roots)| own == roots)
        .count();
    path.components().skip(shared).any(|part| {
        let name = part.as_os_str().to_string_lossy();
        // The system's own temporary folders may start with a dot.
        name.starts_with('.') && !name.starts_with(".tmp")
    })
}
