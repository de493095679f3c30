//! Finds the routes in Django's URL configurations: `urlpatterns = [path("users/", views.users)]`.
//!
//! Django has no router objects, so a list of patterns counts as the router.
//!
//! Invariant: a call of `path` is a pattern only inside such a list, because many other functions have that name.

use std::iter;

use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::scan::{Handler, Mount, Scan};
use crate::semantics::frameworks::syntax::{Call, is_name, is_string};
use crate::semantics::frameworks::{ANY_METHOD, row};

const FRAMEWORK: &str = "django";

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if !is_pattern(call) {
        return;
    }
    let Some(view) = call.argument(1).or(call.keyword("view")) else { return };
    let Some(written) = call.argument(0).and_then(|pattern| scan.text(pattern)) else { return };
    let Some(owner) = declare_list_around(scan, call.node) else { return };
    // `re_path` and `url` take a regular expression.
    let path = if call.name == "path" { &written } else { written.trim_start_matches('^').trim_end_matches('$') };

    let Some(included) = included_by(view) else {
        scan.route(call.node, &owner, ANY_METHOD, path, handler(view));
        return;
    };
    let mount_row = |how: Mount| row(Wire::Mount, call.node.line(), how.verb(), path);
    if is_string(included) {
        let module = scan.text(included).unwrap_or_default();
        scan.add(call.node, Wiring { owner, target: module, ..mount_row(Mount::Module) });
    } else if included.kind() == "list" {
        let list = scan.declare(view, FRAMEWORK, "");
        scan.add(call.node, Wiring { owner, target: list.label(), ..mount_row(Mount::Plain) });
    } else {
        scan.mount(call.node, &owner, Mount::Plain, path, included);
    }
}

fn is_pattern(call: Call) -> bool {
    matches!(call.name, "path" | "re_path" | "url") && matches!(call.receiver_text(), "" | "urls" | "django.urls")
}

/// The `patterns` of `include(patterns)` or `include((patterns, "app_name"))`.
fn included_by(view: Node) -> Option<Node> {
    let included = Call::named(view, "include")?.argument(0)?;
    if included.kind() == "tuple" {
        return Some(included.first().unwrap_or(included));
    }
    Some(included)
}

/// Adds the router of the `include([…])`, variable or function that a pattern is in, and returns its label. That of a
/// variable is its name, and that of a list that a function returns is empty.
fn declare_list_around<'t>(scan: &mut Scan<'t>, pattern: Node<'t>) -> Option<String> {
    let parent = pattern.parent()?;
    let holder = iter::successors(Some(parent), |node| node.parent()).find(|node| can_hold_patterns(*node))?;
    let name = match Call::of(holder) {
        Some(call) if call.name == "include" => return Some(scan.declare(holder, FRAMEWORK, "").label()),
        Some(call) => call.receiver_text(),
        None => holder.text_of("left"),
    };

    let is_element = matches!(parent.kind(), "list" | "tuple" | "argument_list");
    let is_thrown_away = holder.kind() == "expression_statement";
    if !is_element || is_thrown_away {
        return None;
    }
    let looks_like_django = name.contains("patterns") || name.contains("urls") || scan.source.contains("django");
    if !looks_like_django {
        return None;
    }
    scan.add(holder, Wiring { owner: name.into(), ..row(Wire::Router, holder.line(), FRAMEWORK, "") });
    Some(name.into())
}

fn can_hold_patterns(node: Node) -> bool {
    matches!(node.kind(), "assignment" | "augmented_assignment" | "return_statement" | "expression_statement")
        || Call::of(node).is_some_and(|call| matches!(call.name, "include" | "append" | "extend"))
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
