//! Reads what a Python module says of its exports: `__all__`, and the re-export `from cart import total as total`.
//!
//! Invariant: `__all__` counts as the whole list only if all of it can be read. Otherwise the names in it are added to
//! the module's public names.

use crate::base::paths;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, TOP_LEVEL, UNKNOWN, special};
use crate::semantics::lang::without_spaces;

const ALL: &str = "__all__";
/// Files that Python runs, and that no other package imports.
const SCRIPTS: [&str; 4] = ["setup", "manage", "noxfile", "__main__"];

/// Whether other packages are meant to import a file. An underscore makes a module or package private.
pub fn is_public_module(path: &str) -> bool {
    let module = paths::without_extension(path);
    let is_private = module.split('/').any(|part| part.starts_with(['_', '.']) && part != "__init__");
    let is_script = SCRIPTS.contains(&paths::file_name(module)) || paths::extension(path) == "ipynb";
    !is_private && !is_script && !paths::is_test(path)
}

/// Whether a file is the `__init__.py` of a package.
pub fn is_package_file(path: &str) -> bool {
    paths::without_extension(paths::file_name(path)) == "__init__"
}

/// What the statements so far have put into `__all__`.
#[derive(Default)]
struct List<'t> {
    exists: bool,
    has_unknown_part: bool,
    names: Vec<&'t str>,
    /// The modules whose own lists are a part of it.
    modules: Vec<Node<'t>>,
}

/// Reads the exports of a file, once its names are bound.
pub fn read(out: &mut Collector, root: Node) {
    let mut list = List::default();
    read_block(out, root, &mut list);

    let mut entries = Vec::new();
    for name in list.names {
        // The name may be that of a submodule, which nothing in the file binds.
        let module = out.add(Expr::Symbol(TOP_LEVEL));
        let value = out.member(module, name, Space::ANY);
        entries.push(out.labelled(name, value));
    }
    for module in list.modules {
        let value = dotted_value(out, module);
        entries.push(out.labelled(special::WILDCARD, value));
    }
    let is_whole = list.exists && !list.has_unknown_part;
    if is_whole {
        entries.push(UNKNOWN);
    }
    let member = if is_whole { special::LISTED } else { special::EXPORT };
    for entry in entries {
        out.add_member(TOP_LEVEL, member, Space::ANY, entry, Reach::Outside);
    }
}

/// Reads the statements that run when the module is imported.
fn read_block<'t>(out: &mut Collector, block: Node<'t>, list: &mut List<'t>) {
    for statement in block.children() {
        match statement.kind() {
            "import_statement" | "import_from_statement" => explicit_reexports(out, statement),
            "assignment" | "augmented_assignment" if statement.text_of("left") == ALL => {
                list.exists = true;
                list.add(statement.field("right"));
            }
            "call" => list.add_call(statement),
            "expression_statement"
            | "block"
            | "if_statement"
            | "elif_clause"
            | "else_clause"
            | "try_statement"
            | "except_clause"
            | "finally_clause"
            | "for_statement"
            | "with_statement" => {
                read_block(out, statement, list);
            }
            _ => {}
        }
    }
}

/// By the convention of type checkers, an import that renames something to its own name exports it.
fn explicit_reexports(out: &mut Collector, import: Node) {
    for entry in import.fields("name") {
        let alias = entry.text_of("alias");
        if !alias.is_empty() && alias == without_spaces(entry.text_of("name")) {
            let value = out.lookup(alias, Space::ANY);
            out.export(alias, value);
        }
    }
}

/// The value of `a` or `a.b.c`.
fn dotted_value(out: &mut Collector, node: Node) -> ExprId {
    let Some(object) = node.field("object") else { return out.lookup(node.text(), Space::ANY) };
    let base = dotted_value(out, object);
    out.member(base, node.text_of("attribute"), Space::ANY)
}

impl<'t> List<'t> {
    /// Adds a name, a list of names, another module's `__all__`, or a sum of these.
    fn add(&mut self, part: Option<Node<'t>>) {
        let Some(part) = part else { return };
        match part.kind() {
            "string" if part.child("interpolation").is_none() => {
                self.names.extend(part.child("string_content").map(Node::text));
            }
            "list" | "tuple" | "expression_list" | "parenthesized_expression" | "list_splat" | "binary_operator" => {
                for item in part.children() {
                    self.add(Some(item));
                }
            }
            "attribute" if part.text_of("attribute") == ALL => self.modules.extend(part.field("object")),
            "identifier" if part.text() == ALL => {}
            _ => self.has_unknown_part = true,
        }
    }

    /// Follows `__all__.extend(…)`, `__all__.append(…)` and `__all__.remove(…)`.
    fn add_call(&mut self, call: Node<'t>) {
        let Some(method) = call.field("function").filter(|function| function.text_of("object") == ALL) else { return };
        let argument = children(call.field("arguments")).next();
        match method.text_of("attribute") {
            "extend" | "append" => self.add(argument),
            "remove" => {
                let removed = argument.and_then(|string| string.child("string_content")).map(Node::text);
                self.names.retain(|&name| Some(name) != removed);
            }
            _ => {}
        }
    }
}
