//! Runs the `git` program, which knows the operator's credentials, proxies and helpers.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::base::secrets;
use crate::base::text::{clip, one_line};

const TIME_LIMIT: Duration = Duration::from_secs(300);
/// They would send git to another repository, as they do in a hook.
const MISLEADING_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];
const SETTINGS: [&str; 3] = [
    // A commit must outlast a power cut, as the store's files do.
    "core.fsync=added,reference",
    // A draft's folder that empties into the wiki has not moved there.
    "merge.directoryRenames=false",
    "core.quotePath=false",
];

/// One run, being put together.
pub struct Git<'a> {
    command: Command,
    verb: String,
    input: &'a [u8],
    must_stop: &'a dyn Fn() -> bool,
}

pub struct Finished {
    pub code: Option<i32>,
    pub output: Vec<u8>,
    pub errors: String,
}

impl<'a> Git<'a> {
    pub fn new(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder);
        for setting in SETTINGS {
            command.args(["-c", setting]);
        }
        for name in MISLEADING_VARIABLES {
            command.env_remove(name);
        }
        command
            .args(arguments)
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GIT_LITERAL_PATHSPECS", "1")
            .env("LC_ALL", "C");
        // Ctrl-C is for the server, which lets git finish.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Self {
            command,
            verb: arguments.first().copied().unwrap_or_default().to_owned(),
            input: &[],
            must_stop: &|| false,
        }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(mut self, input: &'a [u8]) -> Self {
        self.input = input;
        self
    }

    /// Gives up once `must_stop` says so.
    pub fn until(mut self, must_stop: &'a dyn Fn() -> bool) -> Self {
        self.must_stop = must_stop;
        self
    }

    /// What it printed, without the last line break.
    pub fn text(self) -> Result<String> {
        let text = String::from_utf8_lossy(&self.bytes()?).into_owned();
        Ok(text.trim_end_matches(['\r', '\n']).to_owned())
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        let verb = self.verb.clone();
        let finished = self.run()?;
        ensure!(finished.code == Some(0), "git {verb}: {}", finished.errors);
        Ok(finished.output)
    }

    /// For a command whose exit code is its answer.
    pub fn succeeds(self) -> Result<bool> {
        Ok(self.run()?.code == Some(0))
    }

    /// Files, and not pipes: a helper that git leaves running would keep a pipe open.
    pub fn run(mut self) -> Result<Finished> {
        let scratch = || tempfile::tempfile().context("cannot make a temporary file for git");
        let (mut input, output, errors) = (scratch()?, scratch()?, scratch()?);
        input.write_all(self.input)?;
        input.rewind()?;
        let mut child = self
            .command
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?)
            .spawn()
            .context("cannot run git: install it, in version 2.38 or later")?;
        let start = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if start.elapsed() > TIME_LIMIT || (self.must_stop)() {
                stop(&mut child);
                bail!("git {} did not finish in time", self.verb);
            }
            let pause = start.elapsed() / 10;
            std::thread::sleep(pause.clamp(Duration::from_millis(1), Duration::from_millis(100)));
        };
        let errors = String::from_utf8_lossy(&read_back(errors)?).into_owned();
        Ok(Finished {
            code: status.code(),
            output: read_back(output)?,
            errors: clip(&one_line(&secrets::mask(&errors)), 500),
        })
    }
}

fn read_back(mut file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Asks first, so that git removes its locks, and so that its `ssh` ends too.
fn stop(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::TERM);
        std::thread::sleep(Duration::from_millis(200));
    }
    let _ = child.kill();
    let _ = child.wait();
}
