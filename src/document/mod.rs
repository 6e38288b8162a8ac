//! Documents of any format, read as markdown. A new format is a file here and a line in `FORMATS`.

mod csv;
mod html;
mod notebook;
mod office;
mod pdf;
mod subtitles;
mod text;

use std::cell::LazyCell;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::base::text::{clip, one_line};
use crate::base::{Lines, RelPath, encoding, limits, secrets, tokens};
use crate::page::{markup, sentences};

/// What one digest task shows.
const PART_TOKENS: usize = 1_500;
/// Longer lines are broken, so that any answer can show a whole one.
const LONGEST_LINE: usize = 1_000;
pub const NEEDS_TRANSCRIPTION: &str =
    "a recording, which needs transcription: set WIKIC_TRANSCRIBE_MODEL, and run ingest generate";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub title: Option<String>,
    pub author: Option<String>,
    /// `YYYY-MM-DD`.
    pub date: Option<String>,
    pub markdown: String,
    /// Where each page, slide, sheet or turn of speech starts, by its line in `markdown`: `p. 3`, `Ana, 00:12:05`.
    pub places: Vec<(u32, String)>,
    /// The stretches that are digested one at a time.
    pub parts: Vec<Lines>,
    /// What could not be read of it.
    pub gap: Option<String>,
}

/// A document as its format's reader leaves it.
#[derive(Default)]
struct Draft {
    title: Option<String>,
    author: Option<String>,
    date: Option<String>,
    /// Its text in order, each piece with the place that it starts.
    pieces: Vec<(Option<String>, String)>,
    gap: Option<String>,
}

impl Draft {
    fn of(markdown: String) -> Self {
        Self {
            pieces: vec![(None, markdown)],
            ..Self::default()
        }
    }
}

/// A format is known by its content first, and by its extension second.
enum Reader {
    /// Tells the format by its first bytes, and reads it given the extension.
    Binary(fn(&[u8]) -> bool, fn(&[u8], &str) -> Result<Draft>),
    /// Reads the text if it is of its format.
    Text(fn(&str, &str) -> Option<Result<Draft>>),
}

/// In the order in which they are tried.
const FORMATS: &[(&[&str], Reader)] = &[
    (&["pdf"], Reader::Binary(pdf::is_one, pdf::read)),
    (
        &["docx", "pptx", "xlsx", "epub"],
        Reader::Binary(office::is_one, office::read),
    ),
    (&["vtt", "srt"], Reader::Text(subtitles::read)),
    (&["ipynb"], Reader::Text(notebook::read)),
    (&["html", "htm", "xhtml"], Reader::Text(html::read)),
    (&["csv", "tsv"], Reader::Text(csv::read)),
    (
        &["md", "markdown", "txt", "text", "rst", "org"],
        Reader::Text(text::read),
    ),
];
const RECORDINGS: &[&str] = &["mp3", "m4a", "wav", "ogg", "flac", "mp4", "webm"];

fn is_binary_format(bytes: &[u8]) -> bool {
    FORMATS
        .iter()
        .any(|(_, reader)| matches!(reader, Reader::Binary(is_one, _) if is_one(bytes)))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Nature {
    Text,
    /// It is parsed in a child process: a binary format, or HTML.
    Risky,
    Recording,
    /// An image, or anything else that holds no text.
    Other,
}

pub fn nature(bytes: &[u8]) -> Nature {
    use infer::MatcherType::{Audio, Video};
    let is_text = || {
        std::str::from_utf8(&bytes[..bytes.len().min(4_096)])
            .map_or_else(|it| it.error_len().is_none(), |it| !it.contains('\0'))
    };
    match infer::get(bytes) {
        _ if is_binary_format(bytes) => Nature::Risky,
        Some(kind) if matches!(kind.matcher_type(), Audio | Video) && !is_text() => {
            Nature::Recording
        }
        _ => encoding::decode(&bytes[..bytes.len().min(8_192)]).map_or(Nature::Other, |head| {
            if html::is_one(&head, "") {
                Nature::Risky
            } else {
                Nature::Text
            }
        }),
    }
}

/// Whether a file of this name is meant as a document.
pub fn has_document_name(path: &RelPath) -> bool {
    let extension = path.extension().to_ascii_lowercase();
    let mut known = FORMATS
        .iter()
        .flat_map(|(extensions, _)| *extensions)
        .chain(RECORDINGS);
    known.any(|it| *it == extension) || office::has_extension(&extension)
}

/// What people call a document of this name.
pub fn kind_in_words(path: &RelPath) -> &'static str {
    match path.extension().to_ascii_lowercase().as_str() {
        "xlsx" | "xls" | "ods" | "csv" | "tsv" => "spreadsheet",
        "pptx" | "ppt" | "odp" => "slides presentation deck",
        "vtt" | "srt" => "transcript subtitles",
        "ipynb" => "notebook",
        _ => "",
    }
}

/// Fails with the cause and the remedy.
pub fn convert(path: &RelPath, bytes: &[u8]) -> Result<Document> {
    let extension = path.extension().to_ascii_lowercase();
    let text = LazyCell::new(|| encoding::decode(bytes));
    let draft = FORMATS.iter().find_map(|(_, reader)| match reader {
        Reader::Binary(is_one, read) => is_one(bytes).then(|| read(bytes, &extension)),
        Reader::Text(read) => read(text.as_ref()?, &extension),
    });
    let draft = draft
        .with_context(|| format!("it is broken, or not a {extension} file: export it again"))??;
    let document = Document::of(draft, path);
    ensure!(
        document.markdown.len() <= limits::DOCUMENT_TEXT_BYTES,
        "its text is over the limit of {} MiB: split it",
        limits::DOCUMENT_TEXT_BYTES >> 20
    );

    ensure!(
        document.markdown.contains(char::is_alphanumeric),
        "it holds no text: {}",
        if is_binary_format(bytes) {
            "if it is a scan, run OCR on it first"
        } else {
            "export it again"
        }
    );
    Ok(document)
}

/// The first `YYYY-MM-DD` in `text`.
pub fn date_in(text: &str) -> Option<String> {
    text.char_indices()
        .take(200)
        .filter_map(|(at, _)| text.get(at..at + 10))
        .find(|it| {
            it.as_bytes()[4] == b'-'
                && it.as_bytes()[7] == b'-'
                && it.parse::<jiff::civil::Date>().is_ok()
        })
        .map(str::to_owned)
}

impl Document {
    fn of(draft: Draft, path: &RelPath) -> Self {
        let (mut document, mut number, mut spent) = (
            Self {
                gap: draft.gap,
                ..Self::default()
            },
            0,
            0,
        );
        let count = draft.pieces.len();
        for (place, text) in draft.pieces {
            document.places.extend(
                place.map(|place| (number + 1, clip(&one_line(&secrets::mask(&place)), 60))),
            );
            for line in secrets::mask(&text)
                .trim_end()
                .lines()
                .flat_map(broken)
                .chain((count > 1).then_some(""))
            {
                document.markdown.extend([line, "\n"]);
                number += 1;
                let cost = tokens::estimate(line) + 1;
                let is_full = spent + cost > PART_TOKENS
                    || (spent > PART_TOKENS * 2 / 3 && line.starts_with('#'));
                match document
                    .parts
                    .last_mut()
                    .filter(|_| !is_full || line.is_empty())
                {
                    Some(part) => (part.last, spent) = (number, spent + cost),
                    None => {
                        document.parts.push(Lines::one(number));
                        spent = cost;
                    }
                }
            }
        }
        let code = markup::code_blocks(&document.markdown);
        let top = (1..=20).zip(document.markdown.lines());
        let mut prose = top
            .filter(|(at, _)| !code.iter().any(|it| it.contains(*at)))
            .map(|(_, line)| line);
        let first_heading = prose.find_map(|line| line.strip_prefix("# "));
        let is_chapter = |heading: &&str| {
            ["1 ", "1. "]
                .iter()
                .any(|number| heading.starts_with(number))
        };
        let heading = || {
            first_heading
                .filter(|it| !is_chapter(it))
                .map(str::to_owned)
        };
        document.title = draft
            .title
            .filter(|it| !it.trim().is_empty())
            .or_else(heading)
            .map(|it| clip(&one_line(&secrets::mask(&it)), 120));
        document.author = draft
            .author
            .map(|it| clip(&one_line(&secrets::mask(&it)), 60));
        document.date = date_in(path.name()).or(draft.date);
        document
    }

    /// Where each page, slide, sheet or cell starts. Not a turn of speech, whose text has its speaker and time.
    pub fn divisions(&self) -> impl Iterator<Item = (u32, &str)> {
        self.places
            .iter()
            .filter(|(_, place)| is_division(place))
            .map(|(line, place)| (*line, place.as_str()))
    }

    /// The one of those that starts on `line`.
    pub fn division_at(&self, line: u32) -> Option<&str> {
        let (_, place) = &self.places[self
            .places
            .binary_search_by_key(&line, |(start, _)| *start)
            .ok()?];
        is_division(place).then_some(place)
    }

    /// The lines of a page, a slide, a sheet or a cell, by the name that `place` gives.
    pub fn division(&self, name: &str) -> Option<Lines> {
        let mut rest = self
            .divisions()
            .skip_while(|(_, place)| !place.eq_ignore_ascii_case(name));
        let first = rest.next()?.0;
        Some(Lines::new(
            first,
            rest.next()
                .map_or(self.markdown.lines().count() as u32, |(next, _)| next - 1)
                .max(first),
        ))
    }

    /// The page, slide or speaker to name when citing `line`.
    pub fn place(&self, line: u32) -> Option<&str> {
        let after = self.places.partition_point(|(start, _)| *start <= line);
        self.places
            .get(after.checked_sub(1)?)
            .map(|(_, place)| place.as_str())
    }
}

/// A turn of speech has a time.
fn is_division(place: &str) -> bool {
    !place.contains(':')
}

/// A line in pieces of a readable length, cut between sentences where it has any.
fn broken(mut line: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while line.len() > LONGEST_LINE {
        let head = &line[..line.floor_char_boundary(LONGEST_LINE)];
        let end = sentences(head)
            .last()
            .map(|it| it.start)
            .filter(|&at| at > 0)
            .or_else(|| head.rfind(' ').filter(|&at| at > 0))
            .unwrap_or(head.len());
        pieces.push(line[..end].trim_end());
        line = line[end..].trim_start();
    }
    pieces.push(line);
    pieces
}

/// Rows as a markdown table, of which the first is the header.
fn table(rows: &[Vec<String>]) -> String {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let line = |row: &[String]| {
        format!(
            "|{}\n",
            row.iter()
                .map(|cell| format!(" {} |", one_line(cell).replace('|', "\\|")))
                .collect::<String>()
        )
    };
    let Some((header, body)) = rows.split_first() else {
        return String::new();
    };
    let header: Vec<String> = header
        .iter()
        .cloned()
        .chain(std::iter::repeat(String::new()))
        .take(width)
        .collect();
    [line(&header), line(&vec!["---".to_owned(); width])]
        .into_iter()
        .chain(body.iter().map(|row| line(row)))
        .collect()
}
