//! Learns from the system which files changed. A watcher's `drain` reports every edit that was finished before
//! it was called, or else says that only a scan can tell.

#[cfg(target_os = "linux")]
mod inotify;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;
#[cfg(test)]
mod tests;

#[cfg(target_os = "linux")]
pub use inotify::Watcher;
#[cfg(not(target_os = "linux"))]
pub use portable::Watcher;
