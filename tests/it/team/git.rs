//! Commits, a remote, and what a conflict or a killed server leaves.

use super::*;

const LAUNCH: &str = "wiki/concepts/launch.md";
const SYNC: [&str; 2] = ["--sync-every", "1"];

/// A person's checkout, and a clone of its remote for a server.
struct Pair {
    person: Project,
    clone: Project,
    remote: String,
}

impl Pair {
    fn new() -> Self {
        let person = Project::new(HTTP);
        person.save(
            "concepts/launch",
            "The launch is in May.\n\n- The venue is Oslo.",
        );
        person.save("concepts/old", "Otters once came.");
        person.commit("Start");
        let remote = person
            .outside()
            .join("remote.git")
            .to_str()
            .unwrap()
            .to_owned();
        person.git(&["init", "-q", "--bare", "-b", "main", &remote]);
        person.git(&["remote", "add", "origin", &remote]);
        person.git(&["push", "-q", "-u", "origin", "main"]);
        let clone = Project::new("");
        clone.git(&["clone", "-q", &remote, "."]);
        Self {
            person,
            clone,
            remote,
        }
    }

    fn push(&self) {
        self.person.commit("Edit");
        self.person.git(&["push", "-q"]);
    }

    /// Until the person, by pulling, has just what the server has.
    fn wait_until_same(&self) {
        wait_until("both have the same commit", || {
            self.person.git(&["pull", "-q", "--ff-only"]);
            self.person.git(&["rev-parse", "HEAD"]) == self.clone.git(&["rev-parse", "HEAD"])
        });
        assert!(self.person.files() == self.clone.files());
    }
}

#[test]
fn each_change_is_a_commit_of_its_author_and_of_nothing_else() {
    let project = Project::new(HTTP);
    project.ok(&["init"]);
    project.commit("Start");
    project.write("src/limits.py", "MAX_TRIES = 9\n");
    project.git(&["add", "src"]);
    let server = Server::start(&project, &["--commit"]);
    server.ingest(&server.writer, append("concepts/a*", "Apples ripen."));
    server.ingest(&server.approver, json!({"action": "undo"}));
    let log = project.git(&["log", "-2", "--format=%an <%ae>: %s", "--name-only"]);
    assert_has(
        &log,
        &[
            "Ana Lopez <Ana.Lopez@wikic.invalid>: Undid",
            "Bo <Bo@wikic.invalid>: Wrote concepts/a",
        ],
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "M  src/limits.py");
}

#[test]
fn a_conflict_loses_neither_side_and_becomes_a_finding() {
    let pair = Pair::new();
    let server = Server::start(&pair.clone, &["--commit"]);
    for change in [
        json!({"action": "edit", "page": "launch", "old": "in May", "content": "in June"}),
        append("launch", "- Doors open at nine."),
        append("old", "Seals came too."),
        json!({"title": "Kickoff", "content": "The server's minutes."}),
    ] {
        server.ingest(&server.writer, change);
    }
    drop(server);
    pair.person.replace(LAUNCH, "in May", "in July");
    pair.person.ok(&[
        "ingest",
        "append",
        "launch",
        "--content",
        "- Tickets cost nothing.",
    ]);
    pair.person.ok(&["ingest", "delete", "old"]);
    pair.person
        .write("raw/kickoff.md", "The person's minutes.\n");
    pair.push();

    let server = Server::start(&pair.clone, &SYNC);
    pair.wait_until_same();
    let page = pair.person.read(LAUNCH);
    assert_has(
        &page,
        &[
            "in June",
            "in July",
            "- Doors open at nine.\n- Tickets cost nothing.\n",
        ],
    );
    assert_has(
        &pair.person.read("wiki/concepts/old.md"),
        &["Seals came too.", "was deleted"],
    );
    assert_has(
        &server.ask("minutes"),
        &["server's minutes", "person's minutes"],
    );
    assert_has(
        &pair.person.findings(),
        &[
            &format!("conflict-marker {LAUNCH}"),
            "conflict-marker wiki/concepts/old.md",
            "conflicted-copy raw/kickoff (conflicted copy",
        ],
    );

    // A colleague without a checkout settles it.
    let base = pair.clone.revision("launch");
    server.ingest(&server.writer, json!({"action": "write", "page": "launch", "base": base, "content": "The launch is in July."}));
    assert_lacks(
        &pair.clone.findings(),
        &[&format!("conflict-marker {LAUNCH}")],
    );
}

#[cfg(unix)]
#[test]
fn a_remote_that_is_down_delays_only_the_push_and_a_clean_stop_pushes() {
    let pair = Pair::new();
    let away = format!("{}.away", pair.remote);
    std::fs::rename(&pair.remote, &away).unwrap();
    let mut server = Server::start(&pair.clone, &["--sync-every", "3600"]);
    let status = || server.send_as(&server.approver, "GET /status", "").body;
    wait_until("the status names the failure", || {
        status().contains("git fetch: ")
    });
    assert_lacks(
        &server.ingest(&server.writer, append("launch", "Walruses attend.")),
        &["Note:"],
    );
    assert_eq!(server.send("GET /healthz", &[], b"").status, 200);

    std::fs::rename(&away, &pair.remote).unwrap();
    let id = server.process.id().to_string();
    pair.clone
        .isolated("sh")
        .args(["-c", "kill $0", &id])
        .status()
        .unwrap();
    assert!(server.process.wait().unwrap().success());
    pair.person.git(&["pull", "-q"]);
    assert_has(&pair.person.read(LAUNCH), &["Walruses attend."]);
}

#[test]
fn a_pull_that_was_killed_half_way_is_finished_before_anything_is_served() {
    let pair = Pair::new();
    pair.person.replace(LAUNCH, "in May", "in July");
    pair.push();
    pair.clone.git(&["fetch", "-q"]);
    let target = pair.clone.git(&["rev-parse", "origin/main"]);
    for (file, text) in [
        (".git/wikic-turn", "1"),
        (".git/wikic-moving-to", &target),
        (".git/index.lock", ""),
        (LAUNCH, "---\nty"),
    ] {
        pair.clone.write(file, text);
    }
    let server = Server::start(&pair.clone, &["--commit"]);
    assert_has(&server.read("launch"), &["in July"]);
    assert_eq!(pair.clone.git(&["rev-parse", "HEAD"]), target);
    assert_eq!(pair.clone.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_mount_follows_its_branch_but_never_over_an_edit() {
    let api = Pair::new();
    let handbook = Project::new("//- README.md\n# Handbook");
    handbook.commit("Start");
    let mount = format!("api={}", api.clone.root().display());
    let server = Server::start(&handbook, &[&SYNC[..], &["--mount", &mount]].concat());
    server.ingest(
        &server.writer,
        append(
            "concepts/tries",
            &format!("It tries thrice.[^1]\n\n[^1]: @api/{FETCH}"),
        ),
    );

    api.clone.write("src/limits.py", "MAX_TRIES = 3  # mine\n");
    api.person.replace("src/limits.py", "3", "5");
    api.push();
    let status = || server.send_as(&server.approver, "GET /status", "").body;
    wait_until("the edit is in the way", || {
        status().contains("\"@api\":\"a file that is not committed")
    });
    assert_has(&api.clone.read("src/limits.py"), &["mine"]);
    api.clone.write("src/limits.py", "MAX_TRIES = 3\n");
    wait_until("the statement is stale", || {
        server.read("tries").contains("{STALE: ")
    });
}

#[test]
fn a_key_that_lies_among_the_documents_is_not_committed() {
    let project = Project::new(HTTP);
    project.ok(&["init"]);
    project.commit("Start");
    for path in ["raw/plan.md", "raw/id_rsa", "raw/.ssh/config", "wiki/.env"] {
        project.write(path, "Walruses.\n");
    }
    let _server = Server::start(&project, &["--commit"]);
    let committed = project.git(&["ls-files"]);
    assert_has(&committed, &["raw/plan.md"]);
    assert_lacks(&committed, &["id_rsa", ".ssh", ".env"]);
}

#[test]
fn a_checkout_that_only_lies_above_a_mount_is_not_pulled() {
    let (home, api) = (Pair::new(), Pair::new());
    home.clone.write("notes/plan.md", "# Plan\n");
    for pair in [&home, &api] {
        pair.person.replace("src/limits.py", "3", "5");
        pair.push();
    }
    let handbook = Project::new("//- README.md\n# Handbook");
    handbook.commit("Start");
    // Mounts are followed one after another, so the second shows that the first had its turn.
    let untracked = format!("a={}", home.clone.path("notes").display());
    let tracked = format!("b={}", api.clone.path("src").display());
    let mounts = ["--mount", &untracked, "--mount", &tracked];
    let _server = Server::start(&handbook, &[&SYNC[..], &mounts[..]].concat());
    wait_until("the tracked folder follows", || {
        let limits = std::fs::read_to_string(api.clone.path("src/limits.py"));
        limits.is_ok_and(|text| text.contains('5'))
    });
    assert_lacks(&home.clone.read("src/limits.py"), &["5"]);
}

#[test]
fn a_write_does_not_wait_for_a_document_that_is_being_fetched() {
    let project = Project::new(HTTP);
    project.commit("Start");
    let flags = ["--commit", "--allow", "urls"];
    let server = Server::start_with(&project, &flags, &[("WIKIC_ALLOW_PRIVATE_URLS", "1")]);
    let site = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    site.set_nonblocking(true).unwrap();
    let add = json!({"source": format!("http://{}/plan.txt", site.local_addr().unwrap())});
    std::thread::scope(|scope| {
        let adding = scope.spawn(|| server.ingest(&server.writer, add));
        let mut stream = loop {
            assert!(!adding.is_finished(), "nothing was fetched");
            match site.accept() {
                Ok((stream, _)) => break stream,
                Err(_) => std::thread::sleep(Duration::from_millis(20)),
            }
        };
        stream.set_nonblocking(false).unwrap();
        let mut lines = BufReader::new(&stream).lines();
        lines.find(|line| line.as_ref().unwrap().is_empty());
        server.ingest(&server.writer, append("people/cy", "Cy sells."));
        let reply = b"HTTP/1.1 200 OK\r\nContent-Length: 12\r\n\r\nOtters swim.";
        stream.write_all(reply).unwrap();
    });
    assert_has(&project.git(&["ls-files"]), &["raw/plan", "people/cy.md"]);
}
