//! Checks a set-up, and says how to mend each part.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::doctor_hooks::{self, Sample};
use super::{CLIENTS, Client, clients, program, remote, settings_file, variables};
use crate::base::RelPath;
use crate::base::text::{clip, count, list};
use crate::compile::scaffold;
use crate::hook::protocol::Dialect;
use crate::llm;
use crate::model::{History, HistoryLimit, Role};
use crate::ops::Call;
use crate::snapshot::{Snapshot, Workspace};
use crate::source::Git;

const SERVER_TIMEOUT: Duration = Duration::from_secs(45);
const READ_INDEX_ID: u32 = 2;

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

impl Check {
    fn new(name: &str, outcome: Result<String>) -> Self {
        Self {
            name: name.to_owned(),
            ok: outcome.is_ok(),
            message: outcome.unwrap_or_else(|error| format!("{error:#}")),
        }
    }
}

pub fn run(workspace: &Workspace, call: &Call) -> Checks {
    let description = workspace.with(call.progress, |snapshot| Ok(describe_root(snapshot)));
    let mut checks = vec![Check::new("root", description)];
    if let Ok((root, layout)) = workspace.locate() {
        // A wiki that holds only notes has no schema, and needs no pointer.
        let is_saved = layout.schema().under(&root).exists();
        checks.push(Check::new(
            "files",
            workspace.with(call.progress, check_files),
        ));
        checks.push(Check::new("git", check_git(&root)));
        checks.push(Check::new("cache", check_cache(&root)));
        checks.push(Check::new("pointer", check_pointer(&root, is_saved)));
        checks.extend(check_clients(&root));
        let file = workspace.with(call.progress, |snapshot| sample_file(snapshot, call));
        checks.extend(check_hooks(&Sample {
            root: &root,
            layout: &layout,
            file: file.ok().flatten().as_ref(),
        }));
    }
    checks.push(Check::new("model", check_model(call.model)));
    Checks { checks }
}

fn describe_root(snapshot: &Snapshot) -> String {
    format!(
        "{}, with {} and {}",
        snapshot.root.display(),
        count(snapshot.project.sources.len(), "source"),
        count(snapshot.project.pages.len(), "page")
    )
}

/// Leaving files out is no fault, unless they hold nearly all the code.
fn check_files(snapshot: &Snapshot) -> Result<String> {
    let gaps = snapshot.gaps(&RelPath::root());
    if gaps.is_empty() {
        return Ok("all are read".into());
    }
    let lines = gaps
        .iter()
        .map(|gap| format!("\n        {}", gap.describe(5)));
    let message = format!("not read:{}", lines.collect::<String>());
    ensure!(snapshot.gap_of_missing_code().is_none(), message);
    Ok(message)
}

fn check_git(root: &Path) -> Result<String> {
    match Git::new(root, crate::source::memo(None)).limit() {
        None => Ok("the history can be read".into()),
        Some(limit @ HistoryLimit::Unreadable(_)) => bail!("{limit}"),
        Some(limit) => Ok(limit.to_string()),
    }
}

/// It also builds the search index, for which a hook would not wait.
fn sample_file(snapshot: &Snapshot, call: &Call) -> Result<Option<RelPath>> {
    snapshot.search(call.progress)?;
    let mut sources = snapshot.project.sources.values();
    let code = sources.find(|source| source.role == Role::Code);
    Ok(code.map(|source| source.path.clone()))
}

fn check_hooks(sample: &Sample) -> Vec<Check> {
    let mut checks = Vec::new();
    for dialect in Dialect::ALL {
        if let Some(outcome) = doctor_hooks::check(dialect, sample).transpose() {
            checks.push(Check::new(&format!("{} hooks", dialect.name()), outcome));
        }
    }
    checks
}

fn check_cache(root: &Path) -> Result<String> {
    let folder = crate::source::cache_folder(root)
        .context("no folder can be written, so every start compiles anew: set WIKIC_CACHE_DIR")?;
    Ok(folder.display().to_string())
}

fn check_model(name: Option<&str>) -> Result<String> {
    Ok(match llm::Model::from_environment(name)? {
        Some(model) => model.to_string(),
        None => "none is named, which is fine: only generate, ask and the judge need one".into(),
    })
}

fn check_pointer(root: &Path, is_saved: bool) -> Result<String> {
    let mut with_pointer = Vec::new();
    let mut without_pointer = Vec::new();
    for name in ["AGENTS.md", "CLAUDE.md"] {
        let Ok(Some(file)) = super::read(&root.join(name)) else {
            continue;
        };
        if scaffold::pointer_span(&file.text).is_some() {
            with_pointer.push(name);
        } else if name == "AGENTS.md" || !scaffold::imports_agents_file(&file.text) {
            without_pointer.push(name);
        }
    }
    if without_pointer.is_empty() && !with_pointer.is_empty() {
        return Ok(format!("in {}", with_pointer.join(" and ")));
    }
    if !is_saved {
        return Ok(
            "no wiki is saved yet, or only notes; the tools work without one, and `wikic init` saves it".into(),
        );
    }
    let name = without_pointer.first().unwrap_or(&"AGENTS.md");
    bail!("{name} does not tell agents of the wiki: run `wikic init`")
}

fn check_clients(root: &Path) -> Vec<Check> {
    let mut checks = Vec::new();
    for client in CLIENTS {
        if let Some(outcome) = check_registration(client, root).transpose() {
            checks.push(Check::new(client.name, outcome));
        }
        if let Some(outcome) = remote::check(client, root) {
            checks.push(Check::new(
                &format!("{} shared server", client.name),
                outcome,
            ));
        }
    }
    if checks.is_empty() {
        let error = anyhow!("the server is registered with none: run `wikic install`");
        checks.push(Check::new("clients", Err(error)));
    }
    checks
}

/// Starts the server as the client would, and reads the index. `None` if it is not registered there.
fn check_registration(client: &Client, root: &Path) -> Result<Option<String>> {
    let Ok(path) = client.settings_path(root) else {
        return Ok(None);
    };
    let Some(settings) = super::read(&path)? else {
        return Ok(None);
    };
    let servers = settings_file::servers(client, &settings.text)
        .context("its settings cannot be parsed: correct them")?;
    let entry = &servers[client.server_name(root, &settings.text)];
    let Some(command) = entry["command"].as_str() else {
        return Ok(None);
    };

    let remedy = format!("run `wikic install {}`", client.name);
    let program = find_program(command).with_context(|| {
        format!("`{command}` is not on PATH: add wikic's folder to PATH, or {remedy}")
    })?;
    let args: Vec<String> = settings_file::strings(&entry["args"])
        .map(|arg| arg.replace(clients::WORKSPACE_FOLDER, &root.to_string_lossy()))
        .collect();
    // The settings may have come with a cloned repository, so nothing but wikic itself is started.
    ensure!(
        is_wikic(&program, root) && args.first().is_some_and(|verb| verb == "serve"),
        "it does not start `wikic serve`, so it was not tried: {remedy}"
    );

    let lost = variables::lost(client, entry);
    ensure!(
        lost.is_empty(),
        "the client would keep {} from the server: {remedy}, and add what is still missing to the server's `env`",
        list(&lost, 5)
    );

    let mut server = Command::new(program);
    server.args(args).current_dir(starting_folder(client, root));
    let reply = call_read_index(server)
        .with_context(|| format!("it cannot be started: {remedy}"))?
        .with_context(|| format!("the server gave no answer: {remedy}"))?;
    let text = reply["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or_default();
    let first_line = clip(text.lines().next().unwrap_or_default(), 200);
    ensure!(
        reply["result"]["isError"] != true && !first_line.is_empty(),
        "the server answered \"{first_line}\": {remedy}"
    );
    Ok(Some(format!(
        "the server answers \"{}\"{}",
        clip(&first_line, 60),
        variables::tracing_note(client).unwrap_or_default()
    )))
}

fn find_program(command: &str) -> Option<PathBuf> {
    if command == "wikic" {
        return program::on_path();
    }
    let path = Path::new(command);
    if path.is_absolute() && path.is_file() {
        return Some(path.to_owned());
    }
    None
}

/// Whether it is this very program, or another of its name that the project did not bring.
pub(super) fn is_wikic(program: &Path, root: &Path) -> bool {
    if std::env::current_exe().is_ok_and(|own| own == program) {
        return true;
    }
    program.file_stem().is_some_and(|name| name == "wikic") && !program.starts_with(root)
}

fn starting_folder(client: &Client, root: &Path) -> PathBuf {
    match dirs::home_dir() {
        Some(home) if client.starts_elsewhere() && home.is_dir() => home,
        _ => root.to_owned(),
    }
}

/// Starts the server, makes the call, and ends the server. `None` if no reply came in time.
fn call_read_index(mut command: Command) -> std::io::Result<Option<Value>> {
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "wikic doctor", "version": "1"},
        }}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": READ_INDEX_ID, "method": "tools/call", "params": {
            "name": "read_index",
            "arguments": {},
        }}),
    ];
    if let Some(input) = &mut server.stdin {
        for message in messages {
            // A server that has already ended shows as a missing reply.
            let _ = writeln!(input, "{message}");
        }
    }
    let output = server.stdout.take();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(output.and_then(find_reply)));
    let reply = receiver.recv_timeout(SERVER_TIMEOUT).ok().flatten();
    let _ = server.kill();
    let _ = server.wait();
    Ok(reply)
}

fn find_reply(output: ChildStdout) -> Option<Value> {
    BufReader::new(output)
        .lines()
        .map_while(Result::ok)
        .filter_map(|line| serde_json::from_str::<Value>(&line).ok())
        .find(|message| message["id"] == READ_INDEX_ID)
}
