//! Finds what one file says of HTTP routes, requests and environment variables. `query::services` joins those rows
//! across files.
//!
//! A "router" is anything that routes are declared on: an application, a blueprint, a group. A "mount" puts one router
//! under another, at a prefix. Each framework has a file here that recognises its calls, and `scan` drives them.
//!
//! Invariant: rows come from the syntax of one file alone. What is defined elsewhere is recorded by the name that it
//! is written with, and a part of a URL that cannot be worked out is [`UNKNOWN_PART`].

mod annotations;
pub mod deployment;
mod django;
mod express;
mod flask;
mod go;
mod requests;
mod rust;
mod scan;
mod strings;
mod syntax;
mod variables;

use crate::base::kinds::Wire;
use crate::base::text;
use crate::semantics::extract::{Definition, Node, Position};
use crate::semantics::facts::Wiring;
use scan::{NewRouter, Scan};
use syntax::Call;

/// Stands in a URL for a part that is only known at run time.
pub const UNKNOWN_PART: &str = "{?}";
/// The method of a route that answers to all of them.
pub const ANY_METHOD: &str = "ANY";
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
/// A longer path or name is cut.
const NAME_CHARS: usize = 500;

/// How the web frameworks of a language declare routes in calls.
pub struct Frameworks {
    /// The router that a call makes, if it makes one.
    new_router: for<'t> fn(&Scan<'t>, Call<'t>) -> Option<NewRouter>,
    /// Adds the routes and mounts that a call declares.
    visit: for<'t> fn(&mut Scan<'t>, Call<'t>),
    /// Whether a router's methods return it, so that calls can be chained.
    chains: bool,
}

/// Flask, FastAPI and Django.
pub static PYTHON: Frameworks = Frameworks {
    new_router: flask::new_router,
    visit: |scan, call| {
        flask::visit(scan, call);
        django::visit(scan, call);
    },
    chains: false,
};
/// Express, in JavaScript and TypeScript.
pub static SCRIPT: Frameworks = Frameworks { new_router: express::new_router, visit: express::visit, chains: true };
/// Gin, `net/http` and gorilla.
pub static GO: Frameworks = Frameworks { new_router: go::new_router, visit: go::visit, chains: true };
/// axum and actix-web.
pub static RUST: Frameworks = Frameworks { new_router: rust::new_router, visit: rust::visit, chains: true };
/// Java declares its routes in annotations, so its calls are scanned only for requests.
pub static JAVA: Frameworks = Frameworks { new_router: |_, _| None, visit: |_, _| {}, chains: false };

/// A row whose symbol is still to be found from where it stands.
struct Placed {
    position: Position,
    row: Wiring,
}

impl Placed {
    fn at(node: Node, row: Wiring) -> Self {
        Self { position: node.start_position(), row }
    }
}

/// A row with no symbol, owner or target.
pub fn row(kind: Wire, line: u32, verb: &str, name: &str) -> Wiring {
    Wiring {
        line,
        kind,
        symbol: String::new(),
        verb: verb.into(),
        name: text::clip(name.into(), NAME_CHARS),
        owner: String::new(),
        target: String::new(),
        target_line: 0,
    }
}

/// The HTTP method that `word` spells in any case, in upper case.
pub fn http_method(word: &str) -> Option<&'static str> {
    METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(word))
}

/// The rows of one file of code: those of its statements in source order, and then those of its annotations.
///
/// A language without `frameworks` still gets its reads of variables and its annotated routes.
pub fn rows(root: Node, frameworks: Option<&'static Frameworks>, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = match frameworks {
        Some(frameworks) => Scan::run(root, frameworks),
        None => Vec::new(),
    };
    placed.extend(variables::reads(root));
    let mut rows = with_symbols(placed, definitions);
    rows.extend(annotations::routes(root, definitions));
    rows
}

/// Sorts rows by position, and gives each the key of the innermost definition around it.
fn with_symbols(mut placed: Vec<Placed>, definitions: &[Definition]) -> Vec<Wiring> {
    if placed.is_empty() {
        return Vec::new();
    }
    placed.sort_by_key(|placed| placed.position);
    // What stands in the declaration of a field is run by the method or the type around it.
    let mut by_start: Vec<&Definition> =
        definitions.iter().filter(|definition| !definition.kind.is_field_or_variant()).collect();
    by_start.sort_by_key(|definition| definition.start);

    let mut upcoming = by_start.into_iter().peekable();
    let mut open: Vec<&Definition> = Vec::new();
    let mut rows = Vec::with_capacity(placed.len());
    for Placed { position, mut row } in placed {
        while let Some(started) = upcoming.next_if(|definition| definition.start <= position) {
            open.push(started);
        }
        while open.last().is_some_and(|definition| definition.end <= position) {
            open.pop();
        }
        if let Some(innermost) = open.last() {
            row.symbol = innermost.key.clone();
        }
        rows.push(row);
    }
    rows
}
