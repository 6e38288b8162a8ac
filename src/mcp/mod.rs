//! The MCP server, over standard input and output, or over HTTP.

mod handler;
pub mod http;
mod input;
pub mod message;
mod progress;
mod roots;
pub mod tools;
mod workspaces;

use anyhow::{Context, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::io::DuplexStream;

use crate::snapshot::Location;
use workspaces::Workspaces;

/// Serves until the client goes away.
pub fn serve(location: Location) -> Result<()> {
    let workspaces = Workspaces::new(location);
    let warming = workspaces.home();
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
            outcome = run(workspaces, input) => outcome,
            () = input_closed => Ok(()),
        }
    });
    // A call that is still running must not keep the process alive; the store's journal covers any write.
    runtime.shutdown_background();
    outcome
}

async fn run(workspaces: Workspaces, input: DuplexStream) -> Result<()> {
    let server = handler::Server::local(workspaces);
    let running = match server.serve((input, tokio::io::stdout())).await {
        // A client may leave before its handshake.
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        started => started?,
    };
    running.waiting().await?;
    Ok(())
}
