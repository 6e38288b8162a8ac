//! The names that a file has, as hashes. It takes no parser, so it is cheap enough for old versions of every file.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use super::docs::is_rule_file;
use crate::base::RelPath;
use crate::code::{Language, lexical};
use crate::manifest::tasks::Runner;
use crate::model::{Role, Source};

const MIN_WORD_BYTES: usize = 3;
/// A file whose lines are on average longer is minified, or data.
const MAX_MEAN_LINE_BYTES: usize = 500;
/// Settings, templates, build files, and programs in languages that have no parser here.
const SETTINGS_EXTENSIONS: &str = "ac am bat cfg cmake cmd coffee cshtml csproj css el erb gemspec gradle graphql haml \
    hbs html in ini j2 jinja jinja2 json less lua m4 mk properties props proto ps1 pyx rake sass scss sql targets tmpl \
    toml twig vim xml xsd yaml yml";
static SETTINGS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| SETTINGS_EXTENSIONS.split(' ').chain([""]).collect());
const TEST_SUITE_FOLDERS: [&str; 3] = ["testsuite", "test_suite", "unittests"];
const SITE_FOLDERS: [&str; 2] = ["docs", "website"];
const HELPER_NAMES: [&str; 5] = ["util", "helper", "support", "conftest", "common"];

/// The hash of a name together with its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(#[serde(with = "postcard::fixint::le")] u32);

impl Key {
    pub fn word(word: &str) -> Self {
        Self::of(0, word)
    }

    /// `name` has no leading dashes.
    pub fn flag(name: &str) -> Self {
        Self::of(1, name)
    }

    /// The name of a file or folder, or the stem of a file.
    pub fn path_part(name: &str) -> Self {
        Self::of(2, name)
    }

    /// A file is found by its stem, its name, and the name of each folder above it.
    pub fn of_path(path: &RelPath) -> impl Iterator<Item = Self> {
        path.parts().chain([path.stem()]).map(Self::path_part)
    }

    pub fn task(runner: Runner, name: &str) -> Self {
        Self::of(3 + runner as u8, name)
    }

    pub fn number(self) -> usize {
        self.0 as usize
    }

    fn of(kind: u8, name: &str) -> Self {
        Self(FxBuildHasher.hash_one((kind, name)) as u32)
    }
}

/// Sorted, each once.
#[derive(Default, Serialize, Deserialize)]
pub struct Vocabulary(Vec<Key>);

impl Vocabulary {
    pub fn of(path: &RelPath, text: &str) -> Self {
        let line_count = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
        let mut keys = Vec::new();
        if text.len() / line_count <= MAX_MEAN_LINE_BYTES {
            each_name(path, text, |key, _| keys.push(key));
        }
        if let Some(runner) = Runner::of_file(path.name()) {
            let tasks = runner.tasks(text).unwrap_or_default();
            keys.extend(tasks.iter().map(|task| Key::task(runner, task)));
        }
        keys.sort_unstable();
        keys.dedup();
        Self(keys)
    }

    pub fn keys(&self) -> &[Key] {
        &self.0
    }

    pub fn has(&self, key: Key) -> bool {
        self.0.binary_search(&key).is_ok()
    }

    /// The keys that `other` lacks.
    pub fn without<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Key> + 'a {
        self.0.iter().copied().filter(|key| !other.has(*key))
    }
}

/// Visits each word and flag outside comments, with the index of its line.
pub fn each_name(path: &RelPath, text: &str, mut visit: impl FnMut(Key, usize)) {
    let mut previous = "";
    for line in lexical::code_lines_in(path, text) {
        for (start, token) in tokens(line.text) {
            if let Some(flag) = flag_at(previous, line.text, start, token) {
                visit(Key::flag(flag), line.index);
            }
            if !line.is_docstring {
                let words = words(token).filter(|word| word.len() >= MIN_WORD_BYTES);
                words.for_each(|word| visit(Key::word(word), line.index));
            }
        }
        if lexical::makes_flag_of_field(previous)
            && let Some(field) = lexical::field_name(line.text)
        {
            visit(Key::flag(&field.replace('_', "-")), line.index);
        }
        previous = line.text;
    }
}

/// The flag that a token is: `--name`, or `"name"` where a flag is declared.
fn flag_at<'a>(previous: &str, line: &str, start: usize, token: &'a str) -> Option<&'a str> {
    if let Some(name) = token.strip_prefix("--") {
        return Some(name);
    }
    let before = line[..start].strip_suffix(['"', '\''])?;
    let after = line[start + token.len()..].strip_prefix(['"', '\''])?;
    // Whatever declares it, a program that has the string `"dry-run"` may still take the flag.
    (token.contains('-') || lexical::names_flag(previous, before, after)).then_some(token)
}

/// Each run of letters, digits, `_` and `-`, with its offset.
pub fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    runs(text, |byte| is_word_byte(byte) || byte == b'-')
}

/// The identifiers of a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    runs(text, is_word_byte).map(|(_, word)| word)
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Each run of such bytes, with its offset. `is_inside` must take all bytes beyond ASCII, or none.
pub fn runs(text: &str, is_inside: impl Fn(u8) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| is_inside(byte))?;
        let length = bytes[start..].iter().position(|&byte| !is_inside(byte));
        end = length.map_or(bytes.len(), |length| start + length);
        Some((start, &text[start..end]))
    })
}

/// What the names in a file count for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Standing {
    /// It can give the project a name: its code, and the files that define its tasks.
    Defines,
    /// The same, but only for those who work on the project: the helpers of its tests.
    Helps,
    /// A name in it is still in use: settings and templates.
    Uses,
    /// Docs, tests, examples and data, where dead names linger and made-up ones abound.
    None,
}

impl Standing {
    pub fn of(path: &RelPath) -> Self {
        let is_parsed = Language::of_extension(path.extension()).is_some();
        Self::with_role(path, Role::of(path, is_parsed), is_parsed)
    }

    /// The same as by its path, and quicker, since most sources have the role that their path tells.
    pub fn of_source(source: &Source) -> Self {
        let path = &source.path;
        let is_parsed = Language::of_extension(path.extension()).is_some();
        // A script with no extension is parsed by its first line, which a path does not tell.
        let may_differ = matches!(source.role, Role::Code | Role::Generated | Role::Document)
            || source.language().is_some() != is_parsed;
        if !may_differ && Self::with_role(path, source.role, is_parsed) == Self::None {
            return Self::None;
        }
        Self::of(path)
    }

    fn with_role(path: &RelPath, role: Role, is_parsed: bool) -> Self {
        let defines_tasks = Runner::of_file(path.name()).is_some();
        let standing = match role {
            Role::Code if is_site(path) => Self::None,
            Role::Code => Self::Defines,
            Role::Vendored => Self::None,
            Role::Test if !is_parsed && !defines_tasks => Self::None,
            Role::Test if path.parts().any(|part| part == "fixtures") => Self::None,
            Role::Test | Role::Example if defines_tasks => Self::Helps,
            _ if defines_tasks => Self::Defines,
            Role::Test if is_parsed && is_helper(path) => Self::Helps,
            Role::Other if is_settings(path) => Self::Uses,
            _ => Self::None,
        };
        if standing != Self::None && path.parts().any(|part| TEST_SUITE_FOLDERS.contains(&part)) {
            return Self::None;
        }
        standing
    }

    /// Whether a name that the file loses is lost to the project.
    pub fn is_traced(self) -> bool {
        matches!(self, Self::Defines | Self::Helps)
    }
}

/// Whether a file is a copy of someone else's, or made up for a test.
pub fn is_foreign(path: &RelPath) -> bool {
    Role::is_vendored(path) || path.parts().any(|part| part == "fixtures")
}

/// Whether code belongs to the site that shows the docs.
fn is_site(path: &RelPath) -> bool {
    let mut folders = path.folder_str().split('/');
    match (folders.next(), folders.next()) {
        (Some("packages" | "apps"), Some(name)) => SITE_FOLDERS.contains(&name),
        (name, _) => name == Some("website"),
    }
}

fn is_helper(path: &RelPath) -> bool {
    let folder = path.folder_str().rsplit('/').next().unwrap_or_default();
    let is_test_case = path.stem().starts_with("test_") || path.stem().ends_with("test");
    HELPER_NAMES.iter().any(|name| {
        path.stem() == *name
            || folder.contains(name)
            || (path.stem().contains(name) && !is_test_case)
    })
}

fn is_settings(path: &RelPath) -> bool {
    // Such as INSTALL, and the pages that are built from the docs.
    let is_prose = is_rule_file(path)
        || !path.name().contains(|c: char| c.is_ascii_lowercase())
        || matches!(path.parts().next(), Some("doc" | "docs"));
    SETTINGS.contains(path.extension()) && !path.stem().ends_with("-lock") && !is_prose
}
