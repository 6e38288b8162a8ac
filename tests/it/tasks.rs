use crate::support::*;

#[test]
fn a_task_is_self_contained_and_a_diligent_writer_reaches_the_end() {
    let project = Project::new(HTTP);
    project.commit("Retry because servers flap");
    project.ok(&["init"]);
    project.replace("wiki/SCHEMA.md", "## Rules\n", "## Rules\n\n- Write in British English.");
    let (id, text) = project.task(&["src"]);
    assert_has(
        &text,
        &["British English", "range(MAX_TRIES)", "servers flap", &format!("page=\"components/src\", task=\"{id}\"")],
    );
    for expected in ["explain:architecture", "explain:patterns", "explain:src"] {
        let id = project.task(&[]).0;
        assert!(id.starts_with(expected), "{id}");
        project.ok(&["ingest", "finish", &id, "--content", "It is plain"]);
    }
    assert_has(&project.ok(&["ingest", "task"]), &["Nothing to do"]);
    project.write("src/new.py", "def fresh(): 1\n");
    assert!(project.run(&["ingest", "task"]).json["pending"].as_u64() > Some(0));
}

#[test]
fn an_answer_to_code_that_has_since_changed_is_refused() {
    let project = Project::new(HTTP);
    let id = project.task(&["src"]).0;
    project.replace("src/limits.py", "3", "5");
    assert_has(
        &project.refused(&[
            "ingest",
            "write",
            "components/src",
            "--task",
            &id,
            "--content",
            "Thrice.[^1]\n\n[^1]: src/http.py#fetch",
        ]),
        &["take the task again"],
    );
}

#[test]
fn a_refresh_shows_the_change_and_clears_only_what_it_showed() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#fetch"]);
    project.commit("Base");
    project.replace("src/http.py", "got it", "done");
    let (id, text) = project.task(&[]);
    assert_has(
        &text,
        &["Fact f0 holds.", "-                self.log(\"got it\")", "+                self.log(\"done\")"],
    );
    project.replace("src/http.py", "done", "again");
    project.refused(&["ingest", "confirm", "facts", "--task", &id]);
    project.ok(&["ingest", "confirm", "facts", "--task", &project.task(&[]).0]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn differing_numbers_become_a_review_that_stays_ended_until_they_change() {
    let project = Project::new("");
    project.save("Plan", "The launch of the kettle is on 3 May. Marketing starts a campaign with posters in stations.");
    project.save(
        "Memo",
        "The launch of the kettle is on 9 June. Legal still reviews several supplier contracts this quarter.",
    );
    assert_has(&project.findings(), &["possible-contradiction"]);
    let (id, text) = project.task(&[]);
    assert_has(&text, &["review:", "3 May", "9 June", "[!contradiction]"]);
    project.ok(&["ingest", "finish", &id, "--content", "Two kettles"]);
    assert_lacks(&project.findings(), &["contradiction"]);
    project.replace("wiki/concepts/memo.md", "9 June", "10 June");
    project.ok(&["ingest", "append", "plan", "--content", "> [!contradiction] [[Memo]] has a later day."]);
    assert_has(&project.ok(&["lint"]), &["mark it on wiki/concepts/memo.md too"]);
    project.ok(&["ingest", "append", "memo", "--content", "> [!contradiction] [[Plan]] has an earlier day."]);
    assert_eq!(
        (project.findings().matches("warning contradiction").count(), project.findings().contains("possible")),
        (2, false)
    );
}

#[test]
fn a_refresh_neither_confirms_nor_replaces_what_it_did_not_show() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#fetch", "src/http.py#close"]);
    project.replace("src/limits.py", "3", "5");
    project.replace("src/http.py", "flush", "drop");
    let (id, text) = project.task(&["refresh", "--budget", "520"]);
    assert!(text.contains("f0") && !text.contains("f1"), "{text}");
    project.refused(&["ingest", "write", "facts", "--task", &id, "--content", "Only this."]);
    project.ok(&["ingest", "confirm", "facts", "--task", &id]);
    assert_eq!(project.statuses("facts"), ["fresh", "changed"]);
}
