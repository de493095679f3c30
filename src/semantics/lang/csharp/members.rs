//! Reads C#'s methods, parameters, properties and indexers.
//!
//! Invariant: the symbol of an explicit implementation, such as `void IDisposable.Dispose()`, is
//! bound under no name, since only a call through the interface can reach it.

use super::types::{erased, with_arity};
use super::{Reader, attributes_of, declaration, has_modifier, implicit, initializer};
use crate::base::kinds::{Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, special};
use crate::semantics::lang::Walk;

/// The attributes that mark a test in xUnit, NUnit and MSTest.
const TEST_ATTRIBUTES: [&str; 5] = ["Fact", "Theory", "Test", "TestCase", "TestMethod"];

fn is_test(method: Node) -> bool {
    attributes_of(method).any(|attribute| TEST_ATTRIBUTES.contains(&attribute.text_of("name")))
}

fn is_explicit_implementation(member: Node) -> bool {
    member.child("explicit_interface_specifier").is_some()
}

fn method_name(method: Node) -> String {
    match method.kind() {
        "operator_declaration" => format!("operator {}", method.text_of("operator")),
        "conversion_operator_declaration" => format!("operator {}", method.text_of("type")),
        "destructor_declaration" => format!("~{}", method.text_of("name")),
        _ => method.text_of("name").to_owned(),
    }
}

/// The parameters in a list. The grammar puts the parts of a `params` one in the list itself, which then comes last.
fn parameters_in(list: Option<Node>) -> impl Iterator<Item = Node> {
    let ordinary = children(list).filter(|param| param.kind() == "parameter");
    let variadic = list.filter(|list| list.field("name").is_some());
    ordinary.chain(variadic)
}

/// The part of a key that tells overloads apart: `` `1(List,int) `` for `Take<T>(List<T> items, int count)`.
fn overload_suffix(method: Node) -> String {
    let arity = with_arity("", method.child("type_parameter_list"));
    let annotations = parameters_in(method.field("parameters")).filter_map(|param| param.field("type"));
    let types: Vec<String> = annotations.map(erased).collect();
    format!("{arity}({})", types.join(","))
}

/// Whether a property has an `=> value` or an accessor with a body, unlike `{ get; set; }`.
fn has_code(property: Node) -> bool {
    property.child("arrow_expression_clause").is_some()
        || children(property.field("accessors")).any(|accessor| accessor.field("body").is_some())
}

impl Reader<'_> {
    pub fn method(&mut self, kind: Kind, node: Node) {
        let name = method_name(node);
        let is_explicit = is_explicit_implementation(node);
        let is_static = has_modifier(node, "static");
        let is_static_constructor = is_static && kind == Kind::Constructor;
        // Neither can be called by its name.
        if !is_explicit && !is_static_constructor {
            let bound_as = if kind == Kind::Constructor { special::CONSTRUCTOR } else { &name };
            self.out.define_symbol(bound_as, Space::TERM, self.out.next_symbol(), Reach::Both);
        }

        let kind = if is_test(node) { Kind::Test } else { kind };
        let form = if is_static { Form::Static } else { Form::Plain };
        let mut method = Declaration { name: &name, form, suffix: overload_suffix(node), ..declaration(kind, node) };
        if is_explicit {
            method.visibility = Visibility::Public;
        }
        let open = self.out.open(method);
        self.attributes(node);
        self.type_parameters(node);
        self.parameters(node.field("parameters"));
        let annotation = node.field("returns").or(node.field("type"));
        let returns = self.optional_annotation(annotation);
        self.out.yields(returns, annotation);
        self.visit_optional(node.child("constructor_initializer"));
        self.visit_field(node, "body");
        self.out.close(open);
    }

    /// Binds the parameters and adds them to the open symbol's signature. Gives the type of an argument for each.
    pub fn parameters(&mut self, list: Option<Node>) -> Vec<ExprId> {
        let mut arguments = Vec::new();
        for param in parameters_in(list) {
            let is_variadic = Some(param) == list || has_modifier(param, "params");
            let kind = if is_variadic { ParamKind::Variadic } else { ParamKind::Positional };
            arguments.push(self.parameter(param, kind));
        }
        arguments
    }

    /// Gives the type of one argument, which for `params string[] names` is `string`.
    fn parameter(&mut self, param: Node, kind: ParamKind) -> ExprId {
        let name = param.text_of("name");
        let default = initializer(param);
        let value = self.annotation_of(param);
        self.out.bind(name, Space::TERM, value);
        self.visit_optional(default);
        let argument = if kind == ParamKind::Variadic { self.out.implicit_call(value, implicit::ITEM) } else { value };
        // The `this` parameter of an extension method is what it is called on, and takes no argument.
        if has_modifier(param, "this") {
            self.out.symbol(self.out.current()).receiver = value;
        } else {
            self.out.param(name, kind, param.field("type").map(fragment), default, argument);
        }
        argument
    }

    /// A property or event with code is a method that is read like a field. Any other is a field.
    pub fn property(&mut self, node: Node) {
        let name = node.text_of("name");
        if has_code(node) {
            self.bind_accessors(node, name);
            self.accessors(node, name, Form::Property);
            return;
        }
        let annotation = node.field("type");
        let value = self.annotation_of(node);
        self.attributes(node);
        self.out.bind(name, Space::TERM, value);
        self.out.field(name, annotation);
        self.typed_value(node.field("value"), annotation);
    }

    /// Reads `T this[int index] { … }`, which is a method whether or not it has code.
    pub fn indexer(&mut self, node: Node) {
        self.bind_accessors(node, implicit::ITEM);
        self.accessors(node, "this[]", Form::Plain);
    }

    /// Binds the symbol that [`Self::accessors`] opens next.
    fn bind_accessors(&mut self, node: Node, bound_as: &str) {
        if !is_explicit_implementation(node) {
            self.out.define_symbol(bound_as, Space::TERM, self.out.next_symbol(), Reach::Both);
        }
    }

    /// Reads all the accessors of a property, an event or an indexer as one method.
    fn accessors(&mut self, node: Node, name: &str, form: Form) {
        let body = node.field("accessors").or(node.child("arrow_expression_clause"));
        let open = self.out.open(Declaration { name, form, body, ..declaration(Kind::Method, node) });
        self.attributes(node);
        self.parameters(node.field("parameters"));
        let value = self.annotation_of(node);
        self.out.yields(value, node.field("type"));
        // A setter gets its argument under this name.
        self.out.bind("value", Space::TERM, value);
        self.visit_optional(body);
        self.out.close(open);
    }
}
