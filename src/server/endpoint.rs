//! `/mcp`. It keeps nothing between requests, so any server on the same remote can take the next one.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::json;

use super::gate::text_of;
use super::{Refusal, Shared, read_body};
use crate::base::limits;
use crate::mcp::{self, message};
use crate::team::tokens::Member;

/// An older client says its name only in its first request, but sends this header back with each later one. So the
/// header holds the name.
const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
const INVALID_REQUEST: i32 = -32600;

pub async fn handle(
    State(shared): State<Arc<Shared>>,
    Extension(member): Extension<Member>,
    request: Request,
) -> Result<Response, Refusal> {
    if request.method() != Method::POST {
        return Ok((StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "POST")]).into_response());
    }
    let (parts, body) = request.into_parts();
    let body = read_body(
        Request::from_parts(parts.clone(), body),
        limits::REQUEST_BYTES,
    )
    .await?;
    let body = match message::admit(body.into()) {
        Ok(body) => body,
        Err(message::Refusal { id, reason }) => {
            let error = json!({"code": INVALID_REQUEST, "message": reason});
            let reply = json!({"jsonrpc": "2.0", "id": id, "error": error});
            return Ok((StatusCode::BAD_REQUEST, Json(reply)).into_response());
        }
    };
    let introduced = message::client_name(&body);

    let agent = match text_of(&parts.headers, SESSION_ID) {
        "" => text_of(&parts.headers, header::USER_AGENT)
            .split('/')
            .next()
            .map(str::to_owned),
        session => Some(percent_decode_str(session).decode_utf8_lossy().into_owned()),
    };
    let service = mcp::http::service(Arc::clone(&shared.team), member, agent);
    let response = service
        .handle(Request::from_parts(parts, Body::from(body)))
        .await;
    let mut response = response.map(Body::new);
    if let Some(name) = introduced
        && let Ok(id) =
            HeaderValue::try_from(utf8_percent_encode(&name, NON_ALPHANUMERIC).to_string())
    {
        response.headers_mut().insert(SESSION_ID, id);
    }
    Ok(response)
}
