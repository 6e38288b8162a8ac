//! Code as HTML: coloured, with numbered lines, and with each name leading to its definition.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::address::Address;
use super::context::View;
use crate::base::text::{LineIndex, clip, one_line, pattern};
use crate::base::{Lines, RelPath, secrets};
use crate::code::{Language, Reference, Style, is_licence};
use crate::model::{Source, Symbol};
use crate::page::html::escape;

/// In a longer file, the names after these are not followed.
const MAX_FOLLOWED_NAMES: usize = 10_000;
const MAX_IMPORT_LINES: u32 = 40;
const MAX_LICENCE_BYTES: usize = 8 << 10;
const MIN_LICENCE_LINES: u32 = 4;

/// For a language with no grammar, such as a file of settings.
static COMMENT_OR_STRING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)(?:^|[ \t])(?:#|//) .*|"(?:\\.|[^"\\\n])*""#));

/// A piece of the text, and the tags that stand around it.
struct Token {
    span: Range<usize>,
    open: String,
    close: &'static str,
}

pub struct Listing<'a> {
    pub source: &'a Source,
    pub text: &'a str,
    pub shown: Lines,
    pub cited: Option<Lines>,
    /// Folded, unless something is marked or said there.
    pub licence: Option<Lines>,
    /// Where a quote stands in the text.
    pub quotes: Vec<Range<usize>>,
    /// HTML that stands above a line,
    pub above: BTreeMap<u32, String>,
    /// and at the end of one.
    pub after: BTreeMap<u32, String>,
}

impl<'a> Listing<'a> {
    pub fn new(source: &'a Source, text: &'a str, shown: Lines) -> Self {
        Self {
            source,
            text,
            shown,
            cited: None,
            licence: None,
            quotes: Vec::new(),
            above: BTreeMap::new(),
            after: BTreeMap::new(),
        }
    }

    pub fn draw(&self, view: &View) -> String {
        let mut tokens = self.tokens(view);
        for quote in &self.quotes {
            tokens.retain(|token| token.span.end <= quote.start || quote.end <= token.span.start);
            let position = tokens.partition_point(|token| token.span.start < quote.start);
            let open = "<mark class=\"quote\">".to_owned();
            tokens.insert(
                position,
                Token {
                    span: quote.clone(),
                    open,
                    close: "</mark>",
                },
            );
        }
        let fold = self.licence.filter(|lines| {
            let mut noted = self.above.keys().chain(self.after.keys());
            !self.cited.is_some_and(|cited| cited.overlaps(*lines))
                && !noted.any(|line| lines.contains(*line))
        });
        let mut html = String::new();
        for (number, line) in self.shown.of(&with_tags(self.text, &tokens)) {
            if let Some(fold) = fold
                && fold.first == number
            {
                let length = fold.count();
                html += &format!(
                    "<details class=\"licence\"><summary>Licence, {length} lines</summary>"
                );
            }
            if let Some(note) = self.above.get(&number) {
                html += &format!("<div class=\"note\">{note}</div>");
            }
            html += &match self.cited {
                Some(cited) if cited.first == number => {
                    format!("<div id=\"L{number}\"></div><div class=\"line cited\" id=\"cited\">")
                }
                Some(cited) if cited.contains(number) => {
                    format!("<div class=\"line cited\" id=\"L{number}\">")
                }
                _ => format!("<div class=\"line\" id=\"L{number}\">"),
            };
            let note = self.after.get(&number).map_or("", String::as_str);
            html += &format!("<i>{number}</i>{line}{note}</div>");
            if fold.is_some_and(|fold| fold.last == number) {
                html += "</details>";
            }
        }
        format!("<div class=\"listing\">{html}</div>")
    }

    fn tokens(&self, view: &View) -> Vec<Token> {
        let Some(language) = self.source.language() else {
            return Vec::new();
        };
        let index = LineIndex::new(self.text);
        let meanings = self.meanings(view);
        let mut tokens = Vec::new();
        for (span, style) in language.styles(self.text) {
            let lines = index.lines(&span);
            if !lines.overlaps(self.shown) {
                continue;
            }
            let Some(name) = self.text.get(span.clone()) else {
                continue;
            };
            let is_member = self.text[..span.start].ends_with(['.', '>', ':']);
            let meaning = match style {
                Style::Name | Style::Type => meanings.get(&(lines.first, name, is_member)),
                _ => None,
            };
            tokens.extend(match meaning {
                Some(&symbol) => linked(view, span, symbol),
                None => coloured(span, style),
            });
        }
        tokens
    }

    /// The definition that a name surely means, by its line, its text, and whether it follows a dot.
    fn meanings<'v>(&self, view: &'v View) -> FxHashMap<(u32, &'a str, bool), Symbol<'v>> {
        let mut meanings = FxHashMap::default();
        let project = &view.snapshot.project;
        let path = &self.source.path;
        let Some(outline) = self.source.outline() else {
            return meanings;
        };
        let resolver = project.resolver();
        let mut session = resolver.session();
        let mut resolve = |reference: &Reference| {
            let found = session.meaning(path, reference).definitions;
            let places = found.iter().map(|&id| resolver.at(id));
            let (file, definition) = places.min_by_key(|(_, it)| it.is_declaration)?;
            Some(Symbol::new(project.source(file.as_str())?, definition))
        };
        for reference in outline
            .references_in(self.shown)
            .iter()
            .take(MAX_FOLLOWED_NAMES)
        {
            let key = (
                reference.line,
                reference.name.as_str(),
                !reference.receiver.is_empty(),
            );
            meanings.extend(resolve(reference).map(|symbol| (key, symbol)));
        }
        // An import may run over many lines, so its names count from its first line to the first definition.
        let first_definition = outline.definitions.first().map_or(0, |it| it.lines.first);
        for import in outline
            .imports
            .iter()
            .filter(|it| self.shown.contains(it.line))
        {
            if let Some(name) = &import.name
                && let Some(symbol) = resolve(&Reference::read(import.local_name(), import.line))
            {
                let last = first_definition.clamp(import.line, import.line + MAX_IMPORT_LINES);
                for line in import.line..=last {
                    meanings
                        .entry((line, name.as_str(), false))
                        .or_insert(symbol);
                }
                meanings.insert((import.line, name.as_str(), true), symbol);
            }
        }
        let own = project
            .source(path.as_str())
            .into_iter()
            .flat_map(Source::symbols);
        for (symbol, definition) in own.zip(outline.definitions.iter()) {
            meanings
                .entry((definition.line, definition.name(), false))
                .or_insert(symbol);
        }
        meanings
    }
}

fn class(style: Style) -> Option<&'static str> {
    match style {
        Style::Comment => Some("comment"),
        Style::Text => Some("string"),
        Style::Literal => Some("literal"),
        Style::Keyword => Some("keyword"),
        Style::Type => Some("type"),
        Style::Name => None,
    }
}

fn coloured(span: Range<usize>, style: Style) -> Option<Token> {
    let open = format!("<span class=\"{}\">", class(style)?);
    Some(Token {
        span,
        open,
        close: "</span>",
    })
}

fn linked(view: &View, span: Range<usize>, symbol: Symbol) -> Option<Token> {
    let class = match symbol.definition.kind {
        kind if kind.is_callable() => "call",
        kind if kind.holds_members() => "type",
        _ => "value",
    };
    let href = escape(&view.href(&Address::of(symbol))?);
    let signature = escape(&clip(&one_line(&symbol.definition.signature), 120));
    let open = format!("<a class=\"{class}\" href=\"{href}\" title=\"{signature}\">");
    Some(Token {
        span,
        open,
        close: "</a>",
    })
}

/// No element spans two lines.
fn with_tags(text: &str, tokens: &[Token]) -> String {
    let mut html = String::new();
    let mut copied_to = 0;
    for Token { span, open, close } in tokens {
        let (Some(before), Some(token)) = (text.get(copied_to..span.start), text.get(span.clone()))
        else {
            continue;
        };
        html += &escape(before);
        html += open;
        html += &escape(token).replace('\n', &format!("{close}\n{open}"));
        html += close;
        copied_to = span.end;
    }
    html + &escape(&text[copied_to..])
}

/// Code that stands in no file, with as many lines as it has.
pub fn highlighted(language: Option<Language>, code: &str) -> String {
    let code = secrets::mask(code);
    let styles = match language {
        Some(language) => language.styles(&code),
        None => {
            let found = COMMENT_OR_STRING.find_iter(&code);
            let style = |text: &str| {
                if text.starts_with('"') {
                    Style::Text
                } else {
                    Style::Comment
                }
            };
            found.map(|it| (it.range(), style(it.as_str()))).collect()
        }
    };
    let tokens = styles
        .into_iter()
        .filter_map(|(span, style)| coloured(span, style));
    with_tags(&code, &tokens.collect::<Vec<_>>())
}

/// One line of an excerpt, which leads to that line of its file.
pub fn row(view: &View, path: &RelPath, number: u32, html: &str) -> String {
    let href = view.href(&Address::line(path, number)).unwrap_or_default();
    format!(
        "<a class=\"line\" href=\"{}\"><i>{number}</i>{html}</a>",
        escape(&href)
    )
}

/// The lines of a long comment at the top of a file that gives its licence.
pub fn licence(source: &Source, text: &str) -> Option<Lines> {
    let head = &text[..text.floor_char_boundary(MAX_LICENCE_BYTES)];
    let index = LineIndex::new(head);
    // A comment with another mark, as `//!` is after `//`, is another comment.
    let mark = |span: &Range<usize>| head[span.clone()].split_whitespace().next();
    let goes_on = |last: &Range<usize>, next: &Range<usize>| {
        index.line(next.start) <= index.lines(last).last + 1 && mark(last) == mark(next)
    };
    let mut comments: Vec<Range<usize>> = Vec::new();
    for (span, style) in source.language()?.styles(head) {
        match comments.last_mut() {
            Some(last) if style == Style::Comment && goes_on(last, &span) => last.end = span.end,
            _ if style == Style::Comment => comments.push(span),
            // Such as `<?php` or `#!/bin/sh`.
            _ if index.line(span.start) == 1 => {}
            _ => break,
        }
    }
    let span = comments
        .into_iter()
        .find(|span| is_licence(&head[span.clone()]))?;
    Some(index.lines(&span)).filter(|lines| lines.count() >= MIN_LICENCE_LINES)
}

/// A fenced block, whose `tag` names its language.
pub fn block(tag: &str, code: &str) -> String {
    let html = match tag {
        "" | "text" | "txt" | "md" | "markdown" => super::html::escape(code),
        "diff" => code.lines().map(diff_line).collect(),
        _ => highlighted(Language::of_tag(tag), code),
    };
    format!("<pre><code>{html}</code></pre>")
}

fn diff_line(line: &str) -> String {
    let class = match line.chars().next() {
        Some('+') => "added",
        Some('-') => "removed",
        _ => "same",
    };
    format!(
        "<span class=\"{class}\">{}\n</span>",
        super::html::escape(line)
    )
}
