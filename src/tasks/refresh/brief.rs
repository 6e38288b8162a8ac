//! What the writer of a refresh is shown: each change once, and below it the statements that rest on it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::order::best_cut;
use super::{Open, block, guarded, neighbours, open_statements, shown_statements};
use crate::analysis::Wiki;
use crate::authoring::{diagrams, shown};
use crate::base::text::{fenced, list};
use crate::base::{RelPath, tokens};
use crate::evidence::{Check, Status, Target};
use crate::model::Commit;
use crate::page::markup;
use crate::tasks::change::{self, EvidenceChange};
use crate::tasks::{Brief, Task};

const REQUEST: &str = "\
Judge each numbered statement, and each of its clauses, by the change above it. Confirm it if it is \
still true, else correct or remove it; one that the change has left incomplete in a way that misleads \
is not true. Claim no more than the code shows, and leave what is merely new to a later task. In a \
diff, ~ is a line edited as [-old-]{+new+}, > was only reindented, @@ skips what is as it was, and … \
counts changed lines that are further from the statements' words than those shown. Open no page, \
before or after an edit. Read code only if the lines shown cast doubt on a statement and do not settle \
it. Statements are on the page last named in brackets.";

const CALLS: &str = r##"all in one call: ingest(action="batch", task="{id}", budget=7000, changes=[{"action":"edit","old":"the few words that are false","content":"new words"}, …, {"action":"confirm"}]). That last confirms all the others, and the reply brings the next task. An edit keeps the footnotes; empty content removes `old`. "old":"#3" is all of statement 3. To cite other evidence for it, send "new words[^1]\n\n[^1]: target"; or the footnote alone to keep the words, also for several as "#3 #4"."##;

const DIFF_FENCE: &str = "```diff";
const MAX_LISTED: usize = 8;
/// A change of no more lines than this is read sooner than it is looked up, and needs no commit to explain it.
const MAX_SLIGHT_LINES: usize = 4;

/// Shows as many statements as fit `budget`, and at least one. The task is narrowed to them.
pub fn brief(wiki: &Wiki, task: &Task, budget: usize) -> (Task, Brief) {
    let mut statements = shown_statements(wiki, task);
    let budget = budget.saturating_sub(tokens::estimate(REQUEST) + tokens::estimate(CALLS));
    let mut material = pieces(wiki, &statements, budget);
    if material.len() < statements.len() {
        // The diffs need no lines for the statements that are left to the next task.
        material = pieces(wiki, &statements[..material.len()], budget);
    }
    statements.truncate(material.len());

    let mut request = REQUEST.to_owned();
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
fn pieces(wiki: &Wiki, statements: &[Open], mut budget: usize) -> Vec<String> {
    let mut so_far = SoFar::default();
    for open in statements {
        let mut evidence = BTreeSet::new();
        for check in open.checks() {
            evidence.insert(check.citation.target.to_string());
            let blamed = neighbours::blamed(wiki, check).into_iter();
            evidence.extend(blamed.map(|it| it.address()));
        }
        for target in evidence {
            let words = so_far.words.entry(target).or_default();
            *words += &format!("{}\n", open.statement().words);
        }
        so_far
            .unshown
            .entry(open.file.path.clone())
            .or_insert_with(|| open_statements(wiki, open.file).len());
    }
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

/// What the pieces so far have shown, each thing with the number of the statement that it was shown for.
#[derive(Default)]
struct SoFar {
    paragraphs: FxHashMap<String, usize>,
    /// The addresses of the definitions whose whole change was shown.
    definitions: FxHashMap<String, usize>,
    commits: FxHashSet<String>,
    /// The addresses of the callees whose unmarked statements were shown.
    guarded: FxHashSet<String>,
    last_heading: String,
    last_notes: Vec<String>,
    /// The statements whose changes the last one rests on.
    last_basis: BTreeSet<usize>,
    last_page: String,
    /// The words of all the statements that rest on each quote or definition, so that one diff serves them all.
    words: FxHashMap<String, String>,
    /// How many open statements each page has left.
    unshown: FxHashMap<RelPath, usize>,
}

impl SoFar {
    fn piece(&mut self, wiki: &Wiki, number: usize, open: &Open) -> String {
        let mut lines = Vec::new();
        let mut earlier = BTreeSet::new();
        let mut has_shown = false;
        for check in open.checks() {
            let statements = self.words.get(&check.citation.target.to_string());
            let words = &open.statement().words;
            let change = EvidenceChange::of(
                wiki,
                check,
                words,
                Some(statements.unwrap_or(words).as_str()),
            );
            let heading = heading(check, &change);
            let (paragraphs, shown_for) = self.news(wiki, number, open, check, change);
            has_shown |= !paragraphs.is_empty();
            if heading != self.last_heading {
                // A reason in the heading is worth its line even where the code was shown before.
                let has_new_reason = !check.notes.is_empty() && check.notes != self.last_notes;
                let is_gone = check.status == Status::Missing;
                if !paragraphs.is_empty() || shown_for.is_empty() || has_new_reason || is_gone {
                    lines.push(heading.clone());
                }
                self.last_notes.clone_from(&check.notes);
                earlier.extend(shown_for);
                self.last_heading = heading;
            }
            lines.extend(paragraphs);
        }
        earlier.remove(&number);
        let goes_on = lines.is_empty() && (earlier.is_empty() || earlier == self.last_basis);
        if !goes_on {
            if !earlier.is_empty() {
                lines.push(format!("As shown for {}:", list(&earlier, MAX_LISTED)));
            }
            if has_shown {
                earlier.insert(number);
            }
            self.last_basis = earlier;
        }
        let page = wiki.project.layout.page_name(&open.file.path);
        let text = with_citations(open);
        if page == self.last_page {
            lines.push(format!("{number}. {text}"));
        } else {
            lines.push(format!("{number}. ({page}) {text}"));
            page.clone_into(&mut self.last_page);
        }
        lines.extend(block::with_verdict(wiki, open));
        lines.extend(self.diagrams_if_last(page, open));
        lines.join("\n")
    }

    /// A diagram cites nothing, so it is judged once, when all the changes behind its page have been shown.
    fn diagrams_if_last(&mut self, name: &str, open: &Open) -> Vec<String> {
        let unshown = self.unshown.entry(open.file.path.clone()).or_default();
        *unshown = unshown.saturating_sub(1);
        if *unshown > 0 {
            return Vec::new();
        }
        let shown = diagrams::drawn(&open.file.page).into_iter().map(|diagram| {
            let diagram = fenced("", &diagram);
            format!("A diagram of {name}, to edit if a change has made it false:\n{diagram}")
        });
        shown.collect()
    }

    /// The paragraphs on a citation that are new, and the numbers of the statements that the others were shown for.
    fn news(
        &mut self,
        wiki: &Wiki,
        number: usize,
        open: &Open,
        check: &Check,
        change: EvidenceChange,
    ) -> (Vec<String>, Vec<usize>) {
        let mut paragraphs = change.paragraphs;
        let mut shown_for = Vec::new();
        let neighbours = neighbours::blamed(wiki, check);
        if !neighbours.is_empty() {
            // What matters is the neighbour's change, and not the code that stayed as it was.
            paragraphs.retain(|paragraph| paragraph.contains(DIFF_FENCE));
        } else if let Some(now @ Target::Source { quote: None, .. }) = &check.now {
            self.definitions.entry(now.address()).or_insert(number);
        }
        for neighbour in neighbours {
            let address = neighbour.address();
            if let Some(&earlier) = self.definitions.get(&address) {
                shown_for.push(earlier);
            } else {
                let statements = self.words.get(&address).map_or("", String::as_str);
                let change = neighbours::change(wiki, neighbour, statements);
                paragraphs.push(format!("{address}:\n{change}"));
                self.definitions.insert(address, number);
            }
        }
        paragraphs.retain(|paragraph| {
            let content = match paragraph.find(DIFF_FENCE) {
                // The same diff may come as that of the evidence, and as that of a constant.
                Some(start) => paragraph[start..].to_owned(),
                None if paragraph.contains("```") => paragraph.clone(),
                None => format!("{}\n{paragraph}", check.citation.target),
            };
            let same = self.paragraphs.get(&content).copied();
            if let Some(earlier) = same.or_else(|| self.within_earlier_diff(paragraph)) {
                shown_for.push(earlier);
                return false;
            }
            self.paragraphs.insert(content, number);
            true
        });
        // A statement that is only to be checked seldom needs new words, and so no reason for them.
        if !paragraphs.is_empty() && check.status.is_stale() {
            let is_history = keeps_history(wiki, open);
            paragraphs.extend(self.main_commit(check, change.commits, is_history));
        }
        for callee in change.newly_guarded {
            if self.guarded.insert(callee.clone()) {
                paragraphs.extend(guarded::unmarked_statements(wiki, &callee));
            }
        }
        (paragraphs, shown_for)
    }

    /// The first statement for which all the changed lines of a diff were shown, as part of a larger one.
    fn within_earlier_diff(&self, paragraph: &str) -> Option<usize> {
        let lines = paragraph.strip_prefix(DIFF_FENCE)?.lines();
        let changed = Vec::from_iter(lines.filter(|it| it.starts_with(['+', '-', '~', '>'])));
        if changed.len() <= MAX_SLIGHT_LINES {
            return None;
        }
        let has_all = |diff: &str| changed.iter().all(|line| diff.contains(*line));
        let earlier = self.paragraphs.iter().filter(|(diff, _)| has_all(diff));
        earlier.map(|(_, &number)| number).min()
    }

    /// A reason is written down only as history. Elsewhere a subject is a hint, if it tells of most of the change.
    fn main_commit(
        &mut self,
        check: &Check,
        commits: Vec<(Commit, usize)>,
        is_history: bool,
    ) -> Option<String> {
        let total: usize = commits.iter().map(|(_, lines)| lines).sum();
        let (mut commit, lines) = commits.into_iter().max_by_key(|&(_, lines)| lines)?;
        if !is_history {
            // The reason for a new value or a removal is seldom in the code.
            let is_slight = total <= MAX_SLIGHT_LINES
                && check.status != Status::Missing
                && check.changed_parts.is_empty();
            if is_slight || lines * 3 < total * 2 {
                return None;
            }
            commit.body.clear();
        }
        if !self.commits.insert(commit.id.clone()) {
            return None;
        }
        change::commits_paragraph(&[(commit, lines)])
    }
}

/// Such as `### src/http.py#fetch {STALE: MAX_TRIES changed}`.
fn heading(check: &Check, change: &EvidenceChange) -> String {
    let target = &check.citation.target;
    if !check.needs_writer() {
        let mut reason = check.notes.join("; ");
        if check.changed_functions.len() >= check.notes.len() {
            reason = format!("by {}", list(&check.changed_functions, MAX_LISTED));
        }
        return format!("### {target} {}", shown::note("CHECK", &reason));
    }
    let kind = if check.status.is_stale() {
        "STALE"
    } else {
        "unchecked"
    };
    if change.shows_reason {
        return format!("### {target} {{{kind}}}");
    }
    let reason = check.reason.as_deref().unwrap_or("not recorded");
    format!("### {target} {}", shown::note(kind, reason))
}

/// The statement without its marks. The citations that no heading names are listed, so that an edit can keep them.
fn with_citations(open: &Open) -> String {
    let statement = open.statement();
    let start = statement.span.start;
    let marks = statement.marks.iter();
    let edits = marks.map(|it| (it.span.start - start..it.span.end - start, String::new()));
    let text = markup::spliced(
        &open.file.page.text[statement.span.clone()],
        edits.collect(),
    );
    let unchanged = open.checked.citations.iter().filter(|it| !it.is_marked());
    let unchanged = list(unchanged.map(|it| it.citation.shown()), MAX_LISTED);
    if unchanged.is_empty() {
        return text;
    }
    format!("{text}\nAlso rests on, unchanged: {unchanged}")
}
