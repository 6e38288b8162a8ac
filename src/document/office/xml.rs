//! Finds elements in the XML of an Office file, whatever their prefixes, and keeps their places.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::base::text::one_line;

pub struct Element<'a> {
    start: BytesStart<'a>,
    /// What stands between its tags, as XML.
    pub content: &'a str,
    /// The places of all of it, and of its content, in the XML that it was found in.
    pub span: Range<usize>,
    pub content_start: usize,
}

/// The outermost elements with this name, as far as `xml` is well formed.
pub fn elements<'a>(xml: &'a str, name: &'a str) -> impl Iterator<Item = Element<'a>> {
    let mut reader = Reader::from_str(xml);
    std::iter::from_fn(move || {
        loop {
            let opening = reader.buffer_position() as usize;
            let (start, is_empty) = match reader.read_event().ok()? {
                Event::Start(start) => (start, false),
                Event::Empty(start) => (start, true),
                Event::Eof => return None,
                _ => continue,
            };
            if start.local_name().as_ref() != name.as_bytes() {
                continue;
            }
            let content_start = reader.buffer_position() as usize;
            let mut content_end = content_start;
            if !is_empty {
                content_end = reader.read_to_end(start.name()).ok()?.end as usize;
            }
            return Some(Element {
                start,
                content: xml.get(content_start..content_end)?,
                span: opening..reader.buffer_position() as usize,
                content_start,
            });
        }
    })
}

pub fn first<'a>(xml: &'a str, name: &'a str) -> Option<Element<'a>> {
    elements(xml, name).next()
}

/// The runs of text in `xml`, as one line.
pub fn runs(xml: &str) -> String {
    let texts = elements(xml, "t").map(|run| run.text());
    one_line(&texts.collect::<String>())
}

/// The paragraphs of `xml` that have any text.
pub fn paragraphs(xml: &str) -> Vec<String> {
    let texts = elements(xml, "p").map(|paragraph| runs(paragraph.content));
    texts.filter(|text| !text.is_empty()).collect()
}

impl Element<'_> {
    /// `name` is without a prefix. Where both are there, `r:id` wins over `id`.
    pub fn attribute(&self, name: &str) -> Option<String> {
        let attributes = self.start.attributes().flatten();
        let named = attributes.filter(|it| it.key.local_name().as_ref() == name.as_bytes());
        let attribute = named.max_by_key(|it| it.key.prefix().is_some())?;
        let value = std::str::from_utf8(&attribute.value).ok()?;
        Some(unescape(value).ok()?.into_owned())
    }

    /// The prefix of its name with the colon, such as `c:`. Empty if it has none.
    pub fn prefix(&self) -> String {
        match self.start.name().prefix() {
            Some(prefix) => format!("{}:", String::from_utf8_lossy(prefix.as_ref())),
            None => String::new(),
        }
    }

    /// The content of an element that holds only text.
    pub fn text(&self) -> String {
        unescape(self.content).unwrap_or_default().into_owned()
    }
}
