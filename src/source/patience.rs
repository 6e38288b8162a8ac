//! How long to wait before answering with what there is.

use std::time::Duration;

/// `usual`, unless `WIKIC_PATIENCE_MS` says otherwise.
pub fn patience(usual: Duration) -> Duration {
    let configured = std::env::var("WIKIC_PATIENCE_MS").unwrap_or_default();
    configured.parse().map_or(usual, Duration::from_millis)
}
