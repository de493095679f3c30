//! Says how JavaScript and TypeScript code expects a use to fail: by a comment for the compiler, a `try` around an
//! import, or an assertion that it throws.

use crate::semantics::extract::Node;
use crate::semantics::lang::excuses::{Excuses, has_word};

pub const EXCUSES: Excuses = Excuses {
    next_line: &["@ts-expect-error", "@ts-ignore", "$FlowFixMe"],
    whole_file: &["@ts-nocheck"],
    guarded_by,
    ..Excuses::NONE
};

const ASSERTIONS_OF_FAILURE: [&str; 2] = ["throws", "throwsAsync"];

fn guarded_by(node: Node) -> Vec<Node> {
    if node.kind() == "call_expression" {
        let method = node.field("function").map_or("", |callee| callee.text_of("property"));
        return if ASSERTIONS_OF_FAILURE.contains(&method) { vec![node] } else { Vec::new() };
    }
    if node.kind() != "try_statement" || node.field("handler").is_none() {
        return Vec::new();
    }
    let statements = node.field("body").into_iter().flat_map(Node::children);
    statements.filter(|&statement| has_word(statement, &["require", "import"])).collect()
}
