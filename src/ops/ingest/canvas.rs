//! Obsidian's canvases, which show a page by its path in the vault: `"file": "notes/Seeds.md"`.

use anyhow::Result;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::authoring::links::PageMove;
use crate::base::text::pattern;
use crate::base::{RelPath, encoding};
use crate::model::Layout;
use crate::ops::Draft;
use crate::snapshot::Snapshot;

pub fn is_canvas(layout: &Layout, path: &RelPath) -> bool {
    path.extension() == "canvas" && path.is_within(&layout.wiki)
}

/// The canvases that show a page.
pub fn showing<'a>(snapshot: &'a Snapshot, page: &RelPath) -> Vec<&'a RelPath> {
    let project = &snapshot.project;
    let mut canvases: Vec<&RelPath> = project.paths_in(&project.layout.wiki).collect();
    canvases.retain(|path| is_canvas(&project.layout, path));
    canvases.retain(|path| {
        let bytes = snapshot.store.read(path).ok().flatten();
        let text = bytes.and_then(|bytes| encoding::decode(&bytes));
        text.is_some_and(|text| card_of(snapshot, page).is_match(&text))
    });
    canvases
}

/// Points each card of a page that moves to its new path. The rest of the file stays as it is.
pub fn follow(snapshot: &Snapshot, page_move: &PageMove, draft: &mut Draft) -> Result<()> {
    for path in showing(snapshot, page_move.from) {
        let bytes = snapshot.store.read(path)?.unwrap_or_default();
        let text = encoding::decode(&bytes).unwrap_or_default();
        let text = card_of(snapshot, page_move.from).replace_all(&text, |card: &Captures| {
            let is_from_root = card[2] == quoted(page_move.from.as_str());
            let to = page_move.to;
            let to = if is_from_root {
                to.as_str()
            } else {
                in_wiki(snapshot, to)
            };
            format!("{}{}", &card[1], quoted(to))
        });
        draft.put_file(path, encoding::encode_like(&bytes, &text))?;
    }
    Ok(())
}

/// The vault is the root, or else the wiki's folder.
fn card_of(snapshot: &Snapshot, page: &RelPath) -> Regex {
    let paths = [page.as_str(), in_wiki(snapshot, page)].map(|it| regex::escape(&quoted(it)));
    pattern(&format!(r#"("file" *: *)({})"#, paths.join("|")))
}

fn in_wiki<'a>(snapshot: &Snapshot, page: &'a RelPath) -> &'a str {
    page.below(&snapshot.project.layout.wiki)
        .unwrap_or(page.as_str())
}

fn quoted(path: &str) -> String {
    Value::from(path).to_string()
}
