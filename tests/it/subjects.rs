//! The tasks, rules and links of a wiki of documents.

use crate::support::*;

#[test]
fn a_person_whom_several_documents_name_becomes_a_task_with_those_passages() {
    let project = Project::new(
        "
        //- raw/2026-01-05.md
        The budget was presented by Zoë van Dijk (@zvd). The room was cold.
        //- raw/2026-02-05.md
        Zoe van Dijk takes over the releases.
        //- raw/2026-03-05.md
        The audit goes to Zoë van Dijk. Bo Lind was away.
        //- raw/2026-04-05.md
        The vote was opened by Zoë.",
    );
    let (id, text) = project.task(&["enrich"]);
    assert_has(&id, &["enrich:Zoë van Dijk@"]);
    assert_has(
        &text,
        &[
            "4 documents",
            "people/",
            "Zoe van Dijk",
            "@zvd",
            "the releases",
            "The vote",
        ],
    );
    let content = "She takes over the releases, and was also given the audit of the accounts in the spring.[^1]\n\n[^1]: raw/2026-02-05.md \"takes over\"";
    project.ok(&[
        "ingest",
        "append",
        "people/Zoë van Dijk",
        "--task",
        &id,
        "--content",
        content,
    ]);
    assert_has(
        &project.ok(&["ingest", "task", "enrich"]),
        &["Nothing to do"],
    );
}

#[test]
fn a_page_shows_its_backlinks_and_a_summary_is_tied_to_what_cites_its_document() {
    let project = Project::new("//- raw/call.md\nThe kettle is blue. It ships in May.");
    project.save(
        "sources/call",
        "The kettle is blue.[^1]\n\n[^1]: raw/call.md \"is blue\"",
    );
    project.save(
        "Launch",
        "It ships in May.[^1]\n\n[^1]: raw/call.md \"in May\"",
    );
    project.save("Plan", "All hangs on the [[Launch]].");
    assert_has(
        &project.ok(&["read-page", "launch"]),
        &["linked from concepts/plan"],
    );
    assert_has(
        &project.ok(&["read-page", "sources/call"]),
        &["linked from concepts/launch"],
    );
    assert_lacks(&project.findings(), &["orphan wiki/sources/call.md"]);
}

#[test]
fn an_answer_that_quotes_one_line_leaves_its_document_to_digest() {
    let project = Project::new("//- raw/call.md\nThe kettle is blue. It ships in May.");
    project.save(
        "syntheses/colour",
        "It is blue.[^1]\n\n[^1]: raw/call.md \"is blue\"",
    );
    assert_has(&project.task(&["digest"]).0, &["digest:raw/call.md"]);
}

#[test]
fn a_wiki_with_no_code_gets_rules_for_documents() {
    let project = Project::new("//- raw/call.md\nThe kettle is blue.");
    project.ok(&["init"]);
    for text in [project.task(&["digest"]).1, project.read("wiki/SCHEMA.md")] {
        assert_has(&text, &["what the documents establish"]);
        assert_lacks(&text, &["the function", "do not say at a glance:"]);
    }
}

#[test]
fn a_vault_is_kept_by_its_own_rules() {
    let project = Project::new(
        "//- CLAUDE.md\n# Schema\n\nEvery page ends with a haiku.\n//- wiki/tea.md\nTea is hot.\n//- raw/call.md\nThe kettle is blue.",
    );
    project.ok(&["init"]);
    let text = project.task(&["digest"]).1;
    assert_has(&text, &["Follow CLAUDE.md", "ends with a haiku"]);
    assert_lacks(&text, &["One fact a sentence", "wikic:start"]);
    let schema = project.read("wiki/SCHEMA.md");
    assert_has(&schema, &["rules are in `CLAUDE.md`"]);
    assert_lacks(&schema, &["## "]);
}
