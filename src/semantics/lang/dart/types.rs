//! Reads written types, type arguments and type parameters.
//!
//! Invariant: a type is read as a value of that type, and `T?` is the same as `T`.

use super::{Reader, after, declaration};
use crate::base::kinds::{EdgeKind, Kind};
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};

/// A longer type is cut on a card.
const MAX_TYPE_CHARS: usize = 200;

/// Whether a node is the first of a type.
pub fn starts_type(node: &Node) -> bool {
    match node.kind() {
        "type_identifier" => node.preceding().next().is_none_or(|before| before.text() != "."),
        "function_type" | "record_type" | "void_type" => true,
        _ => false,
    }
}

/// The first type among the children of a node.
pub fn type_in(node: Node) -> Option<Node> {
    node.children().find(starts_type)
}

/// The name of a type, which follows the prefix in `shop.Cart`.
fn last_name(first: Node) -> Node {
    let mut next = after(first);
    match (next.next(), next.next()) {
        (Some(dot), Some(name)) if dot.text() == "." && name.kind() == "type_identifier" => name,
        _ => first,
    }
}

/// A type as a card shows it.
pub fn type_text(first: Node) -> String {
    let name = last_name(first);
    let last = after(name).take_while(|part| matches!(part.kind(), "type_arguments" | "nullable_type")).last();
    text::clip(text::collapse(first.source_between(first.start(), last.unwrap_or(name).end())), MAX_TYPE_CHARS)
}

impl Reader<'_> {
    /// A value of the type that starts at `first`, or unknown if none is written.
    pub fn annotation(&mut self, first: Option<Node>) -> ExprId {
        let Some(first) = first else { return UNKNOWN };
        match first.kind() {
            "type_identifier" if first.text() == "dynamic" => UNKNOWN,
            "type_identifier" if first.text() == "FutureOr" => {
                let given = self.type_arguments(after(first).next());
                let future = self.out.library("Future", given.clone());
                self.out.union([vec![future], given].concat())
            }
            "type_identifier" => self.named_type(first, EdgeKind::Type),
            "function_type" => self.function_type(first),
            "record_type" => {
                let fields = first.children().map(|field| self.type_of_entry(field)).collect();
                self.out.tuple(fields)
            }
            _ => UNKNOWN,
        }
    }

    /// A value of a type such as `shop.Box<Cart>`, whose name is recorded as a use of the kind `edge`.
    pub fn named_type(&mut self, first: Node, edge: EdgeKind) -> ExprId {
        let (class, applied) = self.class_named(first);
        self.out.refer(edge, class, first);
        self.out.instance(applied)
    }

    /// The class that a type names, without and with its type arguments.
    pub fn class_named(&mut self, first: Node) -> (ExprId, ExprId) {
        let mut class = self.out.lookup(first.text(), Space::TYPE);
        let name = last_name(first);
        if name != first {
            // In `const Cart.empty()`, the grammar may take the class for a prefix.
            self.out.refer(EdgeKind::Type, class, first);
            class = self.out.member(class, name.text(), Space::TYPE);
        }
        let arguments = self.type_arguments(after(name).next());
        (class, self.out.apply(class, arguments))
    }

    /// The values of the types in `list`, if that is a list of type arguments.
    pub fn type_arguments(&mut self, list: Option<Node>) -> Vec<ExprId> {
        let types = children(list.filter(|list| list.kind() == "type_arguments")).filter(starts_type);
        types.map(|first| self.annotation(Some(first))).collect()
    }

    fn function_type(&mut self, node: Node) -> ExprId {
        let outer = self.out.enter();
        self.type_parameters(node, false);
        let mut value = self.annotation(type_in(node));
        for list in node.children().filter(|part| part.kind() == "parameter_type_list") {
            let mut params = Vec::new();
            for entry in list.children() {
                if entry.kind() == "optional_parameter_types" {
                    params.extend(children(entry.first()).map(|optional| self.type_of_entry(optional)));
                } else {
                    params.push(self.type_of_entry(entry));
                }
            }
            value = self.out.function(params, value);
        }
        self.out.leave(outer);
        value
    }

    /// The type of a record's field or of a function type's parameter, which may have a name.
    fn type_of_entry(&mut self, entry: Node) -> ExprId {
        self.annotation(type_in(entry.child("typed_identifier").unwrap_or(entry)))
    }

    /// Binds the type parameters of a declaration, and gives a value of each. If they are `listed`, they are the open
    /// symbol's.
    pub fn type_parameters(&mut self, declaration: Node, listed: bool) -> Vec<ExprId> {
        let mut values = Vec::new();
        for param in children(declaration.child("type_parameters")) {
            let name = param.child("type_identifier").map_or("", Node::text);
            // `T extends Object` only rules out null.
            let written = param.child("type_bound").and_then(type_in).filter(|bound| bound.text() != "Object");
            let bound = self.annotation(written);
            self.out.type_param(name, bound, if listed { Some(param) } else { None });
            values.push(self.out.type_variable(name, bound));
        }
        values
    }

    /// Reads `typedef Handler = void Function(Cart)`, or the older `typedef void Handler(Cart cart)`.
    pub fn type_alias(&mut self, node: Node) {
        let is_name = |part: &Node| part.kind() == "type_identifier";
        let Some(name) = node.tokens().take_while(|part| part.text() != "=").filter(is_name).last() else { return };
        self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration { body: None, ..declaration(Kind::Type, node, name) });
        self.type_parameters(node, true);
        let aliased = match node.child("formal_parameter_list") {
            Some(list) => {
                let params = self.local_parameters(Some(list), None);
                let returns = self.annotation(type_in(node).filter(|&first| first != name));
                self.out.function(params, returns)
            }
            None => self.annotation(after(name).find(starts_type)),
        };
        self.out.yields(aliased, None);
        self.out.close(open);
    }
}
