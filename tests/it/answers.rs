//! One query ends the search: what an answer holds, and what it says when there is nothing.

use crate::support::*;

const CLIENT: &str = r#"
    //- pyproject.toml
    [project]
    name = "courier"
    [tool.pytest.ini_options]
    //- courier/limits.py
    MAX_HOPS = 30
    //- courier/adapters/unix.py
    class UnixAdapter:
        """The transport adapter for a socket URL."""
    //- courier/adapters/ssh.py
    class SshAdapter:
        """The transport adapter for a remote URL."""
    //- courier/client.py
    import os
    from .adapters.ssh import SshAdapter
    from .adapters.unix import UnixAdapter
    from .limits import MAX_HOPS
    class Client:
        def __init__(self, url):
            self.timeout = os.environ.get("COURIER_TIMEOUT")
            if url.startswith("ssh://"):
                self.transport = SshAdapter()
            else:
                self.transport = UnixAdapter()
        def send(self, request):
            return self.follow(request, 0)
        def follow(self, request, hops):
            # A loop of redirects must end.
            if hops > MAX_HOPS:
                raise RuntimeError("too many redirects")
            return scrub(request)
    def scrub(request):
        del request.headers["Authorization"]
    //- docs/guide.md
    # Redirects
    A loop of redirects ends after thirty hops.
    //- AGENTS.md
    # Running the tests
    Start the mock server first. Then run `pytest`.
    //- tests/test_client.py
    def test_run():
        run_test()
"#;

#[test]
fn an_answer_has_the_code_with_its_constant_its_caller_and_then_the_docs() {
    let answer = Project::new(CLIENT).ok(&["query", "when does a loop of redirects end?"]);
    let code = "14     def follow(self, request, hops):\n15         # A loop of redirects must end.\n16         if hops > MAX_HOPS:";
    assert_has(
        &answer,
        &[
            code,
            "MAX_HOPS = 30",
            "courier/client.py:13 Client.send",
            "ends after thirty hops",
        ],
    );
}

#[test]
fn a_constant_stands_under_the_definition_that_reads_it() {
    let project = Project::new(
        r#"
        //- limits.py
        CEILING = 30
        FLOOR = 2
        //- upload.py
        from limits import CEILING
        def upload_parcel(parcel):
            return parcel.weight < CEILING
        //- download.py
        from limits import FLOOR
        def download_parcel(parcel):
            return parcel.weight > FLOOR
        "#,
    );
    assert_has(
        &project.ok(&["query", "upload and download of a parcel", "--limit", "2"]),
        &[
            "< CEILING\nReads limits.py:1 CEILING = 30",
            "> FLOOR\nReads limits.py:2 FLOOR = 2",
        ],
    );
}

#[test]
fn what_the_project_is_gets_the_introduction_of_its_readme() {
    let project = Project::new(CLIENT);
    let purpose = "Courier is a client that carries requests over sockets.";
    project.write(
        "README.md",
        format!("# Courier\n\n![build](b.svg)\n\n{purpose}\nIt needs no daemon.\n\n## Licence\n\nThe project is free.\n"),
    );
    for question in ["what is this project?", "What does Courier do?"] {
        let answer = project.ok(&["query", question]);
        assert!(answer.starts_with("README.md:5-6"), "{answer}");
        assert_has(&answer, &[purpose, "It needs no daemon."]);
    }
    assert_eq!(project.hits(&["what is this project?"]), ["README.md"]);
    assert_lacks(&project.ok(&["query", "what does scrub do?"]), &[purpose]);

    project.write(
        "README.md",
        "<p>Carries requests</p>\n\n## News\n\n- Version two\n",
    );
    let answer = project.ok(&["query", "what is this project?"]);
    assert_has(&answer, &["Carries requests"]);
    assert_lacks(&answer, &["Version two"]);
}

#[test]
fn a_question_for_tests_gets_tests_wherever_they_stand() {
    let project = Project::new(CLIENT);
    project.write(
        "tests/test_hops.py",
        "def test_loop():\n    assert_ends(redirects=99)\n",
    );
    project.write(
        "src/lib.rs",
        "pub fn end_loop_of_redirects() {}\n#[test]\nfn a_loop_of_redirects_ends() {\n    spin();\n}\n",
    );
    let answer = project.ok(&["query", "which tests cover the end of a loop of redirects?"]);
    assert_has(&answer, &["assert_ends(", "spin();"]);
    assert_lacks(&answer, &["def follow", "pub fn end_loop"]);
}

#[test]
fn the_type_and_the_number_of_a_commit_are_not_searched() {
    let project = Project::new(CLIENT);
    project.write("repair.py", "def fix(rows):\n    return rows[993]\n");
    let answer = project.ok(&["query", "fix(scrub): the Authorization header (#993)"]);
    assert!(answer.starts_with("courier/client.py#scrub"), "{answer}");
    assert_lacks(&answer, &["repair.py"]);
}

#[test]
fn a_page_that_answers_brings_no_statement_of_another_subject() {
    let project = Project::new(
        r#"
        //- java/reply.py
        def finish(reply):
            reply.close_if_needed()
            return reply.build()
        //- tools.txt
        jdk 25
        "#,
    );
    for number in 0..12 {
        let text = format!("# Java version\nYou need this Java version to build part {number}.\n");
        project.write(&format!("docs/p{number}.md"), text);
    }
    let stray = "Read the flag where a reply is decoded.";
    project.save(
        "playbooks/flag",
        &format!("{stray}[^1]\n\n[^1]: java/reply.py#finish"),
    );
    project.save(
        "development",
        "## Java version\n\nThe build needs Java 25.[^1]\n\n[^1]: tools.txt:1",
    );
    let answer = project.ok(&["query", "which Java version do I need to build?"]);
    assert_has(&answer, &["The build needs Java 25."]);
    assert_lacks(&answer, &[stray]);
}

#[test]
fn the_function_that_chooses_among_the_best_hits_is_shown() {
    let answer =
        Project::new(CLIENT).ok(&["query", "which transport adapter is chosen for each URL?"]);
    assert_has(&answer, &["if url.startswith(\"ssh://\"):"]);
}

#[test]
fn a_flow_shows_the_code_of_each_step_however_it_is_asked() {
    let project = Project::new(CLIENT);
    for question in [
        "how does Client.send reach scrub",
        "what happens between `send` and `scrub`?",
    ] {
        assert_has(
            &project.ok(&["query", question]),
            &[
                "self.follow(request, 0)",
                "return scrub(request)",
                "del request.headers",
            ],
        );
    }
}

#[test]
fn a_chain_of_calls_comes_without_other_functions() {
    let answer = Project::new(CLIENT).ok(&["query", "how does Client.send reach scrub"]);
    assert_has(&answer, &["del request.headers"]);
    assert_lacks(&answer, &["COURIER_TIMEOUT"]);
}

#[test]
fn what_a_wrapper_calls_is_shown_before_the_rest_of_its_file() {
    let project = Project::new("");
    let others: String = (0..40)
        .map(|n| format!("def tidy_{n}(items):\n    items.sort()\n    items.reverse()\n    return list(items)\n"))
        .collect();
    let wrapper = "def export_traces(items):\n    return deliver(items)\n";
    let wrapped = "def deliver(items):\n    for attempt in range(3):\n        post(items)\n        sleep(attempt)\n";
    project.write("traces.py", format!("{wrapper}{others}{wrapped}"));
    let answer = project.ok(&["query", "how are traces exported?", "--budget", "300"]);
    assert_has(&answer, &["return deliver(items)", "sleep(attempt)"]);
}

#[test]
fn a_callee_is_shown_though_its_file_is_not_among_the_best() {
    let project = Project::new(
        r#"
        //- export.py
        from wire import deliver
        def export_traces(traces):
            return deliver(traces)
        //- wire.py
        """Serves traces too."""
        def deliver(items):
            for attempt in range(3):
                post(items)
                sleep(attempt)
        "#,
    );
    for number in 0..12 {
        let text = "# Traces are exported elsewhere.\nimport os\n";
        project.write(&format!("notes/traces_{number}.py"), text);
    }
    let outcome = project.run(&["query", "how are traces exported?"]);
    assert_has(&outcome.text, &["deliver(traces)", "sleep(attempt)"]);
    let hits = outcome.json["hits"].as_array().unwrap();
    assert!(hits.len() <= 10 && hits.last().unwrap()["path"] == "wire.py");
}

#[test]
fn a_question_in_two_parts_gets_the_graph_and_the_ranking() {
    let answer = Project::new(CLIENT).ok(&[
        "query",
        "which header does `scrub` delete, and who calls it?",
    ]);
    assert_has(
        &answer,
        &[
            "Used by (1):\n- courier/client.py:18 Client.follow",
            "del request.headers[\"Authorization\"]",
        ],
    );
}

#[test]
fn what_the_project_lacks_gets_a_short_answer_and_a_low_confidence() {
    let project = Project::new(CLIENT);
    let absent = project.run(&[
        "query",
        "How is the Kafka consumer window tuned for a request?",
    ]);
    assert_has(
        &absent.text,
        &[
            "Probably not here",
            "Kafka, consumer, window, tuned",
            "Nearest",
        ],
    );
    assert!(tokens(&absent.text) < 250, "{}", absent.text);
    let present = project.run(&["query", "when does a loop of redirects end?"]);
    assert!(
        absent.json["confidence"].as_f64() < Some(0.2)
            && present.json["confidence"].as_f64() >= Some(0.5)
    );
}

#[test]
fn other_wordings_find_what_the_question_does_not_and_a_wrong_guess_does_no_harm() {
    let project = Project::new(CLIENT);
    let question = "where are credentials wiped?";
    assert_has(&project.ok(&["query", question]), &["Nothing found"]);
    let answer = project.ok(&[
        "query",
        question,
        "--also",
        "wipe_secrets",
        "--also",
        "Authorization header",
    ]);
    assert!(answer.starts_with("courier/client.py#scrub"), "{answer}");
}

#[test]
fn a_long_function_that_is_named_is_shown_before_short_ones_that_are_not() {
    let project = Project::new("");
    let short: String = (0..60)
        .map(|n| format!("def close_socket_{n}(socket):\n    socket.close()\n"))
        .collect();
    project.write(
        "net.py",
        format!(
            "{short}def wind_down():\n{}    finish()\n",
            "    step()\n".repeat(60)
        ),
    );
    let answer = project.ok(&[
        "query",
        "how is a socket closed?",
        "--also",
        "wind_down",
        "--budget",
        "1000",
    ]);
    assert_has(&answer, &["def wind_down():", "finish()"]);
}

#[test]
fn a_past_form_finds_its_verb_and_a_request_to_fix_is_not_searched() {
    let project = Project::new(
        r#"
        //- images.py
        def list_images(store):
            return store.images
        //- steps.py
        def build(image):
            image.run_steps()
        //- migrations/fix_images.py
        def fix_all(rows):
            rows.fix()
        "#,
    );
    assert_eq!(project.hits(&["how is an image built"])[0], "steps.py");
    assert_lacks(&project.ok(&["query", "fix the steps"]), &["fix_all"]);
}

#[test]
fn an_exact_name_gets_a_short_answer_without_its_neighbours() {
    let answer = Project::new(CLIENT).ok(&["query", "scrub"]);
    assert!(
        answer.starts_with("courier/client.py#scrub :19-20\n19 def scrub(request):"),
        "{answer}"
    );
    assert_lacks(&answer, &["SshAdapter", "def send"]);
}

#[test]
fn a_string_is_also_listed_in_other_letter_cases_but_apart() {
    let answer = Project::new(CLIENT).ok(&["query", "\"courier_timeout\""]);
    assert_has(
        &answer,
        &[
            "No source has",
            "In another letter case:\n- courier/client.py:7",
        ],
    );
}

#[test]
fn a_plain_word_or_a_pronoun_is_not_taken_for_a_string_to_find() {
    let project = Project::new(CLIENT);
    assert_has(
        &project.ok(&["query", "where is the limit set"]),
        &["MAX_HOPS"],
    );
    let answer = project.ok(&["query", "who calls `scrub`, and where is it used?"]);
    assert_has(&answer, &["Used by (1)", "\"scrub\" occurs on 2 lines"]);
}

#[test]
fn what_a_path_leaves_out_of_a_list_of_calls_is_counted() {
    let answer =
        Project::new(CLIENT).ok(&["query", "what does Client.send call", "--path", "docs"]);
    assert_has(&answer, &["[1 line outside docs]"]);
}

#[test]
fn how_to_run_the_tests_gets_the_commands_and_the_instructions() {
    let project = Project::new(CLIENT);
    assert_has(
        &project.ok(&["query", "how do I run the tests"]),
        &["Test: pytest", "Start the mock server first."],
    );
    assert_eq!(project.hits(&["how do I run the tests"])[0], "AGENTS.md");
}

#[test]
fn commands_that_no_doc_gives_come_without_code_and_without_our_skill() {
    let project = Project::new(CLIENT);
    project.write("AGENTS.md", "# Style\nKeep it short.\n");
    let skill = ".claude/skills/write-wiki/SKILL.md";
    project.write(skill, "# How to run the tests\nRun the tests.\n");
    let answer = project.ok(&["query", "how do I run the tests"]);
    assert_has(&answer, &["Test: pytest"]);
    assert_lacks(&answer, &["run_test()", skill]);
}

#[test]
fn a_commit_that_did_what_is_asked_is_shown_with_its_files() {
    let project = Project::new(CLIENT);
    project.commit("Start");
    project.write("courier/limits.py", "MAX_HOPS = 30\nMAX_BYTES = 9\n");
    project.commit("Add a limit to the client");
    let answer = project.ok(&["query", "how do I add a limit to the client?"]);
    assert_has(
        &answer,
        &["Add a limit to the client\n- changed: courier/limits.py"],
    );
}

#[test]
fn a_score_is_the_sum_of_the_parts_that_explain_shows() {
    let outcome = Project::new(CLIENT).run(&["query", "loop of redirects", "--explain"]);
    assert_has(&outcome.text, &["Files:\n- ", "best_passage +"]);
    let file = &outcome.json["explanation"]["files"][0];
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    let parts = file["features"].as_array().unwrap().iter();
    let sum: f64 = parts
        .map(|part| number(&part["value"]) * number(&part["weight"]))
        .sum();
    assert!(sum > 0.0 && (sum - number(&file["score"])).abs() < 1e-9);
}

/// Fails if a change to the features or the weights breaks the ranking at large. No weight is fitted on these.
#[test]
fn the_ranking_finds_the_files_of_a_small_shop() {
    let questions = [
        ("how are failed charges retried", "shop/payments/gateway.py"),
        (
            "why does the delay between attempts double?",
            "shop/payments/gateway.py",
        ),
        ("where is the discount applied to the total", "shop/cart.py"),
        ("what happens if the cart is full", "shop/cart.py"),
        (
            "paying from the balance of a voucher",
            "shop/payments/voucher.py",
        ),
        (
            "the HTTP request that charges a card",
            "shop/payments/card.py",
        ),
        ("how are stock levels lowered", "shop/stock.py"),
        ("cancelling an order", "shop/orders.py"),
        ("arguments of the command line", "shop/cli.py"),
        (
            "is there a test that the discount rounds down?",
            "tests/test_cart.py",
        ),
        (
            "how is a price formatted for the browser",
            "web/src/price.ts",
        ),
        ("how do I install it", "README.md"),
    ];
    let project = Project::new("");
    let fixture = format!("\n{}", include_str!("../snapshots/fixtures/shop.txt"));
    for (path, text) in fixture
        .split("\n-- ")
        .filter_map(|file| file.split_once(" --\n"))
    {
        project.write(path, text);
    }
    let lines = questions.map(|(question, path)| {
        serde_json::json!({"question": question, "relevant": [path]}).to_string()
    });
    let file = project.outside().join("questions.jsonl");
    std::fs::write(
        &file,
        lines.join(
            "
",
        ),
    )
    .unwrap();
    let scores = project.run(&["eval", file.to_str().unwrap()]);
    assert!(
        scores.json["ndcg_at_10"].as_f64() >= Some(0.88),
        "{}",
        scores.text
    );
}
