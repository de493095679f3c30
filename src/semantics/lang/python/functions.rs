//! Reads Python's functions and methods.
//!
//! Invariant: a method's receiver is bound in its body but left out of its signature, so that the parameters line up
//! with the arguments of a call.

use std::mem;

use super::definitions::{declaration, decorators, has_decorator};
use super::fixtures::is_injected;
use super::{Reader, Receiver, last_name};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, SymbolIndex, UNKNOWN, special};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::Walk;

/// A `def` statement.
#[derive(Clone, Copy)]
struct Function<'t> {
    node: Node<'t>,
    /// This is `node` with its decorators.
    outer: Node<'t>,
    name: &'t str,
    /// The class that the function is a method of.
    class: Option<SymbolIndex>,
}

/// A parameter as the function's body sees it.
struct Parameter<'t> {
    name: &'t str,
    value: ExprId,
}

impl Function<'_> {
    fn kind(self) -> Kind {
        match (self.class, self.name) {
            (Some(_), "__init__") => Kind::Constructor,
            (Some(_), _) => Kind::Method,
            (None, _) => Kind::Function,
        }
    }

    fn form(self) -> Form {
        if has_decorator(self.outer, &["overload"]) {
            Form::Overload
        } else if self.is_setter_or_deleter() || self.is_getter() {
            Form::Property
        } else if has_decorator(self.outer, &["staticmethod", "classmethod"]) || self.name == "__new__" {
            Form::Static
        } else {
            Form::Plain
        }
    }

    /// Recognises `@property` and its relatives, such as `@cached_property`.
    fn is_getter(self) -> bool {
        decorators(self.outer).any(|decorator| last_name(decorator).ends_with("property"))
    }

    fn is_setter_or_deleter(self) -> bool {
        has_decorator(self.outer, &["setter", "deleter"])
    }

    /// Whether the receiver is the class itself rather than an instance.
    fn receives_class(self) -> bool {
        has_decorator(self.outer, &["classmethod"]) || matches!(self.name, "__new__" | "__init_subclass__")
    }
}

impl Reader<'_> {
    /// Reads the `def` at `node`. `outer` is that node with its decorators.
    pub fn function(&mut self, node: Node, outer: Node) {
        let function = Function { node, outer, name: node.text_of("name"), class: self.class_of_body() };
        self.bind_function_name(function);
        let around = self.out.scope();
        let open = self.out.open(Declaration { form: function.form(), ..declaration(function.kind(), node, outer) });
        let inside = self.out.scope();

        self.begin_header(node, outer, around);
        let receiver_value = self.receiver_value(function);
        let params = self.parameters(function, receiver_value);
        let declared = node.field("return_type").map(|annotation| self.annotation(annotation));
        self.out.leave(inside);

        for param in &params {
            self.out.bind(param.name, Space::ANY, param.value);
            self.declared_types.insert(self.variable_here(param.name), param.value);
        }
        let receiver = match (function.class, params.first()) {
            (Some(class), Some(first)) if receiver_value.is_some() => {
                Some(Receiver { class, name: first.name.to_owned() })
            }
            (Some(_), _) => None,
            // A function inside a method still sees that method's receiver.
            (None, _) => self.receiver.clone(),
        };
        let outer_result = mem::replace(&mut self.declared_result, declared.unwrap_or(UNKNOWN));
        let inferred = self.function_body(node, receiver);
        self.declared_result = outer_result;
        reading::function(self, node);

        let returns = self.decorated_result(outer, declared.unwrap_or(inferred));
        self.out.yields(returns, node.field("return_type"));
        self.out.close(open);
    }

    /// Binds the symbol that is about to be opened. `__init__` and `__call__` also get the linker's special names.
    fn bind_function_name(&mut self, function: Function) {
        // Reading a property runs its getter alone, so the other accessors are bound without a name.
        let bound_as = if function.is_setter_or_deleter() { "" } else { function.name };
        let value = self.out.define_symbol(bound_as, Space::ANY, self.out.next_symbol(), Reach::Both);

        let Some(class) = function.class else { return };
        let special_name = match function.name {
            "__init__" => special::CONSTRUCTOR,
            "__call__" => special::CALL,
            _ => return,
        };
        self.out.add_member(class, special_name, Space::CALL, value, Reach::Both);
    }

    /// The value of `self` or `cls`. `None` for a plain function or a static method.
    fn receiver_value(&mut self, function: Function) -> Option<ExprId> {
        let class = function.class?;
        if has_decorator(function.outer, &["staticmethod"]) {
            return None;
        }
        let instance = self.out.receiver(class);
        Some(if function.receives_class() { self.out.type_of(instance) } else { instance })
    }

    /// Records the signature, and returns the parameters for the caller to bind in the body.
    fn parameters<'t>(&mut self, function: Function<'t>, mut receiver: Option<ExprId>) -> Vec<Parameter<'t>> {
        let mut params = Vec::new();
        // This is the kind of a parameter without stars. It changes after a `*` or `*args`.
        let mut plain_kind = ParamKind::Positional;
        for param in children(function.node.field("parameters")) {
            let pattern = match param.kind() {
                "positional_separator" => continue,
                "keyword_separator" => {
                    plain_kind = ParamKind::KeywordOnly;
                    continue;
                }
                "typed_parameter" | "default_parameter" | "typed_default_parameter" => param.first().unwrap_or(param),
                _ => param,
            };
            let kind = match pattern.kind() {
                "list_splat_pattern" => {
                    plain_kind = ParamKind::KeywordOnly;
                    ParamKind::Variadic
                }
                "dictionary_splat_pattern" => ParamKind::KeywordVariadic,
                _ => plain_kind,
            };
            // Only the first parameter can be the receiver.
            params.push(self.parameter(function, param, pattern, kind, receiver.take()));
        }
        params
    }

    /// Reads one parameter. `pattern` is its name with any stars, and `receiver` is its value if it may be `self`.
    fn parameter<'t>(
        &mut self,
        function: Function,
        param: Node,
        pattern: Node<'t>,
        kind: ParamKind,
        receiver: Option<ExprId>,
    ) -> Parameter<'t> {
        let name = pattern.text().trim_start_matches(['*', ' ']);
        let annotation = param.field("type");
        let default = param.field("value");
        let declared = annotation.map_or(UNKNOWN, |annotation| self.annotation(annotation));
        self.visit_optional(default);
        if kind == ParamKind::Positional
            && let Some(value) = receiver
        {
            return Parameter { name, value };
        }

        let passed = match kind {
            ParamKind::Variadic => self.out.library("list", vec![declared]),
            ParamKind::KeywordVariadic => self.out.library("dict", vec![UNKNOWN, declared]),
            _ => declared,
        };
        let is_fixture = kind == ParamKind::Positional && default.is_none() && is_injected(function.outer, name);
        let injected = if is_fixture { self.fixture(name, pattern, function.name) } else { UNKNOWN };
        let annotated = reading::Annotated { node: param, name, written: annotation, declared, seen: UNKNOWN };
        let supplied = reading::annotated(self, &annotated).unwrap_or(UNKNOWN);
        let value = self.out.first(&[passed, injected, supplied]);
        self.out.param(name, kind, annotation.map(fragment), default, declared);
        Parameter { name, value }
    }

    /// Reads the body with `receiver` in force, and returns the union of what it returns.
    fn function_body(&mut self, node: Node, receiver: Option<Receiver>) -> ExprId {
        let outer_receiver = mem::replace(&mut self.receiver, receiver);
        self.out.begin_returns();
        self.visit_field(node, "body");
        self.receiver = outer_receiver;
        self.out.end_returns()
    }

    /// What users of the function get, given what its body `returns`. A fixture hands over the value that it yields,
    /// and a context manager does so when it is entered.
    fn decorated_result(&mut self, outer: Node, returns: ExprId) -> ExprId {
        if has_decorator(outer, &["fixture"]) {
            let yielded = self.out.implicit_call(returns, "__next__");
            self.out.first(&[yielded, returns])
        } else if has_decorator(outer, &["contextmanager", "asynccontextmanager"]) {
            let yielded = self.out.implicit_call(returns, "__next__");
            self.out.library("ContextManager", vec![yielded])
        } else {
            returns
        }
    }
}
