//! Progress reports and cancellation for long-running work.

pub trait Progress: Send + Sync {
    fn report(&self, activity: &str, done: usize, total: usize);

    fn is_cancelled(&self) -> bool;

    /// Fails if the call was cancelled.
    fn check(&self) -> anyhow::Result<()> {
        anyhow::ensure!(!self.is_cancelled(), "the call was cancelled");
        Ok(())
    }
}

/// Reports nothing, and is never cancelled.
pub struct Silent;

impl Progress for Silent {
    fn report(&self, _: &str, _: usize, _: usize) {}

    fn is_cancelled(&self) -> bool {
        false
    }
}
