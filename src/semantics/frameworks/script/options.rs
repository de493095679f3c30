//! Gives a type to the instance that Vue or Pinia makes of an object of options, which is `this` in all its functions.
//!
//! Invariant: the instance has no functions of its own. The options that hold them are its bases.

use super::objects::{self, add_member, option, result_of};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{ExprId, Space, SymbolIndex, UNKNOWN};
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::reading::{Host, LiteralUse};

/// The member of the options that holds the instance.
pub const INSTANCE: &str = "_instance";

/// Declares the instance of `options`, whose type is open. It has the members of the options that `objects` lists, and
/// of the results of those that `functions` lists.
pub fn declare_instance(host: &mut dyn Host, options: Node, objects: &str, functions: &str) -> Option<ExprId> {
    let owner = host.literal(options)?;
    let out = host.out();
    let written = out.instance_of(owner);
    let class = objects::generate_type(out, options);
    let mut bases = Vec::new();
    for entry in options.children() {
        let Some(name) = objects::key_of(entry) else {
            bases.push(UNKNOWN);
            continue;
        };
        let member = out.member(written, name, Space::TERM);
        if is_among(objects, name) {
            bases.push(member);
        } else if is_among(functions, name) {
            bases.push(result_of(out, member));
        } else if name == "extends" {
            bases.push(out.member(member, INSTANCE, Space::TERM));
        }
    }
    for mixin in option(options, "mixins").into_iter().flat_map(Node::children) {
        let mixin = if mixin.kind() == "identifier" { out.lookup(mixin.text(), Space::TERM) } else { UNKNOWN };
        bases.push(out.member(mixin, INSTANCE, Space::TERM));
    }
    objects::set_bases(out, class, bases);
    if let Some(props) = option(options, "props") {
        let declared = out.member(written, "props", Space::TERM);
        add_props(out, class, props, declared);
    }
    for (name, _) in objects::listed_names(option(options, "inject")) {
        add_member(out, class, name, UNKNOWN);
    }
    let instance = out.instance_of(class);
    add_member(out, owner, INSTANCE, instance);
    Some(instance)
}

/// Gives `class` the props that are listed by name, or as in `{ cart: Cart, item: { type: Item } }`.
/// `declared` is the value of that `list`.
pub fn add_props(out: &mut Collector, class: SymbolIndex, list: Node, declared: ExprId) {
    for (name, entry) in objects::listed_names(Some(list)) {
        let mut constructor = out.member(declared, name, Space::TERM);
        let mut written = entry.field("value");
        if let Some(details) = written.filter(|value| value.kind() == "object") {
            constructor = out.member(constructor, "type", Space::TERM);
            written = option(details, "type");
        }
        // A plain `Object` says nothing of which class its value has.
        let is_typed = written.is_some_and(|value| !matches!(value.text(), "Object" | "Function"));
        let value = if is_typed { result_of(out, constructor) } else { UNKNOWN };
        add_member(out, class, name, value);
    }
}

/// How an object of functions inside `options` is used. A getter is given the instance as its parameter too.
pub fn functions_of_instance(host: &mut dyn Host, options: Node, has_getters: bool) -> LiteralUse {
    let this = objects::member_of(host, options, INSTANCE);
    let out = host.out();
    let mut expected = UNKNOWN;
    if has_getters {
        let getter = out.function(vec![this], UNKNOWN);
        expected = out.library("Record", vec![UNKNOWN, getter]);
    }
    LiteralUse { this, has_getters, ..LiteralUse::expecting(expected) }
}
