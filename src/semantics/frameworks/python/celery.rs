//! Knows that sending a task to a queue calls it, as in `send_mail.delay(user_id)`. RQ and Dramatiq do likewise.
//!
//! Invariant: such a call is an edge only if what stands before the dot is a function of the repository.

use super::syntax::{decorated_by, dotted_path, keyword_text, open_symbol, receiver_of, refer_callback, string_text};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::Space;
use crate::semantics::frameworks::Framework;
use crate::semantics::frameworks::reading::{Hooks, ReadCall};

/// Code imports a task from the project's own module, so this goes by shape.
pub static CELERY: Framework = Framework {
    is_ambient: true,
    hooks: Hooks {
        call: |host, call| {
            read_call(host.out(), call);
            None
        },
        variable: |host, assignment| read_schedule(host.out(), assignment),
        ..Hooks::NONE
    },
    ..Framework::new("celery", "celery", "celery")
};

fn read_call(out: &mut Collector, call: &ReadCall) -> Option<()> {
    match call.name {
        "delay"
        | "delay_on_commit"
        | "apply_async"
        | "apply_async_on_commit"
        | "apply"
        | "s"
        | "si"
        | "enqueue"
        | "aenqueue"
        | "send_with_options" => {
            let method = call.node.first()?.field("attribute")?;
            // A variable may hold the value of a property, which is a function too.
            if !out.means_variable(receiver_of(call.node)?.text(), Space::ANY) {
                refer_callback(out, &[call.receiver], method);
            }
        }
        "send_task" => refer_task(out, *call.arguments.first()?),
        "task" | "shared_task" => {
            decorated_by(call.node)?;
            let name = keyword_text(call.node, "name")?;
            let function = open_symbol(out);
            out.register(&format!("task {name}"), function);
        }
        _ => {}
    }
    Some(())
}

/// Reads the `"task": "shop.tasks.clean"` of each entry in the schedule of Celery Beat.
fn read_schedule(out: &mut Collector, assignment: Node) {
    let name = assignment.text_of("left");
    if !name.ends_with("BEAT_SCHEDULE") && !name.ends_with("beat_schedule") {
        return;
    }
    for entry in assignment.descendants() {
        if entry.field("key").and_then(string_text) == Some("task")
            && let Some(task) = entry.field("value")
        {
            refer_task(out, task);
        }
    }
}

/// A task goes by the name that it was given, or else by its path.
fn refer_task(out: &mut Collector, string: Node) {
    let Some(name) = string_text(string) else { return };
    let mut options = vec![out.registered(&format!("task {name}"))];
    options.extend(dotted_path(out, string).pop());
    refer_callback(out, &options, string);
}
