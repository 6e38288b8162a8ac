//! Replaces one passage of a page.

use anyhow::{Context, Result, bail};

use super::shown;
use super::splice::inserted;
use crate::base::text::{clip, one_line};
use crate::compile::block::with_gap;
use crate::evidence::{Check, CheckedStatement, Citation};
use crate::page::{Page, Span, Statement, markup};

/// How a writer is asked to start a statement that no longer holds.
const HISTORY: &str = "Previously";

/// The page with `content` in place of the one passage that reads `old`, within `section` if one is named.
pub fn edited(
    page: &Page,
    checks: &[CheckedStatement],
    section: Option<&str>,
    old: &str,
    content: &str,
) -> Result<String> {
    // A passage with footnotes is quoted as a read showed it.
    let typed = Page::parse(shown::typed(page));
    let within = |page: &Page| {
        let section =
            section.and_then(|name| page.sections_named(name).first().map(|it| it.span.clone()));
        section.unwrap_or(0..page.text.len())
    };
    let mut found = [&typed, page]
        .into_iter()
        .map(|page| (page, places(page, within(page), old)));
    let (page, places) = found.find(|(_, places)| !places.is_empty()).with_context(|| {
        let old = clip(&one_line(old), 80);
        format!("the page's written text does not hold \"{old}\": read the page, and quote the passage exactly")
    })?;
    let [place] = &places[..] else {
        bail!(
            "`old` occurs {} times: quote more of the passage",
            places.len()
        )
    };
    let marks = page.statements.iter().flat_map(|it| &it.marks);
    let with_marks = place.start..marks.fold(place.end, |end, it| {
        if it.span.start == end {
            it.span.end
        } else {
            end
        }
    });
    let fragment = Page::parse(content.to_owned());
    if content.trim().is_empty() {
        return Ok(inserted(page, with_its_space(page, with_marks), content));
    } else if fragment.statements.iter().all(|it| it.marks.is_empty())
        && fragment.footnotes.is_empty()
    {
        let text = inserted(page, place.clone(), content);
        return Ok(with_marks_shared(
            page,
            Page::parse(text),
            place.start..place.start + content.len(),
        ));
    }
    let rest = fragment
        .footnotes
        .iter()
        .fold(without_footnotes(&fragment), |rest, it| {
            rest.replace(&format!("[^{}]", it.label), "")
        });
    if rest.trim().is_empty() && page.footnote_at(place.start).is_none() {
        return recited(page, checks, place, &fragment);
    }
    let span = if fragment.statements.iter().any(|it| !it.marks.is_empty()) {
        with_marks
    } else {
        place.clone()
    };
    with_footnotes(page, span, &fragment)
}

/// The statement at `place` with the same words, and with the footnotes of `fragment` in place of those whose
/// evidence is gone; else of the changed ones; else of all.
fn recited(
    page: &Page,
    checks: &[CheckedStatement],
    place: &Span,
    fragment: &Page,
) -> Result<String> {
    let holder = page
        .statements
        .iter()
        .find(|it| it.span.start <= place.start && place.end <= it.span.end);
    let statement = holder
        .context("content that is only a footnote cites one statement anew: quote words of one")?;
    let (start, written) = (statement.span.start, &page.text[statement.span.clone()]);
    let unmarked = statement
        .marks
        .iter()
        .map(|it| (it.span.start - start..it.span.end - start, String::new()));
    let mut words = markup::spliced(written, unmarked.collect());
    let is_own = |it: &&Check| statement.marks.iter().any(|mark| mark.label == it.label);
    let own: Vec<&Check> = checks
        .iter()
        .flat_map(|it| &it.citations)
        .filter(is_own)
        .collect();
    let is_given = |it: &Check| {
        fragment
            .footnotes
            .iter()
            .any(|new| Citation::read(&new.content).target == it.citation.target)
    };
    let worst = own
        .iter()
        .map(|it| it.status)
        .max()
        .filter(|it| it.is_stale());
    let kept = own
        .iter()
        .filter(|it| worst.is_some_and(|worst| it.status < worst) && !is_given(it));
    // The writer's labels may be those of footnotes that stay.
    let notes = (1..)
        .zip(&fragment.footnotes)
        .map(|(number, it)| (format!("new{number}"), &it.content));
    let labels = kept
        .map(|it| it.label.clone())
        .chain(notes.clone().map(|(label, _)| label));
    words.insert_str(
        words.trim_end_matches([' ', '|']).len(),
        &labels.map(|it| format!("[^{it}]")).collect::<String>(),
    );
    let notes: String = notes
        .map(|(label, content)| format!("[^{label}]: {content}\n"))
        .collect();
    with_footnotes(
        page,
        statement.span.clone(),
        &Page::parse(format!("{words}\n\n{notes}")),
    )
}

fn without_footnotes(page: &Page) -> String {
    markup::spliced(
        &page.text,
        page.footnotes
            .iter()
            .map(|it| (it.span.clone(), String::new()))
            .collect(),
    )
}

/// What goes with a passage that is removed: its whole line, or the space after it.
fn with_its_space(page: &Page, span: Span) -> Span {
    let line_start = page.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let starts_line = page.text[line_start..span.start]
        .trim_matches(['-', '*', ' '])
        .is_empty();
    match page.text[span.end..].chars().next() {
        Some('\n') if starts_line => line_start..span.end + 1,
        Some(' ') => span.start..span.end + 1,
        _ => span,
    }
}

/// Where new words on `changed` have made several sentences of a cited one, its marks stand after the last alone.
/// They go to each that speaks of the present, which would otherwise never be checked again.
fn with_marks_shared(old: &Page, new: Page, changed: Span) -> String {
    let own: Vec<&Statement> = new
        .statements
        .iter()
        .filter(|it| it.span.start < changed.end && changed.start < it.span.end)
        .collect();
    let is_new = |last: &Statement| old.statements.iter().all(|it| it.words != last.words);
    let Some((last, earlier)) = own.split_last().filter(|(last, _)| is_new(last)) else {
        return new.text;
    };
    let marks: String = last
        .marks
        .iter()
        .map(|it| &new.text[it.span.clone()])
        .collect();
    let bare = earlier
        .iter()
        .filter(|it| it.marks.is_empty() && !it.words.starts_with(HISTORY));
    let bare = bare.filter(|it| !new.text[it.span.clone()].starts_with('|'));
    let mut edits: Vec<(Span, String)> = bare
        .map(|it| (it.span.end..it.span.end, marks.clone()))
        .collect();
    if !edits.is_empty() && last.words.starts_with(HISTORY) {
        edits.extend(last.marks.iter().map(|it| (it.span.clone(), String::new())));
    }
    markup::spliced(&new.text, edits)
}

/// Footnotes cannot stand in the middle of a paragraph, so they wait at the page's end until they are placed.
fn with_footnotes(page: &Page, span: Span, fragment: &Page) -> Result<String> {
    const SEAM: &str = "\u{1}";
    let Some(first) = fragment
        .footnotes
        .first()
        .filter(|_| page.footnote_at(span.start).is_none())
    else {
        return Ok(inserted(page, span, &fragment.text));
    };
    let words = without_footnotes(fragment);
    let notes: String = fragment
        .footnotes
        .iter()
        .map(|it| format!("[^{}]: {}\n", it.label, it.content))
        .collect();
    let line_end = if page.text[span.clone()].ends_with('\n') && first.span.start > 0 {
        "\n"
    } else {
        ""
    };
    let text = inserted(
        page,
        span,
        &format!("{}{line_end}{SEAM}\n\n{notes}{SEAM}", words.trim_end()),
    );
    match text.split(SEAM).collect::<Vec<_>>()[..] {
        [above, notes, below] => Ok(format!(
            "{}{}",
            with_gap(&format!("{above}{below}")),
            notes.trim_start()
        )),
        _ => bail!("the content holds a control character: send plain markdown"),
    }
}

/// Where the written text holds `wanted`: exactly, or else with other line breaks, or else as a statement's words.
fn places(page: &Page, within: Span, wanted: &str) -> Vec<Span> {
    let is_written = |span: &Span| {
        within.contains(&span.start)
            && page
                .block
                .as_ref()
                .is_none_or(|block| span.end <= block.span.start || block.span.end <= span.start)
    };
    let exact = page
        .text
        .match_indices(wanted)
        .map(|(at, found)| at..at + found.len());
    let pattern = regex::Regex::new(
        &wanted
            .split_whitespace()
            .map(regex::escape)
            .collect::<Vec<_>>()
            .join(r"\s+"),
    )
    .ok();
    let rewrapped = pattern
        .iter()
        .flat_map(|it| it.find_iter(&page.text))
        .map(|it| it.range());
    let words = one_line(wanted);
    let by_words = page
        .statements
        .iter()
        .filter(|it| it.words == words)
        .map(|it| {
            it.span.start..it.marks.iter().rev().fold(it.span.end, |end, mark| {
                if mark.span.end == end {
                    mark.span.start
                } else {
                    end
                }
            })
        });
    let attempts: [Box<dyn Iterator<Item = Span>>; 3] =
        [Box::new(exact), Box::new(rewrapped), Box::new(by_words)];
    let mut found = attempts
        .into_iter()
        .map(|all| all.filter(is_written).take(1_000).collect::<Vec<_>>())
        .find(|found| !found.is_empty())
        .unwrap_or_default();
    // A statement often repeats the words that its footnote quotes.
    if found.iter().any(|it| page.footnote_at(it.start).is_none()) {
        found.retain(|it| page.footnote_at(it.start).is_none());
    }
    found
}
