//! Finds the root, and the wiki in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};

use super::worktrees;
use crate::base::{RelPath, encoding};
use crate::model::Layout;
use crate::model::settings::Settings;

/// A folder that has one of these is a project's root.
const ROOT_MARKERS: [&str; 6] = [
    Settings::FILE,
    ".obsidian",
    ".git",
    "wiki/SCHEMA.md",
    // A wiki that holds only notes has no schema.
    "wiki/log.md",
    "openwiki/index.md",
];
const MAX_SETTINGS_BYTES: u64 = 1 << 20;

pub fn find_root(named: Option<&Path>) -> Result<PathBuf> {
    match named {
        Some(named) if is_expanded(named) => named_root(named),
        _ => discover_root(),
    }
}

/// A client may pass on a variable that it did not expand.
fn is_expanded(named: &Path) -> bool {
    !named.to_string_lossy().contains("${")
}

/// Whether the root stays when the agent enters another git worktree. A relative one, as `wikic install` writes
/// for a part of a monorepo, means the same part of each.
pub fn is_fixed_root(named: Option<&Path>) -> bool {
    named.is_some_and(|named| is_expanded(named) && named.is_absolute())
}

/// The working directory by the name that it had at the start. If the folder is replaced by another of
/// that name, the process stays in the old one, and its user means the new.
fn working_directory() -> PathBuf {
    static AT_START: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::current_dir().ok());
    match &*AT_START {
        Some(folder) if folder.is_dir() => folder.clone(),
        _ => PathBuf::from("."),
    }
}

fn named_root(named: &Path) -> Result<PathBuf> {
    match dunce::canonicalize(working_directory().join(named)) {
        Ok(root) if root.is_dir() => Ok(root),
        _ => bail!(
            "the root {} is not a folder: give --root an existing one",
            named.display()
        ),
    }
}

/// Looks from where wikic was started.
fn discover_root() -> Result<PathBuf> {
    let start = match std::env::var_os("CLAUDE_PROJECT_DIR") {
        Some(folder) if Path::new(&folder).is_dir() => {
            // The variable stays as it is when the agent enters a worktree.
            let folder = dunce::canonicalize(&folder).unwrap_or_else(|_| folder.into());
            worktrees::follow(folder, &working_directory())
        }
        _ => working_directory(),
    };
    find_root_from(&start)
}

/// The nearest marked folder at or above `start`, or else `start` itself.
pub fn find_root_from(start: &Path) -> Result<PathBuf> {
    let start = dunce::canonicalize(start)
        .context("the working directory is gone: name a project with --root DIR")?;
    let home = dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    let is_too_wide = |folder: &Path| folder.parent().is_none() || Some(folder) == home.as_deref();
    let root = start
        .ancestors()
        .take_while(|folder| !is_too_wide(folder))
        .find(|folder| is_marked(folder))
        .unwrap_or(&start);
    ensure!(
        !is_too_wide(root),
        "wikic was started in {}, which is no project. Start it in one, or name one with --root DIR (`wikic install` does)",
        root.display()
    );
    Ok(root.to_owned())
}

pub fn find_layout(root: &Path, named_wiki: Option<&str>) -> Result<Layout> {
    let settings = read_settings(root)?;
    let wiki_name = named_wiki
        .or(settings.wiki.as_deref())
        .unwrap_or_else(|| default_wiki(root));
    let wiki = folder_inside(root, wiki_name).context("the wiki's folder cannot be used")?;
    let document_folders = settings
        .sources
        .iter()
        .map(|name| folder_inside(root, name))
        .collect::<Result<Vec<_>>>()
        .context("wikic.toml: `sources` cannot be used")?;
    for folder in &document_folders {
        ensure!(
            !wiki.is_within(folder),
            "the wiki, {wiki}, lies in the folder of documents {folder}: change `sources` or `wiki` in wikic.toml"
        );
    }
    Ok(Layout {
        wiki,
        document_folders,
        settings,
    })
}

fn read_settings(root: &Path) -> Result<Settings> {
    let file = root.join(Settings::FILE);
    let Ok(metadata) = fs::symlink_metadata(&file) else {
        return Ok(Settings::default());
    };
    ensure!(
        metadata.is_file() && metadata.len() < MAX_SETTINGS_BYTES,
        "wikic.toml is a link, or no small text file: replace it with one"
    );
    let bytes = fs::read(&file).context("cannot read wikic.toml")?;
    let text = encoding::decode(&bytes).context("wikic.toml is not text: save it as UTF-8")?;
    Settings::parse(&text)
}

/// A wiki's folder that exists, or else the root if that is a vault of notes, or else `wiki`.
fn default_wiki(root: &Path) -> &'static str {
    for name in ["wiki", "openwiki"] {
        if root.join(name).is_dir() {
            return name;
        }
    }
    let is_vault = root.join(".obsidian").is_dir()
        || (root.join("index.md").is_file() && root.join("log.md").is_file());
    if is_vault { "" } else { "wiki" }
}

/// The named folder, with links resolved. It need not exist yet, but must be inside the root.
fn folder_inside(root: &Path, named: &str) -> Result<RelPath> {
    let folder = match RelPath::from_full(Path::new(named), root) {
        Some(folder) => folder,
        None => RelPath::parse(named)?,
    };
    ensure!(
        !folder.parts().any(|part| part.eq_ignore_ascii_case(".git")),
        "`{named}` is git's own: name another folder"
    );
    let path = folder.under(root);
    for ancestor in path.ancestors() {
        let Ok(existing) = dunce::canonicalize(ancestor) else {
            continue;
        };
        ensure!(
            existing.is_dir(),
            "`{named}` is a file: name a folder, with --wiki or in wikic.toml"
        );
        let not_yet_created = path.strip_prefix(ancestor)?;
        return RelPath::from_full(&existing.join(not_yet_created), root).with_context(|| {
            format!(
                "`{named}` leads outside the root through a symbolic link: use a folder inside it"
            )
        });
    }
    Ok(folder)
}

/// Whether something in the folder says that it is the top of a project.
pub fn is_marked(folder: &Path) -> bool {
    ROOT_MARKERS.iter().any(|name| folder.join(name).exists())
}
