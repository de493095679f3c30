//! Presumes that a value of unknown type which is called `story`, `@story` or `current_story` is a `Story`.
//!
//! Invariant: only a model is presumed, and only where nothing else is known. `link/presumed.rs` says what follows.

use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Reach, TOP_LEVEL, special};
use crate::semantics::frameworks::ruby::inflection::snake_case;
use crate::semantics::frameworks::ruby::syntax::{CONSTANT, full_name, known_instance};

/// Lets values be named after the model that is open.
pub(super) fn offer(out: &mut Collector, class: Node) {
    let model = out.add(Expr::Symbol(out.current()));
    let name = snake_case(&full_name(class)).replace('/', "_");
    out.add_member(TOP_LEVEL, &bound_name(&name), CONSTANT, model, Reach::Both);
}

/// The `value` of the receiver of a call, or else the model that it is named after.
pub fn or_presumed(out: &mut Collector, receiver: Node, value: ExprId) -> ExprId {
    if !matches!(receiver.kind(), "identifier" | "instance_variable") {
        return value;
    }
    let name = receiver.text().trim_start_matches('@').trim_start_matches("current_");
    let model = out.lookup(&bound_name(name), CONSTANT);
    let instance = known_instance(out, model);
    let presumed = out.type_variable(special::PRESUMED, instance);
    out.first(&[value, presumed])
}

fn bound_name(variable: &str) -> String {
    format!("(model {variable})")
}
