//! What one conversation has been told, and what its edits made stale. It holds only hashes, paths and a time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::protocol::{Event, Kind};
use crate::base::Digest;
use crate::model::ObjectId;

/// Another form of `State` needs another name.
const FOLDER: &str = "conversations";
const MAX_IDLE_TIME: Duration = Duration::from_secs(30 * 24 * 3600);
/// Two sets of hooks report one event within this time.
const ECHO_TIME: Duration = Duration::from_secs(10);
/// A file that changed longer ago was not changed by the command that has just run.
const MAX_COMMAND_TIME: Duration = Duration::from_secs(60);
/// A file system's clock may be this far behind the system's.
const CLOCK_TICK: Duration = Duration::from_millis(20);

pub struct Conversation {
    /// Locked, so that two sets of hooks take turns. With no id for the conversation, nothing is kept.
    file: Option<File>,
    agent: String,
    previous: Option<Past>,
    state: State,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// By agent.
    contexts: BTreeMap<String, Context>,
    /// The versions of the statements that edits made stale, and that no stop has listed.
    stale_statements: BTreeSet<Digest>,
    /// The same for lines of docs, by the commit that the working tree was at.
    stale_docs: BTreeMap<ObjectId, BTreeSet<Digest>>,
    /// What has been looked into, whether or not anything was said of it.
    noticed: BTreeSet<Digest>,
    latest: Option<Past>,
}

#[derive(Default, Serialize, Deserialize)]
struct Context {
    said: BTreeSet<Digest>,
    /// It was compacted at a moment when it could be told nothing, or it started before the index could be had.
    awaits_index: bool,
}

/// An event that was handled.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Past {
    time: SystemTime,
    is_restart: bool,
}

impl Conversation {
    /// It is kept beside the projects' caches, since an agent may move from one worktree to another.
    pub fn open(cache_folder: &Path, event: &Event) -> io::Result<Self> {
        let mut file = None;
        let mut bytes = Vec::new();
        if let Some(id) = &event.conversation {
            let opened = file.insert(lock(&cache_folder.with_file_name(FOLDER), id)?);
            opened.read_to_end(&mut bytes)?;
        }
        let mut state = State::decode(&bytes).unwrap_or_default();
        let previous = state.latest.replace(Past {
            time: SystemTime::now(),
            is_restart: matches!(event.kind, Kind::Restart),
        });
        Ok(Self {
            file,
            agent: event.agent.clone(),
            previous,
            state,
        })
    }

    pub fn save(&mut self) -> Result<()> {
        let Some(file) = &mut self.file else {
            return Ok(());
        };
        let body = postcard::to_stdvec(&self.state)?;
        let bytes = [Digest::of(&body).as_ref(), &body].concat();
        file.rewind()?;
        file.write_all(&bytes)?;
        Ok(file.set_len(bytes.len() as u64)?)
    }

    pub fn has_said(&self, key: Digest) -> bool {
        let context = self.state.contexts.get(&self.agent);
        context.is_some_and(|context| context.said.contains(&key))
    }

    /// Notes that something is being said, and returns whether it is new.
    pub fn say(&mut self, key: Digest) -> bool {
        self.context().said.insert(key)
    }

    /// The agent has lost what it was told, unless this is the same event again from a second set of hooks.
    pub fn restart(&mut self) {
        let is_echo = self.previous.is_some_and(|past| {
            past.is_restart && past.time.elapsed().is_ok_and(|age| age < ECHO_TIME)
        });
        if !is_echo {
            *self.context() = Context::default();
        }
    }

    pub fn expect_compaction(&mut self) {
        *self.context() = Context {
            awaits_index: true,
            ..Context::default()
        };
    }

    pub fn await_index(&mut self) {
        self.context().awaits_index = true;
    }

    /// Whether the index is still due. It is so only once.
    pub fn take_awaited_index(&mut self) -> bool {
        std::mem::take(&mut self.context().awaits_index)
    }

    pub fn add_stale_statement(&mut self, version: Digest) {
        self.state.stale_statements.insert(version);
    }

    pub fn take_stale_statements(&mut self) -> BTreeSet<Digest> {
        std::mem::take(&mut self.state.stale_statements)
    }

    pub fn add_stale_doc(&mut self, base: ObjectId, id: Digest) {
        self.state.stale_docs.entry(base).or_default().insert(id);
    }

    pub fn take_stale_docs(&mut self) -> BTreeMap<ObjectId, BTreeSet<Digest>> {
        std::mem::take(&mut self.state.stale_docs)
    }

    /// Returns whether it is noticed for the first time.
    pub fn notice(&mut self, key: Digest) -> bool {
        self.state.noticed.insert(key)
    }

    /// The earliest time at which the tool that is reported now can have started.
    pub fn tool_start(&self) -> SystemTime {
        let earliest = SystemTime::now() - MAX_COMMAND_TIME;
        match self.previous {
            Some(past) => earliest.max(past.time - CLOCK_TICK),
            None => earliest,
        }
    }

    fn context(&mut self) -> &mut Context {
        self.state.contexts.entry(self.agent.clone()).or_default()
    }
}

impl State {
    /// `None` if a write was cut short.
    fn decode(bytes: &[u8]) -> Option<Self> {
        let (checksum, body) = bytes.split_at_checked(size_of::<Digest>())?;
        if checksum != Digest::of(body).as_ref() {
            return None;
        }
        postcard::from_bytes(body).ok()
    }
}

fn lock(folder: &Path, id: &str) -> io::Result<File> {
    let path = folder.join(Digest::of(id).to_string());
    if !path.exists() {
        fs::create_dir_all(folder)?;
        remove_idle(folder)?;
    }
    let file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    file.lock()?;
    Ok(file)
}

fn remove_idle(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MAX_IDLE_TIME)) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}
