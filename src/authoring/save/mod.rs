//! Records the citations of a page's new text. Only a writer who was shown a change clears its mark.
//!
//! Citations that are as they were keep their footnotes, and with them their status. The others are
//! recorded anew, in `record`. Then each stale citation that went is accounted for.

mod record;

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::footnotes::{FootnoteEdits, references};
use crate::analysis::Wiki;
use crate::analysis::overlap::count_shared;
use crate::base::text::{clip, count};
use crate::base::words::hashed_stems;
use crate::evidence::{Check, CheckedStatement, Citation, Target};
use crate::model::PageFile;
use crate::page::{Footnote, Mark, Page};

/// What a save needs to know besides the new text.
pub struct Saving<'a> {
    pub wiki: &'a Wiki,
    /// The page as it is; an empty one if it is new.
    pub old: &'a PageFile,
    /// Whether the writer was shown a citation of the old page as it stands now, given the index
    /// of its statement.
    pub was_shown: &'a dyn Fn(usize, &Check) -> bool,
    /// Whether it was the writer's task that showed it.
    pub was_in_task: &'a dyn Fn(&Check) -> bool,
    /// The statements of the old page that the writer declares still true.
    pub confirmed: &'a [usize],
    pub today: &'a str,
}

pub struct Saved {
    pub page: Page,
    pub warnings: Vec<String>,
    /// The words of the statements that were stale, and are now confirmed or corrected.
    pub cleared: Vec<String>,
    /// Those of the stale statements that were taken out.
    pub removed: Vec<String>,
    /// The number of citations that were recorded anew.
    pub recorded: usize,
    /// The addresses that are now cited in place of evidence that is gone.
    pub successors: Vec<String>,
}

/// How each warning starts that says that the statement of these `words` keeps its mark.
pub fn stays_stale(words: &str) -> String {
    format!("\"{}\" stays STALE", clip(words, 60))
}

/// The words of the statements that `new` has neither kept nor reworded. A new statement is taken
/// to reword the lost one with which it shares the most words.
fn removed_statements(old: &Page, new: &Page) -> FxHashSet<String> {
    let only_in = |page: &Page, other: &Page| -> Vec<(String, Vec<u32>)> {
        let shared: FxHashSet<&String> = other.statements.iter().map(|it| &it.words).collect();
        let own = page
            .statements
            .iter()
            .filter(|it| !shared.contains(&it.words));
        own.map(|it| (it.words.clone(), hashed_stems(&it.words)))
            .collect()
    };
    let mut lost = only_in(old, new);
    for (_, stems) in only_in(new, old) {
        let overlaps = lost.iter().map(|(_, theirs)| count_shared(theirs, &stems));
        if let Some((index, 1..)) = overlaps.enumerate().max_by_key(|(_, overlap)| *overlap) {
            lost.swap_remove(index);
        }
    }
    lost.into_iter().map(|(words, _)| words).collect()
}

/// A citation of the old page.
struct OldCitation<'a> {
    statement: usize,
    words: &'a str,
    check: &'a Check,
}

#[derive(PartialEq, Eq, Hash)]
struct OldCitationId<'a> {
    statement: usize,
    label: &'a str,
}

/// A citation whose words or target the old page does not have, or that is being confirmed.
struct NewCitation<'a> {
    words: &'a str,
    reference: &'a Mark,
    /// Its footnote's content, as the writer gave it.
    content: &'a str,
}

/// Why a citation cannot be saved.
#[derive(PartialEq)]
struct Problem {
    /// As the writer gave it.
    label: String,
    /// The cause, with its remedy.
    message: String,
}

/// One save, under way.
struct Recorder<'a> {
    saving: &'a Saving<'a>,
    old_page: &'a Page,
    new_page: &'a Page,
    old_citations: &'a [OldCitation<'a>],
    /// The first old citation of each statement's words and target, but for the confirmed ones.
    by_words_and_target: FxHashMap<(&'a str, &'a Target), &'a OldCitation<'a>>,
    by_label: FxHashMap<&'a str, Vec<&'a OldCitation<'a>>>,
    old_footnotes: FxHashMap<&'a str, Vec<&'a Footnote>>,
    /// The old citations that the new text has as they were.
    kept_citations: FxHashSet<OldCitationId<'a>>,
    /// All the other old citations.
    replaced: Vec<&'a OldCitation<'a>>,
    /// The old statements whose marks have passed to new ones.
    still_stale_statements: BTreeSet<usize>,
    edits: FootnoteEdits,
    warnings: Vec<String>,
    problems: Vec<Problem>,
    recorded: usize,
    successors: Vec<String>,
}

impl Saving<'_> {
    /// Fails, naming every citation that cannot be saved, if there is any.
    pub fn save(&self, page: Page) -> Result<Saved> {
        let checks = self.wiki.check(self.old);
        let old_citations = old_citations(&self.old.page, &checks);
        let mut recorder = Recorder::new(self, &page, &old_citations);
        for citation in recorder.keep_unchanged() {
            if let Err(error) = recorder.record(&citation) {
                recorder.add_problem(&citation.reference.label, format!("{error:#}"));
            }
        }
        recorder.refuse_hidden_staleness();
        let gone = removed_statements(&self.old.page, &page);
        let (removed, cleared): (Vec<String>, Vec<String>) = recorder
            .cleared_statements()
            .into_iter()
            .partition(|words| gone.contains(words));
        recorder.ensure_no_problems()?;
        let text = recorder.apply_edits();

        let warnings = recorder.warnings;
        let recorded = recorder.recorded;
        let successors = recorder.successors;
        Ok(Saved {
            page: page.with_text(text),
            warnings,
            cleared,
            removed,
            recorded,
            successors,
        })
    }

    fn confirms(&self, old: &OldCitation) -> bool {
        let has_seen_notes =
            || !old.check.notes.is_empty() && (self.was_shown)(old.statement, old.check);
        // A statement is confirmed only if all of its evidence that is gone has a successor.
        let can_be_cited = old.check.is_confirmable
            || old.check.namesake.is_some()
            || old.check.has_lost_lines()
            || old.check.may_have_moved(&self.wiki.project);
        self.confirmed.contains(&old.statement) && (can_be_cited || has_seen_notes())
    }

    fn is_stale_and_unseen(&self, old: &OldCitation) -> bool {
        old.check.status.is_stale() && !(self.was_shown)(old.statement, old.check)
    }
}

impl<'a> OldCitation<'a> {
    fn id(&self) -> OldCitationId<'a> {
        OldCitationId {
            statement: self.statement,
            label: &self.check.label,
        }
    }

    fn target(&self) -> &'a Target {
        &self.check.citation.target
    }
}

fn old_citations<'a>(page: &'a Page, checks: &'a [CheckedStatement]) -> Vec<OldCitation<'a>> {
    let mut citations = Vec::new();
    for checked in checks {
        for check in &checked.citations {
            citations.push(OldCitation {
                statement: checked.statement,
                words: &page.statements[checked.statement].words,
                check,
            });
        }
    }
    citations
}

/// Each footnote reference of the page, after the words of its statement.
fn references_with_words(page: &Page) -> impl Iterator<Item = (&str, &Mark)> {
    page.statements.iter().flat_map(|statement| {
        statement
            .marks
            .iter()
            .map(|reference| (statement.words.as_str(), reference))
    })
}

impl<'a> Recorder<'a> {
    fn new(
        saving: &'a Saving<'a>,
        new_page: &'a Page,
        old_citations: &'a [OldCitation<'a>],
    ) -> Self {
        let old_page = &saving.old.page;
        let mut by_words_and_target = FxHashMap::default();
        let mut by_label: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        for old in old_citations {
            by_label.entry(&old.check.label).or_default().push(old);
            if !saving.confirms(old) {
                by_words_and_target
                    .entry((old.words, old.target()))
                    .or_insert(old);
            }
        }
        Self {
            saving,
            old_page,
            new_page,
            old_citations,
            by_words_and_target,
            by_label,
            old_footnotes: old_page.footnotes_by_label(),
            kept_citations: FxHashSet::default(),
            replaced: Vec::new(),
            still_stale_statements: BTreeSet::new(),
            edits: FootnoteEdits::avoiding_labels_of(&[old_page, new_page]),
            warnings: Vec::new(),
            problems: Vec::new(),
            recorded: 0,
            successors: Vec::new(),
        }
    }

    /// Keeps the footnotes of the citations that are as they were, and returns the others.
    fn keep_unchanged(&mut self) -> Vec<NewCitation<'a>> {
        let contents = self.footnote_contents();
        let old_references: FxHashSet<(&str, &str)> = references_with_words(self.old_page)
            .map(|(words, reference)| (words, reference.label.as_str()))
            .collect();
        let mut new_citations = Vec::new();
        for (words, reference) in references_with_words(self.new_page) {
            let label = reference.label.as_str();
            let Some(&content) = contents.get(label) else {
                // One that was undefined before is not this writer's fault.
                if !old_references.contains(&(words, label)) {
                    let message =
                        format!("it is not defined: add a line such as `[^{label}]: path#Symbol`");
                    self.add_problem(label, message);
                }
                continue;
            };
            let target = Citation::read(content).target;
            let Some(old) = self.unchanged_citation(words, label, &target) else {
                new_citations.push(NewCitation {
                    words,
                    reference,
                    content,
                });
                continue;
            };
            // A new label suggests that the writer meant to cite it afresh.
            if old.check.status.is_stale() && self.old_page.footnote(label).is_none() {
                self.warnings.push(format!(
                    "{}, having the same words and {target}: `confirm` it if it is true",
                    stays_stale(words)
                ));
            }
            self.keep_footnote(reference, old);
            self.kept_citations.insert(old.id());
        }
        self.replaced = self
            .old_citations
            .iter()
            .filter(|old| !self.kept_citations.contains(&old.id()))
            .collect();
        new_citations
    }

    /// By label: the new page's first definition, or else the old page's.
    fn footnote_contents(&self) -> FxHashMap<&'a str, &'a str> {
        let mut contents = FxHashMap::default();
        for footnote in self
            .old_page
            .footnotes
            .iter()
            .chain(self.new_page.footnotes.iter().rev())
        {
            contents.insert(footnote.label.as_str(), footnote.content.as_str());
        }
        contents
    }

    /// The old citation with these words and this target; if possible, with this label too.
    fn unchanged_citation(
        &self,
        words: &str,
        label: &str,
        target: &Target,
    ) -> Option<&'a OldCitation<'a>> {
        let labelled = self.by_label.get(label).into_iter().flatten().copied();
        let identical = labelled.filter(|old| {
            old.words == words && old.target() == target && !self.saving.confirms(old)
        });
        // Of two identical statements, each is matched to its own, so prefer one not yet kept.
        identical
            .min_by_key(|old| self.kept_citations.contains(&old.id()))
            .or_else(|| self.with_words_and_target(words, target))
    }

    fn with_words_and_target(&self, words: &str, target: &Target) -> Option<&'a OldCitation<'a>> {
        // The annotation shortens the keys' lifetime to that of the arguments.
        let map: &FxHashMap<(&str, &Target), _> = &self.by_words_and_target;
        map.get(&(words, target)).copied()
    }

    fn keep_footnote(&mut self, reference: &Mark, old: &OldCitation) {
        let footnotes = self.old_footnotes.get(old.check.label.as_str());
        let content = footnotes
            .map(|footnotes| footnotes[0].content.clone())
            .unwrap_or_default();
        self.edits
            .set(reference.span.clone(), &old.check.label, content);
    }

    /// The stale citations that the new text has lost, without their mark passing to a new statement.
    fn dropped_stale_citations(&self) -> Vec<&'a OldCitation<'a>> {
        let is_dropped = |old: &&OldCitation| {
            old.check.status.is_stale()
                && !self.kept_citations.contains(&old.id())
                && !self.still_stale_statements.contains(&old.statement)
        };
        self.old_citations.iter().filter(is_dropped).collect()
    }

    /// A stale statement that the writer was not shown may be removed, but not if new words may be taking
    /// its place.
    fn refuse_hidden_staleness(&mut self) {
        let old_words: FxHashSet<&str> = self
            .old_page
            .statements
            .iter()
            .map(|statement| statement.words.as_str())
            .collect();
        for dropped in self.dropped_stale_citations() {
            let may_replace_it = |words: &str| words == dropped.words || !old_words.contains(words);
            if self.saving.is_stale_and_unseen(dropped)
                && self
                    .new_page
                    .statements
                    .iter()
                    .any(|statement| may_replace_it(&statement.words))
            {
                let message = "dropping it would hide that its statement is stale: read the page, and pass the `base` shown";
                self.add_problem(&dropped.check.label, message.to_owned());
            }
        }
    }

    /// The words of the statements whose marks this save clears.
    fn cleared_statements(&self) -> Vec<String> {
        let mut cleared: BTreeSet<usize> = self
            .dropped_stale_citations()
            .iter()
            .map(|dropped| dropped.statement)
            .collect();
        for old in self.old_citations {
            if !old.check.notes.is_empty() && self.saving.confirms(old) {
                cleared.insert(old.statement);
            }
        }
        // A statement that keeps another stale citation keeps its mark.
        for old in self.old_citations {
            if old.check.status.is_stale() && self.kept_citations.contains(&old.id()) {
                cleared.remove(&old.statement);
            }
        }
        cleared
            .into_iter()
            .map(|index| self.old_page.statements[index].words.clone())
            .collect()
    }

    fn add_problem(&mut self, label: &str, message: String) {
        let problem = Problem {
            label: label.to_owned(),
            message,
        };
        if self.problems.last() != Some(&problem) {
            self.problems.push(problem);
        }
    }

    fn ensure_no_problems(&self) -> Result<()> {
        if self.problems.is_empty() {
            return Ok(());
        }
        let mut lines = String::new();
        for Problem { label, message } in &self.problems {
            lines += &format!("\n- [^{label}]: {message}");
        }
        bail!(
            "nothing was written, because of {}:{lines}",
            count(self.problems.len(), "problem")
        )
    }

    /// The new text, with its footnotes as recorded.
    fn apply_edits(&mut self) -> String {
        let old_page = self.old_page;
        let referenced: FxHashSet<&str> = references(self.new_page)
            .chain(references(old_page))
            .map(|reference| reference.label.as_str())
            .collect();
        let is_unreferenced = |footnote: &Footnote| !referenced.contains(footnote.label.as_str());
        let is_new = |footnote: &Footnote| old_page.footnote(&footnote.label).is_none();
        for footnote in &self.new_page.footnotes {
            if is_unreferenced(footnote) && is_new(footnote) {
                self.warnings.push(format!(
                    "[^{}] marks no sentence, list item or table row, so it was left out",
                    footnote.label
                ));
            }
        }
        // What was unused or defined twice before this save is for its own writer to remove.
        std::mem::take(&mut self.edits).apply(self.new_page, |footnote| {
            (is_unreferenced(footnote) && !is_new(footnote))
                || is_second_definition(old_page, footnote)
        })
    }
}

/// Whether `page` has `footnote` after another of the same label, as a git merge may leave it.
fn is_second_definition(page: &Page, footnote: &Footnote) -> bool {
    let definitions = page
        .footnotes
        .iter()
        .filter(|other| other.label == footnote.label);
    definitions
        .skip(1)
        .any(|other| other.content == footnote.content)
}
