//! What every request passes: its host and origin, its token, the rate, and the table of routes.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::{Refusal, Shared, sign_in};
use crate::team::Role;
use crate::team::tokens::{Member, TokenHash};
use crate::view;

const MCP: &str = "/mcp";

/// What anyone may ask for, beside the viewer's styles.
const OPEN_ROUTES: [(Method, &str); 4] = [
    (Method::GET, "/healthz"),
    (Method::GET, "/sign-in"),
    (Method::POST, "/sign-in"),
    (Method::POST, "/sign-out"),
];
/// The least role for each of the rest. The first row that fits counts, and what none fits is refused. A path that
/// ends with `/` stands for all below it.
const ROUTES: [(Method, &str, Role); 5] = [
    // Each tool and action has its own row, in `team::access`.
    (Method::POST, MCP, Role::Reader),
    (Method::POST, "/drafts", Role::Approver),
    (Method::PUT, "/documents/", Role::Writer),
    (Method::GET, "/status", Role::Approver),
    // The viewer, which only reads.
    (Method::GET, "/", Role::Reader),
];

pub async fn admit(
    State(shared): State<Arc<Shared>>,
    mut request: Request,
    next: Next,
) -> Response {
    let (method, path) = (request.method().clone(), request.uri().path().to_owned());
    let mut name = String::new();
    let checked = check(&shared, &request);
    let response = match checked {
        Err(refusal) => *refusal,
        Ok(None) => next.run(request).await,
        Ok(Some(member)) => {
            name.clone_from(&member.name);
            // What lies behind the gate cannot log what it is not given.
            request.headers_mut().remove(header::AUTHORIZATION);
            request.headers_mut().remove(header::COOKIE);
            request.extensions_mut().insert(member);
            next.run(request).await
        }
    };
    // Without the query, which may hold a question.
    tracing::info!("{method} {path} {} {name}", response.status().as_u16());
    response
}

/// Who sent it, unless the route is open to all.
fn check(shared: &Shared, request: &Request) -> Result<Option<Member>, Box<Response>> {
    let refuse = |status, reason: String| Box::new(Refusal(status, reason).into_response());
    check_site(shared, request.headers())
        .map_err(|reason| refuse(StatusCode::FORBIDDEN, reason.into()))?;

    let path = request.uri().path();
    let method = if request.method() == Method::HEAD {
        Method::GET
    } else {
        request.method().clone()
    };
    let is_open = OPEN_ROUTES
        .iter()
        .any(|row| row.0 == method && row.1 == path);
    if is_open || (method == Method::GET && view::is_asset(path)) {
        return Ok(None);
    }

    let token = token_of(shared, request);
    let Some((token, member)) = token.and_then(|it| Some((it, shared.tokens.find(it)?))) else {
        return Err(Box::new(unauthorized(request)));
    };
    if let Err(wait) = shared.rates.admit(token, Instant::now()) {
        let seconds = wait.as_secs() + 1;
        let reason = format!(
            "This token is over the limit of {} requests a minute: try again in {seconds} s.",
            shared.rates.per_minute
        );
        let mut refusal = refuse(StatusCode::TOO_MANY_REQUESTS, reason);
        refusal
            .headers_mut()
            .insert(header::RETRY_AFTER, seconds.into());
        return Err(refusal);
    }

    if method == Method::PUT && path.trim_end_matches('/') == "/documents" {
        let reason = "The file's name is missing: send it to /documents/NAME. `curl -T FILE` adds the name if the address ends with a slash.";
        return Err(refuse(StatusCode::METHOD_NOT_ALLOWED, reason.to_owned()));
    }
    let covers = |route: &str| route == path || (route.ends_with('/') && path.starts_with(route));
    let Some((.., least)) = ROUTES
        .into_iter()
        .find(|row| row.0 == method && covers(row.1))
    else {
        let reason = format!("Nobody may send {method} to this address.");
        return Err(refuse(StatusCode::METHOD_NOT_ALLOWED, reason));
    };
    match member.role.ensure_at_least(least, "this address") {
        Ok(()) => Ok(Some(member)),
        Err(error) => Err(refuse(StatusCode::FORBIDDEN, error.to_string())),
    }
}

fn check_site(shared: &Shared, headers: &HeaderMap) -> Result<(), &'static str> {
    let host = text_of(headers, header::HOST);
    if !shared.site.takes_host(host) {
        return Err(
            "This server is not served under that name: start it with --url and the address that people use.",
        );
    }
    let origin = text_of(headers, header::ORIGIN);
    if headers.contains_key(header::ORIGIN) && !shared.site.takes_origin(origin, host) {
        return Err(
            "This server takes no request from another site's page. If the page is its own, start it with --url and that address.",
        );
    }
    Ok(())
}

/// A browser's session is good for the pages, and not for the tools.
fn token_of(shared: &Shared, request: &Request) -> Option<TokenHash> {
    let headers = request.headers();
    match text_of(headers, header::AUTHORIZATION).split_once(' ') {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
            Some(TokenHash::of(token))
        }
        _ if request.uri().path() == MCP => None,
        _ => shared.sessions.token(headers),
    }
}

fn unauthorized(request: &Request) -> Response {
    let wants_page = text_of(request.headers(), header::ACCEPT).contains("text/html");
    let mut response = if wants_page {
        let asked_for = request.uri().path_and_query().map_or("/", |it| it.as_str());
        sign_in::page(StatusCode::UNAUTHORIZED, asked_for, "")
    } else {
        let reason = "This wiki needs a valid token: send `Authorization: Bearer TOKEN`, or open /sign-in. Whoever runs the server makes one with `wikic token add`.";
        Refusal(StatusCode::UNAUTHORIZED, reason.to_owned()).into_response()
    };
    let challenge = HeaderValue::from_static("Bearer realm=\"wikic\"");
    response
        .headers_mut()
        .insert(header::WWW_AUTHENTICATE, challenge);
    response
}

/// Empty if there is no such header.
pub fn text_of(headers: &HeaderMap, name: HeaderName) -> &str {
    let value = headers.get(name).and_then(|value| value.to_str().ok());
    value.unwrap_or_default()
}
