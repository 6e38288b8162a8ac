//! What a file is for, as far as its path tells.

use serde::{Deserialize, Serialize};

use crate::base::RelPath;
use crate::code::{Language, Quirk};

/// In the order in which a reader usually wants them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Role {
    /// The project's own program text, in any language.
    Code,
    /// A file in a folder of documents.
    Document,
    /// The repository's own prose: READMEs, manuals, changelogs.
    Docs,
    /// Settings, templates, data.
    Other,
    /// Examples and benchmarks.
    Example,
    Test,
    /// Code that a tool wrote.
    Generated,
    /// A copy of another project's files.
    Vendored,
}

const VENDOR_FOLDERS: &[&str] = &[
    "vendor",
    "vendored",
    "_vendor",
    "_vendored",
    "third_party",
    "third-party",
    "node_modules",
    "bower_components",
    "site-packages",
    "Pods",
    ".yarn",
];
const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "__tests__",
    "__mocks__",
    "spec",
    "specs",
    "testdata",
    "fixtures",
    "e2e",
    "androidtest",
    "fuzz",
];
const EXAMPLE_FOLDERS: &[&str] = &[
    "example",
    "examples",
    "_examples",
    "sample",
    "samples",
    "demo",
    "demos",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
];
const PROSE_EXTENSIONS: &[&str] = &[
    "md", "mdx", "mdc", "markdown", "rst", "adoc", "asciidoc", "rdoc", "org",
];
const PROSE_NAMES: &[&str] = &[
    "readme",
    "changelog",
    "changes",
    "history",
    "news",
    "contributing",
];
/// Program text that no grammar here parses.
const UNPARSED_CODE_EXTENSIONS: &[&str] = &[
    "scala", "dart", "lua", "ex", "exs", "erl", "hs", "ml", "clj", "zig", "m", "mm", "pl", "pm",
    "r", "jl", "fs", "groovy", "nim", "pyx", "sql", "ps1", "sol", "cu", "f90",
];

const TEST_FILE_SUFFIXES: &[&str] = &[
    "_test",
    "_tests",
    "_spec",
    ".test",
    ".spec",
    ".test-d",
    "_unittest",
    "Test",
    "Tests",
];

impl Role {
    /// See also [`RoleCorrections`](super::RoleCorrections).
    pub fn of(path: &RelPath, is_parsed_code: bool) -> Self {
        if Self::is_vendored(path) {
            return Self::Vendored;
        }
        Self::of_own(path, is_parsed_code)
    }

    pub fn is_vendored(path: &RelPath) -> bool {
        vendor_folder(path).is_some()
    }

    /// Whether the project's people wrote it. Other code is read and resolved through, but ranks last and gets no page.
    pub fn is_own(self) -> bool {
        !matches!(self, Self::Generated | Self::Vendored)
    }

    pub(super) fn of_own(path: &RelPath, is_parsed_code: bool) -> Self {
        let extension = path.extension().to_ascii_lowercase();
        let is_code = is_parsed_code || UNPARSED_CODE_EXTENSIONS.contains(&extension.as_str());
        let lowercase_folder = path.folder_str().to_ascii_lowercase();
        // Below a JVM source root, folders are package names: `com/example` holds no examples.
        let folders = lowercase_folder
            .split("src/main/")
            .next()
            .unwrap_or_default();
        let is_in_any = |names: &[&str]| folders.split('/').any(|folder| names.contains(&folder));

        if is_in_any(TEST_FOLDERS)
            || path.folder_str().split('/').any(is_test_folder)
            || (is_code && is_test_name(path))
        {
            Self::Test
        } else if is_in_any(EXAMPLE_FOLDERS) {
            Self::Example
        } else if is_docs(path, &extension, is_code) {
            Self::Docs
        } else if is_code {
            Self::Code
        } else {
            Self::Other
        }
    }
}

/// The outermost folder above `path` that is named like one of vendored code.
pub(super) fn vendor_folder(path: &RelPath) -> Option<RelPath> {
    let folders = path.folder_str().split('/');
    let position = folders
        .clone()
        .position(|name| VENDOR_FOLDERS.contains(&name))?;
    let folders = folders.take(position + 1);
    let folder = folders.fold(RelPath::root(), |folder, name| folder.child(name));
    // Below a JVM source root, folders are package names.
    let is_package = [
        "src/main/java/",
        "src/main/kotlin/",
        "src/main/scala/",
        "src/test/",
    ]
    .iter()
    .any(|source_root| folder.as_str().contains(source_root));
    if is_package { None } else { Some(folder) }
}

/// Whether a folder or file with this word in its name may be taken for tests.
pub(super) fn is_test_word(word: &str) -> bool {
    let mut names = TEST_FOLDERS.iter().chain(&["mocks"]);
    names.any(|name| name.eq_ignore_ascii_case(word))
        || word.ends_with("Test")
        || word.ends_with("Tests")
}

/// `extension` is in lower case.
fn is_docs(path: &RelPath, extension: &str, is_code: bool) -> bool {
    if PROSE_EXTENSIONS.contains(&extension) {
        return true;
    }
    let is_plain_text = matches!(extension, "" | "txt");
    if is_plain_text && !is_code && PROSE_NAMES.contains(&path.stem().to_ascii_lowercase().as_str())
    {
        return true;
    }
    let is_package = Language::of_extension(extension)
        .is_some_and(|language| language.has(Quirk::FoldersArePackages));
    let top_folder = path.folder_str().split('/').next().unwrap_or_default();
    is_docs_folder(top_folder) && (is_plain_text || (is_code && !is_package))
}

fn is_docs_folder(name: &str) -> bool {
    name.eq_ignore_ascii_case("doc") || name.eq_ignore_ascii_case("docs")
}

fn is_test_folder(name: &str) -> bool {
    ["Tests", ".Test", "_tests", "-tests"]
        .iter()
        .any(|suffix| name.ends_with(suffix))
        || name.contains(".Tests.")
        || name.starts_with("tests-")
}

pub(super) fn is_test_name(path: &RelPath) -> bool {
    let stem = path.stem();
    stem == "tests"
        || Language::is_test_file(path)
        || TEST_FILE_SUFFIXES
            .iter()
            .any(|suffix| stem.len() > suffix.len() && stem.ends_with(suffix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_the_role() {
        let cases = [
            ("src/testing.py", true, Role::Code),
            ("app/src/main/java/com/example/App.java", true, Role::Code),
            ("app/src/test/java/App.java", true, Role::Test),
            ("router_test.go", true, Role::Test),
            ("examples/a.py", true, Role::Example),
            ("docs/intro.txt", false, Role::Docs),
            ("doc/man.go", true, Role::Code),
            ("vendor/github.com/a/b/b_test.go", true, Role::Vendored),
            (
                "src/main/java/com/shop/vendor/Payout.java",
                true,
                Role::Code,
            ),
            ("CHANGES", false, Role::Docs),
            ("requirements.txt", false, Role::Other),
        ];
        for (path, is_code, role) in cases {
            assert_eq!(
                Role::of(&RelPath::parse(path).unwrap(), is_code),
                role,
                "{path}"
            );
        }
    }
}
