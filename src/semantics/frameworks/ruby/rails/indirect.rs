//! Reads the calls that run another method than the one that they name, such as a job's `perform_later`, and those
//! that give a record to a test.
//!
//! Invariant: what such a call runs may be inherited from Rails, so only a method of the repository gets an edge.

use super::{classes, records};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Space};
use crate::semantics::frameworks::reading::ReadCall;
use crate::semantics::frameworks::ruby::Reader;
use crate::semantics::frameworks::ruby::inflection::{camel_case, singular};
use crate::semantics::frameworks::ruby::syntax::{classes_around, full_name, instance_named, literal};

pub fn read(reader: &mut dyn Reader, call: &ReadCall) -> Option<ExprId> {
    let Some(receiver) = call.node.field("receiver") else { return in_test(reader, call) };
    let at = call.node.field("method")?;
    let out = reader.out();
    match call.name {
        "perform_later" | "perform_now" | "perform_async" | "perform_in" | "perform_at" | "perform_inline" => {
            run(out, call.receiver, "perform", at);
            None
        }
        // These only add options, and leave the job or the mailer as it is.
        "set" if call.node.parent()?.text_of("method").starts_with("perform_") => Some(call.receiver),
        "with" if receiver.text().ends_with("Mailer") => Some(call.receiver),
        "presence" => Some(call.receiver),
        "try" | "try!" => {
            let name = *call.arguments.first()?;
            let method = out.member(call.receiver, literal(name)?, Space::CALL);
            let defined = out.add(Expr::FirstFunction([method].into()));
            out.refer(EdgeKind::Call, defined, name);
            Some(out.call(method, Vec::new()))
        }
        _ => None,
    }
}

fn run(out: &mut Collector, owner: ExprId, name: &str, at: Node) {
    let instance = out.instance(owner);
    let receiver = out.first(&[instance, owner]);
    let method = out.member(receiver, name, Space::CALL);
    out.refer(EdgeKind::Call, method, at);
}

/// Reads the fixture in `stories(:first)`, and the `get :index` of a controller's test.
fn in_test(reader: &mut dyn Reader, call: &ReadCall) -> Option<ExprId> {
    let first = *call.arguments.first()?;
    let is_request = matches!(call.name, "get" | "post" | "put" | "patch" | "delete" | "head");
    if !is_request && !call.name.ends_with('s') && call.name != "people" {
        return None;
    }
    let name = literal(first)?;
    let tested = match reader.suite() {
        Some(title) => title.to_owned(),
        None => full_name(classes_around(call.node).next()?).strip_suffix("Test")?.to_owned(),
    };
    let out = reader.out();
    if is_request {
        let controller = classes::controller(out, tested.strip_suffix("Controller")?);
        let action = out.member(controller, name, Space::CALL);
        let defined = out.add(Expr::FirstFunction([action].into()));
        out.refer(EdgeKind::Call, defined, first);
        return None;
    }
    let one = singular(call.name);
    // The fixtures of `Shop::Cart` are `shop_carts`.
    let classes = [camel_case(&one), camel_case(&one.replacen('_', "/", 1))].map(|class| instance_named(out, &class));
    let record = out.first(&classes);
    Some(if call.arguments.len() == 1 { record } else { records(out, record) })
}
