//! The wiki in a browser: read-only, on loopback, with nothing loaded from the web.

mod html;
mod map;
mod overview;
mod page;
mod source;

use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use crate::base::{Silent, secrets};
use crate::snapshot::{Location, Workspace};

const PORT: u16 = 7457;
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const HTML: &str = "text/html; charset=utf-8";

type Parameters = HashMap<String, String>;

pub fn serve(location: Location, port: Option<u16>, announce: impl FnOnce(&str)) -> Result<()> {
    let workspace = Arc::new(Workspace::for_server(location));
    workspace.locate()?;
    let bind = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = port
        .map_or_else(|| bind(PORT).or_else(|_| bind(0)), bind)
        .context("cannot listen on that port: choose another with --port")?;
    listener.set_nonblocking(true)?;
    announce(&format!("http://{}/", listener.local_addr()?));
    let app = Router::new()
        .fallback(axum::routing::get(handle))
        .with_state(workspace);
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(async {
            Ok(axum::serve(tokio::net::TcpListener::from_std(listener)?, app).await?)
        })
}

async fn handle(
    State(workspace): State<Arc<Workspace>>,
    headers: HeaderMap,
    uri: Uri,
    Query(parameters): Query<Parameters>,
) -> Response {
    // Another site could point its own name at this address, and read the wiki through a visitor's browser.
    let host = headers
        .get(header::HOST)
        .and_then(|it| it.to_str().ok())
        .unwrap_or_default();
    if !matches!(
        host.rsplit_once(':').map_or(host, |(name, _)| name),
        "127.0.0.1" | "localhost"
    ) {
        return (
            StatusCode::FORBIDDEN,
            "This wiki is served only as 127.0.0.1 or localhost.",
        )
            .into_response();
    }
    let outcome = tokio::task::spawn_blocking(move || route(&workspace, uri.path(), &parameters))
        .await
        .unwrap_or_else(|error| Err(error.into()));
    let (status, (kind, body)) = match outcome {
        Ok(found) => (StatusCode::OK, found),
        Err(error) => (
            StatusCode::NOT_FOUND,
            (
                HTML,
                html::frame(
                    "Not found",
                    "",
                    &format!(
                        "<h1>Not found</h1><p>{}</p>",
                        html::escape(&format!("{error:#}"))
                    ),
                ),
            ),
        ),
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (status, headers, secrets::mask(&body).into_owned()).into_response()
}

fn route(
    workspace: &Workspace,
    path: &str,
    parameters: &Parameters,
) -> Result<(&'static str, String)> {
    let parameter = |name: &str| parameters.get(name).map_or("", String::as_str);
    match path {
        "/style.css" => return Ok(("text/css", include_str!("assets/style.css").to_owned())),
        "/script.js" => {
            return Ok((
                "text/javascript",
                include_str!("assets/script.js").to_owned(),
            ));
        }
        _ => {}
    }
    let agent = (path == "/agent")
        .then(|| overview::agent(workspace, parameter("tool"), parameter("argument")));
    workspace.with(&Silent, |now| {
        let version = format!(
            "{}-{}",
            now.project.generations.sources, now.project.generations.pages
        );
        let (title, body) = match (path, agent) {
            ("/version", _) => return Ok(("text/plain", version)),
            (_, Some(body)) => ("What the agent sees".to_owned(), body),
            ("/", _) => overview::home(now),
            ("/page", _) => page::show(now, parameter("name"))?,
            ("/search", _) => ("Search".to_owned(), overview::search(now, parameter("q"))?),
            ("/map", _) => ("Map".to_owned(), map::components(now)),
            ("/health", _) => ("Health".to_owned(), overview::health(now)?),
            _ => anyhow::bail!("There is no such address."),
        };
        let notices: String = now
            .notices()
            .iter()
            .map(|it| format!("<p class=\"why\">{}</p>", html::escape(it)))
            .collect();
        Ok((HTML, html::frame(&title, &version, &(notices + &body))))
    })
}
