//! Says how PHP code expects a use to fail: by a comment for an analyser, or a test of the name.

use crate::semantics::extract::Node;
use crate::semantics::lang::excuses::{Excuses, has_word};

pub const EXCUSES: Excuses = Excuses {
    same_line: &["@phpstan-ignore-line"],
    next_line: &["@phpstan-ignore", "@psalm-suppress"],
    guarded_by,
    ..Excuses::NONE
};

const TESTS_OF_NAMES: [&str; 5] =
    ["class_exists", "interface_exists", "function_exists", "method_exists", "property_exists"];

fn guarded_by(node: Node) -> Vec<Node> {
    let tests_a_name =
        node.kind() == "if_statement" && node.field("condition").is_some_and(|test| has_word(test, &TESTS_OF_NAMES));
    if tests_a_name { vec![node] } else { Vec::new() }
}
