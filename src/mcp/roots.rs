//! Asks the client in which folders it works.
//!
//! A client that enters a git worktree keeps its servers running and sends them no notice, so each call asks.

// Roots are deprecated, and nothing else in the protocol tells a server where its client works.
#![allow(deprecated)]

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
};
use rmcp::service::RequestContext;

use crate::base::lock;
use crate::source::call_folders;

const REPLY_TIME_LIMIT: Duration = Duration::from_secs(2);
/// A client that offers roots and has never given them is asked this often.
const MAX_UNANSWERED: usize = 2;
/// The name of the question and of its answer, where they travel with the call.
const INPUT_KEY: &str = "roots";
/// Claude Code gives its hooks the same id.
const CALL_ID_KEY: &str = "claudecode/toolUseId";

#[derive(Default)]
pub struct Roots {
    /// What the client last said. `None` until it has.
    latest: Mutex<Option<Vec<PathBuf>>>,
    unanswered: AtomicUsize,
}

pub enum Reply {
    /// Empty if the client does not say.
    Folders(Vec<PathBuf>),
    /// The client is to send the call again, with its roots.
    Ask(InputRequiredResult),
}

/// The folder of the agent that makes this call, if a hook has noted it. A client's roots are only those of
/// its main agent, and stay as they are after a `cd`.
pub fn noted_folder(context: &RequestContext<RoleServer>) -> Option<PathBuf> {
    call_folders::take(context.meta.get(CALL_ID_KEY)?.as_str()?)
}

impl Roots {
    pub async fn ask(
        &self,
        params: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Reply {
        let offers_roots = context
            .client_capabilities()
            .is_some_and(|capabilities| capabilities.roots.is_some());
        if !offers_roots {
            return Reply::Folders(Vec::new());
        }
        let may_send_requests = context
            .protocol_version()
            .is_none_or(|version| version.has_initialize());
        let roots = if may_send_requests {
            self.request(context).await
        } else if params.input_responses.is_some() || params.request_state.is_some() {
            attached_roots(params)
        } else {
            return Reply::Ask(question());
        };

        let mut latest = self.latest();
        if let Some(roots) = roots {
            *latest = Some(local_folders(&roots));
        }
        Reply::Folders(latest.clone().unwrap_or_default())
    }

    async fn request(&self, context: &RequestContext<RoleServer>) -> Option<ListRootsResult> {
        let has_answered = self.latest().is_some();
        if !has_answered && self.unanswered.load(Ordering::Relaxed) >= MAX_UNANSWERED {
            return None;
        }
        match tokio::time::timeout(REPLY_TIME_LIMIT, context.peer.list_roots()).await {
            Ok(Ok(roots)) => Some(roots),
            _ => {
                self.unanswered.fetch_add(1, Ordering::Relaxed);
                None
            }
        }
    }

    fn latest(&self) -> MutexGuard<'_, Option<Vec<PathBuf>>> {
        lock(&self.latest)
    }
}

fn question() -> InputRequiredResult {
    let request = InputRequest::ListRoots(ListRootsRequest::default());
    // The state marks the second try, so that a client which gives no answer is not asked for ever.
    InputRequiredResult::new(
        Some([(INPUT_KEY.to_owned(), request)].into()),
        Some(INPUT_KEY.to_owned()),
    )
}

fn attached_roots(params: &CallToolRequestParams) -> Option<ListRootsResult> {
    let answer = params.input_responses.as_ref()?.get(INPUT_KEY)?;
    serde_json::from_value(answer.clone()).ok()
}

fn local_folders(answer: &ListRootsResult) -> Vec<PathBuf> {
    let folder = |uri: &str| match url::Url::parse(uri) {
        Ok(url) if url.scheme() == "file" && url.host().is_none() => url.to_file_path().ok(),
        _ => None,
    };
    let roots = answer.roots.iter();
    roots.filter_map(|root| folder(&root.uri)).collect()
}
