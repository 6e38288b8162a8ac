//! Changes that wait for an approver.

use super::*;

fn with_drafts() -> (Project, Server) {
    let project = Project::new(HTTP);
    project.save(
        "concepts/launch",
        "The launch is in May.\n\n- The venue is Oslo.",
    );
    let server = Server::start(&project, &["--drafts"]);
    (project, server)
}

impl Server {
    /// The draft's reference.
    #[track_caller]
    fn draft(&self, arguments: Value) -> String {
        let answer = self.ingest(&self.writer, arguments);
        between(&answer, "Saved as a DRAFT, ", ": ").to_owned()
    }

    #[track_caller]
    fn accept(&self, draft: &str) -> Result<String, String> {
        let base = between(&self.read(draft), "base=\"", "\"").to_owned();
        self.call(
            &self.approver,
            "ingest",
            json!({"action": "accept", "page": draft, "base": base}),
        )
    }
}

fn edit(old: &str, new: &str) -> Value {
    json!({"action": "edit", "page": "concepts/launch", "old": old, "content": new})
}

#[test]
fn a_draft_is_marked_wherever_it_is_served_and_accepted_with_its_evidence_in_sight() {
    let (project, server) = with_drafts();
    let page = project.read("wiki/concepts/launch.md");
    let addition = append(
        "concepts/launch",
        &format!("A walrus is retried thrice.[^1]\n\n[^1]: {FETCH}"),
    );
    let draft = server.draft(addition.clone());
    assert_eq!(server.draft(addition), draft);
    assert_eq!(project.read("wiki/concepts/launch.md"), page);

    let index = server
        .call(&server.reader, "read_index", json!({}))
        .unwrap();
    assert_has(&index, &["waiting for approval: 1 draft"]);
    assert_has(&server.read("drafts"), &[&draft, "by Bo"]);
    assert_has(
        &server.read("concepts/launch"),
        &["not yet part of this page", "a DRAFT by Bo", &draft],
    );
    for answer in [
        server.ask("is a walrus retried?"),
        server.ask("\"walrus is retried\""),
    ] {
        let lines = Vec::from_iter(answer.lines().filter(|line| line.contains("thrice")));
        assert!(
            lines.len() == 1 && lines[0].contains("DRAFT by Bo"),
            "{answer}"
        );
    }
    assert_lacks(
        &(server.read(FETCH) + &server.read("log")),
        &["walrus", "[by Bo"],
    );
    let review = server.read(&draft);
    assert_has(
        &review,
        &[
            "{DRAFT: ",
            "+A walrus is retried thrice.",
            "for attempt in range(MAX_TRIES)",
        ],
    );

    let base = between(&review, "base=\"", "\"");
    let accept = |base: &str| {
        server.call(
            &server.approver,
            "ingest",
            json!({"action": "accept", "page": draft, "base": base}),
        )
    };
    assert_has(&accept("").unwrap_err(), &["in sight"]);
    project.replace("src/limits.py", "3", "5");
    assert_has(&accept(base).unwrap_err(), &["evidence may have changed"]);
    assert_has(&server.read(&draft), &["{STALE: "]);
    // Accepting is no confirming: the statement rests on what its writer saw.
    server.accept(&draft).unwrap();
    assert_eq!(project.statuses("concepts/launch"), ["changed"]);
    assert_has(&server.read("concepts/launch"), &["written in part by Bo}"]);
    assert_has(
        &project.read("wiki/log.md"),
        &[&format!("- Accepted `{draft}`"), "[by Ana Lopez]"],
    );
    assert_has(&server.ask("what did Bo write?"), &["- Bo, ", "walrus"]);
    assert!(!project.path("wiki/.wikic-drafts").exists());
}

#[test]
fn drafts_of_one_page_join_unless_they_change_the_same_words() {
    let (project, server) = with_drafts();
    let remember = |fact: &str| json!({"action": "remember", "content": fact, "cite": [FETCH]});
    let drafts = [
        append("concepts/launch", "- Tickets cost nothing."),
        append("concepts/launch", "- Doors open at nine."),
        remember("Walruses are fetched slowly."),
        remember("Only three attempts happen per address."),
        edit("in May", "in June"),
    ]
    .map(|change| server.draft(change));
    let rival = server.draft(edit("in May", "in July"));
    for draft in &drafts {
        server.accept(draft).unwrap();
    }
    assert_has(
        &project.read("wiki/concepts/launch.md"),
        &["in June", "Tickets cost", "Doors open"],
    );
    let statements = server.read(FETCH);
    assert_has(&statements, &["Walruses are", "Only three"]);
    assert_lacks(&statements, &["STALE", "unchecked"]);
    assert_lacks(&project.findings(), &["error"]);

    assert_has(
        &server.read(&rival),
        &["cannot be accepted", "changed in the same place"],
    );
    project.ok(&["ingest", "reject", &rival, "--content", "June stands"]);
    assert_has(&project.read("wiki/log.md"), &["- Rejected", "June stands"]);
    assert_has(
        &project.refused(&["read-page", &rival]),
        &["may have been decided"],
    );
}

#[test]
fn every_kind_of_change_by_a_writer_waits_and_an_approvers_does_not() {
    let (project, server) = with_drafts();
    let wiki = || {
        let mut files = project.files();
        files.retain(|path, _| !path.contains(".wikic-drafts"));
        files
    };
    for (change, path, exists) in [
        (
            json!({"title": "Kickoff", "content": "We met."}),
            "raw/kickoff.md",
            true,
        ),
        (
            json!({"changes": [append("people/cy", "Cy sells."), {"action": "sync"}]}),
            "wiki/people/cy.md",
            true,
        ),
        (
            json!({"action": "move", "page": "concepts/launch", "to": "concepts/start"}),
            "wiki/concepts/launch.md",
            false,
        ),
        (
            json!({"action": "delete", "page": "concepts/start"}),
            "wiki/concepts/start.md",
            false,
        ),
    ] {
        let before = wiki();
        let draft = server.draft(change);
        assert!(before == wiki(), "{path}");
        let base = project.revision(&draft);
        project.ok(&["ingest", "accept", &draft, "--base", &base]);
        assert_eq!(project.path(path).exists(), exists, "{path}");
    }
    assert_has(&project.read("wiki/people/index.md"), &["cy.md"]);
    assert_lacks(&server.ingest(&server.writer, json!({})), &["DRAFT"]);
    server.ingest(&server.approver, append("people/cy", "Cy also buys."));
    assert_has(&project.read("wiki/people/cy.md"), &["also buys"]);
}

#[test]
fn an_approver_decides_in_the_browser() {
    let (_project, server) = with_drafts();
    let draft = server.draft(edit("in May", "in <b>June</b>"));
    let cookie = server.sign_in(&server.approver);
    let launch = || {
        server
            .send_as(&server.reader, "GET /page?name=launch", "")
            .body
    };
    assert_has(
        &launch(),
        &[
            "Not yet part of this page: <a href=\"/drafts?name=",
            "a DRAFT by Bo",
        ],
    );
    assert_lacks(&launch(), &["June"]);
    let address = format!("GET /drafts?name={draft}");
    let page = server.send(&address, &[("Cookie", &cookie)], b"").body;
    assert_has(
        &page,
        &[
            "<del>-The launch is in May.</del>",
            "<ins>+The launch is in &lt;b&gt;June",
        ],
    );
    assert_lacks(
        &server.send_as(&server.writer, &address, "").body,
        &["value=\"accept\""],
    );

    let base = between(&page, "name=\"base\" value=\"", "\"");
    let form = format!("decision=accept&name={draft}&base={base}");
    let post = |origin: &str| {
        server.send(
            "POST /drafts",
            &[("Cookie", &cookie), ("Origin", origin)],
            form.as_bytes(),
        )
    };
    assert_eq!(post("https://evil.example").status, 403);
    let own = format!("http://{}", server.address);
    assert_has(&post(&own).body, &["Accepted draft:", "Nothing waits."]);
    assert_has(&launch(), &["June", "written in part by Bo"]);
    assert_eq!(post(&own).status, 409);
}

#[test]
fn a_sync_tools_conflicted_copy_is_a_finding_and_no_second_page() {
    let project = Project::new(HTTP);
    project.save("concepts/launch", "The launch is in May.");
    let page = project.read("wiki/concepts/launch.md");
    let copy = "wiki/concepts/launch (Ana's conflicted copy 2026-05-01).md";
    let other = "wiki/concepts/launch.sync-conflict-20260501-101500-ABCD123.md";
    project.write(
        copy,
        format!("{page}\nWalruses attend.\n").replace('\n', "\r\n"),
    );
    project.write(other, &page);
    project.write(
        "wiki/concepts/launch.md",
        format!("{page}\nOtters attend.\n"),
    );

    project.ok(&["ingest"]);
    assert_lacks(&project.read("wiki/concepts/index.md"), &["conflict"]);
    assert_has(
        &project.findings(),
        &[&format!("error conflicted-copy {copy}"), other],
    );
    assert_has(
        &project.ok(&["read-page", "launch"]),
        &["not yet part of this page", copy],
    );
    assert_has(&project.ok(&["read-page", copy]), &["+Walruses attend."]);

    project.ok(&["ingest", "accept", copy, "--base", &project.revision(copy)]);
    project.ok(&["ingest", "reject", other]);
    assert_has(
        &project.read("wiki/concepts/launch.md"),
        &["May.\n\nOtters attend.\n\nWalruses attend.\n"],
    );
    assert_lacks(&project.findings(), &["conflicted-copy"]);
}

#[test]
fn a_review_shows_a_mounts_evidence_and_nothing_that_was_compiled() {
    let (project, api) = (Project::new(HTTP), Project::new(HTTP));
    project.ok(&["init"]);
    project.write("src/walrus.py", "def dive():\n    pass\n");
    let mount = format!("api={}", api.root().display());
    let server = Server::start(&project, &["--drafts", "--mount", &mount]);
    let content = "Closing flushes.[^1]\n\n[^1]: @api/src/http.py#close";
    let draft = server.draft(append("components/src", content));
    let review = server.read(&draft);
    assert_has(&review, &["+Closing flushes.", "client.flush()"]);
    assert_lacks(&review, &["walrus"]);

    project.write("src/otter.py", "def swim():\n    pass\n");
    project.ok(&["ingest"]);
    server.accept(&draft).unwrap();
    assert_has(
        &project.read("wiki/components/src.md"),
        &["Closing flushes.", "otter.py"],
    );
}

#[test]
fn a_drafts_pages_cite_the_documents_that_it_brings_or_moves() {
    let (project, server) = with_drafts();
    let add = json!({"action": "add", "title": "Budget", "content": "The budget is forty coins."});
    let cited = "It costs forty.[^1]\n\n[^1]: raw/budget.md \"budget is forty coins\"";
    let draft = server.draft(json!({"changes": [add, append("concepts/launch", cited)]}));
    let review = server.read(&draft);
    assert_has(&review, &["at raw/budget.md:"]);
    assert_lacks(&review, &["STALE"]);
    server.accept(&draft).unwrap();

    let draft = server.draft(json!({"action": "move", "page": "raw/budget.md", "to": "cost"}));
    server.accept(&draft).unwrap();
    let page = project.read("wiki/concepts/launch.md");
    assert_has(&page, &["raw/cost.md"]);
    assert_lacks(&page, &["raw/budget.md"]);
    assert!(!project.path("raw/budget.md").exists());
    assert_eq!(project.statuses("concepts/launch"), ["fresh"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_not_served_is_not_moved_removed_or_replaced() {
    let (project, server) = with_drafts();
    project.write("raw/id_rsa", "walrus\n");
    project.write(".env", "NAME=walrus\n");
    project.write("raw/diary.md", "walrus\n");
    project.write(".wikicignore", "diary.md\n");
    std::os::unix::fs::symlink("../.env", project.path("raw/notes.md")).unwrap();
    let replace = |title: &str| json!({"title": title, "content": "New.", "force": true});
    for change in [
        json!({"action": "move", "page": "raw/id_rsa", "to": "key.txt"}),
        json!({"action": "delete", "page": "raw/id_rsa"}),
        json!({"action": "delete", "page": "raw/notes.md"}),
        replace("Notes"),
        replace("Diary"),
    ] {
        for token in [&server.writer, &server.approver] {
            let refusal = server.call(token, "ingest", change.clone()).unwrap_err();
            assert_has(&refusal, &["wikic does not read raw/"]);
        }
    }
}

#[test]
fn drafts_of_a_page_whose_evidence_has_moved_join() {
    let (project, server) = with_drafts();
    let cited = |words: &str, target: &str| format!("{words}[^1]\n\n[^1]: {target}");
    project.write("src/old.py", "def dive(depth):\n    return depth * 2 + 1\n");
    project.save("concepts/sea", &cited("Seals dive.", "src/old.py#dive"));
    std::fs::rename(project.path("src/old.py"), project.path("src/new.py")).unwrap();
    let drafts = ["Otters swim.", "Walruses rest."]
        .map(|words| server.draft(append("concepts/sea", &cited(words, FETCH))));
    for draft in &drafts {
        server.accept(draft).unwrap();
    }
    assert_has(
        &project.read("wiki/concepts/sea.md"),
        &["src/new.py#dive", "Otters swim", "Walruses rest"],
    );
    assert_eq!(project.statuses("concepts/sea"), ["fresh"; 3]);
}

#[test]
fn a_drafted_move_takes_its_canvas_along_and_breaks_no_newer_link() {
    let (project, server) = with_drafts();
    let card = r#"{"nodes": [{"file": "concepts/launch.md"}]}"#;
    project.write("wiki/map.canvas", card);
    let moving = json!({"action": "move", "page": "concepts/launch", "to": "concepts/start"});
    let deleting = json!({"action": "delete", "page": "concepts/launch", "force": true});
    let drafts = [moving, deleting].map(|change| server.draft(change));
    let link = "Cy runs [it](../concepts/launch.md).";
    server.ingest(&server.approver, append("people/cy", link));
    for draft in &drafts {
        let obstacle = ["cannot be accepted", "linked from wiki/people/cy.md:"];
        assert_has(&server.read(draft), &obstacle);
        let base = project.revision(draft);
        let refusal = project.refused(&["ingest", "accept", draft, "--base", &base]);
        assert_has(&refusal, &obstacle[1..]);
    }
    server.ingest(&server.approver, json!({"action": "undo"}));
    server.accept(&drafts[0]).unwrap();
    assert_has(&project.read("wiki/map.canvas"), &["concepts/start.md"]);
}

#[test]
fn a_drafted_page_is_named_to_its_reader_outlasts_undo_and_stays_its_writers() {
    let (_project, server) = with_drafts();
    let draft = server.draft(append("people/cy", "Cy sells walruses."));
    let refusal = |token: &str, tool: &str, arguments: Value| {
        server.call(token, tool, arguments).unwrap_err()
    };
    let miss = refusal(&server.writer, "read_page", json!({"page": "people/cy"}));
    assert_has(&miss, &["waits for approval", &draft]);
    let undo = refusal(&server.approver, "ingest", json!({"action": "undo"}));
    assert_has(&undo, &["`reject`", &draft]);
    let note = refusal(
        &server.reader,
        "ingest",
        json!({"content": "So.", "cite": [FETCH]}),
    );
    assert_has(&note, &["ingest needs the role writer"]);

    let base = between(&server.read(&draft), "base=\"", "\"").to_owned();
    let accept = json!({"action": "accept", "page": draft, "base": base});
    let changes = [accept, append("people/di", "Di buys otters.")];
    server.ingest(&server.approver, json!({"changes": changes}));
    assert_has(&server.ask("what did Bo write?"), &["- Bo, ", "walruses"]);
    let hers = server.ask("what did Ana Lopez write?");
    assert_has(&hers, &["otters"]);
    assert_lacks(&hers, &["walruses"]);
}
