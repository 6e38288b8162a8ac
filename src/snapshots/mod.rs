//! Whole answers, compared with the transcripts in `tests/snapshots/`.
//!
//! A transcript is its own test. Each line that starts with `>>> ` is a command, and the text up to
//! the next one is what it must print. The commands run in order, in an empty temporary project:
//!
//! | Command | Does |
//! |---|---|
//! | `query {"question": "retry"}` | calls a tool, and likewise for the other four |
//! | `unpack shop` | writes the files listed in `fixtures/shop.txt`, each under a line `-- PATH --` |
//! | `write ["PATH", "TEXT"]`, `replace ["PATH", "OLD", "NEW"]` | edits a file |
//! | `rename ["FROM", "TO"]`, `remove PATH` | moves or deletes a file |
//! | `pad PATH` | adds blank lines until a file's code is over `read_page`'s budget, which brings its outline |
//! | `commit MESSAGE` | commits everything, a day after the previous commit |
//! | `show PATH` | prints a file |
//! | `# ...` | nothing: a comment |
//!
//! In a tool's arguments, `$revision`, `$task` and `$cursor` stand for the latest one that an answer
//! gave. To add a case, add its command and run `WIKIC_UPDATE=1 cargo test --lib -- snapshots`, which
//! rewrites the transcripts. `WIKIC_SNAPSHOT=query` runs only those whose name contains `query`.

mod runner;
mod tree;

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};
use similar::TextDiff;

use runner::Runner;

/// Cargo runs tests in the package's folder.
const FOLDER: &str = "tests/snapshots";
const PROMPT: &str = ">>> ";

#[test]
fn every_answer_matches_its_transcript() {
    let transcripts = transcripts().unwrap();
    assert!(!transcripts.is_empty(), "no transcript in {FOLDER}");

    let mut failures = Vec::new();
    thread::scope(|scope| {
        let checks: Vec<_> = transcripts
            .iter()
            .map(|path| (path, scope.spawn(move || check(path))))
            .collect();
        for (path, check) in checks {
            if let Err(error) = check.join().unwrap() {
                failures.push(format!("{}: {error:#}", path.display()));
            }
        }
    });
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn transcripts() -> Result<Vec<PathBuf>> {
    let wanted = env::var("WIKIC_SNAPSHOT").unwrap_or_default();
    let mut paths = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".txt") && name.contains(&wanted) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

fn check(path: &Path) -> Result<()> {
    let expected = fs::read_to_string(path)?;
    let actual = replay(&expected)?;
    if actual == expected {
        return Ok(());
    }
    if env::var_os("WIKIC_UPDATE").is_some() {
        return Ok(fs::write(path, actual)?);
    }
    let diff = TextDiff::from_lines(&expected, &actual);
    bail!(
        "the answers differ. If that is intended, run again with WIKIC_UPDATE=1\n{}",
        diff.unified_diff().context_radius(6)
    )
}

/// Runs the commands of a transcript, and returns it with what they print now.
fn replay(transcript: &str) -> Result<String> {
    let mut runner = Runner::new()?;
    let mut replayed = String::new();
    for line in transcript.lines() {
        let Some(command) = line.strip_prefix(PROMPT) else {
            continue;
        };
        let output = runner.run(command).with_context(|| line.to_owned())?;
        replayed.push_str(&format!("{line}\n"));
        if !output.is_empty() {
            replayed.push_str(&format!("{}\n\n", output.trim_end_matches('\n')));
        }
    }
    Ok(format!("{}\n", replayed.trim_end()))
}
