//! What a question asks about time, and the subject that is left without those words.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

use super::{Period, names};
use crate::analysis::{Wiki, dates, overlap};
use crate::base::text::pattern;
use crate::base::words;

/// A longer text is a report, whose dates are not conditions.
const MAX_WORDS: usize = 40;
/// With one of these, "in March" is when something was written. In "who travels in March?" it is not.
const REPORTING_WORDS: &str = "changed changes change happened happen new news decided decide \
    decisions discussed discuss agreed agree announced announce reported said say wrote written";
/// They ask for nothing more than the period does.
const FILLERS: &str = "what's whats there anything else been things show list tell all";
const TIMELINE_WORDS: [&str; 9] = [
    "latest",
    "newest",
    "recent",
    "update",
    "timeline",
    "chronology",
    "history",
    "evolve",
    "time",
];

/// One of its groups is the subject.
static TIMELINE: LazyLock<Regex> = LazyLock::new(|| {
    let opening =
        "(?:(?:what(?:'s|’s|s| is| was| are)|show(?: me)?|give(?: me)?|tell me) )?(?:the |a )?";
    let news = "(?:news|word|status|state|updates?|decisions?|information|discussion)";
    let wordings = [
        format!("(?:latest|newest|most recent)(?: {news})? (?:on|about|with|regarding) (.+?)"),
        format!("(?:latest|newest|most recent) {news} (?:of|for) (.+?)"),
        "any (?:recent )?updates? (?:on|about) (.+?)".to_owned(),
        "(?:timeline|chronology|history) (?:of|for|on) (.+?)".to_owned(),
        "how (?:did|has|have) (.+?) (?:evolved?(?: over time)?|changed? over time)".to_owned(),
    ];
    pattern(&format!("(?i)^{opening}(?:{})[?.]?$", wordings.join("|")))
});

#[derive(Debug, PartialEq)]
pub struct When {
    /// Empty if all of the period is asked for.
    pub subject: String,
    pub period: Option<Period>,
    /// It asks what was written on the subject, newest first.
    pub wants_timeline: bool,
}

impl When {
    /// `None` unless the question is about time, and the project has something with a date.
    pub fn asked(wiki: &Wiki, text: &str, today: Date) -> Option<Self> {
        let when = Self::parse(text, today)?;
        let project = &wiki.project;
        let mut documents = project.sources.values().filter_map(|it| it.document());
        let mut pages = project.content_pages();
        let has_dates = documents.any(|document| document.date.is_some())
            || pages.any(|file| file.page.frontmatter.text("date").is_some())
            || (when.wants_timeline && has_dated_statement(wiki, &when.subject));
        // The history of a file or a function is git's.
        let is_about_code = when.period.is_none() && names::means_code(wiki, &when.subject);
        (has_dates && !is_about_code).then_some(when)
    }

    fn parse(text: &str, today: Date) -> Option<Self> {
        let mut typed: Vec<&str> = text.split_whitespace().collect();
        if typed.len() > MAX_WORDS || text.starts_with('"') {
            return None;
        }
        let lowered = text.to_lowercase();
        let mut plain: Vec<&str> = lowered
            .split_whitespace()
            .map(|word| word.trim_end_matches(['?', ',', '.', ':']))
            .collect();
        let is_reporting = plain.iter().any(|word| is_among(REPORTING_WORDS, word));
        let may_want_timeline = TIMELINE_WORDS.iter().any(|word| lowered.contains(word));

        let found = (0..plain.len()).find_map(|start| {
            let (period, length) = Period::parse(&plain[start..], today)?;
            let is_condition = plain[start] == "as" || is_reporting || may_want_timeline;
            is_condition.then_some((period, start..start + length))
        });
        if let Some((_, span)) = &found {
            typed.drain(span.clone());
            plain.drain(span.clone());
        }
        let period = found.map(|(period, _)| period);
        let rest = typed.join(" ");
        if may_want_timeline && let Some(subject) = subject_of_timeline(&rest) {
            return Some(Self {
                subject: subject.to_owned(),
                period,
                wants_timeline: true,
            });
        }
        if !is_reporting && !lowered.contains("as of") && !lowered.contains("as at") {
            return None;
        }
        // "What changed" is no part of the subject: lines that say "no changes" would match it.
        let is_subject = |word: &str| !is_among(REPORTING_WORDS, word) && !is_among(FILLERS, word);
        let has_subject = plain
            .iter()
            .any(|word| is_subject(word) && !words::is_stop_word(word));
        let kept = typed
            .iter()
            .zip(&plain)
            .filter(|(_, word)| is_subject(word));
        let kept: Vec<&str> = kept.map(|(word, _)| *word).collect();
        Some(Self {
            subject: match (has_subject, is_reporting) {
                (false, _) => String::new(),
                (true, true) => kept.join(" "),
                (true, false) => rest,
            },
            period: Some(period?),
            wants_timeline: false,
        })
    }
}

/// Whether a statement on `subject` has a date, as what the user said has.
fn has_dated_statement(wiki: &Wiki, subject: &str) -> bool {
    let terms = words::hashed_stems(subject);
    let is_on_subject = |own: &[u32]| overlap::count_shared(own, &terms) > 0;
    wiki.project.content_pages().any(|file| {
        file.terms().iter().any(|own| is_on_subject(own))
            && wiki.check(file).iter().any(|checked| {
                is_on_subject(&file.terms()[checked.statement])
                    && dates::of_statement(&wiki.project, checked).is_some()
            })
    })
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn subject_of_timeline(text: &str) -> Option<&str> {
    let groups = TIMELINE.captures(text)?;
    Some(groups.iter().skip(1).flatten().next()?.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<String> {
        let when = When::parse(text, Date::constant(2026, 5, 13))?;
        let period = when.period.unwrap_or_default();
        Some(format!(
            "{}; {period}; {}",
            when.subject, when.wants_timeline
        ))
    }

    #[test]
    fn a_wording_gives_its_subject_and_its_days() {
        let cases = [
            (
                "What is the latest on the bounty?",
                "the bounty; any day; true",
            ),
            (
                "timeline of QUIC since Q2 2025",
                "QUIC; 2025-04-01 or later; true",
            ),
            (
                "what changed in March?",
                "; 2026-03-01 to 2026-03-31; false",
            ),
            ("what happened in June", "; 2025-06-01 to 2025-06-30; false"),
            (
                "what changed since April 15?",
                "; 2026-04-15 or later; false",
            ),
            ("what happened on the 8th of June", "; 2025-06-08; false"),
            ("what happened on February 29", "; 2024-02-29; false"),
            (
                "what happened in the week of April 8?",
                "; 2026-04-06 to 2026-04-12; false",
            ),
            ("what's new last week", "; 2026-05-04 to 2026-05-10; false"),
            ("what was decided on 4 March 2026", "; 2026-03-04; false"),
            (
                "As of last May, who chairs?",
                "who chairs?; 2025-05-31 or earlier; false",
            ),
            (
                "the fee as of 2025-02",
                "the fee; 2025-02-28 or earlier; false",
            ),
            (
                "fees agreed between March and May 2025",
                "fees; 2025-03-01 to 2025-05-31; false",
            ),
        ];
        for (text, expected) in cases {
            assert_eq!(read(text).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn a_date_that_is_the_subject_is_no_condition() {
        let texts = [
            "who travels in March?",
            "where is the latest version computed",
            "what changed in set",
            "what time is the call on 4 March 2026",
            "what changed",
        ];
        for text in texts {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
