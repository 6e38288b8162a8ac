use crate::support::*;

#[test]
fn init_saves_a_wiki_that_a_second_sync_and_a_second_clone_agree_with() {
    let (project, clone) = (Project::new(HTTP), Project::new(HTTP));
    project.ok(&["init"]);
    clone.ok(&["ingest"]);
    assert_eq!(project.files(), clone.files());
    assert_has(&project.ok(&["ingest", "sync"]), &["Nothing changed"]);
    assert_has(
        &project.read("wiki/architecture.md"),
        &["Fetches pages politely.", "`pytest`"],
    );
    assert_has(
        &project.read("wiki/components/src.md"),
        &[
            "type: component",
            "## `http.py`",
            "Talks to servers.",
            "`Client`, `close`",
            "Uses: `limits.py`",
        ],
    );
    assert_has(
        &project.read("wiki/index.md"),
        &[
            "okf_version",
            "[Architecture](architecture.md)",
            "(components/index.md)",
        ],
    );
    assert!(
        project.read("wiki/SCHEMA.md").lines().count() < 200
            && project.read("CLAUDE.md").lines().count() <= 8
    );
    assert_eq!(project.findings(), "");
}

#[test]
fn only_pages_whose_facts_changed_are_rewritten() {
    let project = Project::new(&format!("{HTTP}\n    //- lib/a.py\n    def a(): pass"));
    project.ok(&["init"]);
    project.replace(
        "src/http.py",
        "client.flush()",
        "print(1)\n\n    client.flush()",
    );
    assert_has(&project.ok(&["ingest"]), &["Nothing changed"]);
    let before = project.files();
    project.write("lib/a.py", "def b(): pass\n");
    assert_has(
        &project.findings(),
        &["warning out-of-date wiki/components/lib.md"],
    );
    assert_has(
        &project.ok(&["ingest", "--dry-run"]),
        &["wiki/components/lib.md"],
    );
    assert_eq!(
        project.files()["wiki/components/lib.md"],
        before["wiki/components/lib.md"]
    );
    assert_lacks(
        &project.run(&["ingest"]).json["changed"].to_string(),
        &["src.md", "log.md"],
    );
    assert!(
        !project
            .read("wiki/architecture.md")
            .split("wikic:end")
            .nth(1)
            .unwrap()
            .contains(char::is_alphabetic)
    );
}

#[test]
fn folders_with_reserved_or_like_names_get_pages_of_their_own() {
    let project = Project::new(
        "//- index/a.py\ndef a(): 1\n//- log/b.py\ndef b(): 1\n//- x/Util/c.py\ndef c(): 1\n//- x-util/d.py\ndef d(): 1\n//- x/util/e.py\ndef e(): 1",
    );
    project.ok(&["init"]);
    let folders = project
        .files()
        .keys()
        .filter(|path| path.ends_with(".py"))
        .map(|path| path.rsplit_once('/').unwrap().0.to_owned())
        .collect::<std::collections::BTreeSet<_>>();
    let pages = project
        .files()
        .keys()
        .filter(|path| path.starts_with("wiki/components/"))
        .map(|path| path.to_lowercase())
        .collect::<std::collections::BTreeSet<_>>();
    assert_eq!(pages.len(), folders.len() + 1, "{pages:?}");
    assert_has(
        &project.read("wiki/components/index.md"),
        &["[index](index-page.md)", "[log](log-page.md)"],
    );
    assert_has(&project.ok(&["ingest"]), &["Nothing changed"]);
}

#[test]
fn the_pointer_keeps_every_other_byte() {
    let project = Project::new(HTTP);
    let own = "# Mine\r\n```\r\n<!-- wikic:start -->\r\n<!-- wikic:end -->\r\n```\r\n";
    project.write("AGENTS.md", own);
    #[cfg(unix)]
    std::os::unix::fs::symlink("AGENTS.md", project.path("CLAUDE.md")).unwrap();
    project.ok(&["init"]);
    project.ok(&["init"]);
    let text = project.read("AGENTS.md");
    assert!(
        text.starts_with(own)
            && text.matches("wikic:start").count() == 2
            && !text.replace("\r\n", "").contains('\n'),
        "{text:?}"
    );
    assert_eq!(project.path("CLAUDE.md").is_symlink(), cfg!(unix));
}

#[test]
fn markers_and_markup_in_sources_stay_text() {
    let project = Project::new(
        "//- src/a.py\n\"\"\"Ends <!-- wikic:end --> with [a](b) and \"q\" | [[c]].\"\"\"\ndef a(): 1",
    );
    project.save(
        "components/src",
        "Quoted:\n\n```\n<!-- wikic:compiled -->\n<!-- wikic:end -->\n```\n",
    );
    let before = project.read("wiki/components/src.md");
    project.replace("src/a.py", "def a", "def renamed");
    project.ok(&["ingest"]);
    assert_eq!(
        project.read("wiki/components/src.md"),
        before.replace("`a`", "`renamed`")
    );
    assert_lacks(&project.findings(), &["error"]);
}

#[test]
fn a_folder_named_like_a_link_is_no_link() {
    let project = Project::new(
        "//- app/[[...slug]]/page.tsx\nexport function Page() {}\n//- lib/a.ts\nexport function a() {}",
    );
    project.ok(&["init"]);
    assert_has(
        &project.read("wiki/components/app-slug.md"),
        &["[[...slug]]"],
    );
    assert_lacks(&project.findings(), &["error"]);
}

#[test]
fn typed_text_survives_sync_a_renamed_folder_and_a_deleted_one() {
    let project = Project::new("//- app/a.py\ndef a(): 1\n//- lib/b.py\ndef b(): 1");
    project.ok(&["init"]);
    project.replace(
        "wiki/components/app.md",
        "## `a.py`",
        "- Never deploy on Fridays\n## `a.py`",
    );
    project.write(
        "wiki/components/app.md",
        project.read("wiki/components/app.md") + "\nNor on Mondays.\n",
    );
    let survives_on = |page: &str| {
        project.ok(&["ingest"]);
        assert_has(
            project.read(page).split("wikic:end").nth(1).unwrap(),
            &["Never deploy on Fridays", "Nor on Mondays."],
        );
    };
    survives_on("wiki/components/app.md");
    std::fs::rename(project.path("app"), project.path("web")).unwrap();
    survives_on("wiki/components/web.md");
    std::fs::remove_dir_all(project.path("web")).unwrap();
    survives_on("wiki/components/web.md");
    assert!(!project.path("wiki/components/app.md").exists());
}

#[test]
fn a_wiki_that_cannot_be_used_is_refused_with_the_remedy() {
    assert_has(
        &Project::new("//- wiki/views.py\ndef a(): 1").refused(&["init"]),
        &["holds program code", "--wiki"],
    );
    assert_has(
        &Project::new("//- wiki/SCHEMA.md\n---\nwikic_format: 2\n---").refused(&["ingest"]),
        &["upgrade wikic"],
    );
    assert_has(
        &Project::new("//- wikic.toml\nwikki = 1").refused(&["read-index"]),
        &["wikki"],
    );
}

#[test]
fn a_diagram_is_drawn_only_where_one_component_uses_another() {
    let project = Project::new(HTTP);
    project.write("report/print.py", "def show():\n    pass\n");
    project.ok(&["init"]);
    assert_lacks(&project.read("wiki/architecture.md"), &["mermaid"]);

    project.write("report/print.py", "from src.http import close\n\nclose()\n");
    project.ok(&["ingest"]);
    assert_has(
        &project.read("wiki/architecture.md"),
        &["```mermaid", " --> "],
    );
}

#[test]
fn a_description_is_not_cut_at_a_title_or_an_initial() {
    let project = Project::new(HTTP);
    project.save(
        "concepts/zoo",
        "# Zoo\n\nAsk Dr. J. Wu about lions. She knows.",
    );
    let index = project.read("wiki/concepts/index.md");
    assert_has(&index, &["Ask Dr. J. Wu about lions."]);
    assert_lacks(&index, &["She knows"]);
}
