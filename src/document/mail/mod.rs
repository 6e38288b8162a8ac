//! Mail: one message or a mailbox, with each attachment read as a document within it.

pub mod mime;
pub mod outlook;

use super::{Draft, Input, Segment};
use crate::base::dates;
use crate::base::text::one_line;

/// A message as its reader sees it.
#[derive(Default)]
struct Mail {
    subject: String,
    from: String,
    to: String,
    cc: String,
    /// `YYYY-MM-DD`.
    day: Option<String>,
    /// As markdown.
    body: String,
    /// Each with its file's name.
    attachments: Vec<(String, Vec<u8>)>,
}

impl Mail {
    fn into_draft(self, input: &Input) -> Draft {
        let mut draft = Draft {
            title: Some(self.subject.clone()),
            author: Some(self.from.clone()).filter(|from| !from.is_empty()),
            ..Draft::default()
        };
        draft.dates.stated = self.day.as_deref().and_then(dates::first);
        self.push(&mut draft, input, None);
        draft
    }

    /// `place` names it among the messages of a mailbox.
    fn push(self, draft: &mut Draft, input: &Input, place: Option<String>) {
        let subject = one_line(&self.subject);
        let subject = if subject.is_empty() {
            "(no subject)"
        } else {
            &subject
        };
        let mut markdown = format!("# {subject}\n\n");
        let day = self.day.as_deref().unwrap_or_default();
        let headers = [
            ("From", &*self.from),
            ("To", &*self.to),
            ("Cc", &*self.cc),
            ("Date", day),
        ];
        for (name, value) in headers {
            if !value.is_empty() {
                markdown += &format!("- {name}: {}\n", one_line(value));
            }
        }
        markdown += &format!(
            "\n{}",
            self.body.replace("\r\n", "\n").replace('\r', "\n").trim()
        );

        // In a mailbox, each message has its own day, and its attachments have that too.
        let day = if place.is_some() { self.day } else { None };
        let first = draft.segments.len();
        draft.segments.push(Segment::new(place, markdown));
        for (name, bytes) in &self.attachments {
            draft.attach(name, input.read_inner(name, bytes));
        }
        for segment in &mut draft.segments[first..] {
            segment.day.clone_from(&day);
        }
    }
}

/// `Ana Lee <ana@example.org>`, or whichever of the two there is.
fn person(name: &str, address: &str) -> String {
    if name.is_empty() || name == address {
        address.to_owned()
    } else if address.is_empty() {
        name.to_owned()
    } else {
        format!("{name} <{address}>")
    }
}
