//! Merges two commits without touching the working tree, and settles every conflict so that neither side is lost.
//!
//! In a page, both versions of a passage stay, between markers. Of any other file, ours becomes a conflicted copy.
//! `lint` reports both.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::Repository;
use crate::base::{RelPath, encoding};
use crate::model::{Layout, conflicted_copy};
use crate::page::Page;
use crate::page::merge::{self, OnConflict};

/// A file in one commit.
struct Blob {
    mode: String,
    id: String,
}

/// A file in the common ancestor, in our commit and in theirs.
type Sides = [Option<Blob>; 3];

/// The id of a new commit with both as its parents.
pub fn commit(
    repository: &Repository,
    layout: &Layout,
    ours: &str,
    theirs: &str,
) -> Result<String> {
    let arguments = [
        "merge-tree",
        "--write-tree",
        "-z",
        "--no-messages",
        ours,
        theirs,
    ];
    let merged = repository.git(&arguments).run()?;
    let output = String::from_utf8_lossy(&merged.output);
    let mut fields = output.split('\0').filter(|field| !field.is_empty());
    let mut tree = fields.next().unwrap_or_default().trim().to_owned();
    ensure!(
        matches!(merged.code, Some(0 | 1)) && !tree.is_empty(),
        "git merge-tree, which needs git 2.38 or later: {}",
        merged.errors
    );

    let mut conflicts: BTreeMap<&str, Sides> = BTreeMap::new();
    for field in fields {
        let (path, stage, blob) =
            parse_stage(field).context("git merge-tree printed something new")?;
        conflicts.entry(path).or_default()[stage] = Some(blob);
    }
    let mut entries = String::new();
    for (path, sides) in &conflicts {
        for (path, blob) in settle(repository, layout, path, sides)? {
            entries += &format!("{} {}\t{path}\0", blob.mode, blob.id);
        }
    }
    if !entries.is_empty() {
        tree = with_entries(repository, &tree, &entries)?;
    }
    let message = "Merge the remote's changes";
    let arguments = [
        "commit-tree",
        &tree,
        "-p",
        ours,
        "-p",
        theirs,
        "-m",
        message,
    ];
    repository.git(&arguments).text()
}

/// Reads `MODE ID STAGE<tab>PATH`. The stage it returns counts from 0.
fn parse_stage(field: &str) -> Option<(&str, usize, Blob)> {
    let (entry, path) = field.split_once('\t')?;
    let [mode, id, stage] = entry.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let blob = Blob {
        mode: mode.to_owned(),
        id: id.to_owned(),
    };
    Some((
        path,
        ["1", "2", "3"].iter().position(|it| *it == stage)?,
        blob,
    ))
}

/// The files to put in place of git's attempt.
fn settle(
    repository: &Repository,
    layout: &Layout,
    path: &str,
    sides: &Sides,
) -> Result<Vec<(RelPath, Blob)>> {
    let path = RelPath::root()
        .join(path)
        .context("git named a path outside its tree")?;
    let in_project = path
        .below(&repository.root)
        .and_then(|it| RelPath::root().join(it));
    if let Some(page) = in_project.filter(|it| layout.is_page(it))
        && let Some(bytes) = merged_page(repository, layout, &page, sides)?
    {
        let store = repository.git(&["hash-object", "-w", "--stdin"]);
        let blob = Blob {
            mode: "100644".to_owned(),
            id: store.input(&bytes).text()?,
        };
        return Ok(vec![(path, blob)]);
    }
    // Where one side has no such file, git has kept the other's.
    let [_, Some(ours), Some(theirs)] = sides else {
        return Ok(Vec::new());
    };
    let copy = conflicted_copy::beside(&path, ours.id.get(..8).unwrap_or_default());
    let same = |blob: &Blob| Blob {
        mode: blob.mode.clone(),
        id: blob.id.clone(),
    };
    Ok(vec![(path, same(theirs)), (copy, same(ours))])
}

/// `None` if its versions cannot be merged as text.
fn merged_page(
    repository: &Repository,
    layout: &Layout,
    page: &RelPath,
    sides: &Sides,
) -> Result<Option<Vec<u8>>> {
    let mut texts = [None, None, None];
    let mut model = Vec::new();
    for (text, blob) in texts.iter_mut().zip(sides) {
        let Some(blob) = blob else { continue };
        model = repository.git(&["cat-file", "blob", &blob.id]).bytes()?;
        *text = encoding::decode(&model);
        if text.is_none() {
            return Ok(None);
        }
    }
    let is_list = layout.is_reserved(page) && *page != layout.schema();
    let merged = match texts {
        [base, Some(ours), Some(theirs)] => {
            let on_conflict = if is_list {
                OnConflict::KeepBoth
            } else {
                OnConflict::Mark
            };
            let merged = merge::three_way(base.as_deref(), &ours, &theirs, on_conflict);
            merged.map(|merged| merged.text)
        }
        [Some(_), Some(kept), None] | [Some(_), None, Some(kept)] if !is_list => {
            let page = Page::parse(kept);
            let question = merge::marked("This page was changed.", "This page was deleted.");
            page.has_written_text()
                .then(|| format!("{}\n\n{}\n", page.text.trim_end(), question.trim_end()))
        }
        _ => None,
    };
    Ok(merged.map(|text| encoding::encode_like(&model, &text)))
}

/// `tree` with these lines of `update-index --index-info` applied, in an index of its own.
fn with_entries(repository: &Repository, tree: &str, entries: &str) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let index = scratch.path().join("index");
    let git = |arguments: &[&str]| repository.git(arguments).env("GIT_INDEX_FILE", &index);
    git(&["read-tree", tree]).bytes()?;
    git(&["update-index", "-z", "--index-info"])
        .input(entries.as_bytes())
        .bytes()?;
    git(&["write-tree"]).text()
}
