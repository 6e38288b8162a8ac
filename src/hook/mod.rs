//! Answers the events of a coding agent's client, so that knowledge arrives unasked.
//!
//! A hook is a new process that the user waits for, and mostly has nothing to say. So it opens the project only
//! when the event itself, and a `table` of cited statements in the cache, cannot decide.

mod answer;
mod conversation;
mod docs;
mod project;
mod prompt;
pub mod protocol;
mod respond;
mod table;
mod tool;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::model::Layout;
use crate::model::settings::Hook;
use crate::snapshot::Location;
use crate::source;
use conversation::Conversation;
use project::Project;
use protocol::{Dialect, Event, Kind};
pub use tool::split;

/// After this long, a hook gives up and says nothing.
const PATIENCE: Duration = Duration::from_secs(3);
/// That of a main thread, on which the same work runs for any other verb.
const STACK_BYTES: usize = 8 << 20;
pub const DISABLE_VARIABLE: &str = "WIKIC_DISABLE_HOOKS";

/// The client's reply to one event. `None` if there is nothing worth saying.
pub fn run(dialect: Dialect, input: &[u8], location: &Location) -> Result<Option<Value>> {
    let Some(event) = Event::parse(dialect, input)? else {
        return Ok(None);
    };
    if let Kind::OwnCall(id) = &event.kind {
        source::call_folders::note(id, &event.folder);
        return Ok(None);
    }
    let root = find_root(&event.folder, location)?;
    // A plugin's hooks fire in any folder, and one that is no project is not to be indexed unasked.
    let is_project = location.root.is_some() || source::is_marked(&root);
    let project = Project::at(root, location.wiki.clone())?;
    let preparation = project.preparation(dialect);
    if !project.has_cache() {
        tracing::debug!("no cache yet");
        if is_project {
            preparation.start()?;
            if matches!(event.kind, Kind::Start | Kind::Restart) {
                respond::begin(&event, &mut open_conversation(&event, &project)?)?;
            }
        }
        return Ok(None);
    }

    let (sender, receiver) = mpsc::channel();
    let own_event = event.clone();
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            let _ = sender.send(respond_once(&own_event, &project));
            // Freeing a large project takes time, and the process is about to end.
            std::mem::forget(project);
        })?;
    let (text, mut conversation) = match receiver.recv_timeout(source::patience(PATIENCE)) {
        Ok(outcome) => outcome?,
        Err(RecvTimeoutError::Timeout) => {
            tracing::debug!("out of patience");
            preparation.start()?;
            return Ok(None);
        }
        Err(RecvTimeoutError::Disconnected) => {
            bail!("wikic met a bug of its own: please report it")
        }
    };
    // Only now is it certain that the text will be printed.
    conversation.save()?;
    Ok(text.map(|text| event.reply(&text)))
}

/// Fills the cache, for the hooks that come later.
pub fn prepare(location: &Location) -> Result<()> {
    let root = source::find_root(location.root.as_deref())?;
    Project::at(root, location.wiki.clone())?.prepare()
}

/// Whether the project's settings or the user's environment turn a hook off.
pub fn is_disabled(layout: &Layout, hook: Hook) -> bool {
    let named = std::env::var(DISABLE_VARIABLE).unwrap_or_default();
    layout.settings.hooks.disable.contains(&hook)
        || named
            .split([',', ' '])
            .any(|name| name == "all" || name == hook.name())
}

fn respond_once(event: &Event, project: &Project) -> Result<(Option<String>, Conversation)> {
    let mut conversation = open_conversation(event, project)?;
    let text = respond::to(event, project, &mut conversation)?;
    Ok((text, conversation))
}

fn open_conversation(event: &Event, project: &Project) -> Result<Conversation> {
    Conversation::open(project.cache_folder(), event)
        .context("the cache cannot be written: set WIKIC_CACHE_DIR")
}

/// The event's folder follows the agent into a worktree, which the client's variables do not.
fn find_root(folder: &Path, location: &Location) -> Result<PathBuf> {
    let Some(named) = &location.root else {
        return source::find_root_from(folder);
    };
    // Claude Code starts a hook wherever its agent has gone, and the other clients in the project's folder.
    let project_folder = std::env::var_os("CLAUDE_PROJECT_DIR").unwrap_or_default();
    let root = source::find_root(Some(&Path::new(&project_folder).join(named)))?;
    if source::is_fixed_root(Some(named)) {
        return Ok(root);
    }
    source::find_root(Some(&source::follow(root, folder)))
}
