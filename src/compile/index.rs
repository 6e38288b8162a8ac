//! The saved indexes: one for each folder of the wiki, with one line for each page.

use std::collections::{BTreeMap, BTreeSet};

use super::block;
use crate::analysis::Wiki;
use crate::analysis::plan::Plan;
use crate::base::RelPath;
use crate::base::text::clip;
use crate::model::{Layout, PageFile, Pages, Project, below};
use crate::page::{LinkStyle, markup};

const ROOT_FRONTMATTER: &str = "---\nokf_version: \"0.2\"\n---\n\n";

/// What an index says of a page.
pub fn description(file: &PageFile) -> Option<String> {
    let description = file
        .page
        .frontmatter
        .text("description")
        .or_else(|| compiled_description(file))
        .or_else(|| file.page.description())?;
    Some(clip(&description, 160))
}

/// For a component, what its folder's documentation says, or else the first name of each file.
fn compiled_description(file: &PageFile) -> Option<String> {
    let content = block::content(&file.page)?;
    // A source folder may be called `architecture` or `patterns` too.
    let is_component = content.starts_with("- Folder");
    match file.path.stem() {
        "architecture" if !is_component => {
            return Some("Purpose, commands, entry points and components".to_owned());
        }
        "patterns" if !is_component => {
            return Some("Conventions, with examples to copy".to_owned());
        }
        _ => {}
    }

    if let Some((_, doc)) = content.lines().next()?.split_once("` - \"") {
        return Some(markup::unescape(doc.trim_end_matches('"')));
    }
    let names: Vec<&str> = content
        .lines()
        .filter_map(|line| line.strip_prefix("- Defines: `")?.split('`').next())
        .take(4)
        .collect();
    let names = names.join(", ");
    if names.is_empty() { None } else { Some(names) }
}

/// The indexes that differ from what `pages` call for, each with its new text; `None` removes it.
/// With `touched`, only the indexes of these pages' folders, and those above, are looked at.
pub fn outdated(
    wiki: &Wiki,
    pages: &Pages,
    touched: Option<&[RelPath]>,
) -> Vec<(RelPath, Option<String>)> {
    let indexer = Indexer::new(wiki, pages);
    let folders = indexer.folders(touched);
    folders
        .iter()
        .filter_map(|folder| indexer.update(folder))
        .collect()
}

struct Indexer<'a> {
    project: &'a Project,
    pages: &'a Pages,
    style: LinkStyle,
    plan: Plan,
    /// The existing indexes, by their folder.
    indexes: BTreeMap<RelPath, &'a PageFile>,
    /// The pages that an index links to outside its block, and so need no compiled entry.
    listed_by_hand: BTreeSet<RelPath>,
    /// A wiki whose indexes are kept by hand gets no new ones: a page that none of them lists goes
    /// into the nearest.
    is_hand_kept: bool,
}

impl<'a> Indexer<'a> {
    fn new(wiki: &'a Wiki, pages: &'a Pages) -> Self {
        let project = &wiki.project;
        let indexes: BTreeMap<RelPath, &PageFile> = pages
            .values()
            .filter(|file| Layout::is_index(&file.path))
            .map(|file| (file.path.folder(), file.as_ref()))
            .collect();

        let mut listed_by_hand = BTreeSet::new();
        for index in indexes.values() {
            for link in index.page.written_links() {
                if let Some(page) = wiki.links().resolve(project, &index.path, link) {
                    listed_by_hand.insert(page);
                }
            }
        }
        let root_has_written_links = pages
            .get(&project.layout.index())
            .is_some_and(|index| index.page.written_links().next().is_some());
        // `pages` may hold a newer plan than the wiki does.
        let plan = match pages.get(&project.layout.plan()) {
            Some(file) if file.is_plan() => Plan::parse(project, wiki.links(), &file.page),
            _ => Plan::default(),
        };
        Self {
            project,
            pages,
            plan,
            style: project.link_style(),
            indexes,
            listed_by_hand,
            is_hand_kept: root_has_written_links && !project.wiki_is_ours(),
        }
    }

    /// The folders whose index may have to change.
    fn folders(&self, touched: Option<&[RelPath]>) -> BTreeSet<RelPath> {
        let root = &self.project.layout.wiki;
        let paths: Vec<&RelPath> = match touched {
            Some(paths) if !self.is_hand_kept => paths.iter().collect(),
            _ => self.pages.keys().collect(),
        };
        let mut folders: BTreeSet<RelPath> = paths
            .into_iter()
            .flat_map(RelPath::ancestors)
            .filter(|folder| folder.is_within(root))
            .collect();
        folders.insert(root.clone());
        if self.is_hand_kept {
            folders.retain(|folder| self.indexes.contains_key(folder));
        }
        folders
    }

    /// The path and new text of a folder's index, unless it can stay as it is.
    fn update(&self, folder: &RelPath) -> Option<(RelPath, Option<String>)> {
        let is_root = *folder == self.project.layout.wiki;
        let Some(saved) = self.indexes.get(folder) else {
            let path = folder.child("index.md");
            let content = self.content(folder, &path)?;
            if is_root {
                let text = format!("{ROOT_FRONTMATTER}{}", block::wrapped(&content));
                return Some((path, Some(text)));
            }
            if content.is_empty() || self.project.left_out.contains_key(&path) {
                return None;
            }
            return Some((path, Some(block::wrapped(&content))));
        };

        let content = self.content(folder, &saved.path)?;
        if content.is_empty() && saved.page.block.is_none() {
            return None;
        }
        let text = block::replaced(&saved.page, &content, is_compiled_line);
        if !is_root && text == block::wrapped("") {
            return Some((saved.path.clone(), None));
        }
        if text == saved.page.text {
            return None;
        }
        Some((saved.path.clone(), Some(text)))
    }

    /// The content of the block of a folder's index, which is at `index`.
    fn content(&self, folder: &RelPath, index: &RelPath) -> Option<String> {
        // The root's index leads with all that is planned, whatever its folder.
        let lists_plan = *folder == self.project.layout.wiki && !self.is_hand_kept;
        let mut listed = Vec::new();
        let mut subfolders = BTreeSet::new();
        for file in below(self.pages, folder) {
            if self.project.layout.is_reserved(&file.path) {
                continue;
            }
            let is_own = self.listing_folder(&file.path)? == *folder;
            let is_planned = lists_plan && self.plan.topic_at(&file.path).is_some();
            if (is_own || is_planned) && !self.listed_by_hand.contains(&file.path) {
                listed.push(file);
            }
            if !is_own && !self.is_hand_kept {
                subfolders.insert(file.path.below(folder)?.split('/').next()?);
            }
        }
        listed.sort_by_key(|file| self.plan.position(&file.path));
        let page_lines: String = listed
            .into_iter()
            .map(|file| self.page_line(index, file))
            .collect();

        let mut folder_lines = String::new();
        for name in subfolders {
            let target = folder.child(name).child("index.md");
            folder_lines += &format!("- {}\n", self.link(index, &target, &format!("{name}/")));
        }

        let mut sections = Vec::new();
        if !page_lines.is_empty() {
            sections.push(format!("# Pages\n{page_lines}"));
        }
        if !folder_lines.is_empty() {
            sections.push(format!("# Folders\n{folder_lines}"));
        }
        Some(sections.join("\n"))
    }

    /// The folder whose index lists a page.
    fn listing_folder(&self, page: &RelPath) -> Option<RelPath> {
        if !self.is_hand_kept {
            return Some(page.folder());
        }
        page.ancestors()
            .find(|folder| self.indexes.contains_key(folder))
    }

    fn page_line(&self, index: &RelPath, file: &PageFile) -> String {
        let link = self.link(index, &file.path, &file.title());
        match description(file) {
            Some(description) => format!("- {link} - {}\n", markup::escape(&description)),
            None => format!("- {link}\n"),
        }
    }

    fn link(&self, from: &RelPath, to: &RelPath, label: &str) -> String {
        markup::link(self.style, &self.project.layout.wiki, from, to, label)
    }
}

fn is_compiled_line(line: &str) -> bool {
    matches!(line, "# Pages" | "# Folders")
        || (line.starts_with("- [") && (line.contains(".md)") || line.contains("]]")))
}
