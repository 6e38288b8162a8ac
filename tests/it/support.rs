//! A project in a temporary folder, and the binary run on it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Project {
    folder: TempDir,
}

/// What one run with `--json` printed.
#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub json: Value,
    pub text: String,
}

impl Project {
    /// Each file of `fixture` starts with a line `//- path`. A common indent is removed.
    pub fn new(fixture: &str) -> Self {
        let project = Self {
            folder: TempDir::new().unwrap(),
        };
        fs::create_dir(project.root()).unwrap();
        for file in dedent(fixture).split("//- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            project.write(path.trim(), text);
        }
        project
    }

    pub fn root(&self) -> PathBuf {
        self.outside().join("project")
    }

    /// A scratch folder that holds the root, the home and the cache.
    pub fn outside(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}:\n{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Every file but those of git and of the store.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let mut walk = ignore::WalkBuilder::new(self.root());
        walk.standard_filters(false)
            .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != ".wikic");
        let paths = walk
            .build()
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| path.is_file());
        let name = |path: &Path| {
            path.strip_prefix(self.root())
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/")
        };
        paths
            .map(|path| (name(&path), fs::read(path).unwrap()))
            .collect()
    }

    /// The binary, in the root, with nothing of this machine's environment.
    pub fn command(&self) -> Command {
        let mut command = self.isolated(env!("CARGO_BIN_EXE_wikic"));
        command.env("WIKIC_CACHE_DIR", self.outside().join("cache"));
        command
    }

    pub fn isolated(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.root())
            .env_clear()
            .env("HOME", self.outside().join("home"));
        command.envs(
            std::env::vars()
                .filter(|(name, _)| matches!(name.to_uppercase().as_str(), "PATH" | "SYSTEMROOT")),
        );
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        self.run_with_input(args, "")
    }

    pub fn run_with_input(&self, args: &[&str], input: &str) -> Outcome {
        Outcome::of(
            self.command().args(["--json", "--root", "."]).args(args),
            input,
        )
    }

    /// The text of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let outcome = self.run(args);
        assert_eq!(outcome.code, 0, "{args:?}:\n{}", outcome.text);
        outcome.text
    }

    /// The error of a run that must be refused, and change nothing.
    #[track_caller]
    pub fn refused(&self, args: &[&str]) -> String {
        let before = self.files();
        let outcome = self.run(args);
        assert_eq!(outcome.code, 2, "{args:?}:\n{}", outcome.text);
        assert!(
            before == self.files(),
            "{args:?} was refused but changed files"
        );
        outcome.json["error"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let mut git = self.isolated("git");
        git.env("GIT_CONFIG_NOSYSTEM", "1").args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
        ]);
        let output = git.args(args).output().expect("these tests need git");
        let printed = String::from_utf8_lossy(&output.stdout).trim().to_owned();
        assert!(
            output.status.success(),
            "git {args:?}: {printed} {}",
            String::from_utf8_lossy(&output.stderr)
        );
        printed
    }

    /// Starts a merge, which must stop at a conflict.
    #[track_caller]
    pub fn merge_with_conflict(&self, branch: &str) {
        let mut git = self.isolated("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        let output = git.args(["merge", branch]).output().unwrap();
        assert!(!output.status.success());
    }

    /// Commits everything, in a new repository if need be, and returns the commit's id.
    pub fn commit(&self, message: &str) -> String {
        if !self.path(".git").exists() {
            self.git(&["init", "-q", "-b", "main"]);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }
}

impl Outcome {
    /// Runs a command that was given `--json`.
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A verb that takes no input may end before reading it.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let json: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("no JSON in {output:?}"));
        Self {
            code: output.status.code().unwrap(),
            text: json["text"].as_str().unwrap_or_default().to_owned(),
            json,
        }
    }
}

/// Asserts that a text holds each of the passages.
#[track_caller]
pub fn assert_has(text: &str, passages: &[&str]) {
    for passage in passages {
        assert!(
            text.contains(passage),
            "{passage:?} is missing from:\n{text}"
        );
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, passages: &[&str]) {
    for passage in passages {
        assert!(
            !text.contains(passage),
            "{passage:?} should not be in:\n{text}"
        );
    }
}

/// By the real tokenizer.
pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton()
        .encode_ordinary(text)
        .len()
}

pub fn dedent(text: &str) -> String {
    let indents = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start().len());
    let indent = indents.min().unwrap_or(0);
    let lines = text.trim_start_matches('\n').trim_end().lines();
    lines
        .map(|line| format!("{}\n", line.get(indent..).unwrap_or("")))
        .collect()
}

pub const FETCH: &str = "src/http.py#Client.fetch";

pub const HTTP: &str = r#"
    //- pyproject.toml
    [project]
    name = "fetcher"
    description = "Fetches pages politely."
    [tool.pytest.ini_options]
    //- src/limits.py
    MAX_TRIES = 3
    //- src/http.py
    """Talks to servers."""
    from .limits import MAX_TRIES

    class Client:
        """A connection that retries."""

        def fetch(self, url):
            """Gets one page."""
            for attempt in range(MAX_TRIES):
                if self.ready(url):
                    self.log("got it")
                    return (attempt + 1) * 2
            return (1,)

        def ready(self, url):
            return url.startswith("http")

    def close(client):
        client.flush()
    //- tests/test_http.py
    from src.http import Client

    def test_fetch():
        Client().fetch("x")
"#;

impl Project {
    #[track_caller]
    pub fn save(&self, page: &str, content: &str) -> String {
        self.ok(&["ingest", "write", page, "--content", content])
    }

    /// A page with one statement for each target.
    #[track_caller]
    pub fn cite(&self, targets: &[&str]) {
        let statements = targets
            .iter()
            .enumerate()
            .map(|(at, target)| format!("Fact f{at} holds.[^{at}]\n\n[^{at}]: {target}\n\n"));
        self.save("concepts/facts", &statements.collect::<String>());
    }

    #[track_caller]
    pub fn statuses(&self, page: &str) -> Vec<String> {
        let outcome = self.run(&["read-page", page]);
        let citations = outcome.json["citations"]
            .as_array()
            .unwrap_or_else(|| panic!("{}", outcome.text));
        citations
            .iter()
            .map(|it| it["status"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn revision(&self, page: &str) -> String {
        self.run(&["read-page", page]).json["revision"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// The id and the text of the next task, or of the one named.
    #[track_caller]
    pub fn task(&self, name: &[&str]) -> (String, String) {
        let outcome = self.run(&[&["ingest", "task"], name].concat());
        (
            outcome.json["task"]
                .as_str()
                .unwrap_or_else(|| panic!("{}", outcome.text))
                .to_owned(),
            outcome.text,
        )
    }

    /// Settles the first task, which asks for the plan.
    pub fn save_plan(&self, plan: &str) {
        let id = self.task(&[]).0;
        self.ok(&[
            "ingest",
            "write",
            "wiki/plan.md",
            "--task",
            &id,
            "--content",
            plan,
        ]);
    }

    pub fn hits(&self, arguments: &[&str]) -> Vec<String> {
        let outcome = self.run(&[&["query"], arguments].concat());
        let hits = outcome.json["hits"]
            .as_array()
            .unwrap_or_else(|| panic!("{}", outcome.text));
        hits.iter()
            .map(|it| it["path"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Each finding as `severity rule path:line`.
    pub fn findings(&self) -> String {
        let line = |it: &Value| {
            format!(
                "{} {} {}:{}\n",
                it["severity"], it["rule"], it["path"], it["line"]
            )
            .replace('"', "")
        };
        self.run(&["lint"]).json["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }
}

/// Shaped like a key, and put together here so that no scanner takes this file for a leak.
pub fn made_up_key() -> String {
    format!("sk-{}", "T3stK3y".repeat(5))
}
