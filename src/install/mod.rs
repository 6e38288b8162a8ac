//! Registers the server with coding agents, and checks what is registered.

mod clients;
pub mod doctor;
mod doctor_hooks;
mod hooks;
mod json_file;
mod program;
mod remote;
mod settings_file;
mod variables;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use clients::{CLIENTS, Client};

use crate::base::encoding;
use crate::compile::scaffold;
use crate::hook::protocol::Dialect;

const CURSOR_RULE_PATH: &str = ".cursor/rules/wikic.mdc";
const CURSOR_RULE: &str = include_str!("cursor-rule.mdc");

pub struct Options<'a> {
    pub root: &'a Path,
    pub wiki: Option<&'a str>,
    /// A shared server, to register in place of the local one and its hooks.
    pub url: Option<&'a str>,
    pub has_hooks: bool,
    pub removes: bool,
    pub is_dry_run: bool,
}

pub struct Report {
    /// What to tell the user.
    pub text: String,
    pub changed: Vec<String>,
}

/// What one file holds and should hold. `None` means that there is no file.
struct Edit {
    client: &'static str,
    path: PathBuf,
    old: Option<TextFile>,
    new: Option<String>,
    /// What of ours it is to hold.
    contents: String,
}

struct TextFile {
    /// Kept so that a new text can be written in the same encoding.
    bytes: Vec<u8>,
    text: String,
}

/// Every file is parsed before any is written.
pub fn run(names: &[String], options: &Options) -> Result<Report> {
    hooks::ensure_fit_for_a_command(options)?;
    let mut edits = Vec::new();
    for client in choose_clients(names, options.root)? {
        match options.url {
            None => edits.extend(edits_for(client, options)?),
            Some(_) if names.is_empty() && !remote::is_supported(client) => {}
            Some(_) => edits.push(settings_edit(client, options)?),
        }
    }

    let verb = if options.is_dry_run {
        "would change"
    } else if options.removes {
        "removed from"
    } else {
        "registered in"
    };
    let advice = if options.removes || options.url.is_some() {
        Vec::new()
    } else {
        program::make_available(options.is_dry_run)?
    };
    let mut lines = Vec::new();
    let mut changed = Vec::new();
    for edit in edits {
        let client = edit.client;
        let relative = edit.path.strip_prefix(options.root).unwrap_or(&edit.path);
        let shown = relative.display().to_string().replace('\\', "/");
        if edit.old.as_ref().map(|old| &old.text) == edit.new.as_ref() {
            let state = if options.removes {
                "has nothing of wikic's"
            } else {
                "is as it should be"
            };
            lines.push(format!("{client}: {shown} {state}"));
            continue;
        }
        if !options.is_dry_run {
            edit.apply(options.root)
                .with_context(|| format!("cannot write {shown}"))?;
        }
        if options.removes || edit.contents.is_empty() {
            lines.push(format!("{client}: {verb} {shown}"));
        } else {
            lines.push(format!("{client}: {verb} {shown}: {}", edit.contents));
        }
        changed.push(shown);
    }
    if !options.removes && options.url.is_some() {
        let variable = remote::TOKEN_VARIABLE;
        lines.push(format!(
            "Set {variable} to your token wherever the client starts."
        ));
    }
    lines.extend(advice);
    if !options.removes
        && changed
            .iter()
            .any(|path| path == hooks::file(Dialect::Codex))
    {
        lines.push("Codex runs hooks only once you have trusted them, in /hooks.".into());
    }
    if !changed.is_empty() && !options.is_dry_run {
        let next = if options.removes {
            "Restart the client. The wiki stays, and so does any pointer to it in AGENTS.md and CLAUDE.md."
        } else {
            "Restart the client to take it up; `wikic doctor` checks it."
        };
        lines.push(next.into());
    }
    Ok(Report {
        text: lines.join("\n"),
        changed,
    })
}

/// Those that are named, or else those found on this machine.
fn choose_clients(names: &[String], root: &Path) -> Result<Vec<&'static Client>> {
    let known: Vec<&str> = CLIENTS.iter().map(|client| client.name).collect();
    let choices = known.join(", ");
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        bail!("`{unknown}` is no client that wikic knows: use {choices}");
    }
    let mut chosen = Vec::new();
    for client in CLIENTS {
        let is_named = names.iter().any(|name| name == client.name);
        if is_named || (names.is_empty() && client.is_detected(root)) {
            chosen.push(client);
        }
    }
    ensure!(
        !chosen.is_empty(),
        "no client was found on this machine: name one of {choices}"
    );
    Ok(chosen)
}

fn edits_for(client: &Client, options: &Options) -> Result<Vec<Edit>> {
    let mut edits = vec![settings_edit(client, options)?];
    if let Some(dialect) = Dialect::named(client.name) {
        let path = options.root.join(hooks::file(dialect));
        // Gemini CLI has its servers and its hooks in one file.
        if path != edits[0].path {
            edits.push(Edit::of_file(client, path)?);
        }
        let last = edits.len() - 1;
        edits[last].change_hooks(dialect, options)?;
    }
    if client.name == "cursor" {
        let contents = "a rule that points to the wiki";
        edits.push(own_file_edit(
            client,
            options,
            CURSOR_RULE_PATH,
            CURSOR_RULE,
            contents,
        )?);
    }
    if let Some(folder) = client.skills_folder() {
        let name = scaffold::WRITE_WIKI.name;
        let path = format!("{folder}/{name}/SKILL.md");
        let contents = format!("the skill {name}");
        edits.push(own_file_edit(
            client,
            options,
            &path,
            &scaffold::skill(),
            &contents,
        )?);
    }
    Ok(edits)
}

fn cannot_be_parsed(path: &Path) -> String {
    format!(
        "{} cannot be parsed, so nothing was written: correct it, and run this again",
        path.display()
    )
}

fn settings_edit(client: &Client, options: &Options) -> Result<Edit> {
    let path = client.settings_path(options.root)?;
    let old = read(&path)?;
    let old_text = old.as_ref().map_or("", |old| &old.text);
    let name = match options.url {
        Some(_) => remote::NAME.to_owned(),
        None => client.server_name(options.root, old_text),
    };
    let new_text = if options.removes {
        settings_file::without_server(client, old_text, &name)
    } else {
        let entry = match options.url {
            Some(url) => remote::entry(client, &remote::endpoint(url)?)?,
            None => client.entry(options.root, options.wiki)?,
        };
        settings_file::with_server(client, old_text, &name, &entry)
    };
    let new_text = new_text.with_context(|| cannot_be_parsed(&path))?;
    // To remove a link would leave the server in the file that it leads to.
    let may_go = old.is_none() || (new_text != old_text && !path.is_symlink());
    let new = if may_go && holds_nothing(&new_text, client) {
        None
    } else {
        Some(new_text)
    };
    Ok(Edit {
        client: client.name,
        path,
        old,
        new,
        contents: "the server".into(),
    })
}

fn holds_nothing(settings: &str, client: &Client) -> bool {
    let marks: String = settings.split_whitespace().collect();
    marks.is_empty() || marks == format!(r#"{{"{}":{{}}}}"#, client.key)
}

/// A file that is all ours. One that the user has edited is neither replaced nor removed.
fn own_file_edit(
    client: &Client,
    options: &Options,
    path: &str,
    text: &str,
    contents: &str,
) -> Result<Edit> {
    let path = options.root.join(path);
    let old = read(&path)?;
    let new = match &old {
        Some(old) if old.text != text => Some(old.text.clone()),
        _ if options.removes => None,
        _ => Some(text.to_owned()),
    };
    Ok(Edit {
        client: client.name,
        path,
        old,
        new,
        contents: contents.to_owned(),
    })
}

impl Edit {
    /// It changes nothing yet.
    fn of_file(client: &Client, path: PathBuf) -> Result<Self> {
        let old = read(&path)?;
        Ok(Self {
            client: client.name,
            path,
            new: old.as_ref().map(|old| old.text.clone()),
            old,
            contents: String::new(),
        })
    }

    /// A file that held nothing else is removed with the hooks, unless it is a link.
    fn change_hooks(&mut self, dialect: Dialect, options: &Options) -> Result<()> {
        let before = self.new.as_deref().unwrap_or_default();
        let after = if options.removes {
            hooks::without_ours(dialect, before)
        } else {
            hooks::with_ours(dialect, before, options)
        };
        let after = after.with_context(|| cannot_be_parsed(&self.path))?;
        if after != before {
            let is_empty = after.split_whitespace().collect::<String>() == "{}";
            self.new = (!is_empty || self.path.is_symlink()).then_some(after);
        }
        let contents = hooks::contents(dialect, options);
        if !self.contents.is_empty() {
            self.contents += "; ";
        }
        self.contents += &contents;
        Ok(())
    }

    fn apply(&self, root: &Path) -> Result<()> {
        ensure_stays_inside(&self.path, root)?;
        let Some(new) = &self.new else {
            fs::remove_file(&self.path)?;
            remove_empty_folders(&self.path, root);
            return Ok(());
        };
        let old_bytes = self.old.as_ref().map_or(&[][..], |old| &old.bytes);
        write(&self.path, &encoding::encode_like(old_bytes, new))
    }
}

/// Those between the root and a file that has been removed.
fn remove_empty_folders(file: &Path, root: &Path) {
    for folder in file.ancestors().skip(1) {
        if folder == root || !folder.starts_with(root) || fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

fn read(path: &Path) -> Result<Option<TextFile>> {
    if !path.exists() {
        return Ok(None);
    }
    ensure!(
        path.is_file(),
        "{} is not a file: move it away",
        path.display()
    );
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let text = encoding::decode(&bytes)
        .with_context(|| format!("{} is not text: correct it", path.display()))?;
    Ok(Some(TextFile { bytes, text }))
}

fn ensure_stays_inside(path: &Path, root: &Path) -> Result<()> {
    let nearest_existing = path
        .ancestors()
        .find_map(|ancestor| dunce::canonicalize(ancestor).ok())
        .unwrap_or_default();
    ensure!(
        !path.starts_with(root) || nearest_existing.starts_with(root),
        "it leads outside the project through a symbolic link: edit it yourself"
    );
    Ok(())
}

/// Whole or not at all, with the file's mode kept.
fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    file.write_all(bytes)?;
    if let Ok(old) = fs::metadata(&path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
