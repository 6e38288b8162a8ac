//! The page that a writer names, whether or not it exists yet.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::base::RelPath;
use crate::compile::{self, Form};
use crate::model::{Layout, PageFile, Schema};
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
    /// A new page that is named with no folder goes into that of its `kind`.
    pub fn of(snapshot: &Snapshot, name: &str, kind: Option<&str>) -> Result<Self> {
        let (project, layout) = (&snapshot.project, &snapshot.project.layout);
        ensure!(
            name.len() < 1_000,
            "the page's name is over the limit of 1,000 bytes: give a short one"
        );
        let path = reference::path(snapshot, name)?;
        let component = snapshot
            .components()
            .by_folder
            .get(&path)
            .map(|it| it.page.clone());
        if let Some(file) = reference::page_path(snapshot, name)
            .or(component)
            .and_then(|path| compile::page(snapshot, &path, Form::Saved))
        {
            return Ok(Self {
                title: file.title(),
                file,
                is_new: false,
            });
        }
        ensure!(
            !path.is_root() && !path.parts().any(|part| part.starts_with('.')),
            "`{name}` is a hidden or empty name, which no page may have: give one such as concepts/retries"
        );
        let is_outside = project.sources.contains_key(&path)
            || layout.is_document(&path)
            || Layout::is_agent_file(&path)
            || project.left_out.contains_key(&path);
        ensure!(
            !is_outside,
            "{path} is a source, and wikic writes only pages: give a name in the wiki, such as concepts/{}",
            markup::portable_name(path.stem())
        );
        let inside = RelPath::root().child(path.below(&layout.wiki).unwrap_or(path.as_str()));
        let stem = inside.name().trim_end_matches(".md");
        if layout.is_reserved(
            &layout
                .wiki
                .child(&format!("{}/{stem}.md", inside.folder_str())),
        ) && (inside.extension() == "md" || stem == stem.to_lowercase())
        {
            bail!(
                "{stem}.md is kept by wikic: write to a page, such as concepts/{}",
                markup::portable_name(stem)
            );
        }
        let usual = || {
            layout.wiki.child(
                Schema::of(project)
                    .folder_for(kind.unwrap_or("concept"))
                    .unwrap_or("concepts"),
            )
        };
        let step = |folder: RelPath, part: &str| {
            Some(folder.child(part))
                .filter(|it| project.exists(it))
                .unwrap_or_else(|| folder.child(&markup::portable_name(part)))
        };
        let is_bare = inside.folder().is_root()
            && inside == path
            && inside.extension() != "md"
            && project.wiki_is_ours();
        let folder = if is_bare {
            usual()
        } else {
            inside.folder().parts().fold(layout.wiki.clone(), step)
        };
        // A vault names its files as people write.
        let keeps_name = !project.wiki_is_ours()
            && stem.len() < 100
            && !markup::is_reserved_name(stem)
            && stem
                .chars()
                .all(|c| c.is_alphanumeric() || " -_'(),".contains(c));
        let page = folder.child(&format!(
            "{}.md",
            if keeps_name {
                stem.trim().to_owned()
            } else {
                markup::portable_name(stem)
            }
        ));
        ensure!(
            layout.is_page(&page) && !layout.is_reserved(&page) && page.parts().count() < 20,
            "{page} cannot be a page: give another name"
        );
        let is_slug = stem.replace('_', "-") == markup::portable_name(&stem.replace('_', "-"));
        let mut letters = stem.chars().map(|c| {
            if matches!(c, '-' | '_') && is_slug {
                ' '
            } else {
                c
            }
        });
        let title = if is_slug {
            letters
                .next()
                .into_iter()
                .flat_map(char::to_uppercase)
                .chain(letters)
                .collect()
        } else {
            stem.to_owned()
        };
        let existing = snapshot
            .links()
            .file(&page)
            .and_then(|path| compile::page(snapshot, path, Form::Saved));
        Ok(Self {
            is_new: existing.is_none(),
            file: existing.unwrap_or_else(|| PageFile::unsaved(&page, String::new())),
            title,
        })
    }

    /// The title that the name suggests, with the capitals that the page's `text` gives those words.
    pub fn title_in(&self, text: &str) -> String {
        let words = self
            .title
            .split(' ')
            .map(regex::escape)
            .collect::<Vec<_>>()
            .join("[ -]");
        let capitals = |it: &str| it.chars().filter(|c| c.is_uppercase()).count();
        let pattern = regex::Regex::new(&format!(r"(?i)\b{words}\b")).ok();
        let spelling = pattern
            .as_ref()
            .and_then(|it| it.find(text))
            .map(|it| it.as_str());
        spelling
            .filter(|it| capitals(it) > capitals(&self.title))
            .unwrap_or(&self.title)
            .to_owned()
    }

    pub fn existing(snapshot: &Snapshot, name: &str) -> Result<Arc<PageFile>> {
        let destination = Self::of(snapshot, name, None)?;
        if destination.is_new {
            Err(reference::miss(snapshot, name))
        } else {
            Ok(destination.file)
        }
    }
}
