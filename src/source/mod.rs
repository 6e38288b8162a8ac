//! Reads the user's tree: files and git.

pub mod documents;
