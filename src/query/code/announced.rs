//! What a file offers without defining it: a header's prototypes, and re-exports.

use crate::base::redact::redact;
use crate::base::{paths, text};
use crate::semantics::extract::Node;

/// The line and one-line text of each, in order.
pub fn announced(root: Node, path: &str) -> Vec<(u32, String)> {
    let is_package = paths::without_extension(paths::file_name(path)) == "__init__";
    let (mut found, mut pending) = (Vec::new(), vec![root]);
    while let Some(node) = pending.pop() {
        let announces = match node.kind() {
            "declaration" => is_prototype(node),
            "export_statement" => node.field("source").or(node.child("export_clause")).is_some(),
            "use_declaration" => node.child("visibility_modifier").is_some(),
            "import_from_statement" => is_package && node.text_of("module_name") != "__future__",
            kind => {
                let holds_top_level = node == root
                    || kind.starts_with("preproc_")
                    || matches!(kind, "linkage_specification" | "namespace_definition" | "declaration_list");
                pending.extend(node.children().filter(|_| holds_top_level));
                false
            }
        };
        if announces {
            found.push((node.line(), text::collapse(redact(node.text()).trim_end_matches(';'))));
        }
    }
    found.sort();
    found
}

/// A pointer to a function has its `*` inside the brackets.
fn is_prototype(declaration: Node) -> bool {
    let mut layers = std::iter::successors(declaration.field("declarator"), |layer| layer.field("declarator"));
    let name = layers.find(|layer| layer.kind() == "function_declarator").and_then(|layer| layer.field("declarator"));
    name.is_some_and(|name| name.child("pointer_declarator").is_none()) && !declaration.text().starts_with("static")
}
