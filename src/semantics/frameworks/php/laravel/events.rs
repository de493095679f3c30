//! Links the code that raises one of Laravel's events to the methods that listen to it.

use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::Space;
use crate::semantics::frameworks::php::syntax::{
    Call, class_in, class_named, entries, last_name, methods, own_method, plain_string, property,
};
use crate::semantics::frameworks::reading::ReadCall;

/// A listener is discovered by the type that its `handle` takes, or is listed in a provider's `$listen`.
pub fn listeners(out: &mut Collector, class: Node) {
    let is_handler = |name: &str| name.starts_with("handle") || name == "__invoke";
    for method in methods(class).filter(|method| is_handler(method.text_of("name"))) {
        let Some(first) = children(method.field("parameters")).next() else { continue };
        for event in
            first.text_of("type").split('|').filter(|written| last_name(written).starts_with(char::is_uppercase))
        {
            let source = class_named(out, event.trim_start_matches('?'));
            let this = out.instance_of(out.current());
            let listener = out.member(this, method.text_of("name"), Space::CALL);
            out.listen(last_name(event), source, listener);
        }
    }
    for entry in property(class, "$listen").into_iter().flat_map(entries) {
        for listener in entries(entry.value) {
            listen(out, entry.key, listener.value);
        }
    }
}

/// `listener` is like `Mailer::class` or `[Mailer::class, 'send']`.
fn listen(out: &mut Collector, event: Option<Node>, listener: Node) {
    let mut parts = entries(listener).map(|entry| entry.value);
    let (Some(event), Some(class)) = (event.and_then(class_in), class_in(parts.next().unwrap_or(listener))) else {
        return;
    };
    let class = class_named(out, class.text());
    let method = own_method(out, class, &[parts.next().and_then(plain_string).unwrap_or("handle"), "__invoke"]);
    let source = class_named(out, event.text());
    out.listen(last_name(event.text()), source, method);
}

pub fn call(out: &mut Collector, call: Call, read: &ReadCall) {
    let is_passed = match call.name {
        "listen" if let ("Event", Some(listener)) = (call.class_name(), call.argument(1)) => {
            return listen(out, call.argument(0), listener);
        }
        "event" | "broadcast" if call.receiver.is_none() => true,
        "dispatch" | "dispatchIf" | "dispatchUnless" if !call.class_name().is_empty() => call.class_name() == "Event",
        _ => return,
    };
    let class = match read.values.first() {
        Some(&event) if is_passed => out.type_of(event),
        _ => read.receiver,
    };
    out.call_listeners(class, call.place());
}
