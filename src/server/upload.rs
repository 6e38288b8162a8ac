//! `/documents`: a document's bytes, from `curl -T` or from a browser.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Refusal, Shared, page, read_body};
use crate::base::limits;
use crate::ops::{Action, Ingest};
use crate::team::Role;
use crate::team::tokens::Member;

pub const SCRIPT_PATH: &str = "/upload.js";

pub async fn receive(
    State(shared): State<Arc<Shared>>,
    Extension(member): Extension<Member>,
    Path(name): Path<String>,
    request: Request,
) -> Result<Response, Refusal> {
    let force = request.uri().query() == Some("force");
    let bytes = read_body(request, limits::REQUEST_BYTES).await?;
    let add = Ingest {
        action: Some(Action::Add),
        source: Some(format!("data:;base64,{}", STANDARD.encode(&bytes))),
        title: Some(name),
        force,
        ..Ingest::default()
    };
    match shared.ingest(member, add).await {
        Ok(answer) => {
            let headers = [(header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
            Ok((headers, format!("{}\n", answer.text)).into_response())
        }
        Err(error) => Err(Refusal(
            StatusCode::UNPROCESSABLE_ENTITY,
            format!("{error:#}"),
        )),
    }
}

pub async fn form(Extension(member): Extension<Member>) -> Response {
    let body = if member.role < Role::Writer {
        "<p>A writer can add documents here. Your role is reader.</p>".to_owned()
    } else {
        format!(
            "<form id=\"upload\" class=\"stack\"><label for=\"files\">Documents, of up to {} MiB each</label>\
             <input id=\"files\" type=\"file\" multiple required><button>Add</button></form>\
             <div id=\"results\" role=\"status\"></div><script src=\"{SCRIPT_PATH}\"></script>",
            limits::REQUEST_BYTES >> 20
        )
    };
    page(StatusCode::OK, "Add documents", &body)
}

pub async fn script() -> Response {
    let headers = [(header::CONTENT_TYPE, "text/javascript")];
    (headers, include_str!("upload.js")).into_response()
}
