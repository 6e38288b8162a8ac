//! The wiki in a browser: read-only, with nothing loaded from the web.
//!
//! Each [`Address`] has one screen, which `server` sends and `export` saves.

mod address;
mod agent;
mod article;
mod canvas;
mod changes;
mod context;
mod definition;
mod drawing;
mod evidence;
mod export;
mod flow;
mod folder;
mod frame;
mod health;
mod home;
mod host;
mod html;
mod listing;
mod map;
mod media;
mod page;
mod parts;
mod results;
mod rst;
mod search;
mod server;
mod source;
mod statement;
mod timeline;
mod uses;
mod words;

use anyhow::{Result, bail};

pub use context::{Contents, Sharing};
pub use export::export;
pub use frame::is_asset;
pub use html::escape;
pub use server::{plain_page, router, serve};

use crate::base::{Lines, RelPath};
use crate::code::Definition;
use crate::compile::{self, Form};
use crate::evidence::Target;
use crate::model::Symbol;
use crate::ops::Reference;
use address::Address;
use context::View;
use frame::Screen;
use source::Focus;

fn screen(view: &View, address: &Address) -> Result<Screen> {
    match address {
        Address::Home => Ok(home::show(view)),
        Address::File(path) => file(view, path, None),
        Address::Lines(path, lines) => file(view, path, Some(*lines)),
        Address::Named(name) | Address::Definition { name, .. } => named(view, name),
        Address::Folder { path, from } => folder::show(view, path, *from),
        Address::Tag { name, from } => Ok(folder::tagged(view, name, *from)),
        Address::Evidence { page, label } => evidence::show(view, page, label),
        Address::Map(path) => Ok(map::show(view, path)),
        Address::Health => health::show(view),
        Address::Findings { rule, from } => health::of_rule(view, rule, *from),
        Address::Changes { since } => Ok(changes::show(view, since)),
        Address::Search(question) => Ok(search::show(view, question)),
        Address::Agent { .. } | Address::Attachment(_) => bail!("There is no such page."),
    }
}

/// A page, saved or not, or a source.
fn file(view: &View, path: &RelPath, lines: Option<Lines>) -> Result<Screen> {
    if let Some(source) = view.project.source(path.as_str()) {
        return source::show(view, source, lines.map(Focus::lines));
    }
    match compile::page(view, path, Form::Saved) {
        Some(file) => Ok(page::show(view, &file, lines)),
        None => bail!("There is no page or source `{path}`."),
    }
}

/// Whatever `read_page` can name.
fn named(view: &View, name: &str) -> Result<Screen> {
    if let Some((mounted, rest)) = view.mounted(name) {
        let mut screen = match rest {
            "" => folder::show(&mounted, &RelPath::root(), 0)?,
            _ => named(&mounted, rest)?,
        };
        screen.title = format!("{} in @{}", screen.title, mounted.mount.unwrap_or_default());
        return Ok(screen);
    }
    // The viewer's own links are whole paths, which may hold anything.
    let (whole, lines) = address::split_lines(name);
    if let Ok(path) = RelPath::parse(whole)
        && view.is_file(&path)
    {
        return file(view, &path, lines);
    }
    match Reference::parse(view, name)? {
        Reference::Page(current, section) => {
            let saved_form = compile::page(view, &current.path, Form::Saved);
            let file = saved_form.unwrap_or(current);
            let sections = section.map(|name| file.page.sections_named(&name));
            let start = sections.and_then(|found| Some(found.first()?.span.start));
            let line = start.map(|offset| Lines::one(file.page.line(offset)));
            Ok(page::show(view, &file, line))
        }
        Reference::Folder(path) => folder::show(view, &path, 0),
        Reference::File(file) => source::show(view, file, None),
        Reference::Symbol(file, overloads) => match Definition::fullest(&overloads) {
            Some(found) => definition::show(view, Symbol::new(file, found), &overloads),
            None => source::show(view, file, None),
        },
        Reference::Lines(file, lines) => {
            let target = Target::parse(name).ok();
            let focus = target.as_ref().map(|target| Focus::of(target, lines));
            source::show(view, file, focus.or(Some(Focus::lines(lines))))
        }
        Reference::Commit(commit) => Ok(definition::commit(view, &commit)),
    }
}
