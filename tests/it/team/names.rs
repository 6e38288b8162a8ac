//! Who made each change.

use super::*;

#[test]
fn a_page_says_who_wrote_and_who_last_confirmed_it_wherever_it_moves() {
    let project = Project::new(HTTP);
    project.commit("Start");
    project.git(&["config", "user.name", "Cy [Ng], Jr."]);
    project.save(
        "concepts/retries",
        &format!("It tries thrice.[^1]\n\n[^1]: {FETCH}"),
    );
    let server = Server::start(&project, &[]);

    let client = json!({"name": "some agent", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello});
    let head = server
        .send_as(&server.writer, "POST /mcp", &hello.to_string())
        .head;
    let bearer = format!("Bearer {}", server.writer);
    let headers = [
        ("Authorization", bearer.as_str()),
        ("Mcp-Session-Id", between(&head, "mcp-session-id: ", "\r")),
    ];
    let forged = append("concepts/retries#Later [by Eve]", "It waits between tries.");
    server.send(
        "POST /mcp",
        &headers,
        tool_call("ingest", forged).as_bytes(),
    );

    project.replace("src/limits.py", "3", "4");
    let base = project.revision("retries");
    server.ingest(
        &server.approver,
        json!({"action": "confirm", "page": "retries", "base": base}),
    );
    server.ingest(
        &server.approver,
        json!({"action": "move", "page": "retries", "to": "concepts/tries"}),
    );
    assert_has(
        &project.read("wiki/log.md"),
        &[
            "[by Cy Ng Jr.]",
            "[by Bo, with some agent]",
            "- Started `index`\n",
        ],
    );
    assert_has(
        &server.read("tries"),
        &["written by Cy Ng Jr., Bo; last confirmed by Ana Lopez on 20"],
    );

    server.ingest(
        &server.approver,
        append("concepts/retries", "Walruses have tusks."),
    );
    assert_has(&server.read("concepts/retries"), &["written by Ana Lopez}"]);
}

#[test]
fn what_a_person_decided_is_what_they_wrote_and_still_stands() {
    let project = Project::new(HTTP);
    let server = Server::start(&project, &[]);
    let cited = format!("We chose three attempts.[^1]\n\n[^1]: {FETCH}");
    server.ingest(&server.approver, append("decisions/retries", &cited));
    server.ingest(
        &server.writer,
        append("decisions/retries", "Backoff is linear."),
    );
    server.ingest(
        &server.approver,
        append(
            "concepts/office",
            "The office has a piano.\n\nIt has a drum.",
        ),
    );
    server.ingest(
        &server.writer,
        json!({"action": "edit", "page": "office", "old": "It has a drum.", "content": ""}),
    );
    project.replace("src/limits.py", "3", "4");

    let listed = |question: &str| {
        let answer = server.ask(question);
        let lines = answer
            .lines()
            .filter(|line| line.starts_with("- Ana Lopez, 20"));
        lines.map(str::to_owned).collect::<Vec<_>>()
    };
    for question in [
        "What did Ana decide?",
        "decisions by ana lopez",
        "Lopez's decisions",
    ] {
        let lines = listed(question);
        assert_eq!(lines.len(), 2, "{question}: {lines:?}");
        assert_has(
            &lines[0],
            &["in decisions/retries: {STALE: ", "three attempts"],
        );
        assert_has(&lines[1], &["piano"]);
    }
    assert_eq!(listed("what did Ana say about the piano").len(), 1);
    let said = json!({"content": "Invoices go out monthly.", "cite": ["user:Dee O'Hara"]});
    assert_has(
        &server.ingest(&server.writer, said),
        &["citing user:Dee O'Hara"],
    );
    assert_has(
        &server.ask("what did Dee decide"),
        &[
            "- Dee O'Hara, 20",
            "Invoices go out monthly. (user:Dee O'Hara (20",
        ],
    );
    assert!(listed("what did Anabel decide").is_empty());
}
