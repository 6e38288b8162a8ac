//! Each file of an answer as text: its chosen passages under their headings, or else one line.

use super::context::Context;
use super::passage::{Renderer, Shown, caveat, contradiction};
use super::select::Selection;
use super::within;
use crate::analysis::{Wiki, newer};
use crate::authoring::apart::Statements;
use crate::authoring::shown;
use crate::base::text::clip;
use crate::base::{Lines, RelPath, tokens};
use crate::model::{PageFile, Role, Source};
use crate::ops::Hit;
use crate::page::is_history;
use crate::retrieval::ranking::RankedFile;

/// Kept for the lines that frame the answer.
const FRAME_TOKENS: usize = 10;
/// Kept for what stands under the best definition.
const CONTEXT_TOKENS: usize = 90;

/// In the order of an answer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Written,
    /// The team's own, which unlike the docs were put into the wiki on purpose.
    Documents,
    /// The best file, whatever it is, and all code.
    Main,
    /// A page that no longer holds, or of which all that is shown is history or may be overruled.
    History,
    DocsAndSettings,
    FurtherPlaces,
}

pub(super) struct FileText {
    pub rank: usize,
    pub section: Section,
    pub hit: Hit,
    /// The lines of each passage that is shown.
    pub passages: Vec<Lines>,
}

impl FileText {
    pub fn is_shown(&self) -> bool {
        self.section != Section::FurtherPlaces
    }
}

/// Within `room` tokens, by rank. Every file is named before any passage is shown, as far as half of the room goes.
pub(super) fn compose(renderer: &Renderer, files: &[&RankedFile], room: usize) -> Vec<FileText> {
    let room = room.saturating_sub(FRAME_TOKENS);
    let mut places: Vec<Hit> = Vec::new();
    let mut spent = 0;
    for place in files.iter().filter_map(|file| renderer.place(file.path)) {
        let cost = tokens::estimate(&place.text) + 1;
        if spent + cost > room / 2 && !places.is_empty() {
            break;
        }
        spent += cost;
        places.push(place);
    }
    let paths: Vec<&RelPath> = places.iter().map(|place| &place.path).collect();
    let room_for_passages = room.saturating_sub(spent + CONTEXT_TOKENS.min(room / 10));
    let mut selection = Selection::new(renderer, &paths, room_for_passages);
    let used = |all: &[Shown]| -> usize {
        let files = arrange(renderer.wiki, &places, all);
        files
            .iter()
            .map(|file| tokens::estimate(&file.hit.text) + 1)
            .sum()
    };
    // The selection can only guess what headings and the context cost. If it guessed high, it goes on.
    let context = Context::of(renderer, &selection.shown);
    let count = selection.shown.len();
    let mut spent = used(&selection.shown);
    let (_, lines): (Vec<usize>, Vec<String>) = context
        .lines(renderer, &selection.shown)
        .into_iter()
        .unzip();
    let kept = tokens::of_lines(&lines);
    selection.fill(room.saturating_sub(spent + kept));
    let mut all = selection.shown;
    if all.len() > count {
        spent = used(&all);
    }
    // If it guessed low, its last choices go.
    while spent > room && all.pop().is_some() {
        spent = used(&all);
    }
    let (positions, lines): (Vec<usize>, Vec<String>) =
        context.lines(renderer, &all).into_iter().unzip();
    let lines = within(lines, room.saturating_sub(spent));
    for (position, line) in positions.into_iter().zip(lines) {
        all[position].text += &format!("\n{line}");
    }
    arrange(renderer.wiki, &places, &all)
}

/// A file's best passage alone.
pub(super) fn glimpse(renderer: &Renderer, path: &RelPath, allowance: usize) -> Option<Hit> {
    let passage = renderer.ranking.best_passage_of(path)?;
    let shown = renderer.show(passage, allowance, true)?;
    Some(with_passages(renderer.wiki, 0, path, &[&shown])?.hit)
}

fn arrange(wiki: &Wiki, places: &[Hit], all: &[Shown]) -> Vec<FileText> {
    let mut file_texts = Vec::new();
    for (rank, place) in places.iter().enumerate() {
        let mut own: Vec<&Shown> = all
            .iter()
            .filter(|shown| *shown.passage.path == place.path)
            .collect();
        // The best passage comes first, and the others in the order of the file.
        if let [_, others @ ..] = &mut own[..] {
            others.sort_by_key(|shown| shown.lines.first);
        }
        file_texts.push(match with_passages(wiki, rank, &place.path, &own) {
            Some(text) => text,
            None => FileText {
                rank,
                section: Section::FurtherPlaces,
                hit: place.clone(),
                passages: Vec::new(),
            },
        });
    }
    file_texts
}

fn with_passages(
    wiki: &Wiki,
    rank: usize,
    path: &RelPath,
    passages: &[&Shown],
) -> Option<FileText> {
    let best = passages.first()?;
    let (section, text) = match wiki.project.pages.get(path) {
        Some(file) => {
            let mut lines = passages.iter().flat_map(|shown| shown.text.lines());
            let is_past = wiki.project.retirement(file).is_some()
                || lines.all(|line| tells_history(line) || may_be_overruled(line));
            let section = if is_past {
                Section::History
            } else {
                Section::Written
            };
            (section, page_text(wiki, file, passages))
        }
        None => {
            let source = wiki.project.source(path.as_str())?;
            let section = match source.role {
                Role::Document => Section::Documents,
                Role::Docs | Role::Other if rank > 0 => Section::DocsAndSettings,
                _ => Section::Main,
            };
            (section, source_text(wiki, source, passages))
        }
    };
    let lines = best
        .passage
        .definition
        .map_or(best.lines, |definition| definition.lines);
    Some(FileText {
        rank,
        section,
        hit: Hit {
            path: path.clone(),
            lines,
            text,
        },
        passages: passages.iter().map(|shown| shown.lines).collect(),
    })
}

fn page_text(wiki: &Wiki, file: &PageFile, passages: &[&Shown]) -> String {
    let page = &file.page;
    let checks = wiki.check(file);
    let is_shown = |index: usize| {
        let line = page.line(page.statements[index].span.start);
        passages.iter().any(|shown| shown.lines.contains(line))
    };
    let mut name = wiki.project.layout.page_name(&file.path).to_owned();
    if let [only] = passages
        && let Some(section) = page
            .sections
            .iter()
            .rfind(|section| page.line(section.span.start) <= only.lines.first)
        && section.level > 1
    {
        name += &format!("#{}", section.title);
    }
    let is_cited = |index: usize| checks.iter().any(|checked| checked.statement == index);
    let has_uncited = (0..page.statements.len()).any(|index| is_shown(index) && !is_cited(index));
    let caveat = if has_uncited {
        "; what has no citation is not checked"
    } else {
        ""
    };
    let mut lines = vec![format!(
        "{name} (written: {}{caveat})",
        clip(&file.title(), 100)
    )];
    // A passage with no statement of its own shows those of the whole page, which another may show too.
    for line in passages.iter().flat_map(|shown| shown.text.lines()) {
        if !lines.iter().any(|earlier| earlier == line) {
            lines.push(line.to_owned());
        }
    }
    lines[1..].sort_by_key(|line| (tells_history(line), line.starts_with("- {dated: ")));
    // Whoever is given a page's statement must hear that its sources disagree.
    if let Some(index) = contradiction(file) {
        let warning = format!("- {}", Statements::of(wiki, file).line(index));
        if !lines.iter().any(|text| text.contains(&warning)) {
            lines.push(warning);
        }
    }
    lines.join("\n")
}

fn may_be_overruled(line: &str) -> bool {
    let reason = line.strip_prefix("- {CHECK: ");
    reason.is_some_and(|reason| reason.starts_with(newer::NOTE_OPENING))
}

/// `line` is a statement as a list item.
fn tells_history(line: &str) -> bool {
    let is_superseded_elsewhere = line.starts_with("- {STALE: ") && line.contains("{said on: ");
    is_superseded_elsewhere || is_history(line.trim_start_matches("- "))
}

fn source_text(wiki: &Wiki, source: &Source, passages: &[&Shown]) -> String {
    let mut lines = Vec::new();
    let mut previous: Option<&Shown> = None;
    for shown in passages {
        lines.push(heading(wiki, source, shown, previous));
        lines.push(shown.text.clone());
        previous = Some(shown);
    }
    lines.join("\n")
}

/// The first passage of a file has its full reference. A later one has a heading only where its lines do not
/// say enough, and else an empty line.
fn heading(wiki: &Wiki, source: &Source, shown: &Shown, previous: Option<&Shown>) -> String {
    let Some(definition) = shown.passage.definition else {
        let is_needed = previous.is_none() || source.document().is_some();
        return if is_needed {
            shown::location(&wiki.project, &source.path, shown.lines)
        } else {
            String::new()
        };
    };
    let reference = format!(
        "#{} :{}{}",
        definition.qualified,
        definition.lines,
        caveat(definition)
    );
    let Some(previous) = previous else {
        return format!("{}{reference}", source.path);
    };
    let owner = definition.owner();
    let follows_owner = previous.lines.first < shown.lines.first
        && previous
            .passage
            .definition
            .is_some_and(|other| other.owner() == owner || other.qualified == owner);
    let is_plain =
        !shown.is_cut && !definition.is_deprecated() && (owner.is_empty() || follows_owner);
    if is_plain { String::new() } else { reference }
}
