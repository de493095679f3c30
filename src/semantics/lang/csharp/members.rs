//! Reads C#'s methods, parameters, properties and indexers.
//!
//! Invariant: the symbol of an explicit implementation, such as `void IDisposable.Dispose()`, is
//! bound under no name, since only a call through the interface can reach it.

use super::types::{erased, with_arity};
use super::{Reader, attributes_of, declaration, has_modifier, implicit, initializer, space_of};
use crate::base::kinds::{Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN, special};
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
pub fn parameters_in(list: Option<Node>) -> impl Iterator<Item = Node> {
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

/// The `extension(Order order) { … }` that a member is in.
fn extension_block(member: Node) -> Option<Node> {
    member.parent()?.parent().filter(|block| block.kind() == "extension_declaration")
}

/// Whether a property has an accessor with a body, unlike `{ get; set; }`.
fn has_code(property: Node) -> bool {
    children(property.field("accessors")).any(|accessor| accessor.field("body").is_some())
}

impl Reader<'_> {
    pub fn method(&mut self, kind: Kind, node: Node) {
        let name = method_name(node);
        let is_explicit = is_explicit_implementation(node);
        let is_static = has_modifier(node, "static");
        let is_static_constructor = is_static && kind == Kind::Constructor;
        // Neither can be called by its name.
        if !is_explicit && !is_static_constructor {
            let bound_as = if kind == Kind::Constructor {
                special::CONSTRUCTOR
            } else if node.has_token("implicit") {
                special::IMPLICIT_CONVERSION
            } else {
                &name
            };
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
        self.extension_receiver(node);
        self.type_parameters(node);
        self.parameters(node.field("parameters"));
        let annotation = node.field("returns").or(node.field("type"));
        let returns = self.optional_annotation(annotation);
        self.out.yields(returns, annotation);
        self.visit_optional(node.child("constructor_initializer"));
        self.body(node, node.field("body"), returns);
        self.out.close(open);
    }

    /// Makes the open member an extension of the receiver of its `extension` block, if it is in one.
    fn extension_receiver(&mut self, member: Node) {
        let Some(block) = extension_block(member) else { return };
        let Some(receiver) = block.child("receiver_parameter") else { return };
        self.type_parameters(block);
        let value = self.annotation_of(receiver);
        self.out.bind(receiver.text_of("name"), Space::TERM, value);
        self.out.symbol(self.out.current()).receiver = value;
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
        self.attributes(param);
        self.visit_optional(default);
        let is_reference =
            has_modifier(param, "out") || (has_modifier(param, "ref") && !has_modifier(param, "readonly"));
        let argument = if kind == ParamKind::Variadic {
            self.out.implicit_call(value, implicit::EACH)
        } else if is_reference {
            self.by_reference(value)
        } else {
            value
        };
        // The `this` parameter of an extension method is what it is called on, and takes no argument.
        if has_modifier(param, "this") {
            self.out.symbol(self.out.current()).receiver = value;
        } else {
            self.out.param(name, kind, param.field("type").map(fragment), default, argument);
        }
        argument
    }

    /// Reads a property, or an event that has accessors.
    pub fn property(&mut self, node: Node) {
        let annotation = node.field("type");
        let accessors = node.field("accessors");
        let written_value = node.field("value");
        // Accessors without code say what users may do, and so belong to the interface.
        let body = if has_code(node) { accessors } else { written_value };
        let form = if extension_block(node).is_some() {
            Form::Property
        } else if has_modifier(node, "static") {
            Form::Static
        } else {
            Form::Plain
        };
        let property = Declaration { form, body, ..declaration(Kind::Field, node) };
        let open = if is_explicit_implementation(node) {
            self.out.open(property)
        } else {
            self.out.open_field(property, space_of(annotation), annotation)
        };
        self.attributes(node);
        self.extension_receiver(node);
        let value = self.annotation_of(node);
        self.out.yields(value, annotation);
        self.out.definition().required = has_modifier(node, "required");
        self.out.definition().has_accessors = has_code(node) || node.child("arrow_expression_clause").is_some();
        // The keyword `field` is the property's storage, but older code may have a member of that name.
        if self.out.field_of(self.class, "field").is_none() {
            self.out.bind("field", Space::TERM, value);
        }
        self.accessors(node, value);
        if let Some(initial) = written_value.filter(|written| written.kind() != "arrow_expression_clause") {
            self.typed_value(Some(initial), annotation, value);
        }
        self.out.close(open);
    }

    /// Reads `T this[int index] { … }`, which is a method whether or not it has code.
    pub fn indexer(&mut self, node: Node) {
        if !is_explicit_implementation(node) {
            self.out.define_symbol(implicit::ITEM, Space::TERM, self.out.next_symbol(), Reach::Both);
        }
        let body = node.field("accessors").or(node.child("arrow_expression_clause"));
        let open = self.out.open(Declaration { name: "this[]", body, ..declaration(Kind::Method, node) });
        self.attributes(node);
        self.parameters(node.field("parameters"));
        let value = self.annotation_of(node);
        self.out.yields(value, node.field("type"));
        self.accessors(node, value);
        self.out.close(open);
    }

    /// Reads the code of a property, an event or an indexer that holds `value`.
    fn accessors(&mut self, node: Node, value: ExprId) {
        self.body(node, node.child("arrow_expression_clause"), value);
        for accessor in children(node.field("accessors")) {
            self.attributes(accessor);
            let Some(body) = accessor.field("body") else { continue };
            self.scoped(|reader| {
                if accessor.text_of("name") == "get" {
                    return reader.body(accessor, Some(body), value);
                }
                // Any other accessor gets its argument under this name.
                reader.out.bind("value", Space::TERM, value);
                reader.body(accessor, Some(body), UNKNOWN)
            });
        }
    }
}
