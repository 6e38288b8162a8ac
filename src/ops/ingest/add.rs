//! `ingest add`: chooses each incoming file's path among the documents, and says what it holds.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::gather::{File, Incoming, with_date_prefix};
use super::{Plan, documents};
use crate::analysis::overlap;
use crate::base::text::{LineIndex, clip, count, list, one_line};
use crate::base::{Digest, RelPath};
use crate::document::{self, Document};
use crate::model::Source;
use crate::ops::{Draft, PathReason};
use crate::page::{Page, sentences};
use crate::snapshot::Snapshot;

const MAX_NOTICES: usize = 5;
const NO_DOCUMENT: &str = "not in a format of documents (add one alone to take it as text)";
const MAX_NEW_SENTENCES: usize = 200;

/// One `add`, under way.
struct Adder<'a> {
    snapshot: &'a Snapshot,
    force: bool,
    dry_run: bool,
    is_single_file: bool,
    draft: Draft<'a>,
    plan: Plan,
    /// The date that the caller gave.
    date: Option<&'a str>,
    /// The paths that this call writes to.
    added: FxHashSet<RelPath>,
    /// The documents by the hash of their bytes, with those that this call adds.
    by_digest: FxHashMap<Digest, RelPath>,
}

enum Placement {
    /// The same document is at this path already.
    AlreadyKept(RelPath),
    WriteTo(RelPath),
}

pub fn plan(snapshot: &Snapshot, incoming: &Incoming, force: bool, dry_run: bool) -> Result<Plan> {
    let folder = snapshot
        .project
        .layout
        .document_folders
        .first()
        .context("no folder of documents is set")?;
    let names = list(incoming.files.iter().map(|file| &file.name), 3);
    let mut adder = Adder {
        snapshot,
        force,
        dry_run,
        is_single_file: incoming.files.len() == 1,
        draft: Draft::new(snapshot, format!("add {names}")),
        plan: Plan {
            failed: incoming.failed.clone(),
            ..Plan::default()
        },
        date: incoming.date.as_deref(),
        added: FxHashSet::default(),
        by_digest: FxHashMap::default(),
    };
    for folder in &snapshot.project.layout.document_folders {
        for kept in snapshot.project.sources_in(folder) {
            adder
                .by_digest
                .entry(kept.digest)
                .or_insert_with(|| kept.path.clone());
        }
    }
    // A document is never edited, so its name is the only place for a new date.
    if let [file] = &incoming.files[..]
        && let Some(kept) = adder.duplicate_of(file)
        && let Some(dated) = adder.dated_name(kept)
    {
        let mut plan = documents::plan_move(snapshot, kept, dated.as_str())?;
        // It would warn that the date changes.
        plan.notices.clear();
        return Ok(plan);
    }
    for file in &incoming.files {
        adder.add(file, folder.child(file.name.as_str()))?;
    }
    let mut plan = adder.plan;
    plan.notices.truncate(MAX_NOTICES);
    if !incoming.others.is_empty() {
        plan.notices.push(format!(
            "left out, as {NO_DOCUMENT}: {}",
            list(&incoming.others, 8)
        ));
    }
    plan.skipped
        .extend(incoming.others.iter().map(|path| PathReason {
            path: path.to_string(),
            reason: NO_DOCUMENT.into(),
        }));
    plan.change = adder.draft.with_upkeep()?.into_change()?;
    Ok(plan)
}

impl Adder<'_> {
    fn add(&mut self, file: &File, mut wanted: RelPath) -> Result<()> {
        let mut same_name_elsewhere = None;
        if self.is_single_file {
            let earlier = earlier_version(self.snapshot, &wanted);
            if self.force {
                wanted = earlier?;
            } else if let Ok(earlier) = earlier
                && earlier != wanted
            {
                same_name_elsewhere = Some(earlier);
            }
        }

        let path = match self.place(file, &wanted)? {
            Placement::WriteTo(path) => path,
            Placement::AlreadyKept(path) => {
                if self.dated_name(&path).is_some() {
                    let notice = format!("{path} keeps its date: add it alone to give it another");
                    self.plan.notices.push(notice);
                }
                self.plan.skipped.push(PathReason {
                    path: path.to_string(),
                    reason: "already kept".into(),
                });
                let kept = self
                    .snapshot
                    .project
                    .sources
                    .get(&path)
                    .and_then(|it| it.document());
                let facts = kept
                    .map(|kept| facts_in_brackets(kept, false))
                    .unwrap_or_default();
                self.say(format!("Already kept as {path}{facts}"));
                return Ok(());
            }
        };
        if path != wanted {
            self.plan.notices.push(format!(
                "{wanted} is another document, and was kept; pass `force` to replace it with a corrected version"
            ));
        }
        if let Some(other) = same_name_elsewhere {
            let undo = if self.dry_run { "" } else { "`undo` and " };
            self.plan.notices.push(format!(
                "{other} has the same name: if this corrects it, {undo}add it with `force`"
            ));
        }

        let verb = |replaces: bool| if replaces { "Replaced" } else { "Added" };
        let replaced = self.snapshot.project.source(path.as_str());
        self.plan.adds_documents |= replaced.is_none();
        self.draft.put_file(&path, file.bytes.clone())?;
        self.draft.log(verb(replaced.is_some()), &path, "");
        let earlier = replaced.and_then(Source::document);
        self.report(verb(earlier.is_some()), &path, file, earlier);
        self.by_digest
            .entry(Digest::of(&file.bytes))
            .or_insert_with(|| path.clone());
        self.added.insert(path);
        Ok(())
    }

    /// The name that gives a kept document the caller's date. `None` if it has that date.
    fn dated_name(&self, kept: &RelPath) -> Option<RelPath> {
        let document = self.snapshot.project.sources.get(kept)?.document()?;
        let has_date = document.date.as_deref() == self.date && document.swapped_date.is_none();
        Some(with_date_prefix(kept, self.date)).filter(|dated| dated != kept && !has_date)
    }

    fn say(&mut self, line: String) {
        if self.is_single_file {
            self.plan.headline = Some(line);
        } else {
            self.plan.details.push(line);
        }
    }

    /// Tries `wanted`, then `name-2.pdf`, `name-3.pdf` and so on, until a path is free.
    fn place(&self, file: &File, wanted: &RelPath) -> Result<Placement> {
        let mut path = wanted.clone();
        for number in 2.. {
            let on_disk = self.snapshot.store.read(&path)?;
            if on_disk.as_ref() == Some(&file.bytes) {
                return Ok(Placement::AlreadyKept(path));
            }
            let differs_only_in_case = self
                .snapshot
                .links()
                .file(&path)
                .is_some_and(|known| *known != path);
            let is_taken = differs_only_in_case
                || self.added.contains(&path)
                || (on_disk.is_some() && !self.force);
            if !is_taken {
                if on_disk.is_some() {
                    documents::ensure_not_withheld(self.snapshot, &path)?;
                }
                break;
            }
            let name = format!("{}-{number}.{}", wanted.stem(), wanted.extension());
            path = wanted.folder().child(name.trim_end_matches('.'));
        }
        Ok(match self.duplicate_of(file) {
            Some(duplicate) => Placement::AlreadyKept(duplicate.clone()),
            None => Placement::WriteTo(path),
        })
    }

    /// The same document under any name, kept before or added by this call.
    fn duplicate_of(&self, file: &File) -> Option<&RelPath> {
        if let Some(same) = self.by_digest.get(&Digest::of(&file.bytes)) {
            return Some(same);
        }
        // Only what is pasted or fetched has the day in its text, and that comes alone.
        if !self.is_single_file {
            return None;
        }
        let mut sources = self.snapshot.project.sources.values();
        Some(&sources.find(|kept| is_same_but_for_dates(kept, file))?.path)
    }

    /// `earlier` is the version that the file replaces.
    fn report(&mut self, verb: &str, path: &RelPath, file: &File, earlier: Option<&Document>) {
        let line = match file.document.as_deref() {
            Some(document) => format!(
                "{verb} {path}{}",
                facts_in_brackets(document, earlier.is_none())
            ),
            None => format!("{verb} {path}: {}", document::NEEDS_TRANSCRIPTION),
        };
        self.say(line);
        let Some(document) = file.document.as_deref() else {
            return;
        };
        if document.date.is_none() && self.is_single_file && has_dated_document(self.snapshot) {
            self.plan.notices.push(format!(
                "{path} has no date, so it neither overrules nor is overruled: if it is of one day, add it again with `date`"
            ));
        }
        if let Some(earlier) = earlier {
            self.plan
                .details
                .extend(new_sentences(path, earlier, document));
        } else if self.is_single_file {
            self.plan
                .details
                .extend(outline(self.snapshot, path, document));
        }
    }
}

fn has_dated_document(snapshot: &Snapshot) -> bool {
    let mut documents = snapshot.project.documents();
    documents.any(|source| source.document().is_some_and(|it| it.date.is_some()))
}

/// The same text, pasted or fetched on another day, is the same document.
fn is_same_but_for_dates(kept: &Source, file: &File) -> bool {
    fn undated_lines(document: &Document) -> impl Iterator<Item = &str> {
        let is_date = |line: &str| line.starts_with("fetched: ") || line.starts_with("created: ");
        document.markdown.lines().filter(move |line| !is_date(line))
    }
    let (Some(old), Some(new)) = (kept.document(), file.document.as_deref()) else {
        return false;
    };
    kept.path.name() == file.name.name() && undated_lines(old).eq(undated_lines(new))
}

/// The path that a corrected version replaces. The original may have come with a folder, and so
/// lie deeper than `wanted`.
fn earlier_version(snapshot: &Snapshot, wanted: &RelPath) -> Result<RelPath> {
    let folder = wanted.folder();
    let same_name: Vec<&RelPath> = snapshot
        .project
        .sources_in(&folder)
        .map(|source| &source.path)
        .filter(|path| path.name() == wanted.name())
        .collect();
    if let [only] = same_name[..] {
        return Ok(only.clone());
    }
    if same_name.len() > 1 && !same_name.contains(&wanted) {
        bail!(
            "it could replace any of {}: copy it over the one that you mean",
            list(same_name, 5)
        );
    }
    Ok(wanted.clone())
}

/// Such as " (Kickoff; 2026-03-02; 3 parts to digest)". Empty if nothing is known.
fn facts_in_brackets(document: &Document, needs_digesting: bool) -> String {
    let mut facts: Vec<String> = [
        &document.title,
        &document.author,
        &document.date_with_note(),
    ]
    .into_iter()
    .flatten()
    .cloned()
    .collect();
    if needs_digesting && !document.parts.is_empty() {
        facts.push(format!("{} to digest", count(document.parts.len(), "part")));
    }
    if let Some(gap) = &document.gap {
        facts.push(gap.clone());
    }
    let facts = facts.join("; ");
    if facts.is_empty() {
        facts
    } else {
        format!(" ({facts})")
    }
}

/// What a corrected version adds. No task asks for that, since its parts are cited already.
fn new_sentences(path: &RelPath, earlier: &Document, document: &Document) -> Vec<String> {
    let known: FxHashSet<String> = sentences_and_rows(&earlier.markdown)
        .into_iter()
        .map(one_line)
        .collect();
    let text = &document.markdown;
    let line_index = LineIndex::new(text);
    let mut lines = Vec::new();
    for sentence in sentences_and_rows(text) {
        let words = one_line(sentence);
        if known.contains(&words) {
            continue;
        }
        let offset = sentence.as_ptr() as usize - text.as_ptr() as usize;
        lines.push(format!(
            "- :{} {}",
            line_index.line(offset),
            clip(&words, 200)
        ));
        if lines.len() == MAX_NEW_SENTENCES {
            break;
        }
    }
    if !lines.is_empty() {
        let heading = format!(
            "New or changed in {path}, as data. Statements that quote changed text become tasks; `append` what is new:"
        );
        lines.insert(0, heading);
    }
    lines
}

/// Slices of `markdown`, none of which crosses a paragraph or a table row.
fn sentences_and_rows(markdown: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for paragraph in markdown.split("\n\n") {
        for row in paragraph.split("\n|") {
            found.extend(sentences(row).into_iter().map(|span| &row[span]));
        }
    }
    found
}

/// A new document's headings and speakers, the pages on its subject, and what to do next.
fn outline(snapshot: &Snapshot, path: &RelPath, document: &Document) -> Vec<String> {
    let text = &document.markdown[..document.markdown.floor_char_boundary(400_000)];
    let page = Page::parse(text.to_owned());
    let headings = page
        .sections
        .iter()
        .filter(|section| section.level <= 3)
        .map(|section| {
            format!(
                "{} :{}",
                clip(&section.title, 80),
                page.line(section.span.start)
            )
        });

    // A place in a transcript reads "Speaker, time".
    let mut speakers = BTreeSet::new();
    for (_, place) in &document.places {
        if let Some((speaker, time)) = place.split_once(", ")
            && time.contains(':')
        {
            speakers.insert(speaker);
        }
    }

    let opening = &text[..text.floor_char_boundary(20_000)];
    let related = overlap::related(&snapshot.project, opening, 6);
    let related = related
        .iter()
        .map(|(file, _)| snapshot.project.layout.page_name(&file.path));

    if document.parts.is_empty() {
        return vec![document.markdown.trim_end().to_owned()];
    }
    let mut lines = Vec::new();
    for (label, items) in [
        ("Outline", list(headings, 30)),
        ("Speakers", list(speakers, 12)),
        ("Overlaps", list(related, 6)),
    ] {
        if !items.is_empty() {
            lines.push(format!("{label}: {items}"));
        }
    }
    let mut next_step = format!("Its text is in its task, and in read_page(\"{path}\").");
    // The first document settles what the wiki is to keep.
    if snapshot.project.documents().all(|it| it.path == *path) {
        next_step += " If the user is at hand, discuss its key points before digesting it.";
    }
    lines.push(next_step);
    lines
}
