//! A statement that is typed in an editor is reviewed beside the older ones that are close to it.

use crate::support::*;

const OLD: &str = "The status of a worker's job is mirrored back to the manager cluster.";
const OTHER: &str = "Each region has its own quota, network, dashboard and storage class.";
const LUNCH: &str = "Lunch is served at noon in the garden, with soup, bread and fresh fruit.";
const DENIAL: &str = "A manager cluster never gets the job status mirrored from its workers.";
const NOTES: &str = "wiki/concepts/notes.md";

fn committed() -> Project {
    let project = Project::new("");
    project.save("Clusters", &format!("{OLD}\n\n{OTHER}"));
    project.save("Notes", LUNCH);
    project.commit("Start");
    project
}

fn type_in(project: &Project, path: &str, words: &str) {
    project.write(path, format!("{}\n{words}\n", project.read(path)));
}

#[track_caller]
fn assert_no_review(project: &Project) {
    let text = project.ok(&["ingest", "task", "review"]);
    assert_has(&text, &["Nothing to do"]);
}

#[test]
fn a_reworded_denial_is_a_review_but_no_finding_before_and_after_its_commit() {
    let project = committed();
    type_in(&project, NOTES, "Tea is at four.");
    assert_no_review(&project);
    type_in(&project, NOTES, DENIAL);
    let pair = format!("New:\n- concepts/notes: {DENIAL}\nOlder:\n- concepts/clusters: {OLD}");
    assert_has(&project.task(&["review"]).1, &[&pair]);
    assert_lacks(&project.findings(), &["contradiction"]);

    project.commit("Add a note");
    let (id, text) = project.task(&["review"]);
    assert_has(&text, &[&pair]);
    assert_lacks(&text, &["Tea"]);
    project.ok(&[
        "ingest",
        "supersede",
        "clusters",
        "--old",
        OLD,
        "--task",
        &id,
    ]);
    assert_no_review(&project);
}

#[test]
fn a_statement_that_was_reviewed_does_not_come_back_with_the_next() {
    let project = committed();
    type_in(&project, NOTES, DENIAL);
    project.ok(&["ingest", "finish", &project.task(&["review"]).0]);
    assert_no_review(&project);

    let next = "Back in the manager cluster, jobs lack the mirrored status.";
    type_in(&project, NOTES, next);
    let text = project.task(&["review:concepts/notes"]).1;
    assert_has(&text, &[next]);
    assert_lacks(&text, &[DENIAL]);
}

#[test]
fn what_is_written_together_or_long_ago_is_not_reviewed() {
    let together = Project::new("");
    together.commit("Start");
    together.save("Clusters", &format!("{OLD}\n\n{OTHER}"));
    together.save("Notes", LUNCH);
    type_in(&together, NOTES, DENIAL);
    assert_no_review(&together);

    let project = committed();
    type_in(&project, NOTES, DENIAL);
    for day in 0..6 {
        assert_has(&project.task(&["review"]).1, &[DENIAL]);
        type_in(&project, NOTES, &format!("Room r{day}."));
        project.commit("Add a note");
    }
    assert_no_review(&project);
}

#[test]
fn a_denial_that_shares_two_words_with_a_table_row_is_reviewed() {
    let project = Project::new("");
    let row = "| Kettle | descaled monthly by the caretaker, with citric acid from the cellar |";
    project.save("Upkeep", &format!("| Item | Care |\n|---|---|\n{row}\n"));
    project.save("Notes", LUNCH);
    project.commit("Start");
    type_in(
        &project,
        NOTES,
        "Nobody ever has to descale our brand new kettle.",
    );
    assert_has(&project.task(&["review"]).1, &["brand new", "citric acid"]);
}

#[test]
fn many_new_statements_are_one_task_at_a_time_and_none_is_finished_unseen() {
    let project = committed();
    let before = project.run(&["ingest", "task"]).json["pending"].as_u64();
    let typed = |at: usize| format!("Team t{at} has no quota or dashboard.");
    for at in 0..9 {
        let page = [NOTES, "wiki/concepts/clusters.md"][at % 2];
        type_in(&project, page, &typed(at));
    }
    let after = project.run(&["ingest", "task"]).json["pending"].as_u64();
    assert!(after <= before.map(|it| it + 1), "{before:?} {after:?}");

    let (id, first) = project.task(&["review:new-statements"]);
    let gone = (0..9).step_by(2).map(typed).find(|it| first.contains(it));
    project.write(NOTES, project.read(NOTES).replace(&gone.unwrap(), ""));
    project.ok(&["ingest", "finish", &id]);
    let second = project.task(&["review:new-statements"]).1;
    for words in (0..9).map(typed) {
        assert_ne!(first.contains(&words), second.contains(&words), "{words}");
    }
}

#[test]
fn an_id_that_lists_no_statements_finishes_those_of_its_page() {
    let project = committed();
    type_in(&project, NOTES, "Team t1 has no quota or dashboard.");
    let name = format!(
        "review:{}",
        &NOTES["wiki/".len()..NOTES.len() - ".md".len()]
    );
    assert_has(&project.task(&[&name]).1, &["Team t1"]);
    project.ok(&["ingest", "finish", &format!("{name}@0.abcd")]);
    assert_lacks(&project.task(&[&name]).1, &["Team t1"]);
}
