//! Follows evidence that moved to another file, and records footnotes that were typed by hand.
//! Neither clears a mark.

use rustc_hash::FxHashSet;

use super::copies::stale_original;
use super::footnotes::{FootnoteEdits, LABEL_LENGTH};
use super::merged::settle_merge;
use crate::analysis::Wiki;
use crate::base::Digest;
use crate::evidence::{Check, Citation, Record, Status, Target};
use crate::model::{PageFile, Project};
use crate::page::{Footnote, Page};

/// How many of a page's versions are searched for the one that added a footnote.
const MAX_VERSIONS: usize = 40;

/// The page's new text, if any citation needs repair.
pub fn repair_citations(wiki: &Wiki, file: &PageFile) -> Option<String> {
    let Some(text) = settle_merge(wiki, file) else {
        return repair_each(wiki, file);
    };
    let settled = PageFile::new(&file.path, Digest::of(&text), file.modified, text.clone());
    repair_each(wiki, &settled).or(Some(text))
}

fn repair_each(wiki: &Wiki, file: &PageFile) -> Option<String> {
    let page = &file.page;
    let checks = wiki.check(file);
    let mut edits = FootnoteEdits::avoiding_labels_of(&[page]);
    let mut has_repairs = false;
    let mut replaced_labels = FxHashSet::default();
    let mut untouched_labels = FxHashSet::default();
    for checked in checks.iter() {
        let statement = &page.statements[checked.statement];
        for check in &checked.citations {
            let reference = statement
                .marks
                .iter()
                .find(|reference| reference.label == check.label)?;
            if let Some(citation) = follow_move(check) {
                edits.set(
                    reference.span.clone(),
                    &check.label,
                    citation.saved(&file.path),
                );
                has_repairs = true;
            } else if let Some(footnote) = typed_by_hand(page, check)
                && wiki.project.wiki_is_ours()
            {
                let citation = record_typed(wiki, file, &statement.words, check, footnote);
                edits.add(reference.span.clone(), citation.saved(&file.path));
                replaced_labels.insert(&check.label);
                has_repairs = true;
            } else {
                untouched_labels.insert(&check.label);
            }
        }
    }
    if !has_repairs {
        return None;
    }
    let text = edits.apply(page, |footnote| {
        !replaced_labels.contains(&footnote.label) || untouched_labels.contains(&footnote.label)
    });
    if text == page.text { None } else { Some(text) }
}

/// The citation with its new target, if its evidence is unchanged and in another file.
fn follow_move(check: &Check) -> Option<Citation> {
    let now = check.now.as_ref()?;
    if check.status != Status::Fresh || now.path() == check.citation.target.path() {
        return None;
    }
    Some(Citation {
        target: now.clone(),
        ..check.citation.clone()
    })
}

/// The citation's footnote, if it names evidence and has no record, not even an unreadable one.
fn typed_by_hand<'a>(page: &'a Page, check: &Check) -> Option<&'a Footnote> {
    if check.citation.record.is_some() || !check.is_confirmable {
        return None;
    }
    let footnote = page.footnote(&check.label)?;
    if footnote.content.contains("<!-- wikic:") {
        None
    } else {
        Some(footnote)
    }
}

fn record_typed(
    wiki: &Wiki,
    file: &PageFile,
    words: &str,
    check: &Check,
    footnote: &Footnote,
) -> Citation {
    let target = check.now.as_ref().unwrap_or(&check.citation.target);
    // A footnote that looks like one of wikic's has lost its record, so nobody knows what it saw.
    let has_lost_record = footnote.content.starts_with('[') && footnote.label.len() == LABEL_LENGTH;

    let mut citation = stale_original(wiki, &file.path, words, target);
    // What a mount held when the footnote was typed is not known either.
    if citation.is_none() && !has_lost_record && !check.citation.is_mounted {
        citation = cite_as_its_writer_saw(wiki, file, target, words);
    }
    // A record of the words alone keeps it unchecked. With no record, the next change to the page
    // would make the footnote seem newer than its evidence.
    let citation =
        citation.unwrap_or_else(|| Citation::new(target.clone(), Some(Record::of_words(words))));
    Citation {
        aside: check.citation.aside.clone(),
        is_mounted: check.citation.is_mounted,
        ..citation
    }
}

/// Records the evidence as of the commit that added the statement; or as it is now, if it is older
/// than the page. `None` if what the writer saw cannot be known.
fn cite_as_its_writer_saw(
    wiki: &Wiki,
    file: &PageFile,
    target: &Target,
    words: &str,
) -> Option<Citation> {
    let project = &wiki.project;
    let cite_now = || Some(wiki.checker.cite(project, target, words, "").ok()?.citation);
    let Some(source) = target.path().and_then(|path| project.source_spelled(path)) else {
        return cite_now();
    };
    let versions = project.history.versions(&file.path, MAX_VERSIONS);
    let Some(commit) = commit_that_added(project, file, words, &versions) else {
        let mut newest = wiki.checker.newest_input(project, target, source);
        if target.is_uses() {
            // Any file of code may have gained or lost a use.
            let code = project.sources.values().filter(|it| it.outline().is_some());
            newest = code.map(|it| it.modified).fold(newest, i64::max);
        }
        return if newest < file.modified {
            cite_now()
        } else {
            None
        };
    };
    // The first commit of a shallow clone only seems to add everything, and so does the last
    // version that was searched.
    let starts_shallow_clone = project.history.commit(commit)?.paths.is_empty();
    if starts_shallow_clone || versions.get(MAX_VERSIONS - 1) == Some(commit) {
        return None;
    }
    wiki.checker.cite_as_of(project, target, words, commit)
}

/// The oldest of `versions`, which are newest first, since which the statement has been cited.
fn commit_that_added<'a>(
    project: &Project,
    file: &PageFile,
    words: &str,
    versions: &'a [String],
) -> Option<&'a String> {
    let mut oldest = None;
    for commit in versions {
        // Whoever restores a deleted page is not its writer, so the search goes on past a deletion.
        let Some(text) = project.history.text_at(commit, &file.path, false) else {
            continue;
        };
        let page = Page::parse(text);
        if !page
            .statements
            .iter()
            .any(|statement| statement.words == words && !statement.marks.is_empty())
        {
            break;
        }
        oldest = Some(commit);
    }
    oldest
}
