//! Repairs of statements whose cited lines or quotes were edited, and of the headings above them.

use crate::support::*;

const PAGE: &str = "wiki/concepts/facts.md";
const LOOP: &str = "def run(job):\n    start(job)\n    if job.tries == job.limit or job.is_done():\n        return None\n    wait(job)\n";

fn edit(project: &Project, page: &str, old: &str, content: &str) -> Outcome {
    let base = project.revision(page);
    project.run(&[
        "ingest",
        "edit",
        page,
        "--base",
        &base,
        "--old",
        old,
        "--content",
        content,
    ])
}

fn with_shifted_and_edited_lines(is_committed: bool) -> Project {
    let project = Project::new("");
    project.write("a.py", LOOP);
    project.cite(&["a.py#L3-L4"]);
    if is_committed {
        project.commit("Base");
    }
    project.replace(
        "a.py",
        "def run",
        "def other():\n    one()\n    two()\n    three()\n\ndef run",
    );
    project.replace("a.py", "job.is_done()", "is_done");
    project
}

#[test]
fn lines_that_shifted_and_changed_are_cited_where_they_went() {
    let project = with_shifted_and_edited_lines(true);
    let (id, text) = project.task(&["refresh"]);
    assert_has(&text, &["Moved to a.py#L8-L9", "{+is_done+}"]);
    assert_lacks(&text, &["three()"]);
    project.ok(&["ingest", "confirm", "facts", "--task", &id]);
    assert_has(&project.read(PAGE), &["a.py#L8-L9"]);
    assert_eq!(project.statuses("facts"), ["fresh"]);

    let project = with_shifted_and_edited_lines(true);
    assert_has(
        &edit(&project, "facts", "holds", "stands").text,
        &["a.py#L8-L9"],
    );
}

#[test]
fn lines_that_cannot_be_found_are_not_tied_to_others() {
    let project = with_shifted_and_edited_lines(false);
    let (id, text) = project.task(&["refresh"]);
    assert_has(&text, &["may have moved", "were not found"]);
    assert_lacks(&text, &["three()"]);
    project.refused(&["ingest", "confirm", "facts", "--task", &id]);
    assert_has(
        &edit(&project, "facts", "holds", "stands").text,
        &["nothing was written", "`[^new]: target`"],
    );
    assert_eq!(project.statuses("facts"), ["changed"]);

    edit(&project, "facts", "holds", "stands\n[^new]: a.py#run");
    assert_has(&project.read(PAGE), &["Fact f0 stands.[^", "a.py#run"]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn lines_that_were_edited_in_place_need_no_history() {
    let project = Project::new("");
    project.write("a.py", LOOP);
    project.cite(&["a.py#L3-L4"]);
    project.replace("a.py", "==", ">=");
    project.ok(&[
        "ingest",
        "confirm",
        "facts",
        "--base",
        &project.revision("facts"),
    ]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn a_quote_with_new_values_is_shown_and_cited_by_an_edit() {
    for (file, text, target, old, new) in [
        (
            "A.java",
            "class A {\n  A() {\n    this(100, 5);\n  }\n}\n",
            "A.java#A \"this(100, 5)\"",
            "100, 5",
            "100, 3",
        ),
        (
            "a.py",
            "mode = 'fast'\nsize = 2\n",
            "a.py \"mode = 'fast'\"",
            "'fast'",
            "'safe'",
        ),
        (
            "a.yml",
            "tls: true\nlog: false\n",
            "a.yml \"tls: true\"",
            "tls: true",
            "tls: false",
        ),
    ] {
        let project = Project::new("");
        project.write(file, text);
        project.cite(&[target]);
        project.commit("Base");
        project.replace(file, old, new);
        assert_has(&project.ok(&["read-page", "facts"]), &["STALE", new]);
        edit(&project, "facts", "holds", "stands");
        assert_has(&project.read(PAGE), &["stands", new]);
        assert_eq!(project.statuses("facts"), ["fresh"]);
    }
}

#[test]
fn a_like_line_that_was_always_there_does_not_succeed_a_quote() {
    for is_committed in [true, false] {
        let project = Project::new("//- a.py\nwait(3)\nwait(9)");
        project.cite(&["a.py \"wait(3)\""]);
        if is_committed {
            project.commit("Base");
        }
        project.replace("a.py", "wait(3)\n", "");
        let base = project.revision("facts");
        project.refused(&["ingest", "confirm", "facts", "--base", &base]);
        assert_eq!(project.statuses("facts"), ["missing"]);
    }
}

#[test]
fn another_setting_of_the_same_name_is_not_given_as_the_new_value() {
    let project = Project::new("//- c.toml\n[web]\nport = 1\ntimeout = 30\n\n[db]\ntimeout = 600");
    project.cite(&["c.toml \"timeout = 30\""]);
    project.replace("c.toml", "timeout = 30\n", "");
    let page = project.ok(&["read-page", "facts"]);
    assert_has(&page, &["STALE"]);
    assert_lacks(&page, &["timeout = 600"]);
}

#[test]
fn facts_stay_under_a_heading_that_also_names_their_file() {
    let project = Project::new("");
    project.write("deploy", "#!/bin/bash\ndeploy() {\n  echo a\n}\n");
    let fact = "Deploying prints a line.";
    project.ok(&["ingest", "remember", fact, "--cite", "deploy#deploy"]);
    project.write("deploy", "#!/bin/bash\necho a\n");
    let content = "Deploying prints at once.\n[^new]: deploy \"echo a\"";
    edit(&project, "notes/deploy", fact, content);
    assert_has(
        &project.read("wiki/notes/deploy.md"),
        &["## `deploy`", "prints at once"],
    );
}

#[test]
fn new_evidence_for_a_few_words_is_cited_at_the_end_of_their_statement() {
    for content in ["f1\n[^new]: a.py#run", "f1[^1]\n\n[^1]: a.py#run"] {
        let project = Project::new("");
        project.write("a.py", LOOP);
        project.cite(&["a.py \"wait(job)\""]);
        project.replace("a.py", "wait(job)", "job.wait()");
        assert_has(
            &edit(&project, "facts", "f0", "f1").text,
            &["Send the same words again"],
        );
        edit(&project, "facts", "f0", content);
        assert_has(&project.read(PAGE), &["Fact f1 holds.[^"]);
        assert_eq!(project.statuses("facts"), ["fresh"]);
    }
}

#[test]
fn the_headings_of_notes_follow_their_facts() {
    let project = Project::new(
        "//- a.py\ndef boil(): heat(1)\ndef pour(): tilt(2)\ndef stir(): turn(3)\ndef sip(): lift(4)",
    );
    for (fact, symbol) in [
        ("Water gets hot.", "boil"),
        ("The kettle leans.", "pour"),
        ("A spoon goes round.", "stir"),
        ("Cups are raised.", "sip"),
    ] {
        project.ok(&[
            "ingest",
            "remember",
            fact,
            "--cite",
            &format!("a.py#{symbol}"),
        ]);
    }
    project.write("a.py", "def serve(): tilt(2)\ndef sip(): lift(4)\n");
    edit(&project, "notes/a-py", "Water gets hot.", "");
    edit(&project, "notes/a-py", "leans", "tips");
    edit(
        &project,
        "notes/a-py",
        "A spoon goes round.",
        "[^1]: a.py#sip",
    );
    let text = project.read("wiki/notes/a-py.md");
    let headings = Vec::from_iter(text.lines().filter(|line| line.starts_with("## ")));
    assert_eq!(headings, ["## `serve`", "## `sip`"], "{text}");
    assert_has(text.split("## `sip`").last().unwrap(), &["Cups", "A spoon"]);
    assert_eq!(project.statuses("notes/a-py"), ["fresh"; 3]);
}

#[test]
fn a_quote_is_found_in_its_definition_though_another_has_it_in_a_plainer_form() {
    let project = Project::new(
        "//- a.js\nfunction add(it) {\n  return (\n    !isStream(it) || it.old\n  );\n}\nfunction remove(it) {\n  if (!isStream(it) || it.old) drop(it);\n}",
    );
    project.cite(&["a.js#add \"!isStream(it) || it.old\""]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn a_constant_that_is_a_hint_and_is_also_read_by_another_is_fresh_until_it_changes() {
    let project = Project::new(
        "//- a.py\nclass Small:\n    LIMIT = 1\nclass Large:\n    LIMIT = 2\nKind = [Small.LIMIT]\nALL = [Large.LIMIT, Kind]\ndef check(kind: Kind):\n    return ALL",
    );
    project.cite(&["a.py#check"]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
    project.replace("a.py", "LIMIT = 1", "LIMIT = 3");
    assert_eq!(project.statuses("facts"), ["changed"]);
}
