//! Reads the text of a definition before its body: signature and base types.

use crate::base::text::{clip, one_line};
use crate::code::languages::shared;
use crate::code::spec::names;

const MAX_SIGNATURE_CHARS: usize = 200;
/// More than a signature's length, since indentation and comments are dropped.
const MAX_HEADER_BYTES: usize = MAX_SIGNATURE_CHARS * 6;
const MAX_BASE_LIST_CHARS: usize = 1_000;

/// The header on one line, without comments and without what opens the body.
pub(super) fn signature(header: &str) -> String {
    let header = &header[..header.floor_char_boundary(MAX_HEADER_BYTES)];
    let code: Vec<&str> = header.lines().filter(|line| !is_comment(line)).collect();
    let line = one_line(&code.join(" "))
        .replace("( ", "(")
        .replace(", )", ")")
        .replace(" )", ")");
    let line = line
        .trim_end_matches([':', '{', ';', ',', ' '])
        .trim_end_matches(" =>");
    clip(line, MAX_SIGNATURE_CHARS)
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("//") || line.starts_with("# ")
}

/// The bare names in a list of bases: `Base` and `Sized` for `: a.Base<T>, Sized`.
pub(super) fn base_names(list: &str) -> Vec<String> {
    let list = list.strip_prefix('(').unwrap_or(list);
    let list = without_brackets(list.trim_start_matches(['<', ':']))
        .replace(shared::IMPLEMENTS, ",")
        .replace('+', ",");
    let mut bases = Vec::new();
    for item in list.split(',') {
        let is_keyword_argument = item.contains('=');
        if !is_keyword_argument && let Some(name) = names(item).next_back() {
            bases.push(name.to_owned());
        }
    }
    bases
}

/// Drops what stands in brackets, such as type arguments. The closing bracket stays, and keeps
/// the names on its two sides apart.
fn without_brackets(code: &str) -> String {
    let mut outside = String::new();
    let mut depth = 0;
    for c in code.chars().take(MAX_BASE_LIST_CHARS) {
        match c {
            '<' | '[' | '(' => depth += 1,
            '>' | ']' | ')' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            outside.push(c);
        }
    }
    outside
}
