//! Reads, fetches and converts what `ingest add` is given.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::command::{Add, Origin};
use crate::base::{RelPath, encoding, secrets};
use crate::document::{self, Document};
use crate::model::{LeftOut, Project};
use crate::ops::{Call, Caller, PathReason, today};
use crate::page::{frontmatter, markup};
use crate::snapshot::Workspace;
use crate::source::{documents, incoming, web};

/// The files to keep, and those that were refused.
#[derive(Default)]
pub struct Incoming {
    pub files: Vec<File>,
    pub failed: Vec<PathReason>,
}

pub struct File {
    /// Relative to the folder of documents.
    pub name: RelPath,
    pub bytes: Vec<u8>,
    /// `None` for a recording, which has no text until it is transcribed.
    pub document: Option<Document>,
}

/// How a file on the disk stands to the project.
#[derive(Clone, Copy, PartialEq)]
enum Membership {
    /// The project lists it, so the tools would show it anyway.
    Listed,
    Ignored,
    OutsideRoot,
}

pub fn sources(workspace: &Workspace, request: &Add, call: &Call) -> Result<Incoming> {
    let date = request.date.as_deref();
    let file = match &request.origin {
        Origin::Path(path) => return read_from_disk(workspace, path, date, call),
        Origin::Url { address, title } => fetch(address, title.as_deref(), date, call.caller)?,
        Origin::Pasted { title, text } => {
            let created = today();
            let fields = [
                ("source", Some("pasted")),
                ("date", date),
                ("created", Some(created.as_str())),
            ];
            File::markdown(title, &fields, text)?
        }
    };
    Ok(Incoming {
        files: vec![file],
        failed: Vec::new(),
    })
}

fn read_from_disk(
    workspace: &Workspace,
    typed: &str,
    date: Option<&str>,
    call: &Call,
) -> Result<Incoming> {
    let (root, _) = workspace.locate()?;
    let file_or_folder = incoming::locate(&root, typed)?;
    let found = incoming::files(&file_or_folder)?;
    let memberships: Vec<Membership> = workspace.with(call.progress, |snapshot| {
        Ok(found
            .iter()
            .map(|(path, _)| membership(&snapshot.project, &root, path))
            .collect())
    })?;

    let is_chat = call.caller == Caller::Chat;
    let read = |path: &Path, name: &RelPath, membership: Membership| {
        ensure!(
            !(is_chat && membership == Membership::Ignored),
            "it is ignored, so it is not taken from a chat: the user can copy it into raw/"
        );
        let is_restricted = is_chat && membership != Membership::Listed;
        File::new(
            with_date_prefix(name, date),
            incoming::read(path, name, &root, is_restricted)?,
        )
    };
    let mut gathered = Incoming::default();
    for ((path, name), membership) in found.iter().zip(memberships) {
        match read(path, name, membership) {
            Ok(file) => gathered.files.push(file),
            Err(error) => gathered.failed.push(PathReason {
                path: name.to_string(),
                reason: format!("{error:#}"),
            }),
        }
    }
    // A folder is added as far as it can be, but a single file that fails is an error.
    if let [failure] = gathered.failed.as_slice()
        && !file_or_folder.is_dir()
    {
        bail!("{} was not added: {}", failure.path, failure.reason);
    }
    Ok(gathered)
}

fn membership(project: &Project, root: &Path, path: &Path) -> Membership {
    let Some(path) = path
        .strip_prefix(root)
        .ok()
        .and_then(RelPath::from_relative)
    else {
        return Membership::OutsideRoot;
    };
    let is_listed = project.sources.contains_key(&path)
        || project.pages.contains_key(&path)
        || (project.left_out.contains_key(&path) && document::has_document_name(&path));
    if is_listed {
        Membership::Listed
    } else {
        Membership::Ignored
    }
}

/// The file is kept byte for byte, so its name is the only place for its date.
fn with_date_prefix(name: &RelPath, date: Option<&str>) -> RelPath {
    match date {
        Some(date) if !name.name().contains(date) => {
            name.folder().child(&format!("{date}-{}", name.name()))
        }
        _ => name.clone(),
    }
}

/// A binary file is kept as it came. Text is kept as markdown that names its address.
fn fetch(address: &str, title: Option<&str>, date: Option<&str>, caller: Caller) -> Result<File> {
    let allows_private = caller != Caller::Chat
        || std::env::var(web::ALLOW_PRIVATE)
            .is_ok_and(|value| matches!(value.as_str(), "1" | "true"));
    let response = web::fetch(address, |ip| allows_private || web::is_public(ip))?;

    let last_segment = response
        .url
        .path_segments()
        .and_then(|mut segments| segments.rfind(|segment| !segment.is_empty()))
        .or(response.url.host_str())
        .unwrap_or("page");
    let decoded = percent_encoding::percent_decode_str(last_segment).decode_utf8_lossy();
    let name = RelPath::root().child(&decoded.replace('/', "-"));

    let is_binary =
        encoding::decode(&response.bytes).is_none() || response.bytes.starts_with(b"%PDF");
    // The name chooses the converter, and a web page's address seldom ends in `.html`.
    let name_to_convert = if response.is_html && !is_binary {
        RelPath::root().child("page.html")
    } else {
        name.clone()
    };
    let file = File::new(name_to_convert, response.bytes).context("it was not added")?;
    let document = match &file.document {
        Some(document) if !is_binary => document,
        _ => return Ok(file),
    };
    let title = title.or(document.title.as_deref()).unwrap_or(name.stem());
    let fetched = today();
    let fields = [
        ("source", Some(response.url.as_str())),
        ("date", date.or(document.date.as_deref())),
        ("fetched", Some(fetched.as_str())),
    ];
    File::markdown(title, &fields, &document.markdown)
}

impl File {
    fn new(name: RelPath, bytes: Vec<u8>) -> Result<Self> {
        let name = portable_path(&name);
        let document = match documents::read(&name, &bytes) {
            Ok(document) => Some(document),
            Err(LeftOut::Skipped(reason)) if reason == document::NEEDS_TRANSCRIPTION => None,
            Err(left_out) => bail!("{}", left_out.reason()),
        };
        Ok(Self {
            name,
            bytes,
            document,
        })
    }

    /// A markdown file named after its title, with the `fields` that have a value as frontmatter.
    fn markdown(title: &str, fields: &[(&str, Option<&str>)], body: &str) -> Result<Self> {
        let mut text = frontmatter::with_text(&format!("{}\n", body.trim_end()), "title", title);
        for (key, value) in fields {
            if let Some(value) = value {
                text = frontmatter::with_text(&text, key, value);
            }
        }
        let name = format!("{}.md", markup::portable_name(&secrets::mask(title)));
        Self::new(
            RelPath::root().child(&name),
            secrets::mask(&text).into_owned().into_bytes(),
        )
    }
}

/// `path` with no hidden part, and nothing that Windows or a citation cannot have in a name.
fn portable_path(path: &RelPath) -> RelPath {
    let mut portable = RelPath::root();
    for part in path.parts() {
        let mut part = part
            .trim_start_matches('.')
            .replace(|c: char| c.is_control() || "<>:\"\\|?*#".contains(c), "-");
        if markup::is_reserved_name(&part) {
            part.insert(0, '_');
        }
        portable = portable.child(&part);
    }
    portable
}
