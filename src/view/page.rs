//! A wiki page: its text, what changed under its stale statements, and what it is tied to.

use super::address::{Address, encoded, site_path};
use super::article::{self, Article};
use super::context::View;
use super::frame::Screen;
use super::host::Host;
use super::html::{escape, list, section, with_code};
use super::source::span_of;
use super::{evidence, flow, folder, map, timeline};
use crate::base::Lines;
use crate::compile::authors;
use crate::evidence::CheckedStatement;
use crate::model::PageFile;
use crate::ops::approval;
use crate::page::markup::{anchor, code_block_spans};
use crate::page::{Page, Span, html};

pub const COMPILED_LABEL: &str = "<span class=\"label\">Compiled from the code</span>";

/// Each costs a search of the history. Any other opens from its statement.
const MAX_CHANGES: usize = 5;

/// `file` has its compiled block as of now. `lines` are those of the page on disk.
pub fn show(view: &View, file: &PageFile, lines: Option<Lines>) -> Screen {
    let title = file.title();
    let page = html::masked(&file.page);
    let saved = view.project.pages.get(&file.path);
    // The written text is the same in both, and the saved page's checks are kept.
    let checks = view.check(saved.map_or(file, |saved| saved));
    let mut article = Article::new(Host::new(view, &file.path), &page);
    article.hide_title(&title);
    article.mark(file, &checks);

    let lines = lines.map(|lines| saved.map_or(lines, |saved| moved(saved, file, lines)));
    let focus = lines.map(|lines| span_of(&page.text, lines));
    if let Some(span) = &focus {
        article.focus(span.clone());
    }
    // Where the code can be read, a component's files are drawn more fully than its block lists them.
    let component = view.components().of_page(&file.path);
    let drawn = component.filter(|it| it.files.iter().all(|(path, _)| view.shows(path)));
    let mut hidden = 0..0;
    if let Some(block) = &page.block {
        if drawn.is_some() {
            hidden = block.span.clone();
            article.hide(block.span.clone());
        } else if !view.project.layout.is_reserved(&file.path) {
            article.insert(block.span.start, COMPILED_LABEL.to_owned());
        }
    }
    let mut flow_place = None;
    if file.path == view.project.layout.architecture() {
        // After the first compiled section, which says what the project is.
        let mut compiled = page.sections.iter().filter(|it| it.is_compiled);
        let chains = flow::main(view);
        if let Some(second) = compiled.nth(1)
            && !chains.is_empty()
        {
            let html = format!("<div id=\"{}\">{chains}</div>", anchor(flow::TITLE));
            article.insert(second.span.start - 1, html);
            flow_place = Some((second.span.start, flow::TITLE));
        }
        // The map says more than the compiled diagram, has links, and needs no slow layout.
        if let Some(diagram) = compiled_diagram(&page) {
            article.hide(diagram.clone());
            article.insert(diagram.start, map::figure(view));
        }
    }

    let mut body = article.whole();
    if let Some(span) = focus
        && !body.contains(" id=\"cited\">")
    {
        let line = escape(&page.text[span]);
        body.insert_str(
            0,
            &format!("<pre class=\"cited\" id=\"cited\">{line}</pre>"),
        );
    }
    body.insert_str(0, &people(view, file));
    body += &changes(view, file, &checks);
    body += &timeline::of_page(view, file, &checks);
    if let Some(component) = drawn {
        body += &folder::contents(view, &component.folder, 0);
        body += &map::neighbours(view, component);
    }
    body += &article::backlinks(view, &file.path);
    body += &format!("<p class=\"actions last\">{}</p>", other_forms(view, file));

    let around = component.map_or(file.path.folder(), |it| it.folder.folder());
    let mut screen = Screen::new(&title, body).within(view, &around);
    screen.outline = article::outline(&page, &title, &hidden, flow_place);
    screen
}

fn compiled_diagram(page: &Page) -> Option<Span> {
    let compiled = &page.block.as_ref()?.span;
    let mut blocks = code_block_spans(&page.text).into_iter();
    blocks.find(|block| {
        compiled.contains(&block.start) && page.text[block.clone()].starts_with("```mermaid")
    })
}

/// Who wrote it, and what waits to change it.
fn people(view: &View, file: &PageFile) -> String {
    let mut html = String::new();
    if let Some(authors) = authors::of_page(&view.project, &file.path).summary() {
        html += &format!("<p class=\"quiet authors\">{}</p>", escape(&authors));
    }
    if view.site.is_some() || view.mount.is_some() {
        return html;
    }
    for waiting in approval::waiting_on(view, &file.path) {
        let reference = escape(&waiting.reference);
        let name = match view.sharing {
            Some(_) => format!(
                "<a href=\"/drafts?name={}\">{reference}</a>",
                encoded(&waiting.reference)
            ),
            None => format!("<code>{reference}</code>"),
        };
        html += &format!(
            "<p class=\"notice\">Not yet part of this page: {name}, {}</p>",
            escape(&waiting.description)
        );
    }
    html
}

/// Lines below a compiled block move with its length.
fn moved(saved: &PageFile, now: &PageFile, lines: Lines) -> Lines {
    let block_end = |file: &PageFile| Some(file.page.line(file.page.block.as_ref()?.span.end));
    match (block_end(saved), block_end(now)) {
        (Some(before), Some(after)) if lines.first >= before => {
            let shift = |line: u32| line.saturating_sub(before).saturating_add(after);
            Lines::new(shift(lines.first), shift(lines.last))
        }
        _ => lines,
    }
}

fn changes(view: &View, file: &PageFile, checks: &[CheckedStatement]) -> String {
    let stale: Vec<_> = checks
        .iter()
        .filter(|checked| checked.status.is_stale())
        .collect();
    let mut items = Vec::new();
    for checked in stale.iter().take(MAX_CHANGES) {
        let change = evidence::changes(view, file, checked);
        if !change.is_empty() {
            let words = with_code(
                &file
                    .page
                    .visible_words(&file.page.statements[checked.statement]),
            );
            items.push(format!(
                "<details open id=\"change-{}\"><summary>{words}</summary>{change}</details>",
                checked.statement
            ));
        }
    }
    if !items.is_empty() && stale.len() > MAX_CHANGES {
        let rest = stale.len() - MAX_CHANGES;
        items.push(format!(
            "For the other {rest}, follow the reason beside each statement."
        ));
    }
    section("What changed", &list("rows", items))
}

fn other_forms(view: &View, file: &PageFile) -> String {
    match &view.site {
        Some(site) => {
            let markdown = encoded(&site_path("page", &file.path));
            format!("<a href=\"{}{markdown}\">As markdown</a>", site.to_top)
        }
        None => agent_link(view, file.path.as_str()),
    }
}

/// Empty in an exported site.
pub fn agent_link(view: &View, reference: &str) -> String {
    if view.site.is_some() || view.mount.is_some() {
        return String::new();
    }
    let address = Address::Agent {
        tool: "read_page".to_owned(),
        argument: reference.to_owned(),
    };
    view.link(&address, "What the agent sees")
}
