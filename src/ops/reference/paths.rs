//! Paths and page names as a caller types them, and what to say when there is no such thing.

use std::path::Path;

use anyhow::{Result, anyhow};

use crate::base::RelPath;
use crate::base::text::{clip, list, nearest};
use crate::compile;
use crate::retrieval::names;
use crate::snapshot::Snapshot;

/// A typed path, which may be an absolute one inside the root.
pub fn path(snapshot: &Snapshot, typed: &str) -> Result<RelPath> {
    match below_root(snapshot, typed) {
        Some(path) => Ok(path),
        None => RelPath::parse(typed),
    }
}

fn below_root(snapshot: &Snapshot, typed: &str) -> Option<RelPath> {
    RelPath::from_full(Path::new(typed), &snapshot.root)
}

/// The file or folder that narrows an answer; the root if none is given.
pub fn scope(snapshot: &Snapshot, typed: Option<&str>) -> Result<RelPath> {
    let typed = typed.unwrap_or_default();
    if matches!(typed.trim(), "" | "/") {
        return Ok(RelPath::root());
    }
    let path = path(snapshot, typed)?;
    if path.is_root() {
        return Ok(path);
    }
    names::file_or_folder(snapshot, path.as_str())
        .or_else(|| names::page(snapshot, typed))
        .ok_or_else(|| miss(snapshot, typed))
}

/// The page that a name or a path means.
pub fn page_path(snapshot: &Snapshot, name: &str) -> Option<RelPath> {
    match below_root(snapshot, name.trim()) {
        Some(path) => names::page(snapshot, path.as_str()),
        None => names::page(snapshot, name),
    }
}

/// A page's name and its section. The name itself may hold a `#`, as in `C# style#Naming`.
pub fn split_section<'a>(snapshot: &Snapshot, typed: &'a str) -> (&'a str, Option<&'a str>) {
    let links = snapshot.links();
    let is_whole_name = !links.titled(typed).is_empty()
        || typed.ends_with('#')
        || RelPath::parse(typed).is_ok_and(|path| links.file(&path).is_some());
    if is_whole_name {
        return (typed, None);
    }
    let splits: Vec<(&str, &str)> = typed
        .match_indices('#')
        .map(|(offset, _)| (&typed[..offset], &typed[offset + 1..]))
        .collect();
    let known = splits
        .iter()
        .rfind(|(name, _)| page_path(snapshot, name).is_some());
    let plausible = splits
        .iter()
        .find(|(name, section)| !name.is_empty() && !section.starts_with([' ', '#']));
    match known.or(plausible) {
        Some((name, section)) => (name, Some(section.trim())),
        None => (typed, None),
    }
}

/// The error for a name that means nothing, with the nearest names that do.
pub fn miss(snapshot: &Snapshot, name: &str) -> anyhow::Error {
    if let Ok(path) = RelPath::parse(name)
        && let Some(gap) = snapshot.gap_around(&path)
    {
        return anyhow!("not read: {}", gap.describe(2));
    }
    if let Some(error) = miss_of_mount(snapshot, name) {
        return error;
    }
    let similar = similar_names(snapshot, name);
    let remedy = if !similar.is_empty() {
        format!("Did you mean {}?", similar.join(" or "))
    } else if name.contains(['/', '.']) {
        "Try query or read_index; ignored files are not served".to_owned()
    } else {
        "Try it as a query".to_owned()
    };
    let wait = if snapshot.unread > 0 {
        " The first compile is still incomplete: ask again shortly."
    } else {
        ""
    };
    anyhow!(
        "there is no page or source `{}`. {remedy}{wait}",
        clip(name, 100)
    )
}

/// For a name whose mount is forgotten or mistyped, or that lacks its `@`.
fn miss_of_mount(snapshot: &Snapshot, name: &str) -> Option<anyhow::Error> {
    let mounts = Vec::from_iter(
        snapshot
            .mounts
            .iter()
            .map(|mount| format!("@{}", mount.name)),
    );
    let first = name.trim().split('/').next()?;
    if snapshot.project.exists(&RelPath::parse(first).ok()?) || mounts.iter().any(|it| it == first)
    {
        return None;
    }
    let name = clip(name, 100);
    if mounts.contains(&format!("@{first}")) {
        return Some(anyhow!(
            "there is no page or source `{name}`. Did you mean @{name}?"
        ));
    }
    let wanted = clip(first.strip_prefix('@')?, 100);
    let remedy = if mounts.is_empty() {
        format!("add --mount {wanted}=DIR")
    } else {
        format!("the mounts are {}", list(&mounts, 20))
    };
    Some(anyhow!(
        "there is no page or source `{name}`, since @{wanted} is not mounted: {remedy}"
    ))
}

fn similar_names(snapshot: &Snapshot, name: &str) -> Vec<String> {
    let project = &snapshot.project;
    let compiled = compile::paths(snapshot);
    let pages = project.pages.keys().chain(&compiled);
    let mut known: Vec<&str> = pages.map(|path| project.layout.page_name(path)).collect();
    known.extend(project.sources.keys().map(RelPath::as_str));
    known.extend(snapshot.components().by_folder.keys().map(RelPath::as_str));
    if !name.contains('/') {
        // There are many symbols, and one of another length is not near.
        known.extend(
            project
                .resolver()
                .names()
                .filter(|symbol| symbol.len().abs_diff(name.len()) < 3),
        );
    }
    nearest(name, known, 3)
        .into_iter()
        .map(str::to_owned)
        .collect()
}
