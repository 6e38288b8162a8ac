//! Which other projects the user mounts. No file of a repository has a say in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use serde::Deserialize;

use crate::base::encoding;
use crate::base::text::pattern;

const MAX_MOUNTS: usize = 200;

/// Where an entry of `WIKIC_MOUNTS` starts. A folder's name may have the separators too.
static ENTRY_START: LazyLock<Regex> = LazyLock::new(|| pattern(r"[,;:\n]\s*@?[\w.-]+\s*="));

#[derive(Clone, Debug, PartialEq)]
pub struct Mount {
    pub name: String,
    /// Absolute.
    pub folder: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct UserSettings {
    mounts: BTreeMap<String, String>,
}

impl Mount {
    /// Reads `NAME=DIR`.
    pub fn parse(typed: &str) -> Result<Self> {
        let (name, folder) = typed
            .split_once('=')
            .with_context(|| format!("`{typed}` is no mount: write NAME=DIR, as in api=../api"))?;
        Self::new(name, folder, Path::new("."))
    }

    /// A relative `folder` starts from `base`.
    fn new(name: &str, folder: &str, base: &Path) -> Result<Self> {
        let (name, folder) = (name.trim().trim_start_matches('@'), folder.trim());
        let is_allowed = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
        ensure!(
            name.starts_with(char::is_alphanumeric) && name.chars().all(is_allowed),
            "`{name}` cannot name a mount: use letters, digits, `-`, `_` and `.`"
        );
        ensure!(
            !folder.is_empty(),
            "the mount `{name}` has no folder: write {name}=DIR"
        );
        // No shell expands a `~` in a file, in a client's settings, or after `=`.
        let folder = match folder.strip_prefix("~/").zip(dirs::home_dir()) {
            Some((below_home, home)) => home.join(below_home),
            None => base.join(folder),
        };
        Ok(Self {
            name: name.to_owned(),
            folder: std::path::absolute(folder)?,
        })
    }
}

/// Who is answered.
#[derive(Clone, Copy)]
pub enum Audience {
    User,
    /// It must not be given what the user mounts for themselves.
    Team,
}

/// Those of the user's settings, of `WIKIC_MOUNTS` and of `flags`, by name. Each of these overrules the one before.
pub fn find_mounts(flags: &[String], audience: Audience) -> Result<Vec<Mount>> {
    let flagged = parse_all(flags.iter().map(String::as_str))?;
    for Mount { name, folder } in &flagged {
        ensure!(
            folder.is_dir(),
            "--mount {name}: {} is not a folder: give an existing one",
            folder.display()
        );
    }
    let variable = env::var("WIKIC_MOUNTS").unwrap_or_default();
    let listed = parse_all(entries(&variable)).context("WIKIC_MOUNTS cannot be used")?;

    let personal = match audience {
        Audience::User => from_user_settings()?,
        Audience::Team => Vec::new(),
    };

    let mut by_name = BTreeMap::new();
    for mount in personal.into_iter().chain(listed).chain(flagged) {
        by_name.insert(mount.name.clone(), mount);
    }
    ensure!(
        by_name.len() <= MAX_MOUNTS,
        "there are more than {MAX_MOUNTS} mounts: share them out among several servers"
    );
    Ok(by_name.into_values().collect())
}

fn parse_all<'a>(entries: impl IntoIterator<Item = &'a str>) -> Result<Vec<Mount>> {
    let mut mounts: Vec<Mount> = Vec::new();
    for entry in entries {
        let mount = Mount::parse(entry)?;
        let is_rival = |other: &Mount| other.name == mount.name && other.folder != mount.folder;
        ensure!(
            !mounts.iter().any(is_rival),
            "two mounts are named `{}`: rename one",
            mount.name
        );
        mounts.push(mount);
    }
    Ok(mounts)
}

fn entries(list: &str) -> Vec<&str> {
    let list = list.trim().trim_end_matches([',', ';', ':']);
    let mut entries = Vec::new();
    let mut start = 0;
    for next in ENTRY_START.find_iter(list) {
        entries.push(&list[start..next.start()]);
        start = next.start() + 1;
    }
    entries.push(&list[start..]);
    entries.retain(|entry| !entry.trim().is_empty());
    entries
}

fn from_user_settings() -> Result<Vec<Mount>> {
    let Some(folder) = dirs::config_dir().map(|folder| folder.join("wikic")) else {
        return Ok(Vec::new());
    };
    let file = folder.join("config.toml");
    let bytes = match fs::read(&file) {
        Ok(bytes) => bytes,
        Err(error) if is_absent(&error) => return Ok(Vec::new()),
        Err(error) => bail!("cannot read {}: {error}", file.display()),
    };
    let parse = || -> Result<Vec<Mount>> {
        let text = encoding::decode(&bytes).context("it is not text")?;
        let settings: UserSettings = toml::from_str(&text)?;
        let mounts = settings.mounts.iter();
        mounts
            .map(|(name, named)| Mount::new(name, named, &folder))
            .collect()
    };
    parse().with_context(|| format!("{} is not valid: correct it", file.display()))
}

/// A service often runs with a home that is not there, or is another user's.
fn is_absent(error: &io::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | NotADirectory | PermissionDenied)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_split_only_before_a_name() {
        assert_eq!(
            entries("api=C:\\a,b; web=/x:y:docs=../d,"),
            ["api=C:\\a,b", " web=/x:y", "docs=../d"]
        );
        assert!(entries(" ").is_empty());
    }
}
