//! Knows MediatR, which takes a request or a notification to the classes that handle its type.

use super::syntax::{Call, type_name};
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space};
use crate::semantics::frameworks::Framework;
use crate::semantics::frameworks::reading::{Hooks, Host, ReadCall};

pub static MEDIATOR: Framework = Framework {
    is_ambient: true,
    hooks: Hooks { class, call, ..Hooks::NONE },
    ..Framework::new("mediatr", "MediatR", "MediatR")
};

fn class(host: &mut dyn Host, class: Node) {
    let is_handler = |base: &Node| matches!(type_name(base.text()), "IRequestHandler" | "INotificationHandler");
    let mut bases = children(class.child("base_list")).filter(is_handler);
    // A class that handles several types has a `Handle` for each, which only their parameters tell apart.
    let (Some(base), None) = (bases.next(), bases.next()) else { return };
    let Some(message) = base.child("type_argument_list").and_then(Node::first) else { return };
    if message.kind() == "identifier" {
        let out = host.out();
        let source = out.lookup(message.text(), Space::TYPE);
        let this = out.instance_of(out.current());
        let handler = out.member(this, "Handle", Space::CALL);
        out.listen(message.text(), source, handler);
    }
}

fn call(host: &mut dyn Host, read: &ReadCall) -> Option<ExprId> {
    if matches!(read.name, "Send" | "Publish") {
        let out = host.out();
        let message = out.type_of(*read.values.first()?);
        out.call_listeners(message, Call::of(read.node)?.place);
    }
    None
}
