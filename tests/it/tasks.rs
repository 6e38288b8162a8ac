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
    let (id, text) = project.task(&["refresh", "--budget", "400"]);
    assert!(text.contains("f0") && !text.contains("f1"), "{text}");
    project.refused(&["ingest", "write", "facts", "--task", &id, "--content", "Only this."]);
    project.ok(&["ingest", "confirm", "facts", "--task", &id]);
    assert_eq!(project.statuses("facts"), ["fresh", "changed"]);
}

#[test]
fn a_refresh_names_the_commit_that_changed_the_evidence_and_hides_no_part_of_the_change() {
    let steps: String = (0..40).map(|at| format!("    step_number_{at}(with_some, long_arguments)\n")).collect();
    let file = |doc: &str, steps: &str| format!("def f():\n    \"\"\"Runs.\n{}    \"\"\"\n{steps}", doc.repeat(30));
    let project = Project::new("");
    project.write("a.py", file("    Old prose.\n", &steps));
    project.cite(&["a.py#f"]);
    project.commit("Base");
    project.write("a.py", file("    New prose.\n", &steps.replace("long", "other")));
    project.commit("Pass other arguments");
    project.write("a.py", project.read("a.py") + "def g(): 1\n");
    project.commit("Add an unrelated function");
    let text = project.task(&["refresh"]).1;
    assert_has(&text, &["+    step_number_39(", "Pass other arguments"]);
    assert_lacks(&text, &["unrelated", "Base"]);
    assert!(text.matches("prose").count() < 6, "{text}");
}

#[test]
fn a_refresh_offers_what_took_the_place_of_evidence_that_is_gone() {
    let body = "(url):\n    parts = split(url)\n    check(parts)\n    url = text(parts.url)\n    return url\n";
    let project = Project::new("//- raw/k.md\nHello. When the log\nreaches 4MB by default, it turns. Bye.");
    project.write("a.py", format!("def clean{body}"));
    project.write("c.py", format!("url = text(default)\ndef tidy{}", body.replace("check", "vet")));
    project.cite(&["a.py#clean", "raw/k.md \"log reaches 4MB\"", "c.py#tidy \"url = text(parts.url)\""]);
    project.commit("Base");
    project.write("a.py", "");
    project.write("b.py", format!("def _clean{body}    done()\n"));
    project.replace("raw/k.md", "4MB", "8MB");
    project.replace("c.py", "parts.url", "parts.bare().url");
    assert_has(
        &project.task(&["refresh"]).1,
        &["Most like it now, b.py#_clean", "+reaches 8MB by default", "+    url = text(parts.bare().url)"],
    );
}

#[test]
fn an_explanation_is_given_the_functions_that_do_the_work_first() {
    let prose = "    Prose.\n".repeat(160);
    let project = Project::new(&format!(
        "//- a.py\nclass Pool:\n    \"\"\"\n{prose}\"\"\"\ndef a(): 1\ndef b(): 1\ndef serve():\n    \"\"\"\n{prose}    \"\"\"\n    return a() + b()\n"
    ));
    let text = project.task(&["explain:architecture"]).1;
    assert!(text.find("return a() + b()").unwrap() < text.find("a.py#Pool\n").unwrap(), "{text}");
}

#[test]
fn a_sync_lists_the_tasks_and_a_kind_with_none_says_so() {
    let project = Project::new(HTTP);
    assert_has(&project.ok(&["ingest"]), &["After the next task: explain:patterns, explain:src"]);
    assert_has(&project.ok(&["ingest", "task", "digest"]), &["no digest task is pending"]);
}

#[test]
fn a_digest_titles_its_pages_and_its_summary_blocks_no_subject() {
    let project =
        Project::new("//- raw/my_notes.md\n# Launch plan\n\nJohn McRae ships the kettle in May to all shops.");
    let id = project.task(&["digest"]).0;
    let content = "John McRae ships the kettle in May to all shops.[^1]\n\n[^1]: raw/my_notes.md \"in May\"";
    let summary = format!("---\\ndescription: The plan\\n---\\n{}", content.replace('\n', "\\n"));
    project.ok(&["ingest", "append", "sources/my_notes", "--task", &id, &format!("--content={summary}")]);
    project.ok(&["ingest", "append", "people/john-mcrae", "--task", &id, "--content", content]);
    project.ok(&["ingest", "append", "people/john-mcrae", "--content=---\\ndescription: Ships it\\n---\\n"]);
    assert_has(&project.read("wiki/sources/index.md"), &["Launch plan", "The plan"]);
    assert_has(&project.read("wiki/people/john-mcrae.md"), &["title: John McRae\n", "description: Ships it\n"]);
    assert_lacks(&project.findings(), &["duplicate", "description"]);
}

#[test]
fn a_corrected_document_says_what_is_new_in_it() {
    let project = Project::new("//- raw/k.md\nWe ship in May. It is blue.");
    std::fs::write(project.outside().join("k.md"), "We ship in May. It is\nblue.\n\nBackups run daily.\n").unwrap();
    let answer = project.ok(&["ingest", "add", "../k.md", "--force"]);
    assert_has(&answer, &["Replaced raw/k.md", "- :4 Backups run daily."]);
    assert_lacks(&answer, &["blue"]);
}

#[test]
fn a_refresh_shows_a_constants_old_value_once_and_counts_its_statements() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#fetch", "src/http.py#close", "src/http.py#fetch"]);
    project.commit("Base");
    project.replace("src/limits.py", "3", "5");
    project.commit("Try more often");
    project.replace("src/http.py", "flush", "drop");
    let text = project.task(&["refresh"]).1;
    assert_has(&text, &["-MAX_TRIES = 3", "+MAX_TRIES = 5", "Try more often", "as under statement 1"]);
    assert_has(&text, &["Statement 2 of 3: {STALE: MAX_TRIES changed} Fact f2"]);
}

#[test]
fn a_refresh_offers_no_unlike_passage_for_a_quote_that_is_gone() {
    let project = Project::new("//- raw/k.md\nThe launch takes place in May, at the harbour.\nThe kettle is blue.");
    project.cite(&["raw/k.md \"launch takes place in May\""]);
    project.commit("Base");
    project.write("raw/k.md", "The kettle is blue. Its place is on the upper shelf of a kitchen.");
    assert_has(&project.task(&["refresh"]).1, &["Nothing like it was found in that file."]);
}

#[test]
fn the_patterns_task_shows_the_guide_for_contributors_and_a_test() {
    let project = Project::new(&format!("{HTTP}\n    //- CONTRIBUTING.md\n    Name tests after behaviour."));
    project.commit("Base");
    assert_has(&project.task(&["explain:patterns"]).1, &["Name tests after behaviour.", "def test_fetch"]);
}

/// Fifteen statements, each about a long function that has since changed in every line.
fn with_many_stale() -> Project {
    let code = |word: &str| -> String {
        let steps: String =
            (0..40).map(|at| format!("    step_number_{at}(with_some, {word}, long_arguments)\n")).collect();
        (0..15).map(|at| format!("def f{at}():\n    start({at})\n{steps}")).collect()
    };
    let project = Project::new("");
    project.write("a.py", code("old"));
    let targets: Vec<String> = (0..15).map(|at| format!("a.py#f{at}")).collect();
    project.cite(&targets.iter().map(String::as_str).collect::<Vec<_>>());
    project.commit("Base");
    project.write("a.py", code("new"));
    project
}

#[test]
fn a_refresh_that_meets_the_longest_answer_clears_only_what_it_showed() {
    let project = with_many_stale();
    let (id, text) = project.task(&["refresh", "--budget", "50000"]);
    let shown = text.matches("\nStatement ").count();
    assert_has(&text, &[&format!("[{} more: the next task brings them", 15 - shown)]);
    project.ok(&["ingest", "confirm", "facts", "--task", &id]);
    assert_eq!(project.statuses("facts").iter().filter(|it| *it == "fresh").count(), shown);
    let rest = project.task(&["refresh", "--budget", "50000"]).0;
    assert_has(&project.ok(&["ingest", "confirm", "facts", "--task", &rest]), &["No refresh is left."]);
}

#[test]
fn finishing_a_refresh_ends_it_only_for_the_statements_that_it_showed() {
    let project = with_many_stale();
    for next in ["Fact f0 ", "Fact f1 ", "Fact f2 "] {
        let (id, text) = project.task(&["refresh"]);
        assert!(text.contains(next) && text.matches("Fact f").count() == 1, "{text}");
        project.ok(&["ingest", "finish", &id, "--content", "Later"]);
    }
}

#[test]
fn a_refresh_finds_a_successor_by_one_telling_line_by_the_statement_or_in_another_function() {
    let raises = "raise UnsupportedPath(path, reason=\"it has two wildcards\")";
    let project = Project::new(&format!(
        "//- a.py\ndef build(path):\n    one()\n    two()\n    {raises}\ndef fetch():\n    get(retries=3, a=1)"
    ));
    project.commit("Base");
    project.write("raw/k.md", "After some 21 months of silence from the studio, the researcher made the flaw public.");
    project.cite(&["a.py#build", "a.py#fetch \"retries=3\""]);
    project.save("Flaw", "The researcher made the flaw public after 21 months.[^1]\n\n[^1]: raw/k.md \"21 months\"");
    project.write(
        "a.py",
        format!("def insert():\n    if bad:\n        {raises}\ndef get_url():\n    get(retries=3, a=2)"),
    );
    project.replace("raw/k.md", "21", "20");
    assert_has(&project.task(&["refresh:concepts/facts"]).1, &["now, a.py#insert", "now, a.py#get_url"]);
    assert_has(&project.task(&["refresh:concepts/flaw"]).1, &["After some 20 months"]);
}

#[test]
fn the_architecture_is_shown_by_the_code_that_work_flows_through() {
    let project =
        Project::new("//- app.py\nfrom core import dispatch\ndef serve(): dispatch()\n//- core.py\ndef dispatch(): 1");
    for at in 0..14 {
        project.write(&format!("util{at}.py"), "def a(): 1\ndef b(): 1\ndef c(): 1\n");
        project.write(&format!("tests/test_{at}.py"), "from app import serve\n");
    }
    assert_has(&project.task(&["explain:architecture"]).1, &["def dispatch()"]);
}

#[test]
fn a_refresh_finds_a_quoted_statement_that_moved_to_a_neighbouring_file() {
    let project =
        Project::new("//- a.py\ndef find(path):\n    found = static[path]\n    routes_with_static_path = all");
    project.cite(&["a.py#find \"found = static[path]\""]);
    project.replace("a.py", "    found = static[path]\n", "");
    project.write("b.py", "def match(path):\n    found = static[path]\n");
    assert_has(&project.task(&["refresh"]).1, &["Most like it now, b.py#match :2"]);
}

#[test]
fn a_wanted_page_is_titled_as_its_link_spells_it() {
    let project = Project::new("");
    project.save("Cast", "The story is told by [[Alba Romero]].");
    let id = project.task(&["enrich:Alba Romero"]).0;
    project.ok(&["ingest", "append", "concepts/alba-romero", "--task", &id, "--content", "She is a thief."]);
    assert_has(&project.read("wiki/concepts/alba-romero.md"), &["title: Alba Romero\n"]);
}

#[test]
fn the_summary_of_an_untitled_document_in_a_subfolder_has_its_files_name() {
    let project = Project::new("//- raw/inbox/prices.csv\nitem,price\nkettle,30");
    let id = project.task(&["digest"]).0;
    project.ok(&["ingest", "append", "sources/inbox-prices", "--task", &id, "--content", "It lists one price."]);
    assert_has(&project.read("wiki/sources/inbox-prices.md"), &["title: prices.csv\n"]);
}
