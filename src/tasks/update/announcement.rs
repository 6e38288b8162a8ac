//! An entry of the changelog or the subject of a commit, and what kind of change it tells of.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::mentions::{Name, code_in_line, opening, phrase, tokens};
use crate::analysis::overlap::count_shared;
use crate::base::text::{one_line, pattern};
use crate::base::words::hashed_stems;
use crate::base::{Digest, RelPath};
use crate::model::Commit;

const FEATURE_IN_CHANGELOG: u32 = 6;
const OTHER_IN_CHANGELOG: u32 = 2;
const FEATURE_IN_COMMIT: u32 = 3;
const OTHER_IN_COMMIT: u32 = 1;

static LINK_TARGET: LazyLock<Regex> = LazyLock::new(|| pattern(r"\]\([^)\s]*\)"));
static TICKET: LazyLock<Regex> = LazyLock::new(|| pattern(r"#[0-9]+"));
static FEATURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\b(add(s|ed)?|new|feat(ures?)?|introduce[sd]?|implement(s|ed)?|allows?|supports?)\b",
    )
});
static UPKEEP: LazyLock<Regex> = LazyLock::new(|| {
    let kinds =
        "bug(fix)?|fix(up)?|doc|test|ci|chore|build|refactor|bump|perf(ormance)?|style|revert";
    pattern(&format!(r"(?i-u)^[-*+ \[]*({kinds})(s|e[sd]|ings?)?\b"))
});
static DECLARES_BREAK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)\b(breaking|incompatible)\b|^[a-z(), -]+!:"));
/// Something is taken away, or works otherwise for those who change nothing.
static TAKES_AWAY: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "remov(e|al)|drop(pe)?|rename|deprecat(e|ion)|require|disallow|do not|don't|stop";
    let phrases = "no longer|by default|defaults? (to|is now)|opt-in";
    pattern(&format!(
        r"(?i-u)(^|: )[-*+ \[]*({verbs})[sd]?\b|\b({phrases})\b"
    ))
});

#[derive(Clone, Copy, PartialEq)]
pub enum Tidings {
    /// A fix or a chore.
    Upkeep,
    Feature,
    /// What worked may not any more.
    Break,
    Other,
}

pub struct Announcement {
    pub text: String,
    /// As it would be cited.
    pub origin: String,
    pub tidings: Tidings,
    pub weight: u32,
    /// It starts with a word such as "Add", and so is not about something that was there.
    pub introduces: bool,
    /// `None` for the changelog, which may speak of any file.
    pub commit: Option<Commit>,
    /// The words that it writes as code.
    pub code: BTreeSet<String>,
    pub phrase: String,
}

impl Tidings {
    /// Of a line under a `heading`, which may be empty.
    fn of(line: &str, heading: &str) -> Self {
        let says = |regex: &Regex| regex.is_match(line) || regex.is_match(heading);
        if says(&DECLARES_BREAK) {
            Self::Break
        } else if says(&UPKEEP) {
            Self::Upkeep
        } else if says(&TAKES_AWAY) && !introduces(line) {
            Self::Break
        } else if says(&FEATURE) {
            Self::Feature
        } else {
            Self::Other
        }
    }
}

fn introduces(text: &str) -> bool {
    let words = opening(text);
    words.first().is_some_and(|word| FEATURE.is_match(word))
}

impl Announcement {
    fn new(text: &str, origin: String, tidings: Tidings, weight: u32) -> Self {
        let text: &str = &LINK_TARGET.replace_all(text, "]");
        let code = code_in_line(text).into_iter();
        Self {
            text: one_line(text.trim_start_matches(['-', '*', ' '])),
            origin,
            tidings,
            weight,
            introduces: introduces(text),
            commit: None,
            code: code.map(str::to_owned).collect(),
            phrase: phrase(text),
        }
    }

    /// `entry` has at least one line.
    pub fn in_changelog(path: &RelPath, heading: &str, entry: &[&str]) -> Self {
        let tidings = Tidings::of(entry[0], heading);
        let weight = match tidings {
            Tidings::Upkeep => 0,
            Tidings::Feature => FEATURE_IN_CHANGELOG,
            Tidings::Break | Tidings::Other => OTHER_IN_CHANGELOG,
        };
        Self::new(&entry.join(" "), path.to_string(), tidings, weight)
    }

    pub fn of_commit(commit: &Commit) -> Self {
        let tidings = Tidings::of(&commit.subject, "");
        let weight = match tidings {
            Tidings::Upkeep => 0,
            Tidings::Feature => FEATURE_IN_COMMIT,
            Tidings::Break | Tidings::Other => OTHER_IN_COMMIT,
        };
        let origin = format!("git:{}", commit.short_id());
        Self {
            commit: Some(commit.clone()),
            ..Self::new(&commit.subject, origin, tidings, weight)
        }
    }

    pub fn declares_break(&self) -> bool {
        DECLARES_BREAK.is_match(&self.text)
    }

    pub fn key(&self) -> String {
        Digest::of_parts(["announced", self.phrase.as_str()]).short(10)
    }

    pub fn tells_of(&self, name: &Name, path: &RelPath) -> bool {
        let commit = self.commit.as_ref();
        if self.weight == 0 || commit.is_some_and(|it| !it.paths.contains(path)) {
            return false;
        }
        // A capital in mid-sentence marks a name as well as quotes do.
        let is_capitalised = commit.is_some()
            && name.text.starts_with(char::is_uppercase)
            && tokens(&self.text).skip(1).any(|word| word == name.text);
        self.code.contains(&name.text)
            || is_capitalised
            || (name.is_telling && self.phrase.contains(&name.phrase))
    }

    /// Its own commit; or of `commits` the one with its ticket's number, or else with most of its words.
    pub fn commit_among<'c>(
        &'c self,
        commits: impl Iterator<Item = &'c Commit>,
    ) -> Option<&'c Commit> {
        if self.commit.is_some() {
            return self.commit.as_ref();
        }
        let tickets = Vec::from_iter(TICKET.find_iter(&self.text).map(|it| it.as_str()));
        let words = hashed_stems(&self.text);
        let scored = commits.filter_map(|commit| {
            let mut numbers = TICKET.find_iter(&commit.subject);
            let has_ticket = numbers.any(|it| tickets.contains(&it.as_str()));
            let own = hashed_stems(&commit.subject);
            let shared = count_shared(&own, &words);
            let is_alike = shared >= 2 && shared * 2 > own.len();
            (has_ticket || is_alike).then_some(((has_ticket, shared), commit))
        });
        let (_, commit) = scored.max_by_key(|&(score, _)| score)?;
        Some(commit)
    }
}
