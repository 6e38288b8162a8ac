//! Runs the commands of one transcript.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use serde_json::{Value, from_str};

use super::tree::Tree;
use crate::base::Silent;
use crate::ops::{self, Actor, Call, Caller, Request};
use crate::session;
use crate::snapshot::{Location, Workspace};

/// The fields of an answer that a later call can pass back, as `$revision` and so on.
const VARIABLES: [&str; 3] = ["revision", "task", "cursor"];

pub struct Runner {
    tree: Tree,
    workspace: Workspace,
    variables: BTreeMap<&'static str, String>,
}

impl Runner {
    pub fn new() -> Result<Self> {
        let tree = Tree::new()?;
        let workspace = Workspace::new(Location {
            root: Some(tree.root.clone()),
            ..Location::default()
        });
        Ok(Self {
            tree,
            workspace,
            variables: BTreeMap::new(),
        })
    }

    /// What the command prints. A tool's refusal is printed too: an error is a fault of the transcript.
    pub fn run(&mut self, command: &str) -> Result<String> {
        let (verb, arguments) = command.split_once(' ').unwrap_or((command, "{}"));
        match verb {
            "#" => {}
            "unpack" => self.tree.unpack(arguments)?,
            "write" => {
                let [path, text]: [String; 2] = from_str(arguments)?;
                self.tree.write(&path, &text)?;
            }
            "replace" => {
                let [path, old, new]: [String; 3] = from_str(arguments)?;
                self.tree.replace(&path, &old, &new)?;
            }
            "rename" => {
                let [from, to]: [String; 2] = from_str(arguments)?;
                self.tree.rename(&from, &to)?;
            }
            "pad" => {
                let padded = self.tree.read(arguments)? + &"\n".repeat(2_000);
                self.tree.write(arguments, &padded)?;
            }
            "remove" => self.tree.remove(arguments)?,
            "commit" => self.tree.commit(arguments)?,
            "show" => return Ok(self.redact(&self.tree.read(arguments)?)),
            tool => {
                let output = self.call(tool, arguments)?;
                return Ok(self.redact(&output));
            }
        }
        Ok(String::new())
    }

    fn call(&mut self, tool: &str, arguments: &str) -> Result<String> {
        let mut arguments = arguments.to_owned();
        for (name, value) in &self.variables {
            arguments = arguments.replace(&format!("${name}"), value);
        }
        let call = Call {
            caller: Caller::Chat,
            progress: &Silent,
            model: None,
            actor: Actor::LOCAL,
        };
        let answer = match session::call(&self.workspace, &request(tool, &arguments)?, &call) {
            Ok(answer) => serde_json::to_value(answer)?,
            Err(error) => return Ok(format!("=> error: {error:#}")),
        };
        for name in VARIABLES {
            if let Some(value) = answer[name].as_str() {
                self.variables.insert(name, value.to_owned());
            }
        }
        render(answer)
    }

    /// Replaces what differs from one run to the next.
    fn redact(&self, output: &str) -> String {
        output
            .replace(&*self.tree.root.to_string_lossy(), "[ROOT]")
            .replace(&ops::today(), "[TODAY]")
    }
}

fn request(tool: &str, arguments: &str) -> Result<Request> {
    Ok(match tool {
        "read_index" => Request::ReadIndex(from_str(arguments)?),
        "read_page" => Request::ReadPage(from_str(arguments)?),
        "query" => Request::Query(from_str(arguments)?),
        "ingest" => Request::Ingest(from_str(arguments)?),
        "lint" => Request::Lint(from_str(arguments)?),
        _ => bail!("there is no command `{tool}`"),
    })
}

/// The text of an answer, then a line for each other field, or for each object in its list.
fn render(answer: Value) -> Result<String> {
    let text = answer["text"].as_str().context("an answer has text")?;
    let mut lines = vec![text.to_owned()];
    for (name, value) in answer.as_object().context("an answer is an object")? {
        match value {
            Value::Null => {}
            Value::Array(items) if items.iter().all(Value::is_object) => {
                for item in items {
                    lines.push(format!("=> {name}: {}", without_repeats(item, text)));
                }
            }
            _ if name == "text" => {}
            _ => lines.push(format!("=> {name}: {value}")),
        }
    }
    Ok(lines.join("\n"))
}

/// Leaves out a hit's text or a finding's message if the answer's text has already shown it.
fn without_repeats(item: &Value, shown: &str) -> Value {
    let mut item = item.clone();
    if let Some(fields) = item.as_object_mut() {
        fields.retain(|name, value| {
            let is_prose = name == "text" || name == "message";
            !(is_prose && value.as_str().is_some_and(|prose| shown.contains(prose)))
        });
    }
    item
}
