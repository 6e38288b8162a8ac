//! What upkeep shows though no mark leads to it, and the code that comes with what is new.

use serde_json::json;

use crate::support::*;

fn assert_no_update(project: &Project) {
    let text = project.ok(&["ingest", "task", "update"]);
    assert_has(&text, &["Nothing to do"]);
}

#[test]
fn an_example_that_lost_what_a_statement_copies_or_speaks_of_is_a_task() {
    let project = Project::new(
        "//- a.py\ndef put(x):\n    store.merge(x)\ndef fail(e):\n    raise Error(e.code)\ndef idle():\n    wait(1)",
    );
    project.commit("Base");
    project.save(
        "patterns",
        "Copy this.[^1]\n\n```\nstore.merge(x)\n```\n\nKeep the code.[^2] Be brief.[^3]\n\n[^1]: example:a.py#put\n[^2]: example:a.py#fail\n[^3]: example:a.py#idle",
    );
    project.replace("a.py", "store.merge", "table.join");
    project.replace("a.py", "e.code", "7");
    project.replace("a.py", "wait(1)", "wait(2)");
    project.commit("Tidy");
    let (id, text) = project.task(&["update"]);
    assert_has(
        &text,
        &["    table.join(x)", "lines that are gone", "Keep the code."],
    );
    assert_lacks(&text, &["Be brief."]);
    project.ok(&["ingest", "finish", &id]);
    assert_no_update(&project);
}

#[test]
fn a_break_is_a_task_and_the_removal_of_an_internal_is_none() {
    let project = Project::new(
        "//- a.py\ndef f(): return 1\n//- b.py\ndef get(url):\n    return send(url)\n//- README.md\nPass a URL.",
    );
    project.commit("Base");
    project.save("a", "Apples ripen.[^1]\n\n[^1]: a.py#f");
    project.replace("b.py", "send(url)", "send(url, 1)");
    project.commit("Remove a needless default");
    assert_no_update(&project);
    let guard = "    if url.startswith('ftp:'):\n        raise ValueError(url)\n    return";
    project.replace("b.py", "    return", guard);
    project.write("README.md", "Pass a web address.\n");
    project.commit("Drop support for FTP");
    let (id, text) = project.task(&["update"]);
    assert_has(
        &text,
        &["Drop support for FTP", "b.py#get\n", "raise ValueError"],
    );
    project.ok(&["ingest", "finish", &id]);
    assert_no_update(&project);
}

#[test]
fn a_feature_of_the_changelog_comes_with_the_code_of_its_commit_and_a_section() {
    let project = Project::new(
        "//- a.py\ndef serve(file):\n    send(file)\ndef f(): return 1\n//- CHANGELOG.md\n# Changes",
    );
    project.commit("Base");
    project.save(
        "a",
        "## Files\n\nIt sends them.[^1]\n\n## Rest\n\nIt is one.[^2]\n\n[^1]: a.py#serve \"send(file)\"\n[^2]: a.py#f",
    );
    let branch = "    send(file)\n    if file.is_local:\n        announce_range(file)\n";
    project.replace("a.py", "    send(file)\n", branch);
    project.commit("Serve parts (#12)");
    project.write(
        "CHANGELOG.md",
        "# Changes\n\n- Support ranges (#12)\n\n## Removed\n\n- The plums\n",
    );
    project.commit("Release");
    assert_has(
        &project.task(&["update"]).1,
        &[
            "### Feature, for concepts/a#Files",
            "if file.is_local:\n    announce_range(file)",
            "The plums",
        ],
    );
}

#[test]
fn a_refresh_shows_the_statements_on_a_callee_that_is_now_called_under_a_condition() {
    let project = Project::new(
        "//- a.py\ndef listen(): return 1\ndef send(): return 2\ndef run(old):\n    send()\n    listen()",
    );
    project.save(
        "a",
        "It runs.[^1] Each run is overheard.[^2] It sends two.[^3]\n\n[^1]: a.py#run\n[^2]: a.py#listen\n[^3]: a.py#send",
    );
    project.commit("Base");
    project.replace("a.py", "    listen()", "    if old:\n        listen()");
    let text = project.task(&["refresh"]).1;
    assert_has(&text, &["(concepts/a) Each run is overheard."]);
    assert_lacks(&text, &["It sends two."]);
}

#[test]
fn a_lost_quote_is_offered_what_stands_in_its_place_and_not_a_likeness_elsewhere() {
    let code = |first: &str, last: &str| {
        format!(
            "function run(request) {{\n  {first}\n  prepare();\n  check();\n  if (failed) {{\n    {last}\n  }}\n}}\n"
        )
    };
    let project = Project::new("");
    project.write("a.js", code("", "savedOptions = request.options;"));
    project.cite(&["a.js#run \"savedOptions = request.options\""]);
    project.commit("Base");
    let likeness = "const savedRequestOptions = response.request.options;";
    project.write("a.js", code(likeness, "retry(request.options);"));
    let text = project.task(&["refresh"]).1;
    assert_has(&text, &["a.js#run :6", "if (failed) {"]);
    assert_lacks(&text, &["savedRequestOptions"]);
}

#[test]
fn the_statements_on_one_change_stand_together_and_an_edit_names_a_sentence_that_leans_on_it() {
    let project = Project::new("//- a.py\ndef f(): return 1\ndef g(): return 1\ndef h(): return 7");
    project.save(
        "a",
        "Apples ripen.[^1] They fall.[^3]\n\nBoats sail.[^1][^2]\n\n[^1]: a.py#f\n[^2]: a.py#g\n[^3]: a.py#h",
    );
    project.save("b", "Cats nap.[^1]\n\n[^1]: a.py#f");
    project.write("a.py", project.read("a.py").replace('1', "2"));
    let (id, text) = project.task(&["refresh"]);
    assert_has(&text, &["2. (concepts/b) Cats", "3. (concepts/a) Boats"]);
    let changes = json!([{"action": "edit", "old": "#1", "content": "Autumn comes."}]).to_string();
    let answer = project.ok(&["ingest", "batch", "--task", &id, "--content", &changes]);
    assert_has(&answer, &["followed by \"They fall.\""]);
}

#[test]
fn a_page_is_shown_the_main_function_of_a_long_file_that_the_plan_names() {
    let steps: String = (0..200).map(|at| format!("    step({at})\n")).collect();
    let project = Project::new("//- b.py\ndef other(): return 1");
    project.write("a.py", format!("def create():\n{steps}"));
    project.write(
        "wiki/plan.md",
        "---\ntype: wiki-plan\n---\n\n- [Architecture](architecture.md): The parts. Start from `a.py`, `b.py#other`.\n",
    );
    let text = project.ok(&[
        "ingest",
        "task",
        "explain:architecture",
        "--budget",
        "12000",
    ]);
    assert_has(&text, &["step(199)", "def other"]);
}

#[test]
fn a_class_that_was_renamed_and_edited_is_shown_as_it_is_now() {
    let class = |name: &str, field: &str| {
        format!(
            "class {name}:\n    {field}status = default_status\n    {field}headers = empty_headers\n"
        )
    };
    let project = Project::new("");
    project.write("a.py", class("WebReply", ""));
    project.cite(&["a.py#WebReply"]);
    project.commit("Base");
    project.write("a.py", class("EventReply", "_"));
    let text = project.task(&["refresh"]).1;
    assert_has(&text, &["Most like it now, a.py#EventReply", "_headers"]);
}

#[test]
fn a_refresh_says_why_it_has_no_diff() {
    let project = Project::new("//- a.py\ndef f(): return 1");
    project.commit("Base");
    project.replace("a.py", "1", "2");
    project.cite(&["a.py#f"]);
    project.replace("a.py", "2", "3");
    assert_has(&project.task(&["refresh"]).1, &["no diff", "return 3"]);
}
