//! How a statement says that it no longer holds, or may not for long.

use super::Statement;

/// As in "Superseded on 2026-04-01 by raw/minutes.md: The project pays a bounty."
pub const SUPERSEDED: &str = "Superseded on ";
/// What a writer types who knows no day.
pub const PREVIOUSLY: &str = "Previously";
/// As in "As of 2026-04-01, the plan is a new office."
const AS_OF: &str = "As of ";

/// Whether a statement of these words tells what held once.
pub fn is_history(words: &str) -> bool {
    let words = words.trim_start_matches(['|', ' ']);
    words.starts_with(PREVIOUSLY) || words.starts_with(SUPERSEDED)
}

impl Statement {
    pub fn is_history(&self) -> bool {
        is_history(&self.words)
    }

    /// Whether its writer expects it to change, as a plan or a count does.
    pub fn is_passing(&self) -> bool {
        self.words.starts_with(AS_OF)
    }

    /// Its words, without the "As of DAY," of a passing one.
    pub fn claim(&self) -> &str {
        let after = self.words.strip_prefix(AS_OF);
        match after.and_then(|after| after.split_once(' ')) {
            Some((day, claim)) if day.starts_with(|c: char| c.is_ascii_digit()) => claim,
            _ => &self.words,
        }
    }

    /// Its words, without the "Superseded on DAY by SOURCE:" of a superseded one.
    pub fn said(&self) -> &str {
        self.supersession()
            .map_or(self.words.as_str(), |(_, it)| it)
    }

    /// The day from which it no longer holds.
    pub fn superseded_on(&self) -> Option<&str> {
        let words = self.words.trim_start_matches(['|', ' ']);
        let day = words.strip_prefix(SUPERSEDED)?.get(..10)?;
        day.parse::<jiff::civil::Date>().ok()?;
        Some(day)
    }

    /// Such as "on 2026-04-01 by raw/minutes.md", and what it said.
    pub fn supersession(&self) -> Option<(&str, &str)> {
        let day = self.superseded_on()?;
        let start = self.words.find(day)? - "on ".len();
        self.words[start..].split_once(": ")
    }
}
