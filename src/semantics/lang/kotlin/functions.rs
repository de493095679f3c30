//! Reads functions, constructors and lambdas, with their parameters.
//!
//! Invariant: the key of a function or constructor always ends with the types of its receiver and parameters, so a new
//! overload renames no other.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::declarations::{ONLY_IMPORTED, after_equals, declaration, has_modifier, plain_name, simple_name};
use super::types::{erased, written_type};
use super::variables::space_of;
use super::{Label, Reader};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, UNKNOWN, special};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::Walk;

/// A parameter that has been read.
struct Parameter<'t> {
    node: Node<'t>,
    name: &'t str,
    /// What the name holds inside the function, which is an array for a `vararg`.
    value: ExprId,
    /// Whether a call must give it an argument.
    is_required: bool,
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
            if name.text() == "invoke" && kind == Kind::Method && receiver.is_none() {
                self.define_call_operator();
            }
            let space = if receiver.is_none() || kind == Kind::Function { Space::CALL } else { ONLY_IMPORTED };
            self.define_next_symbol(declaration.name, space, declaration.visibility);
        }

        let open = self.out.open(declaration);
        let outer_this = self.this;
        self.visit_optional(node.child("modifiers"));
        self.jvm_names(open.id, node);
        self.type_parameters(node);
        self.extension_receiver(node);
        self.labels.push(Label { name: plain_name(name).to_owned(), this: self.this });
        self.parameters(params);
        self.visit_optional(node.child("constructor_delegation_call"));
        self.function_result(node, body);
        reading::function(self, node);
        self.labels.pop();
        self.this = outer_this;
        self.out.close(open);
    }

    /// Makes the method that opens next what a call of an instance runs. In a companion, it is a call of the class.
    fn define_call_operator(&mut self) {
        let method = self.out.add(Expr::Symbol(self.out.next_symbol()));
        match self.companion {
            Some(companion) => self.out.add_member(companion, "invoke", Space::CALL, method, Reach::Both),
            None => self.out.define(special::CALL, Space::CALL, method, Reach::Both),
        }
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
        let lambda = body.filter(|body| body.has_token("=")).and_then(|body| body.child("lambda_literal"));
        let inferred = self.visit_as(lambda.or(body), declared);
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
        let modifiers_before = node.preceding().next().filter(|before| before.kind() == "parameter_modifiers");
        self.visit_optional(modifiers_before.or(node.child("modifiers")));
        let declared = self.annotation_of(node);
        let default = after_equals(node.tokens()).or_else(|| after_equals(node.following()));
        self.visit_as(default, declared);

        let follows_vararg = children(modifiers_before).any(|modifier| modifier.text() == "vararg");
        let is_variadic = follows_vararg || has_modifier(node, "vararg");
        let kind = if is_variadic { ParamKind::Variadic } else { ParamKind::Positional };
        self.out.param(name, kind, written_type(node).map(fragment), default, declared);

        let value = if is_variadic { self.out.library("Array", vec![declared]) } else { declared };
        self.bind_variable(name, value, node);
        Parameter { node, name, value, is_required: default.is_none() && !is_variadic }
    }

    /// Reads the `(val x: Int, y: Int)` after a class's name.
    pub fn primary_constructor(&mut self, node: Node, class: Node) {
        self.out.define_symbol(special::CONSTRUCTOR, Space::CALL, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration {
            name: class.child("type_identifier").map_or("", plain_name),
            name_node: None,
            suffix: overload_suffix(None, Some(node)),
            ..declaration(Kind::Constructor, node, node, None)
        });
        self.visit_optional(node.child("modifiers"));
        let params = self.parameters(Some(node));
        self.out.close(open);

        let mut plain_parameters = FxHashMap::default();
        let is_data_class = has_modifier(class, "data");
        for (position, param) in params.into_iter().enumerate() {
            if param.node.child("binding_pattern_kind").is_none() {
                plain_parameters.insert(param.name.to_owned(), param.value);
            } else if let Some(property) = self.constructor_property(&param)
                && is_data_class
            {
                // Destructuring finds the property by its position.
                self.out.add_member(self.class, &position.to_string(), Space::VALUE, property, Reach::Both);
            }
        }
        self.class_parameters = Rc::new(plain_parameters);
    }

    /// Declares the property of a parameter that has `val` or `var`, and gives the expression that stands for it.
    fn constructor_property(&mut self, param: &Parameter) -> Option<ExprId> {
        let node = param.node;
        let annotation = written_type(node);
        let name = node.child("simple_identifier")?;
        let open = self.out.open_field(declaration(Kind::Field, node, name, None), space_of(node), annotation);
        let property = open.id;
        self.out.yields(param.value, annotation);
        self.out.definition().required = param.is_required;
        self.jvm_names(property, node);
        self.out.close(open);
        Some(self.out.add(Expr::Symbol(property)))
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
        let patterns = children(params).filter(|param| !param.kind().ends_with("_type"));
        for (position, param) in patterns.clone().enumerate() {
            let passed = self.out.callback_param(call, position);
            self.bind_pattern(param, passed);
        }

        let returns = self.visit_optional(node.child("statements").or(node.child("function_body")));
        self.this = outer_this;
        self.out.close(open);
        self.out.function(vec![UNKNOWN; patterns.count()], returns)
    }

    /// Binds `it`. In a lambda that is passed no argument, the name still means the `it` of the lambda around it.
    fn bind_implicit_parameter(&mut self, call: Option<ExprId>) {
        let passed = self.out.callback_param(call, 0);
        let outer = if self.out.local("it").is_some() { self.out.lookup("it", Space::VALUE) } else { UNKNOWN };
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
