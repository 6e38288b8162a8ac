//! Reads the local files that are to become documents.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::exclusions::is_secret_file;
use crate::base::{RelPath, limits};
use crate::document;

const MAX_FILES: usize = 2_000;
const MAX_BYTES: u64 = 500 << 20;
/// A text file with one of these in its name is taken to hold keys.
const SECRET_WORDS: [&str; 9] = [
    "password",
    "passwd",
    "credential",
    "secret",
    "token",
    "apikey",
    "api_key",
    "api-key",
    "recovery-codes",
];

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

/// A file, or the documents in a folder; each with its name from there.
pub fn files(place: &Path) -> Result<Vec<(PathBuf, RelPath)>> {
    let walk = ignore::WalkBuilder::new(place)
        .require_git(false)
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten();
    let files: Vec<_> = walk
        .filter_map(|entry| as_document(entry, place))
        .take(MAX_FILES + 1)
        .collect();
    ensure!(
        !files.is_empty(),
        "{} is no regular file, and holds no document: name a file",
        place.display()
    );
    let size: u64 = files
        .iter()
        .filter_map(|(path, _)| fs::metadata(path).ok())
        .map(|metadata| metadata.len())
        .sum();
    ensure!(
        files.len() <= MAX_FILES && size <= MAX_BYTES,
        "it holds over the limit of {MAX_FILES} documents or {} MiB: add a part at a time",
        MAX_BYTES >> 20
    );
    Ok(files)
}

/// A file that was named itself is taken whatever its name. One inside a folder needs a document's name.
fn as_document(entry: ignore::DirEntry, place: &Path) -> Option<(PathBuf, RelPath)> {
    if !entry.file_type()?.is_file() {
        return None;
    }
    let name = RelPath::from_relative(entry.path().strip_prefix(place.parent()?).ok()?)?;
    if entry.depth() > 0 && !document::has_document_name(&name) {
        return None;
    }
    Some((entry.into_path(), name))
}

/// With `is_restricted`, as when a model names a file outside the project, only a plain document is read.
pub fn read(path: &Path, name: &RelPath, root: &Path, is_restricted: bool) -> Result<Vec<u8>> {
    ensure!(
        !is_secret_file(name.name()) && !path.components().any(|part| part.as_os_str() == ".git"),
        "it may hold secrets or git's own data, so it is never taken"
    );
    if is_restricted {
        ensure!(
            document::has_document_name(name) && !is_hidden(path, root) && !may_hold_keys(name),
            "from a chat, only a document is taken, never a key, a dotfile or a settings file: the user can copy it into raw/"
        );
    }
    ensure!(
        fs::metadata(path)?.len() <= limits::DOCUMENT_BYTES,
        "it is over the limit of {} MiB: split it",
        limits::DOCUMENT_BYTES >> 20
    );
    let bytes = fs::read(path).context("it cannot be read")?;
    ensure!(
        !is_restricted || memchr::memmem::find(&bytes, b"PRIVATE KEY-----").is_none(),
        "it holds a private key, so it is not taken from a chat"
    );
    Ok(bytes)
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

fn may_hold_keys(name: &RelPath) -> bool {
    let lowercase = name.name().to_lowercase();
    matches!(name.extension(), "txt" | "text" | "csv")
        && SECRET_WORDS.iter().any(|word| lowercase.contains(word))
}
