//! The project as of one moment: its sources and pages as plain values.
//!
//! The pure layers compute from a [`Project`]. The text of sources and git's history are too large to hold, so
//! they are read through [`Texts`] and [`History`], which `source` implements.

mod additions;
mod changes;
pub mod conflicted_copy;
mod diff;
mod finished;
#[cfg(test)]
mod fixture;
mod hashes;
mod history;
mod layout;
mod lazy;
mod lifecycle;
mod memo;
mod mounts;
mod page_file;
mod past;
mod project;
pub mod recent_outlines;
mod role;
mod role_corrections;
mod schema;
pub mod settings;
mod source;
mod start;
mod symbol;

pub use additions::{Addition, Additions};
pub use changes::{ChangeLog, Mark};
pub use diff::{ChangedFile, Diff, FileStatus};
pub use finished::{FINISHED, finished};
pub use history::{Commit, History, HistoryLimit, Rename, commits_to};
pub use layout::Layout;
pub use lazy::Lazy;
pub use memo::{Memo, NoMemo};
pub use mounts::{Mounts, NoMounts, SharedProject, mounted_path, split_mount};
pub use page_file::PageFile;
pub use past::{Blob, FileChange, NoPast, ObjectId, Past, Work};
pub use project::{Entry, Generations, Pages, Project, Texts, below};
pub use role::Role;
pub use role_corrections::RoleCorrections;
pub use schema::Schema;
pub use source::{Content, LeftOut, Source};
pub use start::{START_OF_WRITING, start_of_writing};
pub use symbol::{Symbol, SymbolId};
