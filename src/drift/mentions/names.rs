//! The paths, identifiers, flags and tasks in one piece of text.

use std::borrow::Cow;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::{Kind, Name};
use crate::base::text::pattern;
use crate::base::words;
use crate::code::lexical;
use crate::drift::vocabulary::{self, is_word_byte, runs};
use crate::manifest::tasks;

const MIN_NAME_BYTES: usize = 3;
/// A longer line of code is data.
const MAX_CODE_BYTES: usize = 500;
/// Besides those of code, these make a word of plain text the name of a file.
const FILE_EXTENSIONS: [&str; 11] = [
    "bat", "ini", "json", "md", "ps1", "rst", "toml", "txt", "xml", "yaml", "yml",
];

/// What docs write before a name: `~shop.tax`, `.close()`, `@cached`.
const SIGILS: [char; 3] = ['~', '.', '@'];
/// What stands between a name and its member.
const JOINTS: [&str; 4] = [".", "::", "->", "#"];

/// A file or folder on a branch that moves, at GitHub or GitLab.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^https?://git(?:hub|lab)\.com/([^/]+/[^/]+)/(?:-/)?(?:blob|tree)/(?:main|master|dev|develop|HEAD)/([^#?]+)",
    )
});

type Visit<'a> = &'a mut dyn FnMut(Name);

/// Whether it is made of several words, and so is no everyday word.
pub fn is_compound(identifier: &str) -> bool {
    let is_lowercase = identifier.bytes().all(|byte| byte.is_ascii_lowercase());
    !is_lowercase && words::parts(identifier).len() > 1
}

/// Whether it has so many words that two things seldom share it by chance.
pub fn is_distinctive(identifier: &str) -> bool {
    words::parts(identifier).len() > 2
}

/// What a program may call the value of a flag: `dry_run` or `dryRun` for `dry-run`.
pub fn field_names(flag: &str) -> [String; 2] {
    let mut parts = flag.split('-');
    let mut camel_case = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let mut letters = part.chars();
        camel_case.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        camel_case.extend(letters);
    }
    [flag.replace('-', "_"), camel_case]
}

fn name(text: &str, kind: Kind, is_in_block: bool) -> Name {
    Name {
        text: text.into(),
        kind,
        is_in_block,
        is_plain: false,
    }
}

fn plain(name: Name) -> Name {
    Name {
        is_plain: true,
        ..name
    }
}

/// A span of code, or one line of a block.
pub fn in_code(code: &str, is_in_block: bool, visit: Visit) {
    if code.len() > MAX_CODE_BYTES {
        return;
    }
    // Most spans are one name, and most lines have no flag.
    if code.contains(' ') {
        for invocation in tasks::invocations(code) {
            let kind = Kind::Task {
                runner: invocation.runner,
                is_explicit: invocation.is_explicit,
            };
            visit(name(invocation.task, kind, is_in_block));
        }
    }
    if code.contains('-') {
        for (offset, flag) in flags(code) {
            if !tasks::is_for_other_program(&code[..offset]) {
                visit(name(flag, Kind::Flag, is_in_block));
            }
        }
    }
    // A block may as well hold output, whose sentences start with a capital.
    let is_sentence = |word: &str| {
        is_in_block
            && is_plain_word(word)
            && !code.contains(['(', '{', '=', '<'])
            && !lexical::is_import(code)
    };
    let subject = code.trim_start_matches(SIGILS).split('(').next();
    let is_inside = |byte: u8| {
        let is_bracket = matches!(byte, b'(' | b')' | b'[' | b']');
        let is_mark = matches!(byte, b'"' | b'\'' | b'`' | b',' | b';' | b'=' | b'|');
        !(byte.is_ascii_whitespace() || is_bracket || is_mark)
    };
    for (_, word) in runs(code, is_inside) {
        let is_whole = !is_in_block && subject == Some(word.trim_start_matches(SIGILS));
        if !is_whole && word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            continue;
        }
        if word.contains("://") {
            in_address(word, visit);
            continue;
        }
        let is_alone = !is_in_block && word.len() == code.len();
        let is_path = |text: &str| text.contains(['/', '.']) || (is_alone && text.contains('-'));
        if is_path(word)
            && let Some(path) = path(word)
            && is_path(path)
        {
            visit(name(path, Kind::Path, is_in_block));
        }
        // `src/a.py#name` and `tests/a.py::name` name a definition too.
        let symbol = match word.rsplit_once('/') {
            Some((_, file)) => file.split_once(['#', ':']).map_or("", |(_, symbol)| symbol),
            None => word,
        };
        if !is_sentence(symbol) {
            identifiers(symbol, is_whole, is_in_block, visit);
        }
    }
}

/// An everyday word counts only with a qualifier, or if it `is_whole`: all that a span says.
fn identifiers(word: &str, is_whole: bool, is_in_block: bool, visit: Visit) {
    let mut qualifier = String::new();
    let mut last_end = None;
    let mut parts = runs(word, is_word_byte).peekable();
    while let Some((start, part)) = parts.next() {
        let end = start + part.len();
        let is_joined = last_end.is_some_and(|last| JOINTS.contains(&&word[last..start]));
        if !is_joined {
            qualifier.clear();
        }
        // `<PROGRAM>_HOME` and `--dry-run` are not made of names.
        let (before, after) = (&word[..start], &word[end..]);
        let is_suffix = !is_joined && before.ends_with(['>', '}']) && part.starts_with('_');
        let has_dash =
            before.ends_with('-') || (after.starts_with('-') && !after.starts_with("->"));
        if is_suffix || has_dash || part.starts_with(|c: char| c.is_ascii_digit()) {
            continue;
        }
        last_end = Some(end);
        if is_joined && part == "prototype" {
            continue;
        }
        let counts = is_whole || is_joined || is_capitalized(part) || is_compound(part);
        if counts && part.len() >= MIN_NAME_BYTES {
            let kind = Kind::Identifier(qualifier.as_str().into());
            visit(name(part, kind, is_in_block));
        }
        if parts.peek().is_some() {
            qualifier.extend([if is_joined { "." } else { "" }, part]);
        }
    }
}

fn is_file_name(word: &str) -> bool {
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    lexical::is_name_of_code_file(word) || FILE_EXTENSIONS.contains(&extension)
}

/// `fetchAll` and `BatchRunner`, but neither `iPhone` nor `MongoDB`.
fn is_camel_case(word: &str) -> bool {
    let is_hump = |letters: &[u8]| {
        let [first, second, third, fourth] = *letters else {
            return false;
        };
        first.is_ascii_alphabetic()
            && second.is_ascii_lowercase()
            && third.is_ascii_uppercase()
            && fourth.is_ascii_lowercase()
    };
    word.as_bytes().windows(4).any(is_hump)
}

/// Most words of prose, which need no closer look: only the first letter is a capital, and only a mark follows.
fn is_everyday_word(word: &str) -> bool {
    match word.as_bytes() {
        [first, inner @ .., last] => {
            first.is_ascii_alphabetic()
                && inner.iter().all(u8::is_ascii_lowercase)
                && !b"/(".contains(last)
        }
        _ => true,
    }
}

fn is_plain_word(word: &str) -> bool {
    let word = word.trim_end_matches([':', '.']);
    word.chars().all(char::is_alphabetic) && !is_compound(word)
}

fn is_capitalized(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
}

/// Each long flag after its offset. Go's have one dash.
fn flags(text: &str) -> impl Iterator<Item = (usize, &str)> {
    vocabulary::tokens(text).filter_map(|(offset, token)| {
        let flag = match token.strip_prefix("--") {
            Some(flag) => flag,
            None => token.strip_prefix('-').filter(|flag| {
                flag.len() >= MIN_NAME_BYTES && (offset == 0 || text[..offset].ends_with(' '))
            })?,
        };
        let is_flag = flag.starts_with(|c: char| c.is_ascii_alphabetic()) && !flag.ends_with('-');
        is_flag.then_some((offset, token))
    })
}

/// The path that a word is, without a line number or a symbol. Of a pattern, the folder before its first wildcard.
fn path(word: &str) -> Option<&str> {
    let mut path = word.trim_start_matches('@').split([':', '#']).next()?;
    if let Some(wildcard) = path.find(['*', '<', '{', '$']) {
        path = &path[..=path[..wildcard].rfind('/')?];
    }
    let path = path.trim_end_matches('.');
    let is_plain = path
        .chars()
        .all(|c| c.is_alphanumeric() || "._-/+".contains(c));
    let is_path = is_plain && !path.starts_with(['/', '-']) && path.contains(char::is_alphabetic);
    is_path.then_some(path)
}

/// Outside code, only what can be nothing but a name counts. Visits each with its offset.
pub fn in_plain_text(text: &str, visit: &mut dyn FnMut(usize, Name)) {
    let is_inside = |byte| !matches!(byte, b' ' | b'\n' | b'|' | b'[' | b']' | b'"' | b'*' | b',');
    let mut quotes = memchr::memchr_iter(b'"', text.as_bytes()).peekable();
    let mut is_quoted = false;
    for (start, piece) in runs(text, is_inside) {
        if is_everyday_word(piece) {
            continue;
        }
        while quotes.next_if(|&quote| quote < start).is_some() {
            is_quoted = !is_quoted;
        }
        let opens_quote = text[..start].ends_with('"');
        let mut piece = Cow::Borrowed(piece);
        if piece.contains('\\') {
            piece = Cow::Owned(piece.replace("\\_", "_"));
        }
        let word = piece.trim_start_matches(['(', '\'', '_']);
        let (word, is_call) = match word.split_once('(') {
            Some((word, rest)) => (word, !rest.starts_with("s)")),
            None => (
                word.trim_end_matches(['.', ':', ';', ')', '\'', '_', '!', '?']),
                false,
            ),
        };
        let mut visit = |name| visit(start, name);
        if word.starts_with("--") {
            flags(word).for_each(|(_, flag)| visit(name(flag, Kind::Flag, false)));
        } else if word.contains('/') || is_file_name(word) {
            if let Some(path) = path(word) {
                visit(name(path, Kind::Path, false));
            }
        } else if (is_call || word.contains('_') || is_camel_case(word))
            && !word.contains(['<', '>', '='])
        {
            // Words in quotation marks are someone's, such as the title of a bug.
            if is_call || word.contains('.') {
                identifiers(word, false, false, &mut visit);
            } else if !is_quoted || opens_quote {
                identifiers(word, false, false, &mut |name| visit(plain(name)));
            }
        }
    }
}

/// A heading of one word.
pub fn in_title(title: &str, visit: Visit) {
    if is_compound(title) && !title.contains(['/', '-']) {
        let is_qualified = title.contains(['.', '(']);
        identifiers(title, false, false, &mut |name| {
            visit(if is_qualified { name } else { plain(name) });
        });
    }
}

/// The argument of a directive: a file to include, or a definition to document.
pub fn in_directive(argument: &str, visit: Visit) {
    if argument.contains('/') {
        in_link(argument, visit);
    } else if !argument.split('(').next().unwrap_or_default().contains(' ') {
        in_code(argument, false, visit);
    }
}

pub fn in_link(target: &str, visit: Visit) {
    if target.contains(':') {
        return in_address(target, visit);
    }
    let file = target.split(['#', '?']).next().unwrap_or_default();
    if file.contains(char::is_alphanumeric) && !file.starts_with("//") {
        visit(name(
            &percent_decode_str(file).decode_utf8_lossy(),
            Kind::Link,
            false,
        ));
    }
}

fn in_address(address: &str, visit: Visit) {
    if address.contains("://git")
        && let Some(captures) = ADDRESS.captures(address)
    {
        let path = captures[2].trim_end_matches(['.', ',']);
        visit(name(path, Kind::Address(captures[1].into()), false));
    }
}
