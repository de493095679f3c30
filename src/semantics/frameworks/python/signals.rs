//! Ties the code that sends a signal to its receivers. Django's signals and blinker's, which Flask uses, look alike.
//!
//! Invariant: `send` reaches a function only if the very same variable or field was connected to it.

use super::syntax::{decorated_by, described, last_name, open_symbol, receiver_of};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::ExprId;
use crate::semantics::frameworks::Framework;
use crate::semantics::frameworks::reading::{Hooks, ReadCall};
use crate::semantics::frameworks::syntax::{is_name, one_or_many};

/// Code imports a signal from the project's own module, so this goes by shape.
pub static SIGNALS: Framework = Framework {
    is_ambient: true,
    hooks: Hooks {
        call: |host, call| {
            read_call(host.out(), call);
            None
        },
        member: |host, access, _| {
            if decorated_by(access).is_some() && last_name(access) == "connect" {
                let function = open_symbol(host.out());
                connect(host.out(), access.first()?, function);
            }
            None
        },
        ..Hooks::NONE
    },
    ..Framework::new("signals", "", "")
};

fn read_call(out: &mut Collector, call: &ReadCall) -> Option<()> {
    match call.name {
        "send" | "send_robust" | "asend" | "asend_robust" | "send_async" => {
            let signal = receiver_of(call.node).filter(|signal| is_name(*signal))?;
            out.call_listeners(call.receiver, signal);
        }
        "connect" => {
            let function = call.arguments.first().map(|first| first.field("value").unwrap_or(*first))?;
            if is_name(function) {
                let function = described(out, function);
                connect(out, receiver_of(call.node)?, function);
            }
        }
        "connect_via" | "receiver" => {
            decorated_by(call.node)?;
            let first = call.arguments.first().map(|first| first.field("value").unwrap_or(*first));
            let signals = if call.name == "receiver" { first } else { receiver_of(call.node) };
            let function = open_symbol(out);
            for signal in one_or_many(signals?) {
                connect(out, signal, function);
            }
        }
        _ => {}
    }
    Some(())
}

fn connect(out: &mut Collector, signal: Node, function: ExprId) {
    if is_name(signal) {
        let source = described(out, signal);
        out.listen(last_name(signal), source, function);
    }
}
