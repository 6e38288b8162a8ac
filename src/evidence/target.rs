//! What a footnote names, and how a footnote is written.

use std::fmt;

use anyhow::{Result, ensure};

use super::Record;
use crate::base::text::one_line;
use crate::base::{Lines, RelPath};
use crate::page::markup;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Source {
        path: RelPath,
        part: Part,
        quote: Option<String>,
    },
    Commit(String),
    User,
    Web(String),
    /// An ordinary footnote, in anyone's words.
    Note(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    Symbol(String),
    Lines(Lines),
}

/// The content of a footnote.
#[derive(Clone, Debug, PartialEq)]
pub struct Citation {
    pub target: Target,
    /// A commit's date and subject, or the day on which the user said it.
    pub remark: Option<String>,
    pub record: Option<Record>,
    /// What someone typed after the quote or the record.
    pub aside: Option<String>,
}

impl Target {
    /// Reads what a writer typed. It fails only for a path that leaves the root.
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        let first_word = typed
            .split(' ')
            .next()
            .unwrap_or_default()
            .trim_matches(['<', '>', '`']);
        let is_user = first_word
            .trim_end_matches([',', ':', '.'])
            .eq_ignore_ascii_case("user");
        if is_user && first_word.len() > "user".len() {
            return Ok(Self::User);
        } else if let Some(commit) = first_word.strip_prefix("git:") {
            return Ok(Self::Commit(commit.to_owned()));
        } else if first_word.starts_with("http://") || first_word.starts_with("https://") {
            return Ok(Self::Web(typed.to_owned()));
        }
        let opening = [" \"", " “"]
            .iter()
            .filter_map(|mark| Some((typed.find(mark)?, mark.len())))
            .min();
        let (address, quote) = match opening
            .zip(typed.rfind(['"', '”']))
            .filter(|((start, length), end)| start + length <= *end)
        {
            Some(((start, length), end)) => {
                (&typed[..start], Some(one_line(&typed[start + length..end])))
            }
            None => (typed, None),
        };
        let address = address
            .trim()
            .trim_end_matches([',', ':'])
            .trim_matches('`');
        let (file, part) = split_address(address);
        let has_extension = file.rsplit_once('.').is_some_and(|(_, end)| {
            (1..=10).contains(&end.len()) && end.bytes().all(|byte| byte.is_ascii_alphanumeric())
        });
        if is_user && !has_extension {
            return Ok(Self::User);
        } else if file.is_empty()
            || file.starts_with('[')
            || file.contains("://")
            || (file.contains(' ') && !has_extension)
        {
            return Ok(Self::Note(typed.to_owned()));
        }
        ensure!(
            quote.as_deref() != Some(""),
            "the quote in `{typed}` is empty: quote some words of the source"
        );
        Ok(Self::Source {
            path: RelPath::parse(file)?,
            part,
            quote,
        })
    }

    pub fn path(&self) -> Option<&RelPath> {
        if let Self::Source { path, .. } = self {
            Some(path)
        } else {
            None
        }
    }

    pub fn symbol(&self) -> Option<&str> {
        if let Self::Source {
            part: Part::Symbol(symbol),
            ..
        } = self
        {
            Some(symbol)
        } else {
            None
        }
    }

    /// Without the quote.
    pub fn address(&self) -> String {
        match self {
            Self::Source {
                path,
                part: Part::Whole,
                ..
            } => path.to_string(),
            Self::Source {
                path,
                part: Part::Symbol(symbol),
                ..
            } => format!("{path}#{symbol}"),
            Self::Source {
                path,
                part: Part::Lines(lines),
                ..
            } if lines.count() == 1 => {
                format!("{path}#L{}", lines.first)
            }
            Self::Source {
                path,
                part: Part::Lines(lines),
                ..
            } => format!("{path}#L{}-L{}", lines.first, lines.last),
            Self::Commit(commit) => format!("git:{commit}"),
            Self::User => "user".to_owned(),
            Self::Web(text) | Self::Note(text) => text.clone(),
        }
    }
}

/// `path#Symbol`, `path#L3-L9` or `path:3-9`.
fn split_address(address: &str) -> (&str, Part) {
    let lines = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let number = |text: &str| text.trim_start_matches('L').parse().ok();
        Some(Lines {
            first: number(first)?,
            last: number(last)?,
        })
    };
    // A folder or a file may have a `#` in its name.
    let is_part = |(file, part): &(&str, &str)| {
        !part.contains(['/', ' '])
            && (file.contains('.') || !part.contains('.') || !file.ends_with(['C', 'F']))
    };
    match address.rsplit_once('#').filter(is_part) {
        Some((file, "")) => (file, Part::Whole),
        Some((file, part)) => {
            let file = file.strip_suffix('#').unwrap_or(file);
            let private = if address[..address.len() - part.len()].ends_with(".#") {
                file.rsplit_once('#')
            } else {
                None
            };
            match (private, lines(part).filter(|_| part.starts_with('L'))) {
                (Some((file, owner)), _) => (file, Part::Symbol(format!("{owner}#{part}"))),
                (_, Some(lines)) => (file, Part::Lines(lines)),
                _ => (
                    file,
                    Part::Symbol(
                        if part.contains("operator") {
                            part
                        } else {
                            part.trim_end_matches("()")
                        }
                        .replace("::", "."),
                    ),
                ),
            }
        }
        None => address
            .rsplit_once(':')
            .and_then(|(file, part)| Some((file, Part::Lines(lines(part)?))))
            .unwrap_or((address, Part::Whole)),
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source {
                quote: Some(quote), ..
            } => write!(f, "{} \"{quote}\"", self.address()),
            _ => f.write_str(&self.address()),
        }
    }
}

impl Citation {
    /// Reads a footnote's content, as saved or as typed.
    pub fn parse(content: &str) -> Result<Self> {
        let (visible, record) = Record::split(content);
        let linked = visible.strip_prefix('[').and_then(|rest| {
            let (label, rest) = rest
                .match_indices("](")
                .find(|(at, _)| !rest[..*at].ends_with('\\'))
                .map(|(at, _)| (&rest[..at], &rest[at + 2..]))?;
            let (address, rest) = rest.split_once(')')?;
            let is_citation =
                !address.contains("://") && (record.is_some() || label.contains(['/', '.', '#']));
            is_citation.then(|| markup::unescape(&format!("{label}{rest}")))
        });
        let target = Target::parse(linked.as_deref().unwrap_or(visible))?;
        let remark = visible
            .split_once(" (")
            .and_then(|(_, rest)| rest.strip_suffix(')'))
            .filter(|_| matches!(target, Target::Commit(_) | Target::User));
        let after_quote = visible
            .rsplit_once(['"', '”'])
            .filter(|_| matches!(target, Target::Source { quote: Some(_), .. }));
        let after_record = content.rsplit_once(" -->").filter(|_| record.is_some());
        let aside = [after_quote, after_record]
            .into_iter()
            .flatten()
            .map(|(_, it)| it.trim())
            .find(|it| it.contains(char::is_alphanumeric));
        Ok(Self {
            remark: remark.map(markup::unescape),
            aside: aside.map(str::to_owned),
            target,
            record,
        })
    }

    /// Like `parse`, for a footnote that is already in a page: what cannot be a target is a note.
    pub fn read(content: &str) -> Self {
        Self::parse(content).unwrap_or_else(|_| Self {
            target: Target::Note(Record::split(content).0.to_owned()),
            remark: None,
            record: None,
            aside: None,
        })
    }

    /// The content of the footnote in the page `page`.
    pub fn saved(&self, page: &RelPath) -> String {
        let visible = match &self.target {
            Target::Source { path, quote, .. } => {
                let quote = quote
                    .as_ref()
                    .map(|quote| format!(" \"{}\"", markup::escape(quote)))
                    .unwrap_or_default();
                format!(
                    "[{}]({}){quote}",
                    markup::escape(&self.target.address()),
                    markup::address(page, path)
                )
            }
            Target::Commit(_) | Target::User => markup::escape(&self.shown()),
            _ => self.shown(),
        };
        self.record
            .as_ref()
            .map_or(visible.clone(), |record| format!("{visible} {record}"))
            + &self
                .aside
                .as_ref()
                .map(|it| format!(" {it}"))
                .unwrap_or_default()
    }

    /// As a writer would type it.
    pub fn shown(&self) -> String {
        self.remark.as_ref().map_or_else(
            || self.target.to_string(),
            |remark| format!("{} ({remark})", self.target),
        )
    }
}
