//! Knows that calling a factory of factory_boy gives an instance of its model, and not of the factory.

use super::django::instance_of_model;
use super::syntax::{attribute, definition, described, last_name, receiver_of, usual_result};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Reach, Space};
use crate::semantics::frameworks::Framework;
use crate::semantics::frameworks::reading::{Hooks, ReadCall};

/// The members of a factory that hold what it makes.
const PRODUCT: &str = "__product__";
const BATCH: &str = "__batch__";

/// Tests import a factory from the project's own module, so this goes by shape.
pub static FACTORY_BOY: Framework = Framework {
    is_ambient: true,
    hooks: Hooks {
        class: |host, class| read_class(host.out(), class),
        call: |host, call| read_call(host.out(), call),
        ..Hooks::NONE
    },
    ..Framework::new("factory_boy", "", "")
};

fn read_class(out: &mut Collector, class: Node) {
    if class.text_of("name").ends_with("Factory")
        && let Some(model) = definition(class, "Meta").and_then(|meta| attribute(meta, "model"))
    {
        let product = instance_of_model(out, model);
        out.add_member(out.current(), PRODUCT, Space::ANY, product, Reach::Both);
        let batch = out.library("list", vec![product]);
        out.add_member(out.current(), BATCH, Space::ANY, batch, Reach::Both);
    }
}

fn read_call(out: &mut Collector, call: &ReadCall) -> Option<ExprId> {
    let factory = match call.name {
        "create" | "build" | "create_batch" | "build_batch" => receiver_of(call.node)?,
        name if name.ends_with("Factory") => call.node.first()?,
        _ => return None,
    };
    if !last_name(factory).ends_with("Factory") {
        return None;
    }
    let factory = described(out, factory);
    let made = out.member(factory, if call.name.ends_with("_batch") { BATCH } else { PRODUCT }, Space::ANY);
    // Any other class of such a name has no product, and gives what it always does.
    let declared = usual_result(out, call);
    Some(out.add(Expr::Narrowed { declared, tested: made }))
}
