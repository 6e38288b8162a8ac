//! Documents' dates, and questions about time.

use crate::support::*;

const MINUTES: &str = "//- raw/2025-02-05.md
# Council
## Bounty
The council pays a bounty for each security report. The bounty is paid monthly.
## Budget
No changes.
//- raw/2025-06-11.md
# Council
## Bounty
The bounty is doubled.
## Chair
Ana chairs the council.
//- raw/2026-03-04.md
# Council
## Other business
After a long talk about the garden and the roof, the bounty is paused for lack of funds.
## Chair
Bo chairs the council.
//- raw/handbook.md
# Handbook
Keep your latest badge with you.";

#[test]
fn a_document_is_dated_wherever_its_writer_put_the_date() {
    let cases = [
        ("CR 14-03-2026.md", "Words."),
        ("20260314 x.md", "Words."),
        ("GMT20260314-101500_Recording.txt", "Words."),
        ("2026/03/14/notes.md", "Words."),
        ("2026/board-03-14.md", "Words."),
        ("a.md", "# Réunion\n\nDate : 14 mars 2026\n\nWords."),
        ("b.md", "# Board meeting, March 14th, 2026\nWords."),
        (
            "c.md",
            "# Notes\nDue date: 2026-09-01\n**Datum:** 14.03.2026",
        ),
        (
            "d.md",
            "---\ncreated: 2026-08-01\n---\nParis, le 14 mars 2026\n",
        ),
    ];
    let project = Project::new("//- raw/plan.md\n# Plan\nWe ship on 2026-03-14, if all goes well.");
    for (name, text) in cases {
        project.write(&format!("raw/{name}"), text);
    }
    let mut dated = project.hits(&["--filter", "date:2026-03-14"]);
    let mut expected = cases.map(|(name, _)| format!("raw/{name}"));
    dated.sort();
    expected.sort();
    assert_eq!(dated, expected);
}

#[test]
fn a_day_that_may_be_a_month_is_noted_until_add_gives_the_date() {
    let project = Project::new("//- raw/CR 04-03-2026.md\nThe fee is ten.");
    project.cite(&["raw/CR 04-03-2026.md \"fee is ten\""]);
    let text = project.ok(&["read-page", "raw/CR 04-03-2026.md"]);
    assert_has(&text, &["2026-03-04, or 2026-04-03"]);
    project.ok(&[
        "ingest",
        "add",
        "raw/CR 04-03-2026.md",
        "--date",
        "2026-04-03",
    ]);
    let dated = project.hits(&["fee", "--filter", "date:2026-04-03"]);
    assert_eq!(dated, ["raw/2026-04-03-CR 04-03-2026.md"]);
    assert!(!project.path("raw/CR 04-03-2026.md").exists());
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn the_newest_passage_on_a_subject_leads() {
    let project = Project::new(MINUTES);
    assert_eq!(
        project.hits(&["who chairs the council"])[0],
        "raw/2026-03-04.md"
    );
    let answer = project.run(&["query", "what is the latest on the bounty?"]);
    let timeline = answer.json["timeline"].as_array().unwrap();
    let days: Vec<_> = timeline.iter().map(|item| &item["date"]).collect();
    assert_eq!(days, ["2026-03-04", "2025-06-11", "2025-02-05"]);
    assert_has(timeline[0]["text"].as_str().unwrap(), &["is paused"]);
    assert_lacks(&answer.text, &["badge"]);
}

#[test]
fn a_reversal_leads_though_it_lacks_some_of_the_questions_words() {
    let project = Project::new(
        "//- raw/2025-01-10.md\nStaff get a voucher for train travel.\n//- raw/2026-04-01.md\nThe voucher for train travel is withdrawn.\n//- raw/2026-05-01.md\nThe staff party is in June. The train was late.",
    );
    let hits = project.hits(&["do staff get a voucher for train travel"]);
    assert_eq!(hits[..2], ["raw/2026-04-01.md", "raw/2025-01-10.md"]);
}

#[test]
fn a_later_document_that_has_the_words_only_far_apart_does_not_lead() {
    let project = Project::new("//- raw/2025-01-10.md\nThe enterprise account conversion is done.");
    let items = [
        "Enterprise users wrote.",
        "An account was closed.",
        "Unit conversion is slow.",
    ];
    let between = "\n- Tea.\n- Cake.\n- Soup.\n- ";
    project.write("raw/2026-04-01.md", format!("- {}\n", items.join(between)));
    let question = "conversion to an enterprise account";
    assert_eq!(project.hits(&[question])[0], "raw/2025-01-10.md");
    let answer = project.ok(&["query", &format!("the latest on the {question}")]);
    assert_lacks(&answer, &["2026-04-01"]);
}

#[test]
fn a_period_selects_documents_and_statements() {
    let project = Project::new(MINUTES);
    project.save(
        "concepts/bounty",
        "The bounty was doubled.[^1] The bounty is on hold.[^2]\n\n[^1]: raw/2025-06-11.md \"is doubled\"\n[^2]: raw/2026-03-04.md \"is paused\"",
    );
    for question in [
        &["what changed in March 2026?"][..],
        &["--filter", "date>=2026-01"],
    ] {
        let text = project.ok(&[&["query"], question].concat());
        assert_has(&text, &["raw/2026-03-04.md", "Bo chairs", "is on hold"]);
        assert_lacks(&text, &["No changes", "doubled"]);
    }
    let text = project.ok(&["query", "the bounty as of June 2025"]);
    assert_has(&text, &["2025-06-30 or earlier", "was doubled"]);
    assert_lacks(&text, &["paused", "on hold"]);
    let text = project.ok(&["query", "what happened in 2019"]);
    assert_has(&text, &["Nothing found", "2025-02-05 to 2026-03-04"]);
}

#[test]
fn each_entry_of_running_notes_has_its_own_day() {
    let project = Project::new(
        "//- raw/notes.md\n# Weekly\n## 2026-03-11\nThe fee is twelve.\n## 4 March 2026\nThe fee is ten.",
    );
    let text = project.ok(&["query", "the fee as of 2026-03-05"]);
    assert_has(&text, &["fee is ten", "2026-03-04"]);
    assert_lacks(&text, &["twelve"]);
}

#[test]
fn a_summary_has_its_documents_date() {
    let project = Project::new(MINUTES);
    project.save(
        "sources/2026-03-04",
        "Bo leads.[^1]\n\n[^1]: raw/2026-03-04.md \"Bo chairs\"",
    );
    assert_has(
        &project.read("wiki/sources/2026-03-04.md"),
        &["date: 2026-03-04"],
    );
}

#[test]
fn a_heading_that_mentions_a_day_does_not_date_its_section() {
    let others: String = (0..6).map(|at| format!("## Item {at}\nTea.\n")).collect();
    let text = format!(
        "# Council, 2026-03-20\n## News from 2026-03-10 board\nThe fee is ten.\n## Stand-in for 2026-03-12\nBo.\n{others}"
    );
    for name in ["raw/2026-03-20.md", "raw/council.md"] {
        let project = Project::new("");
        project.write(name, &text);
        assert_eq!(
            project.hits(&["fee", "--filter", "date:2026-03-20"]),
            [name]
        );
    }
}

#[test]
fn the_last_meeting_that_said_something_of_an_item_leads() {
    for (title, under) in [("## ", ""), ("* ", "  * ")] {
        let project = Project::new("");
        let item = format!("{title}Repair of the boathouse roof\n{under}Owner: works committee\n");
        for (day, said) in [
            (
                "01-05",
                "It is still leaking badly, and the tenants complain.",
            ),
            ("02-05", "Slaters finished on Monday."),
            ("03-05", ""),
            ("04-05", ""),
        ] {
            let said = if said.is_empty() {
                String::new()
            } else {
                format!("{under}{said}\n")
            };
            project.write(
                &format!("raw/2026-{day}.md"),
                format!("# Club\n{item}{said}"),
            );
        }
        for question in [
            "Is the boathouse roof still leaking badly?",
            "What about the boathouse roof?",
        ] {
            assert_eq!(
                project.hits(&[question])[0],
                "raw/2026-02-05.md",
                "{question}"
            );
        }
    }
}

#[test]
fn one_new_word_in_an_items_title_says_something() {
    let project = Project::new(
        "//- raw/2026-01-05.md\n- Discussed the plan for the boathouse roof repair\n//- raw/2026-02-05.md\n- Accepted the plan for the boathouse roof repair",
    );
    let hits = project.hits(&["what about the boathouse roof"]);
    assert_eq!(hits[0], "raw/2026-02-05.md");
}

/// A meeting with many items under one heading. `said` stands under the last.
fn long_agenda(said: &str) -> String {
    let others = "* Kitchen rota\n  * Nothing new.\n".repeat(8);
    format!("# Club\n{others}* Repair of the boathouse roof\n  * {said}\n")
}

#[test]
fn an_item_leads_without_the_rest_of_its_agenda() {
    let project = Project::new("");
    project.write(
        "raw/2026-01-05.md",
        long_agenda("Slates are missing, and rain gets in."),
    );
    project.write("raw/2026-02-05.md", long_agenda("Finished on Monday."));
    // It has more of the question's words than the last word on the roof, each in another item.
    let filler = "* Tea\n* Cake\n* Soup\n";
    let scattered = format!(
        "# Club\n* Rain delayed the race\n{filler}* Oars are missing\n{filler}* Boathouse keys\n"
    );
    project.write("raw/2026-03-05.md", scattered);
    let answer = project.run(&[
        "query",
        "Does rain get in where slates are missing from the boathouse roof?",
    ]);
    let first = &answer.json["hits"][0];
    assert_eq!(first["path"], "raw/2026-02-05.md");
    assert_eq!(first["lines"][0], 18, "{}", answer.text);
    assert_has(first["text"].as_str().unwrap(), &["Finished on Monday"]);
}

#[test]
fn the_last_word_on_an_item_is_nearest_to_a_question_in_other_words() {
    let project = Project::new("");
    project.write(
        "raw/2026-01-05.md",
        long_agenda("The boathouse roof needs a roofer."),
    );
    project.write("raw/2026-02-05.md", long_agenda("Finished on Monday."));
    let question = "Did anybody ever overhaul our dilapidated boathouse roof properly?";
    assert_eq!(project.hits(&[question])[0], "raw/2026-02-05.md");
}

#[test]
fn a_secret_in_a_statement_is_masked_in_the_timeline_too() {
    let project = Project::new(MINUTES);
    let key = made_up_key();
    let page = format!("---\ndate: 2026-01-05\n---\n\n# Zoo\n\nThe giraffe has {key} now.\n");
    project.write("wiki/concepts/zoo.md", page);
    let json = project
        .run(&["query", "timeline of giraffe"])
        .json
        .to_string();
    assert_has(&json, &["\"timeline\":[", "The giraffe has"]);
    assert_lacks(&json, &[&key]);
}

#[test]
fn adding_an_undated_document_among_dated_ones_says_so() {
    let project = Project::new(
        "//- raw/2026-01-05.md\nTea is free.\n//- call.md\n# April 30 call\nTea costs a pound.",
    );
    let reply = project.ok(&["ingest", "add", "call.md"]);
    assert_has(&reply, &["raw/call.md has no date", "`date`"]);
}

#[test]
fn numbers_in_a_name_that_may_mean_something_else_are_no_date() {
    let project = Project::new("//- raw/2025/board-04-30.md\nWords.");
    for name in [
        "protokoll-03.11",
        "lesson-01-02",
        "release-10.15",
        "notes-30-04",
    ] {
        project.write(&format!("raw/2025/{name}.md"), "Words.");
    }
    let dated = project.hits(&["--filter", "date:2025"]);
    assert_eq!(dated, ["raw/2025/board-04-30.md"]);
}
