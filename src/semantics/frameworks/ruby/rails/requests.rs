//! Gives a request for each use of a route: `story_path(story)`, `redirect_to @story`, `form_with model: @story`, and
//! the literal paths of links, forms and tests.
//!
//! Invariant: a row only proposes a route's name. It leads nowhere unless the routes have that name.

use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::ruby::inflection::{plural, snake_case};
use crate::semantics::frameworks::ruby::syntax::{
    arguments_of, classes_around, items, literal, option, text_with_gaps,
};
use crate::semantics::frameworks::{Placed, http_method, row};

/// How many levels above a route's name the call may stand that says which method it is used with.
const MAX_LEVELS: usize = 3;

/// Adds the request of a call or a bare name, if it is a route's helper.
pub fn add_named(node: Node, method: &str, rows: &mut Vec<Placed>) {
    let Some(name) = method.strip_suffix("_path").or(method.strip_suffix("_url")) else { return };
    let receiver = node.text_of("receiver");
    let is_of_routes = matches!(receiver, "" | "helpers" | "main_app" | "self" | "h" | "Routes");
    if !is_of_routes && !receiver.ends_with("url_helpers") {
        return;
    }
    let mut user = node;
    for _ in 0..MAX_LEVELS {
        user = user.parent().unwrap_or(user);
        if user.kind() == "call" {
            break;
        }
    }
    let verb = verb_of(user).unwrap_or("GET");
    add(node, verb, "", name, rows);
    // A form is sent with `PATCH` if its record is stored already.
    if verb == "POST" && has_record(user) {
        add(node, "PATCH", "", name, rows);
    }
}

/// Adds the request of a call that takes a literal path or a record in place of a helper.
pub fn add_direct(call: Node, method: &str, rows: &mut Vec<Placed>) {
    let Some(verb) = verb_of(call) else { return };
    let arguments = arguments_of(call);
    let is_test = http_method(method).is_some() || method == "visit";
    if is_test && !is_in_test(call) {
        return;
    }
    let has_label = matches!(method, "link_to" | "button_to") && call.field("block").is_none();
    let positional = arguments.get(usize::from(has_label)).copied();
    let Some(target) = option(&arguments, "url").or(option(&arguments, "model")).or(positional) else { return };
    if target.kind() == "string" {
        let url = text_with_gaps(target);
        if url.starts_with('/') && !url.starts_with("//") {
            add(target, verb, without_query(&url), "", rows);
        }
        return;
    }
    let parts: Option<Vec<String>> = items(target).into_iter().map(record_name).collect();
    let Some(name) = parts.map(|parts| parts.join("_")).filter(|name| !name.is_empty()) else { return };
    if is_test {
        return;
    }
    if !method.contains("form_") || verb != "POST" {
        return add(target, verb, "", &name, rows);
    }
    add(target, "POST", "", &plural(&name), rows);
    if !target.text().contains(".new") {
        add(target, "PATCH", "", &name, rows);
    }
}

/// The question mark of an unknown part starts no query.
fn without_query(url: &str) -> &str {
    let query = url.match_indices(['?', '#']).find(|(at, _)| !url[..*at].ends_with('{'));
    query.map_or(url, |(at, _)| &url[..at])
}

fn add(at: Node, verb: &str, path: &str, route: &str, rows: &mut Vec<Placed>) {
    rows.push(Placed::at(at, Wiring { target: route.into(), ..row(Wire::Request, at.line(), verb, path) }));
}

/// The HTTP method with which a call requests its URL, if it takes one.
fn verb_of(call: Node) -> Option<&'static str> {
    let usual = match call.text_of("method") {
        "link_to" | "redirect_to" | "visit" => "GET",
        "button_to" | "form_with" | "form_for" | "form_tag" | "simple_form_for" => "POST",
        method if call.field("receiver").is_none() => return http_method(method),
        _ => return None,
    };
    let arguments = arguments_of(call);
    let nested = |outer: &str, key: &str| option(&Vec::from_iter(option(&arguments, outer)?.children()), key);
    let given = option(&arguments, "method").or(nested("data", "turbo_method")).or(nested("html", "method"));
    Some(given.and_then(literal).and_then(http_method).unwrap_or(usual))
}

fn has_record(form: Node) -> bool {
    let arguments = arguments_of(form);
    let is_for_record = form.text_of("method").ends_with("form_for") || option(&arguments, "model").is_some();
    is_for_record && option(&arguments, "method").is_none()
}

/// In a file of routes, or in Sinatra, `get "/"` declares a route and requests none.
fn is_in_test(call: Node) -> bool {
    let mut around = call.ancestors();
    call.field("block").is_none()
        && !around.clone().any(|outer| outer.text_of("method") == "draw")
        && (classes_around(call).any(|class| class.text_of("name").contains("Test"))
            || around.any(|outer| matches!(outer.text_of("method"), "describe" | "feature" | "it" | "shared_examples")))
}

/// What a part of `[:admin, @story]` adds to the name of a route. A variable is taken to be named after its model.
fn record_name(part: Node) -> Option<String> {
    let name = match part.kind() {
        "simple_symbol" | "instance_variable" | "identifier" => part.text().trim_start_matches([':', '@']).to_owned(),
        "call" if part.text_of("method") == "new" => snake_case(part.text_of("receiver")).replace('/', "_"),
        "call" if part.field("arguments").is_none() => part.text_of("method").to_owned(),
        _ => return None,
    };
    if name.ends_with("_path") || name.ends_with("_url") { None } else { Some(name) }
}
