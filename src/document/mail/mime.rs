//! Mail as it is sent (`.eml`), and mailboxes (`.mbox`).

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use mail_parser::mailbox::mbox::MessageIterator;
use mail_parser::{Address, MessageParser, MessagePart, MimeHeaders, PartType};

use super::{Mail, person};
use crate::base::{encoding, text};
use crate::document::{Draft, Input, html};

const MAX_HEAD_BYTES: usize = 16_384;
const BYTE_ORDER_MARKS: [&[u8]; 3] = [b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];

/// Under another name, only a program's own headers tell mail from a letter that was pasted.
pub fn has_signature(bytes: &[u8], extension: &str) -> bool {
    let head = as_sent(&bytes[..bytes.len().min(MAX_HEAD_BYTES)]);
    let head = String::from_utf8_lossy(head.trim_ascii_start());
    let is_header = |line: &str| {
        let name = line.split_once(':').map_or("", |(name, _)| name);
        !name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let first = head.lines().next().unwrap_or_default();
    if !first.starts_with("From ") && !is_header(first) {
        return false;
    }
    let mut headers = head.lines().take_while(|line| !line.is_empty());
    matches!(extension, "eml" | "mbox" | "mbx")
        || headers.any(|line| line.to_ascii_lowercase().starts_with("mime-version:"))
}

pub fn read(input: &Input) -> Result<Draft> {
    let bytes = as_sent(input.bytes);
    let bytes = bytes.trim_ascii_start();
    if !bytes.starts_with(b"From ") {
        let mail = parse(bytes).context("it is not a valid message: save it again")?;
        return Ok(mail.into_draft(input));
    }
    let mut draft = Draft::default();
    let mut count = 0;
    for message in MessageIterator::new(bytes).flatten() {
        if let Some(mail) = parse(message.contents()) {
            count += 1;
            mail.push(&mut draft, input, Some(format!("message {count}")));
        }
    }
    ensure!(count > 0, "it holds no message: export it again");
    draft.title = Some(format!("Mailbox of {}", text::count(count, "message")));
    Ok(draft)
}

/// A message says its own encodings and ends its lines with `\n`, unless an editor has saved it as text.
fn as_sent(bytes: &[u8]) -> Cow<'_, [u8]> {
    let has_mark = BYTE_ORDER_MARKS.iter().any(|mark| bytes.starts_with(mark));
    let is_resaved = has_mark || !bytes.contains(&b'\n');
    match is_resaved.then(|| encoding::decode(bytes)).flatten() {
        Some(text) => Cow::Owned(text.into_bytes()),
        None => Cow::Borrowed(bytes),
    }
}

fn parse(bytes: &[u8]) -> Option<Mail> {
    let message = MessageParser::default().parse(bytes)?;
    let bodies = message.text_bodies().filter_map(|part| match &part.body {
        PartType::Text(text) => Some(text.to_string()),
        PartType::Html(text) => html::fragment_to_markdown(text).ok(),
        _ => None,
    });
    let date = message.date().filter(|date| date.is_valid());
    Some(Mail {
        subject: message.subject().unwrap_or_default().to_owned(),
        from: people(message.from()),
        to: people(message.to()),
        cc: people(message.cc()),
        day: date.map(|date| format!("{}-{:02}-{:02}", date.year, date.month, date.day)),
        body: bodies.collect::<Vec<_>>().join("\n\n"),
        attachments: message.attachments().map(attachment).collect(),
    })
}

fn people(list: Option<&Address>) -> String {
    let mut people = Vec::new();
    for one in list.iter().flat_map(|list| list.iter()) {
        people.push(person(
            one.name().unwrap_or_default(),
            one.address().unwrap_or_default(),
        ));
    }
    people.join(", ")
}

fn attachment(part: &MessagePart) -> (String, Vec<u8>) {
    let name = match part.attachment_name() {
        Some(name) => name,
        None if part.is_message() => "forwarded.eml",
        None if part.is_text_html() => "attachment.html",
        None if part.is_text() => "attachment.txt",
        None if part.is_content_type("application", "pdf") => "attachment.pdf",
        None => "attachment",
    };
    (name.to_owned(), part.contents().to_vec())
}
