//! Serves the tools over the Model Context Protocol, on standard input and output or over [`http`].
//!
//! Invariant: a transport only carries requests. One [`Server`] answers them, so a tool gives the same reply on both.

mod allocator;
mod checkout;
pub mod http;
mod live;
mod served;
mod server;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

pub use live::Live;
pub use served::Served;
pub use server::Server;

use crate::base::error::{Cause, Error, Result};
use crate::semantics::extract::STACK_BYTES;

/// Runs until the client closes standard input.
pub fn serve_stdio(server: Server) -> Result<()> {
    run(async {
        let session = match server.serve(rmcp::transport::stdio()).await {
            Ok(session) => session,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(cause) => return Err(session_failed(cause.into())),
        };
        session.waiting().await.map_err(|cause| session_failed(cause.into()))?;
        Ok(())
    })
}

fn session_failed(cause: Cause) -> Error {
    Error::usage(format!("the MCP session failed: {cause}"))
        .hint("`sdl serve` is for an MCP client to start; from a shell, use `sdl call`")
        .caused_by(cause)
}

/// Runs a transport to its end.
fn run(transport: impl Future<Output = Result<()>>) -> Result<()> {
    allocator::prefer_small_pages();
    // Some tools parse a file, so the threads that run them need the stack that extraction needs.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
        .map_err(|cause| Error::system(format!("cannot start the server: {cause}")).caused_by(cause))?;
    let result = runtime.block_on(transport);
    // A read of standard input that is still waiting would hold up an orderly shutdown.
    runtime.shutdown_background();
    result
}
