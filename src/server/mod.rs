//! The shared server: MCP at `/mcp`, and the viewer beside it, for holders of a token.
//!
//! Every request passes `gate`, which puts the [`Member`] in it. Every call of a tool goes through [`Team::call`].

mod drafts;
mod endpoint;
mod gate;
mod rate;
mod sign_in;
mod site;
mod upload;

use std::io::ErrorKind;
use std::net::TcpListener;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post, put};
use axum::{Json, Router, middleware};

pub use site::Site;

use crate::base::Silent;
use crate::ops::{self, Action, Answer, Ingest};
use crate::snapshot::Location;
use crate::team::tokens::{Member, Tokens};
use crate::team::{Keeper, Policy, Team};
use crate::view;
use rate::Rates;
use sign_in::Sessions;

/// How long the calls under way have to finish once the server is told to stop.
const STOP_PATIENCE: Duration = Duration::from_secs(20);
const BODY_TIME_LIMIT: Duration = Duration::from_secs(120);
/// Calls beyond these wait their turn, which bounds the memory that they take.
const CALLS_PER_CORE: usize = 4;

pub struct Options {
    pub address: String,
    pub site: Site,
    pub tokens: Tokens,
    pub requests_per_minute: NonZero<u32>,
    pub policy: Policy,
}

struct Shared {
    team: Arc<Team>,
    keeper: Option<Keeper>,
    site: Site,
    tokens: Tokens,
    sessions: Sessions,
    rates: Rates,
}

/// Serves until Ctrl-C or SIGTERM. `announce` is given the address once connections are taken.
pub fn serve(location: Location, options: Options, announce: impl FnOnce(&str)) -> Result<()> {
    let listener = TcpListener::bind(&options.address).map_err(|error| {
        let remedy = match error.kind() {
            ErrorKind::AddrInUse => "stop what listens there, or give --http another port",
            _ => "give --http an address of this machine, such as 127.0.0.1:7458",
        };
        anyhow!("cannot listen on {}: {error}: {remedy}", options.address)
    })?;
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;
    let (team, keeper) = Team::open(location, options.policy)?;
    let warming = Arc::clone(&team.workspace);
    std::thread::Builder::new().spawn(move || warming.warm_up())?;
    let shared = Arc::new(Shared {
        team: Arc::new(team),
        keeper,
        site: options.site,
        sessions: Sessions::new(&options.tokens),
        tokens: options.tokens,
        rates: Rates::new(options.requests_per_minute),
    });

    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(cores * CALLS_PER_CORE)
        .enable_all()
        .build()
        .context("cannot start the server")?;
    let outcome = runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let (stop, is_overdue) = (stop_signal()?, stop_signal()?);
        announce(&format!("http://{address}"));
        let serving = axum::serve(listener, router(&shared)).with_graceful_shutdown(stop);
        tokio::select! {
            outcome = serving => outcome,
            () = async { is_overdue.await; tokio::time::sleep(STOP_PATIENCE).await } => Ok(()),
        }
    });
    if let Some(keeper) = &shared.keeper {
        keeper.stop();
    }
    // The store's journal covers a write that is still running.
    runtime.shutdown_background();
    Ok(outcome?)
}

/// A new route also needs a row in `gate::ROUTES`.
fn router(shared: &Arc<Shared>) -> Router {
    let withheld = shared.team.policy.withheld.clone();
    let viewer = view::router(
        Arc::clone(&shared.team.workspace),
        Some(view::Sharing { withheld }),
    );
    Router::new()
        .route("/mcp", any(endpoint::handle))
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/status", get(status))
        .route("/sign-in", get(sign_in::form).post(sign_in::submit))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/account", get(sign_in::account))
        .route("/drafts", get(drafts::show).post(drafts::decide))
        .route("/documents", get(upload::form))
        .route("/documents/{name}", put(upload::receive))
        .route(upload::SCRIPT_PATH, get(upload::script))
        .with_state(Arc::clone(shared))
        .fallback_service(viewer)
        .layer(middleware::from_fn_with_state(
            Arc::clone(shared),
            gate::admit,
        ))
}

/// Listens from this call on, so that no signal is missed.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()> + Send + 'static> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()> + Send + 'static> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

async fn status(State(shared): State<Arc<Shared>>) -> Response {
    let mut git = shared.keeper.as_ref().map(Keeper::status);
    for problem in git.iter_mut().flat_map(|git| git.problems.values_mut()) {
        *problem = shared.team.folders.hide(problem);
    }
    Json(serde_json::json!({"version": env!("CARGO_PKG_VERSION"), "git": git})).into_response()
}

impl Shared {
    /// A write that comes by a form or an upload. It waits its turn among those that come by MCP.
    async fn ingest(&self, member: Member, ingest: Ingest) -> Result<Answer> {
        let team = Arc::clone(&self.team);
        let queue = match ingest.action {
            Some(Action::Add) => &team.intake_turn,
            _ => &team.write_turn,
        };
        let turn = Arc::clone(queue).lock_owned().await;
        let write = move || {
            let _turn = turn;
            team.call(&member, None, &ops::Request::Ingest(ingest), &Silent)
        };
        tokio::task::spawn_blocking(write).await?
    }
}

/// Why a request is not served, in plain text.
struct Refusal(StatusCode, String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let headers = [(header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
        (self.0, headers, format!("{}\n", self.1)).into_response()
    }
}

/// Refuses a body that says that it is too large before any of it is read.
async fn read_body(request: Request, limit: u64) -> Result<Bytes, Refusal> {
    let too_large = || {
        let reason = format!(
            "The request is over the limit of {} KiB: send less at a time.",
            limit >> 10
        );
        Refusal(StatusCode::PAYLOAD_TOO_LARGE, reason)
    };
    let declared = request.headers().get(header::CONTENT_LENGTH);
    let declared = declared.and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
    if declared.is_some_and(|length| length > limit) {
        return Err(too_large());
    }
    let reading = axum::body::to_bytes(request.into_body(), limit as usize);
    match tokio::time::timeout(BODY_TIME_LIMIT, reading).await {
        Ok(read) => read.map_err(|_| too_large()),
        Err(_) => {
            let reason = "The request took too long to arrive: send it again.";
            Err(Refusal(StatusCode::REQUEST_TIMEOUT, reason.to_owned()))
        }
    }
}

/// The fields of a form.
async fn read_form(request: Request) -> Result<std::collections::HashMap<String, String>, Refusal> {
    const FORM_BYTES: u64 = 16 << 10;
    let body = read_body(request, FORM_BYTES).await?;
    Ok(url::form_urlencoded::parse(&body).into_owned().collect())
}

/// One of the server's own pages, in the viewer's frame.
fn page(status: StatusCode, title: &str, body_html: &str) -> Response {
    let mut response = view::plain_page(status, title, body_html);
    // Under the viewer's `no-referrer`, a browser sends a form with `Origin: null`, which the gate refuses.
    let policy = HeaderValue::from_static("same-origin");
    response
        .headers_mut()
        .insert(header::REFERRER_POLICY, policy);
    response
}
