//! Maps, as arc diagrams: one name a row, so that they stay readable however many there are.

use std::collections::BTreeSet;

use super::html::{address, escape, link};
use crate::analysis::Component;
use crate::base::RelPath;
use crate::base::text::clip;
use crate::model::PageFile;
use crate::snapshot::Snapshot;

const MOST_ROWS: usize = 30;
const ROW: usize = 26;
/// Where the dots stand; arcs bend to its left.
const AXIS: usize = 150;

pub const LEGEND: &str = "<p class=\"chips legend\"><span class=\"chip explained\">explained</span><span class=\"chip has-stale\">holds stale statements</span><span class=\"chip bare\">compiled only</span></p>";

pub fn state(snapshot: &Snapshot, page: &RelPath) -> &'static str {
    match snapshot
        .project
        .pages
        .get(page)
        .filter(|it| !it.page.statements.is_empty())
    {
        Some(file) if snapshot.stale_count(file) > 0 => "has-stale",
        Some(_) => "explained",
        None => "bare",
    }
}

/// The pages of the components that one uses.
fn used<'a>(snapshot: &'a Snapshot, component: &Component) -> BTreeSet<&'a RelPath> {
    let files = component
        .files
        .iter()
        .flat_map(|(path, _)| snapshot.graph().uses(path));
    files
        .filter_map(|(path, _)| snapshot.components().by_folder.get(path.folder_str()))
        .map(|it| &it.page)
        .filter(|it| **it != component.page)
        .collect()
}

fn label(snapshot: &Snapshot, page: &RelPath) -> String {
    snapshot.components().of_page(page).map_or_else(
        || snapshot.project.layout.page_name(page).to_owned(),
        |it| it.folder.to_string(),
    )
}

/// Each row is a page, with those that it leads to.
fn diagram(snapshot: &Snapshot, rows: &[(&RelPath, BTreeSet<&RelPath>)]) -> String {
    let y = |row: usize| row * ROW + ROW / 2;
    let row = |(at, (page, targets)): (usize, &(&RelPath, BTreeSet<&RelPath>))| {
        let ends = rows
            .iter()
            .enumerate()
            .filter(|(_, (other, _))| targets.contains(other))
            .map(|(end, _)| end);
        let arcs: String = ends
            .map(|end| {
                format!(
                    "<path d=\"M{AXIS} {0} C{2} {0} {2} {1} {AXIS} {1}\"/>",
                    y(at),
                    y(end),
                    AXIS as i64 - 20 - (at.abs_diff(end) * 170 / rows.len()) as i64
                )
            })
            .collect();
        let (name, y) = (escape(&clip(&label(snapshot, page), 44)), y(at));
        format!(
            "<a href=\"{}\" class=\"{}\">{arcs}<circle cx=\"{AXIS}\" cy=\"{y}\" r=\"7\"/><text x=\"{}\" y=\"{}\">{name}</text></a>",
            address(page.as_str()),
            state(snapshot, page),
            AXIS + 16,
            y + 5
        )
    };
    format!(
        "<svg class=\"map\" role=\"group\" aria-label=\"Map\" viewBox=\"0 0 540 {}\">{}</svg>{LEGEND}",
        rows.len() * ROW,
        rows.iter().enumerate().map(row).collect::<String>()
    )
}

pub fn components(snapshot: &Snapshot) -> String {
    let mut ranked = snapshot.components().ranked();
    let rest = ranked.split_off(ranked.len().min(MOST_ROWS));
    ranked.sort_by_key(|it| &it.folder);
    let mut rows: Vec<_> = ranked
        .iter()
        .map(|it| (&it.page, used(snapshot, it)))
        .collect();
    if rows.is_empty() {
        let mut pages: Vec<_> = snapshot
            .project
            .content_pages()
            .map(|it| {
                (
                    &it.path,
                    snapshot
                        .backlinks()
                        .linking_to(&it.path)
                        .collect::<BTreeSet<_>>(),
                )
            })
            .collect();
        pages.sort_by_key(|(_, linking)| std::cmp::Reverse(linking.len()));
        rows.extend(pages.into_iter().take(MOST_ROWS));
    }
    let chips: String = rest
        .iter()
        .map(|it| {
            link(
                it.page.as_str(),
                &it.folder.to_string(),
                &format!("chip {}", state(snapshot, &it.page)),
            )
        })
        .collect();
    let rest = if chips.is_empty() {
        chips
    } else {
        format!("<h2>Smaller components</h2><p class=\"chips\">{chips}</p>")
    };
    format!(
        "<h1>Map</h1><p class=\"quiet\">Point at a name, or move to it with Tab, to see what it is tied to.</p>{}{rest}",
        diagram(snapshot, &rows)
    )
}

pub fn neighbours(snapshot: &Snapshot, file: &PageFile) -> String {
    let (project, components) = (&snapshot.project, snapshot.components());
    let linked: Vec<RelPath> = file
        .page
        .written_links()
        .filter_map(|it| snapshot.links().resolve(project, &file.path, it))
        .filter(|it| project.layout.is_page(it) && *it != file.path)
        .collect();
    let own = components.of_page(&file.path);
    let out: BTreeSet<&RelPath> = own
        .iter()
        .flat_map(|it| used(snapshot, it))
        .chain(&linked)
        .take(MOST_ROWS / 2)
        .collect();
    let users = own
        .iter()
        .flat_map(|it| &it.files)
        .flat_map(|(path, _)| snapshot.graph().users(path))
        .filter_map(|path| components.by_folder.get(path.folder_str()))
        .map(|it| &it.page);
    let inward: BTreeSet<&RelPath> = users
        .chain(snapshot.backlinks().linking_to(&file.path))
        .filter(|it| **it != file.path && !out.contains(it))
        .collect();
    let above = inward
        .into_iter()
        .take(MOST_ROWS / 2)
        .map(|page| (page, BTreeSet::from([&file.path])));
    let rows: Vec<_> = above
        .chain([(&file.path, out.clone())])
        .chain(out.iter().map(|page| (*page, BTreeSet::new())))
        .collect();
    if rows.len() < 2 {
        String::new()
    } else {
        format!("<h2>Neighbours</h2>{}", diagram(snapshot, &rows))
    }
}
