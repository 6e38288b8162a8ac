//! `wikic view`.

use anyhow::Result;

use super::{Output, Shell, terminal};

/// Browse the wiki, read-only, in a web browser on this machine
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  wikic view\n  wikic view --port 0    Take any free port")]
pub struct Args {
    /// [default: 7457, or any free port if that is taken]
    #[arg(long)]
    port: Option<u16>,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        crate::view::serve(shell.location.clone(), self.port, announce)?;
        Ok(Output::Nothing)
    }
}

fn announce(address: &str) {
    // The viewer works even if standard output is closed.
    let _ = terminal::print_text(&format!("The wiki is at {address} until you press Ctrl-C."));
}
