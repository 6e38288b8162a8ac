//! Tasks that go by change, whatever pages it bears on.

use serde_json::json;

use crate::model::{Endpoint, says};
use crate::support::*;

/// Pages `a` and `b` rest on `fetch`, `c` on the constant that it reads, and `b` also on `close`.
fn with_shared_change() -> Project {
    let project = Project::new(HTTP);
    project.save("a", "Apples ripen thrice.[^1]\n\n[^1]: src/http.py#fetch");
    project.save(
        "b",
        "Boats sail thrice.[^1] Buoys float.[^2]\n\n[^1]: src/http.py#fetch\n[^2]: src/http.py#close",
    );
    project.save(
        "c",
        "Cats nap.[^1]\n\n[^1]: src/http.py#fetch \"range(MAX_TRIES)\"",
    );
    project.commit("Base");
    project.replace("src/limits.py", "3", "5");
    project.replace("src/http.py", "flush", "drop");
    project
}

#[test]
fn one_task_shows_a_change_once_and_one_batch_settles_it_on_every_page() {
    let project = with_shared_change();
    let (id, text) = project.task(&[]);
    assert_has(
        &text,
        &[
            "(concepts/a) Apples",
            "(concepts/b) Boats",
            "(concepts/c) Cats",
        ],
    );
    assert_eq!(text.matches("+MAX_TRIES = 5").count(), 1, "{text}");
    assert_lacks(&text, &["Buoys"]);
    let changes = json!([
        {"action": "edit", "page": "b", "old": "thrice", "content": "five times"},
        {"action": "confirm"},
    ]);
    let answer = project.ok(&[
        "ingest",
        "batch",
        "--task",
        &id,
        "--content",
        &changes.to_string(),
    ]);
    assert_has(&answer, &["# Task refresh:concepts/b@", "Buoys float."]);
    let statuses = ["a", "b", "c"].map(|page| project.statuses(page));
    assert_eq!(statuses.concat(), ["fresh", "fresh", "changed", "fresh"]);
}

#[test]
fn a_task_confirms_nothing_that_changed_again_or_that_it_did_not_show() {
    let project = with_shared_change();
    let (id, _) = project.task(&[]);
    project.write("wiki/concepts/d.md", project.read("wiki/concepts/a.md"));
    project.refused(&["ingest", "confirm", "d", "--task", &id]);
    project.replace("src/limits.py", "5", "7");
    let error = project.refused(&["ingest", "confirm", "--task", &id]);
    assert_has(&error, &["take the task again"]);
}

#[test]
fn a_finished_change_stays_finished_on_every_page() {
    let project = with_shared_change();
    project.ok(&["ingest", "finish", &project.task(&[]).0]);
    let (_, text) = project.task(&["refresh"]);
    assert_has(&text, &["Buoys"]);
    assert_lacks(&text, &["Apples", "Boats", "Cats"]);
}

#[test]
fn a_model_is_asked_about_each_statement_once() {
    let project = with_shared_change();
    let model = Endpoint::replying(vec![says(
        "1. CONFIRM\n**2:** Boats sail five times.\n3: REMOVE",
    )]);
    let mut command = project.command();
    command
        .env("WIKIC_MODEL", "small")
        .env("OPENAI_BASE_URL", &model.address)
        .args(["--json", "ingest", "generate", "wiki/concepts"]);
    Outcome::of(&mut command, "");
    let requests = model.requests();
    let refreshes = requests.iter().map(|it| it.text());
    let sent: String = refreshes.filter(|it| it.contains("1: CONFIRM")).collect();
    assert_eq!(sent.matches("Boats sail").count(), 1, "{sent}");
    assert_has(&project.read("wiki/concepts/b.md"), &["five times"]);
    assert_eq!(project.statuses("b"), ["fresh"; 2]);
    assert_lacks(&project.read("wiki/concepts/c.md"), &["Cats nap"]);
}

const MIDDLEWARE: &str = "
    //- go.mod
    module example.com/web
    //- mw/realip.go
    package mw

    // RealIP trusts a header.
    func RealIP() string { return header() }
    //- mw/old.go
    package mw

    func Compress() int { return 9 }
    //- mw/stack.go
    package mw

    func Stack() int { return 1 }
";

fn with_written_middleware() -> Project {
    let project = Project::new(MIDDLEWARE);
    project.commit("Base");
    // So that the log's lines are signed.
    project.git(&["config", "user.name", "Ana"]);
    project.save(
        "components/mw",
        "Put `mw.RealIP()` first in the stack.[^1]\n\n[^1]: mw/stack.go#Stack",
    );
    assert_has(
        &project.ok(&["ingest", "task", "update"]),
        &["Nothing to do"],
    );
    project
}

#[test]
fn a_new_public_module_is_a_task_until_it_is_cited_or_passed_over() {
    for is_in_log in [true, false] {
        let project = with_written_middleware();
        if !is_in_log {
            project.replace("wiki/log.md", "Began writing", "Was");
            project.commit("Write the wiki");
        }
        project.write(
            "mw/client.go",
            "package mw\n\n// ClientIP trusts only proxies.\nfunc ClientIP() {}\n",
        );
        project.write("mw/minor.go", "package mw\n\nfunc Minor() {}\n");
        project.write("mw/hidden.go", "package mw\n\nfunc hidden() {}\n");
        project.write("mw/a_test.go", "package mw\n\nfunc TestA() {}\n");
        project.write(
            "mw/stack.go",
            project.read("mw/stack.go") + "func Chain() {}\n",
        );
        project.git(&["mv", "mw/old.go", "mw/moved.go"]);
        project.commit("Add much");
        let (id, text) = project.task(&["update"]);
        assert_has(
            &text,
            &[
                "mw/client.go",
                "trusts only proxies",
                "mw/minor.go",
                "mw/stack.go#Chain",
            ],
        );
        assert_lacks(&text, &["hidden", "a_test", "moved.go"]);
        let content = "It trusts proxies.[^1]\n\n[^1]: mw/client.go#ClientIP";
        project.ok(&[
            "ingest",
            "append",
            "components/mw",
            "--task",
            &id,
            "--content",
            content,
        ]);
        assert_lacks(&project.task(&["update"]).1, &["mw/client.go"]);
        project.ok(&["ingest", "finish", &id]);
        assert_has(
            &project.ok(&["ingest", "task", "update"]),
            &["Nothing to do"],
        );
    }
}

const QUEUE: &str = "
    //- CHANGES.md
    # 1.0
    * Added `push`.
    //- q/jobs.py
    def push(job):
        return store(job)

    def drop(job):
        return job
    //- q/cli.py
    def main(parser):
        parser.add_argument('--quiet')
";

/// The wiki has a page on each file. Then come a parameter, a flag, a function, a helper, and a move.
fn with_grown_queue() -> Project {
    let project = Project::new(QUEUE);
    project.commit("Base");
    project.save("pushing", "A job is stored.[^1]\n\n[^1]: q/jobs.py#push");
    project.save(
        "commands",
        "It can be quiet.[^1]\n\n[^1]: q/cli.py#main \"--quiet\"",
    );
    project.write(
        "q/jobs.py",
        "def push(job, unique=False, scratch=None):\n    if unique:\n        refuse_twins(job)\n    return store(job)\ndef pause_all(): 1\ndef tidy(): 1\n",
    );
    project.write("q/removal.py", "def drop(job):\n    return job\n");
    project.write(
        "q/cli.py",
        project.read("q/cli.py") + "    parser.add_argument('--max-jobs')\n",
    );
    project.write(
        "CHANGES.md",
        "# 1.1\n* Added support for unique jobs.\n* Fixed `tidy` and `drop`.\n".to_owned()
            + &project.read("CHANGES.md"),
    );
    project.write("docs/cli.md", "Stop early with `--max-jobs`.\n");
    project.commit("Add a way to pause all queues");
    project
}

#[test]
fn the_additions_that_the_changelog_the_docs_or_a_commit_announce_are_one_task_with_their_pages() {
    let project = with_grown_queue();
    let (id, text) = project.task(&["update"]);
    assert_has(
        &text,
        &[
            "### `unique` in q/jobs.py#push, for concepts/pushing",
            "CHANGES.md: Added support for unique jobs.",
            "if unique:\n        refuse_twins(job)",
            "### `--max-jobs` in q/cli.py#main, for concepts/commands",
            "### q/jobs.py#pause_all, for concepts/pushing",
            "likely minor: q/jobs.py#tidy\n",
        ],
    );
    assert_lacks(&text, &["`scratch`", "removal.py"]);

    let content = "With `unique`, twins are refused.[^1]\n\n[^1]: q/jobs.py#push";
    project.ok(&[
        "ingest",
        "append",
        "pushing",
        "--task",
        &id,
        "--content",
        content,
    ]);
    assert_lacks(&project.task(&["update"]).1, &["`unique`"]);
    project.ok(&["ingest", "finish", &id]);
    assert_has(
        &project.ok(&["ingest", "task", "update"]),
        &["Nothing to do"],
    );
}

#[test]
fn an_announcement_counts_for_what_it_names_and_not_for_an_operator() {
    let project = Project::new("//- lib/money.rb\nclass Money\n  def add(other) = 1\nend\n");
    project.commit("Start");
    project.save("Money", "Money adds.[^1]\n\n[^1]: lib/money.rb#Money.add");
    project.commit("Write the wiki");
    let methods = "  def ==(other) = true\n  def split_evenly = 2\n  def round_up = 3\nend";
    project.replace("lib/money.rb", "end", methods);
    project.write(
        "CHANGELOG.md",
        "- Fixtures may use the new `split_evenly`.\n- Fixed the new `round_up`.\n- Support Windows.\n",
    );
    project.commit("More");
    let text = project.task(&["update"]).1;
    assert_has(&text, &["### lib/money.rb#Money.split_evenly"]);
    assert_eq!(text.matches("### ").count(), 1, "{text}");
}

#[test]
fn a_model_puts_each_addition_in_the_section_of_a_written_page() {
    let project = with_grown_queue();
    let model = Endpoint::new(|_, request| {
        says(if request.text().contains("what is new below") {
            "PAGE concepts/commands#Limits\nIt stops after `--max-jobs`.[^1]\nPAGE concepts/made-up\nIt flies.[^1]\n\n[^1]: q/cli.py#main"
        } else {
            "1: CONFIRM"
        })
    });
    crate::generate::with(&project, &model, &["ingest", "generate", "wiki/concepts"]);
    assert_has(
        &project.read("wiki/concepts/commands.md"),
        &["## Limits\n\nIt stops after"],
    );
    assert!(!project.path("wiki/concepts/made-up.md").exists());
    assert_has(
        &project.ok(&["ingest", "task", "update"]),
        &["Nothing to do"],
    );
}

#[test]
fn what_was_deprecated_before_the_wiki_was_begun_is_no_task() {
    let project = Project::new(&MIDDLEWARE.replace("RealIP trusts", "Deprecated: it trusts"));
    project.commit("Base");
    project.save("stack", "It calls `RealIP`.[^1]\n\n[^1]: mw/stack.go#Stack");
    project.replace("mw/realip.go", "header()", "first()");
    assert_has(
        &project.ok(&["ingest", "task", "update"]),
        &["Nothing to do"],
    );
}

#[test]
fn a_heading_that_tells_of_a_deprecation_is_enough() {
    let project = with_written_middleware();
    project.replace(
        "mw/realip.go",
        "header.\n",
        "header.\n//\n// Deprecated: use ClientIP.\n",
    );
    let section =
        "## Why RealIP is deprecated\n\nIt trusts anyone.[^1]\n\n[^1]: mw/realip.go#RealIP";
    project.ok(&["ingest", "append", "components/mw", "--content", section]);
    assert_has(
        &project.ok(&["ingest", "task", "update"]),
        &["Nothing to do"],
    );
}

#[test]
fn the_deprecation_of_what_a_statement_names_is_a_task_until_the_page_tells_of_it() {
    let project = with_written_middleware();
    project.replace(
        "mw/realip.go",
        "header.\n",
        "header.\n//\n// Deprecated: use ClientIP.\n",
    );
    let (id, text) = project.task(&["update"]);
    assert_has(
        &text,
        &[
            "use ClientIP",
            "components/mw says: Put `mw.RealIP()` first",
        ],
    );
    let edit = [
        "--old",
        "first in",
        "--content",
        "(deprecated) first in",
        "--task",
        &id,
    ];
    project.ok(&[&["ingest", "edit", "components/mw"][..], &edit[..]].concat());
    assert_has(
        &project.ok(&["ingest", "task", "update"]),
        &["Nothing to do"],
    );
}

#[test]
fn a_long_diff_shows_logging_only_for_a_statement_that_speaks_of_it() {
    let code = |word: &str, kind: &str| {
        let steps = (0..4).map(|at| format!("    log.debug('{word} {at}')\n    step({at})\n"));
        let steps: String = steps.collect();
        format!("def f(\n    tries: {kind} = 3,\n):\n{steps}    return {word}\n")
    };
    for (words, shows_logging) in [("It returns early.", false), ("It logs each step.", true)] {
        let project = Project::new("");
        project.write("a.py", code("early", "Optional[int]"));
        project.save("facts", &format!("{words}[^1]\n\n[^1]: a.py#f"));
        project.commit("Base");
        project.write("a.py", code("late", "int | None"));
        let (_, text) = project.task(&["refresh"]);
        assert_has(&text, &["-    return early\n+    return late"]);
        assert_eq!(text.contains("'late 0'"), shows_logging, "{text}");
    }
}

#[test]
fn a_long_diff_leaves_out_comments_and_what_only_gained_types() {
    let code = |hint: &str, comment: &str, test: &str| {
        let parameters: String = (0..9).map(|at| format!("    p{at}{hint},\n")).collect();
        format!("def f(\n{parameters}):\n    # {comment}\n    return p0 {test} p1\n")
    };
    let project = Project::new("");
    project.write("a.py", code("", "Old remark", "<="));
    project.cite(&["a.py#f"]);
    project.commit("Base");
    project.write("a.py", code(": int", "New remark", "<"));
    let (_, text) = project.task(&["refresh"]);
    assert_has(&text, &["-    return p0 <= p1\n+    return p0 < p1"]);
    assert_lacks(&text, &["p8", "remark"]);
}

#[test]
fn a_short_id_clears_its_pages_one_by_one_while_the_cache_has_it() {
    let project = with_shared_change();
    let (id, _) = project.task(&[]);
    assert!(id.len() <= "refresh:concepts/a@".len() + 16, "{id}");
    for page in ["a", "c"] {
        project.ok(&["ingest", "confirm", page, "--task", &id]);
        assert_eq!(project.statuses(page), ["fresh"]);
    }
    std::fs::remove_dir_all(project.outside().join("cache")).unwrap();
    let error = project.refused(&["ingest", "confirm", "b", "--task", &id]);
    assert_has(&error, &["get a new one"]);
}

#[test]
fn statements_that_speak_of_different_parts_share_one_diff() {
    let code = |verb: &str| {
        let steps: String = (0..9).map(|it| format!("    {verb}({it})\n")).collect();
        format!("def run():\n{steps}    log.debug(\"{verb}\")\n")
    };
    let project = Project::new("");
    project.write("a.py", code("walk"));
    project.save(
        "a",
        "It takes nine steps.[^1] It logs at the end.[^1]\n\n[^1]: a.py#run",
    );
    project.commit("Base");
    project.write("a.py", code("hop"));
    let (_, text) = project.task(&["refresh"]);
    assert_eq!(text.matches("hop(4)").count(), 1, "{text}");
    assert_has(&text, &["log.debug(\"hop\")"]);
    assert_lacks(&text, &["As shown"]);
}

#[test]
fn a_constant_of_the_tests_is_not_shown_for_its_namesake() {
    let project = with_shared_change();
    project.write("tests/test_limits.py", "MAX_TRIES = 99\n");
    let (_, text) = project.task(&["refresh"]);
    assert_has(&text, &["+MAX_TRIES = 5"]);
    assert_lacks(&text, &["MAX_TRIES = 99"]);
}
