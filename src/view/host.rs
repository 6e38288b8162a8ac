//! What the project adds to a page's markdown: where its links and names lead, and what its embeds show.

use std::cell::Cell;
use std::rc::Rc;

use super::address::{Address, encoded, split_lines};
use super::article::Article;
use super::context::View;
use super::html::escape;
use super::source::mark_drift;
use super::{canvas, drawing, listing, media, rst};
use crate::authoring::diagrams;
use crate::base::RelPath;
use crate::code::{Definition, Kind};
use crate::model::{Role, Symbol};
use crate::page::html::{self, Destination, Overlay};
use crate::page::markup::{anchor, folded};
use crate::page::{Link, Page, Span};

const MAX_EMBED_DEPTH: usize = 3;
/// In one screen, at any depth.
const MAX_EMBEDS: usize = 100;
/// A longer file that reStructuredText includes is a link.
const MAX_INCLUDED_LINES: u32 = 2_000;

pub struct Host<'a> {
    pub view: &'a View<'a>,
    /// The file whose text is drawn.
    path: RelPath,
    /// The file or folder that was named last. A bare name is looked for there first.
    near: Option<RelPath>,
    depth: usize,
    embeds: Rc<Cell<usize>>,
}

impl<'a> Host<'a> {
    pub fn new(view: &'a View<'a>, path: &RelPath) -> Self {
        let component = view.components().of_page(path);
        Self {
            view,
            path: path.clone(),
            near: component.map(|component| component.folder.clone()),
            depth: 0,
            embeds: Rc::default(),
        }
    }

    /// For the text of `path`, drawn within this one.
    pub fn inner(&self, path: &RelPath) -> Self {
        Self {
            depth: self.depth + 1,
            embeds: Rc::clone(&self.embeds),
            ..Self::new(self.view, path)
        }
    }

    pub fn is_embedded(&self) -> bool {
        self.depth > 0
    }

    /// Obsidian does, and in a converted document they may be all the layout there is.
    pub fn keeps_line_breaks(&self) -> bool {
        let project = &self.view.project;
        project.layout.is_document(&self.path)
            || (project.layout.is_page(&self.path) && project.layout.wiki.is_root())
    }

    /// Markdown that is no part of the page's text, such as a footnote or a property.
    pub fn inline(&mut self, markdown: &str) -> String {
        let page = Page::parse(markdown.to_owned());
        let page = html::masked(&page);
        let overlay = Overlay {
            is_embedded: true,
            ..Overlay::default()
        };
        html::render(&page, 0..page.text.len(), overlay, self)
    }

    fn resolve(&self, link: &Link) -> Option<RelPath> {
        self.view
            .links()
            .resolve(&self.view.project, &self.path, link)
    }

    fn destination(&self, path: &RelPath, fragment: Option<&str>) -> Destination {
        let view = self.view;
        if media::kind(view, path).is_some() && !view.is_file(path) {
            return media::destination(view, path);
        }
        if !view.is_file(path) {
            return match view.project.paths_in(path).next() {
                Some(_) => view.destination(&Address::folder(path)),
                None => Destination::Unlinked,
            };
        }
        let Some(fragment) = fragment.filter(|fragment| !fragment.is_empty()) else {
            return view.destination(&Address::File(path.clone()));
        };
        if let Some(symbol) = self.symbol_in(path, fragment) {
            return view.destination(&Address::of(symbol));
        }
        let Some(href) = view.href(&Address::File(path.clone())) else {
            return Destination::Unlinked;
        };
        let id = match view.project.pages.get(path) {
            Some(file) if fragment.starts_with('^') => {
                html::block_span(&file.page, fragment).map(|_| fragment.to_owned())
            }
            Some(file) => {
                let sections = file.page.sections_named(last_heading(fragment));
                sections
                    .first()
                    .map(|found| html::heading_id(&file.page, found))
            }
            None if fragment.starts_with(['^', 'L']) && !fragment.contains(' ') => {
                Some(fragment.to_owned())
            }
            None => Some(anchor(last_heading(fragment))),
        };
        Destination::Address(match id {
            Some(id) => format!("{href}#{}", encoded(&id)),
            None => href,
        })
    }

    fn symbol_in(&self, path: &RelPath, name: &str) -> Option<Symbol<'a>> {
        let source = self.view.snapshot.project.source(path.as_str())?;
        let found = Definition::main(&source.outline()?.named(name))?;
        Some(Symbol::new(source, found))
    }

    /// What a piece of inline code names, if it surely names one thing.
    fn meaning(&mut self, code: &str) -> Option<Address> {
        if code.contains(char::is_whitespace) || code.len() > 200 {
            return None;
        }
        let (name, symbol) = code.split_once('#').unwrap_or((code, ""));
        let (name, lines) = split_lines(name);
        let Some(path) = self.path_named(name) else {
            return self.symbol_named(code).map(Address::of);
        };
        self.near = Some(path.clone());
        Some(match (self.symbol_in(&path, symbol), lines) {
            _ if !self.view.is_file(&path) => self.view.folder_address(&path),
            (Some(symbol), _) => Address::of(symbol),
            (None, Some(lines)) => Address::Lines(path, lines),
            (None, None) => Address::File(path),
        })
    }

    fn path_named(&self, name: &str) -> Option<RelPath> {
        let view = self.view;
        if !name.contains(['/', '.']) || name.starts_with('/') {
            return None;
        }
        let own_folder = match view.components().of_page(&self.path) {
            Some(component) => component.folder.clone(),
            None => self.path.folder(),
        };
        let bases = [own_folder, RelPath::root()];
        let mut paths = bases.iter().filter_map(|base| base.join(name));
        let is_folder = |path: &RelPath| view.project.sources_in(path).next().is_some();
        let found =
            paths.find(|path| view.is_file(path) || (name.contains('/') && is_folder(path)));
        found.or_else(|| match view.links().ending_with(name)[..] {
            [only] if view.project.sources.contains_key(only) => Some(only.clone()),
            _ => None,
        })
    }

    fn symbol_named(&self, name: &str) -> Option<Symbol<'a>> {
        let mut found = self.view.snapshot.project.lookup(name, |_| 0);
        // A plain word in backticks is more often a parameter or a value than some type's member.
        let is_plain_word = name.chars().all(|c| c.is_ascii_lowercase());
        found.retain(|symbol| {
            let definition = symbol.definition;
            symbol.source.role == Role::Code
                && !definition.is_test
                && definition.kind != Kind::Field
                && (!is_plain_word || definition.parent.is_none())
        });
        let is_near = |symbol: &Symbol| {
            let path = &symbol.source.path;
            self.near
                .as_ref()
                .is_some_and(|near| path == near || path.folder() == *near)
        };
        match found[..] {
            [only] => Some(only),
            _ => found.into_iter().find(is_near),
        }
    }

    /// Another file's text, or a part of it, with its own marks. `None` if it cannot be drawn here.
    pub fn transclusion(&self, path: &RelPath, fragment: Option<&str>) -> Option<String> {
        let view = self.view;
        self.embeds.set(self.embeds.get() + 1);
        let is_itself = *path == self.path && fragment.is_none();
        let is_too_much = self.depth >= MAX_EMBED_DEPTH || self.embeds.get() > MAX_EMBEDS;
        if is_itself || is_too_much || !view.shows(path) {
            return None;
        }
        if let Some(file) = view.project.pages.get(path) {
            let (page, checks) = (html::masked(&file.page), view.check(file));
            let mut article = Article::new(self.inner(path), &page);
            article.mark(file, &checks);
            return Some(article.part(named_span(&page, fragment)?));
        }
        let source = view.project.source(path.as_str())?;
        let text = view.project.text(source)?;
        if path.extension() == "canvas" {
            return canvas::draw(&mut self.inner(path), &text);
        }
        let page = if path.extension() == "md" && source.document().is_some() {
            Page::parse(text.to_string())
        } else if self.path.extension() == "md" || source.line_count > MAX_INCLUDED_LINES {
            return None;
        } else if let Some(markdown) = rst::as_markdown(&view.project, path, &text) {
            Page::parse(markdown)
        } else if matches!(self.path.extension(), "rst" | "txt") && source.document().is_none() {
            return Some(listing::block(path.extension(), &text));
        } else {
            return None;
        };
        let mut article = Article::new(self.inner(path), &page);
        mark_drift(&mut article, source, &page.text);
        Some(article.part(named_span(&page, fragment)?))
    }
}

/// `A#B` names the heading B below A.
fn last_heading(fragment: &str) -> &str {
    fragment
        .rsplit('#')
        .find(|part| !part.is_empty())
        .unwrap_or(fragment)
}

fn named_span(page: &Page, fragment: Option<&str>) -> Option<Span> {
    match fragment {
        None => Some(page.body()),
        Some(id) if id.starts_with('^') => html::block_span(page, id),
        Some(heading) => Some(
            page.sections_named(last_heading(heading))
                .first()?
                .span
                .clone(),
        ),
    }
}

impl html::Host for Host<'_> {
    fn link(&mut self, link: &Link) -> Destination {
        if link.is_external() {
            return Destination::outside(link);
        }
        let Some(path) = self.resolve(link) else {
            return Destination::Broken;
        };
        if let Some(component) = self.view.components().of_page(&path) {
            self.near = Some(component.folder.clone());
        }
        self.destination(&path, link.fragment.as_deref())
    }

    fn embed(&mut self, link: &Link, label: &str) -> String {
        let (caption, width) = media::split_width(label);
        let name = match (caption, &link.fragment) {
            ("", Some(fragment)) if link.target.is_empty() => escape(fragment),
            ("", _) => escape(&link.target),
            _ => escape(caption),
        };
        // Nothing is loaded from another site.
        if link.is_external() {
            return Destination::outside(link).around(&name);
        }
        let Some(path) = self.resolve(link) else {
            return Destination::Broken.around(&name);
        };
        if let Some(element) = media::element(self.view, &path, caption, width) {
            return element;
        }
        let fragment = link.fragment.as_deref();
        let link = self.destination(&path, fragment).around(&name);
        match self.transclusion(&path, fragment) {
            Some(html) => format!("<div class=\"embed\"><p class=\"from\">{link}</p>{html}</div>"),
            None => link,
        }
    }

    fn code(&mut self, code: &str) -> String {
        match self.meaning(code) {
            Some(address) => self.view.code_link(&address, code),
            None => format!("<code>{}</code>", escape(code)),
        }
    }

    fn code_block(&mut self, language: &str, code: &str) -> String {
        match language {
            "mermaid" => {
                let reason = diagrams::staleness(&self.view.project, code);
                let mark = reason.map(|it| format!("<p class=\"why\">STALE: {}</p>", escape(&it)));
                mark.unwrap_or_default() + &drawing::diagram(self.view, code)
            }
            "math" => drawing::math(code, true),
            _ => listing::block(language, code),
        }
    }

    fn math(&mut self, latex: &str, is_block: bool) -> String {
        drawing::math(latex, is_block)
    }

    fn tag(&mut self, name: &str) -> String {
        let label = format!("#{}", escape(name));
        // In a repository's own docs, `#word` is seldom a tag.
        if !self.view.project.layout.is_page(&self.path) {
            return label;
        }
        let address = Address::Tag {
            name: folded(name),
            from: 0,
        };
        let link = self.view.destination(&address).around(&label);
        format!("<span class=\"tag\">{link}</span>")
    }
}
