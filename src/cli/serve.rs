//! `wikic serve`.

use std::num::NonZero;
use std::time::Duration;

use anyhow::Result;
use clap::builder::PossibleValuesParser;

use super::token::Folder;
use super::{Output, Shell, terminal};
use crate::ops::Resource;
use crate::server::{self, Site};
use crate::team::Policy;

const EXAMPLES: &str = "\
Without --http, clients start this themselves: `wikic install` registers it with them.

Examples:
  wikic serve --http 127.0.0.1:7458
  wikic serve --http 127.0.0.1:7458 --url https://wiki.example.com --drafts --sync-every 30";

/// Serve the five tools over MCP: on standard input and output, or over HTTP to a team
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Serve MCP at /mcp and the viewer beside it, to holders of a token. A port alone is on 127.0.0.1
    #[arg(long, value_name = "ADDRESS")]
    http: Option<String>,
    /// The address that people use, such as a reverse proxy's; may be repeated
    #[arg(long, value_name = "URL", requires = "http")]
    url: Vec<String>,
    /// Keep a writer's changes as drafts until an approver accepts them
    #[arg(long, requires = "http")]
    drafts: bool,
    /// Commit each change under its author's name
    #[arg(long, requires = "http")]
    commit: bool,
    /// Also pull and push the branch this often, and follow the mounts' branches
    #[arg(long, value_name = "SECONDS", requires = "http")]
    sync_every: Option<NonZero<u32>>,
    /// Let callers have the server read its own files, fetch urls, or use its model; may be repeated
    #[arg(
        long,
        value_name = "WHAT",
        requires = "http",
        value_delimiter = ',',
        value_parser = PossibleValuesParser::new(Resource::ALL.map(Resource::name))
    )]
    allow: Vec<String>,
    /// The most requests a minute for one token
    #[arg(long, value_name = "REQUESTS", default_value = "6000")]
    rate: NonZero<u32>,
    #[command(flatten)]
    tokens: Folder,
}

impl Args {
    pub fn is_shared(&self) -> bool {
        self.http.is_some()
    }

    pub fn run(self, shell: &Shell) -> Result<Output> {
        let Some(address) = self.http else {
            crate::mcp::serve(shell.location.clone())?;
            return Ok(Output::Nothing);
        };
        let tokens = self.tokens.open(shell)?;
        if tokens.members()?.is_empty() {
            tracing::warn!(
                "nobody has a token yet: run `wikic token add NAME --role ROLE` in this project"
            );
        }
        let mut withheld = Resource::ALL.to_vec();
        withheld.retain(|resource| !self.allow.iter().any(|name| name == resource.name()));
        let options = server::Options {
            address: match address.trim_start_matches(':').parse::<u16>() {
                Ok(port) => format!("127.0.0.1:{port}"),
                Err(_) => address,
            },
            site: Site::new(&self.url)?,
            tokens,
            requests_per_minute: self.rate,
            policy: Policy {
                has_drafts: self.drafts,
                withheld,
                commits: self.commit || self.sync_every.is_some(),
                sync_interval: self
                    .sync_every
                    .map(|it| Duration::from_secs(it.get().into())),
                model: shell.call().model.map(str::to_owned),
            },
        };
        server::serve(shell.location.clone(), options, announce)?;
        Ok(Output::Nothing)
    }
}

fn announce(address: &str) {
    // The server works even if standard output is closed.
    let _ = terminal::print_text(&format!(
        "The wiki is at {address}/ and its tools at {address}/mcp until you press Ctrl-C."
    ));
}
