//! Sync's care for citations: it follows evidence that moved, and records footnotes typed by hand. It clears no mark.

use super::footnotes::Footnotes;
use super::save::stale_copy;
use crate::analysis::Wiki;
use crate::evidence::{Citation, Record, Status, Target};
use crate::model::PageFile;
use crate::page::Page;

/// How many of a page's versions are searched for the one that added a footnote.
const MOST_VERSIONS: usize = 40;

/// The page's new text, if anything is to be mended.
pub fn mended(wiki: &Wiki, file: &PageFile) -> Option<String> {
    let (page, checks) = (&file.page, wiki.check(file));
    let (mut footnotes, mut replaced, mut kept) =
        (Footnotes::avoiding([page]), Vec::new(), Vec::new());
    for checked in checks.iter() {
        let statement = &page.statements[checked.statement];
        for check in &checked.citations {
            let mark = statement
                .marks
                .iter()
                .find(|it| it.label == check.label)?
                .span
                .clone();
            let is_typed = check.citation.record.is_none()
                && check.is_confirmable
                && !page.footnote(&check.label)?.content.contains("<!-- wikic:");
            match check.now.as_ref().filter(|now| {
                check.status == Status::Fresh && now.path() != check.citation.target.path()
            }) {
                Some(now) => footnotes.set(
                    mark,
                    &check.label,
                    Citation {
                        target: now.clone(),
                        ..check.citation.clone()
                    }
                    .saved(&file.path),
                ),
                None if is_typed && wiki.project.wiki_is_ours() => {
                    let target = check.now.as_ref().unwrap_or(&check.citation.target);
                    // Without a record of any kind, a later change to the page would make it seem newer than its evidence.
                    let unseen = || Citation {
                        target: target.clone(),
                        remark: None,
                        aside: None,
                        record: Some(Record::of_words(&statement.words)),
                    };
                    // A footnote in the form of ours has lost its record, and was not typed just now.
                    let is_stripped = page.footnote(&check.label)?.content.starts_with('[')
                        && check.label.len() == 5;
                    let seen = || {
                        as_its_writer_saw(wiki, file, target, &statement.words)
                            .filter(|_| !is_stripped)
                    };
                    let citation = stale_copy(wiki, &file.path, &statement.words, target)
                        .or_else(seen)
                        .unwrap_or_else(unseen);
                    footnotes.add(
                        mark,
                        Citation {
                            aside: check.citation.aside.clone(),
                            ..citation
                        }
                        .saved(&file.path),
                    );
                    replaced.push(&check.label);
                }
                None => kept.push(&check.label),
            }
        }
    }
    let text = (kept.len() < checks.iter().map(|it| it.citations.len()).sum()).then(|| {
        footnotes.apply(page, |it| {
            !replaced.contains(&&it.label) || kept.contains(&&it.label)
        })
    })?;
    (text != page.text).then_some(text)
}

fn as_its_writer_saw(
    wiki: &Wiki,
    file: &PageFile,
    target: &Target,
    words: &str,
) -> Option<Citation> {
    let project = &wiki.project;
    let now = || {
        wiki.checker
            .cite(project, target, words, "")
            .ok()
            .map(|it| it.citation)
    };
    let Some(source) = target.path().and_then(|path| project.source(path.as_str())) else {
        return now();
    };
    // Whoever restores a deleted page is not its writer, so the search goes on past a deletion.
    let has_it = |commit: &String| {
        let then = project
            .history
            .text_at(commit, &file.path, false)
            .map(Page::parse);
        then.map(|page| {
            page.statements
                .iter()
                .any(|it| it.words == words && !it.marks.is_empty())
        })
    };
    let versions = project.history.versions(&file.path, MOST_VERSIONS);
    match versions
        .iter()
        .filter_map(|it| Some((it, has_it(it)?)))
        .map_while(|(it, has)| has.then_some(it))
        .last()
    {
        // The first commit of a shallow clone only seems to add everything.
        Some(commit)
            if project.history.commit(commit)?.paths.is_empty()
                || versions.get(MOST_VERSIONS - 1) == Some(commit) =>
        {
            None
        }
        Some(commit) => wiki.checker.cite_as_of(project, target, words, commit),
        None if wiki.checker.newest_input(project, target, source) < file.modified => now(),
        None => None,
    }
}
