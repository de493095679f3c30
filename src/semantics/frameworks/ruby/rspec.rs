//! Knows the values that RSpec's `let` and `subject` give to the examples of a suite.

use super::syntax::{bind_helper, literal};
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::UNKNOWN;
use crate::semantics::frameworks::Framework;
use crate::semantics::frameworks::reading::{Hooks, Host};

pub static RSPEC: Framework = Framework {
    is_ambient: true,
    hooks: Hooks { directive, ..Hooks::NONE },
    ..Framework::new("rspec", "rspec", "rspec rspec-rails")
};

fn directive(host: &mut dyn Host, call: Node) -> bool {
    let method = call.text_of("method");
    if !matches!(method, "let" | "let!" | "let_it_be" | "given" | "subject" | "subject!") {
        return false;
    }
    let (Some(reader), Some(block), None) = (host.as_ruby(), call.field("block"), call.field("receiver")) else {
        return false;
    };
    // A binding in the body of a class would be a member of it.
    if reader.out().namespace().is_some() {
        return false;
    }
    let value = reader.read_block(block, UNKNOWN);
    if let Some(name) = children(call.field("arguments")).next().and_then(literal) {
        bind_helper(reader.out(), name, value);
    }
    if method.starts_with("subject") {
        bind_helper(reader.out(), "subject", value);
    }
    true
}
