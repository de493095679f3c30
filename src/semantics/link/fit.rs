//! Judges whether one argument can be passed for one parameter, and how well it fits.
//!
//! Invariant: an argument whose type is not known fits every parameter, but counts as a guess. A
//! lack of knowledge therefore weakens a choice of overload, and rules none out.

use super::evaluate::Evaluator;
use super::outside::Outsider;
use super::value::{FOREIGN, Function, Object, TypeParam, Value};
use crate::base::kinds::Kind;
use crate::semantics::facts::{Form, NameHash, Space};

/// The library's name for the built-in array type, in every language.
pub(super) const ARRAY: NameHash = NameHash::of_const("Array");

/// How badly arguments fit parameters. Costs are compared field by field, so each field outweighs
/// all that follow it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost {
    /// The function takes any number of arguments, as `sum(int... all)` does.
    pub variadic: bool,
    /// A primitive is boxed or unboxed, as an `int` is for an `Integer`.
    pub boxing: bool,
    /// The number of fits that could not be checked.
    pub guesses: u32,
    /// The number of steps up the hierarchy, or along the conversions of a primitive.
    pub distance: u32,
    /// The number of defaults that are needed, and one more if type arguments are.
    pub omitted: u32,
}

pub(super) const EXACT: Cost = Cost { variadic: false, boxing: false, guesses: 0, distance: 0, omitted: 0 };
const GUESS: Cost = Cost { guesses: 1, ..EXACT };
const BOXING: Cost = Cost { boxing: true, ..EXACT };
/// The type that every value has is further away than any real ancestor.
const ROOT_TYPE_DISTANCE: u32 = 1000;

impl Cost {
    const fn of_distance(distance: u32) -> Self {
        Self { distance, ..EXACT }
    }

    /// Adds the cost of one more argument. `omitted` is of the whole call, and stays.
    pub fn plus(self, other: Self) -> Self {
        Self {
            variadic: self.variadic || other.variadic,
            boxing: self.boxing || other.boxing,
            guesses: self.guesses + other.guesses,
            distance: self.distance + other.distance,
            ..self
        }
    }
}

/// Whether nothing is known of a value's type, not even its name.
pub(super) fn is_opaque(value: &Value) -> bool {
    matches!(value, Value::Unknown | Value::Outside(_)) || *value == FOREIGN
}

impl Evaluator<'_> {
    /// The cost of passing `arg` for `param`, or `None` if it cannot be passed.
    pub fn fit(&mut self, arg: &Value, param: &Value) -> Option<Cost> {
        self.step(|this| this.fit_by_first_rule(arg, param)).unwrap_or(Some(GUESS))
    }

    /// How far up its hierarchy `value` is a `wanted`, if it is known to be one.
    pub fn distance(&mut self, value: &Value, wanted: &Value) -> Option<u32> {
        let cost = self.fit(value, wanted)?;
        if cost.guesses == 0 && wanted.is_known() { Some(cost.distance) } else { None }
    }

    /// The name of the type that a value is an instance of.
    pub fn type_name(&self, value: &Value) -> Option<NameHash> {
        match value {
            Value::Object(object) => Some(self.program.name(object.class)),
            Value::Foreign(outsider) => Some(outsider.name),
            _ => None,
        }
    }

    /// Picks the rule for this sort of argument and parameter. The first that applies decides.
    fn fit_by_first_rule(&mut self, arg: &Value, param: &Value) -> Option<Cost> {
        if is_opaque(arg) {
            return Some(GUESS);
        }
        let has_overloads = self.family.rules.overloads;
        match (arg, param) {
            (Value::Param(given), Value::Param(wanted)) if given.name == wanted.name && !wanted.bound.is_known() => {
                Some(EXACT)
            }
            (Value::Null, _) if self.is_primitive(param) => None,
            (Value::Null, _) => Some(EXACT),
            (_, Value::Param(wanted)) if wanted.bound.is_known() => {
                // A type parameter lies one step beyond its first bound.
                let to_bound = self.fit(arg, &wanted.bound.options()[0])?;
                Some(to_bound.plus(Cost::of_distance(1)))
            }
            (_, Value::Union(options)) => options.iter().filter_map(|option| self.fit(arg, option)).min(),
            (Value::Function(_) | Value::Named(..), _) if has_overloads || self.signature(param).is_some() => {
                self.fit_lambda(arg, param)
            }
            (Value::Class(instance), _) if let Some(object) = self.named_object(instance) => self.fit(&object, param),
            _ if self.takes_anything(param) => {
                Some(Cost { boxing: self.is_primitive(arg), ..Cost::of_distance(ROOT_TYPE_DISTANCE) })
            }
            (Value::Param(given), _) => self.fit_best_bound(given, param),
            (Value::Union(options), _) => self.fit_every_option(options, param),
            _ if self.is_primitive(arg) || self.is_primitive(param) => self.fit_primitive(arg, param),
            (Value::Object(_), Value::Object(wanted)) if self.fits_by_fields(wanted, arg) => Some(GUESS),
            (Value::Object(object), _) => self.fit_object(object, param),
            (Value::Foreign(given), Value::Foreign(wanted)) if given == wanted => Some(EXACT),
            (Value::Foreign(_), _) if self.may_be_outside_base(param) => Some(GUESS),
            (Value::Foreign(_), _) => None,
            (Value::Tuple(given), Value::Tuple(wanted))
                if given.len() != wanted.len() && self.family.rules.applies_values =>
            {
                None
            }
            (Value::Tuple(_), Value::Tuple(_)) | (Value::Class(_), Value::Class(_)) => Some(EXACT),
            _ if has_overloads => None,
            _ => Some(GUESS),
        }
    }

    /// Whether a parameter has no type, a bare type parameter, or the root type such as `Object`.
    fn takes_anything(&self, param: &Value) -> bool {
        matches!(param, Value::Param(_) | Value::Unknown)
            || self.type_name(param) == Some(NameHash::of(self.family.rules.root_type))
    }

    /// An instance of a type parameter fits as well as the best of its bounds.
    fn fit_best_bound(&mut self, arg: &TypeParam, param: &Value) -> Option<Cost> {
        let bounds = arg.bound.options().iter().filter(|bound| bound.is_known());
        bounds.filter_map(|bound| self.fit(bound, param)).min()
    }

    /// A union fits only if all its options do, and as badly as the worst.
    fn fit_every_option(&mut self, options: &[Value], param: &Value) -> Option<Cost> {
        let mut worst = EXACT;
        for option in options {
            worst = worst.max(self.fit(option, param)?);
        }
        Some(worst)
    }

    fn fit_object(&mut self, arg: &Object, param: &Value) -> Option<Cost> {
        if let Value::Object(wanted) = param
            && wanted.class == arg.class
            && self.program.name(arg.class) == ARRAY
        {
            return self.fit_array(arg, wanted);
        }
        let lineage = self.lineage(arg.class);
        let is_wanted = |ancestor: &Value| match (ancestor, param) {
            (Value::Object(ancestor), Value::Object(wanted)) => ancestor.class == wanted.class,
            (Value::Foreign(ancestor), Value::Foreign(wanted)) => ancestor == wanted,
            _ => false,
        };
        if let Some(steps) = lineage.iter().position(is_wanted) {
            if self.family.rules.compares_type_arguments {
                let ancestor = lineage[steps].substitute(&self.bindings_of(arg));
                if self.have_unrelated_arguments(&ancestor, param) {
                    return None;
                }
            }
            return Some(Cost::of_distance(steps as u32));
        }
        let has_unknown_base = lineage.iter().any(|ancestor| ancestor.class().is_none());
        if has_unknown_base && self.may_be_outside_base(param) { Some(GUESS) } else { None }
    }

    /// Whether two instances of one class are as far apart as `List<Cart>` and `List<String>`. Variance is not known,
    /// so type arguments agree if either can be passed for the other.
    fn have_unrelated_arguments(&mut self, left: &Value, right: &Value) -> bool {
        let (Value::Object(left), Value::Object(right)) = (left, right) else { return false };
        left.args.iter().zip(&right.args).any(|(left, right)| {
            let are_known = left.class().is_some() && right.class().is_some();
            are_known && self.fit(left, right).is_none() && self.fit(right, left).is_none()
        })
    }

    /// Whether a type from outside the repository could inherit from the type of `param`.
    fn may_be_outside_base(&self, param: &Value) -> bool {
        let Some(class) = param.class() else { return true };
        let declaration = self.program.declaration(class);
        let is_made_to_inherit = declaration.kind == Kind::Interface || declaration.form == Form::Abstract;
        self.program.is_library(class.file) && is_made_to_inherit
    }

    /// Arrays fit as their elements do, except that arrays of primitives do not convert.
    fn fit_array(&mut self, arg: &Object, param: &Object) -> Option<Cost> {
        let (Some(given), Some(wanted)) = (arg.args.first(), param.args.first()) else { return Some(GUESS) };
        if !is_opaque(given) && (self.is_primitive(given) || self.is_primitive(wanted)) {
            return if given == wanted { Some(EXACT) } else { None };
        }
        let cost = self.fit(given, wanted)?;
        // For an array, `Object[]` is a better fit than `Object`.
        Some(Cost { distance: cost.distance.min(ROOT_TYPE_DISTANCE - 1), ..cost })
    }

    /// Fits a lambda, or a function that is passed by its name.
    fn fit_lambda(&mut self, arg: &Value, param: &Value) -> Option<Cost> {
        let Some(expected) = self.signature(param) else {
            // A type from outside may be a function type or an interface with one method.
            let may_take_lambda = matches!(param, Value::Foreign(_)) && !self.is_primitive(param);
            return if may_take_lambda { Some(GUESS) } else { None };
        };
        let Value::Function(lambda) = arg else { return Some(EXACT) };
        // A function with a receiver can stand for one that takes the receiver as its first parameter.
        let inputs = |function: &Function| function.params.len() + usize::from(function.receiver.is_known());
        let has_same_inputs = lambda.params.len() == expected.params.len() || inputs(lambda) == inputs(&expected);
        if !self.family.rules.overloads || has_same_inputs {
            Some(EXACT)
        } else if lambda.params.is_empty() {
            // A lambda that names no parameters can use implicit ones, such as Kotlin's `it`.
            Some(GUESS)
        } else {
            None
        }
    }

    /// Fits an argument and a parameter of which at least one is a primitive.
    fn fit_primitive(&mut self, arg: &Value, param: &Value) -> Option<Cost> {
        let given = self.type_name(arg)?;
        let wanted = self.type_name(param)?;
        if given == wanted {
            return Some(EXACT);
        }
        let Some(conversions) = self.conversions(arg) else {
            // An `Integer` is passed for an `int` or a `long`.
            let unboxed = Value::Foreign(Outsider::named(self.unboxed(given)?));
            return Some(self.fit(&unboxed, param)?.plus(BOXING));
        };
        let (boxed_name, wider_types) = conversions.split_last()?;
        if self.is_primitive(param) {
            // An `int` is passed for a `long`.
            let position = wider_types.iter().position(|wider| NameHash::of(wider) == wanted)?;
            return Some(Cost::of_distance(position as u32 + 1));
        }
        // An `int` is passed for an `Integer` or a `Number`.
        let boxed_type = self.library_name(NameHash::of(boxed_name), Space::TYPE);
        let boxed = self.instance_of(boxed_type);
        Some(self.fit(&boxed, param)?.plus(BOXING))
    }

    pub fn is_primitive(&self, value: &Value) -> bool {
        self.conversions(value).is_some()
    }

    /// The types that a primitive converts to, with its boxed form last. Other values give `None`.
    fn conversions(&self, value: &Value) -> Option<&'static [&'static str]> {
        let &Value::Foreign(Outsider { name, .. }) = value else { return None };
        let primitives = self.family.rules.primitives;
        let (_, conversions) = primitives.iter().find(|(primitive, _)| NameHash::of(primitive) == name)?;
        Some(conversions)
    }

    /// The name of the primitive whose boxed form is called `boxed`.
    fn unboxed(&self, boxed: NameHash) -> Option<NameHash> {
        for (primitive, conversions) in self.family.rules.primitives {
            if conversions.last().is_some_and(|last| NameHash::of(last) == boxed) {
                return Some(NameHash::of(primitive));
            }
        }
        None
    }
}
