//! Defines the terms in which a framework tells a scan of its routers, handlers and mounts.

use crate::semantics::extract::Node;

const PASSED: [&str; 6] = ["passed 0", "passed 1", "passed 2", "passed 3", "passed 4", "passed 5"];

/// A router of this file. Routers are counted from 1, in the order of their discovery.
#[derive(Clone, Copy)]
pub struct Router(pub(super) usize);

impl Router {
    /// What rows call the router: `#1`.
    pub fn label(self) -> String {
        format!("#{}", self.0)
    }
}

/// A router that a call makes.
pub struct NewRouter {
    pub(super) framework: &'static str,
    pub(super) prefix: String,
    /// Whether it lies under the router that the call is made on.
    pub(super) is_group: bool,
}

impl NewRouter {
    /// A router that stands alone until it is mounted, as that of `Blueprint("users", url_prefix="/users")` does.
    pub fn standalone(framework: &'static str, prefix: String) -> Self {
        Self { framework, prefix, is_group: false }
    }

    /// A router under the one that makes it, as that of `api.Group("/users")` is.
    pub fn group(framework: &'static str, prefix: String) -> Self {
        Self { framework, prefix, is_group: true }
    }
}

/// What answers a route.
#[derive(Clone, Copy)]
pub enum Handler<'t> {
    /// The function or class that this node names.
    Named(Node<'t>),
    /// The symbol that the route is written in or on.
    Here,
    /// The framework itself, or code that is not seen.
    Elsewhere,
}

/// How a mount is made.
#[derive(Clone, Copy)]
pub enum Mount {
    /// Its prefix goes before the target's own.
    Plain,
    /// Its prefix takes the place of the target's own.
    Replace,
    /// The target is a function that is passed the router, as its argument at this position.
    Passed(usize),
    /// The target is a field that is given the router.
    Held,
    /// The target is a folder, all of whose files are loaded.
    Folder,
    /// The target is the dotted name of a module.
    Module,
}

impl Mount {
    /// What the mount's row has as its verb.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Replace => "replace",
            Self::Passed(position) => PASSED.get(position).unwrap_or(&"passed"),
            Self::Held => "held",
            Self::Folder => "folder",
            Self::Module => "module",
        }
    }
}
