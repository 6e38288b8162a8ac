//! Changes that wait for someone's decision: writers' drafts, and the conflicted copies of pages.
//!
//! Neither is part of the project, so no answer can show their words as a page's. A draft is a folder in
//! `wiki/.wikic-drafts/`, which git carries like any other. It holds each file as it was and as it would be.

pub(super) mod decide;
mod draft_files;
mod review;

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow};

pub(super) use draft_files::{ensure_no_draft_is_undone, hold};
pub use review::Review;
pub(super) use review::read;

use crate::analysis::overlap;
use crate::base::text::{clip, count};
use crate::base::{RelPath, encoding, words};
use crate::model::{LeftOut, Project, conflicted_copy};
use crate::page::{Footnote, Page, merge};
use crate::snapshot::Snapshot;
use draft_files::Head;

const DRAFT_PREFIX: &str = "draft:";
/// The reference that lists all that waits.
const LIST: &str = "drafts";
const MAX_NOTICES: usize = 2;
/// Of a question's terms, what a draft's statement must have to be shown with the answer.
const MIN_SHARE_OF_QUESTION: f64 = 0.5;

/// A draft or a conflicted copy, as a list shows it.
pub struct Waiting {
    /// What `read_page`, `accept` and `reject` take.
    pub reference: String,
    /// Such as "a DRAFT by Bo, 2026-05-01: edited concepts/retries".
    pub description: String,
    /// Those that it would change.
    files: Vec<RelPath>,
}

/// A draft or a conflicted copy, with its texts.
struct Proposal {
    waiting: Waiting,
    files: Vec<ProposedFile>,
    /// Its writer's entries for the log, signed.
    log: Vec<String>,
    /// It would not start a whole wiki.
    is_note: bool,
    /// The pages and canvases whose links its writer chose to break.
    dangling: BTreeSet<RelPath>,
    /// The files that hold it, which go once it is decided.
    own_files: Vec<RelPath>,
}

/// `None` is no file.
struct ProposedFile {
    path: RelPath,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
}

/// The drafts, oldest first, and then the conflicted copies.
pub fn waiting(snapshot: &Snapshot) -> Vec<Waiting> {
    let drafts = Head::all(snapshot);
    let copies = copies(&snapshot.project);
    let copies = copies.iter().map(|(copy, page)| describe_copy(copy, page));
    drafts.iter().map(Head::waiting).chain(copies).collect()
}

/// Says that something waits, to those who look over the whole wiki.
pub fn notice_of_wiki(snapshot: &Snapshot) -> Option<String> {
    let drafts = draft_files::ids(snapshot).len();
    (drafts > 0).then(|| {
        format!(
            "waiting for approval: {}; read_page(\"{LIST}\")",
            count(drafts, "draft")
        )
    })
}

/// What would change this page.
pub fn waiting_on(snapshot: &Snapshot, page: &RelPath) -> Vec<Waiting> {
    let mut waiting = waiting(snapshot);
    waiting.retain(|it| it.files.contains(page));
    waiting
}

/// Adds to the error for a name that means nothing, if a draft would make a file of that name.
pub fn explain_miss(snapshot: &Snapshot, typed: &str, miss: anyhow::Error) -> anyhow::Error {
    let name = typed.split('#').next().unwrap_or_default().trim();
    let project = &snapshot.project;
    let is_meant = |path: &RelPath| {
        let names = [path.as_str(), project.layout.page_name(path), path.stem()];
        !project.exists(path) && names.iter().any(|it| it.eq_ignore_ascii_case(name))
    };
    let waiting = waiting(snapshot);
    match waiting.iter().find(|it| it.files.iter().any(is_meant)) {
        Some(draft) => anyhow!(
            "`{name}` is not yet part of the wiki: it waits for approval in {}. read_page(\"{}\") shows it",
            draft.description,
            draft.reference
        ),
        None => miss,
    }
}

pub fn notices_of_page(snapshot: &Snapshot, page: &RelPath) -> Vec<String> {
    let waiting = waiting_on(snapshot, page);
    let mut notices = Vec::new();
    for Waiting {
        reference,
        description,
        ..
    } in waiting.iter().take(MAX_NOTICES)
    {
        notices.push(format!(
            "not yet part of this page: {reference}, {description}"
        ));
    }
    if waiting.len() > MAX_NOTICES {
        let more = waiting.len() - MAX_NOTICES;
        notices.push(format!("nor are {more} more: read_page(\"{LIST}\")"));
    }
    notices
}

/// The drafts' statements that speak of a question, marked.
pub fn notices_of_question(snapshot: &Snapshot, question: &str) -> Vec<String> {
    let drafts = Head::all(snapshot);
    if drafts.is_empty() {
        return Vec::new();
    }
    let asked = words::hashed_stems(question);
    let mut found = Vec::new();
    for draft in &drafts {
        for statement in &draft.statements {
            let shared = overlap::count_shared(&asked, &words::hashed_stems(statement));
            if shared > 0 && shared as f64 >= asked.len() as f64 * MIN_SHARE_OF_QUESTION {
                found.push((shared, draft, statement));
            }
        }
    }
    found.sort_by_key(|(shared, ..)| std::cmp::Reverse(*shared));
    let mut notices = Vec::new();
    for (_, draft, statement) in found.into_iter().take(MAX_NOTICES) {
        notices.push(format!(
            "DRAFT by {}, neither accepted nor checked ({}): {}",
            draft.person,
            draft.waiting().reference,
            clip(statement, 300)
        ));
    }
    notices
}

/// Each conflicted copy, with the page that it is a copy of.
fn copies(project: &Project) -> Vec<(&RelPath, RelPath)> {
    let left_out = project.left_out.iter();
    left_out
        .filter(|(_, why)| why.reason() == LeftOut::CONFLICTED_COPY)
        .filter_map(|(copy, _)| Some((copy, conflicted_copy::original(copy)?)))
        .collect()
}

fn describe_copy(copy: &RelPath, page: &RelPath) -> Waiting {
    Waiting {
        reference: copy.to_string(),
        description: format!("a conflicted copy of {page}"),
        files: vec![page.clone()],
    }
}

impl Proposal {
    /// `None` if the reference is neither a draft's nor a conflicted copy's.
    fn find(snapshot: &Snapshot, reference: &str) -> Result<Option<Self>> {
        let reference = reference.trim().trim_matches('`');
        if let Some(id) = reference.strip_prefix(DRAFT_PREFIX) {
            return draft_files::load(snapshot, id.trim()).map(Some);
        }
        let layout = &snapshot.project.layout;
        for (copy, page) in copies(&snapshot.project) {
            if copy.as_str() == reference || layout.page_name(copy) == reference {
                return Self::of_copy(snapshot, copy, page).map(Some);
            }
        }
        Ok(None)
    }

    fn require(snapshot: &Snapshot, reference: &str) -> Result<Self> {
        Self::find(snapshot, reference)?.with_context(|| {
            format!(
                "`{}` is no draft and no conflicted copy: read_page(\"{LIST}\") lists those that wait",
                clip(reference, 100)
            )
        })
    }

    /// It proposes the lines that only the copy has.
    fn of_copy(snapshot: &Snapshot, copy: &RelPath, page: RelPath) -> Result<Self> {
        let copied = snapshot.store.read(copy)?.unwrap_or_default();
        let before = snapshot.store.read(&page)?;
        let after = match &before {
            Some(bytes) => merge::union(&text_of(&page, bytes)?, &text_of(copy, &copied)?),
            None => text_of(copy, &copied)?,
        };
        Ok(Self {
            waiting: describe_copy(copy, &page),
            files: vec![ProposedFile {
                path: page,
                before,
                after: Some(after.into_bytes()),
            }],
            log: Vec::new(),
            is_note: true,
            dangling: BTreeSet::new(),
            own_files: vec![copy.clone()],
        })
    }
}

fn text_of(path: &RelPath, bytes: &[u8]) -> Result<String> {
    encoding::decode(bytes).with_context(|| format!("{path} is not text: save it as UTF-8"))
}

/// The text of `page`, with the chosen footnotes as `other` has them.
fn with_footnotes_of(page: &Page, other: &Page, is_chosen: impl Fn(&Footnote) -> bool) -> String {
    let mut text = page.text.clone();
    for footnote in page.footnotes.iter().rev() {
        if is_chosen(footnote)
            && let Some(theirs) = other.footnote(&footnote.label)
        {
            let span = footnote.span.clone();
            let line = page.text[span.clone()].replacen(&footnote.content, &theirs.content, 1);
            text.replace_range(span, &line);
        }
    }
    text
}

fn is_same_in(page: &Page, footnote: &Footnote) -> bool {
    let own = page.footnote(&footnote.label);
    own.is_some_and(|own| own.content == footnote.content)
}
