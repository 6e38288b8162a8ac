//! The branch's counterpart on its remote. Nothing here takes a turn, so a slow remote holds up no write.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Repository;

/// git holds a reference's lock for a moment, so an older one is that of a git that was killed.
const STALE_LOCK_AGE: Duration = Duration::from_secs(10);

pub struct Upstream<'a> {
    repository: &'a Repository,
    remote: String,
    /// The branch's name there.
    branch: String,
    must_stop: &'a dyn Fn() -> bool,
}

impl<'a> Upstream<'a> {
    /// The one that is set, or else the branch of the same name at `origin`. `None` if there is no such remote.
    pub fn of(repository: &'a Repository, must_stop: &'a dyn Fn() -> bool) -> Result<Option<Self>> {
        let remotes = repository.git(&["remote"]).text()?;
        if remotes.is_empty() {
            return Ok(None);
        }
        let head = repository
            .git(&["symbolic-ref", "--quiet", "HEAD"])
            .text()
            .ok();
        let head = head.context("no branch is checked out: switch to the one to follow")?;
        let format = "--format=%(upstream:remotename) %(upstream:remoteref)";
        let set = repository.git(&["for-each-ref", format, &head]).text()?;
        let (remote, reference) = match set.trim().split_once(' ') {
            Some(set) => set,
            None => ("origin", head.as_str()),
        };
        ensure!(
            remotes.lines().any(|name| name == remote),
            "the branch follows no remote: set one with `git branch --set-upstream-to`"
        );
        Ok(Some(Self {
            repository,
            remote: remote.to_owned(),
            branch: reference.trim_start_matches("refs/heads/").to_owned(),
            must_stop,
        }))
    }

    /// Its last commit. `None` if the remote has no such branch yet.
    pub fn fetch(&self) -> Result<Option<String>> {
        let tracking = self.tracking();
        let lock = self.repository.git_folder.join(format!("{tracking}.lock"));
        let locked_at = fs::metadata(&lock).and_then(|lock| lock.modified());
        if locked_at.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > STALE_LOCK_AGE)) {
            let _ = fs::remove_file(lock);
        }
        let refspec = format!("+refs/heads/{}:{tracking}", self.branch);
        let arguments = ["fetch", "--quiet", "--no-tags", &self.remote, &refspec];
        let fetched = self
            .repository
            .git(&arguments)
            .until(self.must_stop)
            .run()?;
        if fetched.errors.contains("couldn't find remote ref") {
            return Ok(None);
        }
        ensure!(fetched.code == Some(0), "git fetch: {}", fetched.errors);
        self.repository.commit_id(&tracking)
    }

    pub fn push(&self) -> Result<()> {
        let refspec = format!("HEAD:refs/heads/{}", self.branch);
        let arguments = ["push", "--quiet", "--no-verify", &self.remote, &refspec];
        let push = self.repository.git(&arguments).until(self.must_stop);
        push.bytes().map(drop)
    }

    /// How many commits the remote lacked when it was last reached.
    pub fn unpushed(&self) -> Result<usize> {
        let pushed = format!("^{}", self.tracking());
        let arguments = ["rev-list", "--count", "--ignore-missing", "HEAD", &pushed];
        Ok(self.repository.git(&arguments).text()?.parse()?)
    }

    fn tracking(&self) -> String {
        format!("refs/remotes/{}/{}", self.remote, self.branch)
    }
}
