//! Reads Swift's functions, initializers, subscripts and closures.
//!
//! Invariant: a function's key lists each parameter's label and type, as in `move(to:Point,_:Bool)`,
//! since overloads can differ in either.

use super::calls::without_projection;
use super::types::{erased, written_type};
use super::{Reader, has_modifier, implicit, is_static};
use crate::base::kinds::{EdgeKind, Kind, ParamKind};
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// A closure that names no parameters can use this many as `$0`, `$1`.
const SHORTHAND_PARAMETERS: usize = 2;

/// The label of a parameter whose argument is passed without one.
const NO_LABEL: &str = "_";

/// What a function is, and what it is called.
struct Identity<'t> {
    kind: Kind,
    /// The name in its key and on its card.
    name: &'t str,
    /// The name that its uses look for.
    bound_as: &'t str,
}

fn parameters(function: Node) -> impl Iterator<Item = Node> {
    function.children().filter(|part| part.kind() == "parameter")
}

/// What a caller writes before the argument: `to` for `to point: Point`.
fn label<'t>(param: Node<'t>) -> &'t str {
    param.field("external_name").or(param.field("name")).map_or(NO_LABEL, Node::text)
}

/// The grammar puts `= value` after the parameter's node, and not inside it.
fn default_value(param: Node) -> Option<Node> {
    param.following().take(2).find(|next| next.field_name() == "default_value")
}

fn overload_suffix(function: Node) -> String {
    let params: Vec<String> = parameters(function).map(|param| format!("{}:{}", label(param), erased(param))).collect();
    format!("({})", params.join(","))
}

impl Reader<'_> {
    pub fn function(&mut self, node: Node) {
        let Identity { kind, name, bound_as } = self.identity(node);
        let shown_kind = if has_modifier(node, "@Test") { Kind::Test } else { kind };
        let body = node.field("body").or(node.child("computed_property"));
        let declaration = Declaration {
            name,
            // The grammar also uses this field for types, so a subscript's need not be its name.
            name_node: node.field("name").filter(|written| written.text() == name),
            body,
            form: if is_static(node) { Form::Static } else { Form::Plain },
            suffix: overload_suffix(node),
            ..self.declaration(shown_kind, node)
        };
        self.define(bound_as, Space::CALL, declaration.visibility);
        let open = self.out.open(declaration);
        self.attributes(node);
        self.type_parameters(node);
        for param in parameters(node) {
            self.parameter(param);
        }
        let returns = if kind == Kind::Constructor { self.enclosing.this } else { self.annotation_of(node) };
        self.out.yields(returns, written_type(node));
        self.returning(body, returns);
        self.out.close(open);
    }

    /// Reads the body of a function, getter or closure that returns a `result`, and gives its last statement's value.
    pub fn returning(&mut self, body: Option<Node>, result: ExprId) -> ExprId {
        let outer = std::mem::replace(&mut self.result, result);
        let value = self.visit_expecting(body, result);
        self.result = outer;
        value
    }

    fn identity<'t>(&self, function: Node<'t>) -> Identity<'t> {
        match function.kind() {
            "init_declaration" => Identity { kind: Kind::Constructor, name: "init", bound_as: special::CONSTRUCTOR },
            "deinit_declaration" => Identity { kind: Kind::Method, name: "deinit", bound_as: "deinit" },
            "subscript_declaration" => Identity { kind: Kind::Method, name: "subscript", bound_as: implicit::ITEM },
            _ => {
                let is_member = self.out.namespace().is_some() && !self.out.in_module();
                let kind = if is_member { Kind::Method } else { Kind::Function };
                let name = function.text_of("name");
                Identity { kind, name, bound_as: name }
            }
        }
    }

    /// Adds a parameter to the open symbol's signature under its label, and binds it under its name.
    fn parameter(&mut self, param: Node) {
        let name = param.text_of("name");
        let label = label(param);
        let default = default_value(param);
        let argument = self.annotation_of(param);
        self.visit_expecting(default, argument);

        let kind = if param.has_token("...") {
            ParamKind::Variadic
        } else if label == NO_LABEL {
            ParamKind::Positional
        } else {
            ParamKind::KeywordOnly
        };
        let value = if kind == ParamKind::Variadic { self.out.library("Array", vec![argument]) } else { argument };
        let shown_name = if label == NO_LABEL { name } else { label };
        self.out.param(shown_name, kind, written_type(param).map(fragment), default, argument);

        // A parameter that is evidently no function must not hide a method of its name.
        let may_be_called = param.text().contains("->") || param.text().contains("@escaping");
        self.out.bind(name, if may_be_called { Space::TERM } else { Space::VALUE }, value);
    }

    /// `call` is the call that the closure is passed to, which types the parameters that write no type.
    pub fn closure(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let list = node.field("type").and_then(|signature| signature.child("lambda_function_type_parameters"));
        self.scoped(|reader| {
            for capture in children(node.field("captures")) {
                reader.capture(capture);
            }
            match list {
                Some(list) => reader.bind_closure_parameters(list, call),
                None => reader.bind_shorthand_parameters(call),
            }
            let returns = reader.returning(node.child("statements"), UNKNOWN);
            reader.out.function(vec![UNKNOWN; children(list).count()], returns)
        })
    }

    /// Reads one item of `[weak store, total = cart.total]`.
    fn capture(&mut self, capture: Node) {
        let Some(name) = capture.field("name").filter(|name| name.text() != "self") else { return };
        let value = match capture.field("value") {
            Some(value) => self.visit(value),
            None => self.out.refer_name(EdgeKind::Reference, name, Space::VALUE),
        };
        self.bind_variable(name.text(), Space::VALUE, value);
    }

    fn bind_closure_parameters(&mut self, list: Node, call: Option<ExprId>) {
        for (position, param) in list.children().enumerate() {
            let declared = self.annotation_of(param);
            let passed = self.out.callback_param(call, position);
            let value = self.out.first(&[declared, passed]);
            self.out.bind(without_projection(param.text_of("name")), Space::TERM, value);
        }
    }

    fn bind_shorthand_parameters(&mut self, call: Option<ExprId>) {
        for position in 0..SHORTHAND_PARAMETERS {
            let value = self.out.callback_param(call, position);
            self.out.bind(&format!("${position}"), Space::TERM, value);
        }
    }
}
