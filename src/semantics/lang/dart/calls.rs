//! Reads chains of members and calls, and the arguments of calls.
//!
//! Invariant: a name is recorded once, as what the next step makes of it: a call, an assignment or a read.

use super::chains::{Step, steps_after};
use super::{ASSIGNED, Reader, after, after_token};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space, UNKNOWN, special};
use crate::semantics::frameworks::reading::{self, ReadCall};
use crate::semantics::lang::{Walk, starts_upper, tuple_position};

/// What is done with the end of a chain.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    Write,
    /// It is read and then written, as in `total += 1`.
    Update,
}

impl Use {
    pub fn of_operator(operator: &str) -> Self {
        if operator == "=" { Self::Write } else { Self::Update }
    }
}

/// Where the reading of a chain stands.
#[derive(Clone, Copy)]
enum Place<'t> {
    Value(ExprId),
    /// A name that is not recorded yet, with what stands before its dot. That `may_be_class` if it has a capital.
    Name {
        base: Option<ExprId>,
        name: Node<'t>,
        may_be_class: bool,
    },
}

impl Reader<'_> {
    /// Reads the expression that starts at `head`.
    pub fn chain(&mut self, head: Node, last_use: Use) -> ExprId {
        let mut place = match head.kind() {
            "identifier" | "identifier_dollar_escaped" if !is_shorthand(head) => {
                Place::Name { base: None, name: head, may_be_class: false }
            }
            // The class of the shorthand `.red` is the one that its place expects, which is not worked out.
            "identifier" => Place::Name { base: Some(UNKNOWN), name: head, may_be_class: true },
            _ => Place::Value(self.operand(head)),
        };
        let mut cascaded = None;
        let mut has_types = false;
        for step in steps_after(head) {
            place = match step {
                Step::Member(name) if let Some(position) = tuple_position(name.text(), '$') => {
                    let record = self.settle(place, Use::Read);
                    Place::Value(self.out.item(record, position))
                }
                Step::Member(name) => {
                    let may_be_class =
                        has_types || matches!(place, Place::Name { name, .. } if starts_upper(name.text()));
                    Place::Name { base: Some(self.settle(place, Use::Read)), name, may_be_class }
                }
                Step::Call { types, arguments } => Place::Value(self.call(place, types, arguments)),
                Step::Index(keys) => {
                    let container = self.settle(place, Use::Read);
                    self.visit_children(keys);
                    Place::Value(self.out.implicit_call(container, "[]"))
                }
                Step::Types(list) => {
                    let generic = self.settle(place, Use::Read);
                    let types = self.type_arguments(Some(list));
                    Place::Value(self.out.apply(generic, types))
                }
                Step::Cascade => {
                    let value = self.settle(place, Use::Read);
                    Place::Value(*cascaded.get_or_insert(value))
                }
                Step::Assign(operator) => {
                    let target = self.settle(place, Use::of_operator(operator.text()));
                    Place::Value(self.visit_as(after(operator).next(), target))
                }
            };
            has_types = matches!(step, Step::Types(_));
        }
        let value = self.settle(place, last_use);
        cascaded.unwrap_or(value)
    }

    fn look_up(&mut self, place: Place, space: Space) -> ExprId {
        match place {
            Place::Value(value) => value,
            Place::Name { base: None, name, .. } => self.out.lookup(name.text(), space),
            Place::Name { base: Some(base), name, may_be_class } => {
                let constructors = if may_be_class { Space::TYPE } else { space };
                self.out.member(base, name.text(), space.and(constructors))
            }
        }
    }

    /// Records the use of a name that is not called, and gives its value.
    fn settle(&mut self, place: Place, used: Use) -> ExprId {
        let value = self.look_up(place, Space::VALUE);
        let Place::Name { name, .. } = place else { return value };
        if used != Use::Write {
            self.out.refer(EdgeKind::Reference, value, name);
        }
        if used != Use::Read {
            let target = self.look_up(place, ASSIGNED);
            self.out.refer(EdgeKind::Write, target, name);
        }
        value
    }

    fn call(&mut self, place: Place, types: Option<Node>, list: Node) -> ExprId {
        let generic = self.look_up(place, Space::CALL);
        let types = match types {
            Some(only) if only.kind() != "type_arguments" => {
                let class = self.out.refer_name(EdgeKind::Type, only, Space::TYPE);
                vec![self.out.instance(class)]
            }
            _ => self.type_arguments(types),
        };
        let callee = self.out.apply(generic, types);
        let Place::Name { base, name, .. } = place else {
            let values = self.arguments(callee, list, None);
            return self.out.refer_call(callee, values, list);
        };
        let values = self.arguments(callee, list, if starts_upper(name.text()) { Some(generic) } else { None });
        let result = self.out.refer_call(callee, values.clone(), name);
        // Every type has this method, whatever the library stub says of the receiver.
        if name.text() == "toString" {
            return self.out.library("String", Vec::new());
        }
        let arguments: Vec<Node> = arguments_in(list).map(|argument| argument.value).collect();
        let receiver = base.unwrap_or(UNKNOWN);
        let call = ReadCall { node: list, name: name.text(), receiver, arguments: &arguments, values: &values };
        reading::call(self, &call).unwrap_or(result)
    }

    /// Reads `const Cart()`, `new Cart.empty()` or `Box<Cart>.empty()`.
    pub fn creation(&mut self, node: Node) -> ExprId {
        let (Some(class), Some(list)) = (node.child("type_identifier"), node.child("arguments")) else {
            return UNKNOWN;
        };
        let callee = self.constructor_named(class, node);
        let is_unnamed = after_token(node, ".").is_none();
        let values = self.arguments(callee, list, if is_unnamed { Some(callee) } else { None });
        self.out.refer_call(callee, values, class)
    }

    /// The class that starts at `first`, or the constructor of it that `holder` goes on to name.
    pub fn constructor_named(&mut self, first: Node, holder: Node) -> ExprId {
        let (class, applied) = self.class_named(first);
        match holder.children().find(|part| part.kind() == "identifier" && part.start() > first.start()) {
            Some(name) => {
                self.out.refer(EdgeKind::Type, class, first);
                self.out.member(applied, name.text(), Space::TYPE.and(Space::CALL))
            }
            None => applied,
        }
    }

    /// Records a call of a constructor of the class of `instance`, if `holder` has arguments.
    pub fn constructor_call(&mut self, instance: ExprId, name: Option<Node>, holder: Node) {
        let Some(list) = holder.child("arguments") else { return };
        let class = self.out.type_of(instance);
        let callee = match name {
            Some(name) if name.text() != "new" => self.out.member(class, name.text(), Space::TYPE),
            _ => self.out.member(class, special::CONSTRUCTOR, Space::CALL),
        };
        let values = self.arguments(callee, list, None);
        self.out.refer_call(callee, values, list);
    }

    /// Reads the arguments in `list`. Those that are named set the fields of `class`.
    pub fn arguments(&mut self, callee: ExprId, list: Node, class: Option<ExprId>) -> Vec<ExprId> {
        let mut values = Vec::new();
        for Argument { label, value } in arguments_in(list) {
            if let (Some(label), Some(class)) = (label, class) {
                self.out.refer_keyword(class, label);
            }
            let label = label.map_or("", Node::text);
            let value = if value.kind() == "function_expression" {
                let call = self.out.labelled_call(callee, &values, label);
                self.lambda(value, call)
            } else {
                self.visit(value)
            };
            values.push(self.out.labelled(label, value));
        }
        values
    }
}

pub struct Argument<'t> {
    pub label: Option<Node<'t>>,
    /// The first node of its expression.
    pub value: Node<'t>,
}

/// The arguments in a list, which is a record or an expression in brackets where the grammar has misread the call.
pub fn arguments_in(list: Node) -> impl Iterator<Item = Argument> {
    let is_entry = |part: &Node| matches!(part.kind(), "argument" | "named_argument" | "record_field");
    let is_sole_entry = list.kind() != "arguments" && !list.children().any(|part| is_entry(&part));
    let entries = list.children().filter(is_entry).chain(if is_sole_entry { Some(list) } else { None });
    entries.filter_map(|entry| {
        let value = entry.children().find(|part| part.kind() != "label")?;
        Some(Argument { label: entry.child("label").and_then(Node::first), value })
    })
}

/// Whether a name has a dot before it, which the parser was not shown.
fn is_shorthand(name: Node) -> bool {
    let before = name.source_between(0, name.start());
    before.ends_with('.') && !before.ends_with("..")
}
