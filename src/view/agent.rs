//! The exact text that an agent gets from a tool.

use super::frame::Screen;
use super::html::escape;
use crate::base::text::count;
use crate::base::tokens;
use crate::ops::{Call, Lint, Query, ReadIndex, ReadPage, Request};
use crate::session;
use crate::snapshot::Workspace;

const READING_TOOLS: [&str; 4] = ["read_index", "read_page", "query", "lint"];

pub fn show(workspace: &Workspace, call: &Call, tool: &str, argument: &str) -> Screen {
    let text = match session::call(workspace, &request(tool, argument), call) {
        Ok(answer) => answer.text,
        Err(error) => format!("{error:#}"),
    };
    let body = format!(
        "{}<p class=\"quiet\">About {}</p><pre id=\"answer\">{}</pre>",
        form(tool, argument),
        count(tokens::estimate(&text), "token"),
        escape(&text)
    );
    Screen::new("What the agent sees", body)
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
        "<form class=\"row\" action=\"/agent\"><select name=\"tool\" aria-label=\"Tool\">{options}</select>\
         <input name=\"argument\" aria-label=\"Argument\" value=\"{}\"><button>Call</button></form>",
        escape(argument)
    )
}
