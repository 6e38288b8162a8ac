//! What the writer of a refresh is shown: each change once, and below it the statements that rest on it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{MAX_STATEMENTS, Open, block, callers, shown_statements};
use crate::analysis::Wiki;
use crate::authoring::shown;
use crate::base::tokens;
use crate::evidence::Check;
use crate::tasks::change::{self, EvidenceChange};
use crate::tasks::{Brief, Task};

const CALLS: &str = r#"all in one call: ingest(action="batch", task="{id}", changes=[{"action":"edit","page":"its page","old":"the words that are false","content":"new words"}, …, {"action":"confirm"}]). That last confirms all the others. An edit keeps the footnotes; empty content removes `old`. To cite other evidence, give the whole statement as `old`, and as content "new words[^1]\n\n[^1]: target", or the footnote alone to keep the words."#;

const CALLERS_HEADING: &str = "### Their own code is the same, but calls what changed above\n";

/// Shows as many statements as fit `budget`, and at least one. The task is narrowed to them.
pub fn brief(wiki: &Wiki, task: &Task, budget: usize) -> (Task, Brief) {
    let mut statements = shown_statements(wiki, task);
    statements.retain(Open::needs_writer);
    let mut material = material(wiki, &statements, budget);
    statements.truncate(material.len());

    let mut spent: usize = material.iter().map(|it| tokens::estimate(it) + 1).sum();
    let callers = callers::of(wiki, &task.page, &statements);
    for (index, caller) in callers.into_iter().enumerate() {
        let heading = if index == 0 { CALLERS_HEADING } else { "" };
        let piece = heading.to_owned() + &caller_line(wiki, statements.len() + 1, &caller);
        spent += tokens::estimate(&piece) + 1;
        if spent > budget || statements.len() == MAX_STATEMENTS {
            break;
        }
        material.push(piece);
        statements.push(caller);
    }

    let mut request = "Compare each numbered statement with the change above it. Confirm it if it \
                       is still true, else correct or remove it."
        .to_owned();
    if statements.iter().any(|it| keeps_history(wiki, it)) {
        request += " Where a convention or decision was replaced, keep the old one and the reason \
                    as history (\"Previously, ...\"), citing the commit.";
    }
    let task = super::task(wiki, &task.page, &statements);
    let brief = Brief {
        request,
        calls: CALLS.to_owned(),
        material,
    };
    (task, brief)
}

fn keeps_history(wiki: &Wiki, open: &Open) -> bool {
    let page = wiki.project.layout.page_name(&open.file.path);
    page == "patterns" || page.starts_with("decisions/")
}

/// A piece for each statement, which starts with the changes that no earlier one shows.
fn material(wiki: &Wiki, statements: &[Open], mut budget: usize) -> Vec<String> {
    let mut so_far = SoFar::default();
    let mut pieces = Vec::new();
    for (index, open) in statements.iter().enumerate() {
        let piece = so_far.piece(wiki, index + 1, open);
        let cost = tokens::estimate(&piece) + 1;
        if cost > budget && index > 0 {
            pieces.truncate(best_cut(statements, index));
            break;
        }
        budget = budget.saturating_sub(cost);
        pieces.push(piece);
    }
    pieces
}

/// How many statements to show, at most `fitting`, so that the next task need not show a change
/// again; or at least not the main one of the first statement that does not fit.
fn best_cut(statements: &[Open], fitting: usize) -> usize {
    let changes: Vec<Vec<String>> = statements.iter().map(Open::changes).collect();
    let is_clean = |&cut: &usize| {
        let shown: FxHashSet<&String> = changes[..cut].iter().flatten().collect();
        !changes[cut..].iter().flatten().any(|it| shown.contains(it))
    };
    (1..=fitting).rfind(is_clean).unwrap_or_else(|| {
        let change = statements[fitting].main_change();
        let first = statements.iter().position(|it| it.main_change() == change);
        first.filter(|&first| first > 0).unwrap_or(fitting)
    })
}

fn caller_line(wiki: &Wiki, number: usize, open: &Open) -> String {
    let page = wiki.project.layout.page_name(&open.file.path);
    let mark = shown::note("CHECK", &open.checked.caution().unwrap_or_default());
    let text = &open.file.page.text[open.statement().span.clone()];
    format!("{number}. ({page}) {mark} {text}")
}

/// What the pieces so far have shown.
#[derive(Default)]
struct SoFar {
    /// Each with the number of the statement that it was shown for.
    paragraphs: FxHashMap<String, usize>,
    commits: FxHashSet<String>,
    last_heading: String,
}

impl SoFar {
    fn piece(&mut self, wiki: &Wiki, number: usize, open: &Open) -> String {
        let mut lines = Vec::new();
        for check in open.checks() {
            lines.extend(self.change(wiki, number, open, check));
        }
        let page = wiki.project.layout.page_name(&open.file.path);
        lines.push(format!("{number}. ({page}) {}", with_citations(open)));
        lines.extend(block::with_verdict(wiki, open));
        lines.join("\n")
    }

    fn change(&mut self, wiki: &Wiki, number: usize, open: &Open, check: &Check) -> Vec<String> {
        let EvidenceChange {
            mut paragraphs,
            mut commits,
        } = EvidenceChange::of(wiki, check, &open.statement().words);
        let mut shown_for = None;
        paragraphs.retain(|paragraph| {
            let content = match paragraph.find("```diff") {
                // The same diff may come as that of the evidence, and as that of a constant.
                Some(start) => &paragraph[start..],
                None if paragraph.contains("```") => paragraph.as_str(),
                None => return true,
            };
            if let Some(&earlier) = self.paragraphs.get(content) {
                shown_for = shown_for.or(Some(earlier));
                return false;
            }
            self.paragraphs.insert(content.to_owned(), number);
            true
        });

        let heading = heading(check);
        if paragraphs.is_empty() {
            if heading == self.last_heading {
                return paragraphs;
            }
            paragraphs.extend(shown_for.map(|earlier| format!("As shown for {earlier}.")));
        }
        // A reason is written down only as history. Elsewhere the largest commit's subject is hint enough.
        if keeps_history(wiki, open) {
            commits = change::largest(commits, change::MAX_COMMITS);
        } else {
            commits = change::largest(commits, 1);
            commits
                .iter_mut()
                .for_each(|(commit, _)| commit.body.clear());
        }
        commits.retain(|(commit, _)| self.commits.insert(commit.id.clone()));
        paragraphs.extend(change::commits_paragraph(&commits));
        if heading != self.last_heading {
            paragraphs.insert(0, heading.clone());
            self.last_heading = heading;
        }
        paragraphs
    }
}

/// Such as `### src/http.py#fetch {STALE: MAX_TRIES changed}`.
fn heading(check: &Check) -> String {
    let kind = if check.marks_stale() {
        "STALE"
    } else if check.is_changed_elsewhere {
        "CHECK"
    } else {
        "unchecked"
    };
    let target = &check.citation.target;
    let mut reason = check.reason.as_deref().unwrap_or("not recorded");
    // The reason ends with the namesake, and what follows the heading tells of that better.
    if check.namesake.is_some()
        && let Some((gone, _)) = reason.rsplit_once(", and ")
    {
        reason = gone;
    }
    if reason.strip_suffix(" changed") == target.symbol() && target.symbol().is_some() {
        return format!("### {target} {{{kind}}}");
    }
    format!("### {target} {}", shown::note(kind, reason))
}

/// A statement's only citation is named by the heading above it. Several are listed, so that an
/// edit can keep some.
fn with_citations(open: &Open) -> String {
    let text = &open.file.page.text[open.statement().span.clone()];
    if let [only] = open.checked.citations.as_slice() {
        let mark = format!("[^{}]", only.label);
        return text.strip_suffix(&mark).unwrap_or(text).to_owned();
    }
    let mut text = text.to_owned();
    for check in &open.checked.citations {
        text += &format!("\n[^{}]: {}", check.label, check.citation.shown());
    }
    text
}
