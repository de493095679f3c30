//! Reads JavaScript and TypeScript functions, methods and lambdas: their signatures and their bodies.
//!
//! Invariant: reading a function leaves `this` and the scope of `var` as it found them.

use std::mem;

use super::jsdoc::Tag;
use super::shapes::is_function;
use super::{Reader, This};
use crate::base::kinds::{Kind, ParamKind};
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN};
use crate::semantics::lang::{Walk, starts_upper};

/// A parameter's name can be a whole pattern, which is cut to this length for the card.
const MAX_PARAMETER_CHARS: usize = 200;

/// What the parameters and type parameters that are being read belong to.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// They belong to the open symbol, and are recorded in its signature.
    Symbol,
    /// They belong to a lambda. If that is an argument, its parameters get their types from the `call` up to it.
    Lambda { call: Option<ExprId> },
}

/// The values that a function takes and gives.
struct Signature {
    params: Vec<ExprId>,
    returns: ExprId,
}

/// The parts of `pattern: annotation = default`, which the two languages' grammars name differently.
struct Parameter<'t> {
    node: Node<'t>,
    pattern: Node<'t>,
    annotation: Option<Node<'t>>,
    default: Option<Node<'t>>,
}

impl<'t> Parameter<'t> {
    fn new(node: Node<'t>) -> Self {
        Self {
            node,
            pattern: node.field("pattern").or(node.field("left")).unwrap_or(node),
            annotation: node.field("type").and_then(Node::first),
            default: node.field("value").or(node.field("right")),
        }
    }

    fn kind(&self) -> ParamKind {
        if self.pattern.kind() == "rest_pattern" {
            ParamKind::Variadic
        } else if self.node.kind() == "optional_parameter" {
            ParamKind::Optional
        } else {
            ParamKind::Positional
        }
    }

    /// Whether the parameter also declares a field, as in `constructor(private store: Store)`.
    fn is_field(&self) -> bool {
        self.node.child("accessibility_modifier").is_some() || self.node.has_token("readonly")
    }
}

impl Reader<'_> {
    /// Reads a `function` statement. One without a body is the signature of an overload.
    pub fn function_declaration(&mut self, node: Node) {
        let form = if node.field("body").is_some() { Form::Plain } else { Form::Overload };
        let declaration = self.declare(Declaration::new(Kind::Function, node), Space::TERM);
        let this = self.this_in_named_function(declaration.name);
        self.function_symbol(Declaration { form, ..declaration }, node, this);
    }

    /// Reads a function that is a symbol. `function` is the node that holds its parameters and body.
    pub fn function_symbol(&mut self, declaration: Declaration, function: Node, this: This) {
        let outer = declaration.outer;
        let open = self.out.open(declaration);
        self.decorators(outer);
        let signature = self.signature_and_body(function, this, Context::Symbol);
        self.out.yields(signature.returns, function.field("return_type").and_then(Node::first));
        self.out.close(open);
    }

    /// Reads a function or function type that is not a symbol. If it is an argument, `call` is the call up to it.
    pub fn lambda(&mut self, function: Node, call: Option<ExprId>) -> ExprId {
        let outer = self.out.enter();
        // The name of a function expression hides any other of that name inside it.
        if is_function(function)
            && let Some(name) = function.field("name")
        {
            self.out.bind(name.text(), Space::TERM, UNKNOWN);
        }
        let signature = self.signature_and_body(function, self.this_in_lambda(function), Context::Lambda { call });
        self.out.leave(outer);
        self.out.function(signature.params, signature.returns)
    }

    /// An arrow function keeps the `this` around it. Any other function gets its own from its caller.
    pub fn this_in_lambda(&self, function: Node) -> This {
        if function.kind() == "arrow_function" { self.this } else { This::UNKNOWN }
    }

    /// What `this` is in the symbol that is about to be opened. By convention, a function whose name starts with a
    /// capital is a constructor.
    pub fn this_in_named_function(&mut self, name: &str) -> This {
        if !starts_upper(name) {
            return This::UNKNOWN;
        }
        let constructor = self.out.next_symbol();
        This { value: self.out.receiver(constructor), class: Some(constructor) }
    }

    /// Reads a function into the current scope, with `this` in force.
    fn signature_and_body(&mut self, function: Node, this: This, context: Context) -> Signature {
        let outer_this = mem::replace(&mut self.this, this);
        let outer_function_scope = mem::replace(&mut self.function_scope, self.out.scope());

        self.type_parameters(function, context);
        let params = self.parameters(function, context);
        let annotation = function.field("return_type").or(function.field("type"));
        let declared = annotation.map(|annotation| self.annotation(annotation));
        let inferred = self.function_body(function);
        self.function_scope = outer_function_scope;

        let documented = self.documented(function, Tag::Return);
        let returns = declared.unwrap_or_else(|| self.out.first(&[documented, inferred]));
        self.this = outer_this;
        Signature { params, returns }
    }

    /// Reads a function's body, and returns the result that its code shows it to have.
    fn function_body(&mut self, function: Node) -> ExprId {
        self.out.begin_returns();
        match function.field("body") {
            Some(block) if block.kind() == "statement_block" => {
                self.visit_children(block);
            }
            Some(expression) => {
                let value = self.kept_value(expression);
                self.out.returned(value);
            }
            None => {}
        }
        let returned = self.out.end_returns();
        if function.has_token("async") { self.out.library("Promise", vec![returned]) } else { returned }
    }

    /// Reads and binds a function's parameters, and returns the value that each takes.
    fn parameters(&mut self, function: Node, context: Context) -> Vec<ExprId> {
        let without_brackets = function.field("parameter");
        let mut values = Vec::new();
        for node in without_brackets.into_iter().chain(children(function.field("parameters"))) {
            let param = Parameter::new(node);
            let value = self.parameter_value(function, &param, values.len(), context);
            if param.pattern.kind() == "this" {
                // TypeScript's `this: T` gives the type of the receiver, and takes no argument.
                self.this.value = value;
            } else {
                values.push(self.bind_parameter(&param, value, context));
            }
        }
        values
    }

    /// A parameter's type comes from its annotation, or else a doc comment, the surrounding call or its default.
    fn parameter_value(&mut self, function: Node, param: &Parameter, position: usize, context: Context) -> ExprId {
        let name = param.node.first().unwrap_or(param.node).text();
        let documented = self.documented(function, Tag::Param(name));
        self.decorators(param.node);
        let default = self.visit_optional(param.default);
        if let Some(annotation) = param.annotation {
            return self.annotation(annotation);
        }
        if documented != UNKNOWN {
            return documented;
        }
        match context {
            Context::Lambda { call } if call.is_some() => self.out.callback_param(call, position),
            _ => default,
        }
    }

    /// Binds and records a parameter that holds `value`. Returns the value of one argument, which for `...rest` is an
    /// item of `value`.
    fn bind_parameter(&mut self, param: &Parameter, value: ExprId, context: Context) -> ExprId {
        let kind = param.kind();
        let is_rest = kind == ParamKind::Variadic;
        let names = if is_rest { param.pattern.first().unwrap_or(param.pattern) } else { param.pattern };
        self.bind_pattern(names, value, self.out.scope());
        let argument = if is_rest { self.out.implicit_call(value, "at") } else { value };

        if context == Context::Symbol {
            let name = text::clip(param.pattern.text().trim_start_matches('.').to_owned(), MAX_PARAMETER_CHARS);
            self.out.param(&name, kind, param.annotation.map(fragment), param.default, argument);
        }
        if let Some(class) = self.this.class
            && param.is_field()
        {
            self.out.add_member(class, param.pattern.text(), Space::TERM, value, Reach::Both);
        }
        argument
    }

    /// Binds the `<T extends Bound = Default>` of a function, class or type. A default stands in for a missing bound.
    pub fn type_parameters(&mut self, node: Node, context: Context) {
        for param in children(node.field("type_parameters")) {
            let constraint = self.optional_annotation(param.field("constraint"));
            let default = self.optional_annotation(param.field("value"));
            let bound = self.out.first(&[constraint, default]);
            let in_signature = if context == Context::Symbol { Some(param) } else { None };
            self.out.type_param(param.text_of("name"), bound, in_signature);
        }
    }
}
