//! What a footnote names.

use std::fmt;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::base::text::one_line;
use crate::base::{Lines, RelPath};
use crate::manifest::keys::Format;

const MAX_EXTENSION_BYTES: usize = 10;
const USES: &str = "uses:";
const EXAMPLE: &str = "example:";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    /// `src/http.py#Client.fetch`, or `raw/kickoff.md "we will ship in May"`.
    Source {
        path: RelPath,
        part: Part,
        quote: Option<String>,
    },
    /// `git:1a2b3c4`.
    Commit(String),
    /// `user` or `user:Ana`: said in conversation.
    User(Option<String>),
    Web(String),
    /// An ordinary footnote, in anyone's words.
    Note(String),
}

/// The part of a file that a target names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Part {
    Whole,
    Symbol(String),
    Lines(Lines),
    /// An entry of a YAML, TOML or JSON file, by its dotted key.
    Key(String),
    /// Which definitions use this symbol.
    Uses(String),
    /// Only that this symbol exists, with its signature.
    Example(String),
}

/// The fields of a [`Target::Source`], borrowed.
#[derive(Clone, Copy)]
pub(super) struct SourceTarget<'a> {
    pub path: &'a RelPath,
    pub part: &'a Part,
    pub quote: Option<&'a str>,
}

impl SourceTarget<'_> {
    pub fn to_target(self) -> Target {
        Target::Source {
            path: self.path.clone(),
            part: self.part.clone(),
            quote: self.quote.map(str::to_owned),
        }
    }

    /// What a message calls it: its symbol, or else its address.
    pub fn name(self) -> String {
        match self.part {
            Part::Symbol(symbol) => symbol.clone(),
            Part::Example(symbol) => format!("the signature of {symbol}"),
            _ => self.part.address_in(self.path),
        }
    }
}

impl Part {
    pub fn symbol(&self) -> Option<&str> {
        match self {
            Self::Symbol(symbol) | Self::Uses(symbol) | Self::Example(symbol) => Some(symbol),
            Self::Whole | Self::Lines(_) | Self::Key(_) => None,
        }
    }

    /// The same kind of part, of another symbol.
    pub(super) fn with_symbol(&self, symbol: String) -> Self {
        match self {
            Self::Uses(_) => Self::Uses(symbol),
            Self::Example(_) => Self::Example(symbol),
            _ => Self::Symbol(symbol),
        }
    }

    /// As a writer types it: `path`, `path#Symbol` or `path#L3-L9`.
    pub(super) fn address_in(&self, path: &RelPath) -> String {
        match self {
            Self::Whole => path.to_string(),
            Self::Symbol(name) | Self::Key(name) => format!("{path}#{name}"),
            Self::Uses(symbol) => format!("{USES}{path}#{symbol}"),
            Self::Example(symbol) => format!("{EXAMPLE}{path}#{symbol}"),
            Self::Lines(lines) if lines.count() == 1 => format!("{path}#L{}", lines.first),
            Self::Lines(lines) => format!("{path}#L{}-L{}", lines.first, lines.last),
        }
    }
}

impl Target {
    /// Reads what a writer typed. It fails only for an empty quote, a path that leaves the root, or
    /// a `uses:` or `example:` with no symbol.
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        let Some((prefix, rest)) = split_prefix(typed.trim_start_matches('`')) else {
            return Self::parse_unprefixed(typed);
        };
        match Self::parse_unprefixed(rest.trim()) {
            Ok(Self::Source {
                path,
                part: Part::Symbol(symbol),
                quote: None,
            }) => {
                let part = match prefix {
                    USES => Part::Uses(symbol),
                    _ => Part::Example(symbol),
                };
                let quote = None;
                Ok(Self::Source { path, part, quote })
            }
            // A note may start with "Example: ".
            _ if rest.starts_with(' ') => Ok(Self::Note(typed.to_owned())),
            Err(error) => Err(error),
            Ok(_) => bail!("{prefix} takes a definition and no quote: write {prefix}path#Symbol"),
        }
    }

    /// `path 'words'` as `path "words"`. It is no part of `parse`, since a saved footnote of that
    /// form is a plain note, and stays one.
    pub fn with_double_quotes(typed: &str) -> Option<String> {
        let quoted = typed.trim_end_matches('.').strip_suffix(['\'', '’'])?;
        let (address, quote) = quoted
            .split_once(" '")
            .or_else(|| quoted.split_once(" ‘"))?;
        (!address.contains(['"', '“'])).then(|| format!("{address} \"{quote}\""))
    }

    fn parse_unprefixed(typed: &str) -> Result<Self> {
        let first_word = typed.split(' ').next().unwrap_or_default();
        let first_word = first_word.trim_matches(['<', '>', '`']);
        let starts_with_user = first_word
            .trim_end_matches([',', ':', '.'])
            .eq_ignore_ascii_case("user");
        // With punctuation, as in `User: see notes.md`, the word cannot start a file's name.
        if starts_with_user && first_word.len() > "user".len() {
            return Ok(Self::User(None));
        }
        if let Some(name) = person_in(typed) {
            return Ok(Self::User(Some(name.to_owned())));
        }
        if let Some(commit) = first_word.strip_prefix("git:") {
            return Ok(Self::Commit(commit.to_owned()));
        }
        if first_word.starts_with("http://") || first_word.starts_with("https://") {
            return Ok(Self::Web(typed.to_owned()));
        }

        let (address, quote) = split_quote(typed);
        let address = address.trim().trim_end_matches([',', ':']);
        let (file, part) = split_address(address.trim_matches('`'));
        if starts_with_user && !has_extension(file) {
            return Ok(Self::User(None));
        }
        if !looks_like_path(file) {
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

    pub(super) fn as_source(&self) -> Option<SourceTarget<'_>> {
        let Self::Source { path, part, quote } = self else {
            return None;
        };
        Some(SourceTarget {
            path,
            part,
            quote: quote.as_deref(),
        })
    }

    pub fn path(&self) -> Option<&RelPath> {
        Some(self.as_source()?.path)
    }

    /// The same part of another file.
    pub fn with_path(&self, new_path: RelPath) -> Self {
        let mut target = self.clone();
        if let Self::Source { path, .. } = &mut target {
            *path = new_path;
        }
        target
    }

    pub fn symbol(&self) -> Option<&str> {
        self.as_source()?.part.symbol()
    }

    /// Whether its evidence is the users of a symbol, which any file may hold.
    pub fn is_uses(&self) -> bool {
        matches!(
            self,
            Self::Source {
                part: Part::Uses(_),
                ..
            }
        )
    }

    pub(super) fn quote(&self) -> Option<&str> {
        self.as_source()?.quote
    }

    /// The target as a writer types it, without the quote.
    pub fn address(&self) -> String {
        match self {
            Self::Source { path, part, .. } => part.address_in(path),
            Self::Commit(commit) => format!("git:{commit}"),
            Self::User(None) => "user".to_owned(),
            Self::User(Some(name)) => format!("user:{name}"),
            Self::Web(text) | Self::Note(text) => text.clone(),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.quote() {
            Some(quote) => write!(f, "{} \"{quote}\"", self.address()),
            None => f.write_str(&self.address()),
        }
    }
}

/// Splits off `uses:` or `example:`.
fn split_prefix(typed: &str) -> Option<(&'static str, &str)> {
    [USES, EXAMPLE].into_iter().find_map(|prefix| {
        let (start, rest) = typed.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then_some((prefix, rest))
    })
}

/// Splits `address "quote"`. The quote runs from the first opening quotation mark to the last
/// closing one, so it may hold others.
fn split_quote(typed: &str) -> (&str, Option<String>) {
    let split = [" \"", " “"]
        .into_iter()
        .filter_map(|opening| typed.split_once(opening))
        .min_by_key(|(address, _)| address.len());
    if let Some((address, rest)) = split
        && let Some((quote, _)) = rest.rsplit_once(['"', '”'])
    {
        return (address, Some(one_line(quote)));
    }
    (typed, None)
}

fn looks_like_path(file: &str) -> bool {
    // A route's file starts with a bracket too: `[id].tsx`.
    let is_route = file.contains(']') && !file.contains("](") && !file.contains("] ");
    let is_markup = file.starts_with('[') && !(is_route && has_extension(file));
    let is_link = is_markup || file.contains("://");
    let is_prose = file.contains(' ') && !has_extension(file);
    !file.is_empty() && !is_link && !is_prose
}

fn has_extension(file: &str) -> bool {
    let Some((_, extension)) = file.rsplit_once('.') else {
        return false;
    };
    (1..=MAX_EXTENSION_BYTES).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Splits `path#Symbol`, `path#key`, `path#L3-L9` or `path:3-9`.
fn split_address(address: &str) -> (&str, Part) {
    if let Some((file, key)) = split_at_key(address) {
        return (file, Part::Key(key.to_owned()));
    }
    if let Some((file, fragment)) = address.rsplit_once('#')
        && !is_hash_in_file_name(file, fragment)
    {
        return split_at_fragment(file, fragment);
    }
    if let Some((file, numbers)) = address.rsplit_once(':')
        && let Some(lines) = parse_lines(numbers)
    {
        return (file, Part::Lines(lines));
    }
    (address, Part::Whole)
}

/// A key may hold anything: `api.yml#paths./users/{id}`, `package.json#scripts.test:2`.
fn split_at_key(address: &str) -> Option<(&str, &str)> {
    let (at, _) = address.match_indices('#').find(|&(at, _)| {
        let extension = address[..at].rsplit_once('.');
        extension.is_some_and(|(_, extension)| Format::of_extension(extension).is_some())
    })?;
    let key = &address[at + 1..];
    let is_lines = key.starts_with('L') && parse_lines(key).is_some();
    (!key.is_empty() && !is_lines).then_some((&address[..at], key))
}

/// Whether the `#` between these belongs to a name, as in `C#/Main.cs`, `#1 draft.md` or `F#.md`.
fn is_hash_in_file_name(before: &str, after: &str) -> bool {
    after.contains(['/', ' '])
        || (before.ends_with(['C', 'F']) && !before.contains('.') && after.contains('.'))
}

/// `before` and `fragment` stand on each side of the address's last `#`.
fn split_at_fragment<'a>(before: &'a str, fragment: &str) -> (&'a str, Part) {
    if fragment.is_empty() {
        return (before, Part::Whole);
    }
    // The name of a private member starts with `#`: `cache.js#Cache.#size`.
    if before.ends_with('.')
        && let Some((file, owner)) = before.rsplit_once('#')
    {
        return (file, Part::Symbol(format!("{owner}#{fragment}")));
    }
    let file = before.strip_suffix('#').unwrap_or(before);
    if fragment.starts_with('L')
        && let Some(lines) = parse_lines(fragment)
    {
        return (file, Part::Lines(lines));
    }
    // `fetch()` means `fetch`, but the brackets of `operator()` are its name.
    let symbol = if fragment.contains("operator") {
        fragment
    } else {
        fragment.trim_end_matches("()")
    };
    (file, Part::Symbol(symbol.replace("::", ".")))
}

/// Reads `3`, `3-9` or `L3-L9`.
fn parse_lines(text: &str) -> Option<Lines> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(Lines {
        first: first.trim_start_matches('L').parse().ok()?,
        last: last.trim_start_matches('L').parse().ok()?,
    })
}

/// The name in `user:Ana Lopez`, before any day or quote.
fn person_in(typed: &str) -> Option<&str> {
    const MAX_NAME_BYTES: usize = 100;
    let (prefix, rest) = typed.trim_matches('`').split_once(':')?;
    let is_in_name = |c: char| c.is_alphanumeric() || " .-_'’@".contains(c);
    let name = rest.split(|c| !is_in_name(c)).next()?.trim();
    let is_name = name.starts_with(char::is_alphabetic) && name.len() <= MAX_NAME_BYTES;
    (prefix.eq_ignore_ascii_case("user") && is_name).then_some(name)
}
