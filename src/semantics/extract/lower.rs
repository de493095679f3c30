//! Turns what was collected into facts: resolves locals, shares equal expressions, and drops those that nothing uses.
//!
//! The collector and the facts number their names and expressions differently. Lowering one gives its number in the
//! facts, and adds it there on first use.
//!
//! Invariant: no local is left in the facts, and an expression's operands come before it. The order of lowering
//! decides the numbers, so it is part of the index's bytes.

use std::mem;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::collector::{Collector, Draft};
use super::scopes::Meaning;
use crate::base::kinds::EdgeKind;
use crate::semantics::facts::{Expr, ExprId, Facts, Name, Reference, Symbol, UNKNOWN, Written};

/// Beyond this many steps through operands and locals, a value counts as unknown.
const MAX_CHAIN: usize = 400;

/// How far the lowering of one draft has come.
#[derive(Clone, Copy)]
enum State {
    Waiting,
    /// To meet the draft again in this state means that it depends on itself.
    InProgress,
    Done(ExprId),
}

struct Lowering {
    collector: Collector,
    facts: Facts,
    /// The state of each of the collector's drafts.
    states: Vec<State>,
    /// The id of each expression that is in the facts.
    shared: FxHashMap<Expr, ExprId>,
    /// For each of the collector's names, its name in the facts once it has one.
    names: Vec<Option<Name>>,
    depth: usize,
}

pub(super) fn finish(mut collector: Collector) -> Facts {
    let mut symbols = mem::take(&mut collector.symbols);
    let mut members = mem::take(&mut collector.members);
    let references = mem::take(&mut collector.references);
    let mut demands = mem::take(&mut collector.demands);
    let mut described = mem::take(&mut collector.described);
    let mut typing = collector.typing.take();
    let package = collector.package;

    let mut lowering = Lowering::new(collector);
    // References go first because they are in source order, which keeps the chains through locals short.
    lowering.add_references(references);
    for symbol in &mut symbols {
        lowering.lower_symbol(symbol);
    }
    for member in &mut members {
        member.name = lowering.lower_name(member.name);
        member.value = lowering.lower(member.value);
    }
    let package = package.map(|name| lowering.lower_name(name));
    for demand in &mut demands {
        demand.need.map_operands(|operand| lowering.lower(operand));
    }
    let thrown = described.details.iter_mut().flat_map(|details| &mut details.throws).map(|(class, _)| class);
    for operand in thrown.chain(described.written.iter_mut().filter_map(Written::operand_mut)) {
        *operand = lowering.lower(*operand);
    }

    if let Some(typing) = &mut typing {
        typing.map_exprs(|meaning| lowering.lower(meaning));
    }

    let mut facts = lowering.facts;
    facts.checks.details = described.details;
    facts.checks.written = described.written;
    facts.checks.typing = typing;
    facts.checks.demands = demands;
    facts.checks.excused = lowering.collector.excused;
    facts.checks.private_names = lowering.collector.private_names.into_iter().collect();
    // The facts of all files are in RAM together.
    facts.exprs.shrink_to_fit();
    facts.references.shrink_to_fit();
    symbols.shrink_to_fit();
    members.sort_by_key(|member| (member.owner, facts.names.hash(member.name)));
    members.dedup();
    Facts { symbols, members, package, ..facts }
}

impl Lowering {
    fn new(collector: Collector) -> Self {
        let mut lowering = Self {
            states: vec![State::Waiting; collector.drafts.len()],
            shared: FxHashMap::with_capacity_and_hasher(collector.drafts.len() / 2, FxBuildHasher),
            names: vec![None; collector.names.count()],
            collector,
            facts: Facts::default(),
            depth: 0,
        };
        // The first expression is the one that `UNKNOWN` stands for.
        lowering.share(Expr::Unknown);
        lowering
    }

    fn add_references(&mut self, references: Vec<Reference>) {
        let mut seen = FxHashSet::with_capacity_and_hasher(references.len(), FxBuildHasher);
        for reference in references {
            let Some(expr) = self.lower_target(&reference) else { continue };
            if seen.insert((reference.from, reference.kind, expr, reference.line)) {
                self.facts.references.push(Reference { expr, ..reference });
            }
        }
    }

    /// What a reference refers to, or `None` if that cannot lead to a symbol.
    fn lower_target(&mut self, reference: &Reference) -> Option<ExprId> {
        if self.is_local_variable(reference.expr) {
            return None;
        }
        let expr = self.lower(reference.expr);
        match self.facts.expr(expr) {
            Expr::Unknown | Expr::Call { callee: UNKNOWN, .. } => None,
            // Most arguments are plain data, which only a name, a member or a result can fail to be.
            Expr::Instance(_) | Expr::Null | Expr::Function { .. } | Expr::CallbackParam { .. } | Expr::Union(_)
                if reference.kind == EdgeKind::Callback =>
            {
                None
            }
            _ => Some(expr),
        }
    }

    fn is_local_variable(&self, draft: ExprId) -> bool {
        let Draft::Use { scope, name, space } = self.collector.drafts[draft.index()] else { return false };
        let meaning = self.collector.scopes.meaning(scope, name, space, draft.0);
        matches!(meaning, Meaning::Local(binding) if !binding.is_definition)
    }

    fn lower_symbol(&mut self, symbol: &mut Symbol) {
        symbol.name = self.lower_name(symbol.name);
        symbol.key = self.lower_name(symbol.key);
        for generic in &mut symbol.generics {
            *generic = self.lower_name(*generic);
        }
        for param in &mut symbol.params {
            param.label = self.lower_name(param.label);
        }

        for param in &mut symbol.params {
            param.value = self.lower(param.value);
        }
        symbol.value = self.lower(symbol.value);
        symbol.receiver = self.lower(symbol.receiver);
        for base in &mut symbol.bases {
            *base = self.lower(*base);
        }
    }

    fn lower_name(&mut self, name: Name) -> Name {
        *self.names[name.index()].get_or_insert_with(|| self.facts.names.push(self.collector.names.text(name)))
    }

    /// The expression in the facts that a draft comes to. Each draft is worked out once.
    fn lower(&mut self, draft: ExprId) -> ExprId {
        match self.states[draft.index()] {
            State::Done(lowered) => return lowered,
            State::InProgress => return UNKNOWN,
            State::Waiting if self.depth >= MAX_CHAIN => return UNKNOWN,
            State::Waiting => {}
        }
        self.states[draft.index()] = State::InProgress;
        self.depth += 1;
        let lowered = match &self.collector.drafts[draft.index()] {
            &Draft::Use { scope, name, space } => match self.collector.scopes.meaning(scope, name, space, draft.0) {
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
        self.states[draft.index()] = State::Done(lowered);
        lowered
    }

    /// Shares an expression whose operands are lowered, unless a simpler one means the same.
    fn simplify(&mut self, expr: Expr) -> ExprId {
        match expr {
            Expr::Instance(UNKNOWN) | Expr::TypeOf(UNKNOWN) | Expr::Built(UNKNOWN) | Expr::Apply(UNKNOWN, _) => UNKNOWN,
            Expr::Listeners(UNKNOWN) => UNKNOWN,
            Expr::Narrowed { declared, tested: UNKNOWN } => declared,
            Expr::Instance(of) => match *self.facts.expr(of) {
                Expr::TypeOf(value) => value,
                _ => self.share(expr),
            },
            Expr::Input { function: UNKNOWN, .. } => UNKNOWN,
            Expr::Returning { function, result: UNKNOWN } => function,
            Expr::Held(value) if !matches!(self.facts.expr(value), Expr::Member { .. }) => value,
            Expr::Operation { operator, left: UNKNOWN, .. } if !operator.tells_of_unknown() => UNKNOWN,
            Expr::Union(options) => self.simplify_choice(options, Expr::Union),
            Expr::First(options) => self.simplify_choice(options, Expr::First),
            _ => self.share(expr),
        }
    }

    /// Drops unknown and repeated options. `rebuild` makes the choice again if several are left.
    fn simplify_choice(&mut self, options: Box<[ExprId]>, rebuild: fn(Box<[ExprId]>) -> Expr) -> ExprId {
        let mut options = options.into_vec();
        options.retain(|&option| option != UNKNOWN);
        options.dedup();
        match options[..] {
            [] => UNKNOWN,
            [only] => only,
            _ => self.share(rebuild(options.into())),
        }
    }

    /// Adds an expression to the facts, unless an equal one is there. Its operands must be lowered, but not its name.
    fn share(&mut self, mut expr: Expr) -> ExprId {
        if let Some(name) = expr.name_mut() {
            *name = self.lower_name(*name);
        }
        *self.shared.entry(expr).or_insert_with_key(|expr| {
            self.facts.exprs.push(expr.clone());
            ExprId(self.facts.exprs.len() as u32 - 1)
        })
    }
}
