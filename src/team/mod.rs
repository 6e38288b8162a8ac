//! One wiki for several people: who holds a token, what their role allows, and git as the record of it all.

mod access;
mod folders;
mod git;
pub mod tokens;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

pub use access::Role;
pub use git::Keeper;

use crate::base::Progress;
use crate::base::text::{clip, first_sentence};
use crate::ops::{Action, Actor, Answer, Call, Caller, Details, Request, Resource};
use crate::session;
use crate::snapshot::{Location, Workspace};
use folders::Folders;
use git::{Repository, Signer};
use tokens::Member;

/// What the operator of a server decides.
#[derive(Default)]
pub struct Policy {
    /// A writer's changes wait for an approver.
    pub has_drafts: bool,
    pub withheld: Vec<Resource>,
    pub commits: bool,
    /// How often to pull and push. It takes `commits`.
    pub sync_interval: Option<Duration>,
    pub model: Option<String>,
}

pub struct Team {
    pub workspace: Arc<Workspace>,
    /// Writes wait here, in the order in which they came, and take no thread meanwhile.
    pub write_turn: Arc<tokio::sync::Mutex<()>>,
    /// Those that bring a file wait here instead, so that a slow one holds up no other kind of write.
    pub intake_turn: Arc<tokio::sync::Mutex<()>>,
    pub policy: Policy,
    pub folders: Folders,
    repository: Option<Arc<Repository>>,
}

impl Team {
    /// With `policy.commits`, also whoever keeps the repository in step until it is stopped.
    pub fn open(location: Location, policy: Policy) -> Result<(Self, Option<Keeper>)> {
        let mounts = location.mounts.clone();
        let workspace = Arc::new(Workspace::for_server(Location {
            is_shared: true,
            ..location
        }));
        let (root, _) = workspace.locate()?;
        let mut repository = None;
        let mut keeper = None;
        if policy.commits {
            let opened = Repository::around(&root).context(
                "--commit and --sync-every need the root to be in a git repository: run `git init` there, or clone one",
            )?;
            let opened = repository.insert(Arc::new(opened));
            let interval = policy.sync_interval;
            keeper = Some(Keeper::start(opened, &workspace, &mounts, interval)?);
        }
        let team = Self {
            workspace,
            write_turn: Arc::default(),
            intake_turn: Arc::default(),
            policy,
            repository,
            folders: Folders::new(&root, &mounts),
        };
        Ok((team, keeper))
    }

    /// The only way from a member to the tools.
    pub fn call(
        &self,
        member: &Member,
        agent: Option<&str>,
        request: &Request,
        progress: &dyn Progress,
    ) -> Result<Answer> {
        let outcome = self.call_and_commit(member, agent, request, progress);
        let mut answer =
            outcome.map_err(|error| anyhow!(self.folders.hide(&format!("{error:#}"))))?;
        for notice in &mut answer.notices {
            let hidden = self.folders.hide(notice);
            answer.text = answer.text.replace(notice.as_str(), &hidden);
            *notice = hidden;
        }
        Ok(answer)
    }

    fn call_and_commit(
        &self,
        member: &Member,
        agent: Option<&str>,
        request: &Request,
        progress: &dyn Progress,
    ) -> Result<Answer> {
        let grant = access::check(member.role, request)?;
        let call = Call {
            caller: Caller::Chat,
            progress,
            model: self.policy.model.as_deref(),
            actor: Actor {
                person: Some(&member.name),
                agent,
                needs_approval: self.policy.has_drafts && grant.may_need_approval,
                withheld: &self.policy.withheld,
                take_turn: None,
            },
        };
        let (Request::Ingest(ingest), Some(repository)) = (request, &self.repository) else {
            return session::call(&self.workspace, request, &call);
        };
        let turn = OnceLock::new();
        let take_turn = || -> Result<()> {
            // `generate` runs for most of a minute, and would hold up every other write.
            if ingest.action != Some(Action::Generate) && turn.get().is_none() {
                let _ = turn.set(repository.turn()?);
            }
            Ok(())
        };
        let actor = Actor {
            take_turn: Some(&take_turn),
            ..call.actor
        };
        let mut answer = session::call(&self.workspace, request, &Call { actor, ..call })?;
        let Details::Ingest(details) = &answer.details else {
            return Ok(answer);
        };
        if ingest.dry_run || details.changed.is_empty() {
            return Ok(answer);
        }

        let headline = answer.text.lines().next().unwrap_or_default();
        let subject = clip(first_sentence(headline).trim_end_matches('.'), 100);
        let signer = Signer { member, agent };
        let turn = turn.into_inner();
        let committed = turn.map_or_else(|| repository.turn(), Ok).and_then(|turn| {
            turn.commit(&self.workspace, &details.changed, &subject, Some(signer))
        });
        // The change is safe on the disk, and the keeper commits what it finds there.
        if let Err(error) = committed {
            tracing::warn!("a change is saved, but not committed: {error:#}");
            let notice = "saved, but not yet committed: the server's log says why";
            answer.text += &format!("\nNote: {notice}");
            answer.notices.push(notice.to_owned());
        }
        Ok(answer)
    }
}
