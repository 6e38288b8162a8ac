//! The markup within a paragraph. Emphasis and ``` ``code`` ``` are written as in markdown.

use std::cell::Cell;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::Locate;
use crate::base::text::{one_line, pattern};
use crate::base::words::bare_name;

/// Text that is kept, text in backticks, an address, a link of one word, or a sign that markdown would take for markup.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x)
        (?<kept> ``(?s:.+?)``+ | \\[[:punct:]] )
        | (?: :(?<role>[\w:+.-]+): )? `(?<text>[^`]+)` (?<link>_{0,2})
        | (?<address> https?://[^\s<>"`]*[^\s<>"`.,:;!?')\]*_] )
        | \b(?<word>[[:alnum:]][[:alnum:].-]*)_\b
        | \\\x20?
        | (?<sign> [\[\]<>_$\#~=%^|&`] )"#,
    )
});
static TARGET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^ *\.\. _`?([^:`\n]+)`?:\s+(\w+:\S+)"));

const MAX_GROWTH: usize = 4;

/// The roles whose text is ordinary words. Any other names something in the code.
const PLAIN_ROLES: [&str; 10] = [
    "ref",
    "term",
    "abbr",
    "dfn",
    "guilabel",
    "menuselection",
    "sub",
    "sup",
    "title",
    "emphasis",
];

pub struct Inline<'a> {
    locate: Locate<'a>,
    /// The addresses that the document names, by their names in lower case.
    targets: FxHashMap<String, String>,
    /// How many more bytes of those may be copied. A short name may stand for a long address very often.
    room: Cell<usize>,
}

impl<'a> Inline<'a> {
    pub fn new(document: &str, locate: Locate<'a>) -> Self {
        let target = |found: Captures| (found[1].to_lowercase(), found[2].to_owned());
        let targets = TARGET.captures_iter(document).map(target).collect();
        let room = Cell::new(document.len() * MAX_GROWTH);
        Self {
            locate,
            targets,
            room,
        }
    }

    /// It has no more lines than `text`.
    pub fn convert(&self, text: &str) -> String {
        let replace = |found: &Captures| {
            let part = |name: &str| found.name(name).map(|it| it.as_str());
            if let Some(text) = part("text") {
                let text = one_line(text);
                match part("role") {
                    Some(role) => self.role(role, &text),
                    None if found["link"].is_empty() => as_code(&text),
                    None => self.reference(&text),
                }
            } else if let Some(word) = part("word") {
                if self.targets.contains_key(&word.to_lowercase()) {
                    self.reference(word)
                } else {
                    escaped(&found[0])
                }
            } else if let Some(address) = part("address") {
                format!("<{address}>")
            } else if let Some(sign) = part("sign") {
                escaped(sign)
            } else {
                part("kept").unwrap_or_default().to_owned()
            }
        };
        MARKUP.replace_all(text, replace).into_owned()
    }

    fn role(&self, role: &str, text: &str) -> String {
        let (title, target) = split_title(text);
        match role.rsplit(':').next().unwrap_or_default() {
            "doc" | "download" => self.document(title.unwrap_or(target), target),
            "math" => math(text, "$"),
            role @ ("pep" | "rfc") => escaped(&format!("{} {text}", role.to_uppercase())),
            role if PLAIN_ROLES.contains(&role) => escaped(title.unwrap_or(target)),
            // Of `~a.b.C`, Sphinx shows the last part.
            _ => as_code(match (title, target.strip_prefix('~')) {
                (Some(title), _) => title,
                (None, Some(name)) => bare_name(name),
                (None, None) => target.trim_start_matches(['.', '!']),
            }),
        }
    }

    /// `title <address>`, or the name of a target.
    fn reference(&self, text: &str) -> String {
        let (title, target) = split_title(text);
        let label = title.unwrap_or(target);
        match self
            .targets
            .get(&target.trim_end_matches('_').to_lowercase())
        {
            Some(address) if address.len() > self.room.get() => escaped(label),
            Some(address) => {
                self.room.set(self.room.get() - address.len());
                link(label, address)
            }
            None if text.ends_with('>') => self.document(label, target),
            None => escaped(label),
        }
    }

    /// A link to a file of the project or to another site. If `name` is neither, only the label.
    pub fn document(&self, label: &str, name: &str) -> String {
        let address = self.address(name);
        if address == name && !name.contains("://") && !name.starts_with("mailto:") {
            return escaped(label);
        }
        link(label, &address)
    }

    /// From the root, if `name` is a file of the project.
    pub fn address(&self, name: &str) -> String {
        (self.locate)(name).map_or(name.to_owned(), |path| format!("/{path}"))
    }
}

/// The two parts of `Title <target>`. Other text is a target with no title.
pub fn split_title(text: &str) -> (Option<&str>, &str) {
    match text.strip_suffix('>').and_then(|it| it.rsplit_once('<')) {
        Some(("", target)) => (None, target),
        Some((title, target)) if title.ends_with(' ') => (Some(title.trim_end()), target),
        _ => (None, text),
    }
}

pub fn link(label: &str, address: &str) -> String {
    format!(
        "[{}](<{}>)",
        escaped(label),
        address.replace(['<', '>'], "")
    )
}

/// A `$` would end it early.
pub fn math(latex: &str, fence: &str) -> String {
    if latex.contains('$') {
        return as_code(latex);
    }
    format!("{fence}{latex}{fence}")
}

pub fn as_code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    format!("`{}`", text.replace('`', "'"))
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "[]<>_$#~=%^|&`*\\".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
