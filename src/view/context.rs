//! What every screen is made with: a snapshot, and where its links may lead.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::address::{Address, encoded};
use super::html::escape;
use crate::base::{RelPath, Silent};
use crate::lint::Finding;
use crate::model::{Mark, Symbol};
use crate::ops::{Actor, Call, Caller, Resource};
use crate::page::html::{self, Destination};
use crate::page::markup::folded;
use crate::snapshot::Snapshot;
use crate::tasks::{self, Task};

const FEW_FILES: usize = 1_000;

pub struct View<'a> {
    pub snapshot: &'a Snapshot,
    pub kept: &'a Kept,
    /// Present while a site is exported.
    pub site: Option<Site<'a>>,
    /// The name of the mount, if the snapshot is that of one.
    pub mount: Option<&'a str>,
    pub sharing: Option<&'a Sharing>,
    pub pace: Cell<Pace>,
}

/// Whether a screen waits for its slow parts. Only a browser's window can fill them in later.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Whole,
    MayDefer,
    Deferred,
}

/// Present on a shared server, whose own pages stand beside the viewer's.
pub struct Sharing {
    pub withheld: Vec<Resource>,
}

/// What an exported site holds besides the wiki.
#[derive(Clone, Copy)]
pub struct Contents {
    pub source: bool,
    pub documents: bool,
}

pub struct Site<'a> {
    pub contents: Contents,
    /// The way from the file that is being made to the site's top: `../../`.
    pub to_top: String,
    /// Says when the marks were checked.
    pub checked: &'a str,
    /// All that this file links to, which the site must then have.
    pub linked: RefCell<Vec<Address>>,
}

/// By rule. No list is empty.
pub type Findings = BTreeMap<&'static str, Vec<Finding>>;

/// What takes a pass over the whole project, and so is kept for as long as that stays the same.
#[derive(Default)]
pub struct Kept {
    pub findings: OnceLock<anyhow::Result<Arc<Findings>>>,
    /// The last that were found at the same commit and with the same settings, and when.
    pub former_findings: Option<(Arc<Findings>, Mark)>,
    pub notices: OnceLock<Vec<String>>,
    /// As HTML.
    pub flows: OnceLock<String>,
    tasks: OnceLock<Vec<Task>>,
    tags: OnceLock<BTreeMap<String, Vec<RelPath>>>,
}

impl Deref for View<'_> {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        self.snapshot
    }
}

impl<'a> View<'a> {
    /// The view of the mount that `@api/src/auth.py` is in, and the rest of that reference. A site holds no mount.
    pub fn mounted<'r>(&self, reference: &'r str) -> Option<(View<'a>, &'r str)> {
        if self.site.is_some() {
            return None;
        }
        let (mount, rest) = self.snapshot.mount_of(reference)?;
        let view = View {
            snapshot: &mount.snapshot,
            // No screen of a mount asks for it: see `Address::in_mount`.
            kept: self.kept,
            site: None,
            mount: Some(&mount.name),
            sharing: self.sharing,
            pace: Cell::new(Pace::Whole),
        };
        Some((view, rest))
    }

    /// Whether a pass over the whole project is too slow to wait for.
    pub fn is_large(&self) -> bool {
        self.project.pages.len() + self.project.sources.len() > FEW_FILES
    }

    /// Whether a slow part may be left out for now. If so, the page's script will ask for the whole.
    pub fn defer(&self) -> bool {
        if self.pace.get() == Pace::Whole {
            return false;
        }
        self.pace.set(Pace::Deferred);
        true
    }

    /// How a screen calls a tool.
    pub fn call(&self) -> Call<'_> {
        let withheld = self.sharing.map_or(&[][..], |sharing| &sharing.withheld);
        Call {
            caller: Caller::Chat,
            progress: &Silent,
            model: None,
            actor: Actor {
                withheld,
                ..Actor::LOCAL
            },
        }
    }

    pub fn project_name(&self) -> String {
        let folder = self.root.file_name().unwrap_or_default().to_string_lossy();
        self.about().name.clone().unwrap_or(folder.into_owned())
    }

    pub fn tasks(&self) -> &[Task] {
        self.kept.tasks.get_or_init(|| tasks::pending(self))
    }

    /// The pages that have each tag, in lower case. `a/b` counts as `a` too.
    pub fn tags(&self) -> &BTreeMap<String, Vec<RelPath>> {
        self.kept.tags.get_or_init(|| {
            let mut tags: BTreeMap<String, Vec<RelPath>> = BTreeMap::new();
            for file in self.project.content_pages() {
                for tag in html::tags(&file.page) {
                    let tag = folded(&tag);
                    let ends = tag.match_indices('/').map(|(offset, _)| offset);
                    for end in ends.chain([tag.len()]) {
                        let pages = tags.entry(tag[..end].to_owned()).or_default();
                        if pages.last() != Some(&file.path) {
                            pages.push(file.path.clone());
                        }
                    }
                }
            }
            tags
        })
    }

    /// Whether it is a source, or a page that is saved or can be compiled.
    pub fn is_file(&self, path: &RelPath) -> bool {
        self.project.sources.contains_key(path) || self.is_page(path)
    }

    pub fn is_page(&self, path: &RelPath) -> bool {
        let layout = &self.project.layout;
        let components = self.components();
        let is_overview = || *path == layout.architecture() || *path == layout.patterns();
        self.project.pages.contains_key(path)
            || components.of_page(path).is_some()
            || (!components.by_folder.is_empty() && is_overview())
    }

    /// Whether what a file holds may be shown. An exported site keeps back what it was not told to add.
    pub fn shows(&self, path: &RelPath) -> bool {
        let layout = &self.project.layout;
        match &self.site {
            None => true,
            Some(site) if layout.is_document(path) => site.contents.documents,
            Some(site) => {
                let is_canvas = path.extension() == "canvas" && path.is_within(&layout.wiki);
                site.contents.source || layout.is_page(path) || is_canvas
            }
        }
    }

    /// The files that a site does not hold, in words.
    pub fn left_out(&self) -> Option<&'static str> {
        let contents = &self.site.as_ref()?.contents;
        match (contents.source, contents.documents) {
            (true, true) => None,
            (true, false) => Some("the documents"),
            (false, true) => Some("the repository's files outside the wiki"),
            (false, false) => Some("the files outside the wiki"),
        }
    }

    pub fn shows_folder(&self, folder: &RelPath) -> bool {
        self.site.is_none()
            || self.project.pages_in(folder).next().is_some()
            || self.components().within(folder).next().is_some()
            || (self.project.sources_in(folder)).any(|source| self.shows(&source.path))
    }

    /// `None` if it cannot be opened from here.
    pub fn href(&self, address: &Address) -> Option<String> {
        if let Some(name) = self.mount {
            return Some(address.in_mount(name)?.url());
        }
        let Some(site) = &self.site else {
            return Some(address.url());
        };
        let (saved, fragment) = match address {
            Address::File(path) | Address::Lines(path, _) | Address::Definition { path, .. }
                if !self.shows(path) =>
            {
                return None;
            }
            Address::Folder { path, .. } if !self.shows_folder(path) => return None,
            Address::Lines(path, lines) | Address::Definition { path, lines, .. } => {
                (Address::File(path.clone()), format!("#L{lines}"))
            }
            other => (other.clone(), String::new()),
        };
        let file = saved.site_file(&self.project.layout)?;
        site.linked.borrow_mut().push(saved);
        Some(format!("{}{}{fragment}", site.to_top, encoded(&file)))
    }

    pub fn destination(&self, address: &Address) -> Destination {
        self.href(address)
            .map_or(Destination::Unlinked, Destination::Address)
    }

    /// `label` is plain text.
    pub fn link(&self, address: &Address, label: &str) -> String {
        self.destination(address).around(&escape(label))
    }

    pub fn code_link(&self, address: &Address, code: &str) -> String {
        self.destination(address)
            .around(&format!("<code>{}</code>", escape(code)))
    }

    /// A page by its title, and a source by its path.
    pub fn file_link(&self, path: &RelPath) -> String {
        let label = match self.project.pages.get(path) {
            Some(file) => file.title(),
            None => path.to_string(),
        };
        if !self.is_file(path) {
            return escape(&label);
        }
        self.link(&Address::File(path.clone()), &label)
    }

    pub fn symbol_link(&self, symbol: Symbol) -> String {
        self.code_link(&Address::of(symbol), &symbol.definition.qualified)
    }

    /// A folder of code opens at its page.
    pub fn folder_address(&self, folder: &RelPath) -> Address {
        match self.components().by_folder.get(folder) {
            Some(component) => Address::File(component.page.clone()),
            None => Address::folder(folder),
        }
    }
}

impl Address {
    pub fn of(Symbol { source, definition }: Symbol) -> Self {
        Self::Definition {
            name: format!("{}#{}", source.path, definition.qualified),
            path: source.path.clone(),
            lines: definition.lines,
        }
    }
}
