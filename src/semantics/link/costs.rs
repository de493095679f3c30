//! Chooses among overloads as C++ does, by the implicit conversion that each argument needs.
//!
//! In code that compiles, the right overload is no worse than any other for each argument. It is therefore the one
//! whose costs have the smallest sum.
//!
//! Invariant: an argument of unknown type costs every overload the same, so it rules none out and favours none.

use super::arguments::Arguments;
use super::calls::CONSTRUCTOR;
use super::evaluate::Evaluator;
use super::fit::is_opaque;
use super::operations::has_const_receiver;
use super::overloads::{Choice, MAX_OVERLOADS, are_twins};
use super::program::{FileId, GlobalSymbol};
use super::value::{Candidate, Object, Value};
use crate::base::kinds::{Evidence, Kind, ParamKind};
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Operator, Space, special};

const EXACT: u32 = 0;
/// Between overloads that are otherwise equal, a template loses.
const TEMPLATE: u32 = 1;
/// The types agree but for `const` or `&&`.
const ADJUSTMENT: u32 = 2;
/// The types agree, but a constant or a named value is passed where none is wanted.
const MISMATCH: u32 = 8;
const PROMOTION: u32 = 100;
const CONVERSION: u32 = 200;
/// One step from a class to its base.
const BASE_STEP: u32 = 10;
/// A pointer becomes `void *` or `bool` only if it can become no pointer to a base.
const LAST_CONVERSION: u32 = 400;
/// One of the types is from outside, so it is not known whether it converts.
const UNCHECKED: u32 = 600;
const USER_CONVERSION: u32 = 2000;
const ELLIPSIS: u32 = 10_000;
/// The call needs a default that no known prototype gives.
const LACKING: u32 = 100_000;

const CONVERSION_OPERATOR: NameHash = NameHash::of_const(special::IMPLICIT_CONVERSION);
const BOOL: NameHash = NameHash::of_const("bool");
const INT: NameHash = NameHash::of_const("int");
const FLOAT: NameHash = NameHash::of_const("float");
const DOUBLE: NameHash = NameHash::of_const("double");
const VOID: NameHash = NameHash::of_const("void");
/// The type of the literal `0`, which is an `int` that also serves as a null pointer.
const ZERO: NameHash = NameHash::of_const("0");

/// The arithmetic types, from the narrowest to the widest.
const NUMBERS: [NameHash; 18] = [
    BOOL,
    NameHash::of_const("char"),
    NameHash::of_const("signed char"),
    NameHash::of_const("unsigned char"),
    NameHash::of_const("short"),
    NameHash::of_const("unsigned short"),
    NameHash::of_const("char16_t"),
    NameHash::of_const("wchar_t"),
    INT,
    NameHash::of_const("char32_t"),
    NameHash::of_const("unsigned int"),
    NameHash::of_const("long"),
    NameHash::of_const("unsigned long"),
    NameHash::of_const("long long"),
    NameHash::of_const("unsigned long long"),
    FLOAT,
    DOUBLE,
    NameHash::of_const("long double"),
];

/// How wide a value's type is, if it is a number.
pub(super) fn number_rank(value: &Value) -> Option<usize> {
    let Value::Foreign(outsider) = value else { return None };
    rank_of(if outsider.name == ZERO { INT } else { outsider.name })
}

fn rank_of(name: NameHash) -> Option<usize> {
    NUMBERS.iter().position(|&number| number == name)
}

fn is_builtin(value: &Value, name: NameHash) -> bool {
    matches!(value, Value::Foreign(outsider) if outsider.name == name)
}

/// Whether a value's type is not known, or is known only once a template is used.
fn is_open(value: &Value) -> bool {
    is_opaque(value) || matches!(value, Value::Param(_) | Value::Union(_))
}

/// Whether a value's type is from outside, and nothing is known of it but its name.
fn is_unchecked(value: &Value) -> bool {
    matches!(value, Value::Foreign(_)) && number_rank(value).is_none()
}

fn number_cost(given: usize, wanted: usize) -> u32 {
    let is_promotion =
        (given < wanted && NUMBERS[wanted] == INT) || (NUMBERS[given] == FLOAT && NUMBERS[wanted] == DOUBLE);
    if given == wanted {
        EXACT
    } else if is_promotion {
        PROMOTION
    } else {
        CONVERSION
    }
}

fn const_cost(given_is_const: bool, wanted_is_const: bool) -> u32 {
    match (given_is_const, wanted_is_const) {
        (true, false) => MISMATCH,
        (false, true) => ADJUSTMENT,
        _ => EXACT,
    }
}

impl<'p> Evaluator<'p> {
    pub fn choose_by_costs<'c>(&mut self, namesakes: &'c [Candidate], args: Arguments<'p>) -> Choice<'c> {
        let program = self.program;
        let first = namesakes[0].symbol;
        // A lone constructor still has rivals, since the compiler adds those that copy and move.
        let is_alone = namesakes.len() == 1 && program.kind(first) != Kind::Constructor;
        // Only the key of a C++ function lists its parameters.
        if is_alone || (!program.key(first).contains('(') && are_twins(program, namesakes)) {
            return Choice::all(namesakes, Evidence::Scope);
        }
        if namesakes.len() > MAX_OVERLOADS {
            return Choice::all(namesakes, Evidence::Ambiguous);
        }

        let given = self.values(args.file, args.exprs);
        let mut least = u32::MAX;
        let mut best = Vec::new();
        let mut viable_count = 0;
        for candidate in namesakes {
            let Some(cost) = self.overload_cost(candidate, &given, args) else { continue };
            viable_count += 1;
            if cost < least {
                least = cost;
                best.clear();
            }
            if cost == least {
                best.push(candidate);
            }
        }
        if best.is_empty() {
            return Choice::all(namesakes, Evidence::Ambiguous);
        }
        let is_checked = !given.iter().any(|arg| is_open(arg) || is_unchecked(arg));
        if is_checked && best.len() > 1 {
            self.keep_most_derived(&mut best);
        }
        let evidence = if !are_twins(program, best.iter().copied()) {
            Evidence::Ambiguous
        } else if is_checked || viable_count == best.len() {
            Evidence::Scope
        } else {
            Evidence::Overload
        };
        Choice { candidates: best, evidence }
    }

    /// A class's own method beats an equal one that it takes from a base with `using`.
    fn keep_most_derived(&mut self, tied: &mut Vec<&Candidate>) {
        let mut depth_of = |method: &Candidate| {
            let owner = self.this_in(self.program.parent(method.symbol)).class();
            owner.filter(|&class| self.program.kind(class) == Kind::Class).map_or(0, |class| self.lineage(class).len())
        };
        let deepest = tied.iter().map(|method| depth_of(method)).max();
        tied.retain(|method| Some(depth_of(method)) == deepest);
    }

    /// The cost of calling a function with the values `given` for `args`, or `None` if it cannot take them.
    fn overload_cost(&mut self, function: &Candidate, given: &[Value], args: Arguments) -> Option<u32> {
        let declaration = self.program.declaration(function.symbol);
        let matching = self.match_arguments(function.symbol, args);
        let mut total = const_cost(has_const_receiver(&function.bindings), declaration.form == Form::ReadOnly);
        for ((arg, &expr), slot) in given.iter().zip(args.exprs).zip(matching.slots) {
            let param = &declaration.params[slot?];
            if param.kind == ParamKind::Variadic {
                // A pack of a template fits exactly, unlike C's `...`, which has no type.
                let is_pack = self.value(function.symbol.file, param.value).is_known();
                total += if is_pack { TEMPLATE } else { ELLIPSIS };
                continue;
            }
            let wanted = self.value(function.symbol.file, param.value).substitute(&function.bindings);
            let cost = self.argument_cost(arg, &wanted)?;
            // A conversion makes a temporary too.
            let is_temporary = cost >= USER_CONVERSION || self.is_marked(args.file, expr, Operator::Temporary);
            let wants_temporary = self.is_marked(function.symbol.file, param.value, Operator::Temporary);
            total += cost;
            // The `T &&` of a template takes any value.
            if is_open(arg) || (is_open(&wanted) && wants_temporary) {
                continue;
            }
            if wants_temporary && !is_temporary {
                total += MISMATCH;
            } else if is_temporary && !wants_temporary {
                total += ADJUSTMENT;
            }
        }
        if matching.lacks_required && !self.has_defaults_from(function.symbol, given.len()) {
            total += LACKING;
        }
        if !declaration.generics.is_empty() && !given.iter().any(is_open) {
            total += TEMPLATE;
        }
        Some(total)
    }

    fn is_marked(&self, file: FileId, expr: ExprId, mark: Operator) -> bool {
        matches!(*self.program.facts(file).expr(expr), Expr::Operation { operator, .. } if operator == mark)
    }

    /// Whether the prototype of a method gives defaults to its parameters from `position` on.
    fn has_defaults_from(&mut self, method: GlobalSymbol, position: usize) -> bool {
        let program = self.program;
        let declaration = program.declaration(method);
        let Some(class) = self.this_in(program.parent(method)).class() else { return false };
        let name = if declaration.kind == Kind::Constructor { CONSTRUCTOR } else { program.name(method) };
        let facts = program.facts(class.file);
        for member in facts.members_named(class.index, name) {
            let Expr::Function { params, .. } = facts.expr(member.value) else { continue };
            if params.len() != declaration.params.len() {
                continue;
            }
            if !params.get(position).is_some_and(|&param| self.is_marked(class.file, param, Operator::Defaulted)) {
                continue;
            }
            let declares_method = params.iter().zip(&declaration.params).all(|(&declared, defined)| {
                let declared = self.value(class.file, declared);
                let defined = self.value(method.file, defined.value);
                self.is_same_type(&declared, &defined)
            });
            if declares_method {
                return true;
            }
        }
        false
    }

    fn argument_cost(&mut self, arg: &Value, param: &Value) -> Option<u32> {
        if is_open(arg) {
            return Some(EXACT);
        }
        let standard = self.standard_cost(arg, param);
        if standard.is_some_and(|cost| cost < UNCHECKED) {
            return standard;
        }
        if self.converts_by_constructor(arg, param) || self.converts_by_operator(arg, param) {
            return Some(standard.unwrap_or(USER_CONVERSION).min(USER_CONVERSION));
        }
        standard
    }

    /// The cost of a conversion that runs no code of a class.
    fn standard_cost(&mut self, arg: &Value, param: &Value) -> Option<u32> {
        if let Value::Param(wanted) = param {
            return Some(if wanted.is_const && !arg.is_const() { ADJUSTMENT } else { EXACT });
        }
        if is_open(param) {
            return Some(UNCHECKED);
        }
        if let Some(wanted) = self.pointee(param) {
            return self.pointer_cost(arg, &wanted);
        }
        if let Some(wanted) = number_rank(param) {
            return self.cost_as_number(arg, wanted);
        }
        match (arg, param) {
            (Value::Object(given), Value::Object(_)) => {
                Some(self.upcast_cost(given, param)? + const_cost(given.is_const, param.is_const()))
            }
            (Value::Foreign(given), Value::Foreign(wanted)) if given == wanted => Some(EXACT),
            (Value::Function(_) | Value::Named(..) | Value::Null, Value::Function(_)) => Some(EXACT),
            // The outside type may be an alias of any other, or have a constructor that takes anything.
            (Value::Object(_), Value::Foreign(_)) if self.pointee(arg).is_none() => Some(USER_CONVERSION + UNCHECKED),
            (_, Value::Foreign(_)) => Some(UNCHECKED),
            _ => None,
        }
    }

    fn cost_as_number(&mut self, arg: &Value, wanted: usize) -> Option<u32> {
        if let Some(given) = number_rank(arg) {
            return Some(number_cost(given, wanted));
        }
        if self.is_enum(arg) {
            return Some(if NUMBERS[wanted] == INT { PROMOTION } else { CONVERSION });
        }
        let is_pointer = self.pointee(arg).is_some() || *arg == Value::Null;
        if is_pointer && NUMBERS[wanted] == BOOL {
            return Some(LAST_CONVERSION);
        }
        if is_unchecked(arg) { Some(UNCHECKED) } else { None }
    }

    /// The cost of passing `arg` for a pointer to `wanted`.
    fn pointer_cost(&mut self, arg: &Value, wanted: &Value) -> Option<u32> {
        if *arg == Value::Null || is_builtin(arg, ZERO) {
            return Some(CONVERSION);
        }
        let Some(given) = self.pointee(arg) else {
            // The C reader does not tell a pointer from its target.
            let may_be_pointer = is_unchecked(arg) || (arg.class().is_some() && arg.class() == wanted.class());
            return if may_be_pointer { Some(UNCHECKED) } else { None };
        };
        if is_open(&given) || is_open(wanted) {
            return Some(EXACT);
        }
        if let Value::Object(object) = &given
            && let Some(cost) = self.upcast_cost(object, wanted)
        {
            return Some(cost + const_cost(object.is_const, wanted.is_const()));
        }
        if given == *wanted {
            Some(EXACT)
        } else if is_builtin(wanted, VOID) {
            Some(LAST_CONVERSION)
        } else if is_unchecked(&given) || is_unchecked(wanted) {
            Some(UNCHECKED)
        } else {
            None
        }
    }

    /// The cost of seeing an object as an instance of its own class or of a base.
    fn upcast_cost(&mut self, given: &Object, wanted: &Value) -> Option<u32> {
        let Value::Object(wanted) = wanted else { return None };
        if given.class == wanted.class {
            let are_alike = given.args.iter().zip(&wanted.args).all(|(left, right)| self.may_be_same(left, right));
            if are_alike {
                return Some(EXACT);
            }
            // A smart pointer to a class converts to one to its base.
            let inner = self.pointer_cost_between_arguments(given, wanted)?;
            return Some(USER_CONVERSION + inner);
        }
        let steps = self.lineage(given.class).iter().position(|ancestor| ancestor.class() == Some(wanted.class))?;
        Some(CONVERSION + (BASE_STEP * steps as u32).min(LAST_CONVERSION - CONVERSION - BASE_STEP))
    }

    fn pointer_cost_between_arguments(&mut self, given: &Object, wanted: &Object) -> Option<u32> {
        let (Some(Value::Object(given)), Some(wanted)) = (given.args.first(), wanted.args.first()) else { return None };
        let steps = self.lineage(given.class).iter().skip(1).position(|base| base.class() == wanted.class())?;
        Some(BASE_STEP * steps as u32)
    }

    fn may_be_same(&self, left: &Value, right: &Value) -> bool {
        let is_vague = |value: &Value| {
            let target = self.behind_pointers(value.clone());
            is_open(&target) || is_unchecked(&target)
        };
        is_vague(left) || is_vague(right) || self.is_same_type(left, right)
    }

    /// Whether the class of `param` has a constructor that takes `arg` alone.
    fn converts_by_constructor(&mut self, arg: &Value, param: &Value) -> bool {
        let Some(constructors) = self.constructors(param) else { return false };
        constructors.iter().any(|constructor| {
            let params = &self.program.declaration(constructor.symbol).params;
            let Some(first) = params.first() else { return false };
            let needs_more = params.get(1).is_some_and(|second| second.kind == ParamKind::Positional);
            if needs_more && !self.has_defaults_from(constructor.symbol, 1) {
                return false;
            }
            let wanted = self.value(constructor.symbol.file, first.value).substitute(&constructor.bindings);
            self.standard_cost(arg, &wanted).is_some_and(|cost| cost < USER_CONVERSION)
        })
    }

    /// Whether the class of `arg` has an operator such as `operator bool` whose result fits `param`.
    fn converts_by_operator(&mut self, arg: &Value, param: &Value) -> bool {
        let Some(Value::Named(operators, _)) = self.instance_member(arg, CONVERSION_OPERATOR, Space::CALL) else {
            return false;
        };
        operators.iter().any(|operator| {
            let result = self.declared_value(operator.symbol).substitute(&operator.bindings);
            is_open(&result) || self.standard_cost(&result, param).is_some_and(|cost| cost < USER_CONVERSION)
        })
    }

    pub fn is_enum(&self, value: &Value) -> bool {
        value.class().is_some_and(|class| self.program.kind(class) == Kind::Enum)
    }
}
