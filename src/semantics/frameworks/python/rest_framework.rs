//! Finds the routers of Django REST framework, and what each view set offers to them.
//!
//! Invariant: the routes themselves depend on the view set and its bases, which are in other files. So a registration is
//! one row, and `query::services` makes the routes from it.

use super::syntax::{
    argument, attribute, base_names, decorators, definitions, is_true, keyword_text, last_name, string_text,
    top_level_classes,
};
use crate::base::kinds::{Kind, Wire};
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::naming::{BASENAME, DETAIL, LOOKUP, METHODS, STANDARD, VIEW_SET};
use crate::semantics::frameworks::scan::{Handler, Meaning, NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, is_name, one_or_many};
use crate::semantics::frameworks::{Framework, Routing, row};

/// The actions that each of the framework's own bases brings.
const BASES: [(&str, &str); 7] = [
    ("ModelViewSet", "list create retrieve update partial_update destroy"),
    ("ReadOnlyModelViewSet", "list retrieve"),
    ("ListModelMixin", "list"),
    ("CreateModelMixin", "create"),
    ("RetrieveModelMixin", "retrieve"),
    ("UpdateModelMixin", "update partial_update"),
    ("DestroyModelMixin", "destroy"),
];

pub static REST_FRAMEWORK: Framework = Framework {
    // A module can register with a router, or extend a view set, that it imports from the project.
    is_ambient: true,
    routing: Some(Routing { new_router, visit }),
    wiring: |root, _| top_level_classes(root).flat_map(rows_of_class).collect(),
    calls: |symbol| {
        let is_for_field = symbol.name.starts_with("validate_") || symbol.name.starts_with("get_");
        symbol.kind == Kind::Method && symbol.owner.contains("Serializer") && is_for_field
    },
    ..Framework::new("djangorestframework", "rest_framework", "djangorestframework")
};

/// Libraries and projects have their own subclasses of the routers, which are known by their names.
fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    // With drf-extensions, a registration gives a router for what is nested in it.
    if call.name == "register" && is_view_set(argument(call.node, 1, "viewset")?) {
        return Some(NewRouter::group("django", format!("{}/", registered_prefix(scan, call)?)));
    }
    let is_router = is_own_router(scan, call)
        || call.name.contains("DefaultRouter")
        || call.name.contains("SimpleRouter")
        || (call.name.ends_with("Router") && (call.name.contains("Slash") || call.keyword("trailing_slash").is_some()));
    if is_router { Some(NewRouter::standalone("django", nested_prefix(scan, call).unwrap_or_default())) } else { None }
}

/// Whether the call makes a class with `Router` in its name, in a file of URLs. The routers of Channels take arguments,
/// and those of Django Ninja are not the REST framework's.
fn is_own_router(scan: &Scan, call: Call) -> bool {
    let imports = |module: &str| scan.imports.iter().any(|import| import.starts_with(module));
    call.name.contains("Router")
        && call.name != "Router"
        && call.argument(0).is_none()
        && (imports("rest_framework") || imports("django.urls"))
        && !imports("ninja")
}

/// Reads `NestedSimpleRouter(router, "shops", lookup="shop")` of drf-nested-routers, which gives `shops/<shop_pk>/`.
fn nested_prefix<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<String> {
    let parent_prefix = scan.text(argument(call.node, 1, "parent_prefix")?)?;
    let outer = match scan.meaning(argument(call.node, 0, "parent_router")?) {
        Some(Meaning::Router(parent)) => scan.prefix_of(parent),
        _ => "",
    };
    let lookup = keyword_text(call.node, "lookup").unwrap_or("nested_1");
    Some(format!("{outer}{parent_prefix}/<{lookup}_pk>/"))
}

/// The prefix of a registration. One that is nested with drf-extensions starts with the key of its parent.
fn registered_prefix<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<String> {
    let prefix = scan.text(argument(call.node, 0, "prefix")?)?;
    let lookups = argument(call.node, 3, "parents_query_lookups");
    match lookups.and_then(|lookups| string_text(lookups.children().last()?)) {
        Some(lookup) => Some(format!("<parent_lookup_{lookup}>/{prefix}")),
        None => Some(prefix),
    }
}

fn is_view_set(class: Node) -> bool {
    is_name(class) && last_name(class).to_lowercase().contains("viewset")
}

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if call.name == "DefaultRouter" {
        let router = scan.label(call.node);
        scan.route(call.node, &router, "GET", "", Handler::Elsewhere);
        scan.add(call.node, row(Wire::RouteName, call.node.line(), "", "api-root"));
    } else if call.name == "register" {
        visit_registration(scan, call);
    }
}

fn visit_registration<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let (router, view_set) = (call.receiver?, argument(call.node, 1, "viewset").filter(|class| is_name(*class))?);
    let is_known_router = scan.router(router).is_some() && scan.imports.iter().any(|m| REST_FRAMEWORK.has_module(m));
    if !is_known_router && !is_view_set(view_set) {
        return None;
    }
    let prefix = registered_prefix(scan, call)?;
    let has_no_slash = scan.meaning(router).is_some() && scan.has_text("trailing_slash=False");
    let slash = if has_no_slash || prefix.is_empty() { "" } else { "/" };
    let owner = scan.label(router);
    scan.route(call.node, &owner, VIEW_SET, &format!("{prefix}{slash}"), Handler::Named(view_set));
    if let Some(basename) = argument(call.node, 2, "basename").and_then(string_text) {
        scan.add(call.node, row(Wire::Action, call.node.line(), BASENAME, basename));
    }
    Some(())
}

fn rows_of_class(class: Node) -> Vec<Wiring> {
    let mut rows = Vec::new();
    for (_, actions) in BASES.iter().filter(|(base, _)| base_names(class).any(|name| name == *base)) {
        rows.push(row(Wire::Action, class.line(), STANDARD, actions));
    }
    for method in definitions(class.field("body")) {
        if let Some(action) = decorators(method).find(|decorator| last_name(*decorator) == "action") {
            add_action(method, action, &mut rows);
        }
    }
    if base_names(class).next().is_some() {
        add_settings(class, &mut rows);
    }
    rows.into_iter().map(|found| Wiring { symbol: class.text_of("name").into(), ..found }).collect()
}

/// Reads `@action(detail=True, methods=["post"])`. Django's admin has an `action` too, but without `detail`.
fn add_action(method: Node, action: Node, rows: &mut Vec<Wiring>) -> Option<()> {
    let name = method.text_of("name");
    let is_detail = is_true(Some(argument(action, 1, "detail")?));
    let path = keyword_text(action, "url_path").unwrap_or(name);
    let path = if is_detail { format!("{DETAIL}/{path}") } else { path.to_owned() };
    let url_name = keyword_text(action, "url_name").map_or(name.replace('_', "-"), str::to_owned);
    let verbs = match argument(action, 0, "methods") {
        Some(listed) => {
            one_or_many(listed).into_iter().map(|verb| string_text(verb).unwrap_or(last_name(verb))).collect()
        }
        None => vec!["get"],
    };
    for verb in verbs {
        let offered = row(Wire::Action, action.line(), &verb.to_uppercase(), &path);
        rows.push(Wiring { owner: url_name.clone(), target: name.into(), ..offered });
    }
    Some(())
}

fn add_settings(class: Node, rows: &mut Vec<Wiring>) {
    let mut add = |verb: &str, value: &str| rows.push(row(Wire::Action, class.line(), verb, value));
    if let Some(lookup) =
        attribute(class, "lookup_url_kwarg").or(attribute(class, "lookup_field")).and_then(string_text)
    {
        add(LOOKUP, lookup);
    }
    if let Some(allowed) = attribute(class, "http_method_names").filter(|list| matches!(list.kind(), "list" | "tuple"))
    {
        add(METHODS, &allowed.children().filter_map(string_text).collect::<Vec<_>>().join(" ").to_uppercase());
    }
    // Without a basename, routes are named after the model of the query set.
    let query_set = attribute(class, "queryset").map_or("", Node::text);
    if let Some(model) = query_set.split('.').map(str::trim).find(|name| name.starts_with(char::is_uppercase)) {
        add(BASENAME, &model.to_lowercase());
    }
}
