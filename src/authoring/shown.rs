//! A page as a reader sees it. Whatever is added stands in braces, and `content` takes it out again.

use crate::analysis::Wiki;
use crate::base::Digest;
use crate::base::text::{clip, one_line};
use crate::evidence::{Check, CheckedStatement, Citation, Target};
use crate::model::{PageFile, Project};
use crate::page::{BLOCK_END, BLOCK_OPEN, Page, Span, markup};

pub fn note(kind: &str, text: &str) -> String {
    format!(
        "{{{kind}: {}}}",
        one_line(text).replace('}', ")").replace('{', "(")
    )
}

/// What stands before a statement that must not be taken for current.
pub fn mark(checked: &CheckedStatement) -> String {
    let doubt = || checked.doubt().map(|why| note("unchecked", why));
    checked
        .staleness()
        .map(|why| note("STALE", &why))
        .or_else(doubt)
        .map(|mark| mark + " ")
        .unwrap_or_default()
}

/// Where the evidence is today, with a document's date and its page, slide or speaker.
pub fn place(project: &Project, check: &Check) -> Option<String> {
    let (path, lines) = (check.path()?, check.lines?);
    let document = project.source(path.as_str()).and_then(|it| it.document());
    let details = document
        .into_iter()
        .flat_map(|it| [it.place(lines.first), it.date.as_deref()])
        .flatten();
    Some(details.fold(format!("{path}:{lines}"), |place, detail| {
        format!("{place}, {detail}")
    }))
}

/// One statement on one line, with its mark and its evidence.
pub fn statement(
    project: &Project,
    file: &PageFile,
    index: usize,
    checks: &[CheckedStatement],
) -> String {
    let words = clip(
        file.page.statements.get(index).map_or("", |it| &it.words),
        400,
    );
    let Some(checked) = checks.iter().find(|it| it.statement == index) else {
        return words;
    };
    let evidence: Vec<String> = checked
        .citations
        .iter()
        .take(3)
        .map(|it| place(project, it).unwrap_or_else(|| clip(&it.citation.shown(), 80)))
        .collect();
    format!("{}{words} ({})", mark(checked), evidence.join("; "))
}

/// Covers the written text of `span`, its footnotes, and its evidence as it is now.
pub fn revision(wiki: &Wiki, file: &PageFile, span: Span) -> String {
    let checks = wiki.check(file);
    let own = checks
        .iter()
        .filter(|it| span.contains(&file.page.statements[it.statement].span.start))
        .flat_map(|it| &it.citations);
    let evidence = own.map(|it| format!("{} {} {:?}", it.citation.target, it.digest, it.status));
    Digest::of_parts(
        [file.page.written_in(span.clone()).trim().to_owned()]
            .into_iter()
            .chain(evidence),
    )
    .short(8)
}

/// The page with each citation as a writer would type it.
pub fn typed(page: &Page) -> String {
    let edits = page.footnotes.iter().map(|it| {
        (
            it.span.clone(),
            format!("[^{}]: {}\n", it.label, Citation::read(&it.content).shown()),
        )
    });
    markup::spliced(&page.text, edits.collect())
}

/// The text of `span` with its marks and footnotes, in pieces between which it may be cut.
pub fn pieces(wiki: &Wiki, file: &PageFile, span: Span) -> Vec<String> {
    let (page, checks) = (&file.page, wiki.check(file));
    let own: Vec<&CheckedStatement> = checks
        .iter()
        .filter(|it| span.contains(&page.statements[it.statement].span.start))
        .collect();
    let footnote = |label: &str, content: &str| {
        let citation = Citation::read(content);
        let check = checks
            .iter()
            .flat_map(|it| &it.citations)
            .find(|it| it.label == label);
        let cited_path = citation
            .target
            .path()
            .map(|path| format!("{path}:"))
            .unwrap_or_default();
        let at = check.and_then(|it| place(&wiki.project, it)).map(|place| {
            format!(
                " {}",
                note("at", place.strip_prefix(&cited_path).unwrap_or(&place))
            )
        });
        let shown = if matches!(citation.target, Target::Note(_))
            || at.is_none() && citation.record.is_none()
        {
            crate::evidence::Record::split(content).0.to_owned()
        } else {
            citation.shown()
        };
        format!("[^{label}]: {shown}{}\n", at.unwrap_or_default())
    };
    let mut edits: Vec<(Span, String)> = page
        .footnotes
        .iter()
        .map(|it| (it.span.clone(), footnote(&it.label, &it.content)))
        .collect();
    for checked in &own {
        let start = page.statements[checked.statement].span.start;
        let start = start + page.text[start..].len()
            - page.text[start..].trim_start_matches(['|', ' ']).len();
        edits.push((start..start, mark(checked)));
    }
    if let Some(block) = &page.block {
        edits.push((
            block.span.start..block.content.start,
            format!("{BLOCK_OPEN} -->\n"),
        ));
        edits.push((block.content.end..block.span.end, format!("{BLOCK_END}\n")));
    }
    // A line break inside a statement must not part it from its mark.
    const HELD_BREAK: &str = "\u{0}";
    for (_, statement) in page.statements_in(span.clone()) {
        edits.extend(
            page.text[statement.span.clone()]
                .match_indices('\n')
                .map(|(at, _)| {
                    (
                        statement.span.start + at..statement.span.start + at + 1,
                        HELD_BREAK.to_owned(),
                    )
                }),
        );
    }
    edits.retain(|(at, _)| span.start <= at.start && at.end <= span.end);
    let mut text = markup::spliced(
        &page.text[span.clone()],
        edits
            .into_iter()
            .map(|(at, new)| (at.start - span.start..at.end - span.start, new))
            .collect(),
    );
    let elsewhere = page.footnotes.iter().filter(|it| {
        !span.contains(&it.span.start)
            && own
                .iter()
                .flat_map(|it| &it.citations)
                .any(|check| check.label == it.label)
    });
    let elsewhere: String = elsewhere
        .map(|it| footnote(&it.label, &it.content))
        .collect();
    text = format!("{}\n\n{elsewhere}", text.trim_matches('\n'));
    text.trim_end_matches('\n')
        .lines()
        .map(|line| line.replace(HELD_BREAK, "\n"))
        .collect()
}
