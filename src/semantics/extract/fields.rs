//! Declares fields and variants, and records the uses of members that are not plain reads.
//!
//! A field that has a declaration of its own is opened and closed like any symbol:
//!
//! ```text
//! let open = out.open_field(Declaration::new(Kind::Field, node), Space::VALUE, annotation);
//! let value = …;                       // Read its type and its initial value.
//! out.yields(value, annotation);
//! out.definition().required = true;    // If code that makes an instance must give it a value.
//! out.close(open);
//! ```
//!
//! Invariant: a type has one symbol for each field, however often the field is assigned.

use std::mem;

use super::collector::Collector;
use super::declare::{Declaration, Open};
use super::node::Node;
use super::signature::fragment;
use crate::base::kinds::EdgeKind;
use crate::semantics::facts::{Expr, ExprId, Operator, Reach, Space, SymbolIndex, UNKNOWN};

/// More would not fit on a card.
const MAX_LISTED_FIELDS: usize = 64;

impl Collector {
    /// Opens a field or variant of the open type: lists it on that type's card, and binds its name in the type's body.
    pub fn open_field<'t>(&mut self, declaration: Declaration<'t>, space: Space, annotation: Option<Node>) -> Open<'t> {
        let field = self.next_symbol();
        self.note_field(self.current, declaration.name, field);
        self.field(declaration.name, annotation);
        self.define_symbol(declaration.name, space, field, Reach::Both);
        self.open(declaration)
    }

    /// Declares a field of `owner` by code that stays a part of the open symbol, such as `self.total = 0` in a method
    /// or a parameter that is also a field. `value` has been read already. It gives the field's symbol.
    ///
    /// Only the field's name, visibility and `annotation` count as its interface, since the rest is the open
    /// symbol's code.
    pub fn add_field(
        &mut self,
        owner: SymbolIndex,
        declaration: Declaration,
        space: Space,
        annotation: Option<Node>,
        value: ExprId,
    ) -> SymbolIndex {
        let field = self.next_symbol();
        let symbol = self.add(Expr::Symbol(field));
        self.add_member(owner, declaration.name, space, symbol, Reach::Both);
        self.note_field(owner, declaration.name, field);

        let around = mem::replace(&mut self.current, owner);
        self.field(declaration.name, annotation);
        let open = self.open(declaration);
        self.yields(value, annotation);
        self.close_within_code(open, annotation);
        self.current = around;
        field
    }

    /// Marks a field that [`Self::add_field`] gave as one that code must give a value when it makes an instance.
    pub fn require_field(&mut self, field: SymbolIndex) {
        self.definitions[field.index()].required = true;
    }

    /// Records the `name` of an argument of `new Class(…)`, which sets the field that is bound as such a label.
    pub fn refer_label(&mut self, class: ExprId, name: Node) {
        let instance = self.instance(class);
        let field = self.member(instance, name.text(), Space::LABEL);
        self.refer(EdgeKind::Construct, field, name);
    }

    /// The field that `owner` has declared under `name` so far.
    pub fn field_of(&mut self, owner: SymbolIndex, name: &str) -> Option<SymbolIndex> {
        let name = self.name(name);
        self.fields.get(&(owner, name)).copied()
    }

    /// Notes another value that a field is given. It counts only if the earlier ones are unknown.
    pub fn assign_field(&mut self, field: SymbolIndex, value: ExprId) {
        let earlier = self.symbol(field).value;
        self.symbol(field).value = self.first(&[earlier, value]);
    }

    fn note_field(&mut self, owner: SymbolIndex, name: &str, field: SymbolIndex) {
        let name = self.name(name);
        self.fields.entry((owner, name)).or_insert(field);
    }

    /// Lists a field or variant on the open type's card. It makes no symbol and binds no name.
    pub fn field(&mut self, name: &str, annotation: Option<Node>) {
        let fields = &mut self.definition().fields;
        if fields.len() >= MAX_LISTED_FIELDS {
            return;
        }
        match annotation {
            Some(annotation) => fields.push(format!("{name}: {}", fragment(annotation))),
            None => fields.push(name.to_owned()),
        }
    }

    /// Records a use of the member of `instance` that `name` spells, and gives the member.
    pub fn refer_member(&mut self, kind: EdgeKind, instance: ExprId, name: Node) -> ExprId {
        let member = self.member(instance, name.text(), Space::VALUE);
        self.refer(kind, member, name)
    }

    /// Records the `name` of a keyword argument, which sets the field of that name if `callee` is a class.
    pub fn refer_keyword(&mut self, callee: ExprId, name: Node) {
        let instance = self.add(Expr::Built(callee));
        self.refer_member(EdgeKind::Construct, instance, name);
    }

    /// Records that a string or the like at `node` spells `name`, and that code may look a symbol up by it.
    pub fn mention(&mut self, name: &str, node: Node) {
        let name = self.name(name);
        let mention = self.add(Expr::Mention(name));
        self.refer(EdgeKind::Reference, mention, node);
    }

    /// What a variable holds after it is given `value`. Using the variable is then no use of a field in `value`.
    pub fn held(&mut self, value: ExprId) -> ExprId {
        self.add(Expr::Held(value))
    }

    /// What the name `named` gives where no arguments follow it. Using that is no use of the name.
    pub fn bare(&mut self, named: ExprId) -> ExprId {
        self.add(Expr::Operation { operator: Operator::Bare, left: named, right: UNKNOWN })
    }

    /// What `function` takes at `position`.
    pub fn input(&mut self, function: ExprId, position: usize) -> ExprId {
        self.add(Expr::Input { function, position: position as u32 })
    }

    /// The type that the last argument of `call` should have. `call` comes from [`Self::partial_call`].
    pub fn expected(&mut self, call: ExprId) -> ExprId {
        self.add(Expr::Expected(call))
    }
}
