//! The MCP server, over standard input and output.

mod handler;
mod input;
pub mod tools;

use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::ServiceExt;

use crate::snapshot::{Location, Workspace};

/// Serves until the client goes away.
pub fn serve(location: Location) -> Result<()> {
    let workspace = Arc::new(Workspace::for_server(location));
    let warming = workspace.clone();
    std::thread::Builder::new()
        .spawn(move || warming.warm_up())
        .context("cannot start a thread")?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .context("cannot start the server")?;
    let (input, closed) = input::open();
    let served = runtime.block_on(async {
        let serving = async {
            handler::Server { workspace }.serve((input, tokio::io::stdout())).await.map(|running| running.waiting())
        };
        tokio::select! {
            outcome = async { serving.await?.await.map(drop).map_err(anyhow::Error::from) } => outcome,
            () = closed => Ok(()),
        }
    });
    // A call that is still running must not keep the process alive; the store's journal covers any write.
    runtime.shutdown_background();
    served.or_else(|error| {
        if error.to_string().contains("connection closed") {
            Ok(())
        } else {
            Err(error)
        }
    })
}
