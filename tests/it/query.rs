use crate::support::*;

const APP: &str = r#"
    //- app/views.py
    class View:
        """A class-based view."""
        def get(self): pass
        @property
        def title(self): pass
    class Page(View):
        def show(self):
            return self.get()
    //- app/errors.py
    def handle_exception(error):
        """Called when a view raises an exception."""
        return config["TRAP_ERRORS"]
    def max_retries(): pass
    //- app/main.py
    from .errors import handle_exception
    class Lock:
        def __exit__(self): pass
    def serve(page, cache):
        with Lock():
            cache.get(page.title)
        handle_exception("TRAP_ERRORS is off for this host")
    def run():
        serve()
    //- tests/test_errors.py
    from app.errors import handle_exception
    def test_it():
        handle_exception({"TRAP_ERRORS": 1})
    //- docs/config.md
    Set TRAP_ERRORS, not TRAP_ERRORS_TOO.
"#;

#[test]
fn no_question_is_a_syntax_error_and_nothing_is_padded() {
    let project = Project::new(APP);
    for question in [
        "Pool::get()",
        "{\"a\": [1",
        "a AND",
        "-x",
        "\"",
        "((",
        "callers of",
        "é:1#",
    ] {
        let outcome = project.run(&["query", question]);
        let has_hits = outcome.json["hits"]
            .as_array()
            .is_some_and(|it| !it.is_empty());
        assert!(
            outcome.code == 0 && (has_hits || outcome.text.starts_with("Nothing found")),
            "{outcome:?}"
        );
    }
    assert_has(
        &project.ok(&["query", "xylophone quartz"]),
        &["Nothing found"],
    );
    assert!(project.hits(&["xylophone quartz"]).is_empty());
}

#[test]
fn words_find_the_definition_that_they_describe() {
    let project = Project::new(APP);
    for question in ["max_retries", "maxRetries", "max retries"] {
        assert!(
            project
                .ok(&["query", question])
                .starts_with("app/errors.py#max_retries :4"),
            "{question}"
        );
    }
    assert_has(
        &project.ok(&["query", "when a view raises an exception"]),
        &["app/errors.py#handle_exception :1-3\n1 def handle_exception(error):"],
    );
    assert_eq!(
        project.hits(&["It crashed\nTraceback:\n  File \"/srv/x/app/main.py\", line 6, in serve\nKeyError: view"])[0],
        "app/main.py"
    );
    assert_eq!(
        project.hits(&["exception", "--path", "tests"]),
        ["tests/test_errors.py"]
    );
    assert_eq!(project.hits(&["exception", "--limit", "1"]).len(), 1);
}

#[test]
fn a_reason_is_shown_from_the_body_that_gives_it() {
    let padding = "    step()\n".repeat(60);
    let project = Project::new(&format!(
        "//- a.py\ndef open_socket():\n    pass\ndef start():\n{padding}    # Open the socket late, so that a fork does not share it.\n    open_socket()\n"
    ));
    assert_has(
        &project.ok(&["query", "why is the socket opened late?"]),
        &["so that a fork does not share it"],
    );
}

#[test]
fn code_that_does_the_work_precedes_its_declaration() {
    let project = Project::new(
        "//- src/zone.h\n/* Encodes a domain name. */\nint encode_domain(char *name);\n//- src/zone.c\n#include \"zone.h\"\nint encode_domain(char *name) { return name[0] + name[1]; }\n",
    );
    assert_eq!(
        project.hits(&["domain encoding"]),
        ["src/zone.c", "src/zone.h"]
    );
}

#[test]
fn accents_scripts_and_inflections_are_no_obstacle() {
    let project = Project::new(
        "//- wiki/a.md\nSend your résumé today.\n//- wiki/b.md\n我们使用缓存来加速。\n//- wiki/c.md\nLes chevaux mangeaient dans une écurie.\n//- wiki/d.md\nМы работаем с большими таблицами.",
    );
    for (question, page) in [
        ("resume", "a"),
        ("缓存", "b"),
        ("cheval", "c"),
        ("manger", "c"),
        ("таблица", "d"),
        ("where should I send the form that you wanted?", "a"),
    ] {
        assert_eq!(
            project.hits(&[question]),
            [format!("wiki/{page}.md")],
            "{question}"
        );
    }
}

#[test]
fn every_occurrence_of_a_key_is_listed_by_group() {
    let text = Project::new(APP).ok(&["query", "TRAP_ERRORS"]);
    assert_has(
        &text,
        &[
            "4 lines in 4 files; these are all",
            "Code:\n- app/errors.py:3",
            "Tests:\n- tests/test_errors.py:3",
            "Docs:\n- docs/config.md:1",
        ],
    );
}

#[test]
fn sure_callers_are_kept_apart_from_implicit_ones_and_namesakes() {
    let project = Project::new(APP);
    let answers = [
        (
            "callers of get",
            "Used by (1):\n- app/views.py:8 Page.show\nBy name only (1):\n- app/main.py:6",
        ),
        (
            "who calls __exit__?",
            "Possibly, through `with` (1):\n- app/main.py:5 serve",
        ),
        (
            "callers of title",
            "Possibly, as a property (1):\n- app/main.py:6",
        ),
        ("what does serve call", "7 handle_exception app/errors.py:1"),
        ("what implements View", "app/views.py#Page"),
        (
            "which tests cover handle_exception",
            "tests/test_errors.py:3",
        ),
        (
            "what breaks if I change handle_exception",
            "2 steps away (1):\n- app/main.py:9 run (uses serve)",
        ),
        (
            "how does run reach handle_exception",
            "run calls serve\n- app/main.py:7 serve calls handle_exception",
        ),
        ("who imports app/errors.py", "app/main.py: handle_exception"),
    ];
    for (question, passage) in answers {
        assert_has(&project.ok(&["query", question]), &[passage]);
    }
}

#[test]
fn history_answers_why_and_what_changed() {
    let project = Project::new(APP);
    for round in 0..3 {
        ["app/errors.py", "docs/config.md"]
            .iter()
            .for_each(|path| project.write(path, project.read(path) + "\n"));
        project.commit(if round == 2 {
            "Trap errors\n\nProxies hid the stack."
        } else {
            "Tidy"
        });
    }
    assert_has(
        &project.ok(&["query", "why are errors trapped?"]),
        &["Proxies hid the stack."],
    );
    assert_has(
        &project.ok(&["query", "what changed in app/errors.py"]),
        &["Trap errors", "Tidy"],
    );
    assert_has(
        &project.ok(&["read-page", "app/errors.py"]),
        &["Usually changes with: docs/config.md"],
    );
}

#[test]
fn a_fresh_statement_that_answers_comes_first_and_a_stale_one_is_marked() {
    let project = Project::new(APP);
    project.save(
        "Failures",
        "An exception that a view raises is trapped only by a setting.[^1]\n\n[^1]: app/errors.py#handle_exception",
    );
    assert_eq!(
        project.hits(&["when a view raises an exception"])[0],
        "wiki/concepts/failures.md"
    );
    project.replace("app/errors.py", "config[", "env[");
    assert_has(
        &project.ok(&["query", "when a view raises an exception"]),
        &["{STALE: handle_exception changed} An exception"],
    );
}

#[test]
fn a_name_gets_the_same_first_hit_on_both_sides_of_the_threshold() {
    let project = Project::new(&format!(
        "{APP}\n    //- wiki/x.md\n    ---\n    aliases: [Error policy]\n    ---\n    Short.\n    //- wiki/y.md\n    Error policy, error policy, View View."
    ));
    for settings in ["", "[search]\nthreshold = 1"] {
        project.write("wikic.toml", settings);
        assert_eq!(
            [
                &project.hits(&["error policy"])[0],
                &project.hits(&["View"])[0]
            ],
            ["wiki/x.md", "app/views.py"]
        );
    }
    assert_eq!(
        project.run(&["query", "View", "--route", "search"]).json["route"],
        "search"
    );
}

#[test]
fn the_index_leads_up_to_the_threshold_and_bm25_past_it() {
    let project = Project::new(
        "//- wiki/billing.md\n---\ndescription: How a refund is approved\n---\nAsk Ana.\n//- wiki/other.md\nNothing.\n\
         //- shop/approve_refund.py\ndef approve_refund(refund):\n    refund.approved = True\n    return refund",
    );
    for (threshold, first, route) in [
        (2, "wiki/billing.md", "index"),
        (1, "shop/approve_refund.py", "search"),
    ] {
        project.write("wikic.toml", format!("[search]\nthreshold = {threshold}"));
        let answer = project.run(&["query", "who approves a refund"]).json;
        assert_eq!(
            [&answer["hits"][0]["path"], &answer["route"]],
            [first, route]
        );
    }
}

#[test]
fn a_filter_selects_pages_by_their_frontmatter() {
    let project = Project::new(
        "//- wiki/a.md\n---\ntype: decision\ntags: [db/sql]\ndate: 2026-03-05\nowner: Ana Lee\nsize: 9\n---\nUse tables.\n//- wiki/b.md\n---\ntype: decision\ndate: 2025-01-01\nsize: 10\n---\nUse files, not tables. #old",
    );
    for (filter, page) in [
        ("tag:db", "a"),
        ("tag:old", "b"),
        ("type:decision date>=2026-01-01", "a"),
        ("date<=2025-06", "b"),
        ("owner:\"ana lee\"", "a"),
        ("size>=10", "b"),
    ] {
        assert_eq!(
            [
                project.hits(&["--filter", filter]),
                project.hits(&["tables", "--filter", filter])
            ]
            .concat(),
            vec![format!("wiki/{page}.md"); 2],
            "{filter}"
        );
    }
    assert_has(
        &project.refused(&["query", "--filter", "oops"]),
        &["key:value"],
    );
}

#[test]
fn eval_scores_questions_and_lists_the_misses() {
    let project = Project::new(APP);
    let file = project.outside().join("questions.jsonl");
    std::fs::write(&file, "{\"question\": \"max retries\", \"relevant\": [\"app/errors.py\"]}\n{\"question\": \"quartz\", \"relevant\": [\"app/main.py\"]}").unwrap();
    assert_has(
        &project.ok(&["eval", file.to_str().unwrap()]),
        &["NDCG@10 0.500", "50%, 50%, 50%", "Miss: quartz"],
    );
}

#[test]
fn the_pointer_to_the_wiki_is_no_hit() {
    let project = Project::new("//- agent.py\ndef run(): pass");
    project.ok(&["init"]);
    assert_eq!(project.hits(&["agent"]), ["agent.py"]);
}

#[test]
fn how_to_do_something_is_answered_from_the_docs() {
    let project = Project::new(
        "//- docs/help.md\n# Running the tests\nUse nox.\n//- tests/test_run.py\ndef test_run():\n    run(tests)\n//- a.py\na = 1",
    );
    assert_eq!(
        project.hits(&["how do I run the tests?"])[0],
        "docs/help.md"
    );
}

#[test]
fn the_index_route_puts_a_name_first_and_lets_search_fill_the_rest() {
    let project = Project::new(APP);
    assert_eq!(
        project.hits(&["View", "--route", "index"]),
        ["app/views.py", "app/errors.py"]
    );
}

const ROUTER: &str = r#"
    //- package.json
    {"name": "web", "scripts": {"test:deno": "deno test runtime"}}
    //- src/url.ts
    export const getPath = (url: string) => url
    //- src/base.ts
    import { getPath } from './url'
    type Options = { getPath?: string }
    class App {
      readonly getPath: Finder
      #headers = {}
      constructor() { this.find = getPath }
      route() {}
    }
    class Plain { getPath = getPath }
    export { App as Base }
    //- src/app.ts
    import { Base } from './base'
    export class App extends Base {}
    //- src/deno.ts
    import { App } from './app'
    export function runDeno(headers) { const app = new App(); app.route() }
"#;

#[test]
fn a_property_neither_uses_nor_hides_a_function_of_its_name() {
    let answer = Project::new(ROUTER).ok(&["query", "callers of src/url.ts#getPath"]);
    assert_has(
        &answer,
        &["Used by (2):\n- src/base.ts:6 App.constructor, 9 Plain"],
    );
    assert_lacks(&answer, &["Options"]);
}

#[test]
fn a_type_is_followed_through_an_export_under_another_name() {
    assert_has(
        &Project::new(ROUTER).ok(&["query", "callers of App.route"]),
        &["Used by (1):\n- src/deno.ts:2"],
    );
}

#[test]
fn a_private_name_a_script_and_a_word_that_no_file_has_are_answered_as_such() {
    let project = Project::new(ROUTER);
    assert!(
        project
            .ok(&["query", "headers"])
            .starts_with("src/base.ts#App.#headers")
    );
    assert_has(
        &project.ok(&["query", "how do I test on Deno?"]),
        &["\"test:deno\""],
    );
    assert_has(
        &project.ok(&["query", "what is the refund path?"]),
        &["no file has these words: refund"],
    );
    assert_lacks(
        &project.ok(&["query", "what are the paths?"]),
        &["no file has"],
    );
}

#[test]
fn no_line_is_shown_under_the_place_or_the_section_of_another() {
    let project = Project::new(
        "//- raw/t.vtt\nWEBVTT\n\n00:05.000 --> 00:06.000\n<v Ana>The kettle is blue.\n\n00:09.000 --> 00:10.000\n<v Bo>The kettle is red.\n//- wiki/a.md\n## One\n\nThe lamp is tall.\n\n## Two\n\nThe lamp is short.",
    );
    assert_has(
        &project.ok(&["query", "kettle"]),
        &["Ana, 00:00:05", "Bo, 00:00:09:**\n7 The kettle is red."],
    );
    let answer = project.ok(&["query", "lamp"]);
    assert!(
        answer.starts_with("a (written") && answer.contains("tall") && answer.contains("short"),
        "{answer}"
    );
}

#[test]
fn the_section_whose_heading_is_the_question_shows_its_command() {
    let project = Project::new(
        "//- docs/help.md\n# Changelog entries\n\n## Form\n\nTo add an entry, run\n\n```sh\nnews new\n```\n\n# Other\nText.\n//- docs/add-changelog.md\nThe changelog has each entry that we add.",
    );
    project.commit("Add a changelog entry");
    let answer = project.ok(&["query", "how do I add a changelog entry?"]);
    assert_has(&answer, &["To add an entry, run\n8 news new"]);
}

#[test]
fn a_word_that_one_line_of_a_long_function_has_is_shown_beside_those_that_many_have() {
    let project = Project::new("");
    let (filler, calls) = (
        "    pass\n".repeat(350),
        "    add_shared_command()\n".repeat(10),
    );
    project.write(
        "a.py",
        format!("def parser():\n    flag('quiet')\n{filler}{calls}"),
    );
    assert_has(
        &project.ok(&["query", "quiet option of shared commands"]),
        &["2     flag('quiet')", "pass\n…\n", "add_shared_command()"],
    );
}

#[test]
fn a_constant_comes_with_its_users_and_without_files_that_share_only_a_word() {
    let project = Project::new(
        "//- a.go\npackage a\nconst (\n\tactScroll = iota\n)\n//- b.go\npackage a\nfunc loop(a int) { switch a { case actScroll: } }\n//- c.go\npackage a\nfunc scroll() {}",
    );
    assert_has(
        &project.ok(&["query", "actScroll"]),
        &["Used by: b.go:2 loop"],
    );
    assert_eq!(project.hits(&["actScroll"]), ["a.go", "b.go"]);
}

#[test]
fn the_sentence_that_answers_is_shown_wherever_in_the_document_it_stands() {
    let samples = "Python runs it. Python loads it. Python stops it. Then Python ends.";
    let project = Project::new("");
    let filler = "Some other matter goes here at length.\n".repeat(30);
    project.write(
        "raw/a.md",
        format!("# Python\n{samples}\n# Other\n{filler}\n# Needs\nIt requires Python 3.10.\n# More\nOne requires tea."),
    );
    assert_has(
        &project.ok(&["query", "requires Python"]),
        &["It requires Python 3.10."],
    );
}

#[test]
fn rows_come_with_their_header_and_say_that_there_are_more() {
    let project = Project::new("");
    project.write(
        "raw/t.csv",
        (0..74).fold("item,cost\n".to_owned(), |text, at| {
            format!("{text}thing{at}x,{at}\n")
        }) + "anvil,200\n",
    );
    assert_has(
        &project.ok(&["query", "anvil"]),
        &[
            "| item | cost |",
            "| anvil | 200 | [74 more of the table's rows, in :1-77]",
        ],
    );
    assert_eq!(project.hits(&["the spreadsheet"]), ["raw/t.csv"]);
}

#[test]
fn a_block_of_commands_is_shown_once_line_by_line() {
    let project = Project::new(
        "//- BUILD.md\nRunning tests\n-------------\n\n```sh\n# Run unit tests\nmake test\n\n# Run slow tests\nmake itest\n```\nNever on production\n```\nrm x\n```",
    );
    let answer = project.ok(&["query", "how do I run the slow tests?"]);
    assert_has(&answer, &["\n8 # Run slow tests\n9 make itest"]);
    assert_eq!(answer.matches("make itest").count(), 1);
    assert_lacks(&answer, &["---", "```"]);
}

#[test]
fn a_row_of_a_sheet_comes_with_the_labels_of_its_own_block() {
    let block = |year, sales| {
        format!(
            "| | |\n| In CHF | Year {year} |\n| | Sales |\n| Tea | 1 |\n| Cocoa | 2 |\n| Coffee | {sales} |\n"
        )
    };
    let project = Project::new("");
    project.write(
        "raw/s.md",
        format!(
            "| | |\n|---|---|\n{}{}",
            block(2023, 3128),
            block(2022, 3190)
        ),
    );
    let answer = project.ok(&["query", "coffee in 2022", "--budget", "130"]);
    assert_has(
        &answer,
        &[
            "10 | In CHF | Year 2022 |\n11 | | Sales |",
            "| Coffee | 3190 |",
        ],
    );
    assert_eq!(answer.contains("3128"), answer.contains("Year 2023"));
}

#[test]
fn a_command_that_is_repeated_is_shown_each_time_and_a_cut_block_says_so() {
    let project =
        Project::new("//- A.md\nBuild the firmware:\n```\ncd boot\nmake\ncd ../app\nmake\n```");
    assert_has(
        &project.ok(&["query", "how do I build the firmware?"]),
        &["4 make", "6 make"],
    );
    project.replace("A.md", "cd boot\n", &"step\n".repeat(400));
    assert_has(
        &project.ok(&["query", "how do I build the firmware?"]),
        &["step\n…"],
    );
}

#[test]
fn a_heading_that_is_the_question_leads_to_its_section() {
    let project = Project::new(
        "//- raw/a.md\n# Naive Bayes\nNaive Bayes, naive Bayes: use naive Bayes.\n# When to Use Naive Bayes\nWith many dimensions.",
    );
    assert_has(
        &project.ok(&["query", "when to use naive Bayes"]),
        &["With many dimensions."],
    );
}

#[test]
fn an_error_with_its_values_filled_in_leads_to_where_it_is_made() {
    let project = Project::new(
        "//- a.py\ndef command_error(unknown, command, error): return unknown, command, error\ndef check(x):\n    a = b = c = d = e = f = g = 1\n    fail(f'unknown command {x} for {y}')",
    );
    assert!(
        project
            .ok(&["query", "Error: unknown command \"srever\" for \"hugo\""])
            .starts_with("a.py#check")
    );
}

#[test]
fn a_row_comes_with_its_own_header_and_a_colon_brings_what_follows() {
    let project = Project::new(
        "//- raw/a.md\n|Firm|Jobs|\n|---|---|\n|Acme|5|\n\n|Bolt|2023-24|\n|---|---|\n|Cask|8|\n|Dune|1|\n|Echo|1|\n|Fern|1|\n|Gull|1|\n|Hive|1|\n# Score\nThe formula is:\n\nx = a / b",
    );
    let answer = project.ok(&["query", "cask", "--budget", "110"]);
    assert_has(&answer, &["|Bolt|2023-24|"]);
    assert_lacks(&answer, &["Firm"]);
    assert_has(&project.ok(&["query", "formula"]), &["x = a / b"]);
}

#[test]
fn code_that_opens_a_list_item_ends_at_its_fence() {
    let steps = "Do a thing.\n\n".repeat(12);
    let project = Project::new("");
    project.write(
        "raw/a.md",
        format!("1. ```sh\n   make\n   ```\n\n{steps}It is synced within the hour.\n"),
    );
    let answer = project.ok(&["query", "synced"]);
    assert_has(&answer, &["It is synced within the hour."]);
    assert_lacks(&answer, &["part of the code"]);
}

#[test]
fn a_hit_says_that_it_is_deprecated() {
    let project = Project::new(
        "//- a.go\npackage a\n// RealIP reads a header.\n//\n// Deprecated: it can be spoofed.\nfunc RealIP() {}\n//- b.rs\n#[deprecated]\nfn old_way() {}\nfn fresh_start() {}",
    );
    assert_has(
        &project.ok(&["query", "what reads a header"]),
        &["a.go#RealIP :5 (deprecated)"],
    );
    assert_has(&project.ok(&["query", "the old way"]), &["(deprecated)"]);
    assert_has(
        &project.ok(&["query", "a fresh start"]),
        &["b.rs#fresh_start :3\n"],
    );
}
