//! Edits, and the stop.

use serde_json::json;

use super::*;

#[test]
fn an_edit_is_told_what_it_made_stale_and_one_call_mends_it() {
    let project = cited();
    let chat = Chat::new(&project, "claude-code", "a");
    chat.start("startup");
    assert_eq!(
        chat.edit("src/http.py", "Gets one page", "Gets a page") + &chat.stop(),
        ""
    );

    let text = chat.edit("src/limits.py", "3", "5");
    assert_has(
        &text,
        &["page concepts/retry", "{STALE: MAX_TRIES changed}", RETRIES],
    );
    assert_lacks(&text, &[FLUSHES]);
    let new = "A fetch is tried five times.";
    project.ok(&[
        "ingest",
        "edit",
        "concepts/retry",
        "--base",
        base_in(&text),
        "--old",
        RETRIES,
        "--content",
        new,
    ]);
    assert_eq!(project.statuses("concepts/retry"), ["fresh", "fresh"]);
    assert_eq!(chat.stop(), "");

    assert_has(
        &chat.edit("src/http.py", "client.flush()", "client.flush(1)"),
        &[FLUSHES],
    );
    assert_eq!(chat.edit("src/http.py", "flush(1)", "flush(2)"), "");
    assert!(
        chat.reply("Stop", json!({"stop_hook_active": true}))
            .is_null()
    );
    let list = chat.stop();
    assert_eq!(chat.stop(), "");
    project.ok(&[
        "ingest",
        "confirm",
        "concepts/retry",
        "--base",
        base_in(&list),
        "--old",
        FLUSHES,
    ]);
    assert_eq!(project.statuses("concepts/retry"), ["fresh", "fresh"]);
}

#[test]
fn what_others_made_stale_is_not_laid_at_the_agents_door() {
    let project = cited();
    project.replace("src/http.py", "client.flush()", "pass");
    let chat = Chat::new(&project, "claude-code", "a");
    settle();
    chat.start("startup");
    assert_eq!(chat.shell("python src/http.py", ""), "");
    assert_eq!(
        chat.edit("src/http.py", "Gets one page", "Gets a page") + &chat.stop(),
        ""
    );
}

#[test]
fn edits_by_the_shell_and_by_patches_count() {
    for (tool, command) in [
        ("Bash", "sed -i.bak 's/3/5/' src/limits.py"),
        ("Bash", "sed -i 's/3/5/' src/*.py"),
        ("Bash", "grep -rl TRIES . | xargs perl -pi -e 's/3/5/'"),
        ("Bash", "find src -name '*.py' -exec sed -i s/3/5/ {} +"),
        ("Bash", "cat > src/limits.py <<'EOF'\nMAX_TRIES = 5\nEOF"),
        (
            "Bash",
            "python3 -c \"open('src/limits.py', 'w').write('MAX_TRIES = 5')\"",
        ),
        (
            "apply_patch",
            "*** Begin Patch\n*** Update File: src/limits.py\n*** End Patch",
        ),
    ] {
        let project = cited();
        let chat = Chat::new(&project, "codex", "a");
        chat.start("startup");
        project.replace("src/limits.py", "3", "5");
        assert_has(
            &chat.tool(tool, json!({"command": command}), json!("")),
            &["made stale", RETRIES],
        );
    }
    for (removed, command) in [
        ("src/limits.py", "git rm src/limits.py"),
        ("src/http.py", "rm -f src/http.py"),
    ] {
        let project = cited();
        let chat = Chat::new(&project, "codex", "a");
        chat.start("startup");
        std::fs::remove_file(project.path(removed)).unwrap();
        assert_has(&chat.shell(command, ""), &["made stale", RETRIES]);
    }
}

#[test]
fn an_edit_by_a_command_that_went_on_to_fail_counts() {
    let project = cited();
    let chat = Chat::new(&project, "claude-code", "a");
    chat.start("startup");
    project.replace("src/limits.py", "3", "5");
    let event = json!({
        "tool_name": "Bash",
        "tool_input": {"command": "sed -i s/3/5/ src/limits.py && pytest"},
        "error": "Exit code 1",
    });
    assert_has(&chat.send("PostToolUseFailure", event), &[RETRIES]);
}

const README: &str = "# Fetcher

Call `open_pool` first.

Then `drain_pool` it.

The limits are in [limits](src/limits.py).

```python
def resize_pool(pool, size): ...
```

Run `make smoke-test`, or pass `--dry-run`.
";

fn documented() -> Project {
    let project = cited();
    project.write("README.md", README);
    project.write("Makefile", "all:\n\ttrue\n\nsmoke-test:\n\ttrue\n");
    project.write("src/cli.py", "parser.add_argument(\"--dry-run\")\n");
    project.write(
        "src/pool.py",
        "def open_pool():\n    spare = 1\n\ndef drain_pool(): pass\n\ndef resize_pool(pool, size): pass\n",
    );
    project.commit("start");
    project
}

#[test]
fn an_edit_is_told_which_lines_of_docs_it_made_false() {
    let project = documented();
    let chat = Chat::new(&project, "claude-code", "a");
    settle();
    assert_eq!(chat.edit("src/pool.py", "spare", "idle"), "");
    let text = chat.edit("src/pool.py", "open_pool", "create_pool");
    assert_has(
        &text,
        &[
            "1 doc line that this edit made stale",
            "README.md:3: {STALE: `open_pool` was",
            "Call `open_pool` first.",
        ],
    );
    assert_lacks(&text, &["ingest"]);
    assert_eq!(chat.edit("src/pool.py", "idle = 1", "idle = 2"), "");
    for (path, old, new, line) in [
        ("src/pool.py", "pool, size", "pool, limit", "README.md:10:"),
        ("src/cli.py", "--dry-run", "--pretend", "`--dry-run` was"),
        ("Makefile", "smoke-test", "quick", "`smoke-test` was"),
    ] {
        assert_has(&chat.edit(path, old, new), &["1 doc line", line]);
    }
    std::fs::remove_file(project.path("src/limits.py")).unwrap();
    assert_has(
        &chat.shell("rm src/limits.py", ""),
        &["1 written statement and 1 doc line", "README.md:7:"],
    );

    assert_eq!(chat.edit("README.md", "`open_pool`", "`create_pool`"), "");
    project.commit("change the pool");
    let list = chat.stop();
    assert_has(&list, &["README.md:7:", "README.md:10:", "README.md:13:"]);
    assert_lacks(&list, &["README.md:3:"]);
    assert_eq!(chat.stop(), "");
}

#[test]
fn a_doc_that_is_newer_than_the_saved_list_of_names_counts() {
    let project = documented();
    project.write("src/lease.py", "def renew_lease(): pass\n");
    project.commit("add leases");
    let chat = Chat::new(&project, "claude-code", "a");
    settle();
    assert_eq!(chat.edit("src/pool.py", "spare", "idle"), "");
    project.write("docs/leases.md", "Call `renew_lease` daily.\n");
    settle();
    assert_has(
        &chat.edit("src/lease.py", "renew_lease", "extend_lease"),
        &["docs/leases.md:1:"],
    );
}

#[test]
fn a_doc_that_the_users_own_change_made_false_is_not_the_agents() {
    let project = documented();
    project.replace("src/pool.py", "drain_pool", "empty_pool");
    let chat = Chat::new(&project, "claude-code", "a");
    assert_eq!(chat.read("src/pool.py"), "");
    let text = chat.edit("src/pool.py", "open_pool", "create_pool") + &chat.stop();
    assert_has(&text, &["open_pool"]);
    assert_lacks(&text, &["drain_pool"]);
}

#[test]
fn an_edit_that_adds_a_user_is_told_of_the_statement_on_who_uses_it() {
    let project = Project::new(HTTP);
    project.write(
        "src/app.py",
        "from .http import close\n\ndef stop(client):\n    pass\n",
    );
    let fact = "Nothing closes a client.";
    project.save(
        "concepts/close",
        &format!("{fact}[^1]\n\n[^1]: uses:src/http.py#close"),
    );
    let chat = Chat::new(&project, "claude-code", "a");
    chat.start("startup");
    let text = chat.edit("src/app.py", "pass", "close(client)");
    assert_has(&text, &["{STALE: stop now uses close}", fact]);
}

fn confirm(project: &Project, base: &str, words: &str) {
    project.ok(&["ingest", "confirm", "retry", "--base", base, "--old", words]);
}

#[test]
fn a_statement_that_goes_stale_again_is_news() {
    let project = cited();
    let chat = Chat::new(&project, "claude-code", "a");
    chat.start("startup");
    for (old, new) in [("3", "4"), ("4", "5")] {
        let text = chat.edit("src/limits.py", old, new);
        assert_has(&text, &["made stale", RETRIES]);
        assert_has(&chat.stop(), &[RETRIES]);
        confirm(&project, base_in(&text), RETRIES);
    }
    project.replace("src/limits.py", "5", "6");
    assert_has(&chat.read("src/http.py"), &["STALE", RETRIES]);
    assert_eq!(chat.read("src/http.py"), "");

    assert_eq!(chat.edit("src/limits.py", "6", "5"), "");
    assert_has(&chat.edit("src/limits.py", "5", "6"), &[RETRIES]);
}

#[test]
fn what_a_pull_made_stale_is_not_blamed_on_the_next_edit() {
    let project = cited();
    let chat = Chat::new(&project, "claude-code", "a");
    chat.start("startup");
    project.replace("src/limits.py", "3", "5");
    assert_eq!(chat.shell("git pull --rebase", ""), "");
    assert_eq!(
        chat.edit("src/http.py", "one page", "a page") + &chat.stop(),
        ""
    );
    assert_has(&chat.read("src/http.py"), &["STALE", RETRIES]);

    // No hook sees a pull in another terminal.
    let project = cited();
    let chat = Chat::new(&project, "claude-code", "a");
    chat.start("startup");
    project.replace("src/http.py", "* 2", "* 4");
    assert_eq!(
        chat.edit("src/limits.py", "3", "3  # Polite.") + &chat.stop(),
        ""
    );
}

#[test]
fn each_base_outlasts_the_repair_of_other_statements_and_clears_only_its_own() {
    let project = cited();
    let chat = Chat::new(&project, "claude-code", "a");
    chat.start("startup");
    let retries = chat.edit("src/limits.py", "3", "5");
    let flushes = chat.edit("src/http.py", "flush()", "flush(1)");
    let (first, second) = (base_in(&retries), base_in(&flushes));
    project.refused(&[
        "ingest", "confirm", "retry", "--base", first, "--old", FLUSHES,
    ]);
    let changes = json!([
        {"action": "edit", "page": "retry", "base": first, "old": "three", "content": "five"},
        {"action": "edit", "page": "retry", "base": first, "old": "A fetch", "content": "Each fetch"},
    ]);
    let changes = changes.to_string();
    project.ok(&["ingest", "batch", "--content", &changes]);
    assert_eq!(project.statuses("retry"), ["fresh", "changed"]);
    confirm(&project, second, FLUSHES);
    assert_eq!(project.statuses("retry"), ["fresh", "fresh"]);
}
