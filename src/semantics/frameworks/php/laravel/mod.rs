//! Knows Laravel, apart from its models, which are in `eloquent`.
//!
//! Invariant: its helpers and facades need no import, so each part goes by the shape of a call.

mod container;
mod conventions;
mod events;
mod jobs;
mod requests;
mod routes;
mod views;

use super::syntax::Call;
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::{ExprId, Wiring};
use crate::semantics::frameworks::reading::{Hooks, Host, ReadCall};
use crate::semantics::frameworks::{Framework, Stub, with_symbols};

pub static LARAVEL: Framework = Framework {
    is_ambient: true,
    stub: Some(Stub { globals: "collect optional tap", ..Stub::new(include_str!("laravel.stub")) }),
    hooks: Hooks { class, directive: container::real_time_facade, call, ..Hooks::NONE },
    wiring,
    calls: conventions::calls,
    ..Framework::new("laravel", "Illuminate", "laravel/framework laravel/lumen-framework illuminate")
};

fn class(host: &mut dyn Host, class: Node) {
    container::facade(host.out(), class);
    events::listeners(host.out(), class);
    views::component(host.out(), class);
}

fn call(host: &mut dyn Host, read: &ReadCall) -> Option<ExprId> {
    let call = Call::of(read.node)?;
    routes::refer_to_handlers(host.out(), call);
    events::call(host.out(), call, read);
    jobs::run(host.out(), call, read);
    views::render(host, call);
    container::result(host.out(), call, read)
}

fn wiring(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = Vec::new();
    let mut router = routes::Rows::default();
    for node in root.descendants().filter(|node| !node.is_leaf()) {
        if !router.visit(node)
            && let Some(call) = Call::of(node)
        {
            placed.extend(requests::of(call));
        }
    }
    placed.extend(router.finish(root));
    with_symbols(placed, definitions)
}
