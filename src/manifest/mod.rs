//! What manifests and READMEs say about a project.

mod cargo;
mod npm;
mod others;
mod python;
mod readme;

pub use readme::summary;

use crate::base::text::pattern;

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    pub commands: Vec<Command>,
    pub entry_points: Vec<EntryPoint>,
    pub dependencies: Vec<String>,
}

/// A command to run in the manifest's folder.
#[derive(Clone, Debug)]
pub struct Command {
    /// `Test`, `Build`, `Lint` or `Run`.
    pub purpose: &'static str,
    pub line: String,
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// What it is: `library`, `command serve`.
    pub label: String,
    /// The files that it may be, from the manifest's folder, likeliest first.
    pub candidates: Vec<String>,
}

/// Says whether a file is there, by its path from the manifest's folder.
pub type HasFile<'a> = &'a dyn Fn(&str) -> bool;

type Reader = fn(&str, HasFile) -> Option<Manifest>;

/// In order of precedence. A leading `*` stands for any name.
const READERS: &[(&str, Reader)] = &[
    ("Cargo.toml", cargo::read),
    ("pyproject.toml", python::pyproject),
    ("setup.py", python::setup),
    ("setup.cfg", python::setup),
    ("go.mod", others::go),
    ("composer.json", npm::composer),
    ("*.gemspec", others::gem),
    ("pom.xml", others::maven),
    ("build.gradle", others::gradle),
    ("build.gradle.kts", others::gradle),
    ("Package.swift", others::swift),
    ("*.csproj", others::dotnet),
    ("*.sln", others::dotnet),
    ("package.json", npm::package),
    ("CMakeLists.txt", others::cmake),
    ("Makefile", others::make),
];

impl Manifest {
    /// The precedence of a file among the manifests, if it is one. Lower comes first.
    pub fn rank(file_name: &str) -> Option<usize> {
        READERS
            .iter()
            .position(|(pattern, _)| match pattern.strip_prefix('*') {
                Some(suffix) => file_name.ends_with(suffix),
                None => *pattern == file_name,
            })
    }

    pub fn read(file_name: &str, text: &str, has_file: HasFile) -> Option<Self> {
        let (_, reader) = READERS.get(Self::rank(file_name)?)?;
        reader(text, has_file)
    }

    fn add_command(&mut self, purpose: &'static str, line: impl Into<String>) {
        let line = line.into();
        self.commands.push(Command { purpose, line });
    }

    fn add_entry_point(&mut self, label: impl Into<String>, candidates: Vec<String>) {
        let label = label.into();
        self.entry_points.push(EntryPoint { label, candidates });
    }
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
