//! The project at the commit that a change starts from. It outlasts edits, so all versions share it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::version::Version;
use crate::analysis::Wiki;
use crate::base::lock;
use crate::model::Diff;
use crate::source::Baseline;

/// A version's differences from its base.
pub struct Compared {
    pub before: Arc<Wiki>,
    pub diff: Diff,
}

/// The base that was asked for last.
#[derive(Default)]
pub(super) struct LatestBase {
    base: Mutex<Option<Base>>,
    /// See [`crate::source::Scanner::left_out_reads`]. In a version, it would have every scan publish a new one.
    pub left_out_reads: AtomicU64,
}

struct Base {
    baseline: Baseline,
    before: Option<Arc<Wiki>>,
}

impl LatestBase {
    pub fn compare(&self, version: &Version, since: Option<&str>) -> Result<Compared> {
        let now = &version.project;
        let mut latest = lock(&self.base);
        // It is put back only on success, so that an error or a panic leaves nothing half done.
        let mut base = match latest.take() {
            Some(base) => base,
            None => Base {
                baseline: Baseline::open(&version.root, &*now.history)?,
                before: None,
            },
        };
        let has_moved = base.baseline.move_to(since)?;
        let before = match base.before {
            Some(before) if !has_moved && base.baseline.is_covered_by(&before.project, now) => {
                before
            }
            _ => Arc::new(Wiki::new(base.baseline.rewind(now))),
        };
        let left_out_reads = self.left_out_reads.load(Ordering::Relaxed);
        let diff = base.baseline.diff(&before.project, now, left_out_reads);
        base.before = Some(Arc::clone(&before));
        *latest = Some(base);
        Ok(Compared { before, diff })
    }
}
