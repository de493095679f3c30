//! Finds what a file offers without defining it: a header's prototypes, and re-exports.
//!
//! Invariant: only the top level is searched, along with blocks such as `#if` and `namespace` that merely wrap it.

use crate::base::redact::redact;
use crate::base::{paths, text};
use crate::semantics::extract::Node;

/// The line of each announcement and its text on one line, in source order.
pub fn announced(root: Node, path: &str) -> Vec<(u32, String)> {
    let is_python_package = paths::without_extension(paths::file_name(path)) == "__init__";
    let mut found = Vec::new();
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        let is_announcement = match node.kind() {
            "declaration" => is_public_prototype(node),
            // JavaScript has `export * from "./cart"` and `export { total }`.
            "export_statement" => node.field("source").is_some() || node.child("export_clause").is_some(),
            // Rust has `pub use cart::total`.
            "use_declaration" => node.child("visibility_modifier").is_some(),
            // A Python package offers whatever its `__init__.py` imports.
            "import_from_statement" => is_python_package && node.text_of("module_name") != "__future__",
            _ => false,
        };
        if is_announcement {
            found.push((node.line(), text::collapse(redact(node.text()).trim_end_matches(';'))));
        } else if node == root || wraps_top_level(node) {
            pending.extend(node.children());
        }
    }
    found.sort();
    found
}

fn wraps_top_level(node: Node) -> bool {
    node.kind().starts_with("preproc_")
        || matches!(node.kind(), "linkage_specification" | "namespace_definition" | "declaration_list")
}

/// Accepts `int *total(void);`, but neither a `static` one nor the pointer to a function `int (*total)(void);`.
fn is_public_prototype(declaration: Node) -> bool {
    let mut declarators = std::iter::successors(declaration.field("declarator"), |outer| outer.field("declarator"));
    let Some(function) = declarators.find(|declarator| declarator.kind() == "function_declarator") else {
        return false;
    };
    let Some(name) = function.field("declarator") else { return false };
    name.child("pointer_declarator").is_none() && !declaration.text().starts_with("static")
}
