//! What the converter leaves out of Office 97 files. The records are those of Microsoft's [MS-DOC],
//! [MS-PPT] and [MS-XLS]. A file that breaks off gives what came before.

use std::io::{Cursor, Read};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::base::encoding;
use crate::base::text::pattern;

/// Of each kind of text beside a DOC's body.
const MAX_STORY_CHARS: usize = 100_000;

/// A field's instruction, such as `PAGE`, which stands before what the field shows.
static INSTRUCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x13[^\x13\x14\x15]*"));

/// A text, after what it is: "Footer".
pub type Labelled = (&'static str, String);

pub fn stream(bytes: &[u8], name: &str) -> Option<Vec<u8>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).ok()?;
    let mut stream = Vec::new();
    file.open_stream(name).ok()?.read_to_end(&mut stream).ok()?;
    Some(stream)
}

pub fn u16_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?).into())
}

fn u32_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// The paragraphs of a DOC's headers, footers, comments and text boxes.
pub fn beside_doc(bytes: &[u8]) -> Option<Vec<Labelled>> {
    const WORD_97: usize = 0xc0;
    /// The file's text is these in a row, and their lengths stand from 0x4c on. The converter reads
    /// those without a label.
    const STORIES: [Option<&str>; 8] = [
        None,
        None,
        Some("Header or footer"),
        None,
        Some("Comment"),
        None,
        Some("Text box"),
        Some("Header or footer"),
    ];
    let main = stream(bytes, "/WordDocument")?;
    if u16_at(&main, 2)? < WORD_97 {
        return None;
    }
    let table_number = (u16_at(&main, 0x0a)? >> 9) & 1;
    let table = stream(bytes, &format!("/{table_number}Table"))?;
    let mut pieces = table.get(u32_at(&main, 0x1a2)?..)?;
    // Formatting may stand before the list of pieces.
    while pieces.first() == Some(&1) {
        pieces = pieces.get(3 + u16_at(pieces, 1)?..)?;
    }
    let pieces = pieces.get(5..)?.get(..u32_at(pieces, 1)?)?;

    let mut found = Vec::new();
    let mut start = 0;
    for (index, label) in STORIES.into_iter().enumerate() {
        let length = u32_at(&main, 0x4c + index * 4)?;
        if let Some(label) = label {
            let text = doc_text(&main, pieces, start..start + length.min(MAX_STORY_CHARS))?;
            for paragraph in INSTRUCTION.replace_all(&text, "").split('\r') {
                if paragraph.contains(char::is_alphabetic) {
                    found.push((label, paragraph.replace(char::is_control, " ")));
                }
            }
        }
        start += length;
    }
    Some(found)
}

/// `pieces` has the position of each piece's first character, and then where each lies in `main`.
fn doc_text(main: &[u8], pieces: &[u8], mut wanted: Range<usize>) -> Option<String> {
    const IS_NARROW: usize = 1 << 30;
    let count = pieces.len() / 12;
    let mut text = String::new();
    for index in 0..count {
        let first = u32_at(pieces, index * 4)?;
        let end = u32_at(pieces, index * 4 + 4)?.min(wanted.end);
        if !(first..end).contains(&wanted.start) {
            continue;
        }
        let (from, to) = (wanted.start - first, end - first);
        let place = u32_at(pieces, (count + 1) * 4 + index * 8 + 2)?;
        if place & IS_NARROW == 0 {
            text += &encoding::utf16(main.get(place + from * 2..place + to * 2)?);
        } else {
            let place = (place - IS_NARROW) / 2;
            let narrow = main.get(place + from..place + to)?;
            text += &encoding_rs::WINDOWS_1252
                .decode_without_bom_handling(narrow)
                .0;
        }
        wanted.start = end;
    }
    Some(text)
}

/// The headers and footers that a PPT shows.
pub fn beside_ppt(bytes: &[u8]) -> Option<Vec<Labelled>> {
    const MARGINS: usize = 0x0fd9;
    const WHAT_IS_SHOWN: usize = 0x0fda;
    const STRING: usize = 0x0fba;
    let stream = stream(bytes, "/PowerPoint Document")?;
    let mut found = Vec::new();
    let (mut offset, mut end_of_margins, mut shown) = (0, 0, 0);
    while let Some(length) = u32_at(&stream, offset + 4) {
        let (flags, kind) = (u16_at(&stream, offset)?, u16_at(&stream, offset + 2)?);
        offset += 8;
        if kind == MARGINS {
            end_of_margins = offset + length;
        }
        // The records of a container follow its own header.
        if flags & 0xf == 0xf {
            continue;
        }
        let Some(record) = stream.get(offset..offset + length) else {
            break;
        };
        offset += length;
        match (kind, flags >> 4) {
            _ if offset > end_of_margins => {}
            (WHAT_IS_SHOWN, _) => shown = u16_at(record, 2).unwrap_or(0),
            (STRING, 1) if shown & 0x10 != 0 => found.push(("Header", encoding::utf16(record))),
            (STRING, 2) if shown & 0x20 != 0 => found.push(("Footer", encoding::utf16(record))),
            _ => {}
        }
    }
    Some(found)
}

/// The name of each sheet of an XLS that is not hidden, with its text boxes and comments.
pub fn sheets_of_xls(bytes: &[u8]) -> Option<Vec<(String, Vec<Labelled>)>> {
    const START: usize = 0x0809;
    const END: usize = 0x000a;
    const SHEET: usize = 0x0085;
    const OBJECT: usize = 0x005d;
    const TEXT: usize = 0x01b6;
    const CONTINUED: usize = 0x003c;
    let stream = stream(bytes, "/Workbook")?;
    let mut sheets: Vec<(String, Vec<Labelled>)> = Vec::new();
    let mut sheet_at: FxHashMap<usize, usize> = FxHashMap::default();
    let (mut sheet, mut label) = (None, None);
    let (mut offset, mut depth, mut chars_to_come) = (0, 0_usize, 0);
    while let Some(length) = u16_at(&stream, offset + 2)
        && let Some(record) = stream.get(offset + 4..offset + 4 + length)
    {
        match (u16_at(&stream, offset)?, record) {
            (START, _) => {
                // A chart starts within its sheet.
                if depth == 0 {
                    sheet = sheet_at.get(&offset).copied();
                }
                depth += 1;
            }
            (END, _) => depth = depth.saturating_sub(1),
            // After its offset: 0 if it is visible, its kind, and its name's length.
            (SHEET, [_, _, _, _, 0, _, _, name @ ..]) => {
                sheet_at.insert(u32_at(record, 0)?, sheets.len());
                sheets.push((xls_string(name), Vec::new()));
            }
            (OBJECT, [_, _, _, _, kind, ..]) => {
                label = match kind {
                    0x19 => Some("Comment"),
                    // The converter reads a check box.
                    0x0b => None,
                    _ => Some("Text box"),
                }
            }
            (TEXT, _) => {
                chars_to_come = 0;
                if let (Some(sheet), Some(label)) = (sheet, label) {
                    chars_to_come = u16_at(record, 10).unwrap_or(0);
                    sheets[sheet].1.push((label, String::new()));
                }
            }
            (CONTINUED, _) if chars_to_come > 0 => {
                let more = xls_string(record);
                chars_to_come = chars_to_come.saturating_sub(more.encode_utf16().count());
                sheets[sheet?].1.last_mut()?.1 += &more;
            }
            _ => {}
        }
        offset += 4 + length;
    }
    Some(sheets)
}

/// Its first byte is 1 for UTF-16.
fn xls_string(bytes: &[u8]) -> String {
    match bytes {
        [0, narrow @ ..] => narrow.iter().copied().map(char::from).collect(),
        [_, wide @ ..] => encoding::utf16(wide),
        [] => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn file(streams: &[(&str, &[u8])]) -> Vec<u8> {
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
        for (name, bytes) in streams {
            file.create_stream(name).unwrap().write_all(bytes).unwrap();
        }
        file.into_inner().into_inner()
    }

    fn wide(text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    #[test]
    fn a_docs_header_may_lie_in_pieces_of_either_width() {
        let (narrow, rest) = ("Body\rPage \x13PAGE\x142\x15 of ", "Ωmega\r");
        let mut main = vec![0; 0x200];
        main[2] = 0xc1;
        main[0x4c] = 5;
        main[0x54] = (narrow.len() - 5 + 6) as u8;
        main.extend(narrow.as_bytes());
        let second = main.len() as u32;
        main.extend(wide(rest));
        let mut table = vec![2, 28, 0, 0, 0];
        for position in [0, narrow.len(), narrow.len() + 6] {
            table.extend((position as u32).to_le_bytes());
        }
        for place in [(1 << 30) + 0x400, second] {
            table.extend([&[0, 0][..], &place.to_le_bytes(), &[0, 0]].concat());
        }
        let doc = file(&[("/WordDocument", &main), ("/0Table", &table)]);
        let header = ("Header or footer", "Page  2  of Ωmega".to_owned());
        assert_eq!(beside_doc(&doc).unwrap(), [header]);
    }

    #[test]
    fn a_ppts_footer_is_read_and_its_hidden_header_is_not() {
        let record = |flags: u16, kind: u16, content: &[u8]| {
            let length = (content.len() as u32).to_le_bytes();
            [
                &flags.to_le_bytes()[..],
                &kind.to_le_bytes(),
                &length,
                content,
            ]
            .concat()
        };
        let margins = [
            record(0, 0x0fda, &[0, 0, 0x20, 0]),
            record(0x10, 0x0fba, &wide("Hidden")),
            record(0x20, 0x0fba, &wide("Draft")),
        ];
        let other = record(0x20, 0x0fba, &wide("A template's name"));
        let stream = [record(0x3f, 0x0fd9, &margins.concat()), other].concat();
        let ppt = file(&[("/PowerPoint Document", &stream)]);
        assert_eq!(beside_ppt(&ppt).unwrap(), [("Footer", "Draft".to_owned())]);
    }

    #[test]
    fn a_text_box_of_an_xls_goes_with_its_sheet() {
        let record = |kind: u16, content: &[u8]| {
            let length = (content.len() as u16).to_le_bytes();
            [&kind.to_le_bytes()[..], &length, content].concat()
        };
        let records = [
            record(0x0085, b"\x10\0\0\0\0\0\x04\0Plan"),
            record(0x0809, &[]),
            record(0x005d, &[0x15, 0, 0x12, 0, 6, 0]),
            record(0x01b6, &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7, 0]),
            record(0x003c, b"\0Buy "),
            record(0x003c, &[&[1][..], &wide("tea")].concat()),
            record(0x003c, b"\0formatting"),
        ];
        let xls = file(&[("/Workbook", &records.concat())]);
        let sheet = ("Plan".to_owned(), vec![("Text box", "Buy tea".to_owned())]);
        assert_eq!(sheets_of_xls(&xls).unwrap(), [sheet]);
    }
}
