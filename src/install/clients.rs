//! The clients, and how each wants a server named.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{program, settings_file, variables};
use crate::base::Digest;
use crate::page::markup;
use crate::source;

pub struct Client {
    pub name: &'static str,
    /// The key of its table of servers.
    pub key: &'static str,
    scope: Scope,
}

/// Where a client keeps its servers.
enum Scope {
    Project {
        /// Its settings, from the root.
        file: &'static str,
        program: &'static str,
        /// Its folder, in the root or in the home folder.
        folder: &'static str,
        /// What it expands to the root, if it may start the server elsewhere.
        root_variable: Option<&'static str>,
    },
    /// One file for all projects, in a folder of the user's configuration folder.
    User {
        folder: &'static str,
        file: &'static str,
    },
}

pub const WORKSPACE_FOLDER: &str = "${workspaceFolder}";

pub const CLIENTS: &[Client] = &[
    Client {
        name: "claude-code",
        key: "mcpServers",
        scope: Scope::Project {
            file: ".mcp.json",
            program: "claude",
            folder: ".claude",
            root_variable: None,
        },
    },
    Client {
        name: "cursor",
        key: "mcpServers",
        scope: Scope::Project {
            file: ".cursor/mcp.json",
            program: "cursor",
            folder: ".cursor",
            root_variable: Some(WORKSPACE_FOLDER),
        },
    },
    Client {
        name: "vscode",
        key: "servers",
        scope: Scope::Project {
            file: ".vscode/mcp.json",
            program: "code",
            folder: ".vscode",
            root_variable: Some(WORKSPACE_FOLDER),
        },
    },
    Client {
        name: "codex",
        key: "mcp_servers",
        scope: Scope::Project {
            file: ".codex/config.toml",
            program: "codex",
            folder: ".codex",
            root_variable: None,
        },
    },
    Client {
        name: "gemini",
        key: "mcpServers",
        scope: Scope::Project {
            file: ".gemini/settings.json",
            program: "gemini",
            folder: ".gemini",
            root_variable: None,
        },
    },
    Client {
        name: "claude-desktop",
        key: "mcpServers",
        scope: Scope::User {
            folder: "Claude",
            file: "claude_desktop_config.json",
        },
    },
];

fn is_on_path(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let names = ["", ".exe", ".cmd"].map(|extension| format!("{program}{extension}"));
    std::env::split_paths(&path).any(|folder| names.iter().any(|name| folder.join(name).is_file()))
}

/// An app that Windows installed from an MSIX package sees a private folder laid over the `usual` one.
fn packaged_or(usual: PathBuf, packages: &Path, app: &str, file: &str) -> PathBuf {
    let prefix = format!("{app}_");
    let mut entries = fs::read_dir(packages).into_iter().flatten().flatten();
    let Some(package) = entries.find(|it| it.file_name().to_string_lossy().starts_with(&prefix))
    else {
        return usual;
    };
    let mut private = package.path();
    private.extend(["LocalCache", "Roaming", app, file]);
    // A new private file would hide the servers in the usual one.
    if usual.exists() && !private.exists() {
        return usual;
    }
    private
}

impl Client {
    pub fn is_toml(&self) -> bool {
        let (Scope::Project { file, .. } | Scope::User { file, .. }) = self.scope;
        file.ends_with(".toml")
    }

    /// Where it looks for a project's skills, from the root.
    pub fn skills_folder(&self) -> Option<&'static str> {
        match self.name {
            "claude-code" => Some(".claude/skills"),
            "cursor" => Some(".cursor/skills"),
            "vscode" => Some(".github/skills"),
            "codex" => Some(".agents/skills"),
            "gemini" => Some(".gemini/skills"),
            _ => None,
        }
    }

    /// Whether it may start the server in a folder other than the root.
    pub fn starts_elsewhere(&self) -> bool {
        match self.scope {
            Scope::Project { root_variable, .. } => root_variable.is_some(),
            Scope::User { .. } => true,
        }
    }

    pub fn settings_path(&self, root: &Path) -> Result<PathBuf> {
        match self.scope {
            Scope::Project { file, .. } => Ok(root.join(file)),
            Scope::User { folder, file } => {
                let config = dirs::config_dir().context("there is no home folder: set HOME")?;
                let usual = config.join(folder).join(file);
                Ok(match dirs::data_local_dir() {
                    Some(local) if cfg!(windows) => {
                        packaged_or(usual, &local.join("Packages"), folder, file)
                    }
                    _ => usual,
                })
            }
        }
    }

    pub fn is_detected(&self, root: &Path) -> bool {
        match self.scope {
            Scope::Project {
                file,
                program,
                folder,
                ..
            } => {
                root.join(file).exists()
                    || is_on_path(program)
                    || root.join(folder).exists()
                    || dirs::home_dir().is_some_and(|home| home.join(folder).exists())
            }
            Scope::User { .. } => self
                .settings_path(root)
                .is_ok_and(|file| file.parent().is_some_and(Path::exists)),
        }
    }

    /// Where one file serves all projects, each project after the first gets a name of its own.
    pub fn server_name(&self, root: &Path, settings: &str) -> String {
        if let Scope::Project { .. } = self.scope {
            return "wikic".to_owned();
        }
        let servers = settings_file::servers(self, settings).unwrap_or_default();
        let folder = root.file_name().unwrap_or_default().to_string_lossy();
        let by_folder = format!("wikic-{}", markup::portable_name(&folder));
        let hash = Digest::of(root.to_string_lossy().as_bytes()).short(4);
        let by_hash = format!("{by_folder}-{hash}");
        let names = ["wikic", &by_folder, &by_hash];

        let registered = names.into_iter().find(|name| {
            settings_file::strings(&servers[name]["args"]).any(|arg| Path::new(arg) == root)
        });
        let unused = names.into_iter().find(|name| servers[name].is_null());
        registered.or(unused).unwrap_or(&by_folder).to_owned()
    }

    /// A project's files hold no path of this machine, so a team can commit them.
    pub fn entry(&self, root: &Path, wiki: Option<&str>) -> Result<Value> {
        let mut command = "wikic".to_owned();
        let root_argument = match self.scope {
            Scope::User { .. } => {
                command = program::lasting_path()?.display().to_string();
                Some(root.display().to_string())
            }
            Scope::Project {
                root_variable: Some(variable),
                ..
            } => Some(variable.to_owned()),
            Scope::Project { .. } if is_discoverable(root) => None,
            Scope::Project { .. } => Some(".".to_owned()),
        };

        let mut args = vec!["serve"];
        if let Some(root) = &root_argument {
            args.extend(["--root", root]);
        }
        if let Some(wiki) = wiki {
            args.extend(["--wiki", wiki]);
        }
        Ok(match self.name {
            "vscode" => json!({"type": "stdio", "command": command, "args": args}),
            "codex" => {
                json!({"command": command, "args": args, "env_vars": variables::dropped_by(self)})
            }
            "gemini" => {
                json!({"command": command, "args": args, "env": variables::passed_on(self)})
            }
            _ => json!({"command": command, "args": args}),
        })
    }
}

/// Whether a server started in `root` takes it as the root, and not a repository above it.
pub fn is_discoverable(root: &Path) -> bool {
    source::is_marked(root) || !root.ancestors().any(|folder| folder.join(".git").exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packaged_app_gets_the_file_that_it_reads() {
        let home = tempfile::tempdir().unwrap();
        let (usual, packages) = (home.path().join("a.json"), home.path().join("Packages"));
        let chosen = || packaged_or(usual.clone(), &packages, "Claude", "a.json");
        fs::create_dir_all(packages.join("ClaudeTools_1")).unwrap();
        assert_eq!(chosen(), usual);

        let private = packages.join("Claude_1/LocalCache/Roaming/Claude/a.json");
        fs::create_dir_all(private.parent().unwrap()).unwrap();
        assert_eq!(chosen(), private);
        fs::write(&usual, "{}").unwrap();
        assert_eq!(chosen(), usual);
        fs::write(&private, "{}").unwrap();
        assert_eq!(chosen(), private);
    }
}
