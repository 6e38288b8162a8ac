//! Bytes to text and back. Everything above this module sees UTF-8 with `\n` and no byte order
//! mark (BOM).
//!
//! `encoding_rs` reads BOMs and `chardetng` picks among the legacy encodings. Neither recognises
//! UTF-16 without a BOM or binary data, so those two checks are made here.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use similar::{DiffOp, DiffableStr};

use super::diff;

/// How much of a file is examined to tell text from binary data.
const SAMPLE_BYTES: usize = 8192;

/// The text of a file in any usual encoding, or `None` for binary data.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (encoding, bom_length) = detect(bytes)?;
    let (text, _) = encoding.decode_without_bom_handling(&bytes[bom_length..]);
    if text.contains('\r') {
        Some(normalize_line_endings(&text))
    } else {
        Some(text.into_owned())
    }
}

/// A string of one of Microsoft's binary formats.
pub fn utf16(bytes: &[u8]) -> String {
    UTF_16LE.decode_without_bom_handling(bytes).0.into_owned()
}

/// Encodes `edited`, a new version of the text that `original` decodes to. The encoding and the
/// BOM are kept, and so is the ending of every line that did not change.
pub fn encode_like(original: &[u8], edited: &str) -> Vec<u8> {
    let Some((encoding, bom_length)) = detect(original) else {
        return edited.into();
    };
    let (bom, content) = original.split_at(bom_length);
    let (original_text, _) = encoding.decode_without_bom_handling(content);
    let text = restore_line_endings(&original_text, edited);

    let mut bytes = bom.to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        // If a legacy encoding lacks some of the new characters, switch to UTF-8 to keep them.
        let (encoded, _, is_lossy) = encoding.encode(&text);
        bytes.extend_from_slice(if is_lossy { text.as_bytes() } else { &encoded });
    }
    bytes
}

/// The encoding and the length of its BOM, or `None` for binary data.
fn detect(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    if let Some(from_bom) = Encoding::for_bom(bytes) {
        return Some(from_bom);
    }
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    if memchr::memchr(0, sample).is_some() {
        return Some((utf16_without_bom(sample)?, 0));
    }
    if std::str::from_utf8(bytes).is_ok() {
        return Some((UTF_8, 0));
    }
    if has_many_control_bytes(sample) {
        return None;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    Some((detector.guess(None, Utf8Detection::Deny), 0))
}

/// Recognises what `iconv -t UTF-16LE` writes, if at least 80% of its characters are ASCII. Its
/// zero bytes would otherwise mark it as binary.
fn utf16_without_bom(sample: &[u8]) -> Option<&'static Encoding> {
    let (units, _) = sample.as_chunks::<2>();
    let is_mostly_ascii = |read_unit: fn([u8; 2]) -> u16| {
        let ascii = units
            .iter()
            .filter_map(|unit| u8::try_from(read_unit(*unit)).ok())
            .filter(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
            .count();
        ascii >= 4 && ascii * 10 >= units.len() * 8
    };
    if is_mostly_ascii(u16::from_le_bytes) {
        Some(UTF_16LE)
    } else if is_mostly_ascii(u16::from_be_bytes) {
        Some(UTF_16BE)
    } else {
        None
    }
}

/// Whether over 5% are control bytes. A short binary file, such as a raw key, often has no zero
/// byte, and `chardetng` names an encoding for any input.
fn has_many_control_bytes(sample: &[u8]) -> bool {
    let controls = sample
        .iter()
        .filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
        .count();
    controls * 20 > sample.len()
}

fn normalize_line_endings(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Gives each unchanged line of `edited` the ending that it has in `original`, and each new line
/// the ending of the first line.
fn restore_line_endings(original: &str, edited: &str) -> String {
    if !original.contains('\r') {
        return edited.to_owned();
    }
    let original_lines = original.tokenize_lines();
    let edited_lines: Vec<&str> = edited.split_inclusive('\n').collect();
    let new_ending = match original_lines.first() {
        Some(line) if line.ends_with("\r\n") => "\r\n",
        Some(line) if line.ends_with('\r') => "\r",
        _ => "\n",
    };

    let normalized = normalize_line_endings(original);
    let mut text = String::with_capacity(edited.len());
    for op in diff::of_lines(&normalized, edited) {
        if matches!(op, DiffOp::Equal { .. }) {
            for line in original_lines.get(op.old_range()).unwrap_or_default() {
                text.push_str(line);
            }
        } else {
            for line in edited_lines.get(op.new_range()).unwrap_or_default() {
                text.push_str(&line.replace('\n', new_ending));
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
    fn utf16_without_a_bom_is_read_in_either_byte_order() {
        let text = "SELECT name FROM café;\n";
        let big_endian: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        assert_eq!(decode(&utf16(text)).as_deref(), Some(text));
        assert_eq!(decode(&big_endian).as_deref(), Some(text));
    }

    #[test]
    fn random_bytes_without_a_zero_are_binary() {
        let key = b"\x9f\x03K\xe2\x17\xb8q\xc4\x1d\x88Z\xf1\x06\xad3\xde";
        assert_eq!(decode(key), None);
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
