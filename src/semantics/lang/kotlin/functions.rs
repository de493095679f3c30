//! Reads functions, constructors and lambdas, with their parameters.
//!
//! Invariant: the key of a function or constructor always ends with the types of its receiver and parameters, so a new
//! overload renames no other.

use super::Reader;
use super::declarations::{after_equals, declaration, has_modifier, simple_name};
use super::types::{erased, written_type};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// A parameter that has been read.
struct Parameter<'t> {
    node: Node<'t>,
    name: &'t str,
    /// What the name holds inside the function, which is an array for a `vararg`.
    value: ExprId,
}

impl Reader<'_> {
    /// Reads a function or a secondary constructor.
    pub fn function(&mut self, node: Node) {
        let Some(name) = function_name(node) else { return };
        let kind = self.function_kind(node);
        let receiver = node.field("receiver");
        let params = node.child("function_value_parameters");
        let body = node.child("function_body").or(node.child("statements"));
        let mut declaration =
            Declaration { suffix: overload_suffix(receiver, params), ..declaration(kind, node, name, body) };

        if kind == Kind::Constructor {
            declaration.name = enclosing_class_name(node);
            self.define_next_symbol(special::CONSTRUCTOR, Space::CALL, declaration.visibility);
        } else {
            if name.text() == "invoke" {
                self.define_next_symbol(special::CALL, Space::CALL, declaration.visibility);
            }
            // A member extension is no member of the class that declares it.
            if receiver.is_none() || kind == Kind::Function {
                self.define_next_symbol(declaration.name, Space::CALL, declaration.visibility);
            }
        }

        let open = self.out.open(declaration);
        let outer_this = self.this;
        self.visit_optional(node.child("modifiers"));
        self.type_parameters(node);
        self.extension_receiver(node);
        self.parameters(params);
        self.visit_optional(node.child("constructor_delegation_call"));
        self.function_result(node, body);
        self.this = outer_this;
        self.out.close(open);
    }

    fn function_kind(&self, node: Node) -> Kind {
        if node.kind() == "secondary_constructor" {
            Kind::Constructor
        } else if is_test(node) {
            Kind::Test
        } else if self.out.namespace().is_some() && !self.out.in_module() {
            Kind::Method
        } else {
            Kind::Function
        }
    }

    /// Reads the return type and the body. Only a body such as `= value` can stand in for a missing type.
    fn function_result(&mut self, function: Node, body: Option<Node>) {
        let declared = self.annotation_of(function);
        let inferred = self.visit_optional(body);
        let return_type = written_type(function);
        let is_inferred = return_type.is_none() && body.is_some_and(|body| body.has_token("="));
        self.out.yields(if is_inferred { inferred } else { declared }, return_type);
    }

    /// Makes `this` the `String` of an extension such as `fun String.shout()`. The caller restores `this`.
    pub fn extension_receiver(&mut self, declaration: Node) {
        if let Some(receiver) = declaration.field("receiver") {
            self.this = self.annotation(receiver);
            self.out.receives(self.this);
        }
    }

    /// Adds the parameters to the open symbol, and binds their names.
    fn parameters<'t>(&mut self, list: Option<Node<'t>>) -> Vec<Parameter<'t>> {
        parameter_nodes(list).map(|node| self.parameter(node)).collect()
    }

    /// The grammar puts a parameter's modifiers and default value inside it in a class, and beside it in a function.
    fn parameter<'t>(&mut self, node: Node<'t>) -> Parameter<'t> {
        let name = simple_name(node);
        let declared = self.annotation_of(node);
        let default = after_equals(node.tokens()).or_else(|| after_equals(node.following()));
        self.visit_optional(default);

        let follows_vararg = node.preceding().next().is_some_and(|before| before.text().contains("vararg"));
        let is_variadic = follows_vararg || has_modifier(node, "vararg");
        let kind = if is_variadic { ParamKind::Variadic } else { ParamKind::Positional };
        self.out.param(name, kind, written_type(node).map(fragment), default, declared);

        let value = if is_variadic { self.out.library("Array", vec![declared]) } else { declared };
        self.bind_variable(name, value, node);
        Parameter { node, name, value }
    }

    /// Reads the `(val x: Int, y: Int)` after a class's name.
    pub fn primary_constructor(&mut self, node: Node, class_name: &str) {
        self.out.define_symbol(special::CONSTRUCTOR, Space::CALL, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration {
            name: class_name,
            name_node: None,
            suffix: overload_suffix(None, Some(node)),
            ..declaration(Kind::Constructor, node, node, None)
        });
        let params = self.parameters(Some(node));
        self.out.close(open);

        // The class's initializers see every parameter, but only those with `val` or `var` are listed as fields.
        for param in params {
            self.bind_variable(param.name, param.value, param.node);
            if param.node.child("binding_pattern_kind").is_some() {
                self.out.field(param.name, written_type(param.node));
            }
        }
    }

    /// Reads a lambda or an anonymous function. If it is an argument, `call` gives its receiver and parameter types.
    ///
    /// A lambda is a symbol without a row, so that bare names in it can mean its receiver's members.
    pub fn lambda(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let open = self.out.open(Declaration::new(Kind::Function, node));
        let outer_this = self.this;
        if let Some(call) = call {
            let receiver = self.out.add(Expr::CallbackParam { call, position: None });
            self.out.receives(receiver);
            self.this = self.out.first(&[receiver, outer_this]);
        }

        let params = node.child("lambda_parameters").or(node.child("function_value_parameters"));
        if params.is_none() {
            self.bind_implicit_parameter(call);
        }
        for (position, param) in children(params).enumerate() {
            let passed = self.out.callback_param(call, position);
            self.bind_pattern(param, passed);
        }

        let returns = self.visit_optional(node.child("statements").or(node.child("function_body")));
        self.this = outer_this;
        self.out.close(open);
        self.out.function(vec![UNKNOWN; children(params).count()], returns)
    }

    /// Binds `it`. In a lambda that is passed no argument, the name still means the `it` of the lambda around it.
    fn bind_implicit_parameter(&mut self, call: Option<ExprId>) {
        let passed = self.out.callback_param(call, 0);
        let outer = self.out.lookup("it", Space::VALUE);
        let value = self.out.first(&[passed, outer]);
        self.out.bind("it", Space::VALUE, value);
    }
}

/// The name of a function, or the keyword of a secondary constructor.
fn function_name(function: Node) -> Option<Node> {
    function.child("simple_identifier").or_else(|| function.tokens().find(|token| token.text() == "constructor"))
}

fn enclosing_class_name<'t>(member: Node<'t>) -> &'t str {
    let class = member.parent().and_then(Node::parent);
    class.and_then(|class| class.child("type_identifier")).map_or("", Node::text)
}

/// Whether a function has an annotation such as `@Test` or `@ParameterizedTest`.
fn is_test(function: Node) -> bool {
    children(function.child("modifiers")).any(|modifier| modifier.text().ends_with("Test"))
}

fn parameter_nodes(list: Option<Node>) -> impl Iterator<Item = Node> {
    children(list).filter(|param| matches!(param.kind(), "parameter" | "class_parameter"))
}

/// What tells overloads apart in a key: `(String,Int)` for `fun String.pad(width: Int)`.
fn overload_suffix(receiver: Option<Node>, params: Option<Node>) -> String {
    let types: Vec<&str> = receiver.into_iter().chain(parameter_nodes(params)).map(erased).collect();
    format!("({})", types.join(","))
}
