//! Reads calls and `new`, and the arrays and strings that PHP takes for the names of what to call.
//!
//! Invariant: a string counts as a name only where its place or its shape says so.

use super::Reader;
use super::names::is_name;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Shape, Space, UNKNOWN, special};
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::php::syntax::plain_string;
use crate::semantics::frameworks::reading::{self, ReadCall};
use crate::semantics::lang::{Walk, starts_upper};

/// The functions and classes, of PHP and of WordPress, that look a function or a member up by a string.
const TAKE_NAMES: &str = "add_action add_filter add_shortcode array_all array_any array_column array_filter array_find \
    array_map array_reduce array_walk array_walk_recursive call_user_func call_user_func_array constant defined \
    forward_static_call fromCallable function_exists getMethod getProperty hasMethod hasProperty is_callable \
    method_exists ob_start preg_replace_callback property_exists ReflectionFunction ReflectionMethod \
    ReflectionProperty register_shutdown_function set_error_handler set_exception_handler spl_autoload_register \
    uasort uksort usort";
/// The methods and functions of containers and test libraries that give an instance of the class that they are passed.
const FACTORIES: &str = "createConfiguredMock createMock createPartialMock createStub get getMockForAbstractClass \
    make makeWith mock resolve spy";

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// The `Cart` of `Cart::class`.
fn class_in(node: Node) -> Option<Node> {
    let is_class = node.kind() == "class_constant_access_expression" && node.text().ends_with("::class");
    node.first().filter(|class| is_class && is_name(*class))
}

/// The expression of the argument at `position`.
fn argument_at(call: Node, position: usize) -> Option<Node> {
    children(call.child("arguments")).nth(position)?.children().last()
}

impl Reader<'_> {
    /// Reads `$cart->total()`, `$cart?->total()` or `Cart::make()`.
    pub fn method_call(&mut self, node: Node) -> ExprId {
        let mut base = self.visit_optional(node.first());
        // These call an instance method on `$this`, and so pass it no receiver.
        if node.first().is_some_and(|scope| scope.kind() == "relative_scope") {
            base = self.out.instance(base);
        }
        let name = node.field("name").unwrap_or(node);
        let callee = match (name.kind(), name.text()) {
            (_, "__construct") => self.out.member(base, special::CONSTRUCTOR, Space::CALL),
            ("name", method) => self.out.member(base, method, Space::CALL),
            _ => {
                self.visit_field(node, "name");
                UNKNOWN
            }
        };
        if name.text() == "__construct" {
            let class = self.out.type_of(base);
            self.labels_of_properties(class, node);
        }
        self.call(callee, base, node, name)
    }

    /// Reads `total()` or `$total()`.
    pub fn function_call(&mut self, node: Node) -> ExprId {
        let Some(target) = node.first() else { return UNKNOWN };
        let callee = if is_name(target) { self.named(target.text(), Space::CALL) } else { self.visit(target) };
        self.call(callee, UNKNOWN, node, target)
    }

    /// Reads `new Cart()` or the attribute `#[Route()]`.
    pub fn construction(&mut self, node: Node) -> ExprId {
        let Some(target) = node.first() else { return UNKNOWN };
        if target.kind() == "anonymous_class" {
            self.visit_optional(target.child("arguments"));
            return self.class(target);
        }
        // `new static` makes this class, unless it is called on a subclass.
        let is_static = target.text() == "static";
        let written = if is_static { "self" } else { target.text() };
        let class = if is_name(target) { self.named(written, Space::TYPE) } else { self.visit(target) };
        self.labels_of_properties(class, node);
        let instance = self.call(class, UNKNOWN, node, target);
        if is_name(target) && !is_static {
            self.out.demand_shape(Shape::Makes { call: instance }, node);
        }
        if is_static { self.out.receiver(self.class.id) } else { instance }
    }

    /// Records each named argument of a constructor as a use of the promoted property that it may set.
    fn labels_of_properties(&mut self, class: ExprId, call: Node) {
        for label in children(call.child("arguments")).filter_map(|argument| argument.field("name")) {
            self.out.refer_label(class, label);
        }
    }

    /// Reads the arguments in `node`, and records the call on the line of `name`.
    fn call(&mut self, callee: ExprId, receiver: ExprId, node: Node, name: Node) -> ExprId {
        let called = name.text().rsplit('\\').next().unwrap_or_default();
        let mut values = Vec::new();
        for argument in children(node.child("arguments")) {
            // `strlen(...)` makes a closure, and calls nothing.
            if argument.kind() == "variadic_placeholder" {
                return self.out.refer(EdgeKind::Reference, callee, name);
            }
            if let Some(text) = argument.children().last().and_then(plain_string)
                && is_identifier(text)
                && is_among(TAKE_NAMES, called)
            {
                self.out.mention(text, argument);
            }
            values.push(self.argument(argument, callee, &values));
        }
        let first_value = values.first().copied().unwrap_or(UNKNOWN);
        let result = self.out.refer_call(callee, values.clone(), name);
        let arguments: Vec<Node> = children(node.child("arguments")).collect();
        let read = ReadCall { node, name: called, receiver, arguments: &arguments, values: &values };
        if let Some(known) = reading::call(self, &read) {
            return known;
        }

        if let Some(from_array) = self.result_from_array(node, called, first_value) {
            return self.out.first(&[from_array, result]);
        }
        let first = argument_at(node, 0);
        if matches!(called, "assert" | "assertTrue") {
            self.assume(first, true);
        } else if let Some(class) = first.and_then(class_in) {
            if called == "assertInstanceOf"
                && let Some(subject) = argument_at(node, 1)
            {
                self.narrow(subject, &[class]);
            } else if is_among(FACTORIES, called) {
                let made = self.out.instance(first_value);
                return self.out.first(&[result, made]);
            }
        }
        result
    }

    fn argument(&mut self, argument: Node, callee: ExprId, earlier: &[ExprId]) -> ExprId {
        let value = match argument.children().last() {
            Some(closure) if matches!(closure.kind(), "anonymous_function" | "arrow_function") => {
                let call = if argument.field("name").is_none() { self.out.partial_call(callee, earlier) } else { None };
                self.passed_closure(closure, call)
            }
            other => self.visit_optional(other),
        };
        if argument.text().starts_with("...") {
            return self.out.add(Expr::Spread);
        }
        match argument.field("name") {
            Some(label) => self.out.labelled(&format!("${}", label.text()), value),
            None => value,
        }
    }

    /// Reads an array. One like `[$cart, 'total']` or `[Cart::class, 'make']` refers to that method.
    pub fn array(&mut self, node: Node) -> ExprId {
        let mut elements = node.children().map(|element| if element.has_token("=>") { None } else { element.first() });
        if let (Some(Some(holder)), Some(Some(name)), None) = (elements.next(), elements.next(), elements.next())
            && let Some(method) = plain_string(name).filter(|text| is_identifier(text))
        {
            let holder = match plain_string(holder) {
                Some(class) if starts_upper(class) => self.class_in_string(class),
                Some(_) => return UNKNOWN,
                None if holder.text() == "__CLASS__" => self.named("self", Space::TYPE),
                None if matches!(holder.kind(), "integer" | "float" | "boolean" | "null") => return UNKNOWN,
                None => self.visit(holder),
            };
            let method = self.out.member(holder, method, Space::CALL);
            self.out.refer(EdgeKind::Reference, method, name);
            return UNKNOWN;
        }
        self.visit_children(node)
    }

    /// Reads a string. It names a method if it is like `Cart::make` or `CartController@show`, and a class if it is like
    /// `App\Cart`.
    pub fn string(&mut self, node: Node) -> ExprId {
        let Some(text) = plain_string(node) else { return self.visit_children(node) };
        let (class, method) = text.split_once("::").or(text.split_once('@')).unwrap_or((text, ""));
        let class = class.trim_start_matches('\\');
        if !starts_upper(class) || !class.split('\\').all(|part| part.is_empty() || is_identifier(part)) {
            return UNKNOWN;
        }
        if class.contains('\\') {
            let class = self.class_in_string(class);
            self.out.refer(EdgeKind::Reference, class, node);
        }
        // A framework may put a namespace of its own before the class, so that says too little for an edge.
        if is_identifier(method) {
            self.out.mention(method, node);
            self.out.mention(class, node);
        }
        UNKNOWN
    }

    /// A name in a string is always absolute.
    fn class_in_string(&mut self, text: &str) -> ExprId {
        let parts: Vec<&str> = text.split('\\').filter(|part| !part.is_empty()).collect();
        self.absolute(&parts.join("."), Space::TYPE)
    }
}
