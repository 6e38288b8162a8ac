//! Records one new citation. If it takes the place of a stale one that its writer was not shown,
//! it is stale in its turn.

use anyhow::{Result, anyhow};

use super::{NewCitation, OldCitation, Recorder, stays_stale};
use crate::authoring::copies::stale_original;
use crate::base::text::{clip, one_line};
use crate::evidence::{Citation, Record, Target, heading};
use crate::page::{Mark, is_history};

const MAX_SHOWN_CHARS: usize = 200;

impl<'a> Recorder<'a> {
    pub(super) fn record(&mut self, new: &NewCitation) -> Result<()> {
        let wiki = self.saving.wiki;
        let typed = self.read_typed(new.content)?;
        let predecessor = self.predecessor(new, &typed.target);

        // Evidence that moved or was renamed is cited where it is now.
        let successor = predecessor.and_then(|old| self.shown_successor(old, new.reference));
        self.successors
            .extend(successor.as_ref().map(Target::address));
        let target = successor
            .as_ref()
            .or(predecessor.and_then(|old| old.check.now.as_ref()))
            .unwrap_or(&typed.target);
        let keeps_lost_lines = predecessor.is_some_and(|old| {
            old.check.has_lost_lines() && old.check.label == new.reference.label
        });
        let cited = if keeps_lost_lines && successor.is_none() {
            Err(anyhow!("what stood at {target} was not found"))
        } else {
            wiki.checker
                .cite(&wiki.project, target, new.words, self.saving.today)
        };
        if cited.is_err() && predecessor.is_some_and(|old| self.is_superseded(old, new.reference)) {
            self.edits.remove(new.reference.span.clone());
            self.warnings.push(format!(
                "the citation of {}, which is gone, was dropped for the new one",
                typed.target
            ));
            return Ok(());
        }

        // Spelled out, `a.py#fetch` may turn out to be the old `a.py#Client.fetch`.
        let full_target = match &cited {
            Ok(cited) => cited.citation.target.clone(),
            Err(_) => typed.target.clone(),
        };
        if let Some(old) = self.with_words_and_target(new.words, &full_target) {
            self.keep_footnote(new.reference, old);
            self.still_stale_statements.insert(old.statement);
            return Ok(());
        }

        let unseen = self.closest_unseen(new, &typed.target, &full_target);
        let mut offer = None;
        let mut citation = match unseen {
            Some(stale) if *stale.target() == typed.target => stale.check.citation.clone(),
            _ => {
                let cited = cited.map_err(|error| self.with_likely_place(error, predecessor))?;
                // Advice on a citation is of no use once its statement becomes history.
                let is_retired = predecessor.is_some() && is_history(new.words);
                match cited.narrower {
                    _ if is_retired => {}
                    Some(narrower) => offer = cited.warning.zip(Some(narrower)),
                    None => self.warnings.extend(cited.warning),
                }
                self.copied_stale_citation(new.words, &full_target)
                    .unwrap_or(cited.citation)
            }
        };
        if let Some(stale) = unseen {
            self.pass_on_mark(stale, &mut citation, new.words, &typed.target);
        }
        citation.aside = typed
            .aside
            .or_else(|| predecessor?.check.citation.aside.clone());
        let label = self.write_footnote(new, &citation, predecessor);
        if let Some((advice, narrower)) = offer {
            let page = wiki.project.layout.page_name(&self.saving.old.path);
            let content = serde_json::Value::from(format!("[^{label}]: {narrower}"));
            self.warnings.push(format!(
                r#"{advice}: ingest(action="edit", page="{page}", old="[^{label}]:", content={content})"#
            ));
        }
        Ok(())
    }

    /// What took the place of evidence that is gone, if the writer was shown it and cites nothing else.
    fn shown_successor(&self, old: &OldCitation<'a>, reference: &Mark) -> Option<Target> {
        if self.saving.is_stale_and_unseen(old) || self.is_superseded(old, reference) {
            return None;
        }
        let wiki = self.saving.wiki;
        let was_in_task = (self.saving.was_in_task)(old.check);
        wiki.checker
            .successor(&wiki.project, old.check, old.words, was_in_task)
    }

    /// For evidence that is gone, the place that a task shows is better advice than a like spelling.
    fn with_likely_place(&self, error: anyhow::Error, old: Option<&OldCitation>) -> anyhow::Error {
        let Some(old) = old.filter(|old| old.check.is_lost()) else {
            return error;
        };
        let wiki = self.saving.wiki;
        let cause = match wiki.checker.fate(&wiki.project, old.check, old.words).now {
            Some(now) => format!(
                "{} is gone, and most like it now is {} :{}, `{}`",
                old.target(),
                now.address,
                now.lines,
                clip(&one_line(&now.text), MAX_SHOWN_CHARS)
            ),
            None => format!("{error:#}"),
        };
        // A footnote alone would clear the mark, and keep the words that this writer found false.
        anyhow!(
            "{}. Send the same words again, and below them a line `[^new]: target` with the symbol or \
             quote that they rest on now",
            cause.trim_end_matches('.')
        )
    }

    /// A new footnote such as `raw/plan.md 'some words'`. A note may have that form too, so what
    /// stands before the quote must be a source, or plainly a file's path.
    fn single_quoted(&self, content: &str) -> Option<Citation> {
        let citation = Citation::parse(&Target::with_double_quotes(content)?).ok()?;
        let path = citation.target.path()?;
        let is_path = path.as_str().contains('/') && path.as_str().contains('.');
        let is_file = self.saving.wiki.project.source_spelled(path).is_some()
            || (is_path && !path.as_str().contains(' '));
        is_file.then_some(citation)
    }

    /// A footnote that is already in the page is read as it was, even as a plain note. A new one may name a
    /// heading, or have a quote in single marks.
    fn read_typed(&self, content: &str) -> Result<Citation> {
        let mut saved = self.old_page.footnotes.iter();
        if saved.any(|old| old.content == content) {
            return Citation::parse(content);
        }
        let double_quoted = Target::with_double_quotes(content);
        let typed = double_quoted.as_deref().unwrap_or(content);
        if let Some(lines) = heading::as_lines(&self.saving.wiki.project, typed) {
            return Citation::parse(&lines);
        }
        match self.single_quoted(content) {
            Some(citation) => Ok(citation),
            None => Citation::parse(content),
        }
    }

    /// The replaced citation of the same target; if possible with the same label, or else words.
    fn predecessor(&self, new: &NewCitation, target: &Target) -> Option<&'a OldCitation<'a>> {
        self.replaced
            .iter()
            .copied()
            .filter(|old| old.target() == target)
            .min_by_key(|old| {
                (
                    old.check.label != new.reference.label,
                    old.words != new.words,
                )
            })
    }

    /// Of the replaced stale citations that the writer was not shown, the one most like `new`.
    fn closest_unseen(
        &self,
        new: &NewCitation,
        typed_target: &Target,
        full_target: &Target,
    ) -> Option<&'a OldCitation<'a>> {
        let is_similar = |old: &OldCitation| {
            old.target() == full_target
                || old.check.label == new.reference.label
                || old.words == new.words
        };
        self.replaced
            .iter()
            .copied()
            .filter(|old| self.saving.is_stale_and_unseen(old))
            .min_by_key(|old| (old.target() != typed_target, !is_similar(old)))
    }

    /// A `confirm` is exempt: its writer has seen the change, whatever other pages still say.
    fn copied_stale_citation(&self, words: &str, target: &Target) -> Option<Citation> {
        if !self.saving.confirmed.is_empty() {
            return None;
        }
        stale_original(self.saving.wiki, &self.saving.old.path, words, target)
    }

    /// Keeps `citation` stale. With the old target its old record does that; with another target
    /// the record has to say that the change went unseen.
    fn pass_on_mark(
        &mut self,
        stale: &OldCitation,
        citation: &mut Citation,
        words: &str,
        typed_target: &Target,
    ) {
        let record = citation
            .record
            .get_or_insert_with(|| Record::of_words(words));
        record.words = Record::hash_words(words);
        record.is_unseen |= stale.target() != typed_target;
        self.still_stale_statements.insert(stale.statement);
        self.warnings.push(format!(
            "{}: read the page, then confirm it with the `base` shown",
            stays_stale(words)
        ));
    }

    /// Whether `reference`, whose evidence is gone, was merely left behind in a statement that its
    /// writer has given new evidence.
    fn is_superseded(&self, old: &OldCitation, reference: &Mark) -> bool {
        if old.check.label != reference.label || self.saving.is_stale_and_unseen(old) {
            return false;
        }
        let mut statements = self.new_page.statements.iter();
        let Some(statement) =
            statements.find(|statement| statement.span.contains(&reference.span.start))
        else {
            return false;
        };
        statement
            .marks
            .iter()
            .any(|other| self.cites_new_evidence(&other.label))
    }

    fn cites_new_evidence(&self, label: &str) -> bool {
        let Some(footnote) = self.new_page.footnote(label) else {
            return false;
        };
        self.old_page.footnote(label).is_none()
            && Citation::read(&footnote.content).target.path().is_some()
    }

    /// A recorded citation keeps its predecessor's label, or gets a new one. A plain note keeps
    /// the label that it was given. Returns the label.
    fn write_footnote(
        &mut self,
        new: &NewCitation,
        citation: &Citation,
        predecessor: Option<&OldCitation>,
    ) -> String {
        let span = new.reference.span.clone();
        if citation.record.is_none() {
            let (without_record, _) = Record::split(new.content);
            self.edits
                .set(span, &new.reference.label, without_record.to_owned());
            return new.reference.label.clone();
        }
        self.recorded += 1;
        let content = citation.saved(&self.saving.old.path);
        match predecessor {
            Some(old)
                if old.check.citation.record.is_some()
                    && !self.edits.has_label(&old.check.label) =>
            {
                self.edits.set(span, &old.check.label, content);
                old.check.label.clone()
            }
            _ => self.edits.add(span, content),
        }
    }
}
