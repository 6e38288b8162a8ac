//! A message that Outlook saved (`.msg`): a compound file with a stream for each property.

use std::io::{Cursor, Read};

use anyhow::{Context, Result};
use cfb::CompoundFile;
use jiff::Timestamp;

use super::{Mail, person};
use crate::base::{dates, encoding};
use crate::document::{Draft, Input, html};

/// Holds the properties of a fixed size, 16 bytes each.
const PROPERTIES: &str = "__properties_version1.0";
/// An attached message is a folder of this name.
const ATTACHED_MESSAGE: &str = "__substg1.0_3701000D";
const MAX_NESTING: usize = 3;
const SECONDS_FROM_1601_TO_1970: i64 = 11_644_473_600;

// The ids of properties, from Microsoft's [MS-OXPROPS].
const SUBJECT: &str = "0037";
const SENDER_NAME: &str = "0C1A";
const SENDER_ADDRESSES: [&str; 2] = ["5D01", "0C1F"];
const TO: &str = "0E04";
const CC: &str = "0E03";
const HEADERS: &str = "007D";
const BODY: &str = "1000";
const HTML_BODY: &str = "1013";
const FILE_NAMES: [&str; 3] = ["3707", "3704", "3001"];
const FILE_BYTES: &str = "3701";
/// The times of sending and of delivery, with their type.
const TIMES: [u32; 2] = [0x0039_0040, 0x0E06_0040];

struct Reader<'a>(CompoundFile<Cursor<&'a [u8]>>);

pub fn has_signature(bytes: &[u8], _extension: &str) -> bool {
    bytes.starts_with(b"\xd0\xcf\x11\xe0")
        && CompoundFile::open(Cursor::new(bytes)).is_ok_and(|file| file.is_stream(PROPERTIES))
}

pub fn read(input: &Input) -> Result<Draft> {
    let file =
        CompoundFile::open(Cursor::new(input.bytes)).context("it is broken: save it again")?;
    let mail = Reader(file).mail("", 0);
    let has_body = !mail.body.trim().is_empty();
    let mut draft = mail.into_draft(input);
    if !has_body {
        draft.warn("it has no body in plain text or HTML: if it shows one, save it as .eml");
    }
    Ok(draft)
}

impl Reader<'_> {
    /// The message in `folder`, which lies within `depth` others.
    fn mail(&mut self, folder: &str, depth: usize) -> Mail {
        let addresses = SENDER_ADDRESSES.map(|id| self.text(folder, id));
        let address = addresses.iter().find(|address| address.contains('@'));
        let mut body = self.text(folder, BODY);
        if body.trim().is_empty() {
            body = html::fragment_to_markdown(&self.text(folder, HTML_BODY)).unwrap_or_default();
        }
        let mut mail = Mail {
            subject: self.text(folder, SUBJECT),
            from: person(
                &self.text(folder, SENDER_NAME),
                address.map_or("", String::as_str),
            ),
            to: self.text(folder, TO),
            cc: self.text(folder, CC),
            day: self.day(folder),
            body,
            attachments: Vec::new(),
        };
        let entries = self
            .0
            .read_storage(format!("{folder}/"))
            .into_iter()
            .flatten();
        let mut names: Vec<String> = entries.map(|entry| entry.name().to_owned()).collect();
        names.retain(|name| name.starts_with("__attach_"));
        for name in names {
            self.attach(&mut mail, &format!("{folder}/{name}"), depth);
        }
        mail
    }

    fn attach(&mut self, mail: &mut Mail, folder: &str, depth: usize) {
        let inner = format!("{folder}/{ATTACHED_MESSAGE}");
        if self.0.is_storage(&inner) && depth < MAX_NESTING {
            let inner = self.mail(&inner, depth + 1);
            let day = inner.day.unwrap_or_default();
            mail.body += &format!(
                "\n\n## {}\n\nFrom {} {day}\n\n{}",
                inner.subject, inner.from, inner.body
            );
            mail.attachments.extend(inner.attachments);
            return;
        }
        let mut names = FILE_NAMES.map(|id| self.text(folder, id)).into_iter();
        let name = names.find(|name| !name.is_empty());
        let bytes = self.stream(&format!("{folder}/__substg1.0_{FILE_BYTES}0102"));
        let name = name.unwrap_or_else(|| "attachment".to_owned());
        mail.attachments.push((name, bytes.unwrap_or_default()));
    }

    /// The sender's day if the headers are kept, and else the day in UTC.
    fn day(&mut self, folder: &str) -> Option<String> {
        let headers = self.text(folder, HEADERS);
        let header = headers.lines().find(|line| line.starts_with("Date:"));
        if let Some(written) = header.and_then(dates::first) {
            return Some(written.day);
        }
        let properties = self.stream(&format!("{folder}/{PROPERTIES}"))?;
        // They are counted from the end, since what stands before them differs in length.
        let ticks = TIMES.iter().find_map(|tag| {
            let mut entries = properties.rchunks_exact(16);
            let entry = entries.find(|entry| entry.starts_with(&tag.to_le_bytes()))?;
            Some(i64::from_le_bytes(entry[8..].try_into().ok()?))
        })?;
        let time = Timestamp::from_second(ticks / 10_000_000 - SECONDS_FROM_1601_TO_1970).ok()?;
        Some(dates::first(&time.to_string())?.day)
    }

    /// A property in UTF-16, in some code page, or as bytes. Empty if there is none.
    fn text(&mut self, folder: &str, id: &str) -> String {
        let path = format!("{folder}/__substg1.0_{id}");
        if let Some(bytes) = self.stream(&format!("{path}001F")) {
            return encoding::utf16(&bytes).replace('\0', "");
        }
        let narrow = self.stream(&format!("{path}001E"));
        let mut bytes = narrow
            .or_else(|| self.stream(&format!("{path}0102")))
            .unwrap_or_default();
        bytes.retain(|byte| *byte != 0);
        encoding::decode(&bytes).unwrap_or_default()
    }

    fn stream(&mut self, path: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0
            .open_stream(path)
            .ok()?
            .read_to_end(&mut bytes)
            .ok()?;
        Some(bytes)
    }
}
