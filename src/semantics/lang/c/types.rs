//! Reads C's structs, unions, enums and typedefs.
//!
//! Invariant: `typedef struct Tag { … } Name` is one symbol, which answers to both names. Whatever is defined inside a
//! type, but for its fields, is visible outside it.

use super::declarators::name_in;
use super::fields::holder_path;
use super::{Reader, declaration, has_body};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// Counts the enumerators of one enum. One without a value counts on from the last that has one, so it changes when
/// it moves.
#[derive(Default)]
pub struct Counter<'t> {
    last_value: Option<Node<'t>>,
    steps: usize,
}

impl<'t> Counter<'t> {
    /// Moves past `enumerator`, which is the open symbol.
    pub fn count(&mut self, out: &mut Collector, enumerator: Node<'t>) {
        if let Some(value) = enumerator.field("value") {
            *self = Self { last_value: Some(value), steps: 0 };
        } else {
            out.counts_from(self.last_value, self.steps);
            self.steps += 1;
        }
    }
}

impl Reader<'_> {
    pub fn type_definition(&mut self, node: Node) {
        let Some(annotation) = node.field("type") else { return };
        let mut declarators = node.fields("declarator").peekable();
        let mut defined = UNKNOWN;
        if has_body(annotation) {
            // A plain `Name` names the struct itself, while `*Pointer` is an alias of its own.
            defined = match declarators.next_if(|declarator| declarator.is_leaf()).or(annotation.field("name")) {
                Some(name) => self.named_type(node, annotation, name),
                None => self.defined_type(annotation, Some("")),
            };
        }
        for declarator in declarators {
            let Some(name) = name_in(declarator) else { continue };
            // `typedef struct Tag Tag` adds no name.
            if name.text() != annotation.text_of("name") {
                self.alias(node, declarator, name, defined);
            }
        }
    }

    /// `defined` is an instance of the type that the typedef defines in place, if it does.
    fn alias(&mut self, typedef: Node, declarator: Node, name: Node, defined: ExprId) {
        let Some(annotation) = typedef.field("type") else { return };
        // If the typedef also defines a struct, the struct's symbol spans the statement.
        let extent = if has_body(annotation) { declarator } else { typedef };
        self.out.define_symbol(name.text(), Space::TYPE, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration { node: extent, outer: extent, ..declaration(Kind::Type, typedef, name) });
        let base = match annotation.field("name") {
            Some(tag) if has_body(annotation) => self.visit(tag),
            None if has_body(annotation) => defined,
            _ => self.visit(annotation),
        };
        let value = self.declared(base, declarator);
        self.out.yields(value, None);
        self.out.close(open);
    }

    /// Reads a struct, union or enum that has a body, and gives an instance of it. `holder` is what the fields around
    /// it go by, and is absent if those have no rows.
    pub fn defined_type(&mut self, specifier: Node, holder: Option<&str>) -> ExprId {
        if let Some(name) = specifier.field("name") {
            return self.named_type(specifier, specifier, name);
        }
        if specifier.kind() == "enum_specifier" {
            self.enumerators(specifier, None);
            return UNKNOWN;
        }
        let holder = match holder {
            Some(outer) if self.out.in_module() => holder_path(outer, specifier),
            _ => None,
        };
        let outer_scope = self.out.scope();
        let open = self.out.open(Declaration::new(Kind::Class, specifier));
        self.out.leave(outer_scope);
        self.fields(specifier, holder.as_deref());
        let instance = self.out.instance_of(open.id);
        self.out.close(open);
        instance
    }

    /// `node` is the `specifier`, or the typedef around it.
    fn named_type(&mut self, node: Node, specifier: Node, name: Node) -> ExprId {
        let symbol = self.out.define_symbol(name.text(), Space::TYPE, self.out.next_symbol(), Reach::Both);
        if let Some(tag) = specifier.field("name")
            && tag.text() != name.text()
        {
            self.out.define(tag.text(), Space::TYPE, symbol, Reach::Both);
        }

        let outer_scope = self.out.scope();
        let kind = if specifier.kind() == "enum_specifier" { Kind::Enum } else { Kind::Class };
        let open = self.out.open(Declaration { body: specifier.field("body"), ..declaration(kind, node, name) });
        self.out.leave(outer_scope);
        if kind == Kind::Enum {
            self.enumerators(specifier, Some(symbol));
        } else {
            self.fields(specifier, Some(""));
        }
        // A signature stops at the body, so it would lack the name that a typedef gives after it.
        if name.start() > specifier.end() {
            self.out.definition().signature += &format!(" {{…}} {}", name.text());
        }
        self.out.close(open);
        self.out.instance(symbol)
    }

    /// `named` is the enum, if it has a name. In a generated table, a use of an enumerator counts as one of that.
    fn enumerators(&mut self, specifier: Node, named: Option<ExprId>) {
        let have_rows = self.out.shortfall.is_none() && (named.is_some() || self.out.in_module());
        let mut counter = Counter::default();
        for member in members_of(specifier) {
            let name = if member.kind() == "enumerator" { member.field("name") } else { None };
            let Some(name) = name else {
                if member.kind().starts_with("preproc") {
                    self.visit(member);
                }
                continue;
            };
            let value = member.field("value");
            if named.is_some() {
                self.out.field(name.text(), None);
            }
            if !have_rows {
                self.out.define(name.text(), Space::VALUE, named.unwrap_or(UNKNOWN), Reach::Both);
                self.visit_optional(value);
                continue;
            }
            self.out.define_symbol(name.text(), Space::VALUE, self.out.next_symbol(), Reach::Both);
            let open = self.out.open(Declaration { body: value, ..declaration(Kind::Variant, member, name) });
            self.visit_optional(value);
            counter.count(self.out, member);
            self.out.close(open);
        }
    }
}

/// The fields or enumerators of a type, including those inside `#if` blocks and syntax errors.
pub fn members_of(specifier: Node) -> Vec<Node> {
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
