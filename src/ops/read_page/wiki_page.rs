//! Shows a page of the wiki, or one of its sections.

use anyhow::{Result, bail};

use super::citation_details;
use crate::authoring::shown::{self, note};
use crate::base::text::list;
use crate::base::tokens;
use crate::compile::authors;
use crate::evidence::CheckedStatement;
use crate::model::PageFile;
use crate::ops::render::unchecked;
use crate::ops::{Answer, PageDetails, Reply, approval};
use crate::page::{Page, Section};
use crate::snapshot::Snapshot;

/// Longer frontmatter is left out; a write keeps it all the same.
const MAX_FRONTMATTER_TOKENS: usize = 150;
const MAX_SECTION_TITLES: usize = 15;
/// One backlink is named for so many tokens of the budget.
const TOKENS_PER_BACKLINK: usize = 200;
const MAX_BACKLINKS: usize = 100;

/// `file` is the page with a current compiled block; it may not have been saved yet.
pub fn show(
    snapshot: &Snapshot,
    file: &PageFile,
    section: Option<&str>,
    cursor: Option<&str>,
    mut reply: Reply,
) -> Result<Answer<PageDetails>> {
    let page = &file.page;
    let layout = &snapshot.project.layout;
    let name = layout.page_name(&file.path);
    let section = section
        .map(|title| find_section(page, name, title))
        .transpose()?;
    let span = section.map_or(0..page.text.len(), |section| section.span.clone());
    if let Some(problem) = &page.frontmatter.error {
        reply.notice(format!(
            "{}:{}: its frontmatter is not valid YAML",
            file.path, problem.line
        ));
    }

    let shown_span = if section.is_some() || shows_frontmatter(page) {
        span.clone()
    } else {
        page.body()
    };
    let pieces = shown::pieces(snapshot, file, shown_span);
    if let Some(notice) = unchecked::after_showing(snapshot, [&file.path]) {
        reply.notice(notice);
    }
    for notice in approval::notices_of_page(snapshot, &file.path) {
        reply.notice(notice);
    }
    let checks = snapshot.check(file);
    let cited: Vec<&CheckedStatement> = checks
        .iter()
        .filter(|checked| span.contains(&page.statements[checked.statement].span.start))
        .collect();
    let caveat = if layout.is_reserved(&file.path) {
        ""
    } else {
        uncited_caveat(cited.len(), page.statements_in(span.clone()).count())
    };

    let is_start = cursor.is_none();
    let label = if is_start { "page" } else { "continued" };
    let mut heading = format!("{name}, \"{}\"", file.title());
    if let Some(authors) = authors::of_page(&snapshot.project, &file.path).summary() {
        heading += &format!("; {authors}");
    }
    if let Some(reason) = snapshot.project.retirement(file) {
        heading += &format!("; STALE as a whole: {reason}");
    }
    if is_start && section.is_none() {
        heading += &backlinks(snapshot, file, reply.room());
    }
    reply.push(&note(label, &heading));

    let mut revision = None;
    let mut whole = pieces.clone();
    if section.is_none_or(|section| !section.is_compiled) {
        let current = shown::revision(snapshot, file, span);
        whole.push(note("revision", &format!("{current}{caveat}")));
        revision = Some(current);
    }
    let is_whole = is_start && reply.try_push_all(&whole);
    if !is_whole {
        revision = None;
        let mut ending = format!("not the whole text, so no revision{caveat}");
        if section.is_none() && page.sections.len() > 1 && is_start {
            ending += &format!("; sections, to read as page#section: {}", titles(page));
        }
        reply.ending_with(&note("continued", &ending), |reply| {
            reply.push_items(&pieces, cursor, "lines")
        })?;
    }

    let citations = cited.iter().flat_map(|checked| &checked.citations);
    Ok(reply.finish(PageDetails {
        page: file.path.to_string(),
        revision,
        citations: citations.map(citation_details).collect(),
        pages: Vec::new(),
    }))
}

/// Such as "; linked from people/ada, tools/kiln". `room` is that of the whole answer, in tokens.
fn backlinks(snapshot: &Snapshot, file: &PageFile, room: usize) -> String {
    let layout = &snapshot.project.layout;
    let pages = snapshot.backlinks().leading_to(&file.path);
    let limit = (room / TOKENS_PER_BACKLINK).min(MAX_BACKLINKS);
    if pages.is_empty() || limit == 0 {
        return String::new();
    }
    let names = pages.into_iter().map(|path| layout.page_name(path));
    format!("; linked from {}", list(names, limit))
}

fn find_section<'a>(page: &'a Page, name: &str, title: &str) -> Result<&'a Section> {
    match page.sections_named(title).first() {
        Some(section) => Ok(section),
        None => bail!(
            "{name} has no section `{title}`. Its sections: {}",
            titles(page)
        ),
    }
}

fn titles(page: &Page) -> String {
    let titles = page.sections.iter().map(|section| &section.title);
    list(titles, MAX_SECTION_TITLES)
}

/// Frontmatter is worth its tokens if it is short, and is broken or has more than a type and a title.
fn shows_frontmatter(page: &Page) -> bool {
    let frontmatter = &page.frontmatter;
    let mut keys = frontmatter.fields.keys();
    let says_more = frontmatter.error.is_some() || keys.any(|key| key != "type" && key != "title");
    says_more && tokens::estimate(&page.text[frontmatter.span.clone()]) <= MAX_FRONTMATTER_TOKENS
}

fn uncited_caveat(cited_statements: usize, all_statements: usize) -> &'static str {
    if cited_statements == all_statements {
        ""
    } else if cited_statements == 0 {
        "; this text cites nothing, so it is not checked"
    } else {
        "; text without a footnote is not checked"
    }
}
