//! Decides whether a new declaration still covers an old one: whether its generic parameters can be given values that
//! make its types the old ones, and whether those values then meet its bounds.
//!
//! Invariant: the answer is no only if that is certain. What is unknown fits anything.

use rustc_hash::FxHashMap;

use super::model::{Bound, Generic, Head, Library, Type};

/// How many supertraits and blanket implementations are followed for one bound.
const MAX_IMPLIED: usize = 64;
const MAX_BLANKET_DEPTH: usize = 2;

/// A trait of the standard library, and those that every type with it has too.
#[rustfmt::skip]
const IMPLIED: [(&str, &[&str]); 20] = [
    ("Copy", &["Clone"]), ("Clone", &["Sized", "ToOwned"]), ("Default", &["Sized"]), ("Eq", &["PartialEq"]),
    ("Ord", &["Eq", "PartialOrd"]), ("PartialOrd", &["PartialEq"]), ("Error", &["Debug", "Display"]),
    ("Display", &["ToString"]), ("Fn", &["FnMut"]), ("FnMut", &["FnOnce"]), ("Iterator", &["IntoIterator"]),
    ("DoubleEndedIterator", &["Iterator"]), ("ExactSizeIterator", &["Iterator"]), ("FusedIterator", &["Iterator"]),
    ("Future", &["IntoFuture"]), ("BufRead", &["Read"]), ("DerefMut", &["Deref"]), ("BorrowMut", &["Borrow"]),
    ("Into", &["TryInto", "Sized"]), ("From", &["TryFrom", "Sized"]),
];

/// The values found so far for the generic parameters of the new declaration.
#[derive(Clone)]
pub struct Fit<'a> {
    /// The crate at head. The old types have been translated to it.
    library: &'a Library,
    values: FxHashMap<String, Option<Type>>,
}

impl<'a> Fit<'a> {
    pub fn new<'g>(library: &'a Library, variables: impl IntoIterator<Item = &'g Generic>) -> Self {
        Self { library, values: variables.into_iter().map(|generic| (generic.name.clone(), None)).collect() }
    }

    /// Gives each new parameter the old one at its position, or else its default.
    pub fn align(&mut self, old: &[Generic], new: &[Generic]) {
        let mut old = old.iter().filter(|generic| !generic.is_anonymous);
        for generic in new.iter().filter(|generic| !generic.is_anonymous) {
            let value = match old.next() {
                Some(old) => Some(Type::param(&old.name)),
                None => generic.default.as_ref().map(|default| self.in_old_terms(default)),
            };
            self.values.insert(generic.name.clone(), value);
        }
    }

    fn in_old_terms(&self, new: &Type) -> Type {
        new.substituted(&|name| self.values.get(name).map(|value| value.clone().unwrap_or(Type::UNKNOWN)))
    }

    /// Whether the two may be the same type. It gives values to parameters on the way.
    pub fn same(&mut self, old: &Type, new: &Type) -> bool {
        if let Head::Param(name) = &new.head
            && let Some(value) = self.values.get_mut(name)
        {
            let value = value.get_or_insert_with(|| old.clone());
            return Fit::new(self.library, []).same(old, value);
        }
        match (&old.head, &new.head) {
            (Head::Unknown, _) | (_, Head::Unknown) => true,
            // A name may be that of a constant with this value.
            (Head::Number(_), Head::Path(_)) | (Head::Path(_), Head::Number(_)) => true,
            (Head::Projection(before), Head::Projection(after)) => before == after && self.same_arguments(old, new),
            // A bound such as `I: Iterator<Item = T>` makes the two equal.
            (Head::Projection(_), Head::Param(_)) | (Head::Param(_), Head::Projection(_)) => true,
            (_, Head::Projection(_)) => !self.in_old_terms(new).contains(&|part| matches!(part.head, Head::Param(_))),
            (Head::Dyn, Head::Dyn) | (Head::Impl, Head::Impl) => {
                old.args.len() == new.args.len()
                    && new.args.iter().all(|new| old.args.iter().any(|old| self.tries(old, new)))
            }
            (Head::Tuple | Head::Function(_), _) if old.args.len() != new.args.len() => false,
            _ => have_same_head(old, new) && self.same_arguments(old, new),
        }
    }

    /// As [`Self::same`], but a failure leaves no values behind.
    fn tries(&mut self, old: &Type, new: &Type) -> bool {
        let mut attempt = self.clone();
        let is_same = attempt.same(old, new);
        if is_same {
            *self = attempt;
        }
        is_same
    }

    /// An argument that only one side writes may be the default of a type from another crate.
    fn same_arguments(&mut self, old: &Type, new: &Type) -> bool {
        if !old.positional().zip(new.positional()).all(|(old, new)| self.same(old, new)) {
            return false;
        }
        let mut bindings = new.args.iter().filter(|arg| matches!(arg.head, Head::Binding(_)));
        bindings.all(|new| old.args.iter().find(|old| old.head == new.head).is_none_or(|old| self.same(old, new)))
    }

    /// The first of the new bounds that the old ones do not ensure.
    pub fn unmet<'b>(&mut self, old: &[Bound], new: &'b [Bound]) -> Option<&'b Bound> {
        // A bound can give a parameter its value, and an earlier bound may be on that parameter.
        for bound in new {
            self.meets(old, bound, 0);
        }
        new.iter().find(|bound| !self.meets(old, bound, 0))
    }

    fn meets(&mut self, old: &[Bound], wanted: &Bound, depth: usize) -> bool {
        let subject = self.in_old_terms(&wanted.subject);
        // The author has most likely made sure of a bound on a type that used to be written out.
        let is_generic = match &subject.head {
            Head::Projection(_) => subject.contains(&|part| matches!(part.head, Head::Param(_))),
            head => matches!(head, Head::Param(_)),
        };
        if !is_generic {
            return true;
        }
        let given: Vec<Type> = old.iter().filter_map(|bound| required_of(&subject, bound)).collect();
        if self.ensures(&given, &wanted.required) || self.is_reflexive(&subject, &wanted.required) {
            return true;
        }
        depth < MAX_BLANKET_DEPTH && self.has_blanket_impl(old, &subject, &wanted.required, depth)
    }

    /// Whether every type meets the bound, as `T` does `Into<T>`.
    fn is_reflexive(&mut self, subject: &Type, wanted: &Type) -> bool {
        matches!(wanted.standard_name(), "Into" | "From" | "Borrow" | "BorrowMut")
            && wanted.args.first().is_some_and(|target| self.tries(subject, target))
    }

    fn has_blanket_impl(&self, old: &[Bound], subject: &Type, wanted: &Type, depth: usize) -> bool {
        self.library.blanket_impls(wanted).any(|blanket| {
            let mut fit = Fit::new(self.library, &blanket.generics);
            blanket.holds.as_ref().is_some_and(|any_type| fit.same(subject, any_type))
                && blanket.bounds.iter().all(|bound| fit.meets(old, bound, depth + 1))
        })
    }

    /// Whether a type with the old bounds `given` also has the new bound `wanted`.
    pub fn ensures(&mut self, given: &[Type], wanted: &Type) -> bool {
        let all = self.with_implied(given);
        let is_binding = |arg: &&Type| matches!(arg.head, Head::Binding(_));
        for known in &all {
            let binds_enough = wanted.args.iter().filter(is_binding).all(|binding| {
                known.args.iter().any(|arg| arg.head == binding.head)
                    || binding.args.iter().any(|arg| self.is_open(arg))
            });
            if binds_enough && self.tries(known, wanted) {
                return true;
            }
        }
        // The supertraits and blanket implementations of another crate are not at hand.
        wanted.is_foreign() && all.iter().any(|known| known.is_foreign() && known.name() != wanted.name())
    }

    /// Whether a type with the new bounds `given` also has the old bound `wanted`.
    pub fn promises(&self, given: &[Type], wanted: &Type) -> bool {
        let given: Vec<Type> = given.iter().map(|bound| self.in_old_terms(bound)).collect();
        Fit::new(self.library, []).ensures(&given, wanted)
    }

    pub fn has_impl(&self, subject: &Type, trait_name: &str) -> bool {
        subject.local().is_some_and(|id| self.library.impl_of(id, trait_name).is_some())
    }

    /// Whether a type is a parameter that has no value yet.
    fn is_open(&self, new: &Type) -> bool {
        matches!(&new.head, Head::Param(name) if matches!(self.values.get(name), Some(None)))
    }

    fn with_implied(&self, given: &[Type]) -> Vec<Type> {
        let mut all = given.to_vec();
        let mut next = 0;
        while next < all.len().min(MAX_IMPLIED) {
            let implied = self.directly_implied(&all[next]);
            all.extend(implied);
            next += 1;
        }
        all
    }

    fn directly_implied(&self, bound: &Type) -> Vec<Type> {
        if let Some(id) = bound.local() {
            let declared = &self.library.items[id];
            let value_of = |name: &str| {
                let position = declared.generics.iter().position(|generic| generic.name == name);
                // Only a plain argument is passed on, since traits in a cycle would make a nested one grow.
                let value = position.and_then(|position| bound.args.get(position));
                Some(value.filter(|value| value.args.is_empty()).cloned().unwrap_or(Type::UNKNOWN))
            };
            return declared.supertraits().map(|supertrait| supertrait.substituted(&value_of)).collect();
        }
        if bound.standard_name() == "Any" {
            return vec![Type::bare(Head::Static)];
        }
        let implied = IMPLIED.iter().filter(|(name, _)| *name == bound.standard_name()).flat_map(|(_, names)| *names);
        implied.map(|name| Type { args: bound.args.clone(), ..Type::named(name) }).collect()
    }
}

/// What a bound says of a generic type, if anything.
fn required_of(subject: &Type, bound: &Bound) -> Option<Type> {
    // An associated type of a written-out type is not worked out, and may be this one.
    let may_be_subject = bound.subject.head == Head::Unknown && matches!(subject.head, Head::Projection(_));
    if bound.subject == *subject || may_be_subject {
        return Some(bound.required.clone());
    }
    // `Uri: From<T>` gives `T: Into<Uri>`.
    let converse = match bound.required.standard_name() {
        "From" => "Into",
        "TryFrom" => "TryInto",
        _ => return None,
    };
    let is_source = bound.required.args.first() == Some(subject);
    if is_source { Some(Type { args: vec![bound.subject.clone()], ..Type::named(converse) }) } else { None }
}

fn have_same_head(old: &Type, new: &Type) -> bool {
    match (&old.head, &new.head) {
        (Head::Reference { is_mut: before, .. }, Head::Reference { is_mut: after, .. }) => before == after,
        (Head::Path(before), Head::Path(after)) => match (before.as_slice(), after.as_slice()) {
            // The standard library has `io::Error` and `fmt::Error`, while other crates pass on each other's names.
            ([first, old_module, _], [other_first, new_module, _]) if first == "std" && other_first == "std" => {
                old.name() == new.name() && old_module == new_module
            }
            _ => old.name() == new.name(),
        },
        (Head::Path(path), Head::Local(..)) | (Head::Local(..), Head::Path(path)) => {
            (path.len() == 1 || path[0] == "crate") && old.name() == new.name()
        }
        (before, after) => before == after,
    }
}
