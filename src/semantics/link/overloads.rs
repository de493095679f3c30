//! Chooses among definitions of one name by the number and evident types of the arguments.

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::hierarchy::class_of;
use super::program::Sym;
use super::value::{Candidate, FOREIGN, Value};
use crate::base::kinds::{Evidence, Kind, ParamKind};
use crate::semantics::facts::{Form, NameHash, Parameter, Space};

/// How badly an argument fits a parameter; the order of the fields is their weight.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    /// A parameter gets no argument, and only a prototype could give it a default.
    lacking: bool,
    variadic: bool,
    boxing: bool,
    /// Fits that could not be checked.
    guesses: u32,
    distance: u32,
    /// Whether defaults are needed, and whether type arguments are.
    omitted: u32,
}

/// Choosing takes time quadratic in their number.
const MAX_OVERLOADS: usize = 200;

const EXACT: Cost = Cost { lacking: false, variadic: false, boxing: false, guesses: 0, distance: 0, omitted: 0 };
const GUESS: Cost = Cost { guesses: 1, ..EXACT };
const TO_ROOT_TYPE: Cost = Cost { distance: 1000, ..EXACT };

impl Cost {
    fn plus(self, other: Self) -> Self {
        Self {
            variadic: self.variadic || other.variadic,
            boxing: self.boxing || other.boxing,
            guesses: self.guesses + other.guesses,
            distance: self.distance + other.distance,
            ..self
        }
    }
}

impl<'p> Evaluator<'p> {
    /// The definitions that a call can mean, and the most that can be said for them.
    pub fn choose<'c>(&mut self, all: &'c [Candidate], args: Arguments<'p>) -> (Vec<&'c Candidate>, Evidence) {
        if self.family.rules.namesakes_compete && all.len() > 1 {
            return (all.iter().collect(), Evidence::Ambiguous);
        }
        let program = self.program;
        let name_in_file = |candidate: &Candidate| program.plain_key(candidate.sym);
        let is_overload = |candidate: &Candidate| program.symbol(candidate.sym).form == Form::Overload;
        let has_signatures = all.iter().any(is_overload);
        // Twins are one definition for several platforms or branches, and the call means each.
        let are_twins = all.iter().all(|other| name_in_file(other) == name_in_file(&all[0]));
        // With overloads, they can also differ in what their ids leave out.
        let may_differ = self.family.rules.overloads && !self.family.rules.textual_includes && all.len() > 1;
        if !has_signatures && are_twins && !may_differ {
            return (all.iter().collect(), Evidence::Scope);
        }
        if all.len() > MAX_OVERLOADS {
            return (all.iter().collect(), Evidence::Ambiguous);
        }
        let given = self.values(args.file, args.exprs);
        let mut fitting: Vec<(Cost, &Candidate)> = Vec::new();
        for candidate in all.iter().filter(|candidate| !has_signatures || is_overload(candidate)) {
            let is_overridden = |(_, nearer): &(Cost, &Candidate)| {
                self.family.rules.overloads
                    && program.parent(nearer.sym) != program.parent(candidate.sym)
                    && self.has_same_params(nearer.sym, candidate)
            };
            if !fitting.iter().any(is_overridden) {
                fitting.extend(self.cost(candidate, &given, args).map(|cost| (cost, candidate)));
            }
        }
        if has_signatures {
            // They all have one key, so only the type of the result is at stake.
            return (vec![fitting.first().map_or(&all[0], |(_, first)| first)], Evidence::Scope);
        }
        let Some(least) = fitting.iter().map(|(cost, _)| *cost).min() else {
            return (all.iter().collect(), Evidence::Ambiguous);
        };
        let only_one_fits = fitting.len() == 1;
        let args_are_known = given.iter().all(|arg| !is_opaque(arg));
        let cheapest = fitting.iter().filter(|(cost, _)| *cost == least);
        let mut best: Vec<&Candidate> = cheapest.map(|(_, candidate)| *candidate).collect();
        if args_are_known && best.len() > 1 {
            let tied = best.clone();
            let wins = |a: &&Candidate| tied.iter().all(|b| self.is_as_specific(a.sym, b.sym));
            best = tied.iter().copied().find(wins).map_or(best, |winner| vec![winner]);
        }
        let evidence = match best.len() {
            1 if only_one_fits || args_are_known && least.guesses == 0 => Evidence::Scope,
            1 => Evidence::Overload,
            _ if best.iter().all(|other| name_in_file(other) == name_in_file(best[0])) => Evidence::Overload,
            _ if self.are_alternatives(&best) => Evidence::Union,
            _ => Evidence::Ambiguous,
        };
        (best, evidence)
    }

    /// Whether these are the members of different types in a union, and not overloads at all.
    fn are_alternatives(&self, candidates: &[&Candidate]) -> bool {
        let owner = |candidate: &Candidate| self.program.parent(candidate.sym);
        !self.family.rules.overloads && candidates.iter().all(|c| self.program.symbol(owner(c)).form != Form::Extension)
    }

    fn cost(&mut self, function: &Candidate, given: &[Value], args: Arguments) -> Option<Cost> {
        let (program, matching) = (self.program, self.matching(function.sym, args));
        let symbol = program.symbol(function.sym);
        if matching.lacks_some && !self.family.rules.prototypes {
            return None;
        }
        let is_variadic = symbol.params.iter().any(|param| param.kind == ParamKind::Variadic);
        let omitted = u32::from(symbol.params.len() > given.len()) + u32::from(!symbol.generics.is_empty());
        let mut total = Cost { variadic: is_variadic, omitted, ..EXACT };
        total.lacking = matching.lacks_some;
        for (position, (arg, slot)) in given.iter().zip(matching.slots).enumerate() {
            let declared = self.param_type(function.sym, slot?)?.substitute(&function.bindings);
            if symbol.params[slot?].kind == ParamKind::Variadic && slot? == position && given.len() == position + 1 {
                // An array can stand for all of the remaining arguments.
                let whole = self.array_of(declared.clone()).and_then(|array| self.fit(arg, &array));
                if let Some(cost) = whole.filter(|_| !is_opaque(arg)) {
                    return Some(Cost { variadic: false, ..total }.plus(cost));
                }
            }
            total = total.plus(self.fit(arg, &declared)?);
        }
        Some(total)
    }

    /// How far up its hierarchy `value` is a `wanted`, if it is known to be one.
    pub fn distance(&mut self, value: &Value, wanted: &Value) -> Option<u32> {
        self.fit(value, wanted).filter(|cost| cost.guesses == 0 && wanted.is_known()).map(|cost| cost.distance)
    }

    fn array_of(&mut self, element: Value) -> Option<Value> {
        let array = self.library_name(ARRAY, Space::TYPE);
        class_of(&self.instance(array)).map(|array| Value::object(array, vec![element]))
    }

    fn is_as_specific(&mut self, a: Sym, b: Sym) -> bool {
        (0..self.program.symbol(a).params.len()).all(|position| {
            match (self.param_type(a, position), self.param_type(b, position)) {
                (Some(a), Some(b)) => self.fit(&a, &b).is_some_and(|cost| cost.guesses == 0 && !cost.boxing),
                _ => true,
            }
        })
    }

    /// Whether `method` has the parameters of `inherited`, and so overrides it.
    pub fn has_same_params(&mut self, method: Sym, inherited: &Candidate) -> bool {
        let (program, count) = (self.program, self.program.symbol(method).params.len());
        count == self.program.symbol(inherited.sym).params.len()
            && (0..count).all(|position| {
                let own = self.param_type(method, position).unwrap_or(Value::Unknown);
                let other = self.param_type(inherited.sym, position).unwrap_or(Value::Unknown);
                let (a, b) =
                    (&program.symbol(method).params[position], &program.symbol(inherited.sym).params[position]);
                let label = |sym: Sym, param: &Parameter| {
                    (!param.by_position).then(|| program.facts(sym.file).names.hash(param.label))
                };
                label(method, a) == label(inherited.sym, b)
                    && (self.is_same_type(&own, &other)
                        || self.is_same_type(&own, &other.substitute(&inherited.bindings)))
            })
    }

    fn is_same_type(&self, a: &Value, b: &Value) -> bool {
        match (a, b) {
            (Value::Object(a), Value::Object(b)) if self.program.name(a.class) == ARRAY => {
                a.class == b.class && a.args.iter().zip(&b.args).all(|(a, b)| self.is_same_type(a, b))
            }
            (Value::Param(_), Value::Param(_))
            | (Value::Function(_), Value::Function(_))
            | (Value::Unknown, Value::Unknown) => true,
            _ => self.type_name(a).is_some() && self.type_name(a) == self.type_name(b),
        }
    }

    fn type_name(&self, value: &Value) -> Option<NameHash> {
        match value {
            Value::Object(object) => Some(self.program.name(object.class)),
            Value::Foreign(name) => Some(*name),
            _ => None,
        }
    }

    fn conversions(&self, value: &Value) -> Option<&'static [&'static str]> {
        let &Value::Foreign(name) = value else { return None };
        let mut primitives = self.family.rules.primitives.iter();
        primitives.find(|(primitive, _)| NameHash::of(primitive) == name).map(|(_, wider)| *wider)
    }

    /// `None` if the argument cannot be passed for the parameter.
    fn fit(&mut self, arg: &Value, param: &Value) -> Option<Cost> {
        self.step(|this| this.fit_once(arg, param)).unwrap_or(Some(GUESS))
    }

    fn fit_once(&mut self, arg: &Value, param: &Value) -> Option<Cost> {
        let (from_primitive, to_primitive) = (self.conversions(arg), self.conversions(param));
        let takes_anything = self.type_name(param) == Some(NameHash::of(self.family.rules.root_type));
        match (arg, param) {
            _ if is_opaque(arg) => Some(GUESS),
            (Value::Param(a), Value::Param(b)) if a.name == b.name && !b.bound.is_known() => Some(EXACT),
            (Value::Null, _) => to_primitive.is_none().then_some(EXACT),
            (_, Value::Param(param)) if param.bound.is_known() => {
                let bound = self.fit(arg, &param.bound.options()[0])?;
                Some(bound.plus(Cost { distance: 1, ..EXACT }))
            }
            (_, Value::Union(options)) => options.iter().filter_map(|option| self.fit(arg, option)).min(),
            (Value::Function(_) | Value::Named(..), _)
                if self.family.rules.overloads || self.signature(param).is_some() =>
            {
                self.fit_lambda(arg, param)
            }
            (_, Value::Param(_) | Value::Unknown) => Some(Cost { boxing: from_primitive.is_some(), ..TO_ROOT_TYPE }),
            _ if takes_anything => Some(Cost { boxing: from_primitive.is_some(), ..TO_ROOT_TYPE }),
            (Value::Param(arg), _) => {
                arg.bound.options().iter().filter(|b| b.is_known()).filter_map(|b| self.fit(b, param)).min()
            }
            (Value::Union(options), _) => {
                options.iter().try_fold(EXACT, |worst, option| Some(worst.max(self.fit(option, param)?)))
            }
            _ if from_primitive.is_some() || to_primitive.is_some() => self.fit_primitive(arg, param),
            (Value::Object(object), _) => {
                if class_of(param) == Some(object.class) && self.program.name(object.class) == ARRAY {
                    return self.fit_elements(arg, param);
                }
                let lineage = self.lineage(object.class);
                let is_param = |ancestor: &Value| match (ancestor, param) {
                    (Value::Object(a), Value::Object(b)) => a.class == b.class,
                    (Value::Foreign(a), Value::Foreign(b)) => a == b,
                    _ => false,
                };
                if let Some(steps) = lineage.iter().position(is_param) {
                    return Some(Cost { distance: steps as u32, ..EXACT });
                }
                let has_unknown_base = lineage.iter().any(|ancestor| class_of(ancestor).is_none());
                (has_unknown_base && self.may_be_outside_base(param)).then_some(GUESS)
            }
            (Value::Foreign(a), Value::Foreign(b)) if a == b => Some(EXACT),
            (Value::Foreign(_), _) => self.may_be_outside_base(param).then_some(GUESS),
            (Value::Tuple(_), Value::Tuple(_)) | (Value::Class(_), Value::Class(_)) => Some(EXACT),
            _ => (!self.family.rules.overloads).then_some(GUESS),
        }
    }

    /// Whether a type from outside the repository could inherit from this one.
    fn may_be_outside_base(&self, param: &Value) -> bool {
        match class_of(param) {
            Some(class) => {
                let symbol = self.program.symbol(class);
                self.program.is_library(class.file) && (symbol.kind == Kind::Interface || symbol.form == Form::Abstract)
            }
            None => true,
        }
    }

    fn fit_lambda(&mut self, arg: &Value, param: &Value) -> Option<Cost> {
        match (arg, self.signature(param)) {
            (Value::Function(lambda), Some(expected)) if self.family.rules.overloads => {
                // A lambda that names no parameters can use implicit ones.
                (lambda.params.len() == expected.params.len())
                    .then_some(EXACT)
                    .or(lambda.params.is_empty().then_some(GUESS))
            }
            (_, Some(_)) => Some(EXACT),
            _ => (matches!(param, Value::Foreign(_)) && self.conversions(param).is_none()).then_some(GUESS),
        }
    }

    /// Arrays of primitives do not convert.
    fn fit_elements(&mut self, arg: &Value, param: &Value) -> Option<Cost> {
        let (Value::Object(arg), Value::Object(param)) = (arg, param) else { return None };
        let (Some(from), Some(to)) = (arg.args.first(), param.args.first()) else { return Some(GUESS) };
        if !is_opaque(from) && (self.conversions(from).is_some() || self.conversions(to).is_some()) {
            return (from == to).then_some(EXACT);
        }
        self.fit(from, to).map(|cost| Cost { distance: cost.distance.min(TO_ROOT_TYPE.distance - 1), ..cost })
    }

    fn fit_primitive(&mut self, arg: &Value, param: &Value) -> Option<Cost> {
        let (from, to) = (self.type_name(arg)?, self.type_name(param)?);
        if from == to {
            return Some(EXACT);
        }
        let boxing = Cost { boxing: true, ..EXACT };
        let Some(targets) = self.conversions(arg) else {
            let is_boxed_as = |targets: &[&str]| targets.last().is_some_and(|boxed| NameHash::of(boxed) == from);
            let (unboxed, _) = self.family.rules.primitives.iter().find(|(_, targets)| is_boxed_as(targets))?;
            return Some(self.fit(&Value::Foreign(NameHash::of(unboxed)), param)?.plus(boxing));
        };
        let (boxed, wider) = targets.split_last()?;
        if self.conversions(param).is_some() {
            let steps = wider.iter().position(|wider| NameHash::of(wider) == to)?;
            return Some(Cost { distance: steps as u32 + 1, ..EXACT });
        }
        let boxed = self.library_name(NameHash::of(boxed), Space::TYPE);
        let boxed = self.instance(boxed);
        Some(self.fit(&boxed, param)?.plus(boxing))
    }
}

/// The library's name for the built-in array type, in every language.
const ARRAY: NameHash = NameHash::of_const("Array");

fn is_opaque(value: &Value) -> bool {
    matches!(value, Value::Unknown | Value::Outside(_)) || *value == FOREIGN
}
