//! Finds what a preprocessor would have removed, and a grammar cannot parse. For C, C++, C# and Swift.

use std::ops::Range;

use tree_sitter::Node;

use crate::code::spec::{Site, names};
use crate::code::{Directive, Mode};

/// Parts of the names of macros that usually expand to an attribute, or to nothing.
const ATTRIBUTE_MACRO_PARTS: &[&str] = &[
    "API",
    "EXPORT",
    "EXTERN",
    "INLINE",
    "CONSTEXPR",
    "NODISCARD",
    "NORETURN",
    "NOEXCEPT",
    "_NAMESPACE",
    "CALLBACK",
    "DEPRECATED",
    "_FUNC",
    "GUARDED_BY",
    "LOCKS_",
];
const MAX_WORDS_PER_LINE: usize = 30;
const MAX_ARGUMENT_BYTES: usize = 200;
/// A longer branch is taken to hold whole statements.
const MAX_FRAGMENT_BYTES: usize = 2_000;

/// The macros that stand for attributes: the `DB_EXPORT` in `struct DB_EXPORT Options`.
pub fn attribute_macros(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut continues_directive = false;
    for line in text.split_inclusive('\n') {
        if continues_directive || line.trim_start().starts_with('#') {
            continues_directive = line.trim_end().ends_with('\\');
            continue;
        }
        for word in names(line).take(MAX_WORDS_PER_LINE) {
            if !is_attribute_macro(word) {
                continue;
            }
            // `word` is a slice of `text`.
            let start = word.as_ptr() as usize - text.as_ptr() as usize;
            if let Some(length) = attribute_length(word, &text[start + word.len()..]) {
                ranges.push(start..start + length);
            }
        }
    }
    ranges
}

fn is_attribute_macro(word: &str) -> bool {
    !word.contains(char::is_lowercase)
        && ATTRIBUTE_MACRO_PARTS.iter().any(|part| word.contains(part))
        && (word.contains('_') || word == "WINAPI" || word == "CALLBACK")
}

/// The length of the macro `word` with its arguments, given the text after it. `None` if it is used
/// as a value or a function there, as in `API_VERSION > 2`.
fn attribute_length(word: &str, after: &str) -> Option<usize> {
    let is_lock_annotation =
        word.contains("GUARDED_BY") || word.contains("LOCKS_") || word.ends_with("LOCK_FUNCTION");
    if is_lock_annotation && after.starts_with('(') {
        let close = after
            .bytes()
            .take(MAX_ARGUMENT_BYTES)
            .position(|byte| byte == b')')?;
        return Some(word.len() + close + 1);
    }
    let continues_declaration = |c: char| c.is_alphabetic() || "_{~".contains(c);
    if after.starts_with([' ', '\n']) && after.trim_start().starts_with(continues_declaration) {
        return Some(word.len());
    }
    None
}

/// An `#if` whose `#endif` is yet to come.
struct Conditional {
    if_line: Range<usize>,
    /// Where its first `#else` or `#elif` starts.
    else_start: Option<usize>,
}

/// Where an `#if` cuts a statement in two and so breaks the parse, all of it but its first branch.
pub fn unbalanced_conditionals(root: Node, text: &str) -> Vec<Range<usize>> {
    if !root.has_error() {
        return Vec::new();
    }
    let mut ranges = Vec::new();
    let mut open: Vec<Conditional> = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let span = offset..offset + line.len();
        offset = span.end;
        let Some(directive) = line.trim_start().strip_prefix('#').map(str::trim_start) else {
            continue;
        };
        if directive.starts_with("if") && !line.trim_end().ends_with('\\') {
            open.push(Conditional {
                if_line: span,
                else_start: None,
            });
        } else if directive.starts_with("el")
            && let Some(conditional) = open.last_mut()
        {
            conditional.else_start.get_or_insert(span.start);
        } else if directive.starts_with("endif")
            && let Some(conditional) = open.pop()
        {
            let first_branch_end = conditional.else_start.unwrap_or(span.start);
            if !holds_whole_statements(&text[conditional.if_line.end..first_branch_end]) {
                ranges.push(conditional.if_line);
                ranges.push(first_branch_end..span.end);
            }
        }
    }
    ranges
}

fn holds_whole_statements(branch: &str) -> bool {
    if branch.len() > MAX_FRAGMENT_BYTES {
        return true;
    }
    let is_balanced = branch.matches('{').count() == branch.matches('}').count();
    // A `/` ends a comment, and a `#` starts another directive.
    let ends_cleanly = branch.trim_end().ends_with([';', '}', '/'])
        || branch.contains('#')
        || branch.trim().is_empty();
    is_balanced && ends_cleanly
}

/// For the root of a file, each branch of each `#if`, but for an include guard.
pub fn conditions(site: &Site) -> Vec<Directive> {
    let mut branches = Vec::new();
    if site.parent().is_some() {
        return branches;
    }
    // For each open `#if`: where its present branch starts, and the conditions of its branches so far, by
    // their first lines and whole.
    let mut open: Vec<(usize, [String; 2])> = Vec::new();
    let mut offset = 0;
    for line in site.text.split_inclusive('\n') {
        let start = offset;
        offset += line.len();
        let Some(directive) = line.trim_start().strip_prefix('#').map(str::trim_start) else {
            continue;
        };
        let after = &site.text[offset..];
        let condition = || {
            [directive, joined_lines(directive, after).as_str()]
                .map(|text| format!("#{}", before_comment(text)))
        };
        if directive.starts_with("if") {
            if is_include_guard(before_comment(directive), after) {
                open.push((offset, Default::default()));
            } else {
                open.push((offset, condition()));
            }
        } else if (directive.starts_with("el") || directive.starts_with("endif"))
            && let Some((branch_start, [text, whole])) = open.pop()
        {
            if !text.is_empty() {
                branches.push(Directive {
                    whole_text: crate::base::text::one_line(&whole),
                    ..Directive::new(branch_start..start, &text)
                });
            }
            if directive.starts_with("el") {
                let after_first = |earlier: &str, own: &str| {
                    format!("{} {own}", earlier.split(" #").next().unwrap_or_default())
                };
                let [own_text, own_whole] = condition();
                let both = [
                    after_first(&text, &own_text),
                    after_first(&whole, &own_whole),
                ];
                open.push((offset, both));
            }
        }
    }
    branches
}

/// For the root of a file, the stretches that `#pragma pack` lays out.
pub fn packings(file: &Site) -> Vec<Mode> {
    let mut modes = Vec::new();
    // The present packing with its start, and those that `pop` goes back to.
    let mut present: Option<(usize, &str)> = None;
    let mut pushed = Vec::new();
    let mut end_at = |packing: Option<(usize, &str)>, end: usize| {
        if let Some((start, size)) = packing {
            modes.push(Mode::new(start..end, &format!("#pragma pack({size})")));
        }
    };
    let is_directive = |offset: usize| {
        let node = file.node.descendant_for_byte_range(offset, offset + 1);
        node.is_some_and(|it| it.kind() == "preproc_directive")
    };
    for (offset, _) in file.text.match_indices("pragma") {
        if !is_directive(offset) {
            continue;
        }
        let line = file.text[offset..].lines().next().unwrap_or_default();
        let words: Vec<&str> = names(before_comment(line)).collect();
        if !words.starts_with(&["pragma", "pack"]) {
            continue;
        }
        let mut size = words
            .last()
            .copied()
            .filter(|it| it.starts_with(char::is_numeric));
        if words.contains(&"push") {
            pushed.push(present.map(|(_, size)| size));
        } else if words.contains(&"pop") {
            size = pushed.pop().flatten();
        }
        end_at(present, offset);
        present = size.map(|size| (offset, size));
    }
    end_at(present, file.text.len());
    modes
}

/// `line` with those of the lines `after` it that a `\` joins to it.
fn joined_lines(line: &str, after: &str) -> String {
    const MAX_LINES: usize = 100;
    let mut joined = String::new();
    for line in [line].into_iter().chain(after.lines()).take(MAX_LINES) {
        let Some(continued) = line.trim_end().strip_suffix('\\') else {
            return joined + line;
        };
        joined += continued;
    }
    joined
}

fn before_comment(code: &str) -> &str {
    let mut pieces = code.split("//").flat_map(|code| code.split("/*"));
    pieces.next().unwrap_or_default()
}

/// `#ifndef A_H`, with `#define A_H` on the next line.
fn is_include_guard(condition: &str, after: &str) -> bool {
    let next_line = after.trim_start().lines().next().unwrap_or_default();
    let name = condition.strip_prefix("ifndef").map(str::trim);
    name.is_some() && next_line.strip_prefix("#define").map(str::trim) == name
}
