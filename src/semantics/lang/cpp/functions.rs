//! Reads C++'s functions, its methods inside and outside their classes, and the macros that test
//! frameworks write in their place.
//!
//! Invariant: a prototype is no symbol, unless it is of a pure virtual method. A call therefore
//! leads to the definition, wherever that is written.

use super::names::{segments, without_arguments};
use super::namespaces::Defined;
use super::{Reader, declared_name, operator};
use crate::base::kinds::{Kind, ParamKind};
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN, special};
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

/// The name that uses of a function look for. It differs from the written one only for some operators.
fn bound_name(name: &str) -> &str {
    match without_spaces(name).as_str() {
        "operator->" => operator::ARROW,
        "operator*" => operator::DEREF,
        "operator[]" => operator::ITEM,
        "operator()" => special::CALL,
        _ => name,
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
            self.function(node, function, name, None);
        } else {
            // The grammar also takes a macro that is followed by a block for a definition.
            self.scoped(|reader| reader.visit_field(node, "body"));
        }
    }

    /// Reads a function that is only declared. A method's signature is bound, so that its calls have a type.
    pub fn prototype(&mut self, node: Node, function: Node, name: Node, returns: ExprId) {
        let is_pure_virtual = node.text_of("default_value") == "0";
        if is_pure_virtual {
            self.function(node, function, name, Some(returns));
            return;
        }
        let params = parameters(function).map(|param| self.annotation_of(param)).collect();
        if !self.out.in_module() && node.field("type").is_some() {
            let signature = self.out.function(params, returns);
            self.out.bind(bound_name(name.text()), Space::CALL, signature);
        }
    }

    /// `function` is the declarator's layer with the parameters. `returns` is given if the caller has read the type.
    fn function(&mut self, node: Node, function: Node, qualified_name: Node, returns: Option<ExprId>) {
        let path = segments(qualified_name);
        let Some((&name, qualifiers)) = path.split_last() else { return };
        let is_macro =
            node.field("type").is_none() && qualifiers.is_empty() && self.out.in_module() && is_shouted(name.text());
        if is_macro {
            self.macro_block(node, function, name);
            return;
        }
        let owner = self.open_owner(qualifiers, node, Defined::Function);
        self.function_symbol(node, function, without_arguments(name), returns);
        if let Some(owner) = owner {
            self.out.close(owner);
        }
    }

    fn function_symbol(&mut self, node: Node, function: Node, name: Node, returns: Option<ExprId>) {
        let kind = self.function_kind(node, name.text());
        let shown_name = shown_name(name);
        let bound_as = if kind == Kind::Constructor { special::CONSTRUCTOR } else { bound_name(&shown_name) };
        self.out.define_symbol(bound_as, Space::TERM, self.out.next_symbol(), Reach::Both);

        let outer_class = std::mem::replace(&mut self.class, self.out.current());
        let suffix = overload_suffix(function);
        let open = self.out.open(Declaration { name: &shown_name, suffix, ..self.declaration(kind, node, name) });
        self.declare_template_parameters(node);
        for param in parameters(function) {
            self.declare_parameter(param);
        }
        self.result_and_body(node, function, returns);
        self.class = outer_class;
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

    /// Reads the return type and the body. A function that says only `auto` yields what it returns.
    fn result_and_body(&mut self, node: Node, function: Node, returns: Option<ExprId>) {
        let trailing_type = function.child("trailing_return_type").and_then(Node::first);
        let annotation = trailing_type.or(node.field("type"));
        let declared = match returns {
            Some(already_read) => already_read,
            None => annotation.map_or(UNKNOWN, |annotation| self.annotation(annotation)),
        };
        self.out.begin_returns();
        self.visit_optional(node.child("field_initializer_list"));
        self.visit_field(node, "body");
        let inferred = self.out.end_returns();
        let is_inferred = node.text_of("type") == "auto" && trailing_type.is_none();
        self.out.yields(if is_inferred { inferred } else { declared }, annotation);
    }

    /// Binds a parameter, and adds it to the open symbol's signature.
    fn declare_parameter(&mut self, param: Node) {
        let value = self.bind_parameter(param);
        let name = parameter_name(param);
        let is_variadic = param.text() == "..." || param.kind().starts_with("variadic");
        let kind = if is_variadic { ParamKind::Variadic } else { ParamKind::Positional };
        let annotation = Some(type_text(param, name));
        self.out.param(name.map_or("", Node::text), kind, annotation, param.field("default_value"), value);
    }

    /// Binds a parameter, and gives its value.
    pub fn bind_parameter(&mut self, param: Node) -> ExprId {
        let value = self.annotation_of(param);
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
        self.visit_field(node, "body");
        self.out.close(open);
    }
}
