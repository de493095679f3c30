//! Reads the C# expressions that make objects, and those that take their type from the place where they stand.
//!
//! Invariant: the left side of an entry in an initializer names a member of the new object, and nothing in scope.

use super::expressions::last_operand;
use super::{Reader, implicit};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// Whether [`Reader::visit_as`] makes use of the type that is expected of `node`.
pub fn takes_target_type(node: Node) -> bool {
    matches!(
        node.kind(),
        "implicit_object_creation_expression"
            | "collection_expression"
            | "lambda_expression"
            | "conditional_expression"
            | "switch_expression"
    )
}

impl Reader<'_> {
    /// Like [`Walk::visit`], for a place whose type is that of `expected`. A bare `new(…)` makes that type.
    ///
    /// The result never depends on `expected`, because the value of an argument helps to choose the overload that
    /// expects it.
    pub fn visit_as(&mut self, node: Node, expected: ExprId) -> ExprId {
        match node.kind() {
            "implicit_object_creation_expression" => {
                let class = self.out.type_of(expected);
                self.create(class, node, node);
                UNKNOWN
            }
            "initializer_expression" => {
                self.initializer(Some(node), expected);
                UNKNOWN
            }
            "collection_expression" => {
                let item = self.out.implicit_call(expected, implicit::EACH);
                let mut items = Vec::new();
                for element in node.children() {
                    if let Some(single) = element.child("expression_element") {
                        items.push(self.visit_optional_as(last_operand(single), item));
                    } else {
                        self.visit(element);
                    }
                }
                // One item tells enough, and a long table then costs no more than a short one.
                self.out.library("_Collection`1", vec![items.first().copied().unwrap_or(UNKNOWN)])
            }
            "lambda_expression" | "anonymous_method_expression" => {
                // The lambda is read as the argument of a function that takes the expected delegate.
                let taker = self.out.function(vec![expected], UNKNOWN);
                let call = self.out.partial_call(taker, &[]);
                self.lambda(node, call, expected)
            }
            "conditional_expression" => {
                self.visit_field(node, "condition");
                let consequence = self.visit_optional_as(node.field("consequence"), expected);
                let alternative = self.visit_optional_as(node.field("alternative"), expected);
                self.out.union(vec![consequence, alternative])
            }
            "switch_expression" => self.switch_expression(node, expected),
            "parenthesized_expression" => self.visit_optional_as(last_operand(node), expected),
            "tuple_expression" => {
                let mut items = Vec::new();
                for (position, item) in node.children().enumerate() {
                    let expected = self.out.item(expected, position);
                    items.push(self.visit_optional_as(last_operand(item), expected));
                }
                self.out.tuple(items)
            }
            _ => self.visit(node),
        }
    }

    pub fn visit_optional_as(&mut self, node: Option<Node>, expected: ExprId) -> ExprId {
        node.map_or(UNKNOWN, |node| self.visit_as(node, expected))
    }

    /// Reads `new Item(…) { Size = 1 }`, in which `name` spells the class.
    pub fn construct(&mut self, name: Node, creation: Node) -> ExprId {
        let class = self.path(name, Space::TYPE).applied;
        self.create(class, creation, name)
    }

    fn create(&mut self, class: ExprId, creation: Node, site: Node) -> ExprId {
        let arguments = creation.child("argument_list");
        self.labels_of_fields(class, arguments);
        let call = self.call(class, arguments, site);
        self.demand_members(creation, class, call);
        let instance = self.out.instance(class);
        self.initializer(creation.child("initializer_expression"), instance);
        instance
    }

    /// Reads the braces that fill in the members or the items of `instance`.
    pub fn initializer(&mut self, braces: Option<Node>, instance: ExprId) {
        for entry in children(braces) {
            match entry.kind() {
                "assignment_expression" => {
                    let held = match entry.field("left") {
                        Some(name) if name.kind() == "identifier" => {
                            self.out.refer_member(EdgeKind::Construct, instance, name)
                        }
                        subscript => self.element(instance, subscript),
                    };
                    self.visit_optional_as(entry.field("right"), held);
                }
                // This is the `{ key, value }` of a dictionary.
                "initializer_expression" => {
                    let pair = self.out.implicit_call(instance, implicit::EACH);
                    for (position, part) in entry.children().enumerate() {
                        let expected = self.out.item(pair, position);
                        self.visit_as(part, expected);
                    }
                }
                _ if takes_target_type(entry) => {
                    let add = self.out.member(instance, "Add", Space::CALL);
                    let added = self.out.partial_call(add, &[]).map_or(UNKNOWN, |call| self.out.expected(call));
                    let item = self.out.implicit_call(instance, implicit::EACH);
                    let expected = self.out.first(&[added, item]);
                    self.visit_as(entry, expected);
                }
                _ => {
                    self.visit(entry);
                }
            }
        }
    }

    /// Reads `new[] { a, b }`.
    pub fn implicit_array(&mut self, node: Node) -> ExprId {
        let items = node.child("initializer_expression").map(|braces| self.visit_all(braces));
        let item = self.out.first(&items.unwrap_or_default());
        self.out.library("Array`1", vec![item])
    }

    /// Reads `point with { X = 1 }`.
    pub fn with_expression(&mut self, node: Node) -> ExprId {
        let original = self.visit_optional(node.tokens().next());
        for entry in node.children().filter(|part| part.kind() == "with_initializer") {
            let Some(name) = entry.first() else { continue };
            let held = self.out.refer_member(EdgeKind::Construct, original, name);
            self.visit_optional_as(last_operand(entry), held);
        }
        original
    }

    /// Reads `new { Total = 1, order.Id }` as an instance of a class without a name.
    pub fn anonymous_object(&mut self, node: Node) -> ExprId {
        let mut members = Vec::new();
        let mut label = None;
        for part in node.children() {
            if part.following().next().is_some_and(|next| next.text() == "=") {
                label = Some(part);
                continue;
            }
            let name = label.take().or(part.field("name")).unwrap_or(part);
            members.push((name.text(), self.visit(part)));
        }
        let open = self.out.open(Declaration::new(Kind::Class, node));
        for (name, value) in members {
            // The tuple gives what the value holds, so that using the member is no use of the symbol that it copies.
            let alone = self.out.tuple(vec![value]);
            let held = self.out.item(alone, 0);
            self.out.add_member(open.id, name, Space::TERM, held, Reach::Both);
        }
        let instance = self.out.instance_of(open.id);
        self.out.close(open);
        instance
    }
}
