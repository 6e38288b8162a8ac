//! A newer document overrules an older one, and a writer judges where.

use serde_json::{Value, json};

use crate::support::*;

const OLD: &str = "raw/2025-01-10-policy.md";
const NEW: &str = "raw/2026-04-01-minutes.md";
const PAYS: &str = "The project pays a bounty for security reports.";
const PAUSED: &str = "The bounty for security reports is paused.";
const QUESTION: &str = "does the project pay a bounty for security reports";

fn cited(words: &str, path: &str, quote: &str) -> String {
    format!("{words}[^1]\n\n[^1]: {path} \"{quote}\"")
}

/// Two pages say that a bounty is paid, and a newer document says that it is not.
fn with_reversal() -> Project {
    let project = Project::new("");
    project.write(
        OLD,
        format!("{PAYS}\n\nReleases are signed by two people.\n"),
    );
    let pays = cited(PAYS, OLD, "pays a bounty");
    project.save("sources/2025-01-10-policy", &pays);
    project.save(
        "Bounty",
        &format!("---\ndescription: The project pays a bounty\n---\n{pays}"),
    );
    project.save(
        "Releases",
        &cited("Two people sign a release.", OLD, "signed by two"),
    );
    project.write(
        NEW,
        format!("{PAUSED} The funding ended.\n\nLunch was good.\n"),
    );
    project
}

#[track_caller]
fn batch(project: &Project, task: &str, changes: &Value) -> Outcome {
    let outcome =
        project.run_with_input(&["ingest", "batch", "--task", task], &changes.to_string());
    assert_eq!(outcome.code, 0, "{}", outcome.text);
    outcome
}

fn summary() -> Value {
    let content = cited(PAUSED, NEW, "is paused");
    json!({"action": "append", "page": "sources/2026-04-01-minutes", "content": content})
}

fn digest(project: &Project) -> Outcome {
    let id = project.task(&["digest"]).0;
    let content = cited(
        "No bounty is paid, since the funding ended.",
        NEW,
        "funding ended",
    );
    let changes = json!([
        summary(),
        {"action": "supersede", "page": "concepts/bounty", "old": "pays a bounty", "content": content},
        {"action": "supersede", "page": "sources/2025-01-10-policy", "old": "pays a bounty"},
        {"action": "finish"},
    ]);
    batch(project, &id, &changes)
}

#[test]
fn a_statement_is_marked_as_soon_as_a_newer_document_speaks_of_its_subject() {
    let project = with_reversal();
    let page = project.run(&["read-page", "concepts/bounty"]);
    assert_has(
        &page.text,
        &[&format!(
            "{{CHECK: the newer {NEW}:1 speaks of this}} {PAYS}"
        )],
    );
    assert_eq!(page.json["citations"][0]["status"], "fresh");
    assert_lacks(&project.ok(&["read-page", "concepts/releases"]), &["CHECK"]);
    assert_eq!(project.hits(&[QUESTION])[0], NEW);
}

#[test]
fn that_holds_in_another_language() {
    let project =
        Project::new("//- raw/2025-01-10.md\nLe projet verse une prime pour les failles.");
    let words = "Le projet verse une prime pour les failles.";
    project.save(
        "Prime",
        &cited(words, "raw/2025-01-10.md", "verse une prime"),
    );
    project.write("raw/2025-06-10.md", "Le repas de midi a plu.\n");
    assert_lacks(&project.ok(&["read-page", "prime"]), &["CHECK"]);
    project.write(
        "raw/2025-09-10.md",
        "La prime pour les failles est suspendue.\n",
    );
    assert_has(
        &project.ok(&["read-page", "prime"]),
        &["CHECK", "raw/2025-09-10.md"],
    );
}

#[test]
fn a_digest_is_not_done_until_each_related_statement_is_kept_or_superseded() {
    let project = with_reversal();
    project.save(
        "sources/2026-04-01-minutes",
        &cited(PAUSED, NEW, "is paused"),
    );
    let reward = "Security reports earn a bounty.";
    project.save("Rewards", &cited(reward, OLD, "pays a bounty"));
    let unseen = project.ok(&["ingest", "finish", &format!("digest:{NEW}")]);
    assert_has(&unseen, &["is not done", "2 statements"]);

    let (id, text) = project.task(&["digest"]);
    assert_has(
        &text,
        &["concepts/bounty, 2025-01-10", "concepts/rewards", PAUSED],
    );
    assert_lacks(&text, &["sign a release", "Lunch"]);
    project.ok(&[
        "ingest",
        "supersede",
        "bounty",
        "--old",
        "pays",
        "--task",
        &id,
    ]);
    let (id, text) = project.task(&["digest"]);
    assert_lacks(&text, &["concepts/bounty"]);
    project.ok(&["ingest", "confirm", "rewards", "--task", &id]);
    assert_has(
        &project.ok(&["ingest", "task", "digest"]),
        &["Nothing to do"],
    );
    assert_lacks(&project.ok(&["query", QUESTION]), &["CHECK"]);
}

#[test]
fn a_digest_takes_two_calls_and_what_it_supersedes_never_leads() {
    let project = with_reversal();
    project.write("raw/2026-05-01-garden.md", "Tulips bloom.\n");
    assert_has(
        &digest(&project).text,
        &["# Task digest:raw/2026-05-01-garden.md", "Tulips"],
    );

    let history = format!("Superseded on 2026-04-01 by {NEW}: {PAYS}");
    let answer = project.ok(&["query", QUESTION]);
    assert!(
        answer.find("No bounty is paid").unwrap() < answer.find(&history).unwrap(),
        "{answer}"
    );
    for line in answer.lines().filter(|line| line.contains("pays a bounty")) {
        assert_has(line, &["uperseded on 2026-04-01"]);
    }
    assert_has(
        &project.read("wiki/concepts/index.md"),
        &["No bounty is paid"],
    );
    assert_eq!(project.statuses("concepts/bounty"), ["fresh", "fresh"]);
    assert_lacks(&project.findings(), &["error", "contradiction"]);
}

#[test]
fn a_reader_who_saw_the_mark_may_keep_the_statement_until_the_next_document() {
    let project = with_reversal();
    let base = project.revision("bounty");
    project.ok(&["ingest", "confirm", "bounty", "--base", &base]);
    assert_lacks(&project.ok(&["read-page", "bounty"]), &["CHECK"]);
    project.write(
        "raw/2026-06-01.md",
        "A bounty for security reports is back.\n",
    );
    assert_has(
        &project.ok(&["read-page", "bounty"]),
        &["CHECK: the newer raw/2026-06-01.md"],
    );
}

#[test]
fn a_document_that_arrives_late_overrules_nothing_and_is_itself_compared() {
    let project = with_reversal();
    digest(&project);
    let late = "raw/2025-06-01-memo.md";
    let doubled = "The bounty for security reports was doubled.";
    project.write(late, doubled);
    assert_lacks(&project.ok(&["read-page", "bounty"]), &["CHECK"]);
    let (id, text) = project.task(&["digest"]);
    assert_has(&text, &["overrules none"]);
    let call = [
        "ingest",
        "supersede",
        "bounty",
        "--old",
        "No bounty",
        "--task",
        &id,
    ];
    assert_has(
        &project.refused(&call),
        &["cannot overrule a statement of 2026-04-01"],
    );

    let page = "sources/2025-06-01-memo";
    let content = cited(doubled, late, "was doubled");
    let changes =
        json!([{"action": "append", "page": page, "content": content}, {"action": "finish"}]);
    let reply = batch(&project, &id, &changes);
    assert_has(
        &reply.text,
        &[&format!("# Task digest:{late}"), doubled, PAUSED],
    );
    let changes =
        json!([{"action": "supersede", "page": page, "old": "doubled"}, {"action": "finish"}]);
    batch(&project, reply.json["task"].as_str().unwrap(), &changes);
    assert_has(
        &project.ok(&["read-page", page]),
        &["Superseded on 2026-04-01 by", NEW],
    );
    assert_has(
        &project.ok(&["ingest", "task", "digest"]),
        &["Nothing to do"],
    );
}

#[test]
fn an_id_keeps_no_statement_for_which_its_reply_had_no_room() {
    let project = with_reversal();
    let items: String = (0..30)
        .map(|at| format!("- {PAYS} See rule r{at}.[^1]\n"))
        .collect();
    let content = format!("{items}\n[^1]: {OLD} \"pays a bounty\"");
    project.ok(&[
        "ingest",
        "append",
        "bounty",
        &format!("--content={content}"),
    ]);
    let (id, text) = project.task(&["digest", "--budget", "900"]);
    batch(&project, &id, &json!([summary(), {"action": "finish"}]));
    let page = project.ok(&["read-page", "bounty", "--budget", "6000"]);
    assert_has(&page, &["CHECK"]);
    for at in 0..30 {
        let rule = format!("rule r{at}.");
        let line = page.lines().find(|line| line.contains(&rule)).unwrap();
        assert!(text.contains(&rule) || line.contains("CHECK"), "{line}");
    }
}

#[test]
fn a_list_item_and_a_table_row_become_history_in_their_place() {
    let project = Project::new("");
    project.save(
        "Plan",
        "- Red is in.\n- Blue is in.\n\n| Item | Price |\n|---|---|\n| Kettle | 30 |\n",
    );
    project.ok(&[
        "ingest",
        "supersede",
        "plan",
        "--old",
        "Blue",
        "--content",
        "Blue is out.",
    ]);
    project.ok(&[
        "ingest",
        "supersede",
        "plan",
        "--old",
        "Kettle",
        "--content",
        "| Kettle | 35 |",
    ]);
    let page = project.read("wiki/concepts/plan.md");
    assert_has(
        &page,
        &[
            "- Blue is out.\n- Superseded on 2",
            "| Kettle | 35 |\n| Superseded on 2",
        ],
    );
    let again = ["ingest", "supersede", "plan", "--old", "Blue is in"];
    assert_has(&project.refused(&again), &["history already"]);
}

#[test]
fn a_reversal_is_no_duplicate() {
    let project = Project::new(
        "//- raw/2025-01-10.md\nChat moves to Slack.\n//- raw/2026-01-10.md\nSlack is dropped.",
    );
    let will = "The steering team will use Slack for its daily chat.";
    let will_not = will.replace("will", "will no longer");
    project.save("Chat", &cited(will, "raw/2025-01-10.md", "moves to Slack"));
    let reply = project.save("Talk", &cited(&will_not, "raw/2026-01-10.md", "is dropped"));
    assert_has(&reply, &["`supersede`", "concepts/chat"]);
    assert_lacks(&project.findings(), &["duplicate"]);
    assert_eq!(
        project.hits(&["will the steering team use Slack"])[0],
        "wiki/concepts/talk.md"
    );

    let uncited = Project::new("");
    uncited.save("Chat", will);
    uncited.save("Talk", &will_not);
    assert_has(&uncited.task(&["review"]).1, &[will, &will_not]);
}

#[test]
fn two_dates_for_one_event_are_a_review_within_a_page_too() {
    let project = Project::new("");
    project.save(
        "Summit",
        "The summit is in London on April 3-4.\n\n- Port 80 is open.\n- Port 443 is open.",
    );
    assert_lacks(&project.findings(), &["contradiction"]);
    project.ok(&[
        "ingest",
        "append",
        "summit",
        "--content",
        "The summit is in London on April 14-15.",
    ]);
    assert_has(&project.task(&["review"]).1, &["April 3-4", "April 14-15"]);
    project.ok(&["ingest", "supersede", "summit", "--old", "April 3-4"]);
    assert_lacks(&project.findings(), &["contradiction"]);
    let answer = project.ok(&["query", "when is the summit in London"]);
    assert!(
        answer.find("14-15").unwrap() < answer.find("3-4").unwrap_or(usize::MAX),
        "{answer}"
    );
}

#[test]
fn people_tools_and_reports_of_a_series_neither_repeat_nor_contradict_each_other() {
    let project = Project::new("");
    let shared = "Kiln was built to fire static sites quickly from plain notes.";
    project.save("tools/kiln", shared);
    project.save("people/ada-wong", shared);
    project.save(
        "people/bo-lind",
        "Joined the steering council as a voting member in 2019.",
    );
    project.save(
        "people/cy-lind",
        "Joined the steering council as a voting member in 2021.",
    );
    project.save(
        "reports/audit-2026-05-01",
        "The weekly audit scanned 428 pages for broken links.",
    );
    project.save(
        "reports/audit-2026-05-08",
        "The weekly audit scanned 547 pages for broken links.",
    );
    assert_lacks(&project.findings(), &["duplicate", "contradiction"]);
}

#[test]
fn a_retired_page_is_marked_and_ranks_below_what_replaces_it() {
    for (field, reason) in [
        ("status: deprecated", "deprecated"),
        ("stale_after: 2020-01-01", "out of date since 2020-01-01"),
        ("superseded_by: [[hosting]]", "superseded by hosting"),
    ] {
        let project = Project::new("");
        project.save(
            "Deploy target",
            &format!("---\n{field}\n---\nThe deploy target is Heroku."),
        );
        project.save(
            "Hosting",
            "---\nstale_after: 2999-01-01\n---\nWe deploy to Fly, a target near our users.",
        );
        let question = "which deploy target do we have";
        assert_eq!(project.hits(&[question])[0], "wiki/concepts/hosting.md");
        let answer = project.ok(&["query", question]);
        assert_has(
            &answer,
            &[&format!(
                "{{STALE: its page is {reason}}} The deploy target"
            )],
        );
        assert_eq!(answer.matches("STALE").count(), 1, "{answer}");
        assert_has(
            &project.ok(&["read-page", "deploy-target"]),
            &["STALE", reason],
        );
        assert_has(&project.ok(&["read-index", "concepts"]), &[reason]);
        assert_has(&project.findings(), &["retired-page"]);
    }
}

#[test]
fn a_document_is_renamed_or_removed_and_its_citations_follow() {
    let project = with_reversal();
    digest(&project);
    let moved = "raw/board/2026-04-01 notes.md";
    let before = project.files();
    project.ok(&["ingest", "move", NEW, moved]);
    assert!(project.path(moved).exists() && !project.path(NEW).exists());
    assert_lacks(&project.read("wiki/concepts/bounty.md"), &["minutes"]);
    assert_eq!(project.statuses("bounty"), ["fresh", "fresh"]);
    assert_has(
        &project.ok(&["ingest", "task", "digest"]),
        &["Nothing to do"],
    );
    assert_lacks(&project.findings(), &["error"]);
    project.ok(&["ingest", "undo"]);
    assert!(project.files() == before);

    assert_has(&project.refused(&["ingest", "move", NEW, OLD]), &["exists"]);
    assert_has(
        &project.refused(&["ingest", "move", NEW, "wiki/x.md"]),
        &["among the documents"],
    );
    assert_has(
        &project.refused(&["ingest", "delete", NEW]),
        &["concepts/bounty", "force"],
    );
    project.ok(&["ingest", "delete", NEW, "--force"]);
    assert_eq!(project.statuses("bounty")[0], "missing");
}

#[test]
fn documents_that_are_named_for_months_are_dated_and_compared() {
    let project = Project::new("");
    let (old, new) = ("raw/2021-01-update.md", "raw/2021-02,03-update.md");
    project.write(old, format!("# January 4\n{PAYS}\n# January 11\nTea.\n"));
    project.save("sources/2021-01-update", &cited(PAYS, old, "pays a bounty"));
    assert_lacks(
        &project.read("wiki/sources/2021-01-update.md"),
        &["title: January"],
    );
    project.write(new, PAUSED);
    let (id, text) = project.task(&["digest"]);
    assert_has(&text, &["1. sources/2021-01-update, 2021-01-04"]);
    let change = json!({"action": "supersede", "page": "sources/2021-01-update", "old": "pays"});
    batch(&project, &id, &json!([change]));
    assert_has(
        &project.read("wiki/sources/2021-01-update.md"),
        &["Superseded on 2021-03-31"],
    );
}

#[test]
fn a_description_that_still_holds_outlasts_a_statement_like_it() {
    let project = Project::new("");
    let done = "The migration to the new tracker succeeded.";
    let late = "The migration to the new tracker is delayed.";
    project.save(
        "Tracker",
        &format!("---\ndescription: {done}\n---\n{done}\n\n{late}"),
    );
    project.ok(&["ingest", "supersede", "tracker", "--old", "is delayed"]);
    assert_has(
        &project.read("wiki/concepts/tracker.md"),
        &[&format!("description: {done}")],
    );
}

#[test]
fn a_page_about_another_number_is_no_duplicate() {
    let project = Project::new("");
    let first = "The council postponed its decision on RFC 654 groups until the summit.";
    project.save("Groups", first);
    project.save("Generics", &first.replace("654 groups", "646 generics"));
    let again = ["ingest", "write", "again", "--content", first];
    assert_has(&project.refused(&again), &["already covers"]);
}

/// The page that holds `words`, once a later document says `later`.
fn page_after(title: &str, words: &str, later: &str) -> String {
    let project = Project::new("");
    let others: String = (0..300).map(|at| format!("Item w{at}.\n\n")).collect();
    project.write(OLD, format!("{words}\n\n{others}"));
    project.save(title, &cited(words, OLD, words));
    project.write(NEW, later);
    project.ok(&["read-page", title])
}

#[test]
fn a_number_names_a_subject_and_one_word_of_a_title_does_not() {
    let plan = "Version 3.13.0 proceeds as planned, with no RC3.";
    assert_has(&page_after("plan", plan, "3.13 RC3 is out."), &["CHECK"]);
    assert_lacks(&page_after("plan", plan, "3.14 RC1 is out."), &["CHECK"]);

    let title = "forge-migration";
    let done = "The migration to Forge issues succeeded.";
    let unrelated = page_after(title, done, "A bot on Forge labels issues.");
    assert_lacks(&unrelated, &["CHECK"]);
    let related = page_after(title, done, "The Forge migration is undone.");
    assert_has(&related, &["CHECK"]);
}

#[test]
fn a_footer_is_no_part_of_its_own() {
    let project = Project::new("");
    let body = "The roof was mended again.\n".repeat(160);
    project.write(NEW, format!("{body}# Calendar\nSee the wall.\n"));
    let text = project.task(&["digest", "--budget", "4000"]).1;
    assert_has(&text, &["The roof", "See the wall."]);
}

#[test]
fn what_is_written_from_a_part_is_compared_only_with_entries_that_are_added_later() {
    let project = Project::new("");
    let path = "raw/notes.md";
    let notes = format!("## 2025-01-10\n{PAYS}\n\n## 2025-02-10\nAs before: {PAYS}\n");
    project.write(path, &notes);
    let id = project.task(&["digest"]).0;
    let content = format!("{PAYS}[^1]\n\n[^1]: {path}:2");
    let append = json!({"action": "append", "page": "sources/notes", "content": content});
    batch(&project, &id, &json!([append, {"action": "finish"}]));
    assert_has(
        &project.ok(&["ingest", "task", "digest"]),
        &["Nothing to do"],
    );

    project.write(path, format!("{notes}\n## 2025-03-10\n{PAUSED}\n"));
    let unseen = project.ok(&["ingest", "finish", &format!("digest:{path}")]);
    assert_has(&unseen, &["is not done"]);
}

#[test]
fn the_batch_that_the_help_shows_runs() {
    let project = Project::new("");
    project.save("concepts/retry", "Every call is retried.");
    let help = project
        .command()
        .args(["ingest", "batch", "--help"])
        .output();
    let help = String::from_utf8(help.unwrap().stdout).unwrap();
    let outcome = project.run_with_input(&["ingest", "batch"], &help[help.find("[{").unwrap()..]);
    assert_has(&outcome.text, &["Made 2 changes"]);
}
