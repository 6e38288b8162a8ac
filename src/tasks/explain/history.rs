//! What the history tells a writer: the reasons for the code, and the changes that recur.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::code;
use crate::analysis::Wiki;
use crate::base::text::{clip, fenced, one_line, pattern};
use crate::base::{RelPath, diff, tokens, words};
use crate::manifest::keys::Format;
use crate::model::{Commit, Project, Rename, Role, Source, Symbol, commits_to};
use crate::tasks::material::start_of;

/// A commit that touches this many files says little about any one of them.
const SWEEPING_FILES: usize = 30;
/// A body that is shorter than this hardly gives a reason.
const MIN_REASON_BYTES: usize = 40;
const MAX_REASON_CHARS: usize = 380;
/// A shorter name is likely a word of English too.
const MIN_NAME_BYTES: usize = 6;
const MIN_RECURRENCES: usize = 3;
const MAX_MOVES: usize = 4;
/// A line that stands in more places, or is shorter, does not tell where it was added.
const MAX_PLACES: usize = 3;
const MIN_LINE_BYTES: usize = 10;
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
static TRAILER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[A-Z][a-z]+(-[A-Za-z]+)+: .*$|^-{3,}$"));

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
    let body = TRAILER.replace_all(&commit.body, "");
    // A squashed commit's body starts with its subject again.
    let is_repeat = |line: &&str| commit.subject.starts_with(line.trim_start_matches("* "));
    one_line(&Vec::from_iter(body.lines().filter(|line| !is_repeat(line))).join(" "))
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
pub fn reasons(
    wiki: &Wiki,
    title: &str,
    files: &[&Source],
    shown: &[Symbol],
    limit: usize,
) -> Option<String> {
    let history = wiki.project.history.as_ref();
    let recent = history.recent();
    let is_relevant = |path: &RelPath| files.iter().any(|source| source.path == *path);
    let title = words::hashed_stems(title);
    let mut scored = Vec::new();
    let mut commits = Vec::from_iter(commits_to(history, &recent, is_relevant));
    commits.retain(|(commit, _)| is_telling(commit));
    // The whole of a short history is worth reading, whatever its words.
    let is_short = commits.len() <= limit;
    for (commit, relevant) in commits {
        let reason = clip(&reason(commit), MAX_REASON_CHARS);
        let message = format!("{} {reason}", commit.subject);
        let subject = words::hashed_stems(&commit.subject);
        let mut names = shown.iter().map(|symbol| symbol.definition.name());
        let names_code = names.any(|name| name.len() >= MIN_NAME_BYTES && message.contains(name));
        let stems = words::hashed_stems(&message);
        let is_on_topic = title.is_empty() || title.iter().any(|term| stems.contains(term));
        if !is_short && !is_on_topic && !names_code {
            continue;
        }
        let merits = [
            (2, title.iter().any(|term| subject.contains(term))),
            (2, names_code),
            (2, reason.len() >= MIN_REASON_BYTES),
            (1, REASON.is_match(&message)),
            (1, relevant.len() > 1 || commit.paths.len() <= 3),
        ];
        let score: u32 = merits.iter().filter(|it| it.1).map(|it| it.0).sum();
        scored.push((score, format!("{} {reason}\n", line(commit))));
    }
    scored.sort_by_key(|(score, _)| Reverse(*score));
    let lines: String = scored.into_iter().take(limit).map(|it| it.1).collect();
    let heading = "Commits, to cite for reasons; the code may have changed since";
    (!lines.is_empty()).then(|| format!("{heading}:\n{}", fenced("", &lines)))
}

/// The commonest kinds of change: commits that touch the same two files of code, that add
/// something to the same file, or that add a file to the same folder.
pub fn recurring(wiki: &Wiki, limit: usize) -> Vec<Recurring> {
    let recent = wiki.project.history.recent();
    let mut moves = Moves::new(&wiki.project);
    let telling = recent.iter().filter(|it| is_telling(it));
    let mut left = Vec::from_iter(telling.map(|it| moves.with_present_paths(it)));
    let kinds: BTreeMap<String, Vec<[String; 2]>> = left
        .iter()
        .map(|commit| (commit.id.clone(), kinds(wiki, commit)))
        .collect();
    let mut found = Vec::new();
    while found.len() < limit {
        let mut groups: BTreeMap<&[String; 2], Vec<&Commit>> = BTreeMap::new();
        for commit in &left {
            for kind in &kinds[&commit.id] {
                groups.entry(kind).or_default().push(commit);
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
        commits.sort_by_key(|commit| !ADDITION.is_match(&commit.subject));
        let change = Recurring {
            files: usual_files(wiki, &commits),
            commits: commits.into_iter().cloned().collect(),
        };
        left.retain(|commit| change.commits.iter().all(|taken| taken.id != commit.id));
        found.push(change);
    }
    found
}

fn kinds(wiki: &Wiki, commit: &Commit) -> Vec<[String; 2]> {
    let project = &wiki.project;
    let is_code = |path: &&RelPath| {
        let source = project.source(path.as_str());
        source.is_some_and(|source| source.role == Role::Code)
    };
    let code: Vec<&RelPath> = commit.paths.iter().filter(is_code).collect();
    let mut kinds = BTreeSet::new();
    for (index, &first) in code.iter().enumerate() {
        for &second in &code[index + 1..] {
            kinds.insert([first.to_string(), second.to_string()]);
        }
        if code.len() <= 2 && ADDITION.is_match(&commit.subject) {
            let has = |id: &str| project.history.text_at(id, first, false).is_some();
            let is_new = !has(&parent(commit)) && has(&commit.id);
            let place = if is_new {
                first.folder()
            } else {
                first.clone()
            };
            kinds.insert([place.to_string(), String::new()]);
        }
    }
    kinds.into_iter().collect()
}

fn parent(commit: &Commit) -> String {
    format!("{}^", commit.id)
}

/// Finds where the files of older commits are today.
struct Moves<'a> {
    project: &'a Project,
    recent: Arc<[Commit]>,
    /// For each path, the position of the newest commit that touched it.
    last_touched: BTreeMap<RelPath, usize>,
    /// By the commit's position. Finding them compares texts, so it is done once.
    renames: BTreeMap<usize, Vec<Rename>>,
}

impl<'a> Moves<'a> {
    fn new(project: &'a Project) -> Self {
        let recent = project.history.recent();
        let mut last_touched = BTreeMap::new();
        for (position, commit) in recent.iter().enumerate().rev() {
            last_touched.extend(commit.paths.iter().map(|path| (path.clone(), position)));
        }
        Self {
            project,
            recent,
            last_touched,
            renames: BTreeMap::new(),
        }
    }

    fn present(&mut self, path: &RelPath) -> Option<&'a Source> {
        let project = self.project;
        let mut path = path.clone();
        for _ in 0..MAX_MOVES {
            if project.exists(&path) {
                break;
            }
            let position = *self.last_touched.get(&path)?;
            let commit = &self.recent[position];
            let find = || {
                project
                    .history
                    .renames(commit, &Vec::from_iter(&commit.paths))
            };
            let renames = self.renames.entry(position).or_insert_with(find);
            path = renames
                .iter()
                .find(|rename| rename.from == path)?
                .to
                .clone();
        }
        project.source(path.as_str())
    }

    fn with_present_paths(&mut self, commit: &Commit) -> Commit {
        let present = commit.paths.iter().filter_map(|path| self.present(path));
        Commit {
            paths: present.map(|source| source.path.clone()).collect(),
            ..commit.clone()
        }
    }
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

/// A commit as an example of a change.
pub struct Example<'a> {
    /// Its diff, as far as the files are still there.
    pub text: String,
    /// The definitions that hold its added lines today.
    pub touched: Vec<Symbol<'a>>,
    /// The files of settings in which such a change would be made today.
    pub settings: Vec<&'a Source>,
}

pub fn example<'a>(wiki: &'a Wiki, commit: &Commit, max_tokens: usize) -> Example<'a> {
    let project = &wiki.project;
    let mut moves = Moves::new(project);
    let paths = commit.paths.iter().take(SWEEPING_FILES * 2);
    let mut files = Vec::from_iter(paths.filter_map(|path| Some((path, moves.present(path)?))));
    files.retain(|(_, source)| source.role.is_own() && source.role != Role::Document);
    files.sort_by_key(|(_, source)| source.role);

    let mut text = format!(
        "{} {}\nIt is an example of the change, and touched these files. The code may differ today.",
        line(commit),
        clip(&reason(commit), MAX_REASON_CHARS)
    );
    let mut touched = Vec::new();
    let mut settings = Vec::new();
    for (path, source) in files {
        let version = |id: &str| project.history.text_at(id, path, false).unwrap_or_default();
        let (before, after) = (version(&parent(commit)), version(&commit.id));
        let unified = diff::unified(&before, &after, 1);
        let hunks = start_of(&unified, MAX_DIFF_LINES);
        text += &format!(
            "\n{}{}",
            source.path,
            if before.is_empty() {
                " (a new file)"
            } else {
                ""
            }
        );
        if tokens::estimate(&text) + tokens::estimate(&hunks) <= max_tokens {
            text += &format!("\n{hunks}");
        }
        if !matches!(source.role, Role::Docs | Role::Test) && !before.is_empty() {
            settings.extend(present_settings(wiki, source, &unified));
        }
        if source.role == Role::Code && !before.is_empty() {
            touched.extend(holders(wiki, source, &unified));
        }
    }
    Example {
        text,
        touched,
        settings,
    }
}

/// The file of settings beside `source` that has more of a diff's added words than `source` still
/// has, as when `setup.py` has given way to `pyproject.toml`.
fn present_settings<'a>(wiki: &'a Wiki, source: &'a Source, diff: &str) -> Option<&'a Source> {
    let project = &wiki.project;
    let added = diff.lines().filter_map(|line| line.strip_prefix('+'));
    let added: BTreeSet<&str> = added
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .filter(|word| word.len() >= MIN_NAME_BYTES)
        .collect();
    let held = |file: &Source| {
        let text = project.text(file).unwrap_or_default();
        added.iter().filter(|word| text.contains(**word)).count()
    };
    let siblings = project
        .sources
        .values()
        .map(AsRef::as_ref)
        .filter(|it: &&Source| {
            it.path.folder_str() == source.path.folder_str()
                && it.role.is_own()
                && Format::of_extension(it.path.extension()).is_some()
        });
    let best = siblings.max_by_key(|it| held(it))?;
    (held(best) > held(source)).then_some(best)
}

/// The definitions of a file in which the lines that a diff adds stand today.
fn holders<'a>(wiki: &Wiki, source: &'a Source, diff: &str) -> Vec<Symbol<'a>> {
    let Some(text) = wiki.project.text(source) else {
        return Vec::new();
    };
    let mut places: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    for (number, line) in (1..).zip(text.lines()) {
        places.entry(line.trim()).or_default().push(number);
    }
    let added = diff.lines().filter_map(|line| line.strip_prefix('+'));
    let added = added.filter(|line| line.trim().len() >= MIN_LINE_BYTES);
    let places = Vec::from_iter(added.filter_map(|line| places.get(line.trim())));
    let holds = |symbol: &Symbol| {
        let lines = code::own_lines(*symbol);
        places.iter().any(|numbers| {
            numbers.len() <= MAX_PLACES && numbers.iter().any(|&number| lines.contains(number))
        })
    };
    source
        .symbols()
        .filter(|it| code::is_piece(*it) && holds(it))
        .collect()
}
