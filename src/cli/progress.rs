//! A progress bar, drawn only if standard error is a terminal and the work takes a while.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::Progress;
use crate::base::text::one_line;

const QUIET_START: Duration = Duration::from_millis(300);

pub struct Bar {
    started: Instant,
    bar: OnceLock<ProgressBar>,
}

impl Bar {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            bar: OnceLock::new(),
        }
    }

    pub fn clear(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }
}

impl Progress for Bar {
    fn report(&self, activity: &str, done: usize, total: usize) {
        if self.started.elapsed() < QUIET_START {
            return;
        }
        let bar = self.bar.get_or_init(new_bar);
        if !bar.is_hidden() {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            bar.set_message(one_line(activity));
        }
    }

    /// Ctrl-C ends the process, which the store's journal makes safe at any point.
    fn is_cancelled(&self) -> bool {
        false
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:30}] {pos}/{len} {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(0).with_style(style.progress_chars("=> "))
}
