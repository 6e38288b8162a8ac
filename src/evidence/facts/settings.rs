//! Where a line of settings stands: under which keys, or, in a file that is not parsed, in which section and
//! under which less indented lines.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::deprecation::declares_deprecation;
use super::{Collector, FactKind, Keeping, Step};
use crate::base::Lines;
use crate::base::text::{clip, pattern};
use crate::evidence::extract::Subject;
use crate::evidence::plain::plain_setting;
use crate::evidence::version::FileVersion;
use crate::manifest::keys::PlacedEntry;

/// The `[section]` of an INI file, the start of a Dockerfile's stage, or a heading in HTML, with its name.
static SECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\[+([^\[\]]+)\]+\s*(?:[#;].*)?$|^FROM .* (?i:as) (\S+)|^(FROM) |^\s*<h[1-6]\b[^>]*>(.+?)</h",
    )
});
/// A line that tells its block from others of the same kind.
static NAMING_LINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\W?(?:artifactId|id|name|server_name)\b"));
const COMMENT_STARTS: [&str; 5] = ["#", "//", ";", "--", "<!--"];
const MAX_DEPTH: usize = 12;

impl FileVersion {
    fn placed_entries(&self) -> &[PlacedEntry] {
        self.entries.get_or_init(|| match self.keys() {
            Some(Ok(keys)) => keys.placed_entries(&self.text),
            _ => Vec::new(),
        })
    }

    pub fn entries_starting_in(&self, span: &Range<usize>) -> &[PlacedEntry] {
        let entries = self.placed_entries();
        let first = entries.partition_point(|it| it.span.start < span.start);
        let count = entries[first..].partition_point(|it| it.span.start < span.end);
        &entries[first..first + count]
    }

    fn indent_steps(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut section: Option<String> = None;
        // The lines above that are less indented than all after them, each with its indent.
        let mut open: Vec<(usize, String)> = Vec::new();
        for line in self.text.lines() {
            let text = line.trim();
            let indent = line.len() - line.trim_start().len();
            // A brace on a line of its own belongs to the line above.
            if text.is_empty() || text == "{" || is_comment(text) {
                continue;
            }
            open.retain(|(outer, _)| *outer < indent);
            let heading = SECTION.captures(line.trim_end());
            if let Some(name) = heading.and_then(|found| found.iter().skip(1).flatten().next()) {
                section = Some(name.as_str().trim().to_owned());
            }
            let labels: Vec<String> = section
                .iter()
                .chain(open.iter().map(|(_, label)| label))
                .cloned()
                .collect();
            if steps.last().is_none_or(|last: &Step| last.labels != labels) {
                let start = self.span_of(line).start;
                steps.push(Step { start, labels });
            }
            if let Some((_, outer)) = open.last_mut()
                && NAMING_LINE.is_match(text)
            {
                *outer = clip(&format!("{outer} {}", plain_setting(text)), 160);
            }
            // A line that is merely continued encloses nothing.
            if open.len() < MAX_DEPTH && !text.ends_with(['\\', ',']) && !SECTION.is_match(text) {
                let key = text
                    .split(": ")
                    .next()
                    .unwrap_or(text)
                    .trim_end_matches([' ', '{', ':']);
                let is_item = text.starts_with("- ");
                open.push((
                    indent,
                    clip(&plain_setting(if is_item { text } else { key }), 80),
                ));
            }
        }
        steps
    }
}

fn is_comment(line: &str) -> bool {
    COMMENT_STARTS
        .iter()
        .any(|start| line.trim_start().starts_with(start))
}

impl Collector<'_, '_> {
    pub(super) fn read_settings(&mut self) {
        let version = self.version.clone();
        if matches!(self.evidence.subject, Subject::Entry) {
            let line = version.span_of_lines(Lines::one(self.evidence.lines.first));
            return self.read_notice(line);
        }
        let Some(point) = self.point() else {
            return;
        };
        let line = version.span_of_lines(version.lines_of(&(point..point + 1)));
        if version.placed_entries().is_empty() {
            let is_in_comment = is_comment(&version.text[line.clone()]);
            let (labels, _) = version.step_at(point, FileVersion::indent_steps);
            self.add_labels(if is_in_comment { &[] } else { labels }, point);
        } else {
            // Of a table and its first key, which may start together, the key comes last.
            let entry = version.entries_starting_in(&(0..point + 1)).last();
            let path = entry
                .filter(|it| it.span.end > line.start)
                .map(|it| it.path.clone());
            self.add_labels(path.as_slice(), usize::MAX);
        }

        for alias in version
            .entries_starting_in(&line)
            .iter()
            .filter(|it| it.is_alias)
        {
            let reason = format!("the value that {} takes in changed", alias.path);
            self.add(
                FactKind::Value,
                &alias.path,
                vec![alias.digest.short(12)],
                Keeping::Kept,
                reason,
            );
        }
        self.read_notice(line);
    }

    /// A deprecation in the comments above a line, or on it.
    fn read_notice(&mut self, line: Range<usize>) {
        let version = self.version.clone();
        let above = version.text[..line.start].lines().rev();
        let mut comments = above
            .take_while(|line| is_comment(line))
            .chain([&version.text[line.clone()]]);
        let is_deprecated = comments.any(declares_deprecation);
        self.add_deprecation(is_deprecated.then_some("it").as_slice());
    }
}
