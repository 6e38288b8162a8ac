//! A citation: its evidence where that stands now, with the statement and what changed kept in view.

use anyhow::{Context, Result};

use super::address::Address;
use super::context::View;
use super::frame::Screen;
use super::host::Host;
use super::html::{escape, notice};
use super::source::{self, Focus};
use super::{definition, statement};
use crate::authoring::apart::Statements;
use crate::base::{Lines, RelPath};
use crate::evidence::{Check, CheckedStatement, Part, Target};
use crate::model::{PageFile, Source};
use crate::tasks;

const MAX_EXCERPT_LINES: u32 = 120;

pub fn show(view: &View, page: &RelPath, label: &str) -> Result<Screen> {
    let file = view
        .project
        .pages
        .get(page)
        .with_context(|| format!("There is no page `{page}`."))?;
    let checks = view.check(file);
    let of_page = Statements::of(view, file);
    let mut statements = String::new();
    let mut found = None;
    for checked in checks.iter() {
        if let Some(check) = checked.citations.iter().find(|check| check.label == label) {
            statements += &format!(
                "<p>{}</p>",
                statement::found(view, &of_page, checked.statement)
            );
            if found.is_none() || check.status.is_stale() {
                found = Some((checked.statement, check));
            }
        }
    }
    let (index, check) = found.with_context(|| format!("`{page}` has that citation no longer."))?;
    statements += &change(view, file, index, check);

    let target = &check.citation.target;
    let cited_file = check.path().or(target.path());
    let mounted = cited_file.and_then(|path| view.mounted(path.as_str()));
    let (holder, name) = match &mounted {
        Some((holder, name)) => (holder, Some(*name)),
        None => (view, cited_file.map(RelPath::as_str)),
    };
    let source = name.and_then(|name| holder.project.source(name));
    let focus = check.lines.map(|lines| Focus::of(target, lines));
    let commit = match target {
        Target::Commit(id) => view.project.history.commit(id),
        _ => None,
    };
    let is_live = view.site.is_none();
    let mut screen = match (source, focus, commit) {
        (Some(source), Some(focus), _) if is_live => source::show(holder, source, Some(focus))?,
        (Some(source), Some(focus), _) => excerpt(view, source, target, focus)?,
        (_, _, Some(commit)) if is_live => definition::commit(view, &commit),
        _ => {
            let reason = check.reason.as_deref().map(notice).unwrap_or_default();
            Screen::new(&check.citation.shown(), reason)
        }
    };
    if screen.trail.is_empty() {
        screen.trail = view.link(&Address::Home, "Home") + &view.file_link(page);
    }
    // Beside a whole file it stays at the window's edge, since the cited lines may be anywhere.
    if is_live && source.is_some() && focus.is_some() {
        screen.body += &format!(
            "<aside class=\"claim pinned\" tabindex=\"0\" aria-label=\"The statement\">{statements}</aside>"
        );
    } else {
        let id = if screen.body.contains(" id=\"cited\"") {
            ""
        } else {
            " id=\"cited\""
        };
        screen.body.insert_str(
            0,
            &format!(
                "<aside class=\"claim\"{id} aria-label=\"The statement\">{statements}</aside>"
            ),
        );
    }
    Ok(screen)
}

/// All that an exported site has of a file which it does not hold.
fn excerpt(view: &View, source: &Source, target: &Target, focus: Focus) -> Result<Screen> {
    let Focus { lines, quote } = focus;
    let whole = view.link(
        &Address::Lines(source.path.clone(), lines),
        &format!("{}:{lines}", source.path),
    );
    let mut screen = Screen::new(
        &target.address(),
        format!("<p class=\"actions\">{whole}</p>"),
    );
    let is_whole_file = matches!(
        target,
        Target::Source {
            part: Part::Whole,
            quote: None,
            ..
        }
    );
    if view.shows(&source.path)
        || (!is_whole_file && (quote.is_none() || source.outline().is_some()))
    {
        let text = source::text_of(view, source)?;
        let shown = Lines::new(lines.first, lines.last.min(lines.first + MAX_EXCERPT_LINES));
        let mut listing = source::focused(source, &text, shown, Some(focus));
        listing.cited = None;
        screen.body += &listing.draw(view);
        screen.is_wide = true;
    } else if let Some(quote) = quote {
        // A line of prose may be a whole page, of which only these words are cited.
        screen.body += &format!("<blockquote>{}</blockquote>", escape(quote));
    } else {
        screen.body += &notice("The whole file is cited, and this site does not hold it.");
    }
    Ok(screen)
}

/// How the evidence of a stale citation changed. Empty for any other, and where the file may not be shown.
pub fn change(view: &View, file: &PageFile, index: usize, check: &Check) -> String {
    let target = &check.citation.target;
    let mut files = target.path().into_iter().chain(check.path());
    if !check.status.is_stale() || !files.all(|path| view.shows(path)) {
        return String::new();
    }
    let markdown = tasks::change(view, check, &file.page.statements[index].words);
    // Outside its fences it is plain text, in which `__init__` is no emphasis.
    let mut host = Host::new(view, &file.path);
    let (mut diffs, mut rest) = (String::new(), String::new());
    let mut copied_to = 0;
    for fence in fences(&markdown) {
        let block = &markdown[fence.clone()];
        let is_diff = block.trim_start_matches('`').starts_with("diff");
        let html = if is_diff { &mut diffs } else { &mut rest };
        *html += &remarks(&markdown[copied_to..fence.start]);
        *html += &host.inline(block);
        copied_to = fence.end;
    }
    rest += &remarks(&markdown[copied_to..]);
    if !diffs.is_empty() && !rest.is_empty() {
        rest = format!("<details class=\"more\"><summary>More</summary>{rest}</details>");
    }
    format!("<div class=\"change\">{diffs}{rest}</div>")
}

fn remarks(text: &str) -> String {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines
        .map(|line| format!("<p class=\"quiet\">{}</p>", escape(line)))
        .collect()
}

/// The spans of the fenced blocks.
fn fences(markdown: &str) -> Vec<std::ops::Range<usize>> {
    let mut spans = Vec::new();
    let mut open: Option<(usize, &str)> = None;
    let mut offset = 0;
    for line in markdown.split_inclusive('\n') {
        let ticks = &line[..line.len() - line.trim_start_matches('`').len()];
        match open {
            None if ticks.len() >= 3 => open = Some((offset, ticks)),
            Some((start, fence)) if line.trim_end() == fence => {
                spans.push(start..offset + line.len());
                open = None;
            }
            _ => {}
        }
        offset += line.len();
    }
    spans
}

/// Each stale citation of a statement, as it changed.
pub fn changes(view: &View, file: &PageFile, checked: &CheckedStatement) -> String {
    let citations = checked.citations.iter();
    citations
        .map(|check| change(view, file, checked.statement, check))
        .collect()
}
