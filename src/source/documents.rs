//! Converts documents. The risky formats are parsed by a child process, under limits of time and memory.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use crate::base::{Digest, RelPath, limits};
use crate::document::{self, Document, Nature};
use crate::model::LeftOut;

/// The hidden verb under which our own binary converts one document. The file's path follows it.
pub const CONVERT_VERB: &str = "__convert";
/// Each MiB of the file adds a second.
const BASE_TIME_LIMIT: Duration = Duration::from_secs(8);
#[cfg(target_os = "linux")]
const MAX_MEMORY: u64 = 900 << 20;
const MAX_REPLY_BYTES: u64 = limits::DOCUMENT_TEXT_BYTES as u64 * 2;

/// A document that is about to be saved. While it is held, `read` does not convert the saved file again, which
/// every other call would have to wait for.
pub struct ReadAhead {
    key: Digest,
    document: Arc<Document>,
}

impl ReadAhead {
    pub fn new(path: &RelPath, bytes: &[u8]) -> Result<Self, LeftOut> {
        let document = Arc::new(read(path, bytes)?);
        let key = document::conversion_key(path, bytes);
        held_documents().insert(key, Arc::clone(&document));
        Ok(Self { key, document })
    }
}

impl std::ops::Deref for ReadAhead {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

impl Drop for ReadAhead {
    fn drop(&mut self) {
        held_documents().remove(&self.key);
    }
}

fn held_documents() -> MutexGuard<'static, BTreeMap<Digest, Arc<Document>>> {
    static HELD: Mutex<BTreeMap<Digest, Arc<Document>>> = Mutex::new(BTreeMap::new());
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn read(path: &RelPath, bytes: &[u8]) -> Result<Document, LeftOut> {
    let skipped = |reason: &str| Err(LeftOut::Skipped(reason.into()));
    if path.name().starts_with('.') {
        return skipped("hidden: its name starts with a dot");
    }
    super::load::refuse_lfs_pointer(bytes)?;
    if bytes.is_empty() {
        return skipped("empty: it has no bytes");
    }
    match document::nature(bytes, &path.extension().to_ascii_lowercase()) {
        Nature::Recording => skipped(document::NEEDS_TRANSCRIPTION),
        Nature::Other if !document::has_document_name(path) => skipped("binary: it holds no text"),
        Nature::Safe => convert(path, bytes).map_err(LeftOut::Failed),
        _ => convert_in_child(path, bytes).map_err(LeftOut::Failed),
    }
}

fn convert(path: &RelPath, bytes: &[u8]) -> Result<Document, String> {
    document::convert(path, bytes).map_err(|error| format!("{error:#}"))
}

fn convert_in_child(path: &RelPath, bytes: &[u8]) -> Result<Document, String> {
    let key = document::conversion_key(path, bytes);
    if let Some(held) = held_documents().get(&key) {
        return Ok(Document::clone(held));
    }
    let child = spawn_converter(path).map_err(|error| {
        format!("its converter could not be started ({error}): touch the file to try again")
    })?;
    // An archive or a mailbox may hold many files, and packed tightly.
    let is_container = matches!(
        path.extension().to_ascii_lowercase().as_str(),
        "zip" | "mbox"
    );
    let time_limit = (BASE_TIME_LIMIT + Duration::from_secs(bytes.len() as u64 >> 20))
        * if is_container { 4 } else { 1 };
    let Some(reply) = exchange(child, bytes, time_limit) else {
        return Err(format!(
            "it took over the limit of {} s to convert: split it, or touch it to try again",
            time_limit.as_secs()
        ));
    };
    // A child that crashed leaves no reply, or half of one.
    postcard::from_bytes(&reply).unwrap_or_else(|_| {
        Err("it is broken, or needs more than the limit of 900 MiB of memory: export it again, or split it".into())
    })
}

fn spawn_converter(path: &RelPath) -> io::Result<Child> {
    // The program's file may have been replaced by an upgrade since it started.
    let running_program = Path::new("/proc/self/exe");
    let mut command = if cfg!(target_os = "linux") && running_program.exists() {
        Command::new(running_program)
    } else {
        Command::new(std::env::current_exe()?)
    };
    command
        .args([CONVERT_VERB, path.as_str()])
        .env_clear()
        .env("RAYON_NUM_THREADS", "1")
        // The allocator would reserve more addresses at the start than the child's limit allows.
        .env("MIMALLOC_ARENA_RESERVE", "64MiB")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    // Windows programs do not start without it.
    if let Some(system_root) = std::env::var_os("SYSTEMROOT") {
        command.env("SYSTEMROOT", system_root);
    }
    command.spawn()
}

/// Sends `request` to the child, reads its reply, and ends it. `None` if the time ran out.
fn exchange(mut child: Child, request: &[u8], time_limit: Duration) -> Option<Vec<u8>> {
    let stdin = child.stdin.take();
    let stdout = child.stdout.take();
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if let Some(mut stdin) = stdin {
                let _ = stdin.write_all(request);
            }
            let mut reply = Vec::new();
            if let Some(stdout) = stdout {
                let _ = stdout.take(MAX_REPLY_BYTES).read_to_end(&mut reply);
            }
            let _ = sender.send(reply);
        });
        let reply = receiver.recv_timeout(time_limit).ok();
        // This closes the pipes, which ends the thread above.
        let _ = child.kill();
        let _ = child.wait();
        reply
    })
}

/// The whole of the child process: a document on standard input, the outcome on standard output.
pub fn convert_as_child(name: &str) -> ExitCode {
    #[cfg(target_os = "linux")]
    let _ = rlimit::Resource::AS.set(MAX_MEMORY, MAX_MEMORY);
    match convert_standard_input(name) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn convert_standard_input(name: &str) -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let outcome = convert(&RelPath::root().child(name), &bytes);
    let mut stdout = io::stdout();
    stdout.write_all(&postcard::to_stdvec(&outcome)?)?;
    Ok(stdout.flush()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_that_was_read_ahead_needs_no_converter_while_it_is_held() {
        let path = |text: &str| RelPath::root().child(text);
        let bytes = b"Otters swim.";
        let key = document::conversion_key(&path("plan.txt"), bytes);
        let held = ReadAhead::new(&path("plan.txt"), bytes).ok().unwrap();
        let saved = convert_in_child(&path("raw/plan.txt"), bytes);
        assert_eq!(saved.as_ref(), Ok(&*held));
        for other in ["raw/2026-03-04/plan.txt", "raw/other.txt"] {
            assert!(document::conversion_key(&path(other), bytes) != key);
        }
        drop(held);
        assert!(!held_documents().contains_key(&key));
    }
}
