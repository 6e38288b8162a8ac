//! A hit as text: in full, with the lines that answer, or on one line.

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts;
use crate::analysis::Wiki;
use crate::analysis::conflicts::CALLOUT;
use crate::authoring::shown;
use crate::base::Lines;
use crate::base::text::{clip, first_sentence};
use crate::code::{Definition, Kind};
use crate::model::{PageFile, Role, Source, Symbol};
use crate::retrieval::excerpt::{Excerpt, FULL_DETAIL, LINE_CHARS, best, novelty, prose};
use crate::retrieval::ranking::{Ranked, Reason, worth_of};
use crate::search::chunks::{self, Chunk, ChunkKind};

/// Of a longer passage, only the start is looked at.
const MOST_LINES: u32 = 400;

pub struct Snippet {
    pub lines: Lines,
    pub text: String,
}

/// With `detail` 0, one line; else up to that many lines of the passage.
pub fn of(
    wiki: &Wiki,
    hit: &Ranked,
    worth: &FxHashMap<String, f64>,
    detail: usize,
) -> Option<Snippet> {
    match wiki.project.pages.get(&hit.path) {
        Some(file) => Some(page(wiki, file, hit, worth, detail)),
        None => source(
            wiki,
            wiki.project.source(hit.path.as_str())?,
            hit,
            worth,
            detail,
        ),
    }
}

fn page(
    wiki: &Wiki,
    file: &PageFile,
    hit: &Ranked,
    worth: &FxHashMap<String, f64>,
    detail: usize,
) -> Snippet {
    let (page, checks) = (&file.page, wiki.check(file));
    let is_in_hit = |start: usize| {
        hit.passages
            .iter()
            .any(|(lines, _)| lines.contains(page.line(start)))
    };
    let has_own = page.statements.iter().any(|it| is_in_hit(it.span.start));
    let candidates = page
        .statements
        .iter()
        .enumerate()
        .filter(|(_, it)| !has_own || is_in_hit(it.span.start))
        .take(400);
    let mut chosen = best(
        candidates.map(|(index, it)| (worth_of(&it.words, worth, true), index)),
        detail.max(1),
        |_| 1,
    );
    // Whoever is given a page's statement must hear that its sources disagree.
    let contradiction = page
        .statements
        .iter()
        .position(|it| it.words.starts_with(CALLOUT))
        .filter(|it| !chosen.contains(it));
    chosen.extend(contradiction.filter(|_| detail > 0));
    chosen.sort_unstable();
    let first = chosen.first().map(|&index| &page.statements[index]);
    let section = first
        .and_then(|it| page.section_at(it.span.start))
        .filter(|it| {
            it.level > 1
                && chosen
                    .iter()
                    .all(|&index| it.span.contains(&page.statements[index].span.start))
        })
        .map(|it| format!("#{}", it.title))
        .unwrap_or_default();
    let name = format!("{}{section}", wiki.project.layout.page_name(&file.path));
    let checked = |index: usize| checks.iter().find(|it| it.statement == index);
    let text = match chosen[..] {
        [index] if detail == 0 => {
            let mark = checked(index).map_or("(uncited) ".to_owned(), shown::mark);
            let doubt = if contradiction.is_some() {
                " (marks a contradiction)"
            } else {
                ""
            };
            format!(
                "{name}{doubt}: {mark}{}",
                clip(&page.statements[index].words, LINE_CHARS)
            )
        }
        [] => format!("{name}: {}", file.title()),
        _ => {
            let caveat = if chosen.iter().any(|&index| checked(index).is_none()) {
                "; what has no citation is not checked"
            } else {
                ""
            };
            chosen.iter().fold(
                format!("{name} (written: {}{caveat})", clip(&file.title(), 100)),
                |text, &index| {
                    format!(
                        "{text}\n- {}",
                        shown::statement(&wiki.project, file, index, &checks)
                    )
                },
            )
        }
    };
    let span = first.zip(chosen.last()).map_or(0..1, |(first, &last)| {
        first.span.start..page.statements[last].span.end
    });
    Snippet {
        lines: page.line_index.lines(&span),
        text,
    }
}

fn source(
    wiki: &Wiki,
    source: &Source,
    hit: &Ranked,
    worth: &FxHashMap<String, f64>,
    detail: usize,
) -> Option<Snippet> {
    let (path, (span, index)) = (
        &source.path,
        hit.passages
            .first()
            .copied()
            .unwrap_or((Lines::new(1, source.line_count.min(40)), None)),
    );
    let definition_at = |index: Option<u32>| source.outline()?.definitions.get(index? as usize);
    let definition = definition_at(index);
    let doc = definition
        .and_then(|it| it.doc.as_deref())
        .map(first_sentence);
    let caveat = if definition.is_some_and(Definition::is_deprecated) {
        " (deprecated)"
    } else {
        ""
    };
    if let Some(it) = definition.filter(|_| detail == 0) {
        let doc = doc
            .map(|doc| format!(" \"{}\"", clip(&doc, 70)))
            .unwrap_or_default();
        return Some(Snippet {
            lines: it.lines,
            text: format!("{path}#{} :{}{caveat}{doc}", it.qualified, it.line),
        });
    }
    // A long function is indexed in parts, and the line that answers may be in any of them.
    let is_whole_function =
        |it: &&Definition| it.kind.is_callable() && it.lines.count() <= MOST_LINES;
    let span = definition.filter(is_whole_function).map_or(span, |it| {
        Lines::new(span.first.min(it.lines.first), it.lines.last)
    });
    let (text, span) = (
        wiki.project.text(source)?,
        Lines::new(span.first, span.last.min(span.first + MOST_LINES)),
    );
    let has_reasons = detail > 0 && !hit.reasons.is_empty();
    let chosen = if has_reasons {
        of_reasons(source, &hit.reasons, definition, detail)
    } else if matches!(source.role, Role::Docs | Role::Document) {
        prose::excerpts(&text, path.extension(), span, worth, detail)
    } else {
        of_code(&text, span, definition, worth, detail)
    };
    let first = chosen.first().map_or(span.first, |(number, _)| *number);
    let about = source
        .document()
        .into_iter()
        .flat_map(|it| [it.place(first), it.date.as_deref()])
        .flatten();
    let place = about.fold(format!("{path}:{first}"), |place, part| {
        format!("{place}, {part}")
    });
    let mut shown = match definition {
        None if detail == 0 => {
            let summary = || {
                Some(format!(
                    "\"{}\"",
                    first_sentence(source.outline()?.doc.as_deref()?)
                ))
            };
            let line = clip(
                &chosen
                    .first()
                    .map(|it| it.1.clone())
                    .or_else(summary)
                    .unwrap_or_default(),
                LINE_CHARS,
            );
            return Some(Snippet {
                lines: Lines::one(first),
                text: format!("{place} {line}"),
            });
        }
        None if chosen.is_empty() => return None,
        None => place,
        Some(it) if has_reasons => format!("{path}#{} :{}{caveat}", it.qualified, it.lines),
        Some(it) => {
            let doc = doc
                .map(|doc| format!("\n  \"{}\"", clip(&doc, 200)))
                .unwrap_or_default();
            format!(
                "{path}#{} :{}{caveat}\n  {}{doc}",
                it.qualified, it.lines, it.signature
            )
        }
    };
    let place_of = |line: u32| source.document()?.place(line);
    for (number, line) in &chosen {
        let elsewhere = place_of(*number)
            .filter(|it| Some(*it) != place_of(first))
            .map(|it| format!("({it}) "));
        shown += &format!("\n  {number} {}{line}", elsewhere.unwrap_or_default());
    }
    let value =
        definition.filter(|it| detail >= FULL_DETAIL && (it.is_value() || it.kind == Kind::Field));
    shown.extend(
        value
            .and_then(|it| facts::users(wiki, Symbol::new(source, it)))
            .map(|it| format!("\n  {it}")),
    );
    let others = hit
        .passages
        .iter()
        .skip(1)
        .filter(|it| it.1 != index)
        .filter_map(|it| definition_at(it.1));
    let mut others: Vec<String> = others
        .map(|it| format!("{} :{}", it.qualified, it.line))
        .collect();
    let mut seen = FxHashSet::default();
    others.retain(|it| seen.insert(it.clone()));
    shown.extend((!others.is_empty()).then(|| format!("\n  also {}", others.join(", "))));
    let last = chosen.iter().map(|it| it.0).max().unwrap_or(first);
    Some(Snippet {
        lines: definition.map_or(Lines::new(first, last), |it| it.lines),
        text: shown,
    })
}

/// A comment is its author's claim, and so stands in quotes.
fn excerpt(piece: &Chunk, most_chars: usize) -> Excerpt {
    let text = match piece.kind {
        ChunkKind::Code => clip(&piece.text, LINE_CHARS),
        ChunkKind::Message => clip(&piece.flat(), most_chars),
        ChunkKind::Prose => format!("\"{}\"", clip(&piece.flat(), most_chars)),
    };
    (piece.lines.first, text)
}

fn of_reasons(
    source: &Source,
    reasons: &[Reason],
    shown: Option<&Definition>,
    detail: usize,
) -> Vec<Excerpt> {
    let excerpts = |reason: &Reason| {
        let (number, mut text) = excerpt(&reason.piece, LINE_CHARS * 4);
        let owner = reason
            .owner
            .and_then(|at| source.outline()?.definitions.get(at as usize));
        text.extend(
            owner
                .filter(|it| Some(*it) != shown)
                .map(|it| format!(" ({})", it.qualified)),
        );
        let mut both: Vec<Excerpt> = reason
            .subject
            .iter()
            .map(|it| excerpt(it, 0))
            .chain([(number, text)])
            .collect();
        both.sort();
        both
    };
    reasons
        .iter()
        .take(detail.div_ceil(3))
        .flat_map(excerpts)
        .collect()
}

fn of_code(
    text: &str,
    span: Lines,
    definition: Option<&Definition>,
    worth: &FxHashMap<String, f64>,
    detail: usize,
) -> Vec<Excerpt> {
    let doc = definition
        .and_then(|it| it.doc.as_deref())
        .map(|doc| clip(&first_sentence(doc), 30));
    let is_in_head = |piece: &Chunk| match piece.kind {
        ChunkKind::Prose => doc
            .as_ref()
            .is_some_and(|doc| piece.flat().contains(doc.trim_end_matches('…'))),
        _ => definition.is_some_and(|it| {
            piece.lines.first == it.line
                || (piece.lines.first > it.line && it.signature.contains(&piece.text))
        }),
    };
    let all = chunks::of_code(text, span)
        .into_iter()
        .flat_map(|it| it.split(0));
    let all: Vec<Chunk> = all.filter(|it| !is_in_head(it)).collect();
    let size = |piece: &&Chunk| piece.lines.count().min(3) as usize;
    let is_short = definition.is_some_and(|it| it.kind.is_callable())
        && all.iter().map(|it| size(&it)).sum::<usize>() <= detail;
    let scores = if is_short {
        vec![1.0; all.len()]
    } else {
        novelty(all.iter().map(|it| it.text.as_str()), worth, false)
    };
    let scored = scores.into_iter().zip(&all);
    let chosen = best(
        scored.filter(|(score, _)| *score > 0.0 || definition.is_none()),
        detail.max(1),
        size,
    );
    chosen
        .into_iter()
        .map(|it| excerpt(it, LINE_CHARS * 2))
        .collect()
}
