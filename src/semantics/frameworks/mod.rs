//! Knows what frameworks do: which values have which types, which members they generate, which symbols they call, and
//! what a file says through them of routes, requests, tables and environment variables.
//!
//! `framework` defines what each one declares, and a folder for each language has their files. `reading` shows them the
//! code as it is read, and `scan` follows its routers and strings. `query::services` joins the rows across files.
//!
//! | Job | Files |
//! |---|---|
//! | What a framework declares, and which ones there are | `framework`, `catalog`, `manifests`, `unread` |
//! | Hooks into a language's reader | `reading` |
//! | Routers and routes | `scan`, `handed_on`, `annotations`, `naming` |
//! | Calls, strings and constants in any grammar | `syntax`, `strings`, `constants`, `placeholders` |
//! | Requests, and the links and forms of pages | `requests`, `request_parts`, `markup` |
//! | Tables | `tables`, `mappers`, `sql` |
//! | Environment variables | `variables`, `variable_aliases` |
//! | What belongs to no one language | `grpc`, `deployment` |
//!
//! A "router" is anything that routes are declared on: an application, a blueprint, a group. A "mount" puts one router
//! under another, at a prefix.
//!
//! Invariant: rows come from one file alone. What is defined elsewhere is recorded by the name that it is written
//! with, and a part of a URL that cannot be worked out is [`UNKNOWN_PART`].

mod annotations;
mod catalog;
mod constants;
pub mod dart;
pub mod deployment;
pub mod dotnet;
mod framework;
pub mod go;
pub mod grpc;
mod handed_on;
pub mod jvm;
mod manifests;
mod mappers;
pub mod markup;
pub mod naming;
pub mod php;
pub mod placeholders;
pub mod python;
pub mod reading;
mod request_parts;
mod requests;
pub mod ruby;
pub mod rust;
mod scan;
pub mod script;
mod sql;
mod strings;
pub mod swift;
mod syntax;
pub mod tables;
mod unread;
mod variable_aliases;
mod variables;

use crate::base::kinds::Wire;
use crate::base::text;
use crate::semantics::extract::{Definition, Node, Position};
use crate::semantics::facts::Wiring;
pub use catalog::{every_framework, is_unread, with_unread};
pub use framework::{ClosedClasses, Declared, Framework, Frameworks, NONE, Routing, Stub, is_among};
pub use handed_on::origin;
use scan::Scan;

/// Stands in a URL for a part that is only known at run time.
pub const UNKNOWN_PART: &str = "{?}";
/// The method of a route that answers to all of them.
pub const ANY_METHOD: &str = "ANY";
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
/// A longer path or name is cut.
const NAME_CHARS: usize = 500;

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

/// The rows of one file of code that has these `imports`.
///
/// A language without frameworks still gets its reads of variables.
pub fn rows(root: Node, frameworks: &Frameworks, imports: &[String], definitions: &[Definition]) -> Vec<Wiring> {
    let mut switched_on = frameworks.all.to_vec();
    switched_on.retain(|framework| framework.is_switched_on_by(imports));
    let mut placed = Vec::new();
    if !frameworks.all.is_empty() {
        placed = Scan::run(root, &switched_on, imports, frameworks.chains);
    }
    placed.extend(variables::reads(root));
    placed.extend(grpc::ends(root));
    placed.extend(sql::rows_of_strings(root));
    let mut rows = with_symbols(placed, definitions);
    rows.extend(grpc::declared_methods(root, definitions));
    for framework in switched_on {
        rows.extend((framework.wiring)(root, definitions));
    }
    rust::test_items::drop_routes(root, &mut rows);
    rows
}

/// The rows that a file gives by its path and text, whether or not it is code.
pub fn rows_of_text(path: &str, text: &str) -> Vec<Wiring> {
    let mut rows = deployment::rows(path, text);
    rows.extend(manifests::rows(path, text));
    rows.extend(grpc::rows_of_proto(path, text));
    rows.extend(sql::rows_of_file(path, text));
    for framework in every_framework() {
        rows.extend((framework.text_wiring)(path, text));
    }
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
