//! Long work in a server, which no answer waits for.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::base::lock;
use crate::model::Work;

/// Enough for a small project, or a large one after an edit, and too short to be felt.
const MOMENT: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Background(Arc<State>);

#[derive(Default)]
struct State {
    /// When the running work began.
    busy_since: Mutex<Option<Instant>>,
    finished: Condvar,
}

/// Ends a turn, even that of work that panics.
struct Turn(Arc<State>);

impl Drop for Turn {
    fn drop(&mut self) {
        let state = &self.0;
        *lock(&state.busy_since) = None;
        state.finished.notify_all();
    }
}

impl Background {
    /// If earlier work is still running at the end of the wait, `work` is dropped.
    pub fn run(&self, work: Work, is_patient: bool) {
        let asked = Instant::now();
        if !self.wait_until_idle(asked, is_patient, Some(asked)) {
            return;
        }
        let turn = Turn(Arc::clone(&self.0));
        let spawned = std::thread::Builder::new().spawn(move || {
            let _turn = turn;
            // Calls use the global pool, and must not queue behind this.
            let threads = rayon::current_num_threads().div_ceil(2);
            match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
                Ok(pool) => pool.install(work),
                Err(_) => work(),
            }
        });
        if spawned.is_ok() {
            self.wait_until_idle(asked, is_patient, None);
        }
    }

    /// Then sets `busy_since` to `next`.
    fn wait_until_idle(&self, asked: Instant, is_patient: bool, next: Option<Instant>) -> bool {
        let state = &self.0;
        let mut busy_since = lock(&state.busy_since);
        while let Some(began) = *busy_since {
            // Work that has already taken more than a moment holds up nobody else.
            let deadline = if is_patient {
                asked + PATIENCE
            } else {
                began.min(asked) + MOMENT
            };
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return false;
            };
            let waited = state.finished.wait_timeout(busy_since, left);
            (busy_since, _) = waited.unwrap_or_else(PoisonError::into_inner);
        }
        *busy_since = next;
        true
    }
}
