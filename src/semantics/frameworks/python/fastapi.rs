//! Knows FastAPI's dependencies. Its routes are declared like Flask's, and are read in `flask`.
//!
//! Invariant: a dependency is called by the function that asks for it, whether it does so itself or through an alias
//! such as `CurrentUser = Annotated[User, Depends(load_user)]`.

use super::syntax::{argument, described, is_class_name, last_name, open_symbol, refer_callback};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{ExprId, Space};
use crate::semantics::frameworks::Framework;
use crate::semantics::frameworks::reading::{Hooks, ReadCall};

pub static FASTAPI: Framework = Framework {
    hooks: Hooks {
        call: |host, call| {
            read_call(host.out(), call);
            None
        },
        annotated: |host, parameter| read_parameter(host.out(), parameter.node),
        ..Hooks::NONE
    },
    // Starlette calls this on a class of middleware.
    calls: |symbol| symbol.kind == Kind::Method && symbol.name == "dispatch",
    ..Framework::new("fastapi", "fastapi", "fastapi")
};

fn is_request_for_dependency(node: Node) -> bool {
    node.kind() == "call" && matches!(last_name(node), "Depends" | "Security")
}

fn read_call(out: &mut Collector, call: &ReadCall) -> Option<()> {
    if !matches!(call.name, "Depends" | "Security") {
        return None;
    }
    let written = argument(call.node, 0, "dependency").or_else(|| class_of_parameter(call.node))?;
    let dependency = described(out, written);
    if is_class_name(written) || written.kind() == "type" {
        out.refer(EdgeKind::Call, dependency, written);
    } else {
        let operator = out.member(dependency, "__call__", Space::ANY);
        refer_callback(out, &[dependency, operator], written);
    }
    if !out.symbol(out.current()).kind.is_callable() {
        let (alias, name) = (open_symbol(out), out.definition().name.clone());
        out.listen(&name, alias, dependency);
    }
    Some(())
}

/// An empty `Depends()` asks for the class that its parameter or its `Annotated` names.
fn class_of_parameter(call: Node) -> Option<Node> {
    let holder = call.parent()?;
    match holder.kind() {
        "typed_default_parameter" => holder.field("type"),
        "type" => holder.parent()?.first(),
        "subscript" => holder.field("subscript"),
        _ => None,
    }
}

fn read_parameter(out: &mut Collector, parameter: Node) -> Option<ExprId> {
    let default = parameter.field("value");
    for alias in [parameter.field("type").and_then(Node::first), default].into_iter().flatten() {
        let is_named = matches!(alias.kind(), "identifier" | "attribute" | "member_type");
        if is_named && !matches!(alias.text(), "str" | "int" | "bool" | "float") {
            let source = described(out, alias);
            out.call_listeners(source, alias);
        }
    }
    let dependency = argument(default.filter(|call| is_request_for_dependency(*call))?, 0, "dependency")?;
    let dependency = described(out, dependency);
    let result = out.call(dependency, Vec::new());
    // A generator hands over what it yields. A list is an iterator too for the library, but only it can be copied.
    let options = [out.implicit_call(result, "copy"), out.implicit_call(result, "__next__"), result];
    Some(out.first(&options))
}
