//! The program that clients will start by the name `wikic`, today and once a package manager has cleared its cache.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// `npx` and its like run a package from the first of these folders, and `uvx` from the others.
const PACKAGE_FOLDERS: [&str; 3] = ["node_modules", "archive-v0", "environments-v2"];

fn is_in_package_folder(path: &Path) -> bool {
    path.iter()
        .any(|part| PACKAGE_FOLDERS.iter().any(|name| part == *name))
}

/// Without the folders that `npx` and `uvx` add for one command.
fn lasting_folders() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .filter(|folder| !is_in_package_folder(folder))
        .collect()
}

/// npm's `wikic.cmd` on Windows does not count, since only a shell can start it.
fn file_in(folder: &Path) -> PathBuf {
    folder.join(format!("wikic{EXE_SUFFIX}"))
}

/// The `wikic` that a client would find.
pub fn on_path() -> Option<PathBuf> {
    let mut files = lasting_folders().into_iter().map(|it| file_in(&it));
    files.find(|file| file.is_file())
}

fn own() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find wikic's own program")
}

/// A full path, for a client that has no PATH to speak of.
pub fn lasting_path() -> Result<PathBuf> {
    let own = own()?;
    if !is_in_package_folder(&own) {
        return Ok(own);
    }
    on_path().map_or_else(place_of_copy, Ok)
}

fn place_of_copy() -> Result<PathBuf> {
    let home = dirs::home_dir().context("there is no home folder: set HOME")?;
    Ok(file_in(&home.join(".local").join("bin")))
}

/// Copies this program out of a package's folder, unless the user has installed wikic in another way. Returns
/// what to tell them.
pub fn make_available(is_dry_run: bool) -> Result<Vec<String>> {
    let (own, lasting) = (own()?, lasting_path()?);
    let mut lines = Vec::new();
    // A link there is an installer's, such as `uv tool`'s.
    let is_copy = lasting != own && lasting == place_of_copy()? && !lasting.is_symlink();
    if is_copy && fs::read(&own).ok() != fs::read(&lasting).ok() {
        let shown = lasting.display();
        if is_dry_run {
            lines.push(format!("wikic: would copy itself to {shown}"));
        } else {
            copy(&own, &lasting).with_context(|| {
                format!("cannot copy wikic to {shown}: make its folder writable, and close the clients that run it")
            })?;
            lines.push(format!(
                "wikic: copied itself to {shown}, for clients to start"
            ));
        }
    }

    let folder = lasting.parent().unwrap_or(&lasting);
    match on_path() {
        Some(program) if starts_node(&program) => lines.push(format!(
            "Note: {} starts Node first, which slows every hook: install wikic-cli again with npm, and allow its script.",
            program.display()
        )),
        None if !is_copy || !lasting_folders().iter().any(|it| it == folder) => lines.push(format!(
            "Note: `wikic` is not on PATH, and the project's files start it by that name: add {} to PATH.",
            folder.display()
        )),
        _ => {}
    }
    Ok(lines)
}

/// By a rename, since the old copy may be running.
fn copy(from: &Path, to: &Path) -> Result<()> {
    let folder = to.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(from, &draft)?;
    // The cache knows a build by its size and time, so the copy can use what this program has cached.
    let modified = fs::metadata(from)?.modified()?;
    File::options()
        .write(true)
        .open(&draft)?
        .set_modified(modified)?;
    Ok(draft.persist(to)?)
}

/// Whether it is the npm package's launcher, which the package's script would have replaced with the program.
fn starts_node(program: &Path) -> bool {
    const FIRST_LINE: &[u8] = b"#!/usr/bin/env node";
    let mut start = [0; FIRST_LINE.len()];
    let read = File::open(program).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start.as_slice() == FIRST_LINE
}
