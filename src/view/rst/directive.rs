//! What starts with `..`: a directive, or else a comment, a link's target or a footnote.

use std::sync::LazyLock;

use regex::Regex;

use super::inline::{as_code, link, math, split_title};
use super::{Converter, blank, code, dedented, filled, quoted};
use crate::base::text::pattern;

static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^ +(?:\w+:)?([\w-]+) ?::(?: +(.*))?$"));
static OPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^:[\w-]+:(?: |$)"));
/// The options by which only a part of a file is included.
static NARROWING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^:(?:start-|end-|lines:|pyobject:)"));

impl Converter<'_> {
    /// `opening` follows the dots, and `body` is what is indented below them.
    pub(super) fn directive(&mut self, opening: &str, body: &[&str]) -> Vec<String> {
        let Some(found) = DIRECTIVE.captures(opening) else {
            let is_footnote = opening.starts_with(" [");
            if is_footnote {
                return self.blocks(&[&[opening.trim_start()], body].concat());
            }
            return blank(1 + body.len());
        };
        let name = found[1].to_lowercase();
        let argument = found.get(2).map_or("", |it| it.as_str());
        let is_narrowed = body.iter().any(|line| NARROWING.is_match(line));
        let mut body = body.to_vec();
        let head = filled(&body);
        if let Some(start) = body[..head].iter().position(|line| OPTION.is_match(line)) {
            body[start..head].fill("");
        }
        let body = dedented(&body, usize::MAX);

        let (first, rest) = match name.as_str() {
            "code-block" | "code" | "sourcecode" => (String::new(), code(argument, &body)),
            "console" | "doctest" | "testcode" | "testoutput" | "parsed-literal" | "csv-table"
            | "graphviz" | "mermaid" => (String::new(), code(&name, &body)),
            "math" if argument.is_empty() => (String::new(), code(&name, &body)),
            "math" => (math(argument, "$$"), code(&name, &body)),
            "note" | "tip" | "hint" | "important" | "warning" | "caution" | "attention"
            | "danger" | "error" | "todo" => {
                return self.callout(&format!("[!{name}]"), argument, &body);
            }
            "seealso" => return self.callout("[!info] See also", argument, &body),
            "admonition" | "topic" | "sidebar" => {
                let title = format!("[!note] {}", self.inline.convert(argument));
                return self.callout(&title, "", &body);
            }
            "versionadded" | "versionchanged" | "versionremoved" | "deprecated" => {
                let event = name.trim_start_matches("version");
                let (initial, rest) = event.split_at(1);
                let version = self.inline.convert(argument);
                let title = format!("[!info] {}{rest} in {version}", initial.to_uppercase());
                return self.callout(&title, "", &body);
            }
            "image" | "figure" => {
                let picture = format!("!{}", link("", &self.inline.address(argument)));
                (picture, self.blocks(&body))
            }
            "include" | "literalinclude" if is_narrowed => {
                let file = self.inline.document(argument, argument);
                (format!("A part of {file}."), blank(body.len()))
            }
            "include" | "literalinclude" => {
                let embed = format!("!{}", link(argument, &self.inline.address(argument)));
                (embed, blank(body.len()))
            }
            "toctree" => {
                let entries = body.iter().map(|line| self.entry(line.trim()));
                (String::new(), entries.collect())
            }
            "currentmodule" | "module" | "highlight" | "index" | "contents" | "meta" | "raw"
            | "rst-class" | "default-role" | "role" | "sectnum" | "testsetup" | "testcleanup" => {
                return blank(1 + body.len());
            }
            "tabs" | "only" | "container" | "glossary" => (String::new(), self.blocks(&body)),
            "tab" | "group-tab" | "rubric" | "table" | "list-table" => {
                let title = format!("<b>{}</b>", self.inline.convert(argument));
                (title, self.blocks(&body))
            }
            // Most others describe one thing, as `.. function:: open(path)` does.
            _ => {
                let kind = name.trim_start_matches("auto");
                let first = format!("*{kind}* {}", as_code(argument));
                (first, quoted(self.blocks(&body)))
            }
        };
        std::iter::once(first).chain(rest).collect()
    }

    /// `start` is text that begins on the directive's own line.
    fn callout(&mut self, title: &str, start: &str, body: &[&str]) -> Vec<String> {
        let mut lines = self.blocks(&[&[start], body].concat());
        // A callout's first line is its title, so that text joins the next line, or follows the title if that is taken.
        let start = std::mem::replace(&mut lines[0], title.to_owned());
        match lines.get_mut(1) {
            _ if start.is_empty() => {}
            Some(next) if body.len() > 1 && !next.starts_with('`') => {
                next.insert_str(0, &format!("{start} "));
            }
            _ => lines[0] += &format!(" {start}"),
        }
        quoted(lines)
    }

    /// A line of a table of contents.
    fn entry(&self, line: &str) -> String {
        if line.is_empty() {
            return String::new();
        }
        let (title, name) = split_title(line);
        format!("- {}", self.inline.document(title.unwrap_or(name), name))
    }
}
