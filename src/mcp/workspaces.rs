//! Follows the client into another working tree of the repository.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use rmcp::RoleServer;
use rmcp::model::{CallToolRequestParams, InputRequiredResult};
use rmcp::service::RequestContext;

use super::roots::{self, Reply, Roots};
use crate::base::lock;
use crate::snapshot::{Location, Workspace};
use crate::source::{self, Place};

/// Subagents work in several worktrees at once, and each that is kept open takes a project's memory.
const MAX_AWAY: usize = 4;

pub struct Workspaces {
    location: Location,
    /// Where the server was started.
    home: Arc<Workspace>,
    /// For when the client removes the worktree in which it started the server.
    place_at_start: Option<Place>,
    roots: Roots,
    away: Mutex<Away>,
}

#[derive(Default)]
struct Away {
    /// By root, the one that was used last at the end.
    open: Vec<(PathBuf, Arc<Workspace>)>,
    /// The root of the latest call, unless that was at home.
    latest: Option<PathBuf>,
}

pub enum Choice {
    Chosen(Chosen),
    /// The client is to send the call again, with its roots.
    Ask(InputRequiredResult),
}

pub struct Chosen {
    pub workspace: Arc<Workspace>,
    /// Says which tree it is, where the agent could take it for another.
    pub notice: Option<String>,
}

impl Workspaces {
    pub fn new(location: Location) -> Self {
        let root = source::find_root(location.root.as_deref());
        Self {
            home: Arc::new(Workspace::for_server(location.clone())),
            location,
            place_at_start: root.ok().and_then(|root| Place::of(&root)),
            roots: Roots::default(),
            away: Mutex::default(),
        }
    }

    pub fn home(&self) -> Arc<Workspace> {
        Arc::clone(&self.home)
    }

    pub async fn choose(
        &self,
        params: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Choice {
        let home_root = source::find_root(self.location.root.as_deref()).ok();
        let place = match &home_root {
            Some(root) => Place::of(root).filter(Place::has_linked_worktrees),
            None => self.place_at_start.clone(),
        };
        let mut client_roots = Vec::new();
        if let Some(place) = place {
            let in_tree = |folder: &PathBuf| place.in_tree_around(folder);
            client_roots.extend(roots::noted_folder(context).as_ref().and_then(in_tree));
            if client_roots.is_empty() {
                match self.roots.ask(params, context).await {
                    Reply::Folders(folders) => {
                        client_roots.extend(folders.iter().filter_map(in_tree));
                    }
                    Reply::Ask(question) => return Choice::Ask(question),
                }
            }
        }
        Choice::Chosen(self.choose_among(&client_roots, home_root.as_deref()))
    }

    /// `client_roots` are the root's places in the trees that the client has open, the one that it works in first.
    fn choose_among(&self, client_roots: &[PathBuf], home_root: Option<&Path>) -> Chosen {
        let is_home = |root: &PathBuf| Some(root.as_path()) == home_root;
        let elsewhere = client_roots.first().filter(|root| !is_home(root));
        if source::is_fixed_root(self.location.root.as_deref()) {
            let is_home_open = client_roots.iter().any(is_home);
            let notice = match (home_root, elsewhere) {
                (Some(home_root), Some(elsewhere)) if !is_home_open => Some(format!(
                    "this reads and writes {}, which --root names, and not your worktree {}. A relative --root, or none, follows you",
                    home_root.display(),
                    elsewhere.display()
                )),
                _ => None,
            };
            let workspace = self.home();
            return Chosen { workspace, notice };
        }

        let mut away = self.away();
        away.open.retain(|(root, _)| root.is_dir());
        let has_moved = away.latest.as_ref() != elsewhere;
        away.latest = elsewhere.cloned();
        let root = elsewhere.map(PathBuf::as_path).or(home_root);
        Chosen {
            workspace: match elsewhere {
                Some(root) => away.workspace(root, &self.location),
                None => self.home(),
            },
            notice: match root {
                Some(root) if has_moved => Some(format!("the working tree is {}", root.display())),
                _ => None,
            },
        }
    }

    fn away(&self) -> MutexGuard<'_, Away> {
        lock(&self.away)
    }
}

impl Away {
    fn workspace(&mut self, root: &Path, home: &Location) -> Arc<Workspace> {
        let workspace = match self.open.iter().position(|(open, _)| open == root) {
            Some(position) => self.open.remove(position).1,
            None => Arc::new(Workspace::for_server(Location {
                root: Some(root.to_owned()),
                ..home.clone()
            })),
        };
        if self.open.len() == MAX_AWAY {
            self.open.remove(0);
        }
        self.open.push((root.to_owned(), Arc::clone(&workspace)));
        workspace
    }
}
