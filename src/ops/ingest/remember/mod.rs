//! `ingest remember`: one fact, saved where it belongs.
//!
//! Its writer has read nothing, and so may clear no mark: a stale statement is never touched, only pointed out.

mod cite;
mod place;

use anyhow::Result;

use super::command::{Note, Remember};
use super::{Content, Operation, Plan, Write, write};
use crate::analysis::likeness::{self, Alike, Likeness};
use crate::analysis::overlap;
use crate::authoring::apart::Statements;
use crate::authoring::fact::{self, Footnotes};
use crate::base::text::list;
use crate::base::words;
use crate::evidence::Check;
use crate::model::PageFile;
use crate::page::Statement;
use crate::snapshot::Snapshot;
use cite::Evidence;
use place::Place;

const MAX_POINTED_OUT: usize = 3;
/// A stale statement on the same evidence is worth a look if it shares this many terms with the fact.
const MIN_SHARED_TERMS: usize = 2;

/// A statement that the wiki has already.
#[derive(Clone, Copy)]
struct Known<'a> {
    snapshot: &'a Snapshot,
    file: &'a PageFile,
    index: usize,
}

pub fn plan(snapshot: &Snapshot, request: &Remember) -> Result<Plan> {
    let evidence = cite::resolve_all(snapshot, &request.cite)?;
    let alike = likeness::find(&snapshot.project, &request.fact);
    let is_repeated = |alike: &&Alike| {
        let known = Known::of(snapshot, alike);
        match alike.likeness {
            Likeness::Same => !request.force || known.is_stale(),
            // New words for a stale statement are a new fact, and so are those with other evidence.
            Likeness::Reworded => {
                !request.force && !known.is_stale() && known.lacks(&evidence).is_empty()
            }
            Likeness::Contradicts | Likeness::Close => false,
        }
    };
    let mut plan = match alike.iter().find(is_repeated) {
        Some(repeated) => plan_repeat(Known::of(snapshot, repeated), &evidence)?,
        None => plan_new(snapshot, request, &evidence, &alike)?,
    };
    plan.is_note = true;
    Ok(plan)
}

/// The statement gains the citations that it lacks, and nothing else changes.
fn plan_repeat(known: Known, evidence: &[Evidence]) -> Result<Plan> {
    let page = known.page_name();
    let lacking = known.lacks(evidence);
    if known.is_stale() || lacking.is_empty() {
        let advice = if known.is_stale() {
            format!(
                "The same words clear no mark. If it still holds, read_page {page}, then ingest(action=\"confirm\", page=\"{page}\", base=its revision)"
            )
        } else {
            "If yours says something else, pass `force`.".to_owned()
        };
        return Ok(Plan {
            headline: Some(format!("Already in {page}: {}", known.shown())),
            details: vec![advice],
            ..Plan::default()
        });
    }
    let statement = known.statement();
    let footnotes = Footnotes::new(&statement.words, &lacking);
    // In a table row, the references go inside the last cell.
    let written = &known.file.page.text[statement.span.clone()];
    let end = statement.span.start + written.trim_end_matches([' ', '|']).len();
    let page_end = known.file.page.text.len();
    let note = Note {
        edits: vec![
            (end..end, footnotes.references),
            (page_end..page_end, format!("\n{}", footnotes.lines)),
        ],
        addition: Content::from_markdown(""),
    };
    let place = Place::beside(known.snapshot, known.file, known.index)?;
    let mut plan = save(known.snapshot, &place, note)?;
    plan.headline = Some(format!(
        "Already in {page}, where it also cites {} now.",
        list(&lacking, 5)
    ));
    Ok(plan)
}

fn plan_new(
    snapshot: &Snapshot,
    request: &Remember,
    evidence: &[Evidence],
    alike: &[Alike],
) -> Result<Plan> {
    let cited = evidence.iter().find(|cited| cited.source.is_some());
    let named = match cited {
        Some(_) => None,
        None => cite::named_in(snapshot, &request.fact),
    };
    let subject = cited.or(named.as_ref());
    let place = match &request.page {
        Some(page) => Place::named(snapshot, page, subject)?,
        None => Place::find(snapshot, &request.fact, subject, alike)?,
    };
    let overruled = alike
        .iter()
        .filter(|alike| alike.likeness == Likeness::Contradicts)
        .map(|alike| Known::of(snapshot, alike))
        .find(|known| known.may_become_history(&place));

    let targets: Vec<String> = evidence.iter().map(|it| it.target.to_string()).collect();
    let Footnotes { references, lines } = Footnotes::new(&request.fact, &targets);
    let addition = format!(
        "{}- {}{references}\n\n{lines}",
        place.preamble, request.fact
    );
    let note = Note {
        edits: Vec::from_iter(overruled.map(|old| {
            let history = fact::as_history(&old.file.page, old.statement());
            (old.statement().span.clone(), history)
        })),
        addition: Content::from_markdown(&addition),
    };
    let mut plan = save(snapshot, &place, note)?;

    let page = snapshot
        .project
        .layout
        .page_name(&place.destination.file.path);
    plan.headline = Some(headline(page, &targets, named.as_ref()));
    let mut details = Vec::from_iter(
        overruled.map(|old| format!("It overrules this, which stays as history: {}", old.shown())),
    );
    let mut rivals = rivals(snapshot, &request.fact, evidence, alike);
    rivals.retain(|rival| !overruled.is_some_and(|old| old.is(rival)));
    details.extend(point_out(&rivals));
    plan.details.splice(0..0, details);
    Ok(plan)
}

fn save(snapshot: &Snapshot, place: &Place, note: Note) -> Result<Plan> {
    let path = &place.destination.file.path;
    let request = Write {
        page: match &place.section {
            Some(section) => format!("{path}#{section}"),
            None => path.to_string(),
        },
        operation: Operation::Note(note),
        base: None,
        task: None,
        title: None,
        // Repeats were looked for statement by statement.
        force: true,
        author: None,
    };
    write::plan(snapshot, &request)
}

fn headline(page: &str, targets: &[String], named: Option<&Evidence>) -> String {
    if !targets.is_empty() {
        return format!("Remembered in {page}, citing {}.", list(targets, 5));
    }
    let example = named.map_or("path#Symbol".to_owned(), |named| named.target.to_string());
    format!(
        "Remembered in {page}, with no citation. It is never checked, and answers say so. To have it checked, \
         send it again with `cite`, such as {example}; `user` is for what the user said."
    )
}

/// The statements that the fact may overrule or repeat: those like it, and stale ones on the same evidence.
fn rivals<'a>(
    snapshot: &'a Snapshot,
    fact: &str,
    evidence: &[Evidence],
    alike: &[Alike<'a>],
) -> Vec<Known<'a>> {
    let mut rivals: Vec<Known> = alike.iter().map(|it| Known::of(snapshot, it)).collect();
    let terms = words::hashed_stems(fact);
    for cited in evidence {
        let Some(source) = cited.source else { continue };
        for (file, checked) in snapshot.citing(source, cited.lines) {
            let known = Known {
                snapshot,
                file,
                index: checked.statement,
            };
            let shared = overlap::count_shared(&terms, &file.terms()[known.index]);
            let is_listed = rivals.iter().any(|rival| rival.is(&known));
            if checked.status.is_stale() && shared >= MIN_SHARED_TERMS && !is_listed {
                rivals.push(known);
            }
        }
    }
    rivals
}

fn point_out(rivals: &[Known]) -> Vec<String> {
    let Some(first) = rivals.first() else {
        return Vec::new();
    };
    let mut lines = vec!["It may overrule or repeat what still stands:".to_owned()];
    for rival in rivals.iter().take(MAX_POINTED_OUT) {
        lines.push(format!("- {}: {}", rival.page_name(), rival.shown()));
    }
    lines.push(format!(
        "To remove one: ingest(action=\"edit\", page=\"{}\", old=its words, content=\"\")",
        first.page_name()
    ));
    lines
}

impl<'a> Known<'a> {
    fn of(snapshot: &'a Snapshot, alike: &Alike<'a>) -> Self {
        Self {
            snapshot,
            file: alike.file,
            index: alike.statement,
        }
    }

    fn is(&self, other: &Self) -> bool {
        self.file.path == other.file.path && self.index == other.index
    }

    fn statement(&self) -> &'a Statement {
        &self.file.page.statements[self.index]
    }

    fn page_name(&self) -> &'a str {
        self.snapshot.project.layout.page_name(&self.file.path)
    }

    fn shown(&self) -> String {
        Statements::of(self.snapshot, self.file).line(self.index)
    }

    fn citations(&self) -> Vec<Check> {
        let checks = self.snapshot.check(self.file);
        let own = checks
            .iter()
            .find(|checked| checked.statement == self.index);
        own.map(|own| own.citations.clone()).unwrap_or_default()
    }

    fn is_stale(&self) -> bool {
        self.citations().iter().any(|check| check.status.is_stale())
    }

    /// The targets of `evidence` that it does not cite.
    fn lacks(&self, evidence: &[Evidence]) -> Vec<String> {
        let citations = self.citations();
        let is_cited = |cited: &&Evidence| {
            citations.iter().any(|check| {
                check.citation.target == cited.target || check.now.as_ref() == Some(&cited.target)
            })
        };
        let lacking = evidence.iter().filter(|cited| !is_cited(cited));
        lacking.map(|cited| cited.target.to_string()).collect()
    }

    /// The later word wins only over what rests on no source. What does is for a reader of that source to judge.
    fn may_become_history(&self, place: &Place) -> bool {
        let citations = self.citations();
        self.file.path == place.destination.file.path
            && !self.statement().words.starts_with('|')
            && citations
                .iter()
                .all(|check| check.citation.target.path().is_none() && !check.status.is_stale())
    }
}
