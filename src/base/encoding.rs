//! Bytes to text and back. Everything above this module sees UTF-8 with `\n` and no byte order mark.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use similar::{DiffOp, TextDiff};

/// The text of a file in any usual encoding, or `None` for binary data.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (encoding, mark) = detect(bytes)?;
    let text = encoding.decode_without_bom_handling(&bytes[mark..]).0;
    Some(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    })
}

/// The bytes for `edited`, a new version of what `original` decodes to. The encoding and the byte order mark
/// are kept, and so is the ending of every line that did not change.
pub fn encode_like(original: &[u8], edited: &str) -> Vec<u8> {
    let Some((encoding, mark)) = detect(original) else {
        return edited.into();
    };
    let text = with_line_endings_of(
        &encoding.decode_without_bom_handling(&original[mark..]).0,
        edited,
    );
    let mut bytes = original[..mark].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        // A legacy encoding that cannot hold the new text gives way to UTF-8, which loses no character.
        let (encoded, _, lossy) = encoding.encode(&text);
        bytes.extend_from_slice(if lossy { text.as_bytes() } else { &encoded });
    }
    bytes
}

/// The encoding, and the length of its byte order mark.
fn detect(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    if let Some(marked) = Encoding::for_bom(bytes) {
        return Some(marked);
    }
    let head = &bytes[..bytes.len().min(8192)];
    if memchr::memchr(0, head).is_some() {
        return unmarked_utf16(head).map(|encoding| (encoding, 0));
    }
    if std::str::from_utf8(bytes).is_ok() {
        return Some((UTF_8, 0));
    }
    let controls = head
        .iter()
        .filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
        .count();
    if controls * 20 > head.len() {
        return None;
    }
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    Some((detector.guess(None, chardetng::Utf8Detection::Deny), 0))
}

/// Mostly-ASCII UTF-16 has a zero in every other byte.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let fits = |low: usize| {
        let ascii = head
            .chunks_exact(2)
            .filter(|unit| is_text(unit[low]) && unit[1 - low] == 0)
            .count();
        ascii >= 4 && ascii * 10 >= head.len() / 2 * 8
    };
    [(0, UTF_16LE), (1, UTF_16BE)]
        .into_iter()
        .find(|&(low, _)| fits(low))
        .map(|(_, encoding)| encoding)
}

fn with_line_endings_of(original: &str, edited: &str) -> String {
    if !original.contains('\r') {
        return edited.to_owned();
    }
    let raw_lines = similar::DiffableStr::tokenize_lines(original);
    let usual = ["\r\n", "\r", "\n"]
        .into_iter()
        .find(|ending| raw_lines.first().is_some_and(|l| l.ends_with(ending)));
    let before = original.replace("\r\n", "\n").replace('\r', "\n");
    let edited_lines: Vec<&str> = edited.split_inclusive('\n').collect();
    let mut text = String::with_capacity(edited.len());
    for op in TextDiff::from_lines(before.as_str(), edited).ops() {
        match op {
            DiffOp::Equal { .. } => text.extend(
                raw_lines
                    .get(op.old_range())
                    .unwrap_or_default()
                    .iter()
                    .copied(),
            ),
            _ => {
                let added = edited_lines.get(op.new_range()).unwrap_or_default();
                text.extend(
                    added
                        .iter()
                        .map(|line| line.replace('\n', usual.unwrap_or("\n"))),
                );
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    #[test]
    fn usual_encodings_give_the_same_text() {
        let latin1 = b"le caf\xe9 est pr\xeat\n".to_vec();
        let marked = "\u{feff}le café est prêt\r\n";
        for bytes in [
            latin1,
            marked.into(),
            utf16(marked),
            utf16("le café est prêt\r"),
        ] {
            assert_eq!(decode(&bytes).as_deref(), Some("le café est prêt\n"));
        }
        assert_eq!(decode(b"\x7fELF\x02\x01\0\0\0\0"), None);
    }

    #[test]
    fn an_edit_keeps_every_other_byte() {
        assert_eq!(
            encode_like(b"\xef\xbb\xbfa\r\nb\nc\r\n", "a\nb\nnew\nc\n"),
            b"\xef\xbb\xbfa\r\nb\nnew\r\nc\r\n"
        );
        assert_eq!(
            encode_like(&utf16("\u{feff}é\r\n"), "é\nx\n"),
            utf16("\u{feff}é\r\nx\r\n")
        );
    }
}
