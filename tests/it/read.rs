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
        &["7     def fetch(self, url):", "Tests: tests/test_http.py"],
    );
    assert_has(
        &project.ok(&["read-page", "src/http.py#fetch"]),
        &["9         for attempt", "10 Client.ready src/http.py:15"],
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
    let saved = project.save("notes", "Use nox.[^1]\n\n[^1]: docs/help.md#No such part");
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
        &project.ok(&["read-page", "a.go", "--budget", "1500"]),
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

/// A class of `methods` methods, four lines each.
fn class(name: &str, methods: usize) -> String {
    let mut text = format!("class {name}:\n");
    for number in 0..methods {
        text += &format!(
            "    def step_{number}(self, order):\n        total = order.price * {number}\n\n        return self.round(total)\n"
        );
    }
    text
}

/// The numbered lines of an answer, without their numbers.
fn code_in(answer: &str) -> String {
    let mut code = String::new();
    for line in answer.lines() {
        let (number, rest) = line.split_once(' ').unwrap_or((line, ""));
        if number.parse::<u32>().is_ok() {
            code += &format!("{rest}\n");
        }
    }
    code
}

#[test]
fn a_class_a_range_or_a_file_that_fits_is_shown_exactly_as_it_is_written() {
    let project = Project::new("");
    let (small, large) = (class("Small", 25), class("Large", 150));
    project.write("small.py", &small);
    project.write("both.py", format!("{small}{large}"));
    let read = |reference| project.ok(&["read-page", reference]);

    assert_eq!(code_in(&read("small.py")), small);
    assert_eq!(code_in(&read("both.py#Small")), small);
    let range: String = large.split_inclusive('\n').skip(1).take(130).collect();
    assert_eq!(code_in(&read("both.py:103-232")), range);

    for too_long in ["both.py", "both.py#Large"] {
        assert_has(&read(too_long), &["[Outline: ", "step_149"]);
        assert_lacks(&read(too_long), &["order.price"]);
    }
}

#[test]
fn a_type_is_shown_with_the_methods_that_stand_outside_it() {
    let project = Project::new(
        "//- a.go\npackage a\ntype T struct{}\nfunc other() {}\nfunc (t T) Run() {\n\tprintln(1)\n}",
    );
    assert_eq!(
        code_in(&project.ok(&["read-page", "a.go#T"])),
        "type T struct{}\nfunc (t T) Run() {\n\tprintln(1)\n}\n"
    );
}

#[test]
fn a_wrong_reference_among_several_gives_its_error_in_place() {
    let project = Project::new(HTTP);
    project.save("notes", "Be polite.");
    let outcome = project.run(&["read-page", "src/htpp.py", "notes", "Client.fetch"]);
    assert_eq!(outcome.code, 1);
    assert_eq!(project.run(&["read-page", "notes", "Client.fetch"]).code, 0);
    let place = |passage| outcome.text.find(passage).unwrap();
    assert!(place("Did you mean src/http.py") < place("Be polite."));
    assert!(place("Be polite.") < place("for attempt"));

    let pages = &outcome.json["pages"];
    assert!(pages[0]["error"].is_string());
    assert_eq!(pages[1]["revision"], project.revision("notes"));
    assert_eq!(pages[2]["page"], "src/http.py");
    assert_eq!(outcome.json["page"], pages[1]["page"]);

    assert_has(
        &project.refused(&["read-page", "zeppelin", "src/htpp.py"]),
        &["zeppelin", "htpp"],
    );
    assert_has(
        &project.refused(&["read-page", "notes", "src", "--budget", "100"]),
        &["at least 149"],
    );
    for cursor in ["3", "0:1", "9:1", ","] {
        assert_has(
            &project.refused(&["read-page", "notes", "src", "--cursor", cursor]),
            &["not a cursor"],
        );
    }
}

#[test]
fn several_references_share_the_budget_and_a_cursor_brings_the_rest() {
    let project = Project::new("//- short.py\nLIMIT = 3");
    project.write("a.py", class("A", 40));
    project.write("b.py", class("B", 40));
    let read = |cursor: &str| {
        let references = ["a.py:1-161", "b.py:1-161", "short.py"];
        let options = ["--budget", "1000", "--cursor", cursor];
        project.run(&[&["read-page"], &references[..], &options].concat())
    };

    let mut outcome = read("");
    assert_has(&outcome.text, &["1 LIMIT = 3"]);
    let shown = |index: usize| -> usize {
        let cursor = outcome.json["pages"][index]["cursor"].as_str();
        cursor.unwrap().parse().unwrap()
    };
    assert!(shown(0).abs_diff(shown(1)) <= 8, "{}", outcome.text);
    assert!(tokens(&outcome.text) > 700, "{}", outcome.text);

    let mut code = code_in(&outcome.text);
    while let Some(cursor) = outcome.json["cursor"].as_str() {
        assert!(tokens(&outcome.text) <= 1_000);
        outcome = read(cursor);
        code += &code_in(&outcome.text);
    }
    assert_eq!(code.lines().count(), 161 + 161 + 1);
}

#[test]
fn several_long_references_share_the_limit_of_characters() {
    let project = Project::new("");
    for name in ["a.py", "b.py"] {
        project.write(name, class("A", 600));
    }
    let text = project.ok(&[
        "read-page",
        "a.py:1-2400",
        "b.py:1-2400",
        "--budget",
        "999999",
    ]);
    assert_has(&text, &["# a.py:1-2400", "# b.py:1-2400", "To go on"]);
    assert!(text.len() < 40_000);
}

#[test]
fn an_overloaded_function_is_headed_by_its_body() {
    let project = Project::new("");
    let stub = |kind: &str| format!("@overload\ndef pick(a: {kind}) -> {kind}: ...\n");
    let body = "def pick(a):\n    check(a)\n    return a\n";
    project.write("pick.py", stub("int") + &stub("str") + body);
    let text = project.ok(&["read-page", "pick.py#pick"]);
    assert_has(&text, &["# pick.py#pick :5-7", "a: str", "return a"]);
}
