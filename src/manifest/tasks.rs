//! Named tasks: the scripts of a package and the targets of a makefile, and the commands that run them.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::base::text::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Runner {
    Npm,
    Composer,
    Make,
    Just,
}

/// A command that runs a task.
pub struct Invocation<'a> {
    pub runner: Runner,
    pub task: &'a str,
    /// It can mean nothing but a task. `pnpm x` may also be a program, or a verb of pnpm's own.
    pub is_explicit: bool,
}

static INVOCATION: LazyLock<Regex> = LazyLock::new(|| {
    let with_value = r"(?:-C|-F|-f|-w|--filter|--dir|--prefix|--cwd|workspace) +[!-~]+";
    let options = format!(r"(?: +(?:{with_value}|-[!-~]+))*");
    pattern(&format!(
        r"(?-u)(?:^|[\s(])(npm|pnpm|yarn|bun|nr|composer|make|just){options}( +run(?:-script)?)?{options} +(\w[\w:./-]*)"
    ))
});
static RULE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^@?([A-Za-z0-9_][^:=#\n]*):(?:[^=]|$)"));
static RECIPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(?:alias +([a-zA-Z][!-~]*) *:=|@?([a-zA-Z][a-zA-Z0-9_-]*)[^:\n]*:(?:[^=]|$))")
});

/// The verbs of package managers that a script of the same name does not stand behind.
const BUILT_IN: &[&str] = &[
    "add", "audit", "ci", "create", "dlx", "exec", "init", "install", "link", "pack", "publish",
    "remove", "require", "update", "upgrade", "version",
];
/// Programs whose flags a project's docs show, and which are not the project's.
const OTHER_PROGRAMS: &[&str] = &[
    "apt",
    "apt-get",
    "brew",
    "bundle",
    "cargo",
    "cmake",
    "composer",
    "conda",
    "curl",
    "docker",
    "docker-compose",
    "gem",
    "gh",
    "git",
    "go",
    "gpg",
    "kubectl",
    "npm",
    "pip",
    "pip3",
    "pipx",
    "pnpm",
    "poetry",
    "rustup",
    "tar",
    "uv",
    "wget",
    "yarn",
];

impl Runner {
    /// The runner whose tasks a file of this name defines.
    pub fn of_file(name: &str) -> Option<Self> {
        match name {
            "package.json" => Some(Self::Npm),
            "composer.json" => Some(Self::Composer),
            "Makefile" | "makefile" | "GNUmakefile" => Some(Self::Make),
            "justfile" | "Justfile" | ".justfile" => Some(Self::Just),
            _ if name.ends_with(".mk") => Some(Self::Make),
            _ => None,
        }
    }

    /// The tasks that a file of this runner defines. `None` if it cannot be read.
    pub fn tasks(self, text: &str) -> Option<Vec<String>> {
        let regex = match self {
            Self::Npm | Self::Composer => return scripts(text),
            Self::Make => &RULE,
            Self::Just => &RECIPE,
        };
        let names = regex
            .captures_iter(text)
            .filter_map(|captures| captures.get(1).or(captures.get(2)))
            .flat_map(|names| names.as_str().split_whitespace());
        Some(names.map(str::to_owned).collect())
    }

    /// Whether the file may run `task` without defining it: by a pattern, or as a program that it depends on.
    pub fn may_run(self, text: &str, task: &str) -> bool {
        match self {
            Self::Npm | Self::Composer => text.contains(&format!("\"{task}\":")),
            Self::Just => false,
            Self::Make => text.lines().any(|line| {
                let target = line.split_once(':').map_or("", |(target, _)| target.trim());
                let ends = target.split_once('%');
                ends.is_some_and(|(start, end)| task.starts_with(start) && task.ends_with(end))
            }),
        }
    }
}

fn scripts(text: &str) -> Option<Vec<String>> {
    let manifest: serde_json::Value = serde_json::from_str(text).ok()?;
    let scripts = manifest["scripts"].as_object().into_iter().flatten();
    Some(scripts.map(|(name, _)| name.clone()).collect())
}

/// The tasks that a line of shell commands runs.
pub fn invocations(line: &str) -> impl Iterator<Item = Invocation<'_>> {
    // To capture costs more than to search, even where nothing is found.
    let all = INVOCATION
        .is_match(line)
        .then(|| INVOCATION.captures_iter(line));
    all.into_iter().flatten().filter_map(|captures| {
        let program = captures.get(1)?.as_str();
        let task = captures.get(3)?.as_str().trim_end_matches(['.', ':']);
        let runner = match program {
            "make" => Runner::Make,
            "just" => Runner::Just,
            "composer" => Runner::Composer,
            _ => Runner::Npm,
        };
        let is_explicit = matches!(program, "make" | "just") || captures.get(2).is_some();
        let is_variable = line[captures.get(0)?.end()..].starts_with('=');
        if is_variable || (!is_explicit && BUILT_IN.contains(&task)) {
            return None;
        }
        Some(Invocation {
            runner,
            task,
            is_explicit,
        })
    })
}

/// Whether a flag that follows `command` belongs to a well-known tool, and not to a program that the tool runs.
pub fn is_for_other_program(command: &str) -> bool {
    let last = command.rsplit(['|', '&', ';']).next().unwrap_or_default();
    let mut words = last.split_whitespace();
    words.any(|word| OTHER_PROGRAMS.contains(&word))
        && !words.any(|word| matches!(word, "--" | "run" | "exec"))
        && invocations(last).all(|invocation| !last.contains("pnpm") || invocation.is_explicit)
}
