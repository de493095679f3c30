//! Finds the URL and the HTTP method among the arguments of a call.
//!
//! Invariant: a value is taken for a URL only by its text, or by the name of the variable or property that holds it.

use std::iter;

use super::constants::names_path;
use super::scan::Scan;
use super::syntax::{Call, is_name, is_string, property};
use super::{ANY_METHOD, http_method, placeholders};
use crate::base::casing::ends_with_in_any_case;
use crate::base::text::last_word;
use crate::semantics::extract::{Node, children};

/// The URL is among the first few arguments, after a context or a method.
const MAX_POSITION: usize = 3;
/// How deeply an argument is searched for a variable, as in `withBase(join(path))`.
const MAX_DEPTH: usize = 3;
/// How the names of the variables that hold a URL end.
const URL_ENDINGS: [&str; 8] = ["url", "uri", "path", "endpoint", "route", "resource", "href", "input"];
const URL_PROPERTIES: [&str; 5] = ["url", "path", "uri", "endpoint", "resource_path"];

pub enum Url<'t> {
    /// The text, as far as it is known.
    Written(String),
    /// It ends with a parameter of `function`, and `prefix` stands before that.
    Parameter { function: Node<'t>, prefix: String },
}

#[derive(Clone, Copy)]
pub enum Method {
    Named(&'static str),
    /// The call has options that are not written in place, or a method that is computed.
    Unknown,
    Absent,
}

impl Method {
    pub fn or_default(self, default: &'static str) -> &'static str {
        match self {
            Self::Named(method) => method,
            Self::Unknown => ANY_METHOD,
            Self::Absent => default,
        }
    }
}

pub fn url_among<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<Url<'t>> {
    for (position, argument) in children(call.node.field("arguments")).take(MAX_POSITION).enumerate() {
        let Some(value) = url_value(argument) else { continue };
        if ends_with_url_variable(value, MAX_DEPTH)
            && let Some(function) = function_taking_url(call.node)
            && let Some(prefix) = placeholders::without_last(&scan.text_or_unknown(value))
        {
            return Some(Url::Parameter { function, prefix: prefix.to_owned() });
        }
        if let Some(text) = scan.text(value)
            && (text.contains('/') || (position == 0 && is_string(value) && http_method(&text).is_none()))
        {
            return Some(Url::Written(text));
        }
    }
    // The whole URL may be a constant from elsewhere, as in `fetch(ROUTES.carts)`.
    let first = call.argument(0).filter(|first| names_constant_url(*first))?;
    scan.text_or_name(first).map(Url::Written)
}

fn names_constant_url(value: Node) -> bool {
    is_name(value) && value.text().starts_with(char::is_uppercase) && names_path(value.text())
}

/// The argument itself, or the URL that it has as a keyword or a property.
fn url_value(argument: Node) -> Option<Node> {
    match argument.kind() {
        "keyword_argument" if URL_PROPERTIES.contains(&argument.text_of("name")) => argument.field("value"),
        "keyword_argument" => None,
        "object" | "dictionary" => url_property(argument),
        _ => Some(argument),
    }
}

fn url_property(object: Node) -> Option<Node> {
    let mut shorthands = object.children().filter(|entry| entry.is_leaf());
    let written = URL_PROPERTIES.iter().find_map(|name| property(object, name));
    written.or_else(|| shorthands.find(|entry| URL_PROPERTIES.contains(&entry.text())))
}

fn ends_with_url_variable(value: Node, depth: usize) -> bool {
    if value.is_leaf() || is_name(value) {
        return is_url_name(value.text()) && (is_name(value) || value.kind().contains("identifier"));
    }
    let Some(depth) = depth.checked_sub(1) else { return false };
    if let Some(call) = Call::of(value) {
        return call.arguments().take(MAX_POSITION).any(|argument| ends_with_url_variable(argument, depth));
    }
    let is_joined = is_string(value)
        || matches!(value.kind(), "binary_expression" | "binary_operator" | "template_substitution" | "interpolation");
    let last_part = value.children().filter(|part| part.kind() != "string_end").last();
    is_joined && last_part.is_some_and(|part| ends_with_url_variable(part, depth))
}

fn is_url_name(name: &str) -> bool {
    URL_ENDINGS.iter().any(|ending| ends_with_in_any_case(name, ending))
}

/// The parameters of the innermost function around `node` that takes a URL.
fn function_taking_url(node: Node) -> Option<Node> {
    let parameter_lists =
        functions_around(node).filter_map(|outer| outer.field("parameters").or(outer.field("parameter")));
    let mut parameter_lists = parameter_lists.take(MAX_DEPTH);
    parameter_lists.find(|list| {
        let mut names = iter::once(*list).chain(list.descendants()).filter(|part| part.is_leaf());
        names.any(|name| name.kind() != "type_identifier" && is_url_name(name.text()))
    })
}

fn functions_around(node: Node) -> impl Iterator<Item = Node> {
    let ancestors = node.ancestors();
    ancestors.filter(|outer| is_function(*outer) || outer.kind().starts_with("method_"))
}

pub fn method_among<'t>(scan: &Scan<'t>, call: Call<'t>) -> Method {
    let mut method = Method::Absent;
    for (position, argument) in children(call.node.field("arguments")).enumerate() {
        let stated = match argument.kind() {
            "keyword_argument" if argument.text_of("name") == "method" => argument.field("value"),
            "object" | "dictionary" => method_property(argument),
            _ => None,
        };
        if let Some(stated) = stated {
            let named = spelled_method(stated).or_else(|| http_method(&scan.text(stated)?));
            return named.map_or(Method::Unknown, Method::Named);
        }
        if let Some(named) = spelled_method(argument) {
            return Method::Named(named);
        }
        let is_spread = argument.kind() == "object" && argument.child("spread_element").is_some();
        if is_spread || (position > 0 && is_name(argument)) {
            method = Method::Unknown;
        }
    }
    method
}

/// jQuery calls the method `type`.
fn method_property(object: Node) -> Option<Node> {
    let as_type = property(object, "type").filter(|value| spelled_method(*value).is_some());
    property(object, "method").or(as_type).or_else(|| object.children().find(|entry| entry.text() == "method"))
}

/// Reads `"POST"`, `http.MethodPost` and `HttpMethod.Post`.
fn spelled_method(value: Node) -> Option<&'static str> {
    let text = value.text();
    if is_string(value) {
        return http_method(text.trim_matches(['"', '\'', '`']));
    }
    if is_name(value) && text.contains("Method") {
        http_method(last_word(text).trim_start_matches("Method"))
    } else {
        None
    }
}

/// Whether the method and the URL are given by name, and not to a function that declares a route.
pub fn has_description(call: Call) -> bool {
    let is_description = |argument: Node| url_property(argument).is_some() && property(argument, "handler").is_none();
    call.keyword("method").is_some()
        || call.arguments().filter(|argument| argument.kind() == "object").any(is_description)
}

/// The method and URL of `{ url: "/carts", method: "POST" }`.
pub fn described_by<'t>(scan: &Scan<'t>, object: Node<'t>) -> Option<(&'static str, String)> {
    let method = property(object, "method").filter(|method| is_string(*method))?;
    if property(object, "handler").is_some() {
        return None;
    }
    Some((spelled_method(method)?, scan.text(property(object, "url")?)?))
}

/// The first method that the function around `node` spells.
pub fn method_in_function_around(node: Node) -> Option<&'static str> {
    let function = functions_around(node).find(|outer| outer.field("parameters").is_some())?;
    function.descendants().find_map(spelled_method)
}

pub fn is_function(node: Node) -> bool {
    ["function", "lambda", "func_literal", "closure"].iter().any(|word| node.kind().contains(word))
}
