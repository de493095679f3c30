//! Reads C's structs, unions, enums and typedefs.
//!
//! Invariant: `typedef struct Tag { … } Name` is one symbol, which answers to both names. The
//! fields and enumerators of a named type are listed on its card, and are not symbols.

use super::declarators::name_in;
use super::{Reader, declaration, has_body};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{Reach, Space};

/// The type that a field or enumerator belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// It is the open symbol, and its card lists the member.
    Named,
    /// It has no symbol, and so no card.
    Anonymous,
}

impl Reader<'_> {
    pub fn type_definition(&mut self, node: Node) {
        let Some(annotation) = node.field("type") else { return };
        let mut declarators = node.fields("declarator").peekable();
        if has_body(annotation) {
            // A plain `Name` names the struct itself, while `*Pointer` is an alias of its own.
            let name = declarators.next_if(|declarator| declarator.is_leaf());
            self.data_type(node, annotation, name.or(annotation.field("name")));
        }
        for declarator in declarators {
            let Some(name) = name_in(declarator) else { continue };
            // `typedef struct Tag Tag` adds no name.
            if name.text() != annotation.text_of("name") {
                self.alias(node, annotation, declarator, name);
            }
        }
    }

    fn alias(&mut self, typedef: Node, annotation: Node, declarator: Node, name: Node) {
        // If the typedef also defines a struct, the struct's symbol spans the statement.
        let extent = if has_body(annotation) { declarator } else { typedef };
        self.out.define_symbol(name.text(), Space::TYPE, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration { node: extent, outer: extent, ..declaration(Kind::Type, typedef, name) });
        self.visit_declarator(declarator);
        if let Some(tag) = annotation.field("name") {
            self.visit(tag);
        } else if !has_body(annotation) {
            self.visit(annotation);
        }
        self.out.close(open);
    }

    /// Reads a struct, union or enum that has a body. `node` is the `specifier`, or the typedef around it.
    pub fn data_type(&mut self, node: Node, specifier: Node, name: Option<Node>) {
        match name {
            Some(name) => self.named_data_type(node, specifier, name),
            None => self.anonymous_data_type(specifier),
        }
    }

    fn named_data_type(&mut self, node: Node, specifier: Node, name: Node) {
        let members = members_of(specifier);
        let symbol = self.out.define_symbol(name.text(), Space::TYPE, self.out.next_symbol(), Reach::Both);
        if let Some(tag) = specifier.field("name")
            && tag.text() != name.text()
        {
            self.out.define(tag.text(), Space::TYPE, symbol, Reach::Both);
        }
        // A use of an enumerator counts as a use of its enum.
        for enumerator in members.iter().filter(|member| member.kind() == "enumerator") {
            self.out.define(enumerator.text_of("name"), Space::VALUE, symbol, Reach::Both);
        }

        let outer_scope = self.out.scope();
        let kind = if specifier.kind() == "enum_specifier" { Kind::Enum } else { Kind::Class };
        let open = self.out.open(Declaration { body: specifier.field("body"), ..declaration(kind, node, name) });
        // A type or macro that is defined inside a struct is visible outside it.
        self.out.leave(outer_scope);
        for member in members {
            self.member(member, Owner::Named);
        }
        // A signature stops at the body, so it would lack the name that a typedef gives after it.
        if name.start() > specifier.end() {
            self.out.definition().signature += &format!(" {{…}} {}", name.text());
        }
        self.out.close(open);
    }

    /// The enumerators of a top-level `enum { … }` are constants, except in a generated table of macros.
    fn anonymous_data_type(&mut self, specifier: Node) {
        let defines_constants =
            specifier.kind() == "enum_specifier" && self.out.in_module() && self.out.shortfall.is_none();
        for member in members_of(specifier) {
            match member.field("name") {
                Some(name) if defines_constants => self.constant(member, name),
                _ => self.member(member, Owner::Anonymous),
            }
        }
    }

    /// Reads a field, an enumerator, or a directive among them.
    fn member(&mut self, member: Node, owner: Owner) {
        if member.kind().starts_with("preproc") {
            self.visit(member);
            return;
        }
        let annotation = member.field("type");
        self.visit_optional(annotation.or(member.field("value")));
        let shown_type = annotation.filter(|&annotation| !has_body(annotation));
        for declarator in member.fields("declarator").chain(member.field("name")) {
            self.visit_declarator(declarator);
            if owner == Owner::Named
                && let Some(name) = name_in(declarator)
            {
                self.out.field(name.text(), shown_type);
            }
        }
    }

    fn constant(&mut self, enumerator: Node, name: Node) {
        self.out.define_symbol(name.text(), Space::VALUE, self.out.next_symbol(), Reach::Both);
        let value = enumerator.field("value");
        let open = self.out.open(Declaration { body: value, ..declaration(Kind::Constant, enumerator, name) });
        match value {
            Some(value) => self.visit(value),
            None => self.record_implicit_value(enumerator),
        }
        self.out.close(open);
    }

    /// An enumerator without a value counts on from the last that has one, so it changes when it moves.
    fn record_implicit_value(&mut self, enumerator: Node) {
        let mut last_value = None;
        let mut steps = 0;
        for earlier in enumerator.preceding().filter(|earlier| earlier.kind() == "enumerator") {
            last_value = earlier.field("value");
            if last_value.is_some() {
                break;
            }
            steps += 1;
        }
        self.out.counts_from(last_value, steps);
    }
}

/// The fields or enumerators of a type, including those inside `#if` blocks and syntax errors.
fn members_of(specifier: Node) -> Vec<Node> {
    let mut members = Vec::new();
    for child in children(specifier.field("body")) {
        gather_members(child, &mut members);
    }
    members
}

fn gather_members<'t>(node: Node<'t>, members: &mut Vec<Node<'t>>) {
    let kind = node.kind();
    let is_branch = kind.starts_with("preproc_if") || kind.starts_with("preproc_el");
    if is_branch || kind == "ERROR" {
        for child in node.children() {
            gather_members(child, members);
        }
    } else {
        members.push(node);
    }
}
