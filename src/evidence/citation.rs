//! Reads and writes the content of a footnote.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Record, Target};
use crate::base::RelPath;
use crate::page::markup;

/// The content of a footnote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Citation {
    pub target: Target,
    /// Shown in brackets: a commit's date and subject, or the day on which the user said it.
    pub remark: Option<String>,
    pub record: Option<Record>,
    /// What someone typed after the quote or the record.
    pub aside: Option<String>,
    /// Whether `@api/` in its path names a mount, and no folder. Such a citation is saved without a link.
    pub is_mounted: bool,
}

impl Citation {
    pub fn new(target: Target, record: Option<Record>) -> Self {
        Self {
            target,
            remark: None,
            record,
            aside: None,
            is_mounted: false,
        }
    }

    /// Reads a footnote's content, as saved or as typed.
    pub fn parse(content: &str) -> Result<Self> {
        let (visible, record) = Record::split(content);
        let is_mounted = record.is_some() && visible.starts_with('@');
        let unlinked = if is_mounted {
            Some(markup::unescape(visible))
        } else {
            without_link(visible, record.is_some())
        };
        let target = Target::parse(unlinked.as_deref().unwrap_or(visible))?;
        let mut citation = Self::new(target, record);
        citation.is_mounted = is_mounted;

        if matches!(citation.target, Target::Commit(_) | Target::User(_))
            && let Some((_, bracketed)) = visible.split_once(" (")
        {
            citation.remark = bracketed.strip_suffix(')').map(markup::unescape);
        }
        if citation.target.quote().is_some()
            && let Some((_, after_quote)) = visible.rsplit_once(['"', '”'])
            && after_quote.contains(char::is_alphanumeric)
        {
            citation.aside = Some(after_quote.trim().to_owned());
        } else if citation.record.is_some()
            && let Some((_, after_record)) = content.rsplit_once(" -->")
            && after_record.contains(char::is_alphanumeric)
        {
            citation.aside = Some(after_record.trim().to_owned());
        }
        Ok(citation)
    }

    /// Like `parse`, for a footnote that is already in a page: what cannot be a target is a note.
    pub fn read(content: &str) -> Self {
        Self::parse(content).unwrap_or_else(|_| {
            let (visible, _) = Record::split(content);
            Self::new(Target::Note(visible.to_owned()), None)
        })
    }

    /// Whether its record was made for a statement of these `words`.
    pub fn is_recorded_for(&self, words: &str) -> bool {
        let record = self.record.as_ref();
        record.is_some_and(|record| record.words == Record::hash_words(words))
    }

    /// The footnote's content as it is saved in `page`: with a link, and the record.
    pub fn saved(&self, page: &RelPath) -> String {
        let mut content = match &self.target {
            Target::Source { .. } if self.is_mounted => markup::escape(&self.target.address()),
            Target::Source { path, .. } => {
                let label = markup::escape(&self.target.address());
                format!("[{label}]({})", markup::address(page, path))
            }
            Target::Commit(_) | Target::User(_) => markup::escape(&self.shown()),
            Target::Web(_) | Target::Note(_) => self.shown(),
        };
        if let Some(quote) = self.target.quote() {
            content += &format!(" \"{}\"", markup::escape(quote));
        }
        if let Some(record) = &self.record {
            content += &format!(" {record}");
        }
        if let Some(text) = &self.aside {
            content += &format!(" {text}");
        }
        content
    }

    /// The footnote's content as a writer would type it.
    pub fn shown(&self) -> String {
        match &self.remark {
            Some(remark) => format!("{} ({remark})", self.target),
            None => self.target.to_string(),
        }
    }
}

/// Turns the saved form `[a.py#f](../a.py) "quote"` back into `a.py#f "quote"`. `None` if `visible`
/// does not start with a link to a source.
fn without_link(visible: &str, has_record: bool) -> Option<String> {
    let link = visible.strip_prefix('[')?;
    let (label_end, separator) = link
        .match_indices("](")
        .find(|(index, _)| !link[..*index].ends_with('\\'))?;
    let label = &link[..label_end];
    let (address, after_link) = link[label_end + separator.len()..].split_once(')')?;
    let names_a_source = has_record || label.contains(['/', '.', '#']);
    // In `[id].tsx "f[0](x)"`, what looks like a link ends inside the quote.
    let ends_in_quote = !has_record && label.contains(" \"");
    if address.contains("://") || !names_a_source || ends_in_quote {
        return None;
    }
    Some(markup::unescape(&format!("{label}{after_link}")))
}
