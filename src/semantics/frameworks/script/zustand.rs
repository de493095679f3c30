//! Knows Zustand, whose store holds the object that its creator returns.

use super::objects::{self, bare};
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::reading::{Hooks, Host, ReadCall};
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{Framework, Stub};

/// A creator is looked for inside this many middlewares.
const MAX_MIDDLEWARES: usize = 8;

pub static ZUSTAND: Framework = Framework {
    stub: Some(Stub::new(include_str!("zustand.stub"))),
    hooks: Hooks { call, type_argument, ..Hooks::NONE },
    ..Framework::new("Zustand", "zustand", "zustand")
};

fn makes_store(host: &dyn Host, call: Node) -> bool {
    let Some(callee) = call.field("function") else { return false };
    match host.exported_name(callee) {
        Some("default") => matches!(callee.text(), "create" | "createStore"),
        name => matches!(name, Some("create" | "createStore" | "createWithEqualityFn")),
    }
}

/// A creator needs the type of the state for its `get` before it has returned the state.
fn type_argument(host: &mut dyn Host, call: Node) -> Option<ExprId> {
    if makes_store(host, call) { Some(objects::open_to_providers(host.out(), call)) } else { None }
}

/// Reads `create(creator)` and `create<State>()(creator)`.
fn call(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    let callee = call.node.field("function")?;
    if !makes_store(host, call.node) && !makes_store(host, callee) {
        return None;
    }
    let mut creator = bare(*call.arguments.first()?);
    let store = host.last_result();
    let state = host.out().member(store, "_state", Space::TERM);
    for _ in 0..MAX_MIDDLEWARES {
        let Some(middleware) = Call::of(creator) else { break };
        let Some(mut inner) = middleware.argument(0) else { break };
        if middleware.name == "combine" {
            objects::provide_written(host, state, inner, UNKNOWN);
            inner = middleware.argument(1)?;
        }
        creator = bare(inner);
    }
    let function = if creator.kind() == "identifier" { host.value(creator) } else { call.values[0] };
    let created = objects::result_of(host.out(), function);
    objects::provide_written(host, state, creator, created);
    None
}
