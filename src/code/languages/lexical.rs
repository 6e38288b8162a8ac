//! What a line of code says at a glance, in any language. For text that is too much, or too broken, to parse.

use super::Language;
use crate::base::RelPath;

const COMMENT_STARTS: [&str; 6] = ["//", "# ", "##", "/*", "* ", "<!--"];
const DECLARING: &[&str] = &[
    "class",
    "const",
    "def",
    "enum",
    "fn",
    "fun",
    "func",
    "function",
    "interface",
    "let",
    "module",
    "protocol",
    "record",
    "struct",
    "trait",
    "type",
    "val",
    "var",
];
const IMPORTING: [&str; 4] = ["import ", "from ", "use ", "using "];
const IMPORTING_CALLS: [&str; 2] = ["= require(", "typeof import("];
/// What programs call the object that holds their settings.
const SETTINGS_HOLDERS: [&str; 6] = ["opts", "options", "settings", "config", "conf", "cfg"];
const INTERNAL_MARKS: [&str; 4] = ["@internal", "@private", "@hidden", "doc(hidden)"];
/// Stand near the name of a flag where a program declares or reads it.
const FLAG_SIGNS: [&str; 9] = [
    "add_argument",
    "option",
    "flag",
    "argv",
    "parser",
    "long",
    ".on(",
    "addopt",
    "usage",
];
/// Stand near a flag that is passed to another program.
const PASSING_SIGNS: [&str; 8] = [
    ".push(",
    ".append(",
    ".extend(",
    "+=",
    "subprocess",
    "spawn",
    "exec",
    ".arg(\"-",
];

/// A line without its comment.
pub struct CodeLine<'a> {
    /// Counted from 0.
    pub index: usize,
    pub text: &'a str,
    pub is_docstring: bool,
}

/// The lines that hold more than a comment.
pub fn code_lines(text: &str) -> impl Iterator<Item = CodeLine<'_>> {
    lines_of_code(text, false)
}

/// The same for the text of a file, whose name tells whether `# if` starts a directive or a comment.
pub fn code_lines_in<'a>(
    path: &RelPath,
    text: &'a str,
) -> impl Iterator<Item = CodeLine<'a>> + use<'a> {
    // A template, such as `config.h.in`, has its language's extension before the last.
    let mut languages = path
        .name()
        .split('.')
        .skip(1)
        .filter_map(Language::of_extension);
    lines_of_code(text, languages.any(Language::has_headers))
}

fn lines_of_code(text: &str, has_macros: bool) -> impl Iterator<Item = CodeLine<'_>> {
    let mut open_string: Option<bool> = None;
    text.lines().enumerate().filter_map(move |(index, line)| {
        let text = line.trim_ascii();
        let is_comment = || {
            COMMENT_STARTS.iter().any(|start| text.starts_with(start))
                && !(has_macros && names_macro(text))
        };
        if text.is_empty() || (open_string.is_none() && is_comment()) {
            return None;
        }
        let starts_docstring = text.trim_start_matches('r').starts_with("\"\"\"");
        let is_docstring = open_string.unwrap_or(starts_docstring);
        if triple_quotes(text) % 2 == 1 {
            open_string = open_string.xor(Some(is_docstring));
        }
        Some(CodeLine {
            index,
            text: without_comment(text),
            is_docstring,
        })
    })
}

/// Whether a line defines or tests a macro. C may indent it after the `#`, so that it looks like a comment.
fn names_macro(line: &str) -> bool {
    let directive = line.strip_prefix('#').unwrap_or_default().trim_start();
    let Some(("define" | "if" | "ifdef" | "ifndef" | "elif", rest)) = directive.split_once(' ')
    else {
        return false;
    };
    let rest = rest.trim_start_matches([' ', '!', '(']);
    let name = rest.split([' ', '(']).next().unwrap_or_default();
    name == "defined" || (name.contains('_') && !name.contains(char::is_lowercase))
}

fn triple_quotes(line: &str) -> usize {
    let quotes = memchr::memchr_iter(b'"', line.as_bytes());
    quotes
        .filter(|&at| line[at..].starts_with("\"\"\""))
        .count()
}

/// The line up to a comment that ends it.
pub fn without_comment(line: &str) -> &str {
    let start = memchr::memchr2_iter(b'#', b'/', line.as_bytes()).find(|&at| {
        let (code, rest) = line.split_at(at);
        code.ends_with(' ') && (rest.starts_with("# ") || rest.starts_with("// "))
    });
    &line[..start.unwrap_or(line.len())]
}

/// The name that a line declares by a keyword: `send` for `pub async fn send(`.
pub fn declared_name(line: &str) -> Option<&str> {
    let mut rest = line.trim_start();
    let mut has_keyword = false;
    loop {
        // Go writes a method's receiver before its name.
        if has_keyword && rest.starts_with('(') {
            rest = rest.split_once(')')?.1.trim_start();
        }
        let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        if word.is_empty() {
            return None;
        }
        if DECLARING.contains(&word) {
            has_keyword = true;
        } else if has_keyword {
            return Some(word);
        }
        rest = after.strip_prefix(' ')?.trim_start();
    }
}

pub fn is_import(line: &str) -> bool {
    IMPORTING.iter().any(|start| line.starts_with(start))
        || IMPORTING_CALLS.iter().any(|call| line.contains(call))
}

/// The module of an import, as it is written: `a.b` in `from a.b import c`, and `a/b` in `import { c } from 'a/b'`.
pub fn imported_module(line: &str) -> Option<&str> {
    if !is_import(line) {
        return None;
    }
    let quoted = line.split(['"', '\'']).nth(1);
    let mut words = line.split_whitespace().skip(1);
    let bare = words.find(|word| !matches!(*word, "static" | "type" | "function"));
    // An import that opens a brace names its module on a later line.
    quoted.or(bare.filter(|word| !word.starts_with('{') && !line.ends_with(" {")))
}

/// Whether a path of modules that starts with this word stays within its package.
pub fn is_own_module(start: &str) -> bool {
    matches!(start, "crate" | "self" | "super")
}

/// Whether a name between `before` and `after` is a setting that the program takes: read as in `options.name` or
/// `opts[:name]`, or given to a field as in `yaml:"name"`.
pub fn takes_setting(before: &str, after: &str) -> bool {
    if before.ends_with(":\"") && before.contains('`') {
        return after.starts_with(['"', ',']);
    }
    let mut signs = [".", "[:", ".fetch(:"].iter();
    let Some(holder) = signs.find_map(|sign| before.strip_suffix(sign)) else {
        return false;
    };
    let holder = holder.trim_end_matches('?').to_ascii_lowercase();
    let after = after.trim_start_matches(']');
    SETTINGS_HOLDERS.iter().any(|name| holder.ends_with(name))
        && !after.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '('))
        && !after.starts_with(" = ")
}

/// `item` in `for item in items:` and in `for (const item of items)`.
pub fn loop_variable(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("for ")?;
    let (before, _) = rest
        .split_once(" in ")
        .or_else(|| rest.split_once(" of "))?;
    before.rsplit([' ', '(']).next()
}

/// Whether a line says that the declaration below it is not for users.
pub fn marks_internal(line: &str) -> bool {
    INTERNAL_MARKS.iter().any(|mark| line.contains(mark))
}

/// `setup.py`, but not `vue.js`, which is as likely a product.
pub fn is_name_of_code_file(word: &str) -> bool {
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    extension != "js" && Language::of_extension(extension).is_some()
}

/// Whether a line has the words of a program that takes a flag.
pub fn tells_of_flag(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    FLAG_SIGNS.iter().any(|sign| line.contains(sign))
}

/// Whether a string, between `before` and `after` on the line below `previous`, is the name of a flag without its dashes.
pub fn names_flag(previous: &str, before: &str, after: &str) -> bool {
    let is_first = matches!(before.trim_end(), "" | "Name:") && after.starts_with(',');
    if is_first {
        return previous.ends_with(['(', '{']) && tells_of_flag(previous);
    }
    !before.contains('[') && tells_of_flag(before) && !declares_argument(before)
}

/// Whether a line declares an argument. One whose name has no dashes is positional.
pub fn declares_argument(line: &str) -> bool {
    line.contains("argument(")
}

/// The member that a line of a method assigns: `size` for `self.size = 0`.
pub fn assigned_member(line: &str) -> Option<&str> {
    let (receiver, member) = line.split_once(" = ")?.0.split_once('.')?;
    is_receiver(receiver).then_some(member)
}

/// Whether a line puts the value of a variable in its place, as a shell does with `${NAME}`.
pub fn expands(line: &str, name: &str) -> bool {
    let mut places = line.match_indices(name);
    places.any(|(at, _)| line[..at].trim_end_matches('{').ends_with('$'))
}

/// Whether a line declares `name` as something to call, and gives it no body: `function send(to);`.
pub fn is_signature(line: &str, name: &str) -> bool {
    let after = line.split_once(name).map_or("", |(_, after)| after);
    after.starts_with('(') && after.ends_with(';') && !after.contains('{')
}

/// Whether a parameter takes any number of arguments: `...rest` or `*args`.
pub fn is_variadic(parameter: &str) -> bool {
    parameter.starts_with('*') || parameter.contains("...")
}

/// Whether a line hands a flag to another program.
pub fn passes_flag(line: &str) -> bool {
    PASSING_SIGNS.iter().any(|sign| line.contains(sign))
}

/// Whether a line is an attribute that makes a flag of the field below it: `#[arg(long)]`.
pub fn makes_flag_of_field(line: &str) -> bool {
    line.starts_with("#[") && (line.contains("long,") || line.contains("long)"))
}

/// The name of the field that a line declares.
pub fn field_name(line: &str) -> Option<&str> {
    line.split_once(':')?.0.split_whitespace().next_back()
}

/// Whether a parameter stands for the object of a method, which docs may leave out.
pub fn is_receiver(parameter: &str) -> bool {
    let name = parameter.rsplit(['&', ' ']).next().unwrap_or_default();
    matches!(name, "self" | "cls" | "this")
}

impl Language {
    /// The language that the tag of a code block names: `python`, `rs`, `c++`.
    pub fn of_tag(tag: &str) -> Option<Self> {
        let tag = match tag {
            "golang" => "go",
            "csharp" => "cs",
            other => other,
        };
        Self::of_extension(tag).or_else(|| Self::find(|spec| spec.name.eq_ignore_ascii_case(tag)))
    }
}
