//! Knows what Symfony calls by convention, and the routes of its `#[Route]` attributes.

use super::syntax::{labelled, last_name, methods, plain_string, strings, text_of};
use crate::base::kinds::{Kind, Wire};
use crate::semantics::extract::{Definition, Node, children};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::{ANY_METHOD, Declared, Framework, Placed, http_method, is_among, row, with_symbols};

pub static SYMFONY: Framework = Framework {
    wiring: routes,
    calls,
    ..Framework::new("symfony", "Symfony.Component.Routing Symfony.Bundle.FrameworkBundle", "symfony/framework-bundle")
};

const ROUTER: &str = "Route";
/// The container finds the classes whose names end so, and registers them by their interfaces.
const SERVICE_ENDINGS: &str = "Authenticator Bundle Command Controller Extension Fixtures Handler Kernel Listener \
    Normalizer Pass Resolver Subscriber Validator Voter";

fn calls(symbol: &Declared) -> bool {
    if symbol.kind == Kind::Class {
        let is_service = SERVICE_ENDINGS.split_whitespace().any(|ending| symbol.name.ends_with(ending));
        return is_service || symbol.path.contains("migrations/");
    }
    // Forms, Twig and the serializer reach a property through its accessors.
    let is_accessor = ["get", "set", "is", "has", "add", "remove"].iter().any(|start| symbol.name.starts_with(start));
    let is_listener = symbol.name.strip_prefix("on").is_some_and(|event| event.starts_with(char::is_uppercase));
    (is_accessor && symbol.path.contains("/Entity/"))
        || (is_listener && symbol.owner.ends_with("Listener"))
        || (symbol.name.ends_with("Action") && symbol.owner.ends_with("Controller"))
        || is_among("configureContainer configureRoutes getSubscribedEvents", symbol.name)
}

fn routes(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = Vec::new();
    for class in root.descendants().filter(|node| node.kind() == "class_declaration") {
        let outer = route_attributes(class).next();
        for method in methods(class) {
            let own: Vec<Node> = route_attributes(method).collect();
            for &attribute in &own {
                add_route(method, outer, attribute, &mut placed);
            }
            if own.is_empty() && method.text_of("name") == "__invoke" {
                for attribute in route_attributes(class) {
                    add_route(method, None, attribute, &mut placed);
                }
            }
        }
    }
    let mut rows = with_symbols(placed, definitions);
    if !rows.is_empty() {
        rows.push(Wiring { owner: ROUTER.into(), ..row(Wire::Router, 1, SYMFONY.name, "") });
    }
    rows
}

fn route_attributes(declaration: Node) -> impl Iterator<Item = Node> {
    let attributes = children(declaration.field("attributes")).flat_map(Node::children);
    attributes.filter(|attribute| attribute.first().is_some_and(|name| last_name(name.text()) == "Route"))
}

/// `outer` is the attribute of the class, which gives the start of the path and of the name.
fn add_route(method: Node, outer: Option<Node>, attribute: Node, placed: &mut Vec<Placed>) {
    let both = || outer.into_iter().chain([attribute]);
    let path: String = both().filter_map(path_in).map(text_of).collect();
    let listed = both().filter_map(|route| labelled(route, "methods")).flat_map(strings);
    let mut verbs: Vec<&str> = listed.filter_map(http_method).collect();
    if verbs.is_empty() {
        verbs.push(ANY_METHOD);
    }
    let line = attribute.line();
    for verb in verbs {
        placed.push(Placed::at(method, Wiring { owner: ROUTER.into(), ..row(Wire::Route, line, verb, &path) }));
    }
    if labelled(attribute, "name").is_some() {
        let name: String = both().filter_map(|route| plain_string(labelled(route, "name")?)).collect();
        placed.push(Placed::at(method, row(Wire::RouteName, line, "", &name)));
    }
}

fn path_in(attribute: Node) -> Option<Node> {
    let first = attribute.child("arguments")?.first()?;
    if first.field("name").is_none() { first.first() } else { labelled(attribute, "path") }
}
