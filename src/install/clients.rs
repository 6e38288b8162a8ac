//! The clients, and how each wants a server named.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::settings_file;
use crate::base::Digest;
use crate::page::markup;

pub struct Client {
    pub name: &'static str,
    /// Its settings, from the root; empty for a client that has no project folder.
    file: &'static str,
    /// The key of its table of servers.
    pub key: &'static str,
    /// Its program, and its folder in the home folder.
    signs: [&'static str; 2],
    /// What it expands to the project's folder, if it may start the server elsewhere.
    root_variable: Option<&'static str>,
}

pub const CLIENTS: &[Client] = &[
    Client {
        name: "claude-code",
        file: ".mcp.json",
        key: "mcpServers",
        signs: ["claude", ".claude"],
        root_variable: None,
    },
    Client {
        name: "cursor",
        file: ".cursor/mcp.json",
        key: "mcpServers",
        signs: ["cursor", ".cursor"],
        root_variable: Some("${workspaceFolder}"),
    },
    Client {
        name: "vscode",
        file: ".vscode/mcp.json",
        key: "servers",
        signs: ["code", ".vscode"],
        root_variable: Some("${workspaceFolder}"),
    },
    Client {
        name: "codex",
        file: ".codex/config.toml",
        key: "mcp_servers",
        signs: ["codex", ".codex"],
        root_variable: None,
    },
    Client {
        name: "gemini",
        file: ".gemini/settings.json",
        key: "mcpServers",
        signs: ["gemini", ".gemini"],
        root_variable: None,
    },
    Client {
        name: "claude-desktop",
        file: "",
        key: "mcpServers",
        signs: ["", ""],
        root_variable: None,
    },
];

/// Codex passes on only the variables that are listed.
const PASSED_ON: [&str; 8] = [
    "WIKIC_MODEL",
    "WIKIC_PROVIDER",
    "WIKIC_CACHE_DIR",
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "OPENROUTER_API_KEY",
    "ANTHROPIC_API_KEY",
    "OLLAMA_HOST",
];

pub fn program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path)
        .flat_map(|folder| ["", ".exe", ".cmd"].map(|end| folder.join(format!("{name}{end}"))))
        .find(|file| file.is_file())
}

impl Client {
    pub fn is_toml(&self) -> bool {
        self.file.ends_with(".toml")
    }

    pub fn file(&self, root: &Path) -> Result<PathBuf> {
        if self.file.is_empty() {
            Ok(dirs::config_dir()
                .context("there is no home folder: set HOME")?
                .join("Claude")
                .join("claude_desktop_config.json"))
        } else {
            Ok(root.join(self.file))
        }
    }

    pub fn is_detected(&self, root: &Path) -> bool {
        let [name, folder] = self.signs;
        match self.file(root) {
            Ok(file) if self.file.is_empty() => file.parent().is_some_and(Path::exists),
            file => {
                file.is_ok_and(|it| it.exists())
                    || program(name).is_some()
                    || root.join(folder).exists()
                    || dirs::home_dir().is_some_and(|home| home.join(folder).exists())
            }
        }
    }

    /// One file serves all of Claude Desktop's projects, so each project after the first gets a name of its own.
    pub fn server_name(&self, root: &Path, settings: Option<&str>) -> String {
        let servers = settings
            .filter(|_| self.file.is_empty())
            .and_then(|text| settings_file::servers(self, text).ok())
            .unwrap_or_default();
        let serves_root = |entry: &Value| {
            entry["args"].as_array().is_some_and(|args| {
                args.iter()
                    .any(|it| it.as_str().map(Path::new) == Some(root))
            })
        };
        let own = format!(
            "wikic-{}",
            markup::portable_name(&root.file_name().unwrap_or_default().to_string_lossy())
        );
        let names = [
            "wikic".to_owned(),
            own.clone(),
            format!(
                "{own}-{}",
                Digest::of(root.to_string_lossy().as_bytes()).short(4)
            ),
        ];
        names
            .iter()
            .find(|name| serves_root(&servers[name.as_str()]))
            .or_else(|| names.iter().find(|name| servers[name.as_str()].is_null()))
            .unwrap_or(&own)
            .clone()
    }

    /// A project's files hold no path of this machine, so a team can commit them.
    pub fn entry(&self, root: &Path, wiki: Option<&str>) -> Result<Value> {
        let is_discoverable = [".git", "wikic.toml", ".obsidian", "wiki/SCHEMA.md"]
            .iter()
            .any(|mark| root.join(mark).exists())
            || !root.ancestors().any(|it| it.join(".git").exists());
        let (command, root) = match self.file {
            "" => (
                std::env::current_exe()
                    .context("cannot find wikic's own program")?
                    .display()
                    .to_string(),
                Some(root.display().to_string()),
            ),
            _ => (
                "wikic".to_owned(),
                self.root_variable
                    .or((!is_discoverable).then_some("."))
                    .map(str::to_owned),
            ),
        };
        let flags = [("--root", root.as_deref()), ("--wiki", wiki)]
            .into_iter()
            .filter_map(|(flag, value)| Some([flag, value?]))
            .flatten();
        let args: Vec<&str> = ["serve"].into_iter().chain(flags).collect();
        Ok(match self.name {
            "vscode" => json!({"type": "stdio", "command": command, "args": args}),
            "codex" => json!({"command": command, "args": args, "env_vars": PASSED_ON}),
            _ => json!({"command": command, "args": args}),
        })
    }
}
