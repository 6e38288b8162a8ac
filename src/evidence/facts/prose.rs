//! Where a sentence stands: under which headings and list items, in which table, and whether it is struck out.
//!
//! Saved hashes depend on this, so it follows rules of our own and not a markdown parser.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Collector;
use crate::base::text::{clip, pattern};
use crate::evidence::extract::Subject;
use crate::evidence::version::FileVersion;

static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(#{1,6}|={1,6})[ \t]+(\S.*)"));
/// The number of a section, which changes when another is added. A version or a date is no such number.
static SECTION_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\W*\d{1,2}(?:\.\d{1,2})*[.)]? +[*_`]*(\p{Alphabetic})"));
/// What starts a list item, or a block of reStructuredText or MkDocs.
static ITEM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[-*+•]|\d{1,3}[.)]|\.\.|!!!)(?:\s|$)"));
static WITHDRAWN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im)^\W*status\W+(?:deprecated|obsolete|rejected|superseded|withdrawn)|^deprecated: true",
    )
});
/// A line that declares its section deprecated. An item of a list, as in a changelog, speaks of something else.
static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:\.\. deprecated::|[>\s]*[*_]*(?:Deprecated|DEPRECATED)\b|[>\s]*[*_]*This \w* ?is (?:now )?deprecated)",
    )
});
static HIDDEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?sm)<!--.*?-->|^[ \t]*/\*[\s*].*?\*/|^////$.*?^////$|\{/\*.*?\*/\}",
        r"|<(?:del|s|strike)>.*?</(?:del|s|strike)>|~~[^\s~](?:[^\n~]|\n[^\n~])*~~",
    ))
});
/// An item, or the line that leads into a list, is known by this many words, however its lines are wrapped.
const MAX_LABEL_WORDS: usize = 5;
const MAX_DEPTH: usize = 12;

/// From `start` to the next step, the text stands under these labels.
pub struct Step {
    pub(super) start: usize,
    pub(super) labels: Vec<String>,
}

#[derive(Default)]
struct Reader {
    /// Each with its level.
    headings: Vec<(usize, String)>,
    /// The first heading, which gives way to any other.
    title: Option<String>,
    /// The signs that underline headings, in the order of their levels.
    underlines: Vec<char>,
    lead_in: Option<String>,
    /// Each with its indent.
    items: Vec<(usize, String)>,
    table_header: Option<String>,
    fence: Option<char>,
}

impl Reader {
    /// Takes in a line that is not blank, and returns what it stands under.
    fn read(&mut self, line: &str, next_line: &str, is_alone: bool) -> Vec<String> {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        let sign = ['`', '~']
            .into_iter()
            .find(|sign| text.starts_with(&sign.to_string().repeat(3)));
        let is_underline = underline(line).is_some()
            && !self.underlines.is_empty()
            && sign.is_none_or(|it| self.underlines.contains(&it));
        if self.fence.is_some() || (sign.is_some() && !is_underline) {
            self.fence = if sign == self.fence {
                None
            } else {
                self.fence.or(sign)
            };
            return self.labels();
        }
        self.items.retain(|(outer, _)| *outer < indent);
        let item = ITEM.find(text);
        if item.is_none() && !text.starts_with('|') && self.items.is_empty() && !is_underline {
            self.read_heading(line, next_line);
        }
        if !text.starts_with('|') {
            self.table_header = None;
        }
        let labels = self.labels();
        if self.items.len() < MAX_DEPTH
            && let Some(marker) = item
        {
            let words = label(&text[marker.end()..], MAX_LABEL_WORDS);
            self.items.push((
                indent,
                if words.is_empty() {
                    "a comment".into()
                } else {
                    words
                },
            ));
        } else if text.starts_with('|') {
            self.table_header
                .get_or_insert_with(|| label(text, usize::MAX));
        } else if indent == 0 && is_alone && leads_in(text) {
            self.lead_in = Some(label(text, MAX_LABEL_WORDS));
        }
        labels
    }

    fn read_heading(&mut self, line: &str, next_line: &str) {
        if line.starts_with(char::is_whitespace) {
            return;
        }
        self.lead_in = None;
        let (level, words) = if let Some(found) = HEADING.captures(line) {
            (found[1].len(), found[2].to_owned())
        } else if line.contains(char::is_alphanumeric)
            && let Some(sign) = underline(next_line)
        {
            // A short run of these opens a block of code.
            if matches!(sign, '`' | '~') && next_line.trim().len() < line.trim().chars().count() {
                return;
            }
            if !self.underlines.contains(&sign) {
                self.underlines.push(sign);
            }
            (
                self.underlines.iter().take_while(|it| **it != sign).count() + 1,
                line.to_owned(),
            )
        } else {
            return;
        };
        let words = label(&SECTION_NUMBER.replace(&words, "$1"), usize::MAX);
        if level == 1 && self.headings.is_empty() && self.title.is_none() {
            self.title = Some(words);
            return;
        }
        self.headings.retain(|(outer, _)| *outer < level);
        self.headings.push((level, words));
    }

    fn labels(&self) -> Vec<String> {
        let title = if self.headings.is_empty() {
            self.title.as_ref()
        } else {
            None
        };
        let headings = self.headings.iter().map(|(_, words)| words);
        let items = self.items.iter().map(|(_, words)| words);
        let all = title
            .into_iter()
            .chain(headings)
            .chain(&self.lead_in)
            .chain(items)
            .chain(&self.table_header);
        all.cloned()
            .chain(self.fence.map(|_| "a block of code".to_owned()))
            .collect()
    }
}

/// The sign of a line that is only one sign, several times.
fn underline(line: &str) -> Option<char> {
    let line = line.trim_end();
    let sign = line
        .chars()
        .next()
        .filter(|sign| "=-~^\"`#+".contains(*sign))?;
    (line.len() >= 3 && line.chars().all(|c| c == sign)).then_some(sign)
}

/// `Rejected:`, or `**Rejected**`.
fn leads_in(text: &str) -> bool {
    let is_label = text.ends_with(':') || (text.starts_with("**") && text.ends_with("**"));
    is_label && text.split_whitespace().count() <= MAX_LABEL_WORDS
}

fn label(text: &str, max_words: usize) -> String {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    clip(
        &Vec::from_iter(words.take(max_words))
            .join(" ")
            .to_lowercase(),
        120,
    )
}

impl FileVersion {
    fn prose_steps(&self) -> Vec<Step> {
        let mut reader = Reader::default();
        let mut steps: Vec<Step> = Vec::new();
        let body = self
            .text
            .strip_prefix("---")
            .and_then(|rest| rest.split_once("\n---"));
        let lines: Vec<&str> = body.map_or(&*self.text, |(_, body)| body).lines().collect();
        for (index, line) in lines.iter().enumerate() {
            let start = self.span_of(line).start;
            if line.trim().is_empty() || self.is_hidden(start) {
                continue;
            }
            let is_alone = index == 0 || !lines[index - 1].starts_with(char::is_alphabetic);
            let labels = reader.read(line, lines.get(index + 1).unwrap_or(&""), is_alone);
            if steps.last().is_none_or(|last| last.labels != labels) {
                steps.push(Step { start, labels });
            }
        }
        steps
    }

    /// Whether the text at `offset` is in a comment, or struck out.
    pub(super) fn is_hidden(&self, offset: usize) -> bool {
        let hidden = self
            .hidden
            .get_or_init(|| HIDDEN.find_iter(&self.text).map(|it| it.range()).collect());
        let next = hidden.partition_point(|span| span.end <= offset);
        hidden.get(next).is_some_and(|span| span.start <= offset)
    }

    /// The labels at `offset`, and the text that has the same, given the function that finds the file's steps.
    pub(super) fn step_at(
        &self,
        offset: usize,
        find: fn(&Self) -> Vec<Step>,
    ) -> (&[String], Range<usize>) {
        let steps = self.steps.get_or_init(|| find(self));
        let next = steps.partition_point(|step| step.start <= offset);
        let end = steps.get(next).map_or(self.text.len(), |step| step.start);
        match steps[..next].last() {
            Some(step) => (&step.labels, step.start..end),
            None => (&[], 0..end),
        }
    }
}

impl Collector<'_, '_> {
    /// An offset in the cited text: at the end of a quote, or of the first of some lines.
    pub(super) fn point(&self) -> Option<usize> {
        let span = match &self.evidence.subject {
            Subject::Text { quoted, .. } => quoted.clone(),
            Subject::Lines => {
                let lines = &self.version.text[self.version.span_of_lines(self.evidence.lines)];
                self.version.span_of(lines.trim().lines().next()?)
            }
            _ => return None,
        };
        Some(span.end.saturating_sub(1))
    }

    pub(super) fn add_labels(&mut self, labels: &[String], point: usize) {
        let reason = match labels {
            [] => "it now stands at the top".to_owned(),
            _ => format!("it now stands under \"{}\"", clip(&labels.join(" > "), 120)),
        };
        self.add_place("owner", labels, reason);
        let (hidden, reason): (&[&str], _) = match self.version.is_hidden(point) {
            true => (&["hidden"], "it is now commented out or struck out"),
            false => (&[], "it is no longer commented out or struck out"),
        };
        self.add_place("hidden", hidden, reason.into());
    }

    pub(super) fn read_prose(&mut self) {
        /// How far from the start of a document, or of a section, a notice of its status is looked for.
        const MAX_NOTICE_BYTES: usize = 600;
        let version = self.version.clone();
        let Some(point) = self.point() else {
            return;
        };
        let (labels, section) = version.step_at(point, FileVersion::prose_steps);
        self.add_labels(labels, point);

        let opening = |start: usize, end: usize| {
            &version.text[start
                ..version
                    .text
                    .floor_char_boundary(end.min(start + MAX_NOTICE_BYTES))]
        };
        let mut lines = opening(section.start, section.end).lines();

        let mut names = Vec::new();
        names.extend(
            WITHDRAWN
                .is_match(opening(0, version.text.len()))
                .then_some("its document"),
        );
        names.extend(
            lines
                .any(|line| NOTICE.is_match(line))
                .then_some("its section"),
        );
        self.add_deprecation(&names);
    }
}
