//! Says how Ruby code expects a use to fail: by a `rescue`, or a test of the name.

use crate::semantics::extract::Node;
use crate::semantics::lang::excuses::{Excuses, has_word};

pub const EXCUSES: Excuses = Excuses { guarded_by, ..Excuses::NONE };

fn guarded_by(node: Node) -> Vec<Node> {
    let has = |field: &str, words: &[&str]| node.field(field).is_some_and(|part| has_word(part, words));
    match node.kind() {
        "rescue" if has("exceptions", &["LoadError", "NameError", "NoMethodError"]) => node.preceding().collect(),
        "if" | "if_modifier" | "conditional" if has("condition", &["defined?", "respond_to?"]) => vec![node],
        _ => Vec::new(),
    }
}
