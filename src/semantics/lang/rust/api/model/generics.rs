//! Reads the generic parameters and bounds of an item, and the parameters of a function.
//!
//! Invariant: the ways to write one requirement give the same bounds, be it in the angle brackets, in a `where` clause
//! or as an `impl Trait` parameter.

use super::{Bound, Form, Generic, Head, Item, Type};
use crate::semantics::extract::{Node, children};

impl Item {
    pub(super) fn read_generics(&mut self, node: Node) {
        for param in children(node.field("type_parameters")) {
            let name = param.text_of("name");
            let (const_type, default) = match param.kind() {
                "type_parameter" => (None, param.field("default_type")),
                "const_parameter" => (Some(param.text_of("type").to_owned()), param.field("value")),
                "lifetime_parameter" => {
                    self.lifetimes += 1;
                    continue;
                }
                _ => continue,
            };
            let default = default.map(|written| Type::read(Some(written)));
            self.generics.push(Generic { name: name.to_owned(), const_type, default, is_anonymous: false });
            self.require(&Type::named(name), Type::read_bounds(param.field("bounds")));
        }
        let subject = if self.form == Form::Trait { "Self".to_owned() } else { format!("Self::{}", self.name) };
        self.require(&Type::named(&subject), Type::read_bounds(node.field("bounds")));
        for predicate in children(node.child("where_clause")) {
            self.require(&Type::read(predicate.field("left")), Type::read_bounds(predicate.field("bounds")));
        }
        self.read_parameters(node);
        self.spell_out_sized();
    }

    fn require(&mut self, subject: &Type, all_required: Vec<Type>) {
        self.bounds.extend(all_required.into_iter().map(|required| Bound { subject: subject.clone(), required }));
    }

    fn read_parameters(&mut self, function: Node) {
        for param in children(function.field("parameters")) {
            let (name, mut written) = match param.kind() {
                "self_parameter" => ("self", receiver(param)),
                "parameter" => (param.text_of("pattern"), Type::read(param.field("type"))),
                "attribute_item" | "variadic_parameter" => continue,
                _ => ("_", Type::read(Some(param))),
            };
            self.name_anonymous_generics(&mut written);
            self.params.push((name.to_owned(), written));
        }
    }

    /// Turns each `impl Trait` in the type of a parameter into a generic parameter with bounds.
    fn name_anonymous_generics(&mut self, written: &mut Type) {
        for arg in &mut written.args {
            self.name_anonymous_generics(arg);
        }
        if written.head == Head::Impl {
            let name = format!("impl#{}", self.generics.len() + 1);
            let anonymous = std::mem::replace(written, Type::param(&name));
            self.require(written, anonymous.args);
            self.generics.push(Generic { name, const_type: None, default: None, is_anonymous: true });
        }
    }

    /// Replaces each `?Sized` by a `Sized` on all other type parameters, so that a bound only ever adds a requirement.
    fn spell_out_sized(&mut self) {
        let relaxed = self.bounds.extract_if(.., |bound| bound.required.head == Head::MaybeSized);
        let relaxed: Vec<String> = relaxed.map(|bound| bound.subject.to_string()).collect();
        for generic in &self.generics {
            if generic.const_type.is_none() && !relaxed.contains(&generic.name) {
                self.bounds.push(Bound { subject: Type::param(&generic.name), required: Type::named("std::Sized") });
            }
        }
    }
}

fn receiver(param: Node) -> Type {
    if !param.has_token("&") {
        return Type::named("Self");
    }
    let is_mut = param.child("mutable_specifier").is_some();
    let is_static = param.child("lifetime").is_some_and(|lifetime| lifetime.text() == "'static");
    Type::around(Head::Reference { is_mut, is_static }, Type::named("Self"))
}
