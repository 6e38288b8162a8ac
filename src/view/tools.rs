//! The pages that call a tool: search, and the exact text that an agent gets.

use anyhow::Result;

use super::html::{Screen, escape, link};
use crate::base::text::count;
use crate::base::{Silent, tokens};
use crate::ops::{self, Call, Caller, Hit, Lint, Query, ReadIndex, ReadPage, Request};
use crate::session;
use crate::snapshot::{Snapshot, Workspace};

const CALL: Call = Call {
    caller: Caller::Chat,
    progress: &Silent,
    model: None,
};
const READING_TOOLS: [&str; 4] = ["read_index", "read_page", "query", "lint"];

pub fn search(snapshot: &Snapshot, question: &str) -> Result<Screen> {
    let query = Query {
        question: Some(question.to_owned()),
        budget: Some(3_000),
        limit: Some(20),
        ..Query::default()
    };
    let answer = ops::query::run(snapshot, &query, &CALL)?;
    let results = if answer.details.hits.is_empty() {
        format!("<p>{}</p>", escape(&answer.text))
    } else {
        answer.details.hits.iter().map(hit).collect()
    };
    Ok(Screen {
        title: "Search".to_owned(),
        body: format!("<h1>{}</h1>{results}", escape(question)),
    })
}

fn hit(hit: &Hit) -> String {
    let place = format!("{}:{}", hit.path, hit.lines);
    let text = escape(&hit.text).replace("{STALE", "{<b class=\"why\">STALE</b>");
    format!(
        "<section>{}<pre>{text}</pre></section>",
        link(&place, hit.path.as_str(), "cite")
    )
}

pub fn agent(workspace: &Workspace, tool: &str, argument: &str) -> Screen {
    let text = match session::call(workspace, &request(tool, argument), &CALL) {
        Ok(answer) => answer.text,
        Err(error) => format!("{error:#}"),
    };
    let body = format!(
        "{}<p class=\"quiet\">About {}</p><pre id=\"answer\">{}</pre>",
        form(tool, argument),
        count(tokens::estimate(&text), "token"),
        escape(&text)
    );
    Screen::headed("What the agent sees", &body)
}

fn request(tool: &str, argument: &str) -> Request {
    let given = match argument {
        "" => None,
        _ => Some(argument.to_owned()),
    };
    match tool {
        "read_page" => Request::ReadPage(ReadPage {
            page: argument.to_owned(),
            ..ReadPage::default()
        }),
        "query" => Request::Query(Query {
            question: given,
            ..Query::default()
        }),
        "lint" => Request::Lint(Lint {
            path: given,
            ..Lint::default()
        }),
        _ => Request::ReadIndex(ReadIndex {
            path: given,
            ..ReadIndex::default()
        }),
    }
}

fn form(tool: &str, argument: &str) -> String {
    let mut options = String::new();
    for name in READING_TOOLS {
        let selected = if name == tool { " selected" } else { "" };
        options += &format!("<option{selected}>{name}</option>");
    }
    format!(
        "<form action=\"/agent\"><select name=\"tool\" aria-label=\"Tool\">{options}</select>\
         <input name=\"argument\" aria-label=\"Argument\" value=\"{}\"><button>Call</button></form>",
        escape(argument)
    )
}
