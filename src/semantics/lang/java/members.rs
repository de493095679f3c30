//! Reads Java's methods, parameters, fields and local variables.
//!
//! Invariant: a field is a symbol only if it is static. Any other is a member that its class's card
//! lists.

use super::types::erased;
use super::{Reader, declaration, has_modifier, in_interface};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, special};
use crate::semantics::lang::Walk;

pub struct BoundParameter<'t> {
    name: &'t str,
    annotation: Option<Node<'t>>,
    /// The type of one argument, which for `String... names` is `String`.
    argument: ExprId,
}

/// A method's parameters, without any `Outer this`. A record's compact constructor has those of the record.
fn parameters(method: Node) -> impl Iterator<Item = Node> {
    let owner = if method.kind() == "compact_constructor_declaration" {
        method.parent().and_then(Node::parent).unwrap_or(method)
    } else {
        method
    };
    children(owner.field("parameters")).filter(|param| param.kind() != "receiver_parameter")
}

/// The part of a key that tells overloads apart, such as `(String,int[])`.
fn overload_suffix(method: Node) -> String {
    let types: Vec<String> = parameters(method).map(erased).collect();
    format!("({})", types.join(","))
}

/// Whether a method is marked `@Test`, `@ParameterizedTest` or the like.
fn is_test(method: Node) -> bool {
    children(method.child("modifiers")).any(|modifier| modifier.text_of("name").ends_with("Test"))
}

impl Reader<'_> {
    pub fn method(&mut self, kind: Kind, node: Node) {
        let bound_as = if kind == Kind::Constructor { special::CONSTRUCTOR } else { node.text_of("name") };
        self.out.define_symbol(bound_as, Space::CALL, self.out.next_symbol(), Reach::Both);
        let kind = if is_test(node) { Kind::Test } else { kind };
        let form = if has_modifier(node, "static") { Form::Static } else { Form::Plain };
        let open = self.out.open(Declaration { form, suffix: overload_suffix(node), ..declaration(kind, node) });
        self.type_parameters(node);
        for part in node.children().filter(|part| matches!(part.kind(), "modifiers" | "throws")) {
            self.visit(part);
        }
        for param in parameters(node) {
            self.declare_parameter(param);
        }
        let returns = self.annotation_of(node);
        self.out.yields(returns, node.field("type"));
        self.visit_field(node, "body");
        self.out.close(open);
    }

    /// Binds a parameter, and adds it to the open symbol's signature.
    fn declare_parameter(&mut self, param: Node) {
        let BoundParameter { name, annotation, argument } = self.bind_parameter(param);
        let kind = if param.kind() == "spread_parameter" { ParamKind::Variadic } else { ParamKind::Positional };
        self.out.param(name, kind, annotation.map(fragment), None, argument);
    }

    pub fn bind_parameter<'t>(&mut self, param: Node<'t>) -> BoundParameter<'t> {
        self.visit_optional(param.child("modifiers"));
        // Only a parameter such as `String... names` keeps its name in a declarator.
        if let Some(declarator) = param.child("variable_declarator") {
            return self.bind_variadic(param, declarator.text_of("name"));
        }
        let name = param.text_of("name");
        let argument = self.annotation_of(param);
        self.out.bind(name, Space::VALUE, argument);
        BoundParameter { name, annotation: param.field("type"), argument }
    }

    fn bind_variadic<'t>(&mut self, param: Node<'t>, name: &'t str) -> BoundParameter<'t> {
        let annotation = param.children().find(|part| part.kind() != "modifiers");
        let argument = self.optional_annotation(annotation);
        let array = self.out.library("Array", vec![argument]);
        self.out.bind(name, Space::VALUE, array);
        BoundParameter { name, annotation, argument }
    }

    /// Reads the fields or locals of a statement such as `int low = 0, high;`.
    pub fn variables(&mut self, statement: Node) {
        let is_field = statement.kind() != "local_variable_declaration";
        let is_static = is_field && (has_modifier(statement, "static") || in_interface(statement));
        self.visit_optional(statement.child("modifiers"));
        for declarator in statement.fields("declarator") {
            let Some(name) = declarator.field("name") else { continue };
            if is_static {
                self.static_field(statement, declarator, name);
                continue;
            }
            let declared = self.variable_type(statement, declarator);
            let initial = self.visit_field(declarator, "value");
            let value = if statement.text_of("type") == "var" { initial } else { declared };
            self.out.bind(name.text(), Space::VALUE, value);
            if is_field {
                self.out.field(name.text(), statement.field("type"));
            }
        }
    }

    fn static_field(&mut self, statement: Node, declarator: Node, name: Node) {
        let annotation = statement.field("type");
        let is_final = has_modifier(statement, "final") || in_interface(statement);
        let kind = if is_final { Kind::Constant } else { Kind::Variable };
        let mut field = Declaration { body: declarator.field("value"), ..declaration(kind, statement).named(name) };
        let shares_statement = statement.fields("declarator").nth(1).is_some();
        if shares_statement {
            field = Declaration { node: declarator, outer: declarator, shared: annotation, ..field };
        }

        self.out.define_symbol(name.text(), Space::VALUE, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(field);
        let value = self.variable_type(statement, declarator);
        self.out.yields(value, annotation);
        self.visit_field(declarator, "value");
        self.out.close(open);
    }
}
