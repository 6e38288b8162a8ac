//! A browser gives its token once, in a form, and gets a cookie that is not the token.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};

use super::gate::text_of;
use super::{Refusal, Shared, read_form};
use crate::base::{Digest, lock};
use crate::team::tokens::{self, Member, TokenHash, Tokens};
use crate::view::escape;

const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_SESSIONS_PER_TOKEN: usize = 20;

/// They are kept in memory alone, so a restart signs everyone out.
pub struct Sessions {
    /// Cookies know no ports, so two servers on one host need two names.
    cookie_name: String,
    /// By the hash of the cookie's value.
    open: Mutex<HashMap<TokenHash, Session>>,
}

struct Session {
    token: TokenHash,
    started: Instant,
}

impl Sessions {
    pub fn new(tokens: &Tokens) -> Self {
        let project = Digest::of(tokens.folder.to_string_lossy().as_bytes());
        Self {
            cookie_name: format!("wikic-{}", project.short(8)),
            open: Mutex::default(),
        }
    }

    /// The token that the browser signed in with. It may have been removed since.
    pub fn token(&self, headers: &HeaderMap) -> Option<TokenHash> {
        let id = self.id_in(headers)?;
        let open = self.lock();
        let session = open.get(&id)?;
        (session.started.elapsed() < LIFETIME).then_some(session.token)
    }

    /// Returns the cookie's value.
    fn start(&self, token: TokenHash) -> anyhow::Result<String> {
        let secret = tokens::random_secret()?;
        let mut open = self.lock();
        let own = open.iter().filter(|(_, session)| session.token == token);
        if own.clone().count() >= MAX_SESSIONS_PER_TOKEN
            && let Some(oldest) = own.min_by_key(|(_, it)| it.started).map(|(id, _)| *id)
        {
            open.remove(&oldest);
        }
        let started = Instant::now();
        open.insert(TokenHash::of(&secret), Session { token, started });
        Ok(secret)
    }

    fn id_in(&self, headers: &HeaderMap) -> Option<TokenHash> {
        let lines = headers.get_all(header::COOKIE).into_iter();
        let cookies = lines
            .filter_map(|line| line.to_str().ok())
            .flat_map(|line| line.split(';'));
        let mut pairs = cookies.filter_map(|cookie| cookie.trim().split_once('='));
        let (_, value) = pairs.find(|(name, _)| *name == self.cookie_name)?;
        Some(TokenHash::of(value))
    }

    /// `Lax`, so that a link from a chat opens its page. No `GET` changes anything.
    fn cookie(&self, value: &str, lifetime: Duration, is_secure: bool) -> String {
        let (name, seconds) = (&self.cookie_name, lifetime.as_secs());
        let secure = if is_secure { "; Secure" } else { "" };
        format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}")
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<TokenHash, Session>> {
        lock(&self.open)
    }
}

/// The form, which leads on to `next`.
pub fn page(status: StatusCode, next: &str, problem_html: &str) -> Response {
    let form = format!(
        "{problem_html}<form class=\"stack\" method=\"post\" action=\"/sign-in\">\
         <input type=\"hidden\" name=\"next\" value=\"{}\">\
         <label for=\"token\">Your token</label>\
         <input id=\"token\" name=\"token\" type=\"password\" autocomplete=\"current-password\" required autofocus>\
         <button>Sign in</button></form>\
         <p class=\"quiet\">Whoever runs this wiki makes you one with <code>wikic token add</code>.</p>",
        escape(next)
    );
    super::page(status, "Sign in", &form)
}

pub async fn form() -> Response {
    page(StatusCode::OK, "/", "")
}

pub async fn submit(
    State(shared): State<Arc<Shared>>,
    request: Request,
) -> Result<Response, Refusal> {
    let is_secure = text_of(request.headers(), header::ORIGIN).starts_with("https:");
    let fields = read_form(request).await?;
    let next = fields.get("next").map(String::as_str);
    let next = next.filter(|next| is_own_path(next)).unwrap_or("/");
    let token = TokenHash::of(fields.get("token").map_or("", String::as_str));
    if shared.tokens.find(token).is_none() {
        let problem = "<p class=\"why\">That token is not valid, or has been removed.</p>";
        return Ok(page(StatusCode::UNAUTHORIZED, next, problem));
    }
    let sessions = &shared.sessions;
    let secret = sessions
        .start(token)
        .map_err(|error| Refusal(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    let cookie = sessions.cookie(&secret, LIFETIME, is_secure);
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to(next)).into_response())
}

pub async fn sign_out(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> Response {
    let sessions = &shared.sessions;
    if let Some(id) = sessions.id_in(&headers) {
        sessions.lock().remove(&id);
    }
    let cookie = sessions.cookie("", Duration::ZERO, false);
    ([(header::SET_COOKIE, cookie)], Redirect::to("/sign-in")).into_response()
}

pub async fn account(Extension(member): Extension<Member>) -> Response {
    let body = format!(
        "<p>You are signed in as {}, with the role {}.</p>\
         <form method=\"post\" action=\"/sign-out\"><button>Sign out</button></form>",
        escape(&member.name),
        member.role
    );
    super::page(StatusCode::OK, "Account", &body)
}

/// To a browser, `//host` and `/\host` are another site.
fn is_own_path(address: &str) -> bool {
    address.starts_with('/')
        && !address.starts_with("//")
        && address.chars().all(|c| c.is_ascii_graphic() && c != '\\')
}
