//! Serves the tools over the Model Context Protocol.

mod allocator;
mod checkout;
pub mod http;
mod server;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

pub use server::Server;

use crate::base::error::{Error, Result};

fn run(task: impl Future<Output = Result<()>>) -> Result<()> {
    allocator::prefer_small_pages();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .thread_stack_size(crate::semantics::extract::STACK_BYTES)
        .enable_all()
        .build();
    let runtime = runtime.map_err(|cause| Error::new(format!("cannot start the server: {cause}")))?;
    let result = runtime.block_on(task);
    // A read of standard input that is still waiting would hold up an orderly shutdown.
    runtime.shutdown_background();
    result
}

/// Runs until the client closes standard input.
pub fn serve_stdio(server: Server) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(format!("the MCP session failed: {cause}"))
            .hint("`sdl serve` is for an MCP client to start; from a shell, use `sdl call`")
    };
    run(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(session) => session.waiting().await.map(drop).map_err(|cause| failed(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        }
    })
}
