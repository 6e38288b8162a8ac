//! What sets and clears a mark when a page is written, by a tool or by hand.

use crate::support::*;

#[test]
fn only_a_writer_who_saw_the_change_clears_the_mark() {
    let project = Project::new(HTTP);
    project.save(
        "concepts/facts",
        &format!("One holds.[^1] Two holds.[^1] Three holds.[^1]\n\n[^1]: {FETCH}"),
    );
    let old_base = project.revision("facts");
    project.replace("src/limits.py", "3", "5");
    project.refused(&["ingest", "confirm", "facts"]);
    project.refused(&["ingest", "confirm", "facts", "--base", &old_base]);
    project.ok(&[
        "ingest",
        "edit",
        "facts",
        "--old",
        "Two holds",
        "--content",
        "Two is so",
    ]);
    project.ok(&[
        "ingest",
        "write",
        "facts",
        "--base",
        &project.revision("facts"),
        "--content",
        &format!("One holds.[^a] Two is so.[^b] Three holds.[^a]\n\n[^a]: src/http.py#fetch\n[^b]: {FETCH}"),
    ]);
    project.ok(&[
        "ingest",
        "write",
        "concepts/copy",
        "--force",
        "--content",
        &format!("One holds.[^1]\n\n[^1]: {FETCH}"),
    ]);
    project.replace("wiki/concepts/facts.md", "Three holds", "Three is so");
    project.ok(&["ingest"]);
    assert_eq!(
        [project.statuses("facts"), project.statuses("copy")].concat(),
        ["changed"; 4]
    );
    assert_has(
        &project.ok(&[
            "ingest",
            "confirm",
            "facts",
            "--old",
            "One holds",
            "--base",
            &project.revision("facts"),
        ]),
        &["Cleared the mark of \"One holds.\""],
    );
    assert_eq!(project.statuses("facts"), ["fresh", "changed", "changed"]);
    project.ok(&[
        "ingest",
        "edit",
        "facts",
        "--old",
        "Two is so",
        "--content",
        "Two is five",
        "--base",
        &project.revision("facts"),
    ]);
    assert_eq!(project.statuses("facts"), ["fresh", "fresh", "changed"]);
    assert_has(
        &project.ok(&["read-page", "src/http.py"]),
        &["{STALE: MAX_TRIES changed} Three is so."],
    );
    assert_has(&project.ok(&["read-index"]), &["concepts/facts (1 STALE)"]);
}

#[test]
fn a_typed_footnote_is_recorded_only_against_what_its_writer_saw() {
    let project = Project::new(HTTP);
    project.ok(&["init"]);
    let typed = format!("---\ntype: concept\n---\nIt retries.[^1]\n\n[^1]: {FETCH}\n");
    project.write("wiki/committed.md", &typed);
    project.commit("Type a page");
    project.write("wiki/older.md", &typed);
    project.run(&["read-index"]);
    project.replace("src/limits.py", "3", "5");
    project.run(&["read-index"]);
    project.write("wiki/newer.md", &typed);
    project.ok(&["ingest"]);
    project.ok(&["ingest"]);
    assert_eq!(
        ["committed", "older", "newer"].map(|page| project.statuses(page).concat()),
        ["changed", "unchecked", "fresh"]
    );
}

#[test]
fn evidence_travels_with_its_statement_through_a_merge() {
    let project = Project::new(HTTP);
    project.write("lib/a.py", "def old_a(): 1\n");
    project.write("tools/z.py", "def old_z(): 1\n");
    project.save(
        "concepts/facts",
        &format!("## A\n\nIt tries thrice.[^1]\n\n[^1]: {FETCH}\n\n## B\n\nIntro.\n\n## C\n\nEnd."),
    );
    project.commit("Base");
    project.git(&["checkout", "-qb", "other"]);
    project.ok(&[
        "ingest",
        "append",
        "facts#B",
        "--content",
        &format!("Three is the cap.[^1]\n\n[^1]: {FETCH}"),
    ]);
    project.save("concepts/apples", "Apples ripen slowly.");
    project.write("lib/a.py", "def a(): 1\n");
    project.ok(&["ingest"]);
    project.commit("Add");
    project.git(&["checkout", "-q", "main"]);
    project.replace("src/limits.py", "3", "5");
    project.ok(&[
        "ingest",
        "edit",
        "facts",
        "--old",
        "thrice",
        "--content",
        "five times",
        "--base",
        &project.revision("facts"),
    ]);
    project.save("concepts/zebras", "Pears fall early.");
    project.write("tools/z.py", "def z(): 1\n");
    project.ok(&["ingest"]);
    project.commit("Refresh");
    project.git(&["merge", "-q", "other", "-m", "Merge"]);
    assert_eq!(project.statuses("facts"), ["fresh", "changed"]);
    assert_has(
        &(project.read("wiki/concepts/index.md") + &project.read("wiki/log.md")),
        &[
            "(apples.md)",
            "(zebras.md)",
            "`concepts/zebras`",
            "`concepts/apples`",
        ],
    );
    assert_lacks(&project.findings(), &["out-of-date", "conflict"]);
}

#[test]
fn no_blind_step_clears_a_mark() {
    let project = Project::new(HTTP);
    let page = format!("It tries thrice.[^1]\n\n[^1]: {FETCH}");
    project.save("concepts/facts", &page);
    project.ok(&[
        "ingest",
        "write",
        "concepts/twin",
        "--force",
        "--content",
        &page,
    ]);
    project.replace("src/limits.py", "3", "5");
    assert_lacks(
        &project.ok(&["ingest", "append", "facts", "--content", "Other."]),
        &["Revision"],
    );
    let marked = project
        .read("wiki/concepts/facts.md")
        .lines()
        .find(|it| it.starts_with("It tries"))
        .unwrap()
        .to_owned();
    project.refused(&[
        "ingest",
        "edit",
        "facts",
        "--old",
        &marked,
        "--content",
        "It tries thrice!",
    ]);
    project.write("wiki/pasted.md", &page);
    project.ok(&["ingest"]);
    assert_eq!(project.statuses("pasted"), ["changed"]);
    project.ok(&[
        "ingest",
        "edit",
        "pasted",
        "--old",
        "It tries thrice.",
        "--content",
        "It tries 3 times.[^n]\n\n[^n]: src/http.py",
    ]);
    assert_eq!(project.statuses("pasted"), ["changed"]);
    project.ok(&[
        "ingest",
        "edit",
        "twin",
        "--old",
        "thrice",
        "--content",
        "five times",
        "--base",
        &project.revision("twin"),
    ]);
    project.ok(&["ingest", "merge", "facts", "twin"]);
    assert_eq!(project.statuses("twin"), ["fresh", "changed"]);
}

#[test]
fn the_mark_stays_with_the_present_when_an_edit_adds_history() {
    let edits = [
        (
            "It tries thrice.",
            "It tries often. Previously, it was once.",
        ),
        ("thrice", "often. Previously, it was once"),
    ];
    for (old, new) in edits {
        let project = Project::new(HTTP);
        project.save(
            "concepts/facts",
            &format!("It tries thrice.[^1] Other.\n\n[^1]: {FETCH}"),
        );
        project.ok(&["ingest", "edit", "facts", "--old", old, "--content", new]);
        project.replace("src/limits.py", "3", "5");
        let page = project.ok(&["read-page", "facts"]);
        assert_has(
            &page,
            &[
                "{STALE: MAX_TRIES changed} It tries often.[^",
                "] Previously, it was once. Other.",
            ],
        );
    }
}

#[test]
fn an_edit_that_brings_a_footnote_drops_the_old_one() {
    let project = Project::new(HTTP);
    project.cite(&["src/limits.py \"MAX_TRIES = 3\""]);
    project.replace("src/limits.py", "3", "5");
    let content =
        "It is five.[^1] Previously, it was three.\n\n[^1]: src/limits.py \"MAX_TRIES = 5\"";
    project.ok(&[
        "ingest",
        "edit",
        "facts",
        "--old",
        "Fact f0 holds.",
        "--content",
        content,
        "--task",
        &project.task(&[]).0,
    ]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn an_edit_of_a_few_words_with_a_new_footnote_drops_the_mark_whose_evidence_is_gone() {
    let project = Project::new(HTTP);
    project.save(
        "concepts/facts",
        "It tries thrice at most.[^1]\n\n[^1]: src/limits.py \"MAX_TRIES = 3\"",
    );
    project.replace("src/limits.py", "3", "5");
    let content = "five times[^1]\n\n[^1]: src/limits.py \"MAX_TRIES = 5\"";
    project.ok(&[
        "ingest",
        "edit",
        "facts",
        "--old",
        "thrice",
        "--content",
        content,
        "--task",
        &project.task(&[]).0,
    ]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn a_blind_rewrite_keeps_each_mark_with_the_statement_that_it_belongs_to() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#close", "src/http.py#ready"]);
    project.replace("src/http.py", "flush", "drop");
    project.replace("src/http.py", "\"http\"", "\"ftp\"");
    let content = "Fact f1 holds.[^a]\n\n[^a]: src/limits.py";
    let answer = project.ok(&[
        "ingest",
        "edit",
        "facts",
        "--old",
        "Fact f1 holds.",
        "--content",
        content,
    ]);
    assert_has(&answer, &["\"Fact f1 holds.\" stays STALE"]);
    assert_eq!(project.statuses("facts"), ["changed"; 2]);
}

#[test]
fn a_note_does_not_take_the_place_of_evidence_that_is_gone() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#close"]);
    project.replace("src/http.py", "def close(client):\n    client.flush()", "");
    let (id, content) = (project.task(&[]).0, "stands[^n]\n\n[^n]: see the handbook");
    project.refused(&[
        "ingest",
        "edit",
        "facts",
        "--old",
        "holds",
        "--content",
        content,
        "--task",
        &id,
    ]);
}

#[test]
fn a_name_that_starts_with_a_stop_keeps_its_space() {
    let project = Project::new(HTTP);
    project.save(
        "Files",
        "It closes a .wasm file [^1].\n\n[^1]: src/http.py#close",
    );
    assert_has(&project.ok(&["query", "wasm"]), &["a .wasm file."]);
    assert_eq!(project.statuses("files"), ["fresh"]);
}

#[test]
fn a_typed_footnote_on_a_restored_page_is_recorded_as_of_its_first_commit() {
    let project = Project::new("//- a.py\ndef f(): return 1");
    project.ok(&["init"]);
    project.commit("Base");
    let page = "---\ntype: concept\n---\nF gives one.[^1]\n\n[^1]: a.py#f\n";
    project.write("wiki/concepts/facts.md", page);
    project.commit("Write");
    project.git(&["rm", "wiki/concepts/facts.md"]);
    project.replace("a.py", "1", "2");
    project.commit("Delete");
    project.write("wiki/concepts/facts.md", page);
    project.commit("Restore");
    project.ok(&["ingest"]);
    assert_eq!(project.statuses("facts"), ["changed"]);
}

#[test]
fn a_typed_footnote_is_recorded_with_what_the_constructor_set_then() {
    let project = Project::new(
        "//- a.py\nclass P:\n    most = 1\n    def __init__(self):\n        self.most = 5\n    def feed(self): return self.most",
    );
    project.ok(&["init"]);
    project.write(
        "wiki/concepts/facts.md",
        "---\ntype: concept\n---\nIt gives five.[^1]\n\n[^1]: a.py#P.feed\n",
    );
    project.commit("Write");
    project.replace("a.py", "5", "6");
    project.commit("Raise");
    project.ok(&["ingest"]);
    assert_eq!(project.statuses("facts"), ["changed"]);
    project.replace("a.py", "6", "5");
    assert_eq!(project.statuses("facts"), ["fresh"]);
}

#[test]
fn a_constructors_local_counts_only_if_it_can_reach_the_field() {
    let project = Project::new(
        "//- b.py\nclass P:\n    def __init__(self, given):\n        limit = 5\n        print(limit)\n        self.limit = given\n    def get(self):\n        return self.limit",
    );
    let code = |body: &str| {
        format!(
            "pub struct W {{ limit: u32 }}\nimpl W {{\n    fn server() -> Self {{\n{body}\n}}\n    fn with(limit: u32) -> Self {{ Self {{ limit }} }}\n    fn get(&self) -> u32 {{ self.limit }}\n}}\n"
        )
    };
    project.write("fed.rs", code("let limit = 5;\nSelf::with(limit)"));
    project.write(
        "idle.rs",
        code("let limit = 5;\nlog(limit);\nSelf::with(read())"),
    );
    project.cite(&["fed.rs#W.get", "idle.rs#W.get", "b.py#P.get"]);
    project.write("fed.rs", code("Self::with(6)"));
    project.write("idle.rs", code("Self::with(read())"));
    project.replace("b.py", "5", "6");
    assert_eq!(project.statuses("facts"), ["changed", "fresh", "fresh"]);
    assert_has(&project.ok(&["read-page", "facts"]), &["W.limit changed"]);
}

#[test]
fn a_removed_statement_is_not_reported_as_cleared() {
    let project = Project::new("//- a.py\ndef f(): 1");
    project.save(
        "facts",
        "Apples ripen early.[^1] Pears fall.[^1]\n\n[^1]: a.py#f",
    );
    project.replace("a.py", "1", "2");
    let (base, content) = (
        project.revision("facts"),
        "Apples ripen late.[^1]\n\n[^1]: a.py#f",
    );
    let answer = project.ok(&[
        "ingest",
        "write",
        "facts",
        "--base",
        &base,
        "--content",
        content,
    ]);
    assert_has(
        &answer,
        &[
            "Cleared the mark of \"Apples",
            "Removed the stale statement \"Pears",
        ],
    );
    assert_lacks(&answer, &["mark of \"Pears"]);
}
