//! The tests that `my changes` names, and the command that runs them.

use crate::changes::{my_changes, shop};
use crate::support::{Project, assert_has, assert_lacks};

#[test]
fn each_kind_of_evidence_names_a_test_and_is_its_reason() {
    let project = shop();
    project.write("tests/conftest.py", "import pytest\nfrom shop.tax import add_tax\n\n@pytest.fixture\ndef test_price():\n    return add_tax(1)\n");
    project.write("tests/test_tax.py", "def test_nothing():\n    pass\n");
    project.write(
        "tests/test_shell.py",
        "def test_flag():\n    run('--zero_rated')\n",
    );
    project.write("tests/test_stock.py", "def test_count():\n    pass\n");
    project.commit("Test more");
    for number in 0..3 {
        project.write("shop/tax.py", project.read("shop/tax.py") + "# More.\n");
        project.write(
            "tests/test_year.py",
            format!("def test_{number}():\n    pass\n"),
        );
        project.commit("Close the year");
    }
    project.replace("shop/tax.py", "return taxed", "return zero_rated or taxed");
    project.replace("tests/test_invoice.py", "line(1)", "line(1.0)");
    let text = project.ok(&["query", "which tests should I run"]);
    assert_has(
        &text,
        &[
            "Tests, best first:\n- tests/test_invoice.py is part of the change",
            "- tests/test_tax.py is named like tax.py",
            "- tests/test_shell.py mentions zero_rated",
            "- tests/test_year.py changed with tax.py in 3 of 4 commits",
        ],
    );
    assert_lacks(&text, &["conftest", "test_stock"]);
}

#[test]
fn a_shared_suffix_or_an_agents_settings_do_not_outrank_a_use() {
    let project = shop();
    project.git(&["mv", "shop/tax.py", "shop/tax_utils.py"]);
    project.replace("shop/basket.py", "shop.tax", "shop.tax_utils");
    project.commit("Rename the file");
    project.write(
        "tests/test_profile_utils.py",
        "def test_halt():\n    run('stop_hook')\n",
    );
    project.commit("Test more");
    project.replace("shop/tax_utils.py", "return taxed", "return 0");
    project.write(".claude/settings.json", "{\"stop_hook\": true}\n");
    let text = my_changes(&project);
    assert_has(&text, &["best first:\n- tests/test_basket.py"]);
    assert_lacks(&text, &["stop_hook"]);
}

/// In `fixture`, the code has `1111`.
#[track_caller]
fn assert_runs(fixture: &str, code: &str, line: &str) {
    let project = Project::new(fixture);
    project.commit("Start");
    project.replace(code, "1111", "2222");
    assert_has(&my_changes(&project), &[&format!("\n{line}\n")]);
}

#[test]
fn a_script_keeps_its_options_and_loses_its_paths() {
    let with_script = |script: &str| {
        format!(
            "//- web/package.json\n{{\"scripts\": {{\"test\": \"{script}\"}}}}\n//- web/oven.js\nexport function heat() {{ return 1111 }}\n\
             //- web/test/setup.js\n//- web/test/my oven.js\nimport {{ heat }} from '../oven.js'\nit('heats', () => heat())\n"
        )
    };
    let cases = [
        (
            "mocha --require test/setup.js --bail test/",
            "Run: cd web && npx mocha --require test/setup.js --bail 'test/my oven.js'",
        ),
        (
            "tsc && TZ=UTC vitest",
            "Run: cd web && TZ=UTC npx vitest run 'test/my oven.js'",
        ),
        (
            "node --test test/*.js",
            "Run: cd web && node --test 'test/my oven.js'",
        ),
        (
            "./check.sh",
            "Run, with the other tests: cd web && npm run test",
        ),
    ];
    for (script, line) in cases {
        assert_runs(&with_script(script), "web/oven.js", line);
    }
}

#[test]
fn go_runs_packages_and_cargo_runs_targets_and_modules() {
    assert_runs(
        "
        //- go.mod
        module oven
        //- tray/tray.go
        package tray
        func Size() int { return 1111 }
        //- tray/tray_test.go
        package tray
        func TestSize(t *testing.T) { Size() }
        ",
        "tray/tray.go",
        "Run: go test ./tray",
    );
    assert_runs(
        r#"
        //- Cargo.toml
        [workspace]
        members = ["oven"]
        //- oven/Cargo.toml
        [package]
        name = "oven"
        //- oven/src/lib.rs
        pub mod tray;
        //- oven/src/tray.rs
        pub fn size() -> u32 { 1111 }
        #[cfg(test)]
        mod tests {
            #[test]
            fn is_large() { assert!(super::size() > 0); }
        }
        //- oven/tests/bake.rs
        #[test]
        fn fits() { oven::tray::size(); }
        "#,
        "oven/src/tray.rs",
        "Run: cargo test -p oven --test bake && cargo test -p oven --lib -- tray",
    );
}

#[test]
fn other_runners_take_classes_modules_or_files() {
    let java = "//- src/main/java/Oven.java\nclass Oven { static int heat() { return 1111; } }\n\
                //- src/test/java/OvenTest.java\nclass OvenTest { @Test void heats() { Oven.heat(); } }\n";
    let python = "//- oven.py\ndef heat():\n    return 1111\n//- tests/bake/tests.py\nfrom oven import heat\ndef test_heat():\n    heat()\n";
    let ruby = "//- lib/oven.rb\ndef heat\n  1111\nend\n//- spec/oven_spec.rb\nRSpec.describe 'oven' do\n  it('heats') { heat }\nend\n";
    let in_java = "src/main/java/Oven.java";
    let cases = [
        (
            "//- pom.xml\n<project/>\n",
            java,
            in_java,
            "Run: mvn test -Dtest=OvenTest -Dsurefire.failIfNoSpecifiedTests=false",
        ),
        (
            "//- build.gradle\n",
            java,
            in_java,
            "Run: gradle :test --tests OvenTest",
        ),
        (
            "//- manage.py\n",
            python,
            "oven.py",
            "Run: python manage.py test tests.bake.tests",
        ),
        (
            "//- setup.py\n//- tests/runtests.py\n",
            python,
            "oven.py",
            "Run: python tests/runtests.py bake.tests",
        ),
        (
            "//- Makefile\ntest:\n",
            python,
            "oven.py",
            "Run, with the other tests: make test",
        ),
        (
            "//- Gemfile\n//- .rspec\n",
            ruby,
            "lib/oven.rb",
            "Run: bundle exec rspec spec/oven_spec.rb",
        ),
    ];
    for (manifest, files, code, line) in cases {
        assert_runs(&format!("{manifest}{files}"), code, line);
    }
}

const OVEN: &str = r#"
    //- package.json
    {"name": "oven", "main": "src/index.js", "scripts": {"test": "vitest --run --coverage --bail 1"}}
    //- src/index.js
    export { heat } from './oven.js'
    //- src/oven.js
    export function heat() { return 1111 }
    //- test/_setup.js
    import { heat } from '../src/oven.js'
    export function inEachOven(title, body) { describe(title, () => body({ it }, heat())) }
    export function testOven() {}
    //- test/bread.test.js
    import { heat } from '../src/oven.js'
    import { inEachOven } from './_setup.js'
    inEachOven('bread', ({ it }) => { it('rises', () => heat()) })
"#;

#[test]
fn tests_in_a_wrapper_are_run_and_the_wrapper_is_not() {
    let project = Project::new(OVEN);
    project.commit("Start");
    project.replace("src/oven.js", "1111", "2222");
    project.write("notes.txt", "Hotter.\n");
    assert_has(
        &my_changes(&project),
        &[
            "Changed: 1 definition in 1 file, and 1 other file,",
            "Public API, exported by src/index.js: heat",
            "\nRun: npx vitest run --bail 1 test/bread.test.js\n",
        ],
    );
}

#[test]
fn a_test_mentions_only_words_that_it_has_and_weak_guesses_are_few() {
    let project = shop();
    for name in ["a", "b", "c", "d", "e"] {
        let test = "def test_it():\n    zeroRated(isinstance)\n";
        project.write(&format!("tests/test_{name}.py"), test);
    }
    project.commit("Test more");
    project.replace(
        "shop/tax.py",
        "return taxed",
        "return isinstance(zero_rated)",
    );
    let text = my_changes(&project);
    assert_has(&text, &["tests/test_a.py shares common words"]);
    assert_lacks(&text, &["mentions", "test_e.py"]);
}

#[test]
fn a_name_that_shares_one_word_is_not_said_to_be_alike() {
    let project = Project::new("//- default_retryer.py\nTRIES = 1111\n");
    project.commit("Start");
    project.write(
        "tests/test_default_decoder.py",
        "def test_it():\n    pass\n",
    );
    project.commit("Test");
    project.replace("default_retryer.py", "1111", "2222");
    assert_has(&my_changes(&project), &["shares a part of its name"]);
}

const CLIENT: &str = "
    //- go.mod
    module web
    //- client.go
    package web
    type Client struct {
        Name string
    }
    func New() int { return 1111 }
    func Limit() int { return 3333 }
    func Show(c Client) {}
    //- client_test.go
    package web
    func TestGet(t *testing.T) { New() }
    func TestPut(t *testing.T) { New() }
    func TestPost(t *testing.T) { New() }
    func TestSlow(t *testing.T) { New(); Limit() }
    func TestOther(t *testing.T) {}
";

#[test]
fn go_runs_the_tests_of_the_most_specific_change_first() {
    let project = Project::new(CLIENT);
    project.commit("Start");
    project.replace("client.go", "1111", "2222");
    project.replace("client.go", "3333", "4444");
    project.replace("client.go", "Name string", "Name string\n    Age int");
    let text = my_changes(&project);
    assert_has(
        &text,
        &[
            "Run first: go test ./ -run '^(TestSlow",
            "\nRun: go test ./\n",
        ],
    );
    assert_lacks(&text, &["TestOther", "Show"]);
}

#[test]
fn a_file_that_changes_with_anything_is_no_companion() {
    let project = shop();
    for number in 0..16 {
        let other = if number < 6 { "tax" } else { "orders" };
        for path in [format!("shop/{other}.py"), "shop/rates.py".to_owned()] {
            project.write(&path, project.read(&path) + "# More.\n");
        }
        project.commit("Work");
    }
    project.replace("shop/tax.py", "return taxed", "return 0");
    assert_lacks(&my_changes(&project), &["Usually changes too"]);
}

#[test]
fn a_field_or_a_global_of_a_methods_name_is_no_use_of_the_method() {
    let project = Project::new(
        "
        //- Base.java
        class Base {
            protected boolean quiet;
            Base quiet() { this.quiet = true; return this; }
        }
        //- Builder.java
        class Builder extends Base {
            Builder quiet() { return this; }
            boolean build() { return quiet; }
            void hush() { quiet(); }
        }
        //- app.ts
        export class App { fetch() {} }
        //- proxy.ts
        export interface Options {
            fetch?: typeof fetch
        }
        export function relay(app) { app.fetch() }
        ",
    );
    let text = project.ok(&["query", "who calls Builder.quiet"]);
    assert_has(&text, &["Builder.hush"]);
    assert_lacks(&text, &["Builder.build", "Base.java:3"]);
    let text = project.ok(&["query", "who calls App.fetch"]);
    assert_has(&text, &["relay"]);
    assert_lacks(&text, &["Options"]);
    project.commit("Start");
    project.replace("Base.java", "boolean quiet;", "boolean quiet = true;");
    assert_has(
        &my_changes(&project),
        &["3 Builder.build (uses Base, Base.quiet)"],
    );
}
