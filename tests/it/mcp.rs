use serde_json::json;

use crate::model::{Endpoint, says};
use crate::server::Server;
use crate::support::*;

#[test]
fn both_handshakes_list_five_flat_tools_within_the_budget() {
    let project = Project::new(HTTP);
    let meta = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}, "io.modelcontextprotocol/clientInfo": {"name": "t", "version": "1"}}});
    let mut modern = Server::without_handshake(project.command().args(["serve", "--root", "."]));
    let (hello, listed) = (
        modern.request("server/discover", meta.clone()),
        modern.request("tools/list", meta),
    );
    assert!(
        listed["ttlMs"].is_number()
            && listed["cacheScope"].is_string()
            && hello.to_string().contains("wikic"),
        "{hello} {listed}"
    );
    let tools = Server::of(&project).request("tools/list", json!({}))["tools"].clone();
    assert_eq!(tools, listed["tools"]);
    assert_eq!(
        tools
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["name"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["read_index", "read_page", "query", "ingest", "lint"]
    );
    assert_lacks(
        &tools.to_string(),
        &["$ref", "$schema", "\"format\"", "null", "oneOf", "anyOf"],
    );
    let spent = tokens(&format!("{tools}{}", hello["instructions"]));
    assert!(spent <= 1_300, "{spent}");
}

#[test]
fn a_list_may_also_come_as_its_json_text_or_as_one_item() {
    let project = Project::new(HTTP);
    let mut server = Server::of(&project);
    for pages in [
        json!(["close", "Client.fetch"]),
        json!("[\"close\", \"Client.fetch\"]"),
        json!("Client.fetch"),
    ] {
        let answer = server.ok("read_page", json!({"pages": pages}));
        assert_has(&answer, &["# src/http.py#Client.fetch"]);
    }
}

#[test]
fn a_wrong_argument_is_a_tool_error_and_the_server_lives() {
    let project = Project::new(HTTP);
    let mut server = Server::of(&project);
    for (tool, arguments, remedy) in [
        ("read_page", json!({}), "page"),
        ("read_page", json!({"pages": [1]}), "a list of strings"),
        ("query", json!({"q": "x"}), "it takes question"),
        ("lint", json!({"budget": -1}), "whole number"),
        ("ingest", json!({"action": "fly"}), "sync"),
        ("nope", json!({}), "read_index"),
    ] {
        assert_has(&server.call(tool, arguments).unwrap_err(), &[remedy]);
    }
    assert_has(
        &server.ok(
            "ingest",
            json!({"dry_run": "true", "source": null, "wait_for_previous": true}),
        ),
        &["Dry run"],
    );
    assert!(!project.path("wiki").exists());
    assert_eq!(
        server.request("prompts/list", json!({}))["prompts"]
            .as_array()
            .unwrap()
            .len(),
        7
    );
    assert_has(
        &server
            .request(
                "prompts/get",
                json!({"name": "ingest", "arguments": {"subject": "a.pdf"}}),
            )
            .to_string(),
        &["wait for approval", "a.pdf"],
    );
    drop(server.child.stdin.take());
    assert!(server.child.wait().unwrap().success());
}

#[test]
fn a_chat_writes_sees_one_statement_go_stale_and_refreshes_it() {
    let project = Project::new(HTTP);
    let mut server = Server::of(&project);
    let next_task = |server: &mut Server| {
        server
            .ok("ingest", json!({"action": "task"}))
            .strip_prefix("# Task ")
            .map(|it| it.split(' ').next().unwrap().to_owned())
    };
    let (task, content) = (
        next_task(&mut server),
        "Fetching tries three times.[^1] Closing flushes after the tries.[^2]\n\n[^1]: src/http.py#fetch\n[^2]: src/http.py#close",
    );
    server.ok(
        "ingest",
        json!({"action": "write", "page": "architecture", "task": task, "content": content}),
    );
    project.replace("src/limits.py", "3", "5");
    for text in [
        server.ok("read_page", json!({"page": "architecture"})),
        server.ok(
            "query",
            json!({"question": "fetching tries closing flushes"}),
        ),
    ] {
        assert!(
            text.contains("{STALE: MAX_TRIES changed} Fetching")
                && text.contains("Closing flushes")
                && text.matches("STALE").count() == 1,
            "{text}"
        );
    }
    let task = next_task(&mut server);
    server.ok(
        "ingest",
        json!({"action": "edit", "page": "architecture", "task": task, "old": "three", "content": "five"}),
    );
    assert_lacks(
        &server.ok("read_page", json!({"page": "architecture"})),
        &["STALE"],
    );
    while let Some(task) = next_task(&mut server) {
        server.ok("ingest", json!({"action": "finish", "task": task}));
    }
    assert_has(&server.ok("lint", json!({})), &["0 errors"]);
}

#[test]
fn a_long_call_reports_progress_and_stops_when_it_is_cancelled() {
    let (project, (release, gate), (arrive, arrived)) = (
        Project::new(HTTP),
        std::sync::mpsc::channel::<()>(),
        std::sync::mpsc::channel(),
    );
    let model = Endpoint::new(move |_, _| {
        let _ = (arrive.send(()), gate.recv());
        says("NOTHING")
    });
    let mut server = Server::start(
        project
            .command()
            .envs([("WIKIC_MODEL", "m"), ("OPENAI_BASE_URL", &model.address)])
            .args(["serve", "--root", "."]),
    );
    server.send(&json!({"jsonrpc": "2.0", "id": "slow", "method": "tools/call", "params": {"name": "ingest", "arguments": {"action": "generate"}, "_meta": {"progressToken": 7}}}));
    arrived.recv().unwrap();
    while !server
        .notifications
        .iter()
        .any(|it| it["params"]["progressToken"] == 7)
    {
        server.ok("read_index", json!({}));
    }
    server.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "slow"}}));
    server.ok("read_index", json!({}));
    drop(release);
    drop(server.child.stdin.take());
    server.child.wait().unwrap();
    assert!(model.requests().len() <= 1 && !project.path("wiki").exists());
}

#[test]
fn a_write_that_waits_for_the_wiki_holds_up_no_other_call() {
    let project = Project::new(HTTP);
    project.ok(&["ingest", "sync"]);
    // Another reader's lock lets the write take its snapshot and plan, and then stops it.
    let lock = std::fs::File::open(project.path("wiki/.wikic/lock")).unwrap();
    lock.lock_shared().unwrap();
    let mut server = Server::of(&project);
    let write = json!({"action": "write", "page": "notes", "content": "# Notes\n\nWritten late."});
    let params = json!({"name": "ingest", "arguments": write, "_meta": {"progressToken": 7}});
    server.send(&json!({"jsonrpc": "2.0", "id": "slow", "method": "tools/call", "params": params}));
    while server.notifications.is_empty() {
        server.ok("read_index", json!({}));
    }

    project.write("src/sea.py", "def narwhal():\n    pass\n");
    let found = server.ok("query", json!({"question": "narwhal"}));
    assert_has(&found, &["src/sea.py"]);
    let is_answer = |message: &serde_json::Value| message["id"] == "slow";
    assert!(!server.notifications.iter().any(is_answer));

    lock.unlock().unwrap();
    while !server.notifications.iter().any(is_answer) {
        server.ok("read_index", json!({}));
    }
    let page = server.ok("read_page", json!({"page": "notes"}));
    assert_has(&page, &["Written late."]);
}
