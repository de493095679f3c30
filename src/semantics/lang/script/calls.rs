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
use crate::semantics::facts::{Expr, ExprId, Shape, Space, UNKNOWN, special};
use crate::semantics::frameworks::reading::{self, ReadCall};
use crate::semantics::frameworks::{self, is_among};
use crate::semantics::lang::{Walk, starts_upper};

impl Reader<'_> {
    /// Reads `f(…)` or `new F(…)`, and returns its result, which should have the type `expected`.
    pub fn call(&mut self, node: Node, expected: ExprId) -> ExprId {
        if let Some(source) = loaded_specifier(node) {
            let module = self.out.import(unquoted(source));
            self.out.refer(EdgeKind::Import, module, node);
            return if is_used_as_promise(node) { self.out.library("Promise", vec![module]) } else { module };
        }
        let Some(function) = node.field("function").or(node.field("constructor")) else { return UNKNOWN };
        if self.try_test_block(node) {
            return UNKNOWN;
        }
        // The grammar takes `await load<Cart>()` for `(await load)<Cart>()`.
        if function.kind() == "await_expression"
            && let Some(awaited) = function.first()
        {
            let promise = self.call_of(node, awaited, UNKNOWN);
            return self.awaited(promise);
        }
        self.call_of(node, function, expected)
    }

    fn call_of(&mut self, node: Node, function: Node, expected: ExprId) -> ExprId {
        let (receiver, mut named) = self.receiver_and_path(function);
        if function.kind() == "super" {
            named = self.out.member(named, special::CONSTRUCTOR, Space::CALL);
        }
        let callee = self.typed_callee(node, named, expected);
        let kept_literals = self.keeps_literals;
        self.keeps_literals =
            self.is_call_of_framework(node) || gives_literal_to_global(node) || reading::keeps_literals(self, node);
        // The lambda of `items.map(…)` makes the items of the result.
        let is_map = function.text_of("property") == "map";
        let lambda_result = if is_map { self.out.implicit_call(expected, "_item") } else { UNKNOWN };
        let name = unquoted(last_name(function));
        let written: Vec<Node> = children(node.field("arguments")).collect();
        let mut arguments = Vec::new();
        for &argument in &written {
            let value = if argument.kind() == "array" && reading::takes_tuple(self, name) {
                let items = argument.children().map(|item| self.visit(item)).collect();
                self.out.tuple(items)
            } else {
                self.argument(argument, callee, &arguments, lambda_result)
            };
            arguments.push(value);
        }
        self.keeps_literals = kept_literals;

        // The result depends on the type arguments, but the reference is to the function as it is named.
        let result = self.out.call(callee, arguments.clone());
        let call = self.out.refer_call(named, arguments.clone(), last_name(function));
        let read = ReadCall { node, name, receiver, arguments: &written, values: &arguments };
        self.last_result = result;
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

    /// Reads ``tag<Type>`text` ``, which the grammar takes for two comparisons. `left` is all before the `>`.
    pub fn generic_tagged_template(&mut self, left: Node, right: Option<Node>) -> Option<ExprId> {
        let template = right.filter(|right| right.kind() == "template_string")?;
        let written = left.field("right").filter(|name| name.kind() == "identifier")?;
        let tag = left.field("left")?;
        if left.text_of("operator") != "<" {
            return None;
        }
        let named = self.path(tag);
        self.out.refer(EdgeKind::Call, named, last_name(tag));
        let type_argument = self.named_type(written, None, EdgeKind::Type);
        let callee = self.out.apply(named, vec![type_argument]);
        for part in template.children() {
            self.argument(part, callee, &[], UNKNOWN);
        }
        Some(self.out.call(callee, vec![UNKNOWN]))
    }

    /// What `call` has `named`, with the type arguments that are written, or else known from elsewhere.
    fn typed_callee(&mut self, call: Node, named: ExprId, expected: ExprId) -> ExprId {
        let mut type_arguments = self.annotations(call.field("type_arguments"));
        if type_arguments.iter().all(|&argument| argument == UNKNOWN)
            && let Some(known) = reading::type_argument(self, call)
        {
            type_arguments = vec![known];
        }
        if type_arguments.is_empty() && expected != UNKNOWN && self.is_call_of_framework(call) {
            return self.out.add(Expr::Returning { function: named, result: expected });
        }
        self.out.apply(named, type_arguments)
    }

    /// Whether `node` calls what a framework exports. A decorator's arguments give no value its type.
    fn is_call_of_framework(&self, node: Node) -> bool {
        let Some(function) = node.field("function") else { return false };
        self.framework_export(function).is_some() && node.parent().is_none_or(|parent| parent.kind() != "decorator")
    }

    /// Reads an argument that follows the `earlier` ones. A literal gets its type from `callee`, and a lambda the
    /// types of its parameters, even as a branch of `test ? a : b`. `lambda_result` is what a lambda should return, if
    /// that is known apart from `callee`.
    fn argument(&mut self, node: Node, callee: ExprId, earlier: &[ExprId], lambda_result: ExprId) -> ExprId {
        // The lambdas in a tagged template are arguments of its tag.
        if node.kind() == "template_substitution"
            && let Some(inner) = node.first().filter(|&inner| is_function(inner))
        {
            return self.argument(inner, callee, &[], lambda_result);
        }
        if !may_hold_literal(node) && !self.is_call_of_framework(node) {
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
        if self.out.means_variable(name.text(), Space::TERM) {
            // A variable is no symbol, but the component that it holds may be one.
            let any_props = self.out.add(Expr::Spread);
            self.out.refer_call(component, vec![any_props], name);
        } else {
            self.out.refer(EdgeKind::Call, component, last_name(name));
        }
        let type_arguments = self.annotations(node.field("type_arguments"));
        let component = self.out.apply(component, type_arguments);
        let props = self.props_of(component);
        for attribute in node.fields("attribute") {
            let value = self.jsx_attribute(attribute, props);
            reading::attribute(self, attribute, component, value);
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

    /// Reads `name`, `name="text"`, `name={value}` or `{...values}`, and gives the value.
    fn jsx_attribute(&mut self, attribute: Node, props: ExprId) -> ExprId {
        let Some(first) = attribute.first() else { return UNKNOWN };
        if first.kind() == "spread_element" {
            return self.visit_optional_wanted(first.first(), Wanted::passed(props));
        }
        // `key` tells the items of a list apart, and never reaches the component.
        let expected = if first.text() == "key" { UNKNOWN } else { self.refer_key(EdgeKind::Construct, props, first) };
        let Some(value) = attribute.children().nth(1) else { return UNKNOWN };
        let value = if value.kind() == "jsx_expression" { value.first() } else { Some(value) };
        // The `name` of a form's input is the member that it edits.
        if first.text() == "name" || COLUMN_KEYS.contains(&first.text()) {
            self.member_in_string(value);
        }
        // The `value` of a context's provider is taken apart by its consumers.
        let wanted = if first.text() == "value" { Wanted::kept(expected) } else { Wanted::passed(expected) };
        self.visit_optional_wanted(value, wanted)
    }
}

/// Whether `call` gives an object literal to a function that a framework offers without an import.
fn gives_literal_to_global(call: Node) -> bool {
    let first_argument = call.field("arguments").and_then(Node::first);
    let mut stubs = frameworks::script::ALL.all.iter().filter_map(|framework| framework.stub.as_ref());
    first_argument.is_some_and(|argument| argument.kind() == "object")
        && call
            .field("function")
            .is_some_and(|name| name.is_leaf() && stubs.any(|stub| is_among(stub.globals, name.text())))
}

/// Whether `load` is an `import("…")` that is returned or chained. Elsewhere it means the module.
fn is_used_as_promise(load: Node) -> bool {
    let Some(user) = load.parent() else { return false };
    let is_chained = matches!(user.text_of("property"), "then" | "catch" | "finally");
    load.text_of("function") == "import" && (is_chained || matches!(user.kind(), "arrow_function" | "return_statement"))
}

/// A tag in lower case is an HTML element, whatever else has its name.
fn is_component(name: Node) -> bool {
    name.kind() == "member_expression" || starts_upper(name.text())
}
