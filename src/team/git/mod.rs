//! git as the database: each change is a commit, and servers and checkouts meet at a remote.
//!
//! A server may be killed at any step. So a merge is made among git's objects alone (`merge`), and the working tree
//! then moves to it in one step that is noted beforehand and can be taken again ([`Turn::move_to`]).

mod keeper;
mod merge;
mod program;
mod remote;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub use keeper::Keeper;

use super::tokens::Member;
use crate::base::RelPath;
use crate::compile::authors;
use crate::model::Layout;
use crate::snapshot::Workspace;
use crate::source;
use crate::store::Store;
use program::Git;

/// In git's folder. It is locked during a turn, and holds a byte until that turn ends in order.
const TURN_FILE: &str = "wikic-turn";
/// In git's folder, while the working tree moves: the commit that it moves to.
const MOVE_FILE: &str = "wikic-moving-to";
/// What git keeps while a person is in the middle of something.
const UNFINISHED: [&str; 4] = [
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "rebase-merge",
    "rebase-apply",
];
/// How long a git that outlived a killed server has to finish.
const ORPHAN_PATIENCE: Duration = Duration::from_secs(3);
const MAX_PATHS_AS_ARGUMENTS: usize = 50;
const OWN_NAME: &str = "wikic";
const OWN_DOMAIN: &str = "wikic.invalid";

pub struct Repository {
    top: PathBuf,
    git_folder: PathBuf,
    /// The project's root, from the top.
    root: RelPath,
    /// Whether git's settings say who commits.
    has_user: bool,
}

/// Whose change a commit is.
#[derive(Clone, Copy)]
pub struct Signer<'a> {
    pub member: &'a Member,
    pub agent: Option<&'a str>,
}

/// The right to change the branch and the working tree. One thread of one process has it at a time.
pub struct Turn<'a> {
    repository: &'a Repository,
    file: File,
}

impl Repository {
    pub fn around(root: &Path) -> Result<Self> {
        let ask = |what| Git::new(root, &["rev-parse", what]).text();
        Ok(Self {
            top: ask("--show-toplevel")?.into(),
            git_folder: ask("--absolute-git-dir")?.into(),
            root: RelPath::parse(&ask("--show-prefix")?)?,
            has_user: Git::new(root, &["var", "GIT_COMMITTER_IDENT"]).succeeds()?,
        })
    }

    /// Waits for it, and finishes what a killed server left undone.
    pub fn turn(&self) -> Result<Turn<'_>> {
        let take = || -> std::io::Result<(File, bool)> {
            let path = self.git_folder.join(TURN_FILE);
            let mut file = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .open(path)?;
            file.lock()?;
            let was_cut_short = file.metadata()?.len() > 0;
            file.write_all(b"1")?;
            Ok((file, was_cut_short))
        };
        let (file, was_cut_short) =
            take().context("the server cannot write in git's folder, so nothing was written")?;
        if was_cut_short {
            self.remove_stale_locks();
        }
        let turn = Turn {
            repository: self,
            file,
        };
        turn.finish_move()?;
        Ok(turn)
    }

    fn git<'a>(&self, arguments: &[&str]) -> Git<'a> {
        let mut git = Git::new(&self.top, arguments);
        if !self.has_user {
            for who in ["AUTHOR", "COMMITTER"] {
                git = git.env(&format!("GIT_{who}_NAME"), OWN_NAME).env(
                    &format!("GIT_{who}_EMAIL"),
                    format!("{OWN_NAME}@{OWN_DOMAIN}"),
                );
            }
        }
        git
    }

    /// The id of the commit, if there is one of that name.
    fn commit_id(&self, name: &str) -> Result<Option<String>> {
        let found = self
            .git(&["rev-parse", "--quiet", "--verify", name])
            .run()?;
        let id = String::from_utf8_lossy(&found.output).trim().to_owned();
        Ok((found.code == Some(0)).then_some(id))
    }

    fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool> {
        self.git(&["merge-base", "--is-ancestor", older, newer])
            .succeeds()
    }

    fn ignores(&self, path: &RelPath) -> Result<bool> {
        let check = self.git(&["check-ignore", "--quiet", "--", &self.path_from_top(path)]);
        // This command refuses to run with literal paths.
        check.env("GIT_LITERAL_PATHSPECS", "0").succeeds()
    }

    /// Those of a git that was killed with the server, which would refuse every later command.
    fn remove_stale_locks(&self) {
        let mut locks = vec![
            self.git_folder.join("index.lock"),
            self.git_folder.join("HEAD.lock"),
        ];
        let mut branches = ignore::WalkBuilder::new(self.git_folder.join("refs").join("heads"));
        let branches = branches.standard_filters(false).build().flatten();
        locks.extend(
            branches
                .map(ignore::DirEntry::into_path)
                .filter(|path| path.extension().is_some_and(|it| it == "lock")),
        );
        let start = Instant::now();
        while locks.iter().any(|lock| lock.exists()) && start.elapsed() < ORPHAN_PATIENCE {
            std::thread::sleep(Duration::from_millis(20));
        }
        for lock in locks {
            let _ = fs::remove_file(lock);
        }
    }

    /// Whether an entry of `git status` is a key or the like that nobody has added. A push cannot be taken back.
    fn is_new_secret(&self, entry: &[u8]) -> bool {
        let entry = String::from_utf8_lossy(entry);
        let untracked = entry.trim_end_matches('\0').strip_prefix("?? ");
        let Some(path) = untracked.and_then(|it| RelPath::root().join(it)) else {
            return false;
        };
        let in_project = path.below(&self.root);
        in_project.is_some_and(|it| source::may_hold_secrets(&RelPath::root().child(it)))
    }

    /// A path of the project, as git names it.
    fn path_from_top(&self, path: &RelPath) -> String {
        match self.root.join(path.as_str()) {
            Some(path) if !path.is_root() => path.to_string(),
            _ => ".".to_owned(),
        }
    }
}

impl Turn<'_> {
    /// Commits those of `paths` that have changed. With none given, it is all that wikic may write.
    pub fn commit(
        &self,
        workspace: &Workspace,
        paths: &[RelPath],
        subject: &str,
        signer: Option<Signer>,
    ) -> Result<()> {
        let repository = self.repository;
        let (root, layout) = workspace.locate()?;
        let paths = match paths.len() {
            1..=MAX_PATHS_AS_ARGUMENTS => paths.to_vec(),
            _ => written_by_wikic(&layout),
        };
        let paths = Vec::from_iter(paths.iter().map(|path| repository.path_from_top(path)));
        let mut status = vec!["status", "--porcelain", "-z", "--no-renames", "-uall", "--"];
        status.extend(paths.iter().map(String::as_str));

        // No change is committed half applied.
        let _guard = Store::new(&root, &layout.wiki).read_guard()?;
        let mut changed = Vec::new();
        for entry in repository
            .git(&status)
            .bytes()?
            .split_inclusive(|byte| *byte == 0)
        {
            if !repository.is_new_secret(entry) {
                // Each starts with two letters and a space.
                changed.extend_from_slice(entry.get(3..).unwrap_or_default());
            }
        }
        if changed.is_empty() {
            return Ok(());
        }
        self.ensure_nobody_is_at_work()?;
        let stage = repository.git(&["update-index", "--add", "--remove", "-z", "--stdin"]);
        stage.input(&changed).bytes()?;

        let mut message = subject.to_owned();
        if let Some(agent) = signer.and_then(|signer| signer.agent) {
            message += &format!("\n\nAgent: {}", authors::plain_name(agent));
        }
        let mut commit = repository.git(&[
            "commit",
            "--quiet",
            "--no-verify",
            "--only",
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
            &format!("--message={message}"),
        ]);
        if let Some(Signer { member, .. }) = signer {
            let made_up = || format!("{}@{OWN_DOMAIN}", member.name.replace([' ', '@'], "."));
            commit = commit.env("GIT_AUTHOR_NAME", &member.name).env(
                "GIT_AUTHOR_EMAIL",
                member.email.clone().unwrap_or_else(made_up),
            );
        }
        commit.input(&changed).bytes().map(drop)
    }

    /// Moves the branch and the working tree forward. Fails if that would overwrite what is not committed.
    fn move_to(&self, target: &str) -> Result<()> {
        let repository = self.repository;
        self.ensure_nobody_is_at_work()?;
        repository.git(&["update-index", "-q", "--refresh"]).run()?;
        let trial = repository.git(&["read-tree", "--dry-run", "-m", "-u", "HEAD", target]);
        trial
            .bytes()
            .context("a file that is not committed is in the way: commit or remove it")?;

        let mut note = File::create(repository.git_folder.join(MOVE_FILE))?;
        note.write_all(target.as_bytes())?;
        note.sync_all()?;
        self.finish_move()
    }

    fn finish_move(&self) -> Result<()> {
        let repository = self.repository;
        let note = repository.git_folder.join(MOVE_FILE);
        let Ok(target) = fs::read_to_string(&note) else {
            return Ok(());
        };
        // Otherwise the note was never complete, or someone has committed since.
        if repository.is_ancestor("HEAD", &target)? {
            let steps: [&[&str]; 2] = [
                &["read-tree", "--reset", "-u", "HEAD", &target],
                &["update-ref", "-m", "wikic: pull", "HEAD", &target],
            ];
            for step in steps {
                let outcome = repository.git(step).bytes();
                outcome
                    .context("the server cannot finish a pull, and writes nothing until it can")?;
            }
        }
        Ok(fs::remove_file(note)?)
    }

    fn ensure_nobody_is_at_work(&self) -> Result<()> {
        let git_folder = &self.repository.git_folder;
        ensure!(
            !UNFINISHED.iter().any(|name| git_folder.join(name).exists()),
            "a merge or a rebase is under way in the clone: finish or abort it"
        );
        Ok(())
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let _ = self.file.set_len(0);
        let _ = self.file.unlock();
    }
}

fn written_by_wikic(layout: &Layout) -> Vec<RelPath> {
    let mut paths = layout.document_folders.clone();
    paths.push(layout.wiki.clone());
    paths.extend(["AGENTS.md", "CLAUDE.md"].map(|name| RelPath::root().child(name)));
    paths
}
