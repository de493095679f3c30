//! Remembers what a reader made of each name, so that a later pass over the same tree can ask for it.
//!
//! Readers pass names as slices of the source, so the address of a name tells which occurrence of it is meant.
//!
//! Invariant: nothing is remembered unless the file is read for a delta, and no address reaches the facts.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::collector::{Collector, Draft};
use super::declare::Declaration;
use super::node::Node;
use super::outline::Definition;
use super::scopes::{Binding, Meaning};
use crate::semantics::facts::{Expr, ExprId, Name, SymbolIndex, Typing};

/// Where a piece of text starts in the source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spot(usize);

/// What a bare name means.
pub enum Meant {
    /// The local variable whose first binding has its name at `spot`.
    Local { spot: Spot, is_reassigned: bool },
    /// Something for the linker to find.
    Other(ExprId),
}

#[derive(Default)]
pub(super) struct Spots {
    names: FxHashMap<Spot, ExprId>,
    members: FxHashMap<Spot, ExprId>,
    calls: FxHashMap<Spot, ExprId>,
    /// The symbols, by the start and length of their declarations.
    declarations: FxHashMap<(Spot, usize), SymbolIndex>,
    symbol_names: FxHashMap<Spot, SymbolIndex>,
    /// The variable that each binding belongs to, by the binding's name and moment.
    variables: FxHashMap<(Name, u32), Spot>,
    reassigned: FxHashSet<Spot>,
    /// The addresses of each copy that is being read, with that of its original. The innermost is last.
    copies: Vec<(Range<usize>, usize)>,
}

impl Collector {
    pub fn spot(&self, text: &str) -> Spot {
        let mut address = text.as_ptr().addr();
        for (copy, original) in self.spots.copies.iter().rev() {
            if copy.contains(&address) {
                address = original + (address - copy.start);
            }
        }
        Spot(address)
    }

    /// Says that the names in `copy` stand for those at the same offsets of `original`, until [`Self::end_copy`].
    pub fn begin_copy(&mut self, copy: &str, original: &str) {
        let start = copy.as_ptr().addr();
        self.spots.copies.push((start..start + copy.len().min(original.len()), original.as_ptr().addr()));
    }

    pub fn end_copy(&mut self) {
        self.spots.copies.pop();
    }

    /// Notes that `text` was read as `expr`, if that is a name, a member or a call. It gives `expr` back.
    pub(super) fn note_use(&mut self, text: &str, expr: ExprId) -> ExprId {
        if !self.is_checking() {
            return expr;
        }
        let spot = self.spot(text);
        let known = match self.drafts[expr.index()] {
            Draft::Use { .. } => &mut self.spots.names,
            Draft::Expr(Expr::Member { .. }) => &mut self.spots.members,
            Draft::Expr(Expr::Call { .. }) => &mut self.spots.calls,
            Draft::Expr(_) => return expr,
        };
        known.entry(spot).or_insert(expr);
        expr
    }

    /// Notes a binding of the name that `text` spells. `assigned` is the first binding of the variable, if this one only
    /// gives that another value.
    pub(super) fn note_binding(&mut self, text: &str, name: Name, binding: Binding, assigned: Option<Binding>) {
        let earlier = assigned.and_then(|first| self.spots.variables.get(&(name, first.since))).copied();
        self.spots.reassigned.extend(earlier);
        let spot = earlier.unwrap_or(self.spot(text));
        self.spots.variables.insert((name, binding.since), spot);
    }

    pub(super) fn note_symbol(&mut self, declaration: &Declaration, symbol: SymbolIndex) {
        if self.is_checking() {
            let code = declaration.node.text();
            let (start, name) = (self.spot(code), self.spot(declaration.name));
            self.spots.declarations.insert((start, code.len()), symbol);
            self.spots.symbol_names.insert(name, symbol);
        }
    }

    /// What the reader took the bare name at `node` for. Ask only once the whole file is read.
    pub fn name_at(&self, node: Node) -> Option<Meant> {
        let &expr = self.spots.names.get(&self.spot(node.text()))?;
        let Draft::Use { scope, name, space } = self.drafts[expr.index()] else { return None };
        match self.scopes.meaning(scope, name, space, expr.0) {
            Meaning::Local(binding) if !binding.is_definition => {
                let &spot = self.spots.variables.get(&(name, binding.since))?;
                Some(Meant::Local { spot, is_reassigned: self.spots.reassigned.contains(&spot) })
            }
            _ => Some(Meant::Other(expr)),
        }
    }

    pub fn member_at(&self, name: Node) -> Option<ExprId> {
        self.spots.members.get(&self.spot(name.text())).copied()
    }

    /// The call that was recorded at the name of its callee.
    pub fn call_at(&self, name: Node) -> Option<ExprId> {
        self.spots.calls.get(&self.spot(name.text())).copied()
    }

    pub fn symbol_declared_by(&self, node: Node) -> Option<SymbolIndex> {
        self.spots.declarations.get(&(self.spot(node.text()), node.text().len())).copied()
    }

    pub fn symbol_named_at(&self, name: Node) -> Option<SymbolIndex> {
        self.spots.symbol_names.get(&self.spot(name.text())).copied()
    }

    /// What the card of each symbol will show, by the symbol's index.
    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    pub fn set_typing(&mut self, typing: Typing) {
        self.typing = Some(typing);
    }
}
