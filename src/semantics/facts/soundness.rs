//! Checks facts that were read from storage.
//!
//! Invariant: stored facts can come from anywhere, and the linker follows their ids unchecked, so
//! facts that pass here have no id out of range and no cycle of parents or operands.

use super::{Expr, ExprId, Facts, Member, Name, Reference, Symbol, SymbolIndex};

impl Facts {
    /// Whether the linker can follow every id. Nothing is changed: `self` is mutable only because
    /// [`Expr::map_operands`] needs that.
    pub(super) fn is_sound(&mut self) -> bool {
        let counts = Counts { names: self.names.count(), symbols: self.symbols.len(), exprs: self.exprs.len() };
        // The ids `TOP_LEVEL` and `UNKNOWN` are used without being written anywhere.
        if counts.symbols == 0 || counts.exprs == 0 {
            return false;
        }
        self.names.is_terminated()
            && self.package.is_none_or(|package| counts.has_name(package))
            && self.exprs.iter_mut().enumerate().all(|(position, expr)| counts.admits_expr(position, expr))
            && self.symbols.iter().enumerate().all(|(position, symbol)| counts.admits_symbol(position, symbol))
            && self.members.iter().all(|member| counts.admits_member(member))
            && self.references.iter().all(|reference| counts.admits_reference(reference))
    }
}

/// The lengths of the lists that ids point into.
struct Counts {
    names: usize,
    symbols: usize,
    exprs: usize,
}

impl Counts {
    fn has_name(&self, name: Name) -> bool {
        name.index() < self.names
    }

    fn has_symbol(&self, symbol: SymbolIndex) -> bool {
        symbol.index() < self.symbols
    }

    fn has_expr(&self, expr: ExprId) -> bool {
        expr.index() < self.exprs
    }

    fn admits_expr(&self, position: usize, expr: &mut Expr) -> bool {
        let mut operands_come_first = true;
        expr.map_operands(|operand| {
            operands_come_first &= operand.index() < position;
            operand
        });
        let symbol_exists = match *expr {
            Expr::Symbol(symbol) | Expr::Super(symbol) | Expr::Free { from: symbol, .. } => self.has_symbol(symbol),
            _ => true,
        };
        operands_come_first && symbol_exists && expr.name_mut().is_none_or(|name| self.has_name(*name))
    }

    fn admits_symbol(&self, position: usize, symbol: &Symbol) -> bool {
        // The top level, at position 0, is its own parent.
        let parent_comes_first = symbol.parent.index() < position.max(1);
        parent_comes_first
            && self.has_name(symbol.name)
            && self.has_name(symbol.key)
            && self.has_expr(symbol.receiver)
            && self.has_expr(symbol.value)
            && symbol.generics.iter().all(|&generic| self.has_name(generic))
            && symbol.bases.iter().all(|&base| self.has_expr(base))
            && symbol.params.iter().all(|param| self.has_name(param.label) && self.has_expr(param.value))
    }

    fn admits_member(&self, member: &Member) -> bool {
        self.has_symbol(member.owner) && self.has_name(member.name) && self.has_expr(member.value)
    }

    fn admits_reference(&self, reference: &Reference) -> bool {
        self.has_symbol(reference.from) && self.has_expr(reference.expr)
    }
}
