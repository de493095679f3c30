//! Records the references that get no credible edge.
//!
//! Invariant: a name is put in doubt at most once for each reference.

use super::{Linker, Site};
use crate::base::kinds::{Doubt, EdgeKind};
use crate::semantics::facts::{Expr, ExprId, NameHash, special};
use crate::semantics::link::doubts::Doubted;
use crate::semantics::link::findings::is_credible;
use crate::semantics::link::value::{Candidate, Value};

impl Linker<'_> {
    /// Records a use that did not come out as a definition.
    pub(super) fn add_unlinked(&mut self, site: Site, expr: ExprId, kind: EdgeKind, found: &Value) {
        let Some(line) = site.line else { return };
        let named = self.without_type_arguments(expr);
        if matches!(self.facts.expr(named), Expr::Free { .. } | Expr::Member { .. }) {
            self.unlinked.add_outside_use(found, line);
        }
        if self.is_in_template(site) {
            return;
        }
        for doubted in self.evaluator.doubts_in_kin(named, kind, found) {
            self.unlinked.add_doubt(doubted, line, kind == EdgeKind::Call);
        }
        if let Some(doubted) = self.evaluator.doubt(named, kind, found)
            && !(doubted.why == Doubt::Reflection && self.is_accounted_for(&doubted.name, line))
        {
            self.unlinked.add_doubt(doubted, line, kind == EdgeKind::Call);
        }
    }

    /// The names of a template are candidates already.
    fn is_in_template(&self, site: Site) -> bool {
        const TEMPLATE: NameHash = NameHash::of_const(special::TEMPLATE);
        self.program.templates.files.has(self.file) || !self.facts.members_named(site.from.index, TEMPLATE).is_empty()
    }

    /// Whether the reference just before a mention has accounted for the same name on the same line. A reader tries
    /// the exact meaning of `getattr(cart, "total")` first, and mentions the name in case that leads nowhere.
    fn is_accounted_for(&self, name: &str, line: u32) -> bool {
        let has_edge = self.findings.last().is_some_and(|last| {
            let key = self.program.facts(last.ends.dst_file).names.text(last.ends.dst);
            last.line == Some(line) && is_credible(last.evidence) && key.rsplit('.').next() == Some(name)
        });
        has_edge || self.unlinked.has_doubt(name, line)
    }

    /// Records a use that may mean any of `rivals`.
    pub(super) fn add_ambiguity(&mut self, site: Site, expr: ExprId, kind: EdgeKind, rivals: &[Candidate]) {
        let is_ours = |rival: &&Candidate| !self.program.is_library(rival.symbol.file);
        let is_named =
            matches!(self.facts.expr(self.without_type_arguments(expr)), Expr::Free { .. } | Expr::Member { .. });
        if is_named
            && !self.is_in_template(site)
            && let Some(rival) = rivals.iter().find(is_ours)
            && let Some(line) = site.line
        {
            let doubted = Doubted { name: self.program.name_text(rival.symbol).to_owned(), why: Doubt::Ambiguous };
            self.unlinked.add_doubt(doubted, line, kind == EdgeKind::Call);
        }
    }
}
