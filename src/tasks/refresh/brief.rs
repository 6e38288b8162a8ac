//! What the writer of a refresh is shown: each change once, and below it the statements that rest on it.

use rustc_hash::FxHashSet;

use super::{Open, narrowed, shown_statements};
use crate::analysis::Wiki;
use crate::authoring::shown;
use crate::base::tokens;
use crate::evidence::Check;
use crate::tasks::change::{self, EvidenceChange};
use crate::tasks::{Brief, Task};

const CALLS: &str = r#"all in one call: ingest(action="batch", task="{id}", changes=[{"action":"edit","page":"its page","old":"the words that are false","content":"new words"}, …, {"action":"confirm"}]). That last confirms all the others. An edit keeps the footnotes; empty content removes `old`. Where evidence is gone, give the whole statement as `old`, and as content "new words[^1]\n\n[^1]: target", or the footnote alone to keep the words."#;

/// Shows as many statements as fit `budget`, and at least one. The task is narrowed to them.
pub fn brief(wiki: &Wiki, task: &Task, budget: usize) -> (Task, Brief) {
    let statements = shown_statements(wiki, task);
    let material = material(wiki, &statements, budget);
    let statements = &statements[..material.len()];

    let mut request = "Compare each numbered statement with the change above it. Confirm it if it \
                       is still true, else correct or remove it."
        .to_owned();
    if statements.iter().any(|it| keeps_history(wiki, it)) {
        request += " Where a convention or decision was replaced, keep the old one and the reason \
                    as history (\"Previously, ...\"), citing the commit.";
    }
    let task = narrowed(wiki, task, material.len());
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
            // The next task would show this change again, so it gets all of its statements.
            let change = open.main_change();
            let first = statements.iter().position(|it| it.main_change() == change);
            pieces.truncate(first.filter(|&first| first > 0).unwrap_or(index));
            break;
        }
        budget = budget.saturating_sub(cost);
        pieces.push(piece);
    }
    pieces
}

/// What the pieces so far have shown.
#[derive(Default)]
struct SoFar {
    paragraphs: FxHashSet<String>,
    commits: FxHashSet<String>,
    last_heading: String,
}

impl SoFar {
    fn piece(&mut self, wiki: &Wiki, number: usize, open: &Open) -> String {
        let mut lines = Vec::new();
        for check in open.checks() {
            lines.extend(self.change(wiki, open, check));
        }
        let page = wiki.project.layout.page_name(&open.file.path);
        lines.push(format!("{number}. ({page}) {}", with_citations(open)));
        lines.join("\n")
    }

    fn change(&mut self, wiki: &Wiki, open: &Open, check: &Check) -> Vec<String> {
        let EvidenceChange {
            mut paragraphs,
            mut commits,
        } = EvidenceChange::of(wiki, check, &open.statement().words);
        paragraphs.retain(|paragraph| match paragraph.find("```diff") {
            // The same diff may come as that of the evidence, and as that of a constant.
            Some(start) => self.paragraphs.insert(paragraph[start..].to_owned()),
            None => !paragraph.contains("```") || self.paragraphs.insert(paragraph.clone()),
        });

        let heading = heading(check);
        if paragraphs.is_empty() {
            if heading == self.last_heading {
                return paragraphs;
            }
            paragraphs.push("As shown above.".to_owned());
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
    let kind = if check.status.is_stale() {
        "STALE"
    } else {
        "unchecked"
    };
    let target = &check.citation.target;
    let reason = check.reason.as_deref().unwrap_or("not recorded");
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
