//! The saved indexes: one for each folder of the wiki, one line a page.

use std::collections::{BTreeMap, BTreeSet};

use super::block;
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::model::{Layout, PageFile, Pages, below};
use crate::page::markup;

fn is_entry(line: &str) -> bool {
    matches!(line, "# Pages" | "# Folders")
        || (line.starts_with("- [") && (line.contains(".md)") || line.contains("]]")))
}

/// What an index says of a page. That of a compiled page is in its block.
pub fn description(file: &PageFile) -> Option<String> {
    let compiled = || {
        let content = &file.page.text[file.page.block.as_ref()?.content.clone()];
        match file.path.stem() {
            "architecture" if !content.starts_with("- Folder") => {
                return Some("Purpose, commands, entry points and components".to_owned());
            }
            "patterns" if !content.starts_with("- Folder") => {
                return Some("Conventions, with examples to copy".to_owned());
            }
            _ => {}
        }
        let said = content
            .lines()
            .next()?
            .split_once("` - \"")
            .map(|(_, doc)| markup::unescape(doc.trim_end_matches('"')));
        let names = content
            .lines()
            .filter_map(|line| line.strip_prefix("- Defines: `")?.split('`').next());
        said.or_else(|| {
            Some(names.take(4).collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
        })
    };
    file.page
        .frontmatter
        .text("description")
        .or_else(compiled)
        .or_else(|| file.page.description())
        .map(|it| crate::base::text::clip(&it, 160))
}

/// The indexes that differ from what `pages` call for, each with its new text; `None` removes it.
/// With `touched`, only those of these pages' folders and above are looked at.
pub fn outdated(
    wiki: &Wiki,
    pages: &Pages,
    touched: Option<&[RelPath]>,
) -> Vec<(RelPath, Option<String>)> {
    let (project, layout) = (&wiki.project, &wiki.project.layout);
    let style = project.link_style();
    let is_hand_kept = !project.wiki_is_ours()
        && pages
            .get(&layout.index())
            .is_some_and(|it| it.page.written_links().next().is_some());
    let indexes: BTreeMap<RelPath, &PageFile> = pages
        .values()
        .filter(|it| Layout::is_index(&it.path))
        .map(|it| (it.path.folder(), &**it))
        .collect();
    let by_hand = indexes.values().flat_map(|index| {
        index
            .page
            .written_links()
            .filter_map(|link| wiki.links().resolve(project, &index.path, link))
    });
    let listed_by_hand: BTreeSet<RelPath> = by_hand.collect();
    let paths: Vec<&RelPath> = touched
        .filter(|_| !is_hand_kept)
        .map_or_else(|| pages.keys().collect(), |paths| paths.iter().collect());
    let mut folders: BTreeSet<RelPath> = paths
        .into_iter()
        .flat_map(RelPath::ancestors)
        .filter(|it| it.is_within(&layout.wiki))
        .collect();
    folders.insert(layout.wiki.clone());
    // A wiki kept by hand gets no new indexes: a page that none of its own lists goes into the nearest.
    folders.retain(|folder| !is_hand_kept || indexes.contains_key(folder));
    let changes = folders.into_iter().filter_map(|folder| {
        let saved = indexes.get(&folder);
        let path = saved.map_or_else(|| folder.child("index.md"), |it| it.path.clone());
        let (mut own, mut inner) = (String::new(), BTreeSet::new());
        for file in below(pages, &folder).filter(|it| !layout.is_reserved(&it.path)) {
            let home = if is_hand_kept {
                file.path.ancestors().find(|it| indexes.contains_key(it))?
            } else {
                file.path.folder()
            };
            if home == folder && !listed_by_hand.contains(&file.path) {
                let description = description(file)
                    .map(|it| format!(" - {}", markup::escape(&it)))
                    .unwrap_or_default();
                own += &format!(
                    "- {}{description}\n",
                    markup::link(style, &layout.wiki, &path, &file.path, &file.title())
                );
            } else if home != folder && !is_hand_kept {
                inner.insert(file.path.below(&folder)?.split('/').next()?);
            }
        }
        let inner_line = |name: &str| {
            format!(
                "- {}\n",
                markup::link(
                    style,
                    &layout.wiki,
                    &path,
                    &folder.child(name).child("index.md"),
                    &format!("{name}/")
                )
            )
        };
        let inner: String = inner.into_iter().map(inner_line).collect();
        let parts = [("Pages", own), ("Folders", inner)]
            .into_iter()
            .filter(|(_, lines)| !lines.is_empty());
        let content = parts
            .map(|(heading, lines)| format!("# {heading}\n{lines}"))
            .collect::<Vec<_>>()
            .join("\n");
        let is_root = folder == layout.wiki;
        let text = match saved {
            Some(it) if content.is_empty() && it.page.block.is_none() => return None,
            Some(it) => Some(block::replaced(&it.page, &content, is_entry))
                .filter(|text| is_root || *text != block::wrapped("")),
            None if is_root => Some(format!(
                "---\nokf_version: \"0.2\"\n---\n\n{}",
                block::wrapped(&content)
            )),
            None if content.is_empty() || project.left_out.contains_key(&path) => return None,
            None => Some(block::wrapped(&content)),
        };
        (saved.map(|it| &it.page.text) != text.as_ref()).then_some((path, text))
    });
    changes.collect()
}
