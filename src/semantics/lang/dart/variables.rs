//! Reads fields, top-level variables and local variables.
//!
//! Invariant: a variable's modifiers and type are its interface, and its initial value is its body.

use super::types::{starts_type, type_in, type_text};
use super::{Reader, VARIABLE, after_token, declaration};
use crate::base::kinds::Kind;
use crate::base::text;
use crate::semantics::extract::{Claim, Declaration, Node, Role, fragment};
use crate::semantics::facts::{ExprId, Form, NameHash, Reach};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::without_spaces;

/// A longer declaration is cut on a card.
const MAX_SIGNATURE_CHARS: usize = 160;
/// No declaration has more modifiers and parts of a type than this.
const MAX_HEADER_PARTS: usize = 12;

/// The modifiers and the type before a list of variables, in source order. At the top level, no node holds them.
fn header_of(list: Node) -> Vec<Node> {
    let is_in_header = |part: &Node| match part.kind() {
        "" => part.text() != ";",
        kind => {
            kind.ends_with("_builtin")
                || kind.ends_with("_type")
                || matches!(kind, "type_identifier" | "type_arguments")
        }
    };
    let before = list.preceding().filter(|part| part.role() != Role::Comment);
    let mut header: Vec<Node> = before.take_while(is_in_header).take(MAX_HEADER_PARTS).collect();
    header.reverse();
    header
}

impl Reader<'_> {
    /// Reads the fields or top-level variables of one declaration.
    pub fn variables(&mut self, list: Node) {
        let header = header_of(list);
        for entry in list.children() {
            self.variable(list, &header, entry);
        }
        let claim = if self.out.in_module() { Claim::Symbol } else { Claim::Field };
        for part in header.into_iter().chain([list]) {
            part.claim(claim);
        }
    }

    fn variable(&mut self, list: Node, header: &[Node], entry: Node) {
        let name = entry.first().unwrap_or(entry);
        let has = |word: &str| header.iter().any(|part| part.text() == word);
        let written = header.iter().copied().find(starts_type);
        let first = header.first().copied().unwrap_or(list);
        let (kind, outer) = match list.parent() {
            Some(member) if !self.out.in_module() => (Kind::Field, member),
            _ if has("const") || has("final") => (Kind::Constant, first),
            _ => (Kind::Variable, first),
        };
        let form = if has("static") { Form::Static } else { Form::Plain };
        let declaration = Declaration { node: name, form, ..declaration(kind, outer, name) };
        let open = if kind == Kind::Field {
            self.out.open_field(declaration, VARIABLE, written.filter(|first| first.text() == type_text(*first)))
        } else {
            self.out.define_symbol(name.text(), VARIABLE, self.out.next_symbol(), Reach::Both);
            self.out.open(declaration)
        };

        self.annotations(outer);
        let declared = self.annotation(written);
        let initial = self.initial_value(entry, declared);
        let value = reading::field(self, entry).unwrap_or(initial);
        self.out.yields(value, None);
        for part in entry.tokens().skip(1) {
            self.out.add_to_body(part);
        }
        let before_name = list.source_between(first.start(), list.start());
        let definition = self.out.definition();
        definition.returns = written.map(type_text);
        definition.signature =
            text::clip(text::collapse(&[before_name, &fragment(entry)].concat()), MAX_SIGNATURE_CHARS);
        definition.interface ^= NameHash::of(&without_spaces(before_name)).bits();
        definition.end = list.end_position();
        self.out.close(open);
    }

    /// Reads `final cart = load(), other = cart`.
    pub fn local_variables(&mut self, node: Node) {
        let declared = self.annotation(type_in(node));
        let others = node.children().filter(|part| part.kind() == "initialized_identifier");
        for entry in [node].into_iter().chain(others) {
            let value = self.initial_value(entry, declared);
            self.bind_variable(entry.child("identifier").map_or("", Node::text), value);
        }
    }

    /// What a variable holds: its `declared` type, or else the value after the `=` in `entry`.
    fn initial_value(&mut self, entry: Node, declared: ExprId) -> ExprId {
        let initial = self.visit_as(after_token(entry, "="), declared);
        self.out.first(&[declared, initial])
    }

    /// A use of the variable is no use of the field that it was given.
    pub fn bind_variable(&mut self, name: &str, value: ExprId) {
        let held = self.out.bare(value);
        self.out.bind(name, VARIABLE, held);
    }
}
