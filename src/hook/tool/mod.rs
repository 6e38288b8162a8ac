//! What a call of one of the client's tools showed the agent, and what it edited.

mod matches;
mod ranges;
mod shell;
pub mod split;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use super::protocol::{ToolCall, string};
use super::table::Place;
use crate::base::{Lines, RelPath};

/// The arguments by which the clients' tools name files.
const PATH_KEYS: [&str; 11] = [
    "file_path",
    "filePath",
    "path",
    "absolute_path",
    "notebook_path",
    "target_file",
    "files",
    "paths",
    "include",
    "includePattern",
    "replacements",
];
/// The lines by which a patch names a file.
const PATCH_HEADERS: [&str; 4] = [
    "*** Update File: ",
    "*** Add File: ",
    "*** Delete File: ",
    "*** Move to: ",
];
/// A pattern stands for at most this many files.
const MAX_MATCHED_NAMES: usize = 500;

#[derive(Debug, Default, PartialEq)]
pub struct Activity {
    pub seen: Vec<Place>,
    /// The tool's output, if it showed any file.
    pub shown: String,
    /// Files, and folders that were moved or removed.
    pub edited: Vec<RelPath>,
    /// It has edited other files too, which only their times can tell.
    pub has_unnamed_edits: bool,
    /// It may have brought in changes that are not the agent's, as a pull does.
    pub has_moved_tree: bool,
}

/// The folder from which a tool's paths start.
#[derive(Clone)]
struct Folder<'a> {
    root: &'a Path,
    path: PathBuf,
}

impl Activity {
    /// The tool ran in `folder`, and started no earlier than `since`.
    pub fn of(call: &ToolCall, root: &Path, folder: &Path, since: SystemTime) -> Self {
        let input = &call.input;
        let mut folder = Folder {
            root,
            path: dunce::canonicalize(folder).unwrap_or_default(),
        };
        let mut activity = Self::default();
        match call.name.to_lowercase().replace('_', "").as_str() {
            "read" | "readfile" | "readmanyfiles" | "notebookread" | "view" => {
                let lines = lines_read(input);
                let paths = folder.named_in(input).into_iter();
                activity.seen = paths.map(|path| Place { path, lines }).collect();
            }
            "grep" | "grepsearch" | "searchfilecontent" | "rg" => {
                let searched = folder.named_in(input);
                // Gemini CLI's results start from the folder that it searched.
                folder.enter(string(input, &["dir_path"]).unwrap_or("."));
                activity.seen = matches::seen(&text_of(&call.output), &searched, &folder);
            }
            "edit"
            | "multiedit"
            | "notebookedit"
            | "write"
            | "delete"
            | "replace"
            | "strreplace"
            | "writefile"
            | "create"
            | "createfile"
            | "editfiles"
            | "inserteditintofile"
            | "replacestringinfile"
            | "multireplacestringinfile" => {
                activity.edited = folder.named_in(input);
            }
            "applypatch" => activity.edited = folder.patched_by(&text_of(input)),
            "bash" | "shell" | "powershell" | "execcommand" | "runshellcommand"
            | "runinterminal" | "runterminalcommand" => {
                let keys = ["workdir", "dir_path", "working_directory", "cwd"];
                folder.enter(string(input, &keys).unwrap_or("."));
                let output = text_of(&call.output);
                activity = shell::activity(&command_line(input), &output, folder, since);
            }
            _ => {}
        }
        if !activity.seen.is_empty() {
            activity.shown = text_of(&call.output);
        }
        activity.edited.sort();
        activity.edited.dedup();
        activity
    }
}

impl Folder<'_> {
    /// Stays where it is if there is no such folder: a client may report the folder in which a command ended.
    fn enter(&mut self, name: &str) {
        if let Ok(path) = dunce::canonicalize(self.path.join(name))
            && path.is_dir()
        {
            self.path = path;
        }
    }

    /// The path in the project, whether or not anything is there. Links are followed as far as they exist.
    fn resolve(&self, name: &str) -> Option<RelPath> {
        let path = self.path.join(name);
        let (existing, real) = path
            .ancestors()
            .find_map(|ancestor| Some((ancestor, dunce::canonicalize(ancestor).ok()?)))?;
        let real = real.join(path.strip_prefix(existing).ok()?);
        RelPath::from_full(&real, self.root).filter(|path| !path.is_root())
    }

    fn file(&self, name: &str) -> Option<RelPath> {
        if !self.path.join(name).is_file() {
            return None;
        }
        self.resolve(name)
    }

    /// The same for a name whose last part may have a `*`.
    fn files(&self, name: &str) -> Vec<RelPath> {
        let (folder, pattern) = name.rsplit_once('/').unwrap_or((".", name));
        let Some((start, end)) = pattern.split_once('*') else {
            return self.file(name).into_iter().collect();
        };
        let entries = fs::read_dir(self.path.join(folder)).into_iter().flatten();
        let mut names = Vec::new();
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_hidden = start.is_empty() && name.starts_with('.');
            let rest = name.strip_prefix(start);
            if !is_hidden && rest.is_some_and(|rest| rest.ends_with(end)) {
                names.push(name);
            }
        }
        names.sort();
        names.truncate(MAX_MATCHED_NAMES);
        let file = |name: &String| self.file(&format!("{folder}/{name}"));
        names.iter().filter_map(file).collect()
    }

    fn named_in(&self, input: &Value) -> Vec<RelPath> {
        match input {
            Value::String(name) => self.resolve(name).into_iter().collect(),
            Value::Array(items) => items.iter().flat_map(|item| self.named_in(item)).collect(),
            Value::Object(fields) => PATH_KEYS
                .iter()
                .filter_map(|key| fields.get(*key))
                .flat_map(|value| self.named_in(value))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn patched_by(&self, patch: &str) -> Vec<RelPath> {
        patch
            .lines()
            .filter_map(|line| {
                PATCH_HEADERS
                    .iter()
                    .find_map(|header| line.strip_prefix(header))
            })
            .filter_map(|name| self.resolve(name.trim()))
            .collect()
    }
}

/// `None` for all of the file.
fn lines_read(input: &Value) -> Option<Lines> {
    let number = |keys: &[&str]| {
        let number = keys.iter().find_map(|key| input[key].as_u64())?;
        u32::try_from(number).ok()
    };
    let first = number(&["offset", "start_line", "startLine"]);
    let last = match number(&["limit"]) {
        Some(limit) => Some(first.unwrap_or(0).saturating_add(limit)),
        None => number(&["end_line", "endLine"]),
    };
    first.or(last)?;
    Some(Lines::new(first.unwrap_or(1), last.unwrap_or(u32::MAX)))
}

/// It may come as a list of words, such as `["bash", "-lc", "cat a.py"]`.
fn command_line(input: &Value) -> String {
    if let Some(line) = string(input, &["command", "cmd"]) {
        return line.to_owned();
    }
    let words = input["command"].as_array().into_iter().flatten();
    let quoted: Vec<String> = words
        .filter_map(Value::as_str)
        .map(|word| format!("'{}'", word.replace('\'', r"'\''")))
        .collect();
    quoted.join(" ")
}

/// Every string in a value, each on lines of its own.
fn text_of(value: &Value) -> String {
    let parts: Vec<String> = match value {
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(text_of).collect(),
        Value::Object(fields) => fields.values().map(text_of).collect(),
        _ => Vec::new(),
    };
    parts.join("\n")
}
