use crate::support::*;

#[test]
fn a_task_is_self_contained_and_a_diligent_writer_reaches_the_end() {
    let project = Project::new(HTTP);
    project.commit("Retry because servers flap");
    project.ok(&["init"]);
    project.replace(
        "wiki/SCHEMA.md",
        "## Rules\n",
        "## Rules\n\n- Write in British English.",
    );
    let (id, text) = project.task(&["src"]);
    assert_has(
        &text,
        &[
            "British English",
            "range(MAX_TRIES)",
            "servers flap",
            &format!("page=\"components/src\", task=\"{id}\""),
        ],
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
    project.ok(&[
        "ingest",
        "append",
        "plan",
        "--content",
        "> [!contradiction] [[Memo]] has a later day.",
    ]);
    assert_has(
        &project.ok(&["lint"]),
        &["mark it on wiki/concepts/memo.md too"],
    );
    project.ok(&[
        "ingest",
        "append",
        "memo",
        "--content",
        "> [!contradiction] [[Plan]] has an earlier day.",
    ]);
    assert_eq!(
        (
            project.findings().matches("warning contradiction").count(),
            project.findings().contains("possible")
        ),
        (2, false)
    );
}

#[test]
fn an_explanation_is_given_the_functions_that_do_the_work_first() {
    let prose = "    Prose.\n".repeat(160);
    let project = Project::new(&format!(
        "//- a.py\nclass Pool:\n    \"\"\"\n{prose}\"\"\"\ndef a(): 1\ndef b(): 1\ndef serve():\n    \"\"\"\n{prose}    \"\"\"\n    return a() + b()\n"
    ));
    let text = project.task(&["explain:architecture"]).1;
    assert!(
        text.find("return a() + b()").unwrap() < text.find("a.py#Pool\n").unwrap(),
        "{text}"
    );
}

#[test]
fn a_sync_lists_the_tasks_and_a_kind_with_none_says_so() {
    let project = Project::new(HTTP);
    assert_has(
        &project.ok(&["ingest"]),
        &["Tasks, in order: explain:architecture, explain:patterns, explain:src"],
    );
    assert_has(
        &project.ok(&["ingest", "task", "digest"]),
        &["no digest task is pending"],
    );
}

#[test]
fn a_digest_titles_its_pages_and_its_summary_blocks_no_subject() {
    let project = Project::new(
        "//- raw/my_notes.md\n# Launch plan\n\nJohn McRae ships the kettle in May to all shops.",
    );
    let id = project.task(&["digest"]).0;
    let content =
        "John McRae ships the kettle in May to all shops.[^1]\n\n[^1]: raw/my_notes.md \"in May\"";
    let summary = format!(
        "---\\ndescription: The plan\\n---\\n{}",
        content.replace('\n', "\\n")
    );
    project.ok(&[
        "ingest",
        "append",
        "sources/my_notes",
        "--task",
        &id,
        &format!("--content={summary}"),
    ]);
    project.ok(&[
        "ingest",
        "append",
        "people/john-mcrae",
        "--task",
        &id,
        "--content",
        content,
    ]);
    project.ok(&[
        "ingest",
        "append",
        "people/john-mcrae",
        "--content=---\\ndescription: Ships it\\n---\\n",
    ]);
    assert_has(
        &project.read("wiki/sources/index.md"),
        &["Launch plan", "The plan"],
    );
    assert_has(
        &project.read("wiki/people/john-mcrae.md"),
        &["title: John McRae\n", "description: Ships it\n"],
    );
    assert_lacks(&project.findings(), &["duplicate", "description"]);
}

#[test]
fn a_corrected_document_says_what_is_new_in_it() {
    let project = Project::new("//- raw/k.md\nWe ship in May. It is blue.");
    std::fs::write(
        project.outside().join("k.md"),
        "We ship in May. It is\nblue.\n\nBackups run daily.\n",
    )
    .unwrap();
    let answer = project.ok(&["ingest", "add", "../k.md", "--force"]);
    assert_has(&answer, &["Replaced raw/k.md", "- :4 Backups run daily."]);
    assert_lacks(&answer, &["blue"]);
}

#[test]
fn the_patterns_task_shows_the_guide_for_contributors_and_a_test() {
    let project = Project::new(&format!(
        "{HTTP}\n    //- CONTRIBUTING.md\n    Name tests after behaviour."
    ));
    project.commit("Base");
    assert_has(
        &project.task(&["explain:patterns"]).1,
        &["Name tests after behaviour.", "def test_fetch"],
    );
}

/// Fifteen statements, each about a long function that has since changed in every line.
#[test]
fn the_architecture_is_shown_by_the_code_that_work_flows_through() {
    let project = Project::new(
        "//- app.py\nfrom core import dispatch\ndef serve(): dispatch()\n//- core.py\ndef dispatch(): 1",
    );
    for at in 0..14 {
        project.write(
            &format!("util{at}.py"),
            "def a(): 1\ndef b(): 1\ndef c(): 1\n",
        );
        project.write(&format!("tests/test_{at}.py"), "from app import serve\n");
    }
    assert_has(
        &project.task(&["explain:architecture"]).1,
        &["def dispatch()"],
    );
}

#[test]
fn a_wanted_page_is_titled_as_its_link_spells_it() {
    let project = Project::new("");
    project.save("Cast", "The story is told by [[Alba Romero]].");
    let id = project.task(&["enrich:Alba Romero"]).0;
    project.ok(&[
        "ingest",
        "append",
        "concepts/alba-romero",
        "--task",
        &id,
        "--content",
        "She is a thief.",
    ]);
    assert_has(
        &project.read("wiki/concepts/alba-romero.md"),
        &["title: Alba Romero\n"],
    );
}

#[test]
fn the_summary_of_an_untitled_document_in_a_subfolder_has_its_files_name() {
    let project = Project::new("//- raw/inbox/prices.csv\nitem,price\nkettle,30");
    let id = project.task(&["digest"]).0;
    project.ok(&[
        "ingest",
        "append",
        "sources/inbox-prices",
        "--task",
        &id,
        "--content",
        "It lists one price.",
    ]);
    assert_has(
        &project.read("wiki/sources/inbox-prices.md"),
        &["title: prices.csv\n"],
    );
}

fn with_long_table() -> Project {
    let project = Project::new("");
    let rows = (0..200).map(|at| format!("kettle number {at},{at}\n"));
    project.write(
        "raw/prices.csv",
        rows.fold("item,price\n".to_owned(), |text, row| text + &row),
    );
    project
}

#[test]
fn a_later_part_has_its_tables_header_and_goes_where_the_summary_was_moved() {
    let project = with_long_table();
    project.save(
        "sources/prices",
        "The first is free.[^1]\n\n[^1]: raw/prices.csv \"kettle number 0,0\"",
    );
    project.ok(&["ingest", "move", "sources/prices", "sources/price-list"]);
    assert_has(
        &project.task(&["digest"]).1,
        &[
            "to sources/price-list,",
            "The columns:\n```\n| item | price |",
        ],
    );
}

#[test]
fn a_document_that_is_named_without_a_part_is_finished_whole() {
    let project = with_long_table();
    project.ok(&["ingest", "finish", "digest:raw/prices.csv:1"]);
    assert_has(
        &project.task(&["digest"]).1,
        &[
            "digest:raw/prices.csv:2@",
            "\"digest:raw/prices.csv\" ends all",
        ],
    );
    project.ok(&[
        "ingest",
        "finish",
        "digest:raw/prices.csv",
        "--content",
        "Off topic",
    ]);
    assert_has(
        &project.ok(&["ingest", "task", "digest"]),
        &["no digest task is pending"],
    );
    assert_eq!(project.read("wiki/log.md").matches("Finished").count(), 2);
}

#[test]
fn the_architecture_is_explained_from_the_entry_point() {
    let project = Project::new(
        "//- main.go\npackage main\nfunc main() { run() }\n//- run.go\npackage main\nfunc run() { parse(); execute() }\nfunc parse() { lex() }\nfunc lex() {}\nfunc execute() {}",
    );
    let tree = "main.go#main\n run.go#run\n  run.go#parse\n   run.go#lex\n  run.go#execute\n";
    assert_has(&project.task(&["explain:architecture"]).1, &[tree]);
}

#[test]
fn a_library_is_explained_from_what_its_readme_calls() {
    let project = Project::new(
        "//- README.md\n```python\napp = App()\n```\n//- app.py\nclass App:\n    def serve(self): pass\n//- b.py\nimport util\n//- c.py\nimport util",
    );
    project.write(
        "util.py",
        (0..200)
            .map(|at| format!("def f{at}(): f0()\n"))
            .collect::<String>(),
    );
    let (_, text) = project.task(&["explain:architecture"]);
    assert!(
        text.find("app.py#App").unwrap() < text.find("util.py#f").unwrap(),
        "{text}"
    );
}
