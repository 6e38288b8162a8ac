//! Two texts as one list of lines, in which a line that barely changed stands once.

use std::fmt;

use similar::{Algorithm, DiffTag};

use crate::base::diff;

/// How many removed lines are tried as the origin of an added one.
const MAX_ORIGINS: usize = 8;
/// With fewer bytes left as they were, the two lines cost no more than the edit's brackets.
const MIN_KEPT_BYTES: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Same,
    Removed,
    Added,
    /// The text has the edit as `[-old-]{+new+}`.
    Edited,
    /// Only its indentation changed.
    Shifted,
    /// It stands for lines that are left out.
    Gap,
}

pub struct Row {
    pub sign: Sign,
    pub text: String,
}

impl Row {
    pub fn new(sign: Sign, text: &str) -> Self {
        let text = text.trim_end().to_owned();
        Self { sign, text }
    }

    pub fn is_change(&self) -> bool {
        self.sign != Sign::Same
    }

    /// Of an edited line only the edit, and of any other all of it.
    pub fn difference(&self) -> &str {
        let text = self.text.trim_start();
        let start = text.find("[-").or_else(|| text.find("{+"));
        let end = text.rfind("+}").or_else(|| text.rfind("-]"));
        match (self.sign, start, end) {
            (Sign::Edited, Some(start), Some(end)) if start < end => &text[start..end],
            _ => text,
        }
    }

    pub fn indentation(&self) -> &str {
        indentation(&self.text)
    }
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sign = match self.sign {
            Sign::Same => " ",
            Sign::Removed => "-",
            Sign::Added => "+",
            Sign::Edited => "~",
            Sign::Shifted => ">",
            Sign::Gap => "",
        };
        write!(formatter, "{sign}{}", self.text)
    }
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// Every line of both.
pub fn between(was: &str, now: &str) -> Vec<Row> {
    let (was, now) = (Vec::from_iter(was.lines()), Vec::from_iter(now.lines()));
    let old = Vec::from_iter(was.iter().map(|line| line.trim()));
    let new = Vec::from_iter(now.iter().map(|line| line.trim()));
    let mut rows = Vec::new();
    for op in diff::steps(Algorithm::Patience, &old, &new) {
        let (tag, old, new) = op.as_tag_tuple();
        if tag != DiffTag::Equal {
            rows.extend(replaced(&was[old], &now[new]));
            continue;
        }
        for (old, new) in was[old].iter().zip(&now[new]) {
            let sign = if old.trim_end() == new.trim_end() {
                Sign::Same
            } else {
                Sign::Shifted
            };
            rows.push(Row::new(sign, new));
        }
    }
    rows
}

fn replaced(mut removed: &[&str], added: &[&str]) -> Vec<Row> {
    let mut rows = Vec::new();
    // They wait, so that the removed lines before an edit come first.
    let mut waiting = Vec::new();
    for new in added {
        let mut origins = removed.iter().take(MAX_ORIGINS).enumerate();
        let Some((index, edit)) = origins.find_map(|(index, old)| Some((index, edit(old, new)?)))
        else {
            waiting.push(Row::new(Sign::Added, new));
            continue;
        };
        let passed = removed[..index].iter();
        rows.extend(passed.map(|old| Row::new(Sign::Removed, old)));
        rows.append(&mut waiting);
        rows.push(Row::new(Sign::Edited, &edit));
        removed = &removed[index + 1..];
    }
    rows.extend(removed.iter().map(|old| Row::new(Sign::Removed, old)));
    rows.append(&mut waiting);
    rows
}

/// `new` with its one stretch of other words in brackets. `None` if too little is left as it was.
fn edit(old: &str, new: &str) -> Option<String> {
    let (before, after) = (pieces(old.trim()), pieces(new.trim()));
    let pairs = before.iter().zip(&after);
    let start = pairs.take_while(|(a, b)| a == b).count();
    let pairs = before[start..]
        .iter()
        .rev()
        .zip(after[start..].iter().rev());
    let end = pairs.take_while(|(a, b)| a == b).count();

    let (head, tail) = (after[..start].concat(), after[after.len() - end..].concat());
    let lost = before[start..before.len() - end].concat();
    let gained = after[start..after.len() - end].concat();
    if head.len() + tail.len() < MIN_KEPT_BYTES.max(lost.len()) {
        return None;
    }
    let mut text = format!("{}{head}", indentation(new));
    if !lost.is_empty() {
        text += &format!("[-{lost}-]");
    }
    if !gained.is_empty() {
        text += &format!("{{+{gained}+}}");
    }
    Some(text + &tail)
}

/// Each word, and each other character.
fn pieces(line: &str) -> Vec<&str> {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
    let mut pieces = Vec::new();
    for part in line.split_inclusive(is_separator) {
        let word = part.trim_end_matches(is_separator);
        pieces.extend([word, &part[word.len()..]]);
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
