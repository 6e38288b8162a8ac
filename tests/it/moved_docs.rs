//! Passages of the docs that moved or changed their markup.

use crate::support::*;

const GUIDE: &str = "# Guide\n\nThe `kettle` boils water in about four minutes on a cold day.\n\n\
                     It switches itself off when the lid has been open for 3 seconds.\n";
const AS_RST: &str = "Guide\n=====\n\nThe ``kettle`` boils water in about four minutes\non a cold day.\n\n\
                      It switches itself off when the lid has been open for 3 seconds.\n";

fn citing(target: &str) -> Project {
    let project = Project::new("");
    project.write("docs/guide.md", GUIDE);
    project.cite(&[target]);
    project.commit("Base");
    project
}

fn move_guide(project: &Project, path: &str, text: &str) {
    project.git(&["rm", "-q", "docs/guide.md"]);
    project.write(path, text);
    project.commit("Move the guide");
}

/// Confirms the next refresh, which must have `shown`, and expects the page to cite `target` then.
#[track_caller]
fn assert_followed(project: &Project, shown: &[&str], target: &str) {
    assert_ne!(project.statuses("facts"), ["fresh"]);
    let (id, text) = project.task(&["refresh"]);
    assert_has(&text, shown);
    project.ok(&["ingest", "confirm", "--task", &id]);
    assert_eq!(project.statuses("facts"), ["fresh"]);
    assert_has(&project.read("wiki/concepts/facts.md"), &[target]);
}

#[test]
fn a_passage_in_new_markup_is_confirmed_at_its_new_place() {
    let project = citing("docs/guide.md#L3-L5");
    move_guide(&project, "docs/guide.rst", AS_RST);
    let shown = ["Moved to docs/guide.rst#L4-L7", "Its words are the same."];
    assert_followed(&project, &shown, "docs/guide.rst#L4-L7");
}

#[test]
fn a_quote_is_followed_to_a_doc_of_another_name() {
    let project = citing("docs/guide.md \"switches itself off\"");
    move_guide(&project, "site/use.md", &GUIDE.replace('3', "9"));
    assert_followed(
        &project,
        &["Moved to site/use.md", "9 seconds"],
        "site/use.md",
    );
}

#[test]
fn an_edited_section_is_followed_down_its_file_or_out_of_it() {
    let other = "# Guide\n\nSee the site.\n\nOr ask us.\n\n";
    let edited = GUIDE.replace('3', "9");

    let project = citing("docs/guide.md#L3-L5");
    project.write("docs/guide.md", format!("{other}{edited}"));
    assert_followed(&project, &["9 seconds"], "docs/guide.md#L9-L11");

    let project = citing("docs/guide.md#L3-L5");
    project.write("docs/guide.md", other);
    project.write("docs/use.md", edited);
    assert_followed(&project, &["9 seconds"], "docs/use.md#L3-L5");
}

#[test]
fn a_copy_or_one_of_two_places_is_no_move() {
    let copied = citing("docs/guide.md#L3-L5");
    copied.write("docs/use.rst", AS_RST);
    copied.commit("Copy the guide");
    move_guide(&copied, "docs/other.md", "Nothing.");

    let doubled = citing("docs/guide.md#L3-L5");
    doubled.write("docs/use.rst", AS_RST);
    move_guide(&doubled, "docs/other.rst", AS_RST);

    for project in [copied, doubled] {
        let (id, text) = project.task(&["refresh"]);
        assert_lacks(&text, &["Moved to"]);
        project.refused(&["ingest", "confirm", "facts", "--task", &id]);
    }
}

#[test]
fn a_new_place_is_cited_only_as_a_task_showed_it() {
    let project = citing("docs/guide.md#L3-L5");
    move_guide(&project, "docs/guide.rst", AS_RST);
    let base = project.revision("facts");
    project.refused(&["ingest", "confirm", "facts", "--base", &base]);
    let (id, _) = project.task(&["refresh"]);
    project.replace("docs/guide.rst", "3 seconds", "30 seconds");
    project.refused(&["ingest", "confirm", "facts", "--task", &id]);
    assert_eq!(project.statuses("facts"), ["missing"]);
}

#[test]
fn a_rewritten_doc_is_named_once_and_not_cited_by_a_confirm() {
    let project = citing("docs/guide.md#L3-L5");
    project.save("more", "Tea needs heat.[^1]\n\n[^1]: docs/guide.md#L3-L5");
    move_guide(&project, "docs/guide.rst", "Plug it in, and wait.\n");
    let (id, text) = project.task(&["refresh"]);
    assert_eq!(
        text.matches("rewritten as docs/guide.rst").count(),
        1,
        "{text}"
    );
    project.refused(&["ingest", "confirm", "facts", "--task", &id]);
}

#[test]
fn a_statements_block_is_compared_with_the_doc_at_its_new_place() {
    let project = Project::new("");
    let markdown = format!("{GUIDE}\n```\nkettle boil\n```\n");
    project.write("docs/guide.md", markdown);
    let page = "Start it so.[^1]\n\n```\nkettle boil\n```\n\n[^1]: docs/guide.md#L3-L9";
    project.save("facts", page);
    project.commit("Base");
    let rst = format!("{AS_RST}\n.. code-block:: console\n\n    $ kettle boil\n");
    move_guide(&project, "docs/guide.rst", &rst);
    let shown = ["Its words are the same.", "Each line of its block is still"];
    assert_has(&project.task(&["refresh"]).1, &shown);
}

#[test]
fn only_the_start_of_what_is_gone_is_shown() {
    let project = Project::new("");
    let steps: String = (1..=40).map(|it| format!("Take step {it}.\n")).collect();
    project.write("docs/guide.md", steps);
    project.cite(&["docs/guide.md#L1-L40"]);
    project.commit("Base");
    move_guide(&project, "docs/other.md", "Nothing.");
    let (_, text) = project.task(&["refresh"]);
    assert_has(&text, &["Take step 1.", "25 more lines"]);
}
