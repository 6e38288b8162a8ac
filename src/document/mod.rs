//! Documents of any format, read as markdown. A new format is a file here and an entry in
//! `FORMATS`.

pub mod archive;
mod csv;
mod dating;
mod draft;
mod html;
mod html_tables;
mod mail;
mod notebook;
mod office;
mod part_size;
mod pdf;
mod picture;
mod raised;
pub mod slack;
mod subtitles;
mod text;

use std::cell::LazyCell;

use anyhow::{Result, bail, ensure};
use infer::MatcherType;
use serde::{Deserialize, Serialize};

use crate::base::text::has_words;
use crate::base::{Digest, Lines, PackedText, RelPath, dates, encoding, limits, secret_names};
use archive::Allowance;
use dating::Clues;
use draft::{Draft, Segment};

pub const NEEDS_TRANSCRIPTION: &str =
    "a recording, which needs transcription: set WIKIC_TRANSCRIBE_MODEL, and run ingest generate";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub title: Option<String>,
    pub author: Option<String>,
    /// `YYYY-MM-DD`.
    pub date: Option<String>,
    /// The other day that its date may mean, where day and month could be swapped.
    pub swapped_date: Option<String>,
    /// The entries of running notes or of a mailbox, in order, each with its own day.
    pub dated_sections: Vec<(Lines, String)>,
    pub markdown: PackedText,
    /// The line of `markdown` on which each page, slide, sheet, cell or turn of speech starts, and
    /// its name: `p. 3`, or `Ana, 00:12:05`.
    pub places: Vec<(u32, String)>,
    /// The line ranges that are digested one at a time. A picture has none.
    pub parts: Vec<Lines>,
    /// For each part, the hash of its lines.
    pub part_digests: Vec<Digest>,
    /// The tables that are too long to be read through. Each lies within one part.
    pub big_tables: Vec<Lines>,
    /// Whether `markdown` is the file's own text, rather than a converter's.
    pub is_verbatim: bool,
    /// A warning about content that could not be read, such as scanned pages.
    pub gap: Option<String>,
}

/// A file to read, which may lie in an archive or be attached to a mail.
struct Input<'a> {
    bytes: &'a [u8],
    /// In lower case.
    extension: &'a str,
    /// How many files it lies within.
    depth: usize,
    allowance: &'a Allowance,
}

struct Format {
    extensions: &'static [&'static str],
    reader: Reader,
}

/// A format is recognised by its content first, and by its extension second.
enum Reader {
    Binary {
        has_signature: fn(bytes: &[u8], extension: &str) -> bool,
        read: fn(&Input) -> Result<Draft>,
    },
    /// Returns `None` if the text is in another format.
    Text(fn(text: &str, extension: &str) -> Option<Result<Draft>>),
}

/// In the order in which they are tried.
const FORMATS: &[Format] = &[
    Format {
        extensions: &["pdf"],
        reader: Reader::Binary {
            has_signature: pdf::has_signature,
            read: pdf::read,
        },
    },
    Format {
        extensions: &["msg"],
        reader: Reader::Binary {
            has_signature: mail::outlook::has_signature,
            read: mail::outlook::read,
        },
    },
    Format {
        extensions: &["eml", "mbox", "mbx"],
        reader: Reader::Binary {
            has_signature: mail::mime::has_signature,
            read: mail::mime::read,
        },
    },
    Format {
        extensions: &["zip"],
        reader: Reader::Binary {
            has_signature: archive::has_signature,
            read: archive::read,
        },
    },
    Format {
        extensions: picture::EXTENSIONS,
        reader: Reader::Binary {
            has_signature: picture::has_signature,
            read: picture::read,
        },
    },
    Format {
        extensions: &["docx", "pptx", "xlsx", "epub"],
        reader: Reader::Binary {
            has_signature: office::has_signature,
            read: office::read,
        },
    },
    Format {
        extensions: &["vtt", "srt"],
        reader: Reader::Text(subtitles::read),
    },
    Format {
        extensions: &["ipynb"],
        reader: Reader::Text(notebook::read),
    },
    Format {
        // Few JSON files are documents: see `slack::is_day_file`.
        extensions: &[],
        reader: Reader::Text(slack::read),
    },
    Format {
        extensions: &["html", "htm", "xhtml"],
        reader: Reader::Text(html::read),
    },
    Format {
        extensions: &["csv", "tsv"],
        reader: Reader::Text(csv::read),
    },
    Format {
        extensions: &["md", "markdown", "txt", "text", "rst", "org"],
        reader: Reader::Text(text::read),
    },
];

const RECORDING_EXTENSIONS: &[&str] = &["mp3", "m4a", "wav", "ogg", "flac", "mp4", "webm"];

/// What a file's content is, whatever its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Nature {
    /// Text, or a picture, which is not parsed.
    Safe,
    /// A binary format, HTML or mail. Their parsers may crash or hang, so they run in a child process.
    Risky,
    Recording,
    /// Anything else, which holds no text.
    Other,
}

pub fn nature(bytes: &[u8], extension: &str) -> Nature {
    if picture::has_signature(bytes, extension) {
        return Nature::Safe;
    }
    // To tell an archive or an Outlook message from an Office file takes a parser already, so their first bytes must do.
    if office::has_signature(bytes, extension) || is_binary_format(bytes, extension) {
        return Nature::Risky;
    }
    if is_recording(bytes) {
        return Nature::Recording;
    }
    match encoding::decode(&bytes[..bytes.len().min(8_192)]) {
        Some(head) if extension.contains("htm") || html::is_html(&head, "") => Nature::Risky,
        Some(_) => Nature::Safe,
        None => Nature::Other,
    }
}

fn is_binary_format(bytes: &[u8], extension: &str) -> bool {
    FORMATS.iter().any(|format| match format.reader {
        Reader::Binary { has_signature, .. } => has_signature(bytes, extension),
        Reader::Text(_) => false,
    })
}

fn is_recording(bytes: &[u8]) -> bool {
    let has_media_signature = infer::get(bytes)
        .is_some_and(|kind| matches!(kind.matcher_type(), MatcherType::Audio | MatcherType::Video));
    // Text can start with such a signature by chance: an MP3's is `ID3`.
    has_media_signature && !starts_as_utf8_text(bytes)
}

fn starts_as_utf8_text(bytes: &[u8]) -> bool {
    match std::str::from_utf8(&bytes[..bytes.len().min(4_096)]) {
        Ok(head) => !head.contains('\0'),
        // The sample may end in the middle of a character.
        Err(error) => error.error_len().is_none(),
    }
}

/// Whether the extension is that of a document or a recording.
pub fn has_document_name(path: &RelPath) -> bool {
    let extension = path.extension().to_ascii_lowercase();
    let extension = extension.as_str();
    FORMATS
        .iter()
        .any(|format| format.extensions.contains(&extension))
        || RECORDING_EXTENSIONS.contains(&extension)
        || office::has_extension(extension)
        || slack::is_day_file(path)
}

/// Words that a search may use for a document of this format.
pub fn kind_in_words(path: &RelPath) -> &'static str {
    match path.extension().to_ascii_lowercase().as_str() {
        "xlsx" | "xls" | "ods" | "csv" | "tsv" => "spreadsheet",
        "pptx" | "ppt" | "odp" => "slides presentation deck",
        "vtt" | "srt" => "transcript subtitles",
        "ipynb" => "notebook",
        "eml" | "msg" | "mbox" => "mail email",
        _ => "",
    }
}

/// Converts a file to markdown. An error gives the cause and the remedy.
pub fn convert(path: &RelPath, bytes: &[u8]) -> Result<Document> {
    convert_within(path, bytes, 0, &Allowance::default())
}

/// A hash of all that the outcome of `convert` depends on.
pub fn conversion_key(path: &RelPath, bytes: &[u8]) -> Digest {
    let folders_date = format!(
        "{:?}",
        dates::first(path.folder_str()).map(|it| (it.day, it.swapped))
    );
    Digest::of_parts([path.name().as_bytes(), folders_date.as_bytes(), bytes])
}

fn convert_within(
    path: &RelPath,
    bytes: &[u8],
    depth: usize,
    allowance: &Allowance,
) -> Result<Document> {
    let extension = &path.extension().to_ascii_lowercase();
    let input = Input {
        bytes,
        extension,
        depth,
        allowance,
    };
    let document = read(&input)?.finish(path);
    ensure!(
        document.markdown.len() <= limits::DOCUMENT_TEXT_BYTES,
        "its text is over the limit of {} MiB: split it",
        limits::DOCUMENT_TEXT_BYTES >> 20
    );
    if !has_words(&document.markdown) {
        if is_binary_format(bytes, extension) {
            bail!("it holds no text: if it is a scan, run OCR on it first");
        }
        bail!("it holds no text: export it again");
    }
    Ok(document)
}

impl Input<'_> {
    /// Converts a file that lies within this one.
    fn read_inner(&self, name: &str, bytes: &[u8]) -> Result<Document> {
        ensure!(
            self.depth < limits::NESTING,
            "it lies within over {} other files, which is the limit",
            limits::NESTING
        );
        let path = RelPath::root().child(name);
        // Keys and settings are no documents here either.
        ensure!(
            has_document_name(&path),
            "it is not in a format of documents"
        );
        ensure!(
            !secret_names::may_hold_keys(&path),
            "by its name it may hold secrets. If it does not, put it among the documents by itself"
        );
        convert_within(&path, bytes, self.depth + 1, self.allowance)
    }
}

/// Reads a file in the first format that recognises it.
fn read(input: &Input) -> Result<Draft> {
    let Input {
        bytes, extension, ..
    } = *input;
    let decoded = LazyCell::new(|| encoding::decode(bytes));
    for format in FORMATS {
        match format.reader {
            Reader::Binary {
                has_signature,
                read,
            } => {
                if has_signature(bytes, extension) {
                    return read(input);
                }
            }
            Reader::Text(read) => {
                if let Some(text) = decoded.as_deref()
                    && let Some(draft) = read(text, extension)
                {
                    return draft;
                }
            }
        }
    }
    bail!("it is broken, or not a {extension} file: export it again")
}

impl Document {
    /// The day on which `line` was written: its entry's, or else the document's.
    pub fn date_at(&self, line: u32) -> Option<&str> {
        let sections = &self.dated_sections;
        let started = sections.partition_point(|(lines, _)| lines.first <= line);
        match sections[..started].last() {
            Some((lines, day)) if lines.contains(line) => Some(day),
            _ => self.date.as_deref(),
        }
    }

    /// The big table that ends `part`.
    pub fn big_table_in(&self, part: Lines) -> Option<Lines> {
        let mut tables = self.big_tables.iter().copied();
        tables.find(|table| part.overlaps(*table))
    }

    /// The date for a reader, with a note if it is in doubt.
    pub fn date_with_note(&self) -> Option<String> {
        let date = self.date.as_ref()?;
        Some(match &self.swapped_date {
            Some(other) => format!(
                "{date}, or {other} if its month comes first: `add` it with `date` to say which"
            ),
            None => date.clone(),
        })
    }

    /// The first line and the name of each page, slide, sheet or cell. Turns of speech are left
    /// out, because the markdown already shows their speakers and times.
    pub fn divisions(&self) -> impl Iterator<Item = (u32, &str)> {
        self.places
            .iter()
            .filter(|(_, place)| is_division(place))
            .map(|(line, place)| (*line, place.as_str()))
    }

    /// The name of the division that starts on `line`.
    pub fn division_at(&self, line: u32) -> Option<&str> {
        let index = self
            .places
            .binary_search_by_key(&line, |(start, _)| *start)
            .ok()?;
        let (_, place) = &self.places[index];
        if is_division(place) {
            Some(place)
        } else {
            None
        }
    }

    /// The lines of the division with this name, such as `slide 4`.
    pub fn division(&self, name: &str) -> Option<Lines> {
        let mut divisions = self
            .divisions()
            .skip_while(|(_, place)| !place.eq_ignore_ascii_case(name));
        let (first, _) = divisions.next()?;
        // An attached file goes on with its own pages: `budget.pdf p. 2`.
        let is_within = |place: &str| name.contains('.') && place.starts_with(&format!("{name} "));
        let last = match divisions.find(|(_, place)| !is_within(place)) {
            Some((next_start, _)) => next_start - 1,
            None => self.markdown.lines().count() as u32,
        };
        Some(Lines::new(first, last))
    }

    /// The page, slide or speaker to name when citing `line`.
    pub fn place(&self, line: u32) -> Option<&str> {
        let started = self.places.partition_point(|(start, _)| *start <= line);
        let (_, place) = self.places[..started].last()?;
        Some(place)
    }
}

/// Only a turn of speech has a colon in its name, as part of its time.
fn is_division(place: &str) -> bool {
    !place.contains(':')
}
