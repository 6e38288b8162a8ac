//! Shows a writer how the evidence of a citation has changed.

use super::diff::{diff, has_shrunk};
use super::material::{commit_line, excerpt, start_of};
use crate::analysis::Wiki;
use crate::base::text::fenced;
use crate::code::{Definition, Usage};
use crate::evidence::{Check, CheckedStatement, Excerpt, Fate, Status, Target};
use crate::model::{Commit, PageFile};

/// Evidence whose own text is unchanged is shown only if it is no longer than this.
const MAX_UNCHANGED_LINES: usize = 25;
const MAX_EXCERPT_LINES: u32 = 80;
const MAX_PARTS: usize = 3;
const MAX_DEFINITIONS_PER_PART: usize = 2;
pub const MAX_COMMITS: usize = 3;

/// What became of the evidence of one citation.
pub struct EvidenceChange {
    /// The evidence as it was and as it is, and the constants and methods that changed with it.
    pub paragraphs: Vec<String>,
    /// Those that did it, each with how many lines it changed.
    pub commits: Vec<(Commit, usize)>,
}

/// All of an [`EvidenceChange`] as text, in which each paragraph starts a new line.
pub fn change(wiki: &Wiki, check: &Check, words: &str) -> String {
    let change = EvidenceChange::of(wiki, check, words);
    let commits = commits_paragraph(&largest(change.commits, MAX_COMMITS));
    let paragraphs = change.paragraphs.into_iter().chain(commits);
    paragraphs
        .map(|paragraph| format!("\n{paragraph}"))
        .collect()
}

/// Whether a statement cites something that is gone and has no sure successor, so that it cannot be confirmed.
pub fn has_lost_evidence(wiki: &Wiki, file: &PageFile, checked: &CheckedStatement) -> bool {
    let words = &file.page.statements[checked.statement].words;
    checked.citations.iter().any(|check| {
        check.status == Status::Missing
            && wiki
                .checker
                .successor(&wiki.project, check, words)
                .is_none()
    })
}

impl EvidenceChange {
    /// `words` are those of the statement.
    pub fn of(wiki: &Wiki, check: &Check, words: &str) -> Self {
        if let Some(users) = wiki.checker.users_text(&wiki.project, check) {
            return Self {
                paragraphs: vec![format!("Its users now:\n{}", fenced("", &users))],
                commits: Vec::new(),
            };
        }
        let history = wiki.checker.fate(&wiki.project, check, words);
        let was = history.was.as_deref();
        let mut paragraphs = match &history.now {
            Some(now) => describe_present(wiki, check, &history, now),
            None => describe_missing(wiki, check, was),
        };
        let diffed_text = match (was, &history.now) {
            (Some(was), Some(now)) if was != now.text => Some(&now.text),
            _ => None,
        };

        let mut commits = history.commits;
        for name in check.changed_parts.iter().take(MAX_PARTS) {
            for part in part_histories(wiki, check, name) {
                let Some(now) = &part.now else {
                    continue;
                };
                // The diff of a type already shows its new methods.
                let is_in_diff = diffed_text.is_some_and(|text| text.contains(&now.text));
                let shown = match &part.was {
                    None if is_in_diff => continue,
                    Some(was) if *was != now.text => diff(was, &now.text, None),
                    _ => start_of(&now.text, MAX_EXCERPT_LINES),
                };
                paragraphs.push(format!("Now, {}:\n{shown}", now.address));
                for (commit, lines_changed) in part.commits {
                    if !commits.iter().any(|(known, _)| known.id == commit.id) {
                        commits.push((commit, lines_changed));
                    }
                }
            }
        }
        // What it read is gone, so its own code is all that there is to judge by.
        if paragraphs.is_empty()
            && let Some(now) = &history.now
        {
            paragraphs.push(start_of(&now.text, MAX_EXCERPT_LINES));
        }
        Self {
            paragraphs,
            commits,
        }
    }
}

/// For evidence that is still there, or that something there resembles.
fn describe_present(wiki: &Wiki, check: &Check, history: &Fate, now: &Excerpt) -> Vec<String> {
    let was = history.was.as_deref();
    // Whoever shows this has named the cited address.
    let place = match &check.now {
        None if history.is_successor => {
            format!(
                "Moved to {} :{}, which a confirm or an edit will cite\n",
                now.address, now.lines
            )
        }
        None => format!("Most like it now, {} :{}\n", now.address, now.lines),
        Some(_) if now.address == check.citation.target.address() => String::new(),
        Some(_) => format!("Now, {} :{}\n", now.address, now.lines),
    };
    let mut paragraphs = Vec::new();
    if let Some(was) = was
        && was != now.text
    {
        let path = check.path().or_else(|| check.namesake.as_ref()?.path());
        let source = path.and_then(|it| wiki.project.source(it.as_str()));
        let language = source.and_then(|source| source.language());
        paragraphs.push(place + &diff(was, &now.text, language));
        if let Some(callee) = extracted_callee(wiki, check, was, now) {
            paragraphs.push(callee);
        }
        return paragraphs;
    }
    // If only a constant that it reads has changed, the new value matters more than the code.
    let only_parts_changed = was.is_some() && !check.changed_parts.is_empty();
    if !only_parts_changed || now.text.lines().count() <= MAX_UNCHANGED_LINES {
        paragraphs.push(place + &start_of(&now.text, MAX_EXCERPT_LINES));
    }
    paragraphs
}

fn describe_missing(wiki: &Wiki, check: &Check, was: Option<&str>) -> Vec<String> {
    let project = &wiki.project;
    let target = &check.citation.target;
    let mut paragraphs = Vec::new();
    if let Some(was) = was {
        paragraphs.push(format!("It was:\n{}", start_of(was, MAX_EXCERPT_LINES)));
    }
    if !check.citation.is_mounted && target.path().is_some_and(|path| !project.exists(path)) {
        paragraphs.push("That file is gone.".to_owned());
    } else if matches!(target, Target::Source { quote: Some(_), .. }) {
        paragraphs.push("It is not there, and nothing new in that file is like it.".to_owned());
    } else if let Err(error) = wiki.checker.cite(project, target, "", "") {
        // The error suggests what could be cited instead.
        paragraphs.push(format!("{error:#}"));
    }
    paragraphs
}

/// If a function has shrunk and makes new calls, its logic has likely moved into the longest of
/// those callees. This shows that one.
fn extracted_callee(wiki: &Wiki, check: &Check, was: &str, now: &Excerpt) -> Option<String> {
    if !has_shrunk(was, &now.text) {
        return None;
    }
    let project = &wiki.project;
    let resolver = project.resolver();
    let source = project.source(check.path()?.as_str())?;
    let new_calls = source
        .outline()?
        .references_in(now.lines)
        .iter()
        .filter(|reference| reference.usage == Usage::Call)
        .filter(|call| !was.contains(&format!("{}(", call.name)));
    let (path, callee) = new_calls
        .flat_map(|call| resolver.targets(&source.path, call))
        .map(|place| resolver.at(place))
        .filter(|(_, definition)| definition.kind.is_callable())
        .max_by_key(|(_, definition)| definition.lines.count())?;

    let text = project.text_at(path.as_str())?;
    let code = excerpt(&text, callee.lines, MAX_EXCERPT_LINES);
    Some(format!(
        "It now calls {path}#{}. If the statement rests on that, cite it, or it goes unchecked:\n\
         {code}",
        callee.qualified
    ))
}

/// The history of a constant or method that counts as part of the evidence. One that belongs to
/// the cited function or file is preferred to others of the same name.
fn part_histories(wiki: &Wiki, check: &Check, name: &str) -> Vec<Fate> {
    let project = &wiki.project;
    if let Some(local) = wiki.checker.fate_of_local(project, check, name) {
        return vec![local];
    }
    let resolver = project.resolver();
    let mut candidates: Vec<_> = resolver
        .named(name)
        .iter()
        .map(|&place| resolver.at(place))
        .collect();
    candidates.dedup_by_key(|(path, definition)| (*path, &definition.qualified));

    let cited_path = check.path();
    let cited_symbol = check.citation.target.symbol();
    if candidates.iter().any(|(path, _)| Some(*path) == cited_path) {
        candidates.retain(|(path, _)| Some(*path) == cited_path);
        let is_member = |definition: &Definition| Some(definition.owner()) == cited_symbol;
        if candidates
            .iter()
            .any(|(_, definition)| is_member(definition))
        {
            candidates.retain(|(_, definition)| is_member(definition));
        }
    }
    candidates
        .into_iter()
        .take(MAX_DEFINITIONS_PER_PART)
        .map(|(path, definition)| wiki.checker.fate_of_part(project, check, path, definition))
        .collect()
}

/// The `limit` commits that changed most lines, oldest first.
pub fn largest(commits: Vec<(Commit, usize)>, limit: usize) -> Vec<(Commit, usize)> {
    let mut by_size: Vec<_> = commits.into_iter().enumerate().collect();
    by_size.sort_by_key(|(_, (_, lines_changed))| *lines_changed);
    let mut largest = by_size.split_off(by_size.len().saturating_sub(limit));
    largest.sort_by_key(|(position, (commit, _))| (commit.date.clone(), *position));
    largest.into_iter().map(|(_, commit)| commit).collect()
}

/// `None` if there is no commit.
pub fn commits_paragraph(commits: &[(Commit, usize)]) -> Option<String> {
    let lines: String = commits.iter().map(|(it, _)| commit_line(it)).collect();
    (!lines.is_empty()).then(|| format!("Mainly by:\n{}", fenced("", &lines)))
}
