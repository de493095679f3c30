//! Finds the routes that utoipa gives to axum: `#[utoipa::path(get, path = "/users")]` with `.routes(routes!(list))`.
//!
//! Invariant: the attribute alone only describes a route. It is one if a router of axum takes its function.

use crate::semantics::extract::{Definition, Node, lexemes};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::annotations::{self, Annotated, Mapping};
use crate::semantics::frameworks::http_method;

/// The framework of a router that stands for one attribute.
pub const NAME: &str = "utoipa";

pub(super) fn attributes(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut rows = annotations::routes(root, definitions, NAME, mapping);
    // The attributes of actix-web in the same file have routers with the same numbers.
    for row in &mut rows {
        row.owner.push_str(NAME);
    }
    rows
}

fn mapping(function: &Annotated) -> Option<Mapping> {
    let arguments = function.text.strip_prefix("#[utoipa::path")?;
    // The methods come first, as `get` or as `method(get, head)`.
    let methods = lexemes::split(arguments.split('=').next()?).into_iter().filter_map(http_method).collect();
    let first_text = |label: &str| function.texts_in(&function.annotation(), &[label]).into_iter().next();
    let prefixes = vec![first_text("context_path").unwrap_or_default()];
    Some(Mapping { prefixes, paths: vec![first_text("path")?], methods, ..Mapping::default() })
}

/// The last name of each function in `routes!(users::list, users::create)`.
pub(super) fn functions_in(invocation: Node) -> Vec<Node> {
    let Some(tokens) = invocation.child("token_tree") else { return Vec::new() };
    let is_last = |name: &Node| tokens.source_between(name.end(), tokens.end()).trim_start().starts_with([',', ')']);
    tokens.children().filter(is_last).collect()
}
