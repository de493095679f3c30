//! Adds the edges that declarations imply: to what a member overrides, and to the interfaces that a type satisfies.
//!
//! Invariant: no reference makes these edges, so they have no lines.

use super::{Linker, Site};
use crate::base::kinds::{EdgeKind, Evidence, Visibility};
use crate::semantics::facts::{Expr, Form};
use crate::semantics::link::program::GlobalSymbol;

impl Linker<'_> {
    /// Adds an edge from a field to the member of that name in each of its type's bases.
    pub(super) fn link_field_overrides(&mut self, field: GlobalSymbol) {
        for member in self.evaluator.overridden_members(field) {
            // A private field of a base is another field than its namesake here.
            if let Some(overridden) = member.first_definition()
                && (self.rules.is_dynamic || self.program.declaration(overridden).visibility != Visibility::Private)
            {
                self.add(Site { from: field, line: None }, overridden, EdgeKind::Overrides, Evidence::Receiver);
            }
        }
    }

    /// Adds an edge from a method to each declaration that it overrides.
    pub(super) fn link_overrides(&mut self, method: GlobalSymbol) {
        let site = Site { from: method, line: None };
        for overridden in self.evaluator.overridden(method) {
            self.add(site, overridden, EdgeKind::Overrides, Evidence::Receiver);
        }
        // The facts put a Go method inside an extension of its receiver's type.
        let owner = self.program.parent(method);
        if self.rules.structural_interfaces
            && self.program.form(owner) == Form::Extension
            && let Some(class) = self.evaluator.declared_value(owner).options()[0].class()
        {
            for overridden in self.evaluator.structurally_overridden(class, method) {
                self.add(site, overridden, EdgeKind::Overrides, Evidence::Structure);
            }
        }
    }

    /// Adds an edge from a type to each interface that it has all the methods of.
    pub(super) fn link_interfaces(&mut self, class: GlobalSymbol) {
        let program = self.program;
        let site = Site { from: class, line: None };
        for &extension in program.extensions_of(class) {
            let facts = program.facts(extension.file);
            for member in facts.members_of(extension.index) {
                let &Expr::Symbol(method) = facts.expr(member.value) else { continue };
                for overridden in self.evaluator.structurally_overridden(class, extension.file.symbol(method)) {
                    self.add(site, program.parent(overridden), EdgeKind::Implements, Evidence::Structure);
                }
            }
        }
    }
}
