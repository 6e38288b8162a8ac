//! The wiki in a browser: read-only, on loopback, with nothing loaded from the web.

mod article;
mod health;
mod html;
mod map;
mod overview;
mod page;
mod reference;
mod source;
mod tools;

use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use axum::Router;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use crate::base::{Silent, secrets};
use crate::snapshot::{Location, Snapshot, Workspace};
use html::Screen;

const DEFAULT_PORT: u16 = 7457;
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const HTML: &str = "text/html; charset=utf-8";

type Parameters = HashMap<String, String>;

struct Content {
    media_type: &'static str,
    body: String,
}

impl Content {
    fn new(media_type: &'static str, body: impl Into<String>) -> Self {
        Self {
            media_type,
            body: body.into(),
        }
    }
}

pub fn serve(location: Location, port: Option<u16>, announce: impl FnOnce(&str)) -> Result<()> {
    let workspace = Arc::new(Workspace::for_server(location));
    workspace.locate()?;
    let listener =
        listen(port).context("cannot listen on that port: choose another with --port")?;
    listener.set_nonblocking(true)?;
    announce(&format!("http://{}/", listener.local_addr()?));

    let app = Router::new()
        .fallback(axum::routing::get(handle))
        .with_state(workspace);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        Ok(axum::serve(listener, app).await?)
    })
}

/// With no port given, takes any free one if the default is taken.
fn listen(port: Option<u16>) -> std::io::Result<TcpListener> {
    let bind = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    match port {
        Some(port) => bind(port),
        None => bind(DEFAULT_PORT).or_else(|_| bind(0)),
    }
}

async fn handle(
    State(workspace): State<Arc<Workspace>>,
    headers: HeaderMap,
    uri: Uri,
    Query(parameters): Query<Parameters>,
) -> Response {
    if !names_loopback(&headers) {
        let refusal = "This wiki is served only as 127.0.0.1 or localhost.";
        return (StatusCode::FORBIDDEN, refusal).into_response();
    }
    let outcome = tokio::task::spawn_blocking(move || route(&workspace, uri.path(), &parameters))
        .await
        .unwrap_or_else(|error| Err(error.into()));
    match outcome {
        Ok(content) => respond(StatusCode::OK, &content),
        Err(error) => {
            let message = format!("<p>{}</p>", html::escape(&format!("{error:#}")));
            let page = html::frame(&Screen::headed("Not found", &message), "");
            respond(StatusCode::NOT_FOUND, &Content::new(HTML, page))
        }
    }
}

/// Another site could point its own name at this address, and read the wiki through a visitor's browser.
fn names_loopback(headers: &HeaderMap) -> bool {
    let host = headers
        .get(header::HOST)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    let name = host.rsplit_once(':').map_or(host, |(name, _port)| name);
    matches!(name, "127.0.0.1" | "localhost")
}

fn respond(status: StatusCode, content: &Content) -> Response {
    let headers = [
        (header::CONTENT_TYPE, content.media_type),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (status, headers, secrets::mask(&content.body).into_owned()).into_response()
}

fn route(workspace: &Workspace, path: &str, parameters: &Parameters) -> Result<Content> {
    let parameter = |name: &str| parameters.get(name).map_or("", String::as_str);
    match path {
        "/style.css" => Ok(Content::new("text/css", include_str!("assets/style.css"))),
        "/script.js" => Ok(Content::new(
            "text/javascript",
            include_str!("assets/script.js"),
        )),
        "/version" => workspace.with(&Silent, |snapshot| {
            Ok(Content::new("text/plain", version(snapshot)))
        }),
        // A tool's call takes a snapshot of its own.
        "/agent" => {
            let screen = tools::agent(workspace, parameter("tool"), parameter("argument"));
            workspace.with(&Silent, |snapshot| Ok(framed(snapshot, screen)))
        }
        _ => workspace.with(&Silent, |snapshot| {
            let screen = match path {
                "/" => overview::home(snapshot),
                "/page" => reference::show(snapshot, parameter("name"))?,
                "/search" => tools::search(snapshot, parameter("q"))?,
                "/map" => map::show(snapshot),
                "/health" => health::show(snapshot)?,
                _ => bail!("There is no such address."),
            };
            Ok(framed(snapshot, screen))
        }),
    }
}

/// Differs after any edit of a source or a page.
fn version(snapshot: &Snapshot) -> String {
    let generations = &snapshot.project.generations;
    format!("{}-{}", generations.sources, generations.pages)
}

/// The screen below the snapshot's notices, in the frame.
fn framed(snapshot: &Snapshot, mut screen: Screen) -> Content {
    let mut notices = String::new();
    for notice in snapshot.notices() {
        notices += &format!("<p class=\"why\">{}</p>", html::escape(&notice));
    }
    screen.body.insert_str(0, &notices);
    Content::new(HTML, html::frame(&screen, &version(snapshot)))
}
