//! Describes what one file says about HTTP routes, environment variables and deployment.
//!
//! Invariant: a statement holds only what its own file says. Readers join the statements of
//! different files through the edges on their lines.

use crate::base::kinds::Wire;

/// One such statement, as in `app.get("/carts", list)`. It becomes a row of the `wiring` table,
/// whose columns `docs/services.md` explains for each kind.
#[derive(Debug, Clone, PartialEq)]
pub struct Wiring {
    pub line: u32,
    pub kind: Wire,
    /// The key of the symbol or resource that the statement is in.
    pub symbol: String,
    /// An HTTP method, a framework, or a kind of resource.
    pub verb: String,
    /// A URL's path, or the name of a variable or resource.
    pub name: String,
    /// A router, a request's host, or a resource's namespace.
    pub owner: String,
    /// A handler or mounted router as it is written, how a resource needs another, or a resource's hash.
    pub target: String,
    /// The line that `target` is written on. It is 0 if `symbol` itself is the handler, or if there
    /// is no target.
    pub target_line: u32,
}
