//! Reads the fields of C's structs and unions, and the initializers that name them.
//!
//! Invariant: a field is a member of its type, and binds no name in any scope. The fields of a type without a name go
//! by the name of what has that type, as `Shape.size.width` does, and have no rows inside a function.

use super::declarators::{function_layer, layers, name_in};
use super::types::members_of;
use super::{DOC_MARKERS, Reader, has_body};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Doc, Node};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// Whether a declaration is a `union { … };` without any name, whose fields belong to the type around it.
pub fn is_merged_into_parent(member: Node) -> bool {
    let Some(inner) = member.field("type") else { return false };
    let is_nameless = has_body(inner) && inner.field("name").is_none() && member.field("declarator").is_none();
    is_nameless && member.kind() == "field_declaration" && inner.kind() != "enum_specifier"
}

/// Describes one field of `statement`. It spans the statement unless it shares that with another symbol.
pub fn field_declaration<'t>(statement: Node<'t>, declarator: Node<'t>, name: Node<'t>) -> Declaration<'t> {
    let annotation = statement.field("type");
    let doc = Doc::above(statement, DOC_MARKERS);
    let field = Declaration { doc, ..Declaration::new(Kind::Field, statement).named(name) };
    if annotation.is_some_and(has_body) {
        Declaration { node: declarator, outer: declarator, ..field }
    } else if statement.fields("declarator").nth(1).is_some() {
        Declaration { node: declarator, outer: declarator, shared: annotation, ..field }
    } else {
        field
    }
}

/// The name that the fields of the nameless type `specifier` go by, inside a type whose own go by `outer`.
pub fn holder_path(outer: &str, specifier: Node) -> Option<String> {
    let holder = layers(specifier.parent()?.field("declarator")?).last()?.text();
    Some(if outer.is_empty() { holder.to_owned() } else { format!("{outer}.{holder}") })
}

/// How many sizes a declarator has, which is 2 for `grid[3][3]`.
pub fn dimensions(declarator: Option<Node>) -> usize {
    declarator.into_iter().flat_map(layers).filter(|layer| layer.kind().ends_with("array_declarator")).count()
}

impl Reader<'_> {
    /// Reads the body of the open struct or union. Without a `holder`, its fields get no rows.
    pub fn fields(&mut self, specifier: Node, holder: Option<&str>) {
        for member in members_of(specifier) {
            if is_merged_into_parent(member) {
                if let Some(inner) = member.field("type") {
                    self.fields(inner, holder);
                }
            } else if member.kind() == "field_declaration" {
                self.field_statement(member, holder);
            } else if member.kind().starts_with("preproc") {
                self.visit(member);
            }
        }
    }

    fn field_statement(&mut self, statement: Node, holder: Option<&str>) {
        let Some(annotation) = statement.field("type") else { return };
        let defined = if has_body(annotation) { Some(self.defined_type(annotation, holder)) } else { None };
        let shown_type = if defined.is_some() { None } else { Some(annotation) };
        let owner = self.out.current();
        for declarator in statement.fields("declarator") {
            let Some(name) = name_in(declarator).filter(|name| !name.text().is_empty()) else { continue };
            // C has no methods, so this is a prototype that a syntax error has drawn into the struct.
            if function_layer(declarator).is_some() {
                continue;
            }
            let Some(holder) = holder else {
                let value = self.field_type(statement, declarator, defined);
                self.out.add_member(owner, name.text(), Space::TERM, value, Reach::Both);
                continue;
            };
            let symbol = self.out.add(Expr::Symbol(self.out.next_symbol()));
            self.out.add_member(owner, name.text(), Space::TERM, symbol, Reach::Both);
            self.out.field(name.text(), shown_type);
            let open = self.out.open(Declaration { owner: holder, ..field_declaration(statement, declarator, name) });
            let value = self.field_type(statement, declarator, defined);
            self.out.yields(value, shown_type);
            self.out.close(open);
        }
    }

    /// `defined` is an instance of the type, if the statement defines that in place and so has read it.
    fn field_type(&mut self, statement: Node, declarator: Node, defined: Option<ExprId>) -> ExprId {
        let base = defined.unwrap_or_else(|| self.visit_field(statement, "type"));
        self.visit_optional(statement.child("bitfield_clause"));
        self.declared(base, declarator)
    }

    /// Reads the value of something that is an `instance`, or an array of them with that many `dimensions`.
    pub fn initializer(&mut self, value: Option<Node>, instance: ExprId, dimensions: usize) {
        let Some(list) = value.filter(|value| value.kind() == "initializer_list") else {
            self.visit_optional(value);
            return;
        };
        for item in list.children() {
            if item.kind() == "initializer_pair" {
                self.designated(item, instance, dimensions);
            } else if dimensions > 0 {
                self.initializer(Some(item), instance, dimensions - 1);
            } else {
                self.initializer(Some(item), UNKNOWN, 0);
            }
        }
    }

    /// Reads `.size.width = 3` or `[2] = { … }`.
    fn designated(&mut self, pair: Node, mut target: ExprId, mut dimensions: usize) {
        for designator in pair.fields("designator") {
            if designator.kind().starts_with("subscript") {
                self.visit(designator);
                dimensions = dimensions.saturating_sub(1);
            } else {
                // GCC also takes `width: 3`, whose designator is the name itself.
                let name = designator.first().unwrap_or(designator);
                target = self.out.refer_member(EdgeKind::Construct, target, name);
                dimensions = 0;
            }
        }
        self.initializer(pair.field("value"), target, dimensions);
    }
}
