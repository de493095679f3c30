//! Reads the ways in which JavaScript and TypeScript call something: plain calls, `new` and JSX tags.
//!
//! Invariant: the call in `a.b()` is recorded on the line of `b`, so each step of a chain that spans several lines
//! has its own line.

use super::Reader;
use super::shapes::{bare, is_function, loaded_specifier, unquoted};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::{Walk, starts_upper};

impl Reader<'_> {
    /// Reads `f(…)` or `new F(…)`, and returns its result.
    pub fn call(&mut self, node: Node) -> ExprId {
        if let Some(source) = loaded_specifier(node) {
            let module = self.out.import(unquoted(source));
            return self.out.refer(EdgeKind::Import, module, node);
        }
        let Some(function) = node.field("function").or(node.field("constructor")) else { return UNKNOWN };
        if self.try_test_block(node) {
            return UNKNOWN;
        }

        let mut named = self.path(function);
        if function.kind() == "super" {
            named = self.out.member(named, special::CONSTRUCTOR, Space::CALL);
        }
        let type_arguments = self.annotations(node.field("type_arguments"));
        let callee = self.out.apply(named, type_arguments);
        let mut arguments = Vec::new();
        for argument in children(node.field("arguments")) {
            let value = self.argument(argument, callee, &arguments);
            arguments.push(value);
        }

        // The result depends on the type arguments, but the reference is to the function as it is named.
        let result = self.out.call(callee, arguments.clone());
        self.out.refer_call(named, arguments, function.field("property").unwrap_or(function));
        if node.kind() == "call_expression" {
            return result;
        }
        let instance = self.out.instance(callee);
        self.out.first(&[result, instance])
    }

    /// Reads an argument that follows the `earlier` ones. A lambda gets the types of its parameters from `callee`,
    /// even as a branch of `test ? a : b`.
    fn argument(&mut self, node: Node, callee: ExprId, earlier: &[ExprId]) -> ExprId {
        let inner = bare(node);
        if is_function(inner) {
            let call_so_far = self.out.partial_call(callee, earlier);
            return self.lambda(inner, call_so_far);
        }
        if inner.kind() == "ternary_expression" && inner.children().any(is_function) {
            let mut parts = inner.children();
            if let Some(test) = parts.next() {
                self.argument(test, callee, earlier);
            }
            let branches = parts.map(|branch| self.argument(branch, callee, earlier)).collect();
            return self.out.union(branches);
        }
        self.visit(node)
    }

    /// Reads `<Name attribute={…}>` as a call of the component.
    pub fn jsx_tag(&mut self, node: Node) {
        if let Some(name) = node.field("name")
            && is_component(name)
        {
            let component = self.path(name);
            self.out.refer(EdgeKind::Call, component, name);
        }
        for attribute in node.fields("attribute") {
            self.visit(attribute);
        }
    }
}

/// A tag in lower case is an HTML element, whatever else has its name.
fn is_component(name: Node) -> bool {
    name.kind() == "member_expression" || starts_upper(name.text())
}
