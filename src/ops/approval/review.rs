//! What an approver is shown: the diff, and the evidence of each statement that is new.

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use regex::Regex;

use super::{LIST, Proposal, ProposedFile, Waiting, waiting};
use crate::authoring::apart::StatementsByPage;
use crate::authoring::shown::note;
use crate::base::text::{clip, count, fenced, pattern};
use crate::base::{Digest, RelPath, diff, encoding};
use crate::compile::authors;
use crate::evidence::{Check, CheckedStatement};
use crate::model::PageFile;
use crate::ops::ingest::canvas;
use crate::ops::{Answer, PageDetails, Reply, reference};
use crate::page::Page;
use crate::snapshot::Snapshot;
use crate::source::documents;

const MAX_EVIDENCE_LINES: usize = 30;
const MAX_LINE_CHARS: usize = 300;
/// A page's diff is shown whole.
const MAX_DOCUMENT_DIFF_LINES: usize = 200;

static RECORD: LazyLock<Regex> = LazyLock::new(|| pattern(r" <!-- wikic:1 [^<>\n]* -->"));

pub struct Review {
    pub waiting: Waiting,
    /// The `base` that accepts it.
    pub revision: String,
    /// Why it can no longer be accepted.
    pub obstacle: Option<String>,
    /// What the log would say.
    pub log: Vec<String>,
    /// Each file with the lines of its unified diff.
    pub diffs: Vec<(RelPath, Vec<String>)>,
    pub statements: Vec<CitedStatement>,
}

pub struct CitedStatement {
    /// With its mark, if it is stale already.
    pub words: String,
    /// Each citation, with the numbered lines that stand there now.
    pub evidence: Vec<(String, String)>,
}

/// Answers `read_page` for a draft, a conflicted copy or their list. `None` for any other reference.
pub fn read(
    snapshot: &Snapshot,
    typed: &str,
    cursor: Option<&str>,
    reply: &Reply,
) -> Result<Option<Answer<PageDetails>>> {
    let mut reply = reply.clone();
    let mut details = PageDetails::default();
    if typed.trim() == LIST && reference::scope(snapshot, Some(LIST)).is_err() {
        let waiting = waiting(snapshot);
        let lines = waiting
            .iter()
            .map(|it| format!("- {}, {}", it.reference, it.description));
        let lines: Vec<String> = lines.collect();
        reply.push(&format!(
            "Waiting for approval: {}. read_page shows each with its diff and evidence.",
            count(lines.len(), "change")
        ));
        reply.push_items(&lines, cursor, "drafts")?;
        details.page = LIST.to_owned();
        return Ok(Some(reply.finish(details)));
    }
    let Some(proposal) = Proposal::find(snapshot, typed)? else {
        return Ok(None);
    };
    let review = Review::of(snapshot, proposal);
    let Waiting {
        reference,
        description,
        ..
    } = &review.waiting;
    let heading = format!("{reference}, {description}. It is not part of the wiki");
    reply.push(&note("DRAFT", &heading));
    let lines = review.lines();
    if reply.push_items(&lines, cursor, "lines")?.end == lines.len() {
        details.revision = Some(review.revision.clone());
    }
    details.page = reference.clone();
    Ok(Some(reply.finish(details)))
}

impl Review {
    pub fn find(snapshot: &Snapshot, reference: &str) -> Result<Self> {
        Ok(Self::of(snapshot, Proposal::require(snapshot, reference)?))
    }

    fn of(snapshot: &Snapshot, proposal: Proposal) -> Self {
        let (staged, obstacle) = match proposal.stage_documents(snapshot) {
            Ok((documents, staged)) => {
                let trial = proposal.acceptance(snapshot, &staged, documents);
                (staged, trial.err())
            }
            Err(error) => (snapshot.clone(), Some(error)),
        };
        let snapshot = &staged;
        let mut statements = Vec::new();
        let cited = proposal.newly_cited(snapshot);
        let mut pages = StatementsByPage::default();
        for (file, checked) in &cited {
            let words = &file.page.statements[checked.statement].words;
            let citations = checked.citations.iter();
            statements.push(CitedStatement {
                words: pages.of(snapshot, file).marks(checked.statement) + words,
                evidence: citations.map(|check| evidence(snapshot, check)).collect(),
            });
        }
        let files = proposal.files.iter();
        let log = proposal.log.iter();
        Self {
            revision: proposal.revision(snapshot),
            obstacle: obstacle.map(|error| format!("{error:#}")),
            log: log.map(|line| authors::visible(line).to_owned()).collect(),
            diffs: files
                .map(|file| (file.path.clone(), file.diff(snapshot)))
                .collect(),
            statements,
            waiting: proposal.waiting,
        }
    }

    /// The revision comes last, so that whoever has it has been shown the rest.
    fn lines(&self) -> Vec<String> {
        let mut lines = self.log.clone();
        for (path, diff) in &self.diffs {
            lines.push(format!("## {path}"));
            lines.extend_from_slice(diff);
        }
        if !self.statements.is_empty() {
            lines.push("## Evidence".to_owned());
        }
        for statement in &self.statements {
            lines.push(format!("- {}", statement.words));
            for (citation, text) in &statement.evidence {
                lines.push(citation.clone());
                if !text.is_empty() {
                    lines.push(fenced("", text));
                }
            }
        }
        let reference = &self.waiting.reference;
        lines.push(match &self.obstacle {
            Some(obstacle) => format!("It cannot be accepted: {obstacle}"),
            None => format!(
                "For an approver: ingest(action=\"accept\", page=\"{reference}\", base=\"{}\"), or \"reject\" with the reason as content",
                self.revision
            ),
        });
        lines
    }
}

impl Proposal {
    /// A hash of its texts, and of the evidence that they newly cite as that is now.
    pub(super) fn revision(&self, snapshot: &Snapshot) -> String {
        let mut parts = vec![self.waiting.reference.clone()];
        for file in &self.files {
            parts.push(format!("{:?}", file.after.as_ref().map(Digest::of)));
        }
        for (_, checked) in self.newly_cited(snapshot) {
            let citations = checked.citations.iter();
            parts.extend(citations.map(|check| format!("{} {:?}", check.digest, check.status)));
        }
        Digest::of_parts(parts).short(8)
    }

    /// The statements whose words or footnotes it brings.
    fn newly_cited(&self, snapshot: &Snapshot) -> Vec<(Arc<PageFile>, CheckedStatement)> {
        let mut found = Vec::new();
        for proposed in &self.files {
            if !snapshot.project.layout.is_page(&proposed.path) {
                continue;
            }
            let before = Page::parse(page_text(proposed.before.as_deref()));
            let file = PageFile::unsaved(&proposed.path, page_text(proposed.after.as_deref()));
            let content =
                |page: &Page, label: &str| page.footnote(label).map(|it| it.content.clone());
            for checked in snapshot.check(&file).iter() {
                let words = &file.page.statements[checked.statement].words;
                let is_known = before.statements.iter().any(|old| old.words == *words)
                    && checked.citations.iter().all(|check| {
                        content(&before, &check.label) == content(&file.page, &check.label)
                    });
                if !is_known {
                    found.push((Arc::clone(&file), checked.clone()));
                }
            }
        }
        found
    }
}

impl ProposedFile {
    fn diff(&self, snapshot: &Snapshot) -> Vec<String> {
        let is_page = snapshot.project.layout.is_page(&self.path);
        let is_canvas = canvas::is_canvas(&snapshot.project.layout, &self.path);
        let text = |bytes: Option<&[u8]>| match bytes {
            _ if is_canvas => page_text(bytes),
            Some(bytes) if !is_page => match documents::read(&self.path, bytes) {
                Ok(document) => document.markdown.to_string(),
                Err(why) => format!("({} bytes: {})\n", bytes.len(), why.reason()),
            },
            _ => {
                let page = Page::parse(page_text(bytes));
                let written = page.written_in(0..page.text.len());
                RECORD.replace_all(&written, "").into_owned()
            }
        };
        let (before, after) = (text(self.before.as_deref()), text(self.after.as_deref()));
        let unified = diff::unified(&before, &after, 2);
        let mut lines: Vec<String> = unified.lines().map(str::to_owned).collect();
        if !is_page && lines.len() > MAX_DOCUMENT_DIFF_LINES {
            let more = lines.split_off(MAX_DOCUMENT_DIFF_LINES).len();
            lines.push(format!("({} not shown)", count(more, "more line")));
        }
        lines
    }
}

fn page_text(bytes: Option<&[u8]>) -> String {
    bytes.and_then(encoding::decode).unwrap_or_default()
}

/// The citation, and the first lines of what it names.
fn evidence(snapshot: &Snapshot, check: &Check) -> (String, String) {
    let citation = check.citation.shown();
    let (Some(path), Some(lines)) = (check.path(), check.lines) else {
        return (citation, String::new());
    };
    let text = match snapshot.mount_of(path.as_str()) {
        Some((mount, path)) => mount.snapshot.project.text_at(path),
        None => snapshot.project.text_at(path.as_str()),
    };
    let text = text.unwrap_or_default();
    let mut excerpt = String::new();
    for (number, line) in lines.of(&text).take(MAX_EVIDENCE_LINES) {
        excerpt += &format!("{number} {}\n", clip(line, MAX_LINE_CHARS));
    }
    if lines.count() as usize > MAX_EVIDENCE_LINES {
        excerpt += "…\n";
    }
    (format!("{citation}, at {path}:{lines}"), excerpt)
}
