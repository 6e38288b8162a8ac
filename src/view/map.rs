//! Maps, as arc diagrams: one name a row, so that they stay readable however many there are.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::html::{Screen, address, escape, link};
use crate::analysis::Component;
use crate::base::RelPath;
use crate::base::text::clip;
use crate::model::PageFile;
use crate::snapshot::Snapshot;

const MAX_ROWS: usize = 30;
const MAX_LABEL_CHARS: usize = 44;
const ROW_HEIGHT: usize = 26;
/// Where the dots stand; arcs bend to its left.
const AXIS_X: usize = 150;

pub const LEGEND: &str = "<p class=\"chips legend\">\
    <span class=\"chip explained\">explained</span>\
    <span class=\"chip has-stale\">holds stale statements</span>\
    <span class=\"chip bare\">compiled only</span></p>";

/// What has been written on a page, which gives it its colour.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    Explained,
    HasStale,
    CompiledOnly,
}

impl Coverage {
    pub fn of(snapshot: &Snapshot, page: &RelPath) -> Self {
        match snapshot.project.pages.get(page) {
            None => Self::CompiledOnly,
            Some(file) if file.page.statements.is_empty() => Self::CompiledOnly,
            Some(file) if snapshot.stale_count(file) > 0 => Self::HasStale,
            Some(_) => Self::Explained,
        }
    }

    fn class(self) -> &'static str {
        match self {
            Self::Explained => "explained",
            Self::HasStale => "has-stale",
            Self::CompiledOnly => "bare",
        }
    }
}

struct Row<'a> {
    page: &'a RelPath,
    /// The pages to which it has an arc.
    targets: BTreeSet<&'a RelPath>,
}

/// The map of the main components; for a wiki without code, of the pages with the most links to them.
pub fn show(snapshot: &Snapshot) -> Screen {
    let mut main = snapshot.components().ranked();
    let smaller = main.split_off(main.len().min(MAX_ROWS));
    main.sort_by_key(|component| &component.folder);
    let mut rows = Vec::new();
    for component in main {
        rows.push(Row {
            page: &component.page,
            targets: used_by(snapshot, component),
        });
    }
    if rows.is_empty() {
        rows = most_linked_pages(snapshot);
    }

    let mut body =
        "<p class=\"quiet\">Point at a name, or move to it with Tab, to see what it is tied to.</p>"
            .to_owned();
    body += &diagram(snapshot, &rows);
    if !smaller.is_empty() {
        body += &chips("Smaller components", snapshot, smaller);
    }
    Screen::headed("Map", &body)
}

/// A heading, and a coloured link for each component.
pub fn chips<'a>(
    heading: &str,
    snapshot: &Snapshot,
    components: impl IntoIterator<Item = &'a Component>,
) -> String {
    let mut chips = String::new();
    for component in components {
        let class = format!("chip {}", Coverage::of(snapshot, &component.page).class());
        chips += &link(
            component.page.as_str(),
            &component.folder.to_string(),
            &class,
        );
    }
    format!("<h2>{heading}</h2><p class=\"chips\">{chips}</p>")
}

fn most_linked_pages(snapshot: &Snapshot) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for file in snapshot.project.content_pages() {
        rows.push(Row {
            page: &file.path,
            targets: snapshot.backlinks().linking_to(&file.path).collect(),
        });
    }
    rows.sort_by_key(|row| Reverse(row.targets.len()));
    rows.truncate(MAX_ROWS);
    rows
}

/// The map around one page: above it what uses it or links to it, below it what it uses or links to.
pub fn neighbours(snapshot: &Snapshot, file: &PageFile) -> String {
    let project = &snapshot.project;
    let linked: Vec<RelPath> = file
        .page
        .written_links()
        .filter_map(|link| snapshot.links().resolve(project, &file.path, link))
        .filter(|path| project.layout.is_page(path) && *path != file.path)
        .collect();
    let mut used = BTreeSet::new();
    let mut incoming = BTreeSet::new();
    if let Some(component) = snapshot.components().of_page(&file.path) {
        used = used_by(snapshot, component);
        incoming = users_of(snapshot, component);
    }
    let outgoing: BTreeSet<&RelPath> = used.into_iter().chain(&linked).take(MAX_ROWS / 2).collect();
    incoming.extend(snapshot.backlinks().linking_to(&file.path));
    incoming.retain(|page| **page != file.path && !outgoing.contains(page));
    if incoming.is_empty() && outgoing.is_empty() {
        return String::new();
    }

    let mut rows = Vec::new();
    for page in incoming.into_iter().take(MAX_ROWS / 2) {
        let targets = BTreeSet::from([&file.path]);
        rows.push(Row { page, targets });
    }
    rows.push(Row {
        page: &file.path,
        targets: outgoing.clone(),
    });
    for page in outgoing {
        let targets = BTreeSet::new();
        rows.push(Row { page, targets });
    }
    format!("<h2>Neighbours</h2>{}", diagram(snapshot, &rows))
}

/// The pages of the other components that this one uses.
fn used_by<'a>(snapshot: &'a Snapshot, component: &Component) -> BTreeSet<&'a RelPath> {
    let mut pages = BTreeSet::new();
    for (file, _) in &component.files {
        for (used, _) in snapshot.graph().uses(file) {
            pages.extend(component_page(snapshot, used));
        }
    }
    pages.retain(|page| **page != component.page);
    pages
}

/// The pages of the components that use this one.
fn users_of<'a>(snapshot: &'a Snapshot, component: &Component) -> BTreeSet<&'a RelPath> {
    let mut pages = BTreeSet::new();
    for (file, _) in &component.files {
        for user in snapshot.graph().users(file) {
            pages.extend(component_page(snapshot, user));
        }
    }
    pages
}

fn component_page<'a>(snapshot: &'a Snapshot, file: &RelPath) -> Option<&'a RelPath> {
    let component = snapshot.components().by_folder.get(file.folder_str())?;
    Some(&component.page)
}

fn diagram(snapshot: &Snapshot, rows: &[Row]) -> String {
    let mut svg = String::new();
    for (index, row) in rows.iter().enumerate() {
        let mut arcs = String::new();
        for (other_index, other) in rows.iter().enumerate() {
            if row.targets.contains(other.page) {
                arcs += &arc(index, other_index, rows.len());
            }
        }
        let y = row_y(index);
        svg += &format!(
            "<a href=\"{}\" class=\"{}\">{arcs}<circle cx=\"{AXIS_X}\" cy=\"{y}\" r=\"7\"/>\
             <text x=\"{}\" y=\"{}\">{}</text></a>",
            address(row.page.as_str()),
            Coverage::of(snapshot, row.page).class(),
            AXIS_X + 16,
            y + 5,
            escape(&clip(&label(snapshot, row.page), MAX_LABEL_CHARS))
        );
    }
    format!(
        "<svg class=\"map\" role=\"group\" aria-label=\"Map\" viewBox=\"0 0 540 {}\">{svg}</svg>{LEGEND}",
        rows.len() * ROW_HEIGHT
    )
}

/// The further apart the two rows are, the further left it bends.
fn arc(from: usize, to: usize, row_count: usize) -> String {
    let bend = 20 + from.abs_diff(to) * 170 / row_count;
    let control_x = AXIS_X as i64 - bend as i64;
    let from_y = row_y(from);
    let to_y = row_y(to);
    format!(
        "<path d=\"M{AXIS_X} {from_y} C{control_x} {from_y} {control_x} {to_y} {AXIS_X} {to_y}\"/>"
    )
}

fn row_y(index: usize) -> usize {
    index * ROW_HEIGHT + ROW_HEIGHT / 2
}

fn label(snapshot: &Snapshot, page: &RelPath) -> String {
    match snapshot.components().of_page(page) {
        Some(component) => component.folder.to_string(),
        None => snapshot.project.layout.page_name(page).to_owned(),
    }
}
