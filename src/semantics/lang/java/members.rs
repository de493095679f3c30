//! Reads Java's methods, parameters, fields and local variables.
//!
//! Invariant: every field is a symbol, but for the instance fields of an anonymous class. A static one is a constant
//! or a variable, and so is a field of a compact source file, which has no class to belong to.

use super::types::{erased, is_inferred};
use super::{Reader, declaration, has_modifier, in_interface};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, special};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::{Walk, jvm};

pub struct BoundParameter<'t> {
    name: &'t str,
    annotation: Option<Node<'t>>,
    /// The type of one argument, which for `String... names` is `String`.
    argument: ExprId,
}

/// The type that a parameter declares.
pub struct Variable {
    /// What its name holds, which for `String... names` is an array.
    pub value: ExprId,
    /// The type of one argument.
    pub argument: ExprId,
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
pub fn overload_suffix(method: Node) -> String {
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
        // An element of an annotation is also named without brackets, where the annotation is used.
        let is_element = node.kind() == "annotation_type_element_declaration";
        let space = if is_element { Space::TERM } else { Space::CALL };
        self.define_next_symbol(bound_as, space);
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
        if is_element {
            self.out.definition().required = node.field("value").is_none();
            self.visit_field(node, "value");
        }
        self.visit_field(node, "body");
        reading::function(self, node);
        self.out.close(open);
    }

    /// Binds `name` to the symbol that opens next. No other file sees the members of a compact source file.
    fn define_next_symbol(&mut self, name: &str, space: Space) {
        let reach = if self.out.in_module() { Reach::Inside } else { Reach::Both };
        self.out.define_symbol(name, space, self.out.next_symbol(), reach);
    }

    /// Binds a parameter, and adds it to the open symbol's signature.
    fn declare_parameter(&mut self, param: Node) {
        let BoundParameter { name, annotation, argument } = self.bind_parameter(param);
        let kind = if param.kind() == "spread_parameter" { ParamKind::Variadic } else { ParamKind::Positional };
        self.out.param(name, kind, annotation.map(fragment), None, argument);
    }

    pub fn bind_parameter<'t>(&mut self, param: Node<'t>) -> BoundParameter<'t> {
        // Only a parameter such as `String... names` keeps its name in a declarator.
        let name = param.child("variable_declarator").unwrap_or(param).text_of("name");
        let Variable { value, argument } = self.parameter_type(param);
        self.out.bind(name, Space::VALUE, value);
        BoundParameter { name, annotation: written_type(param), argument }
    }

    /// Reads the annotations and the type of a parameter or a record's component.
    pub fn parameter_type(&mut self, param: Node) -> Variable {
        self.visit_optional(param.child("modifiers"));
        if param.kind() != "spread_parameter" {
            let value = self.annotation_of(param);
            return Variable { value, argument: value };
        }
        let argument = self.optional_annotation(written_type(param));
        Variable { value: self.out.library("Array", vec![argument]), argument }
    }

    /// Reads the fields or locals of a statement such as `int low = 0, high;`.
    pub fn variables(&mut self, statement: Node) {
        let is_field = statement.kind() != "local_variable_declaration";
        let has_no_instance = is_field && (has_modifier(statement, "static") || in_interface(statement));
        let is_static = has_no_instance || self.out.in_module();
        let is_symbol = is_static || (is_field && self.out.symbol(self.class).has_row());
        if !is_symbol {
            self.visit_optional(statement.child("modifiers"));
        }
        let shares_statement = statement.fields("declarator").nth(1).is_some();
        for declarator in statement.fields("declarator") {
            let Some(name) = declarator.field("name") else { continue };
            if is_symbol {
                let mut field = field_declaration(statement, declarator, is_static).named(name);
                if shares_statement {
                    field =
                        Declaration { node: declarator, outer: declarator, shared: statement.field("type"), ..field };
                }
                self.field(field, statement, declarator);
                continue;
            }
            let declared = self.variable_type(statement, declarator);
            self.demand_lambda(declarator.field("value"), declared);
            let initial = self.visit_field(declarator, "value");
            let value = if is_inferred(statement.text_of("type")) { initial } else { declared };
            self.out.bind(name.text(), Space::VALUE, value);
        }
    }

    fn field(&mut self, field: Declaration, statement: Node, declarator: Node) {
        let annotation = statement.field("type");
        let name = field.name;
        let open = if field.kind == Kind::Field {
            let open = self.out.open_field(field, Space::VALUE, annotation);
            jvm::name_inner_symbols_after_class(self.out);
            open
        } else {
            self.define_next_symbol(name, Space::VALUE);
            self.out.open(field)
        };
        self.visit_optional(statement.child("modifiers"));
        let value = self.variable_type(statement, declarator);
        self.out.yields(value, annotation);
        self.demand_lambda(declarator.field("value"), value);
        self.visit_field(declarator, "value");
        self.out.close(open);
    }
}

fn written_type(param: Node) -> Option<Node> {
    param.children().find(|part| part.kind() != "modifiers")
}

fn field_declaration<'t>(statement: Node<'t>, declarator: Node<'t>, is_static: bool) -> Declaration<'t> {
    let kind = if !is_static {
        Kind::Field
    } else if has_modifier(statement, "final") || in_interface(statement) {
        Kind::Constant
    } else {
        Kind::Variable
    };
    Declaration { body: declarator.field("value"), ..declaration(kind, statement) }
}
