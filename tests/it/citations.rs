use crate::support::*;

/// The status of `target` after an edit, and the page as it is then shown.
#[track_caller]
fn after(target: &str, path: &str, old: &str, new: &str) -> (String, String) {
    let project = Project::new(HTTP);
    project.cite(&[target]);
    project.replace(path, old, new);
    (
        project.statuses("facts").concat(),
        project.ok(&["read-page", "facts"]),
    )
}

#[test]
fn layout_comments_and_hints_leave_a_statement_fresh() {
    let edits = [
        ("class Client", "\n\n# new\nclass Client"),
        ("\"got it\"", "\n 'got ' 'it',  # why\n"),
        ("Gets one page.", "Other words."),
        (
            "self, url):\n        \"",
            "self, url: str) -> int:\n        \"",
        ),
        ("(attempt + 1) * 2", "(((attempt + 1)) * 2)"),
        ("return (1,)", "return 1,"),
        ("\"http\")", "\"ftp\")"),
    ];
    for (old, new) in edits {
        assert_eq!(after(FETCH, "src/http.py", old, new).0, "fresh", "{new}");
    }
}

#[test]
fn any_change_of_meaning_marks_it() {
    let edits = [
        ("    return (attempt", "return (attempt"),
        ("got it", "got  it"),
        ("(attempt + 1) * 2", "attempt + 1 * 2"),
        ("(1,)", "(1)"),
        ("    def fetch", "    @cached\n    def fetch"),
    ];
    for (old, new) in edits {
        assert_eq!(after(FETCH, "src/http.py", old, new).0, "changed", "{new}");
    }
    assert_has(
        &after(FETCH, "src/limits.py", "3", "5").1,
        &["{STALE: MAX_TRIES changed} Fact f0"],
    );
    assert_has(
        &after(FETCH, "src/http.py", "def fetch", "def get").1,
        &["STALE: Client.fetch was renamed to Client.get"],
    );
    assert_eq!(
        after(
            "src/http.py#close",
            "src/http.py",
            "def close(client):\n    client.flush()",
            ""
        )
        .0,
        "missing"
    );
}

#[test]
fn constants_count_in_every_language() {
    let project = Project::new(
        "//- a.rs\nconst N: u8 = 3;\nfn f() -> u8 { N }\n//- a.ts\nconst N = 3;\nfunction f() { return N }\n//- a.go\npackage a\nconst n = 3\nfunc f() int { return n }\n//- A.java\nclass A { static final int N = 3; int f() { return N; } }\n//- a.c\n#define N 3\nint f() { return N; }\n//- a.py\nclass A:\n    n = 3\n    def f(self): return self.n",
    );
    let files = ["a.rs", "a.ts", "a.go", "A.java", "a.c", "a.py"];
    project.cite(
        &files
            .map(|file| format!("{file}#f"))
            .each_ref()
            .map(String::as_str),
    );
    files
        .iter()
        .for_each(|file| project.replace(file, "3", "4"));
    assert_eq!(project.statuses("facts"), ["changed"; 6]);
}

#[test]
fn a_type_is_its_shape_and_the_methods_that_are_named() {
    let project = Project::new(HTTP);
    project.save("concepts/facts", "A client has two methods.[^1] Its ready looks at the scheme.[^1] It returns a str.[^2]\n\n[^1]: src/http.py#Client\n[^2]: src/http.py#close");
    project.replace("src/http.py", "\"http\"", "\"https\"");
    assert_eq!(project.statuses("facts"), ["fresh", "changed", "fresh"]);
    project.replace("src/http.py", "ready(self, url)", "ready(self)");
    assert_eq!(project.statuses("facts")[0], "changed");
}

#[test]
fn a_type_hint_counts_if_the_statement_names_the_type() {
    let project = Project::new("//- a.py\ndef f(a: Path): return a");
    project.save(
        "concepts/facts",
        "It takes a Path.[^1] It gives it back.[^1]\n\n[^1]: a.py#f",
    );
    project.replace("a.py", "Path", "str");
    assert_eq!(project.statuses("facts"), ["changed", "fresh"]);
}

#[test]
fn moved_evidence_is_followed_and_sync_repairs_its_address() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#close", "src/limits.py", "src/http.py#L15-L16"]);
    project.replace("src/http.py", "def close(client):\n    client.flush()", "");
    project.replace("src/http.py", "class", "\n\nclass");
    project.write("src/end.py", "\ndef close(client):\n    client.flush()\n");
    std::fs::rename(project.path("src/limits.py"), project.path("src/caps.py")).unwrap();
    let cited = project.run(&["read-page", "facts"]).json["citations"].to_string();
    assert_has(
        &cited,
        &[
            r#""fresh","path":"src/end.py","lines":[2,3]"#,
            r#""fresh","path":"src/caps.py""#,
            r#""fresh","path":"src/http.py","lines":[17,18]"#,
        ],
    );
    project.ok(&["ingest"]);
    assert_has(
        &project.read("wiki/concepts/facts.md"),
        &["[src/end.py#close](../../src/end.py)"],
    );
}

#[test]
fn a_twin_is_never_taken_for_the_evidence() {
    let project = Project::new(
        "//- a.py\nclass A:\n    def go(self): return 1\nclass B:\n    def go(self): return 1",
    );
    project.cite(&["a.py#A.go"]);
    std::fs::rename(project.path("a.py"), project.path("b.py")).unwrap();
    assert_eq!(project.statuses("facts"), ["fresh"]);
    std::fs::rename(project.path("b.py"), project.path("a.py")).unwrap();
    project.replace("a.py", "return 1", "return 2");
    assert_eq!(project.statuses("facts"), ["changed"]);
    project.replace("a.py", "def go(self): return 2", "pass");
    assert_eq!(project.statuses("facts"), ["missing"]);
}

#[test]
fn a_variant_in_another_file_is_never_taken_for_the_evidence() {
    let project = Project::new(
        "//- a.c\nint go(void) { return 1; }\nint a;\n//- b.c\n#if X\nint go(void) { return 2; }\n#else\nint go(void) { return 1; }\n#endif",
    );
    project.cite(&["a.c#go"]);
    project.write("a.c", "int a;\n");
    project.write("b.c", "int go(void) { return 1; }\n");
    assert_eq!(project.statuses("facts"), ["missing"]);
}

#[test]
fn a_quote_is_found_past_emphasis_and_a_joined_hyphenation() {
    let project =
        Project::new("//- raw/k.md\nThree tests con- firm the *Heron* design. Other words.");
    project.cite(&["raw/k.md \"tests confirm the Heron design\""]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
    project.replace("raw/k.md", "Three", "No");
    assert_eq!(project.statuses("facts"), ["changed"]);
}

#[test]
fn citing_a_type_warns_that_its_methods_are_not_covered() {
    let content = "It retries.[^1]\n\n[^1]: src/http.py#Client";
    let answer =
        Project::new(HTTP).ok(&["ingest", "write", "concepts/client", "--content", content]);
    assert_has(&answer, &["not what its methods do"]);
}

#[test]
fn a_quote_stands_for_its_whole_sentence_or_statement() {
    assert_ne!(
        after(
            "src/limits.py \"MAX_TRIES = 3\"",
            "src/limits.py",
            "3",
            "30"
        )
        .0,
        "fresh"
    );
    assert_ne!(
        after(
            "src/limits.py \"MAX_TRIES = 3\"",
            "src/limits.py",
            "3",
            "3 + 1"
        )
        .0,
        "fresh"
    );
    assert_eq!(
        after(
            "src/http.py#fetch \"self.log(\"got it\")\"",
            "src/http.py",
            "(\"got it\")",
            "(\n'got it',\n)"
        )
        .0,
        "fresh"
    );
    let project = Project::new(
        "//- raw/k.md\nHello all. We will ship in May. The ﬁnal ver-\nsion is “ready”.",
    );
    project.cite(&[
        "raw/k.md \"will ship in May\"",
        "raw/k.md \"final version is \"ready\"\"",
    ]);
    project.replace("raw/k.md", "We will", "It is no longer true that\nwe will");
    assert_eq!(project.statuses("facts"), ["changed", "fresh"]);
}

#[test]
fn a_commit_that_this_clone_lacks_is_unchecked_and_no_error() {
    let project = Project::new(HTTP);
    project.cite(&[
        &format!("git:{}", project.commit("Retry three times")),
        "user",
    ]);
    assert_eq!(project.statuses("facts"), ["fresh", "unchecked"]);
    assert_has(
        &project.read("wiki/concepts/facts.md"),
        &["Retry three times"],
    );
    std::fs::rename(project.path(".git"), project.outside().join("old")).unwrap();
    project.commit("Squashed");
    assert_eq!(project.statuses("facts"), ["unchecked", "unchecked"]);
    project.ok(&["lint"]);
}

#[test]
fn a_commit_that_was_cited_by_hand_is_unchecked() {
    let project = Project::new(HTTP);
    let commit = project.commit("Retry three times");
    project.write(
        "wiki/facts.md",
        format!("It retries.[^a]\n\n[^a]: git:{commit}\n"),
    );
    assert_eq!(project.statuses("facts"), ["unchecked"]);
}

#[test]
fn a_statement_that_was_reworded_by_hand_says_why_it_is_unchecked() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#fetch"]);
    project.replace("wiki/concepts/facts.md", "f0 holds", "f0 fails");
    assert_has(
        &project.ok(&["read-page", "facts"]),
        &["the statement was edited after it was cited"],
    );
}

#[test]
fn constants_of_one_name_are_told_apart() {
    let project = Project::new(
        "//- a.py\nclass A:\n    N = 1\nclass B:\n    N = 2\ndef f(): return A.N - B.N",
    );
    project.cite(&["a.py#f"]);
    project.replace("a.py", "1\nclass B:\n    N = 2", "2\nclass B:\n    N = 1");
    assert_eq!(project.statuses("facts"), ["changed"]);
}

/// The status of `target` in a project of one file, after an edit.
#[track_caller]
fn status_in(file: &str, text: &str, part: &str, old: &str, new: &str) -> String {
    let project = Project::new(&format!("//- {file}\n{text}"));
    project.cite(&[&format!("{file}{part}")]);
    project.replace(file, old, new);
    project.statuses("facts").concat()
}

#[test]
fn a_constructor_that_makes_the_fields_is_part_of_its_type() {
    let types = [
        (
            "a.py",
            "N = 1\nclass A:\n    def __init__(self): self.n = N\n    def go(self): return 2",
        ),
        (
            "a.js",
            "const N = 1;\nclass A { constructor() { this.n = N } go() { return 2 } }",
        ),
        (
            "a.rb",
            "N = 1\nclass A\n  def initialize\n    @n = N\n  end\n  def go\n    2\n  end\nend",
        ),
    ];
    for (file, text) in types {
        let after = |old, new| status_in(file, text, "#A", old, new);
        assert_eq!(
            [after("n = N", "n = 0"), after("1", "3"), after("2", "3")],
            ["changed", "changed", "fresh"],
            "{file}"
        );
    }
}

#[test]
fn an_alias_that_only_a_type_hint_has_is_no_evidence() {
    let text = "Body = bytes\ndef f(a: Body): return a\ndef g(a: Body): return Body(a)";
    assert_eq!(
        ["#f", "#g"].map(|part| status_in("a.py", text, part, "bytes", "str")),
        ["fresh", "changed"]
    );
}

#[test]
fn cited_lines_change_with_what_is_added_to_them_but_not_when_they_are_joined() {
    let cases = [
        (
            "a.yml",
            "a: 1\nverify: true",
            "verify",
            "# verify",
            "changed",
        ),
        (
            "a.py",
            "a()\ncheck()",
            "check",
            "if DEBUG: check",
            "changed",
        ),
        ("a.py", "a()\nload()", "load()", "load().lower()", "changed"),
        (
            "a.md",
            "Hello.\nwe ship in May.",
            "we",
            "It is untrue that we",
            "changed",
        ),
        (
            "a.md",
            "Hello.\nwe ship in May.\nBye.",
            "Hello.\nwe ship in May.\n",
            "\n\nHello. we ship\nin May. ",
            "fresh",
        ),
        (
            "a.py",
            "f(\n    a + 1,\n    b,\n)",
            "\n    a + 1,\n    b,\n",
            "a + 1, b",
            "fresh",
        ),
        (
            "a.py",
            "def f():\n    go()\nx = 1",
            "def",
            "\n\ndef",
            "fresh",
        ),
    ];
    for (file, text, old, new, status) in cases {
        assert_eq!(status_in(file, text, "#L2", old, new), status, "{new}");
    }
}

#[test]
fn a_copy_of_a_quoted_statement_does_not_stand_in_for_it() {
    let text = "def f():\n    tries = 3\ndef g():\n    tries = 3";
    let after =
        |part: &str, old, new| status_in("a.py", text, &format!("{part} \"tries = 3\""), old, new);
    assert_eq!(
        [after("", "3", "5"), after("#L2", "3", "5")],
        ["changed"; 2]
    );
    assert_eq!(after("", "def f():", "tries = 3\ndef f():"), "changed");
    assert_eq!(
        [after("", "def f", "\ndef f"), after("#g", "3", "5")],
        ["fresh"; 2]
    );
    assert_eq!(after("#L2", "g():\n    tries = 3", "g(): pass"), "fresh");
}

#[test]
fn a_file_whose_name_starts_with_user_is_a_file() {
    assert_eq!(
        status_in(
            "user guide.md",
            "Ship in May.",
            " \"in May\"",
            "May",
            "June"
        ),
        "missing"
    );
    let project = Project::new("");
    project.cite(&["user", "User, in the chat", "user said so"]);
    assert_eq!(
        project
            .read("wiki/concepts/facts.md")
            .matches("]: user (")
            .count(),
        3
    );
}

#[test]
fn a_quote_may_cross_a_link() {
    let text = "It is like a [Bigtable tablet](http://example.com/b) in spirit. More.";
    assert_eq!(
        status_in(
            "k.md",
            text,
            " \"like a Bigtable tablet in spirit\"",
            "It is",
            "It is not"
        ),
        "changed"
    );
}

#[test]
fn constants_count_through_four_others_and_no_further() {
    let chain = "A = 1\nB = A + 2\nC = B + 3\nD = C + 4\nE = D + 5\nF = E + 6\ndef f(): return F";
    assert_eq!(
        ["2", "1"].map(|old| status_in("a.py", chain, "#f", old, "9")),
        ["changed", "fresh"]
    );
}

#[test]
fn an_alias_counts_where_a_constant_reads_it() {
    let text = "Body = bytes\nEMPTY = Body()\ndef f(a: Body): return EMPTY";
    assert_eq!(status_in("a.py", text, "#f", "bytes", "str"), "changed");
}

#[test]
fn only_the_constants_of_a_named_method_count_for_its_type() {
    let project = Project::new(
        "//- a.py\nN = 1\nM = 2\nclass A:\n    def go(self): return N\nclass B:\n    def go(self): pass\n    def halt(self): return M",
    );
    project.save(
        "concepts/facts",
        "Its go gives one, and it has no halt.[^1]\n\n[^1]: a.py#A",
    );
    project.replace("a.py", "2", "4");
    assert_eq!(project.statuses("facts"), ["fresh"]);
    project.replace("a.py", "1", "3");
    assert_eq!(project.statuses("facts"), ["changed"]);
}

#[test]
fn sync_keeps_the_lines_around_a_quote_until_it_leaves_them() {
    for (above, address) in [("\n", "b/a.py#L1-L3]"), ("\n\n\n\n", "b/a.py#L6]")] {
        let project = Project::new("//- a.py\na()\nretry(3)\nb()");
        project.cite(&["a.py#L1-L3 \"retry(3)\""]);
        project.write("b/a.py", above.to_owned() + &project.read("a.py"));
        std::fs::remove_file(project.path("a.py")).unwrap();
        project.ok(&["ingest"]);
        assert_has(&project.read("wiki/concepts/facts.md"), &[address]);
    }
}

#[test]
fn a_mark_tells_lines_that_are_gone_from_a_quote_that_is() {
    let project = Project::new("//- a.py\na()\nretry(3)");
    project.cite(&["a.py#L2", "a.py#L2 \"retry(3)\""]);
    project.write("a.py", "a()\n");
    assert_has(
        &project.ok(&["read-page", "facts"]),
        &[
            "lines 2 of a.py is gone} Fact f0",
            "quoted words are gone from a.py} Fact f1",
        ],
    );
}

#[test]
fn lines_that_stand_once_are_followed_into_a_file_of_the_same_name() {
    let project = Project::new("//- a/x.py\nretry(3)\nstop()");
    project.cite(&["a/x.py#L1"]);
    std::fs::remove_file(project.path("a/x.py")).unwrap();
    project.write("b/x.py", "start()\nretry(3)\nstop()\n");
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn a_statement_edited_by_hand_is_unchecked() {
    assert_eq!(
        after(FETCH, "wiki/concepts/facts.md", "holds", "never holds").0,
        "unchecked"
    );
}

#[test]
fn a_quote_rests_on_the_constants_that_its_own_function_declares() {
    let cases = [
        (
            "a.rs",
            "fn f(w: u8) {\n    const MOST: u8 = 50;\n    let other = 7;\n    fit(w <= MOST);\n}",
        ),
        (
            "a.py",
            "def f(w):\n    most = 50\n    other = 7\n    fit(w <= most)\n",
        ),
        (
            "a.go",
            "package a\nfunc f(w int) {\n\tconst most = 50\n\tother := 7\n\tfit(w <= most)\n}",
        ),
        (
            "b.go",
            "package a\nfunc f(w int) {\n\tmost := 50\n\tother := 7\n\tfit(w <= most)\n}",
        ),
        (
            "a.ts",
            "function f(w) {\n  const MOST: number = 50 * unit\n  const other = 7\n  fit(w <= MOST)\n}",
        ),
        (
            "A.java",
            "class A { void f(int w) {\n  final int most = 50;\n  int other = 7;\n  fit(w <= most);\n} }",
        ),
        (
            "a.c",
            "void f(int w) {\n  static const int most = 50;\n  int other = 7;\n  fit(w <= most);\n}",
        ),
        (
            "c.go",
            "package a\nfunc f(w int) {\n\tconst (\n\t\tmost int = 50 * time.Second\n\t\tother = 7\n\t)\n\tfit(w, most)\n}",
        ),
        (
            "d.go",
            "package a\nfunc f(w int) {\n\tvar (\n\t\tother = g(7)\n\t\tmost int = 50\n\t)\n\tfit(w, most)\n}",
        ),
        (
            "a.js",
            "function f(w) {\n  const other = 7, MOST = 50\n  if (w) { const MOST = 1 }\n  fit(w, MOST)\n}",
        ),
        (
            "b.py",
            "def f(w):\n    most = 50\n    other = 7\n    TOP = most * 2\n    fit(w, TOP, w.other, other=1)\n",
        ),
        (
            "c.py",
            "MOST = 50\ndef f(w):\n    other = 7\n    top = MOST * 2\n    if other: fit(w, top)\n",
        ),
        (
            "B.java",
            "class B { void f(int w) {\n  Map<A, B> MOST = 50;\n  int other = 7;\n  fit(w, MOST);\n} }",
        ),
        (
            "d.py",
            "def f(w):\n    MOST = 50\n    if MOST:\n        other = 7\n    fit(w, MOST)\n",
        ),
        (
            "e.py",
            "def f(w):\n    most = 50\n    if w:\n        most = 1\n        other = 7\n    else:\n        fit(w, most)\n",
        ),
        (
            "f.py",
            "def f(w):\n    other = 7\n    most, least = 50, 1\n    fit(w, most)\n",
        ),
        (
            "b.ts",
            "function f(w) {\n  const MOST: Record<string, number> = 50 || {a: 1}\n  const other = 7\n  fit(w, MOST)\n}",
        ),
        (
            "b.js",
            "const SIDE = 7\nfunction f(w) {\n  g(SIDE); const MOST = 50\n  fit(w, MOST)\n}",
        ),
        (
            "g.py",
            "def f(w):\n    other = 7\n    least = most = 50\n    fit(w, most)\n",
        ),
        (
            "c.js",
            "function f(w) {\n  let most = 1, other = 7\n  if (w) most = 50\n  fit(w, most)\n}",
        ),
        (
            "b.rs",
            "fn f(w: u8) {\n  let mut most = 1;\n  match w {\n  1 => most = 50,\n  7 => {}\n  }\n  fit(w, most);\n}",
        ),
        (
            "h.py",
            "def f(w):\n    most = 50\n    g(most=7)\n    fit(w, most)\n",
        ),
        (
            "a.cs",
            "class A { void f(int w) {\n  const int most = 50;\n  var other = 7;\n  fit(w, most);\n} }",
        ),
        (
            "a.kt",
            "fun f(w: Int) {\n  val most: Int = 50\n  g(most = 7)\n  fit(w, most)\n}",
        ),
        (
            "a.swift",
            "func f(w: Int) {\n  let most = 50\n  let other = 7\n  fit(w, most)\n}",
        ),
        (
            "b.c",
            "void f(int w) {\n  int most[] = 50;\n  int other = 7;\n  fit(w, most);\n}",
        ),
        (
            "i.py",
            "def f(w):\n    most = 50\n    got = load(7)\n    fit(w, most, got)\n",
        ),
        (
            "a.rb",
            "def f(w)\n  most = 50\n  other = 7\n  fit(w <= most)\nend",
        ),
    ];
    for (path, code) in cases {
        let project = Project::new("");
        project.write(path, code);
        project.cite(&[&format!("{path}#f \"fit(w\"")]);
        project.commit("Base");
        project.replace(path, "7", "8");
        assert_eq!(project.statuses("facts"), ["fresh"], "{path}");
        project.replace(path, "50", "80");
        assert_has(
            &project.task(&["refresh"]).1.to_lowercase(),
            &["most changed", "```diff", "50", "80"],
        );
    }
}

#[test]
fn local_constants_that_change_places_are_changed() {
    let project = Project::new(
        "//- a.py\ndef f(w):\n    most, least = 50, 1\n    fit(w, most)\n//- a.rs\nfn f() {\n    let range = (50, 1);\n    fit(range);\n}",
    );
    project.cite(&["a.py#f \"fit(w\"", "a.rs#f \"fit(range\""]);
    project.replace("a.py", "most, least", "least, most");
    project.replace("a.rs", "50, 1", "1, 50");
    assert_eq!(project.statuses("facts"), ["changed"; 2]);
}

#[test]
fn a_described_property_counts_for_its_type_where_the_statement_names_it() {
    let project = Project::new(
        "//- a.js\nclass Req {}\nObject.defineProperties(Req.prototype, { ip: { get () { return 1 } } })",
    );
    project.ok(&[
        "ingest",
        "write",
        "facts",
        "--content",
        "Its `ip` is one.[^1] It is a class.[^1]\n\n[^1]: a.js#Req",
    ]);
    project.replace("a.js", "return 1", "return 2");
    assert_eq!(project.statuses("facts"), ["changed", "fresh"]);
}

#[test]
fn a_sign_that_only_looks_like_a_tag_hides_no_words() {
    let project =
        Project::new("//- raw/a.md\n> When a <b holds, the *fast* path is taken\n> every time.");
    project.cite(&["raw/a.md \"the fast path is taken\""]);
    let invented = "Always.[^1]\n\n[^1]: raw/a.md \"When a every time\"";
    assert_has(
        &project.refused(&["ingest", "write", "b", "--content", invented]),
        &["does not hold the words"],
    );
}

#[test]
fn a_local_constant_stays_fresh_through_a_reformat() {
    let project = Project::new("//- a.py\ndef f(w):\n    seen = {'a': 1}\n    if w: fit(w, seen)");
    project.cite(&["a.py#f \"fit(w\""]);
    let typed = "def f(w):\n    seen: dict[str, list[tuple[int, int]]] = {\n        # Why.\n        \"a\": 1,\n    }\n";
    project.write(
        "a.py",
        format!("{typed}    def g():\n        seen = 3\n    if w:\n        fit(w, seen)\n"),
    );
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn a_class_constant_counts_with_what_the_constructor_sets_it_to() {
    let project = Project::new(
        "//- a.py\nclass P:\n    most = 1\n    def __init__(self):\n        self.other = 2\n    def feed(self): return self.most",
    );
    project.cite(&["a.py#P.feed"]);
    project.commit("Base");
    project.replace("a.py", "other = 2", "other = 3");
    assert_eq!(project.statuses("facts"), ["fresh"]);
    project.replace("a.py", "other = 3", "most = 3");
    assert_has(
        &project.task(&["refresh"]).1,
        &["most changed", "+        self.most = 3"],
    );
}

#[test]
fn a_quote_survives_a_rewrapped_tag() {
    let project = Project::new("//- raw/a.md\nSee <a href=\"x\" title=\"y\">the guide</a> first.");
    project.cite(&["raw/a.md \"See the guide first\""]);
    project.replace("raw/a.md", "\"x\" title", "'x'\ntitle");
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn quotes_around_a_key_a_comment_and_a_described_property_mark_nothing() {
    let described = "Object.defineProperties(Req.prototype, {\n  ip: { get () { return 1 } }\n})\n";
    let project = Project::new("");
    project.write(
        "a.js",
        format!(
            "const codes = {{\n  LIMIT: 50\n}}\nfunction f() {{ return codes.LIMIT }}\nclass Req {{}}\n{described}"
        ),
    );
    project.cite(&["a.js#f", "a.js#codes.LIMIT", "a.js#Req.ip", "a.js#Req"]);
    project.replace("a.js", "  LIMIT:", "  \"LIMIT\":");
    project.replace(
        "a.js",
        "(Req.prototype, {",
        "( // Lazy, for speed\n  Req.prototype, {\n  url: { get () {} },",
    );
    assert_eq!(project.statuses("facts"), ["fresh"; 4]);
}
