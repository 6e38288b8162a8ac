//! What manifests and READMEs say about a project.

mod cargo;
pub mod keys;
mod npm;
mod others;
mod python;
pub mod readme;
pub mod tasks;
mod test_runner;

use std::sync::Arc;

pub use test_runner::Runner;

use crate::base::text::pattern;

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub tool: Tool,
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    /// Its commands also serve the packages of the same tool below it.
    pub is_workspace: bool,
    /// It is never published, so its name and its library mean nothing to a user.
    pub is_private: bool,
    /// The usual command of each purpose comes before the others.
    pub commands: Vec<Command>,
    pub entry_points: Vec<EntryPoint>,
    pub dependencies: Vec<String>,
}

/// The family of build tools that a manifest belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    Cargo,
    Python,
    Go,
    Composer,
    Bundler,
    Maven,
    Gradle,
    SwiftPm,
    Dotnet,
    Npm,
    CMake,
    /// Make and its like, which usually call one of the others.
    #[default]
    TaskRunner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Test,
    Build,
    Lint,
    Run,
}

impl Purpose {
    pub fn label(self) -> &'static str {
        match self {
            Self::Test => "Test",
            Self::Build => "Build",
            Self::Lint => "Lint",
            Self::Run => "Run",
        }
    }
}

/// A command to run in the manifest's folder.
#[derive(Clone, Debug)]
pub struct Command {
    pub purpose: Purpose,
    pub line: String,
    /// The file that shows it, from the manifest's folder, where that is not the manifest.
    pub source: Option<String>,
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub kind: EntryKind,
    /// The files that it may be, from the manifest's folder, likeliest first.
    pub candidates: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EntryKind {
    /// What users import.
    Library,
    Program,
    /// A program that is installed under this name.
    Command(String),
    /// What a web server or a browser loads.
    WebApp,
}

impl EntryKind {
    pub fn label(&self) -> String {
        match self {
            Self::Library => "library".to_owned(),
            Self::Program => "program".to_owned(),
            Self::Command(name) => format!("command {name}"),
            Self::WebApp => "web application".to_owned(),
        }
    }
}

/// The files around a manifest, by their paths from its folder.
pub trait Folder {
    fn has(&self, path: &str) -> bool;
    /// Whether this folder, or one above it, has a file of this name.
    fn inherits(&self, name: &str) -> bool;
    /// The path of a CI workflow of this folder that has these words.
    fn workflow_with(&self, words: &str) -> Option<String>;
    fn text(&self, path: &str) -> Option<Arc<str>>;

    fn mentions(&self, path: &str, words: &str) -> bool {
        self.text(path).is_some_and(|text| text.contains(words))
    }
}

/// What a reader reads.
pub struct File<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub folder: &'a dyn Folder,
}

type Reader = fn(&File) -> Option<Manifest>;

/// In order of precedence. A leading `*` stands for any name.
const READERS: &[(&str, Tool, Reader)] = &[
    ("Cargo.toml", Tool::Cargo, cargo::read),
    ("pyproject.toml", Tool::Python, python::pyproject),
    ("setup.py", Tool::Python, python::setup),
    ("setup.cfg", Tool::Python, python::setup),
    ("go.mod", Tool::Go, others::go),
    ("composer.json", Tool::Composer, npm::composer),
    ("*.gemspec", Tool::Bundler, others::gem),
    ("Gemfile", Tool::Bundler, others::gemfile),
    ("pom.xml", Tool::Maven, others::maven),
    ("settings.gradle", Tool::Gradle, others::gradle),
    ("settings.gradle.kts", Tool::Gradle, others::gradle),
    ("build.gradle", Tool::Gradle, others::gradle),
    ("build.gradle.kts", Tool::Gradle, others::gradle),
    ("Package.swift", Tool::SwiftPm, others::swift),
    ("*.sln", Tool::Dotnet, others::dotnet_solution),
    ("*.slnx", Tool::Dotnet, others::dotnet_solution),
    ("*.csproj", Tool::Dotnet, others::dotnet_project),
    ("pytest.ini", Tool::Python, python::tests_only),
    ("tox.ini", Tool::Python, python::tests_only),
    ("manage.py", Tool::Python, python::tests_only),
    ("requirements.txt", Tool::Python, python::tests_only),
    ("package.json", Tool::Npm, npm::package),
    ("CMakeLists.txt", Tool::CMake, others::cmake),
    ("Makefile", Tool::TaskRunner, others::make),
    ("justfile", Tool::TaskRunner, others::just),
    ("Justfile", Tool::TaskRunner, others::just),
];

impl Manifest {
    /// The precedence of a file among the manifests, if it is one. Lower comes first.
    pub fn rank(file_name: &str) -> Option<usize> {
        READERS
            .iter()
            .position(|(pattern, ..)| match pattern.strip_prefix('*') {
                Some(suffix) => file_name.ends_with(suffix),
                None => *pattern == file_name,
            })
    }

    pub fn read(file: &File) -> Option<Self> {
        let &(_, tool, reader) = READERS.get(Self::rank(file.name)?)?;
        let mut manifest = reader(file)?;
        manifest.tool = tool;
        Some(manifest)
    }

    fn add_command(&mut self, purpose: Purpose, line: impl Into<String>) {
        self.commands.push(Command {
            purpose,
            line: line.into(),
            source: None,
        });
    }

    /// Adds a test command that the file `source` shows.
    fn add_test_from(&mut self, source: &str, line: &str) {
        self.commands.push(Command {
            purpose: Purpose::Test,
            line: line.to_owned(),
            source: Some(source.to_owned()),
        });
    }

    fn add_entry_point(&mut self, kind: EntryKind, candidates: Vec<String>) {
        self.entry_points.push(EntryPoint { kind, candidates });
    }
}

/// Whether a script or a target runs tests once: `test:unit` and `integration-test` do, and
/// `test:watch` and `build-tests` do not.
fn is_test_task(name: &str) -> bool {
    const OTHER_JOBS: [&str; 12] = [
        "watch", "debug", "dev", "update", "build", "clean", "install", "setup", "deps", "publish",
        "release", "readme",
    ];
    let is_plain_name = name
        .chars()
        .all(|c| c.is_alphanumeric() || ":-_".contains(c));
    let words = || name.split([':', '-', '_']);
    is_plain_name
        && words().any(|word| matches!(word, "test" | "tests" | "e2e"))
        && !words().any(|word| OTHER_JOBS.contains(&word))
}

/// The first group of `regex`'s first match.
fn first_capture(regex: &str, text: &str) -> Option<String> {
    all_captures(regex, text).into_iter().next()
}

/// The first group of each match of `regex`.
fn all_captures(regex: &str, text: &str) -> Vec<String> {
    pattern(regex)
        .captures_iter(text)
        .filter_map(|captures| Some(captures.get(1)?.as_str().trim().to_owned()))
        .collect()
}

/// `word`, in quotes if a shell would read it as anything else.
pub fn shell_word(word: &str) -> String {
    if word
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-+@".contains(c))
    {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
