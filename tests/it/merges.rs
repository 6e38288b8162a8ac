//! Two branches keep one wiki, and git merges them.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::*;

const STYLES: [&str; 2] = ["merge", "diff3"];
const PARAGRAPHS: u64 = 4;
const PAGE: &str = "concepts/steps";
const PAGE_PATH: &str = "wiki/concepts/steps.md";

/// A page with one paragraph for each of four functions, all of which have changed since.
fn stale_page() -> Project {
    let functions = |value: u64| -> String {
        (0..PARAGRAPHS)
            .map(|n| format!("def f{n}():\n    return {}\n", value + n))
            .collect()
    };
    let project = Project::new("");
    project.write("pkg/a.py", functions(10));
    let paragraphs: String = (0..PARAGRAPHS)
        .map(|n| format!("Step s{n} gives a number.[^{n}]\n\n[^{n}]: pkg/a.py#f{n}\n\n"))
        .collect();
    project.save(PAGE, &format!("```\nsample\n```\n\n{paragraphs}"));
    project.write("pkg/a.py", functions(20));
    project.commit("Start");
    project
}

/// Does some work on each of two branches, and stays on `main`.
fn diverge(project: &Project, mut work: impl FnMut(&str)) {
    project.git(&["branch", "other"]);
    for branch in ["other", "main"] {
        project.git(&["checkout", "-q", branch]);
        work(branch);
        project.commit("Work");
    }
}

/// Starts from `main` as it was committed. The merge may conflict, and is not committed.
fn merge(project: &Project, style: &str) {
    project.git(&["reset", "-q", "--hard"]);
    project.git(&["clean", "-qfd"]);
    let mut git = project.isolated("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
    git.args(["-c", &format!("merge.conflictStyle={style}")]);
    let output = git
        .args(["merge", "--no-commit", "--no-ff", "other"])
        .output()
        .unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
}

fn pages(project: &Project) -> BTreeMap<String, String> {
    let files = project.files().into_iter();
    let pages = files.filter(|(path, _)| path.starts_with("wiki/") && path.ends_with(".md"));
    pages
        .map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()))
        .collect()
}

fn is_marker(line: &str) -> bool {
    ["<<<<<<<", "|||||||", "=======", ">>>>>>>"]
        .iter()
        .any(|it| line.starts_with(it))
}

fn is_unclean(text: &str) -> bool {
    text.lines().any(is_marker)
        || text.matches("<!-- wikic:compiled").count() > 1
        || text.matches("<!-- wikic:end").count() > 1
}

/// As an editor's "accept both" does.
fn keep_both_sides(project: &Project) {
    for (path, text) in pages(project) {
        let mut kept = String::new();
        let mut is_base = false;
        for line in text.lines() {
            if is_marker(line) {
                is_base = line.starts_with('|');
            } else if !is_base {
                kept += &format!("{line}\n");
            }
        }
        if text.lines().any(is_marker) {
            project.write(&path, kept);
        }
    }
}

fn add_file(project: &Project, folder: &str, name: &str) {
    project.write(
        &format!("{folder}/{name}.py"),
        format!("def {name}():\n    return '{name}'\n"),
    );
    project.ok(&["ingest"]);
}

fn append(project: &Project, page: &str, words: &str, target: &str) {
    let content = format!("{words}[^1]\n\n[^1]: {target}");
    project.ok(&["ingest", "append", page, "--content", &content]);
}

fn confirm(project: &Project, paragraph: u64) {
    let (base, old) = (project.revision(PAGE), format!("Step s{paragraph}"));
    project.ok(&["ingest", "confirm", PAGE, "--base", &base, "--old", &old]);
}

fn reword(project: &Project, paragraph: u64, word: &str) {
    let (base, old) = (project.revision(PAGE), format!("Step s{paragraph} gives"));
    let new = format!("{old} {word}");
    project.ok(&[
        "ingest",
        "edit",
        PAGE,
        "--base",
        &base,
        "--old",
        &old,
        "--content",
        &new,
    ]);
}

#[test]
fn a_page_that_both_sides_made_and_one_wrote_on_comes_out_clean() {
    for writer in ["main", "other"] {
        let project = stale_page();
        diverge(&project, |branch| {
            add_file(&project, "new", branch);
            if branch == writer {
                append(
                    &project,
                    "components/new",
                    "It names itself.",
                    &format!("new/{branch}.py#{branch}"),
                );
            }
        });
        for style in STYLES {
            merge(&project, style);
            project.ok(&["ingest"]);
            let page = project.read("wiki/components/new.md");
            assert!(!is_unclean(&page), "{style}:\n{page}");
            assert_has(&page, &["It names itself.", "`main.py`", "`other.py`"]);
            assert_eq!(page.matches("title:").count(), 1, "{page}");
            assert_eq!(project.statuses("components/new"), ["fresh"]);
        }
    }
}

#[test]
fn a_conflict_in_written_text_stays_an_error_and_marks_no_statement() {
    let project = stale_page();
    diverge(&project, |branch| {
        add_file(&project, "new", branch);
        let target = format!("new/{branch}.py#{branch}");
        append(
            &project,
            "components/new",
            &format!("It is {branch}."),
            &target,
        );
    });
    for style in STYLES {
        merge(&project, style);
        project.ok(&["ingest"]);
        let page = project.read("wiki/components/new.md");
        assert_has(
            &page,
            &[
                "<<<<<<< HEAD",
                "It is main.",
                "It is other.",
                ">>>>>>> other",
            ],
        );
        assert_eq!(page.matches("<!-- wikic:compiled").count(), 1, "{page}");
        assert_has(
            &project.findings(),
            &["error conflict-marker wiki/components/new.md"],
        );
        assert_eq!(project.statuses("components/new"), ["fresh"; 2]);
    }
}

#[test]
fn the_end_of_a_block_that_was_kept_twice_is_removed() {
    let project = stale_page();
    let path = "wiki/components/pkg.md";
    let page = project.read(path);
    let tail = "## `b.py`\n- Defines: `b`\n<!-- wikic:end -->\n";
    project.write(path, format!("{page}\nOurs.\n{tail}\nTheirs.\n"));
    assert_has(&project.findings(), &["error conflict-marker"]);
    project.ok(&["ingest"]);
    assert_eq!(project.read(path), format!("{page}\nOurs.\n\nTheirs.\n"));
}

#[test]
fn refreshes_of_neighbouring_statements_merge_with_no_false_mark() {
    let project = stale_page();
    diverge(&project, |branch| match branch {
        "main" => confirm(&project, 1),
        _ => reword(&project, 2, "still"),
    });
    let expected = ["changed", "fresh", "fresh", "changed"];
    for style in STYLES {
        for is_resolved_by_hand in [false, true] {
            merge(&project, style);
            assert!(is_unclean(&project.read(PAGE_PATH)));
            if is_resolved_by_hand {
                keep_both_sides(&project);
                assert_eq!(project.statuses(PAGE), expected);
            }
            project.ok(&["ingest"]);
            let page = project.read(PAGE_PATH);
            assert_eq!(project.statuses(PAGE), expected, "{page}");
            assert!(!is_unclean(&page), "{page}");
            assert_eq!(page.matches("<!-- wikic:1").count(), 4, "{page}");
        }
    }
}

#[test]
fn a_statement_does_not_take_the_fresh_record_of_other_words() {
    let project = stale_page();
    let before = project.read(PAGE_PATH);
    reword(&project, 0, "now");
    let after = project.read(PAGE_PATH);
    let fresh = after.lines().find(|line| line.starts_with("[^")).unwrap();
    project.write(
        PAGE_PATH,
        before.replacen("\n[^", &format!("\n{fresh}\n[^"), 1),
    );
    project.ok(&["ingest"]);
    assert_eq!(project.read(PAGE_PATH), before);
    assert_eq!(project.statuses(PAGE), ["changed"; 4]);
}

#[test]
fn lint_reports_a_lone_marker_but_neither_an_example_nor_a_heading() {
    let project = Project::new("");
    let cases = [
        ("One.\n<<<<<<< HEAD\nTwo.\n", true),
        ("One.\n=======\nTwo.\n", true),
        ("One.\n\n>>>>>>> other\n", true),
        ("One.\n||||||| base\n", true),
        ("Heading\n=======\n\nText.\n", false),
        (
            "~~~\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n~~~\n",
            false,
        ),
    ];
    for (text, is_reported) in cases {
        project.write("wiki/a.md", text);
        assert_eq!(
            project.findings().contains("error conflict-marker"),
            is_reported,
            "{text}"
        );
    }
}

#[test]
fn lint_reports_a_conflict_that_a_merge_put_into_a_block_of_code() {
    let project = stale_page();
    diverge(&project, |branch| {
        project.replace(PAGE_PATH, "sample", branch)
    });
    merge(&project, "merge");
    assert_has(&project.findings(), &["error conflict-marker"]);
    project.commit("Merge");
    assert_has(&project.findings(), &["error conflict-marker"]);
}

/// SplitMix64, so that a seed means the same everywhere.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ (mixed >> 31)) % limit
    }
}

/// What both branches did, and so what their merge must have.
#[derive(Default)]
struct Work {
    words: Vec<String>,
    refreshed: BTreeSet<(String, u64)>,
}

impl Work {
    fn step(&mut self, project: &Project, random: &mut Random, branch: &str, number: u64) {
        let name = format!("{branch}{number}");
        let word = format!("word{name}");
        let sentence = format!("It is known as {word}.");
        let paragraph = random.below(PARAGRAPHS);
        let is_stale = !self.refreshed.contains(&(branch.to_owned(), paragraph));
        match random.below(9) {
            0 => return add_file(project, "new", &name),
            1 => return add_file(project, "pkg", &name),
            2 if is_stale => {
                self.refreshed.insert((branch.to_owned(), paragraph));
                return confirm(project, paragraph);
            }
            2 | 3 => {
                self.refreshed.insert((branch.to_owned(), paragraph));
                reword(project, paragraph, &word);
            }
            4 => append(project, PAGE, &sentence, "pkg/a.py#f0"),
            5 => append(project, "components/pkg", &sentence, "pkg/a.py#f1"),
            6 => project.replace(PAGE_PATH, "sample", &format!("sample {word}")),
            7 => {
                add_file(project, "new", &name);
                let path = "wiki/components/new.md";
                project.write(path, format!("{}\n{sentence}\n", project.read(path)));
            }
            _ => {
                add_file(project, "new", &name);
                append(
                    project,
                    "components/new",
                    &sentence,
                    &format!("new/{name}.py#{name}"),
                );
            }
        }
        self.words.push(word);
    }

    /// No word is lost, and lint has an error for just the pages that are not clean. Returns whether all are.
    #[track_caller]
    fn check(&self, project: &Project, case: &str) -> bool {
        let mut pages = pages(project);
        let findings = project.findings();
        for (path, text) in &pages {
            let is_reported = findings.contains(&format!("error conflict-marker {path}:"));
            assert_eq!(is_unclean(text), is_reported, "{case}: {path}\n{text}");
        }
        pages.retain(|path, _| !path.ends_with("index.md"));
        for word in &self.words {
            assert!(
                pages.values().any(|text| text.contains(word)),
                "{case}: {word} is lost"
            );
        }
        !findings.contains("conflict-marker")
    }

    /// Just the statements that neither side refreshed are stale.
    #[track_caller]
    fn check_marks(&self, project: &Project, case: &str) {
        let shown = project.ok(&["read-page", PAGE]);
        for paragraph in 0..PARAGRAPHS {
            let is_refreshed = self.refreshed.iter().any(|&(_, it)| it == paragraph);
            let mut versions = shown
                .lines()
                .filter(|line| line.contains(&format!("Step s{paragraph}")));
            // Keeping both sides may also keep a statement as it was before the refresh.
            let has_fresh = versions.any(|line| !line.contains('{'));
            assert_eq!(has_fresh, is_refreshed, "{case}: s{paragraph}\n{shown}");
        }
    }
}

/// `MERGE_SEEDS=200 cargo test random_merges -- --nocapture` runs more of them.
#[test]
fn random_merges_lose_no_word_and_leave_no_marker_that_lint_passes() {
    let seeds = std::env::var("MERGE_SEEDS").map_or(6, |count| count.parse::<u64>().unwrap());
    let (mut conflicting, mut left_to_a_person) = (0, 0);
    for seed in 0..seeds {
        let mut random = Random(seed);
        let mut work = Work::default();
        let project = stale_page();
        diverge(&project, |branch| {
            for number in 0..=random.below(3) {
                work.step(&project, &mut random, branch, number);
            }
        });
        for style in STYLES {
            let case = format!("seed {seed}, {style}");
            merge(&project, style);
            conflicting += u32::from(pages(&project).values().any(|text| is_unclean(text)));
            // Some people resolve the conflicts first.
            if random.below(4) == 0 {
                keep_both_sides(&project);
            }
            project.ok(&["ingest"]);
            if !work.check(&project, &case) {
                left_to_a_person += 1;
                keep_both_sides(&project);
                project.ok(&["ingest"]);
                assert!(
                    work.check(&project, &case),
                    "{case}: {:#?}",
                    pages(&project)
                );
            }
            work.check_marks(&project, &case);
        }
    }
    println!(
        "{} merges, {conflicting} in conflict, {left_to_a_person} still so after sync",
        seeds * 2
    );
}
