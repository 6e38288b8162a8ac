//! The shared server, on loopback.

mod access;
mod drafts;
mod git;
mod names;
mod serving;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::*;

/// `wikic serve --http`, with a token for each role. It is killed when dropped.
struct Server {
    process: Child,
    address: String,
    reader: String,
    writer: String,
    approver: String,
}

#[derive(Debug)]
struct Reply {
    status: u16,
    /// In lower case.
    head: String,
    body: String,
}

/// Makes one, in place of any that the name has.
fn token(project: &Project, name: &str, role: &str) -> String {
    project.run(&["token", "remove", name]);
    let added = project.run(&["token", "add", name, "--role", role]);
    let token = added.json["token"].as_str();
    token.unwrap_or_else(|| panic!("{}", added.text)).to_owned()
}

impl Server {
    fn start(project: &Project, flags: &[&str]) -> Self {
        Self::start_with(project, flags, &[])
    }

    fn start_with(project: &Project, flags: &[&str], variables: &[(&str, &str)]) -> Self {
        let [reader, writer, approver] = [
            ("Rae", "reader"),
            ("Bo", "writer"),
            ("Ana Lopez", "approver"),
        ]
        .map(|(name, role)| token(project, name, role));
        let mut command = project.command();
        command
            .args(["serve", "--root", ".", "--http", "127.0.0.1:0"])
            .args(flags)
            .envs(variables.iter().copied());
        let log = std::fs::File::create(project.outside().join("log")).unwrap();
        command
            .env("WIKIC_LOG", "trace")
            .stdout(Stdio::piped())
            .stderr(log);
        let mut process = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        Self {
            process,
            address: line
                .split('/')
                .nth(2)
                .expect("the server did not start")
                .to_owned(),
            reader,
            writer,
            approver,
        }
    }

    /// `start` is the method and the path. A header that is given takes the place of the usual one.
    fn send(&self, start: &str, headers: &[(&str, &str)], body: &[u8]) -> Reply {
        let length = body.len().to_string();
        let usual = [
            ("Host", self.address.as_str()),
            ("Content-Length", length.as_str()),
            ("Content-Type", "application/json"),
            ("Accept", "application/json, text/event-stream"),
            ("Connection", "close"),
        ];
        let is_given = |name: &str| headers.iter().any(|(given, _)| *given == name);
        let mut request = format!("{start} HTTP/1.1\r\n");
        for (name, value) in usual
            .iter()
            .filter(|(name, _)| !is_given(name))
            .chain(headers)
        {
            request += &format!("{name}: {value}\r\n");
        }
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream
            .write_all(&[request.as_bytes(), b"\r\n", body].concat())
            .unwrap();
        let mut bytes = Vec::new();
        // A server that refuses a request unread may reset the connection after its answer.
        let _ = stream.read_to_end(&mut bytes);
        let text = String::from_utf8_lossy(&bytes);
        let (head, body) = text.split_once("\r\n\r\n").expect("no answer");
        Reply {
            status: head[9..12].parse().unwrap(),
            head: head.to_lowercase(),
            body: body.to_owned(),
        }
    }

    fn send_as(&self, token: &str, start: &str, body: &str) -> Reply {
        let bearer = format!("Bearer {token}");
        self.send(start, &[("Authorization", &bearer)], body.as_bytes())
    }

    /// The tool's text, or its error.
    #[track_caller]
    fn call(&self, token: &str, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.send_as(token, "POST /mcp", &tool_call(tool, arguments));
        assert_eq!(reply.status, 200, "{reply:?}");
        let result = &serde_json::from_str::<Value>(&reply.body).unwrap()["result"];
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true {
            Err(text)
        } else {
            Ok(text)
        }
    }

    #[track_caller]
    fn ingest(&self, token: &str, arguments: Value) -> String {
        self.call(token, "ingest", arguments).unwrap()
    }

    #[track_caller]
    fn read(&self, page: &str) -> String {
        self.call(&self.reader, "read_page", json!({"page": page}))
            .unwrap()
    }

    #[track_caller]
    fn ask(&self, question: &str) -> String {
        self.call(&self.reader, "query", json!({"question": question}))
            .unwrap()
    }

    /// The cookie that a browser would keep.
    fn sign_in(&self, token: &str) -> String {
        let reply = self.send("POST /sign-in", &[], format!("token={token}").as_bytes());
        between(&reply.head, "set-cookie: ", ";").to_owned()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn tool_call(tool: &str, arguments: Value) -> String {
    let params = json!({"name": tool, "arguments": arguments});
    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string()
}

fn append(page: &str, content: &str) -> Value {
    json!({"action": "append", "page": page, "content": content})
}

#[track_caller]
fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let found = text
        .split_once(start)
        .and_then(|(_, rest)| rest.split_once(end));
    found
        .unwrap_or_else(|| panic!("no {start}…{end} in:\n{text}"))
        .0
}

/// The limit only keeps a failing test from hanging.
#[track_caller]
fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(120), "never: {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

const MANUAL: &str = include_str!("../../../docs/team.md");
