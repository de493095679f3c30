//! Decides whether a value of one written type can be used where another is wanted, across the two sides of a change.
//!
//! Invariant: a name that both sides write means the same type on both. What changed in that type is judged where it
//! is declared, and not again at each use.

use std::cell::Cell;

use super::Changed;
use super::type_header::{TypeParameter, Variance};
use super::type_scope::Scope;
use super::type_system::TypeSystem;
use super::types::{NULL, TUPLE, Type, is_literal};
use crate::base::error::Result;
use crate::base::kinds::Kind;

/// Types can be recursive, so one comparison goes no deeper than this, and takes no more steps than that.
const MAX_DEPTH: usize = 24;
const MAX_STEPS: usize = 20_000;

/// The order is that of certainty, so the least of several is "all of them" and the greatest is "any of them".
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    Unknown,
    Yes,
}

impl Fit {
    pub fn all(fits: impl IntoIterator<Item = Result<Self>>) -> Result<Self> {
        let mut least = Self::Yes;
        for fit in fits {
            least = least.min(fit?);
            if least == Self::No {
                break;
            }
        }
        Ok(least)
    }

    pub fn any(fits: impl IntoIterator<Item = Result<Self>>) -> Result<Self> {
        let mut greatest = Self::No;
        for fit in fits {
            greatest = greatest.max(fit?);
            if greatest == Self::Yes {
                break;
            }
        }
        Ok(greatest)
    }
}

/// Compares the types that are written in the old and the new version of one declaration.
pub struct Subtyping<'c> {
    pub system: &'static TypeSystem,
    old: Scope<'c>,
    new: Scope<'c>,
}

impl<'c> Subtyping<'c> {
    pub fn new(change: &Changed<'c>, system: &'static TypeSystem) -> Result<Self> {
        let mut old = Scope::new(change.old, change.base, system)?;
        old.later = Some(change.head);
        let new = Scope::new(change.new, change.head, system)?.following(&old);
        Ok(Self { system, old, new })
    }

    /// Whether a parameter of the new type takes all that one of the old type took.
    pub fn still_takes(&self, old: &str, new: &str) -> Result<bool> {
        Ok(self.passes(self.takes(&Type::parse(old), &Type::parse(new))?))
    }

    /// Whether a result of the new type serves wherever one of the old type did.
    pub fn still_gives(&self, old: &str, new: &str) -> Result<bool> {
        Ok(self.passes(self.gives(&Type::parse(old), &Type::parse(new))?))
    }

    /// Whether the language lets a change pass that fits so well.
    pub fn passes(&self, fit: Fit) -> bool {
        fit == Fit::Yes || (fit == Fit::Unknown && !self.system.doubt_breaks)
    }

    /// How a value of the old type fits the new one.
    pub fn takes(&self, old: &Type, new: &Type) -> Result<Fit> {
        self.assigns((old, &self.old), (new, &self.new))
    }

    /// How a value of the new type fits the old one.
    pub fn gives(&self, old: &Type, new: &Type) -> Result<Fit> {
        self.assigns((new, &self.new), (old, &self.old))
    }

    /// Whether the two are one type, however they are spelled and whatever the type parameters are called.
    pub fn same(&self, old: &Type, new: &Type) -> Result<Fit> {
        let steps = Cell::new(0);
        let flow = Flow { system: self.system, from: &self.old, to: &self.new, depth: 0, steps: &steps };
        flow.fits_both_ways(&self.old.read(old), &self.new.read(new))
    }

    fn assigns(&self, (given, from): (&Type, &Scope<'c>), (wanted, to): (&Type, &Scope<'c>)) -> Result<Fit> {
        let (given, wanted) = (from.read(given), to.read(wanted));
        let steps = Cell::new(0);
        let flow = Flow { system: self.system, from, to, depth: 0, steps: &steps };
        let of_results = if from.is_old { None } else { self.system.result_conversions };
        let conversions = of_results.unwrap_or(self.system.conversions);
        if conversions.is_empty() {
            return flow.fits(&given, &wanted);
        }
        Fit::all(given.options().iter().map(|option| {
            let converted = self.system.look_up(conversions, option);
            let forms = [option].into_iter().chain(converted.iter().flat_map(Type::options));
            Fit::any(forms.map(|form| flow.fits(form, &wanted)))
        }))
    }
}

/// The way that values go: from code that was written for one side, to code that was written for the other.
#[derive(Clone, Copy)]
pub(super) struct Flow<'f, 'c> {
    pub system: &'static TypeSystem,
    pub from: &'f Scope<'c>,
    pub to: &'f Scope<'c>,
    depth: usize,
    steps: &'f Cell<usize>,
}

impl Flow<'_, '_> {
    /// The way that the arguments of a function go, if the function goes this way.
    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }

    /// The flow one step further in, unless the limits are reached.
    pub fn deeper(self) -> Option<Self> {
        self.steps.set(self.steps.get() + 1);
        if self.depth > MAX_DEPTH || self.steps.get() > MAX_STEPS {
            return None;
        }
        Some(Self { depth: self.depth + 1, ..self })
    }

    pub fn fits(self, given: &Type, wanted: &Type) -> Result<Fit> {
        let Some(flow) = self.deeper() else { return Ok(Fit::Unknown) };
        if given == wanted || wanted.options().contains(given) || self.always_fits(given, wanted) {
            return Ok(Fit::Yes);
        }
        if let Type::Union(options) = given {
            return Fit::all(options.iter().map(|option| flow.fits(option, wanted)));
        }
        if self.to.is_inferred(wanted) {
            let Some(bound) = self.to.bound(wanted) else { return Ok(Fit::Yes) };
            return flow.fits(given, &bound.substituted(&[(wanted.simple_name().to_owned(), given.clone())]));
        }
        let by_name = flow.fits_as_written(given, wanted)?;
        let has_namesake = wanted.options().iter().any(|option| is_same_name(given, option));
        if by_name == Fit::Yes || has_namesake {
            return Ok(by_name);
        }
        if let Some(by_members) = flow.fits_by_members(given, wanted)? {
            return Ok(by_members);
        }
        if let Some(definition) = self.from.definition(given)? {
            return flow.fits(&definition, wanted);
        }
        match self.to.definition(wanted)? {
            Some(definition) => flow.fits(given, &definition),
            None => Ok(by_name),
        }
    }

    fn fits_both_ways(self, given: &Type, wanted: &Type) -> Result<Fit> {
        let fit = self.fits(given, wanted)?.min(self.reversed().fits(wanted, given)?);
        // Where no name is an alias, two names are two types.
        let are_named = matches!((given, wanted), (Type::Named { .. }, Type::Named { .. }));
        let are_two = are_named && !self.system.closed.is_empty() && !is_same_name(given, wanted);
        Ok(if fit == Fit::Unknown && are_two { Fit::No } else { fit })
    }

    fn always_fits(self, given: &Type, wanted: &Type) -> bool {
        let TypeSystem { top, bottom, unchecked, .. } = self.system;
        let (given_name, wanted_name) = (given.simple_name(), wanted.simple_name());
        let may_be_null = given.options().iter().any(|option| option.simple_name() == NULL);
        let is_top = top.contains(&wanted_name) && (self.system.top_holds_null || !may_be_null);
        let takes_all = is_top || unchecked.contains(&wanted_name) || *wanted == Type::Wildcard;
        takes_all || bottom.contains(&given_name) || unchecked.contains(&given_name) || self.from.is_inferred(given)
    }

    /// How the types fit, without looking at what their names stand for.
    fn fits_as_written(self, given: &Type, wanted: &Type) -> Result<Fit> {
        match (given, wanted) {
            (Type::Wildcard, _) if self.system.is_structural => Ok(Fit::Unknown),
            (_, Type::Union(options)) => {
                let bound = self.from.bound(given).map(|bound| self.fits(&bound, wanted));
                Fit::any(options.iter().map(|option| self.fits(given, option)).chain(bound))
            }
            (_, Type::Intersection(parts)) => Fit::all(parts.iter().map(|part| self.fits(given, part))),
            (Type::Intersection(parts), _) => Fit::any(parts.iter().map(|part| self.fits(part, wanted))),
            (Type::AtMost(bound), _) => self.fits(bound, wanted),
            (Type::Opaque(_), _) | (_, Type::Opaque(_)) => Ok(Fit::Unknown),
            (Type::Function { params, result }, Type::Function { params: passed, result: wanted_result }) => {
                Ok(self.takes_arguments(params, passed)?.min(self.fits(result, wanted_result)?))
            }
            (Type::Named { .. }, _) => self.named_type_fits(given, wanted),
            (Type::Function { .. }, Type::Named { name, .. }) if name == "Function" => Ok(Fit::Yes),
            (Type::Object(_), Type::Function { .. }) => Ok(Fit::Unknown),
            (_, Type::Named { .. }) => self.unrelated(given, wanted),
            _ => Ok(Fit::No),
        }
    }

    fn named_type_fits(self, given: &Type, wanted: &Type) -> Result<Fit> {
        if is_same_name(given, wanted) {
            let is_raw = (self.system.has_raw_types || self.system.is_structural) && given.simple_name() != TUPLE;
            if is_raw || given.args().len() == wanted.args().len() {
                return self.arguments_fit(given, wanted);
            }
        }
        if given.simple_name() == TUPLE && self.system.is_structural {
            return self.tuple_fits(given, wanted);
        }
        if !self.system.closed.is_empty() {
            return self.fits_by_ancestry(given, wanted);
        }
        let Some(supertypes) = self.from.supertypes(given)? else { return Ok(Fit::Unknown) };
        let inherited = Fit::any(supertypes.iter().map(|supertype| self.fits(supertype, wanted)))?;
        Ok(inherited.max(self.unrelated(given, wanted)?))
    }

    /// How a type fits `wanted` when nothing says that it does. An unknown name may stand for anything.
    fn unrelated(self, given: &Type, wanted: &Type) -> Result<Fit> {
        let has_own_members = matches!(given, Type::Object(_)) || self.from.declaration(given)?.is_some();
        if has_own_members && self.system.protocols.contains(&wanted.simple_name()) {
            return Ok(Fit::Unknown);
        }
        // Users could not name a hidden type, and relied only on its members.
        if self.system.is_structural && self.to.is_old && self.to.is_hidden(wanted)? {
            return Ok(Fit::Unknown);
        }
        let is_known = matches!(wanted.simple_name(), "" | TUPLE) || self.to.supertypes(wanted)?.is_some();
        Ok(if is_known { Fit::No } else { Fit::Unknown })
    }

    /// How a type fits in a language where only its ancestors count. One from a dependency extends nothing of the
    /// repository's.
    fn fits_by_ancestry(self, given: &Type, wanted: &Type) -> Result<Fit> {
        if let Some(supertypes) = self.from.supertypes(given)? {
            return Fit::any(supertypes.iter().map(|supertype| self.fits(supertype, wanted)));
        }
        let is_closed = self.system.closed.split_whitespace().any(|name| name == wanted.simple_name());
        let is_of_repository = self.to.is_parameter(wanted) || self.to.declaration(wanted)?.is_some();
        Ok(if is_closed || is_of_repository { Fit::No } else { Fit::Unknown })
    }

    /// Compares the type arguments of two uses of one generic type.
    fn arguments_fit(self, given: &Type, wanted: &Type) -> Result<Fit> {
        let name = wanted.simple_name();
        let declared = self.to.declaration(wanted)?.as_ref().map(TypeParameter::all_of);
        // An alias, or a type that is not known, can make the same type of different arguments.
        let is_computed = self.system.is_structural
            && name != TUPLE
            && (self.to.supertypes(wanted)?.is_none()
                || self.to.declaration(wanted)?.is_some_and(|found| found.kind == Kind::Type));
        let fit = Fit::all(given.args().iter().zip(wanted.args()).enumerate().map(|(position, (given, wanted))| {
            let variance = match &declared {
                Some(parameters) => parameters.get(position).map_or(Variance::Unsaid, |parameter| parameter.variance),
                None if self.system.covariant.contains(&name) => Variance::Covariant,
                None if self.system.contravariant.contains(&name) => Variance::Contravariant,
                None => Variance::Unsaid,
            };
            self.argument_fits(given, wanted, variance)
        }))?;
        Ok(if is_computed { fit.max(Fit::Unknown) } else { fit })
    }

    fn argument_fits(self, given: &Type, wanted: &Type, variance: Variance) -> Result<Fit> {
        let back = self.reversed();
        match (given, wanted, variance) {
            (_, Type::Wildcard, _) => Ok(Fit::Yes),
            (Type::AtLeast(given), Type::AtLeast(bound), _) => back.fits(bound, given),
            (_, Type::AtMost(bound), _) => self.fits(given, bound),
            (_, _, Variance::Covariant) => self.fits(given, wanted),
            _ if self.to.is_inferred(wanted) => self.fits(given, wanted),
            (Type::Wildcard, ..) if self.system.is_structural => Ok(Fit::Unknown),
            (Type::Wildcard | Type::AtMost(_) | Type::AtLeast(_), ..) => Ok(Fit::No),
            (_, Type::AtLeast(bound), _) => back.fits(bound, given),
            (_, _, Variance::Contravariant) => back.fits(wanted, given),
            (_, _, Variance::Unsaid) if self.system.is_structural => {
                // The members of the type decide which way its arguments must fit.
                let (forward, backward) = (self.fits(given, wanted)?, back.fits(wanted, given)?);
                Ok(if forward == backward { forward } else { Fit::Unknown })
            }
            (_, _, Variance::Unsaid) => self.fits_both_ways(given, wanted),
        }
    }
}

/// Holds for `List` and `java.util.List`, but not for `java.util.Date` and `java.sql.Date`.
fn is_same_name(one: &Type, other: &Type) -> bool {
    let (Type::Named { name: one, .. }, Type::Named { name: other, .. }) = (one, other) else { return false };
    if is_literal(one) || is_literal(other) {
        return one == other;
    }
    one.rsplit('.').zip(other.rsplit('.')).all(|(part, other_part)| part == other_part)
}
