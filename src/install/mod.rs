//! Registers the server with coding agents, and checks what is registered.

mod clients;
pub mod doctor;
mod settings_file;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use clients::{CLIENTS, Client};

use crate::base::encoding;

const CURSOR_RULE: (&str, &str) = (".cursor/rules/wikic.mdc", include_str!("cursor-rule.mdc"));

pub struct Options<'a> {
    pub root: &'a Path,
    pub wiki: Option<&'a str>,
    pub removes: bool,
    pub is_dry_run: bool,
}

/// Returns what to tell the user, and the files changed. Every file is parsed before any is written.
pub fn run(names: &[String], options: &Options) -> Result<(String, Vec<String>)> {
    let all = CLIENTS
        .iter()
        .map(|it| it.name)
        .collect::<Vec<_>>()
        .join(", ");
    if let Some(unknown) = names
        .iter()
        .find(|name| CLIENTS.iter().all(|it| it.name != *name))
    {
        bail!("`{unknown}` is no client that wikic knows: use {all}");
    }
    let chosen: Vec<&Client> = CLIENTS
        .iter()
        .filter(|it| {
            if names.is_empty() {
                it.is_detected(options.root)
            } else {
                names.iter().any(|name| name == it.name)
            }
        })
        .collect();
    ensure!(
        !chosen.is_empty(),
        "no client was found on this machine: name one of {all}"
    );
    let mut edits: Vec<(&str, PathBuf, Option<String>)> = Vec::new();
    for client in chosen {
        let path = client.file(options.root)?;
        let old = read(&path)?.map(|(_, text)| text);
        let entry = (!options.removes)
            .then(|| client.entry(options.root, options.wiki))
            .transpose()?;
        let new = settings_file::with_server(
            client,
            old.as_deref().unwrap_or_default(),
            &client.server_name(options.root, old.as_deref()),
            entry.as_ref(),
        );
        let new = new.with_context(|| {
            format!(
                "{} cannot be parsed, so nothing was written: correct it, and run this again",
                path.display()
            )
        })?;
        edits.push((
            client.name,
            path,
            Some(new).filter(|new| old.is_some() || !new.is_empty()),
        ));
        if client.name == "cursor" {
            let (path, ours) = (options.root.join(CURSOR_RULE.0), CURSOR_RULE.1.to_owned());
            let edited = read(&path)?
                .map(|(_, text)| text)
                .filter(|text| *text != ours);
            edits.push((
                client.name,
                path,
                edited.or((!options.removes).then_some(ours)),
            ));
        }
    }
    let (mut lines, mut changed) = (Vec::new(), Vec::new());
    for (client, path, new) in edits {
        let (old, shown) = (
            read(&path)?,
            path.strip_prefix(options.root)
                .unwrap_or(&path)
                .display()
                .to_string()
                .replace('\\', "/"),
        );
        if old.as_ref().map(|(_, text)| text) == new.as_ref() {
            lines.push(format!("{client}: {shown} is as it should be"));
            continue;
        }
        if !options.is_dry_run {
            let bytes = new.map(|new| encoding::encode_like(&old.unwrap_or_default().0, &new));
            write(&path, bytes, options.root).with_context(|| format!("cannot write {shown}"))?;
        }
        lines.push(format!(
            "{client}: {} {shown}",
            if options.is_dry_run {
                "would change"
            } else if options.removes {
                "removed from"
            } else {
                "registered in"
            }
        ));
        changed.push(shown);
    }
    if !options.removes && clients::program("wikic").is_none() {
        lines.push(
            "Note: `wikic` is not on PATH, and the project's files start it by that name: add its folder to PATH."
                .into(),
        );
    }
    lines.extend(
        (!changed.is_empty() && !options.is_dry_run)
            .then(|| "Restart the client to take it up; `wikic doctor` checks it.".to_owned()),
    );
    Ok((lines.join("\n"), changed))
}

fn read(path: &Path) -> Result<Option<(Vec<u8>, String)>> {
    if !path.exists() {
        return Ok(None);
    }
    ensure!(
        path.is_file(),
        "{} is not a file: move it away",
        path.display()
    );
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Some((
        bytes.clone(),
        encoding::decode(&bytes)
            .with_context(|| format!("{} is not text: correct it", path.display()))?,
    )))
}

/// Whole or not at all, with the file's mode kept.
fn write(path: &Path, bytes: Option<Vec<u8>>, root: &Path) -> Result<()> {
    let Some(bytes) = bytes else {
        return Ok(fs::remove_file(path)?);
    };
    let existing = path
        .ancestors()
        .find_map(|it| dunce::canonicalize(it).ok())
        .unwrap_or_default();
    ensure!(
        !path.starts_with(root) || existing.starts_with(root),
        "it leads outside the project through a symbolic link: edit it yourself"
    );
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    file.write_all(&bytes)?;
    if let Ok(old) = fs::metadata(&path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
}
