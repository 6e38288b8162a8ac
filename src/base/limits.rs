//! The sizes past which input is skipped or refused.

const MIB: u64 = 1 << 20;

/// A source file, unless `max_file_bytes` says otherwise.
pub const SOURCE_BYTES: u64 = 2 * MIB;
/// A document before conversion.
pub const DOCUMENT_BYTES: u64 = 100 * MIB;
/// A document after conversion.
pub const DOCUMENT_TEXT_BYTES: usize = 32 << 20;
/// What an archive or a mail unpacks to, with all that is in it.
pub const UNPACKED_BYTES: u64 = 500 * MIB;
pub const UNPACKED_FILES: usize = 20_000;
/// Archives and mails inside one another.
pub const NESTING: usize = 4;
/// A wiki page.
pub const PAGE_BYTES: u64 = 8 * MIB;
/// Files in one project.
pub const FILES: usize = 500_000;
/// Folders inside one another.
pub const FOLDER_DEPTH: usize = 64;
/// Changes in one batch.
pub const BATCH_CHANGES: usize = 200;
/// One message to the server.
pub const REQUEST_BYTES: u64 = 32 * MIB;
/// A question, which may be a whole bug report.
pub const QUESTION_BYTES: usize = 64 * 1024;
/// An answer, whatever its budget: some clients cut longer ones.
pub const ANSWER_CHARS: usize = 39_000;
