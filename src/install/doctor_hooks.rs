//! Fires each hook that is set up, as its client would.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::json_file::JsonFile;
use super::{doctor, hooks, program};
use crate::base::RelPath;
use crate::base::text::{clip, one_line};
use crate::hook::protocol::{Dialect, Moment};
use crate::hook::{self, split};
use crate::model::Layout;
use crate::model::settings::Hook;

pub struct Sample<'a> {
    pub root: &'a Path,
    pub layout: &'a Layout,
    /// A file for the tool to have read.
    pub file: Option<&'a RelPath>,
}

/// `None` if the client has no hooks of ours.
pub fn check(dialect: Dialect, sample: &Sample) -> Result<Option<String>> {
    let Some(settings) = super::read(&sample.root.join(hooks::file(dialect)))? else {
        return Ok(None);
    };
    let file = JsonFile::parse(&settings.text)
        .with_context(|| format!("{} cannot be parsed: correct it", hooks::file(dialect)))?;
    let remedy = format!("run `wikic install {}`", dialect.name());
    let mut outcomes = Vec::new();
    for &(event, moment) in dialect.events() {
        for command in hooks::commands(&file, event) {
            let reply = fire(&command, &sample.event(event, moment), sample.root)
                .with_context(|| format!("{event} failed ({remedy})"))?;
            let must_answer = matches!(moment, Moment::SessionStart | Moment::SubagentStart)
                && !hook::is_disabled(sample.layout, Hook::Start);
            ensure!(
                reply.is_some() || !must_answer,
                "{event} gave no index: if the project is very large, raise WIKIC_PATIENCE_MS"
            );
            let outcome = if reply.is_some() { "answers" } else { "runs" };
            outcomes.push(format!("{event} {outcome}"));
        }
    }
    if outcomes.is_empty() {
        return Ok(None);
    }
    let disabled = Hook::ALL
        .into_iter()
        .filter(|it| hook::is_disabled(sample.layout, *it));
    outcomes.extend(disabled.map(|hook| format!("`{}` is turned off", hook.name())));
    Ok(Some(outcomes.join(", ")))
}

impl Sample<'_> {
    /// It names no conversation, so nothing is remembered of it.
    fn event(&self, name: &str, moment: Moment) -> Value {
        let file = self.file.map_or("", RelPath::as_str);
        let mut event = json!({"hook_event_name": name, "cwd": self.root.to_string_lossy()});
        if moment == Moment::Prompt {
            event["prompt"] = format!("`{file}`").into();
        }
        if matches!(moment, Moment::AfterTool | Moment::AfterFailedCommand) {
            event["tool_name"] = "Read".into();
            event["tool_input"] = json!({"file_path": file});
        }
        event
    }
}

/// The settings may have come with a cloned repository, so no shell is used, and nothing but wikic is started.
fn fire(command: &str, event: &Value, root: &Path) -> Result<Option<Value>> {
    let commands = split::split(command.trim_end_matches(hooks::NEVER_FAIL));
    let program = program::on_path().context("`wikic` is not on PATH: add its folder to PATH")?;
    ensure!(
        commands.len() == 1 && doctor::is_wikic(&program, root),
        "it does more than start `wikic hook`, so it was not tried"
    );
    let mut child = Command::new(program)
        .args(&commands[0].words[1..])
        .current_dir(root)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    if let Some(mut input) = child.stdin.take() {
        // One that has already ended says why.
        let _ = write!(input, "{event}");
    }
    let output = child.wait_with_output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success() && !errors.contains("error:"),
        "{}",
        clip(&one_line(&errors), 200)
    );
    if output.stdout.is_empty() {
        return Ok(None);
    }
    serde_json::from_slice(&output.stdout).context("its reply is not JSON")
}
