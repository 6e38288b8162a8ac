//! What a verb prints, and its exit code.

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::terminal;
use crate::base::secrets;
use crate::ops::{Answer, NoDetails};

const FAILED: u8 = 1;
const REFUSED: u8 = 2;

pub enum Output {
    /// `text` is printed, or `json` with `--json`.
    Answer {
        text: String,
        json: Value,
        failed: bool,
    },
    /// The verb has done its own printing.
    Nothing,
}

/// A call that was refused or could not run.
#[derive(Serialize, JsonSchema)]
pub struct Refusal {
    /// The cause and the remedy.
    error: String,
}

impl Output {
    pub fn of(answer: &Answer) -> Result<Self> {
        Self::new(answer, answer.reports_failure())
    }

    /// With `failed`, the exit code is 1.
    pub fn new(answer: &Answer<impl Serialize>, failed: bool) -> Result<Self> {
        Ok(Self::Answer {
            text: answer.text.clone(),
            json: serde_json::to_value(answer)?,
            failed,
        })
    }

    /// An answer with no notices and no cursor.
    pub fn with_details(text: String, details: impl Serialize, failed: bool) -> Result<Self> {
        let answer = Answer {
            text,
            notices: Vec::new(),
            cursor: None,
            details,
        };
        Self::new(&answer, failed)
    }

    pub fn text(text: String) -> Result<Self> {
        Self::with_details(text, NoDetails {}, false)
    }
}

pub fn print(outcome: Result<Output>, as_json: bool) -> ExitCode {
    match outcome {
        Ok(Output::Nothing) => ExitCode::SUCCESS,
        Ok(Output::Answer { text, json, failed }) => {
            let printed = if as_json {
                terminal::print_json(&json)
            } else {
                terminal::print_text(&text)
            };
            exit(printed, if failed { FAILED } else { 0 })
        }
        Err(error) => refuse(&format!("{error:#}"), as_json),
    }
}

/// Help and the version reach here too.
pub fn print_usage(usage: &clap::Error, as_json: bool) -> ExitCode {
    if !usage.use_stderr() {
        return exit(usage.print(), 0);
    }
    if !as_json {
        return exit(usage.print(), REFUSED);
    }
    let message = usage.render().to_string();
    refuse(message.trim_start_matches("error: ").trim_end(), true)
}

fn refuse(error: &str, as_json: bool) -> ExitCode {
    let error = secrets::mask(error).into_owned();
    if !as_json {
        terminal::print_error(&error);
        return ExitCode::from(REFUSED);
    }
    let answer = Answer {
        text: error.clone(),
        notices: Vec::new(),
        cursor: None,
        details: Refusal { error },
    };
    let printed = match serde_json::to_value(answer) {
        Ok(json) => terminal::print_json(&json),
        Err(error) => Err(error.into()),
    };
    exit(printed, REFUSED)
}

/// A reader that stops early, as `head` does, is no error.
fn exit(printed: io::Result<()>, code: u8) -> ExitCode {
    match printed {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            terminal::print_error(&format!("cannot write the answer: {error}"));
            ExitCode::from(REFUSED)
        }
        _ => ExitCode::from(code),
    }
}
