//! Reads C++'s functions, its methods inside and outside their classes, and the macros that test
//! frameworks write in their place.
//!
//! Invariant: a prototype is no symbol, unless it is of a pure virtual method. A call therefore
//! leads to the definition, wherever that is written.

use std::mem;

use super::names::{bound_name, says_const, segments, without_arguments};
use super::namespaces::Defined;
use super::{Reader, declared_name};
use crate::base::kinds::{Kind, ParamKind};
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, ScopeId, children};
use crate::semantics::facts::{ExprId, Form, Operator, Reach, Space, TOP_LEVEL, UNKNOWN, special};
use crate::semantics::lang::c::{function_layer, type_text};
use crate::semantics::lang::{Walk, is_shouted, without_spaces};

/// The parameters in a declarator's function layer. A final `...` counts as one, and `(void)` has none.
fn parameters(function: Node) -> impl Iterator<Item = Node> {
    let tokens = function.field("parameters").into_iter().flat_map(Node::tokens);
    tokens.filter(|&token| is_parameter(token))
}

fn is_parameter(token: Node) -> bool {
    match token.text() {
        "..." => true,
        "void" => false,
        _ => token.kind().ends_with("declaration"),
    }
}

fn parameter_name(param: Node) -> Option<Node> {
    declared_name(param).filter(|name| name.kind() == "identifier")
}

/// The part of a key that tells overloads apart, such as `(Entry&,int)`.
fn overload_suffix(function: Node) -> String {
    let types: Vec<String> = parameters(function).map(erased).collect();
    format!("({})", types.join(","))
}

/// A parameter's type as it tells overloads apart: `Entry&` for `const cache::Entry<K> &entry`.
fn erased(param: Node) -> String {
    let last_segment = param.field("type").and_then(|annotation| segments(annotation).pop());
    let type_name = last_segment.map_or(param, without_arguments);
    let marks = param.text_of("declarator").chars().filter(|mark| matches!(mark, '*' | '&'));
    let mut erased = without_spaces(type_name.text());
    erased.extend(marks);
    erased
}

/// The name on a function's card. The node of a conversion operator also holds its `()`, which is cut off.
fn shown_name(name: Node) -> String {
    match name.text().split_once("()") {
        Some((operator, _)) if name.kind() == "operator_cast" => text::collapse(operator),
        _ => text::collapse(name.text()),
    }
}

impl Reader<'_> {
    pub fn function_definition(&mut self, node: Node) {
        if node.child("delete_method_clause").is_some() {
            return;
        }
        let in_block = self.out.namespace().is_none();
        if !in_block
            && let Some(function) = node.field("declarator").and_then(function_layer)
            && let Some(name) = declared_name(node)
        {
            self.function(node, function, name);
        } else {
            // The grammar also takes a macro that is followed by a block for a definition.
            self.scoped(|reader| reader.visit_field(node, "body"));
        }
    }

    /// Reads a function that is only declared. A method's signature is bound, so that its calls have a type and its
    /// defaults are known.
    pub fn prototype(&mut self, node: Node, function: Node, name: Node) {
        let is_pure_virtual = node.text_of("default_value") == "0";
        if is_pure_virtual {
            self.function(node, function, name);
            return;
        }
        let signature = self.scoped(|reader| {
            reader.bind_template_parameters(node);
            let params = parameters(function).map(|param| reader.prototype_parameter(param)).collect();
            let returns = reader.result_type(node, function, name, None);
            reader.out.function(params, returns)
        });
        if self.out.in_module() {
            return;
        }
        if node.field("type").is_some() {
            self.out.bind(bound_name(name.text()), Space::CALL, signature);
        } else if self.function_kind(node, name.text()) == Kind::Constructor {
            self.out.bind(special::CONSTRUCTOR, Space::CALL, signature);
        }
    }

    fn prototype_parameter(&mut self, param: Node) -> ExprId {
        let value = self.bind_parameter(param);
        if param.field("default_value").is_some() { self.unary(Operator::Defaulted, value) } else { value }
    }

    /// `function` is the declarator's layer with the parameters.
    fn function(&mut self, node: Node, function: Node, qualified_name: Node) {
        let path = segments(qualified_name);
        let Some((&name, qualifiers)) = path.split_last() else { return };
        let is_macro =
            node.field("type").is_none() && qualifiers.is_empty() && self.out.in_module() && is_shouted(name.text());
        if is_macro {
            self.macro_block(node, function, name);
            return;
        }
        let owner = self.open_owner(qualifiers, node, Defined::Function);
        self.function_symbol(node, function, without_arguments(name), owner.as_ref().map(|owner| owner.before_name));
        if let Some(owner) = owner {
            self.out.close(owner.open);
        }
    }

    fn function_symbol(&mut self, node: Node, function: Node, name: Node, before_name: Option<ScopeId>) {
        let kind = self.function_kind(node, name.text());
        let shown_name = shown_name(name);
        let bound_as = match kind {
            Kind::Constructor => special::CONSTRUCTOR,
            _ if name.kind() == "operator_cast" => special::IMPLICIT_CONVERSION,
            _ => bound_name(&shown_name),
        };
        self.out.define_symbol(bound_as, Space::TERM, self.out.next_symbol(), Reach::Both);

        let class = if kind == Kind::Function { TOP_LEVEL } else { self.out.current() };
        let outer_class = mem::replace(&mut self.class, class);
        let was_read_only = mem::replace(&mut self.is_read_only, says_const(function));
        let form = if self.is_read_only { Form::ReadOnly } else { Form::Plain };
        let suffix = overload_suffix(function);
        let open = self.out.open(Declaration { name: &shown_name, suffix, form, ..self.declaration(kind, node, name) });
        self.declare_template_parameters(node);
        for param in parameters(function) {
            self.declare_parameter(param);
        }
        let declared = self.result_type(node, function, name, before_name);
        if self.is_read_only {
            // This has the linker look names up from the method, whose form makes the members constant.
            self.out.receives(UNKNOWN);
        }
        self.body(node, function, declared);
        self.class = outer_class;
        self.is_read_only = was_read_only;
        self.out.close(open);
    }

    fn function_kind(&mut self, node: Node, name: &str) -> Kind {
        let is_member = self.out.namespace().is_some_and(|owner| self.out.symbol(owner).kind.is_class_like());
        if !is_member {
            return Kind::Function;
        }
        // Destructors and conversion operators are the only other members that write no type.
        let is_constructor = node.field("type").is_none() && !name.starts_with('~') && !name.starts_with("operator");
        if is_constructor { Kind::Constructor } else { Kind::Method }
    }

    /// Reads the return type. One that stands before a qualified name is read in the scope `before_name`.
    fn result_type(&mut self, node: Node, function: Node, name: Node, before_name: Option<ScopeId>) -> ExprId {
        if name.kind() == "operator_cast" {
            return self.whole_type(name);
        }
        if let Some(trailing_type) = function.child("trailing_return_type") {
            return self.annotation(trailing_type);
        }
        let inside = self.out.scope();
        self.out.leave(before_name.unwrap_or(inside));
        let declared = self.whole_type(node);
        self.out.leave(inside);
        declared
    }

    /// A function that says only `auto` yields what it returns, and any other what it has `declared`.
    fn body(&mut self, node: Node, function: Node, declared: ExprId) {
        let outer_returns = mem::replace(&mut self.returns, declared);
        self.out.begin_returns();
        self.visit_optional(node.child("field_initializer_list"));
        self.visit_optional(node.field("body").or(node.child("try_statement")));
        let inferred = self.out.end_returns();
        self.returns = outer_returns;

        let trailing_type = function.child("trailing_return_type").and_then(Node::first);
        let is_inferred = node.text_of("type") == "auto" && trailing_type.is_none();
        self.out.yields(if is_inferred { inferred } else { declared }, trailing_type.or(node.field("type")));
    }

    /// Binds a parameter, and adds it to the open symbol's signature.
    fn declare_parameter(&mut self, param: Node) {
        let mut value = self.bind_parameter(param);
        if param.text_of("declarator").starts_with("&&") {
            value = self.unary(Operator::Temporary, value);
        }
        let name = parameter_name(param);
        let is_variadic = param.text() == "..." || param.kind().starts_with("variadic");
        let kind = if is_variadic { ParamKind::Variadic } else { ParamKind::Positional };
        let annotation = Some(type_text(param, name));
        self.out.param(name.map_or("", Node::text), kind, annotation, param.field("default_value"), value);
    }

    /// Binds a parameter, and gives its value.
    pub fn bind_parameter(&mut self, param: Node) -> ExprId {
        let value = self.whole_type(param);
        self.visit_field(param, "default_value");
        if let Some(name) = parameter_name(param) {
            self.out.bind(name.text(), Space::TERM, value);
        }
        value
    }

    /// Reads `TEST(Suite, Name) { … }` as `Suite.Name`. The suite may be a class that the test inherits from.
    fn macro_block(&mut self, node: Node, function: Node, macro_name: Node) {
        let arguments: Vec<Node> = children(function.field("parameters")).collect();
        let title = arguments.last().copied().unwrap_or(macro_name);
        let suite = if arguments.len() > 1 { arguments[0].text() } else { "" };
        let kind = if macro_name.text().contains("TEST") { Kind::Test } else { Kind::Function };
        let open = self.out.open(Declaration { owner: suite, ..self.declaration(kind, node, title) });
        if kind == Kind::Test {
            let fixture_class = self.out.lookup(suite, Space::TYPE);
            let fixture = self.out.instance(fixture_class);
            self.out.receives(fixture);
        }
        // The bare names that a test assigns may be fields of its fixture.
        let outer_class = mem::replace(&mut self.class, open.id);
        self.visit_field(node, "body");
        self.class = outer_class;
        self.out.close(open);
    }
}
