//! The MCP server, over standard input and output.

mod handler;
mod input;
mod progress;
pub mod tools;

use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::ServiceExt;
use tokio::io::DuplexStream;

use crate::snapshot::{Location, Workspace};

/// Serves until the client goes away.
pub fn serve(location: Location) -> Result<()> {
    let workspace = Arc::new(Workspace::for_server(location));
    let warming = Arc::clone(&workspace);
    std::thread::Builder::new()
        .spawn(move || warming.warm_up())
        .context("cannot start a thread")?;
    // One thread speaks the protocol. Each tool call runs on a blocking thread of its own.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .context("cannot start the server")?;
    let (input, input_closed) = input::open();
    let outcome = runtime.block_on(async {
        tokio::select! {
            outcome = run(workspace, input) => outcome,
            () = input_closed => Ok(()),
        }
    });
    // A call that is still running must not keep the process alive; the store's journal covers any write.
    runtime.shutdown_background();
    match outcome {
        Err(error) if error.to_string().contains("connection closed") => Ok(()),
        outcome => outcome,
    }
}

async fn run(workspace: Arc<Workspace>, input: DuplexStream) -> Result<()> {
    let server = handler::Server { workspace };
    let running = server.serve((input, tokio::io::stdout())).await?;
    running.waiting().await?;
    Ok(())
}
