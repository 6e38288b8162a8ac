//! The parameters of a definition and the arguments of a call, which all the languages write much alike.
//!
//! What cannot be counted, such as a spread or a call without brackets, gives no answer.

use super::{Language, lexical};
use crate::code::spec::names;
use crate::code::{Definition, Quirk};

/// A longer list is not read to its end.
const MAX_LIST_BYTES: usize = 20_000;
/// What marks a parameter that takes any number of arguments, besides `...` and a leading `*`.
const VARIADIC_WORDS: &[&str] = &["params", "vararg"];

#[derive(Debug, PartialEq)]
pub struct Parameters {
    /// Without the receiver.
    named: Vec<Parameter>,
    takes_more: bool,
    takes_any_keyword: bool,
}

#[derive(Debug, PartialEq)]
struct Parameter {
    /// Its name, and its type if that is written without a colon.
    head: String,
    is_optional: bool,
    is_keyword_only: bool,
}

#[derive(Debug)]
pub struct Arguments<'a> {
    /// From the name to the closing bracket.
    pub text: &'a str,
    positional: usize,
    keywords: Vec<&'a str>,
}

impl Parameters {
    /// Their names, among those of types that are written without a colon.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let heads = self.named.iter().map(|parameter| parameter.head.as_str());
        heads.flat_map(crate::code::names)
    }
}

impl Language {
    /// `text` is that of the definition's file.
    pub fn parameters(self, definition: &Definition, text: &str) -> Option<Parameters> {
        let start = line_start(text, definition.line)?.max(definition.span.start);
        let header = text.get(start..definition.body_start.max(start))?;
        let (after_name, _) = after_word(header, definition.name()).next()?;
        let open = outside_angles(after_name)?;
        let (items, _) = self.bracketed(&after_name[open..])?;
        Some(Parameters::of(&items))
    }

    /// The arguments of the first call of `name` on `line`.
    pub fn call<'a>(self, text: &'a str, line: u32, name: &str) -> Option<Arguments<'a>> {
        let rest = &text[line_start(text, line)?..];
        let line_end = rest.find('\n').unwrap_or(rest.len());
        let (_, start) =
            after_word(&rest[..line_end], name).find(|(after, _)| after.starts_with('('))?;
        let (items, length) = self.bracketed(&rest[start + name.len()..])?;
        let mut arguments = Arguments {
            text: &rest[start..start + name.len() + length],
            positional: 0,
            keywords: Vec::new(),
        };
        for item in items {
            let is_spread = item.starts_with("...")
                || item.ends_with("...")
                || (item.starts_with('*') && self.has(Quirk::AssignmentsDefine));
            match keyword_of(item) {
                _ if is_spread => return None,
                Some(keyword) => arguments.keywords.push(keyword),
                None => arguments.positional += 1,
            }
        }
        Some(arguments)
    }

    /// The items of the list that `text` starts with, and its length.
    fn bracketed(self, text: &str) -> Option<(Vec<&str>, usize)> {
        let bytes = &text.as_bytes()[..text.len().min(MAX_LIST_BYTES)];
        let (mut items, mut open) = (Vec::new(), Vec::new());
        let (mut start, mut at) = (1, 0);
        let mut is_in_closure_head = false;
        while let Some(&byte) = bytes.get(at) {
            let previous = if at == 0 { b' ' } else { bytes[at - 1] };
            let is_item_start = || text.get(start..at).is_some_and(|it| it.trim().is_empty());
            match byte {
                b'"' | b'`' | b'\'' => at = self.end_of_quote(bytes, at)?,
                b'#' | b'/' if is_comment(bytes, at) => {
                    let is_leading = is_item_start();
                    at = end_of_comment(text, at)?;
                    if is_leading {
                        start = at + 1;
                    }
                }
                b'|' if open.len() == 1 && (is_in_closure_head || is_item_start()) => {
                    is_in_closure_head = !is_in_closure_head;
                }
                b'(' | b'[' | b'{' => open.push(byte),
                b'<' if previous.is_ascii_alphabetic() || previous == b':' => open.push(byte),
                b'>' if open.last() == Some(&b'<') && !b"-=".contains(&previous) => {
                    open.pop();
                }
                // A `<` that never closes was a comparison, and may have hidden a comma.
                b')' | b']' | b'}' if open.pop()? == b'<' => return None,
                b')' if open.is_empty() => {
                    items.push(text[start..at].trim());
                    items.retain(|item| !item.is_empty());
                    return Some((items, at + 1));
                }
                b',' if open.len() == 1 && !is_in_closure_head => {
                    items.push(text[start..at].trim());
                    start = at + 1;
                }
                _ => {}
            }
            at += 1;
        }
        None
    }

    /// Where the string that opens at `start` closes; `start` itself if the quote opens none.
    fn end_of_quote(self, bytes: &[u8], start: usize) -> Option<usize> {
        let quote = bytes[start];
        let is_lifetime = quote == b'\''
            && self.has(Quirk::Lifetimes)
            && bytes.get(start + 1)?.is_ascii_alphabetic()
            && bytes.get(start + 2) != Some(&quote);
        if is_lifetime {
            return Some(start);
        }
        let mut at = start + 1;
        while *bytes.get(at)? != quote {
            at += if bytes[at] == b'\\' { 2 } else { 1 };
        }
        Some(at)
    }
}

impl Parameters {
    fn of(items: &[&str]) -> Self {
        let mut parameters = Self {
            named: Vec::new(),
            takes_more: false,
            takes_any_keyword: false,
        };
        let mut is_keyword_only = false;
        for (position, item) in items.iter().enumerate() {
            let head = head_of(item);
            let is_receiver = position == 0 && names(head).any(lexical::is_receiver);
            if item.starts_with("**") {
                parameters.takes_any_keyword = true;
            } else if item.starts_with('*') {
                parameters.takes_more |= *item != "*";
                is_keyword_only = true;
            } else if is_variadic(item) {
                parameters.takes_more = true;
            } else if !is_receiver && !matches!(*item, "/" | "void") {
                parameters.named.push(Parameter {
                    head: head.to_owned(),
                    is_optional: head.ends_with('?') || has_default(item),
                    is_keyword_only,
                });
            }
        }
        parameters
    }

    pub fn accepts(&self, call: &Arguments) -> bool {
        let by_position = self.named.iter().filter(|it| !it.is_keyword_only).count();
        if call.positional > by_position && !self.takes_more {
            return false;
        }
        let rest = &self.named[call.positional.min(by_position)..];
        let is_given =
            |parameter: &Parameter| call.keywords.iter().any(|it| parameter.answers_to(it));
        let is_known = |keyword: &&str| rest.iter().any(|parameter| parameter.answers_to(keyword));
        rest.iter()
            .all(|parameter| parameter.is_optional || is_given(parameter))
            && (self.takes_any_keyword || call.keywords.iter().all(is_known))
    }

    /// Whether a parameter that the call gave by position has another position here than in `old`.
    pub fn reorders(&self, old: &Self, call: &Arguments) -> bool {
        let mut given = old.named.iter().take(call.positional).enumerate();
        given.any(|(position, parameter)| {
            let mut own = self.named.iter();
            let is_in_place = self
                .named
                .get(position)
                .is_some_and(|it| it.head == parameter.head);
            !is_in_place && own.any(|it| it.head == parameter.head)
        })
    }
}

impl Parameter {
    fn answers_to(&self, keyword: &str) -> bool {
        names(&self.head).any(|word| word.trim_start_matches('$') == keyword)
    }
}

/// What stands before a parameter's type or default.
fn head_of(parameter: &str) -> &str {
    let end = parameter.char_indices().find(|&(at, c)| {
        let is_path = parameter[at..].starts_with("::") || parameter[..at].ends_with(':');
        c == '=' || (c == ':' && !is_path)
    });
    parameter[..end.map_or(parameter.len(), |(at, _)| at)].trim()
}

fn is_variadic(parameter: &str) -> bool {
    let first_word = parameter.split_once(' ').map(|(word, _)| word);
    let declaration = parameter.split(['=', '[']).next().unwrap_or_default();
    declaration.contains("...")
        || (first_word.is_some_and(|word| VARIADIC_WORDS.contains(&word))
            && head_of(parameter).contains(' '))
}

/// Whether it has an `=` that is in no bracket and no arrow.
fn has_default(parameter: &str) -> bool {
    let mut depth = 0;
    for (at, c) in parameter.char_indices() {
        match c {
            '(' | '[' | '{' | '<' => depth += 1,
            '>' if parameter[..at].ends_with(['-', '=']) => {}
            ')' | ']' | '}' | '>' => depth -= 1,
            '=' if depth == 0 && !parameter[at..].starts_with("=>") => return true,
            _ => {}
        }
    }
    false
}

/// `size` in `size=1` and in `size: 1`.
fn keyword_of(argument: &str) -> Option<&str> {
    let end = argument.find(|c: char| !c.is_alphanumeric() && c != '_')?;
    let rest = argument[end..].trim_start();
    let is_operator = ["==", "=>", "::"].iter().any(|sign| rest.starts_with(sign));
    (end > 0 && rest.starts_with(['=', ':']) && !is_operator).then_some(&argument[..end])
}

fn is_comment(bytes: &[u8], at: usize) -> bool {
    let rest = &bytes[at..];
    rest.starts_with(b"//") || rest.starts_with(b"/*") || rest.starts_with(b"# ")
}

/// The offset of its last byte.
fn end_of_comment(text: &str, start: usize) -> Option<usize> {
    let closer = if text[start..].starts_with("/*") {
        "*/"
    } else {
        "\n"
    };
    Some(start + text[start..].find(closer)? + closer.len() - 1)
}

fn line_start(text: &str, line: u32) -> Option<usize> {
    match line.checked_sub(2) {
        Some(skipped) => {
            Some(memchr::memchr_iter(b'\n', text.as_bytes()).nth(skipped as usize)? + 1)
        }
        None => Some(0),
    }
}

/// For each place where `word` stands whole, the text after it and its offset.
fn after_word<'a>(text: &'a str, word: &str) -> impl Iterator<Item = (&'a str, usize)> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).filter_map(move |(at, word)| {
        let after = &text[at + word.len()..];
        (!text[..at].ends_with(is_in_word) && !after.starts_with(is_in_word)).then_some((after, at))
    })
}

/// The first `(` that is not among type parameters, as the one in `<F: Fn(u8)>` is.
fn outside_angles(header: &str) -> Option<usize> {
    let mut depth = 0;
    for (at, c) in header.char_indices() {
        match c {
            '<' | '[' => depth += 1,
            '>' if header[..at].ends_with(['-', '=']) => {}
            '>' | ']' => depth -= 1,
            '(' if depth == 0 => return Some(at),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `None` if the call cannot be counted.
    fn accepts(extension: &str, code: &str, call: &str) -> Option<bool> {
        let language = Language::of_extension(extension).unwrap();
        let outline = language.outline(code);
        let parameters = language.parameters(outline.named("f")[0], code).unwrap();
        Some(parameters.accepts(&language.call(call, 1, "f")?))
    }

    #[test]
    fn a_call_suits_the_parameters_or_does_not() {
        let python = "class A:\n  def f(self, a: dict[str, int], b=(1, 2), *, c=0): pass";
        let rust = "impl A { fn f<F: Fn(u8, u8)>(&mut self, a: &'a str, b: Map<&'a K, V>) {} }";
        let typescript = "function f(a: (x, y) => void, b?: string) {}";
        let cases = [
            ("py", python, "x.f(g(1, 2), c=1)", Some(true)),
            ("py", python, "f('a, b',  # one, two\n 2)", Some(true)),
            ("py", python, "f(1, 2, 3)", Some(false)),
            ("py", python, "f(b=1)", Some(false)),
            ("py", python, "f(1, d=1)", Some(false)),
            ("py", python, "f(*all)", None),
            ("py", "def f(*a, **k): pass", "f(1, 2, z=3)", Some(true)),
            ("rs", rust, "a.f(|x, y| x, ',')", Some(true)),
            ("rs", rust, "a.f(*x)", Some(false)),
            ("ts", typescript, "f((x, y) => { a, b })", Some(true)),
            ("ts", typescript, "f()", Some(false)),
            ("ts", typescript, "f(a<b, c)", None),
            (
                "go",
                "package a\nfunc (s *S) f(a, b int, c ...T) {}",
                "s.f(1, 2)",
                Some(true),
            ),
            ("go", "package a\nfunc f(a, b int) {}", "f(1)", Some(false)),
            (
                "java",
                "class A { void f(Map<K, V> a) {} }",
                "f(new Map<K, V>())",
                Some(true),
            ),
            ("c", "int f(void) {}", "f(\"é\")", Some(false)),
            ("c", "int f(void) {}", "f(\"open", None),
        ];
        for (extension, code, call, expected) in cases {
            assert_eq!(accepts(extension, code, call), expected, "{call} of {code}");
        }
    }
}
