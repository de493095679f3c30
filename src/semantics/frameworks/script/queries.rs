//! Knows TanStack Query and SWR, whose results hold what their function returns.

use super::objects::{self, option};
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space};
use crate::semantics::frameworks::reading::{Hooks, Host, LiteralUse};
use crate::semantics::frameworks::{Framework, Stub};

const TANSTACK: &str =
    "@tanstack/react-query @tanstack/vue-query @tanstack/solid-query @tanstack/query-core react-query";

pub static TANSTACK_QUERY: Framework = Framework {
    stub: Some(Stub::new(include_str!("tanstack_query.stub"))),
    hooks: Hooks { literal, ..Hooks::NONE },
    ..Framework::new("TanStack Query", TANSTACK, TANSTACK)
};

pub static SWR: Framework =
    Framework { stub: Some(Stub::new(include_str!("swr.stub"))), ..Framework::new("SWR", "swr", "swr") };

/// Options such as `select` and `onSuccess` are given what the function beside them has fetched.
fn literal(host: &mut dyn Host, options: Node, expected: ExprId) -> Option<LiteralUse> {
    let call = objects::call_given(options)?;
    host.exported_name(call.node.field("function")?)?;
    if call.node.field("type_arguments").is_some() {
        return None;
    }
    let name = ["queryFn", "mutationFn"].into_iter().find(|name| option(options, name).is_some())?;
    let fetch = objects::member_of(host, options, name);
    let out = host.out();
    let result = objects::result_of(out, fetch);
    let resolved = out.implicit_call(result, "_result");
    let data = out.first(&[resolved, result]);
    // A stub's options list their callbacks under this name, apart from what they are inferred from.
    let callbacks = out.member(expected, "_callbacks", Space::TERM);
    Some(LiteralUse::expecting(objects::with_type_argument(out, callbacks, data)))
}
