use crate::support::*;

#[test]
fn each_fault_is_found_where_it_is() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#close"]);
    project.replace("src/http.py", "flush", "drop");
    project.write(
        "wiki/a.md",
        "---\ntype: concept\n---\n[x](none.md)\n[y](concepts/facts.md#nope) `[z](code.md)`\nUnmarked.[^9]\n",
    );
    project.write(
        "wiki/b.md",
        "---\ntitle: a: b\n---\nA searchable zebra.\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n",
    );
    project.write("wiki/c.md", "Many words follow. ".repeat(2_000));
    project.write(
        "wiki/SCHEMA.md",
        project.read("wiki/SCHEMA.md") + &"- rule\n".repeat(200),
    );
    let expected = [
        "error stale-citation wiki/concepts/facts.md:6",
        "error broken-link wiki/a.md:4",
        "error broken-anchor wiki/a.md:5",
        "undefined-footnote wiki/a.md:6",
        "warning schema wiki/a.md",
        "error invalid-frontmatter wiki/b.md:2",
        "error conflict-marker wiki/b.md:6",
        "oversized-page wiki/c.md",
        "missing-type wiki/c.md",
        "uncited-section wiki/c.md",
        "orphan wiki/c.md",
        "missing-description wiki/c.md",
        "thin-page wiki/a.md",
        "long-schema",
        "out-of-date wiki/index.md",
    ];
    assert_has(&project.findings(), &expected);
    assert_eq!(
        (
            project.findings().matches("broken-link").count(),
            project.run(&["lint"]).code
        ),
        (1, 1)
    );
    assert_eq!(project.hits(&["zebra"]), ["wiki/b.md"]);
    let invalid = project.read("wiki/b.md");
    project.run(&["lint", "--fix"]);
    assert_eq!(project.read("wiki/b.md"), invalid);
    assert_has(
        &project.run(&["lint", "--format", "github"]).text,
        &["::error file=wiki/a.md,line=4,title=wikic broken-link::"],
    );
    project.write("wikic.toml", "[lint]\ndisable = [\"broken-link\"]");
    assert_lacks(
        &project.findings(),
        &["broken-link", "missing-type", "out-of-date"],
    );
    assert_has(
        &project.refused(&["lint", "--rule", "nope"]),
        &["stale-citation"],
    );
}

#[test]
fn sync_mends_conflicts_in_what_it_generated_and_fix_mends_sure_links() {
    let project = Project::new(HTTP);
    project.save("Retries", "Thrice.");
    let before = project.files();
    project.replace(
        "wiki/components/src.md",
        "- Uses: `limits.py`\n",
        "<<<<<<< HEAD\n- Uses: `a.py`\n=======\n- Uses: `b.py`\n>>>>>>> other\n",
    );
    assert_has(&project.findings(), &["error conflict-marker"]);
    project.ok(&["ingest"]);
    assert_eq!(project.files(), before);
    project.write("wiki/a.md", "See [that](old/retries.md).\n");
    project.ok(&["lint", "--fix"]);
    assert_has(
        &project.read("wiki/a.md"),
        &["[that](concepts/retries.md)", "type: concept"],
    );
}

#[test]
fn the_schemas_required_fields_are_asked_for_and_checked() {
    let project = Project::new("//- raw/a.md\nAna joined.");
    project.ok(&["init"]);
    project.replace(
        "wiki/SCHEMA.md",
        "{folder: people, required: [type]}",
        "{folder: staff, required: [role]}",
    );
    assert_has(&project.task(&[]).1, &["staff/ (frontmatter needs role)"]);
    assert_has(
        &project.refused(&["ingest", "write", "staff/ana", "--content", "Hi."]),
        &["requires role"],
    );
    project.save("Ana", "---\ntype: person\nrole: cook\n---\nHi.");
    assert!(project.path("wiki/staff/ana.md").exists());
}

#[test]
fn a_source_folders_own_findings_do_not_hide_the_stale_statements_about_it() {
    let project = Project::new("//- raw/k.md\nWe ship in May.\n//- raw/bad.pdf\n%PDF-broken");
    project.cite(&["raw/k.md \"in May\""]);
    project.replace("raw/k.md", "May", "June");
    let outcome = project.run(&["lint", "raw"]);
    assert_has(&outcome.text, &["stale-citation", "raw/bad.pdf"]);
    assert_eq!(outcome.code, 1);
}

#[test]
fn a_link_excuses_only_a_short_sentence_from_citing() {
    let project = Project::new(HTTP);
    project.write("wiki/backups.md", "# Backups\n");
    for (repeats, is_reported) in [(3, false), (6, true)] {
        let claims = "it deletes every older backup nightly, ".repeat(repeats);
        project.write(
            "wiki/jobs.md",
            format!(
                "# Jobs\n\nIt fetches.[^1]\n\n## Cleaning\n\nThen {claims}as [[backups]] says.\n\n\
                 [^1]: src/http.py#fetch\n"
            ),
        );
        let text = project.run(&["lint"]).text;
        assert_eq!(text.contains("uncited-section"), is_reported, "{text}");
    }
}

#[test]
fn several_paths_give_one_report() {
    let project = Project::new(HTTP);
    for page in ["one", "two", "three"] {
        project.save(
            &format!("concepts/{page}"),
            &format!("Page {page} is here.[^1]\n\n[^1]: src/limits.py#MAX_TRIES"),
        );
    }
    project.replace("src/limits.py", "3", "5");
    let (one, two) = ("wiki/concepts/one.md", "wiki/concepts/two.md");
    let outcome = project.run(&["lint", one, two, one]);
    assert_eq!(outcome.code, 1);
    assert_has(&outcome.text, &["2 errors", "Page one", "Page two"]);
}
