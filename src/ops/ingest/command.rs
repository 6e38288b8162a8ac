//! Turns `ingest`'s flat arguments into a [`Command`]. No plan sees the flat form.

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::batch::Batch;
use super::edit_shown::EditShown;
use super::{BUDGET, date};
use crate::authoring::{self, fact::Fact};
use crate::document;
use crate::ops::{Action, Call, Ingest, mounts, reference};
use crate::page::{Frontmatter, Page, Span};
use crate::snapshot::{Snapshot, Workspace};

const DATA_URL: &str = "data:";
const DRAFT_PURPOSE: &str = "the draft, as read_page(\"drafts\") names it";
const CONTENT_PURPOSE: &str = "the markdown to save";

/// An action with the arguments that it needs.
pub enum Command {
    Sync {
        scope: Option<String>,
    },
    Add(Add),
    Task {
        /// A task's id, a kind of task or a source path. `None` asks for the next task.
        name: Option<String>,
        cursor: Option<String>,
    },
    /// The actions `write`, `append`, `edit`, `confirm` and `supersede`.
    Write(Box<Write>),
    /// `confirm` with no page: all that a refresh showed, on whatever page.
    ConfirmShown {
        task: String,
    },
    EditShown(EditShown),
    Remember(Remember),
    Finish {
        task: String,
        reason: String,
    },
    Move {
        page: String,
        to: String,
    },
    Merge {
        page: String,
        into: String,
    },
    Delete {
        page: String,
        force: bool,
    },
    Batch(Batch),
    Accept {
        /// Or a conflicted copy.
        draft: String,
        base: Option<String>,
    },
    Reject {
        draft: String,
        reason: String,
    },
    Fix,
    Undo,
}

/// The arguments that go with any action.
pub struct Options {
    pub dry_run: bool,
    pub budget: usize,
    /// The task that the caller is working on, which decides how the answer leads to the next.
    pub current_task: Option<String>,
    /// What to say of an argument that has no effect.
    pub notice: Option<String>,
}

pub struct Add {
    pub origin: Origin,
    /// As YYYY-MM-DD.
    pub date: Option<String>,
    /// Replace an earlier version of the document.
    pub force: bool,
}

/// Where a document comes from.
pub enum Origin {
    Pasted {
        title: String,
        text: String,
    },
    Url {
        address: String,
        title: Option<String>,
    },
    /// A file that the caller sent.
    Bytes {
        name: String,
        bytes: Vec<u8>,
    },
    /// A file or a folder.
    Path(String),
}

pub struct Remember {
    /// One line of markdown.
    pub fact: String,
    /// As the writer typed them.
    pub cite: Vec<String>,
    pub page: Option<String>,
    /// Save it even if another statement seems to say the same.
    pub force: bool,
}

pub struct Write {
    /// A page's name, with `#section` if wanted.
    pub page: String,
    pub operation: Operation,
    /// The revision that the writer read.
    pub base: Option<String>,
    /// The id of the task that the writer was handed.
    pub task: Option<String>,
    /// For a new page whose content has no title.
    pub title: Option<String>,
    /// Create the page even if another covers most of it.
    pub force: bool,
    /// The model that wrote the text, to be named in the page's frontmatter.
    pub author: Option<String>,
}

pub enum Operation {
    Replace(Content),
    Append(Content),
    /// An edit of the page's statement of that index.
    Restate {
        index: usize,
        new: String,
    },
    Edit {
        old: String,
        new: String,
    },
    Confirm {
        /// Words of the one statement to confirm. `None` confirms all that need it.
        quote: Option<String>,
    },
    Supersede(Supersede),
    Note(Note),
}

pub struct Supersede {
    /// Words of the statement that becomes history.
    pub old: String,
    /// What holds now; may be empty.
    pub new: String,
    /// The document or page that overrules it.
    pub by: Option<String>,
    /// When it was overruled, as YYYY-MM-DD.
    pub date: Option<String>,
}

/// What `remember` does to a page.
pub struct Note {
    /// Spans of the page's text, each with what takes its place.
    pub edits: Vec<(Span, String)>,
    pub addition: Content,
}

/// Markdown from a writer, cleaned and parsed.
pub struct Content {
    pub frontmatter: Frontmatter,
    /// The frontmatter as it was written, with its fences.
    pub frontmatter_text: String,
    pub body: Box<Page>,
}

impl Command {
    /// The workspace is consulted only if `action` is left out.
    pub fn parse(workspace: &Workspace, arguments: &Ingest, call: &Call) -> Result<Self> {
        mounts::ensure_none_is_written(workspace, arguments)?;
        let action = match arguments.action {
            Some(action) => action,
            None => workspace.with(call.progress, |snapshot| {
                implied_action(snapshot, arguments)
            })?,
        };
        let page = || required(&arguments.page, "page", "the page's name");
        let content = arguments.content.as_deref();
        let old = arguments.old.as_deref();
        ensure!(
            arguments.cite.is_empty() || action == Action::Remember,
            "`cite` goes only with `remember`: in other content, cite with a footnote such as [^1]: path#Symbol"
        );
        ensure!(
            arguments.changes.is_empty() || action == Action::Batch,
            "`changes` goes only with the action `batch`"
        );
        Ok(match action {
            Action::Batch => Self::Batch(Batch::parse(workspace, arguments, call)?),
            Action::Remember => Self::Remember(Remember::parse(arguments)?),
            Action::Sync => Self::Sync {
                scope: arguments.source.clone(),
            },
            Action::Add => Self::Add(Add::parse(arguments)?),
            Action::Task => Self::Task {
                name: arguments.task.clone().or_else(|| arguments.source.clone()),
                cursor: arguments.cursor.clone(),
            },
            Action::Write => Self::write(arguments, || {
                Operation::replace(content.unwrap_or_default())
            })?,
            Action::Append => {
                Self::write(arguments, || Operation::append(content.unwrap_or_default()))?
            }
            Action::Edit if EditShown::is_meant(arguments) => {
                Self::EditShown(EditShown::parse(arguments)?)
            }
            Action::Edit => Self::write(arguments, || {
                // Empty content is allowed here: it removes the passage.
                let new = content.with_context(|| missing("content", CONTENT_PURPOSE))?;
                Operation::edit(old.unwrap_or_default(), new)
            })?,
            Action::Confirm => match (&arguments.task, &arguments.page, old) {
                (Some(task), None, None) => Self::ConfirmShown { task: task.clone() },
                _ => Self::write(arguments, || Operation::confirm(old))?,
            },
            Action::Supersede => Self::write(arguments, || {
                let purpose = "words of the statement that no longer holds";
                Ok(Operation::Supersede(Supersede {
                    old: authoring::cleaned(&required(&arguments.old, "old", purpose)?)?,
                    new: authoring::cleaned(content.unwrap_or_default())?,
                    by: arguments.source.clone().or_else(|| arguments.to.clone()),
                    date: date::given(arguments)?,
                }))
            })?,
            Action::Finish => Self::Finish {
                task: required(&arguments.task, "task", "the id of the task to end")?,
                reason: content.unwrap_or_default().to_owned(),
            },
            Action::Move => Self::Move {
                page: page()?,
                to: required(&arguments.to, "to", "the page's new name")?,
            },
            Action::Merge => Self::Merge {
                page: page()?,
                into: required(&arguments.to, "to", "the page to merge it into")?,
            },
            Action::Delete => Self::Delete {
                page: page()?,
                force: arguments.force,
            },
            Action::Accept => Self::Accept {
                draft: required(&arguments.page, "page", DRAFT_PURPOSE)?,
                base: arguments.base.clone(),
            },
            Action::Reject => Self::Reject {
                draft: required(&arguments.page, "page", DRAFT_PURPOSE)?,
                reason: content.unwrap_or_default().to_owned(),
            },
            Action::Fix => Self::Fix,
            Action::Undo => Self::Undo,
            // It runs above `ops`, and makes calls of the other actions.
            Action::Generate => bail!("this action plans no change"),
        })
    }

    /// Has each page that it writes name `model` as its author.
    pub fn set_author(&mut self, model: &str) {
        match self {
            Self::Write(write) => write.author = Some(model.to_owned()),
            Self::Batch(batch) => batch.set_author(model),
            _ => {}
        }
    }

    fn write(arguments: &Ingest, operation: impl FnOnce() -> Result<Operation>) -> Result<Self> {
        Ok(Self::Write(Box::new(Write::parse(arguments, operation)?)))
    }
}

impl Write {
    /// `operation` is a closure so that a missing page is reported before missing content.
    pub fn parse(
        arguments: &Ingest,
        operation: impl FnOnce() -> Result<Operation>,
    ) -> Result<Self> {
        Ok(Self {
            page: required(
                &arguments.page,
                "page",
                "the page's name, such as concepts/retries",
            )?,
            operation: operation()?,
            base: arguments.base.clone(),
            task: arguments.task.clone(),
            title: arguments.title.clone(),
            force: arguments.force,
            author: None,
        })
    }
}

impl From<&Ingest> for Options {
    fn from(arguments: &Ingest) -> Self {
        Self {
            dry_run: arguments.dry_run,
            budget: arguments.budget.unwrap_or(BUDGET),
            current_task: std::iter::once(arguments)
                .chain(&arguments.changes)
                .find_map(|change| change.task.clone()),
            notice: date::unused(arguments),
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dry_run: false,
            budget: BUDGET,
            current_task: None,
            notice: None,
        }
    }
}

impl Add {
    fn parse(arguments: &Ingest) -> Result<Self> {
        let date = date::given(arguments)?;
        let origin = match arguments.source.as_deref().map(str::trim) {
            Some(address) if address.starts_with(DATA_URL) => Origin::sent(address, arguments)?,
            Some(address) if is_url(address) => Origin::Url {
                address: address.to_owned(),
                title: arguments.title.clone(),
            },
            Some(path) => Origin::Path(path.to_owned()),
            None => Origin::pasted(arguments)?,
        };
        Ok(Self {
            origin,
            date,
            force: arguments.force,
        })
    }
}

impl Remember {
    fn parse(arguments: &Ingest) -> Result<Self> {
        ensure!(
            arguments.old.is_none(),
            "`remember` takes no `old`: to correct a statement, use `edit` with its `page`, `old` and `content`"
        );
        let fact = Fact::parse(&required(
            &arguments.content,
            "content",
            "the fact to remember",
        )?)?;
        // `source` is what a writer guesses who has not seen `cite`.
        let typed = arguments.cite.iter().chain(&arguments.source).cloned();
        Ok(Self {
            fact: fact.words,
            cite: typed.chain(fact.footnoted).collect(),
            page: arguments.page.clone(),
            force: arguments.force,
        })
    }
}

impl Origin {
    fn sent(address: &str, arguments: &Ingest) -> Result<Self> {
        const FORM: &str = "`source` cannot be decoded: send a file as data:;base64, followed by its bytes in base64";
        let (_, encoded) = address.split_once(";base64,").context(FORM)?;
        let encoded: String = encoded.split_whitespace().collect();
        Ok(Self::Bytes {
            name: required(
                &arguments.title,
                "title",
                "the file's name, such as plan.pdf",
            )?,
            bytes: STANDARD.decode(encoded).ok().context(FORM)?,
        })
    }

    fn pasted(arguments: &Ingest) -> Result<Self> {
        let purpose = "a file or URL, or else `content` and `title`";
        let text = required(&arguments.content, "source", purpose)?.replace("\r\n", "\n");
        let title = arguments
            .title
            .clone()
            .or_else(|| Page::parse(text.clone()).title());
        let title = required(&title, "title", "a title for the pasted text")?;
        Ok(Self::Pasted { title, text })
    }
}

impl Operation {
    pub fn replace(content: &str) -> Result<Self> {
        Ok(Self::Replace(Content::parse(content)?))
    }

    pub fn append(content: &str) -> Result<Self> {
        Ok(Self::Append(Content::parse(content)?))
    }

    pub fn edit(old: &str, new: &str) -> Result<Self> {
        let new = authoring::cleaned(new)?;
        ensure!(
            !old.trim().is_empty(),
            missing("old", "the passage to replace")
        );
        Ok(Self::Edit {
            old: authoring::cleaned(old)?,
            new,
        })
    }

    pub fn confirm(quote: Option<&str>) -> Result<Self> {
        Ok(Self::Confirm {
            quote: quote.map(authoring::cleaned).transpose()?,
        })
    }
}

impl Content {
    fn parse(content: &str) -> Result<Self> {
        ensure!(
            !content.trim().is_empty(),
            missing("content", CONTENT_PURPOSE)
        );
        Ok(Self::from_markdown(&authoring::cleaned(content)?))
    }

    /// For markdown that is clean already.
    pub fn from_markdown(content: &str) -> Self {
        let frontmatter = Frontmatter::parse(content);
        let (frontmatter_text, body) = content.split_at(frontmatter.span.end);
        Self {
            frontmatter,
            frontmatter_text: frontmatter_text.to_owned(),
            body: Box::new(Page::parse(body.to_owned())),
        }
    }
}

/// A call without an action means `batch` if it has changes, `remember` if it cites, `add` if it
/// brings a document, and otherwise `sync`.
fn implied_action(snapshot: &Snapshot, arguments: &Ingest) -> Result<Action> {
    if !arguments.changes.is_empty() {
        return Ok(Action::Batch);
    }
    if !arguments.cite.is_empty() {
        return Ok(Action::Remember);
    }
    let brings_document = match &arguments.source {
        Some(source) => is_url(source) || is_new_document(snapshot, source),
        None => {
            arguments.title.is_some() && arguments.content.is_some() && arguments.page.is_none()
        }
    };
    if brings_document {
        return Ok(Action::Add);
    }
    ensure!(
        arguments.content.is_none() && arguments.page.is_none(),
        "`action` is missing: to save a fact give `remember`, to save text `write` or `append`, and to take in a document `add`"
    );
    Ok(Action::Sync)
}

fn is_new_document(snapshot: &Snapshot, source: &str) -> bool {
    let Ok(path) = reference::path(snapshot, source) else {
        // Whatever lies outside the root can only be added.
        return true;
    };
    let layout = &snapshot.project.layout;
    let is_in_wiki_folder = !layout.wiki.is_root() && path.is_within(&layout.wiki);
    document::has_document_name(&path) && !layout.is_document(&path) && !is_in_wiki_folder
}

fn is_url(source: &str) -> bool {
    (source.starts_with(DATA_URL) || source.contains("://")) && !source.starts_with("file://")
}

fn required(value: &Option<String>, name: &str, purpose: &str) -> Result<String> {
    match value {
        Some(text) if !text.trim().is_empty() => Ok(text.clone()),
        _ => bail!(missing(name, purpose)),
    }
}

fn missing(name: &str, purpose: &str) -> String {
    format!("`{name}` is missing: give {purpose}")
}
