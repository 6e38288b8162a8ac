//! The product, driven through its binary as users drive it.

mod budget;
mod citations;
mod cli;
mod compile;
mod documents;
mod faults;
mod format;
mod generate;
mod install;
mod languages;
mod layers;
mod lint;
mod marks;
mod mcp;
mod model;
mod query;
mod read;
mod reasons;
mod server;
mod sources;
mod support;
mod tasks;
mod vaults;
mod view;
mod writing;
