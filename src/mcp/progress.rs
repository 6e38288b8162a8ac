//! Carries progress from a running call to the client, and cancellation the other way.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

use crate::base::Progress;

const NOTIFY_EVERY: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct CallProgress {
    latest_report: Mutex<Option<String>>,
    is_cancelled: AtomicBool,
}

impl Progress for CallProgress {
    fn report(&self, activity: &str, done: usize, total: usize) {
        // A report that would have to wait is dropped: another soon follows.
        if let Ok(mut latest) = self.latest_report.try_lock() {
            *latest = Some(format!("{activity}: {done} of {total}"));
        }
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

impl CallProgress {
    /// Waits for `work`. A cancelled call is still waited for, since it stops only where that is safe.
    pub async fn relay_during<T>(
        &self,
        work: impl Future<Output = T>,
        context: &RequestContext<RoleServer>,
    ) -> T {
        let mut work = std::pin::pin!(work);
        let mut ticks = 0.0;
        loop {
            tokio::select! {
                outcome = &mut work => return outcome,
                () = context.ct.cancelled(), if !self.is_cancelled() => {
                    self.is_cancelled.store(true, Ordering::Relaxed);
                }
                () = tokio::time::sleep(NOTIFY_EVERY) => {
                    ticks += 1.0;
                    self.notify(context, ticks).await;
                }
            }
        }
    }

    /// The protocol wants a number that only grows, which `done` does not across activities.
    async fn notify(&self, context: &RequestContext<RoleServer>, ticks: f64) {
        let Some(token) = context.meta.get_progress_token() else {
            return;
        };
        let notification =
            ProgressNotificationParam::new(token, ticks).with_message(self.message());
        let _ = context.peer.notify_progress(notification).await;
    }

    fn message(&self) -> String {
        if let Ok(latest) = self.latest_report.lock()
            && let Some(report) = &*latest
        {
            return report.clone();
        }
        "compiling".into()
    }
}
