//! Compiled facts as markdown. What is saved depends on no machine, clock or order of runs.

mod architecture;
pub mod authors;
pub mod block;
mod component;
pub mod index;
pub mod log;
pub mod mend;
mod patterns;
pub mod scaffold;

use std::sync::Arc;

use rayon::prelude::*;

use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::model::{LeftOut, PageFile, Project};
use crate::page::{LinkStyle, Page, frontmatter, markup};

/// Saved with the digest of a project in which no page was outdated.
const UP_TO_DATE_MEMO: &str = "compiled";

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// As it is written to disk.
    Saved,
    /// For a reader now: with line numbers and users, and with names in place of links.
    Read,
}

/// What every compiled page is made with.
#[derive(Clone, Copy)]
struct Context<'a> {
    wiki: &'a Wiki,
    page: &'a RelPath,
    form: Form,
    style: LinkStyle,
}

/// The content of a page's compiled block, and the frontmatter that the page gets if it is new.
struct Facts {
    page_type: &'static str,
    title: String,
    content: String,
}

impl Context<'_> {
    /// A source folder; in the saved form, as a link to its page.
    fn folder_link(&self, folder: &RelPath) -> String {
        match self.wiki.components().by_folder.get(folder) {
            Some(component) if self.form == Form::Saved => markup::link(
                self.style,
                &self.wiki.project.layout.wiki,
                self.page,
                &component.page,
                &folder_label(folder),
            ),
            _ => markup::code(&format!("{folder}/")),
        }
    }
}

fn folder_label(folder: &RelPath) -> String {
    if folder.is_root() {
        "Top folder".to_owned()
    } else {
        folder.to_string()
    }
}

/// The paths of the pages that the code calls for.
pub fn paths(wiki: &Wiki) -> Vec<RelPath> {
    let layout = &wiki.project.layout;
    let components = &wiki.components().by_folder;
    if components.is_empty() {
        return Vec::new();
    }
    let mut paths = vec![layout.architecture(), layout.patterns()];
    paths.extend(components.values().map(|component| component.page.clone()));
    paths
}

/// The page at `path` with its compiled block as of now, whether or not it has been saved.
pub fn page(wiki: &Wiki, path: &RelPath, form: Form) -> Option<Arc<PageFile>> {
    let layout = &wiki.project.layout;
    let saved = wiki.project.pages.get(path);
    let may_be_compiled = saved.is_none_or(|file| file.page.block.is_some())
        || path.is_within(&layout.components())
        || path.folder() == layout.wiki;
    if may_be_compiled {
        let context = Context {
            wiki,
            page: path,
            form,
            style: wiki.project.link_style(),
        };
        if let Some(text) = changed_text(context) {
            return Some(PageFile::unsaved(path, text));
        }
    }
    saved.cloned()
}

/// The compiled pages that differ from the saved ones, each with its new text; `None` removes it.
pub fn outdated(wiki: &Wiki) -> Vec<(RelPath, Option<String>)> {
    let project = &wiki.project;
    // What a sparse checkout compiles also depends on which files it leaves out.
    if project.history.is_partial() {
        return compare_all(wiki);
    }
    let digest = project.digest();
    if project.memo.read(UP_TO_DATE_MEMO, digest).is_some() {
        return Vec::new();
    }
    let outdated = compare_all(wiki);
    if outdated.is_empty() {
        project.memo.write(UP_TO_DATE_MEMO, digest, &[]);
    }
    outdated
}

fn compare_all(wiki: &Wiki) -> Vec<(RelPath, Option<String>)> {
    let project = &wiki.project;
    let mut paths = paths(wiki);
    for file in project.content_pages() {
        if file.page.block.is_some() {
            paths.push(file.path.clone());
        }
    }
    paths.sort();
    paths.dedup();
    paths.retain(|path| !project.left_out.contains_key(path));

    // These are computed on first use, which must not be on a rayon worker: while it waits inside
    // the computation, it could steal a job that needs the same result, and deadlock.
    wiki.about();
    wiki.backlinks();

    let style = project.link_style();
    let update = |path: RelPath| {
        if let Some(saved) = project.pages.get(&path)
            && is_spent(wiki, saved)
        {
            return Some((path, None));
        }
        let text = changed_text(Context {
            wiki,
            page: &path,
            form: Form::Saved,
            style,
        })?;
        Some((path, Some(text)))
    };
    paths.into_par_iter().filter_map(update).collect()
}

/// Whether a page holds nothing but compiled facts about a folder that is gone, and no page links
/// to it.
pub fn is_spent(wiki: &Wiki, file: &PageFile) -> bool {
    if removed_folder(wiki, file).is_none() {
        return false;
    }
    let rest = Page::parse(block::replaced(&file.page, "", block::is_fact));
    let mut fields = rest.frontmatter.fields.keys();
    !rest.has_written_text()
        && rest.frontmatter.error.is_none()
        && fields.all(|key| key == "type" || key == "title")
        && wiki.backlinks().linking_to(&file.path).next().is_none()
}

/// The page's whole text with its block as of now. `None` if it has no facts, or is saved just so.
fn changed_text(context: Context) -> Option<String> {
    let facts = facts(context)?;
    let Some(saved) = context.wiki.project.pages.get(context.page) else {
        return Some(format!(
            "---\ntype: {}\ntitle: {}\n---\n\n{}",
            facts.page_type,
            frontmatter::scalar(&facts.title),
            block::wrapped(&facts.content)
        ));
    };
    let text = block::replaced(&saved.page, &facts.content, block::is_fact);
    if text == saved.page.text {
        return None;
    }
    Some(text)
}

fn facts(context: Context) -> Option<Facts> {
    let wiki = context.wiki;
    let path = context.page;
    let layout = &wiki.project.layout;
    if let Some(component) = wiki.components().of_page(path) {
        let title = folder_label(&component.folder);
        return Some(Facts {
            page_type: "component",
            title,
            content: component::content(context, component),
        });
    }
    if *path == layout.architecture() && should_compile_overview(context) {
        return Some(Facts {
            page_type: "architecture",
            title: "Architecture".to_owned(),
            content: architecture::content(context),
        });
    }
    if *path == layout.patterns() && should_compile_overview(context) {
        return Some(Facts {
            page_type: "patterns",
            title: "Patterns".to_owned(),
            content: patterns::content(context),
        });
    }
    let folder = removed_folder(wiki, wiki.project.pages.get(path)?)?;
    Some(Facts {
        page_type: "component",
        title: String::new(),
        content: component::removed_content(&folder),
    })
}

fn should_compile_overview(context: Context) -> bool {
    let project = &context.wiki.project;
    let saved = project.pages.get(context.page);
    if saved.is_none_or(|file| file.page.block.is_none()) {
        return !context.wiki.components().by_folder.is_empty();
    }
    // A sparse checkout sees only some of the code, and must not overwrite what a full one saved.
    context.form == Form::Read || !project.history.is_partial()
}

/// The folder that a component's page was about, if it holds code no longer.
pub fn removed_folder(wiki: &Wiki, file: &PageFile) -> Option<RelPath> {
    let project = &wiki.project;
    let is_orphaned = file.path.is_within(&project.layout.components())
        && !project.layout.is_reserved(&file.path)
        && wiki.components().of_page(&file.path).is_none();
    if !is_orphaned {
        return None;
    }
    let (_, rest) = block::content(&file.page)?.split_once("Folder: `")?;
    let folder = RelPath::parse(rest.split('`').next()?).ok()?;
    // A folder that we cannot see may still hold code.
    if project.history.is_not_checked_out(&folder) || is_unreadable(project, &folder) {
        return None;
    }
    Some(folder)
}

fn is_unreadable(project: &Project, folder: &RelPath) -> bool {
    let has_failed =
        |path: &RelPath| matches!(project.left_out.get(path), Some(LeftOut::Failed(_)));
    has_failed(folder) || folder.ancestors().any(|ancestor| has_failed(&ancestor))
}
