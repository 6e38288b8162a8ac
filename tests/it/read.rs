use crate::support::*;

#[test]
fn the_reading_tools_work_before_any_wiki_and_write_nothing() {
    let project = Project::new(HTTP);
    let before = project.files();
    assert_has(
        &project.ok(&["read-index"]),
        &[
            "# fetcher: Fetches pages politely (Python)",
            "Test: `pytest`",
            "- http.py: Client, close",
            "tests/",
        ],
    );
    assert_has(
        &project.ok(&["read-page", "src"]),
        &["Client:4", "close:18"],
    );
    assert_has(
        &project.ok(&["read-page", "src/http.py"]),
        &[
            "7-13 def fetch(self, url) - \"Gets one page.\"",
            "Tests: tests/test_http.py",
        ],
    );
    assert_has(
        &project.ok(&["read-page", "src/http.py#fetch"]),
        &["9     for attempt", "10 Client.ready src/http.py:15"],
    );
    assert_lacks(&project.ok(&["read-page", "architecture"]), &["mermaid"]);
    project.ok(&["query", "retries"]);
    project.ok(&["lint"]);
    assert_eq!(project.files(), before);
}

#[test]
fn every_form_of_reference_can_be_passed_back() {
    let project = Project::new(HTTP);
    for name in [
        "src/http.py#Client.fetch :7-13",
        "src/http.py:10",
        "Client.fetch",
        "Client::fetch",
        "http.py#fetch",
        "src/http.py#L7-L13",
        "src/http.py \"got it\"",
    ] {
        assert_has(&project.ok(&["read-page", name]), &["11 "]);
    }
    project.save(
        "concepts/retry",
        "---\naliases: [Again]\n---\n# Trying twice\n\n## Why\n\nBecause.\n\n## How\n\nThus.",
    );
    for name in [
        "concepts/retry#Why",
        "wiki/concepts/retry.md#why",
        "Trying twice#Why",
        "again#Why",
    ] {
        let text = project.ok(&["read-page", name]);
        assert!(
            text.contains("Because.") && !text.contains("Thus.") && text.contains("not checked"),
            "{text}"
        );
    }
    assert_has(
        &project.refused(&["read-page", "src/htpp.py"]),
        &["Did you mean src/http.py"],
    );
    assert_has(
        &project.ok(&["read-page", &format!("git:{}", project.commit("Begin"))]),
        &["Begin"],
    );
}

#[test]
fn a_section_of_the_docs_is_read_by_its_heading_or_by_one_of_its_lines() {
    let project = Project::new(
        "//- docs/help.md\n# Help\n\n## Unit tests for a/b.py\n\nRun nox.\n\n## Other\n\nMore.",
    );
    for name in [
        "docs/help.md#Unit tests for a/b.py",
        "help.md#unit tests for a/b.py",
        "docs/help.md:5",
    ] {
        let text = project.ok(&["read-page", name]);
        assert!(
            text.contains("Run nox.") && !text.contains("More."),
            "{text}"
        );
    }
    assert_has(
        &project.refused(&["read-page", "docs/help.md#No such part"]),
        &["has no section"],
    );
    let saved = project.save("notes", "Use nox.[^1]\n\n[^1]: docs/help.md#Unit tests");
    assert_has(
        &saved,
        &["never checked: cite it as docs/help.md \"some of its words\""],
    );
}

#[test]
fn a_long_outline_gives_up_fields_and_constants_before_functions() {
    let lines = |make: fn(usize) -> String| (0..300).map(make).collect::<String>();
    let (constants, fields) = (
        lines(|at| format!("\tkind{at}\n")),
        lines(|at| format!("\tField{at} int\n")),
    );
    let project = Project::new("");
    project.write(
        "a.go",
        format!(
            "package a\nconst (\n{constants})\ntype T struct {{\n{fields}}}\nfunc parse() {{}}\n"
        ),
    );
    assert_has(
        &project.ok(&["read-page", "a.go"]),
        &["3-302 kind0, kind1, kind2, and 297 more", "606 parse"],
    );
}

#[test]
fn a_symbol_that_another_file_has_is_offered() {
    let project =
        Project::new("//- a.py\ndef f(): 1\n//- b.py\nclass T:\n    def compare(self): 1");
    assert_has(
        &project.refused(&["read-page", "a.py#T.compare"]),
        &["did you mean b.py#T.compare?"],
    );
}

#[test]
fn described_properties_and_tables_of_constants_have_their_own_names() {
    let project = Project::new(
        "//- a.js\nObject.defineProperties(Request.prototype, {\n  ip: { get () { return 1 } },\n  url: { value: function () {} }\n})\nconst codes = {\n  ERR_SENT: make('sent'),\n  other: 1\n}\n//- b.js\nconst { ERR_SENT } = require('./a')\nfunction send () { throw new ERR_SENT() }",
    );
    assert_has(
        &project.ok(&["read-page", "Request.prototype.ip"]),
        &["# a.js#Request.ip :2"],
    );
    assert_has(
        &project.ok(&["read-page", "Request.url"]),
        &["# a.js#Request.url :3"],
    );
    assert_has(
        &project.ok(&["read-page", "ERR_SENT"]),
        &["# a.js#codes.ERR_SENT :6", "b.js:2 send"],
    );
}

#[test]
fn a_script_that_only_sets_variables_is_shown_whole() {
    let project = Project::new("");
    project.write(
        "check.sh",
        format!("export PREFIX=a\n{}ruff check\n", "echo\n".repeat(15)),
    );
    assert_has(&project.ok(&["read-page", "check.sh"]), &["ruff check"]);
}
