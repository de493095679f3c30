//! Functions, methods, lambdas and test blocks.

use super::{Reader, bare, is_function, unquoted};
use crate::base::kinds::{Kind, ParamKind};
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{ExprId, Reach, Space, SymbolIndex, UNKNOWN};
use crate::semantics::lang::Walk;

/// Where a function's parameters get types that it does not declare.
#[derive(Clone, Copy)]
pub enum Context {
    Symbol,
    /// A lambda, with the call that it is the next argument of.
    Lambda(Option<ExprId>),
}

impl Reader<'_> {
    /// `function` holds the parameters and body. `this` is its receiver and the receiver's type.
    pub fn function_symbol(&mut self, declaration: Declaration, function: Node, this: (ExprId, Option<SymbolIndex>)) {
        let outer = declaration.outer;
        let open = self.out.open(declaration);
        self.decorators(outer);
        let around = (self.this, self.class);
        (self.this, self.class) = this;
        let (_, returns) = self.callable(function, Context::Symbol);
        (self.this, self.class) = around;
        self.out.yields(returns, function.field("return_type").and_then(Node::first));
        self.out.close(open);
    }

    /// An arrow function keeps the receiver around it; any other function has its own.
    pub fn receiver_of(&self, function: Node) -> (ExprId, Option<SymbolIndex>) {
        if function.kind() == "arrow_function" { (self.this, self.class) } else { (UNKNOWN, None) }
    }

    pub fn lambda(&mut self, function: Node, call: Option<ExprId>) -> ExprId {
        let (outer, around) = (self.out.enter(), (self.this, self.class));
        (self.this, self.class) = self.receiver_of(function);
        if let Some(name) = function.field("name").filter(|_| is_function(function)) {
            self.out.bind(name.text(), Space::TERM, UNKNOWN);
        }
        let (params, returns) = self.callable(function, Context::Lambda(call));
        (self.this, self.class) = around;
        self.out.leave(outer);
        self.out.function(params, returns)
    }

    /// Reads a signature and body in the current scope. Gives the parameters and the result.
    fn callable(&mut self, function: Node, context: Context) -> (Vec<ExprId>, ExprId) {
        let around = std::mem::replace(&mut self.function_scope, self.out.scope());
        self.type_parameters(function, matches!(context, Context::Symbol));
        let mut params = Vec::new();
        for param in function.field("parameter").into_iter().chain(children(function.field("parameters"))) {
            let documented = self.documented(function, "@param", param.first().unwrap_or(param).text());
            params.extend(self.parameter(param, params.len(), context, documented));
        }
        let declared = function.field("return_type").or(function.field("type")).map(|t| self.annotation(t));
        self.out.begin_returns();
        match function.field("body") {
            Some(block) if block.kind() == "statement_block" => _ = self.visit_children(block),
            Some(expression) => {
                let value = self.named_value(expression);
                self.out.returned(value);
            }
            None => {}
        }
        let mut inferred = self.out.end_returns();
        if function.has_token("async") {
            inferred = self.out.library("Promise", vec![inferred]);
        }
        self.function_scope = around;
        let options = [self.documented(function, "@return", ""), inferred];
        (params, declared.unwrap_or_else(|| self.out.first(&options)))
    }

    fn parameter(&mut self, param: Node, position: usize, context: Context, documented: ExprId) -> Option<ExprId> {
        let pattern = param.field("pattern").or(param.field("left")).unwrap_or(param);
        let default = param.field("value").or(param.field("right"));
        let annotation = param.field("type").and_then(Node::first);
        self.decorators(param);
        let initial = default.map_or(UNKNOWN, |default| self.visit(default));
        let value = match (annotation, context) {
            (Some(annotation), _) => self.annotation(annotation),
            _ if documented != UNKNOWN => documented,
            (None, Context::Lambda(call @ Some(_))) => self.out.callback_param(call, position),
            (None, _) => initial,
        };
        if pattern.kind() == "this" {
            self.this = value;
            return None;
        }
        let is_rest = pattern.kind() == "rest_pattern";
        self.bind_pattern(pattern.first().filter(|_| is_rest).unwrap_or(pattern), value, self.out.scope());
        let declared = if is_rest { self.out.implicit_call(value, "at") } else { value };
        if matches!(context, Context::Symbol) {
            let kind = match param.kind() {
                _ if is_rest => ParamKind::Variadic,
                "optional_parameter" => ParamKind::Optional,
                _ => ParamKind::Positional,
            };
            let name = text::clip(pattern.text().trim_start_matches('.').to_owned(), 200);
            self.out.param(&name, kind, annotation.map(fragment), default, declared);
        }
        let is_property = param.child("accessibility_modifier").is_some() || param.has_token("readonly");
        if let Some(class) = self.class.filter(|_| is_property) {
            self.out.add_member(class, pattern.text(), Space::TERM, value, Reach::Both);
        }
        Some(declared)
    }

    pub fn type_parameters(&mut self, node: Node, of_symbol: bool) {
        for param in children(node.field("type_parameters")) {
            let bound = param.field("constraint").map_or(UNKNOWN, |bound| self.annotation(bound));
            let default = param.field("value").map_or(UNKNOWN, |default| self.annotation(default));
            let bound = self.out.first(&[bound, default]);
            self.out.type_param(param.text_of("name"), bound, of_symbol.then_some(param));
        }
    }

    /// Reads `it("title", () => …)` as a symbol, and `describe` as a part of its name.
    pub fn test_block(&mut self, call: Node) -> Option<()> {
        let callee = call.field("function")?.text();
        let runner = callee.split(['.', '(', '`']).next()?;
        let is_suite = matches!(runner, "describe" | "suite" | "context") || callee.starts_with("test.describe");
        if !is_suite && !matches!(runner, "it" | "test" | "specify") {
            return None;
        }
        let mut arguments = call.field("arguments")?.children();
        let title = arguments.next().filter(|title| matches!(title.kind(), "string" | "template_string"))?;
        let function = arguments.map(bare).find(|&argument| is_function(argument))?;
        let name = text::clip(text::collapse(unquoted(title)), 200);
        if is_suite {
            self.suites.push(name);
            self.lambda(function, None);
            self.suites.pop();
        } else {
            let (suites, this) = (std::mem::take(&mut self.suites), self.receiver_of(function));
            let owner = suites.join(".");
            let declaration = Declaration {
                name: &name,
                owner: &owner,
                body: function.field("body"),
                ..Declaration::new(Kind::Test, call).named(title)
            };
            self.function_symbol(declaration, function, this);
            self.suites = suites;
        }
        Some(())
    }
}
