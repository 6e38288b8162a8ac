//! Converts the files of the document folders.

use crate::base::RelPath;
use crate::document::Document;
use crate::model::LeftOut;

pub fn read(_path: &RelPath, bytes: &[u8]) -> Result<Document, LeftOut> {
    let markdown = crate::base::encoding::decode(bytes).ok_or_else(|| LeftOut::Skipped("binary".into()))?;
    Ok(Document { markdown, ..Document::default() })
}

/// The hidden verb under which our own binary converts one document. The file's name follows it.
pub const CONVERT_VERB: &str = "__convert";

/// The whole of the child process: a document on standard input, the outcome on standard output.
pub fn convert_as_child(_name: &str) -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
