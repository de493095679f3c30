//! Gives the rows of controllers, their actions, and the conventions that route them.
//!
//! A controller can inherit its prefix and its actions, and a convention is set in yet another file. So the rows say
//! only what is written, and `query/services/controllers.rs` makes the paths.

use super::{ASPNET, attributes};
use crate::base::kinds::Wire;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::dotnet::syntax::{
    Attribute, Call, Strings, anonymous_members, base_of, has_modifier, plain_string, type_name,
};
use crate::semantics::frameworks::{ANY_METHOD, Placed, http_method, row};

/// The owner of the router's row of a class that answers requests. Its target is its area.
pub const CONTROLLER: &str = "controller";
/// Likewise for a class that only serves as the base of others.
pub const BASE: &str = "base of controllers";
/// The owner of a router's row whose name is one of the prefixes of its class.
pub const PREFIX: &str = "prefix of controller";
/// The owner of a router's row whose name is a pattern. Its target is its default `area/controller/action`.
pub const CONVENTION: &str = "convention";
/// The owner of a route's row whose name is the template of an action. Its target is the action's name.
pub const ACTION: &str = "action";
/// Likewise for an action that has no template.
pub const BARE_ACTION: &str = "bare action";
/// The owner of a router's row on a method that turns off an inherited action. Its target is the action's name.
pub const HIDDEN: &str = "hidden action";

pub(super) fn add_rows<'t>(class: Node<'t>, strings: &Strings<'t>, placed: &mut Vec<Placed>) {
    let Some(name) = class.field("name") else { return };
    let base = type_name(base_of(class).map_or("", Node::text));
    let is_marked = Attribute::all_on(class).any(|attribute| matches!(attribute.name, "ApiController" | "Controller"));
    let extends_controller = base.contains("Controller") || base == "EndpointBase";
    let methods = children(class.field("body")).filter(|member| member.kind() == "method_declaration");
    let has_routes = || {
        let mut attributes = methods.clone().chain([class]).flat_map(Attribute::all_on);
        attributes.any(|attribute| attribute.name == "Route" || verb_of(attribute).is_some())
    };
    let is_named_so = name.text().contains("Controller") || class.child("base_list").is_some();
    if !(is_marked || extends_controller || (is_named_so && has_routes())) {
        return;
    }

    let is_base = has_modifier(class, "abstract")
        || class.child("type_parameter_list").is_some()
        || Attribute::on(class, "NonController").is_some();
    let area = Attribute::on(class, "Area").and_then(|area| area.argument(0, "areaName"));
    let target = area.map_or(String::new(), |area| strings.text(area));
    let router = |owner: &str, prefix: &str| Wiring {
        owner: owner.into(),
        ..row(Wire::Router, name.line(), ASPNET.name, prefix)
    };
    placed.push(Placed::at(name, Wiring { target, ..router(if is_base { BASE } else { CONTROLLER }, "") }));
    for route in Attribute::all_on(class).filter(|attribute| matches!(attribute.name, "Route" | "RoutePrefix")) {
        if let Some(template) = route.argument(0, "template") {
            placed.push(Placed::at(name, router(PREFIX, &strings.text(template))));
        }
    }
    attributes::add_uses(class, name, strings, placed);
    for method in methods {
        if is_action(method) {
            add_action(method, name.text().trim_end_matches("Controller"), strings, placed);
        } else if has_modifier(method, "override")
            && let Some(place) = method.field("name")
            && Attribute::on(method, "NonAction").is_some()
        {
            let target = place.text().trim_end_matches("Async").to_owned();
            placed.push(Placed::at(place, Wiring { target, ..router(HIDDEN, "") }));
        }
    }
}

fn verb_of(attribute: Attribute) -> Option<&'static str> {
    http_method(attribute.name.strip_prefix("Http")?)
}

fn is_action(method: Node) -> bool {
    let name = method.text_of("name");
    let is_of_framework =
        name.starts_with("OnAction") || matches!(name, "Dispose" | "ToString" | "Equals" | "GetHashCode");
    has_modifier(method, "public")
        && !has_modifier(method, "static")
        && !is_of_framework
        && method.child("type_parameter_list").is_none()
        && Attribute::on(method, "NonAction").is_none()
}

/// An attribute with a template is a route of its own. The methods of those without one hold for each `[Route]`.
fn add_action<'t>(method: Node<'t>, controller: &str, strings: &Strings<'t>, placed: &mut Vec<Placed>) {
    let Some(place) = method.field("name") else { return };
    attributes::add_uses(method, place, strings, placed);
    let renamed = Attribute::on(method, "ActionName").and_then(|attribute| attribute.argument(0, "name"));
    let action = renamed.map_or_else(|| place.text().trim_end_matches("Async").to_owned(), |name| strings.text(name));
    let mut shared_verbs = Vec::new();
    let mut shared_templates = Vec::new();
    let mut routes = Vec::new();
    let mut names = vec![format!("{controller}.{action}")];
    for attribute in Attribute::all_on(method) {
        let template = attribute.argument(0, "template").map(|template| strings.text(template));
        match (verb_of(attribute), attribute.name) {
            (Some(verb), _) if template.is_some() => routes.push((verb, template)),
            (Some(verb), _) => shared_verbs.push(verb),
            (None, "Route") => shared_templates.push(template),
            (None, "AcceptVerbs") => {
                shared_verbs.extend(attribute.node.descendants().filter_map(plain_string).filter_map(http_method));
                shared_templates.extend(attribute.argument(usize::MAX, "Route").map(|route| Some(strings.text(route))));
            }
            _ => continue,
        }
        names.extend(attribute.argument(usize::MAX, "Name").map(|name| strings.text(name)));
    }
    if shared_templates.is_empty() && (routes.is_empty() || !shared_verbs.is_empty()) {
        shared_templates.push(None);
    }
    if shared_verbs.is_empty() {
        shared_verbs.push(ANY_METHOD);
    }
    for template in shared_templates {
        routes.extend(shared_verbs.iter().map(|verb| (*verb, template.clone())));
    }

    for (verb, template) in routes {
        let owner = if template.is_some() { ACTION } else { BARE_ACTION };
        let route = row(Wire::Route, place.line(), verb, &template.unwrap_or_default());
        placed.push(Placed::at(place, Wiring { owner: owner.into(), target: action.clone(), ..route }));
    }
    placed.extend(names.iter().map(|name| Placed::at(place, row(Wire::RouteName, place.line(), "", name))));
}

/// Reads `MapControllerRoute("default", "{controller=Home}/{action=Index}/{id?}")` and its relatives.
pub(super) fn convention<'t>(call: Call<'t>, strings: &Strings<'t>) -> Option<Placed> {
    let position = match call.name {
        "MapDefaultControllerRoute" | "UseMvcWithDefaultRoute" => None,
        "MapControllerRoute" | "MapRoute" => Some(1),
        "MapAreaControllerRoute" | "MapAreaRoute" => Some(2),
        _ => return None,
    };
    let mut pattern = "{controller=Home}/{action=Index}/{id?}".to_owned();
    let mut defaults = [""; 3];
    if let Some(position) = position {
        pattern = strings.text(["pattern", "template", "url"].iter().find_map(|label| call.argument(position, label))?);
        for (name, value) in call.argument(position + 1, "defaults").into_iter().flat_map(anonymous_members) {
            if let Some(slot) = ["area", "controller", "action"].iter().position(|part| *part == name.text()) {
                defaults[slot] = plain_string(value).unwrap_or_default();
            }
        }
        if position == 2 {
            defaults[0] = call.string(1, "areaName").unwrap_or_default();
        }
    }
    let router = row(Wire::Router, call.place.line(), ASPNET.name, &pattern);
    Some(Placed::at(call.place, Wiring { owner: CONVENTION.into(), target: defaults.join("/"), ..router }))
}
