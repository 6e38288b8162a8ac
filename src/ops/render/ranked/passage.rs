//! One passage as text: with its lines, or as a single line that names its place.

use std::cell::RefCell;
use std::rc::Rc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::analysis::Wiki;
use crate::analysis::conflicts::CALLOUT;
use crate::authoring::apart::Statements;
use crate::authoring::marks::DriftMarks;
use crate::authoring::{history, shown};
use crate::base::text::clip;
use crate::base::{Lines, RelPath, tokens};
use crate::code::Definition;
use crate::model::{PageFile, Role, Source};
use crate::ops::Hit;
use crate::retrieval::excerpt::code::Code;
use crate::retrieval::excerpt::prose::Prose;
use crate::retrieval::excerpt::{Excerpt, Row, Text, heaviest_first};
use crate::retrieval::ranking::{RankedPassage, Ranking};

const MAX_PLACE_CHARS: usize = 110;
const MAX_STATEMENTS: usize = 400;
/// History gives way to a current statement that says half as much of the question.
const HISTORY_WEIGHT: f64 = 0.5;

/// Makes the texts of a ranking's passages, reading each file once.
pub(super) struct Renderer<'r, 'a> {
    pub wiki: &'r Wiki,
    pub ranking: &'r Ranking<'a>,
    read: RefCell<FxHashMap<&'r RelPath, Option<Rc<File>>>>,
}

struct File {
    content: Content,
    marks: DriftMarks,
}

enum Content {
    /// Or anything else that is shown line by line.
    Code(Text),
    Prose(Prose),
}

impl Content {
    fn of(wiki: &Wiki, source: &Source) -> Option<Self> {
        let text = Text::new(wiki.project.text(source)?);
        if matches!(source.role, Role::Docs | Role::Document) && source.outline().is_none() {
            return Some(Self::Prose(Prose::new(text, source.path.extension())));
        }
        Some(Self::Code(text))
    }
}

pub(super) struct Shown<'r, 'a> {
    pub passage: &'r RankedPassage<'a>,
    /// From the first line that is shown to the last.
    pub lines: Lines,
    /// Without a heading.
    pub text: String,
    pub is_cut: bool,
}

impl<'r, 'a> Renderer<'r, 'a> {
    pub fn new(wiki: &'r Wiki, ranking: &'r Ranking<'a>) -> Self {
        Self {
            wiki,
            ranking,
            read: RefCell::default(),
        }
    }

    /// Reads on all cores the files that will be needed.
    pub fn read_ahead(&self, paths: impl Iterator<Item = &'r RelPath>) {
        let wiki = self.wiki;
        let sources: Vec<&Source> = paths
            .filter_map(|path| wiki.project.source(path.as_str()))
            .collect();
        let contents: Vec<Option<Content>> = sources
            .par_iter()
            .map(|source| Content::of(wiki, source))
            .collect();
        for (source, content) in sources.into_iter().zip(contents) {
            let file = self.with_marks(source, content);
            self.read.borrow_mut().insert(&source.path, file);
        }
    }

    fn file(&self, source: &'r Source) -> Option<Rc<File>> {
        let read = || self.with_marks(source, Content::of(self.wiki, source));
        let mut files = self.read.borrow_mut();
        files.entry(&source.path).or_insert_with(read).clone()
    }

    fn with_marks(&self, source: &Source, content: Option<Content>) -> Option<Rc<File>> {
        Some(Rc::new(File {
            content: content?,
            marks: DriftMarks::of(self.wiki, &source.path),
        }))
    }

    /// Within about `allowance` tokens. `None` if nothing of it fits.
    pub fn show(
        &self,
        passage: &'r RankedPassage<'a>,
        allowance: usize,
        is_leading: bool,
    ) -> Option<Shown<'r, 'a>> {
        if let Some(file) = self.wiki.project.pages.get(passage.path) {
            return self.statements(file, passage, allowance);
        }
        let source = self.wiki.project.source(passage.path.as_str())?;
        let weights = &self.ranking.term_weights;
        let file = self.file(source)?;
        let File { content, marks } = &*file;
        let allowance = allowance - marks.cost(passage.lines).min(allowance / 2);
        let excerpt = match content {
            Content::Prose(prose) => prose.excerpt(passage.lines, weights, allowance),
            Content::Code(file) => {
                let code = Code {
                    file,
                    outline: source.outline(),
                    span: passage.lines,
                    definition: passage.definition,
                    is_leading,
                };
                code.excerpt(weights, allowance)
            }
        };
        let lines = excerpt.lines()?;
        Some(Shown {
            passage,
            lines,
            text: numbered(source, &excerpt, lines.first, marks),
            is_cut: excerpt.is_cut(),
        })
    }

    /// The statements of a page's section that say most of the question, each with its mark and its evidence.
    fn statements(
        &self,
        file: &PageFile,
        passage: &'r RankedPassage<'a>,
        mut allowance: usize,
    ) -> Option<Shown<'r, 'a>> {
        let page = &file.page;
        let statements = Statements::of(self.wiki, file);
        let mut chosen = Vec::new();
        for index in self.best_statements(file, passage.lines) {
            let line = format!("- {}", statements.line(index));
            let Some(rest) = allowance.checked_sub(tokens::estimate(&line) + 1) else {
                break;
            };
            allowance = rest;
            chosen.push((index, line));
        }
        chosen.sort();
        let (first, _) = chosen.first()?;
        let (last, _) = chosen.last()?;
        let lines = page
            .line_index
            .lines(&(page.statements[*first].span.start..page.statements[*last].span.end));
        let text: Vec<String> = chosen.into_iter().map(|(_, line)| line).collect();
        Some(Shown {
            passage,
            lines,
            text: text.join("\n"),
            is_cut: false,
        })
    }

    /// The indexes of the statements on some lines, best first; of the whole page if those have none.
    fn best_statements(&self, file: &PageFile, lines: Lines) -> Vec<usize> {
        let page = &file.page;
        let all = 0..page.statements.len();
        let mut own: Vec<usize> = all
            .clone()
            .filter(|&index| lines.contains(page.line(page.statements[index].span.start)))
            .collect();
        if own.is_empty() {
            own = all.take(MAX_STATEMENTS).collect();
        }
        if let Some(filter) = self.ranking.filter {
            own.retain(|&index| filter.accepts_statement(self.wiki, file, index));
        }
        let overruled = history::superseded_elsewhere(self.wiki, file);
        let mut weights = self
            .ranking
            .term_weights
            .weigh(own.iter().map(|&index| &page.statements[index].words), true);
        for (weight, &index) in weights.iter_mut().zip(&own) {
            if page.statements[index].is_history() || overruled.iter().any(|it| it.0 == index) {
                *weight *= HISTORY_WEIGHT;
            }
        }
        let order = heaviest_first(&weights).into_iter();
        let mut best: Vec<usize> = order.map(|position| own[position]).collect();
        // What holds today often has none of the words of what it replaced.
        if self.ranking.filter.is_none()
            && let Some(&first) = best.first()
            && let Some(successor) = history::successor(self.wiki, file, first)
        {
            best.retain(|&index| index != successor);
            best.insert(usize::from(!page.statements[first].is_history()), successor);
        }
        best
    }

    /// One line on a file's best passage.
    pub fn place(&self, path: &RelPath) -> Option<Hit> {
        let passage = self.ranking.best_passage_of(path);
        let span = passage.map_or(Lines::one(1), |passage| passage.lines);
        let hit = |lines, text| {
            Some(Hit {
                path: path.clone(),
                lines,
                text,
            })
        };
        if let Some(file) = self.wiki.project.pages.get(path) {
            let (lines, text) = self.page_place(file, span);
            return hit(lines, text);
        }
        if let Some(definition) = passage.and_then(|passage| passage.definition) {
            let text = format!(
                "{path}#{} :{}{}",
                definition.qualified,
                definition.line,
                caveat(definition)
            );
            return hit(definition.lines, text);
        }
        let source = self.wiki.project.source(path.as_str())?;
        let weights = &self.ranking.term_weights;
        let file = self.file(source)?;
        let (number, line) = match &file.content {
            Content::Prose(prose) => prose
                .best_line(span, weights)
                .unwrap_or((span.first, String::new())),
            Content::Code(file) => {
                let lines = (span.first..=span.last).map(|number| file.line(number));
                let best = heaviest_first(&weights.weigh(lines, false));
                let number = span.first + best.first().map_or(0, |&position| position as u32);
                (number, file.line(number).trim().to_owned())
            }
        };
        let lines = Lines::one(number);
        hit(
            lines,
            format!(
                "{} {}{}",
                shown::location(&self.wiki.project, path, lines),
                clip(&line, MAX_PLACE_CHARS),
                file.marks.after_row(number, &line)
            ),
        )
    }

    fn page_place(&self, file: &PageFile, span: Lines) -> (Lines, String) {
        let name = self.wiki.project.layout.page_name(&file.path);
        let Some(&index) = self.best_statements(file, span).first() else {
            return (
                Lines::one(1),
                format!("{name}: {}", clip(&file.title(), MAX_PLACE_CHARS)),
            );
        };
        let statement = &file.page.statements[index];
        let statements = Statements::of(self.wiki, file);
        let mut mark = statements.marks(index);
        if statements.checked(index).is_none() {
            mark += "(uncited) ";
        }
        let doubt = if contradiction(file).is_some() {
            " (marks a contradiction)"
        } else {
            ""
        };
        let text = format!(
            "{name}{doubt}: {mark}{}{}",
            clip(&statement.words, MAX_PLACE_CHARS),
            statements.day_in_brackets(index)
        );
        (file.page.line_index.lines(&statement.span), text)
    }
}

/// The index of the statement that says that a page's sources disagree.
pub(super) fn contradiction(file: &PageFile) -> Option<usize> {
    file.page
        .statements
        .iter()
        .position(|statement| statement.words.starts_with(CALLOUT))
}

pub(super) fn caveat(definition: &Definition) -> &'static str {
    if definition.is_deprecated() {
        " (deprecated)"
    } else {
        ""
    }
}

/// Each line after its number. One on another page, or by another speaker, than `first` says so.
fn numbered(source: &Source, excerpt: &Excerpt, first: u32, marks: &DriftMarks) -> String {
    let place_of = |line| source.document().and_then(|document| document.place(line));
    let mut current = place_of(first);
    let mut lines = Vec::new();
    for row in &excerpt.rows {
        let Row::Line(number, text) = row else {
            lines.push("…".to_owned());
            continue;
        };
        let text = format!("{text}{}", marks.after_row(*number, text));
        match place_of(*number) {
            Some(place) if Some(place) != current && !text.contains(place) => {
                lines.push(format!("{number} ({place}) {text}"))
            }
            _ => lines.push(format!("{number} {text}")),
        }
        current = place_of(*number);
    }
    lines.join("\n")
}
