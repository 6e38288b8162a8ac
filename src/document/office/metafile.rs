//! The words in a Windows metafile (EMF or WMF), as which Office shows a chart, a table or a diagram of
//! another program. The records are those of Microsoft's [MS-EMF] and [MS-WMF].

use encoding_rs::WINDOWS_1252;

use crate::base::encoding;

const EMF_TEXT: u32 = 83;
const EMF_WIDE_TEXT: u32 = 84;
const WMF_TEXT: u16 = 0x0521;
const WMF_SPACED_TEXT: u16 = 0x0A32;
const WMF_HEADER_BYTES: usize = 18;
/// May stand before a WMF's header, and gives its size on paper.
const PLACEMENT: &[u8] = b"\xd7\xcd\xc6\x9a";
const PLACEMENT_BYTES: usize = 22;
/// Options of a text: a rectangle stands before it; it is glyphs of a font, and no characters.
const HAS_RECTANGLE: u16 = 0x06;
const IS_GLYPHS: u16 = 0x10;

/// Text that is drawn in one go, which may be only a part of a word.
struct Run {
    x: i64,
    y: i64,
    /// 0 if it is not known.
    width: i64,
    text: String,
}

/// In the order of drawing, with `;` between lines. Empty for any other kind of picture.
pub fn text(bytes: &[u8]) -> String {
    let runs = match bytes {
        _ if bytes.get(40..44) == Some(b" EMF") => emf_runs(bytes),
        _ if bytes.starts_with(PLACEMENT) => wmf_runs(bytes, PLACEMENT_BYTES + WMF_HEADER_BYTES),
        [1 | 2, 0, 9, 0, ..] => wmf_runs(bytes, WMF_HEADER_BYTES),
        _ => Vec::new(),
    };
    let mut text = String::new();
    let mut previous: Option<&Run> = None;
    for run in runs.iter().filter(|run| !run.text.trim().is_empty()) {
        text += previous.map_or("", |previous| separator(previous, run));
        text += &run.text;
        previous = Some(run);
    }
    text.replace(char::is_control, " ")
}

fn separator(previous: &Run, next: &Run) -> &'static str {
    let letter_width = previous.width / previous.text.chars().count().max(1) as i64;
    let gap = next.x - previous.x - previous.width;
    if next.y != previous.y {
        "; "
    } else if gap.abs() * 4 < letter_width {
        ""
    } else {
        " "
    }
}

fn short(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn long(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// A record starts with its type and its size.
fn emf_runs(mut rest: &[u8]) -> Vec<Run> {
    let mut runs = Vec::new();
    while let Some(size @ 8..) = long(rest, 4)
        && let Some((record, later)) = rest.split_at_checked(size as usize)
    {
        runs.extend(emf_run(record));
        rest = later;
    }
    runs
}

fn emf_run(record: &[u8]) -> Option<Run> {
    let kind = long(record, 0)?;
    if !matches!(kind, EMF_TEXT | EMF_WIDE_TEXT) || short(record, 52)? & IS_GLYPHS != 0 {
        return None;
    }
    let length = long(record, 44)? as usize;
    let string = record.get(long(record, 48)? as usize..)?;
    let text = match kind {
        EMF_TEXT => narrow(string.get(..length)?),
        _ => encoding::utf16(string.get(..length.checked_mul(2)?)?),
    };
    let advances = record.get(long(record, 72)? as usize..).unwrap_or_default();
    let advances = (0..length).map_while(|index| long(advances, index * 4));
    Some(Run {
        x: i64::from(long(record, 36)?.cast_signed()),
        y: i64::from(long(record, 40)?.cast_signed()),
        width: advances
            .map(|advance| i64::from(advance.cast_signed()))
            .sum(),
        text,
    })
}

/// A record starts with its size, in pairs of bytes, and its type.
fn wmf_runs(bytes: &[u8], start: usize) -> Vec<Run> {
    let mut rest = bytes.get(start..).unwrap_or_default();
    let mut runs = Vec::new();
    while let Some(size @ 3..) = long(rest, 0)
        && let Some((record, later)) = rest.split_at_checked((size as usize).saturating_mul(2))
    {
        runs.extend(wmf_run(record));
        rest = later;
    }
    runs
}

fn wmf_run(record: &[u8]) -> Option<Run> {
    let number = |offset| Some(i64::from(short(record, offset)?.cast_signed()));
    match short(record, 4)? {
        WMF_TEXT => {
            let length = usize::from(short(record, 6)?);
            let end = 8 + length.next_multiple_of(2);
            Some(Run {
                x: number(end + 2)?,
                y: number(end)?,
                width: 0,
                text: narrow(record.get(8..8 + length)?),
            })
        }
        WMF_SPACED_TEXT if short(record, 12)? & IS_GLYPHS == 0 => {
            let length = usize::from(short(record, 10)?);
            let start = if short(record, 12)? & HAS_RECTANGLE == 0 {
                14
            } else {
                22
            };
            let end = start + length.next_multiple_of(2);
            Some(Run {
                x: number(8)?,
                y: number(6)?,
                width: (0..length).map_while(|index| number(end + index * 2)).sum(),
                text: narrow(record.get(start..start + length)?),
            })
        }
        _ => None,
    }
}

/// A label is too short for its code page to be guessed.
fn narrow(bytes: &[u8]) -> String {
    WINDOWS_1252
        .decode_without_bom_handling(bytes)
        .0
        .into_owned()
}
