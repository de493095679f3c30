//! Knows tRPC: each procedure is a method of its router, and `api.cart.add.useMutation()` calls it.
//!
//! Invariant: routers and their uses are known by their shape, since both import only the project's own modules.

use super::objects::bare;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId};
use crate::semantics::frameworks::reading::{Hooks, Host, LiteralUse, ReadCall};
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{Framework, Stub, is_among};

pub static TRPC: Framework = Framework {
    is_ambient: true,
    stub: Some(Stub::new(include_str!("trpc.stub"))),
    hooks: Hooks { call, literal, keeps_literals: makes_router, ..Hooks::NONE },
    // Other programs can call a procedure too, as they can a route.
    calls: |symbol| symbol.code.lines().next().is_some_and(|line| line.contains(": ") && line.contains("rocedure")),
    ..Framework::new("tRPC", "@trpc", "@trpc")
};

const SENDERS: &str = "useQuery useSuspenseQuery useInfiniteQuery useSuspenseInfiniteQuery useMutation \
    useSubscription query mutate subscribe queryOptions infiniteQueryOptions mutationOptions";
/// The name of a client has one of these.
const CLIENTS: [&str; 4] = ["trpc", "api", "client", "Client"];

fn is_named_router(name: &str) -> bool {
    name.ends_with("Router") || name == "router"
}

/// Whether it is like `publicProcedure.input(schema).mutation(run)`.
fn is_procedure(value: Node) -> bool {
    let Some(last) = Call::of(value) else { return false };
    matches!(last.name, "query" | "mutation" | "subscription")
        && last.chain().last().is_some_and(|first| first.receiver_text().contains("rocedure"))
}

fn makes_router(node: Node) -> bool {
    let Some(call) = Call::of(node).filter(|call| is_named_router(call.name)) else { return false };
    let Some(entries) = call.argument(0).filter(|entries| entries.kind() == "object") else { return false };
    let mut values = entries.children().map(|entry| entry.field("value").unwrap_or(entry));
    call.name.contains("TRPC") || values.any(|value| is_procedure(value) || is_named_router(value.text()))
}

fn literal(_: &mut dyn Host, object: Node, expected: ExprId) -> Option<LiteralUse> {
    if !object.children().filter_map(|entry| entry.field("value")).any(is_procedure) {
        return None;
    }
    Some(LiteralUse { has_built_methods: true, ..LiteralUse::expecting(expected) })
}

fn call(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    if makes_router(call.node) {
        return call.values.first().copied();
    }
    let path = bare(call.node.field("function")?.field("object")?);
    let procedure = path.field("property")?;
    if is_among(SENDERS, call.name) {
        let client = path.text().split('.').next()?;
        if CLIENTS.iter().any(|word| client.contains(word)) {
            let out = host.out();
            let function = out.add(Expr::FirstFunction([call.receiver].as_slice().into()));
            out.refer(EdgeKind::Call, function, procedure);
        }
    }
    None
}
