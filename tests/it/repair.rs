//! What a writer meets in repairing a wiki after much has changed.

use serde_json::{Value, json};

use crate::support::*;

fn batch(project: &Project, id: &str, changes: &Value) -> String {
    let changes = changes.to_string();
    project.ok(&["ingest", "batch", "--task", id, "--content", &changes])
}

const START: &str = "    def start(self):\n        self.fork(1)\n        self.wait()\n";
const RUN: &str =
    "    def run(self):\n        self.load()\n        self.call(1)\n        self.save()\n";

/// `Worker` has moved, `run` has gone to its new base, and both methods have changed.
fn with_split_worker() -> Project {
    let project = Project::new("");
    project.write("q/worker.py", format!("class Worker:\n{START}{RUN}"));
    project.cite(&["q/worker.py#Worker.start", "q/worker.py#Worker.run"]);
    project.commit("Base");
    project.git(&["rm", "q/worker.py"]);
    let (start, run) = (START.replace('1', "2"), RUN.replace('1', "2"));
    project.write("q/worker/fork.py", format!("class Worker(Base):\n{start}"));
    project.write("q/worker/base.py", format!("class Base:\n{run}"));
    project.commit("Split the worker");
    project
}

#[test]
fn a_confirm_or_an_edit_cites_the_sure_successor_of_what_moved_and_changed() {
    let project = with_split_worker();
    let successors = ["q/worker/fork.py#Worker.start", "q/worker/base.py#Base.run"];
    assert_has(&project.ok(&["read-page", "facts"]), &successors);
    let (id, text) = project.task(&["refresh"]);
    assert_has(&text, &["Moved to q/worker/base.py#Base.run"]);
    let changes = json!([
        {"action": "edit", "page": "facts", "old": "f1 holds", "content": "f1 differs"},
        {"action": "confirm"},
    ]);
    assert_has(&batch(&project, &id, &changes), &successors);
    assert_eq!(project.statuses("facts"), ["fresh"; 2]);
    assert_has(&project.read("wiki/concepts/facts.md"), &successors);
}

#[test]
fn a_successor_is_not_cited_if_it_changed_after_the_task_showed_it() {
    let project = with_split_worker();
    let (id, _) = project.task(&["refresh"]);
    project.replace("q/worker/base.py", "2", "3");
    project.ok(&["ingest", "confirm", "--task", &id]);
    assert_eq!(project.statuses("facts"), ["fresh", "missing"]);
}

#[test]
fn neither_an_older_namesake_nor_a_guess_is_cited_and_a_refusal_names_the_guess() {
    let body = "(url):\n    parts = split(url)\n    check(parts)\n    return parts\n";
    let project = Project::new("//- b.py\ndef main(): serve()");
    project.write("a.py", format!("def main(): build()\ndef clean{body}"));
    project.cite(&["a.py#main", "a.py#clean"]);
    project.commit("Base");
    project.git(&["rm", "a.py"]);
    project.write("c.py", format!("def _clean{body}    done()\n"));
    let (id, text) = project.task(&["refresh"]);
    assert_lacks(&text, &["Moved to"]);
    project.refused(&["ingest", "confirm", "facts", "--task", &id]);
    let edit = [
        "ingest",
        "edit",
        "facts",
        "--task",
        &id,
        "--old",
        "f1",
        "--content",
        "f2",
    ];
    assert_has(&project.refused(&edit), &["c.py#_clean"]);
}

#[test]
fn a_statement_comes_with_its_code_block_and_the_lines_that_the_code_lacks() {
    let project = Project::new("//- a.py\ndef f():\n    load()\n    send(1)\ndef g(): send(1)");
    project.save(
        "facts",
        "It is two calls:[^1]\n\n```python\nload()\nsend(1)\n```\n\nIt starts so:[^1]\n\n```\nload()\n```\n\n[^1]: a.py#f",
    );
    project.replace("a.py", "    send(1)", "    sent = send(1)");
    assert_has(
        &project.task(&["refresh"]).1,
        &[
            "load()\nsend(1)\n",
            "not in the cited code now: 2.",
            "is still in the cited code",
        ],
    );
}

#[test]
fn a_batch_does_not_say_that_a_mark_stays_which_it_goes_on_to_clear() {
    let project = Project::new("//- a.py\ndef f(): return 1");
    project.cite(&["a.py#f"]);
    project.replace("a.py", "1", "5");
    let changes = json!([
        {"action": "edit", "page": "facts", "old": "f0", "content": "[^1]: a.py#f"},
        {"action": "confirm"},
    ]);
    let answer = batch(&project, &project.task(&["refresh"]).0, &changes);
    assert_has(&answer, &["cleared"]);
    assert_lacks(&answer, &["stays STALE"]);
}

#[test]
fn a_task_takes_every_statement_of_each_change_that_it_shows() {
    let project = Project::new("//- a.py\ndef f(): 1\ndef g(): 1");
    project.save("a", "Apples ripen.[^1]\n\n[^1]: a.py#f");
    project.save("b", "Boats sail.[^1][^2]\n\n[^1]: a.py#f\n[^2]: a.py#g");
    project.save("c", "Cats nap.[^1]\n\n[^1]: a.py#g");
    project.write("a.py", "def f(): 2\ndef g(): 2\n");
    let (id, text) = project.task(&["refresh"]);
    assert_has(&text, &["Apples", "Boats", "Cats"]);
    let answer = project.ok(&["ingest", "confirm", "--task", &id]);
    assert_has(&answer, &["No refresh is left"]);
}

#[test]
fn long_code_whose_constant_is_gone_is_shown() {
    let steps = "    step()\n".repeat(30);
    let project = Project::new("");
    project.write(
        "a.py",
        format!("LIMIT = 1\ndef f():\n{steps}    return LIMIT\n"),
    );
    project.cite(&["a.py#f"]);
    project.commit("Base");
    project.replace("a.py", "LIMIT = 1\n", "");
    assert_has(&project.task(&["refresh"]).1, &["return LIMIT"]);
}

#[test]
fn a_statement_to_check_is_settled_with_the_change_of_what_it_calls_shown_once() {
    let project = Project::new(
        "//- a.py\ndef fee(): return 1\ndef tax(): return 2\ndef pay(): return fee()\ndef bill(): return tax()",
    );
    project.save("a", "It is small.[^1]\n\n[^1]: a.py#fee");
    project.save(
        "b",
        "Paying costs the `fee`.[^1] Billing adds the `tax`.[^2]\n\n[^1]: a.py#pay\n[^2]: a.py#bill",
    );
    project.commit("Base");
    project.replace("a.py", "1", "3");
    project.replace("a.py", "2", "4");
    let (id, text) = project.task(&["refresh"]);
    assert_has(
        &text,
        &["{CHECK: by fee", "As shown for 1:\n2. (concepts/b) Paying"],
    );
    assert_eq!(text.matches("return 3").count(), 1, "{text}");
    assert_lacks(&text, &["Billing"]);
    let next = project.ok(&["ingest", "confirm", "--task", &id]);
    assert_has(
        &next,
        &[
            "a.py#tax:",
            "+def tax(): return 4",
            "1. (concepts/b) Billing",
        ],
    );
    assert_lacks(&next, &["def bill"]);
    let page = project.ok(&["read-page", "b"]);
    assert_has(&page, &["{CHECK: tax"]);
    assert_lacks(&page, &["{CHECK: fee"]);
    project.ok(&["ingest", "confirm", "--task", &project.task(&["refresh"]).0]);
    assert_lacks(&project.ok(&["read-page", "b"]), &["CHECK"]);
}

#[test]
fn a_new_module_goes_to_the_page_on_the_code_that_uses_its_folder() {
    let project = Project::new(
        "//- render/text.py\ndef text(): 1\n//- app.py\nfrom render.text import text\ndef reply(): text()\ndef route(): 2\ndef group(): 3",
    );
    project.commit("Base");
    project.save("replies", "It answers.[^1]\n\n[^1]: app.py#reply");
    project.save(
        "routes",
        "Paths match.[^1] Groups nest.[^2]\n\n[^1]: app.py#route\n[^2]: app.py#group",
    );
    project.write("render/pdf.py", "def pdf(): 1\n");
    project.commit("Render PDF");
    let (_, replies) = project.task(&["update:concepts/replies"]);
    assert_has(&replies, &["render/pdf.py"]);
    let (_, routes) = project.task(&["update:concepts/routes"]);
    assert_lacks(&routes, &["render/pdf.py"]);
}

#[test]
fn the_offer_of_a_quote_can_be_taken_as_it_says_and_covers_the_whole_statement() {
    let steps = "    step()\n".repeat(30);
    let project = Project::new("");
    project.write(
        "a.py",
        format!("def run(times, gap):\n    if times < 1:\n        raise ValueError()\n{steps}    if gap < 0:\n        raise ValueError()\n    sleep(45)\n"),
    );
    let save =
        |page: &str, words: &str| project.save(page, &format!("{words}[^1]\n\n[^1]: a.py#run"));
    let half = save(
        "a",
        "It raises `ValueError` if `times` is below 1, or for a bad pause.",
    );
    assert_lacks(&half, &["seems to speak"]);

    let offer = save("b", "It then waits for 45 seconds.");
    let old = offer
        .split("old=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    let content = format!("{old} a.py#run \"sleep(45)\"");
    assert_has(&offer, &[&json!(content).to_string()]);
    let answer = project.ok(&["ingest", "edit", "b", "--old", old, "--content", &content]);
    assert_has(&answer, &["1 citation recorded"]);
    assert_lacks(&answer, &["marks no sentence"]);
    project.replace("a.py", "gap < 0", "gap < 5");
    assert_eq!(project.statuses("b"), ["fresh"]);
}

/// Three statements on two pages rest on `f`, which has changed.
fn with_three_on_one_change() -> Project {
    let project = Project::new("//- a.py\ndef f(): return 1\ndef g(): return 7");
    project.save("a", "Apples ripen.[^1] Boats sail.[^1]\n\n[^1]: a.py#f");
    project.save(
        "b",
        "Cats nap in the warm kitchen.[^1] Boats sail far from their harbour.[^2]\n\n[^1]: a.py#f\n[^2]: a.py#g",
    );
    project.replace("a.py", "1", "2");
    project
}

#[test]
fn an_edit_for_a_refresh_needs_no_page_and_takes_statements_by_number() {
    let project = with_three_on_one_change();
    let (id, text) = project.task(&["refresh"]);
    assert_has(
        &text,
        &["1. (concepts/a) Apples", "2. Boats", "3. (concepts/b) Cats"],
    );
    let changes = json!([
        {"action": "edit", "old": "Boats sail", "content": "Boats drift"},
        {"action": "edit", "old": "#1, #3", "content": "[^1]: a.py#g"},
    ]);
    assert_has(&batch(&project, &id, &changes), &["No refresh is left"]);
    assert_has(
        &project.read("wiki/concepts/a.md"),
        &["Apples ripen.[^", "Boats drift.[^", "a.py#g"],
    );
    let other = project.read("wiki/concepts/b.md");
    assert_has(&other, &["kitchen.[^", "Boats sail far"]);
    assert_lacks(&other, &["a.py#f"]);
}

#[test]
fn a_number_is_refused_if_the_task_lacks_it_or_once_the_numbers_have_shifted() {
    let project = with_three_on_one_change();
    let (id, _) = project.task(&["refresh"]);
    let edit = |old| {
        [
            "ingest",
            "edit",
            "--task",
            &id,
            "--old",
            old,
            "--content",
            "Pears rot.",
        ]
    };
    assert_has(&project.refused(&edit("#4")), &["no statement 4"]);
    assert_has(&project.refused(&edit("Dogs")), &["no page holds"]);
    project.ok(&edit("#1"));
    assert_has(&project.refused(&edit("#2")), &["numbers no longer hold"]);
    assert_has(
        &project.read("wiki/concepts/a.md"),
        &["Pears rot.[^", "Boats sail."],
    );
}

#[test]
fn a_diagram_comes_once_with_the_last_open_statement_of_its_page() {
    let project = Project::new("//- a.py\ndef f(): return 1\ndef g(): return 1");
    project.save("a", "Apples ripen.[^1]\n\n[^1]: a.py#f");
    project.save(
        "b",
        "Boats sail.[^1] Cats nap.[^2]\n\n```mermaid\nflowchart TD\n  A[\"Set sail\"] --> B[\"Dock\"]\n```\n\n[^1]: a.py#f\n[^2]: a.py#g",
    );
    project.write("a.py", "def f(): return 2\ndef g(): return 2\n");
    let (id, text) = project.task(&["refresh"]);
    assert_has(&text, &["Boats"]);
    assert_lacks(&text, &["Set sail"]);
    assert_has(
        &project.ok(&["ingest", "confirm", "--task", &id]),
        &["Cats", "Set sail"],
    );
}

#[test]
fn a_statement_that_names_what_is_gone_is_a_task_though_its_citation_holds() {
    let project = Project::new(
        "//- a.py\ndef f(): return 1\n//- b.py\ndef old_way(): 1\ndef was_kept(): 2\n//- tools/gen.py\ndef main(): 3",
    );
    project.commit("Base");
    project.save(
        "a",
        "Then call `old_way()`.[^1] List it in `gen.py`.[^1] Pass `was_kept`.[^1]\n\n[^1]: a.py#f",
    );
    project.write("b.py", "def g(was_kept): 2\n");
    project.git(&["rm", "tools/gen.py"]);
    project.commit("Tidy");
    let (id, text) = project.task(&["update"]);
    assert_has(&text, &["Gone: `old_way()`", "Gone: `gen.py`"]);
    assert_lacks(&text, &["Pass `was_kept`"]);
    project.ok(&["ingest", "finish", "--task", &id]);
    assert_has(
        &project.ok(&["ingest", "task", "update"]),
        &["Nothing to do"],
    );
}

#[test]
fn an_update_has_whole_entries_of_the_changelog_and_the_features_that_bring_no_name() {
    let project = Project::new("//- a.py\ndef f(): return 1\n//- CHANGELOG.md\n# Changes");
    project.commit("Base");
    project.save("a", "Apples ripen.[^1]\n\n[^1]: a.py#f");
    project.write("a.py", project.read("a.py") + "\ndef send_later(): 2\n");
    project.write(
        "CHANGELOG.md",
        "# Changes\n\n- Add `send_later`, which waits\n  for the night.\n- Support pears\n- Fix plums\n",
    );
    project.write(
        "docs/api.md",
        "Or `send_later`.\n\n## send_later\n\nIt needs a clock.\n",
    );
    project.commit("More");
    let text = project.task(&["update"]).1;
    assert_has(
        &text,
        &[
            "which waits for the night.",
            "It needs a clock.",
            "Support pears",
        ],
    );
    assert_lacks(&text, &["plums"]);
}

#[test]
fn a_change_is_shown_though_its_file_has_had_more_versions_than_are_searched() {
    let project = Project::new("//- a.py\ndef f(): return 1");
    project.commit("Base");
    project.cite(&["a.py#f"]);
    for step in 0..42 {
        project.write(
            "a.py",
            format!("def f(): return 2\ndef g(): return {step}\n"),
        );
        project.commit("Step");
    }
    assert_has(&project.task(&["refresh"]).1, &["-def f(): return 1"]);
}

#[test]
fn lines_that_went_to_a_new_callee_are_shown_once_and_there() {
    let body = "    parts = split_address(url)\n    check_the_scheme(parts)\n    send_the_request(parts)\n";
    let project = Project::new("");
    project.write("a.py", format!("def get(url):\n{body}"));
    project.cite(&["a.py#get"]);
    project.commit("Base");
    project.write(
        "a.py",
        format!("def get(url):\n    send(url)\ndef send(url):\n{body}"),
    );
    let text = project.task(&["refresh"]).1;
    assert_has(
        &text,
        &[
            "-    (moved to send: 3 lines)\n+    send(url)",
            "It now calls a.py#send",
        ],
    );
    assert_eq!(text.matches("check_the_scheme").count(), 1, "{text}");
}

#[test]
fn of_constants_with_one_name_the_one_that_the_code_reads_is_shown() {
    let project = Project::new(
        "//- a.py\nLIMIT = 71\n//- b.py\nLIMIT = 72\n//- c.py\nLIMIT = 1\n//- d.py\nfrom c import LIMIT\ndef f(): return LIMIT",
    );
    project.cite(&["d.py#f"]);
    project.commit("Base");
    project.replace("c.py", "1", "2");
    let text = project.task(&["refresh"]).1;
    assert_has(&text, &["+LIMIT = 2"]);
    assert_lacks(&text, &["LIMIT = 7"]);
}

#[test]
fn a_row_that_is_replaced_by_its_number_keeps_its_citation() {
    let project = Project::new("//- a.py\ndef f(): return 1");
    project.save(
        "facts",
        "| What | Value |\n|---|---|\n| Tries | 1[^1] |\n\n[^1]: a.py#f",
    );
    project.replace("a.py", "1", "2");
    let changes = json!([{"action": "edit", "old": "#1", "content": "| Tries | 2 |"}]);
    batch(&project, &project.task(&["refresh"]).0, &changes);
    assert_has(&project.read("wiki/concepts/facts.md"), &["| Tries | 2[^"]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn a_number_means_its_statement_where_the_words_stand_twice() {
    let project = Project::new("//- a.py\ndef f(): return 1\ndef g(): return 1");
    let page = "Boats sail.[^1] Boats sail.[^2] Boats sail far.[^2]\n\n[^1]: a.py#f\n[^2]: a.py#g";
    project.save("facts", page);
    project.write("a.py", "def f(): return 2\ndef g(): return 2\n");
    let (id, _) = project.task(&["refresh"]);
    let changes = json!([
        {"action": "edit", "old": "#1 #1", "content": ""},
        {"action": "edit", "old": "#2", "content": "Boats drift."},
    ]);
    batch(&project, &id, &changes);
    let page = project.read("wiki/concepts/facts.md");
    assert_has(&page, &["Boats drift.[^", "Boats sail far."]);
    assert_lacks(&page, &["Boats sail.", "a.py#f"]);
}

#[test]
fn with_a_page_a_number_is_its_text_or_else_one_of_its_statements() {
    let project = Project::new("//- a.py\ndef f(): return 1");
    project.save("a", "Apples ripen, as bug #2 tells.[^1]\n\n[^1]: a.py#f");
    project.save("b", "Boats sail.[^1]\n\n[^1]: a.py#f");
    project.replace("a.py", "1", "2");
    let (id, _) = project.task(&["refresh"]);
    let edit = |page, old| {
        [
            "ingest",
            "edit",
            page,
            "--task",
            &id,
            "--old",
            old,
            "--content",
            "#7",
        ]
    };
    project.refused(&edit("nosuch", "#1"));
    assert_has(
        &project.refused(&edit("b", "#1")),
        &["statement 1 is on concepts/a"],
    );
    project.ok(&edit("a", "#2"));
    assert_has(&project.read("wiki/concepts/a.md"), &["as bug #7 tells"]);
    assert_has(&project.read("wiki/concepts/b.md"), &["Boats sail."]);
}

#[test]
fn a_refresh_tells_the_reason_that_the_diff_cannot_show() {
    for body in ["# Read it.\n    return loads(s)", "return loads(s.strip())"] {
        let project =
            Project::new("//- a.py\nfrom json import loads\ndef f(s):\n    return loads(s)");
        project.cite(&["a.py#f"]);
        project.commit("Base");
        project.write(
            "a.py",
            format!("from pickle import loads\ndef f(s):\n    {body}\n"),
        );
        let text = project.task(&["refresh"]).1;
        assert_eq!(
            text.matches("loads now comes from pickle").count(),
            1,
            "{text}"
        );
    }
}
