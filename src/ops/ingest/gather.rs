//! Reads, fetches and converts what `ingest add` is given.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::required;
use crate::base::{RelPath, secrets};
use crate::document::{self, Document};
use crate::model::LeftOut;
use crate::ops::{Call, Caller, Ingest, PathReason, today};
use crate::page::{Page, frontmatter, markup};
use crate::snapshot::Workspace;
use crate::source::{documents, incoming, web};

/// What is to be kept, and what was refused.
#[derive(Default)]
pub struct Incoming {
    pub files: Vec<File>,
    pub failed: Vec<PathReason>,
}

pub struct File {
    /// Below the folder of documents.
    pub name: RelPath,
    pub bytes: Vec<u8>,
    /// A recording has none yet.
    pub document: Option<Document>,
}

pub fn is_url(source: &str) -> bool {
    source.contains("://") && !source.starts_with("file://")
}

pub fn sources(workspace: &Workspace, request: &Ingest, call: &Call) -> Result<Incoming> {
    let date = request
        .date
        .as_ref()
        .map(|date| {
            document::date_in(date)
                .with_context(|| format!("`date` is `{date}`: write it as YYYY-MM-DD"))
        })
        .transpose()?;
    let is_chat = call.caller == Caller::Chat;
    let files = match request.source.as_deref().map(str::trim) {
        None => vec![pasted(request, date)],
        Some(address) if is_url(address) => vec![fetched(address, request, date, is_chat)],
        Some(typed) => {
            let root = workspace.locate()?.0;
            let place = incoming::locate(&root, typed)?;
            let listed = incoming::files(&place)?;
            let inside = |path: &std::path::Path| {
                path.strip_prefix(&root)
                    .ok()
                    .and_then(RelPath::from_relative)
            };
            let is_served = workspace.with(call.progress, |now| {
                let is_known = |it: RelPath| {
                    now.project.sources.contains_key(&it)
                        || now.project.pages.contains_key(&it)
                        || now.project.left_out.contains_key(&it)
                            && document::has_document_name(&it)
                };
                Ok(listed
                    .iter()
                    .map(|(path, _)| inside(path).is_some_and(is_known))
                    .collect::<Vec<_>>())
            })?;
            let read = |((path, name), is_served): ((std::path::PathBuf, RelPath), bool)| {
                let kept = || {
                    ensure!(
                        is_served || !is_chat || inside(&path).is_none(),
                        "it is ignored, so it is not taken from a chat: the user can copy it into raw/"
                    );
                    let prefix = date
                        .as_ref()
                        .filter(|date| !name.name().contains(*date))
                        .map(|date| format!("{date}-"))
                        .unwrap_or_default();
                    File::new(
                        name.folder().child(&format!("{prefix}{}", name.name())),
                        incoming::read(&path, &name, &root, is_chat && !is_served)?,
                    )
                };
                kept().map_err(|error| (name.to_string(), error))
            };
            let (files, failed): (Vec<_>, Vec<_>) = listed
                .into_iter()
                .zip(is_served)
                .map(read)
                .partition(Result::is_ok);
            let failed: Vec<PathReason> = failed
                .into_iter()
                .filter_map(Result::err)
                .map(|(path, error)| PathReason {
                    path,
                    reason: format!("{error:#}"),
                })
                .collect();
            if let ([only], false) = (&failed[..], place.is_dir()) {
                bail!("{} was not added: {}", only.path, only.reason);
            }
            return Ok(Incoming {
                files: files.into_iter().flatten().collect(),
                failed,
            });
        }
    };
    Ok(Incoming {
        files: files.into_iter().collect::<Result<_>>()?,
        failed: Vec::new(),
    })
}

impl File {
    fn new(name: RelPath, bytes: Vec<u8>) -> Result<Self> {
        let portable = |part: &str| {
            let part = part
                .trim_start_matches('.')
                .replace(|c: char| c.is_control() || "<>:\"\\|?*#".contains(c), "-");
            if markup::is_reserved_name(&part) {
                format!("_{part}")
            } else {
                part
            }
        };
        let name = name
            .parts()
            .fold(RelPath::root(), |path, part| path.child(&portable(part)));
        match documents::read(&name, &bytes) {
            Err(LeftOut::Skipped(reason)) if reason == document::NEEDS_TRANSCRIPTION => Ok(Self {
                name,
                bytes,
                document: None,
            }),
            read => Ok(Self {
                document: Some(read.map_err(|why| anyhow!("{}", why.reason()))?),
                name,
                bytes,
            }),
        }
    }

    /// Text of our own making, which says where it came from.
    fn note(title: &str, fields: &[(&str, Option<String>)], text: &str) -> Result<Self> {
        let fields = fields
            .iter()
            .filter_map(|(key, value)| Some((*key, value.as_deref()?)));
        let text = [("title", title)]
            .into_iter()
            .chain(fields)
            .fold(format!("{}\n", text.trim_end()), |text, (key, value)| {
                frontmatter::with_text(&text, key, value)
            });
        Self::new(
            RelPath::root().child(&format!(
                "{}.md",
                markup::portable_name(&secrets::mask(title))
            )),
            secrets::mask(&text).into_owned().into_bytes(),
        )
    }
}

fn pasted(request: &Ingest, date: Option<String>) -> Result<File> {
    let content = required(
        &request.content,
        "source",
        "a file or URL, or else `content` and `title`",
    )?
    .replace("\r\n", "\n");
    let title = request
        .title
        .clone()
        .or_else(|| Page::parse(content.clone()).title());
    File::note(
        required(&title, "title", "a title for the pasted text")?,
        &[
            ("source", Some("pasted".into())),
            ("date", date),
            ("created", Some(today())),
        ],
        &content,
    )
}

fn fetched(address: &str, request: &Ingest, date: Option<String>, is_chat: bool) -> Result<File> {
    let is_free = !is_chat
        || std::env::var(web::ALLOW_PRIVATE).is_ok_and(|it| matches!(it.as_str(), "1" | "true"));
    let page = web::fetch(address, |ip| is_free || web::is_public(ip))?;
    let last = page
        .url
        .path_segments()
        .and_then(|mut parts| parts.rfind(|part| !part.is_empty()))
        .or(page.url.host_str())
        .unwrap_or("page");
    let name = RelPath::root().child(
        &percent_encoding::percent_decode_str(last)
            .decode_utf8_lossy()
            .replace('/', "-"),
    );
    let is_binary =
        crate::base::encoding::decode(&page.bytes).is_none() || page.bytes.starts_with(b"%PDF");
    let file = File::new(
        if page.is_html && !is_binary {
            RelPath::root().child("page.html")
        } else {
            name.clone()
        },
        page.bytes,
    )
    .context("it was not added")?;
    let Some(document) = file.document.as_ref().filter(|_| !is_binary) else {
        return Ok(file);
    };
    let title = request
        .title
        .as_deref()
        .or(document.title.as_deref())
        .unwrap_or(name.stem());
    File::note(
        title,
        &[
            ("source", Some(page.url.into())),
            ("date", date.or(document.date.clone())),
            ("fetched", Some(today())),
        ],
        &document.markdown,
    )
}
