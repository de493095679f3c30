//! Reads functions, methods, accessors, constructors and lambdas, with their parameters.
//!
//! Invariant: Dart has no overloads, so only a setter's key has a suffix. It is `=`, and tells it from its getter.

use super::types::{type_in, type_text};
use super::{ASSIGNED, Reader, after, after_token, declaration};
use crate::base::kinds::{EdgeKind, Kind, ParamKind};
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, TOP_LEVEL, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// A parameter, with what its place in the list says of it.
struct Parameter<'t> {
    node: Node<'t>,
    kind: ParamKind,
    /// The first node of its default value.
    default: Option<Node<'t>>,
    is_required: bool,
}

fn parameters_in(list: Option<Node>) -> Vec<Parameter> {
    let mut params = Vec::new();
    for node in children(list) {
        if node.kind() == "formal_parameter" {
            params.push(Parameter { node, kind: ParamKind::Positional, default: None, is_required: true });
            continue;
        }
        let kind = if node.has_token("{") { ParamKind::KeywordOnly } else { ParamKind::Optional };
        for node in node.children().filter(|part| part.kind() == "formal_parameter") {
            let mut next = after(node);
            let has_default = next.next().is_some_and(|mark| matches!(mark.text(), "=" | ":"));
            let is_required = node.preceding().next().is_some_and(|word| word.text() == "required")
                || node.text().starts_with("required ");
            params.push(Parameter { node, kind, default: if has_default { next.next() } else { None }, is_required });
        }
    }
    params
}

/// The body of a function, which the grammar puts after its declaration.
fn body_of(declaration: Node) -> Option<Node> {
    after(declaration).next().filter(|next| next.kind() == "function_body")
}

impl Reader<'_> {
    /// Reads a function, method, operator or accessor. `node` is its `signature` with any modifiers.
    pub fn function(&mut self, node: Node, signature: Node) {
        let Some(name) = signature.field("name").or_else(|| after_token(signature, "operator")) else { return };
        let is_member = self.out.namespace().is_some() && !self.out.in_module();
        let is_static = node.has_token("static");
        let body = body_of(node);
        let kind = if is_member { Kind::Method } else { Kind::Function };
        let mut declaration = Declaration { body, ..declaration(kind, node, name) };
        let mut space = Space::TERM;
        match signature.kind() {
            "getter_signature" => declaration.form = Form::Property,
            "setter_signature" => (space, declaration.suffix) = (ASSIGNED, "=".to_owned()),
            _ if is_static => declaration.form = Form::Static,
            _ => {}
        }
        let symbol = self.out.define_symbol(name.text(), space, self.out.next_symbol(), Reach::Both);
        if is_member && name.text() == "call" {
            self.out.define(special::CALL, Space::CALL, symbol, Reach::Both);
        }

        let open = self.out.open(declaration);
        self.annotations(node);
        self.type_parameters(signature, true);
        let written = type_in(signature);
        let declared = self.annotation(written);
        self.parameters(signature.child("formal_parameter_list"));
        if self.enclosing.is_extension && is_member && !is_static {
            self.out.receives(self.enclosing.this);
        }
        let returned = self.function_body(body);
        // Only a local function has its result inferred.
        let is_inferred = written.is_none() && !is_member && self.out.symbol(open.id).parent != TOP_LEVEL;
        self.out.yields(if is_inferred { returned } else { declared }, None);
        self.out.definition().returns = written.map(type_text);
        self.out.close_after(open, body);
    }

    /// Reads a constructor. One with a name of its own is found only through its class, as in `Cart.empty()`, since a
    /// field may have that name too.
    pub fn constructor(&mut self, node: Node, signature: Node) {
        let names = signature.children().take_while(|part| part.kind() != "formal_parameter_list");
        let names: Vec<Node> = names.filter(|part| part.kind() == "identifier").collect();
        let Some(&name) = names.last() else { return };
        let body = body_of(node);
        let initializers = node.child("initializers").or(node.child("redirection"));
        let mut declaration = Declaration { body: initializers.or(body), ..declaration(Kind::Constructor, node, name) };
        if names.len() == 1 {
            self.out.define_symbol(special::CONSTRUCTOR, Space::CALL, self.out.next_symbol(), Reach::Both);
        } else {
            declaration.form = Form::Static;
            self.out.define_symbol(name.text(), Space::TYPE, self.out.next_symbol(), Reach::Both);
        }

        let open = self.out.open(declaration);
        self.annotations(node);
        self.out.yields(self.enclosing.this, None);
        self.parameters(signature.child("formal_parameter_list"));
        if let Some(target) = after_token(signature, "=") {
            // A redirecting factory passes on whatever it is given.
            let callee = self.constructor_named(target, signature);
            self.out.refer(EdgeKind::Call, callee, target);
        }
        match initializers {
            Some(redirection) if redirection.kind() == "redirection" => {
                self.constructor_call(self.enclosing.this, after_token(redirection, "."), redirection);
            }
            _ => children(initializers).for_each(|entry| self.initializer(entry)),
        }
        self.function_body(body);
        self.out.close_after(open, body);
    }

    /// Reads `super(total)`, `total = 0` or an assertion.
    fn initializer(&mut self, entry: Node) {
        if entry.child("super").is_some() {
            self.constructor_call(self.enclosing.superclass, after_token(entry, "."), entry);
        } else if let Some(assignment) = entry.child("field_initializer") {
            if let Some(name) = assignment.child("identifier") {
                self.out.refer_member(EdgeKind::Write, self.enclosing.this, name);
            }
            self.visit_optional(after_token(assignment, "="));
        } else {
            self.visit_children(entry);
        }
    }

    /// Adds the parameters to the open symbol, and binds their names.
    fn parameters(&mut self, list: Option<Node>) {
        for Parameter { node, kind, default, is_required } in parameters_in(list) {
            let (name, value) = self.parameter(node, UNKNOWN);
            self.visit_optional(default);
            let is_function = node.child("formal_parameter_list").is_some();
            let annotation = if is_function { Some(fragment(node)) } else { type_in(node).map(type_text) };
            self.out.param(name, kind, annotation, if is_required { None } else { default.or(Some(node)) }, value);
            if let Some(listed) = self.out.definition().params.last_mut()
                && !is_required
            {
                let source = |first: Node| {
                    let last = after(first).take_while(|next| next.kind() == "selector").last();
                    text::collapse(first.source_between(first.start(), last.unwrap_or(first).end()))
                };
                listed.default = Some(default.map_or_else(|| "null".to_owned(), source));
            }
        }
    }

    /// Binds the parameters of a lambda that is passed to `call`, and gives their values.
    pub fn local_parameters(&mut self, list: Option<Node>, call: Option<ExprId>) -> Vec<ExprId> {
        let mut values = Vec::new();
        for (position, param) in parameters_in(list).into_iter().enumerate() {
            let passed = self.out.callback_param(call, position);
            values.push(self.parameter(param.node, passed).1);
            self.visit_optional(param.default);
        }
        values
    }

    /// Binds one parameter, and gives its name and its declared type. Without one, it holds what it is `passed`.
    fn parameter<'t>(&mut self, node: Node<'t>, mut passed: ExprId) -> (&'t str, ExprId) {
        self.annotations(node);
        let forwarding = node.child("constructor_param").or(node.child("super_formal_parameter"));
        let inner = forwarding.unwrap_or(node);
        let Some(name) = inner.child("identifier") else { return ("", UNKNOWN) };
        let mut declared = self.annotation(type_in(inner));
        if let Some(list) = inner.child("formal_parameter_list") {
            let params = self.scoped(|reader| reader.local_parameters(Some(list), None));
            declared = self.out.function(params, declared);
        }
        if inner.kind() == "constructor_param" {
            // In the body, the name means the field.
            let field = self.out.refer_member(EdgeKind::Write, self.enclosing.this, name);
            return (name.text(), self.out.first(&[declared, field]));
        }
        if forwarding.is_some() {
            passed = self.out.member(self.enclosing.superclass, name.text(), Space::VALUE);
            declared = self.out.first(&[declared, passed]);
        }
        let value = self.out.first(&[declared, passed]);
        self.bind_variable(name.text(), value);
        (name.text(), declared)
    }

    /// Reads `=> value` or a block, and gives what it returns.
    pub fn function_body(&mut self, body: Option<Node>) -> ExprId {
        let Some(body) = body else { return UNKNOWN };
        self.out.begin_returns();
        let value = self.visit_optional(body.first());
        self.out.returned(value);
        let returned = self.out.end_returns();
        if !body.has_token("async") {
            return returned;
        }
        let awaited = self.awaited(returned);
        self.out.library("Future", vec![awaited])
    }

    /// Reads a lambda. If it is an argument, `call` gives the types of its parameters.
    pub fn lambda(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        self.scoped(|reader| {
            reader.type_parameters(node, false);
            let params = reader.local_parameters(node.child("formal_parameter_list"), call);
            let returns = reader.function_body(node.field("body"));
            reader.out.function(params, returns)
        })
    }

    /// Like [`Walk::visit`], for a place whose type is written. A lambda there gets its parameters from it.
    pub fn visit_as(&mut self, node: Option<Node>, expected: ExprId) -> ExprId {
        match node {
            Some(lambda) if lambda.kind() == "function_expression" && expected != UNKNOWN => {
                // The lambda is read as the argument of a function that takes the expected type.
                let taker = self.out.function(vec![expected], UNKNOWN);
                let call = self.out.partial_call(taker, &[]);
                self.lambda(lambda, call)
            }
            _ => self.visit_optional(node),
        }
    }
}
