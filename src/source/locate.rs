//! Finds the root, and the wiki in it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::base::{RelPath, encoding};
use crate::model::Layout;
use crate::model::settings::Settings;

pub fn find_root(named: Option<&Path>) -> Result<PathBuf> {
    // A client may pass on a variable that it did not expand.
    let is_expanded = |path: &&Path| !path.to_string_lossy().contains("${");
    if let Some(named) = named.filter(is_expanded) {
        let root = dunce::canonicalize(named).ok().filter(|root| root.is_dir());
        return root.with_context(|| {
            format!(
                "the root {} is not a folder: give --root an existing one",
                named.display()
            )
        });
    }
    let project = std::env::var_os("CLAUDE_PROJECT_DIR")
        .map(PathBuf::from)
        .filter(|it| it.is_dir());
    let start = dunce::canonicalize(project.unwrap_or_else(|| ".".into()))
        .context("the working directory is gone: name a project with --root DIR")?;
    let home = dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    let is_too_wide = |folder: &Path| folder.parent().is_none() || Some(folder) == home.as_deref();
    let marks = [
        Settings::FILE,
        ".obsidian",
        ".git",
        "wiki/SCHEMA.md",
        "openwiki/index.md",
    ];
    let marked = start
        .ancestors()
        .take_while(|folder| !is_too_wide(folder))
        .find(|folder| marks.iter().any(|mark| folder.join(mark).exists()));
    let root = marked.unwrap_or(&start);
    ensure!(
        !is_too_wide(root),
        "wikic was started in {}, which is no project. Start it in one, or name one with --root DIR (`wikic install` does)",
        root.display()
    );
    Ok(root.to_owned())
}

pub fn find_layout(root: &Path, named_wiki: Option<&str>) -> Result<Layout> {
    let file = root.join(Settings::FILE);
    let settings = match fs::symlink_metadata(&file) {
        Ok(found) if found.is_file() && found.len() < 1 << 20 => {
            let text = encoding::decode(&fs::read(&file).context("cannot read wikic.toml")?);
            Settings::parse(&text.context("wikic.toml is not text: save it as UTF-8")?)?
        }
        Ok(_) => bail!("wikic.toml is a link, or no small text file: replace it with one"),
        Err(_) => Settings::default(),
    };
    let wiki = match named_wiki.or(settings.wiki.as_deref()) {
        Some(named) => folder_inside(root, named).context("the wiki's folder cannot be used")?,
        None => {
            let is_vault = root.join(".obsidian").is_dir()
                || (root.join("index.md").is_file() && root.join("log.md").is_file());
            let existing = ["wiki", "openwiki"]
                .into_iter()
                .find(|name| root.join(name).is_dir());
            folder_inside(root, existing.unwrap_or(if is_vault { "" } else { "wiki" }))
                .context("the wiki's folder cannot be used")?
        }
    };
    let folders = settings
        .sources
        .iter()
        .map(|name| folder_inside(root, name).context("wikic.toml: `sources` cannot be used"));
    let document_folders = folders.collect::<Result<Vec<_>>>()?;
    if let Some(folder) = document_folders
        .iter()
        .find(|folder| wiki.is_within(folder))
    {
        bail!(
            "the wiki, {wiki}, lies in the folder of documents {folder}: change `sources` or `wiki` in wikic.toml"
        );
    }
    Ok(Layout {
        wiki,
        document_folders,
        settings,
    })
}

fn folder_inside(root: &Path, named: &str) -> Result<RelPath> {
    let below_root = Path::new(named)
        .strip_prefix(root)
        .ok()
        .and_then(RelPath::from_relative);
    let folder = below_root.map_or_else(|| RelPath::parse(named), Ok)?;
    ensure!(
        !folder.parts().any(|part| part.eq_ignore_ascii_case(".git")),
        "`{named}` is git's own: name another folder"
    );
    let Some(real) = folder.under(root).ancestors().find_map(|it| {
        dunce::canonicalize(it)
            .ok()
            .map(|real| (real, it.to_owned()))
    }) else {
        return Ok(folder);
    };
    ensure!(
        real.0.is_dir(),
        "`{named}` is a file: name a folder, with --wiki or in wikic.toml"
    );
    let rest = folder
        .under(root)
        .strip_prefix(&real.1)
        .map(Path::to_owned)
        .unwrap_or_default();
    let inside = real
        .0
        .join(rest)
        .strip_prefix(root)
        .ok()
        .and_then(RelPath::from_relative);
    inside.with_context(|| {
        format!("`{named}` leads outside the root through a symbolic link: use a folder inside it")
    })
}
