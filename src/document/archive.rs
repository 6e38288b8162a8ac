//! ZIP archives, among them what Slack and Notion export.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{Cursor, Read};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use rustc_hash::FxHashSet;
use zip::ZipArchive;

use super::{Draft, Input, has_document_name, office, slack};
use crate::base::text::{count, list, pattern};
use crate::base::{RelPath, limits};

/// What Notion appends to the name of each page, and so to each link.
static NOTION_ID: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?: |%20)[0-9a-f]{32}(?:_all)?([./])"));

/// A file of an archive.
pub struct Member {
    pub name: RelPath,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Unpacked {
    pub documents: Vec<Member>,
    /// The names of the files that are no documents.
    pub others: Vec<RelPath>,
}

/// What one file may still expand to, through all that it holds.
pub struct Allowance {
    bytes: Cell<u64>,
    files: Cell<usize>,
}

impl Default for Allowance {
    fn default() -> Self {
        Self {
            bytes: Cell::new(limits::UNPACKED_BYTES),
            files: Cell::new(limits::UNPACKED_FILES),
        }
    }
}

impl Allowance {
    fn spend(&self, bytes: u64) -> Result<()> {
        let left = self
            .bytes
            .get()
            .checked_sub(bytes)
            .zip(self.files.get().checked_sub(1));
        let Some((bytes, files)) = left else {
            bail!(
                "it unpacks to over the limit of {} files or {} MiB: add a part at a time",
                limits::UNPACKED_FILES,
                limits::UNPACKED_BYTES >> 20
            );
        };
        self.bytes.set(bytes);
        self.files.set(files);
        Ok(())
    }
}

/// As far as can be told with no parser.
pub fn may_be_one(bytes: &[u8], extension: &str) -> bool {
    bytes.starts_with(b"PK\x03\x04") && office::named_format(extension).is_none()
}

/// Office files are zipped too.
pub(super) fn has_signature(bytes: &[u8], extension: &str) -> bool {
    may_be_one(bytes, extension) && office::detect_format(bytes, extension).is_none()
}

/// An archive that lies among the documents is one document, with a place for each of its files.
pub(super) fn read(input: &Input) -> Result<Draft> {
    let mut unpacked = Unpacked::default();
    unpacked.add(input.bytes, &RelPath::root(), input.depth, input.allowance)?;
    let Unpacked { documents, others } = unpacked.tidied();
    ensure!(
        !documents.is_empty(),
        "it is an archive with no document in it"
    );
    let mut draft = Draft {
        title: Some(format!("Archive of {}", count(documents.len(), "document"))),
        ..Draft::default()
    };
    for Member { name, bytes } in &documents {
        draft.attach(name.as_str(), input.read_inner(name.as_str(), bytes));
    }
    if !others.is_empty() {
        draft.warn(&format!("not documents, so not read: {}", list(others, 5)));
    }
    Ok(draft)
}

/// The files of an archive and of the archives in it. `None` if it is no archive.
pub fn unpack(bytes: &[u8], extension: &str) -> Result<Option<Unpacked>> {
    if !has_signature(bytes, extension) {
        return Ok(None);
    }
    let mut unpacked = Unpacked::default();
    unpacked.add(bytes, &RelPath::root(), 0, &Allowance::default())?;
    Ok(Some(unpacked.tidied()))
}

impl Unpacked {
    fn add(
        &mut self,
        bytes: &[u8],
        folder: &RelPath,
        depth: usize,
        allowance: &Allowance,
    ) -> Result<()> {
        ensure!(
            depth < limits::NESTING,
            "it has archives within archives, over the limit of {}: unpack it",
            limits::NESTING
        );
        let mut archive =
            ZipArchive::new(Cursor::new(bytes)).context("it is a broken archive: make it again")?;
        // The sizes are checked first, so that too much is refused before anything is unpacked.
        let mut wanted = Vec::new();
        for index in 0..archive.len() {
            let file = archive.by_index_raw(index)?;
            if !file.is_file() {
                continue;
            }
            let Some(name) = visible_name(file.name(), folder) else {
                continue;
            };
            ensure!(
                !file.encrypted(),
                "it is locked with a password (encrypted): unpack it"
            );
            if has_document_name(&name) || name.name() == slack::USERS {
                allowance.spend(file.size())?;
                wanted.push((index, name, file.size()));
            } else {
                allowance.spend(0)?;
                self.others.push(name);
            }
        }
        for (index, name, size) in wanted {
            let mut bytes = Vec::with_capacity(size as usize);
            let failure =
                || format!("{name} in it cannot be unpacked: unpack it with another program");
            let file = archive.by_index(index).with_context(failure)?;
            // The checksum is compared only by a read that reaches the end.
            file.take(size + 1)
                .read_to_end(&mut bytes)
                .with_context(failure)?;
            ensure!(bytes.len() as u64 == size, failure());
            if has_signature(&bytes, &name.extension().to_ascii_lowercase()) {
                // Notion wraps a large export in parts, whose names say nothing.
                let is_wrapper = name.stem().contains("-Part-");
                let inner = if is_wrapper {
                    name.folder()
                } else {
                    name.folder().child(name.stem())
                };
                self.add(&bytes, &inner, depth + 1, allowance)?;
            } else {
                self.documents.push(Member { name, bytes });
            }
        }
        Ok(())
    }

    /// With Slack's days made into pages, and without Notion's ids.
    pub fn tidied(mut self) -> Self {
        slack::convert_export(&mut self);
        // Notion exports a table twice: as it was shown, and with `_all` its rows.
        let names: FxHashSet<String> = self
            .documents
            .iter()
            .map(|it| it.name.to_string())
            .collect();
        self.documents.retain(|member| {
            let stem = member.name.as_str().strip_suffix(".csv");
            let is_notions = NOTION_ID.is_match(member.name.as_str());
            !is_notions || stem.is_none_or(|stem| !names.contains(&format!("{stem}_all.csv")))
        });
        for member in &mut self.documents {
            let Cow::Owned(name) = NOTION_ID.replace_all(member.name.as_str(), "$1") else {
                continue;
            };
            member.name = RelPath::root().child(&name);
            if let ("md", Ok(text)) = (member.name.extension(), std::str::from_utf8(&member.bytes))
            {
                member.bytes = NOTION_ID.replace_all(text, "$1").into_owned().into_bytes();
            }
        }
        self.documents.sort_by(|a, b| a.name.cmp(&b.name));
        self
    }
}

/// `None` for what systems add, such as `.DS_Store` and `__MACOSX/`. A name cannot leave `folder`.
fn visible_name(stored: &str, folder: &RelPath) -> Option<RelPath> {
    let mut name = folder.clone();
    for part in stored.split(['/', '\\']) {
        match part {
            "" | "." | ".." => {}
            _ if part.starts_with('.') || part == "__MACOSX" => return None,
            _ => name = name.child(part),
        }
    }
    (name != *folder).then_some(name)
}
