//! Reads the keys of dictionaries, which name fields if the dictionary is a `TypedDict`.
//!
//! Invariant: a key is looked up through [`Expr::Keyed`], so it never means an attribute of an ordinary object.

use super::{Reader, last_name, string_text};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// The dictionaries whose keys are the names of attributes, variables or the fields of a form.
const NAME_TABLES: [&str; 7] = ["__dict__", "vars", "globals", "cleaned_data", "validated_data", "fields", "initial"];

/// Whether the type that `node` is expected to have can tell what some keys in it mean.
pub fn may_have_keys(node: Node) -> bool {
    match node.kind() {
        "dictionary" => node.first().is_some(),
        "list" | "list_comprehension" | "parenthesized_expression" => node.first().is_some_and(may_have_keys),
        "call" => node.text_of("function") == "dict",
        _ => false,
    }
}

impl Reader<'_> {
    /// Records that `key` is used on `dictionary`, and returns the field that it names.
    pub fn refer_key(&mut self, kind: EdgeKind, dictionary: ExprId, key: Node) -> ExprId {
        let Some(name) = string_text(key) else { return UNKNOWN };
        let keyed = self.out.add(Expr::Keyed(dictionary));
        let field = self.out.member(keyed, name, Space::ANY);
        self.out.refer(kind, field, key)
    }

    /// Like [`Self::refer_key`], for a dictionary that is written at `container`.
    pub fn refer_subscript(&mut self, kind: EdgeKind, container: Node, dictionary: ExprId, key: Node) -> ExprId {
        if let Some(name) = string_text(key)
            && NAME_TABLES.contains(&last_name(container))
        {
            self.out.mention(name, key);
            return UNKNOWN;
        }
        self.refer_key(kind, dictionary, key)
    }

    /// Reads `left in right` and the other comparisons.
    pub fn comparison(&mut self, node: Node) {
        let operands = self.visit_all(node);
        if let [_, dictionary] = operands[..]
            && let Some(key) = node.first()
            && node.text_of("operators").ends_with("in")
        {
            self.refer_key(EdgeKind::Reference, dictionary, key);
        }
    }

    /// Like [`Self::visit`], for a value that should be of the same type as `expected`.
    pub fn visit_as(&mut self, node: Node, expected: ExprId) -> ExprId {
        if expected == UNKNOWN || !may_have_keys(node) {
            return self.visit(node);
        }
        if matches!(node.kind(), "dictionary" | "call") {
            self.demand_keys(node, expected);
        }
        match node.kind() {
            "dictionary" => {
                let values: Vec<ExprId> = node.children().map(|entry| self.entry_as(entry, expected)).collect();
                self.out.library("dict", vec![UNKNOWN, values[0]])
            }
            "list" => {
                let item = self.item_of(expected);
                let values: Vec<ExprId> = node.children().map(|value| self.visit_as(value, item)).collect();
                self.out.library("list", vec![values[0]])
            }
            "list_comprehension" => {
                let item = self.item_of(expected);
                self.comprehension(node, item)
            }
            "call" => {
                let keyed = self.out.add(Expr::Keyed(expected));
                self.refer_keywords(EdgeKind::Construct, keyed, children(node.field("arguments")));
                self.visit(node)
            }
            _ => node.first().map_or(UNKNOWN, |inner| self.visit_as(inner, expected)),
        }
    }

    /// Reads one `key: value` of a dictionary that should be like `expected`.
    fn entry_as(&mut self, entry: Node, expected: ExprId) -> ExprId {
        let Some(key) = entry.field("key") else { return self.visit(entry) };
        let Some(value) = entry.field("value") else { return self.visit(entry) };
        self.visit(key);
        let field = self.refer_key(EdgeKind::Construct, expected, key);
        if !may_have_keys(value) {
            return self.visit(value);
        }
        let any_value = self.out.implicit_call(expected, "__getitem__");
        let expected_value = self.out.first(&[field, any_value]);
        self.visit_as(value, expected_value)
    }

    /// Records each keyword among `arguments` as a use of the member of `instance` that it spells.
    pub fn refer_keywords<'t>(&mut self, kind: EdgeKind, instance: ExprId, arguments: impl Iterator<Item = Node<'t>>) {
        for name in arguments.filter_map(|argument| argument.field("name")) {
            self.out.refer_member(kind, instance, name);
        }
    }
}
