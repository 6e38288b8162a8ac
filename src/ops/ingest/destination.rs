//! The page that a writer names, whether or not it exists yet.

use std::sync::Arc;

use anyhow::{Result, ensure};
use regex::Regex;

use crate::base::RelPath;
use crate::compile::{self, Form};
use crate::model::{Layout, PageFile, Project, Schema};
use crate::ops::reference;
use crate::page::markup;
use crate::snapshot::Snapshot;

pub struct Destination {
    /// An empty page if it is new.
    pub file: Arc<PageFile>,
    pub is_new: bool,
    /// The title that the name suggests.
    title: String,
}

impl Destination {
    /// A new page whose name has no folder goes into the folder of its `page_type`.
    pub fn resolve(snapshot: &Snapshot, name: &str, page_type: Option<&str>) -> Result<Self> {
        ensure!(
            name.len() < 1_000,
            "the page's name is over the limit of 1,000 bytes: give a short one"
        );
        let typed = reference::path(snapshot, name)?;
        if let Some(topic) = snapshot.plan().topic_named(&snapshot.project, name)
            && compile::page(snapshot, &topic.page, Form::Saved).is_none()
        {
            return Ok(Self {
                file: PageFile::unsaved(&topic.page, String::new()),
                is_new: true,
                title: topic.title.clone(),
            });
        }
        if let Some(file) = known_page(snapshot, name, &typed) {
            return Ok(Self {
                title: file.title(),
                file,
                is_new: false,
            });
        }
        ensure_can_name_a_page(&snapshot.project, name, &typed)?;
        let path = new_page_path(&snapshot.project, &typed, page_type)?;
        // Making the name portable may have led to a page that exists.
        let existing = snapshot
            .links()
            .file(&path)
            .and_then(|path| compile::page(snapshot, path, Form::Saved));
        Ok(Self {
            is_new: existing.is_none(),
            file: existing.unwrap_or_else(|| PageFile::unsaved(&path, String::new())),
            title: title_from(stem(&path_in_wiki(&snapshot.project.layout, &typed))),
        })
    }

    pub fn existing(snapshot: &Snapshot, name: &str) -> Result<Arc<PageFile>> {
        let destination = Self::resolve(snapshot, name, None)?;
        if destination.is_new {
            return Err(reference::miss(snapshot, name));
        }
        Ok(destination.file)
    }

    /// The title that the name suggests, with the capitals that `text` gives those words:
    /// `http-client` becomes "HTTP client" if the text spells it so.
    pub fn title_as_spelled_in(&self, text: &str) -> String {
        let words: Vec<String> = self.title.split(' ').map(regex::escape).collect();
        let capitals = |text: &str| text.chars().filter(|c| c.is_uppercase()).count();
        if let Ok(pattern) = Regex::new(&format!(r"(?i)\b{}\b", words.join("[ -]")))
            && let Some(spelling) = pattern.find(text)
            && capitals(spelling.as_str()) > capitals(&self.title)
        {
            return spelling.as_str().to_owned();
        }
        self.title.clone()
    }
}

/// The page of that name, or the component page of that source folder.
fn known_page(snapshot: &Snapshot, name: &str, typed: &RelPath) -> Option<Arc<PageFile>> {
    let path = match reference::page_path(snapshot, name) {
        Some(path) => path,
        None => snapshot.components().by_folder.get(typed)?.page.clone(),
    };
    compile::page(snapshot, &path, Form::Saved)
}

fn ensure_can_name_a_page(project: &Project, name: &str, typed: &RelPath) -> Result<()> {
    let layout = &project.layout;
    ensure!(
        !typed.is_root() && !typed.parts().any(|part| part.starts_with('.')),
        "`{name}` is a hidden or empty name, which no page may have: give one such as concepts/retries"
    );
    let is_source = project.sources.contains_key(typed)
        || layout.is_document(typed)
        || Layout::is_agent_file(typed)
        || project.left_out.contains_key(typed);
    ensure!(
        !is_source,
        "{typed} is a source, and wikic writes only pages: give a name in the wiki, such as concepts/{}",
        markup::portable_name(typed.stem())
    );

    // `log` and `Log.md` name the file that wikic keeps, but `Log` may be the title of a new page.
    let in_wiki = path_in_wiki(layout, typed);
    let stem = stem(&in_wiki);
    let is_file_name = in_wiki.extension() == "md" || stem == stem.to_lowercase();
    let as_file = layout
        .wiki
        .child(&format!("{}/{stem}.md", in_wiki.folder_str()));
    ensure!(
        !(is_file_name && layout.is_reserved(&as_file)),
        "{stem}.md is kept by wikic: write to a page, such as concepts/{}",
        markup::portable_name(stem)
    );
    Ok(())
}

fn new_page_path(project: &Project, typed: &RelPath, page_type: Option<&str>) -> Result<RelPath> {
    let layout = &project.layout;
    let in_wiki = path_in_wiki(layout, typed);
    let is_bare_name =
        in_wiki.folder().is_root() && in_wiki == *typed && in_wiki.extension() != "md";
    let folder = if is_bare_name && project.wiki_is_ours() {
        let schema = Schema::of(project);
        layout.wiki.child(
            schema
                .folder_for(page_type.unwrap_or("concept"))
                .unwrap_or("concepts"),
        )
    } else {
        wiki_folder(project, &in_wiki.folder())
    };
    let path = folder.child(&file_name(project, stem(&in_wiki)));
    ensure!(
        layout.is_page(&path) && !layout.is_reserved(&path) && path.parts().count() < 20,
        "{path} cannot be a page: give another name"
    );
    Ok(path)
}

/// `typed` relative to the wiki's folder, whether or not it starts with that folder.
fn path_in_wiki(layout: &Layout, typed: &RelPath) -> RelPath {
    RelPath::root().child(typed.below(&layout.wiki).unwrap_or(typed.as_str()))
}

/// Only `.md` counts as an extension: the stem of `node.js` is `node.js`.
fn stem(path: &RelPath) -> &str {
    path.name().trim_end_matches(".md")
}

/// A folder that exists keeps its spelling, and a new one gets a portable name.
fn wiki_folder(project: &Project, in_wiki: &RelPath) -> RelPath {
    let mut folder = project.layout.wiki.clone();
    for part in in_wiki.parts() {
        let as_typed = folder.child(part);
        folder = if project.exists(&as_typed) {
            as_typed
        } else {
            folder.child(&markup::portable_name(part))
        };
    }
    folder
}

/// A wiki that wikic did not start, such as an Obsidian vault, names files by their titles.
fn file_name(project: &Project, stem: &str) -> String {
    let is_safe = stem.len() < 100
        && !markup::is_reserved_name(stem)
        && stem
            .chars()
            .all(|c| c.is_alphanumeric() || " -_'(),".contains(c));
    if is_safe && !project.wiki_is_ours() {
        format!("{}.md", stem.trim())
    } else {
        format!("{}.md", markup::portable_name(stem))
    }
}

/// A slug such as `retry-policy` becomes "Retry policy". Any other name is a title already.
fn title_from(stem: &str) -> String {
    let hyphenated = stem.replace('_', "-");
    if hyphenated != markup::portable_name(&hyphenated) {
        return stem.to_owned();
    }
    let words = hyphenated.replace('-', " ");
    let mut letters = words.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}
