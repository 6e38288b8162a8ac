//! Records the citations of a page's new text. Only a writer who was shown a change clears its mark.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::footnotes::Footnotes;
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::{clip, count};
use crate::evidence::{Check, Citation, Record, Target};
use crate::model::PageFile;
use crate::page::{Footnote, Mark, Page};

pub struct Saving<'a> {
    pub wiki: &'a Wiki,
    /// The page as it is; an empty one if it is new.
    pub old: &'a PageFile,
    /// Whether the writer was shown a citation of the old page as it stands now, given its statement's index.
    pub was_shown: &'a dyn Fn(usize, &Check) -> bool,
    /// The statements of the old page that the writer declares still true.
    pub confirmed: &'a [usize],
    pub today: &'a str,
}

#[derive(Default)]
pub struct Saved {
    pub text: String,
    pub warnings: Vec<String>,
    /// The words of the statements that were stale and are no longer there, or no longer stale.
    pub cleared: Vec<String>,
    pub recorded: usize,
}

/// Every citation that cannot be saved: its label as the writer gave it, and the cause with its remedy.
#[derive(Debug, thiserror::Error)]
#[error("nothing was written, because of {}:{}", count(self.0.len(), "problem"), self.0.iter().map(|(label, why)| format!("\n- [^{label}]: {why}")).collect::<String>())]
pub struct Problems(pub Vec<(String, String)>);

/// A citation of the old page.
struct Former<'a> {
    statement: usize,
    words: &'a str,
    check: &'a Check,
}

impl Saving<'_> {
    pub fn save(&self, text: String) -> Result<Saved> {
        let (page, old, checks) = (Page::parse(text), &self.old.page, self.wiki.check(self.old));
        let former = checks.iter().flat_map(|it| {
            it.citations.iter().map(|check| Former {
                statement: it.statement,
                words: &old.statements[it.statement].words,
                check,
            })
        });
        let former: Vec<Former> = former.collect();
        let is_confirmed = |it: &Former| self.confirmed.contains(&it.statement) && it.check.is_confirmable;
        let by_pair: FxHashMap<(&str, &Target), &Former> = former
            .iter()
            .rev()
            .filter(|it| !is_confirmed(it))
            .map(|it| ((it.words, &it.check.citation.target), it))
            .collect();
        let contents: FxHashMap<&str, &str> = old
            .footnotes
            .iter()
            .chain(page.footnotes.iter().rev())
            .map(|it| (it.label.as_str(), it.content.as_str()))
            .collect();
        let old_marks: FxHashSet<(&str, &str)> = old
            .statements
            .iter()
            .flat_map(|it| it.marks.iter().map(|mark| (it.words.as_str(), mark.label.as_str())))
            .collect();
        let (mut footnotes, mut saved, mut problems) =
            (Footnotes::avoiding([old, &page]), Saved::default(), Vec::new());
        let mut surviving: FxHashSet<(usize, &str)> = FxHashSet::default();

        // What is as it was keeps its footnote, and with it its status.
        let mut new: Vec<(&str, &Mark, &str)> = Vec::new();
        for (words, mark) in page.statements.iter().flat_map(|it| it.marks.iter().map(|mark| (it.words.as_str(), mark)))
        {
            let Some(&content) = contents.get(mark.label.as_str()) else {
                if !old_marks.contains(&(words, mark.label.as_str())) {
                    problems.push((
                        mark.label.clone(),
                        format!("it is not defined: add a line such as `[^{}]: path#Symbol`", mark.label),
                    ));
                }
                continue;
            };
            let target = Citation::read(content).target;
            let own = former.iter().filter(|it| {
                it.check.label == mark.label
                    && it.words == words
                    && it.check.citation.target == target
                    && !is_confirmed(it)
            });
            // Of two statements with the same words and footnote, each survives as itself.
            let own = own.min_by_key(|it| surviving.contains(&(it.statement, it.check.label.as_str())));
            match own.or(by_pair.get(&(words, &target)).copied()) {
                Some(same) => {
                    self.keep(&mut footnotes, mark, same);
                    surviving.insert((same.statement, &same.check.label));
                }
                None => new.push((words, mark, content)),
            }
        }
        let replaced: Vec<&Former> =
            former.iter().filter(|it| !surviving.contains(&(it.statement, it.check.label.as_str()))).collect();
        let mut still_stale = BTreeSet::new();
        for (words, mark, content) in new {
            let target = match Citation::parse(content) {
                Ok(citation) => citation.target,
                Err(error) => {
                    problems.push((mark.label.clone(), format!("{error:#}")));
                    continue;
                }
            };
            let same_target = |it: &&Former| it.check.citation.target == target;
            let by_label = replaced
                .iter()
                .copied()
                .filter(same_target)
                .min_by_key(|it| (it.check.label != mark.label, it.words != words));
            // Evidence that moved or was renamed is cited where it is now.
            let moved = by_label.and_then(|it| it.check.now.as_ref()).unwrap_or(&target);
            let cited = self.wiki.checker.cite(&self.wiki.project, moved, words, self.today);
            let exact = cited.as_ref().map_or(&target, |it| &it.citation.target).clone();
            if let Some(same) = by_pair.get(&(words, &exact)) {
                self.keep(&mut footnotes, mark, same);
                still_stale.insert(same.statement);
                continue;
            }
            let succeeds = |it: &&Former| {
                same_target(it)
                    || it.check.citation.target == exact
                    || it.check.label == mark.label
                    || it.words == words
            };
            let unseen = replaced
                .iter()
                .copied()
                .filter(|it| it.check.status.is_stale() && !(self.was_shown)(it.statement, it.check))
                .min_by_key(|it| (!same_target(it), !succeeds(it)));
            let mut citation = match (unseen.filter(same_target), cited) {
                (Some(stale), _) => stale.check.citation.clone(),
                (None, Ok(cited)) => {
                    saved.warnings.extend(cited.warning);
                    stale_copy(self.wiki, &self.old.path, words, &exact)
                        .filter(|_| self.confirmed.is_empty())
                        .unwrap_or(cited.citation)
                }
                (None, Err(error)) => {
                    problems.push((mark.label.clone(), format!("{error:#}")));
                    continue;
                }
            };
            if let Some(stale) = unseen {
                let record = citation.record.take().unwrap_or_else(|| Record::of_words(words));
                citation.record = Some(Record {
                    words: Record::hash_words(words),
                    is_unseen: record.is_unseen || !same_target(&stale),
                    ..record
                });
                still_stale.insert(stale.statement);
                saved.warnings.push(format!(
                    "\"{}\" stays STALE: read the page, then confirm it with the `base` shown",
                    clip(words, 60)
                ));
            }
            citation.aside = Citation::read(content).aside.or_else(|| by_label?.check.citation.aside.clone());
            let is_recorded = citation.record.is_some();
            saved.recorded += usize::from(is_recorded);
            let content =
                if is_recorded { citation.saved(&self.old.path) } else { Record::split(content).0.to_owned() };
            let own_label = if is_recorded {
                by_label.filter(|it| it.check.citation.record.is_some()).map(|it| &it.check.label)
            } else {
                Some(&mark.label)
            };
            match own_label.filter(|label| !is_recorded || !footnotes.has(label)) {
                Some(label) => footnotes.set(mark.span.clone(), label, content),
                None => footnotes.add(mark.span.clone(), content),
            }
        }
        let mut cleared = BTreeSet::new();
        let old_words: FxHashSet<&str> = old.statements.iter().map(|it| it.words.as_str()).collect();
        for gone in replaced.iter().filter(|it| it.check.status.is_stale() && !still_stale.contains(&it.statement)) {
            if !(self.was_shown)(gone.statement, gone.check)
                && page.statements.iter().any(|it| it.words == gone.words || !old_words.contains(it.words.as_str()))
            {
                problems.push((
                    gone.check.label.clone(),
                    "dropping it would hide that its statement is stale: read the page, and pass the `base` shown"
                        .into(),
                ));
            }
            cleared.insert((gone.statement, gone.words.to_owned()));
        }
        problems.dedup();
        if !problems.is_empty() {
            return Err(Problems(problems).into());
        }
        let is_marked = |label: &str| {
            page.statements.iter().flat_map(|it| &it.marks).any(|it| it.label == label)
                || old_marks.iter().any(|(_, it)| *it == label)
        };
        let is_stray = |label: &str| !is_marked(label) && old.footnote(label).is_none();
        saved.warnings.extend(
            page.footnotes
                .iter()
                .filter(|it| is_stray(&it.label))
                .map(|it| format!("[^{}] marks no sentence, list item or table row, so it was left out", it.label)),
        );
        // A second definition of a label, as a merge may leave one, is its writer's to remove.
        let is_spare = |it: &Footnote| {
            old.footnotes.iter().filter(|own| own.label == it.label).skip(1).any(|own| own.content == it.content)
        };
        saved.text = footnotes.apply(&page, |it| (!is_marked(&it.label) && !is_stray(&it.label)) || is_spare(it));
        saved.cleared = cleared.into_iter().map(|(_, words)| words).collect();
        Ok(saved)
    }

    fn keep(&self, footnotes: &mut Footnotes, mark: &Mark, same: &Former) {
        let content = self.old.page.footnote(&same.check.label).map(|it| it.content.clone()).unwrap_or_default();
        footnotes.set(mark.span.clone(), &same.check.label, content);
    }
}

/// A stale statement that is copied from another page brings its record along.
pub(super) fn stale_copy(wiki: &Wiki, page: &RelPath, words: &str, target: &Target) -> Option<Citation> {
    let mut holders = wiki.pages_recording(words).filter(|it| it.path != *page);
    holders.find_map(|file| {
        let checks = wiki.check(file);
        let same =
            checks.iter().filter(|it| file.page.statements[it.statement].words == words).flat_map(|it| &it.citations);
        same.filter(|it| it.status.is_stale() && (it.citation.target == *target || it.now.as_ref() == Some(target)))
            .map(|it| it.citation.clone())
            .next()
    })
}
