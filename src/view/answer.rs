//! The text of `query`, laid out for a person. Each place in it becomes a link, so the viewer knows all that the
//! tool does, and nothing else.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::address::Address;
use super::context::View;
use super::html::{escape, quiet};
use super::words::Words;
use super::{listing, statement};
use crate::analysis::conflicts::CALLOUT;
use crate::base::text::pattern;
use crate::base::{Lines, RelPath, secrets};
use crate::code::Definition;
use crate::model::Symbol;

/// What follows a path: `#Symbol :3-9`, or `:3-9`.
static PART: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\A(?:#(?<symbol>[^\s,;()]*[^\s,;():.]))?(?: ?:(?<first>\d+)(?:-(?<last>\d+))?)?")
});
/// A mark, a commit, code, what may be a path, or a symbol or one more line of the file before it.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\{(?<word>[A-Z]{4,}|unchecked): (?<reason>[^}]*)\}|git:(?<commit>[0-9a-f]{7,40})|(?<guess>\(by name\))",
        r"|`(?<code>[^`]+)`|\B(?<symbol>#[\w.]*\w)|(?<path>[\w@.+/\[\]-]*[./][\w@+/\[\]-]*\w)|, (?<line>\d+)\b"
    ))
});
/// Advice on the tools' arguments, which a person cannot take.
static ADVICE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r" \(raise budget\)|[:,] (?:raise budget|narrow with path|narrow the filter)[^\]]*|, or read_index",
    )
});
/// Of a page that is found, those with most of the question's words are shown, and the others folded.
const FEW_STATEMENTS: usize = 3;
const GUESSES: [&str; 2] = ["By name only", "Possibly"];

struct Reader<'a> {
    view: &'a View<'a>,
    words: &'a Words,
    html: String,
    /// The file that the lines are about.
    file: Option<RelPath>,
    /// Numbered lines of that file, not yet written.
    rows: Vec<(u32, &'a str)>,
    /// Below a title, each place is an item of a list. Elsewhere it heads a passage.
    is_in_list: bool,
    /// A short link to each passage.
    passages: Vec<String>,
}

/// A passage opens at the line that has most of `words`.
pub fn draw(view: &View, text: &str, words: &Words) -> String {
    with_passages(view, text, words).0
}

/// The same, and a short link to each passage.
pub fn with_passages(view: &View, text: &str, words: &Words) -> (String, Vec<String>) {
    let text = secrets::mask(text).replace(CALLOUT, "Contradiction:");
    let mut reader = Reader {
        view,
        words,
        html: String::new(),
        file: None,
        rows: Vec::new(),
        is_in_list: false,
        passages: Vec::new(),
    };
    let lines: Vec<&str> = text.lines().collect();
    let mut rest = &lines[..];
    while let [line, following @ ..] = rest {
        let taken = reader.read_page(line, following);
        if taken.is_none() {
            reader.read(line, following);
        }
        rest = &following[taken.unwrap_or(0)..];
    }
    reader.write_rows();
    let html = format!("<div class=\"answer\">{}</div>", reader.html);
    (html, reader.passages)
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: &'a str, following: &[&str]) {
        if let Some(row) = numbered(line).filter(|_| self.file.is_some()) {
            return self.rows.push(row);
        }
        if line.is_empty() || line == "…" {
            self.is_in_list &= !line.is_empty();
            return;
        }
        self.write_rows();
        let line = ADVICE.replace_all(line, "");
        let html = if let Some(item) = line.strip_prefix("- ") {
            format!("<p class=\"item\">{}</p>", self.item(item))
        } else if let Some(html) = line
            .strip_prefix("Written, ")
            .and_then(|it| self.written(it))
        {
            html
        } else if let Some(html) = self.place(&line, following) {
            html
        } else if line.ends_with(':') {
            self.file = None;
            self.is_in_list = true;
            let is_guess = GUESSES.iter().any(|start| line.starts_with(start));
            let badge = if is_guess {
                " <b class=\"badge guess\">a guess</b>"
            } else {
                ""
            };
            format!(
                "<h2>{}{badge}</h2>",
                prose(self.view, self.file.as_ref(), line.trim_end_matches(':'))
            )
        } else {
            format!("<p>{}</p>", prose(self.view, self.file.as_ref(), &line))
        };
        self.html += &html;
    }

    /// `page#Section (written: Title)`, and the statements below it. Returns how many those are.
    fn read_page(&mut self, line: &str, following: &[&str]) -> Option<usize> {
        let view = self.view;
        let (name, _) = line.split_once(" (written: ")?;
        let (path, length) = leading_file(view, line)?;
        let title = view.project.pages.get(&path)?.title();
        let section = name.get(length..)?.replacen('#', " › ", 1);
        self.write_rows();
        self.file = Some(path.clone());

        let items: Vec<&str> = following
            .iter()
            .map_while(|line| line.strip_prefix("- "))
            .collect();
        let mut best: Vec<usize> = (0..items.len()).collect();
        best.sort_by_cached_key(|&index| Reverse(self.words.count(items[index])));
        best.truncate(if items.len() > FEW_STATEMENTS + 2 {
            FEW_STATEMENTS
        } else {
            items.len()
        });
        let start = best
            .first()
            .and_then(|&index| statement_in(view, &path, items[index]));
        let link = view.link(
            &start.unwrap_or(Address::File(path.clone())),
            &(title + &section),
        );
        let (mut shown, mut folded) = (String::new(), String::new());
        for (index, item) in items.iter().enumerate() {
            let html = if best.contains(&index) {
                &mut shown
            } else {
                &mut folded
            };
            *html += &format!("<p class=\"item\">{}</p>", self.item(item));
        }
        let folder = escape(path.folder_str());
        self.html += &format!("<h2 class=\"place\">{link} <span>{folder}</span></h2>{shown}");
        self.passages.push(link);
        if !folded.is_empty() {
            let more = items.len() - best.len();
            self.html += &format!(
                "<details class=\"more\"><summary>{more} more</summary>{folded}</details>"
            );
        }
        Some(items.len())
    }

    /// A line that starts with a file or a page, or with `#Symbol` of the same file.
    fn place(&mut self, line: &str, following: &[&str]) -> Option<String> {
        let view = self.view;
        let (path, length) = match &self.file {
            Some(file) if line.starts_with('#') => (file.clone(), 0),
            _ => leading_file(view, line)?,
        };
        let (mut address, part_length) = part(view, &path, &line[length..]);
        let rows = following
            .iter()
            .filter(|row| **row != "…")
            .map_while(|row| numbered(row));
        if let Address::Lines(..) = address
            && let Some(((number, _), 1..)) = self.words.best(rows)
        {
            address = Address::line(&path, number);
        }
        let (mut label, rest) = line.split_at(length + part_length);
        let title;
        if let Some(file) = view.project.pages.get(&path)
            && part_length == 0
        {
            title = file.title();
            label = title.as_str();

            address = statement_in(view, &path, rest).unwrap_or(address);
        }
        if !self.is_in_list {
            let symbol = PART
                .captures(&line[length..])
                .and_then(|it| it.name("symbol"));
            let (name, within) = match symbol {
                Some(symbol) => (symbol.as_str(), path.as_str()),
                None => (path.name(), path.folder_str()),
            };
            self.passages
                .push(format!("{} {}", view.link(&address, name), quiet(within)));
        }
        let link = view.link(&address, label);
        let rest = prose(view, Some(&path), rest);
        self.file = Some(path);
        Some(match (self.is_in_list, length) {
            (true, _) => format!("<p class=\"item\">{link}{rest}</p>"),
            (false, 0) => format!("<h3>{link}{rest}</h3>"),
            (false, _) => format!("<h2 class=\"place\">{link}<span>{rest}</span></h2>"),
        })
    }

    /// `page: statement`
    fn written(&self, line: &str) -> Option<String> {
        let view = self.view;
        let (path, length) = leading_file(view, line)?;
        let (caveat, words) = line[length..].split_once(": ")?;
        // A timeline has the day beside it.
        let caveat = if caveat.starts_with(", ") { "" } else { caveat };
        let address = statement_in(view, &path, words).unwrap_or(Address::File(path.clone()));
        let link = view.link(&address, &view.project.pages.get(&path)?.title());
        Some(format!(
            "<p class=\"written\">{} <span class=\"from\">{link}{}</span></p>",
            prose(view, None, words),
            escape(caveat)
        ))
    }

    fn item(&self, item: &str) -> String {
        let view = self.view;
        let found = self
            .file
            .as_ref()
            .and_then(|file| statement_in(view, file, item));
        match found {
            Some(address) => format!(
                "{} <span class=\"from\">{}</span>",
                prose(view, None, item),
                view.link(&address, "Open")
            ),
            None => prose(view, None, item),
        }
    }

    fn write_rows(&mut self) {
        let rows = std::mem::take(&mut self.rows);
        let Some(path) = self.file.as_ref().filter(|_| !rows.is_empty()) else {
            return;
        };
        let view = self.view;
        let language = view
            .project
            .source(path.as_str())
            .and_then(|it| it.language());
        let texts: Vec<&str> = rows.iter().map(|(_, text)| *text).collect();
        let lines: Vec<String> = match language {
            Some(_) => {
                let html = listing::highlighted(language, &texts.join("\n"));
                html.split('\n').map(str::to_owned).collect()
            }
            None => texts.iter().map(|text| with_marks(text)).collect(),
        };
        self.html += "<div class=\"listing\">";
        for ((number, _), line) in rows.iter().zip(lines) {
            let href = escape(&Address::line(path, *number).url());
            self.html += &format!("<a class=\"line\" href=\"{href}\"><i>{number}</i>{line}</a>");
        }
        self.html += "</div>";
    }
}

/// Splits `12 text`.
pub fn numbered(line: &str) -> Option<(u32, &str)> {
    let (number, text) = line.split_once(' ').unwrap_or((line, ""));
    Some((number.parse().ok()?, text))
}

/// The longest start of the line that is a file's path or a page's name, which may hold spaces; and its length.
fn leading_file(view: &View, line: &str) -> Option<(RelPath, usize)> {
    let head = &line[..line.floor_char_boundary(400)];
    let ends = head
        .match_indices([':', '#', ' ', ','])
        .map(|(offset, _)| offset);
    let wiki = &view.project.layout.wiki;
    let file = |end: usize| {
        let (name, rest) = line.split_at(end);
        let page = wiki.join(&format!("{name}.md"));
        let page = page.filter(|_| {
            rest.starts_with([':', '#']) || rest.starts_with(" (") || rest.starts_with(", 2")
        });
        let mut paths = RelPath::parse(name).ok().into_iter().chain(page);
        Some((paths.find(|path| view.is_place(path))?, end))
    };
    ends.chain([head.len()]).rev().find_map(file)
}

/// The address of what `text` starts with, as a part of a file; and how long that is.
fn part(view: &View, path: &RelPath, text: &str) -> (Address, usize) {
    let whole = Address::File(path.clone());
    let Some(found) = PART.captures(text) else {
        return (whole, 0);
    };
    let number = |name: &str| found.name(name)?.as_str().parse::<u32>().ok();
    let symbol = || {
        let source = view.project.source(path.as_str())?;
        let named = source.outline()?.named(found.name("symbol")?.as_str());
        Some(Address::of(Symbol::new(source, Definition::main(&named)?)))
    };
    let lines = number("first").map(|first| Lines::new(first, number("last").unwrap_or(first)));
    let address = symbol().or(lines.map(|lines| Address::Lines(path.clone(), lines)));
    (address.unwrap_or(whole), found.get_match().len())
}

/// The statement of a page that `text` quotes, whole or cut short.
pub fn statement_in(view: &View, page: &RelPath, text: &str) -> Option<Address> {
    let file = view.project.pages.get(page)?;
    let start = |words: &str| words.floor_char_boundary(70);
    let excerpt = text.trim_matches([':', ' ', '…']);
    let is_quoted = |words: &str| {
        let words = words.trim_start_matches(CALLOUT);
        let is_excerpt = excerpt.len() > 20 && words.contains(&excerpt[..start(excerpt)]);
        is_excerpt || (!words.is_empty() && text.contains(&words[..start(words)]))
    };
    let quoted = file
        .page
        .statements
        .iter()
        .enumerate()
        .filter(|(_, it)| is_quoted(&it.words));
    // Statements may start alike, so one that is there whole goes first.
    let (index, _) = quoted.max_by_key(|(_, it)| (text.contains(&it.words), it.words.len()))?;
    Some(statement::address(file, index))
}

fn mark(found: &Captures) -> Option<String> {
    let word = found.name("word")?.as_str();
    let class = match word {
        "STALE" => "stale",
        "unchecked" => "unchecked",
        _ => "check",
    };
    let reason = escape(found.name("reason")?.as_str());
    Some(format!(
        "<mark class=\"{class}\"><b>{word}</b> {reason}</mark>"
    ))
}

/// Text in which only the marks are drawn.
pub fn with_marks(text: &str) -> String {
    let mut html = String::new();
    let mut copied_to = 0;
    for found in PIECE.captures_iter(text) {
        if let Some(mark) = mark(&found) {
            html += &escape(&text[copied_to..found.get_match().start()]);
            html += &mark;
            copied_to = found.get_match().end();
        }
    }
    html + &escape(&text[copied_to..])
}

/// Text in which the marks are drawn, and each place is a link. `file` is the one that it starts to speak of.
fn prose(view: &View, file: Option<&RelPath>, text: &str) -> String {
    let mut file = file.cloned();
    let mut html = String::new();
    let mut copied_to = 0;
    let mut searched_to = 0;
    // After `a.py:3`, a bare `, 8` is another line of that file.
    let mut listed: Option<RelPath> = None;
    while let Some(found) = PIECE.captures_at(text, searched_to) {
        let mut span = found.get_match().range();
        let piece = if let Some(id) = found.name("commit") {
            Some(view.link(&Address::Named(text[span.clone()].to_owned()), id.as_str()))
        } else if found.name("guess").is_some() {
            Some("<b class=\"badge guess\">guess, by name</b>".to_owned())
        } else if let Some(code) = found.name("code") {
            Some(format!("<code>{}</code>", escape(code.as_str())))
        } else if found.name("symbol").is_some() {
            let place = file
                .as_ref()
                .map(|file| part(view, file, &text[span.start..]));
            let place = place.filter(|(address, _)| !matches!(address, Address::File(_)));
            place.map(|(address, length)| {
                span.end = span.start + length;
                view.link(&address, &text[span.start + 1..span.end])
            })
        } else if let Some(line) = found.name("line") {
            let is_number = text[span.end..]
                .chars()
                .next()
                .is_none_or(|c| c == ',' || c == ' ');
            let place = listed
                .as_ref()
                .zip(line.as_str().parse().ok())
                .filter(|_| is_number);
            place.map(|(path, number)| {
                format!(
                    ", {}",
                    view.link(&Address::line(path, number), line.as_str())
                )
            })
        } else if let Some(name) = found.name("path") {
            let path = RelPath::parse(name.as_str())
                .ok()
                .filter(|path| view.is_place(path));
            path.map(|path| {
                let (address, length) = part(view, &path, &text[span.end..]);
                span.end += length;
                file = Some(path.clone());
                listed = matches!(address, Address::Lines(..)).then_some(path);
                view.link(&address, &text[span.clone()])
            })
        } else {
            mark(&found)
        };
        if let Some(piece) = piece {
            html += &escape(&text[copied_to..span.start]);
            html += &piece;
            copied_to = span.end;
        }
        searched_to = span.end;
    }
    html + &escape(&text[copied_to..])
}
