//! Stored facts can come from anywhere, and the linker follows their ids unchecked.

use super::{Expr, ExprId, Facts, Name, SymbolIndex};

impl Facts {
    /// Whether every id is in range, and neither parents nor operands form a cycle.
    pub(super) fn is_sound(&mut self) -> bool {
        let (names, symbols, exprs) = (self.names.count(), self.symbols.len(), self.exprs.len());
        let name = |id: &Name| id.index() < names;
        let symbol = |id: &SymbolIndex| id.index() < symbols;
        let expr = |id: &ExprId| id.index() < exprs;
        let mut is_sound =
            symbols > 0 && exprs > 0 && self.names.hashes.len() == names && self.package.iter().all(name);
        for (own, each) in self.exprs.iter_mut().enumerate() {
            each.map_operands(|operand| {
                is_sound &= operand.index() < own;
                operand
            });
            is_sound &= each.name_mut().is_none_or(|id| name(id));
            if let Expr::Symbol(id) | Expr::Super(id) | Expr::Free { from: id, .. } = each {
                is_sound &= symbol(id);
            }
        }
        is_sound
            && self.symbols.iter().enumerate().all(|(own, s)| {
                s.parent.index() < own.max(1)
                    && [s.name, s.key].iter().chain(&s.generics).all(name)
                    && [s.receiver, s.value].iter().chain(&s.bases).all(expr)
                    && s.params.iter().all(|param| name(&param.label) && expr(&param.value))
            })
            && self.members.iter().all(|m| symbol(&m.owner) && name(&m.name) && expr(&m.value))
            && self.references.iter().all(|reference| symbol(&reference.from) && expr(&reference.expr))
    }
}
