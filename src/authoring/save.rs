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

/// A mark whose statement or target is not in the old page, or is confirmed.
struct Unrecorded<'a> {
    words: &'a str,
    mark: &'a Mark,
    /// Its footnote, as the writer gave it.
    content: &'a str,
}

/// One save, under way.
struct Work<'a> {
    saving: &'a Saving<'a>,
    old: &'a Page,
    page: &'a Page,
    former: &'a [Former<'a>],
    /// The former citations that are not confirmed, by their words and target.
    by_pair: FxHashMap<(&'a str, &'a Target), &'a Former<'a>>,
    /// The former citations that the new text does not have as they were.
    replaced: Vec<&'a Former<'a>>,
    /// The statements of the old page whose marks live on in new ones.
    still_stale: BTreeSet<usize>,
    footnotes: Footnotes,
    saved: Saved,
    problems: Vec<(String, String)>,
}

impl Saving<'_> {
    pub fn save(&self, text: String) -> Result<Saved> {
        let (page, old, checks) = (Page::parse(text), &self.old.page, self.wiki.check(self.old));
        let former = checks.iter().flat_map(|it| {
            let words = &old.statements[it.statement].words;
            it.citations.iter().map(|check| Former {
                statement: it.statement,
                words,
                check,
            })
        });
        let former: Vec<Former> = former.collect();
        let unconfirmed = former.iter().rev().filter(|it| !self.confirms(it));
        let mut work = Work {
            saving: self,
            old,
            page: &page,
            former: &former,
            by_pair: unconfirmed
                .map(|it| ((it.words, &it.check.citation.target), it))
                .collect(),
            replaced: Vec::new(),
            still_stale: BTreeSet::new(),
            footnotes: Footnotes::avoiding([old, &page]),
            saved: Saved::default(),
            problems: Vec::new(),
        };
        for new in work.keep_unchanged() {
            if let Err(error) = work.record(&new) {
                work.problems
                    .push((new.mark.label.clone(), format!("{error:#}")));
            }
        }
        work.account_for_dropped_marks();
        work.finish()
    }

    fn confirms(&self, former: &Former) -> bool {
        self.confirmed.contains(&former.statement) && former.check.is_confirmable
    }

    fn is_stale_and_unseen(&self, former: &Former) -> bool {
        former.check.status.is_stale() && !(self.was_shown)(former.statement, former.check)
    }
}

/// Each mark of the page, with its statement's words.
fn marks(page: &Page) -> impl Iterator<Item = (&str, &Mark)> {
    page.statements
        .iter()
        .flat_map(|it| it.marks.iter().map(|mark| (it.words.as_str(), mark)))
}

impl<'a> Work<'a> {
    /// What is as it was keeps its footnote, and with it its status. Returns the rest.
    fn keep_unchanged(&mut self) -> Vec<Unrecorded<'a>> {
        let footnotes = self
            .old
            .footnotes
            .iter()
            .chain(self.page.footnotes.iter().rev());
        let contents: FxHashMap<&str, &str> = footnotes
            .map(|it| (it.label.as_str(), it.content.as_str()))
            .collect();
        let old_marks: FxHashSet<(&str, &str)> = marks(self.old)
            .map(|(words, it)| (words, &*it.label))
            .collect();
        let (mut surviving, mut new) = (FxHashSet::default(), Vec::new());
        let key = |it: &Former<'a>| (it.statement, it.check.label.as_str());
        for (words, mark) in marks(self.page) {
            let Some(&content) = contents.get(mark.label.as_str()) else {
                if !old_marks.contains(&(words, mark.label.as_str())) {
                    let remedy = format!(
                        "it is not defined: add a line such as `[^{}]: path#Symbol`",
                        mark.label
                    );
                    self.problems.push((mark.label.clone(), remedy));
                }
                continue;
            };
            let target = Citation::read(content).target;
            let own = self.former.iter().filter(|it| {
                let is_same = it.check.label == mark.label
                    && it.words == words
                    && it.check.citation.target == target;
                is_same && !self.saving.confirms(it)
            });
            // Of two statements with the same words and footnote, each survives as itself.
            let own = own.min_by_key(|it| surviving.contains(&key(it)));
            match own.or(self.same_pair(words, &target)) {
                Some(same) => {
                    if same.check.status.is_stale() && self.old.footnote(&mark.label).is_none() {
                        let words = clip(words, 60);
                        let warning = format!(
                            "\"{words}\" stays STALE, having the same words and {target}: `confirm` it if it is true"
                        );
                        self.saved.warnings.push(warning);
                    }
                    self.keep(mark, same);
                    surviving.insert(key(same));
                }
                None => new.push(Unrecorded {
                    words,
                    mark,
                    content,
                }),
            }
        }
        self.replaced = self
            .former
            .iter()
            .filter(|it| !surviving.contains(&key(it)))
            .collect();
        new
    }

    fn same_pair(&self, words: &str, target: &Target) -> Option<&'a Former<'a>> {
        let by_pair: &FxHashMap<(&str, &Target), _> = &self.by_pair;
        by_pair.get(&(words, target)).copied()
    }

    fn keep(&mut self, mark: &Mark, same: &Former) {
        let content = self
            .old
            .footnote(&same.check.label)
            .map(|it| it.content.clone())
            .unwrap_or_default();
        self.footnotes
            .set(mark.span.clone(), &same.check.label, content);
    }

    /// A statement that takes the place of a stale one that its writer was not shown is stale in its turn.
    fn record(&mut self, new: &Unrecorded) -> Result<()> {
        let &Unrecorded {
            words,
            mark,
            content,
        } = new;
        let &Saving {
            wiki,
            old,
            confirmed,
            today,
            ..
        } = self.saving;
        let typed = Citation::parse(content)?;
        let has_target = |it: &&Former| it.check.citation.target == typed.target;
        let replaced = self.replaced.iter().copied();
        let predecessor = replaced
            .clone()
            .filter(has_target)
            .min_by_key(|it| (it.check.label != mark.label, it.words != words));
        // Evidence that moved or was renamed is cited where it is now.
        let moved = predecessor
            .and_then(|it| it.check.now.as_ref())
            .unwrap_or(&typed.target);
        let cited = wiki.checker.cite(&wiki.project, moved, words, today);
        if cited.is_err() && predecessor.is_some_and(|it| self.is_superseded(it, mark)) {
            self.footnotes.remove(mark.span.clone());
            self.saved.warnings.push(format!(
                "the citation of {}, which is gone, was dropped for the new one",
                typed.target
            ));
            return Ok(());
        }
        let exact = cited
            .as_ref()
            .map_or(&typed.target, |it| &it.citation.target)
            .clone();
        let is_akin = |it: &&Former| {
            it.check.citation.target == exact || it.check.label == mark.label || it.words == words
        };
        let unseen = replaced
            .filter(|it| self.saving.is_stale_and_unseen(it))
            .min_by_key(|it| (!has_target(it), !is_akin(it)));
        if let Some(same) = self.same_pair(words, &exact) {
            self.keep(mark, same);
            self.still_stale.insert(same.statement);
            return Ok(());
        }
        let mut citation = match unseen.filter(has_target) {
            Some(stale) => stale.check.citation.clone(),
            None => {
                let cited = cited?;
                self.saved.warnings.extend(cited.warning);
                stale_copy(wiki, &old.path, words, &exact)
                    .filter(|_| confirmed.is_empty())
                    .unwrap_or(cited.citation)
            }
        };
        if let Some(stale) = unseen {
            let record = citation
                .record
                .take()
                .unwrap_or_else(|| Record::of_words(words));
            let is_unseen = record.is_unseen || !has_target(&stale);
            citation.record = Some(Record {
                words: Record::hash_words(words),
                is_unseen,
                ..record
            });
            self.still_stale.insert(stale.statement);
            let words = clip(words, 60);
            self.saved.warnings.push(format!(
                "\"{words}\" stays STALE: read the page, then confirm it with the `base` shown"
            ));
        }
        citation.aside = typed
            .aside
            .or_else(|| predecessor?.check.citation.aside.clone());
        self.place(new, &citation, predecessor);
        Ok(())
    }

    /// Whether a mark whose evidence is gone was left in a statement that its writer has given new evidence.
    fn is_superseded(&self, former: &Former, mark: &Mark) -> bool {
        let holder = self
            .page
            .statements
            .iter()
            .find(|it| it.span.contains(&mark.span.start));
        let is_new_evidence = |mark: &Mark| {
            let typed = self
                .page
                .footnote(&mark.label)
                .map(|it| Citation::read(&it.content));
            self.old.footnote(&mark.label).is_none()
                && typed.is_some_and(|it| it.target.path().is_some())
        };
        let has_new = holder.is_some_and(|it| it.marks.iter().any(is_new_evidence));
        has_new && former.check.label == mark.label && !self.saving.is_stale_and_unseen(former)
    }

    /// A recorded citation keeps its predecessor's label, or gets a new one. A note keeps the label that it was given.
    fn place(&mut self, new: &Unrecorded, citation: &Citation, predecessor: Option<&Former>) {
        let span = new.mark.span.clone();
        if citation.record.is_none() {
            return self.footnotes.set(
                span,
                &new.mark.label,
                Record::split(new.content).0.to_owned(),
            );
        }
        self.saved.recorded += 1;
        let content = citation.saved(&self.saving.old.path);
        match predecessor
            .filter(|it| it.check.citation.record.is_some() && !self.footnotes.has(&it.check.label))
        {
            Some(former) => self.footnotes.set(span, &former.check.label, content),
            None => self.footnotes.add(span, content),
        }
    }

    /// A stale statement may go unseen only if no new words come in its place.
    fn account_for_dropped_marks(&mut self) {
        let old_words: FxHashSet<&str> = self
            .old
            .statements
            .iter()
            .map(|it| it.words.as_str())
            .collect();
        let mut cleared = BTreeSet::new();
        let dropped = self
            .replaced
            .iter()
            .filter(|it| it.check.status.is_stale() && !self.still_stale.contains(&it.statement));
        for gone in dropped {
            let may_replace_it = |words: &str| words == gone.words || !old_words.contains(words);
            if self.saving.is_stale_and_unseen(gone)
                && self
                    .page
                    .statements
                    .iter()
                    .any(|it| may_replace_it(&it.words))
            {
                let remedy = "dropping it would hide that its statement is stale: read the page, and pass the `base` shown";
                self.problems
                    .push((gone.check.label.clone(), remedy.into()));
            }
            cleared.insert((gone.statement, gone.words));
        }
        let is_kept = |it: &&Former| !self.replaced.iter().any(|gone| std::ptr::eq(*gone, *it));
        let kept_marks: BTreeSet<usize> = self
            .former
            .iter()
            .filter(|it| it.check.status.is_stale())
            .filter(is_kept)
            .map(|it| it.statement)
            .collect();
        cleared.retain(|(statement, _)| !kept_marks.contains(statement));
        self.saved.cleared = cleared
            .into_iter()
            .map(|(_, words)| words.to_owned())
            .collect();
    }

    fn finish(self) -> Result<Saved> {
        let Self {
            old,
            page,
            footnotes,
            mut saved,
            mut problems,
            ..
        } = self;
        problems.dedup();
        if !problems.is_empty() {
            return Err(Problems(problems).into());
        }
        let marked: FxHashSet<&str> = marks(page)
            .chain(marks(old))
            .map(|(_, it)| it.label.as_str())
            .collect();
        let is_stray = |it: &Footnote| {
            !marked.contains(it.label.as_str()) && old.footnote(&it.label).is_none()
        };
        let warning = |it: &Footnote| {
            format!(
                "[^{}] marks no sentence, list item or table row, so it was left out",
                it.label
            )
        };
        saved
            .warnings
            .extend(page.footnotes.iter().filter(|it| is_stray(it)).map(warning));
        // A second definition of a label, as a merge may leave one, is its writer's to remove.
        let is_spare = |it: &Footnote| {
            old.footnotes
                .iter()
                .filter(|own| own.label == it.label)
                .skip(1)
                .any(|own| own.content == it.content)
        };
        saved.text = footnotes.apply(page, |it| {
            (!marked.contains(it.label.as_str()) && !is_stray(it)) || is_spare(it)
        });
        Ok(saved)
    }
}

/// A stale statement that is copied from another page brings its record along.
pub(super) fn stale_copy(
    wiki: &Wiki,
    page: &RelPath,
    words: &str,
    target: &Target,
) -> Option<Citation> {
    let mut holders = wiki.pages_recording(words).filter(|it| it.path != *page);
    holders.find_map(|file| {
        let checks = wiki.check(file);
        let same = checks
            .iter()
            .filter(|it| file.page.statements[it.statement].words == words)
            .flat_map(|it| &it.citations);
        same.filter(|it| {
            it.status.is_stale()
                && (it.citation.target == *target || it.now.as_ref() == Some(target))
        })
        .map(|it| it.citation.clone())
        .next()
    })
}
