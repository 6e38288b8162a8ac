//! The facts of `patterns.md`: the conventions that the code shows, each with an example to copy.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Context;
use super::block::{comma_list, fact, section};
use crate::base::RelPath;
use crate::base::words::bare_name;
use crate::code::{Definition, Kind};
use crate::model::{Project, Role, Source};
use crate::page::markup::code;

/// Fewer cases than this are no convention.
const MIN_CASES: usize = 3;

const TOOL_FILES: &[&str] = &[
    "rustfmt.toml",
    ".rustfmt.toml",
    "clippy.toml",
    "ruff.toml",
    ".ruff.toml",
    ".flake8",
    "mypy.ini",
    ".pre-commit-config.yaml",
    ".editorconfig",
    ".clang-format",
    ".prettierrc",
    "biome.json",
    "biome.jsonc",
    "eslint.config.js",
    "eslint.config.mjs",
    ".eslintrc.json",
    ".eslintrc.yml",
    ".golangci.yml",
    ".rubocop.yml",
    ".php-cs-fixer.php",
    ".swiftlint.yml",
    "CONTRIBUTING.md",
    "CONTRIBUTING.rst",
];

const TEST_FRAMEWORKS: &[&str] = &[
    "pytest",
    "unittest",
    "vitest",
    "jest",
    "mocha",
    "supertest",
    "testify",
    "junit",
    "truth",
    "minitest",
    "rspec",
    "PHPUnit",
    "Xunit",
    "NUnit",
    "XCTest",
    "proptest",
    "insta",
    "loom",
];

const TEST_PREFIXES: &[&str] = &["test_", "test-", "spec_"];
const TEST_SUFFIXES: &[&str] = &["_test", "_spec", ".test", ".spec", "Tests", "Test"];
const TEST_HELPERS: &[&str] = &[
    "conftest",
    "spec_helper",
    "test_helper",
    "helper",
    "support",
];

/// Something that the code does repeatedly, and the first place where it does.
struct Convention<T> {
    name: String,
    example: T,
    count: usize,
}

#[derive(Clone, Copy)]
struct Symbol<'a> {
    source: &'a Source,
    definition: &'a Definition,
}

impl Symbol<'_> {
    fn reference(self) -> String {
        let name = &self.definition.qualified;
        code(&format!("{}#{name}", self.source.path))
    }
}

pub fn content(context: Context) -> String {
    let project = &context.wiki.project;
    let text = [
        section("Tests", &tests(project)),
        section("Conventions", &conventions(project)),
        section("Tools", &tools(project)),
    ]
    .concat();
    text.trim_start().to_owned()
}

/// Groups cases by their name, and returns the largest groups.
fn most_common<T>(
    cases: impl IntoIterator<Item = (String, T)>,
    min_count: usize,
    limit: usize,
) -> Vec<Convention<T>> {
    let mut groups = BTreeMap::new();
    for (name, example) in cases {
        let group = groups.entry(name).or_insert_with_key(|name| Convention {
            name: name.clone(),
            example,
            count: 0,
        });
        group.count += 1;
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.retain(|group| group.count >= min_count);
    // Only the order of magnitude counts, so that one more case seldom changes the page.
    groups.sort_by_key(|group| Reverse(group.count.ilog2()));
    groups.truncate(limit);
    groups
}

fn tools(project: &Project) -> String {
    let present = TOOL_FILES
        .iter()
        .filter(|name| project.source(name).is_some())
        .map(|name| code(name));
    fact("Checked by", &comma_list(present, 8))
}

fn tests(project: &Project) -> String {
    let test_files: Vec<&Source> = project
        .sources
        .values()
        .map(|source| &**source)
        .filter(|source| source.role == Role::Test && source.outline().is_some())
        .collect();

    let mut text = String::new();
    for layout in test_layouts(&test_files) {
        let example = code(layout.example.as_str());
        text += &fact("Tests", &format!("{}, as in {example}", layout.name));
    }
    let inline_test = code_symbols(project)
        .find(|symbol| symbol.definition.is_test && symbol.definition.kind.is_callable());
    if let Some(symbol) = inline_test {
        let example = symbol.reference();
        text += &fact(
            "Tests",
            &format!("inside the source files, as in {example}"),
        );
    }
    text += &fact("Written with", &test_frameworks(project, &test_files));
    text += &fact("Shared set-up", &test_helpers(&test_files));
    text
}

/// Where most test files are and how they are named, as in "`tests/`, `test_*.py`".
fn test_layouts<'a>(test_files: &[&'a Source]) -> Vec<Convention<&'a RelPath>> {
    let mut cases = Vec::new();
    for source in test_files {
        if let Some(outline) = source.outline()
            && (!outline.definitions.is_empty() || !outline.imports.is_empty())
        {
            let path = &source.path;
            let layout = format!("{}, {}", test_folder(path), test_name_pattern(path));
            cases.push((layout, path));
        }
    }
    let mut layouts = most_common(cases, 1, 2);

    // Where tests follow a naming rule, the files that do not are likely their helpers.
    let has_naming_rule = |layout: &Convention<&RelPath>| test_name_rule(layout.example).is_some();
    if layouts.iter().any(has_naming_rule) {
        layouts.retain(has_naming_rule);
    }
    layouts
}

/// The outermost folder that is named for tests.
fn test_folder(path: &RelPath) -> String {
    let mut folder = String::new();
    for part in path.folder_str().split('/') {
        folder += &format!("{part}/");
        if part.to_lowercase().contains("test") || part == "spec" {
            return code(&folder);
        }
    }
    "beside the code".to_owned()
}

fn test_name_pattern(path: &RelPath) -> String {
    let stem = test_name_rule(path).unwrap_or_else(|| "*".to_owned());
    code(&format!("{stem}.{}", path.extension()))
}

/// `test_*` or `*.spec`, say, if the file's name marks it as a test.
fn test_name_rule(path: &RelPath) -> Option<String> {
    let stem = path.stem();
    if let Some(prefix) = TEST_PREFIXES
        .iter()
        .find(|prefix| stem.starts_with(*prefix))
    {
        return Some(format!("{prefix}*"));
    }
    let suffix = TEST_SUFFIXES
        .iter()
        .find(|suffix| stem.ends_with(*suffix))?;
    Some(format!("*{suffix}"))
}

fn test_frameworks(project: &Project, test_files: &[&Source]) -> String {
    let mut cases = Vec::new();
    for source in test_files {
        let Some(outline) = source.outline() else {
            continue;
        };
        for import in &outline.imports {
            // The first test is cheap; the second rules out a module of the project's own.
            if framework_in(&import.module).is_some()
                && let Some(package) = project.resolver().external(&source.path, &import.module)
                && let Some(framework) = framework_in(&package)
            {
                cases.push((code(framework), ()));
            }
        }
    }
    let frameworks = most_common(cases, 1, 3).into_iter();
    comma_list(frameworks.map(|framework| framework.name), 3)
}

/// `junit` in `org.junit.Test`.
fn framework_in(module: &str) -> Option<&str> {
    module
        .split(['/', '.', ':', '\\'])
        .find(|part| TEST_FRAMEWORKS.contains(part))
}

fn test_helpers(test_files: &[&Source]) -> String {
    let helpers = test_files
        .iter()
        .map(|source| &source.path)
        .filter(|path| TEST_HELPERS.contains(&path.stem()) && path.parts().count() <= 3);
    comma_list(helpers.map(|path| code(path.as_str())), 2)
}

/// Every definition in the project's own code.
fn code_symbols(project: &Project) -> impl Iterator<Item = Symbol<'_>> {
    let sources = project.sources.values();
    sources
        .filter(|source| source.role == Role::Code)
        .filter_map(|source| Some((source, source.outline()?)))
        .flat_map(|(source, outline)| {
            let definitions = outline.definitions.iter();
            definitions.map(move |definition| Symbol { source, definition })
        })
}

/// The error types and base classes that are often extended, and the decorators often used.
fn conventions(project: &Project) -> String {
    let mut errors = Vec::new();
    let mut bases = Vec::new();
    let mut decorators = Vec::new();
    for symbol in code_symbols(project).filter(|symbol| !symbol.definition.is_test) {
        for base in &symbol.definition.bases {
            if base.ends_with("Error") || base.ends_with("Exception") {
                errors.push((base.to_string(), symbol));
            } else if defines(project, base, &[Kind::Class, Kind::Interface]) {
                bases.push((base.to_string(), symbol));
            }
        }
        for attribute in &symbol.definition.attributes {
            if is_own_decorator(project, attribute) {
                decorators.push((attribute.to_string(), symbol));
            }
        }
    }

    let mut text = String::new();
    for error in most_common(errors, MIN_CASES, 2) {
        text += &convention_line("Errors", &error, " extended");
    }
    for base in most_common(bases, MIN_CASES, 5) {
        text += &convention_line("Base", &base, " extended");
    }
    for decorator in most_common(decorators, MIN_CASES, 4) {
        text += &convention_line("Decorator", &decorator, "");
    }
    text
}

fn convention_line(label: &str, convention: &Convention<Symbol>, verb: &str) -> String {
    let name = code(&convention.name);
    let example = convention.example.reference();
    fact(label, &format!("{name}{verb}, as in {example}"))
}

fn is_own_decorator(project: &Project, attribute: &str) -> bool {
    let name = bare_name(attribute);
    let kinds = [Kind::Function, Kind::Class, Kind::Interface];
    attribute != "property" && defines(project, name, &kinds)
}

/// Whether the project defines `name` as one of these kinds.
fn defines(project: &Project, name: &str, kinds: &[Kind]) -> bool {
    let resolver = project.resolver();
    resolver.named(name).iter().any(|&place| {
        let (_, definition) = resolver.at(place);
        kinds.contains(&definition.kind)
    })
}
