//! What the history tells a writer: the reasons for the code, and the changes that recur.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::analysis::Wiki;
use crate::base::text::{clip, fenced, one_line, pattern};
use crate::base::{RelPath, tokens};
use crate::model::{Commit, Role, Source, Symbol};
use crate::tasks::material::start_of;

/// A commit that touches this many files says little about any one of them.
const SWEEPING_FILES: usize = 30;
/// A body that is shorter than this hardly gives a reason.
const MIN_REASON_BYTES: usize = 40;
const MAX_REASON_CHARS: usize = 380;
/// A shorter name is likely a word of English too.
const MIN_NAME_BYTES: usize = 6;
const MIN_RECURRENCES: usize = 3;
const MAX_DIFF_LINES: u32 = 45;

/// The subject of a commit that changes no behaviour.
static CHORE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\W*(chore|docs?|style|tests?|ci|build|deps|revert|merge|v?\d+\.\d+)\b|\b(lint\w*|typos?|typing|mypy|pyright|ruff|bump\w*|(re)?format(ting)?|spelling|grammar|whitespace|clean ?up|comments?|docstrings?|documentation|readme|releases?|pre-commit|(type|inline) (hints?|annotations?|types|checking))\b",
    )
});
static REASON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(because|so that|instead|otherwise|avoid\w*|prevent\w*|caus\w+|regression|security|previously|no longer)\b",
    )
});
static ADDITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^\W*feat|\b(add(s|ed)?|support|introduce)\b"));
static TRAILER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?im)^[a-z-]+-(by|id):.*$|^-{3,}$"));

/// Commits that made the same kind of change.
pub struct Recurring {
    /// Those that most of them touched.
    pub files: Vec<RelPath>,
    /// Those that add something first, and then the newest.
    pub commits: Vec<Commit>,
}

fn is_telling(commit: &Commit) -> bool {
    commit.paths.len() < SWEEPING_FILES && !CHORE.is_match(&commit.subject)
}

fn reason(commit: &Commit) -> String {
    one_line(&TRAILER.replace_all(&commit.body, ""))
}

pub fn line(commit: &Commit) -> String {
    format!(
        "git:{} {} {}",
        commit.short_id(),
        commit.date,
        commit.subject
    )
}

/// The commits to these files that best say why the `shown` code is as it is.
pub fn reasons(wiki: &Wiki, files: &[&Source], shown: &[Symbol], limit: usize) -> Option<String> {
    let is_relevant = |path: &&RelPath| files.iter().any(|source| source.path == **path);
    let recent = wiki.project.history.recent();
    let mut scored = Vec::new();
    for commit in recent.iter().filter(|commit| is_telling(commit)) {
        let relevant = commit.paths.iter().filter(is_relevant).count();
        if relevant == 0 {
            continue;
        }
        let reason = reason(commit);
        let message = format!("{} {reason}", commit.subject);
        let mut names = shown.iter().map(|symbol| symbol.definition.name());
        let merits = [
            reason.len() >= MIN_REASON_BYTES,
            REASON.is_match(&message),
            names.any(|name| name.len() >= MIN_NAME_BYTES && message.contains(name)),
            relevant * 3 >= commit.paths.len(),
        ];
        let score = merits.into_iter().filter(|&merit| merit).count();
        let reason = clip(&reason, MAX_REASON_CHARS);
        scored.push((score, format!("{} {reason}\n", line(commit))));
    }
    scored.sort_by_key(|(score, _)| Reverse(*score));
    let lines: String = scored.into_iter().take(limit).map(|it| it.1).collect();
    (!lines.is_empty()).then(|| format!("Commits, which can be cited:\n{}", fenced("", &lines)))
}

/// The commonest kinds of change: commits that touch the same two files of code, or that add
/// something to the same folder.
pub fn recurring(wiki: &Wiki, limit: usize) -> Vec<Recurring> {
    let recent = wiki.project.history.recent();
    let mut left: Vec<&Commit> = recent.iter().filter(|it| is_telling(it)).collect();
    let mut found = Vec::new();
    while found.len() < limit {
        let mut groups: BTreeMap<[&str; 2], Vec<&Commit>> = BTreeMap::new();
        for &commit in &left {
            for key in kinds(wiki, commit) {
                groups.entry(key).or_default().push(commit);
            }
        }
        let weight = |commits: &Vec<&Commit>| {
            let additions = commits.iter().filter(|it| ADDITION.is_match(&it.subject));
            commits.len() + 2 * additions.count()
        };
        let frequent = groups
            .into_values()
            .filter(|it| it.len() >= MIN_RECURRENCES);
        let Some(mut commits) = frequent.max_by_key(weight) else {
            break;
        };
        left.retain(|commit| commits.iter().all(|taken| taken.id != commit.id));
        commits.sort_by_key(|commit| !ADDITION.is_match(&commit.subject));
        found.push(Recurring {
            files: usual_files(wiki, &commits),
            commits: commits.into_iter().cloned().collect(),
        });
    }
    found
}

fn kinds<'a>(wiki: &Wiki, commit: &'a Commit) -> BTreeSet<[&'a str; 2]> {
    let is_code = |path: &&RelPath| {
        let source = wiki.project.source(path.as_str());
        source.is_some_and(|source| source.role == Role::Code)
    };
    let code: Vec<&RelPath> = commit.paths.iter().filter(is_code).collect();
    let mut kinds = BTreeSet::new();
    for (index, &first) in code.iter().enumerate() {
        for &second in &code[index + 1..] {
            kinds.insert([first.as_str(), second.as_str()]);
        }
        if code.len() <= 2 && ADDITION.is_match(&commit.subject) {
            kinds.insert([first.folder_str(), ""]);
        }
    }
    kinds
}

fn usual_files(wiki: &Wiki, commits: &[&Commit]) -> Vec<RelPath> {
    let mut counts: BTreeMap<&RelPath, usize> = BTreeMap::new();
    for path in commits.iter().flat_map(|commit| &commit.paths) {
        if wiki.project.sources.contains_key(path) {
            *counts.entry(path).or_default() += 1;
        }
    }
    let mut files = Vec::from_iter(counts);
    files.sort_by_key(|(_, count)| Reverse(*count));
    let usual = files.iter().filter(|it| it.1 * 3 >= commits.len()).count();
    let kept = files.into_iter().take(usual.clamp(2, 6));
    kept.map(|(path, _)| path.clone()).collect()
}

/// The recent commit that is most about these files.
pub fn precedent(wiki: &Wiki, files: &[&Source]) -> Option<Commit> {
    let recent = wiki.project.history.recent();
    let touched = |commit: &Commit| {
        let files = files.iter();
        files.filter(|it| commit.paths.contains(&it.path)).count()
    };
    let candidates = recent.iter().filter(|it| is_telling(it) && touched(it) > 0);
    let best = candidates.min_by_key(|it| (!ADDITION.is_match(&it.subject), Reverse(touched(it))));
    best.cloned()
}

/// What a commit did to the files that are still there, its code first.
pub fn diff(wiki: &Wiki, commit: &Commit, max_tokens: usize) -> String {
    let project = &wiki.project;
    let paths = commit.paths.iter();
    let mut sources = Vec::from_iter(paths.filter_map(|path| project.source(path.as_str())));
    sources.retain(|source| source.role.is_own() && source.role != Role::Document);
    sources.sort_by_key(|source| source.role);
    sources.truncate(SWEEPING_FILES);

    let mut text = format!(
        "{} {}\nIt is an example of the change. The code may differ today.",
        line(commit),
        clip(&reason(commit), MAX_REASON_CHARS)
    );
    let parent = format!("{}^", commit.id);
    for source in sources {
        let version = |id: &str| project.history.text_at(id, &source.path, false);
        let before = version(&parent).unwrap_or_default();
        let after = version(&commit.id).unwrap_or_default();
        let unified = similar::TextDiff::from_lines(before.as_str(), after.as_str())
            .unified_diff()
            .context_radius(1)
            .to_string();
        let hunks = start_of(&unified, MAX_DIFF_LINES);
        text += &format!("\n{}", source.path);
        if tokens::estimate(&text) + tokens::estimate(&hunks) <= max_tokens {
            text += &format!("\n{hunks}");
        }
    }
    text
}
