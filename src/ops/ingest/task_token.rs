//! A task's id, read back as proof of what its writer was shown.

use anyhow::{Context, Result, ensure};

use crate::snapshot::Snapshot;
use crate::tasks::{self, Kind, Task};

/// An id has the form `NAME@STAMP.PAGE_STAMP`.
pub struct TaskToken {
    /// The task as it is now.
    pub task: Task,
    /// The stamp of the material that the task showed when it was handed out.
    pub stamp: String,
    /// The stamp of the task's page at that time.
    pub page_stamp: String,
}

impl TaskToken {
    /// Fails if the task's material is no longer what its writer saw. A refresh is exempt, since
    /// its stamp is checked one citation at a time. So is what the writer's own batch has changed.
    pub fn parse(snapshot: &Snapshot, id: &str) -> Result<Self> {
        let current = Self::parse_in(snapshot, id);
        let (Err(_), Some(before)) = (&current, snapshot.before_staging()) else {
            return current;
        };
        let mut token = Self::parse_in(before, id)?;
        if let Ok(task) = tasks::named(snapshot, id) {
            token.task = task;
        }
        Ok(token)
    }

    fn parse_in(snapshot: &Snapshot, id: &str) -> Result<Self> {
        let task = tasks::named(snapshot, id)?;
        let stamps = id
            .rsplit_once('@')
            .and_then(|(_, stamps)| stamps.trim().split_once('.'));
        let (stamp, page_stamp) = stamps.with_context(|| {
            format!(
                "`task` needs the whole id, with its @ part: get it with ingest(action=\"task\", task=\"{}\")",
                task.name()
            )
        })?;
        let stamp = task.whole_stamp(snapshot, stamp).with_context(|| {
            format!(
                "that id is mistyped, or the cache no longer has what it showed, so nothing was written: get a new one with ingest(action=\"task\", task=\"{}\")",
                task.name()
            )
        })?;
        ensure!(
            task.kind == Kind::Refresh || task.has_sources_of(&stamp),
            "the sources of {} have changed since it was handed out, so nothing was written: take the task again, check your text against it, and save with its new id",
            task.name()
        );
        Ok(Self {
            task,
            stamp,
            page_stamp: page_stamp.to_owned(),
        })
    }

    /// The task with the stamp that it had when it was handed out.
    pub fn into_task_as_shown(self) -> Task {
        Task {
            stamp: self.stamp,
            ..self.task
        }
    }
}
