//! Reads JavaScript and TypeScript functions, methods and lambdas: their signatures and their bodies.
//!
//! Invariant: reading a function leaves `this` and the scope of `var` as it found them.

use std::mem;

use super::jsdoc::Tag;
use super::literals::Wanted;
use super::shapes::{is_function, last_name, wrapping_call};
use super::{Reader, This};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Form, Space, UNKNOWN};
use crate::semantics::frameworks::script::react;
use crate::semantics::lang::{Walk, starts_upper};

/// What the parameters and type parameters that are being read belong to.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// They belong to the open symbol, and are recorded in its signature.
    Symbol,
    /// They belong to a lambda or a function type.
    Lambda,
}

/// What the code around a function says of the types that the function itself leaves out.
#[derive(Clone, Copy)]
pub struct Surroundings {
    /// The call up to the function, if it is an argument.
    pub call: Option<ExprId>,
    /// The type that the function should have.
    pub function: ExprId,
    /// The type that it should return.
    pub result: ExprId,
}

impl Surroundings {
    pub const NONE: Self = Self { call: None, function: UNKNOWN, result: UNKNOWN };
}

/// The values that a function takes and gives.
struct Signature {
    params: Vec<ExprId>,
    returns: ExprId,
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
        self.typed_function_symbol(declaration, function, this, UNKNOWN);
    }

    /// Like [`Self::function_symbol`], for a function that should have the type `expected`.
    pub fn typed_function_symbol(&mut self, declaration: Declaration, function: Node, this: This, expected: ExprId) {
        self.read_function_symbol(declaration, function, this, |_| expected);
    }

    /// Like [`Self::function_symbol`], for a function whose type is written outside it, as a constant's is.
    pub fn annotated_function_symbol(&mut self, declaration: Declaration, function: Node, this: This, written: Node) {
        if written.descendants().all(|part| part.kind() != "object_type") {
            let expected = self.naming_fields(false, |reader| reader.annotation(written));
            return self.typed_function_symbol(declaration, function, this, expected);
        }
        // The name is already bound to the next symbol, so a type literal must not be opened before the function.
        self.read_function_symbol(declaration, function, this, |reader| {
            let is_props = reader.is_component(function);
            reader.naming_fields(is_props, |reader| reader.annotation(written))
        });
    }

    fn read_function_symbol(
        &mut self,
        declaration: Declaration,
        function: Node,
        this: This,
        read_expected: impl FnOnce(&mut Self) -> ExprId,
    ) {
        let outer = declaration.outer;
        let open = self.out.open(declaration);
        self.decorators(outer);
        let expected = read_expected(self);
        let around = self.surroundings(expected);
        let signature = self.signature_and_body(function, this, Context::Symbol, around);
        self.out.yields(signature.returns, function.field("return_type").and_then(Node::first));
        self.out.close(open);
        if let Some(call) = wrapping_call(function) {
            self.rest_of_wrapping_call(call);
        }
    }

    /// Reads all of `useCallback(function, dependencies)` but the function.
    fn rest_of_wrapping_call(&mut self, call: Node) {
        if let Some(wrapper) = call.field("function") {
            let callee = self.path(wrapper);
            self.out.refer(EdgeKind::Call, callee, last_name(wrapper));
        }
        for argument in children(call.field("arguments")).skip(1) {
            self.visit(argument);
        }
    }

    /// Whether `function` is the component that the open symbol names, by itself or inside `memo(…)` or the like.
    /// The props that it declares in place are then fields of that symbol.
    pub fn is_component(&mut self, function: Node) -> bool {
        let definition = self.out.definition();
        if !starts_upper(&definition.name) {
            return false;
        }
        let kind = definition.kind;
        let Some(parent) = function.parent() else { return false };
        match kind {
            Kind::Function => function.kind() == "function_declaration" || parent.kind() == "variable_declarator",
            Kind::Constant => parent.parent().and_then(|call| react::wrapped_component(self, call)) == Some(function),
            _ => false,
        }
    }

    /// The surroundings of a function that should have the type `expected`.
    pub fn surroundings(&mut self, expected: ExprId) -> Surroundings {
        if expected == UNKNOWN {
            return Surroundings::NONE;
        }
        // With an unknown argument, the result of a function from outside is unknown too, and not foreign.
        Surroundings { call: None, function: expected, result: self.out.call(expected, vec![UNKNOWN]) }
    }

    /// Reads a function or function type that is not a symbol.
    pub fn lambda(&mut self, function: Node, around: Surroundings) -> ExprId {
        let outer = self.out.enter();
        // The name of a function expression hides any other of that name inside it.
        if is_function(function)
            && let Some(name) = function.field("name")
        {
            self.out.bind(name.text(), Space::TERM, UNKNOWN);
        }
        let signature = self.signature_and_body(function, self.this_in_lambda(function), Context::Lambda, around);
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
    fn signature_and_body(&mut self, function: Node, this: This, context: Context, around: Surroundings) -> Signature {
        let outer_this = mem::replace(&mut self.this, this);
        let outer_function_scope = mem::replace(&mut self.function_scope, self.out.scope());
        let was_in_named_type = mem::replace(&mut self.in_named_type, false);
        let kept_literals = mem::replace(&mut self.keeps_literals, false);

        self.type_parameters(function, context);
        let params = self.parameters(function, context, around);
        let annotation = function.field("return_type").or(function.field("type"));
        let declared = annotation.map(|annotation| self.annotation(annotation));
        let documented = self.documented(function, Tag::Return);

        let mut expected = declared.unwrap_or(if documented == UNKNOWN { around.result } else { documented });
        if function.has_token("async") {
            expected = self.awaited(expected);
        }
        let outer_expected = mem::replace(&mut self.expected_result, expected);
        let inferred = self.function_body(function);
        let returns = declared.unwrap_or_else(|| self.out.first(&[documented, inferred]));

        self.expected_result = outer_expected;
        self.keeps_literals = kept_literals;
        self.in_named_type = was_in_named_type;
        self.function_scope = outer_function_scope;
        self.this = outer_this;
        Signature { params, returns }
    }

    /// What `await` gives for `value`. For anything but a promise, that is the value itself.
    pub fn awaited(&mut self, value: ExprId) -> ExprId {
        let resolved = self.out.implicit_call(value, "_result");
        self.out.first(&[resolved, value])
    }

    /// Reads a function's body, and returns the result that its code shows it to have.
    fn function_body(&mut self, function: Node) -> ExprId {
        self.out.begin_returns();
        match function.field("body") {
            Some(block) if block.kind() == "statement_block" => {
                self.visit_children(block);
            }
            Some(expression) => {
                let value = self.visit_wanted(expression, Wanted::kept(self.expected_result));
                self.out.returned(value);
            }
            None => {}
        }
        let returned = self.out.end_returns();
        if !function.has_token("async") {
            return returned;
        }
        let resolved = self.awaited(returned);
        self.out.library("Promise", vec![resolved])
    }
}
