//! The facts of `patterns.md`: only conventions that the code shows several times, each with an example to copy.

use std::collections::BTreeMap;

use super::Context;
use super::block::{fact, listed, section};
use crate::code::{Definition, Kind};
use crate::model::{Project, Role, Source};
use crate::page::markup::code;

/// Fewer cases are no convention.
const FEWEST: usize = 3;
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

pub fn content(context: Context) -> String {
    let project = &context.wiki.project;
    let tools = listed(
        TOOL_FILES
            .iter()
            .filter(|name| project.source(name).is_some())
            .map(|name| code(name)),
        8,
    );
    let text = [
        section("Tests", &tests(project)),
        section("Conventions", &conventions(project)),
        section("Tools", &fact("Checked by", &tools)),
    ]
    .concat();
    text.trim_start().to_owned()
}

/// The commonest keys, each with its first example.
fn common<T>(
    cases: impl Iterator<Item = (String, T)>,
    fewest: usize,
    most: usize,
) -> Vec<(String, T)> {
    let mut groups: BTreeMap<String, (usize, T)> = BTreeMap::new();
    cases.for_each(|(key, example)| groups.entry(key).or_insert((0, example)).0 += 1);
    let mut groups: Vec<_> = groups
        .into_iter()
        .filter(|(_, (count, _))| *count >= fewest)
        .collect();
    groups.sort_by_key(|(_, (count, _))| std::cmp::Reverse(count.ilog2()));
    groups
        .into_iter()
        .take(most)
        .map(|(key, (_, example))| (key, example))
        .collect()
}

fn tests(project: &Project) -> String {
    let tests = || {
        project
            .sources
            .values()
            .filter(|it| it.role == Role::Test && it.outline().is_some())
    };
    let name_pattern = |it: &Source| {
        let start = ["test_", "test-", "spec_"]
            .into_iter()
            .find(|start| it.path.stem().starts_with(start))
            .map(|start| format!("{start}*"));
        let end = || {
            ["_test", "_spec", ".test", ".spec", "Tests", "Test"]
                .into_iter()
                .find(|end| it.path.stem().ends_with(end))
                .map(|end| format!("*{end}"))
        };
        let folder = it
            .path
            .parts()
            .position(|part| part.to_lowercase().contains("test") || part == "spec")
            .filter(|&at| at + 1 < it.path.parts().count());
        let place = folder.map_or("beside the code".to_owned(), |at| {
            code(&format!(
                "{}/",
                it.path.parts().take(at + 1).collect::<Vec<_>>().join("/")
            ))
        });
        format!(
            "{place}, {}",
            code(&format!(
                "{}.{}",
                start.or_else(end).unwrap_or_else(|| "*".into()),
                it.path.extension()
            ))
        )
    };
    let places = common(
        tests()
            .filter(|it| {
                it.outline()
                    .is_some_and(|it| !it.definitions.is_empty() || !it.imports.is_empty())
            })
            .map(|it| (name_pattern(it), &it.path)),
        1,
        2,
    );
    let has_names = places.iter().any(|(place, _)| {
        !place.contains("`*.") || place.contains("`*.test") || place.contains("`*.spec")
    });
    let places = places.into_iter().filter(|(place, _)| {
        !has_names
            || place.rsplit('`').nth(1).is_none_or(|pattern| {
                !pattern.starts_with("*.") || pattern.matches('.').count() > 1
            })
    });
    let mut text: String = places
        .map(|(place, path)| fact("Tests", &format!("{place}, as in {}", code(path.as_str()))))
        .collect();
    let inline = definitions(project).find(|(_, it)| it.is_test && it.kind.is_callable());
    text.extend(inline.map(|(source, it)| {
        fact(
            "Tests",
            &format!("inside the source files, as in {}", reference(source, it)),
        )
    }));
    let frameworks = [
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
    let framework = |name: &str| {
        name.split(['/', '.', ':', '\\'])
            .find_map(|part| frameworks.iter().find(|it| **it == part))
    };
    let imported = tests()
        .flat_map(|test| {
            test.outline()
                .into_iter()
                .flat_map(|it| &it.imports)
                .map(|it| (&test.path, &it.module))
        })
        .filter(|(_, module)| framework(module).is_some())
        .filter_map(|(path, module)| framework(&project.resolver().external(path, module)?));
    text += &fact(
        "Written with",
        &listed(
            common(imported.map(|name| (code(name), ())), 1, 3)
                .into_iter()
                .map(|(name, ())| name),
            3,
        ),
    );
    let shared = tests().filter(|it| {
        matches!(
            it.path.stem(),
            "conftest" | "spec_helper" | "test_helper" | "helper" | "support"
        ) && it.path.parts().count() <= 3
    });
    text + &fact(
        "Shared set-up",
        &listed(shared.map(|it| code(it.path.as_str())), 2),
    )
}

fn definitions(project: &Project) -> impl Iterator<Item = (&Source, &Definition)> {
    project
        .sources
        .values()
        .filter(|it| it.role == Role::Code)
        .flat_map(|source| {
            source
                .outline()
                .into_iter()
                .flat_map(|it| &it.definitions)
                .map(move |it| (&**source, it))
        })
}

fn reference(source: &Source, definition: &Definition) -> String {
    code(&format!("{}#{}", source.path, definition.qualified))
}

fn conventions(project: &Project) -> String {
    let own = || definitions(project).filter(|(_, it)| !it.is_test);
    let is_own = |name: &str, kinds: &[Kind]| {
        project
            .resolver()
            .named(name)
            .iter()
            .any(|&place| kinds.contains(&project.resolver().at(place).1.kind))
    };
    let is_error = |name: &str| name.ends_with("Error") || name.ends_with("Exception");
    let lines = |label: &str, words: &str, found: Vec<(String, (&Source, &Definition))>| {
        found
            .into_iter()
            .map(|(name, (source, it))| {
                fact(
                    label,
                    &format!("{}{words}, as in {}", code(&name), reference(source, it)),
                )
            })
            .collect::<String>()
    };
    let bases = || {
        own().flat_map(|case| {
            case.1
                .bases
                .iter()
                .map(move |base| (base.to_string(), case))
        })
    };
    let attributes = own().flat_map(|case| {
        case.1
            .attributes
            .iter()
            .map(move |name| (name.to_string(), case))
    });
    let own_attributes = attributes.filter(|(name, _)| {
        is_own(
            name.rsplit('.').next().unwrap_or(name),
            &[Kind::Function, Kind::Class, Kind::Interface],
        ) && name != "property"
    });
    [
        lines(
            "Errors",
            " extended",
            common(bases().filter(|(base, _)| is_error(base)), FEWEST, 2),
        ),
        lines(
            "Base",
            " extended",
            common(
                bases().filter(|(base, _)| {
                    !is_error(base) && is_own(base, &[Kind::Class, Kind::Interface])
                }),
                FEWEST,
                5,
            ),
        ),
        lines("Decorator", "", common(own_attributes, FEWEST, 4)),
    ]
    .concat()
}
