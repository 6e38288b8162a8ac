//! The drawn pictures of an Office 97 file. The records are those of Microsoft's [MS-ODRAW].

use std::io::Read;

use flate2::read::ZlibDecoder;
use memchr::memmem;

use super::binary;

const STREAMS: [&str; 3] = ["/Pictures", "/Data", "/WordDocument"];
/// How the record of an EMF or a WMF starts, and where its packed bytes do. Some have two ids, and some one.
const RECORDS: [(&[u8], usize); 4] = [
    (b"\x40\x3d\x1a\xf0", 58),
    (b"\x50\x3d\x1a\xf0", 74),
    (b"\x60\x21\x1b\xf0", 58),
    (b"\x70\x21\x1b\xf0", 74),
];
const MAX_PICTURE_BYTES: u64 = 32 << 20;

/// Visits each metafile, in the order of the file. They lie at any depth, so they are found by their first bytes,
/// and the checksum of their packing tells them from chance.
pub fn each_metafile(bytes: &[u8], mut visit: impl FnMut(&[u8])) {
    for stream in STREAMS
        .iter()
        .filter_map(|name| binary::stream(bytes, name))
    {
        let mut starts = Vec::new();
        for (signature, header_bytes) in RECORDS {
            starts.extend(memmem::find_iter(&stream, signature).map(|at| at + header_bytes));
        }
        starts.sort_unstable();
        for packed in starts.into_iter().filter_map(|start| stream.get(start..)) {
            let mut picture = Vec::new();
            let mut unpacking = ZlibDecoder::new(packed).take(MAX_PICTURE_BYTES);
            if unpacking.read_to_end(&mut picture).is_ok() {
                visit(&picture);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use super::*;

    #[test]
    fn a_picture_is_found_at_any_depth_and_a_chance_likeness_is_not() {
        let (signature, header_bytes) = RECORDS[2];
        let mut header = signature.to_vec();
        header.resize(header_bytes, 0);
        let start = [b"before".as_slice(), &header, b"not packed", &header].concat();
        let mut packing = flate2::write::ZlibEncoder::new(start, flate2::Compression::fast());
        packing.write_all(b"a picture").unwrap();
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
        let mut stream = file.create_stream("/Pictures").unwrap();
        stream.write_all(&packing.finish().unwrap()).unwrap();
        drop(stream);

        let mut found = Vec::new();
        each_metafile(file.into_inner().get_ref(), |it| found.push(it.to_vec()));
        assert_eq!(found, [b"a picture"]);
    }
}
