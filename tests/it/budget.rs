use crate::support::*;

#[test]
fn answers_keep_their_budget_in_any_script_and_a_cursor_gives_the_rest() {
    let samples = [
        "The pool keeps eight connections open between requests.",
        "连接池在请求之间保持八个连接处于打开状态。",
        "Пул держит восемь соединений открытыми между запросами.",
        "プールはリクエストの間に接続を開いたままにします。",
        "يحتفظ المجمع بثمانية اتصالات مفتوحة بين الطلبات.",
        "पूल अनुरोधों के बीच आठ कनेक्शन खुले रखता है।",
        "Yhteysvaranto pitää kahdeksan yhteyttä auki pyyntöjen välillä.",
        "ገንዳው ስምንት ግንኙነቶችን ክፍት ያደርጋል።",
        "🧪🦀🧵 9f86d081884c7d659a2f x=>{[(a||b)]};",
    ];
    for sample in samples {
        let project = Project::new("");
        project.write(
            "wiki/a.md",
            (0..60)
                .map(|line| format!("- {sample} n{line}\n"))
                .collect::<String>(),
        );
        let (mut cursor, mut whole) = ("0".to_owned(), String::new());
        loop {
            let outcome = project.run(&["read-page", "a", "--budget", "400", "--cursor", &cursor]);
            assert!(
                tokens(&outcome.text) * 85 <= 400 * 100 && outcome.json["revision"].is_null(),
                "{}: {}",
                tokens(&outcome.text),
                outcome.text
            );
            whole += &outcome.text;
            let Some(next) = outcome.json["cursor"].as_str() else {
                break;
            };
            assert!(
                tokens(&outcome.text) > 120,
                "most of the budget is unused: {}",
                outcome.text
            );
            cursor = next.to_owned();
        }
        assert_eq!(whole.matches(sample).count(), 60);
    }
}

#[test]
fn a_large_project_keeps_every_default_budget() {
    let project = Project::new("");
    for number in 0..120 {
        let functions: String = (0..number)
            .map(|at| format!("def handle_request_{at}(request, timeout=None):\n    \"Handles a request.\"\n\n"))
            .collect();
        project.write(
            &format!("src/part{}/module_{number}.py", number % 2),
            functions,
        );
        project.write(
            &format!("wiki/concepts/page-{number}.md"),
            "A request is handled here, at some length, for the reader.",
        );
    }
    let calls: [(&[&str], usize); 7] = [
        (&["read-index"], 400),
        (&["read-index", "src/part1"], 800),
        (&["read-page", "src/part1/module_119.py"], 3_000),
        (&["query", "handle a request"], 3_000),
        (&["query", "\"request\""], 3_000),
        (&["ingest", "task"], 2_500),
        (&["query", "request", "--budget", "60"], 60),
    ];
    for (arguments, budget) in calls {
        let text = project.ok(arguments);
        assert!(
            tokens(&text) <= budget,
            "{arguments:?}: {}\n{text}",
            tokens(&text)
        );
    }
    assert!(
        project
            .ok(&["read-page", "src/part1", "--budget", "999999"])
            .len()
            < 40_000
    );
}
