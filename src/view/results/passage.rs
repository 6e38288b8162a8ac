//! The part of a page or a file that says most of a question.

use std::sync::LazyLock;

use regex::Regex;

use crate::analysis::conflicts::CALLOUT;
use crate::authoring::apart::Statements;
use crate::authoring::marks::DriftMarks;
use crate::base::Lines;
use crate::base::text::{one_line, pattern};
use crate::code::Definition;
use crate::model::{PageFile, Role, Source, Symbol};
use crate::retrieval::Filter;
use crate::retrieval::excerpt::code::Code;
use crate::retrieval::excerpt::prose::Prose;
use crate::retrieval::excerpt::{Row, TermWeights, Text, heaviest_first};
use crate::retrieval::ranking::{RankedPassage, Ranking};
use crate::view::address::Address;
use crate::view::context::View;
use crate::view::html::{escape, list, quiet};
use crate::view::{listing, statement};

const MAX_STATEMENTS: usize = 3;

/// What a converter adds most to a document, and what says nothing in a row of an excerpt.
static HEADING_OR_BOLD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^#+ |\*\*"));

pub struct Passage<'a> {
    /// Its page, its definition, or else its file.
    pub name: String,
    /// Where that is.
    pub place: String,
    /// Leads to the line that says most.
    pub address: Address,
    content: Content<'a>,
}

enum Content<'a> {
    /// The indexes of some statements, best first.
    Statements(&'a PageFile, Vec<usize>),
    Rows {
        source: &'a Source,
        rows: Vec<Row>,
        /// The position of the best.
        best: usize,
        marks: DriftMarks,
    },
}

impl<'a> Passage<'a> {
    /// Of a source, about `allowance` tokens are taken.
    pub fn of(
        view: &'a View,
        ranking: &Ranking,
        ranked: &RankedPassage<'a>,
        allowance: usize,
    ) -> Option<Self> {
        let weights = &ranking.term_weights;
        if let Some(file) = view.project.pages.get(ranked.path) {
            return Some(Self::of_page(
                view,
                file,
                ranked.lines,
                weights,
                ranking.filter,
            ));
        }
        let source = view.project.source(ranked.path.as_str())?;
        Self::of_source(
            view,
            source,
            ranked.lines,
            ranked.definition,
            weights,
            allowance,
        )
    }

    fn of_page(
        view: &View,
        file: &'a PageFile,
        lines: Lines,
        weights: &TermWeights,
        filter: Option<&Filter>,
    ) -> Self {
        let (page, statements) = (&file.page, &file.page.statements);
        let line_of = |index: usize| page.line(statements[index].span.start);
        let mut own: Vec<usize> = (0..statements.len()).collect();
        if own.iter().any(|&index| lines.contains(line_of(index))) {
            own.retain(|&index| lines.contains(line_of(index)));
        }
        own.retain(|&index| filter.is_none_or(|it| it.accepts_statement(view, file, index)));
        let weighed = weights.weigh(own.iter().map(|&index| &statements[index].words), true);
        let mut best = heaviest_first(&weighed);
        // Beside one that has some of the words, one that has none is padding.
        let matching = weighed.iter().filter(|weight| **weight > 0.0).count();
        best.truncate(matching.clamp(1, MAX_STATEMENTS));
        let mut best: Vec<usize> = best.into_iter().map(|position| own[position]).collect();
        best.sort_by_key(|&index| statements[index].is_history());
        // Whoever is shown a page's statement must hear that its sources disagree.
        let contradiction = statements
            .iter()
            .position(|it| it.words.starts_with(CALLOUT));
        if let Some(index) = contradiction.filter(|index| !best.contains(index)) {
            best.push(index);
        }

        let mut name = file.title();
        let mut address = Address::File(file.path.clone());
        if let Some(&first) = best.first() {
            address = statement::address(file, first);
            let section = page.section_at(statements[first].span.start);
            if let Some(section) = section.filter(|section| section.level > 1) {
                name += &format!(" › {}", section.title);
            }
        }
        Self {
            name,
            place: file.path.folder_str().to_owned(),
            address,
            content: Content::Statements(file, best),
        }
    }

    pub fn of_source(
        view: &View,
        source: &'a Source,
        span: Lines,
        definition: Option<&Definition>,
        weights: &TermWeights,
        allowance: usize,
    ) -> Option<Self> {
        let path = &source.path;
        let text = Text::new(view.project.text(source)?);
        let outline = source.outline();
        let is_prose = matches!(source.role, Role::Docs | Role::Document) && outline.is_none();
        let excerpt = if is_prose {
            Prose::new(text, path.extension()).excerpt(span, weights, allowance)
        } else {
            let code = Code {
                file: &text,
                outline,
                span,
                definition,
                is_leading: false,
            };
            code.excerpt(weights, allowance)
        };
        let rows = excerpt.rows;
        let weighed = weights.weigh(rows.iter().map(text_of), is_prose);
        let mut positions = heaviest_first(&weighed).into_iter();
        let best = positions.find(|&position| matches!(rows[position], Row::Line(..)));
        let line = match best.map(|position| &rows[position]) {
            Some(Row::Line(number, _)) => *number,
            _ => span.first,
        };

        let (name, mut place, address) = match definition {
            Some(definition) => (
                definition.qualified.to_string(),
                path.to_string(),
                Address::of(Symbol::new(source, definition)),
            ),
            None => (
                path.name().to_owned(),
                path.folder_str().to_owned(),
                Address::line(path, line),
            ),
        };
        if let Some(document) = source.document() {
            let facts = [
                Some(place.as_str()),
                document.place(line),
                document.date_at(line),
            ];
            place = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        }
        if definition.is_some_and(Definition::is_deprecated) {
            place += " · deprecated";
        }
        Some(Self {
            name,
            place,
            address,
            content: Content::Rows {
                source,
                rows,
                best: best.unwrap_or(0),
                marks: DriftMarks::of(view, path),
            },
        })
    }

    pub fn shows(&self, page: &PageFile, statement: usize) -> bool {
        matches!(&self.content, Content::Statements(file, indexes) if file.path == page.path && indexes.contains(&statement))
    }

    pub fn link(&self, view: &View) -> String {
        format!(
            "{} {}",
            view.link(&self.address, &self.name),
            quiet(&self.place)
        )
    }

    pub fn draw(&self, view: &View) -> String {
        let content = match &self.content {
            Content::Statements(file, indexes) => {
                let of_page = Statements::of(view, file);
                let items = indexes
                    .iter()
                    .map(|&it| statement::marked(view, &of_page, it));
                list("plain", items)
            }
            Content::Rows {
                source,
                rows,
                marks,
                ..
            } => draw_rows(view, source, rows, marks),
        };
        format!("<h2 class=\"place\">{}</h2>{content}", self.link(view))
    }

    /// Its best line, with its mark and with no link.
    pub fn glimpse(&self, view: &View) -> String {
        match &self.content {
            Content::Statements(file, indexes) => {
                let first = indexes.first();
                first.map_or(String::new(), |&it| statement::brief(view, file, it))
            }
            Content::Rows {
                rows, best, marks, ..
            } => {
                let Some(Row::Line(number, text)) = rows.get(*best) else {
                    return String::new();
                };
                // At the end of a long row, the mark would be out of sight.
                let mark = marks.of_row(*number, text).map_or("", |_| statement::STALE);
                format!("{mark} {}", escape(&one_line(text)))
            }
        }
    }
}

fn text_of(row: &Row) -> &str {
    match row {
        Row::Line(_, text) => text,
        _ => "",
    }
}

/// Each row leads to its line.
fn draw_rows(view: &View, source: &Source, rows: &[Row], marks: &DriftMarks) -> String {
    let texts: Vec<String> = rows
        .iter()
        .map(|row| text_of(row).replace('\n', " "))
        .collect();
    let text = texts.join("\n");
    let html = match source.language() {
        Some(language) => listing::highlighted(Some(language), &text),
        None if source.document().is_some() => escape(&HEADING_OR_BOLD.replace_all(&text, "")),
        None => escape(&text),
    };
    let class = if source.language().is_some() {
        "listing"
    } else {
        "listing words"
    };
    let mut drawn = String::new();
    for (row, line) in rows.iter().zip(html.split('\n')) {
        let Row::Line(number, text) = row else {
            drawn += "<div class=\"line gap\"><i>⋮</i></div>";
            continue;
        };
        let mark = marks
            .of_row(*number, text)
            .map(|it| statement::drift_note(&it));
        let html = format!("{line}{}", mark.unwrap_or_default());
        drawn += &listing::row(view, &source.path, *number, &html);
    }
    format!("<div class=\"{class}\">{drawn}</div>")
}
