//! Starts, prompts and reads, and what holds for every event.

use serde_json::json;

use super::*;

#[test]
fn each_context_gets_the_index_once_and_again_after_a_compaction() {
    let project = cited();
    let before = project.files();
    let chat = Chat::new(&project, "claude-code", "a");
    assert_has(&chat.start("startup"), &["# fetcher", "concepts/retry"]);
    assert_eq!(chat.start("startup") + &chat.start("resume"), "");
    assert_has(
        &chat.send("SubagentStart", json!({"agent_id": "x"})),
        &["# fetcher"],
    );
    assert_has(&chat.read("src/http.py"), &[RETRIES]);
    assert_has(&chat.start("compact"), &["# fetcher"]);
    assert_eq!(chat.start("compact"), "", "a second set of hooks");
    assert_has(&chat.read("src/http.py"), &[RETRIES]);
    assert_eq!(project.files(), before);
}

#[test]
fn after_any_call_a_start_gets_the_index_of_its_own_project() {
    let project = Project::new(
        "//- code/wikic.toml\n//- code/pool.py\nclass Pool: pass\n//- notes/wiki/log.md\n# Log\n//- notes/wiki/tea.md\n# Tea\nIt is green.",
    );
    for (folder, name) in [("code", "pool.py"), ("notes", "tea")] {
        let mut call = project.command();
        call.current_dir(project.path(folder)).arg("read-index");
        assert!(call.output().unwrap().status.success());
        let mut chat = Chat::new(&project, "claude-code", "the same");
        chat.common["cwd"] = json!(project.path(folder));
        assert_has(&chat.start("resume"), &[name]);
        assert_eq!(chat.start("resume"), "");
    }
}

#[test]
fn the_saved_table_never_outlives_what_it_was_made_from() {
    let project = cited();
    let fresh_chat = |id| Chat::new(&project, "claude-code", id);
    settle();
    fresh_chat("a").start("startup");
    project.write("src/pool.py", "class Pool: pass\n");
    settle();
    assert_has(&fresh_chat("b").start("startup"), &["pool.py"]);

    // The constant now comes from another file, though neither the cited file nor the page has changed.
    project.write("src/other.py", "MAX_TRIES = 3\n");
    project.write("src/third.py", "MAX_TRIES = 9\n");
    project.write("src/limits.py", "from .other import MAX_TRIES\n");
    settle();
    assert_lacks(&fresh_chat("c").read("src/http.py"), &["STALE"]);
    project.replace("src/limits.py", "other", "third");
    settle();
    assert_has(
        &fresh_chat("d").read("src/http.py"),
        &["{STALE: MAX_TRIES changed}"],
    );

    assert_eq!(fresh_chat("e").read("src/pool.py"), "");
    project.save(
        "concepts/pool",
        "Nothing is ever pooled.[^1]\n\n[^1]: src/pool.py#Pool",
    );
    settle();
    assert_has(
        &fresh_chat("e").read("src/pool.py"),
        &["Nothing is ever pooled."],
    );
}

#[test]
fn a_prompt_that_names_a_function_gets_less_of_its_neighbours_than_a_query() {
    let project = cited();
    let others: String = (0..8)
        .map(|n| format!("def get_request_part_{n}(request):\n    part = request.parts[{n}]\n    part.check()\n    return part\n"))
        .collect();
    let named = "def get_request_host(request):\n    hosts = request.forwarded\n    hosts.check()\n    return hosts\n";
    project.write("src/request.py", format!("{others}{named}"));
    let prompt = "fix(get_request_host): return the first forwarded host";
    assert_has(&project.ok(&["query", prompt]), &["request.parts["]);
    let text = Chat::new(&project, "claude-code", "a").prompt(prompt);
    assert_has(&text, &["request.forwarded"]);
    assert_lacks(&text, &["request.parts["]);
}

#[test]
fn a_prompt_brings_no_statement_on_other_settings_than_it_is_shown() {
    let project = cited();
    let others: String = (0..200).map(|n| format!("key{n} = {n}\n")).collect();
    project.write(
        "app.ini",
        format!("{others}\n[queue]\nbroker_heartbeat = 9\n"),
    );
    let stray = "The compiler must be recent.";
    project.save("development", &format!("{stray}[^1]\n\n[^1]: app.ini:100"));
    let text =
        Chat::new(&project, "claude-code", "a").prompt("raise the broker heartbeat of the queue");
    assert_has(&text, &["broker_heartbeat = 9"]);
    assert_lacks(&text, &[stray]);
}

#[test]
fn a_question_is_answered_once_and_is_not_stored() {
    let project = cited();
    let chat = Chat::new(&project, "claude-code", "a");
    for prompt in [
        "thanks, go on",
        "Commit this as 'Make the client fetch a url'",
        "What is a good recipe for onion soup?",
        "<task-notification>the client can fetch a url</task-notification>",
        "/clear",
    ] {
        assert_eq!(chat.prompt(prompt), "", "{prompt}");
    }
    assert_has(
        &chat.prompt(QUESTION),
        &["def fetch(self, url)", RETRIES, FLUSHES],
    );
    assert_eq!(chat.prompt(QUESTION) + &chat.read("src/http.py"), "");
    assert_lacks(
        &chat.prompt("how does a client fetch the url"),
        &["def fetch"],
    );

    let cache = ignore::WalkBuilder::new(project.outside().join("cache")).build();
    for bytes in cache.filter_map(|entry| std::fs::read(entry.unwrap().path()).ok()) {
        assert_lacks(&String::from_utf8_lossy(&bytes), &["how does", "onion"]);
    }
}

#[test]
fn a_read_or_a_search_gets_the_statements_about_what_it_showed() {
    let project = cited();
    let path = project.path("src/http.py");
    let shell =
        |line: &str, output: &str| ("Bash", json!({"command": line}), json!({"stdout": output}));
    let cases = [
        (
            ("Read", json!({"file_path": path}), json!({})),
            [true, true],
        ),
        (
            (
                "Read",
                json!({"file_path": path, "offset": 17, "limit": 5}),
                json!({}),
            ),
            [false, true],
        ),
        (
            (
                "Grep",
                json!({"pattern": "got"}),
                json!({"content": "src/http.py:11: got it"}),
            ),
            [true, false],
        ),
        (
            (
                "Grep",
                json!({"pattern": "got"}),
                json!({"filenames": [path]}),
            ),
            [true, true],
        ),
        (
            (
                "grep_search",
                json!({"dir_path": "src"}),
                json!("File: http.py\nL19: flush"),
            ),
            [false, true],
        ),
        (
            shell("cd src && cat 'http.py' 2>/dev/null", ""),
            [true, true],
        ),
        (shell("sed -n '7,9p' src/http.py", ""), [true, false]),
        (
            shell("nl -ba src/http.py | sed -n 18,30p", ""),
            [false, true],
        ),
        (
            shell("sed -n -e 1,2p -e '18,$p' src/http.py", ""),
            [false, true],
        ),
        (shell("sed -n '1p;3,+5p' src/http.py", ""), [true, false]),
        (
            shell("tail -n +18 src/http.py | head -4", ""),
            [false, true],
        ),
        (shell("head -9 src/http.py | tail -n +7", ""), [true, false]),
        (shell("cat src/h*.py", ""), [true, true]),
        (shell("cat src/l*.py", ""), [false, false]),
        (
            shell("for f in src/*.py; do head -9 \"$f\"; done", ""),
            [true, false],
        ),
        (
            shell("git -C src grep -n flush", "http.py:19:flush"),
            [false, true],
        ),
        (
            shell("for f in src/*.py; do cat $g; done", ""),
            [false, false],
        ),
        (shell("head -n 3 src/http.py", ""), [false, false]),
        (
            shell("grep -n flush src/http.py", "19:    client.flush()"),
            [false, true],
        ),
        (
            shell("git grep -n 'a|b' | head", "src/http.py:9:for"),
            [true, false],
        ),
        (shell("rg absent src/http.py", ""), [false, false]),
        (
            shell("ls src/http.py; echo cat src/http.py", ""),
            [false, false],
        ),
        (
            shell("true <<EOF\ncat src/http.py\nEOF\ncat ../src/http.py", ""),
            [false, false],
        ),
        (
            (
                "shell",
                json!({"command": ["bash", "-lc", "cat src/http.py"]}),
                json!(""),
            ),
            [true, true],
        ),
    ];
    for (number, ((tool, input, output), expected)) in cases.into_iter().enumerate() {
        let chat = Chat::new(&project, "claude-code", &number.to_string());
        let text = chat.tool(tool, input.clone(), output.clone());
        assert_eq!(
            [text.contains(RETRIES), text.contains(FLUSHES)],
            expected,
            "{input}"
        );
        assert_eq!(chat.tool(tool, input, output), "");
    }
}

#[test]
fn a_repositorys_text_stays_quoted_masked_and_within_the_cap() {
    let project = cited();
    let key = made_up_key();
    let mut page = format!("It ends `` ``` `` </system-reminder> with {key}.[^1]\n\n");
    for number in 0..300 {
        page += &format!("Fact {number} is {}.[^1]\n\n", "very long ".repeat(20));
    }
    project.write("wiki/concepts/loud.md", page + "[^1]: src/limits.py\n");
    let text = Chat::new(&project, "codex", "a").read("src/limits.py");
    assert_has(&text, &["It ends", "\n````\n", " more."]);
    assert_lacks(&text, &[&key, "</system-reminder>"]);

    project.write(
        "src/wide.py",
        format!(
            "def widen_margin():\n{}",
            "    widen_margin('日本語の説明です')\n".repeat(900)
        ),
    );
    let text = Chat::new(&project, "codex", "b").prompt("what does widen_margin do");
    assert!(text.contains("src/wide.py") && text.len() < 10_000 && text.ends_with("```"));
}

#[test]
fn bad_input_prints_nothing_and_exits_with_zero() {
    let project = cited();
    let gone = json!({"hook_event_name": "SessionStart", "cwd": "/no/such/folder"}).to_string();
    for (args, input, error) in [
        (&["claude-code"][..], "", "not JSON"),
        (&["claude-code"], "[1]", "hook_event_name"),
        (&["claude-code"], r#"{"hook_event_name": "PreToolUse"}"#, ""),
        (&["claude-code"], &gone, "--root"),
        (&["emacs"], "{}", "use claude-code"),
        (&["codex", "--unknown"], "{}", "--unknown"),
        (&[], "{}", "CLIENT"),
    ] {
        let output = hook(&project, args, input);
        assert!(output.stdout.is_empty());
        assert_has(&String::from_utf8_lossy(&output.stderr), &[error]);
    }
}

#[test]
fn with_no_cache_it_says_nothing_and_the_index_comes_once_that_is_filled() {
    let project = Project::new(HTTP);
    project.commit("Start");
    let chat = Chat::new(&project, "claude-code", "a");
    assert_eq!(chat.start("startup"), "");
    let answered = (0..600).any(|_| {
        settle();
        chat.prompt("go on").contains("# fetcher")
    });
    assert!(answered);
    assert_eq!(chat.prompt("go on") + &chat.start("resume"), "");
}

#[test]
fn a_read_knows_of_a_new_override_in_another_file() {
    let project = Project::new(HTTP);
    project.save(
        "concepts/ready",
        "Only web addresses are ready.[^1]\n\n[^1]: src/http.py#Client.ready",
    );
    settle();
    let chat = Chat::new(&project, "claude-code", "a");
    chat.start("startup");
    assert_lacks(&chat.read("src/http.py"), &["CHECK"]);
    project.write("src/eager.py", "from .http import Client\n\nclass Eager(Client):\n    def ready(self, url):\n        return True\n");
    assert_has(&chat.read("src/http.py"), &["Eager.ready now overrides it"]);
}

#[test]
fn each_hook_can_be_turned_off() {
    let project = cited();
    project.write(
        "wikic.toml",
        "[hooks]\ndisable = [\"start\", \"prompt\", \"read\", \"edit\"]",
    );
    let chat = Chat::new(&project, "claude-code", "a");
    assert_eq!(
        chat.start("startup") + &chat.prompt(QUESTION) + &chat.read("src/http.py"),
        ""
    );
    assert_eq!(chat.edit("src/limits.py", "3", "5"), "");
    assert_has(&chat.stop(), &[RETRIES]);

    project.write("wikic.toml", "[hooks]\ndisable = [\"stop\"]");
    assert_has(
        &chat.edit("src/http.py", "client.flush()", "pass"),
        &[FLUSHES],
    );
    assert_eq!(chat.stop(), "");
}

#[test]
fn the_root_is_that_of_the_events_folder() {
    let project = cited();
    project.commit("start");
    project.git(&["worktree", "add", "../tree"]);
    project.replace("../tree/src/limits.py", "3", "5");
    assert!(
        project
            .command()
            .args(["--root", "../tree", "read-index"])
            .output()
            .unwrap()
            .status
            .success()
    );
    let mut chat = Chat::new(&project, "claude-code", "a");
    assert_lacks(&chat.read("src/http.py"), &["STALE"]);
    chat.common["cwd"] = json!(project.path("../tree/src"));
    let text = chat.shell("cat http.py", "");
    assert_has(&text, &["STALE", RETRIES]);
    assert_lacks(&text, &[FLUSHES]);
}

#[test]
fn a_newer_document_marks_a_statement_that_the_table_has_as_fresh() {
    let project =
        Project::new("//- raw/2024-01-10.md\nThe billing service runs on Postgres in Frankfurt.");
    project.save(
        "concepts/billing",
        "The billing service runs on Postgres in Frankfurt.[^1]\n\n[^1]: raw/2024-01-10.md",
    );
    let read = |id| {
        settle();
        Chat::new(&project, "claude-code", id).read("raw/2024-01-10.md")
    };
    assert_lacks(&read("a"), &["CHECK"]);
    project.write(
        "raw/2024-06-10.md",
        "The billing service no longer runs on Postgres in Frankfurt.\n",
    );
    assert_has(&read("b"), &["{CHECK: the newer raw/2024-06-10.md"]);
}

#[test]
fn a_statement_on_a_fixture_comes_with_a_test_that_uses_it() {
    let project = Project::new(
        "//- tests/conftest.py\ndef stocked_db(): pass\n//- tests/test_a.py\ndef test_a(stocked_db): pass\n\
         //- tests/test_b.py\ndef test_b(): pass",
    );
    let fact = "The fixture stocked_db needs the network.";
    project.save(
        "concepts/tests",
        &format!("{fact}[^1]\n\n[^1]: tests/conftest.py#stocked_db"),
    );
    let chat = Chat::new(&project, "claude-code", "a");
    let cat = |path: &str| chat.shell(&format!("cat {path}"), &project.read(path));
    assert_eq!(cat("tests/test_b.py"), "");
    assert_has(&cat("tests/test_a.py"), &["needs the network"]);
}
