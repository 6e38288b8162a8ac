//! `wikic token`.

use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Output, Shell};
use crate::team::Role;
use crate::team::tokens::{Member, Tokens};

const EXAMPLES: &str = "\
Examples:
  wikic token add 'Ana Lopez' --role approver --email ana@example.com
  wikic token list
  wikic token remove 'Ana Lopez'";

/// Say who may use this project's shared server: add NAME --role ROLE, list, or remove NAME
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    folder: Folder,
}

#[derive(clap::Args)]
pub struct Folder {
    /// Where the tokens' hashes are kept, outside the project [default: among your user's data]
    #[arg(long, global = true, value_name = "DIR", env = "WIKIC_TOKENS")]
    tokens: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token, and print it this once
    Add {
        /// The name that signs their changes
        name: String,
        /// A reader reads, a writer also writes, and an approver also decides on drafts
        #[arg(long, default_value = "reader")]
        role: Role,
        /// The address for their commits
        #[arg(long)]
        email: Option<String>,
    },
    /// Show who has a token
    List,
    /// Take a token back, at once
    Remove { name: String },
}

#[derive(Serialize, JsonSchema)]
pub struct Holders {
    /// The new one, after `add`.
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
    /// All who have a token now.
    tokens: Vec<Member>,
}

impl Folder {
    pub fn open(&self, shell: &Shell) -> Result<Tokens> {
        Tokens::of(&shell.root()?, self.tokens.as_deref())
    }
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let tokens = self.folder.open(shell)?;
        let mut token = None;
        let text = match self.action {
            Action::Add { name, role, email } => {
                let secret = token.insert(tokens.add(&name, role, email.as_deref())?);
                format!(
                    "{secret}\nThat is the token of {name} ({role}). Only its hash is kept, so hand it over now."
                )
            }
            Action::List => listing(&tokens)?,
            Action::Remove { name } => {
                tokens.remove(&name)?;
                format!("Removed the token of {name}.")
            }
        };
        let tokens = tokens.members()?;
        Output::with_details(text, Holders { token, tokens }, false)
    }
}

fn listing(tokens: &Tokens) -> Result<String> {
    let mut text = String::new();
    for member in tokens.members()? {
        let role = member.role.to_string();
        text += &format!("{role:<8}  {}  {}\n", member.added, member.name);
    }
    if text.is_empty() {
        text += "Nobody has a token: run `wikic token add NAME --role ROLE`.\n";
    }
    Ok(format!(
        "{text}The hashes are in {}",
        tokens.folder.display()
    ))
}
