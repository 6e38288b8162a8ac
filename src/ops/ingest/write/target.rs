//! The page, or section of a page, that a write is aimed at.

use anyhow::{Result, ensure};

use crate::model::{Layout, PageFile};
use crate::ops::ingest::Content;
use crate::ops::ingest::destination::Destination;
use crate::ops::reference;
use crate::page::Span;
use crate::snapshot::Snapshot;

pub struct Target<'a> {
    /// The page's name as it was typed, without the section.
    name: &'a str,
    pub destination: Destination,
    pub section: Option<Section<'a>>,
}

pub struct Section<'a> {
    pub name: &'a str,
    /// `None` if the page has no written section of that name.
    pub span: Option<Span>,
}

impl<'a> Target<'a> {
    /// The `type` in the content's frontmatter chooses the folder of a new page.
    pub fn new_or_existing(snapshot: &Snapshot, typed: &'a str, content: &Content) -> Result<Self> {
        Self::resolve(snapshot, typed, content.frontmatter.text("type").as_deref())
    }

    pub fn existing(snapshot: &Snapshot, typed: &'a str) -> Result<Self> {
        let target = Self::resolve(snapshot, typed, None)?;
        if target.destination.is_new {
            return Err(reference::miss(snapshot, target.name));
        }
        Ok(target)
    }

    fn resolve(snapshot: &Snapshot, typed: &'a str, page_type: Option<&str>) -> Result<Self> {
        let (name, section_name) = reference::split_section(snapshot, typed);
        // A plan is read from one place only.
        let plan = snapshot.project.layout.plan();
        let is_plan = page_type == Some(PageFile::PLAN);
        let means_plan = is_plan && name.eq_ignore_ascii_case("plan");
        let full_name = if means_plan { plan.as_str() } else { name };
        let destination = Destination::resolve(snapshot, full_name, page_type)?;
        ensure!(
            !is_plan || !destination.is_new || destination.file.path == plan,
            "only {plan} is read as the plan, so nothing was written: write to `plan`, or give another `type`"
        );
        let section = section_name.map(|name| {
            let span = match destination.file.page.sections_named(name).first() {
                Some(section) if !section.is_compiled => Some(section.span.clone()),
                _ => None,
            };
            Section { name, span }
        });
        Ok(Self {
            name,
            destination,
            section,
        })
    }

    /// The page as it is before the write; an empty one if it is new.
    pub fn file(&self) -> &PageFile {
        &self.destination.file
    }

    pub fn section_name(&self) -> Option<&'a str> {
        Some(self.section.as_ref()?.name)
    }

    pub fn section_span(&self) -> Option<Span> {
        self.section.as_ref()?.span.clone()
    }

    /// The section if it exists, or else the whole page.
    pub fn span(&self) -> Span {
        self.section_span()
            .unwrap_or(0..self.file().page.text.len())
    }

    /// Such as `concepts/retries#Backoff`.
    pub fn display_name(&self, layout: &Layout) -> String {
        let page = layout.page_name(&self.file().path);
        match self.section_name() {
            Some(section) => format!("{page}#{section}"),
            None => page.to_owned(),
        }
    }

    /// Refuses the indexes, the log and the schema.
    pub fn ensure_not_reserved(&self, snapshot: &Snapshot) -> Result<()> {
        let path = &self.file().path;
        ensure!(
            !snapshot.project.layout.is_reserved(path),
            "{path} is kept by wikic and the user: write to another page"
        );
        Ok(())
    }

    /// An index may hold written text, though it may not be replaced.
    pub fn ensure_index_or_not_reserved(&self, snapshot: &Snapshot) -> Result<()> {
        if Layout::is_index(&self.file().path) {
            return Ok(());
        }
        self.ensure_not_reserved(snapshot)
    }
}
