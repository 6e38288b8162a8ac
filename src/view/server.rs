//! The viewer over HTTP.

use std::cell::Cell;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};

use super::address::{Address, Parameters};
use super::context::{Kept, Pace, Sharing, View};
use super::frame::{self, CONTENT_SECURITY_POLICY, Screen};
use super::{agent, health, html, media, search};
use crate::base::{RelPath, Silent, lock};
use crate::model::{Generations, Layout, Mark};
use crate::snapshot::{Location, Snapshot, Workspace};

const DEFAULT_PORT: u16 = 7457;
const HTML: &str = "text/html; charset=utf-8";
/// The version of a page that its script must fetch again at once.
const UNFINISHED: &str = "unfinished";
/// After a change, the page that met it has the machine to itself for this long.
const QUIET: Duration = Duration::from_millis(500);
/// Further changes put the preparing off for no longer than this.
const MAX_DELAY: Duration = Duration::from_secs(5);

struct Viewer {
    workspace: Arc<Workspace>,
    sharing: Option<Sharing>,
    latest: Mutex<Option<Arc<Version>>>,
    /// Is told of each new version, to prepare its slow pages.
    preparer: Option<SyncSender<()>>,
}

/// One state of the project.
struct Version {
    /// With the generations of the mounts, and the last commit.
    state: (Vec<Generations>, Layout, Option<String>),
    /// Unlike that of any other state, also in an earlier process.
    name: String,
    changes: Mark,
    checks_started: Once,
    kept: Kept,
}

impl Version {
    /// What the next version, with this layout and last commit, starts from.
    fn hand_on(&self, layout: &Layout, commit: &Option<String>) -> Kept {
        let mut kept = Kept::default();
        let (_, own_layout, own_commit) = &self.state;
        if own_layout == layout && own_commit == commit {
            kept.former_findings = match self.kept.findings.get() {
                Some(Ok(findings)) => Some((Arc::clone(findings), self.changes)),
                _ => self.kept.former_findings.clone(),
            };
        }
        kept
    }
}

/// Serves on loopback until the process ends.
pub fn serve(location: Location, port: Option<u16>, announce: impl FnOnce(&str)) -> Result<()> {
    let workspace = Arc::new(Workspace::for_server(location));
    workspace.locate()?;
    let listener =
        listen(port).context("cannot listen on that port: choose another with --port")?;
    listener.set_nonblocking(true)?;
    announce(&format!("http://{}/", listener.local_addr()?));

    let (preparer, changes) = mpsc::sync_channel(1);
    let viewer = Arc::new(Viewer {
        workspace,
        sharing: None,
        latest: Mutex::default(),
        preparer: Some(preparer),
    });
    // In a pool of its own, so that no visitor's work queues behind it.
    let pool = rayon::ThreadPoolBuilder::new().build()?;
    let preparing = Arc::clone(&viewer);
    std::thread::spawn(move || preparing.work_ahead(&pool, &changes));
    let app = routes(viewer).layer(middleware::from_fn(only_as_loopback));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        Ok(axum::serve(listener, app).await?)
    })
}

/// Every route of the viewer. It answers anyone who reaches it.
pub fn router(workspace: Arc<Workspace>, sharing: Option<Sharing>) -> Router {
    routes(Arc::new(Viewer {
        workspace,
        sharing,
        latest: Mutex::default(),
        preparer: None,
    }))
}

fn routes(viewer: Arc<Viewer>) -> Router {
    Router::new()
        .fallback(axum::routing::get(handle))
        .with_state(viewer)
}

/// `body` in the frame, with nothing of the project.
pub fn plain_page(status: StatusCode, title: &str, body: &str) -> Response {
    let screen = Screen::new(title, body.to_owned());
    respond(status, HTML, frame::plain_document(&screen))
}

/// With no port given, takes any free one if the default is taken.
fn listen(port: Option<u16>) -> std::io::Result<TcpListener> {
    let bind = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    match port {
        Some(port) => bind(port),
        None => bind(DEFAULT_PORT).or_else(|_| bind(0)),
    }
}

/// Another site could point its own name at this address, and read the wiki through a visitor's browser.
async fn only_as_loopback(request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST);
    let host = host
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    let name = host.rsplit_once(':').map_or(host, |(name, _port)| name);
    if !matches!(name, "127.0.0.1" | "localhost") {
        let refusal = "This wiki is served only as 127.0.0.1 or localhost.";
        return (StatusCode::FORBIDDEN, refusal).into_response();
    }
    next.run(request).await
}

async fn handle(
    State(viewer): State<Arc<Viewer>>,
    uri: Uri,
    headers: HeaderMap,
    Query(parameters): Query<Parameters>,
) -> Response {
    if let Some(asset) = frame::asset(uri.path()) {
        let mut response = respond(StatusCode::OK, asset.media_type, asset.text);
        let for_a_day = HeaderValue::from_static("max-age=86400");
        response
            .headers_mut()
            .insert(header::CACHE_CONTROL, for_a_day);
        return response;
    }
    let is_shared = viewer.sharing.is_some();
    // A page's script, like any other client, waits for the whole.
    let is_window = headers
        .get("sec-fetch-mode")
        .is_some_and(|mode| mode == "navigate");
    let pace = if is_window && !parameters.contains_key("wait") {
        Pace::MayDefer
    } else {
        Pace::Whole
    };
    let answer = move || {
        let work = |snapshot: &Snapshot| Ok(viewer.answer(snapshot, uri.path(), &parameters, pace));
        viewer.workspace.with(&Silent, work)
    };
    let outcome = tokio::task::spawn_blocking(answer).await;
    outcome
        .unwrap_or_else(|error| Err(error.into()))
        .unwrap_or_else(|error| {
            let mut message = html::notice(&format!("{error:#}"));
            // It may name the server's folders.
            if is_shared {
                tracing::warn!("a page cannot be shown: {error:#}");
                message = html::notice("The server's log says why.");
            }
            plain_page(
                StatusCode::INTERNAL_SERVER_ERROR,
                "This cannot be shown",
                &message,
            )
        })
}

fn respond(status: StatusCode, media_type: &str, body: impl IntoResponse) -> Response {
    let policy = format!("{CONTENT_SECURITY_POLICY}; frame-ancestors 'none'");
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (status, headers, body).into_response()
}

impl Viewer {
    /// Does what the first visit to a page would wait for: at the start, and after each change that an open page sees.
    fn work_ahead(&self, pool: &rayon::ThreadPool, changes: &Receiver<()>) {
        // An error is shown by each page.
        let _ = self.workspace.with(&Silent, |snapshot| {
            self.prepare_first_screens(snapshot);
            Ok(())
        });
        self.workspace.warm_up();
        loop {
            let start = Instant::now();
            let _ = self.workspace.with(&Silent, |snapshot| {
                self.prepare(pool, snapshot);
                Ok(())
            });
            // However often files are saved, it rests for half of the time.
            std::thread::sleep(start.elapsed());
            if changes.recv().is_err() {
                return;
            }
            let deadline = Instant::now() + MAX_DELAY;
            while changes.recv_timeout(QUIET).is_ok() && Instant::now() < deadline {}
        }
    }

    /// Draws the screens that take a pass over the whole project, for the sake of what is kept on the way.
    fn prepare(&self, pool: &rayon::ThreadPool, snapshot: &Snapshot) {
        self.prepare_first_screens(snapshot);
        pool.install(|| (snapshot.conflicts(), snapshot.duplicates()));
        let version = self.version(snapshot);
        let _ = super::screen(
            &self.view(snapshot, &version, Pace::Whole),
            &Address::Health,
        );
    }

    /// Those that a visitor comes to first need no search index, so they need not wait for it.
    fn prepare_first_screens(&self, snapshot: &Snapshot) {
        let version = self.version(snapshot);
        let view = self.view(snapshot, &version, Pace::Whole);
        for address in [
            Address::Home,
            Address::File(snapshot.project.layout.architecture()),
            Address::Map(RelPath::root()),
        ] {
            let _ = super::screen(&view, &address);
        }
        snapshot.test_graph();
    }

    fn view<'a>(&'a self, snapshot: &'a Snapshot, version: &'a Version, pace: Pace) -> View<'a> {
        View {
            snapshot,
            kept: &version.kept,
            site: None,
            mount: None,
            sharing: self.sharing.as_ref(),
            pace: Cell::new(pace),
        }
    }

    fn answer(
        self: &Arc<Self>,
        snapshot: &Snapshot,
        route: &str,
        parameters: &Parameters,
        pace: Pace,
    ) -> Response {
        let version = self.version(snapshot);
        let view = self.view(snapshot, &version, pace);
        if route == "/version" {
            return respond(StatusCode::OK, "text/plain", version.name.clone());
        }
        if route == "/suggest" {
            let typed = parameters.get("q").map_or("", String::as_str);
            return respond(StatusCode::OK, HTML, search::suggestions(&view, typed));
        }
        let framed = |status, address: &Address, screen: &Screen| {
            let name = match view.pace.get() {
                Pace::Deferred => UNFINISHED,
                _ => version.name.as_str(),
            };
            respond(status, HTML, frame::document(&view, address, screen, name))
        };
        let found = Address::parse(route, parameters).and_then(|address| {
            let screen = match &address {
                Address::Attachment(path) => {
                    let (media_type, bytes) = media::read(&view, path)?;
                    return Ok(respond(StatusCode::OK, media_type, bytes));
                }
                Address::Agent { tool, argument } => {
                    agent::show(&self.workspace, &view.call(), tool, argument)
                }
                other => super::screen(&view, other)?,
            };
            if view.pace.get() == Pace::Deferred && matches!(address, Address::Health) {
                let start = || self.start_checks(snapshot.clone(), Arc::clone(&version));
                version.checks_started.call_once(start);
            }
            Ok(framed(StatusCode::OK, &address, &screen))
        });
        // In the whole frame, so that the page comes back by itself when its file does.
        found.unwrap_or_else(|error| {
            let screen = Screen::new("Not found", html::notice(&format!("{error:#}")));
            framed(StatusCode::NOT_FOUND, &Address::Home, &screen)
        })
    }

    /// They run while the browser opens the page that will ask for them.
    fn start_checks(self: &Arc<Self>, snapshot: Snapshot, version: Arc<Version>) {
        let viewer = Arc::clone(self);
        tokio::task::spawn_blocking(move || {
            let _ = health::findings(&viewer.view(&snapshot, &version, Pace::Whole));
        });
    }

    fn version(&self, snapshot: &Snapshot) -> Arc<Version> {
        let project = &snapshot.project;
        let last_commit = project.history.recent().first().map(|it| it.id.clone());
        let mut generations = vec![project.generations];
        generations.extend(
            snapshot
                .mounts
                .iter()
                .map(|it| it.snapshot.project.generations),
        );
        let state = (generations, project.layout.clone(), last_commit);
        let mut latest = lock(&self.latest);
        let former = latest.take_if(|version| version.state != state);
        Arc::clone(latest.get_or_insert_with(|| {
            if let Some(preparer) = &self.preparer {
                // If its channel is full, it knows already.
                let _ = preparer.try_send(());
            }
            let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
            let kept = former.map(|former| former.hand_on(&state.1, &state.2));
            Arc::new(Version {
                state,
                name: now.as_nanos().to_string(),
                changes: project.changes.now(),
                checks_started: Once::new(),
                kept: kept.unwrap_or_default(),
            })
        }))
    }
}
