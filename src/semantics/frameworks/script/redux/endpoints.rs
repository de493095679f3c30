//! Generates what RTK Query makes of the endpoints of an API: `useGetPostsQuery` and the like for `getPosts`.

use super::offer;
use crate::base::casing::upper_first;
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, Space};
use crate::semantics::frameworks::reading::Host;
use crate::semantics::frameworks::script::objects::{self, add_member, key_of, option, result_of};
use crate::semantics::frameworks::syntax::Call;

pub(super) fn is_declared_by(function: &str) -> bool {
    matches!(function, "createApi" | "injectEndpoints")
}

/// Gives the `options` of an API the members `_hooks` and `_endpoints`, which the stub passes on to the API.
pub(super) fn generate_hooks(host: &mut dyn Host, options: Node) -> Option<()> {
    let owner = host.literal(options)?;
    let written = objects::object_behind(option(options, "endpoints")?)?;
    let instance = objects::instance_of(host, written);
    let out = host.out();
    let hooks = objects::generate_type(out, written);
    let endpoints = objects::generate_type(out, written);
    for entry in written.children() {
        let (Some(key), Some(builder)) = (key_of(entry), entry.field("value").and_then(Call::of)) else { continue };
        let function = out.member(instance, key, Space::TERM);
        let built = result_of(out, function);

        let name = upper_first(key);
        let start = out.member(built, "initiate", Space::TERM);
        let trigger = out.add(Expr::Offered { function, signature: start });
        let state = out.member(built, "_state", Space::TERM);
        let trigger_and_state = out.tuple(vec![trigger, state]);
        let hook_with_trigger = out.function(Vec::new(), trigger_and_state);
        let endpoint = objects::generate_type(out, entry);
        objects::set_bases(out, endpoint, vec![built]);
        add_member(out, endpoint, "initiate", trigger);
        if builder.name == "mutation" {
            offer(out, endpoint, "useMutation", function, hook_with_trigger);
            offer(out, hooks, &format!("use{name}Mutation"), function, hook_with_trigger);
        } else {
            let hook = out.member(built, "useQuery", Space::TERM);
            let sort = if builder.name == "infiniteQuery" { "InfiniteQuery" } else { "Query" };
            offer(out, hooks, &format!("use{name}{sort}"), function, hook);
            offer(out, hooks, &format!("useLazy{name}Query"), function, hook_with_trigger);
            offer(out, endpoint, "useQuery", function, hook);
            offer(out, endpoint, "useLazyQuery", function, hook_with_trigger);
        }
        let endpoint = out.instance_of(endpoint);
        offer(out, endpoints, key, function, endpoint);
    }
    for (name, class) in [("_hooks", hooks), ("_endpoints", endpoints)] {
        let generated = out.instance_of(class);
        add_member(out, owner, name, generated);
    }
    Some(())
}
