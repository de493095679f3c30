//! Serves the tools over the Model Context Protocol, on standard input and output or over [`http`].
//!
//! Invariant: a transport only carries requests. One [`Server`] answers them, so a tool gives the same reply on both.

mod allocator;
mod checkout;
pub mod http;
mod lanes;
mod live;
mod message;
mod posts;
mod served;
mod server;
mod stdio;

pub use lanes::Limits;
pub use live::Live;
pub use served::Served;
pub use server::Server;
pub use stdio::serve_stdio;

use crate::base::error::{Error, Result};

/// Runs a transport to its end.
fn run(transport: impl Future<Output = Result<()>>) -> Result<()> {
    allocator::prefer_small_pages();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|cause| Error::system(format!("cannot start the server: {cause}")).caused_by(cause))?;
    let result = runtime.block_on(transport);
    // A write to a client that does not read would hold up an orderly shutdown.
    runtime.shutdown_background();
    result
}
