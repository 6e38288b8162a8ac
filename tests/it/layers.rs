//! Guards of the architecture. They read the text of `src/`.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// A module may use those after it, and none before.
const LAYERS: &[&str] = &[
    "cli",
    "server",
    "mcp",
    "team",
    "view",
    "install",
    "hook",
    "eval",
    "session",
    "generate",
    "ops",
    "snapshot",
    "retrieval",
    "lint",
    "tasks",
    "authoring",
    "search",
    "compile",
    "analysis",
    "drift",
    "evidence",
    "graph",
    "source",
    "store",
    "llm",
    "http",
    "model",
    "manifest",
    "document",
    "code",
    "page",
    "base",
];
/// Each large dependency, and the one module that uses it.
const OWNERS: [(&str, &str); 6] = [
    ("rmcp", "mcp"),
    ("tantivy", "search"),
    ("git2", "source"),
    ("tree_sitter", "code"),
    ("pulldown_cmark", "page"),
    ("axum", "view"),
];

/// They stand outside the layers: the crate's roots, and tests of the whole.
const UNLAYERED: &[&str] = &["lib", "main", "properties", "snapshots"];

/// The modules that touch no disk, network, clock or environment.
const CORE: &[&str] = &[
    "retrieval",
    "lint",
    "tasks",
    "authoring",
    "compile",
    "analysis",
    "drift",
    "evidence",
    "graph",
    "model",
    "manifest",
    "document",
    "code",
    "page",
];
const IMPURE_MODULES: &[&str] = &["source", "store", "llm", "http"];
const IMPURE_STD_MODULES: &[&str] = &["fs", "env", "net", "os", "process", "thread", "time", "*"];
static IMPURE_CODE: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"\b(dirs|dunce|ignore|reqwest|tempfile|tokio)::",
        r"::now\b",
        r"\b(e?print(ln)?|dbg)!",
        r"\bstd(in|out|err)\(",
        r"\.(exists|try_exists|is_dir|is_file|canonicalize|metadata|read_dir|read_link)\(\)",
    ];
    Regex::new(&alternatives.join("|")).unwrap()
});
const MAY_BE_IMPURE: &[Exception] = &[
    // A timeout stops the few inputs on which the parser's steps grow slow.
    Exception::all("code/parser.rs"),
    // An entry of an archive that is in memory.
    Exception::only("document/archive.rs", &[".is_file()"]),
];

/// Keywords and built-in names, without those that are everyday words in wikic's own formats and
/// messages, such as `type` and `from`.
const KEYWORDS: &str = "async await cfg class cls const constructor crate def elif enum export extends extern \
    fileprivate fn fun func function impl implements import initialize interface internal iota lambda let main mod mut \
    namespace new nil override package private protected pub public require self Self static struct super this trait \
    typedef TypeVar using val var void yield Dispose";
const MAY_NAME_LANGUAGES: &[Exception] = &[
    // A manifest's reader knows the files and keys of its build tool.
    Exception::all("manifest/"),
    // Files that tools read or write, whatever language they are in.
    Exception::all("source/exclusions.rs"),
    Exception::only(
        "compile/patterns.rs",
        &["eslint.config.js", "eslint.config.mjs", ".php-cs-fixer.php"],
    ),
    Exception::only("source/generated.rs", &["@ts-"]),
    Exception::only("source/checkout.rs", &["main"]),
    Exception::only("drift/vocabulary.rs", &["cfg"]),
    Exception::only("model/role_corrections.rs", &["static", "public"]),
    Exception::only("model/role.rs", &["__tests__", "__mocks__"]),
    // The shells in which agents run commands, and a client's name for our tools.
    Exception::only("hook/tool/", &["sh", "bash"]),
    Exception::only("install/hooks.rs", &["mcp__wikic__"]),
    Exception::only("server/upload.rs", &["/upload.js", "upload.js"]),
    Exception::only("team/git/mod.rs", &["var"]),
    // The viewer's own scripts, and the name of a branch.
    Exception::all("view/frame.rs"),
    Exception::only("view/changes.rs", &["main", "new"]),
    // The one receiver that stands for every language's.
    Exception::only("code/outline.rs", &["self"]),
    // Words of English, HTML, JSON Schema and MCP, and the name of a program.
    Exception::only("base/words.rs", &["this"]),
    Exception::only("drift/judge/guesses.rs", &["new"]),
    Exception::only("tasks/update/mod.rs", &["new"]),
    Exception::only("analysis/conflicts/recent.rs", &["new"]),
    Exception::all("retrieval/intent"),
    Exception::only("retrieval/period.rs", &["this"]),
    Exception::only("document/slack.rs", &["ts"]),
    Exception::only("document/html.rs", &["class"]),
    // The elements of Office files: `c` is a cell.
    Exception::all("document/office/"),
    Exception::only("mcp/tools.rs", &["enum"]),
    Exception::only("install/doctor.rs", &["initialize"]),
    Exception::only("llm/provider.rs", &["llama.cpp"]),
];

struct Exception {
    /// A file or a folder, from `src/`.
    path: &'static str,
    /// What is allowed there. `None` allows anything.
    only: Option<&'static [&'static str]>,
}

impl Exception {
    const fn all(path: &'static str) -> Self {
        Self { path, only: None }
    }

    const fn only(path: &'static str, allowed: &'static [&'static str]) -> Self {
        Self {
            path,
            only: Some(allowed),
        }
    }

    fn allows(&self, file: &SourceFile, found: &str) -> bool {
        file.path.starts_with(self.path) && self.only.is_none_or(|only| only.contains(&found))
    }
}

struct SourceFile {
    /// From `src/`, with `/` between its parts.
    path: String,
    /// Without its tests, comments and literals.
    code: String,
    /// The content of each string in `code`.
    strings: Vec<String>,
    /// Its inline module of tests, without comments and literals.
    test_code: String,
}

impl SourceFile {
    fn new(path: &str, text: &str) -> Self {
        let (text, tests) = text
            .split_once("#[cfg(test)]\nmod tests {")
            .unwrap_or((text, ""));
        let (code, strings) = split_off_literals(text);
        let (test_code, _) = split_off_literals(tests);
        Self {
            path: path.to_owned(),
            code,
            strings,
            test_code,
        }
    }

    /// The module of the crate's root that holds it.
    fn top_module(&self) -> &str {
        self.path.split(['/', '.']).next().unwrap()
    }

    fn is_only_for_tests(&self) -> bool {
        self.path.ends_with("/tests.rs")
            || self.path == "model/fixture.rs"
            || UNLAYERED.contains(&self.top_module())
    }

    /// How many times `super` leads from it to the crate's root.
    fn depth(&self) -> usize {
        self.path.trim_end_matches("/mod.rs").split('/').count()
    }
}

fn source_files() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    for entry in ignore::Walk::new(&root) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let relative = path.strip_prefix(&root).unwrap().to_str().unwrap();
            let text = std::fs::read_to_string(&path).unwrap().replace('\r', "");
            files.push(SourceFile::new(&relative.replace('\\', "/"), &text));
        }
    }
    files
}

/// Rust code without its comments and literals, and the content of its strings.
fn split_off_literals(text: &str) -> (String, Vec<String>) {
    static COMMENT_OR_LITERAL: LazyLock<Regex> = LazyLock::new(|| {
        let alternatives = [
            r"//[^\n]*",
            r"/\*.*?\*/",
            r"'(?:\\.|[^\\'])'",
            r###"\bb?r##"(.*?)"##"###,
            r##"\bb?r#"(.*?)"#"##,
            r#"\bb?r"(.*?)""#,
            r#""((?:\\.|[^\\"])*)""#,
        ];
        Regex::new(&format!("(?s){}", alternatives.join("|"))).unwrap()
    });
    let mut strings = Vec::new();
    for captures in COMMENT_OR_LITERAL.captures_iter(text) {
        let contents = captures.iter().skip(1).flatten();
        strings.extend(contents.map(|content| content.as_str().to_owned()));
    }
    (
        COMMENT_OR_LITERAL.replace_all(text, " ").into_owned(),
        strings,
    )
}

/// Every path in `code`, with groups spelled out: `a::{b, c::d}` gives `[a, b]` and `[a, c, d]`.
fn paths(code: &str) -> Vec<Vec<&str>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|::|\S").unwrap());
    let mut paths = Vec::new();
    let mut path: Vec<&str> = Vec::new();
    // For each open brace, the path that leads up to it; empty for a block.
    let mut prefixes: Vec<Vec<&str>> = Vec::new();
    let mut previous = "";
    for token in TOKEN.find_iter(code).map(|token| token.as_str()) {
        match token {
            "::" => {}
            "{" if previous == "::" => prefixes.push(std::mem::take(&mut path)),
            _ if previous == "::" => path.push(token),
            _ => {
                paths.push(std::mem::take(&mut path));
                match token {
                    "{" => prefixes.push(Vec::new()),
                    "}" => drop(prefixes.pop()),
                    _ => {
                        path = prefixes.last().cloned().unwrap_or_default();
                        path.push(token);
                    }
                }
            }
        }
        previous = token;
    }
    paths.push(path);
    paths
}

/// The modules of the crate's root that `code` names, from `depth` modules below it. `*` is all.
fn top_modules_used(code: &str, depth: usize) -> Vec<&str> {
    let mut modules = Vec::new();
    for path in paths(code) {
        let path = path.strip_prefix(&["self"]).unwrap_or(&path);
        let steps_up = path.iter().take_while(|&&part| part == "super").count();
        if path.first() == Some(&"crate") {
            modules.extend(path.get(1));
        } else if steps_up == depth {
            modules.extend(path.get(depth));
        }
    }
    modules
}

fn layer_violations(file: &SourceFile) -> Vec<String> {
    let module = file.top_module();
    if UNLAYERED.contains(&module) {
        return Vec::new();
    }
    let Some(layer) = LAYERS.iter().position(|&layer| layer == module) else {
        return vec![format!("{module} has no layer")];
    };
    let mut used = top_modules_used(&file.code, file.depth());
    used.extend(top_modules_used(&file.test_code, file.depth() + 1));
    used.retain(|used| *used == "*" || LAYERS[..layer].contains(used));
    let mut violations: Vec<String> = used.into_iter().map(str::to_owned).collect();
    for (dependency, owner) in OWNERS {
        // The shared server puts its own routes around the viewer's.
        let is_shared = (dependency, module) == ("axum", "server");
        if module != owner && !is_shared && file.code.contains(&format!("{dependency}::")) {
            violations.push(dependency.to_owned());
        }
    }
    violations
}

fn impurities(file: &SourceFile) -> Vec<String> {
    if !CORE.contains(&file.top_module()) || file.is_only_for_tests() {
        return Vec::new();
    }
    let mut found = top_modules_used(&file.code, file.depth());
    found.retain(|module| IMPURE_MODULES.contains(module));
    for path in paths(&file.code) {
        if let ["std", module, ..] = path[..]
            && IMPURE_STD_MODULES.contains(&module)
        {
            found.push(module);
        }
    }
    found.extend(IMPURE_CODE.find_iter(&file.code).map(|code| code.as_str()));
    found.retain(|found| !MAY_BE_IMPURE.iter().any(|rule| rule.allows(file, found)));
    found.into_iter().map(str::to_owned).collect()
}

/// Matches a string that shows knowledge of a programming language.
static LANGUAGE_RULE: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = Vec::from_iter(KEYWORDS.split_whitespace()).join("|");
    let extensions = language_extensions();
    // A single letter is an extension only after a dot.
    let long_extensions = extensions.iter().filter(|extension| extension.len() > 1);
    let long_extensions = Vec::from_iter(long_extensions.map(String::as_str)).join("|");
    let word = format!("({keywords}|{long_extensions})");
    let alternatives = [
        // Keywords with only punctuation around them: `const (`, `pub fn `, `.new`, `rs`.
        format!(r"^[^\w`]*{word}(\W+{word})*[^\w`]*$"),
        // A keyword that starts a piece of code, or two in a regex: `cfg(test)`, `\b(def|fn)\b`.
        format!(r"^\W*({keywords})\(|\b{word}\|{word}\b"),
        // A file's name or ending, unless it is an example in a sentence.
        format!(r"^\S*\.({})\W*$", extensions.join("|")),
        r"__\w+__|^__$|^<\?|#include|#define".to_owned(),
    ];
    Regex::new(&alternatives.join("|")).unwrap()
});

/// What the languages' specs list as their `extensions`.
fn language_extensions() -> Vec<String> {
    let list = Regex::new(r"(?s)\n    extensions: &\[(.*?)\]").unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/code/languages");
    let mut extensions = Vec::new();
    for entry in ignore::Walk::new(root) {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap_or_default();
        for captures in list.captures_iter(&text) {
            let (_, strings) = split_off_literals(&captures[1]);
            extensions.extend(strings);
        }
    }
    extensions
}

fn language_rules(file: &SourceFile) -> Vec<String> {
    static VARIANT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bLanguage::(C\b|[A-Z][a-z]\w*|CSharp|[*{])").unwrap());
    if file.path.starts_with("code/languages/") || file.is_only_for_tests() {
        return Vec::new();
    }
    let mut found: Vec<&str> = file.strings.iter().map(String::as_str).collect();
    found.retain(|string| LANGUAGE_RULE.is_match(string));
    found.retain(|found| {
        !MAY_NAME_LANGUAGES
            .iter()
            .any(|rule| rule.allows(file, found))
    });
    found.extend(VARIANT.find_iter(&file.code).map(|code| code.as_str()));
    found.into_iter().map(str::to_owned).collect()
}

type Guard = fn(&SourceFile) -> Vec<String>;

#[track_caller]
fn assert_sources_pass(guard: Guard, remedy: &str) {
    let mut report = String::new();
    for file in source_files() {
        for found in guard(&file) {
            report.push_str(&format!("src/{}: {found:?}\n", file.path));
        }
    }
    assert!(report.is_empty(), "{remedy}:\n{report}");
}

#[track_caller]
fn assert_catches(guard: Guard, path: &str, samples: &[&str]) {
    for sample in samples {
        let found = guard(&SourceFile::new(path, sample));
        assert!(!found.is_empty(), "`{sample}` passes in {path}");
    }
}

#[test]
fn a_languages_rules_stand_in_its_own_file() {
    assert_sources_pass(
        language_rules,
        "move these to src/code/languages, through Spec",
    );
    let samples = [
        r#"signature.contains("iota")"#,
        r#"before.rfind("const (")"#,
        r#"name == "__enter__""#,
        r#"text.starts_with("<?")"#,
        r#"text.starts_with("cfg(test)")"#,
        r#"path.extension() == "go""#,
        r#"c == '"' || path.ends_with(".py")"#,
        r#"format!("{stem}.c")"#,
        r##"pattern(r#"\b(?:def|fn) (\w+)"#)"##,
        "language == Language::CSharp",
    ];
    assert_catches(language_rules, "evidence/extract.rs", &samples);
    assert_catches(language_rules, "model/role.rs", &samples);
}

#[test]
fn imports_point_one_way_and_each_large_dependency_has_one_home() {
    assert_sources_pass(
        layer_violations,
        "these are above their user, or belong to another module",
    );
    let samples = [
        "use crate::ops::Answer;",
        "use crate::{base::{Lines, RelPath}, ops::Answer};",
        "use crate::{\n    base::Lines,\n    ops,\n};",
        "use crate::*;",
        "use super::super::ops::Answer;",
        "use super::{super::ops::Answer, Graph};",
        "fn f() { self::super::super::ops::run() }",
        "#[cfg(test)]\nmod tests { use super::super::super::ops; }",
        "use tantivy::Index;",
    ];
    assert_catches(layer_violations, "graph/paths.rs", &samples);
    assert_catches(layer_violations, "graph/mod.rs", &["use super::ops;"]);
}

#[test]
fn the_core_touches_no_disk_network_clock_or_environment() {
    assert_sources_pass(impurities, "pass these in from outside the core");
    let samples = [
        "std::fs::read(path)",
        "use std::{collections::{BTreeMap, BTreeSet}, env};",
        "jiff::Zoned::now()",
        "Path::new(name).exists()",
        "eprintln!()",
        "use crate::source::Git;",
        "use super::super::store;",
    ];
    assert_catches(impurities, "evidence/extract.rs", &samples);
}
