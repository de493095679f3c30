//! Reads TypeScript's types exactly, for a delta that checks literals and switches against them.
//!
//! Invariant: nothing here records a use or declares a symbol, so a type can be read again whenever it is needed.

use super::shapes::{bare, is_function, key_name, unquoted};
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Property, Space, UNKNOWN, Written, WrittenId};
use crate::semantics::lang::last_segment;

/// A rest parameter is read as this many.
const REST_POSITIONS: usize = 16;

/// Reads a type that may be absent.
pub fn exact_type(out: &mut Collector, node: Option<Node>) -> WrittenId {
    let Some(node) = node else { return out.write(Written::Unknown) };
    let written = match node.kind() {
        "type_annotation"
        | "opting_type_annotation"
        | "omitting_type_annotation"
        | "parenthesized_type"
        | "readonly_type"
        | "literal_type" => return exact_type(out, node.first()),
        "predefined_type" => match node.text() {
            "any" | "unknown" | "object" => Written::Unknown,
            "never" => Written::Never,
            _ => Written::Scalar,
        },
        "null" | "undefined" | "template_literal_type" => Written::Scalar,
        "string" | "number" | "true" | "false" => Written::Constant(unquoted(node).to_owned()),
        "union_type" => Written::Union(operands(out, node)),
        "intersection_type" => Written::Intersection(operands(out, node)),
        "array_type" => Written::List(exact_type(out, node.first())),
        "function_type" => return signature(out, node),
        "object_type" | "interface_body" => object(out, node),
        "index_type_query" => Written::Keys(exact_type(out, node.first())),
        "type_query" => Written::TypeOf(out.dotted(node.first().map_or("", Node::text), Space::TERM)),
        "lookup_type" => {
            let of = exact_type(out, node.first());
            match node.children().nth(1) {
                Some(key) if key.text() == "number" => Written::Item(of),
                keys => Written::Member { of, keys: exact_type(out, keys) },
            }
        }
        "type_identifier" | "nested_type_identifier" | "generic_type" => return named(out, node),
        _ => Written::Unknown,
    };
    out.write(written)
}

/// The parts of `A | B | C`, which the grammar nests to the left.
fn operands(out: &mut Collector, chain: Node) -> Vec<WrittenId> {
    let mut pending = vec![chain];
    let mut operands = Vec::new();
    while let Some(node) = pending.pop() {
        if node.kind() == chain.kind() {
            pending.extend(node.children())
        } else {
            operands.push(exact_type(out, Some(node)))
        }
    }
    operands.reverse();
    operands
}

fn named(out: &mut Collector, node: Node) -> WrittenId {
    let name = if node.kind() == "generic_type" { node.text_of("name") } else { node.text() };
    let args: Vec<WrittenId> = children(node.field("type_arguments")).map(|arg| exact_type(out, Some(arg))).collect();
    let written = match (name.strip_prefix("React.").unwrap_or(name), &args[..]) {
        ("Readonly" | "NonNullable" | "NoInfer" | "PropsWithoutRef", &[same]) => return same,
        ("Array" | "ReadonlyArray", &[item]) => Written::List(item),
        ("Partial", &[of]) => Written::Requiring { of, are_required: false },
        ("Required", &[of]) => Written::Requiring { of, are_required: true },
        ("Pick", &[of, keys]) => Written::Picked { of, keys, keeps_named: true },
        ("Omit", &[of, keys]) => Written::Picked { of, keys, keeps_named: false },
        ("Record", &[keys, value]) => Written::Record { keys, value, is_mapped: false },
        ("ReturnType", &[function]) => Written::Output(function),
        ("ComponentProps", &[component]) => Written::Props(component),
        ("FC" | "VFC" | "FunctionComponent" | "ComponentType", &[props]) => return component(out, props),
        ("PropsWithChildren", &[props]) => {
            let content = Property { name: "children".to_owned(), value: exact_type(out, None), is_required: false };
            Written::Intersection(vec![props, out.write(Written::Object { properties: vec![content], is_open: false })])
        }
        _ => Written::Named { name: out.dotted(name, Space::TYPE), args },
    };
    out.write(written)
}

pub fn component(out: &mut Collector, props: WrittenId) -> WrittenId {
    let returns = out.write(Written::Unknown);
    out.write(Written::Function { params: vec![props], returns })
}

/// The type of a function, a method or a function type.
pub fn signature(out: &mut Collector, function: Node) -> WrittenId {
    // The type parameters of a signature inside a type must not be taken for other types of their names.
    let outer = out.enter();
    for param in children(function.field("type_parameters")) {
        out.bind(param.text_of("name"), Space::TYPE, UNKNOWN);
    }
    let mut params = Vec::new();
    for param in children(function.field("parameters")).chain(function.field("parameter")) {
        match param.field("pattern").map(Node::kind) {
            Some("this") => {}
            Some("rest_pattern") => {
                let list = exact_type(out, param.field("type"));
                params.extend([out.write(Written::Item(list)); REST_POSITIONS]);
            }
            _ => params.push(exact_type(out, param.field("type"))),
        }
    }
    let returns = exact_type(out, function.field("return_type"));
    out.leave(outer);
    out.write(Written::Function { params, returns })
}

fn object(out: &mut Collector, body: Node) -> Written {
    let mut properties: Vec<Property> = Vec::new();
    let mut is_open = false;
    for member in body.children() {
        if let Some(clause) = member.child("mapped_type_clause") {
            return mapped(out, member, clause);
        }
        let name = member.field("name").and_then(key_name);
        let (Some(name), "property_signature" | "method_signature") = (name.map(unquoted), member.kind()) else {
            is_open = true;
            continue;
        };
        if let Some(overload) = properties.last_mut().filter(|last| last.name == name) {
            overload.value = exact_type(out, None);
            continue;
        }
        let is_method = member.kind() == "method_signature" && !member.has_token("get") && !member.has_token("set");
        let value = if is_method { signature(out, member) } else { exact_type(out, member.field("type")) };
        properties.push(Property { name: name.to_owned(), value, is_required: !member.has_token("?") });
    }
    Written::Object { properties, is_open }
}

/// Reads `{ [K in Keys]: Value }`. Keys that come from `keyof` bring their own optionality, and are not followed.
fn mapped(out: &mut Collector, member: Node, clause: Node) -> Written {
    if clause.field("alias").is_some() || clause.text_of("type").contains("keyof") {
        return Written::Unknown;
    }
    let (keys, value) = (exact_type(out, clause.field("type")), exact_type(out, None));
    let record = Written::Record { keys, value, is_mapped: true };
    if member.child("type_annotation").is_some() {
        return record;
    }
    Written::Requiring { of: out.write(record), are_required: false }
}

/// The type of a constant without an annotation, as far as its `value` shows it.
pub fn type_of_constant(out: &mut Collector, value: Node, is_frozen: bool) -> WrittenId {
    let written = match (value.kind(), value.first()) {
        ("as_expression", Some(inner)) if value.has_token("const") => return type_of_constant(out, inner, true),
        ("as_expression", _) => return exact_type(out, value.children().nth(1)),
        ("parenthesized_expression" | "satisfies_expression", Some(inner)) => {
            return type_of_constant(out, inner, is_frozen);
        }
        ("string" | "number", _) if is_frozen || value.parent().is_some_and(|parent| parent.kind() != "pair") => {
            return exact_type(out, Some(value));
        }
        ("array", _) if is_frozen => {
            let items = value.children().map(|item| type_of_constant(out, item, true)).collect();
            Written::List(out.write(Written::Union(items)))
        }
        ("object", _) => {
            let mut properties = Vec::new();
            for entry in value.children() {
                let Some(key) = entry.field("key").and_then(key_name) else { return out.write(Written::Unknown) };
                let value = type_of_constant(out, entry.field("value").unwrap_or(entry), is_frozen);
                properties.push(Property { name: unquoted(key).to_owned(), value, is_required: true });
            }
            Written::Object { properties, is_open: false }
        }
        ("call_expression", _) => return wrapped_component(out, value),
        _ if is_function(value) => return signature(out, value),
        _ => Written::Unknown,
    };
    out.write(written)
}

/// The type of `memo(Row)`, `forwardRef<Element, Props>(…)` and the like.
fn wrapped_component(out: &mut Collector, call: Node) -> WrittenId {
    let wrapper = last_segment(call.text_of("function"));
    let inner = call.field("arguments").and_then(Node::first).map(bare);
    let (Some(inner), "memo" | "forwardRef" | "observer") = (inner, wrapper) else { return exact_type(out, None) };
    if let Some(types) = call.field("type_arguments") {
        let props = exact_type(out, types.children().nth(usize::from(wrapper == "forwardRef")));
        return component(out, props);
    }
    if inner.kind() == "identifier" {
        let wrapped = out.lookup(inner.text(), Space::TERM);
        return out.write(Written::TypeOf(wrapped));
    }
    type_of_constant(out, inner, false)
}
