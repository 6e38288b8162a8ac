//! Converts the files of the document folders.

use crate::base::RelPath;
use crate::document::Document;
use crate::model::LeftOut;

pub fn read(_path: &RelPath, bytes: &[u8]) -> Result<Document, LeftOut> {
    let markdown = crate::base::encoding::decode(bytes).ok_or_else(|| LeftOut::Skipped("binary".into()))?;
    Ok(Document { markdown, ..Document::default() })
}
