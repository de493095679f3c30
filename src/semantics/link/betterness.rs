//! Chooses among overloads by comparing them argument by argument, in a language with
//! [`Rules::ranks_conversions`](super::Rules::ranks_conversions).
//!
//! An overload beats another if no argument converts worse and one converts better. Only between equal conversions do
//! type parameters, `params` lists and defaults count against it.
//!
//! Invariant: overloads that differ only where the type of an argument is unknown never beat each other. The call is
//! then ambiguous, and is kept as a candidate for each.

use std::cmp::{Ordering, Reverse};
use std::rc::Rc;

use super::arguments::Arguments;
use super::conversions::Conversion;
use super::evaluate::Evaluator;
use super::fit::is_opaque;
use super::overloads::{Choice, are_twins};
use super::program::GlobalSymbol;
use super::value::{Candidate, SELF, Value, bound_value};
use crate::base::kinds::{Evidence, ParamKind, Visibility};
use crate::semantics::facts::{NameHash, UNKNOWN};

/// How one argument goes to one overload.
struct Passed {
    param: Value,
    conversion: Conversion,
}

/// What counts against an overload when the conversions are equal. The first field counts most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Handicap {
    is_extension: bool,
    is_generic: bool,
    /// Whether the last arguments are gathered into a `params` list.
    gathers: bool,
    needs_defaults: bool,
    param_count: Reverse<usize>,
}

/// An overload that can take the arguments.
struct Applicable<'c> {
    candidate: &'c Candidate,
    /// The names of its type parameters.
    generics: Vec<NameHash>,
    args: Vec<Passed>,
    /// How the value before the dot goes to an extension method.
    receiver: Option<Passed>,
    handicap: Handicap,
}

impl Applicable<'_> {
    fn is_sure(&self) -> bool {
        self.args.iter().all(|passed| passed.conversion.is_sure)
    }
}

impl<'p> Evaluator<'p> {
    /// Which of `namesakes` a call with `args` means.
    pub fn choose_by_conversions<'c>(&mut self, namesakes: &'c [Candidate], args: Arguments<'p>) -> Choice<'c> {
        let in_reach = self.overloads_in_reach(namesakes, args);
        match in_reach.len() {
            // The method that takes these arguments may be one that a type from outside declares.
            0 => return Choice { candidates: namesakes.iter().collect(), evidence: Evidence::Ambiguous },
            1 if !self.may_have_outside_overloads(in_reach[0].symbol) => {
                return Choice { candidates: in_reach, evidence: Evidence::Scope };
            }
            _ => {}
        }
        let mut applicable = self.applicable_overloads(&in_reach, args);
        self.drop_hidden(&mut applicable, namesakes);

        let mut unbeaten = Vec::new();
        for overload in &applicable {
            if !applicable.iter().any(|rival| self.beats(rival, overload)) {
                unbeaten.push(overload);
            }
        }
        let candidates: Vec<&Candidate> = unbeaten.iter().map(|overload| overload.candidate).collect();
        let evidence = match unbeaten[..] {
            [] => return Choice { candidates: in_reach, evidence: Evidence::Ambiguous },
            // The outside type may well have a method of its own that takes these arguments, and that would win.
            [best] if best.handicap.is_extension && !best.is_sure() && self.has_common_name(best.candidate.symbol) => {
                Evidence::Ambiguous
            }
            [best] if applicable.len() == 1 || best.is_sure() => Evidence::Scope,
            [_] => Evidence::Overload,
            _ if are_twins(self.program, candidates.iter().copied()) && have_same_params(&unbeaten) => {
                Evidence::Overload
            }
            _ => Evidence::Ambiguous,
        };
        Choice { candidates, evidence }
    }

    /// The methods that a name without arguments can mean: those that no earlier one overrides.
    pub fn without_replaced(&mut self, namesakes: Rc<[Candidate]>) -> Rc<[Candidate]> {
        if !self.family.rules.ranks_conversions || namesakes.len() == 1 {
            return namesakes;
        }
        let nearest = namesakes[0].symbol;
        if !self.program.kind(nearest).is_callable() {
            return namesakes;
        }
        namesakes.iter().filter(|namesake| !self.replaces(nearest, namesake)).cloned().collect()
    }

    /// The overloads that can take the arguments that are written so far. In other languages, it is all of them.
    pub fn overloads_so_far(&mut self, namesakes: Rc<[Candidate]>, args: Arguments<'p>) -> Rc<[Candidate]> {
        if !self.family.rules.ranks_conversions || namesakes.len() == 1 {
            return namesakes;
        }
        let in_reach = self.overloads_in_reach(&namesakes, args);
        self.applicable_overloads(&in_reach, args).iter().map(|overload| overload.candidate.clone()).collect()
    }

    /// The type of the parameter that takes the last of `args`, if all overloads that can take them agree on it.
    pub fn agreed_param_type(&mut self, namesakes: Rc<[Candidate]>, args: Arguments<'p>) -> Option<Value> {
        let mut agreed = None;
        for function in self.overloads_so_far(namesakes, args).iter() {
            let slots = self.match_arguments(function.symbol, self.without_receiver(function, args)).slots;
            let &Some(slot) = slots.last()? else { return None };
            let param = self.param_type(function.symbol, slot)?.substitute(&self.infer(function, args));
            if agreed.as_ref().is_some_and(|earlier| *earlier != param) {
                return None;
            }
            agreed = Some(param);
        }
        agreed
    }

    /// The arguments that go to the parameters. An extension method that is called through its class, as in
    /// `Prices.Total(cart, 2)`, takes its receiver as the first argument.
    pub fn without_receiver(&self, function: &Candidate, args: Arguments<'p>) -> Arguments<'p> {
        if !self.family.rules.ranks_conversions || !self.is_extension_method(function.symbol) {
            return args;
        }
        let holder = self.program.whole(self.program.parent(function.symbol));
        let before_dot = bound_value(&function.bindings, SELF).and_then(Value::class);
        match args.exprs.split_first() {
            Some((_, exprs)) if before_dot == Some(holder) => Arguments { exprs, ..args },
            _ => args,
        }
    }

    /// Whether a method competes with some that only a type from outside declares, as `Equals(Cart)` does.
    fn may_have_outside_overloads(&self, function: GlobalSymbol) -> bool {
        let takes_arguments = !self.program.declaration(function).params.is_empty();
        let is_ours = !self.program.is_library(function.file);
        takes_arguments && is_ours && (self.is_extension_method(function) || self.has_common_name(function))
    }

    fn has_common_name(&self, function: GlobalSymbol) -> bool {
        !self.program.is_library(function.file) && self.family.rules.is_common_method(self.program.name_text(function))
    }

    fn is_extension_method(&self, function: GlobalSymbol) -> bool {
        self.program.declaration(function).receiver != UNKNOWN
    }

    /// The overloads that the file may call with this many arguments, but for those that an earlier one overrides.
    fn overloads_in_reach<'c>(&mut self, namesakes: &'c [Candidate], args: Arguments<'p>) -> Vec<&'c Candidate> {
        let mut in_reach: Vec<&Candidate> = Vec::new();
        for candidate in namesakes {
            let matching = self.match_arguments(candidate.symbol, self.without_receiver(candidate, args));
            let takes_all = !matching.lacks_required && !matching.slots.contains(&None);
            if takes_all
                && self.is_accessible(candidate.symbol)
                && !in_reach.iter().any(|nearer| self.replaces(nearer.symbol, candidate))
            {
                in_reach.push(candidate);
            }
        }
        in_reach
    }

    /// Whether the file that is being linked has a part of the type of a private method.
    fn is_accessible(&self, function: GlobalSymbol) -> bool {
        let program = self.program;
        if program.declaration(function).visibility != Visibility::Private || program.is_library(function.file) {
            return true;
        }
        let class = program.whole(program.parent(function));
        // A component's template is a part of its class.
        program.templates.files.has(self.home)
            || class.file == self.home
            || program.extensions_of(class).iter().any(|part| part.file == self.home)
    }

    /// Whether `nearer` overrides or hides `inherited`.
    fn replaces(&mut self, nearer: GlobalSymbol, inherited: &Candidate) -> bool {
        let program = self.program;
        program.parent(nearer) != program.parent(inherited.symbol)
            && !self.is_extension_method(inherited.symbol)
            && !program.is_library(nearer.file)
            && program.generics(nearer).len() == program.generics(inherited.symbol).len()
            && self.has_same_params(nearer, inherited)
    }

    fn applicable_overloads<'c>(&mut self, overloads: &[&'c Candidate], args: Arguments<'p>) -> Vec<Applicable<'c>> {
        let given = self.values(args.file, args.exprs);
        overloads.iter().filter_map(|candidate| self.applicable(candidate, &given, args)).collect()
    }

    fn applicable<'c>(
        &mut self,
        candidate: &'c Candidate,
        given: &[Value],
        args: Arguments<'p>,
    ) -> Option<Applicable<'c>> {
        let Candidate { symbol, bindings } = candidate;
        let declaration = self.program.declaration(*symbol);
        let generics: Vec<NameHash> = self.program.generics(*symbol).collect();
        let open: Vec<NameHash> =
            generics.iter().copied().filter(|&name| bound_value(bindings, name).is_none()).collect();
        let own_args = self.without_receiver(candidate, args);
        let (leading, given) = given.split_at(args.exprs.len() - own_args.exprs.len());

        let mut receiver = None;
        if self.is_extension_method(*symbol) {
            // The bindings would make the declared type equal to the receiver's, and so hide which is nearer.
            let param = self.value(symbol.file, declaration.receiver);
            let value = leading.first().or(bound_value(bindings, SELF)).unwrap_or(&Value::Unknown);
            receiver = Some(Passed { conversion: self.ranked_conversion(value, &param, &generics)?, param });
        }

        let mut gathers = declaration.params.iter().any(|param| param.kind == ParamKind::Variadic);
        let mut passed = Vec::with_capacity(given.len());
        for (arg, slot) in given.iter().zip(self.match_arguments(*symbol, own_args).slots) {
            let slot = slot?;
            let param = self.param_type(*symbol, slot)?.substitute(bindings);
            let may_be_whole_list = declaration.params[slot].kind == ParamKind::Variadic && given.len() == slot + 1;
            if may_be_whole_list && let Some(list) = self.passed_as_whole_list(arg, &param, &open) {
                gathers = false;
                passed.push(list);
            } else {
                passed.push(Passed { conversion: self.ranked_conversion(arg, &param, &open)?, param });
            }
        }

        let typed = given.iter().zip(&passed).filter(|(arg, _)| !self.is_typeless(arg)).map(|(_, passed)| passed);
        let sources = typed.chain(&receiver);
        let can_infer = |&name: &NameHash| sources.clone().any(|source| may_mention(&source.param, name));
        if !args.open_ended && !open.iter().all(can_infer) {
            return None;
        }
        let handicap = Handicap {
            is_extension: receiver.is_some(),
            is_generic: !declaration.generics.is_empty(),
            gathers,
            needs_defaults: declaration.params.len() > given.len() + usize::from(gathers),
            param_count: Reverse(declaration.params.len()),
        };
        Some(Applicable { candidate, generics, args: passed, receiver, handicap })
    }

    /// Passes an array for all of a `params` list of `item`s.
    fn passed_as_whole_list(&mut self, arg: &Value, item: &Value, open: &[NameHash]) -> Option<Passed> {
        if is_opaque(arg) {
            return None;
        }
        let param = self.array_of(item.clone())?;
        Some(Passed { conversion: self.standard_conversion(arg, &param, open)?, param })
    }

    /// A method that surely takes the arguments hides the extension methods and those of its type's bases, however
    /// well they would fit.
    fn drop_hidden(&mut self, applicable: &mut Vec<Applicable>, namesakes: &[Candidate]) {
        let program = self.program;
        let is_ours = |overload: &Applicable| !program.is_library(overload.candidate.symbol.file);
        let Some(nearest) = applicable.iter().find(|overload| is_ours(overload) && overload.is_sure()) else { return };
        if nearest.handicap.is_extension {
            // The library declares the standard extension methods as members, but the repository's are nearer.
            applicable.retain(is_ours);
            return;
        }
        let method = nearest.candidate.symbol;
        let class_of = |function: GlobalSymbol| program.whole(program.parent(function));
        // An override counts as a method of the base that first declares it.
        let is_override = namesakes.iter().any(|namesake| self.replaces(method, namesake));
        let bases = self.lineage(class_of(method));
        let is_inherited = |function| bases[1..].iter().any(|base| base.class() == Some(class_of(function)));
        applicable
            .retain(|other| !other.handicap.is_extension && (is_override || !is_inherited(other.candidate.symbol)));
    }

    fn beats(&mut self, overload: &Applicable, rival: &Applicable) -> bool {
        let receivers = overload.receiver.iter().zip(&rival.receiver);
        let mut is_better_somewhere = false;
        let mut is_undecided_somewhere = false;
        for (own, theirs) in overload.args.iter().zip(&rival.args).chain(receivers) {
            match self.compare_passed(own, theirs, overload, rival) {
                Some(Ordering::Less) => is_better_somewhere = true,
                Some(Ordering::Greater) => return false,
                Some(Ordering::Equal) => {}
                None => is_undecided_somewhere = true,
            }
        }
        is_better_somewhere || (!is_undecided_somewhere && overload.handicap < rival.handicap)
    }

    /// Compares how two overloads take one argument. The lesser is the better, and `None` means that it is not known.
    fn compare_passed(
        &mut self,
        own: &Passed,
        theirs: &Passed,
        overload: &Applicable,
        rival: &Applicable,
    ) -> Option<Ordering> {
        if own.param == theirs.param {
            return Some(Ordering::Equal);
        }
        match (own.conversion.is_sure, theirs.conversion.is_sure) {
            (true, true) => {}
            (true, false) if own.conversion.is_near() => return Some(Ordering::Less),
            (false, true) if theirs.conversion.is_near() => return Some(Ordering::Greater),
            _ => return None,
        }
        if own.conversion.rank != theirs.conversion.rank {
            return Some(own.conversion.rank.cmp(&theirs.conversion.rank));
        }
        // Of two targets that are equally far, the one that converts to the other is better.
        let is_sure = |conversion: Option<Conversion>| conversion.is_some_and(|conversion| conversion.is_sure);
        let is_narrower = is_sure(self.ranked_conversion(&own.param, &theirs.param, &rival.generics));
        let is_wider = is_sure(self.ranked_conversion(&theirs.param, &own.param, &overload.generics));
        Some(is_wider.cmp(&is_narrower))
    }
}

/// Whether the type parameter `name` could be inferred from an argument for this parameter. An outside type forgets its type
/// arguments, and only knows that it had some.
fn may_mention(param: &Value, name: NameHash) -> bool {
    let in_part = |part: &Value| may_mention(part, name);
    match param {
        Value::Param(param) => param.name == name,
        Value::Foreign(outsider) => outsider.holds_ours,
        Value::Object(object) => object.args.iter().any(in_part),
        Value::Function(function) => function.params.iter().any(in_part) || in_part(&function.returns),
        Value::Tuple(parts) => parts.iter().any(in_part),
        _ => true,
    }
}

fn have_same_params(overloads: &[&Applicable]) -> bool {
    overloads.windows(2).all(|pair| {
        let receivers = pair[0].receiver.iter().zip(&pair[1].receiver);
        pair[0].args.iter().zip(&pair[1].args).chain(receivers).all(|(left, right)| left.param == right.param)
    })
}
