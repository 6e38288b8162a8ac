use crate::support::*;

fn with_many_stale() -> Project {
    let code = |word: &str| -> String {
        let steps = |function: usize| -> String {
            (0..10)
                .map(|at| {
                    let arguments = "long_arguments, ".repeat(24);
                    format!("    step_number_{at}(with_some, {word}, {arguments}{function})\n")
                })
                .collect()
        };
        (0..15)
            .map(|at| format!("def f{at}():\n{}", steps(at)))
            .collect()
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
fn finishing_a_refresh_ends_it_only_for_the_statements_that_it_showed() {
    let project = with_many_stale();
    for next in ["Fact f0 ", "Fact f1 ", "Fact f2 "] {
        let (id, text) = project.task(&["refresh", "--budget", "2000"]);
        assert!(
            text.contains(next) && text.matches("Fact f").count() == 1,
            "{text}"
        );
        project.ok(&["ingest", "finish", &id, "--content", "Later"]);
    }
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
        &[
            "Fact f0 holds.",
            "-                self.log(\"got it\")",
            "+                self.log(\"done\")",
        ],
    );
    project.replace("src/http.py", "done", "again");
    project.refused(&["ingest", "confirm", "facts", "--task", &id]);
    project.ok(&["ingest", "confirm", "facts", "--task", &project.task(&[]).0]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn a_refresh_neither_confirms_nor_replaces_what_it_did_not_show() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#fetch", "src/http.py#close"]);
    project.replace("src/limits.py", "3", "5");
    project.replace("src/http.py", "flush", "drop");
    let budgets = (400..600).rev().step_by(20);
    let mut tasks = budgets.map(|it| project.task(&["refresh", "--budget", &it.to_string()]));
    let (id, text) = tasks.find(|(_, text)| !text.contains("Fact f1")).unwrap();
    assert_has(&text, &["Fact f0"]);
    project.refused(&[
        "ingest",
        "write",
        "facts",
        "--task",
        &id,
        "--content",
        "Only this.",
    ]);
    project.ok(&["ingest", "confirm", "facts", "--task", &id]);
    assert_eq!(project.statuses("facts"), ["fresh", "changed"]);
}

#[test]
fn the_id_of_the_next_refresh_fetches_or_ends_it_and_clears_no_mark() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#fetch"]);
    project.replace("src/limits.py", "3", "5");
    let next = project.run(&["ingest"]).json["task"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_has(
        &project.refused(&["ingest", "confirm", "facts", "--task", &next]),
        &["take the task again"],
    );
    assert_eq!(project.statuses("facts"), ["changed"]);
    project.ok(&[
        "ingest",
        "confirm",
        "facts",
        "--task",
        &project.task(&[&next]).0,
    ]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
    project.replace("src/limits.py", "5", "7");
    project.ok(&[
        "ingest",
        "finish",
        "--task",
        project.run(&["ingest"]).json["task"].as_str().unwrap(),
    ]);
    assert_has(
        &project.ok(&["ingest", "task", "refresh"]),
        &["Nothing to do"],
    );
}

#[test]
fn a_refresh_names_the_commit_that_changed_the_evidence_and_hides_no_part_of_the_change() {
    let steps: String = (0..40)
        .map(|at| format!("    step_number_{at}(with_some, long_arguments)\n"))
        .collect();
    let file = |doc: &str, steps: &str| {
        format!(
            "def f():\n    \"\"\"Runs.\n{}    \"\"\"\n{steps}",
            doc.repeat(30)
        )
    };
    let project = Project::new("");
    project.write("a.py", file("    Old prose.\n", &steps));
    project.cite(&["a.py#f"]);
    project.commit("Base");
    project.write(
        "a.py",
        file("    New prose.\n", &steps.replace("long", "other")),
    );
    project.commit("Pass other arguments");
    project.write("a.py", project.read("a.py") + "def g(): 1\n");
    project.commit("Add an unrelated function");
    let text = project.task(&["refresh"]).1;
    assert_has(
        &text,
        &[
            "step_number_0(with_some, [-long_arguments-]{+other_arguments+})\n… 39 lines",
            "Pass other arguments",
        ],
    );
    assert_lacks(&text, &["unrelated", "Base"]);
    assert!(text.matches("prose").count() < 6, "{text}");
}

#[test]
fn a_refresh_offers_what_took_the_place_of_evidence_that_is_gone() {
    let body = "(url):\n    parts = split(url)\n    check(parts)\n    url = text(parts.url)\n    return url\n";
    let project =
        Project::new("//- raw/k.md\nHello. When the log\nreaches 4MB by default, it turns. Bye.");
    project.write("a.py", format!("def clean{body}"));
    project.write(
        "c.py",
        format!(
            "url = text(default)\ndef tidy{}",
            body.replace("check", "vet")
        ),
    );
    project.cite(&[
        "a.py#clean",
        "raw/k.md \"log reaches 4MB\"",
        "c.py#tidy \"url = text(parts.url)\"",
    ]);
    project.commit("Base");
    project.write("a.py", "");
    project.write("b.py", format!("def _clean{body}    done()\n"));
    project.replace("raw/k.md", "4MB", "8MB");
    project.replace("c.py", "parts.url", "parts.bare().url");
    assert_has(
        &project.task(&["refresh"]).1,
        &[
            "Most like it now, b.py#_clean",
            "~reaches [-4MB-]{+8MB+} by default",
            "+    url = text(parts.bare().url)",
        ],
    );
}

#[test]
fn a_refresh_shows_a_shortened_value_a_counted_constants_group_and_where_logic_went() {
    let body = "\tfor _, route := range routes {\n\t\tif route.covers(path) {\n\t\t\treturn true\n\t\t}\n\t}\n\treturn false\n";
    let project = Project::new(
        "//- a.py\ndef f(c):\n    c.request_timeout_ms = 3000\n//- b.go\npackage b\nconst (\n\tGet = iota\n\tTrace\n)\nfunc last() int { return Trace }",
    );
    project.write(
        "c.go",
        format!("package b\nfunc Match() bool {{\n{body}}}\n"),
    );
    project.cite(&[
        "a.py#f \"c.request_timeout_ms = 3000\"",
        "b.go#last",
        "c.go#Match",
    ]);
    project.commit("Base");
    project.replace("a.py", "3000", "300");
    project.replace("b.go", "iota\n", "iota\n\tQuery\n");
    project.write("c.go", "package b\nfunc Match() bool { return Find() }\n");
    project.write(
        "d.go",
        format!("package b\nfunc Find() bool {{\n{body}}}\n"),
    );
    let (_, text) = project.task(&["refresh"]);
    assert_has(
        &text,
        &[
            "+    c.request_timeout_ms = 300\n",
            "+\tQuery",
            "It now calls d.go#Find",
        ],
    );
}

#[test]
fn a_refresh_shows_a_constants_old_value_once() {
    let project = Project::new(HTTP);
    project.cite(&[
        "src/http.py#fetch",
        "src/http.py#close",
        "src/http.py#fetch",
    ]);
    project.commit("Base");
    project.replace("src/limits.py", "3", "5");
    project.commit("Try more often");
    project.replace("src/http.py", "flush", "drop");
    let text = project.task(&["refresh"]).1;
    assert_has(
        &text,
        &[
            "{STALE: MAX_TRIES changed}",
            "+MAX_TRIES = 5",
            "Try more often",
            "Fact f0 holds.\n2. Fact f2",
        ],
    );
    assert_eq!(text.matches("-MAX_TRIES = 3").count(), 1, "{text}");
}

#[test]
fn a_refresh_offers_no_unlike_passage_for_a_quote_that_is_gone() {
    let project = Project::new(
        "//- raw/k.md\nThe launch takes place in May, at the harbour.\nThe kettle is blue.",
    );
    project.cite(&["raw/k.md \"launch takes place in May\""]);
    project.commit("Base");
    project.write(
        "raw/k.md",
        "The kettle is blue. Its place is on the upper shelf of a kitchen.",
    );
    assert_has(
        &project.task(&["refresh"]).1,
        &["It is not there, and nothing new in that file is like it."],
    );
}

#[test]
fn a_refresh_that_meets_the_longest_answer_clears_only_what_it_showed() {
    let project = with_many_stale();
    let (id, text) = project.task(&["refresh", "--budget", "50000"]);
    let shown = text.matches("Fact f").count();
    assert_has(
        &text,
        &[&format!("[{} more: the next task brings them", 15 - shown)],
    );
    project.ok(&["ingest", "confirm", "facts", "--task", &id]);
    assert_eq!(
        project
            .statuses("facts")
            .iter()
            .filter(|it| *it == "fresh")
            .count(),
        shown
    );
    let rest = project.task(&["refresh", "--budget", "50000"]).0;
    assert_has(
        &project.ok(&["ingest", "confirm", "facts", "--task", &rest]),
        &["No refresh is left."],
    );
}

#[test]
fn a_refresh_finds_a_successor_by_one_telling_line_by_the_statement_or_in_another_function() {
    let raises = "raise UnsupportedPath(path, reason=\"it has two wildcards\")";
    let project = Project::new(&format!(
        "//- a.py\ndef build(path):\n    one()\n    two()\n    {raises}\ndef fetch():\n    get(retries=3, a=1)"
    ));
    project.commit("Base");
    project.write(
        "raw/k.md",
        "After some 21 months of silence from the studio, the researcher made the flaw public.",
    );
    project.cite(&["a.py#build", "a.py#fetch \"retries=3\""]);
    project.save(
        "Flaw",
        "The researcher made the flaw public after 21 months.[^1]\n\n[^1]: raw/k.md \"21 months\"",
    );
    project.write(
        "a.py",
        format!(
            "def insert():\n    if bad:\n        {raises}\ndef get_url():\n    get(retries=3, a=2)"
        ),
    );
    project.replace("raw/k.md", "21", "20");
    assert_has(
        &project.task(&["refresh:concepts/facts"]).1,
        &["now, a.py#insert", "now, a.py#get_url"],
    );
    assert_has(
        &project.task(&["refresh:concepts/flaw"]).1,
        &["After some 20 months"],
    );
}

#[test]
fn a_refresh_finds_a_quoted_statement_that_moved_to_a_neighbouring_file() {
    let project = Project::new(
        "//- a.py\ndef find(path):\n    found = static[path]\n    routes_with_static_path = all",
    );
    project.cite(&["a.py#find \"found = static[path]\""]);
    project.replace("a.py", "    found = static[path]\n", "");
    project.write("b.py", "def match(path):\n    found = static[path]\n");
    assert_has(
        &project.task(&["refresh"]).1,
        &["Most like it now, b.py#match :2"],
    );
}

#[test]
fn a_constant_that_is_set_in_two_branches_is_compared_branch_by_branch() {
    let project = Project::new(
        "//- a.py\nif fast:\n    LIMIT = 1\nelse:\n    LIMIT = 2\ndef f(): return LIMIT",
    );
    project.cite(&["a.py#f"]);
    project.commit("Base");
    project.replace("a.py", "2", "3");
    let text = project.task(&["refresh"]).1;
    assert_has(&text, &["     LIMIT = 1\n-    LIMIT = 2\n+    LIMIT = 3"]);
    assert_eq!(text.matches("a.py#LIMIT").count(), 1, "{text}");
}

#[test]
fn the_commit_that_changed_most_is_named() {
    let project = Project::new("//- a.py\ndef f():\n    first(0)");
    project.cite(&["a.py#f"]);
    project.commit("Base");
    project.write(
        "a.py",
        project.read("a.py") + "    a()\n    b()\n    c()\n    d()\n",
    );
    project.commit("Rework it\n\nIt was slow.\n\nCo-Authored-By: Ana <ana@example.com>");
    project.replace("a.py", "first(0)", "first(1)");
    project.commit("Nudge");
    let text = project.task(&["refresh"]).1;
    assert_has(&text, &["Rework it"]);
    assert_lacks(&text, &["Ana", "Nudge"]);
}

#[test]
fn code_that_was_rewritten_is_shown_as_it_is_now() {
    let project = Project::new("");
    project.write(
        "a.py",
        (0..400).fold("def f():\n".to_owned(), |text, at| {
            format!("{text}    case({at})\n")
        }),
    );
    project.cite(&["a.py#f"]);
    project.commit("Base");
    project.write("a.py", "def f():\n    dispatch()\n");
    assert_has(
        &project.task(&["refresh"]).1,
        &["```diff\n… 400 lines\n+    dispatch()\n```"],
    );
}

#[test]
fn a_statement_that_moved_to_another_folder_is_found_and_cited_anew_without_retyping() {
    let project = Project::new(
        "//- a.py\ndef make():\n    pth.write_text(shared)\n    fail(shared)\ndef g(): 1",
    );
    project.cite(&["a.py#make \"pth.write_text\"", "a.py#g"]);
    project.commit("Base");
    project.write("a.py", "def make():\n    fail(shared)\ndef g(): 2\n");
    project.write(
        "backends/pip.py",
        "def create():\n    pth.write_text(shared)\n",
    );
    project.commit("Add backends");
    let (id, text) = project.task(&["refresh"]);
    assert_has(&text, &["Most like it now, backends/pip.py#create :2"]);
    let answer = project.ok(&["ingest", "confirm", "facts", "--task", &id]);
    assert_has(
        &answer,
        &["Not confirmed, since its evidence is gone: \"Fact f0 holds.\""],
    );
    project.ok(&[
        "ingest",
        "edit",
        "facts",
        "--task",
        &id,
        "--old",
        "f0",
        "--content",
        "[^1]: backends/pip.py#create",
    ]);
    assert_eq!(project.statuses("facts"), ["fresh"; 2]);
    assert_has(
        &project.ok(&["read-page", "facts"]),
        &["Fact f0 holds.[^", "backends/pip.py#create"],
    );
    assert_has(
        &project.ok(&["ingest", "task", "refresh:concepts/facts"]),
        &["Nothing to do"],
    );
}

#[test]
fn a_new_footnote_alone_clears_no_mark_whose_change_was_not_shown() {
    let project = Project::new("//- a.py\ndef f(): 1\ndef g(): 2");
    project.cite(&["a.py#f"]);
    project.replace("a.py", "1", "3");
    project.ok(&[
        "ingest",
        "edit",
        "facts",
        "--old",
        "f0",
        "--content",
        "[^1]: a.py#g",
    ]);
    assert_eq!(project.statuses("facts"), ["changed"]);
}

#[test]
fn the_row_that_was_edited_is_offered_and_not_one_with_a_like_name() {
    let project = Project::new(
        "//- raw/t.csv\nname,size,date,note\nBloom,175,22/10,a long remark on it\nBloom-mt,176,22/10,none",
    );
    project.cite(&["raw/t.csv \"Bloom | 175 | 22/10\""]);
    project.replace("raw/t.csv", "175", "180");
    assert_has(&project.task(&["refresh"]).1, &["| Bloom | 180 |"]);
}

#[test]
fn a_footnote_alone_takes_the_place_of_the_stale_citations_only() {
    let project = Project::new("//- a.py\ndef f(): return 1\ndef g(): return 2");
    project.save(
        "facts",
        "F gives one and g two.[^1][^2]\n\n[^1]: a.py#f\n[^2]: a.py#g",
    );
    project.replace("a.py", "def f(): return 1", "def h(x): return x");
    let (id, _) = project.task(&["refresh"]);
    project.ok(&[
        "ingest",
        "edit",
        "facts",
        "--task",
        &id,
        "--old",
        "gives one",
        "--content",
        "[^1]: a.py#h",
    ]);
    project.replace("a.py", "return 2", "return 99");
    assert_eq!(project.statuses("facts"), ["changed", "fresh"]);
}

#[test]
fn the_same_target_again_says_why_the_mark_stays() {
    let project = Project::new("//- a.py\ndef f(): return 1");
    project.cite(&["a.py#f"]);
    project.replace("a.py", "1", "5");
    let (id, _) = project.task(&["refresh"]);
    let answer = project.ok(&[
        "ingest",
        "edit",
        "facts",
        "--task",
        &id,
        "--old",
        "f0",
        "--content",
        "[^1]: a.py#f",
    ]);
    assert_has(&answer, &["stays STALE", "`confirm` it"]);
}

#[test]
fn a_heading_with_a_footnote_is_not_a_footnote_alone() {
    let project = Project::new("//- a.py\ndef f(): return 1");
    project.cite(&["a.py#f"]);
    project.replace("a.py", "1", "5");
    let ((id, _), content) = (
        project.task(&["refresh"]),
        "## Five[^1]\n\n[^1]: a.py#f \"return 5\"",
    );
    project.ok(&[
        "ingest",
        "edit",
        "facts",
        "--task",
        &id,
        "--old",
        "Fact f0 holds.",
        "--content",
        content,
    ]);
    assert_lacks(&project.read("wiki/concepts/facts.md"), &["Fact f0 holds"]);
}

#[test]
fn a_method_that_a_type_gained_is_shown() {
    let project =
        Project::new("//- a.rs\nstruct Value(u8);\nimpl Value {\n    fn get(&self) {}\n}");
    project.cite(&["a.rs#Value"]);
    project.commit("Base");
    project.replace("a.rs", "    fn get", "    fn len(&self) {}\n    fn get");
    assert_has(&project.task(&["refresh"]).1, &["+fn len(&self)"]);
}

#[test]
fn a_footnote_alone_mends_what_is_gone_and_keeps_a_note_and_a_mark_that_is_still_due() {
    for content in ["[^1]: a.py#h", "[^1]\n\n[^1]: a.py#h"] {
        let project = Project::new("//- a.py\ndef f(): return 1\ndef g(): return 2");
        project.save(
            "facts",
            "F one, g two.[^1][^2][^3]\n\n[^1]: see the minutes\n[^2]: a.py#f\n[^3]: a.py#g",
        );
        project.write("a.py", "def h(x): return x\ndef g(): return 99\n");
        let (id, _) = project.task(&["refresh"]);
        let answer = project.ok(&[
            "ingest",
            "edit",
            "facts",
            "--task",
            &id,
            "--old",
            "F one, g two.",
            "--content",
            content,
        ]);
        assert_lacks(&answer, &["Cleared"]);
        assert_eq!(project.statuses("facts"), ["unchecked", "changed", "fresh"]);
        assert_has(
            &project.read("wiki/concepts/facts.md"),
            &["F one, g two.[^1]", "[^1]: see the minutes"],
        );
    }
}

#[test]
fn a_type_is_compared_without_the_bodies_that_do_not_count() {
    let project = Project::new(
        "//- a.py\nclass T:\n    def get(self):\n        return 1\n    def put(self):\n        pass",
    );
    project.cite(&["a.py#T"]);
    project.commit("Base");
    project.replace(
        "a.py",
        "get(self):\n        return 1",
        "get(self, key):\n        return 2",
    );
    let (_, text) = project.task(&["refresh"]);
    assert_has(&text, &["+    def get(self, key):\n     def put(self):"]);
    assert_lacks(&text, &["return"]);
}

#[test]
fn changed_hints_get_a_diff_and_a_deleted_file_its_commit() {
    let project = Project::new("//- a.py\ndef f(x: list): 1\n//- b.py\ndef g(): 2");
    project.save(
        "facts",
        "It takes a list.[^1] G gives two.[^2]\n\n[^1]: a.py#f\n[^2]: b.py#g",
    );
    project.commit("Base");
    project.replace("a.py", "list", "tuple");
    project.git(&["rm", "b.py"]);
    project.commit("Drop g");
    let (_, text) = project.task(&["refresh"]);
    assert_has(
        &text,
        &["+def f(x: tuple): 1", "That file is gone.", "Drop g"],
    );
}

#[test]
fn the_save_that_ends_a_refresh_brings_the_next() {
    let project = Project::new("//- a.py\ndef f(): 1\ndef g(): 1\ndef h(): 1");
    project.save(
        "a",
        "Apples ripen.[^1] Pears fall.[^2]\n\n[^1]: a.py#f\n[^2]: a.py#g",
    );
    project.save("b", "Boats sail.[^1]\n\n[^1]: a.py#h");
    project.write("a.py", "def f(): 2\ndef g(): 2\ndef h(): 2\n");
    let (id, _) = project.task(&[]);
    assert_lacks(
        &project.ok(&["ingest", "confirm", "a", "--task", &id, "--old", "Apples"]),
        &["# Task"],
    );
    let answer = project.ok(&["ingest", "confirm", "a", "--task", &id]);
    let (next, task) = project.task(&[]);
    assert_has(
        &answer,
        &[
            "Cleared the mark of \"Pears fall.\"",
            &next,
            task.split("## Material").last().unwrap().trim(),
        ],
    );
    assert_has(
        &project.ok(&["ingest", "confirm", "b", "--task", &next]),
        &["No refresh is left"],
    );
}

#[test]
fn what_already_stood_beside_the_evidence_is_not_offered_in_its_place() {
    let project = Project::new(
        "//- a.js\nfunction P () {\n  this.ctCache = new Lru(100)\n  this.cache = new Fifo(100)\n}",
    );
    project.cite(&["a.js#P \"this.ctCache = new Lru(100)\""]);
    project.commit("Base");
    project.replace("a.js", "  this.ctCache = new Lru(100)\n", "");
    let (_, text) = project.task(&["refresh"]);
    assert_has(&text, &["It is not there"]);
    assert_lacks(&text, &["Fifo"]);
}
