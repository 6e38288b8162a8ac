//! Settles the footnotes that a git merge leaves: those in conflict, and those that share a label.
//!
//! Two branches that refresh neighbouring statements conflict in their footnotes, and nobody can
//! choose between two rows of hashes. So both are kept, and each statement takes the one that fits it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::footnotes::{FootnoteEdits, references};
use crate::analysis::Wiki;
use crate::evidence::{Check, Citation};
use crate::model::PageFile;
use crate::page::{Footnote, Mark, Page, markup, split_footnote};

/// The page's new text, if there is anything to settle.
pub fn settle_merge(wiki: &Wiki, file: &PageFile) -> Option<String> {
    let Some(text) = with_both_sides_footnotes(&file.page) else {
        return with_one_footnote_a_label(wiki, file);
    };
    let joined = PageFile::unsaved(&file.path, text.clone());
    with_one_footnote_a_label(wiki, &joined).or(Some(text))
}

/// Takes both sides of each conflict that is only among footnotes, unless they disagree on a note
/// that someone typed.
fn with_both_sides_footnotes(page: &Page) -> Option<String> {
    let is_recorded = |line: &str| {
        split_footnote(line).is_some_and(|(_, content)| Citation::read(content).record.is_some())
    };
    let mut edits = Vec::new();
    for conflict in page.conflicts().whole {
        let (ours, theirs) = (&page.text[conflict.ours], &page.text[conflict.theirs]);
        let common: FxHashSet<&str> = ours.lines().collect();
        let added = theirs.lines().filter(|line| !common.contains(line));
        let both: Vec<&str> = ours.lines().chain(added).collect();
        let mut typed_labels = FxHashSet::default();
        let is_settled = both.iter().all(|line| match split_footnote(line) {
            Some((label, _)) => is_recorded(line) || typed_labels.insert(label),
            None => line.trim().is_empty(),
        });
        if is_settled && !conflict.is_fenced {
            let text: String = both.iter().map(|line| format!("{line}\n")).collect();
            edits.push((conflict.span, text));
        }
    }
    if edits.is_empty() {
        return None;
    }
    Some(markup::spliced(&page.text, edits))
}

fn with_one_footnote_a_label(wiki: &Wiki, file: &PageFile) -> Option<String> {
    let page = &file.page;
    let mut repeated = page.footnotes_by_label();
    repeated.retain(|_, footnotes| footnotes.len() > 1);
    if repeated.is_empty() {
        return None;
    }
    // While statements are in conflict, it is not known which of them will stay.
    let conflicts = page.conflicts();
    if conflicts.whole.iter().any(|it| !it.is_fenced) || !conflicts.stray.is_empty() {
        return None;
    }

    let checks = wiki.check(file);
    let mut choices: Vec<(&Mark, &Footnote)> = Vec::new();
    let mut undecided = FxHashSet::default();
    for checked in checks.iter() {
        let statement = &page.statements[checked.statement];
        for reference in &statement.marks {
            let label = reference.label.as_str();
            if let Some(footnotes) = repeated.get(label)
                && let Some(check) = checked.citations.iter().find(|it| it.label == label)
            {
                match only_fitting(footnotes, check, &statement.words) {
                    Some(footnote) => choices.push((reference, footnote)),
                    None => drop(undecided.insert(label)),
                }
            }
        }
    }

    let mut edits = FootnoteEdits::avoiding_labels_of(&[page]);
    let mut contents: FxHashMap<&str, &str> = FxHashMap::default();
    for (reference, footnote) in choices {
        let label = reference.label.as_str();
        if undecided.contains(label) {
            continue;
        }
        let content = footnote.content.clone();
        // If both sides rewrote a statement and both versions were kept, each needs its own label.
        if *contents.entry(label).or_insert(&footnote.content) == content {
            edits.set(reference.span.clone(), label, content);
        } else {
            edits.add(reference.span.clone(), content);
        }
    }
    // The other side's footnotes include those of statements that this side removed.
    let referenced: FxHashSet<&str> = references(page).map(|it| it.label.as_str()).collect();
    let text = edits.apply(page, |footnote| {
        let label = footnote.label.as_str();
        let citation = Citation::read(&footnote.content);
        let is_left_over = !referenced.contains(label)
            && citation.record.is_some()
            && citation.aside.is_none()
            && page.text.matches(&format!("[^{label}]")).count()
                == repeated.get(label).map_or(1, Vec::len);
        !contents.contains_key(label) && !is_left_over
    });
    (text != page.text).then_some(text)
}

/// The footnote that `check` was made of, unless another holds something that must not be lost: words
/// that someone typed, or a record that may fit once the sources are merged too.
fn only_fitting<'a>(
    footnotes: &[&'a Footnote],
    check: &Check,
    words: &str,
) -> Option<&'a Footnote> {
    let mut fitting = None;
    for &footnote in footnotes {
        let citation = Citation::read(&footnote.content);
        if citation == check.citation {
            fitting = Some(footnote);
            continue;
        }
        let has_own_words = citation.record.is_none()
            || (citation.aside.is_some() && citation.aside != check.citation.aside);
        if has_own_words || (check.status.is_stale() && citation.is_recorded_for(words)) {
            return None;
        }
    }
    fitting
}
