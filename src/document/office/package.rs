//! The parts of a zipped Office file, and the links between them.

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::xml;
use crate::base::RelPath;

const MAX_PART_BYTES: u64 = 128 << 20;

pub struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

/// What a part refers to.
pub struct Link {
    pub id: String,
    /// The end of its type's address, such as `comments`.
    pub kind: String,
    pub path: String,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Option<Self> {
        // An Office 97 file has a zipped theme somewhere within it.
        if !bytes.starts_with(b"PK") {
            return None;
        }
        ZipArchive::new(Cursor::new(bytes)).ok().map(Self)
    }

    pub fn paths(&self) -> Vec<String> {
        self.0.file_names().map(str::to_owned).collect()
    }

    /// Empty if there is no such part.
    pub fn bytes(&mut self, path: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        if let Ok(file) = self.0.by_name(path) {
            let _ = file.take(MAX_PART_BYTES).read_to_end(&mut bytes);
        }
        bytes
    }

    /// Empty if there is no such part, or it is not text.
    pub fn read(&mut self, path: &str) -> String {
        let text = String::from_utf8(self.bytes(path)).unwrap_or_default();
        text.trim_start_matches('\u{feff}').to_owned()
    }

    pub fn links(&mut self, path: &str) -> Vec<Link> {
        let part = RelPath::root().child(path);
        let folder = part.folder();
        let listing = self.read(&format!("{folder}/_rels/{}.rels", part.name()));
        let link = |element: xml::Element| {
            let target = element.attribute("Target")?;
            let path = match target.strip_prefix('/') {
                Some(from_root) => from_root.to_owned(),
                None => folder.join(&target)?.to_string(),
            };
            Some(Link {
                id: element.attribute("Id")?,
                kind: element.attribute("Type")?.rsplit('/').next()?.to_owned(),
                path,
            })
        };
        xml::elements(&listing, "Relationship")
            .filter_map(link)
            .collect()
    }

    /// The XML of each part of this kind that the part at `path` refers to.
    pub fn linked(&mut self, path: &str, kind: &str) -> Vec<String> {
        let links = self
            .links(path)
            .into_iter()
            .filter(|link| link.kind == kind);
        links.map(|link| self.read(&link.path)).collect()
    }

    /// The file with some of its parts replaced.
    pub fn with_parts(&mut self, replaced: &[(String, String)]) -> Option<Vec<u8>> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..self.0.len() {
            let file = self.0.by_index_raw(index).ok()?;
            match replaced.iter().find(|(path, _)| path == file.name()) {
                Some((path, text)) => {
                    let stored =
                        SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
                    writer.start_file(path.as_str(), stored).ok()?;
                    writer.write_all(text.as_bytes()).ok()?;
                }
                None => writer.raw_copy_file(file).ok()?,
            }
        }
        Some(writer.finish().ok()?.into_inner())
    }
}
