//! Converts documents. The risky formats are parsed by a child process, under limits of time and memory.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::base::{RelPath, limits};
use crate::document::{self, Document, Nature};
use crate::model::LeftOut;

/// The hidden verb under which our own binary converts one document. The file's path follows it.
pub const CONVERT_VERB: &str = "__convert";
/// Each MiB of the file adds a second.
const BASE_TIME_LIMIT: Duration = Duration::from_secs(8);
#[cfg(target_os = "linux")]
const MAX_MEMORY: u64 = 900 << 20;
const MAX_REPLY_BYTES: u64 = limits::DOCUMENT_TEXT_BYTES as u64 * 2;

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
