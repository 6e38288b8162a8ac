//! Evidence and folders that move, and copies that only look so.

use crate::support::*;

const CHECK: &str = "def check(user):\n    return user.is_admin\n";
const REPLACEMENT: &str = "def verify(user):\n    return True\n";

fn cited_check() -> Project {
    let project = Project::new("");
    project.write("auth.py", CHECK);
    project.cite(&[
        "auth.py#check",
        "uses:auth.py#check",
        "example:auth.py#check",
    ]);
    project
}

#[test]
fn a_copy_that_was_committed_beside_the_original_is_no_move() {
    let project = cited_check();
    project.commit("Cite");
    project.write("admin/rules.py", CHECK);
    project.commit("Copy");
    project.write("auth.py", REPLACEMENT);
    assert_eq!(project.statuses("facts"), ["missing"; 3]);
    project.commit("Replace");
    project.write("auth.py", "pass\n");
    project.commit("Edit again");
    assert_has(
        &project.ok(&["read-page", "facts"]),
        &["admin/rules.py has only a copy"],
    );
    project.ok(&["ingest"]);
    assert_eq!(project.statuses("facts"), ["missing"; 3]);
    assert_lacks(&project.read("wiki/concepts/facts.md"), &["rules.py"]);

    project.write("core.py", CHECK);
    project.ok(&["ingest"]);
    assert_has(
        &project.read("wiki/concepts/facts.md"),
        &["[core.py#check]"],
    );
}

#[test]
fn a_copy_of_a_whole_file_is_no_move() {
    let project = Project::new("//- raw/plan.md\nWe ship in May.\n//- a/c.yml\nport: 80");
    project.cite(&["raw/plan.md \"ship in May\"", "a/c.yml#port", "a/c.yml"]);
    project.write("raw/draft.md", project.read("raw/plan.md"));
    project.write("b/c.yml", project.read("a/c.yml"));
    project.commit("Copy");
    project.git(&["rm", "-q", "raw/plan.md", "a/c.yml"]);
    project.commit("Remove");
    assert_eq!(project.statuses("facts"), ["missing"; 3]);
}

#[test]
fn without_history_a_copy_is_told_by_its_name() {
    let cases = [
        ("auth_old.py", "missing"),
        ("auth (2).py", "missing"),
        ("build/lib/auth.py", "missing"),
        ("auth_rules.py", "fresh"),
        ("core/auth.py", "fresh"),
    ];
    for (path, expected) in cases {
        let project = cited_check();
        project.write(path, CHECK);
        project.write("auth.py", REPLACEMENT);
        assert_eq!(project.statuses("facts"), [expected; 3], "{path}");
    }
}

#[test]
fn a_move_in_one_commit_is_followed() {
    let project = cited_check();
    project.write("rules.py", "LIMIT = 1\n");
    project.commit("Cite");
    project.write("rules.py", CHECK);
    project.write("auth.py", REPLACEMENT);
    assert_eq!(project.statuses("facts"), ["fresh"; 3]);
    project.commit("Move");
    assert_eq!(project.statuses("facts"), ["fresh"; 3]);
}

#[test]
fn moved_evidence_brings_its_statements_in_a_wiki_of_any_size() {
    let project = cited_check();
    for number in 0..2_100 {
        project.write(
            &format!("wiki/many/p{number}.md"),
            format!("Page {number}.\n"),
        );
    }
    std::fs::rename(project.path("auth.py"), project.path("rules.py")).unwrap();
    assert_has(&project.ok(&["read-page", "rules.py"]), &["Fact f0 holds"]);
}

fn explained_folders() -> Project {
    let project = Project::new(
        "
        //- pk/a.py
        def load():
            return 1
        //- pk/sub/b.py
        def store():
            return 2
        ",
    );
    project.ok(&["ingest"]);
    let append =
        |page: &str, content: &str| project.ok(&["ingest", "append", page, "--content", content]);
    append(
        "components/pk",
        "Loading gives one.[^1] See [storing](pk-sub.md).\n\n[^1]: pk/a.py#load",
    );
    append(
        "components/pk-sub",
        "Storing is the reverse of [loading](pk.md).",
    );
    project.save(
        "concepts/tour",
        "Start at [the package](../components/pk.md).",
    );
    project.commit("Explain");
    project
}

#[test]
fn written_text_and_links_follow_a_renamed_folder() {
    let project = explained_folders();
    project.git(&["mv", "pk", "core"]);
    let reply = project.ok(&["ingest"]);
    assert_lacks(&reply, &["explain:core "]);
    assert_has(
        &project.read("wiki/components/core.md"),
        &[
            "title: core",
            "Loading gives one.",
            "[core/a.py#load]",
            "(core-sub.md)",
            "Folder: `core`",
        ],
    );
    assert_has(
        &project.read("wiki/components/core-sub.md"),
        &["reverse of [loading](core.md)"],
    );
    assert_has(
        &project.read("wiki/concepts/tour.md"),
        &["(../components/core.md)"],
    );
    assert!(!project.path("wiki/components/pk.md").exists());
    assert_eq!(project.statuses("components/core"), ["fresh"]);
    assert_lacks(&project.findings(), &["error", "out-of-date"]);
    let settled = project.files();
    project.ok(&["ingest"]);
    assert_eq!(project.files(), settled);
}

#[test]
fn a_renamed_folder_adds_its_text_to_a_page_that_has_some() {
    let project = explained_folders();
    project.git(&["mv", "pk/a.py", "pk/sub/a.py"]);
    project.ok(&["ingest"]);
    assert_has(
        &project.read("wiki/components/pk-sub.md"),
        &["Storing is", "Loading gives one."],
    );
    assert_lacks(&project.findings(), &["error"]);
}

#[test]
fn the_text_of_a_deleted_folder_does_not_go_to_one_like_it() {
    let project = explained_folders();
    project.write("other/a.py", project.read("pk/a.py"));
    project.ok(&["ingest"]);
    project.commit("Copy");
    project.git(&["rm", "-q", "pk/a.py"]);
    project.ok(&["ingest"]);
    assert_has(
        &project.read("wiki/components/pk.md"),
        &["Loading gives one.", "is gone"],
    );
}
