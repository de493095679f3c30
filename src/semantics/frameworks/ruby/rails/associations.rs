//! Reads `belongs_to`, `has_many` and their like, each of which gives a model an attribute.
//!
//! Invariant: an association has a type only if its class follows from how it is written.

use super::{model_of, relation};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Reach, UNKNOWN};
use crate::semantics::frameworks::ruby::Reader;
use crate::semantics::frameworks::ruby::inflection::{camel_case, plural, singular};
use crate::semantics::frameworks::ruby::syntax::{
    ACCESSOR, READER, class_name, constant, instance_named, key_of, known_instance, literal, option, option_text,
};

/// The options whose values are read here, and are therefore no mere mentions.
const UNDERSTOOD: [&str; 3] = ["through", "inverse_of", "dependent"];

pub fn read(reader: &mut dyn Reader, call: Node, kind: &str, arguments: &[Node]) -> bool {
    let is_many = match kind {
        "belongs_to" | "has_one" => false,
        "has_many" | "has_and_belongs_to_many" => true,
        _ => return false,
    };
    let [first, options @ ..] = arguments else { return false };
    let Some(name) = literal(*first) else { return false };
    let one = if is_many { singular(name) } else { name.to_owned() };
    let instance = associated_instance(reader, *first, &one, options);
    let value = if is_many { relation(reader.out(), instance) } else { instance };
    reader.add_attribute(call, *first, value);

    let out = reader.out();
    if let Some(field) = out.symbol_bound_here(name) {
        let generated = match is_many {
            true => vec![format!("{one}_ids")],
            false => ["build_#", "create_#", "create_#!", "reload_#"].map(|form| form.replace('#', name)).into(),
        };
        for method in generated {
            out.define_symbol(&method, ACCESSOR, field, Reach::Both);
        }
    }
    if let Some(inverse) = option(options, "inverse_of")
        && let Some(name) = literal(inverse)
    {
        let member = out.member(instance, name, READER);
        out.refer(EdgeKind::Reference, member, inverse);
    }
    for &other in options.iter().filter(|other| key_of(**other).is_none_or(|key| !UNDERSTOOD.contains(&key))) {
        reader.value(other);
    }
    if let Some(extension) = call.field("block") {
        reader.value(extension);
    }
    true
}

/// One record of the association that is written at `name`, and whose singular is `one`.
fn associated_instance(reader: &mut dyn Reader, name: Node, one: &str, options: &[Node]) -> ExprId {
    let this = reader.own_instance();
    let out = reader.out();
    let mut middle = None;
    if let Some(through) = option(options, "through") {
        let association = out.member(this, literal(through).unwrap_or(""), READER);
        out.refer(EdgeKind::Reference, association, through);
        let records = out.call(association, Vec::new());
        middle = Some(model_of(out, records));
    }
    if let Some(written) = option(options, "class_name").or(option(options, "source_type")) {
        let Some(class) = class_name(written) else { return UNKNOWN };
        let class = constant(out, class);
        out.refer(EdgeKind::Reference, class, written);
        return known_instance(out, class);
    }
    if option(options, "polymorphic").is_some() {
        return UNKNOWN;
    }
    let Some(middle) = middle else {
        let class = constant(out, &camel_case(one));
        out.refer(EdgeKind::Reference, class, name);
        return known_instance(out, class);
    };
    let source = option_text(options, "source").map_or(one.to_owned(), singular);
    let mut choices = Vec::new();
    for association in [&source, &plural(&source)] {
        let records = out.implicit_call(middle, association);
        choices.push(model_of(out, records));
    }
    choices.push(instance_named(out, &camel_case(&source)));
    out.first(&choices)
}
