use super::About;
use crate::analysis::Wiki;
use crate::model::Project;

fn wiki(fixture: &str) -> Wiki {
    Wiki::new(Project::from_fixture(fixture))
}

/// Each test command with its source, and `~` before an alternative.
fn tests(about: &About) -> Vec<String> {
    let lines = about.test_commands().map(|command| {
        let mark = if command.is_alternative { "~" } else { "" };
        format!("{mark}{} <- {}", command.line_from_root(), command.source)
    });
    lines.collect()
}

fn entry_points(about: &About) -> Vec<String> {
    let entries = about.entry_points.iter();
    entries
        .map(|entry| format!("{}: {}", entry.path, entry.kind.label()))
        .collect()
}

fn purpose(readme: &str) -> Option<String> {
    let wiki = wiki(&format!("//- README.md\n{readme}\n//- a.py\nA = 1\n"));
    wiki.about().description.clone()
}

#[test]
fn the_purpose_is_a_sentence_that_describes_the_project() {
    let cases = [
        (
            "# Oven\n\n`oven` is a timer for bread. It is small.",
            "oven is a timer for bread.",
        ),
        (
            "# Oven - a timer for bread\n\n## Use\n\nTurn the knob to start.",
            "a timer for bread",
        ),
        (
            "# Oven\n\n## News\n\nWe made version two.\n\nOven is a timer.",
            "Oven is a timer.",
        ),
        (
            "![logo](a.png)\n\n## Overview\n\nTimes bread with [Clock][] ticks.",
            "Times bread with Clock ticks.",
        ),
        (
            "Oven\n====\n\nOven is `a timer`_ for `bread <b.html>`_.",
            "Oven is a timer for bread.",
        ),
        ("# Check\n\nCheck is a timer.", "Check is a timer."),
    ];
    for (readme, expected) in cases {
        assert_eq!(purpose(readme).as_deref(), Some(expected), "{readme}");
    }
}

#[test]
fn an_instruction_or_a_later_section_is_no_purpose() {
    let readmes = [
        "# Oven\n\nClick the green button to begin.",
        "# Oven\n\n## Features\n\n- Keeps the time very well.",
        "# Oven\n\n## Setup\n\nRedis is a requirement. The port must be free.",
        "# Oven\n\nYou probably want Kiln instead. It's smaller and runs anywhere.",
    ];
    for readme in readmes {
        assert_eq!(purpose(readme), None, "{readme}");
    }
}

#[test]
fn an_application_in_two_languages_has_the_entry_points_and_tests_of_both() {
    let wiki = wiki(
        r#"
        //- README.md
        # Bakery Starter
        //- package.json
        {"name": "root", "private": true, "workspaces": ["web"], "scripts": {"test": "bun run --filter web test", "test:watch": "x"}}
        //- bun.lock
        //- api/pyproject.toml
        [project]
        name = "app"
        //- api/app/__init__.py
        //- api/app/main.py
        from fastapi import FastAPI
        app = FastAPI()
        //- api/app/seed.py
        if __name__ == "__main__":
            print("seeded")
        //- api/tests/conftest.py
        //- web/package.json
        {"name": "web", "private": true, "scripts": {"test": "playwright test"}}
        //- web/index.html
        <script type="module" src="/src/start.ts"></script>
        //- web/src/start.ts
        export function draw() {}
        //- web/tests/a.spec.ts
        "#,
    );
    let about = wiki.about();
    assert_eq!(about.name.as_deref(), Some("Bakery Starter"));
    assert_eq!(
        tests(about),
        [
            "bun run test <- package.json",
            "cd api && pytest <- api/tests/conftest.py"
        ]
    );
    let mut entries = entry_points(about);
    entries.sort();
    assert_eq!(
        entries,
        [
            "api/app/main.py: web application",
            "web/src/start.ts: web application"
        ]
    );
}

#[test]
fn a_workspace_is_described_by_the_package_that_it_is_named_after() {
    let wiki = wiki(
        r#"
        //- README.md
        # Oven
        //- Cargo.toml
        [workspace]
        members = ["oven", "oven-core"]
        //- oven/Cargo.toml
        [package]
        name = "oven"
        description = "Bakes bread, cake etc. Sponsored by a mill."
        //- oven/src/lib.rs
        pub fn bake() {}
        //- oven/tests/bake.rs
        //- oven-core/Cargo.toml
        [package]
        name = "oven-core"
        //- oven-core/src/lib.rs
        pub fn heat() {}
        pub fn cool() {}
        //- examples/demo/Cargo.toml
        [package]
        name = "demo"
        //- examples/demo/src/main.rs
        fn main() {}
        "#,
    );
    let about = wiki.about();
    assert_eq!(about.name.as_deref(), Some("oven"));
    assert_eq!(about.description.as_deref(), Some("Bakes bread, cake etc."));
    assert_eq!(tests(about), ["cargo test --workspace <- Cargo.toml"]);
    assert_eq!(entry_points(about)[0], "oven/src/lib.rs: library");
}

#[test]
fn packages_without_a_workspace_each_have_their_tests() {
    let wiki = wiki(
        r#"
        //- pnpm-lock.yaml
        //- e2e/package.json
        {"scripts": {"test": "cypress run"}}
        //- my relay/go.mod
        module relay
        //- my relay/relay.go
        package relay
        //- my relay/relay_test.go
        package relay
        //- untested/go.mod
        module untested
        //- untested/a.go
        package untested
        //- tests/fixtures/app/package.json
        {"scripts": {"test": "jest"}}
        "#,
    );
    let mut commands = tests(wiki.about());
    commands.sort();
    assert_eq!(
        commands,
        [
            "cd 'my relay' && go test ./... <- my relay/go.mod",
            "cd e2e && pnpm test <- e2e/package.json"
        ]
    );
}

#[test]
fn other_ways_to_run_the_tests_follow_the_usual_one() {
    let wiki = wiki(
        "
        //- tox.ini
        [testenv]
        commands = pytest
        //- Makefile
        unit-test: build
        clean-tests:
        test_flags := -q
        //- oven.py
        ",
    );
    assert_eq!(
        tests(wiki.about()),
        [
            "pytest <- tox.ini",
            "~tox <- tox.ini",
            "~make unit-test <- Makefile"
        ]
    );
}

#[test]
fn no_test_command_is_made_up() {
    let fixtures = [
        r#"//- package.json
{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#,
        "//- oven.gemspec\ns.name = 'oven'\n",
        "//- tox.ini\n[flake8]\n",
        "//- Oven.csproj\n<Project></Project>\n",
    ];
    for fixture in fixtures {
        assert!(tests(wiki(fixture).about()).is_empty(), "{fixture}");
    }
}

#[test]
fn dotnet_is_told_which_solution_to_test() {
    let wiki = wiki("//- Oven.sln\n//- Build.csproj\n<Project></Project>\n");
    assert_eq!(tests(wiki.about()), ["dotnet test Oven.sln <- Oven.sln"]);
}

#[test]
fn only_a_main_that_starts_a_program_is_one() {
    let cases = [
        ("a.rs", "fn main() {}", true),
        ("a.rs", "struct A; impl A { pub fn main() {} }", false),
        ("a.rs", "mod inner { fn main() {} }", false),
        ("a.go", "package a\nfunc Main() {}", false),
        ("a.c", "int main(void) { return 0; }", true),
        (
            "A.java",
            "class A { public static void main(String[] a) {} }",
            true,
        ),
        ("A.java", "class A { void main(int a) {} }", false),
        ("A.cs", "class A { static void Main() {} }", true),
        ("a.kt", "fun main() {}", true),
    ];
    for (path, code, is_program) in cases {
        let wiki = wiki(&format!("//- {path}\n{code}\n"));
        assert_eq!(
            wiki.about().entry_points.len(),
            usize::from(is_program),
            "{code}"
        );
    }
}

#[test]
fn a_library_is_entered_by_its_package_and_by_what_its_readme_calls() {
    let wiki = wiki(
        r#"
        //- README.md
        ```python
        oven.bake("rye")
        ```
        //- setup.py
        setup(name="oven", entry_points={"console_scripts": ["oven = oven.shell:run"]})
        //- oven/__init__.py
        from .api import bake
        //- oven/api.py
        def bake(): pass
        //- oven/shell.py
        def run(): pass
        //- oven/certs.py
        if __name__ == "__main__":
            print("path")
        "#,
    );
    let about = wiki.about();
    assert_eq!(
        entry_points(about),
        ["oven/__init__.py: library", "oven/shell.py: command oven"]
    );
    assert_eq!(about.files_in_examples[0].as_str(), "oven/api.py");
}

#[test]
fn a_library_that_no_manifest_names_is_the_file_named_after_the_project() {
    let wiki = wiki(
        "
        //- go.mod
        module example.com/oven/v2
        //- oven.go
        package oven
        func New() {}
        //- tray.go
        package oven
        func Tray() {}
        ",
    );
    assert_eq!(entry_points(wiki.about()), ["oven.go: library"]);
}

#[test]
fn a_built_file_is_traced_to_its_source() {
    let wiki = wiki(
        r#"
        //- package.json
        {"name": "oven", "exports": {".": {"import": "./dist/api.mjs"}}, "bin": {"oven": "dist/shell.js"}}
        //- src/api.ts
        export function bake() {}
        //- src/shell.ts
        export function run() {}
        "#,
    );
    assert_eq!(
        entry_points(wiki.about()),
        ["src/api.ts: library", "src/shell.ts: command oven"]
    );
}

#[test]
fn without_a_readme_the_main_package_is_the_one_that_the_others_are_named_after() {
    let wiki = wiki(
        r#"
        //- oven/package.json
        {"name": "oven"}
        //- oven/index.js
        export function bake() {}
        //- oven/README.md
        Oven is a timer for bread.
        //- tray/package.json
        {"name": "@oven/tray"}
        //- tray/index.js
        export function slide() {}
        "#,
    );
    let about = wiki.about();
    assert_eq!(about.name.as_deref(), Some("oven"));
    assert_eq!(
        about.description.as_deref(),
        Some("Oven is a timer for bread.")
    );
}

#[test]
fn a_library_of_classes_is_the_file_whose_methods_the_readme_calls() {
    let wiki = wiki(
        "
        //- README.md
        ```csharp
        tray.Bake(new Recipe()); tray.Bake(); tray.Cool();
        ```
        //- Oven.csproj
        //- Recipe.cs
        public class Recipe {}
        //- Extensions.cs
        public static class Extensions { public static void Bake() {} public static void Cool() {} }
        ",
    );
    assert_eq!(entry_points(wiki.about()), ["Extensions.cs: library"]);
}

#[test]
fn a_workflow_shows_pytest_where_nothing_else_does() {
    let wiki = wiki("//- setup.py\n//- .github/workflows/ci.yml\nrun: pytest -v\n");
    assert_eq!(tests(wiki.about()), ["pytest <- .github/workflows/ci.yml"]);
}
