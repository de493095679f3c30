//! Reads the ways in which JavaScript and TypeScript call something: plain calls, `new` and JSX tags.
//!
//! Invariant: the call in `a.b()` is recorded on the line of `b`, so each step of a chain that spans several lines
//! has its own line.

use super::Reader;
use super::functions::Surroundings;
use super::literals::{COLUMN_KEYS, Wanted, may_hold_literal};
use super::shapes::{bare, is_function, last_name, loaded_specifier, unquoted};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Shape, Space, UNKNOWN, special};
use crate::semantics::frameworks::reading::{self, ReadCall};
use crate::semantics::lang::{Walk, starts_upper};

impl Reader<'_> {
    /// Reads `f(…)` or `new F(…)`, and returns its result, which should have the type `expected`.
    pub fn call(&mut self, node: Node, expected: ExprId) -> ExprId {
        if let Some(source) = loaded_specifier(node) {
            let module = self.out.import(unquoted(source));
            return self.out.refer(EdgeKind::Import, module, node);
        }
        let Some(function) = node.field("function").or(node.field("constructor")) else { return UNKNOWN };
        if self.try_test_block(node) {
            return UNKNOWN;
        }

        let (receiver, mut named) = self.receiver_and_path(function);
        if function.kind() == "super" {
            named = self.out.member(named, special::CONSTRUCTOR, Space::CALL);
        }
        let type_arguments = self.annotations(node.field("type_arguments"));
        let typed = self.react_stub(function, !type_arguments.is_empty()).unwrap_or(named);
        let callee = self.out.apply(typed, type_arguments);
        // The lambda of `items.map(…)` makes the items of the result.
        let is_map = function.text_of("property") == "map";
        let lambda_result = if is_map { self.out.implicit_call(expected, "_item") } else { UNKNOWN };
        let written: Vec<Node> = children(node.field("arguments")).collect();
        let mut arguments = Vec::new();
        for &argument in &written {
            let value = self.argument(argument, callee, &arguments, lambda_result);
            arguments.push(value);
        }

        // The result depends on the type arguments, but the reference is to the function as it is named.
        let result = self.out.call(callee, arguments.clone());
        let call = self.out.refer_call(named, arguments.clone(), last_name(function));
        let name = unquoted(last_name(function));
        let read = ReadCall { node, name, receiver, arguments: &written, values: &arguments };
        if let Some(known) = reading::call(self, &read) {
            return known;
        }
        if node.kind() == "call_expression" {
            return result;
        }
        if self.checks_types(node) {
            self.out.demand_shape(Shape::Makes { call }, node);
            self.demand_instance(node, named);
        }
        let instance = self.out.instance(callee);
        self.out.first(&[result, instance])
    }

    /// Reads an argument that follows the `earlier` ones. A literal gets its type from `callee`, and a lambda the
    /// types of its parameters, even as a branch of `test ? a : b`. `lambda_result` is what a lambda should return, if
    /// that is known apart from `callee`.
    fn argument(&mut self, node: Node, callee: ExprId, earlier: &[ExprId], lambda_result: ExprId) -> ExprId {
        if !may_hold_literal(node) {
            return self.visit(node);
        }
        let inner = bare(node);
        if inner.kind() == "ternary_expression" && inner.children().any(is_function) {
            let mut parts = inner.children();
            self.visit_optional(parts.next());
            let branches = parts.map(|branch| self.argument(branch, callee, earlier, lambda_result)).collect();
            return self.out.union(branches);
        }
        let call = self.out.partial_call(callee, earlier);
        let expected = call.map_or(UNKNOWN, |call| self.out.expected(call));
        if !is_function(inner) {
            return self.visit_wanted(node, Wanted::passed(expected));
        }
        let mut around = Surroundings { call, ..self.surroundings(expected) };
        if lambda_result != UNKNOWN {
            around.result = lambda_result;
        }
        self.lambda(inner, around)
    }

    /// Reads `<Name attribute={…}>` as a call of the component, whose attributes make up its props.
    pub fn jsx_tag(&mut self, node: Node) {
        let Some(name) = node.field("name").filter(|&name| is_component(name)) else {
            for attribute in node.fields("attribute") {
                self.visit(attribute);
            }
            return;
        };
        let component = self.path(name);
        self.demand_props(node);
        self.out.refer(EdgeKind::Call, component, last_name(name));
        let type_arguments = self.annotations(node.field("type_arguments"));
        let component = self.out.apply(component, type_arguments);
        let props = self.props_of(component);
        for attribute in node.fields("attribute") {
            self.jsx_attribute(attribute, props);
        }
    }

    /// What a component takes: the first parameter of a function or constructor, or else the `props` of a class.
    fn props_of(&mut self, component: ExprId) -> ExprId {
        let call = self.out.call(component, vec![UNKNOWN]);
        let parameter = self.out.expected(call);
        let instance = self.out.instance(component);
        let field = self.out.member(instance, "props", Space::TERM);
        self.out.first(&[parameter, field])
    }

    /// Reads `name`, `name="text"`, `name={value}` or `{...values}`.
    fn jsx_attribute(&mut self, attribute: Node, props: ExprId) {
        let Some(first) = attribute.first() else { return };
        if first.kind() == "spread_element" {
            self.visit_optional_wanted(first.first(), Wanted::passed(props));
            return;
        }
        // `key` tells the items of a list apart, and never reaches the component.
        let expected = if first.text() == "key" { UNKNOWN } else { self.refer_key(EdgeKind::Construct, props, first) };
        let Some(value) = attribute.children().nth(1) else { return };
        let value = if value.kind() == "jsx_expression" { value.first() } else { Some(value) };
        // The `name` of a form's input is the member that it edits.
        if first.text() == "name" || COLUMN_KEYS.contains(&first.text()) {
            self.member_in_string(value);
        }
        self.visit_optional_wanted(value, Wanted::passed(expected));
    }
}

/// A tag in lower case is an HTML element, whatever else has its name.
fn is_component(name: Node) -> bool {
    name.kind() == "member_expression" || starts_upper(name.text())
}
