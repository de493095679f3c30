//! Type annotations, each read as a value of its type.

use super::{Reader, last_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, Tree, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

fn type_arguments(node: Node) -> Vec<Node> {
    node.fields("subscript").chain(children(node.child("type_parameter"))).collect()
}

impl Reader<'_> {
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match (node.kind(), last_name(node)) {
            ("type" | "parenthesized_expression", _) => node.first().map_or(UNKNOWN, |inner| self.annotation(inner)),
            ("none", _) => self.out.add(Expr::Null),
            ("string", _) => self.forward_reference(node),
            ("union_type" | "binary_operator" | "tuple", _) => {
                let options = self.annotations(node.children());
                self.out.union(options)
            }
            (_, "Any" | "object") => UNKNOWN,
            (_, "Self") => self.class.map_or(UNKNOWN, |class| self.out.receiver(class)),
            ("subscript" | "generic_type", _) => self.special_form(node),
            ("identifier" | "attribute" | "member_type", _) => self.named_type(node, EdgeKind::Type),
            _ => {
                self.visit(node);
                UNKNOWN
            }
        }
    }

    fn annotations<'t>(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) -> Vec<ExprId> {
        nodes.into_iter().map(|node| self.annotation(node)).collect()
    }

    fn special_form(&mut self, node: Node) -> ExprId {
        let arguments = type_arguments(node);
        match (last_name(node), &arguments[..]) {
            ("Literal", _) => self.out.library("str", Vec::new()),
            ("Optional" | "Union" | "ClassVar" | "Final" | "Required" | "NotRequired", _) => {
                let options = self.annotations(arguments);
                self.out.union(options)
            }
            ("Annotated", [annotated, extras @ ..]) => {
                extras.iter().for_each(|&extra| _ = self.visit(extra));
                self.annotation(*annotated)
            }
            ("Type" | "type", [class]) => {
                let instance = self.annotation(*class);
                self.out.type_of(instance)
            }
            ("Callable", [params, returns]) => {
                let list = params.first().filter(|_| params.kind() == "type").unwrap_or(*params);
                let params = self.annotations(list.children().filter(|_| list.kind() == "list"));
                let returns = self.annotation(*returns);
                self.out.function(params, returns)
            }
            ("Tuple" | "tuple", [item, more]) if more.text() == "..." => {
                let item = self.annotation(*item);
                self.out.library("list", vec![item])
            }
            ("Tuple" | "tuple", _) => {
                let items = self.annotations(arguments);
                self.out.tuple(items)
            }
            ("Awaitable" | "Coroutine", [.., result]) => self.annotation(*result),
            _ => self.named_type(node, EdgeKind::Type),
        }
    }

    pub fn named_type(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        let is_generic = matches!(node.kind(), "subscript" | "generic_type");
        let name = node.first().filter(|_| is_generic).unwrap_or(node);
        let class = self.type_path(name);
        self.out.refer(edge, class, name);
        let arguments = self.annotations(type_arguments(node));
        let applied = self.out.apply(class, arguments);
        self.out.instance(applied)
    }

    fn type_path(&mut self, node: Node) -> ExprId {
        match (node.kind(), node.first()) {
            ("type", Some(inner)) => self.type_path(inner),
            ("member_type", Some(base)) => {
                let base = self.type_path(base);
                self.out.member(base, last_name(node), Space::ANY)
            }
            _ => self.path(node),
        }
    }

    fn forward_reference(&mut self, string: Node) -> ExprId {
        let text = string.child("string_content").map_or("", Node::text);
        let Ok(tree) = Tree::parse(string.grammar(), text.trim(), string.line()) else { return UNKNOWN };
        let expression = tree.root().first().and_then(Node::first).filter(|_| !tree.has_errors);
        expression.map_or(UNKNOWN, |expression| self.annotation(expression))
    }
}
