//! What manifests and READMEs say about a project.

mod cargo;
mod npm;
mod others;
mod python;
mod readme;

pub use readme::summary;

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    /// Each with what it is for: `Test`, `Build`, `Lint` or `Run`.
    pub commands: Vec<(&'static str, String)>,
    /// What it is, and the files that it may be, from the manifest's folder.
    pub entries: Vec<(String, Vec<String>)>,
    pub dependencies: Vec<String>,
}

/// Says whether a file of this name lies beside the manifest.
pub type Beside<'a> = &'a dyn Fn(&str) -> bool;

type Reader = fn(&str, Beside) -> Option<Manifest>;

/// In the order in which they are believed. A leading `*` stands for any name.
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
    ("package.json", npm::read),
    ("CMakeLists.txt", others::cmake),
    ("Makefile", others::make),
];

impl Manifest {
    /// The place of a file among the manifests, if it is one.
    pub fn rank(file_name: &str) -> Option<usize> {
        READERS.iter().position(|(name, _)| {
            name.strip_prefix('*')
                .map_or(*name == file_name, |end| file_name.ends_with(end))
        })
    }

    pub fn read(file_name: &str, text: &str, beside: Beside) -> Option<Self> {
        READERS.get(Self::rank(file_name)?)?.1(text, beside)
    }

    fn with(mut self, purpose: &'static str, command: impl Into<String>) -> Self {
        self.commands.push((purpose, command.into()));
        self
    }
}

/// The first group of `pattern`'s first match.
fn captured(pattern: &str, text: &str) -> Option<String> {
    all_captured(pattern, text).into_iter().next()
}

fn all_captured(pattern: &str, text: &str) -> Vec<String> {
    let Ok(pattern) = regex::Regex::new(pattern) else {
        return Vec::new();
    };
    pattern
        .captures_iter(text)
        .filter_map(|found| Some(found.get(1)?.as_str().trim().to_owned()))
        .collect()
}
