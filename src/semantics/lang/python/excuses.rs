//! Says how Python code expects a use to fail: by a comment for a type checker, a `try`, or a test of the name.

use crate::semantics::extract::Node;
use crate::semantics::lang::excuses::{Excuses, has_word};

pub const EXCUSES: Excuses = Excuses {
    same_line: &[
        "type: ignore",
        "type:ignore",
        "pyright: ignore",
        "ty: ignore",
        "pyrefly: ignore",
        "F821",
        "no-member",
    ],
    whole_file: &["type: ignore"],
    guarded_by,
    ..Excuses::NONE
};

const IMPORT_ERRORS: [&str; 4] = ["ImportError", "ModuleNotFoundError", "Exception", "BaseException"];
const USE_ERRORS: [&str; 3] = ["AttributeError", "NameError", "TypeError"];
/// A longer `try` block is there for other errors than that of a missing name.
const MAX_PROBING_STATEMENTS: usize = 2;

fn guarded_by(node: Node) -> Vec<Node> {
    match node.kind() {
        "try_statement" => {
            let handlers = node.children().filter(|part| part.kind() == "except_clause");
            guarded_in(node, handlers.filter_map(Node::first).collect())
        }
        // This is `pytest.raises`, `assertRaises` or `suppress`.
        "with_statement" => guarded_in(node, node.child("with_clause").into_iter().collect()),
        "if_statement" | "elif_clause" if node.field("condition").is_some_and(|test| has_word(test, &["hasattr"])) => {
            node.field("consequence").into_iter().collect()
        }
        "call" if is_probe(node) => vec![node],
        _ => Vec::new(),
    }
}

/// Whether a call asks for a name that may be absent: `hasattr`, or `getattr` with a default.
fn is_probe(call: Node) -> bool {
    let has_default = call.field("arguments").is_some_and(|arguments| arguments.children().count() == 3);
    call.text_of("function") == "hasattr" || (call.text_of("function") == "getattr" && has_default)
}

/// The statements in the body of `guard` whose errors it catches. A block among `caught` is that of a bare `except`.
fn guarded_in<'t>(guard: Node<'t>, caught: Vec<Node<'t>>) -> Vec<Node<'t>> {
    let Some(body) = guard.field("body") else { return Vec::new() };
    let catches = |errors: &[&str]| caught.iter().any(|&types| types.kind() != "block" && has_word(types, errors));
    if catches(&USE_ERRORS) && body.children().count() <= MAX_PROBING_STATEMENTS {
        return vec![body];
    }
    if catches(&IMPORT_ERRORS) || caught.iter().any(|types| types.kind() == "block") {
        return body.children().filter(|statement| statement.kind().starts_with("import_")).collect();
    }
    Vec::new()
}
