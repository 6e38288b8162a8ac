//! What a footnote remembers of its statement and its evidence. `docs/citations.md` defines the format, which is
//! promised for good: fields may be added, and a field that is not known is skipped.

use std::fmt;

use crate::base::Digest;

const OPENING: &str = "<!-- wikic:1 ";
const CLOSING: &str = " -->";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub words: String,
    pub evidence: String,
    /// The constants that the evidence reads, and the methods that the statement names: each name, then its value.
    pub parts: Vec<(String, String)>,
    /// The type hints, if the statement names a type in them.
    pub hints: Option<String>,
    /// The file's bytes, by which it is known under another name.
    pub file: Option<String>,
    /// How many tokens or words a range of lines held.
    pub length: Option<usize>,
    /// The token or word before those, and the one after.
    pub neighbours: Option<[String; 2]>,
    /// In how many like statements or sentences the quote stood, if in several.
    pub copies: Option<usize>,
    pub had_twin: bool,
    /// Its writer replaced a stale statement without having been shown the change.
    pub is_unseen: bool,
}

impl Record {
    pub fn hash_words(words: &str) -> String {
        Digest::of(words.replace(" .", ".")).short(8)
    }

    /// For a statement whose evidence cannot be recorded, or was not seen.
    pub fn of_words(words: &str) -> Self {
        Self {
            words: Self::hash_words(words),
            evidence: "0".into(),
            ..Self::default()
        }
    }

    pub fn has_evidence(&self) -> bool {
        self.evidence != "0"
    }

    /// A footnote's visible content, and its record. One of a later version is hidden, and not read.
    pub fn split(content: &str) -> (&str, Option<Self>) {
        let Some(start) = content
            .rfind("<!-- wikic:")
            .filter(|&at| !content[..at].ends_with('\\'))
        else {
            return (content.trim(), None);
        };
        let fields = content[start..]
            .strip_prefix(OPENING)
            .and_then(|rest| rest.split_once(CLOSING));
        (
            content[..start].trim(),
            fields.and_then(|(fields, _)| Self::parse(fields)),
        )
    }

    fn parse(fields: &str) -> Option<Self> {
        let mut fields = fields.split('.');
        let mut record = Self {
            words: fields.next()?.to_owned(),
            evidence: fields.next()?.to_owned(),
            ..Self::default()
        };
        for field in fields {
            match field.split_at_checked(1)? {
                ("p", part) => record.parts.push(
                    part.split_at_checked(4)
                        .map(|(name, value)| (name.to_owned(), value.to_owned()))?,
                ),
                ("h", hints) => record.hints = Some(hints.to_owned()),
                ("s", file) => record.file = Some(file.to_owned()),
                ("n", length) => record.length = Some(length.parse().ok()?),
                ("b", both) => {
                    record.neighbours = both
                        .split_at_checked(3)
                        .map(|(a, b)| [a.to_owned(), b.to_owned()])
                }
                ("c", copies) => record.copies = Some(copies.parse().ok()?),
                ("t", _) => record.had_twin = true,
                ("u", _) => record.is_unseen = true,
                _ => {}
            }
        }
        Some(record)
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{OPENING}{}.{}", self.words, self.evidence)?;
        self.parts
            .iter()
            .try_for_each(|(name, value)| write!(f, ".p{name}{value}"))?;
        self.hints
            .iter()
            .try_for_each(|hints| write!(f, ".h{hints}"))?;
        self.file
            .iter()
            .try_for_each(|file| write!(f, ".s{file}"))?;
        self.length
            .iter()
            .try_for_each(|length| write!(f, ".n{length}"))?;
        self.neighbours
            .iter()
            .try_for_each(|[before, after]| write!(f, ".b{before}{after}"))?;
        self.copies
            .iter()
            .try_for_each(|copies| write!(f, ".c{copies}"))?;
        write!(
            f,
            "{}{}{CLOSING}",
            if self.had_twin { ".t" } else { "" },
            if self.is_unseen { ".u" } else { "" }
        )
    }
}
