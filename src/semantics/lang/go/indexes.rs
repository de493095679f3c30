//! Reads the Go code in which only names can tell a type from a value. `Decode[Config](text)` calls a generic
//! function, `handlers[Get](request)` calls an item of a map, and `new(x)` takes either a type or a value.
//!
//! Invariant: the result does not depend on whether the grammar took such code for a call or for a conversion.

use super::Reader;
use super::expressions::last_name;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, UNKNOWN};
use crate::semantics::lang::Walk;

/// Whether the grammar has taken `f[a](b)` for a conversion to a generic type, as it always does with one argument.
pub fn is_indexed_call(node: Node) -> bool {
    node.kind() == "type_conversion_expression" && node.field("type").is_some_and(|to| to.kind() == "generic_type")
}

impl Reader<'_> {
    /// Reads a node for which [`is_indexed_call`] holds.
    pub fn misread_call(&mut self, node: Node) -> ExprId {
        let Some(generic) = node.field("type") else { return UNKNOWN };
        let Some(indexed) = generic.field("type") else { return UNKNOWN };
        let indexes: Vec<Node> = children(generic.field("type_arguments")).collect();
        let argument = self.visit_field(node, "operand");
        self.indexed_call(indexed, &indexes, vec![argument])
    }

    /// Reads a call whose `function` is an index expression.
    pub fn call_of_index(&mut self, call: Node, function: Node) -> ExprId {
        let Some(indexed) = function.field("operand") else { return UNKNOWN };
        let arguments = children(call.field("arguments")).map(|argument| self.visit(argument)).collect();
        self.indexed_call(indexed, function.field("index").as_slice(), arguments)
    }

    fn indexed_call(&mut self, indexed: Node, indexes: &[Node], arguments: Vec<ExprId>) -> ExprId {
        let types = indexes.iter().map(|&index| self.type_or_value(index, EdgeKind::Reference)).collect();
        if !self.may_be_declared_in_package(indexed) {
            let container = self.named_value(indexed, EdgeKind::Reference);
            return self.call_item(container, arguments);
        }
        let named = self.path(indexed);
        let of_item = self.call_item(named, arguments.clone());
        let function = self.out.apply(named, types);
        let of_function = self.out.refer_call(function, arguments, last_name(indexed));
        self.out.first(&[of_function, of_item])
    }

    fn call_item(&mut self, container: ExprId, arguments: Vec<ExprId>) -> ExprId {
        let item = self.out.implicit_call(container, "_item");
        self.out.call(item, arguments)
    }

    /// Reads `Map[string, int]`, a generic function or type that is given its type arguments but is not called.
    pub fn instantiation(&mut self, node: Node) -> ExprId {
        let Some(generic) = node.field("type") else { return UNKNOWN };
        let generic = self.named_value(generic, EdgeKind::Reference);
        let types = node.children().skip(1).map(|argument| self.type_or_value(argument, EdgeKind::Type)).collect();
        self.out.apply(generic, types)
    }

    /// Reads a type as a value of that type, and any other code as usual. A name that may be either gets an edge of
    /// the given `kind`.
    pub fn type_or_value(&mut self, node: Node, kind: EdgeKind) -> ExprId {
        match node.kind() {
            "identifier" | "type_identifier" | "selector_expression" | "qualified_type" => {
                if !node.is_leaf() && !self.is_in_package(node) {
                    return self.named_value(node, EdgeKind::Reference);
                }
                let named = self.named_value(node, kind);
                let instance = self.out.instance(named);
                self.out.first(&[instance, named])
            }
            "type_elem" | "pointer_type" | "unary_expression" if !node.text().starts_with("<-") => {
                node.first().map_or(UNKNOWN, |inner| self.type_or_value(inner, kind))
            }
            "generic_type" | "index_expression" | "type_instantiation_expression" => self.instance_or_item(node, kind),
            _ => self.visit(node),
        }
    }

    /// Reads `List[Item]` or `items[position]`.
    fn instance_or_item(&mut self, node: Node, kind: EdgeKind) -> ExprId {
        let Some(indexed) = node.first() else { return UNKNOWN };
        let kind = if self.may_be_declared_in_package(indexed) { kind } else { EdgeKind::Reference };
        let named = self.named_value(indexed, kind);
        let indexes: Vec<Node> = match node.field("type_arguments") {
            Some(list) => list.children().collect(),
            None => node.children().skip(1).collect(),
        };
        let types = indexes.into_iter().map(|index| self.type_or_value(index, kind)).collect();
        let applied = self.out.apply(named, types);
        let instance = self.out.instance(applied);
        let item = self.out.implicit_call(named, "_item");
        self.out.first(&[instance, item])
    }

    /// Whether a path may name something at the top level of a package, as every generic function is.
    fn may_be_declared_in_package(&mut self, path: Node) -> bool {
        match path.kind() {
            "identifier" | "type_identifier" => self.out.local(path.text()).is_none(),
            "selector_expression" | "qualified_type" => self.is_in_package(path),
            _ => false,
        }
    }
}
