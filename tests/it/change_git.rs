//! The base of a change: `since`, `lint --since`, and repositories in unusual states.

use std::fs;

use serde_json::json;

use crate::changes::{SHOP, documented_shop, my_changes, shop};
use crate::server::Server;
use crate::support::{Outcome, Project, assert_has, assert_lacks, tokens};

/// On the branch `work`, which changed `add_tax`, while `main` went on to change `place`.
fn branched() -> Project {
    let project = shop();
    project.git(&["branch", "work"]);
    project.replace("shop/orders.py", "due", "owed");
    project.commit("Rename a key");
    project.git(&["checkout", "-q", "work"]);
    project.replace("shop/tax.py", "return taxed", "return 0");
    project.commit("Drop the tax");
    project
}

#[test]
fn since_starts_at_the_merge_base_and_ends_at_the_working_tree() {
    let project = branched();
    project.replace("shop/rates.py", "0.2", "0.3");
    let calls: [&[&str]; 3] = [
        &["query", "my changes", "--since", "main"],
        &["query", "what changed since main?"],
        &["query", "--since", "main"],
    ];
    for call in calls {
        let text = project.ok(call);
        assert_has(
            &text,
            &["the merge base with main", "#add_tax :3-6 (body)", "#RATE"],
        );
        assert_lacks(&text, &["#place"]);
    }
    assert_lacks(&my_changes(&project), &["#add_tax"]);
}

#[test]
fn an_unknown_since_is_refused_with_the_nearest_names() {
    let project = branched();
    for verb in [&["query", "my changes"][..], &["lint"]] {
        let error = project.refused(&[verb, &["--since", "mian"]].concat());
        assert_has(
            &error,
            &["`mian`, which names no commit", "did you mean main"],
        );
        for since in ["HEAD~99", "main..work", "HEAD:shop", "--all", "@{", "\u{1}"] {
            let error = project.refused(&[verb, &[&format!("--since={since}")]].concat());
            assert_has(&error, &["names no commit"]);
        }
    }
}

#[test]
fn without_git_it_is_refused_and_without_a_commit_all_is_new() {
    let project = Project::new(SHOP);
    assert_has(
        &project.refused(&["query", "my changes"]),
        &["no git repository", "git init"],
    );
    assert_lacks(
        &project.ok(&["query", "which tests should I run"]),
        &["Changed"],
    );
    project.git(&["init", "-q"]);
    assert_has(
        &my_changes(&project),
        &[
            "there is no commit yet",
            "- shop/tax.py (new file): #add_tax",
        ],
    );
    assert_has(
        &project.refused(&["lint", "--since", "main"]),
        &["no commit yet"],
    );
}

#[test]
fn a_shallow_clone_answers_against_head_and_says_how_to_go_further() {
    let origin = branched();
    let clone = Project::new("");
    let address = format!("file://{}", origin.root().display());
    clone.git(&[
        "clone",
        "-q",
        "--depth",
        "1",
        "--no-single-branch",
        &address,
        ".",
    ]);
    clone.replace("shop/rates.py", "0.2", "0.3");
    assert_has(
        &my_changes(&clone),
        &["1 definition in 1 file", "Run: pytest"],
    );
    for since in ["main", "HEAD~1"] {
        let error = clone.refused(&["query", "my changes", "--since", since]);
        assert_has(&error, &["shallow clone", "git fetch --unshallow"]);
    }
}

#[test]
fn a_merge_in_progress_is_said_and_its_conflicts_break_nothing() {
    let project = branched();
    project.git(&["checkout", "-q", "main"]);
    project.replace("shop/tax.py", "return taxed", "return 1");
    project.commit("Flatten the tax");
    project.git(&["checkout", "-q", "work"]);
    project.merge_with_conflict("main");

    let text = my_changes(&project);
    assert_has(
        &text,
        &[
            "A merge is in progress",
            "Unresolved conflicts: shop/tax.py",
            "#place",
        ],
    );
    assert_lacks(&text, &["removed", "Left behind"]);
    assert_lacks(
        &project.ok(&["query", "my changes", "--since", "main"]),
        &["#place"],
    );
}

#[test]
fn a_diff_of_5000_files_is_summed_up_within_the_budget() {
    let project = shop();
    let write_all = |value: u32| {
        for number in 0..5_000 {
            let path = format!("parts/p{}/m{number}.py", number % 2);
            project.write(&path, format!("SIZE_{number} = {value}\n"));
        }
    };
    write_all(1);
    project.commit("Add the parts");
    write_all(2);
    let text = my_changes(&project);
    assert_has(
        &text,
        &[
            "Changed: 5000 files",
            "parts/p0/ 2500, parts/p1/ 2500",
            "only a part of it was followed",
        ],
    );
    assert!(tokens(&text) < 3_000, "{text}");
}

#[test]
fn what_git_or_wikic_leaves_out_is_no_change() {
    let project = shop();
    project.write(".wikicignore", "private/\n");
    project.write(".gitignore", "wiki/\n");
    project.write(".gitattributes", "*.py text eol=crlf\n");
    project.write("private/plan.py", "def takeover():\n    pass\n");
    project.write("extras/more.py", "MORE = 1\n");
    project.write("wiki/note.md", "A note.\n");
    project.commit("Set up");
    fs::remove_file(project.path("private/plan.py")).unwrap();
    project.write(
        "shop/tax.py",
        project.read("shop/tax.py").replace('\n', "\r\n"),
    );
    project.git(&["sparse-checkout", "set", "shop", "tests", "wiki"]);
    assert!(!project.path("extras").exists());
    assert_has(&my_changes(&project), &["No change against HEAD"]);
}

#[test]
fn a_clone_inside_the_tree_is_no_change_but_a_file_added_by_force_is() {
    let project = shop();
    project.write(".gitignore", "out/\n");
    project.write(".cursor/rules/tax.mdc", "Round last.\n");
    #[cfg(unix)]
    std::os::unix::fs::symlink("shop/tax.py", project.path("duty.py")).unwrap();
    project.commit("Set up");
    project.write("other/lib.py", "def borrowed():\n    pass\n");
    project.git(&["init", "-q", "other"]);
    assert_has(&my_changes(&project), &["No change against HEAD"]);

    project.write("out/kept.py", "def kept():\n    pass\n");
    project.git(&["add", "-f", "out/kept.py"]);
    assert_has(&my_changes(&project), &["- out/kept.py (new file)"]);
}

#[test]
fn a_root_below_the_top_sees_only_its_own_changes() {
    let project = shop();
    project.replace("shop/tax.py", "return taxed", "return 0");
    project.replace("tests/test_basket.py", "12", "0");
    let arguments = ["--json", "--root", "shop", "query", "my changes"];
    let text = Outcome::of(project.command().args(arguments), "").text;
    assert_has(&text, &["in 1 file", "- tax.py: #add_tax"]);
}

/// `main` has a stale statement and a broken link. `work` makes another of each, and shifts the lines.
fn with_old_and_new_faults() -> Project {
    let project = shop();
    project.save(
        "concepts/tax",
        "Tax is added to a price.[^1] A total sums the prices.[^2]\n\n[^1]: shop/tax.py#add_tax\n[^2]: shop/basket.py#total",
    );
    project.replace(
        "wiki/concepts/tax.md",
        "Tax is added",
        "See [duty](duty.md).\n\nTax is added",
    );
    project.replace("shop/basket.py", "sum(", "max(");
    project.commit("Write of tax");
    project.git(&["checkout", "-q", "-b", "work"]);
    project.replace("shop/tax.py", "return taxed", "return 0");
    project.commit("Drop the tax");
    project.replace(
        "wiki/concepts/tax.md",
        "See [duty]",
        "See [fees](fees.md).\n\nSee [duty]",
    );
    project
}

#[test]
fn lint_since_reports_only_what_the_change_caused() {
    let project = with_old_and_new_faults();
    assert_has(&project.run(&["lint"]).text, &["4 errors"]);
    let outcome = project.run(&["lint", "--since", "main"]);
    assert_eq!(outcome.code, 1);
    assert_has(
        &outcome.text,
        &["2 errors, 0 warnings", "Tax is added", "fees.md"],
    );
    project.commit("Link to fees");
    assert_has(
        &project.ok(&["lint", "--since", "HEAD"]),
        &["0 errors, 0 warnings"],
    );
}

#[test]
fn lint_since_reports_a_dead_name_if_the_change_removed_it_or_wrote_it() {
    let project = documented_shop();
    let lint = || project.ok(&["lint", "--since", "HEAD"]);
    project.replace("shop/tax.py", "def round_price", "def to_cents");
    project.replace("shop/invoice.py", "round_price", "to_cents");
    let text = lint();
    assert_has(
        &text,
        &["0 errors, 2 warnings", "README.md:3: warning doc-drift"],
    );
    assert_lacks(&text, &["apply_coupon", "incomplete"]);

    project.replace("README.md", "# Shop", "# The shop");
    project.write("AGENTS.md", "Prices go through `apply_coupon`.\n");
    let text = lint();
    assert_has(
        &text,
        &["0 errors, 3 warnings", "AGENTS.md:1: warning doc-drift"],
    );
    assert_lacks(&text, &["README.md:5"]);
}

#[test]
fn in_github_actions_lint_since_annotates() {
    let project = with_old_and_new_faults();
    let run = |arguments: &[&str]| {
        let mut command = project.command();
        let output = command
            .env("GITHUB_ACTIONS", "true")
            .args(arguments)
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let text = run(&["lint", "--since", "main"]);
    assert_eq!(
        text.matches("::error file=wiki/concepts/tax.md,line=")
            .count(),
        2,
        "{text}"
    );
    assert_lacks(
        &run(&["lint", "--since", "main", "--format", "text"]),
        &["::error"],
    );
    assert_lacks(&run(&["lint"]), &["::error"]);
}

#[test]
fn a_server_sees_each_change_of_a_file_that_it_does_not_read() {
    let project = shop();
    project.write("logo.png", b"\0one");
    project.commit("Add a logo");
    project.replace("shop/rates.py", "0.2", "0.3");
    let mut server = Server::of(&project);
    let mut ask = || server.ok("query", json!({"question": "my changes"}));
    assert_lacks(&ask(), &["logo.png"]);
    project.write("logo.png", b"\0two");
    assert_has(&ask(), &["logo.png"]);
    assert_has(&ask(), &["logo.png"]);
    project.write("logo.png", b"\0one");
    assert_lacks(&ask(), &["logo.png"]);
}
