use serde_json::{Value, json};

use crate::server::Server;
use crate::support::*;

fn arguments(changes: &str) -> [&str; 4] {
    ["ingest", "batch", "--content", changes]
}

#[track_caller]
fn batch(project: &Project, changes: &Value) -> String {
    project.ok(&arguments(&changes.to_string()))
}

#[track_caller]
fn refused(project: &Project, changes: &Value) -> String {
    project.refused(&arguments(&changes.to_string()))
}

fn two_pages() -> Value {
    json!([
        {"action": "write", "page": "retries", "content": "Fetching is retried, unlike [[Closing]].[^1]\n\n[^1]: src/http.py#fetch"},
        {"action": "write", "page": "closing", "content": "A client is flushed.[^1]\n\n[^1]: src/http.py#close"},
        {"action": "edit", "page": "closing", "old": "is flushed", "content": "gets flushed"},
        {"action": "edit", "page": "closing", "old": "A client", "content": "Each client"},
    ])
}

#[test]
fn later_changes_see_earlier_ones_and_one_undo_reverts_them_all() {
    let project = Project::new(HTTP);
    let before = project.files();
    let changes = two_pages().to_string();
    let dry = project.run_with_input(&["ingest", "batch", "--dry-run"], &changes);
    assert!(before == project.files());
    let real = project.run_with_input(&["ingest", "batch"], &format!("\u{feff}{changes}\r\n"));
    assert_eq!(real.code, 0, "{}", real.text);
    assert_eq!(dry.json["changed"], real.json["changed"]);
    assert_lacks(&real.text, &["no page yet"]);
    assert_has(
        &project.read("wiki/concepts/closing.md"),
        &["Each client gets flushed."],
    );
    assert_has(&project.read("wiki/concepts/retries.md"), &["(closing.md)"]);
    assert_eq!(project.statuses("closing"), ["fresh"]);
    assert_eq!(project.read("wiki/log.md").matches("Edited").count(), 1);
    project.ok(&["ingest", "undo"]);
    assert!(before == project.files());
}

#[test]
fn an_error_names_its_change_and_nothing_is_saved() {
    let project = Project::new(HTTP);
    for (change, cause) in [
        (
            json!({"action": "edit", "page": "closing", "old": "absent", "content": ""}),
            "does not hold",
        ),
        (
            json!({"action": "write", "page": "a", "content": "A.[^1]\n\n[^1]: no.py"}),
            "no.py",
        ),
        (json!({"action": "undo"}), "by itself"),
        (json!({"action": "sync", "dry_run": true}), "whole batch"),
        (
            json!({"action": "batch", "changes": []}),
            "cannot hold another",
        ),
        (json!({"action": "fly"}), "fly"),
        (json!({"page": "a"}), "`action` is missing"),
        (
            json!({"action": "write", "text": "a"}),
            "no argument `text`",
        ),
        (json!(7), "JSON list"),
    ] {
        let mut changes = two_pages();
        changes.as_array_mut().unwrap().push(change);
        assert_has(&refused(&project, &changes), &["change 5", cause]);
    }
    assert_has(&refused(&project, &json!([])), &["`changes` is missing"]);
    assert_has(&project.refused(&arguments("[{")), &["JSON list", "line 1"]);
    let many = json!(vec![json!({"action": "fix"}); 201]);
    assert_has(&refused(&project, &many), &["limit of 200"]);
}

#[test]
fn a_revision_from_before_the_batch_holds_within_it_and_no_older_one_does() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#fetch", "src/http.py#close"]);
    let older = project.revision("facts");
    project.replace("src/limits.py", "3", "5");
    project.replace("src/http.py", "flush", "drop");
    let changes = |base: &str| {
        json!([
            {"action": "append", "page": "facts", "content": "More."},
            {"action": "edit", "page": "facts", "old": "f0 holds", "content": "f0 is new", "base": base},
            {"action": "move", "page": "facts", "to": "truths"},
            {"action": "confirm", "page": "truths", "base": base},
        ])
    };
    assert_has(&refused(&project, &changes(&older)), &["change 2 of 4"]);
    let answer = batch(&project, &changes(&project.revision("facts")));
    assert_has(&answer, &["cleared \"Fact f1 holds.\""]);
    assert_eq!(project.statuses("truths"), ["fresh"; 2]);
}

#[test]
fn a_revision_clears_no_mark_that_the_batch_brought_into_its_page() {
    let project = Project::new(HTTP);
    project.save("a", "Apples ripen.[^1]\n\n[^1]: src/http.py#fetch");
    project.save("b", "Boats sail.[^1]\n\n[^1]: src/http.py#close");
    project.replace("src/limits.py", "3", "5");
    project.replace("src/http.py", "flush", "drop");
    let changes = json!([
        {"action": "merge", "page": "b", "to": "a"},
        {"action": "confirm", "page": "a", "base": project.revision("a")},
    ]);
    batch(&project, &changes);
    assert_eq!(project.statuses("a"), ["fresh", "changed"]);
}

#[test]
fn a_document_that_a_batch_adds_can_be_cited_in_it() {
    let project = Project::new(HTTP);
    let mut server = Server::of(&project);
    let changes = |quote: &str| {
        json!([
            {"action": "add", "title": "Kickoff", "content": "We will ship in May.", "force": "false"},
            {"action": "write", "page": "launch", "content": format!("Launch is in May.[^1]\n\n[^1]: raw/kickoff.md \"{quote}\"")},
        ])
    };
    let error = server.call("ingest", json!({"changes": changes("ship in June")}));
    assert_has(&error.unwrap_err(), &["change 2 of 2 (launch)"]);
    assert_lacks(&server.ok("query", json!({"question": "ship"})), &["May"]);
    server.ok(
        "ingest",
        json!({"changes": changes("ship in May").to_string()}),
    );
    assert_eq!(project.statuses("launch"), ["fresh"]);
}

#[test]
fn the_task_and_page_of_a_batch_are_those_of_its_changes() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#fetch", "src/http.py#fetch"]);
    project.replace("src/limits.py", "3", "5");
    let changes = json!([
        {"action": "edit", "old": "f0 holds", "content": "f0 is new"},
        {"action": "confirm"},
    ]);
    let (id, _) = project.task(&["refresh"]);
    let call = json!({"action": "batch", "task": id, "page": "facts", "changes": changes});
    Server::of(&project).ok("ingest", call);
    assert_eq!(project.statuses("facts"), ["fresh"; 2]);
}
