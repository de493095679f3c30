//! Reads Python's type annotations. Each is read as a value of its type.
//!
//! Invariant: the special forms of `typing`, such as `Optional`, are known by their last name alone, so it does not
//! matter which module they were imported from.

use super::{Reader, last_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, Tree, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads a type, and returns a value of it.
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match (node.kind(), last_name(node)) {
            ("type" | "parenthesized_expression", _) => node.first().map_or(UNKNOWN, |inner| self.annotation(inner)),
            ("none", _) => self.out.add(Expr::Null),
            ("string", _) => self.forward_reference(node),
            // A tuple lists alternatives in `isinstance(x, (A, B))` and `except (A, B)`.
            ("union_type" | "binary_operator" | "tuple", _) => {
                let options = self.annotations(node.children());
                self.out.union(options)
            }
            (_, "Any" | "object") => UNKNOWN,
            (_, "Self") => self.class.map_or(UNKNOWN, |class| self.out.receiver(class)),
            ("subscript" | "generic_type", _) => self.subscripted_type(node),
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

    /// Reads `Name[…]`, which is either a special form of `typing` or a generic class.
    fn subscripted_type(&mut self, node: Node) -> ExprId {
        let arguments = type_arguments(node);
        match (last_name(node), &arguments[..]) {
            ("Literal", _) => {
                let values = arguments.iter().map(|&literal| self.literal_type(literal)).collect();
                self.out.union(values)
            }
            ("Optional" | "Union" | "ClassVar" | "Final" | "Required" | "NotRequired" | "ReadOnly" | "InitVar", _) => {
                let options = self.annotations(arguments);
                self.out.union(options)
            }
            ("Annotated", [annotated, extras @ ..]) => {
                for &extra in extras {
                    self.visit(extra);
                }
                self.annotation(*annotated)
            }
            ("Type" | "type", [class]) => {
                let instance = self.annotation(*class);
                self.out.type_of(instance)
            }
            ("Callable", [params, returns]) => self.callable_type(*params, *returns),
            ("Tuple" | "tuple", [item, more]) if more.text() == "..." => {
                let item = self.annotation(*item);
                self.out.library("list", vec![item])
            }
            ("Tuple" | "tuple", _) => {
                let items = self.annotations(arguments);
                self.out.tuple(items)
            }
            // `await` keeps the value of its operand, so an awaitable is read as its result.
            ("Awaitable" | "Coroutine", [.., result]) => self.annotation(*result),
            _ => self.named_type(node, EdgeKind::Type),
        }
    }

    /// Reads one argument of `Literal[…]`, which is a constant or the variant of an enum.
    fn literal_type(&mut self, argument: Node) -> ExprId {
        self.visit(if argument.kind() == "type" { argument.first().unwrap_or(argument) } else { argument })
    }

    /// Reads the two arguments of `Callable[[A, B], R]`. In `Callable[..., R]`, no parameter is known.
    fn callable_type(&mut self, params: Node, returns: Node) -> ExprId {
        let list = if params.kind() == "type" { params.first().unwrap_or(params) } else { params };
        let params = if list.kind() == "list" { self.annotations(list.children()) } else { Vec::new() };
        let returns = self.annotation(returns);
        self.out.function(params, returns)
    }

    /// Reads `Name`, `module.Name` or `Name[…]`, and refers to it with an `edge`.
    pub fn named_type(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        let is_generic = matches!(node.kind(), "subscript" | "generic_type");
        let name = if is_generic { node.first().unwrap_or(node) } else { node };
        let class = self.type_path(name);
        self.out.refer(edge, class, name.field("attribute").unwrap_or(name));
        let arguments = self.annotations(type_arguments(node));
        let applied = self.out.apply(class, arguments);
        self.out.instance(applied)
    }

    /// Like [`Self::path`], but it also knows the rules that the grammar has for dotted names in annotations.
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

    /// Reads a type in quotes, such as `"list[Node]"`, by parsing what is inside them.
    fn forward_reference(&mut self, string: Node) -> ExprId {
        let text = string.child("string_content").map_or("", Node::text);
        let Ok(tree) = Tree::parse(string.grammar(), text.trim(), string.line()) else { return UNKNOWN };
        if tree.has_errors {
            return UNKNOWN;
        }
        let Some(expression) = tree.root().first().and_then(Node::first) else { return UNKNOWN };
        self.annotation(expression)
    }
}

/// Lists what is in the brackets of `Name[…]`. The grammar has one rule for that in expressions, and one in types.
pub fn type_arguments(node: Node) -> Vec<Node> {
    node.fields("subscript").chain(children(node.child("type_parameter"))).collect()
}
