//! Reads, fetches and converts what `ingest add` is given.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::command::{Add, Origin};
use crate::base::{RelPath, dates, encoding, secrets};
use crate::document::archive::{Member, Unpacked};
use crate::document::{self, slack};
use crate::model::{LeftOut, Project};
use crate::ops::{Call, Caller, PathReason, Resource, today};
use crate::page::{frontmatter, markup};
use crate::snapshot::Workspace;
use crate::source::documents::{self, ReadAhead};
use crate::source::{incoming, web};

/// The files to keep, and those that were refused.
#[derive(Default)]
pub struct Incoming {
    pub files: Vec<File>,
    pub failed: Vec<PathReason>,
    /// The files of a folder or an archive that are no documents.
    pub others: Vec<RelPath>,
    /// The date that the caller gave them all.
    pub date: Option<String>,
}

pub struct File {
    /// Relative to the folder of documents.
    pub name: RelPath,
    pub bytes: Vec<u8>,
    /// `None` for a recording, which has no text until it is transcribed.
    pub document: Option<ReadAhead>,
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
        Origin::Path(path) => {
            call.actor.ensure_may_use(Resource::Files)?;
            return read_from_disk(workspace, path, date, call);
        }
        Origin::Url { address, title } => {
            call.actor.ensure_may_use(Resource::Urls)?;
            fetch(address, title.as_deref(), date, call.caller)?
        }
        Origin::Bytes { name, bytes } => {
            let name = RelPath::root().child(name.rsplit(['/', '\\']).next().unwrap_or_default());
            incoming::ensure_document_name(&name)?;
            return take_sent(&name, bytes, date).with_context(|| format!("{name} was not added"));
        }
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
        ..Incoming::default()
    })
}

/// An archive is unpacked, as one on the disk is.
fn take_sent(name: &RelPath, bytes: &[u8], date: Option<&str>) -> Result<Incoming> {
    let mut gathered = Incoming::default();
    if let Some(unpacked) = documents::unpack(name, bytes)? {
        gathered.date = date.map(str::to_owned);
        let members = gathered.members_of(name, unpacked, true)?;
        gathered.convert(members);
        if let Some(failure) = gathered.failed.first()
            && gathered.files.is_empty()
        {
            bail!("{}: {}", failure.path, failure.reason);
        }
    } else {
        incoming::vet_content(bytes, true)?;
        let file = File::new(with_date_prefix(name, date), bytes.to_vec())?;
        gathered.files.push(file);
    }
    Ok(gathered)
}

fn read_from_disk(
    workspace: &Workspace,
    typed: &str,
    date: Option<&str>,
    call: &Call,
) -> Result<Incoming> {
    let (root, _) = workspace.locate()?;
    let file_or_folder = incoming::locate(&root, typed)?;
    let listing = incoming::files(&file_or_folder)?;
    let found = &listing.documents;
    let paths = found.iter().map(|(path, _)| path);
    // To open a large project takes longer than to add a document.
    let memberships: Vec<Membership> = if paths
        .clone()
        .any(|it| RelPath::from_full(it, &root).is_some())
    {
        workspace.with(call.progress, |snapshot| {
            Ok(paths
                .map(|path| membership(&snapshot.project, &root, path))
                .collect())
        })?
    } else {
        paths.map(|_| Membership::OutsideRoot).collect()
    };

    let is_chat = call.caller == Caller::Chat;
    let mut gathered = Incoming {
        date: date.map(str::to_owned),
        ..Incoming::default()
    };
    let mut loose = Unpacked::default();
    let mut members = Vec::new();
    for ((path, name), membership) in found.iter().zip(memberships) {
        let is_restricted = is_chat && membership != Membership::Listed;
        let mut take = || {
            ensure!(
                !(is_chat && membership == Membership::Ignored),
                "it is ignored, so it is not taken from a chat: the user can copy it into raw/"
            );
            let bytes = incoming::read(path, name, &root, is_restricted)?;
            if let Some(unpacked) = documents::unpack(name, &bytes)? {
                members.extend(gathered.members_of(name, unpacked, is_chat)?);
            } else {
                loose.documents.push(Member {
                    name: name.clone(),
                    bytes,
                });
            }
            Ok(())
        };
        if let Err(error) = take() {
            gathered.fail(name, &error);
        }
    }
    if file_or_folder.is_dir() {
        let is_slack_export = found.iter().any(|(_, name)| slack::is_day_file(name));
        for (path, name) in listing.others {
            // Only the names of people are taken from it.
            if is_slack_export
                && name.name() == slack::USERS
                && let Ok(bytes) = incoming::read(&path, &name, &root, false)
            {
                loose.documents.push(Member { name, bytes });
            } else {
                loose.others.push(name);
            }
        }
        loose = loose.tidied();
    }
    gathered.others.extend(loose.others);
    members.extend(loose.documents);
    gathered.convert(members);

    // A folder is added as far as it can be, but a single file that fails is an error.
    if let [failure] = gathered.failed.as_slice()
        && gathered.files.is_empty()
        && !file_or_folder.is_dir()
    {
        bail!("{} was not added: {}", failure.path, failure.reason);
    }
    Ok(gathered)
}

impl Incoming {
    fn fail(&mut self, name: &RelPath, error: &anyhow::Error) {
        self.failed.push(PathReason {
            path: name.to_string(),
            reason: format!("{error:#}"),
        });
    }

    /// The documents of an archive, in a folder of its name.
    fn members_of(
        &mut self,
        name: &RelPath,
        unpacked: Unpacked,
        is_restricted: bool,
    ) -> Result<Vec<Member>> {
        let Unpacked { documents, others } = unpacked;
        ensure!(
            !documents.is_empty(),
            "it is an archive with no document in it"
        );
        let folder = name.folder().child(name.stem());
        // Zipping a folder puts its name inside the archive as well.
        let is_inside = |member: &Member| member.name.parts().next() == Some(name.stem());
        let folder = if documents.iter().all(is_inside) {
            name.folder()
        } else {
            folder
        };
        self.others
            .extend(others.iter().map(|other| folder.child(other.as_str())));
        let mut members = Vec::new();
        for Member { name, bytes } in documents {
            let name = folder.child(name.as_str());
            let vetted = incoming::vet_name(&name, is_restricted);
            match vetted.and_then(|()| incoming::vet_content(&bytes, is_restricted)) {
                Ok(()) => members.push(Member { name, bytes }),
                Err(error) => self.fail(&name, &error),
            }
        }
        Ok(members)
    }

    fn convert(&mut self, members: Vec<Member>) {
        let date = self.date.as_deref();
        let convert = |Member { name, bytes }: Member| {
            let file = File::new(with_date_prefix(&name, date), bytes);
            (name, file)
        };
        let converted: Vec<_> = members.into_par_iter().map(convert).collect();
        for (name, file) in converted {
            match file {
                Ok(file) => self.files.push(file),
                Err(error) => self.fail(&name, &error),
            }
        }
    }
}

fn membership(project: &Project, root: &Path, path: &Path) -> Membership {
    let Some(path) = RelPath::from_full(path, root) else {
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
pub fn with_date_prefix(path: &RelPath, date: Option<&str>) -> RelPath {
    let Some(date) = date else {
        return path.clone();
    };
    let mut name = path.name();
    if let Some(written) = dates::first(name) {
        if written.day == date && written.swapped.is_none() {
            return path.clone();
        }
        // An earlier prefix gives way.
        name = name
            .strip_prefix(&format!("{}-", written.day))
            .unwrap_or(name);
    }
    path.folder().child(&format!("{date}-{name}"))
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
        let document = match ReadAhead::new(&name, &bytes) {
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
