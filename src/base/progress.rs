//! How long work reports on itself, and learns that it should stop.

pub trait Progress: Send + Sync {
    fn report(&self, activity: &str, done: usize, total: usize);

    fn is_cancelled(&self) -> bool;

    fn check(&self) -> anyhow::Result<()> {
        anyhow::ensure!(!self.is_cancelled(), "the call was cancelled");
        Ok(())
    }
}

/// For work that nobody watches.
pub struct Silent;

impl Progress for Silent {
    fn report(&self, _: &str, _: usize, _: usize) {}

    fn is_cancelled(&self) -> bool {
        false
    }
}
