//! Whatever `read_page` can name, and a wiki page with its citations and marks.

use anyhow::Result;

use super::html::{address, code_block, encoded, escape, highlighted, link, list};
use super::{map, overview, source};
use crate::analysis::conflicts::CALLOUT;
use crate::authoring::shown;
use crate::evidence::{Check, CheckedStatement, Status};
use crate::model::PageFile;
use crate::ops::Reference;
use crate::page::{Span, html, markup};
use crate::snapshot::Snapshot;
use crate::tasks;

/// Around the number of a piece of our own HTML, while the markdown is rendered.
const HOLD: [char; 2] = ['\u{e000}', '\u{e001}'];

pub fn show(snapshot: &Snapshot, name: &str) -> Result<(String, String)> {
    let (title, body) = match Reference::parse(snapshot, name)? {
        Reference::Page(file, _) => (file.title(), page(snapshot, &file)),
        Reference::Folder(folder) => (format!("{folder}/"), overview::folder(snapshot, &folder)),
        Reference::File(file) => (file.path.to_string(), source::show(snapshot, file, None)?),
        Reference::Symbol(file, definitions) => (
            file.path.to_string(),
            source::show(snapshot, file, definitions.first().map(|it| it.lines))?,
        ),
        Reference::Lines(file, lines) => (
            file.path.to_string(),
            source::show(snapshot, file, Some(lines))?,
        ),
        Reference::Commit(it) => (
            it.subject.clone(),
            format!(
                "<p>{} {}</p><pre>{}</pre>",
                it.short_id(),
                it.date,
                escape(&it.body)
            ),
        ),
    };
    let agent = format!(
        "<p class=\"quiet\"><a href=\"/agent?tool=read_page&amp;argument={}\">What the agent sees</a></p>",
        encoded(name)
    );
    Ok((
        title.clone(),
        format!("<h1>{}</h1>{agent}{body}", escape(&title)),
    ))
}

fn citation(snapshot: &Snapshot, check: &Check, number: usize) -> String {
    let place = check.path().zip(check.lines).map_or_else(
        || check.citation.target.address(),
        |(path, lines)| format!("{path}:{lines}"),
    );
    let about = escape(&format!(
        "{} {}",
        check.citation.shown(),
        shown::place(&snapshot.project, check).unwrap_or_default()
    ));
    match check.lines.is_some() || check.status == Status::Fresh {
        true => format!(
            "<sup><a class=\"cite\" title=\"{about}\" aria-label=\"{about}\" href=\"{}#cited\">{number}</a></sup>",
            address(&place)
        ),
        false => format!("<sup class=\"quiet\" title=\"{about}\">{number}</sup>"),
    }
}

fn page(snapshot: &Snapshot, file: &PageFile) -> String {
    let (page, checks) = (&file.page, snapshot.check(file));
    let mut held: Vec<String> = Vec::new();
    let mut hold = |html: String| {
        held.push(html);
        format!("{}{}{}", HOLD[0], held.len() - 1, HOLD[1])
    };
    let own_title = page
        .sections
        .first()
        .filter(|it| it.level == 1 && it.title == file.title())
        .map(|it| it.span.start..it.own_text.start);
    let hidden = page
        .footnotes
        .iter()
        .map(|it| it.span.clone())
        .chain([page.frontmatter.span.clone()])
        .chain(own_title);
    let mut edits: Vec<(Span, String)> = hidden
        .map(|span| (span, String::new()))
        .chain(
            page.text
                .match_indices(HOLD)
                .map(|(at, it)| (at..at + it.len(), String::new())),
        )
        .collect();
    for it in page.links.iter().filter(|it| !it.is_external()) {
        let (label, anchor) = (
            escape(&markup::unescape(it.label(&page.text))),
            it.fragment
                .as_ref()
                .map(|it| format!("#{}", encoded(&markup::anchor(it))))
                .unwrap_or_default(),
        );
        let found = snapshot.links().resolve(&snapshot.project, &file.path, it);
        edits.push((
            it.span.clone(),
            hold(
                found.map_or(format!("<span class=\"broken\">{label}</span>"), |path| {
                    format!("<a href=\"{}{anchor}\">{label}</a>", address(path.as_str()))
                }),
            ),
        ));
    }
    for section in &page.sections {
        let end = page.text[section.span.start..]
            .find('\n')
            .map_or(page.text.len(), |at| section.span.start + at);
        edits.push((
            end..end,
            hold(format!("<span id=\"{}\"></span>", escape(&section.anchor))),
        ));
    }
    let callouts = page
        .statements
        .iter()
        .filter(|it| page.text[it.span.clone()].starts_with(CALLOUT));
    for start in callouts.map(|it| it.span.start) {
        edits.push((
            start..start + CALLOUT.len(),
            hold("<b class=\"why\">Contradiction:</b>".to_owned()),
        ));
    }
    let mut number = 0;
    for checked in checks.iter() {
        let statement = &page.statements[checked.statement];
        for (mark, check) in statement.marks.iter().filter_map(|mark| {
            Some((
                mark,
                checked.citations.iter().find(|it| it.label == mark.label)?,
            ))
        }) {
            number += 1;
            edits.push((mark.span.clone(), hold(citation(snapshot, check, number))));
        }
        if let Some(why) = checked.doubt().filter(|_| !checked.status.is_stale()) {
            let end = statement.span.start
                + page.text[statement.span.clone()]
                    .trim_end_matches(['|', ' '])
                    .len();
            edits.push((end..end, hold(overview::doubt(why))));
        } else if let Some(why) = checked.staleness() {
            let text = &page.text[statement.span.clone()];
            let (start, end) = (
                statement.span.end - text.trim_start_matches(['|', ' ']).len(),
                statement.span.start + text.trim_end_matches(['|', ' ']).len(),
            );
            edits.push((
                start..start,
                hold("<mark class=\"stale\"><b>STALE</b> ".to_owned()),
            ));
            edits.push((
                end..end,
                hold(format!(
                    "</mark> <a class=\"why\" href=\"#change-{}\">{}</a>",
                    checked.statement,
                    escape(&why)
                )),
            ));
        }
    }
    edits.extend(page.block.iter().map(|block| {
        (
            block.span.start..block.content.start,
            format!(
                "\n{}\n\n",
                hold("<span class=\"label\">Compiled from the code, as of now</span>".to_owned())
            ),
        )
    }));
    let rendered = html::render(&markup::spliced(&page.text, edits), None, code_block);
    let mut parts = rendered.split(HOLD[0]);
    let first = parts.next().unwrap_or_default().to_owned();
    // A link's address or title may have swallowed a placeholder, which must not become markup inside a tag.
    let body =
        parts
            .filter_map(|part| part.split_once(HOLD[1]))
            .fold(first, |html, (index, rest)| {
                let is_in_tag = html.rfind('<') > html.rfind('>');
                html + index
                    .parse()
                    .ok()
                    .and_then(|index: usize| held.get(index))
                    .filter(|_| !is_in_tag)
                    .map_or("", String::as_str)
                    + rest
            });
    let name = |path| snapshot.project.layout.page_name(path);
    let backlinks = list(
        "Linked from",
        snapshot
            .backlinks()
            .linking_to(&file.path)
            .map(|path| link(path.as_str(), name(path), "")),
    );
    let folder = snapshot.components().of_page(&file.path).map(|it| {
        list(
            "Files",
            it.files
                .iter()
                .map(|(path, _)| link(path.as_str(), path.name(), "")),
        )
    });
    let changes: String = checks
        .iter()
        .filter(|it| it.status.is_stale())
        .take(20)
        .map(|it| change(snapshot, file, it))
        .collect();
    format!(
        "<article>{body}</article>{changes}{}{backlinks}{}",
        folder.unwrap_or_default(),
        map::neighbours(snapshot, file)
    )
}

fn change(snapshot: &Snapshot, file: &PageFile, checked: &CheckedStatement) -> String {
    let words = &file.page.statements[checked.statement].words;
    let shown: String = checked
        .citations
        .iter()
        .filter(|it| it.status.is_stale())
        .map(|it| tasks::change(snapshot, it, words))
        .collect();
    let line = |line: &str| {
        format!(
            "<span class=\"{}\">{}</span>\n",
            if line.starts_with('+') {
                "string"
            } else if line.starts_with('-') {
                "removed"
            } else {
                ""
            },
            escape(line)
        )
    };
    let code = |language: &str, text: &str| {
        format!(
            "<pre><code>{}</code></pre>",
            if language == "diff" {
                text.lines().map(line).collect()
            } else {
                highlighted(text)
            }
        )
    };
    format!(
        "<details open id=\"change-{}\"><summary>What changed under “{}”</summary>{}</details>",
        checked.statement,
        escape(&file.page.statements[checked.statement].words),
        html::render(&shown, None, code)
    )
}
