//! Who may do what. The tables are those of the manual.

use std::collections::BTreeSet;

use super::*;

const ROLES: [&str; 4] = ["anyone", "reader", "writer", "approver"];

/// Each name in code in the table that starts with `header`, with the rank of its row's role in `ROLES`.
fn table(header: &str) -> Vec<(&'static str, usize)> {
    let lines = MANUAL.lines().skip_while(|line| !line.starts_with(header));
    let mut rows = Vec::new();
    for line in lines.skip(2).take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        let least = ROLES.iter().position(|role| *role == cells[2]).unwrap();
        rows.extend(
            cells[1]
                .split('`')
                .skip(1)
                .step_by(2)
                .map(|name| (name, least)),
        );
    }
    rows
}

/// Each with the rank of its role.
fn callers(project: &Project, server: &Server) -> [(String, usize); 6] {
    let removed = token(project, "Eve", "approver");
    assert_eq!(server.send_as(&removed, "GET /status", "").status, 200);
    project.ok(&["token", "remove", "eve"]);
    [
        (String::new(), 0),
        (removed, 0),
        (format!("wikic_{}", "0".repeat(64)), 0),
        (server.reader.clone(), 1),
        (server.writer.clone(), 2),
        (server.approver.clone(), 3),
    ]
}

#[test]
fn each_tool_and_action_takes_the_role_that_the_manual_says() {
    let project = Project::new(HTTP);
    let server = Server::start(&project, &[]);
    let rows = table("| Tool or action");

    let list = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).to_string();
    let list: Value =
        serde_json::from_str(&server.send_as(&server.reader, "POST /mcp", &list).body).unwrap();
    let mut offered = BTreeSet::new();
    let mut actions = Vec::new();
    for tool in list["result"]["tools"].as_array().unwrap() {
        match tool["inputSchema"]["properties"]["action"]["enum"].as_array() {
            Some(names) => actions.extend(names.iter().filter_map(Value::as_str)),
            None => offered.extend(tool["name"].as_str()),
        }
    }
    offered.extend(&actions);
    assert_eq!(offered, rows.iter().map(|(name, _)| *name).collect());

    let before = project.files();
    for (token, rank) in callers(&project, &server) {
        for &(name, least) in &rows {
            let mut calls = vec![(name, json!({}), least)];
            if actions.contains(&name) {
                let batch = json!({"changes": [{"action": name}], "dry_run": true});
                let alone = json!({"action": name, "dry_run": rank >= least});
                calls = vec![("ingest", alone, least), ("ingest", batch, least)];
            }
            for (tool, arguments, least) in calls {
                if rank == 0 {
                    let reply = server.send_as(&token, "POST /mcp", &tool_call(tool, arguments));
                    assert_eq!(reply.status, 401, "{name}");
                    continue;
                }
                let error = server
                    .call(&token, tool, arguments)
                    .err()
                    .unwrap_or_default();
                assert_eq!(
                    error.starts_with("not allowed"),
                    rank < least,
                    "{name}, {rank}: {error}"
                );
                assert_lacks(&error, &["no role may"]);
            }
        }
    }
    assert!(before == project.files());
}

#[test]
fn each_route_takes_the_role_that_the_manual_says_and_no_other_is_served() {
    let project = Project::new(HTTP);
    let server = Server::start(&project, &[]);
    let rows = table("| Route");
    assert!(rows.len() > 10);
    for (token, rank) in callers(&project, &server) {
        for &(route, least) in &rows {
            let body = match route {
                "POST /sign-in" => format!("token={}", server.reader),
                _ => String::new(),
            };
            let reply = server.send_as(&token, route, &body);
            match (rank >= least, rank) {
                (true, _) => assert!(
                    ![401, 403, 405].contains(&reply.status),
                    "{route}: {reply:?}"
                ),
                (false, 0) => assert_eq!(reply.status, 401, "{route}"),
                (false, _) => assert_eq!(reply.status, 403, "{route}"),
            }
            if rank == 0 {
                assert_lacks(&reply.body, &["fetcher", "http.py"]);
            }
        }
        for lacking in [
            "POST /",
            "PUT /page?name=x",
            "DELETE /mcp",
            "DELETE /documents/x.md",
            "POST /status",
            "POST /healthz",
        ] {
            let expected = if rank == 0 { 401 } else { 405 };
            assert_eq!(
                server.send_as(&token, lacking, "").status,
                expected,
                "{lacking}"
            );
        }
    }
}

#[test]
fn a_caller_gets_nothing_of_the_servers_disk_network_or_key_unless_it_is_allowed() {
    let project = Project::new(HTTP);
    let private = project.outside().join("salaries.md");
    std::fs::write(&private, "# Salaries\n\nThe zebra earns most.\n").unwrap();
    let private = private.to_str().unwrap();
    let server = Server::start(&project, &[]);
    let own_url = format!("http://{}/healthz", server.address);
    let before = project.files();

    for (source, flag) in [
        (private, "files"),
        ("../salaries.md", "files"),
        ("/no/such.md", "files"),
        (&own_url, "urls"),
    ] {
        let add = json!({"action": "add", "source": source});
        for arguments in [json!({"source": source}), json!({"changes": [add]}), add] {
            let error = server
                .call(&server.approver, "ingest", arguments)
                .unwrap_err();
            assert_has(&error, &[&format!("--allow {flag}")]);
        }
    }
    let generate = server.call(&server.approver, "ingest", json!({"action": "generate"}));
    assert_has(&generate.unwrap_err(), &["--allow model"]);
    for name in [
        private,
        "../salaries.md",
        "@x/../salaries.md",
        "draft:../../salaries.md",
    ] {
        for (tool, key) in [
            ("read_page", "page"),
            ("read_index", "path"),
            ("lint", "path"),
        ] {
            assert_lacks(
                &server
                    .call(&server.approver, tool, json!({key: name}))
                    .unwrap_err(),
                &["zebra"],
            );
        }
        let cite = json!({"action": "remember", "content": "It is so.", "cite": [name]});
        assert!(
            server.call(&server.approver, "ingest", cite).is_err(),
            "{name}"
        );
        assert_lacks(
            &server
                .send_as(&server.reader, &format!("GET /page?name={name}"), "")
                .body,
            &["zebra"],
        );
    }
    assert!(before == project.files());

    let server = Server::start(&project, &["--allow", "files"]);
    server.ingest(&server.writer, json!({"action": "add", "source": private}));
    assert_has(&project.read("raw/salaries.md"), &["zebra"]);
}

#[test]
fn a_token_is_printed_once_and_only_its_hash_is_kept_outside_the_tree() {
    let project = Project::new(HTTP);
    let before = project.files();
    let secret = token(&project, "Ana", "writer");
    assert!(before == project.files());
    let listed = project.ok(&["token", "list"]);
    assert_has(&listed, &["writer", "Ana"]);
    for entry in std::fs::read_dir(listed.rsplit_once(" in ").unwrap().1).unwrap() {
        let path = entry.unwrap().path();
        let kept = format!(
            "{listed} {path:?} {}",
            std::fs::read_to_string(&path).unwrap()
        );
        assert_lacks(&kept, &[&secret["wikic_".len()..]]);
    }
    assert_has(
        &project.refused(&["token", "add", "ana"]),
        &["has a token already"],
    );
    assert_has(
        &project.refused(&["token", "add", "x] [by Ana"]),
        &["cannot sign"],
    );
    assert_has(
        &project.refused(&["token", "remove", "Bo"]),
        &["no token", "Ana"],
    );
    assert_has(
        &project.refused(&["token", "list", "--tokens", "keys"]),
        &["inside the project"],
    );
    let note = format!("Mine is {secret}");
    assert_has(
        &project.refused(&["ingest", "remember", &note]),
        &["key or token"],
    );
}

#[test]
fn no_answer_names_the_servers_folders_or_shows_the_rest_of_a_monorepo() {
    let project = Project::new(HTTP);
    let top = project.outside().to_str().unwrap();
    project.git(&["init", "-q", top]);
    project.git(&["add", "."]);
    project.git(&["commit", "-qm", "Add the client"]);
    std::fs::write(project.outside().join("plans.md"), "Soon.\n").unwrap();
    project.git(&["add", "../plans.md"]);
    project.git(&["commit", "-qm", "Buy the zebra", "-m", "A zebra is cheap."]);
    let server = Server::start(&project, &[]);
    assert_has(&server.read("git:HEAD~1"), &["Add the client"]);
    assert_lacks(&server.read("git:HEAD"), &["zebra"]);

    // A folder in the lock's place fails every write, with an error that says where.
    project.write("wiki/.wikic/lock/x", "");
    let error = server
        .call(&server.writer, "ingest", append("a", "Apples ripen."))
        .unwrap_err();
    assert_has(&error, &["cannot write ./wiki"]);
    assert_lacks(&error, &[top]);
}
