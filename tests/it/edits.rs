//! Kinds of edits in every language and format, each with the mark that it must give. The cases are in
//! `tests/edits/`, a file for each kind.
//!
//! A case starts with `@ MARK TARGET`, then perhaps ` :: ` and its statement. The text of the cited file follows, and
//! `//- path` starts another file. `⟦old⇒new⟧` is an edit, and `⏎` is a line break.

use std::path::Path;

use regex::Regex;

use crate::support::*;

const STATEMENT: &str = "It behaves in the described way.";

/// The mark that a statement has, or else its status.
fn mark(project: &Project) -> String {
    let outcome = project.run(&["read-page", "facts"]);
    let marks = ["STALE", "CHECK"].into_iter();
    let mut marks = marks.filter(|mark| outcome.text.contains(&format!("{{{mark}: ")));
    let status = outcome.json["citations"][0]["status"].as_str();
    marks.next().or(status).unwrap_or_default().to_owned()
}

/// What is wrong with the marks of a case, if anything.
fn run_case(case: &str) -> Option<String> {
    let edit = Regex::new("(?s)⟦(.*?)⇒(.*?)⟧").unwrap();
    let (header, body) = case.split_once('\n').unwrap();
    let (wanted, citation) = header.split_once(' ').unwrap();
    let (target, statement) = citation.split_once(" :: ").unwrap_or((citation, STATEMENT));
    let path = target
        .trim_start_matches("example:")
        .split(['#', ' '])
        .next();
    let files = format!("{}\n{}", path.unwrap(), body.replace('⏎', "\n"));

    let project = Project::new("");
    let write_files = |side: &str| {
        for file in edit.replace_all(&files, side).split("\n//- ") {
            let (path, text) = file.split_once('\n').unwrap();
            project.write(path, format!("{}\n", text.trim_end()));
        }
    };
    write_files("$1");
    project.save(
        "concepts/facts",
        &format!("{statement}[^1]\n\n[^1]: {target}"),
    );
    let before = mark(&project);
    write_files("$2");
    let after = mark(&project);
    (before != "fresh" || after != wanted).then(|| format!("{before}, then {after}: {case}\n"))
}

#[track_caller]
fn assert_marks(kind: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/edits/{kind}.txt"));
    let text = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let cases: Vec<&str> = text.split("\n@ ").skip(1).collect();
    assert!(!cases.is_empty());
    let failures: String = cases.into_iter().filter_map(run_case).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn where_code_stands_counts() {
    assert_marks("place");
}

#[test]
fn where_a_name_comes_from_counts() {
    assert_marks("imports");
}

#[test]
fn the_values_that_code_reads_count() {
    assert_marks("values");
}

#[test]
fn hints_that_are_behaviour_count() {
    assert_marks("hints");
}

#[test]
fn a_deprecation_counts_wherever_it_is_written() {
    assert_marks("deprecation");
}

#[test]
fn a_change_one_step_away_asks_for_a_check() {
    assert_marks("neighbours");
}

#[test]
fn renaming_a_local_is_quiet_and_using_another_is_not() {
    assert_marks("locals");
}

#[test]
fn another_way_to_write_the_same_code_is_quiet() {
    assert_marks("spelling");
}

#[test]
fn a_setting_counts_with_its_keys_and_without_its_style() {
    assert_marks("settings");
}

#[test]
fn a_sentence_counts_with_its_heading_and_without_its_style() {
    assert_marks("prose");
}

#[test]
fn an_early_exit_above_quoted_code_asks_for_a_check() {
    assert_marks("exits");
}

const DELIVER: &str = "//- a.py\ndef deliver(job, queue):\n    queue.push(job)\n    close(job)";
const GUARDED: &str = "if job.done:\n        return\n    queue.push(job)";

#[test]
fn a_new_early_exit_is_a_warning_and_waits_for_a_writer() {
    let project = Project::new(DELIVER);
    project.cite(&["a.py#deliver \"queue.push(job)\""]);
    project.replace("a.py", "queue.push(job)", GUARDED);
    assert_has(&project.findings(), &["edited-evidence"]);
    assert_lacks(&project.findings(), &["stale-citation"]);
    assert_has(
        &project.ok(&["ingest", "task"]),
        &["early exit", "job.done"],
    );

    let base = project.revision("facts");
    project.ok(&["ingest", "confirm", "facts", "--base", &base]);
    assert_eq!(mark(&project), "fresh");
}

#[test]
fn a_record_without_exits_is_not_marked_by_one() {
    let project = Project::new(DELIVER);
    project.cite(&["a.py#deliver \"queue.push(job)\""]);
    remove_from_records(&project, r"\.x[0-9a-f]+(\.)");
    project.replace("a.py", "queue.push(job)", GUARDED);
    assert_eq!(mark(&project), "fresh");
}

#[test]
fn a_reserved_field_survives_a_sync_and_softens_no_mark() {
    let project = Project::new(DELIVER);
    project.cite(&["a.py#deliver"]);
    let page = "wiki/concepts/facts.md";
    let text = project.read(page).replace(".o2 -->", ".k999aa -->");
    assert_has(&text, &[".k999aa"]);
    project.write(page, text.as_str());
    project.ok(&["ingest"]);
    assert_eq!(project.read(page), text);
    assert_eq!(mark(&project), "fresh");
    project.replace("a.py", "close(job)", "close(job)\n    count(job)");
    assert_eq!(mark(&project), "STALE");
}

/// Replaces what `field` matches by its first group.
fn remove_from_records(project: &Project, field: &str) {
    let page = "wiki/concepts/facts.md";
    let text = project.read(page);
    let older = Regex::new(field).unwrap().replace_all(&text, "$1");
    assert_ne!(older, text);
    project.write(page, older.as_ref());
}

#[test]
fn a_record_of_the_first_edition_is_not_marked_by_later_rules() {
    let project = Project::new("//- a.sh\nf() { false; echo done; }");
    project.cite(&["a.sh#f"]);
    remove_from_records(&project, r"\.o2( -->)");
    project.replace("a.sh", "f()", "set -e\nf()");
    assert_eq!(mark(&project), "fresh");
}

#[test]
fn a_check_mark_is_stripped_on_write_and_cleared_only_by_confirm() {
    let project = Project::new("//- a.py\ndef lim():\n    return 3\ndef f():\n    return lim()");
    project.cite(&["a.py#f"]);
    let unseen = project.revision("facts");
    project.replace("a.py", "3", "9");
    let read = project.run(&["read-page", "facts"]);
    let reason = "lim, which it calls, changed";
    assert_has(&read.text, &[&format!("{{CHECK: {reason}}} Fact f0")]);
    assert_eq!(read.json["citations"][0]["status"], "fresh");
    assert_eq!(read.json["citations"][0]["notes"][0], reason);
    assert_has(&project.ok(&["read-page", "a.py#f"]), &["{CHECK: "]);
    assert_has(&project.ok(&["query", "Fact f0 holds"]), &["{CHECK: "]);
    assert_lacks(&project.findings(), &["citation"]);

    let base = project.revision("facts");
    let content = read.text;
    project.ok(&[
        "ingest",
        "write",
        "facts",
        "--base",
        &base,
        "--content",
        &content,
    ]);
    project.ok(&["ingest"]);
    assert_lacks(&project.read("wiki/concepts/facts.md"), &["CHECK"]);
    assert_eq!(mark(&project), "CHECK");

    project.refused(&["ingest", "confirm", "facts", "--base", &unseen]);
    let base = project.revision("facts");
    let answer = project.ok(&["ingest", "confirm", "facts", "--base", &base]);
    assert_has(&answer, &["Cleared the mark"]);
    assert_eq!(mark(&project), "fresh");
}

#[test]
fn a_constant_that_became_something_else_is_named() {
    let project =
        Project::new("//- a.py\nclass A:\n    id = 1\n    def f(self):\n        return self.id");
    project.cite(&["a.py#A.f"]);
    project.replace(
        "a.py",
        "id = 1",
        "@property\n    def id(self):\n        return 2",
    );
    assert_has(
        &project.ok(&["read-page", "facts"]),
        &["{STALE: id changed}"],
    );
}

#[test]
fn a_record_without_the_newer_fields_keeps_its_meaning() {
    let project = Project::new(
        "//- a.py\nfrom hashlib import sha256 as digest\ndef f(x):\n    r = digest(x)\n    return r",
    );
    project.cite(&["a.py#f"]);
    let page = "wiki/concepts/facts.md";
    let newer_fields = Regex::new(r"\.e[0-9a-f]{12}[.\w]* -->").unwrap();
    project.write(
        page,
        newer_fields.replace(&project.read(page), " -->").as_ref(),
    );
    project.replace("a.py", "sha256", "md5");
    project.ok(&["ingest"]);
    assert_eq!(mark(&project), "fresh");
    project.replace(
        "a.py",
        "r = digest(x)\n    return r",
        "s = digest(x)\n    return s",
    );
    assert_eq!(mark(&project), "STALE");
}
