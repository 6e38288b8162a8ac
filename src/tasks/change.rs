//! Shows a writer how the evidence of a citation has changed.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::diff::{self, Abridger};
use super::material::{commit_line, start_of};
use super::nesting::Guards;
use super::versions::code_now;
use super::{moved, nesting};
use crate::analysis::Wiki;
use crate::analysis::overlap::count_shared;
use crate::base::text::{fenced, list};
use crate::base::words::hashed_stems;
use crate::base::{Lines, RelPath};
use crate::code::{Definition, Reference, Usage};
use crate::evidence::{Check, CheckedStatement, Excerpt, Fate, Part, Status, Target};
use crate::graph;
use crate::model::{Commit, PageFile, Role, Source, Symbol};

/// Evidence whose own text is unchanged is shown only if it is no longer than this.
const MAX_UNCHANGED_LINES: usize = 25;
const MAX_EXCERPT_LINES: u32 = 80;
/// What is gone proves nothing, so its start is shown only to tell what to look for.
const MAX_GONE_LINES: u32 = 15;
const MAX_EXTRACTED_CALLEES: usize = 2;
/// A guess of no more lines than this says little without those around it.
const MAX_BARE_GUESS_LINES: u32 = 3;
/// A new callee with this many of the lines that its caller lost has taken over some of its work.
const MIN_MOVED_LINES: usize = 3;
const MIN_MOVED_WORDS: usize = 2;
/// A shorter line, such as `return None`, stands in many functions.
const MIN_TELLING_BYTES: usize = 16;
/// A docs' passage with no more lines than this is compared line by line.
const MAX_LINEWISE_PROSE: usize = 6;
const MAX_PARTS: usize = 3;
const MAX_NAMED_PARTS: usize = 8;
const MAX_DEFINITIONS_PER_PART: usize = 2;
const MAX_COMMITS: usize = 3;

/// What became of the evidence of one citation.
#[derive(Default)]
pub struct EvidenceChange {
    /// The evidence as it was and as it is, and the constants and methods that changed with it.
    pub paragraphs: Vec<String>,
    /// Those that did it, each with how many lines it changed.
    pub commits: Vec<(Commit, usize)>,
    /// Its check's reason is only that the evidence's own text changed or went, which the paragraphs show.
    pub shows_reason: bool,
    /// The addresses of the functions that it called before, and now calls only under a further condition.
    pub newly_guarded: Vec<String>,
}

/// All of an [`EvidenceChange`] as text for a person, in which each paragraph starts a new line.
pub fn change(wiki: &Wiki, check: &Check, words: &str) -> String {
    let change = EvidenceChange::of(wiki, check, words, None);
    let commits = commits_paragraph(&largest(change.commits, MAX_COMMITS));
    let paragraphs = change.paragraphs.into_iter().chain(commits);
    paragraphs
        .map(|paragraph| format!("\n{paragraph}"))
        .collect()
}

/// Whether a statement cites something that is gone and has no sure successor, so that it cannot be confirmed.
pub fn has_lost_evidence(
    wiki: &Wiki,
    file: &PageFile,
    checked: &CheckedStatement,
    was_in_task: impl Fn(&Check) -> bool,
) -> bool {
    let words = &file.page.statements[checked.statement].words;
    checked.citations.iter().any(|check| {
        check.is_lost()
            && wiki
                .checker
                .successor(&wiki.project, check, words, was_in_task(check))
                .is_none()
    })
}

impl EvidenceChange {
    /// `words` are those of the statement. A writer also gives all the `statements` that cite this
    /// evidence, one on each line, and is shown only what bears on them.
    pub fn of(wiki: &Wiki, check: &Check, words: &str, statements: Option<&str>) -> Self {
        if let Some(users) = wiki.checker.users_text(&wiki.project, check) {
            return Self {
                paragraphs: vec![format!("Its users now:\n{}", fenced("", &users))],
                ..Self::default()
            };
        }
        // What is most like evidence that is gone depends on the one statement.
        let wanted = match statements {
            Some(statements) if check.now.is_some() => statements,
            _ => words,
        };
        let history = wiki.checker.fate(&wiki.project, check, wanted);
        // The commit that moved a passage says nothing of whether a statement is true.
        if let Some(paragraphs) = moved::describe(wiki, check, &history, words, statements) {
            return Self {
                paragraphs,
                shows_reason: true,
                ..Self::default()
            };
        }
        let was = history.was.as_deref();
        let path = check.path().or_else(|| check.namesake.as_ref()?.path());
        let source = path.and_then(|it| wiki.project.source(it.as_str()));
        let abridger = Abridger {
            language: source.and_then(Source::language),
            statements,
        };
        let mut paragraphs = match &history.now {
            Some(now) => describe_present(wiki, check, &history, now, abridger),
            None => describe_missing(wiki, check, was),
        };
        let diffed_text = match (was, &history.now) {
            (Some(was), Some(now)) if was != now.text => Some(&now.text),
            _ => None,
        };

        let mut newly_guarded = Vec::new();
        if let (Some(was), Some(now), Some(path)) = (was, &history.now, check.path()) {
            let (before, after) = (Guards::of(was), Guards::of(&now.text));
            let is_guarded = |it: &Reference| after.is_newly_guarded(&before, &it.name);
            let mut callees = functions_used(wiki, path, now.lines, is_guarded);
            callees.retain(|&callee| has_one_caller(wiki, callee));
            newly_guarded.extend(callees.into_iter().map(Symbol::address));
        }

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
                    Some(was) if *was != now.text => abridger.diff(was, &now.text),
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
        if check.changed_parts.len() > MAX_PARTS {
            let names = list(&check.changed_parts[MAX_PARTS..], MAX_NAMED_PARTS);
            paragraphs.push(format!("Also changed, and not shown: {names}"));
        }
        let reason = check.reason.as_deref().unwrap_or_default();
        let mut untold = Vec::from_iter(&check.changed_surroundings);
        untold.retain(|it| !reason.contains(it.as_str()));
        untold.dedup();
        if !untold.is_empty() {
            paragraphs.push(format!("Besides, {}.", list(untold, MAX_NAMED_PARTS)));
        }
        let is_diffed = check.now.is_some() && diffed_text.is_some();
        Self {
            paragraphs,
            commits,
            shows_reason: history.is_successor || (is_diffed && check.blames_own_text),
            newly_guarded,
        }
    }
}

/// What others call too still runs as it did for them.
fn has_one_caller(wiki: &Wiki, function: Symbol) -> bool {
    let uses = graph::callers_in_users(&wiki.project, wiki.graph(), function);
    let callers = uses.iter().filter(|it| !it.is_test()).map(|it| it.caller());
    BTreeSet::from_iter(callers.map(|it| it.map(Symbol::address))).len() <= 1
}

/// For evidence that is still there, or that something there resembles.
fn describe_present(
    wiki: &Wiki,
    check: &Check,
    history: &Fate,
    now: &Excerpt,
    abridger: Abridger,
) -> Vec<String> {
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
        let is_prose = check
            .path()
            .is_some_and(|it| Role::of(it, false) == Role::Docs);
        if is_prose && abridger.language.is_none() && now.text.lines().count() > MAX_LINEWISE_PROSE
        {
            return vec![place + &diff::of_passage(was, &now.text, abridger.statements)];
        }
        let callees = extracted_callees(wiki, was, now, abridger);
        // A line that went to a callee is shown there.
        let new_home = |line: &str| {
            let line = line.trim();
            if now.text.contains(line) {
                return None;
            }
            let has_line = |code: &str| code.lines().any(|it| it.trim() == line);
            let (callee, _) = callees.iter().find(|(_, code)| has_line(code))?;
            Some(callee.definition.qualified.as_str())
        };
        let mut left = was.to_owned();
        if abridger.statements.is_some() {
            left = diff::with_moves_noted(was, new_home);
        }
        paragraphs.push(place + &abridger.diff(&left, &now.text));
        if check.now.is_none() && !history.is_successor && abridger.statements.is_some() {
            paragraphs.extend(surroundings(wiki, now));
        }
        for (callee, code) in &callees {
            paragraphs.push(format!(
                "It now calls {}, which took over some of its work. If a statement rests on that, cite it, or it goes unchecked:\n{}",
                callee.address(),
                abridger.gist(code)
            ));
        }
        return paragraphs;
    }
    // If only a constant that it reads has changed, the new value matters more than the code.
    let only_parts_changed = was.is_some() && !check.changed_parts.is_empty();
    if !only_parts_changed || now.text.lines().count() <= MAX_UNCHANGED_LINES {
        // A quote may be of a comment.
        let text = match &check.citation.target {
            Target::Source {
                part: Part::Symbol(_),
                quote: None,
                ..
            } => abridger.substance(&now.text),
            _ => now.text.clone(),
        };
        let code = if text.lines().count() > MAX_EXCERPT_LINES as usize
            && abridger.language.is_some()
            && abridger.statements.is_some()
        {
            abridger.gist(&text)
        } else {
            start_of(&text, MAX_EXCERPT_LINES)
        };
        let mut reason = "";
        if was.is_none() && check.status == Status::Changed && check.changed_parts.is_empty() {
            reason = "No commit here has it as it was cited, so there is no diff. It is now:\n";
        }
        paragraphs.push(format!("{place}{reason}{code}"));
    }
    paragraphs
}

fn source_of<'a>(wiki: &'a Wiki, excerpt: &Excerpt) -> Option<&'a Source> {
    let target = Target::parse(&excerpt.address).ok()?;
    wiki.project.source(target.path()?.as_str())
}

/// The conditions that a short guess stands under within its function. `None` if it has none.
fn surroundings(wiki: &Wiki, guess: &Excerpt) -> Option<String> {
    let source = source_of(wiki, guess)?;
    let function = source.outline()?.enclosing_definition(guess.lines.first)?;
    let text = wiki.project.text(source)?;
    let lines = Vec::from_iter(text.lines());
    let index = guess.lines.first as usize - 1;
    if guess.lines.count() > MAX_BARE_GUESS_LINES || index >= lines.len() {
        return None;
    }
    let code = nesting::in_context(&lines, &BTreeSet::from([index]), function.line as usize);
    if code.lines().count() == 1 {
        return None;
    }
    Some(format!("There it stands so:\n{}", fenced("", &code)))
}

fn describe_missing(wiki: &Wiki, check: &Check, was: Option<&str>) -> Vec<String> {
    let project = &wiki.project;
    let target = &check.citation.target;
    let mut paragraphs = Vec::new();
    if let Some(was) = was {
        paragraphs.push(format!("It was:\n{}", start_of(was, MAX_GONE_LINES)));
    }
    if !check.citation.is_mounted && target.path().is_some_and(|path| !project.exists(path)) {
        paragraphs.push("That file is gone.".to_owned());
    } else if matches!(target, Target::Source { quote: Some(_), .. }) {
        paragraphs.push("It is not there, and nothing new in that file is like it.".to_owned());
    } else if check.has_lost_lines() {
        paragraphs.push(
            "Those lines were not found: cite a symbol or a quote in their place.".to_owned(),
        );
    } else if let Err(error) = wiki.checker.cite(project, target, "", "") {
        // The error suggests what could be cited instead.
        paragraphs.push(format!("{error:#}"));
    }
    paragraphs
}

/// With their code, the new callees that have lines which the function lost, or words of the statements
/// which it lost. If it has shrunk, any of them may have its logic.
fn extracted_callees<'a>(
    wiki: &'a Wiki,
    was: &str,
    now: &Excerpt,
    abridger: Abridger,
) -> Vec<(Symbol<'a>, String)> {
    let Some(source) = source_of(wiki, now) else {
        return Vec::new();
    };
    let (old_words, new_words) = (hashed_stems(was), hashed_stems(&now.text));
    let mut lost_words = hashed_stems(abridger.statements.unwrap_or_default());
    lost_words.retain(|it| old_words.contains(it) && !new_words.contains(it));
    let is_new_call =
        |it: &Reference| it.usage == Usage::Call && !was.contains(&format!("{}(", it.name));
    let mut lost: FxHashSet<&str> = was.lines().map(str::trim).collect();
    lost.retain(|line| {
        line.len() >= MIN_TELLING_BYTES && !line.ends_with(',') && !now.text.contains(line)
    });
    let has_shrunk = abridger.substance(&now.text).len() * 2 < abridger.substance(was).len();
    let mut callees = Vec::new();
    for callee in functions_used(wiki, &source.path, now.lines, is_new_call) {
        let code = code_now(wiki, callee);
        let moved = code.lines().filter(|it| lost.contains(it.trim())).count();
        let has_lost_words = count_shared(&lost_words, &hashed_stems(&code)) >= MIN_MOVED_WORDS;
        if has_shrunk || has_lost_words || moved >= MIN_MOVED_LINES {
            callees.push((moved, callee, code));
        }
    }
    callees.sort_by_key(|(moved, _, code)| Reverse((*moved, code.len())));
    let best = callees.into_iter().take(MAX_EXTRACTED_CALLEES);
    best.map(|(_, callee, code)| (callee, code)).collect()
}

/// The functions that the wanted references mean, on those `lines` of a file.
pub fn functions_used<'a>(
    wiki: &'a Wiki,
    path: &RelPath,
    lines: Lines,
    is_wanted: impl Fn(&Reference) -> bool,
) -> Vec<Symbol<'a>> {
    let mut used = definitions_used(wiki, path, lines, is_wanted);
    used.retain(|it| it.definition.kind.is_callable());
    used
}

fn definitions_used<'a>(
    wiki: &'a Wiki,
    path: &RelPath,
    lines: Lines,
    is_wanted: impl Fn(&Reference) -> bool,
) -> Vec<Symbol<'a>> {
    let project = &wiki.project;
    let resolver = project.resolver();
    let source = project.source(path.as_str());
    let Some((source, outline)) = source.and_then(|it| Some((it, it.outline()?))) else {
        return Vec::new();
    };
    let mut used = Vec::new();
    let references = outline.references_in(lines).iter();
    let wanted = references.filter(|it| is_wanted(it));
    for place in wanted.flat_map(|it| resolver.targets(&source.path, it)) {
        let (path, definition) = resolver.at(place);
        if let Some(home) = project.source(path.as_str())
            && !used.contains(&Symbol::new(home, definition))
        {
            used.push(Symbol::new(home, definition));
        }
    }
    used
}

/// The history of a constant or method that counts as part of the evidence. One that belongs to
/// the cited function or file, or else that the evidence is known to mean, is preferred to its namesakes.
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
    let is_in_test = |path: &RelPath| {
        let source = project.source(path.as_str());
        source.is_some_and(|it| it.role == Role::Test)
    };
    if !cited_path.is_some_and(is_in_test) {
        candidates.retain(|(path, _)| !is_in_test(path));
    }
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
    let mut is_guess =
        candidates.len() > 1 && candidates.iter().all(|(path, _)| Some(*path) != cited_path);
    if is_guess && let Some((path, lines)) = cited_path.zip(check.lines) {
        let meant = definitions_used(wiki, path, lines, |it| it.name == name);
        let is_meant = |path: &RelPath| meant.iter().any(|it| it.source.path == *path);
        if candidates.iter().any(|(path, _)| is_meant(path)) {
            candidates.retain(|(path, _)| is_meant(path));
            is_guess = false;
        }
    }
    let candidates = candidates.into_iter().take(MAX_DEFINITIONS_PER_PART);
    let fates = candidates
        .map(|(path, definition)| wiki.checker.fate_of_part(project, check, path, definition));
    // A guess is borne out by a past version that the record matches.
    fates
        .filter(|fate| !is_guess || fate.was.is_some())
        .collect()
}

/// The `limit` commits that changed most lines, oldest first.
fn largest(commits: Vec<(Commit, usize)>, limit: usize) -> Vec<(Commit, usize)> {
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
