//! Checks a set-up, and says how to mend each part.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{CLIENTS, Client, clients, settings_file};
use crate::base::text::{clip, count};
use crate::compile::scaffold;
use crate::llm;
use crate::ops::Call;
use crate::snapshot::Workspace;

const PATIENCE: Duration = Duration::from_secs(45);

#[derive(Serialize, JsonSchema)]
pub struct Checks {
    pub checks: Vec<Check>,
}

#[derive(Serialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    /// What was found; for a fault, with its remedy.
    pub message: String,
}

pub fn run(workspace: &Workspace, call: &Call) -> Checks {
    let mut outcomes = vec![(
        "root",
        workspace.with(call.progress, |now| {
            Ok(format!(
                "{}, with {} and {}",
                now.root.display(),
                count(now.project.sources.len(), "source"),
                count(now.project.pages.len(), "page")
            ))
        }),
    )];
    if let Ok((root, layout)) = workspace.locate() {
        let cache = crate::source::cache_folder(&root)
            .context("no folder can be written, so every start compiles anew: set WIKIC_CACHE_DIR");
        outcomes.push(("cache", cache.map(|it| it.display().to_string())));
        outcomes.push((
            "pointer",
            pointer(&root, layout.index().under(&root).exists()),
        ));
        let before = outcomes.len();
        outcomes.extend(
            CLIENTS
                .iter()
                .filter_map(|client| Some((client.name, registration(client, &root).transpose()?))),
        );
        if outcomes.len() == before {
            outcomes.push((
                "clients",
                Err(anyhow!(
                    "the server is registered with none: run `wikic install`"
                )),
            ));
        }
    }
    let model = llm::Model::from_environment(call.model).map(|it| {
        it.map_or(
            "none is named, which is fine: only generate, ask and the judge need one".into(),
            |it| it.to_string(),
        )
    });
    outcomes.push(("model", model));
    let check = |(name, outcome): (&str, Result<String>)| Check {
        name: name.to_owned(),
        ok: outcome.is_ok(),
        message: outcome.unwrap_or_else(|error| format!("{error:#}")),
    };
    Checks {
        checks: outcomes.into_iter().map(check).collect(),
    }
}

fn pointer(root: &Path, is_saved: bool) -> Result<String> {
    let files: Vec<(&str, String)> = ["AGENTS.md", "CLAUDE.md"]
        .into_iter()
        .filter_map(|name| Some((name, super::read(&root.join(name)).ok()??.1)))
        .collect();
    let lacking = files
        .iter()
        .find(|(_, text)| scaffold::pointer_span(text).is_none())
        .map(|(name, _)| *name)
        .or(files.is_empty().then_some("AGENTS.md"));
    match lacking {
        Some(_) if !is_saved => Ok(
            "no wiki is saved yet; the tools work without one, and `wikic init` saves it".into(),
        ),
        Some(name) => bail!("{name} does not tell agents of the wiki: run `wikic init`"),
        None => Ok(format!(
            "in {}",
            files
                .iter()
                .map(|(name, _)| *name)
                .collect::<Vec<_>>()
                .join(" and ")
        )),
    }
}

/// Starts the server as the client would, and reads the index. `None` if it is not registered there.
fn registration(client: &Client, root: &Path) -> Result<Option<String>> {
    let Some((_, text)) = client
        .file(root)
        .ok()
        .map(|file| super::read(&file))
        .transpose()?
        .flatten()
    else {
        return Ok(None);
    };
    let remedy = format!("run `wikic install {}`", client.name);
    let servers = settings_file::servers(client, &text)
        .context("its settings cannot be parsed: correct them")?;
    let entry = &servers[client.server_name(root, Some(&text))];
    let Some(command) = entry["command"].as_str() else {
        return Ok(None);
    };
    // The settings may have come with a cloned repository, so nothing but wikic itself is started.
    let program = if Path::new(command).is_absolute() {
        Some(command.into())
    } else {
        clients::program(command).filter(|_| command == "wikic")
    };
    let program = program.filter(|it| it.is_file()).with_context(|| {
        format!("`{command}` is not on PATH: add wikic's folder to PATH, or {remedy}")
    })?;
    let is_own = std::env::current_exe().is_ok_and(|own| own == program);
    let args: Vec<String> = entry["args"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .map(|it| it.replace("${workspaceFolder}", &root.to_string_lossy()))
        .collect();
    ensure!(
        (is_own
            || (program.file_stem().is_some_and(|it| it == "wikic") && !program.starts_with(root)))
            && args.first().is_some_and(|it| it == "serve"),
        "it does not start `wikic serve`, so it was not tried: {remedy}"
    );
    let home = dirs::home_dir().filter(|home| {
        home.is_dir() && matches!(client.name, "cursor" | "vscode" | "claude-desktop")
    });
    let mut command = Command::new(program);
    let mut server = command
        .args(args)
        .current_dir(home.as_deref().unwrap_or(root))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .with_context(|| format!("it cannot be started: {remedy}"))?;
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "wikic doctor", "version": "1"}}}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "read_index", "arguments": {}}}),
    ];
    server.stdin.iter_mut().for_each(|input| {
        messages
            .iter()
            .for_each(|message| _ = writeln!(input, "{message}"))
    });
    let (output, (sender, receiver)) = (server.stdout.take(), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        sender.send(output.and_then(|it| {
            BufReader::new(it)
                .lines()
                .map_while(Result::ok)
                .filter_map(|line| serde_json::from_str::<Value>(&line).ok())
                .find(|it| it["id"] == 2)
        }))
    });
    let reply = receiver.recv_timeout(PATIENCE).ok().flatten();
    let _ = (server.kill(), server.wait());
    let reply = reply.with_context(|| format!("the server gave no answer: {remedy}"))?;
    let first_line = clip(
        reply["result"]["content"][0]["text"]
            .as_str()
            .and_then(|it| it.lines().next())
            .unwrap_or_default(),
        200,
    );
    ensure!(
        reply["result"]["isError"] != true && !first_line.is_empty(),
        "the server answered \"{first_line}\": {remedy}"
    );
    Ok(Some(format!(
        "the server answers \"{}\"",
        clip(&first_line, 60)
    )))
}
