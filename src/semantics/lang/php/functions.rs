//! Reads functions, methods and closures, with their parameters and results.
//!
//! Invariant: a closure is no symbol. What it uses counts for the symbol around it, and its parameters are on no card.

use super::declarations::declaration;
use super::types::{ANY_VARIABLE, ELEMENT, documented_type, is_collection};
use super::{Reader, doc_above};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Doc, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::frameworks::reading::{self, Annotated};
use crate::semantics::lang::Walk;

/// What a parameter belongs to.
#[derive(PartialEq)]
enum Owner {
    OpenSymbol,
    /// A closure, whose caller is seen to pass this value.
    Closure(ExprId),
}

impl Reader<'_> {
    /// Reads a function or a method.
    pub fn function(&mut self, node: Node) {
        let name = node.text_of("name");
        let kind = if node.kind() == "function_definition" {
            Kind::Function
        } else if name == "__construct" {
            Kind::Constructor
        } else {
            Kind::Method
        };
        let bound_as = if kind == Kind::Constructor { special::CONSTRUCTOR } else { name };
        let method = self.out.define_symbol(bound_as, Space::CALL, self.out.next_symbol(), Reach::Both);

        let form = if node.child("static_modifier").is_some() { Form::Static } else { Form::Plain };
        let open = self.out.open(Declaration { form, ..declaration(kind, node) });
        self.visit_field(node, "attributes");
        let doc = doc_above(node);
        self.templates(&doc, node);
        for param in children(node.field("parameters")) {
            self.parameter(param, &doc, Owner::OpenSymbol);
        }
        let returns = self.result(node, &doc);
        self.out.yields(returns, node.field("return_type"));
        self.out.close(open);
        if kind == Kind::Method {
            self.bind_implied_names(node, method, returns);
        }
    }

    /// Binds the other names under which a method is used. `returns` is its result.
    fn bind_implied_names(&mut self, node: Node, method: ExprId, returns: ExprId) {
        let name = node.text_of("name");
        if name == "__invoke" {
            self.out.bind(special::CALL, Space::CALL, method);
        } else if name == "getIterator" {
            let element = self.element_of(returns);
            self.out.bind(ELEMENT, Space::VALUE, element);
        }
    }

    /// Reads `function ($x) { … }`, `fn ($x) => …` or the hook of a property.
    pub fn closure(&mut self, node: Node) -> ExprId {
        self.passed_closure(node, None)
    }

    /// Like [`Self::closure`]. `call` is the call that it is passed to, which types the parameters that write no type.
    pub fn passed_closure(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let no_doc = Doc::default();
        let returns = self.scoped(|reader| {
            let narrowings = reader.narrowings.len();
            reader.visit_field(node, "attributes");
            for (position, param) in children(node.field("parameters")).enumerate() {
                let passed = reader.out.callback_param(call, position);
                reader.parameter(param, &no_doc, Owner::Closure(passed));
            }
            let returns = reader.result(node, &no_doc);
            reader.widen_to(narrowings);
            returns
        });
        self.out.function(Vec::new(), returns)
    }

    fn parameter(&mut self, param: Node, doc: &Doc, owner: Owner) {
        let name = param.text_of("name").trim_start_matches('&');
        let declared = self.declared_type(param.field("type"), documented_type(doc, "param", name), param);
        self.visit_field(param, "attributes");
        self.visit_field(param, "default_value");
        let is_variadic = param.kind() == "variadic_parameter";
        let seen = if let Owner::Closure(passed) = owner { passed } else { UNKNOWN };
        let annotated = Annotated { node: param, name, written: param.field("type"), declared, seen };
        let value = match reading::annotated(self, &annotated) {
            _ if is_variadic => self.array_of(declared),
            Some(value) => value,
            None if seen != UNKNOWN && annotated.written.is_none() => seen,
            None => declared,
        };
        self.out.bind(name, Space::VALUE, value);
        if param.kind() == "property_promotion_parameter" {
            self.promoted_property(param, value);
        }
        if owner == Owner::OpenSymbol {
            let kind = if is_variadic { ParamKind::Variadic } else { ParamKind::Positional };
            self.out.param(name, kind, param.field("type").map(fragment), param.field("default_value"), declared);
        }
    }

    /// Reads the return type and the body, and gives what the function returns. The `return` statements count only
    /// if no type is written, or one such as `array` that does not say what it holds.
    fn result(&mut self, function: Node, doc: &Doc) -> ExprId {
        let return_type = function.field("return_type");
        let declared = self.declared_type(return_type, documented_type(doc, "return", ANY_VARIABLE), function);
        self.out.begin_returns();
        // Only the body of an arrow function has a value of its own.
        let outer_assignments = std::mem::take(&mut self.assignments);
        let body = self.visit_field(function, "body");
        self.assignments = outer_assignments;
        let returned = self.out.end_returns();
        let annotated = Annotated { node: function, name: "", written: return_type, declared, seen: returned };
        if let Some(result) = reading::annotated(self, &annotated) {
            return result;
        }
        if return_type.is_some_and(|written| is_collection(written.text().trim_start_matches('?'))) {
            let is_documented = documented_type(doc, "return", ANY_VARIABLE).is_some();
            let options = if is_documented { [declared, returned] } else { [returned, declared] };
            return self.out.first(&options);
        }
        let inferred = if return_type.is_none() { returned } else { UNKNOWN };
        self.out.first(&[declared, inferred, body])
    }
}
