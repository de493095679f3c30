//! Reads what the decorator of an Angular class says of templates: its own, and how those of others name it.
//!
//! Invariant: a component is offered to every template, whichever modules that one imports.

use super::angular::{COMPONENT, binding, read_template};
use super::page::{Names, Page};
use super::registered;
use crate::semantics::extract::{Node, Render, children};
use crate::semantics::facts::{Expr, ExprId, Space};
use crate::semantics::frameworks::markup::{Attribute, Lines};
use crate::semantics::frameworks::reading::Host;
use crate::semantics::frameworks::script::objects::{self, key_of, option};
use crate::semantics::frameworks::syntax::{Call, is_string};

pub fn visit_angular_class(host: &mut dyn Host, class: Node) {
    let export = class.parent().filter(|outer| outer.kind() == "export_statement");
    let mut calls = decorator_calls(class).chain(export.into_iter().flat_map(decorator_calls));
    let Some(call) = calls.find(|call| matches!(call.name, "Component" | "Directive" | "Pipe")) else { return };
    let Some(options) = call.argument(0) else { return };
    let out = host.out();
    let symbol = out.current();
    let (own_class, this) = (out.add(Expr::Symbol(symbol)), out.instance_of(symbol));

    let names = match string_option(options, if call.name == "Pipe" { "name" } else { "selector" }) {
        Some((name, _)) if call.name == "Pipe" => vec![format!("|{name}")],
        Some((selectors, _)) => selectors.split(',').filter_map(simplified).collect(),
        None => Vec::new(),
    };
    out.give_to_all(names.iter().map(|name| (registered(name), own_class)).collect());
    add_aliases(host, class, this);

    if let Some((url, line)) = string_option(options, "templateUrl") {
        let pattern = format!("./{url}");
        host.out().render(Render { variables: vec![(COMPONENT.to_owned(), this)], ..Render::of(&pattern) }, line);
    }
    if let Some((text, line)) = string_option(options, "template") {
        Page::read(host, class, Lines::of(text, line), Names::Members(this), |page| read_template(page, text));
    }
    for entry in children(option(options, "host")) {
        if let Some(name) = key_of(entry)
            && let Some((value, line)) = entry.field("value").and_then(string_with_line)
        {
            let attribute = Attribute { start: 0, name, value, value_start: 0 };
            Page::read(host, class, Lines::of(value, line), Names::Members(this), |page| binding(page, &attribute));
        }
    }
}

fn decorator_calls(node: Node) -> impl Iterator<Item = Call> {
    node.children().filter(|child| child.kind() == "decorator").filter_map(|decorator| Call::of(decorator.first()?))
}

fn string_option<'t>(options: Node<'t>, name: &str) -> Option<(&'t str, u32)> {
    string_with_line(option(options, name)?)
}

fn string_with_line<'t>(node: Node<'t>) -> Option<(&'t str, u32)> {
    if !is_string(node) {
        return None;
    }
    Some((node.text().get(1..node.text().len().checked_sub(1)?)?, node.line()))
}

/// A selector as `tag`, `[attribute]` or `tag[attribute]`, which are the forms that a template looks for.
fn simplified(selector: &str) -> Option<String> {
    let selector = selector.split(":not(").next()?.trim();
    let tag = selector.split('[').next()?;
    let last_attribute = selector.rfind('[').map_or("", |start| &selector[start..]);
    if selector.is_empty() || selector.contains(['=', '.']) { None } else { Some(format!("{tag}{last_attribute}")) }
}

/// Lets `@Input("total") sum` and `sum = input(0, { alias: "total" })` be set as `total`.
fn add_aliases(host: &mut dyn Host, class: Node, this: ExprId) {
    for field in children(class.field("body")).filter(|member| member.kind() == "public_field_definition") {
        let by_decorator = decorator_calls(field).filter(|call| matches!(call.name, "Input" | "Output"));
        let by_function = field.field("value").and_then(Call::of);
        let named = by_decorator
            .flat_map(Call::arguments)
            .find_map(|given| string_with_line(given).or_else(|| string_option(given, "alias")));
        let named = named.or_else(|| string_option(by_function?.arguments().last()?, "alias"));
        if let Some((alias, _)) = named {
            let out = host.out();
            let (symbol, member) = (out.current(), out.member(this, field.text_of("name"), Space::TERM));
            objects::add_member(out, symbol, alias, member);
        }
    }
}
