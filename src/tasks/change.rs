//! How the evidence of a citation changed, as a writer is shown it.

use super::material::{commit_line, excerpt};
use crate::analysis::Wiki;
use crate::base::Lines;
use crate::base::text::fenced;
use crate::code::Usage;
use crate::evidence::{Check, Excerpt, Fate, Target};
use crate::model::Commit;

const DIFF_CONTEXT: usize = 3;
/// Where most of the evidence was removed, only so many lines of each run are shown: what is there now decides.
const MOST_REMOVED_LINES: usize = 12;
const MOST_DIFF_LINES: usize = 300;

const SHORT_LINES: usize = 25;
const MOST_LINES: u32 = 80;
const MOST_COMMITS: usize = 3;

pub fn change(wiki: &Wiki, check: &Check, words: &str) -> String {
    let project = &wiki.project;
    let Fate {
        was,
        now,
        mut commits,
        ..
    } = wiki.checker.fate(project, check, words);
    let (mut parts, is_diff) = (
        Vec::new(),
        was.as_ref()
            .zip(now.as_ref())
            .is_some_and(|(was, now)| *was != now.text),
    );
    if let Some(now) = &now {
        let label = if check.now.is_some() {
            "Now"
        } else {
            "Most like it now"
        };
        parts.push(format!("{label}, {} :{}", now.address, now.lines));
        match was.as_deref() {
            Some(was) if was != now.text => {
                parts.push(diff(was, &now.text));
                parts.extend(handed_on(wiki, check, was, now));
            }
            // Where only a constant that it reads has changed, the value is what there is to see.
            Some(_)
                if !check.changed_parts.is_empty() && now.text.lines().count() > SHORT_LINES => {}
            _ => parts.push(whole(&now.text)),
        }
    } else {
        parts.extend(was.as_deref().map(|was| format!("It was:\n{}", whole(was))));
        if check
            .citation
            .target
            .path()
            .is_some_and(|path| !project.exists(path))
        {
            parts.push("That file is gone.".to_owned());
        } else if matches!(check.citation.target, Target::Source { quote: Some(_), .. }) {
            parts.push("It is not there, and nothing new in that file is like it.".to_owned());
        } else {
            let refusal = wiki
                .checker
                .cite(project, &check.citation.target, "", "")
                .err();
            parts.extend(refusal.map(|hint| format!("{hint:#}")));
        }
    }
    for part in check
        .changed_parts
        .iter()
        .take(3)
        .flat_map(|name| fates_of_part(wiki, check, name))
    {
        // The diff of a type has the methods that count.
        let is_in_diff =
            |it: &str| is_diff && now.as_ref().is_some_and(|whole| whole.text.contains(it));
        let Some(now) = part
            .now
            .filter(|it| part.was.is_some() || !is_in_diff(&it.text))
        else {
            continue;
        };
        let was = part.was.filter(|was| *was != now.text);
        parts.push(format!(
            "Now, {}:\n{}",
            now.address,
            was.map_or_else(|| whole(&now.text), |was| diff(&was, &now.text))
        ));
        let new: Vec<(Commit, usize)> = part
            .commits
            .into_iter()
            .filter(|(it, _)| commits.iter().all(|(known, _)| known.id != it.id))
            .collect();
        commits.extend(new);
    }
    parts.extend((!commits.is_empty()).then(|| main_commits(&commits)));
    parts.iter().map(|part| format!("\n{part}")).collect()
}

fn has_shrunk(was: &str, now: &str) -> bool {
    now.len() * 2 < was.len()
}

/// Where a function has shrunk to a call that it did not make, its logic has likely gone there.
fn handed_on(wiki: &Wiki, check: &Check, was: &str, now: &Excerpt) -> Option<String> {
    let (project, resolver) = (&wiki.project, wiki.project.resolver());
    let source = project
        .source(check.path()?.as_str())
        .filter(|_| has_shrunk(was, &now.text))?;
    let calls = source
        .outline()?
        .references_in(now.lines)
        .iter()
        .filter(|it| it.usage == Usage::Call);
    let new = calls.filter(|it| !was.contains(&format!("{}(", it.name)));
    let callees = new
        .flat_map(|it| resolver.targets(&source.path, it))
        .map(|place| resolver.at(place));
    let (path, callee) = callees
        .filter(|(_, it)| it.kind.is_callable())
        .max_by_key(|(_, it)| it.lines.count())?;
    let text = project.text(project.source(path.as_str())?)?;
    let code = excerpt(&text, callee.lines, MOST_LINES);
    Some(format!(
        "It now calls {path}#{}. If the statement rests on that, cite it, or it goes unchecked:\n{code}",
        callee.qualified
    ))
}

/// Those that changed most lines, oldest first.
fn main_commits(commits: &[(Commit, usize)]) -> String {
    let others = commits.len().saturating_sub(MOST_COMMITS);
    let mut placed: Vec<_> = commits.iter().enumerate().collect();
    placed.sort_by_key(|(_, (_, size))| *size);
    placed[others..].sort_by_key(|(at, (it, _))| (&it.date, *at));
    let lines: String = placed[others..]
        .iter()
        .map(|(_, (it, _))| commit_line(it))
        .collect();
    let smaller = if others > 0 {
        format!(" (and {others} that changed less)")
    } else {
        String::new()
    };
    format!(
        "Changed by these commits{smaller}, which can be cited:\n{}",
        fenced("", &lines)
    )
}

fn diff(was: &str, now: &str) -> String {
    let diff = similar::TextDiff::from_lines(was, now);
    let text = diff
        .unified_diff()
        .context_radius(DIFF_CONTEXT)
        .missing_newline_hint(false)
        .to_string();
    let lines: Vec<&str> = text
        .lines()
        .map(|line| if line.starts_with("@@") { "@@" } else { line })
        .skip(1)
        .collect();
    let has_shrunk = has_shrunk(was, now);
    let shortened = |run: &[&str]| {
        let kept = if has_shrunk && run.len() > MOST_REMOVED_LINES * 2 {
            MOST_REMOVED_LINES
        } else {
            run.len()
        };
        let rest =
            (kept < run.len()).then(|| format!("-… and {} more removed lines", run.len() - kept));
        run[..kept]
            .iter()
            .map(|it| (*it).to_owned())
            .chain(rest)
            .collect::<Vec<_>>()
    };
    let lines: Vec<String> = lines
        .chunk_by(|a, b| a.starts_with('-') && b.starts_with('-'))
        .flat_map(shortened)
        .collect();
    let shown = fenced(
        "diff",
        &lines[..lines.len().min(MOST_DIFF_LINES)].join("\n"),
    );
    match lines.len().saturating_sub(MOST_DIFF_LINES) {
        0 => shown,
        rest => format!(
            "{shown}\nThe diff has {rest} more lines: read the evidence before you confirm."
        ),
    }
}

fn whole(text: &str) -> String {
    excerpt(text, Lines::new(1, text.lines().count() as u32), MOST_LINES)
}

/// A constant or a method that counts as evidence: the cited function's or file's own, or else its namesakes.
fn fates_of_part(wiki: &Wiki, check: &Check, name: &str) -> Vec<Fate> {
    if let Some(local) = wiki.checker.fate_of_local(&wiki.project, check, name) {
        return vec![local];
    }
    let resolver = wiki.project.resolver();
    let mut all: Vec<_> = resolver
        .named(name)
        .iter()
        .map(|&place| resolver.at(place))
        .collect();
    all.dedup_by_key(|(path, it)| (*path, &it.qualified));
    if all.iter().any(|(path, _)| Some(*path) == check.path()) {
        all.retain(|(path, _)| Some(*path) == check.path());
        all.sort_by_key(|(_, it)| Some(it.owner()) != check.citation.target.symbol());
    }
    all.into_iter()
        .take(2)
        .map(|(path, it)| wiki.checker.fate_of_part(&wiki.project, check, path, it))
        .collect()
}
