//! What is typed a little differently than expected is understood or refused, and never taken for something else.

use crate::support::*;

const MINUTES: &str = "//- raw/2026-03-04.md
# Steering
The Falcon launch is on 12 May 2026.
//- raw/mail.eml
From: Ana <ana@example.com>
Subject: Falcon launch moved
Date: Thu, 02 Apr 2026 10:00:00 +0200

Hi Bo,

The Falcon launch is moved to 9 June 2026.";
const PAGE: &str = "concepts/falcon";

fn with_launch() -> Project {
    let project = Project::new(MINUTES);
    project.save(
        PAGE,
        "The Falcon launch is on 12 May 2026.[^1]\n\n[^1]: raw/2026-03-04.md 'launch is on 12 May'",
    );
    project
}

#[test]
fn a_mistyped_citation_does_not_become_another() {
    let project = Project::new(HTTP);
    for (typed, remedy) in [
        ("use:src/http.py#close", "uses:path#Symbol"),
        ("used-by: src/http.py#close", "uses:path#Symbol"),
        ("uses src/http.py#close", "uses:path#Symbol"),
        ("exmaple:Client.fetch", "example:path#Symbol"),
        ("src/http.py#close 'no such words'", "no such words"),
        ("src/http.py#close 'no end", "quote cannot be read"),
        ("wrong/http.py#Client.fetch", FETCH),
        ("uses:wrong.py#Client.fetch", FETCH),
        ("src/http.py#L9-3", "first line first"),
        ("http.py:9-3", "first line first"),
    ] {
        let refusal = project.refused(&["ingest", "remember", "It holds.", "--cite", typed]);
        assert_has(&refusal, &[remedy]);
    }
    for (typed, target) in [
        ("http.py ‘got it’", "src/http.py \"got it\""),
        ("src/http.py:11 return 'x'", "src/http.py#L11"),
        ("Defined: src/http.py#Client.fetch", FETCH),
    ] {
        let reply = project.ok(&[
            "ingest",
            "remember",
            "It holds.",
            "--cite",
            typed,
            "--dry-run",
        ]);
        assert_has(&reply, &[&format!("citing {target}.")]);
    }
}

#[test]
fn single_quotes_are_checked_in_a_new_footnote_and_left_in_a_saved_one() {
    let project = with_launch();
    assert_eq!(project.statuses(PAGE), ["fresh"]);
    let wrong = "It is late.[^1]\n\n[^1]: raw/2026-03-04.md 'on 13 May'\n";
    let refusal = project.refused(&["ingest", "write", "concepts/new", "--content", wrong]);
    assert_has(&refusal, &["on 13 May"]);
    project.save("concepts/note", "It flows.[^1]\n\n[^1]: Node.js 'streams'");

    project.write("wiki/concepts/old.md", wrong);
    let before = project.statuses("concepts/old");
    project.ok(&[
        "ingest",
        "edit",
        "concepts/old",
        "--old",
        "late",
        "--content",
        "early",
    ]);
    assert_eq!(project.statuses("concepts/old"), before);
    assert_has(&project.read("wiki/concepts/old.md"), &["'on 13 May'"]);
}

#[test]
fn a_date_is_used_or_said_not_to_be() {
    let project = with_launch();
    project.ok(&[
        "ingest",
        "supersede",
        PAGE,
        "--old",
        "12 May",
        "--date",
        "2026-04-05",
    ]);
    assert_has(
        &project.read("wiki/concepts/falcon.md"),
        &["Superseded on 2026-04-05"],
    );
    let reply = project.ok(&[
        "ingest",
        "remember",
        "Lunch is at noon.",
        "--date",
        "2026-01-01",
    ]);
    assert_has(&reply, &["`date` is not used"]);
    let refusal = project.refused(&["ingest", "add", "raw/mail.eml", "--date", "2026-02-30"]);
    assert_has(&refusal, &["no such day"]);
}

#[test]
fn a_batch_may_be_the_whole_call() {
    let project = with_launch();
    let call = |more: &str| {
        let json = format!(
            r#"{{"action": "batch", "page": "{PAGE}", {more} "changes": [{{"action": "append", "content": "Bo leads."}}]}}"#
        );
        project.run_with_input(&["ingest", "batch"], &json)
    };
    assert_ne!(call(r#""task": "nonsense","#).code, 0);
    assert_eq!(call(r#""dry_run": true,"#).code, 0);
    assert_lacks(&project.read("wiki/concepts/falcon.md"), &["Bo leads."]);
    assert_eq!(call("").code, 0);
    assert_has(&project.read("wiki/concepts/falcon.md"), &["Bo leads."]);
    assert_has(
        &project.refused(&["ingest", "batch", "changes.json"]),
        &["< changes.json"],
    );
}

#[test]
fn a_question_needs_no_quotation_marks() {
    let project = Project::new(HTTP);
    assert_eq!(
        project.ok(&["query", "who", "calls", "ready", "--limit", "3"]),
        project.ok(&["query", "who calls ready", "--limit", "3"])
    );
    assert_has(
        &project.refused(&["query", "--limt", "3", "ready"]),
        &["`--limt` is no option"],
    );
}

#[test]
fn a_check_names_the_sentence_and_a_timeline_marks_what_was_superseded() {
    let project = with_launch();
    assert_has(
        &project.ok(&["read-page", PAGE]),
        &["raw/mail.eml:8 speaks"],
    );
    project.ok(&[
        "ingest",
        "supersede",
        PAGE,
        "raw/mail.eml",
        "--old",
        "12 May",
    ]);
    for question in ["the latest on Falcon", "what happened in March 2026"] {
        assert_has(
            &project.ok(&["query", question]),
            &["12 May 2026. {STALE: "],
        );
    }
}

#[test]
fn remembered_facts_answer_when_and_who() {
    let project = Project::new(HTTP);
    project.commit("Start");
    project.git(&["config", "user.name", "Zoe"]);
    project.ok(&[
        "ingest",
        "remember",
        "We decided that lunch is at noon.",
        "--cite",
        "user",
    ]);
    assert_has(
        &project.ok(&["query", "the latest on lunch"]),
        &["newest first", "at noon"],
    );
    let answer = project.ok(&["query", "what did Zoe write"]);
    assert_has(&answer, &["at noon"]);
    assert_lacks(&answer, &["Nothing found", "not here"]);
}

#[test]
fn a_line_for_an_editor_describes_nothing() {
    let project = Project::new("//- app/__init__.py\n# coding: utf-8\n\ndef run():\n    pass");
    assert_lacks(&project.ok(&["read-index"]), &["utf-8"]);
    assert_lacks(&project.ok(&["read-page", "app"]), &["utf-8"]);
}

#[test]
fn a_related_page_is_no_bare_heading() {
    let project = Project::new(MINUTES);
    project.save(PAGE, "# Falcon\n\nZebras graze.");
    let (_, text) = project.task(&["raw/mail.eml"]);
    assert_has(&text, &["Related page concepts/falcon: its title"]);
}
