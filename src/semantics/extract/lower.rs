//! Turns what was collected into facts: resolves locals, shares equal expressions, and drops
//! those that nothing uses.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::collector::{Collector, Draft};
use super::scopes::Meaning;
use crate::base::kinds::EdgeKind;
use crate::semantics::facts::{Expr, ExprId, Facts, Name, Reference, UNKNOWN};

/// Beyond this many steps through locals, a value counts as unknown.
const MAX_CHAIN: usize = 400;

#[derive(Clone, Copy)]
enum State {
    Waiting,
    InProgress,
    Done(ExprId),
}

struct Lowering {
    collector: Collector,
    facts: Facts,
    states: Vec<State>,
    shared: FxHashMap<Expr, ExprId>,
    /// By the collector's name.
    names: Vec<Option<Name>>,
    depth: usize,
}

pub(super) fn finish(mut collector: Collector) -> Facts {
    let mut symbols = std::mem::take(&mut collector.symbols);
    let mut members = std::mem::take(&mut collector.members);
    let references = std::mem::take(&mut collector.references);
    let mut lowering = Lowering {
        states: vec![State::Waiting; collector.drafts.len()],
        shared: FxHashMap::with_capacity_and_hasher(collector.drafts.len() / 2, FxBuildHasher),
        names: vec![None; collector.names.count()],
        collector,
        facts: Facts::default(),
        depth: 0,
    };
    lowering.share(Expr::Unknown);

    // References are in source order, which keeps the chains through locals short.
    let mut seen = FxHashSet::with_capacity_and_hasher(references.len(), FxBuildHasher);
    for reference in references {
        if let Some(expr) = lowering.target(&reference) {
            // Every call site is kept; for other uses, one line for each user is enough.
            let line = if reference.kind == EdgeKind::Call { reference.line } else { 0 };
            if seen.insert((reference.from, reference.kind, expr, line)) {
                lowering.facts.references.push(Reference { expr, ..reference });
            }
        }
    }
    for symbol in &mut symbols {
        let names = [&mut symbol.name, &mut symbol.key].into_iter().chain(&mut symbol.generics);
        names.for_each(|name| *name = lowering.name(*name));
        symbol.params.iter_mut().for_each(|param| param.label = lowering.name(param.label));
        let params = symbol.params.iter_mut().map(|param| &mut param.value);
        let values = params.chain([&mut symbol.value, &mut symbol.receiver]).chain(&mut symbol.bases);
        values.for_each(|value| *value = lowering.lower(*value));
    }
    for member in &mut members {
        (member.name, member.value) = (lowering.name(member.name), lowering.lower(member.value));
    }
    let package = lowering.collector.package.map(|name| lowering.name(name));
    let mut facts = lowering.facts;
    // The facts of all files are in memory together.
    facts.exprs.shrink_to_fit();
    facts.references.shrink_to_fit();
    symbols.shrink_to_fit();
    members.sort_by_key(|member| (member.owner, facts.names.hash(member.name)));
    members.dedup();
    Facts { symbols, members, package, ..facts }
}

impl Lowering {
    /// `None` for a reference that cannot lead to a symbol.
    fn target(&mut self, reference: &Reference) -> Option<ExprId> {
        if let Draft::Use { scope, name, space } = self.collector.drafts[reference.expr.index()] {
            let meaning = self.collector.scopes.meaning(scope, name, space, reference.expr.0);
            if matches!(meaning, Meaning::Local(binding) if !binding.is_definition) {
                return None;
            }
        }
        let expr = self.lower(reference.expr);
        match self.facts.expr(expr) {
            Expr::Unknown | Expr::Call { callee: UNKNOWN, .. } => None,
            Expr::Member { base: UNKNOWN, .. } if reference.kind != EdgeKind::Call => None,
            _ => Some(expr),
        }
    }

    fn name(&mut self, name: Name) -> Name {
        *self.names[name.index()].get_or_insert_with(|| self.facts.names.push(self.collector.names.text(name)))
    }

    fn share(&mut self, mut expr: Expr) -> ExprId {
        if let Some(name) = expr.name_mut() {
            *name = self.name(*name);
        }
        *self.shared.entry(expr).or_insert_with_key(|expr| {
            self.facts.exprs.push(expr.clone());
            ExprId(self.facts.exprs.len() as u32 - 1)
        })
    }

    fn lower(&mut self, id: ExprId) -> ExprId {
        match self.states[id.index()] {
            State::Done(lowered) => return lowered,
            State::Waiting if self.depth < MAX_CHAIN => {}
            _ => return UNKNOWN,
        }
        self.states[id.index()] = State::InProgress;
        self.depth += 1;
        let lowered = match &self.collector.drafts[id.index()] {
            &Draft::Use { scope, name, space } => match self.collector.scopes.meaning(scope, name, space, id.0) {
                Meaning::Local(binding) => self.lower(binding.value),
                Meaning::Free(from) => self.share(Expr::Free { from, name, space }),
                Meaning::MemberOf(owner) => {
                    let base = self.share(Expr::Symbol(owner));
                    self.share(Expr::Member { base, name, space })
                }
            },
            Draft::Expr(expr) => {
                let mut expr = expr.clone();
                expr.map_operands(|operand| self.lower(operand));
                self.simplify(expr)
            }
        };
        self.depth -= 1;
        self.states[id.index()] = State::Done(lowered);
        lowered
    }

    fn simplify(&mut self, expr: Expr) -> ExprId {
        match expr {
            Expr::Instance(UNKNOWN) | Expr::TypeOf(UNKNOWN) | Expr::Apply(UNKNOWN, _) => UNKNOWN,
            Expr::Instance(of) => match *self.facts.expr(of) {
                Expr::TypeOf(value) => value,
                _ => self.share(expr),
            },
            Expr::Union(ref options) | Expr::First(ref options) => {
                let mut known: Vec<ExprId> = options.iter().copied().filter(|&o| o != UNKNOWN).collect();
                known.dedup();
                match (&known[..], &expr) {
                    ([], _) => UNKNOWN,
                    ([only], _) => *only,
                    (_, Expr::Union(_)) => self.share(Expr::Union(known.into())),
                    _ => self.share(Expr::First(known.into())),
                }
            }
            _ => self.share(expr),
        }
    }
}
