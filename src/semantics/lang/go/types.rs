//! Types and signatures. A pointer is the same as what it points to.

use super::Reader;
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    pub fn annotation_of(&mut self, node: Node, field: &str) -> ExprId {
        node.field(field).map_or(UNKNOWN, |annotation| self.annotation(annotation))
    }

    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_identifier" | "qualified_type" | "generic_type" | "identifier" => {
                self.named_type(node, EdgeKind::Type)
            }
            "pointer_type" | "parenthesized_type" | "type_elem" | "type_constraint" | "negated_type" => {
                let options = node.children().map(|inner| self.annotation(inner)).collect();
                self.out.union(options)
            }
            "slice_type" | "array_type" | "implicit_length_array_type" | "channel_type" | "map_type" => {
                self.visit_field(node, "length");
                let item = node.field("element").or(node.field("value")).map_or(UNKNOWN, |item| self.annotation(item));
                // Ranging over a channel gives its items first, where a map gives its keys.
                let key = if node.kind() == "channel_type" { item } else { self.annotation_of(node, "key") };
                self.out.library("Array", vec![item, key])
            }
            "function_type" => self.function_value(node),
            "struct_type" | "interface_type" if node.descendants().any(|part| part.kind() == "field_identifier") => {
                let open = self.out.open(Declaration::new(Kind::Class, node));
                let value = self.out.instance_of(open.id);
                self.members(node);
                self.out.close(open);
                value
            }
            _ => UNKNOWN,
        }
    }

    pub fn named_type(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        let name = node.field("type").filter(|_| node.kind() == "generic_type").unwrap_or(node);
        let class = match name.kind() {
            "qualified_type" => {
                let package = self.out.lookup(name.text_of("package"), Space::TYPE);
                self.out.member(package, name.text_of("name"), Space::TYPE)
            }
            "type_identifier" | "identifier" => self.out.lookup(name.text(), Space::TYPE),
            _ => return self.annotation(node),
        };
        self.out.refer(edge, class, name);
        let arguments = children(node.field("type_arguments")).map(|argument| self.annotation(argument)).collect();
        let applied = self.out.apply(class, arguments);
        self.out.instance(applied)
    }

    pub fn type_parameters(&mut self, node: Node) {
        for param in children(node.field("type_parameters")) {
            let bound = self.annotation_of(param, "type");
            param.fields("name").for_each(|name| self.out.type_param(name.text(), bound, Some(param)));
        }
    }

    /// Binds the parameters, and gives the name, declaration and type of each.
    pub fn parameters<'t>(&mut self, list: Option<Node<'t>>) -> Vec<(&'t str, Node<'t>, ExprId)> {
        let mut params = Vec::new();
        for param in children(list) {
            let value = self.annotation_of(param, "type");
            params.extend(param.fields("name").map(|name| (name.text(), param, value)));
            params.extend(param.field("name").is_none().then_some(("", param, value)));
        }
        for &(name, param, value) in &params {
            let is_variadic = param.kind() == "variadic_parameter_declaration";
            let value = if is_variadic { self.out.library("Array", vec![value]) } else { value };
            self.out.bind(name, Space::TERM, value);
        }
        params
    }

    pub fn result(&mut self, function: Node) -> ExprId {
        let list = function.field("result").filter(|result| result.kind() == "parameter_list");
        match self.parameters(list).into_iter().map(|(.., value)| value).collect::<Vec<_>>()[..] {
            [] => self.annotation_of(function, "result"),
            [only] => only,
            ref several => self.out.tuple(several.to_vec()),
        }
    }

    /// A function type or literal.
    pub fn function_value(&mut self, node: Node) -> ExprId {
        let outer = self.out.enter();
        let params = self.parameters(node.field("parameters")).into_iter().map(|(.., value)| value).collect();
        let returns = self.result(node);
        self.visit_field(node, "body");
        self.out.leave(outer);
        self.out.function(params, returns)
    }
}
