//! Functions, constructors, properties and lambdas.

use super::types::erased;
use super::{Reader, declaration, has_modifier, written_type};
use crate::base::kinds::{Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Node, Role, children, fragment};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// The node after the `=` that follows `node`, or that is inside it.
fn after_equals<'t>(mut tokens: impl Iterator<Item = Node<'t>>) -> Option<Node<'t>> {
    tokens.find(|token| matches!(token.text(), "=" | ",")).filter(|token| token.text() == "=")?;
    tokens.find(|token| token.role() != Role::Comment)
}

fn each_parameter(list: Option<Node>) -> impl Iterator<Item = Node> {
    children(list).filter(|param| matches!(param.kind(), "parameter" | "class_parameter"))
}

fn suffix(receiver: Option<Node>, list: Option<Node>) -> String {
    format!("({})", receiver.into_iter().chain(each_parameter(list)).map(erased).collect::<Vec<_>>().join(","))
}

impl Reader<'_> {
    /// A private top-level name is not seen from other files of its package.
    fn define(&mut self, name: &str, space: Space, declaration: &Declaration) {
        let is_hidden = declaration.visibility == Visibility::Private && self.out.in_module();
        self.out.define_symbol(
            name,
            space,
            self.out.next_symbol(),
            if is_hidden { Reach::Inside } else { Reach::Both },
        );
    }

    pub fn function(&mut self, node: Node) {
        let (list, receiver) = (node.child("function_value_parameters"), node.field("receiver"));
        let name = node.child("simple_identifier").or(node.tokens().find(|token| token.text() == "constructor"));
        let Some(name) = name else { return };
        let is_test = children(node.child("modifiers")).any(|modifier| modifier.text().ends_with("Test"));
        let kind = match self.out.namespace() {
            _ if node.kind() == "secondary_constructor" => Kind::Constructor,
            _ if is_test => Kind::Test,
            Some(_) if !self.out.in_module() => Kind::Method,
            _ => Kind::Function,
        };
        let body = node.child("function_body").or(node.child("statements"));
        let class = node.parent().and_then(Node::parent).and_then(|class| class.child("type_identifier"));
        let mut declaration = Declaration { suffix: suffix(receiver, list), ..declaration(kind, node, name, body) };
        match kind {
            Kind::Constructor => {
                declaration.name = class.map_or("", Node::text);
                self.define(special::CONSTRUCTOR, Space::CALL, &declaration);
            }
            _ if name.text() == "invoke" => self.define(special::CALL, Space::CALL, &declaration),
            _ => {}
        }
        // A member extension is no member of the class that declares it.
        if kind != Kind::Constructor && (receiver.is_none() || kind == Kind::Function) {
            self.define(declaration.name, Space::CALL, &declaration);
        }
        let (open, this) = (self.out.open(declaration), self.this);
        self.visit_optional(node.child("modifiers"));
        self.type_parameters(node);
        self.extends(receiver);
        self.parameters(list);
        self.visit_optional(node.child("constructor_delegation_call"));
        let options = [self.annotation_of(node), self.visit_optional(body)];
        let is_inferred = written_type(node).is_none() && body.is_some_and(|body| body.has_token("="));
        self.out.yields(options[usize::from(is_inferred)], written_type(node));
        self.this = this;
        self.out.close(open);
    }

    fn extends(&mut self, receiver: Option<Node>) {
        if let Some(receiver) = receiver {
            self.this = self.annotation(receiver);
            self.out.receives(self.this);
        }
    }

    /// Binds the parameters of the open symbol, and gives each with its name and value.
    fn parameters<'t>(&mut self, list: Option<Node<'t>>) -> Vec<(Node<'t>, &'t str, ExprId)> {
        let read = |param: Node<'t>| {
            let (name, each) = (param.child("simple_identifier").map_or("", Node::text), self.annotation_of(param));
            let is_variadic =
                has_modifier(param, "vararg") || param.preceding().next().is_some_and(|m| m.text().contains("vararg"));
            let following = param.following();
            let default = after_equals(param.tokens()).or(after_equals(following));
            self.visit_optional(default);
            let kind = if is_variadic { ParamKind::Variadic } else { ParamKind::Positional };
            self.out.param(name, kind, written_type(param).map(fragment), default, each);
            let value = if is_variadic { self.out.library("Array", vec![each]) } else { each };
            self.bind_variable(name, value, param);
            (param, name, value)
        };
        each_parameter(list).map(read).collect()
    }

    /// `name(…)` calls a function of that name, unless a variable of it is evidently one too.
    fn bind_variable(&mut self, name: &str, value: ExprId, declaration: Node) {
        let is_function = erased(declaration) == "Function";
        self.out.bind(name, if is_function { Space::TERM } else { Space::VALUE }, value);
    }

    pub fn primary_constructor(&mut self, node: Node, class: &str) {
        self.out.define_symbol(special::CONSTRUCTOR, Space::CALL, self.out.next_symbol(), Reach::Both);
        let plain = declaration(Kind::Constructor, node, node, None);
        let open =
            self.out.open(Declaration { name: class, name_node: None, suffix: suffix(None, Some(node)), ..plain });
        let params = self.parameters(Some(node));
        self.out.close(open);
        for (param, name, value) in params {
            self.bind_variable(name, value, param);
            if param.child("binding_pattern_kind").is_some() {
                self.out.field(name, written_type(param));
            }
        }
    }

    pub fn property(&mut self, node: Node) {
        let initial = after_equals(node.tokens()).or(node.child("property_delegate"));
        let Some(variable) = node.child("variable_declaration") else {
            let whole = self.visit_optional(initial);
            return self.bind_pattern(node.child("multi_variable_declaration"), whole);
        };
        let Some(name) = variable.child("simple_identifier") else { return };
        let following = node
            .following()
            .filter(|next| next.role() != Role::Comment)
            .take_while(|next| matches!(next.kind(), "getter" | "setter"));
        let accessors: Vec<Node> =
            node.children().chain(following).filter_map(|part| part.child("function_body")).collect();
        let is_const = has_modifier(node, "const");
        let open = (self.out.in_module() || is_const || !accessors.is_empty()).then(|| {
            let (kind, form) = match node.child("binding_pattern_kind").map(Node::text) {
                _ if !accessors.is_empty() => {
                    (if self.out.in_module() { Kind::Function } else { Kind::Method }, Form::Property)
                }
                Some("val") => (Kind::Constant, Form::Plain),
                _ => (Kind::Variable, Form::Plain),
            };
            let body = initial.or(accessors.first().copied().filter(|body| body.end() <= node.end()));
            let declaration = Declaration { form, ..declaration(kind, node, name, body) };
            if node.field("receiver").is_none() || self.out.in_module() {
                self.define(name.text(), Space::VALUE, &declaration);
            }
            self.out.open(declaration)
        });
        let this = self.this;
        self.type_parameters(node);
        self.extends(node.field("receiver"));
        let mut options = vec![self.annotation_of(variable), self.visit_optional(initial)];
        options.extend(accessors.iter().map(|&accessor| self.visit(accessor)));
        let value = self.out.first(&options);
        self.this = this;
        if let Some(open) = open {
            self.out.yields(value, written_type(variable));
            let last = accessors.last().and_then(|body| body.parent()).filter(|last| last.end() > node.end());
            return self.out.close_after(open, last);
        }
        let is_lambda = initial.is_some_and(|value| value.kind() == "lambda_literal");
        if is_lambda {
            self.out.bind(name.text(), Space::TERM, value)
        } else {
            self.bind_variable(name.text(), value, variable)
        }
        if self.out.namespace().is_some() {
            self.out.field(name.text(), written_type(variable));
        }
    }

    pub fn bind_pattern(&mut self, pattern: Option<Node>, value: ExprId) {
        match pattern {
            Some(parts) if parts.kind() == "multi_variable_declaration" => {
                for (position, part) in parts.children().enumerate() {
                    let item = self.out.implicit_call(value, &format!("component{}", position + 1));
                    self.bind_pattern(Some(part), item);
                }
            }
            Some(variable) => {
                let options = [self.annotation_of(variable), value];
                let value = self.out.first(&options);
                self.bind_variable(variable.child("simple_identifier").map_or("", Node::text), value, variable);
            }
            None => {}
        }
    }

    /// A lambda is a symbol without a row, so that bare names in it can mean its receiver's members.
    pub fn lambda(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let (open, this) = (self.out.open(Declaration::new(Kind::Function, node)), self.this);
        if let Some(call) = call {
            let receiver = self.out.add(Expr::CallbackParam { call, position: None });
            self.out.receives(receiver);
            self.this = self.out.first(&[receiver, this]);
        }
        let list = node.child("lambda_parameters").or(node.child("function_value_parameters"));
        if list.is_none() {
            let only = self.out.callback_param(call, 0);
            let options = [only, self.out.lookup("it", Space::VALUE)];
            let it = self.out.first(&options);
            self.out.bind("it", Space::VALUE, it);
        }
        for (position, param) in children(list).enumerate() {
            let value = self.out.callback_param(call, position);
            self.bind_pattern(Some(param), value);
        }
        let returns = self.visit_optional(node.child("statements").or(node.child("function_body")));
        self.this = this;
        self.out.close(open);
        self.out.function(vec![UNKNOWN; children(list).count()], returns)
    }
}
