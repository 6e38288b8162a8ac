//! One spelling for each literal that can be written in several ways.

use smol_str::SmolStr;

use crate::code::languages::node_kinds;
use crate::code::spec::Site;
use crate::code::{EvidenceRules, Language, Quirk};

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

/// The token of a number by its value, or of a raw string as if it were an ordinary one. `None` for any other node.
pub(super) fn plain_form(site: &Site, rules: &EvidenceRules) -> Option<String> {
    let kind = site.node.kind();
    let written = site.text_of(site.node);
    if !site.node.is_named() {
        None
    } else if node_kinds::is_number(kind) {
        Some(plain_number(written, rules))
    } else if kind == "preproc_arg" {
        let value = without_spacing(written);
        let is_number = value.starts_with(|c: char| c.is_ascii_digit())
            && value.chars().all(char::is_alphanumeric);
        is_number.then(|| plain_number(&value, rules))
    } else if kind == "raw_string" {
        plain_raw_string(&format!("r{written}"))
    } else if node_kinds::is_caseless(kind) {
        Some(written.to_ascii_lowercase())
    } else if node_kinds::may_be_raw_string(kind) && site.parent_kind() != "concatenated_string" {
        plain_raw_string(written)
    } else {
        None
    }
}

/// `255` for `0xFF`, `0o377` and `2_55`; `1000.0` for `1e3`. A suffix such as `u8` stays.
fn plain_number(written: &str, rules: &EvidenceRules) -> String {
    if let Some(unsigned) = written.strip_prefix('-') {
        return format!("-{}", plain_number(unsigned.trim_start_matches('-'), rules));
    }
    let number = written.to_ascii_lowercase().replace(['_', '\''], "");
    let is_whole = number.bytes().all(|byte| byte.is_ascii_digit());
    let (digits, radix) = match number.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ if is_whole && number.starts_with('0') && rules.zero_means_octal => (number.as_str(), 8),
        _ => (number.as_str(), 10),
    };
    let end = digits.find(|c: char| !c.is_digit(radix));
    let (digits, suffix) = digits.split_at(end.unwrap_or(digits.len()));
    match (number.parse::<f64>(), u128::from_str_radix(digits, radix)) {
        (Ok(value), _) if !is_whole && rules.has_one_number_type => format!("{value}"),
        (Ok(value), _) if !is_whole => format!("{value:?}"),
        (_, Ok(value)) => format!("{value}{suffix}"),
        _ => normalize_number(&number),
    }
}

/// `r"a"`, `@"a"` and `` `a` `` are `"a"`, if no character of theirs could mean something else there.
fn plain_raw_string(written: &str) -> Option<String> {
    let quoted = match written.strip_prefix(['r', 'R', '@']) {
        Some(rest) => rest.trim_matches('#'),
        None if written.starts_with('`') => written,
        None => return None,
    };
    let value = quoted.strip_prefix(['"', '\'', '`'])?;
    let value = value.strip_suffix(['"', '\'', '`'])?;
    let is_plain =
        !value.contains(['\\', '$', '{', '"', '\'', '\n']) && !written.starts_with("R\"(");
    is_plain.then(|| format!("{STRING_MARK}{STRING_MARK}{value}"))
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
