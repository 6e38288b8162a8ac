//! reStructuredText as markdown, line for line, so that a link to a line or a note on one keeps its place.
//!
//! It draws what a reader needs, and runs no part of Sphinx: no table is laid out, and a file that is included only in
//! part is a link.

mod directive;
mod inline;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::Regex;

use crate::base::RelPath;
use crate::base::text::pattern;
use crate::model::Project;
use inline::Inline;

/// What is nested more deeply is shown as it was written.
const MAX_DEPTH: usize = 24;

static LIST_MARKER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[-*+•]|\(?(\d{1,6}|#)[.)]|:([^:`]+):)(?: +|$)"));
static TABLE_BORDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\+[-=+]+\+|=+(?: +=+)+)$"));

/// The file that a name in a document means. It may lack its extension.
type Locate<'a> = &'a dyn Fn(&str) -> Option<RelPath>;

/// `None` unless the file is reStructuredText, as a `.txt` is too where Sphinx's markup stands in its index.
pub fn as_markdown(project: &Project, path: &RelPath, text: &str) -> Option<String> {
    let extension = path.extension();
    let index_of =
        |folder: &RelPath| project.source(folder.child(&format!("index.{extension}")).as_str());
    // The folder of the whole manual.
    let top = path.ancestors().filter(|it| index_of(it).is_some()).last();
    let is_rst = match extension.to_ascii_lowercase().as_str() {
        "rst" => true,
        "txt" => {
            let index = top.as_ref().and_then(|top| project.text(index_of(top)?));
            index.is_some_and(|text| text.contains(".. toctree::") || text.contains(":doc:`"))
        }
        _ => false,
    };
    if !is_rst {
        return None;
    }
    let (folder, top) = (path.folder(), top.unwrap_or_default());
    let locate = |name: &str| {
        let nearest = if name.starts_with('/') { &top } else { &folder };
        // The names in an included file start from the document that includes it, which often lies higher.
        let mut starts = std::iter::once(nearest.clone()).chain(nearest.ancestors());
        starts.find_map(|start| {
            let endings = [".rst", ".txt", ".md", ""].into_iter();
            let mut paths = endings.filter_map(|ending| start.join(&format!("{name}{ending}")));
            paths.find(|path| project.exists(path))
        })
    };
    Some(convert(text, &locate))
}

fn convert(text: &str, locate: Locate) -> String {
    let text = text.replace('\t', "        ");
    let lines: Vec<&str> = text.split('\n').map(str::trim_end).collect();
    let mut converter = Converter {
        inline: Inline::new(&text, locate),
        heading_styles: Vec::new(),
        depth: 0,
    };
    converter.blocks(&lines).join("\n")
}

/// Each method takes the lines from a block's start on, and returns one line for each that the block has.
struct Converter<'a> {
    inline: Inline<'a>,
    /// The character of each level's underline, and whether it has an overline too.
    heading_styles: Vec<(char, bool)>,
    depth: usize,
}

impl Converter<'_> {
    fn blocks(&mut self, lines: &[&str]) -> Vec<String> {
        if self.depth == MAX_DEPTH {
            return verbatim(lines);
        }
        self.depth += 1;
        let mut done = Vec::new();
        while done.len() < lines.len() {
            let block = self.block(&lines[done.len()..]);
            done.extend(block);
        }
        self.depth -= 1;
        done
    }

    fn block(&mut self, lines: &[&str]) -> Vec<String> {
        let first = lines[0];
        if first.is_empty() {
            return blank(1);
        }
        if first.starts_with(' ') {
            return quoted(self.blocks(&indented(lines)));
        }
        if let Some(heading) = self.heading(lines) {
            return heading;
        }
        if first == ".." || first.starts_with(".. ") {
            return self.directive(&first[2..], &indented(&lines[1..]));
        }
        if TABLE_BORDER.is_match(first) {
            return verbatim(&lines[..table_length(lines)]);
        }
        if first.starts_with(">>> ") {
            return verbatim(&lines[..filled(lines)]);
        }
        // Such a line keeps its break.
        if first == "|" || first.starts_with("| ") {
            return vec![self.inline.convert(first[1..].trim_start()) + "  "];
        }
        if adornment(first).is_some() && first.len() > 3 {
            return vec!["***".to_owned()];
        }
        self.item(lines).unwrap_or_else(|| self.paragraph(lines))
    }

    fn heading(&mut self, lines: &[&str]) -> Option<Vec<String>> {
        let has_overline = adornment(lines[0]).is_some();
        let place = usize::from(has_overline);
        let (title, underline) = (lines.get(place)?.trim(), lines.get(place + 1)?);
        let style = (adornment(underline)?, has_overline);
        if title.is_empty() || underline.len() < title.chars().count().min(4) {
            return None;
        }
        if !self.heading_styles.contains(&style) {
            self.heading_styles.push(style);
        }
        let level = self.heading_styles.iter().position(|it| *it == style)? + 1;
        let mut done = blank(place + 2);
        done[place] = format!(
            "{} {}",
            "#".repeat(level.min(6)),
            self.inline.convert(title)
        );
        Some(done)
    }

    /// An item of a list, or a field such as `:Author: Ana`.
    fn item(&mut self, lines: &[&str]) -> Option<Vec<String>> {
        let found = LIST_MARKER.captures(lines[0])?;
        let width = found[0].len();
        let marker = match found.get(1).map(|number| number.as_str()) {
            Some("#") => "1. ".to_owned(),
            Some(number) => format!("{number}. "),
            None => "- ".to_owned(),
        };
        let mut body = vec![&lines[0][width..]];
        body.extend(dedented(&lines[1..][..indented_length(&lines[1..])], width));
        let mut done = self.blocks(&body);
        if let Some(field) = found.get(2) {
            done[0].insert_str(0, &format!("**{}:** ", self.inline.convert(field.as_str())));
        }
        done[0].insert_str(0, &marker);
        for line in &mut done[1..] {
            line.insert_str(0, &" ".repeat(marker.len()));
        }
        Some(done)
    }

    /// With the code that its `::` announces. A line with indented text right below it is a term.
    fn paragraph(&mut self, lines: &[&str]) -> Vec<String> {
        let is_flush = |line: &&&str| !line.is_empty() && !line.starts_with(' ');
        let length = lines.iter().take_while(is_flush).count();
        let (own, rest) = lines.split_at(length);
        let text = own.join("\n");
        let (text, announces_code) = match text.strip_suffix("::") {
            Some(start) if start.is_empty() || start.ends_with([' ', '\n']) => (start, true),
            Some(_) => (&text[..text.len() - 1], true),
            None => (text.as_str(), false),
        };
        let markdown = self.inline.convert(text);
        let mut done: Vec<String> = markdown.split('\n').map(str::to_owned).collect();
        done.resize(length, String::new());
        if announces_code {
            done.extend(code("", &indented(rest)));
        } else if length == 1 && rest.first().is_some_and(|line| line.starts_with(' ')) {
            // Plain text would run on from the last term's quotation.
            done[0].insert_str(0, "#### ");
        }
        done
    }
}

fn blank(count: usize) -> Vec<String> {
    vec![String::new(); count]
}

/// How many lines come before a blank one.
fn filled(lines: &[&str]) -> usize {
    lines.iter().take_while(|line| !line.is_empty()).count()
}

/// The one sign of which a line such as `=====` consists.
fn adornment(line: &str) -> Option<char> {
    let sign = line.chars().next().filter(char::is_ascii_punctuation)?;
    let is_markup = line == ".." || line == "::" || line.len() == 1;
    (!is_markup && line.chars().all(|other| other == sign)).then_some(sign)
}

/// A table of `===` may hold blank lines, and ends with a border that has one below it.
fn table_length(lines: &[&str]) -> usize {
    let mut length = filled(lines);
    while !TABLE_BORDER.is_match(lines[length - 1]) {
        match lines.get(length + 1..).map(filled) {
            Some(more @ 1..) => length += 1 + more,
            _ => break,
        }
    }
    length
}

fn indented_length(lines: &[&str]) -> usize {
    let is_inside = |line: &&&str| line.is_empty() || line.starts_with(' ');
    lines.iter().take_while(is_inside).count()
}

/// The lines up to the next that is not indented, moved to the left.
fn indented<'t>(lines: &[&'t str]) -> Vec<&'t str> {
    dedented(&lines[..indented_length(lines)], usize::MAX)
}

/// Without the spaces that all start with, up to `most`.
fn dedented<'t>(lines: &[&'t str], most: usize) -> Vec<&'t str> {
    let indents = lines.iter().filter_map(|line| line.find(|c| c != ' '));
    let indent = indents.fold(most, usize::min);
    let moved = |line: &&'t str| line.get(indent..).unwrap_or_default();
    lines.iter().map(moved).collect()
}

/// A last line that is blank stays outside, to end the quotation.
fn quoted(mut lines: Vec<String>) -> Vec<String> {
    let inside = lines.len() - usize::from(lines.last().is_some_and(|it| it.trim().is_empty()));
    for line in &mut lines[..inside] {
        line.insert_str(0, "> ");
    }
    lines
}

/// Markdown's code by indentation, which needs no lines for fences.
fn verbatim(lines: &[&str]) -> Vec<String> {
    lines.iter().map(|line| format!("    {line}")).collect()
}

/// The blank lines around the code become its fences.
fn code(language: &str, lines: &[&str]) -> Vec<String> {
    let first = lines.iter().position(|line| !line.is_empty());
    let last = lines.iter().rposition(|line| !line.is_empty());
    let (Some(first @ 1..), Some(last)) = (first, last) else {
        return verbatim(lines);
    };
    if last + 1 == lines.len() {
        return verbatim(lines);
    }
    let runs = lines.iter().flat_map(|line| line.split(|c| c != '`'));
    let fence = "`".repeat(runs.map(str::len).fold(2, usize::max) + 1);
    let mut done: Vec<String> = lines.iter().map(|line| (*line).to_owned()).collect();
    let is_in_name = |c: char| c.is_alphanumeric() || "+-_".contains(c);
    let name = language
        .split(|c| !is_in_name(c))
        .next()
        .unwrap_or_default();
    done[first - 1] = format!("{fence}{name}");
    done[last + 1] = fence;
    done
}
