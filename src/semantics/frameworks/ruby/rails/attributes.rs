//! Reads the calls that generate methods of a class: scopes, enums, attributes and delegation.
//!
//! Invariant: a method that only passes a call on is no symbol. Its name means the method that it leads to.

use super::relation;
use crate::base::kinds::{EdgeKind, Kind, ParamKind};
use crate::semantics::extract::{Claim, Declaration, Node, children};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::frameworks::ruby::Reader;
use crate::semantics::frameworks::ruby::inflection::{camel_case, snake_case};
use crate::semantics::frameworks::ruby::syntax::{
    ACCESSOR, READER, VARIABLE, bind_helper, classes_around, declaration, instance_named, items, key_of, literal,
    option, superclass_name, word,
};

const ENUM_OPTIONS: [&str; 6] = ["prefix", "suffix", "scopes", "default", "validate", "instance_methods"];

pub fn read(reader: &mut dyn Reader, call: Node, name: &str, arguments: &[Node]) -> bool {
    let [first, rest @ ..] = arguments else { return false };
    if name == "enum" {
        return enums(reader, call, arguments);
    }
    if first.kind() != "simple_symbol" {
        return false;
    }
    let (declared, others): (&[Node], &[Node]) = match (name, rest) {
        ("scope", &[body]) if body.kind() != "pair" => {
            scope(reader, call, *first, body);
            return true;
        }
        ("delegate", _) => return delegate(reader, arguments),
        ("delegate_missing_to", []) => {
            let target = delegation_target(reader, *first);
            let out = reader.out();
            let class = out.type_of(target);
            out.bind(special::DELEGATE, Space::ANY, class);
            return true;
        }
        ("alias_attribute", &[old]) => {
            let this = reader.own_instance();
            let out = reader.out();
            let attribute = out.member(this, literal(old).unwrap_or(""), READER);
            out.refer(EdgeKind::Reference, attribute, old);
            out.bind(&first.text()[1..], ACCESSOR, attribute);
            return true;
        }
        ("attribute", _) if is_in_current_attributes(call) => {
            // These are assigned all over an application, and are named after what they hold.
            for &attribute in arguments {
                let value = instance_named(reader.out(), &camel_case(literal(attribute).unwrap_or("")));
                reader.add_attribute(call, attribute, value);
            }
            (&[], &[])
        }
        ("attribute" | "has_one_attached" | "has_many_attached" | "has_rich_text", _) => (&arguments[..1], rest),
        ("delegated_type", _) => {
            for class in option(rest, "types").map_or(Vec::new(), items).into_iter().filter_map(word) {
                let instance = instance_named(reader.out(), class);
                bind_helper(reader.out(), &snake_case(class).replace('/', "_"), instance);
            }
            (&arguments[..1], rest)
        }
        ("store_accessor", _) if option(rest, "prefix").or(option(rest, "suffix")).is_none() => (rest, &arguments[..1]),
        ("class_attribute" | "cattr_accessor" | "mattr_accessor" | "thread_mattr_accessor", _) => (arguments, &[]),
        _ => return false,
    };
    for &attribute in declared {
        if literal(attribute).is_some() {
            reader.add_attribute(call, attribute, UNKNOWN);
        } else {
            reader.value(attribute);
        }
    }
    for other in others.iter().copied().chain(call.field("block")) {
        reader.value(other);
    }
    true
}

fn is_in_current_attributes(call: Node) -> bool {
    classes_around(call).next().is_some_and(|class| superclass_name(class).ends_with("CurrentAttributes"))
}

/// Reads `scope :recent, -> { … }`, which defines a method of the class.
fn scope(reader: &mut dyn Reader, call: Node, symbol: Node, body: Node) {
    let this = reader.own_instance();
    let out = reader.out();
    let name = &symbol.text()[1..];
    // The code is a lambda, or the block of a call such as `lambda { |days| … }`.
    let (params, code) = match body.field("block") {
        Some(block) => (block.field("parameters"), block.field("body")),
        None if body.kind() == "lambda" => (body.field("parameters"), body.field("body")),
        None => (None, Some(body)),
    };
    out.define_symbol(name, Space::CALL, out.next_symbol(), Reach::Both);
    let open = out.open(Declaration {
        name,
        name_node: Some(symbol),
        form: Form::Static,
        body: code.or(Some(body)),
        ..declaration(Kind::Method, call)
    });
    let result = relation(out, this);
    out.yields(result, None);
    for param in children(params) {
        reader.add_parameter(param);
    }
    // Only a lambda checks the number of its arguments.
    if body.kind() != "lambda" {
        reader.out().param("*", ParamKind::Variadic, None, None, UNKNOWN);
    }
    if let Some(code) = code {
        reader.value(code);
    }
    reader.out().close(open);
}

/// Reads `enum :state, [:draft, :sent]`, `enum :state, draft: 0` and the older `enum state: { draft: 0 }`.
fn enums(reader: &mut dyn Reader, call: Node, arguments: &[Node]) -> bool {
    let is_option = |pair: &Node| key_of(*pair).is_some_and(|key| ENUM_OPTIONS.contains(&key.trim_start_matches('_')));
    let (options, rest): (Vec<Node>, Vec<Node>) = arguments.iter().copied().partition(is_option);
    let mut enums: Vec<(&str, Vec<Node>)> = Vec::new();
    if let Some(name) = literal(arguments[0]) {
        enums.push((name, rest[1..].to_vec()));
    } else {
        enums.extend(rest.iter().filter_map(|pair| Some((key_of(*pair)?, vec![pair.field("value")?]))));
    }
    for (name, lists) in &enums {
        let affix = |key: &str| match option(&options, key).or(option(&options, &format!("_{key}"))) {
            Some(given) if given.kind() == "true" => Some(*name),
            given => given.and_then(literal),
        };
        let entries =
            lists.iter().flat_map(|list| if list.kind() == "hash" { list.children().collect() } else { items(*list) });
        for value in entries.map(|entry| entry.field("key").unwrap_or(entry)) {
            if let Some(label) = word(value) {
                let parts: Vec<&str> = [affix("prefix"), Some(label), affix("suffix")].into_iter().flatten().collect();
                enum_value(reader, call, value, &parts.join("_"));
            }
        }
    }
    reader.read_parts(call);
    true
}

/// Declares the scope, the test and the setter of one value.
fn enum_value(reader: &mut dyn Reader, call: Node, value: Node, stem: &str) {
    let this = reader.own_instance();
    let out = reader.out();
    for mark in ["", "?", "!"] {
        let name = format!("{stem}{mark}");
        let method = out.next_symbol();
        out.define_symbol(&name, Space::CALL, method, Reach::Both);
        let form = if mark.is_empty() { Form::Static } else { Form::Plain };
        let shared = call.field("method");
        let open = out.open(Declaration { name: &name, form, shared, ..Declaration::new(Kind::Method, value) });
        out.definition().signature = format!("enum {name}");
        let result = if mark.is_empty() { relation(out, this) } else { UNKNOWN };
        out.yields(result, None);
        out.close(open);
        // The order of the values decides what is stored, so they stay in the hash of the class.
        value.claim(Claim::None);
        if mark.is_empty() {
            out.define_symbol(&format!("not_{stem}"), Space::CALL, method, Reach::Both);
        }
    }
}

/// Reads `delegate :name, to: :author, prefix: true`, after which `author_name` means the author's `name`.
fn delegate(reader: &mut dyn Reader, arguments: &[Node]) -> bool {
    let Some(to) = option(arguments, "to") else { return false };
    let prefix = match option(arguments, "prefix") {
        Some(given) if given.kind() == "true" => literal(to),
        given => given.and_then(literal),
    };
    let target = delegation_target(reader, to);
    let out = reader.out();
    for &argument in arguments {
        let Some(name) = literal(argument) else { continue };
        let method = out.member(target, name, Space::CALL);
        out.refer(EdgeKind::Reference, method, argument);
        let offered = prefix.map_or(name.to_owned(), |prefix| format!("{prefix}_{name}"));
        out.bind(&offered, Space::CALL, method);
    }
    true
}

/// The value that `to: :author`, `to: :@author` or `to: Author` stands for.
fn delegation_target(reader: &mut dyn Reader, to: Node) -> ExprId {
    let Some(name) = literal(to) else { return reader.value(to) };
    let this = reader.own_instance();
    let out = reader.out();
    if name == "class" {
        return out.type_of(this);
    }
    if let Some(variable) = name.strip_prefix('@') {
        let field = out.member(this, variable, VARIABLE);
        return out.refer(EdgeKind::Reference, field, to);
    }
    let method = out.member(this, name, Space::CALL);
    out.refer(EdgeKind::Reference, method, to);
    out.call(method, Vec::new())
}
