//! Links the code that hands Laravel a job, a mail, a notification or a seeder to the methods that Laravel then runs.
//!
//! Invariant: the calls that are recorded have no arguments, since the container supplies them.

use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Collector;
use crate::semantics::facts::{ExprId, special};
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::php::syntax::{Call, class_in, class_named, entries, own_method};
use crate::semantics::frameworks::reading::ReadCall;

const DISPATCHERS: &str = "dispatch dispatchSync dispatchNow dispatchIf dispatchUnless dispatchAfterResponse \
    dispatch_sync dispatch_now";
const OF_MAIL: [&str; 4] = ["build", "envelope", "content", "attachments"];
const OF_NOTIFICATION: [&str; 5] = ["via", "toMail", "toDatabase", "toArray", "toBroadcast"];

pub fn run(out: &mut Collector, call: Call, read: &ReadCall) {
    match call.name {
        name if name.starts_with("dispatch") && is_among(DISPATCHERS, name) => dispatch(out, call, read),
        "job" if call.receiver_text() == "$schedule" || call.class_name() == "Schedule" => {
            run_on_arguments(out, call, read, &["handle"]);
        }
        "send" | "queue" | "later" if call.start().class_name() == "Mail" => {
            run_on_arguments(out, call, read, &OF_MAIL)
        }
        "send" | "sendNow" if call.class_name() == "Notification" => {
            run_on_arguments(out, call, read, &OF_NOTIFICATION)
        }
        "notify" | "notifyNow" => run_on_arguments(out, call, read, &OF_NOTIFICATION),
        "call" | "seed" if call.receiver_text() == "$this" => run_seeders(out, call),
        _ => {}
    }
}

/// Reads `dispatch(new Ship($order))`, or `Ship::dispatch($order)`, which also makes the job.
fn dispatch(out: &mut Collector, call: Call, read: &ReadCall) {
    if matches!(call.class_name(), "" | "Bus") {
        if matches!(call.receiver_text(), "" | "$this") || call.class_name() == "Bus" {
            run_on_arguments(out, call, read, &["handle", "__invoke"]);
        }
        return;
    }
    // A class that has such a method of its own is no job.
    for run in [&[call.name, special::CONSTRUCTOR][..], &[call.name, "handle", "__invoke"]] {
        let method = own_method(out, read.receiver, run);
        out.refer(EdgeKind::Call, method, call.place());
    }
}

fn run_on_arguments(out: &mut Collector, call: Call, read: &ReadCall, names: &[&str]) {
    let Some(&last) = read.values.last() else { return };
    for name in names {
        run_method(out, call, last, name);
    }
}

fn run_seeders(out: &mut Collector, call: Call) {
    let Some(given) = call.argument(0) else { return };
    for class in entries(given).map(|entry| entry.value).chain([given]).filter_map(class_in) {
        if class.text().ends_with("Seeder") {
            let seeder = class_named(out, class.text());
            run_method(out, call, seeder, "run");
        }
    }
}

fn run_method(out: &mut Collector, call: Call, holder: ExprId, name: &str) {
    let method = own_method(out, holder, &[name]);
    out.refer(EdgeKind::Call, method, call.place());
}
