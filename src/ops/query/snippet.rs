//! A hit as text: in full, with the lines that answer, or on one line.

use rustc_hash::FxHashMap;

use super::rank::{Ranked, worth_of};
use crate::analysis::conflicts::CALLOUT;
use crate::authoring::shown;
use crate::base::Lines;
use crate::base::text::{clip, first_sentence, one_line};
use crate::model::{PageFile, Role, Source};
use crate::page::sentences;
use crate::snapshot::Snapshot;

const LINE_CHARS: usize = 140;

pub struct Snippet {
    pub lines: Lines,
    pub text: String,
}

/// With `detail` 0, one line; else up to that many lines of the passage.
pub fn of(snapshot: &Snapshot, hit: &Ranked, worth: &FxHashMap<String, f64>, detail: usize) -> Option<Snippet> {
    match snapshot.project.pages.get(&hit.path) {
        Some(file) => Some(page(snapshot, file, hit, worth, detail)),
        None => source(snapshot, snapshot.project.source(hit.path.as_str())?, hit, worth, detail),
    }
}

/// The `most` items that are worth most, in their own order; the first ones if none is worth anything.
fn best<T>(items: impl Iterator<Item = (f64, T)>, most: usize) -> Vec<T> {
    let mut all: Vec<(usize, (f64, T))> = items.enumerate().collect();
    all.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
    let least = all.first().map_or(0.0, |it| it.1.0 * 0.3);
    all.truncate(most);
    all.retain(|it| it.1.0 >= least);
    all.sort_by_key(|(place, _)| *place);
    all.into_iter().map(|(_, (_, item))| item).collect()
}

fn page(snapshot: &Snapshot, file: &PageFile, hit: &Ranked, worth: &FxHashMap<String, f64>, detail: usize) -> Snippet {
    let (page, checks) = (&file.page, snapshot.check(file));
    let is_in_hit = |start: usize| hit.passages.iter().any(|(lines, _)| lines.contains(page.line(start)));
    let has_own = page.statements.iter().any(|it| is_in_hit(it.span.start));
    let candidates =
        page.statements.iter().enumerate().filter(|(_, it)| !has_own || is_in_hit(it.span.start)).take(400);
    let mut chosen = best(candidates.map(|(index, it)| (worth_of(&it.words, worth, true), index)), detail.max(1));
    // Whoever is given a page's statement must hear that its sources disagree.
    let contradiction =
        page.statements.iter().position(|it| it.words.starts_with(CALLOUT)).filter(|it| !chosen.contains(it));
    chosen.extend(contradiction.filter(|_| detail > 0));
    chosen.sort_unstable();
    let first = chosen.first().map(|&index| &page.statements[index]);
    let section = first
        .and_then(|it| page.section_at(it.span.start))
        .filter(|it| it.level > 1)
        .map(|it| format!("#{}", it.title))
        .unwrap_or_default();
    let name = format!("{}{section}", snapshot.project.layout.page_name(&file.path));
    let checked = |index: usize| checks.iter().find(|it| it.statement == index);
    let text = match chosen[..] {
        [index] if detail == 0 => {
            let mark = checked(index).map_or("(uncited) ".to_owned(), shown::mark);
            let doubt = if contradiction.is_some() { " (marks a contradiction)" } else { "" };
            format!("{name}{doubt}: {mark}{}", clip(&page.statements[index].words, LINE_CHARS))
        }
        [] => format!("{name}: {}", file.title()),
        _ => {
            let caveat = if chosen.iter().any(|&index| checked(index).is_none()) {
                "; what has no citation is not checked"
            } else {
                ""
            };
            chosen.iter().fold(format!("{name} (written: {}{caveat})", clip(&file.title(), 100)), |text, &index| {
                format!("{text}\n- {}", shown::statement(&snapshot.project, file, index, &checks))
            })
        }
    };
    let span = first.zip(chosen.last()).map_or(0..1, |(first, &last)| first.span.start..page.statements[last].span.end);
    Snippet { lines: page.line_index.lines(&span), text }
}

fn source(
    snapshot: &Snapshot,
    source: &Source,
    hit: &Ranked,
    worth: &FxHashMap<String, f64>,
    detail: usize,
) -> Option<Snippet> {
    let (path, (span, index)) =
        (&source.path, hit.passages.first().copied().unwrap_or((Lines::new(1, source.line_count.min(40)), None)));
    let definition_at = |index: Option<u32>| source.outline()?.definitions.get(index? as usize);
    let definition = definition_at(index);
    let doc = definition.and_then(|it| it.doc.as_deref()).map(first_sentence);
    if let Some(it) = definition.filter(|_| detail == 0) {
        let doc = doc.map(|doc| format!(" \"{}\"", clip(&doc, 70))).unwrap_or_default();
        return Some(Snippet { lines: it.lines, text: format!("{path}#{} :{}{doc}", it.qualified, it.line) });
    }
    let (text, is_prose) = (snapshot.project.text(source)?, matches!(source.role, Role::Docs | Role::Document));
    let is_shown_anyway = |number: u32, line: &str| {
        definition.is_some_and(|it| {
            number == it.line
                || (number > it.line && it.signature.contains(line.trim()))
                || doc.as_ref().is_some_and(|doc| line.contains(clip(doc, 30).trim_end_matches('…')))
        })
    };
    let lines: Vec<(u32, &str)> = span
        .of(&text)
        .take(400)
        .filter(|(number, line)| !line.trim().is_empty() && !is_shown_anyway(*number, line))
        .collect();
    let chosen: Vec<(u32, String)> = if is_prose {
        let joined: String = span.of(&text).take(400).map(|(_, line)| format!("{line}\n")).collect();
        let paragraphs = joined
            .split("\n\n")
            .flat_map(|it| it.split("\n- "))
            .flat_map(|it| it.split("\n|"))
            .flat_map(|it| sentences(it).into_iter().map(move |at| &it[at]));
        // Text with no stops, such as a receipt, is taken line by line.
        let paragraphs =
            paragraphs.flat_map(|it| it.splitn(if it.len() > LINE_CHARS * 3 { usize::MAX } else { 1 }, '\n'));
        let number = |sentence: &str| {
            span.first + joined[..sentence.as_ptr() as usize - joined.as_ptr() as usize].matches('\n').count() as u32
        };
        let chosen = best(
            paragraphs.map(|it| (worth_of(it, worth, true) * if it.starts_with('#') { 0.5 } else { 1.0 }, it)),
            detail.div_ceil(2).max(1),
        );
        chosen
            .into_iter()
            .map(|it| (number(it), clip(&one_line(it), if detail == 0 { LINE_CHARS } else { LINE_CHARS * 3 })))
            .collect()
    } else {
        let is_short = definition.is_some_and(|it| it.kind.is_callable()) && lines.len() <= detail;
        let scored = lines
            .iter()
            .map(|&(number, line)| (if is_short { 1.0 } else { worth_of(line, worth, false) }, (number, line)));
        best(scored.filter(|(score, _)| *score > 0.0 || definition.is_none()), detail.max(1))
            .into_iter()
            .map(|(number, line)| (number, clip(line.trim(), LINE_CHARS)))
            .collect()
    };
    let first = chosen.first().map_or(span.first, |(number, _)| *number);
    let about = source
        .document()
        .map(|it| {
            [it.place(first), it.date.as_deref()].into_iter().flatten().map(|it| format!(", {it}")).collect::<String>()
        })
        .unwrap_or_default();
    let mut shown = match definition {
        None if detail == 0 => {
            return Some(Snippet {
                lines: Lines::one(first),
                text: format!("{path}:{first}{about} {}", chosen.first().map_or("", |(_, line)| line)),
            });
        }
        None => format!("{path}:{first}{about}"),
        Some(it) => format!(
            "{path}#{} :{}\n  {}{}",
            it.qualified,
            it.lines,
            it.signature,
            doc.map(|doc| format!("\n  \"{}\"", clip(&doc, 200))).unwrap_or_default()
        ),
    };
    shown.extend(chosen.iter().map(|(number, line)| format!("\n  {number} {line}")));
    let mut others: Vec<String> = hit
        .passages
        .iter()
        .skip(1)
        .filter(|it| it.1 != index)
        .filter_map(|it| definition_at(it.1))
        .map(|it| format!("{}:{}", it.qualified, it.line))
        .collect();
    others.dedup();
    shown.extend((!others.is_empty()).then(|| format!("\n  also {}", others.join(", "))));
    Some(Snippet {
        lines: definition.map_or(Lines::new(first, chosen.last().map_or(first, |it| it.0)), |it| it.lines),
        text: shown,
    })
}
