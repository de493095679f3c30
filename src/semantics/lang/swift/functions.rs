//! Functions, initializers, subscripts and closures.

use super::types::{erased, written_type};
use super::{Reader, has_modifier};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// A closure that names no parameters can use this many as `$0`, `$1`.
const SHORTHAND_PARAMETERS: usize = 2;

fn label<'t>(param: Node<'t>) -> &'t str {
    param.field("external_name").or(param.field("name")).map_or("_", Node::text)
}

impl Reader<'_> {
    pub fn function(&mut self, node: Node) {
        let is_member = self.out.namespace().is_some() && !self.out.in_module();
        let (kind, name, bound_as) = match node.kind() {
            "init_declaration" => (Kind::Constructor, "init", special::CONSTRUCTOR),
            "deinit_declaration" => (Kind::Method, "deinit", "deinit"),
            "subscript_declaration" => (Kind::Method, "subscript", "_item"),
            _ => (if is_member { Kind::Method } else { Kind::Function }, node.text_of("name"), node.text_of("name")),
        };
        let params = || node.children().filter(|part| part.kind() == "parameter");
        let described: Vec<String> = params().map(|param| format!("{}:{}", label(param), erased(param))).collect();
        let body = node.field("body").or(node.child("computed_property"));
        let declaration = Declaration {
            name,
            name_node: node.field("name").filter(|node| node.text() == name),
            body,
            form: if has_modifier(node, "static") || has_modifier(node, "class") { Form::Static } else { Form::Plain },
            suffix: format!("({})", described.join(",")),
            ..self.declaration(if has_modifier(node, "@Test") { Kind::Test } else { kind }, node)
        };
        self.define(bound_as, Space::CALL, declaration.visibility);
        let open = self.out.open(declaration);
        self.type_parameters(node);
        for param in params() {
            let each = self.annotation_of(param);
            let default = param.following().take(2).find(|next| next.field_name() == "default_value");
            self.expected(default, each);
            let (kind, value) = match label(param) {
                _ if param.has_token("...") => (ParamKind::Variadic, self.out.library("Array", vec![each])),
                "_" => (ParamKind::Positional, each),
                _ => (ParamKind::KeywordOnly, each),
            };
            let shown = if label(param) == "_" { param.text_of("name") } else { label(param) };
            self.out.param(shown, kind, written_type(param).map(fragment), default, each);
            let may_be_called = param.text().contains("->") || param.text().contains("@escaping");
            self.out.bind(param.text_of("name"), if may_be_called { Space::TERM } else { Space::VALUE }, value);
        }
        let returns = if kind == Kind::Constructor { self.this } else { self.annotation_of(node) };
        self.out.yields(returns, written_type(node));
        self.visit_optional(body);
        self.out.close(open);
    }

    pub fn closure(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        self.scoped(|this| {
            let list = node.field("type").and_then(|signature| signature.child("lambda_function_type_parameters"));
            for position in (0..SHORTHAND_PARAMETERS).filter(|_| list.is_none()) {
                let value = this.out.callback_param(call, position);
                this.out.bind(&format!("${position}"), Space::TERM, value);
            }
            for (position, param) in children(list).enumerate() {
                let options = [this.annotation_of(param), this.out.callback_param(call, position)];
                let value = this.out.first(&options);
                this.out.bind(param.text_of("name"), Space::TERM, value);
            }
            let returns = this.visit_optional(node.child("statements"));
            this.out.function(vec![UNKNOWN; children(list).count()], returns)
        })
    }
}
