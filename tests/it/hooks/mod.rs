//! `wikic hook`, with events in the shapes that each client sends or documents.

mod clients;
mod edits;
mod events;
mod setup;

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

const RETRIES: &str = "A fetch is tried three times.";
const FLUSHES: &str = "Closing flushes the client first.";
const QUESTION: &str = "how does the client fetch a url?";

/// One conversation of one client.
struct Chat<'a> {
    project: &'a Project,
    client: &'a str,
    /// What each of its events holds.
    common: Value,
}

fn cited() -> Project {
    let project = Project::new(HTTP);
    project.save(
        "concepts/retry",
        &format!(
            "{RETRIES}[^1] {FLUSHES}[^2]\n\n[^1]: src/http.py#Client.fetch\n[^2]: src/http.py#close"
        ),
    );
    project
}

fn hook(project: &Project, args: &[&str], input: &str) -> std::process::Output {
    let mut command = project.command();
    command
        .current_dir(project.outside())
        .arg("hook")
        .args(args);
    let mut child = command
        .env("WIKIC_PATIENCE_MS", "600000")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _ = std::io::Write::write_all(&mut child.stdin.take().unwrap(), input.as_bytes());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    output
}

impl<'a> Chat<'a> {
    fn new(project: &'a Project, client: &'a str, id: &str) -> Self {
        let root = project.root();
        let common = match client {
            "cursor" => {
                json!({"conversation_id": id, "cursor_version": "3.7", "workspace_roots": [root]})
            }
            "vscode" | "gemini" => {
                json!({"session_id": id, "cwd": root, "timestamp": "2026-01-01T00:00:00Z"})
            }
            _ => json!({"session_id": id, "cwd": root, "permission_mode": "default"}),
        };
        Self {
            project,
            client,
            common,
        }
    }

    /// Null if it prints nothing.
    #[track_caller]
    fn reply(&self, name: &str, mut event: Value) -> Value {
        event["hook_event_name"] = name.into();
        for (key, value) in self.common.as_object().unwrap() {
            event[key] = value.clone();
        }
        let output = hook(self.project, &[self.client], &event.to_string());
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        if output.stdout.is_empty() {
            return Value::Null;
        }
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The text that the agent is given.
    #[track_caller]
    fn send(&self, name: &str, event: Value) -> String {
        let reply = self.reply(name, event);
        if reply.is_null() {
            return String::new();
        }
        if self.common["cursor_version"].is_string() {
            return reply["additional_context"].as_str().unwrap().to_owned();
        }
        assert_eq!(reply["hookSpecificOutput"]["hookEventName"], name);
        reply["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    fn start(&self, source: &str) -> String {
        self.send("SessionStart", json!({"source": source}))
    }

    fn prompt(&self, prompt: &str) -> String {
        self.send("UserPromptSubmit", json!({"prompt": prompt}))
    }

    fn tool(&self, name: &str, input: Value, output: Value) -> String {
        let (event, key) = match self.client {
            "cursor" => ("postToolUse", "tool_output"),
            "gemini" => ("AfterTool", "tool_response"),
            _ => ("PostToolUse", "tool_response"),
        };
        self.send(
            event,
            json!({"tool_name": name, "tool_input": input, key: output}),
        )
    }

    fn read(&self, path: &str) -> String {
        self.tool(
            "Read",
            json!({"file_path": self.project.path(path)}),
            json!({}),
        )
    }

    fn shell(&self, command: &str, output: &str) -> String {
        self.tool(
            "Bash",
            json!({"command": command}),
            json!({"stdout": output}),
        )
    }

    fn edit(&self, path: &str, old: &str, new: &str) -> String {
        self.project.replace(path, old, new);
        self.tool(
            "Edit",
            json!({"file_path": self.project.path(path)}),
            json!({}),
        )
    }

    fn stop(&self) -> String {
        let reply = self.reply("Stop", json!({"stop_hook_active": false}));
        reply["reason"].as_str().unwrap_or_default().to_owned()
    }
}

fn base_in(text: &str) -> &str {
    &text.split_once(", base ").unwrap().1[..8]
}

/// Waits until the files' stamps can be trusted, so that the saved table is.
fn settle() {
    std::thread::sleep(Duration::from_millis(150));
}
