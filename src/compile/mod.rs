//! Compiled facts as markdown. What is saved depends on no machine, clock or order of runs.

mod architecture;
pub mod block;
mod component;
pub mod index;
pub mod log;
mod patterns;
pub mod scaffold;

use std::sync::Arc;

use rayon::prelude::*;

use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::model::PageFile;
use crate::page::{LinkStyle, markup};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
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

impl Context<'_> {
    /// A source folder, as a link to its page.
    fn folder(&self, folder: &RelPath) -> String {
        match self
            .wiki
            .components()
            .by_folder
            .get(folder)
            .filter(|_| self.form == Form::Saved)
        {
            Some(it) => markup::link(
                self.style,
                &self.wiki.project.layout.wiki,
                self.page,
                &it.page,
                &folder.to_string(),
            ),
            None => markup::code(&format!("{folder}/")),
        }
    }
}

/// The paths of the pages that the code calls for.
pub fn paths(wiki: &Wiki) -> Vec<RelPath> {
    let (layout, components) = (&wiki.project.layout, &wiki.components().by_folder);
    let overviews = [layout.architecture(), layout.patterns()]
        .into_iter()
        .filter(|_| !components.is_empty());
    overviews
        .chain(components.values().map(|it| it.page.clone()))
        .collect()
}

/// The page at `path` with its compiled block as of now, whether or not it has been saved.
pub fn page(wiki: &Wiki, path: &RelPath, form: Form) -> Option<Arc<PageFile>> {
    let saved = wiki.project.pages.get(path);
    let is_relevant = saved.is_none_or(|it| it.page.block.is_some())
        || path.is_within(&wiki.project.layout.components())
        || path.folder() == wiki.project.layout.wiki;
    match is_relevant
        .then(|| {
            text(Context {
                wiki,
                page: path,
                form,
                style: wiki.project.link_style(),
            })
        })
        .flatten()
    {
        Some(text) if saved.is_none_or(|it| it.page.text != text) => {
            Some(PageFile::unsaved(path, text))
        }
        _ => saved.cloned(),
    }
}

fn text(context: Context) -> Option<String> {
    let (wiki, path) = (context.wiki, context.page);
    let (project, components) = (&wiki.project, wiki.components());
    let saved = project.pages.get(path).map(|it| &it.page);
    let has_block = saved.is_some_and(|it| it.block.is_some());
    let is_overview = |of: RelPath| {
        *path == of
            && (has_block || !components.by_folder.is_empty())
            && !(has_block && context.form == Form::Saved && project.history.is_partial())
    };
    let (kind, title, content) = if let Some(component) = components.of_page(path) {
        let title = if component.folder.is_root() {
            "Top folder".to_owned()
        } else {
            component.folder.to_string()
        };
        ("component", title, component::content(context, component))
    } else if is_overview(project.layout.architecture()) {
        (
            "architecture",
            "Architecture".to_owned(),
            architecture::content(context),
        )
    } else if is_overview(project.layout.patterns()) {
        (
            "patterns",
            "Patterns".to_owned(),
            patterns::content(context),
        )
    } else {
        (
            "component",
            String::new(),
            component::retired(&retired_folder(wiki, project.pages.get(path)?)?),
        )
    };
    Some(match saved {
        Some(page) => block::replaced(page, &content, block::is_fact),
        None => format!(
            "---\ntype: {kind}\ntitle: {}\n---\n\n{}",
            crate::page::frontmatter::scalar(&title),
            block::wrapped(&content)
        ),
    })
}

/// The folder that a component's page was about, if it holds code no longer.
fn retired_folder(wiki: &Wiki, file: &PageFile) -> Option<RelPath> {
    let project = &wiki.project;
    let is_orphaned = file.path.is_within(&project.layout.components())
        && !project.layout.is_reserved(&file.path)
        && wiki.components().of_page(&file.path).is_none();
    let content = &file.page.text[file
        .page
        .block
        .as_ref()
        .filter(|_| is_orphaned)?
        .content
        .clone()];
    let folder = RelPath::parse(content.split_once("Folder: `")?.1.split('`').next()?).ok()?;
    let is_unreadable = std::iter::once(folder.clone())
        .chain(folder.ancestors())
        .any(|it| {
            matches!(
                project.left_out.get(&it),
                Some(crate::model::LeftOut::Failed(_))
            )
        });
    (!project.history.is_not_checked_out(&folder) && !is_unreadable).then_some(folder)
}

/// Whether a page holds nothing but compiled facts about a folder that is gone.
pub fn is_spent(wiki: &Wiki, file: &PageFile) -> bool {
    let is_bare = || {
        let now = crate::page::Page::parse(block::replaced(&file.page, "", block::is_fact));
        !now.has_written_text()
            && now.frontmatter.error.is_none()
            && now
                .frontmatter
                .fields
                .keys()
                .all(|key| key == "type" || key == "title")
    };
    retired_folder(wiki, file).is_some()
        && is_bare()
        && wiki.backlinks().linking_to(&file.path).next().is_none()
}

/// The compiled pages that differ from the saved ones, each with its new text; `None` removes it.
pub fn outdated(wiki: &Wiki) -> Vec<(RelPath, Option<String>)> {
    let (project, style) = (&wiki.project, wiki.project.link_style());
    let mut all = paths(wiki);
    all.extend(
        project
            .content_pages()
            .filter(|it| it.page.block.is_some())
            .map(|it| it.path.clone()),
    );
    all.sort();
    all.dedup();
    // Derived parts are made here first: a worker that waited for one could be asked to make it.
    wiki.about();
    wiki.backlinks();
    let changes = all
        .into_par_iter()
        .filter(|path| !project.left_out.contains_key(path))
        .filter_map(|path| {
            let saved = project.pages.get(&path);
            if saved.is_some_and(|it| is_spent(wiki, it)) {
                return Some((path, None));
            }
            let text = text(Context {
                wiki,
                page: &path,
                form: Form::Saved,
                style,
            })?;
            saved
                .is_none_or(|it| it.page.text != text)
                .then_some((path, Some(text)))
        });
    changes.collect()
}
