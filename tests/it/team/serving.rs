//! Connecting, signing in, and the server's limits.

use super::*;

#[cfg(unix)]
#[test]
fn the_manuals_example_runs() {
    let project = Project::new("");
    let port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let example = between(MANUAL, "## An example", "\n## ").replace("7458", &port.to_string());
    let blocks = example
        .split("```sh\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    let script = format!(
        "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n{}",
        blocks.collect::<String>()
    );
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_wikic"))
        .parent()
        .unwrap();
    let mut bash = project.isolated("bash");
    bash.env(
        "PATH",
        format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()),
    );
    for who in ["AUTHOR", "COMMITTER"] {
        bash.env(format!("GIT_{who}_NAME"), "Test")
            .env(format!("GIT_{who}_EMAIL"), "test@example.com");
    }
    let output = bash.args(["-euc", &script]).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success(),
        "{printed}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    assert_has(
        &printed,
        &["Remembered in", "{STALE: ", "Bo: Remembered in"],
    );
    assert_has(
        &project.read("handbook/.mcp.json"),
        &[&format!("http://127.0.0.1:{port}/mcp")],
    );
}

#[test]
fn a_browser_signs_in_once_and_its_token_stays_out_of_cookies_and_logs() {
    let project = Project::new(HTTP);
    let server = Server::start(&project, &["--url", "https://wiki.example.com"]);
    let asked = server.send(
        "GET /page?name=src/http.py",
        &[("Accept", "text/html")],
        b"",
    );
    assert_eq!(asked.status, 401);
    assert_has(
        &asked.body,
        &["type=\"password\"", "value=\"/page?name=src/http.py\""],
    );
    assert_has(&asked.head, &["referrer-policy: same-origin"]);
    assert_eq!(
        server.send("POST /sign-in", &[], b"token=wrong").status,
        401
    );

    for (next, expected) in [
        ("/map", "/map"),
        ("//evil.example", "/"),
        ("/%5Cevil.example", "/"),
        ("/%0d%0aX:y", "/"),
    ] {
        let form = format!("token=+{}%0A&next={next}", server.reader);
        let reply = server.send(
            "POST /sign-in",
            &[("Origin", "https://wiki.example.com")],
            form.as_bytes(),
        );
        assert_has(
            &reply.head,
            &[
                &format!("location: {expected}\r"),
                "httponly; samesite=lax; secure",
            ],
        );
        assert_lacks(&reply.head, &[&server.reader]);
    }

    let status = |start: &str, cookie: &str| server.send(start, &[("Cookie", cookie)], b"").status;
    let (first, second) = (
        server.sign_in(&server.reader),
        server.sign_in(&server.reader),
    );
    assert_eq!(
        status("GET /page?name=src/http.py", &format!("a=b; {first}")),
        200
    );
    assert_eq!(status("POST /mcp", &first), 401);
    status("POST /sign-out", &first);
    assert_eq!(
        [status("GET /", &first), status("GET /", &second)],
        [401, 200]
    );
    server.ask("fetch");
    project.ok(&["token", "remove", "Rae"]);
    assert_eq!(status("GET /", &second), 401);

    let log = std::fs::read_to_string(project.outside().join("log")).unwrap();
    assert_has(&log, &["GET /page 200 Rae", "POST /mcp 200 Rae"]);
    assert_lacks(&log, &[&server.reader, second.split_once('=').unwrap().1]);
}

#[test]
fn only_the_servers_own_hosts_and_origins_are_taken() {
    let project = Project::new(HTTP);
    let server = Server::start(&project, &["--url", "https://wiki.example.com"]);
    let bearer = format!("Bearer {}", server.reader);
    let own = format!("http://{}", server.address);
    for (name, value, expected) in [
        ("Host", "localhost:1", 200),
        ("Host", "[::1]:7458", 200),
        ("Host", "Wiki.Example.com", 200),
        ("Host", "evil.example", 403),
        ("Host", "127.0.0.1.evil.example", 403),
        ("Origin", own.as_str(), 200),
        ("Origin", "https://wiki.example.com", 200),
        ("Origin", "http://wiki.example.com", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "https://evil.example", 403),
        ("Origin", "null", 403),
    ] {
        let call = tool_call("read_index", json!({}));
        let reply = server.send(
            "POST /mcp",
            &[("Authorization", &bearer), (name, value)],
            call.as_bytes(),
        );
        assert_eq!(reply.status, expected, "{name}: {value}");
    }
    let refusal = project.refused(&["serve", "--http", "0", "--url", "wiki.example.com"]);
    assert_has(&refusal, &["give a scheme"]);
    assert_has(
        &project.refused(&["serve", "--http", &server.address]),
        &["cannot listen", "another port"],
    );
    assert_has(
        &project.refused(&["serve", "--http", "0", "--commit"]),
        &["git init"],
    );
    project.write(".gitignore", "wiki/\n");
    project.commit("Start");
    assert_has(
        &project.refused(&["serve", "--http", "0", "--commit"]),
        &["git ignores wiki/log.md"],
    );
}

#[test]
fn a_request_that_is_too_large_malformed_or_one_too_many_is_refused() {
    let project = Project::new(HTTP);
    let server = Server::start(&project, &["--rate", "2"]);
    let bearer = format!("Bearer {}", server.writer);
    for start in ["POST /mcp", "PUT /documents/a.pdf", "POST /sign-in"] {
        let headers = [
            ("Authorization", bearer.as_str()),
            ("Content-Length", "40000000"),
        ];
        assert_eq!(server.send(start, &headers, b"").status, 413, "{start}");
    }
    let malformed = server.send_as(&server.approver, "POST /mcp", "{\"id\": 7, ");
    assert_eq!(malformed.status, 400);
    assert_has(&malformed.body, &["\"id\":7", "cannot be read"]);

    let replies = [(); 5].map(|()| server.send_as(&server.reader, "GET /account", ""));
    assert_eq!(
        [replies[0].status, replies[1].status, replies[4].status],
        [200, 200, 429]
    );
    assert_has(&replies[4].head, &["retry-after: "]);
    assert_eq!(
        server.send_as(&server.approver, "GET /account", "").status,
        200
    );
}

#[test]
fn a_caller_sends_a_documents_bytes() {
    let project = Project::new(HTTP);
    let server = Server::start(&project, &[]);
    let bearer = format!("Bearer {}", server.writer);
    let put = |name: &str, bytes: &[u8]| {
        server.send(
            &format!("PUT /documents/{name}"),
            &[("Authorization", &bearer)],
            bytes,
        )
    };
    let latin1 = b"Caf\xe9 prices rise in the third quarter.\n";
    assert_has(
        &put("..%2F..%2Fq3%20plan.txt", latin1).body,
        &["Added raw/q3 plan.txt"],
    );
    assert_eq!(project.files()["raw/q3 plan.txt"], latin1);
    assert_has(
        &put("q3%20plan.txt?force", b"Prices fall.\n").body,
        &["Replaced raw/q3 plan.txt"],
    );
    for name in [".env", "id_rsa", "..", "broken.pdf"] {
        assert_eq!(put(name, b"%PDF-1.4\n\0\0").status, 422, "{name}");
    }

    let files = [
        ("plan.md", "Otters swim."),
        ("passwords.txt", "walrus"),
        ("tool.exe", "MZ"),
    ];
    let answer = put("pack.zip", &crate::formats::zip(&files)).body;
    assert_has(&answer, &["raw/pack/plan.md", "passwords.txt", "tool.exe"]);
    assert!(!project.path("raw/pack.zip").exists());
    assert!(!project.path("raw/pack/passwords.txt").exists());
    for start in ["PUT /documents", "PUT /documents/"] {
        assert_has(
            &server.send_as(&server.writer, start, "").body,
            &["/documents/NAME"],
        );
    }

    let sent = json!({"source": "data:text/markdown;base64,IyBI\naQoKSGVsbG8u", "title": "hi.md"});
    server.ingest(&server.writer, sent);
    assert_eq!(project.read("raw/hi.md"), "# Hi\n\nHello.");
    let garbled = json!({"action": "add", "source": "data:;base64,!", "title": "x.md"});
    assert_has(
        &server.call(&server.writer, "ingest", garbled).unwrap_err(),
        &["base64"],
    );
}

#[test]
fn install_registers_a_shared_server_beside_the_local_one_and_saves_no_token() {
    let project = Project::new(HTTP);
    project.ok(&["install", "claude-code", "--no-hooks"]);
    let local = project.read(".mcp.json");
    let install = [
        "install",
        "claude-code",
        "cursor",
        "vscode",
        "codex",
        "gemini",
        "--url",
        "https://wiki.example.com",
    ];
    project.ok(&install);
    for (file, token) in [
        (".mcp.json", "Bearer ${WIKIC_TOKEN}"),
        (".cursor/mcp.json", "Bearer ${env:WIKIC_TOKEN}"),
        (".vscode/mcp.json", "Bearer ${env:WIKIC_TOKEN}"),
        (
            ".codex/config.toml",
            "bearer_token_env_var = \"WIKIC_TOKEN\"",
        ),
        (".gemini/settings.json", "Bearer ${WIKIC_TOKEN}"),
    ] {
        assert_has(
            &project.read(file),
            &["wikic-team", "https://wiki.example.com/mcp", token],
        );
    }
    assert_eq!(project.run(&install).json["changed"], json!([]));
    assert_has(&project.run(&["doctor"]).text, &["set WIKIC_TOKEN"]);
    project.ok(&[&install[..], &["--remove"]].concat());
    assert_eq!(project.read(".mcp.json"), local);
    let refusal = project.refused(&[
        "install",
        "cursor",
        "--url",
        "https://wiki.example.com/?token=x",
    ]);
    assert_has(&refusal, &["WIKIC_TOKEN"]);
}
