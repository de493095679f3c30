//! Finds the tags, filters and globals that a project adds to its templates.
//!
//! Invariant: each is offered to every template, whichever libraries that one loads.

use super::calls::templates_named_by;
use super::classes::visit_context_method;
use super::context::{Context, string_text};
use super::{filter_name, tag_name};
use crate::semantics::extract::{Node, Render, children};
use crate::semantics::facts::{Expr, ExprId};
use crate::semantics::frameworks::reading::{Host, ReadCall, value_again};
use crate::semantics::frameworks::syntax::{Assignment, Call};

/// The name under which templates find what a method such as `register.filter` or `app.template_global` registers.
fn registered_name(receiver: &str, method: &str, name: &str) -> Option<String> {
    let is_library = receiver == "register";
    match method.trim_start_matches("add_").trim_start_matches("app_") {
        "filter" if is_library => Some(filter_name(name)),
        "tag" | "simple_tag" | "simple_block_tag" | "inclusion_tag" if is_library => Some(tag_name(name)),
        "template_filter" => Some(filter_name(name)),
        "template_global" => Some(name.to_owned()),
        _ => None,
    }
}

/// The name that a registering call chooses, by keyword or as a string among its arguments.
fn chosen_name<'t>(call: Call<'t>) -> Option<&'t str> {
    let by_keyword = call.keyword("name").and_then(string_text);
    if call.name == "inclusion_tag" {
        by_keyword
    } else {
        by_keyword.or_else(|| call.arguments().find_map(string_text))
    }
}

pub fn visit_function(host: &mut dyn Host, function: Node) {
    let own_name = function.text_of("name");
    if own_name == "get_context_data" {
        return visit_context_method(host, function);
    }
    for decorator in function.preceding().take_while(|node| matches!(node.kind(), "decorator" | "comment")) {
        let Some(written) = decorator.first() else { continue };
        let call = Call::of(written);
        let callee = if call.is_some() { written.first().unwrap_or(written) } else { written };
        let method = callee.text_of("attribute");
        if method.ends_with("context_processor") {
            let variables = Context::returned_by(function).variables(host);
            host.out().give_to_all(variables);
        }
        let name = call.and_then(chosen_name).unwrap_or(own_name);
        let Some(name) = registered_name(callee.text_of("object"), method, name) else { continue };
        let symbol = Expr::Symbol(host.out().current());
        let value = host.out().add(symbol);
        host.out().give_to_all(vec![(name, value)]);

        if method == "inclusion_tag"
            && let Some(named) = call.and_then(|call| call.argument(0))
        {
            let variables = Context::returned_by(function).variables(host);
            for template in templates_named_by(named) {
                host.out().render(Render { variables: variables.clone(), ..template.render() }, named.line());
            }
        }
    }
}

/// Reads `register.filter("money", money)` and `app.add_template_filter(money)`.
pub fn visit_call(host: &mut dyn Host, read: &ReadCall) {
    if !["filter", "tag", "global"].iter().any(|ending| read.name.ends_with(ending)) {
        return;
    }
    let Some(call) = Call::of(read.node) else { return };
    let Some(position) = read.arguments.iter().position(|node| matches!(node.kind(), "identifier" | "attribute"))
    else {
        return;
    };
    let own_name = read.arguments[position].text().rsplit('.').next().unwrap_or_default();
    if let Some(name) = registered_name(call.receiver_text(), call.name, chosen_name(call).unwrap_or(own_name)) {
        host.out().give_to_all(vec![(name, read.values[position])]);
    }
}

/// Reads `environment.filters["money"] = money` and `environment.globals.update(site=site)`.
pub fn visit_file(host: &mut dyn Host, root: Node) {
    let text = root.text();
    if !["filters[", "filters.update(", "globals[", "globals.update("].iter().any(|sign| text.contains(sign)) {
        return;
    }
    for node in root.descendants() {
        if let Some(Assignment { name: target, value }) = Assignment::of(node)
            && let Some(table) = target.field("value").filter(|&table| is_table(table))
            && let Some(name) = target.field("subscript").and_then(string_text)
        {
            let value = value_again(host, value);
            add_to_table(host, table, vec![(name.to_owned(), value)]);
        } else if let Some(table) = Call::named(node, "update").and_then(|call| call.receiver)
            && is_table(table)
        {
            let mut context = Context::default();
            children(node.field("arguments")).for_each(|argument| context.add(argument));
            let entries = context.variables(host);
            add_to_table(host, table, entries);
        }
    }
}

fn is_table(node: Node) -> bool {
    matches!(node.text_of("attribute"), "filters" | "globals") && node.text_of("object").to_lowercase().contains("env")
}

fn add_to_table(host: &mut dyn Host, table: Node, mut entries: Vec<(String, ExprId)>) {
    if table.text_of("attribute") == "filters" {
        entries.iter_mut().for_each(|(name, _)| *name = filter_name(name));
    }
    host.out().give_to_all(entries);
}
