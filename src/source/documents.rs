//! Converts documents and unpacks archives. The risky formats are parsed by a child process, under limits of time and memory.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::time::Duration;

use anyhow::{Context, anyhow};

use crate::base::{Digest, RelPath, limits, lock};
use crate::document::archive::{self, Member, Unpacked};
use crate::document::{self, Document, Nature};
use crate::model::LeftOut;

/// The hidden verb under which our own binary converts one document. The file's path follows it.
pub const CONVERT_VERB: &str = "__convert";
/// Likewise, to unpack one archive.
pub const UNPACK_VERB: &str = "__unpack";
/// An archive or a mailbox may hold many files, and packed tightly, so it gets this many times as long.
const CONTAINER_FACTOR: u32 = 4;
/// Each MiB of the file adds a second.
const BASE_TIME_LIMIT: Duration = Duration::from_secs(8);
#[cfg(target_os = "linux")]
const MAX_MEMORY: u64 = 900 << 20;
const MAX_REPLY_BYTES: u64 = limits::UNPACKED_BYTES + limits::DOCUMENT_TEXT_BYTES as u64;
/// A child that crashed leaves no reply, or half of one.
const CRASHED: &str =
    "it is broken, or needs more than the limit of 900 MiB of memory: export it again, or split it";

/// How the reply for an archive starts: each document with its length, and the other files. The documents' bytes
/// follow. `None` if it is no archive.
type Contents = Result<Option<(Vec<(RelPath, usize)>, Vec<RelPath>)>, String>;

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
    lock(&HELD)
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
    let is_container = matches!(
        path.extension().to_ascii_lowercase().as_str(),
        "zip" | "mbox"
    );
    let time_factor = if is_container { CONTAINER_FACTOR } else { 1 };
    let reply = ask_child(CONVERT_VERB, path, bytes, time_factor)?;
    postcard::from_bytes(&reply).unwrap_or_else(|_| Err(CRASHED.into()))
}

/// The files of an archive, and of the archives in it. `None` if it is no archive.
pub fn unpack(path: &RelPath, bytes: &[u8]) -> anyhow::Result<Option<Unpacked>> {
    if !archive::may_be_one(bytes, &path.extension().to_ascii_lowercase()) {
        return Ok(None);
    }
    let reply = ask_child(UNPACK_VERB, path, bytes, CONTAINER_FACTOR).map_err(|it| anyhow!(it))?;
    let (contents, mut rest) = postcard::take_from_bytes::<Contents>(&reply)
        .ok()
        .context(CRASHED)?;
    let Some((lengths, others)) = contents.map_err(|it| anyhow!(it))? else {
        return Ok(None);
    };
    let mut documents = Vec::new();
    for (name, length) in lengths {
        let bytes = rest.split_off(..length).context(CRASHED)?.to_vec();
        documents.push(Member { name, bytes });
    }
    Ok(Some(Unpacked { documents, others }))
}

fn ask_child(
    verb: &str,
    path: &RelPath,
    bytes: &[u8],
    time_factor: u32,
) -> Result<Vec<u8>, String> {
    let child = spawn_converter(verb, path).map_err(|error| {
        format!("its converter could not be started ({error}): touch the file to try again")
    })?;
    let time_limit =
        (BASE_TIME_LIMIT + Duration::from_secs(bytes.len() as u64 >> 20)) * time_factor;
    exchange(child, bytes, time_limit).ok_or_else(|| {
        format!(
            "it took over the limit of {} s to convert: split it, or touch it to try again",
            time_limit.as_secs()
        )
    })
}

fn spawn_converter(verb: &str, path: &RelPath) -> io::Result<Child> {
    // The program's file may have been replaced by an upgrade since it started.
    let running_program = Path::new("/proc/self/exe");
    let mut command = if cfg!(target_os = "linux") && running_program.exists() {
        Command::new(running_program)
    } else {
        Command::new(std::env::current_exe()?)
    };
    command
        .args([verb, path.as_str()])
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

/// The whole of the child process: a file on standard input, the outcome on standard output.
pub fn run_as_child(verb: &str, name: &str) -> ExitCode {
    #[cfg(target_os = "linux")]
    let _ = rlimit::Resource::AS.set(MAX_MEMORY, MAX_MEMORY);
    match answer_standard_input(verb, &RelPath::root().child(name)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn answer_standard_input(verb: &str, path: &RelPath) -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let mut stdout = io::stdout();
    if verb == UNPACK_VERB {
        write_unpacked(path, &bytes, &mut stdout)?;
    } else {
        stdout.write_all(&postcard::to_stdvec(&convert(path, &bytes))?)?;
    }
    Ok(stdout.flush()?)
}

fn write_unpacked(path: &RelPath, bytes: &[u8], output: &mut impl Write) -> anyhow::Result<()> {
    let mut documents = Vec::new();
    let contents: Contents = match archive::unpack(bytes, &path.extension().to_ascii_lowercase()) {
        Ok(Some(unpacked)) => {
            documents = unpacked.documents;
            let lengths = documents.iter().map(|it| (it.name.clone(), it.bytes.len()));
            Ok(Some((lengths.collect(), unpacked.others)))
        }
        Ok(None) => Ok(None),
        Err(error) => Err(format!("{error:#}")),
    };
    output.write_all(&postcard::to_stdvec(&contents)?)?;
    for document in documents {
        output.write_all(&document.bytes)?;
    }
    Ok(())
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
