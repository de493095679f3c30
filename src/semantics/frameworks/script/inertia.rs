//! Finds the requests of Inertia's router, and those that name a route of Laravel, as in `form.post(route("carts"))`.

use crate::base::kinds::Wire;
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::mappers::{calls_with, unquoted};
use crate::semantics::frameworks::requests::Address;
use crate::semantics::frameworks::scan::Scan;
use crate::semantics::frameworks::syntax::{Call, is_string};
use crate::semantics::frameworks::{Framework, Placed, Routing, http_method, row, with_symbols};

use super::objects::call_given;

pub static INERTIA: Framework = Framework {
    routing: Some(Routing { new_router: |_, _| None, visit }),
    ..Framework::new("Inertia", "@inertiajs", "@inertiajs")
};

/// Its function `route` is global.
pub static ZIGGY: Framework =
    Framework { is_ambient: true, wiring: named_requests, ..Framework::new("Ziggy", "ziggy-js", "ziggy-js") };

/// Here `router.post("/carts", cart)` sends a request, though it looks like a route of Express.
fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if call.receiver_text() == "router"
        && let Some(method) = http_method(call.name)
        && let Some(url) = call.argument(0).and_then(|url| scan.text(url))
        && let Some(address) = Address::of(&url)
    {
        scan.add_declaration(call.node, address.row(Wire::Request, call.node.line(), method));
    }
}

fn named_requests(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = Vec::new();
    for call in calls_with(root, &["route("]) {
        if call.name == "route"
            && let Some(name) = call.argument(0).filter(|name| is_string(*name))
            && !name.text().contains('/')
            && let Some(method) = call_given(call.node).and_then(|sender| http_method(sender.name))
        {
            let request = row(Wire::Request, call.node.line(), method, "");
            placed.push(Placed::at(call.node, Wiring { target: unquoted(name.text()).into(), ..request }));
        }
    }
    with_symbols(placed, definitions)
}
