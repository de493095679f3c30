//! Django's URL configurations.

use super::scan::{Handler, Scan, label};
use super::syntax::{Call, is_name, is_string};
use super::{ANY_METHOD, row};
use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;

fn is_pattern(call: &Call) -> bool {
    matches!(call.name, "path" | "re_path" | "url") && matches!(call.receiver_text(), "" | "urls" | "django.urls")
}

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let Some(view) = Some(call).filter(is_pattern).and_then(|call| call.argument(1).or(call.keyword("view"))) else {
        return;
    };
    let Some(pattern) = call.argument(0).and_then(|pattern| scan.text(pattern)) else { return };
    let Some(owner) = list_of(scan, call.node) else { return };
    let pattern = if call.name == "path" { &pattern } else { pattern.trim_start_matches('^').trim_end_matches('$') };
    let Some(included) = Call::of(view).filter(|view| view.name == "include").and_then(|include| include.argument(0))
    else {
        return scan.route(call.node, &owner, ANY_METHOD, pattern, handler(view));
    };
    let included = if included.kind() == "tuple" { included.first().unwrap_or(included) } else { included };
    let (how, target) = match included.kind() {
        _ if is_string(included) => ("module", scan.text(included).unwrap_or_default()),
        "list" => ("", label(scan.declare(view, "django", ""))),
        _ => return scan.mount(call.node, &owner, "", pattern, included),
    };
    scan.add(call.node, Wiring { owner, target, ..row(Wire::Mount, call.node.line(), how, pattern) });
}

/// The router of the `include([…])`, variable or function that a pattern is in.
fn list_of<'t>(scan: &mut Scan<'t>, pattern: Node<'t>) -> Option<String> {
    let parent = pattern.parent()?.kind();
    let mut around = std::iter::successors(pattern.parent(), |node| node.parent());
    let holder = around.find(|node| {
        matches!(node.kind(), "assignment" | "augmented_assignment" | "return_statement" | "expression_statement")
            || Call::of(*node).is_some_and(|call| matches!(call.name, "include" | "append" | "extend"))
    })?;
    let name = match Call::of(holder) {
        Some(call) if call.name == "include" => return Some(label(scan.declare(holder, "django", ""))),
        Some(call) => call.receiver_text(),
        None => holder.text_of("left"),
    };
    let is_listed = matches!(parent, "list" | "tuple" | "argument_list") && holder.kind() != "expression_statement";
    if !is_listed || !name.contains("patterns") && !name.contains("urls") && !scan.source.contains("django") {
        return None;
    }
    let router = Wiring { owner: name.into(), ..row(Wire::Router, holder.line(), "django", "") };
    scan.add(holder, router);
    Some(name.into())
}

/// Looks through `View.as_view()` and decorators such as `login_required(view)`.
fn handler(view: Node) -> Handler {
    match Call::of(view) {
        Some(call) if call.name == "as_view" => call.receiver.map_or(Handler::Elsewhere, Handler::Named),
        Some(call) => call.argument(0).map_or(Handler::Elsewhere, handler),
        None if is_name(view) => Handler::Named(view),
        None => Handler::Elsewhere,
    }
}
