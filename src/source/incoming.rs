//! Reads the local files that are to become documents.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::exclusions::is_secret_file;
use crate::base::{RelPath, limits};
use crate::document;

const MOST_FILES: usize = 2_000;
const MOST_BYTES: u64 = 500 << 20;
/// Text files that hold settings or keys, whatever their extension says.
const NOT_DOCUMENTS: [&str; 9] = [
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
    let expanded = typed
        .strip_prefix("~/")
        .and_then(|rest| Some(dirs::home_dir()?.join(rest)))
        .unwrap_or_else(|| typed.trim_start_matches("file://").into());
    let found = [root.join(&expanded), expanded]
        .into_iter()
        .find_map(|path| dunce::canonicalize(path).ok());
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
    let named = walk
        .filter(|it| it.file_type().is_some_and(|kind| kind.is_file()))
        .filter_map(|it| {
            let name = RelPath::from_relative(it.path().strip_prefix(place.parent()?).ok()?)?;
            (it.depth() == 0 || document::has_document_name(&name)).then(|| (it.into_path(), name))
        });
    let files: Vec<_> = named.take(MOST_FILES + 1).collect();
    ensure!(
        !files.is_empty(),
        "{} is no regular file, and holds no document: name a file",
        place.display()
    );
    let size: u64 = files
        .iter()
        .filter_map(|(path, _)| fs::metadata(path).ok())
        .map(|it| it.len())
        .sum();
    ensure!(
        files.len() <= MOST_FILES && size <= MOST_BYTES,
        "it holds over the limit of {MOST_FILES} documents or {} MiB: add a part at a time",
        MOST_BYTES >> 20
    );
    Ok(files)
}

/// A file that the project does not serve is `guarded` from a model, which gets only plain documents.
pub fn read(path: &Path, name: &RelPath, root: &Path, is_guarded: bool) -> Result<Vec<u8>> {
    ensure!(
        !is_secret_file(name.name()) && !path.components().any(|part| part.as_os_str() == ".git"),
        "it may hold secrets or git's own data, so it is never taken"
    );
    if is_guarded {
        let shared = path
            .components()
            .zip(root.components())
            .take_while(|(a, b)| a == b)
            .count();
        // The system's own temporary folders may start with a dot.
        let is_hidden = path.components().skip(shared).any(|part| {
            part.as_os_str()
                .to_string_lossy()
                .strip_prefix('.')
                .is_some_and(|rest| !rest.starts_with("tmp"))
        });
        let is_key = matches!(name.extension(), "txt" | "text" | "csv")
            && NOT_DOCUMENTS
                .iter()
                .any(|word| name.name().to_lowercase().contains(word));
        ensure!(
            document::has_document_name(name) && !is_hidden && !is_key,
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
        !is_guarded || memchr::memmem::find(&bytes, b"PRIVATE KEY-----").is_none(),
        "it holds a private key, so it is not taken from a chat"
    );
    Ok(bytes)
}
