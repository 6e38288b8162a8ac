//! `/drafts`: what waits for approval, each with its diff and evidence, and an approver's two buttons.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::Extension;
use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Refusal, Shared, page, read_form};
use crate::base::Silent;
use crate::ops::approval::{self, Review};
use crate::ops::{Action, Ingest};
use crate::snapshot::Snapshot;
use crate::team::Role;
use crate::team::tokens::Member;
use crate::view::escape;

const TITLE: &str = "Waiting for approval";

pub async fn show(
    State(shared): State<Arc<Shared>>,
    Extension(member): Extension<Member>,
    Query(mut parameters): Query<HashMap<String, String>>,
) -> Response {
    let Some(reference) = parameters.remove("name") else {
        return respond(&shared, TITLE, |snapshot| Ok(list(snapshot))).await;
    };
    let html =
        move |snapshot: &Snapshot| Ok(review(&Review::find(snapshot, &reference)?, member.role));
    respond(&shared, TITLE, html).await
}

pub async fn decide(
    State(shared): State<Arc<Shared>>,
    Extension(member): Extension<Member>,
    request: Request,
) -> Result<Response, Refusal> {
    let mut fields = read_form(request).await?;
    let action = match fields.get("decision").map(String::as_str) {
        Some("accept") => Action::Accept,
        Some("reject") => Action::Reject,
        _ => {
            let reason = "`decision` must be accept or reject.";
            return Err(Refusal(StatusCode::BAD_REQUEST, reason.to_owned()));
        }
    };
    let decision = Ingest {
        action: Some(action),
        page: fields.remove("name"),
        base: fields.remove("base"),
        content: fields.remove("reason"),
        ..Ingest::default()
    };
    let answer = match shared.ingest(member, decision).await {
        Ok(answer) => answer,
        Err(error) => return Ok(problem(StatusCode::CONFLICT, &error.to_string())),
    };
    let headline = escape(answer.text.lines().next().unwrap_or_default());
    let html = move |snapshot: &Snapshot| {
        Ok(format!(
            "<p role=\"status\">{headline}</p>{}",
            list(snapshot)
        ))
    };
    Ok(respond(&shared, TITLE, html).await)
}

async fn respond(
    shared: &Shared,
    title: &str,
    html: impl FnOnce(&Snapshot) -> Result<String> + Send + 'static,
) -> Response {
    let workspace = Arc::clone(&shared.team.workspace);
    let outcome = tokio::task::spawn_blocking(move || workspace.with(&Silent, html)).await;
    match outcome.unwrap_or_else(|error| Err(error.into())) {
        Ok(html) => page(StatusCode::OK, title, &html),
        Err(error) => {
            let hidden = shared.team.folders.hide(&format!("{error:#}"));
            problem(StatusCode::NOT_FOUND, &hidden)
        }
    }
}

fn problem(status: StatusCode, error: &str) -> Response {
    let html = format!(
        "<p class=\"why\">{}</p><p><a href=\"/drafts\">All that waits</a></p>",
        escape(error)
    );
    page(status, "Nothing was decided", &html)
}

fn list(snapshot: &Snapshot) -> String {
    let mut items = String::new();
    for waiting in approval::waiting(snapshot) {
        items += &format!(
            "<li><a href=\"/drafts?name={}\">{}</a>, {}</li>",
            utf8_percent_encode(&waiting.reference, NON_ALPHANUMERIC),
            escape(&waiting.reference),
            escape(&waiting.description)
        );
    }
    if items.is_empty() {
        return "<p>Nothing waits.</p>".to_owned();
    }
    format!("<ul>{items}</ul>")
}

fn review(review: &Review, role: Role) -> String {
    let waiting = &review.waiting;
    let mut html = format!(
        "<p>{}, {}. It is not part of the wiki.</p>",
        escape(&waiting.reference),
        escape(&waiting.description)
    );
    for line in &review.log {
        html += &format!(
            "<p class=\"quiet\">{}</p>",
            escape(line.trim_start_matches("- "))
        );
    }
    for (path, diff) in &review.diffs {
        let lines: Vec<String> = diff.iter().map(|line| diff_line(line)).collect();
        html += &format!(
            "<h2>{}</h2><pre class=\"diff\">{}</pre>",
            escape(path.as_str()),
            lines.join("\n")
        );
    }
    if !review.statements.is_empty() {
        html += "<h2>Evidence</h2>";
    }
    for statement in &review.statements {
        html += &format!("<p>{}</p>", escape(&statement.words));
        for (citation, text) in &statement.evidence {
            html += &format!("<p class=\"quiet\">{}</p>", escape(citation));
            if !text.is_empty() {
                html += &format!("<pre>{}</pre>", escape(text));
            }
        }
    }
    if let Some(obstacle) = &review.obstacle {
        html += &format!("<p class=\"why\">{}</p>", escape(obstacle));
    }
    if role == Role::Approver {
        html += &decision_form(review);
    }
    html
}

fn diff_line(line: &str) -> String {
    match line.chars().next() {
        Some('+') => format!("<ins>{}</ins>", escape(line)),
        Some('-') => format!("<del>{}</del>", escape(line)),
        _ => escape(line),
    }
}

/// Two forms, so that Enter in the reason's field rejects, and never accepts.
fn decision_form(review: &Review) -> String {
    let start = format!(
        "<form class=\"stack\" method=\"post\" action=\"/drafts\"><input type=\"hidden\" name=\"name\" value=\"{}\">",
        escape(&review.waiting.reference)
    );
    let mut html = "<h2>Decide</h2>".to_owned();
    if review.obstacle.is_none() {
        html += &format!(
            "{start}<input type=\"hidden\" name=\"base\" value=\"{}\">\
             <button name=\"decision\" value=\"accept\">Accept</button></form>",
            review.revision
        );
    }
    html + &format!(
        "{start}<label for=\"reason\">Why not, for the log</label><input id=\"reason\" name=\"reason\">\
         <button name=\"decision\" value=\"reject\">Reject</button></form>"
    )
}
