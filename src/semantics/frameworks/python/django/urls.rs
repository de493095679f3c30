//! Finds the routes in Django's URL configurations: `urlpatterns = [path("users/", views.users)]`.
//!
//! Django has no router objects, so a list of patterns counts as the router.
//!
//! Invariant: a call of `path` is a pattern only inside such a list, because many other functions have that name.

use std::iter;

use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::naming::{NAMESPACE, OTHER_NAMESPACE};
use crate::semantics::frameworks::python::route_names::add_use_of_name;
use crate::semantics::frameworks::python::syntax::{argument, string_text};
use crate::semantics::frameworks::scan::{Handler, Mount, Scan};
use crate::semantics::frameworks::syntax::{Call, is_name, is_string};
use crate::semantics::frameworks::{ANY_METHOD, row};

const FRAMEWORK: &str = "django";
/// Imports are looked for among no more of a file's first statements.
const MAX_IMPORTS: usize = 200;

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if !is_pattern(call) {
        return visit_use_of_name(scan, call);
    }
    let Some(view) = call.argument(1).or(call.keyword("view")) else { return };
    let Some(written) = call.argument(0).and_then(|pattern| scan.text_or_name(pattern)) else { return };
    let Some(owner) = declare_list_around(scan, call.node) else { return };
    // `re_path` and `url` take a regular expression.
    let path = if call.name == "path" { &written } else { written.trim_start_matches('^').trim_end_matches('$') };

    let Some(included) = included_by(view) else {
        scan.route(call.node, &owner, ANY_METHOD, path, handler(view));
        if let Some(name) = argument(call.node, 3, "name").and_then(string_text) {
            scan.add(call.node, row(Wire::RouteName, call.node.line(), "", name));
        }
        return;
    };
    let app_name =
        argument(view, 0, "arg").filter(|first| first.kind() == "tuple").and_then(|pair| pair.children().nth(1));
    for namespace in [app_name, argument(view, 1, "namespace")].into_iter().flatten().filter_map(string_text) {
        scan.add(call.node, row(Wire::RouteName, call.node.line(), OTHER_NAMESPACE, namespace));
    }
    let mount_row = |how: Mount| row(Wire::Mount, call.node.line(), how.verb(), path);
    if is_string(included) {
        let module = scan.text(included).unwrap_or_default();
        scan.add(call.node, Wiring { owner, target: module, ..mount_row(Mount::Module) });
    } else if matches!(included.kind(), "list" | "binary_operator") {
        let list = scan.declare(view, FRAMEWORK, "").label();
        for inner in joined_patterns(included) {
            scan.mount(inner, &list, Mount::Plain, "", inner);
        }
        scan.add(call.node, Wiring { owner, target: list, ..mount_row(Mount::Plain) });
    } else {
        // `shop.urls` can be a module too.
        if let Some(module) = imported_as(included) {
            scan.add(call.node, Wiring { owner: owner.clone(), target: module, ..mount_row(Mount::Module) });
        }
        let router =
            router_of(included).filter(|router| scan.router(*router).is_some() || router.text().contains("router"));
        scan.mount(call.node, &owner, Mount::Plain, path, router.unwrap_or(included));
    }
}

/// The dotted name that an import at the top of the file gives to `name`: `shop.urls` for the `shop_urls` of
/// `from shop import urls as shop_urls`.
fn imported_as(name: Node) -> Option<String> {
    let root = iter::successors(Some(name), |node| node.parent()).last()?;
    for statement in root.children().take(MAX_IMPORTS).filter(|statement| statement.kind().starts_with("import_")) {
        let package = statement.field("module_name");
        for imported in statement.children().skip(usize::from(package.is_some())) {
            if imported.field("alias").unwrap_or(imported).text() == name.text() {
                let own_name = imported.field("name").unwrap_or(imported).text();
                let dotted = format!("{}.{own_name}", package.map_or("", Node::text));
                return Some(dotted.trim_start_matches('.').to_owned());
            }
        }
    }
    None
}

/// The `router` of `router.urls`, which is how the REST framework gives the patterns that it has generated.
fn router_of(patterns: Node) -> Option<Node> {
    if patterns.text_of("attribute") == "urls" { patterns.field("object") } else { None }
}

/// The routers and other lists whose patterns are taken over by `[*extra, path(…)] + router.urls`.
fn joined_patterns(list: Node) -> Vec<Node> {
    let mut joined = Vec::new();
    let mut pending = vec![list];
    while let Some(part) = pending.pop() {
        match part.kind() {
            "binary_operator" | "parenthesized_expression" | "list_splat" => pending.extend(part.children()),
            "list" => pending.extend(part.children().filter(|item| item.kind() == "list_splat")),
            _ if is_name(part) && part.text() != "urlpatterns" => joined.push(router_of(part).unwrap_or(part)),
            _ => {}
        }
    }
    joined
}

/// Reads `reverse("shop:cart")` and the other calls that take the name of a route.
fn visit_use_of_name<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let name = match call.name {
        "reverse" | "reverse_lazy" => argument(call.node, 0, "viewname"),
        "redirect" | "resolve_url" => argument(call.node, 0, "to"),
        "as_view" => call.keyword("pattern_name"),
        _ => None,
    };
    // `redirect` takes a URL too.
    if let Some(name) = name.and_then(string_text).filter(|name| !name.is_empty() && !name.contains(['/', '.'])) {
        add_use_of_name(scan, call, name);
    }
}

/// The namespace that `app_name` gives to the file, and what a list takes over, as in `api_urls += router.urls`.
pub fn rows(root: Node) -> Vec<Wiring> {
    let mut rows = Vec::new();
    for statement in root.children().filter_map(Node::first) {
        let Some(value) = statement.field("right") else { continue };
        match statement.text_of("left") {
            "app_name" => {
                rows.extend(string_text(value).map(|name| row(Wire::RouteName, value.line(), NAMESPACE, name)));
            }
            list if list.ends_with("patterns") || value.text().contains(".urls") => {
                for router in joined_patterns(value) {
                    let in_patterns = |kind: Wire, verb: &str| Wiring {
                        symbol: list.into(),
                        owner: list.into(),
                        ..row(kind, statement.line(), verb, "")
                    };
                    let mount = in_patterns(Wire::Mount, Mount::Plain.verb());
                    rows.push(in_patterns(Wire::Router, FRAMEWORK));
                    rows.push(Wiring { target: router.text().into(), target_line: router.line(), ..mount });
                }
            }
            _ => {}
        }
    }
    rows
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
    let holder = parent.and_ancestors().find(|node| can_hold_patterns(*node))?;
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
