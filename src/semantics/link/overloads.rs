//! Chooses among definitions of one name by the number and the evident types of the arguments.
//!
//! Each overload that can take the arguments gets a cost, and the cheapest wins.
//!
//! Invariant: a choice is never empty. Where the arguments do not decide, it keeps all that remain,
//! and its evidence says so.

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::fit::{ARRAY, Cost, EXACT, is_opaque};
use super::program::{GlobalSymbol, Program};
use super::value::{Candidate, Value};
use crate::base::kinds::{Evidence, Kind, ParamKind};
use crate::semantics::facts::{Expr, Form, Space};

/// Choosing takes time quadratic in the number of overloads, so among more it is not tried.
pub(super) const MAX_OVERLOADS: usize = 200;

/// Where a list of arguments only breaks ties, it counts as more defaults than any function has.
const GATHERING: u32 = 1000;

/// The definitions that a call can mean.
pub(super) struct Choice<'c> {
    pub candidates: Vec<&'c Candidate>,
    /// The most that can be said for them. [`Evidence::Scope`] means that choosing added no doubt.
    pub evidence: Evidence,
}

impl<'c> Choice<'c> {
    pub fn all(candidates: &'c [Candidate], evidence: Evidence) -> Self {
        Self { candidates: candidates.iter().collect(), evidence }
    }

    pub fn first(&self) -> Option<&'c Candidate> {
        self.candidates.first().copied()
    }
}

/// An overload that can take the arguments.
struct Viable<'c> {
    candidate: &'c Candidate,
    cost: Cost,
}

impl<'p> Evaluator<'p> {
    /// Which of `namesakes` a call with `args` means.
    pub fn choose<'c>(&mut self, namesakes: &'c [Candidate], args: Arguments<'p>) -> Choice<'c> {
        let program = self.program;
        let rules = self.family.rules;
        if (rules.namesakes_compete && namesakes.len() > 1) || self.lacks_overload(namesakes, args) {
            return Choice::all(namesakes, Evidence::Ambiguous);
        }
        let are_functions = namesakes.first().is_some_and(|first| program.kind(first.symbol).is_callable());
        if rules.ranks_conversions && are_functions && namesakes.len() <= MAX_OVERLOADS {
            return self.choose_by_conversions(namesakes, args);
        }
        if rules.sums_costs {
            return self.choose_by_costs(namesakes, args);
        }
        // A signature, such as one under Python's `@overload`, only describes the function after it.
        let is_signature = |candidate: &Candidate| program.form(candidate.symbol) == Form::Overload;
        let has_signatures = namesakes.iter().any(is_signature);
        // With overloads, definitions that share a key can still differ in what keys leave out.
        let twins_may_differ = rules.overloads && namesakes.len() > 1;
        if !has_signatures && !twins_may_differ && are_twins(program, namesakes) {
            return Choice::all(namesakes, Evidence::Scope);
        }
        if namesakes.len() > MAX_OVERLOADS {
            return Choice::all(namesakes, Evidence::Ambiguous);
        }

        let given = self.values(args.file, args.exprs);
        if has_signatures {
            // Signatures all have the key of their implementation, so only the result's type is at stake.
            let signatures = namesakes.iter().filter(|candidate| is_signature(candidate));
            let viable = self.viable_overloads(signatures, &given, args);
            let first = viable.first().map_or(&namesakes[0], |signature| signature.candidate);
            return Choice { candidates: vec![first], evidence: Evidence::Scope };
        }
        let viable = self.viable_overloads(namesakes, &given, args);
        if rules.is_dynamic && are_of_different_types(program, &viable) {
            // The receiver decides among the alternatives of a union, and the arguments do not.
            let candidates = viable.iter().map(|overload| overload.candidate).collect();
            return Choice { candidates, evidence: Evidence::Union };
        }
        self.cheapest(&viable, &given, args).unwrap_or_else(|| Choice::all(namesakes, Evidence::Ambiguous))
    }

    /// The overloads that can take the arguments, but for those that an earlier one overrides.
    fn viable_overloads<'c>(
        &mut self,
        overloads: impl IntoIterator<Item = &'c Candidate>,
        given: &[Value],
        args: Arguments,
    ) -> Vec<Viable<'c>> {
        let mut viable: Vec<Viable> = Vec::new();
        let mut passed_over: Vec<&Candidate> = Vec::new();
        for candidate in overloads {
            if viable.iter().any(|nearer| self.overrides(nearer.candidate.symbol, candidate)) {
                continue;
            }
            if let Some(cost) = self.call_cost(candidate, given, args) {
                let heir = passed_over.iter().copied().find(|nearer| self.overrides(nearer.symbol, candidate));
                viable.push(Viable { candidate: heir.unwrap_or(candidate), cost });
            } else if self.family.rules.inherits_defaults && self.program.kind(candidate.symbol) == Kind::Method {
                // It may take the arguments after all, with the defaults of a method that it overrides.
                passed_over.push(candidate);
            }
        }
        viable
    }

    fn overrides(&mut self, nearer: GlobalSymbol, inherited: &Candidate) -> bool {
        self.family.rules.overloads
            && self.program.parent(nearer) != self.program.parent(inherited.symbol)
            && self.has_same_params(nearer, inherited)
    }

    /// The overloads that cost least, or `None` if none is viable.
    fn cheapest<'c>(&mut self, viable: &[Viable<'c>], given: &[Value], args: Arguments) -> Option<Choice<'c>> {
        let least = viable.iter().map(|overload| overload.cost).min()?;
        let mut best: Vec<&Candidate> =
            viable.iter().filter(|overload| overload.cost == least).map(|overload| overload.candidate).collect();
        let args_are_known = !given.iter().any(is_opaque);
        if args_are_known
            && best.len() > 1
            && let Some(winner) = self.most_specific(&best)
        {
            best = vec![winner];
        }
        if !args_are_known && self.family.rules.compares_type_arguments {
            // Defaults only break a tie, and there may be none once the types of all arguments are known.
            for rival in viable {
                let needs_only_more_defaults =
                    rival.cost != least && Cost { omitted: least.omitted, ..rival.cost } == least;
                if needs_only_more_defaults
                    && self.differ_where_unknown(best[0].symbol, rival.candidate.symbol, given, args)
                {
                    best.push(rival.candidate);
                }
            }
        }

        let evidence = if best.len() == 1 {
            let is_checked = args_are_known && least.guesses == 0;
            if viable.len() == 1 || is_checked { Evidence::Scope } else { Evidence::Overload }
        } else if are_twins(self.program, best.iter().copied()) {
            Evidence::Overload
        } else if self.are_alternatives(&best) {
            Evidence::Union
        } else {
            Evidence::Ambiguous
        };
        Some(Choice { candidates: best, evidence })
    }

    /// Whether two functions want different types for an argument whose type is not known.
    fn differ_where_unknown(
        &mut self,
        left: GlobalSymbol,
        right: GlobalSymbol,
        given: &[Value],
        args: Arguments,
    ) -> bool {
        let left_slots = self.match_arguments(left, args).slots;
        let right_slots = self.match_arguments(right, args).slots;
        for (arg, slots) in given.iter().zip(left_slots.into_iter().zip(right_slots)) {
            if is_opaque(arg)
                && let (Some(left_slot), Some(right_slot)) = slots
                && self.param_type(left, left_slot) != self.param_type(right, right_slot)
            {
                return true;
            }
        }
        false
    }

    /// The first overload whose parameters could be passed on to all the others. It is
    /// `add(Cart)` rather than `add(Object)`.
    fn most_specific<'c>(&mut self, tied: &[&'c Candidate]) -> Option<&'c Candidate> {
        tied.iter()
            .copied()
            .find(|overload| tied.iter().all(|rival| self.is_as_specific(overload.symbol, rival.symbol)))
    }

    fn is_as_specific(&mut self, function: GlobalSymbol, rival: GlobalSymbol) -> bool {
        for position in 0..self.program.declaration(function).params.len() {
            let param = self.param_type(function, position);
            let rival_param = self.param_type(rival, position);
            if let (Some(param), Some(rival_param)) = (param, rival_param) {
                let surely_fits = self.fit(&param, &rival_param).is_some_and(|cost| cost.guesses == 0 && !cost.boxing);
                if !surely_fits {
                    return false;
                }
            }
        }
        true
    }

    /// Whether these are the members of different types in a union, and not overloads at all.
    fn are_alternatives(&self, candidates: &[&Candidate]) -> bool {
        let program = self.program;
        !self.family.rules.overloads
            && candidates.iter().all(|candidate| program.form(program.parent(candidate.symbol)) != Form::Extension)
    }

    /// How badly the values `given` for `args` fit a function, or `None` if it cannot take them.
    pub fn call_cost(&mut self, function: &Candidate, given: &[Value], args: Arguments) -> Option<Cost> {
        let declaration = self.program.declaration(function.symbol);
        let matching = self.match_arguments(function.symbol, args);
        if matching.lacks_required {
            return None;
        }
        let defaults = declaration.params.len().saturating_sub(given.len()) as u32;
        let gathers = declaration.params.iter().any(|param| param.kind == ParamKind::Variadic);
        let mut total = Cost { omitted: defaults + u32::from(!declaration.generics.is_empty()), ..EXACT };
        if !self.family.rules.compares_type_arguments {
            total.variadic = gathers;
        } else if gathers {
            total.omitted += GATHERING;
        }
        for (position, (arg, slot)) in given.iter().zip(matching.slots).enumerate() {
            if position == 0 && self.program.passes_receiver(args.file, function.symbol) {
                let receiver = self.value(function.symbol.file, declaration.receiver);
                total = total.plus(self.fit(arg, &receiver)?);
                continue;
            }
            let slot = slot?;
            let declared = self.param_type(function.symbol, slot)?.substitute(&function.bindings);
            // An array can stand for all of the remaining arguments, as in `sum(numbers)` for `sum(int... all)`.
            let is_only_variadic_arg = slot == position && given.len() == position + 1;
            let is_named = matches!(self.program.facts(args.file).expr(args.exprs[position]), Expr::Keyword(..));
            if declaration.params[slot].kind == ParamKind::Variadic
                && (is_only_variadic_arg || is_named)
                && let Some(array) = self.array_of(declared.clone())
                && let Some(cost) = self.fit(arg, &array)
                && !is_opaque(arg)
            {
                total = Cost { variadic: false, ..total }.plus(cost);
                continue;
            }
            total = total.plus(self.fit(arg, &declared)?);
        }
        Some(total)
    }

    /// An instance of the library's array type, if it has one.
    pub fn array_of(&mut self, element: Value) -> Option<Value> {
        let array_type = self.library_name(ARRAY, Space::TYPE);
        let class = self.instance_of(array_type).class()?;
        Some(Value::object(class, vec![element]))
    }
}

/// Whether there are several methods, and they are not all of one type.
fn are_of_different_types(program: &Program, viable: &[Viable]) -> bool {
    let symbols = viable.iter().map(|overload| overload.candidate.symbol);
    symbols.clone().all(|symbol| program.kind(symbol) == Kind::Method)
        && symbols.clone().zip(symbols.skip(1)).any(|(left, right)| program.parent(left) != program.parent(right))
}

/// Whether these are one definition for several platforms or branches, so that a use means each.
pub(super) fn are_twins<'c>(program: &Program, candidates: impl IntoIterator<Item = &'c Candidate>) -> bool {
    let mut keys = candidates.into_iter().map(|candidate| program.plain_key(candidate.symbol));
    let first = keys.next();
    keys.all(|key| Some(key) == first)
}
