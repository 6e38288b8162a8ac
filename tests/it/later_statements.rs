//! A statement that cites a newer document may overrule an older one, whatever words the document has.

use serde_json::{Value, json};

use crate::support::*;

const OLD: &str = "raw/2025-10-15.md";
const NEW: &str = "raw/2026-02-11.md";
const PLAN: &str = "A contractor is to be hired for the flaky tests.";
const DROPPED: &str = "No contractor will work on the flaky tests.";

fn cited(words: &str, path: &str, quote: &str) -> String {
    format!("{words}[^1]\n\n[^1]: {path} \"{quote}\"")
}

/// The newer document shares no word with the older, or with `words`.
fn with_plan(words: &str) -> Project {
    let project = Project::new("");
    project.write(OLD, "We pay someone to get CI green.\n");
    project.save("sources/2025-10-15", &cited("CI is red.", OLD, "CI green"));
    project.save("Testing", &cited(words, OLD, "pay someone"));
    project.write(NEW, "Nobody volunteered, so that idea ends.\n");
    project
}

#[track_caller]
fn batch(project: &Project, task: &str, changes: &Value) -> Outcome {
    let call = ["ingest", "batch", "--task", task];
    let outcome = project.run_with_input(&call, &changes.to_string());
    assert_eq!(outcome.code, 0, "{}", outcome.text);
    outcome
}

/// Digests the newer document as one statement on `page`.
fn digest(project: &Project, page: &str, words: &str) -> Outcome {
    let content = cited(words, NEW, "that idea ends");
    let changes =
        json!([{"action": "append", "page": page, "content": content}, {"action": "finish"}]);
    batch(project, &project.task(&["digest"]).0, &changes)
}

#[test]
fn the_next_digest_shows_what_one_wrote_beside_the_older_statement_on_that_subject() {
    let project = with_plan(PLAN);
    assert_lacks(&project.ok(&["read-page", "testing"]), &["CHECK"]);
    let reply = digest(&project, "sources/2026-02-11", DROPPED);
    assert_lacks(&reply.text, &["is not done", "# Task"]);
    let mark = format!("CHECK: the newer {NEW}:1");
    assert_has(&project.ok(&["read-page", "testing"]), &[&mark]);

    project.write("raw/2026-03-01.md", "Parking is free.\n");
    let (id, text) = project.task(&["digest"]);
    let pair = format!("{PLAN}\n   Since then ({NEW}, 2026-02-11): {DROPPED}");
    assert_has(&text, &[&pair, "moves it on"]);
    let supersede = json!({"action": "supersede", "page": "testing", "old": "to be hired"});
    batch(&project, &id, &json!([supersede, {"action": "finish"}]));
    let page = project.ok(&["read-page", "testing"]);
    assert_has(&page, &["Superseded on 2026-02-11"]);
    assert_lacks(&page, &["CHECK"]);
    let next = project.ok(&["ingest", "task", "digest"]);
    assert_has(&next, &["Nothing to do"]);
}

#[test]
fn a_statement_that_was_kept_beside_the_text_is_not_shown_again() {
    let project = with_plan(PLAN);
    project.write(NEW, "A contractor for the flaky tests: that idea ends.\n");
    assert_has(&project.task(&["digest"]).1, &["1. concepts/testing", PLAN]);
    assert_lacks(&digest(&project, "testing", DROPPED).text, &["# Task"]);
    assert_lacks(&project.ok(&["read-page", "testing"]), &["CHECK"]);
}

#[test]
fn a_plan_that_nothing_superseded_says_that_there_is_later_news() {
    let plan = format!("As of 2025-10-15, {PLAN}");
    let project = with_plan(&plan);
    let question = ["query", "contractor for flaky tests"];
    assert_lacks(&project.ok(&question), &["{dated"]);
    let news = "Nobody volunteered.";
    digest(&project, "testing", news);
    let note = "{dated: may have moved on, its page has news of 2026-02-11}";
    assert_has(&project.ok(&question), &[&format!("{note} {plan}")]);

    let kept = "raw/2026-03-01.md";
    project.write(kept, "We still seek a contractor for the flaky tests.\n");
    project.ok(&["ingest", "finish", &project.task(&["digest"]).0]);
    let note = format!("{{dated: may have moved on, see {kept}:1}} {plan}");
    assert_has(&project.ok(&question), &[&note]);
}

#[test]
fn two_finished_digests_stay_finished() {
    let project = with_plan(PLAN);
    let id = project.task(&[&format!("digest:{OLD}")]).0;
    project.ok(&["ingest", "finish", &id]);
    digest(&project, "sources/2026-02-11", "Lunch is served at noon.");
    let content = cited(DROPPED, NEW, "that idea ends");
    project.ok(&["ingest", "append", "testing", "--content", &content]);
    let next = project.ok(&["ingest", "task", "digest"]);
    assert_has(&next, &["Nothing to do"]);
}

#[test]
fn a_summary_is_shown_as_what_was_said_and_is_superseded_with_its_lines() {
    let project = with_plan(PLAN);
    let said = "{said on: 2025-10-15} CI is red.";
    assert_has(&project.ok(&["query", "is CI red"]), &[said]);
    project.ok(&[
        "ingest",
        "supersede",
        "testing",
        "--old",
        "hired",
        "--source",
        NEW,
    ]);
    let page = project.ok(&["read-page", "sources/2025-10-15"]);
    assert_has(&page, &["STALE", "was superseded on 2026-02-11"]);

    for call in [["query", "is CI red"], ["query", "CI"], ["read-page", OLD]] {
        let text = project.ok(&call);
        assert_has(&text, &[said]);
        for line in text.lines().filter(|line| line.contains(said)) {
            assert_has(line, &["{STALE: "]);
        }
    }
}

#[test]
fn a_pair_of_two_finished_digests_goes_to_the_one_that_is_open() {
    let project = with_plan(PLAN);
    project.write(NEW, "Roof repairs began, so that idea ends.\n");
    let id = project.task(&[&format!("digest:{OLD}")]).0;
    project.ok(&["ingest", "finish", &id]);
    digest(&project, "sources/2026-02-11", "Lunch is served at noon.");
    project.write("raw/2026-03-01.md", "Parking is free.\n");
    let words = "Roof repairs await money.";
    project.save("Roof", &cited(words, OLD, "pay someone"));

    let (id, text) = project.task(&["digest"]);
    assert!(id.starts_with("digest:raw/2026-03-01.md@"), "{id}");
    assert_has(&text, &[words, "Roof repairs began"]);
    project.ok(&["ingest", "finish", &id]);
    assert_has(
        &project.ok(&["ingest", "task", "digest"]),
        &["Nothing to do"],
    );
}

#[test]
fn a_digest_that_is_not_done_goes_on_before_an_older_one() {
    let project = with_plan(PLAN);
    project.write("raw/2025-01-01.md", "Parking is free.\n");
    project.write(NEW, "The roof was mended again.\n".repeat(400));
    let id = project.task(&[&format!("digest:{NEW}:1")]).0;
    let reply = batch(&project, &id, &json!([{"action": "finish"}]));
    assert_has(&reply.text, &[&format!("# Task digest:{NEW}:2@")]);
}

#[test]
fn a_description_that_names_the_subject_outlasts_its_statements() {
    let project = Project::new("");
    let description = "description: The flaky tests";
    let long = "A contractor from Lisbon is to be hired in spring for the flaky tests.";
    project.save("Testing", &format!("---\n{description}\n---\n{long}"));
    project.ok(&["ingest", "supersede", "testing", "--old", "hired"]);
    assert_has(&project.read("wiki/concepts/testing.md"), &[description]);
}

#[test]
fn what_is_expected_to_change_is_compared_on_less() {
    let words = "Roof repairs await money.";
    for (opening, is_marked) in [("", false), ("As of 2025-10-15, ", true)] {
        let project = Project::new("");
        let others: String = (0..300).map(|at| format!("Item w{at}.\n\n")).collect();
        project.write(OLD, format!("{words}\n\n{others}"));
        project.save("Plans", &cited(&format!("{opening}{words}"), OLD, words));
        project.write(NEW, "Roof repairs began.\n");
        let page = project.ok(&["read-page", "plans"]);
        assert_eq!(page.contains("CHECK"), is_marked, "{page}");
    }
}

#[test]
fn what_says_the_same_again_or_something_else_takes_no_second_verdict() {
    for words in [PLAN, "Lunch is served to the contractor."] {
        let project = with_plan(PLAN);
        let reply = digest(&project, "sources/2026-02-11", words);
        assert_lacks(&reply.text, &["Since then", "is not done"]);
        assert_lacks(&project.ok(&["read-page", "testing"]), &["CHECK"]);
    }
}

#[test]
fn a_coined_name_is_one_subject_however_it_is_capitalised() {
    let project = Project::new("");
    let words = "There is no RoofConf this year.";
    let others: String = (0..300).map(|at| format!("Item w{at}.\n\n")).collect();
    project.write(OLD, format!("{words}\n\n{others}"));
    project.save("Events", &cited(words, OLD, words));
    project.write(NEW, "Roofconf has tickets on sale.\n");
    assert_has(&project.ok(&["read-page", "events"]), &["CHECK"]);
}

#[test]
fn a_document_is_added_and_digested_in_two_calls_however_many_parts_the_budget_holds() {
    let project = Project::new("");
    let text = "The roof was mended again.\n".repeat(400) + "The gutter leaks.\n";
    let add = ["ingest", "add", "--title", "Roof", "--date", "2026-01-05"];
    let added = project.run_with_input(&add, &text);
    assert_has(&added.text, &["# Task digest:raw/", "budget of 8000"]);
    assert_lacks(&added.text, &["gutter", "cursor"]);
    project.ok(&["ingest", "undo"]);

    let added = project.run_with_input(&[&add[..], &["--budget", "8000"]].concat(), &text);
    assert_has(&added.text, &["The gutter leaks."]);
    assert_lacks(&added.text, &["budget of 8000"]);
    let id = added.json["task"].as_str().unwrap();
    let reply = batch(&project, id, &json!([{"action": "finish"}]));
    assert_lacks(&reply.text, &["# Task"]);
    let next = project.ok(&["ingest", "task", "digest"]);
    assert_has(&next, &["Nothing to do"]);
}

#[test]
fn a_digest_with_a_short_id_keeps_only_the_statements_that_it_showed() {
    let project = with_plan(PLAN);
    let words = |at: usize| format!("Roof repairs await money from fund f{at}.");
    let page: String = (0..300)
        .map(|at| format!("{}[^1]\n\n", words(at)))
        .collect();
    project.save("Roof", &format!("{page}[^1]: {OLD} \"pay someone\""));
    project.write(NEW, "Roof repairs await no money from a fund.\n");
    let name = format!("digest:{NEW}");
    let (id, text) = project.task(&[&name]);
    assert!(id.len() < name.len() + 25, "{id}");
    let numbered = text.matches(". concepts/roof, ").count();
    assert!(numbered > 2, "{text}");
    let left = format!("yet to show {} statements", 300 - numbered);
    assert_has(&project.ok(&["ingest", "finish", &id]), &[&left]);
}

#[test]
fn a_part_that_changed_goes_where_it_was_summarised() {
    for (heading, target) in [("## Parts 1-3\n\n", "#Parts 1-3,"), ("", ",")] {
        let project = Project::new("");
        project.write(
            NEW,
            "The roof was mended again.\n".repeat(400) + "It leaks.\n",
        );
        let summary = heading.to_owned() + &cited("It leaks.", NEW, "It leaks");
        project.save("sources/2026-02-11", &summary);
        let text = project.task(&[&format!("digest:{NEW}:1")]).1;
        assert_has(&text, &[&format!("to sources/2026-02-11{target}")]);
    }
}

#[test]
fn a_description_outlasts_a_statement_whose_subject_others_have_too() {
    let project = Project::new("");
    let description = "description: Lisbon Spring Fair and other trade shows for the club";
    let statements =
        "The club is applying to the Lisbon Spring Fair.\n\nAna likes the Lisbon Spring Fair.";
    project.save("Fairs", &format!("---\n{description}\n---\n{statements}"));
    project.ok(&["ingest", "supersede", "fairs", "--old", "applying"]);
    assert_has(&project.read("wiki/concepts/fairs.md"), &[description]);
}

#[test]
fn superseding_gives_no_advice_on_the_old_quote() {
    let project = Project::new("");
    project.write(OLD, "We pay someone.\n\nYes, we pay someone.\n");
    let content = cited(PLAN, OLD, "pay someone");
    let written = project.ok(&["ingest", "write", "testing", "--content", &content]);
    assert_has(&written, &["occurs 2 times"]);
    let reply = project.ok(&["ingest", "supersede", "testing", "--old", "hired"]);
    assert_lacks(&reply, &["occurs 2 times"]);
}

#[test]
fn only_the_first_document_is_to_be_discussed() {
    let project = Project::new("");
    for (title, is_first) in [("Roof", true), ("Gutter", false)] {
        let added = project.run_with_input(&["ingest", "add", "--title", title], title);
        assert_eq!(added.text.contains("discuss"), is_first, "{}", added.text);
    }
}

#[test]
fn a_digest_promises_only_what_is_to_come_and_advises_no_budget_that_it_has() {
    let project = Project::new("");
    project.write(NEW, "The roof was mended again.\n".repeat(2_000));
    let first = format!("digest:{NEW}:1");
    let text = project.task(&[&first, "--budget", "8000"]).1;
    assert_has(&text, &["brings more"]);
    assert_lacks(&text, &["budget of"]);

    project.write(
        NEW,
        "The roof was mended again.\n".repeat(300) + "It leaks.\n",
    );
    assert_has(&project.task(&[&first]).1, &["brings more"]);
    project.ok(&["ingest", "finish", &format!("digest:{NEW}:2")]);
    assert_lacks(&project.task(&[&first]).1, &["brings more"]);
}

#[test]
fn what_a_summary_reports_is_compared_last() {
    let project = Project::new("");
    let (words, longer) = (
        "Roof repairs await money.",
        "Roof repairs await money from Lisbon.",
    );
    project.write(OLD, format!("{words}\n\n{longer}\n"));
    project.save("sources/2025-10-15", &cited(words, OLD, words));
    project.save("Roof", &cited(longer, OLD, "from Lisbon"));
    project.write(NEW, "Roof repairs await money no longer.\n");
    let name = format!("digest:{NEW}");
    let text = project.task(&[&name]).1;
    assert_has(&text, &["1. concepts/roof, ", "2. sources/2025-10-15, "]);
}

#[test]
fn a_digest_that_is_not_done_counts_all_that_its_next_task_lists() {
    let project = with_plan(PLAN);
    digest(&project, "sources/2026-02-11", DROPPED);
    let words = "Roof repairs await money.";
    project.write("raw/2026-03-01.md", format!("{words}\n"));
    project.save("Roof", &cited(words, "raw/2026-03-01.md", words));
    project.write("raw/2026-04-01.md", "Roof repairs await money no longer.\n");
    let name = "digest:raw/2026-04-01.md";
    let reply = project.ok(&["ingest", "finish", name]);
    assert_has(&reply, &["yet to show 2 statements"]);
    let text = project.task(&[name]).1;
    assert_has(&text, &["1. concepts/roof, ", "2. concepts/testing, "]);
}

#[test]
fn a_summarys_report_that_was_kept_points_to_the_later_news() {
    let project = Project::new("");
    project.write(OLD, "Ana will ask the harbour master about moorings.\n");
    let report = "Ana undertook to ask the harbour master about moorings.";
    project.save("sources/2025-10-15", &cited(report, OLD, "will ask"));
    project.write(
        NEW,
        "The harbour master has no moorings, so that idea ends.\n",
    );
    assert_has(
        &project.task(&["digest"]).1,
        &[report, "undertook or awaited"],
    );
    digest(&project, "sources/2026-02-11", "There are no berths.");
    let marked =
        format!("{{said on: 2025-10-15}} {{dated: may have moved on, see {NEW}:1}} {report}");
    assert_has(
        &project.ok(&["query", "what Ana undertook to ask"]),
        &[&marked],
    );
}

#[test]
fn a_statement_is_not_superseded_by_its_own_document() {
    let still_holds = format!("CI is to get green.[^1]\n\n[^1]: {OLD} \"CI green\"");
    let with_news = format!(
        "CI is to get green, unpaid.[^1][^2]\n\n[^1]: {OLD} \"CI green\"\n[^2]: {NEW} \"that idea ends\""
    );
    for content in [still_holds, with_news] {
        let project = with_plan(PLAN);
        let supersede = json!({"action": "supersede", "page": "testing", "old": "to be hired", "content": content});
        batch(&project, &project.task(&["digest"]).0, &json!([supersede]));
        let page = project.read("wiki/concepts/testing.md");
        assert_has(&page, &["Superseded on 2026-02-11"]);
    }
}

/// The older document's summary and its subject's page have the same statement.
fn with_copy() -> Project {
    let project = Project::new("");
    project.write(OLD, "A contractor will be hired for the flaky tests.\n");
    let content = cited(PLAN, OLD, "contractor will be hired");
    project.save("sources/2025-10-15", &content);
    project.save("Testing", &content);
    project
}

#[test]
fn a_summarys_copy_is_neither_served_nor_judged_beside_its_original() {
    let project = with_copy();
    let answer = project.ok(&["query", "is a contractor to be hired"]);
    assert_eq!(answer.matches(PLAN).count(), 1, "{answer}");
    assert_has(&answer, &["concepts/testing"]);
    let timeline = project.ok(&["query", "the latest on the contractor"]);
    assert_eq!(timeline.matches(PLAN).count(), 1, "{timeline}");

    project.write(NEW, "A contractor for the flaky tests: that idea ends.\n");
    let task = project.task(&["digest"]).1;
    assert_has(&task, &["1. concepts/testing"]);
    assert_lacks(&task, &[". sources/2025-10-15, "]);
}

#[test]
fn what_is_superseded_comes_after_its_successor_though_that_lacks_the_questions_words() {
    let project = with_copy();
    project.write(NEW, "Nobody volunteered, so that idea ends.\n");
    let now = "The team mends them itself.";
    let content = cited(now, NEW, "that idea ends");
    project.ok(&[
        "ingest",
        "supersede",
        "testing",
        "--old",
        "hired",
        "--content",
        &content,
    ]);
    let answer = project.ok(&["query", "is a contractor to be hired"]);
    let (current, history) = (answer.find(now).unwrap(), answer.find(PLAN).unwrap());
    assert!(current < history, "{answer}");
}

#[test]
fn a_summary_keeps_its_mark_when_a_page_cites_another_sentence_of_the_paragraph() {
    let project = Project::new("");
    let venue = "The club meets in the town hall";
    let fee = "The annual membership fee is forty pounds per member";
    project.write(OLD, format!("{venue}. {fee}.\n"));
    project.save("sources/2025-10-15", &cited(&format!("{fee}."), OLD, fee));
    project.save("Venue", &cited(&format!("{venue}."), OLD, venue));
    project.write(
        NEW,
        "The annual membership fee is now sixty pounds per member.\n",
    );
    assert_has(
        &project.ok(&["read-page", "sources/2025-10-15"]),
        &["CHECK"],
    );
    assert_has(&project.task(&["digest"]).1, &[". sources/2025-10-15, "]);
}

#[test]
fn a_later_statement_on_another_matter_is_no_successor() {
    let project = Project::new("");
    let treasurer = "The treasurer of the club is Alice Brown.";
    let (picnic, june) = (
        "The summer picnic costs twelve pounds.",
        "raw/2026-06-10.md",
    );
    project.write(OLD, treasurer);
    project.write(NEW, "Alice Brown has resigned as treasurer.\n");
    project.write(june, picnic);
    let page = format!(
        "Superseded on 2026-02-11 by [{NEW}](../../{NEW}): {}\n\n## Events\n\n{picnic}[^2]\n\n[^2]: {june} \"summer picnic\"",
        cited(treasurer, OLD, "Alice Brown")
    );
    project.save("Club", &page);
    // The title's word would make any statement of the page an answer.
    let question = "who is the treasurer";
    assert_eq!(project.hits(&[question])[0], NEW);
    assert_lacks(&project.ok(&["query", question]), &[picnic]);
}
