//! Converts documents. The risky formats are parsed by a child process, under limits of time and memory.

use std::io::{self, Read, Write};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::base::{RelPath, limits};
use crate::document::{self, Document, Nature};
use crate::model::LeftOut;

/// The hidden verb under which our own binary converts one document. The file's name follows it.
pub const CONVERT_VERB: &str = "__convert";
/// Each MiB of the file adds a second.
const PATIENCE: Duration = Duration::from_secs(8);
#[cfg(target_os = "linux")]
const MOST_MEMORY: u64 = 900 << 20;

pub fn read(path: &RelPath, bytes: &[u8]) -> Result<Document, LeftOut> {
    match document::nature(bytes) {
        _ if path.name().starts_with('.') => Err(LeftOut::Skipped(
            "hidden: its name starts with a dot".into(),
        )),
        _ if bytes.is_empty() => Err(LeftOut::Skipped("empty: it has no bytes".into())),
        Nature::Recording => Err(LeftOut::Skipped(document::NEEDS_TRANSCRIPTION.into())),
        Nature::Other if !document::has_document_name(path) => {
            Err(LeftOut::Skipped("binary: it holds no text".into()))
        }
        Nature::Text if !path.extension().to_lowercase().contains("htm") => {
            converted(path, bytes).map_err(LeftOut::Failed)
        }
        _ => in_child(path, bytes)
            .unwrap_or_else(|error| {
                Err(format!(
                    "its converter could not be started ({error}): touch the file to try again"
                ))
            })
            .map_err(LeftOut::Failed),
    }
}

fn converted(path: &RelPath, bytes: &[u8]) -> Result<Document, String> {
    document::convert(path, bytes).map_err(|error| format!("{error:#}"))
}

fn in_child(path: &RelPath, bytes: &[u8]) -> io::Result<Result<Document, String>> {
    // The program's file may have been replaced by an upgrade since it started.
    let program = if cfg!(target_os = "linux") && std::path::Path::new("/proc/self/exe").exists() {
        "/proc/self/exe".into()
    } else {
        std::env::current_exe()?
    };
    let mut command = Command::new(program);
    command
        .args([CONVERT_VERB, path.name()])
        .env_clear()
        .env("RAYON_NUM_THREADS", "1")
        .envs(std::env::var_os("SYSTEMROOT").map(|it| ("SYSTEMROOT", it)));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let (input, output) = (child.stdin.take(), child.stdout.take());
    let patience = PATIENCE + Duration::from_secs(bytes.len() as u64 >> 20);
    let (sender, receiver) = mpsc::channel();
    let reply = std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut reply = Vec::new();
            input.map(|mut input| input.write_all(bytes));
            output.map(|output| {
                output
                    .take(limits::DOCUMENT_TEXT_BYTES as u64 * 2)
                    .read_to_end(&mut reply)
            });
            sender.send(reply)
        });
        let reply = receiver.recv_timeout(patience);
        let _ = (child.kill(), child.wait());
        reply
    });
    Ok(match reply {
        Ok(reply) => postcard::from_bytes(&reply).unwrap_or_else(|_| {
            Err("it is broken, or needs more than the limit of 900 MiB of memory: export it again, or split it".into())
        }),
        Err(_) => Err(format!(
            "it took over the limit of {} s to convert: split it, or touch it to try again",
            patience.as_secs()
        )),
    })
}

/// The whole of the child process: a document on standard input, the outcome on standard output.
pub fn convert_as_child(name: &str) -> ExitCode {
    #[cfg(target_os = "linux")]
    let _ = rlimit::Resource::AS.set(MOST_MEMORY, MOST_MEMORY);
    let mut bytes = Vec::new();
    let outcome = io::stdin()
        .read_to_end(&mut bytes)
        .ok()
        .and_then(|_| postcard::to_stdvec(&converted(&RelPath::root().child(name), &bytes)).ok());
    if outcome.is_some_and(|reply| {
        io::stdout()
            .write_all(&reply)
            .and_then(|()| io::stdout().flush())
            .is_ok()
    }) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
