//! The product, driven through its binary as users drive it.

#![allow(dead_code)]

mod budget;
mod citations;
mod cli;
mod compile;
mod documents;
mod faults;
mod generate;
mod languages;
mod lint;
mod mcp;
mod query;
mod read;
mod relations;
mod sources;
mod support;
mod tasks;
mod vaults;
mod writing;
