//! One spelling for each literal that can be written in several ways.

use smol_str::SmolStr;

use crate::code::spec::Site;
use crate::code::{Language, Quirk};

/// Starts the token of a string, and ends its prefix: `r'a'` gives `"r"a`.
pub(super) const STRING_MARK: char = '"';

pub(super) struct StringLiteral<'a> {
    /// The letters before the quote, such as `rb`.
    prefix: &'a str,
    quote: Option<char>,
    /// What stands between the quotes, with `\'` and `\"` unescaped.
    pub value: String,
}

impl<'a> StringLiteral<'a> {
    pub fn parse(written: &'a str) -> Self {
        let first_quote = written.find(['"', '\'', '`']).unwrap_or(0);
        let (prefix, quoted) = written.split_at(first_quote);
        let is_triple_quoted =
            quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
        let quote_len = if is_triple_quoted { 3 } else { 1 };
        let content = quoted
            .get(quote_len..quoted.len().saturating_sub(quote_len))
            .unwrap_or(quoted);
        // Escaped backslashes are set aside first, so that `\\'` is not read as `\` and `\'`.
        let value = content
            .replace("\\\\", "\u{0}")
            .replace("\\'", "'")
            .replace("\\\"", "\"")
            .replace('\u{0}', "\\\\");
        Self {
            prefix,
            quote: quoted.chars().next(),
            value,
        }
    }

    /// The value, after as much of the prefix and the quote as affects its meaning.
    pub fn token_text(&self, language: Language, site: &Site) -> String {
        let mut prefix: Vec<char> = self.prefix.to_ascii_lowercase().chars().collect();
        if language.has(Quirk::IdlePrefixes) {
            prefix.retain(|letter| !matches!(letter, 'u' | 'f'));
        }
        prefix.sort_unstable();
        if let Some(quote) = self.quote
            && quote != '"'
            && self.does_quote_matter(language, site)
        {
            prefix.push(quote);
        }
        let prefix = String::from_iter(prefix);
        format!("{STRING_MARK}{prefix}{STRING_MARK}{}", self.value)
    }

    /// In many languages `'$a'` is not `"$a"`, and the character `'a'` is not the string `"a"`.
    fn does_quote_matter(&self, language: Language, site: &Site) -> bool {
        if language.has(Quirk::QuotesAlike) || site.kind_up(0) == "concatenated_string" {
            return false;
        }
        self.value.contains(['\\', '$', '#']) || site.node.kind() == "char_literal"
    }
}

/// The token for a node of this kind that has no children.
pub(super) fn normalize_leaf(kind: &str, written: &str) -> SmolStr {
    let digits = written.trim_start_matches('.');
    if digits.starts_with(|c: char| c.is_ascii_digit()) && !kind.contains("string") {
        return normalize_number(written).into();
    }
    match kind {
        // The quotes of a string that has code interpolated in it.
        "string_start" => written.to_ascii_lowercase().replace(['\'', '"'], "").into(),
        "string_end" => SmolStr::new("\""),
        "escape_sequence" if matches!(written, "\\'" | "\\\"") => written[1..].into(),
        _ => written.into(),
    }
}

/// `0xff` for `0XFF`, and `0.5` for `.50`.
fn normalize_number(written: &str) -> String {
    let number = written.to_ascii_lowercase().replace("e+", "e");
    if let Some((integer, fraction)) = number.split_once('.')
        && fraction.bytes().all(|byte| byte.is_ascii_digit())
    {
        let integer = if integer.is_empty() { "0" } else { integer };
        return format!("{integer}.{}", fraction.trim_end_matches('0'));
    }
    number
}

/// Text that the grammar leaves unparsed, such as a C macro's body, without its block comments
/// and without whitespace outside strings.
pub(super) fn without_spacing(written: &str) -> String {
    let joined = written.replace("\\\n", " ");
    let mut parts = joined.split("/*");
    let mut code = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        if let Some((_comment, after)) = part.split_once("*/") {
            code.push_str(after);
        }
    }
    let mut squeezed = String::new();
    let mut is_in_string = false;
    for c in code.chars() {
        if c == '"' {
            is_in_string = !is_in_string;
        }
        if is_in_string || !c.is_whitespace() {
            squeezed.push(c);
        }
    }
    squeezed
}
