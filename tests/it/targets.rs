//! `uses:`, `example:`, keys of settings, and targets that are hard to spell.

use crate::support::*;

const WIPE: &str = "
    //- a.py
    def wipe():
        pass

    def reset():
        wipe()

    def show():
        return 1
    //- b.py
    import a

    def report():
        return 2
";

#[track_caller]
fn status_after(path: &str, text: &str, target: &str, old: &str, new: &str) -> String {
    let project = Project::new("");
    project.write(path, text);
    project.cite(&[target]);
    project.replace(path, old, new);
    project.statuses("facts").concat()
}

#[track_caller]
fn refusal(project: &Project, target: &str) -> String {
    let content = format!("It holds.[^1]\n\n[^1]: {target}");
    project.refused(&["ingest", "write", "concepts/refused", "--content", &content])
}

#[test]
fn uses_changes_with_who_uses_a_definition_and_with_nothing_else() {
    let project = Project::new(WIPE);
    project.cite(&["uses:a.py#wipe"]);
    assert_has(
        &project.read("wiki/concepts/facts.md"),
        &["[uses:a.py#wipe](../../a.py)"],
    );
    project.replace("a.py", "pass", "print(1)");
    project.replace("a.py", "    wipe()", "    show()\n    wipe()\n    wipe()");
    project.write(
        "tests/test_a.py",
        "import a\ndef test_wipe():\n    a.wipe()\n",
    );
    assert_eq!(project.statuses("facts"), ["fresh"]);

    project.replace("b.py", "return 2", "a.wipe()");
    assert_has(
        &project.ok(&["read-page", "facts"]),
        &["{STALE: report now uses wipe}"],
    );
    let (task, text) = project.task(&[]);
    assert_has(
        &text,
        &["Its users now", "a.py#reset", "b.py#report :4  a.wipe()"],
    );
    project.ok(&["ingest", "confirm", "facts", "--task", &task]);
    assert_eq!(project.statuses("facts"), ["fresh"]);

    project.replace("b.py", "a.wipe()", "return 2");
    assert_has(
        &project.ok(&["read-page", "facts"]),
        &["they are now reset"],
    );
    project.replace("a.py", "def wipe", "def erase");
    assert_eq!(project.statuses("facts"), ["missing"]);
}

#[test]
fn uses_follows_its_definition_and_its_users_to_other_files() {
    let project = Project::new(WIPE);
    project.cite(&["uses:a.py#wipe"]);
    std::fs::rename(project.path("a.py"), project.path("c.py")).unwrap();
    project.ok(&["ingest"]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
    assert_has(
        &project.read("wiki/concepts/facts.md"),
        &["[uses:c.py#wipe]"],
    );
}

#[test]
fn uses_tells_users_of_one_name_apart() {
    let project = Project::new(WIPE);
    project.replace("b.py", "report", "reset");
    project.cite(&["uses:a.py#wipe"]);
    project.replace("a.py", "    wipe()", "    pass");
    project.replace("b.py", "return 2", "a.wipe()");
    assert_eq!(project.statuses("facts"), ["changed"]);
}

/// In each, `f` has the parameter `n` and returns 1, `g` calls it, and `h` returns 2.
const LANGUAGES: [(&str, &str); 9] = [
    (
        "a.py",
        "def f(n):\n    return 1\ndef g():\n    return f(0)\ndef h():\n    return 2\n",
    ),
    (
        "a.ts",
        "const f = (n: number) => { return 1 }\nfunction g() { return f(0) }\nfunction h() { return 2 }\n",
    ),
    (
        "a.rs",
        "fn f(n: u8) -> u8 { return 1 }\nfn g() -> u8 { f(0) }\nfn h() -> u8 { return 2 }\n",
    ),
    (
        "a.go",
        "package a\nfunc f(n int) int { return 1 }\nfunc g() int { return f(0) }\nfunc h() int { return 2 }\n",
    ),
    (
        "A.java",
        "class A {\n int f(int n) { return 1; }\n int g() { return f(0); }\n int h() { return 2; }\n}\n",
    ),
    (
        "A.cs",
        "class A {\n int f(int n) => 1;\n int g() { return f(0); }\n int h() { return 2; }\n}\n",
    ),
    (
        "a.c",
        "int f(int n) { return 1; }\nint g() { return f(0); }\nint h() { return 2; }\n",
    ),
    (
        "a.rb",
        "def f(n)\n  return 1\nend\ndef g\n  f(0)\nend\ndef h\n  return 2\nend\n",
    ),
    (
        "a.kt",
        "fun f(n: Int) = 1\nfun g() = f(0)\nfun h(): Int { return 2 }\n",
    ),
];

#[test]
fn uses_and_example_hold_in_every_language() {
    for (path, text) in LANGUAGES {
        let project = Project::new("");
        project.write(path, text);
        project.cite(&[&format!("uses:{path}#f"), &format!("example:{path}#f")]);
        project.replace(path, "1", "9");
        assert_eq!(project.statuses("facts"), ["fresh", "fresh"], "{path}");
        project.replace(path, "return 2", "return f(2)");
        assert_eq!(project.statuses("facts"), ["changed", "fresh"], "{path}");
        let parameter = if text.contains("(n") { "(n" } else { " n)" };
        project.replace(path, parameter, &parameter.replace('n', "m"));
        assert_eq!(project.statuses("facts")[1], "changed", "{path}");
    }
}

#[test]
fn an_example_is_its_signature_and_decorators_wherever_it_moves() {
    let text = "LIMIT = 3\n@register\ndef tag(request):\n    return LIMIT\nclass Form(Base):\n    size = 1\n";
    let cases = [
        ("tag", "3", "4", "fresh"),
        ("tag", "(request)", "(\n    request,\n)", "fresh"),
        ("tag", "@register\n", "", "changed"),
        ("tag", "def tag", "def label", "missing"),
        ("Form", "size = 1", "size = 1\n    other = 2", "fresh"),
        ("Form", "(Base)", "(Other)", "changed"),
        ("LIMIT", "3", "4", "fresh"),
    ];
    for (symbol, old, new, expected) in cases {
        let target = format!("example:a.py#{symbol}");
        assert_eq!(
            status_after("a.py", text, &target, old, new),
            expected,
            "{new}"
        );
    }
    let go = "package a\ntype T struct {\n\tA int\n}\n";
    assert_eq!(
        status_after("a.go", go, "example:a.go#T", "A int", "B int"),
        "fresh"
    );

    let project = Project::new(WIPE);
    project.cite(&["example:a.py#show"]);
    project.replace("a.py", "def show():\n    return 1", "");
    project.write("c.py", "def show():\n    return 5\n");
    project.ok(&["ingest"]);
    assert_has(
        &project.read("wiki/concepts/facts.md"),
        &["[example:c.py#show]"],
    );
    project.replace("c.py", "show()", "show(all)");
    let (_, task) = project.task(&[]);
    assert_has(&task, &["the signature of show changed", "def show(all):"]);
}

const YAML: &str = "\
base: &base
  image: app
web:
  <<: *base
  replicas: 3
  mode: fast
  ports: [80, 443]
  run: |
    make

  empty:
worker:
  replicas: 1
paths:
  /users/{id}:
    get.one: yes
";

#[test]
fn a_key_of_yaml_is_its_value() {
    let cases = [
        ("web.replicas", "replicas: 3", "replicas: 4", "changed"),
        ("web.replicas", "replicas: 3", "replicas: '3'", "changed"),
        ("web.replicas", "replicas: 1", "replicas: 3", "fresh"),
        ("web.replicas", "  replicas: 3\n", "", "missing"),
        ("web.replicas", "[80, 443]", "[80, 443", "missing"),
        ("mode", "fast", "\"fast\" # why", "fresh"),
        (
            "web",
            "  replicas: 3\n  mode: fast",
            "  mode: fast\n  replicas: 3",
            "fresh",
        ),
        ("web", "image: app", "image: other", "changed"),
        ("web.image", "image: app", "image: other", "changed"),
        ("web.ports", " [80, 443]", "\n    - 80\n    - 443", "fresh"),
        ("web.ports", "80, 443", "443, 80", "changed"),
        ("web.ports[1]", "80,", "81,", "fresh"),
        ("web.empty", "empty:", "empty: null", "fresh"),
        ("web.mode", "fast", "!env fast", "changed"),
        ("paths./users/{id}.get.one", "yes", "no", "changed"),
        (
            "worker.replicas",
            "paths:",
            "---\nworker: {replicas: 2}\n---\npaths:",
            "changed",
        ),
        ("worker \"replicas\"", "replicas: 3", "replicas: 4", "fresh"),
    ];
    for (key, old, new, expected) in cases {
        let target = format!("c.yml#{key}");
        assert_eq!(
            status_after("c.yml", YAML, &target, old, new),
            expected,
            "{key}: {new}"
        );
    }
}

#[test]
fn a_key_of_toml_or_json_is_its_value() {
    let toml = "[tool.ruff]\nwidth = 1_000\nname = 'a'\n\n[[bin]]\npath = \"x\"\n";
    let json = "{\n  // why\n  \"scripts\": {\"test:2\": \"vitest\", \"lint\": \"eslint\",},\n  \"n\": [1, 2]\n}\n";
    let inline = "[tool]\nruff = {name = \"a\", width = 1000}";
    let cases = [
        (
            "p.toml",
            toml,
            "tool.ruff",
            "[tool.ruff]\nwidth = 1_000\nname = 'a'",
            inline,
            "fresh",
        ),
        ("p.toml", toml, "tool.ruff.width", "1_000", "100", "changed"),
        ("p.toml", toml, "bin.0.path", "\"x\"", "\"y\"", "changed"),
        ("p.json", json, "scripts.test:2", "eslint", "biome", "fresh"),
        (
            "p.json",
            json,
            "scripts.test:2",
            "vitest",
            "jest",
            "changed",
        ),
        ("p.json", json, "n", "[1, 2]", "[\n1,\n2\n]", "fresh"),
    ];
    for (path, text, key, old, new, expected) in cases {
        let target = format!("{path}#{key}");
        assert_eq!(
            status_after(path, text, &target, old, new),
            expected,
            "{key}: {new}"
        );
    }
}

#[test]
fn a_key_is_placed_read_refreshed_and_followed() {
    let project = Project::new("");
    project.write("c.yml", YAML);
    project.cite(&["c.yml#web", "c.yml#web.run", "c.yml#worker"]);
    let cited = project.run(&["read-page", "facts"]).json["citations"].to_string();
    assert_has(&cited, &["[3,11]", "[8,9]", "[12,13]"]);
    let read = project.ok(&["read-page", "c.yml#worker.replicas"]);
    assert_has(&read, &["replicas: 1"]);
    project.commit("Cite");

    std::fs::rename(project.path("c.yml"), project.path("d.yml")).unwrap();
    assert_eq!(project.statuses("facts"), ["fresh"; 3]);
    std::fs::rename(project.path("d.yml"), project.path("c.yml")).unwrap();
    project.replace("c.yml", "image: app", "image: other");
    assert_has(&project.task(&[]).1, &["-  image: app", "+  image: other"]);
}

#[test]
fn aliases_that_would_expand_without_end_are_not_expanded() {
    let mut text = "a0: &a0 {x: 1}\n".to_owned();
    for level in 1..200 {
        text += &format!(
            "a{level}: &a{level} {{<<: [*a{0}, *a{0}], l: *a{0}, r: *a{0}}}\n",
            level - 1
        );
    }
    assert_eq!(
        status_after("c.yml", &text, "c.yml#a199.x", "x: 1", "x: 2"),
        "changed"
    );
    let project = Project::new("");
    project.write("c.yml", text);
    assert_has(&refusal(&project, "c.yml#a199.y"), &["has no key"]);
}

#[test]
fn a_wrong_target_is_refused_with_the_remedy() {
    let project = Project::new(WIPE);
    project.write("c.yml", YAML);
    project.write("broken.json", "{\"a\": ");
    let cases = [
        (
            "c.yml#replicas",
            "name one of web.replicas, worker.replicas",
        ),
        ("c.yml#web.replica", "c.yml#web.replicas"),
        ("broken.json#a", "does not parse"),
        ("uses:a.py", "write uses:path#Symbol"),
        ("example:a.py#show \"return\"", "write example:path#Symbol"),
        ("uses:a.py#wip", "a.py#wipe"),
    ];
    for (target, remedy) in cases {
        assert_has(&refusal(&project, target), &[remedy]);
    }
    project.cite(&["Example: see the manual"]);
    assert_eq!(project.statuses("facts"), ["unchecked"]);
}

#[test]
fn remember_takes_these_targets_as_loosely_as_any() {
    let project = Project::new(WIPE);
    project.write("deploy/c.yml", YAML);
    let facts = [
        ("Only reset wipes.", "uses:wipe", "[uses:a.py#wipe]"),
        (
            "Copy show for a new view.",
            "example: a.py::show",
            "[example:a.py#show]",
        ),
        (
            "The site runs three replicas.",
            "c.yml#web.replicas",
            "[deploy/c.yml#web.replicas]",
        ),
    ];
    for (fact, cite, saved) in facts {
        project.ok(&["ingest", "remember", "--content", fact, "--cite", cite]);
        let all: Vec<u8> = project.files().into_values().flatten().collect();
        assert_has(&String::from_utf8_lossy(&all), &[saved]);
    }
}

#[test]
fn a_statement_about_a_few_lines_of_a_long_function_is_offered_their_quote() {
    let steps: String = (0..30)
        .map(|step| format!("    data = stage{step}(data)\n"))
        .collect();
    let project = Project::new("");
    project.write(
        "a.py",
        format!("def run(data):\n    check_token(data)\n{steps}    if data.expired:\n        raise Timeout()\n    audit_log(data)\n    sleep(45)\n"),
    );
    let save =
        |page: &str, words: &str| project.save(page, &format!("{words}[^1]\n\n[^1]: a.py#run"));
    let offer = "a.py#run \"if data.expired:\"";
    assert_has(
        &save("concepts/a", "Expired data raises a Timeout."),
        &[offer, "lines 33-34"],
    );
    let whole = save(
        "concepts/b",
        "It checks the token first, and ends with the audit log.",
    );
    assert_lacks(&whole, &["seems to speak"]);
    let in_passing = "The audit log is why operators can replay any failed job days later.";
    assert_lacks(&save("concepts/c", in_passing), &["seems to speak"]);
    let by_name = "Support staff depend on `audit_log` whenever a customer disputes an invoice.";
    assert_has(
        &save("concepts/d", by_name),
        &["a.py#run \"audit_log(data)\""],
    );

    let by_number = save("concepts/e", "It then waits for 45 seconds.");
    assert_has(&by_number, &["a.py#run \"sleep(45)\""]);

    project.cite(&[offer]);
    project.replace("a.py", "stage3", "other");
    assert_eq!(project.statuses("facts"), ["fresh"]);
    project.replace("a.py", "Timeout", "Other");
    assert_eq!(project.statuses("facts"), ["changed"]);
}

#[test]
fn a_file_is_cited_though_its_name_starts_with_a_bracket_or_is_decomposed() {
    let names = [
        ("[id].tsx", "[id].tsx"),
        ("[[...slug]].tsx", "[[...slug]].tsx"),
        ("[id]/(shop)/page.tsx", "[id]/(shop)/page.tsx"),
        ("cafe\u{301}.ts", "caf\u{e9}.ts"),
        ("caf\u{e9}/e\u{301}.ts", "cafe\u{301}/\u{e9}.ts"),
    ];
    for (stored, typed) in names {
        let project = Project::new("");
        project.write(stored, "export function f(all) { return all[0](1) }\n");
        project.cite(&[&format!("{typed}#f"), &format!("{typed} \"all[0](1)\"")]);
        assert_eq!(project.statuses("facts"), ["fresh"; 2], "{typed}");
        project.replace(stored, "(1)", "(1) + 2");
        assert_eq!(project.statuses("facts"), ["changed"; 2], "{typed}");
    }
}

#[test]
fn content_on_one_line_keeps_the_backslash_n_of_its_code_and_quotes() {
    let project = Project::new("//- a.py\ndef f(text):\n    return text.split('\\n')");
    let content = r#"It splits at `\n`, not at `\n\n`.[^1]\n\nIt is 5" long.[^2]\n\n[^1]: a.py#f\n[^2]: a.py#f"#;
    project.save("concepts/a", content);
    let page = project.read("wiki/concepts/a.md");
    assert_has(
        &page,
        &[r"It splits at `\n`, not at `\n\n`.", "\n\nIt is 5"],
    );
    project.save(
        "concepts/b",
        r#"Lines are cut apart.[^1]\n\n[^1]: a.py "split('\n')""#,
    );
    assert_eq!(project.statuses("concepts/a"), ["fresh"; 2]);
    assert_eq!(project.statuses("concepts/b"), ["fresh"]);
}

#[test]
fn a_pointer_of_git_lfs_is_unchecked_and_makes_no_task() {
    let project =
        Project::new("//- raw/plan.md\nWe ship in May.\n//- data/rates.json\n{\"vat\": 20}");
    project.cite(&[
        "raw/plan.md \"ship in May\"",
        "raw/plan.md",
        "data/rates.json#vat",
    ]);
    let oid = "4d".repeat(32);
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 16\n");
    for path in ["raw/plan.md", "raw/deck.pdf", "data/rates.json"] {
        project.write(path, &pointer);
    }
    assert_eq!(project.statuses("facts"), ["unchecked"; 3]);
    assert_has(&project.ok(&["read-page", "facts"]), &["Git LFS pointer"]);
    assert_lacks(&project.ok(&["ingest"]), &["refresh", "digest", "STALE"]);
    assert_has(&refusal(&project, "raw/deck.pdf"), &["git lfs pull"]);
    project.write("raw/plan.md", "We ship in May.\n");
    assert_eq!(project.statuses("facts"), ["fresh", "fresh", "unchecked"]);
}

#[test]
fn many_ranges_of_one_file_are_each_found_again() {
    let lines: String = (0..60)
        .map(|number| format!("x{number} = {number}\n"))
        .collect();
    let project = Project::new("");
    project.write("a.py", &lines);
    let targets: Vec<String> = (1..=60).map(|line| format!("a.py#L{line}")).collect();
    project.cite(&targets.iter().map(String::as_str).collect::<Vec<_>>());
    project.write(
        "a.py",
        format!("import os\n{}", lines.replace("= 59", "= 0")),
    );
    let page = project.run(&["read-page", "facts", "--budget", "9000"]);
    let cited = page.json["citations"].as_array().unwrap();
    for (index, citation) in cited[..59].iter().enumerate() {
        assert_eq!(citation["status"], "fresh");
        assert_eq!(citation["lines"][0], index + 2);
    }
    assert_eq!(cited[59]["status"], "changed");
}
