//! A source file or a document.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::address::Address;
use super::article::{self, Article};
use super::context::View;
use super::frame::Screen;
use super::host::Host;
use super::html::{escape, folded_list, list, quiet, section};
use super::listing::{Listing, licence};
use super::{canvas, media, page, rst, statement};
use crate::authoring::apart::StatementsByPage;
use crate::authoring::marks::DriftMarks;
use crate::base::text::{LineIndex, count};
use crate::base::{Lines, RelPath};
use crate::code::Kind;
use crate::evidence::{Target, find_in_prose};
use crate::model::Source;
use crate::page::{Page, Span};
use crate::retrieval::relations;

/// Documents whose layout would be lost if they were read as markdown.
const PLAIN_TEXT: [&str; 3] = ["txt", "text", "org"];
const FEW_FILES: usize = 8;

/// What a file is opened at.
#[derive(Clone, Copy)]
pub struct Focus<'a> {
    pub lines: Lines,
    pub quote: Option<&'a str>,
}

impl<'a> Focus<'a> {
    pub fn lines(lines: Lines) -> Self {
        Self { lines, quote: None }
    }

    pub fn of(target: &'a Target, lines: Lines) -> Self {
        let quote = match target {
            Target::Source { quote, .. } => quote.as_deref(),
            _ => None,
        };
        Self { lines, quote }
    }

    /// Where the quote stands on the lines. Empty if there is none, or it has changed.
    pub fn quotes(self, text: &str) -> Vec<Span> {
        let span = span_of(text, self.lines);
        let found = self
            .quote
            .map(|quote| find_in_prose(&text[span.clone()], quote));
        let in_text = |it: Span| span.start + it.start..span.start + it.end;
        found.into_iter().flatten().map(in_text).collect()
    }
}

/// Without the last line break.
pub fn span_of(text: &str, lines: Lines) -> Span {
    let mut ends = text.match_indices('\n').map(|(offset, _)| offset);
    let start = match lines.first.checked_sub(2) {
        Some(skipped) => ends.nth(skipped as usize).map_or(text.len(), |end| end + 1),
        None => 0,
    };
    let more = lines.last.saturating_sub(lines.first);
    start..ends.nth(more as usize).unwrap_or(text.len())
}

pub fn text_of(view: &View, source: &Source) -> Result<Arc<str>> {
    let text = view.project.text(source);
    text.context("The file is being changed right now: try again.")
}

pub fn show(view: &View, source: &Source, focus: Option<Focus>) -> Result<Screen> {
    let text = text_of(view, source)?;
    let path = &source.path;
    let mut screen = Screen::new(path.name(), facts(view, source)).within(view, &path.folder());
    screen.body.extend(media::element(view, path, "", None));

    let drawn = if path.extension() == "canvas" {
        screen.is_wide = true;
        canvas::draw(&mut Host::new(view, path), &text)
    } else {
        prose(view, source, &text, focus, &mut screen)
    };
    let mut citing = Vec::new();
    if let Some(html) = drawn {
        screen.body += &html;
        let statements = view.citing(source, None);
        let mut pages = StatementsByPage::default();
        citing.extend(
            statements
                .iter()
                .map(|(file, it)| statement::found(view, pages.of(view, file), it.statement)),
        );
    } else {
        let all = Lines::new(1, source.line_count.max(1));
        let mut listing = focused(source, &text, all, focus);
        citing = place_statements(view, &mut listing);
        listing.licence = licence(source, &text);
        listing.after = drift_notes(view, source);
        screen.body += &listing.draw(view);
        screen.outline = outline(view, source);
        screen.is_wide = true;
    }
    screen.body += &section("Statements that cite it", &list("rows", citing));
    screen.body += &article::backlinks(view, path);
    Ok(screen)
}

pub fn focused<'a>(
    source: &'a Source,
    text: &'a str,
    shown: Lines,
    focus: Option<Focus>,
) -> Listing<'a> {
    let mut listing = Listing::new(source, text, shown);
    listing.cited = focus.map(|focus| focus.lines);
    listing.quotes = focus.map(|focus| focus.quotes(text)).unwrap_or_default();
    listing
}

fn facts(view: &View, source: &Source) -> String {
    let mut facts = Vec::new();
    match source.document() {
        Some(document) => {
            let date = document.date_with_note();
            let known = [&document.title, &document.author, &date];
            facts.extend(known.into_iter().flatten().cloned());
        }
        None => facts.push(count(source.line_count as usize, "line")),
    }
    facts.extend(source.language().map(|language| language.name().to_owned()));
    let mut links = quiet(&facts.join(" · "));
    if view.site.is_none() {
        links += &view.link(
            &Address::Search(format!("history of {}", source.path)),
            "History",
        );
    }
    // It is not masked, so a site does not hold it.
    if view.site.is_none() && media::kind(view, &source.path).is_some() {
        links += &media::destination(view, &source.path).around("Original");
    }
    format!(
        "<p class=\"actions\">{links}{}</p>",
        page::agent_link(view, source.path.as_str())
    )
}

/// Puts each statement above the lines that it cites. Returns those that have no such place.
pub fn place_statements(view: &View, listing: &mut Listing) -> Vec<String> {
    let source = listing.source;
    let mut placeless = Vec::new();
    let mut pages = StatementsByPage::default();
    for (file, checked) in view.citing(source, None) {
        let here = checked
            .citations
            .iter()
            .filter(|check| check.path() == Some(&source.path));
        let mut lines: Vec<u32> = here.filter_map(|check| Some(check.lines?.first)).collect();
        lines.sort_unstable();
        lines.dedup();
        let item = statement::found(view, pages.of(view, file), checked.statement);
        for line in &lines {
            *listing.above.entry(*line).or_default() += &format!("<p>{item}</p>");
        }
        if lines.is_empty() {
            placeless.push(item);
        }
    }
    placeless
}

/// For each line of a doc that has gone false, the note that says so.
fn drift_notes(view: &View, source: &Source) -> BTreeMap<u32, String> {
    let marks = DriftMarks::of(view, &source.path);
    let note = |line: u32| Some((line, statement::drift_note(&marks.of_line(line)?)));
    (1..=source.line_count).filter_map(note).collect()
}

/// Puts those notes at the ends of their lines. `text` is the article's.
pub fn mark_drift(article: &mut Article, source: &Source, text: &str) {
    let index = LineIndex::new(text);
    for (line, note) in drift_notes(article.host.view, source) {
        let span = index.span(Lines::one(line), text.len());
        let end = text[..span.end].trim_end_matches(['|', ' ']).len();
        article.insert(end, note);
    }
}

/// Markdown or reStructuredText, drawn. `None` for any other text, and if the lines in focus would not be seen, as in a comment.
fn prose(
    view: &View,
    source: &Source,
    text: &str,
    focus: Option<Focus>,
    screen: &mut Screen,
) -> Option<String> {
    let extension = source.path.extension().to_ascii_lowercase();
    let is_document = source.document().is_some() && !PLAIN_TEXT.contains(&extension.as_str());
    let converted = rst::as_markdown(&view.project, &source.path, text);
    if !is_document && converted.is_none() && !matches!(extension.as_str(), "md" | "markdown") {
        return None;
    }
    let text = converted.as_deref().unwrap_or(text);
    let page = Page::parse(text.to_owned());
    let mut article = Article::new(Host::new(view, &source.path), &page);
    let index = LineIndex::new(text);
    for (line, name) in source
        .document()
        .iter()
        .flat_map(|document| document.divisions())
    {
        let start = index.span(Lines::one(line), text.len()).start;
        let label = format!("<span class=\"label\">{}</span>", escape(name));
        article.insert(start.max(page.body().start), label);
    }
    mark_drift(&mut article, source, text);
    if let Some(focus) = focus {
        let mut spans = focus.quotes(text);
        if spans.is_empty() {
            spans.push(span_of(text, focus.lines));
        }
        spans.into_iter().for_each(|span| article.focus(span));
    }
    let html = article.whole();
    screen.outline = article::outline(&page, "", &(0..0), None);
    (focus.is_none() || html.contains(" id=\"cited\">")).then_some(html)
}

/// Its definitions, and the files that it is tied to.
fn outline(view: &View, source: &Source) -> String {
    let Some(outline) = source.outline() else {
        return String::new();
    };
    let mut items = Vec::new();
    for definition in outline.definitions.iter() {
        let parent = definition
            .parent
            .and_then(|index| outline.definitions.get(index as usize));
        let is_minor = match parent {
            Some(parent) => {
                !parent.kind.holds_members()
                    || !(definition.kind.is_callable() || definition.kind.is_type())
            }
            None => definition.kind == Kind::Field,
        };
        if !is_minor {
            let class = if parent.is_some() { "inner" } else { "top" };
            let name = if parent.is_some() {
                definition.name()
            } else {
                definition.qualified.as_str()
            };
            items.push(format!(
                "<a class=\"{class}\" href=\"#L{}\">{}</a>",
                definition.line,
                escape(name)
            ));
        }
    }
    let files = |paths: Vec<&RelPath>| {
        let link = |path: &RelPath| {
            let label = path.below(&source.path.folder()).unwrap_or(path.as_str());
            view.link(&Address::File(path.clone()), label)
        };
        folded_list("plain", paths.into_iter().map(link).collect(), FEW_FILES)
    };
    let used = relations::dependencies(view, source)
        .into_iter()
        .map(|it| it.path);
    let tests = relations::tests_of_file(view, source)
        .into_iter()
        .map(|it| &it.path);
    section("Outline", &list("plain names", items))
        + &section("Uses", &files(used.collect()))
        + &section(
            "Used by",
            &files(view.graph().users(&source.path).iter().collect()),
        )
        + &section("Tests", &files(tests.collect()))
}
