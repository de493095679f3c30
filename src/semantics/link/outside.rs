//! Follows the values that come from outside the repository: where they were imported from, and whether the
//! repository's own values can come back out of them.
//!
//! `Path("a").parent` can only be the library's, but `get_object_or_404(Parcel)` may well be a `Parcel`.
//!
//! Invariant: a value is foreign only if it cannot be of a type of the repository. In any doubt it is unknown, so
//! that the uses of its members are kept as candidates.

use std::rc::Rc;

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::names::SpelledName;
use super::program::FileId;
use super::value::{FOREIGN, Value};
use crate::base::kinds::Provenance;
use crate::semantics::facts::NameHash;

/// How deeply type arguments are searched for a type of the repository.
const MAX_DEPTH: usize = 4;

/// Something that the repository does not define. Two are equal if they have the same name.
#[derive(Debug, Clone)]
pub struct Outsider {
    /// The name of the module's member, or of the value's type.
    pub name: NameHash,
    pub origin: Option<Rc<Origin>>,
    /// Whether it may wrap a value of the repository, as `Mapped[User]` does.
    pub holds_ours: bool,
}

/// The way by which code reached an outsider.
#[derive(Debug)]
pub struct Origin {
    /// The specifier of the import. It is empty if the way starts at the root of all packages, as `java.util` does.
    pub specifier: Rc<str>,
    /// The names that follow, joined by dots.
    pub path: String,
    /// It is `None` for a way through packages, whose start says too little to tell.
    pub provenance: Option<Provenance>,
}

impl PartialEq for Outsider {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Outsider {
    pub const NAMELESS: Self = Self::named(NameHash::of_const(""));

    /// A name that no import binds, such as `console`.
    pub const fn named(name: NameHash) -> Self {
        Self { name, origin: None, holds_ours: false }
    }

    /// The module that an import names.
    pub fn module(specifier: &str, provenance: Provenance) -> Self {
        let origin = Origin { specifier: specifier.into(), path: String::new(), provenance: Some(provenance) };
        Self { origin: Some(Rc::new(origin)), ..Self::NAMELESS }
    }

    /// A name that a package of the repository lacks. Dependencies can add to a package, as they all do to `com`.
    pub fn in_package(package: &str, name: SpelledName) -> Self {
        let origin = Origin { specifier: "".into(), path: join(package, name.text), provenance: None };
        Self { name: name.hash, origin: Some(Rc::new(origin)), holds_ours: false }
    }

    pub fn member(&self, name: SpelledName) -> Self {
        let origin = self.origin.as_ref().map(|origin| {
            let path = join(&origin.path, name.text);
            Rc::new(Origin { specifier: origin.specifier.clone(), path, provenance: origin.provenance })
        });
        Self { name: name.hash, origin, holds_ours: self.holds_ours }
    }

    pub fn provenance(&self) -> Option<Provenance> {
        self.origin.as_ref()?.provenance
    }

    /// Whether it comes through an import that did not resolve, and so may be the repository's after all.
    pub fn is_unresolved(&self) -> bool {
        self.provenance() == Some(Provenance::Unresolved)
    }

    /// The last name on the way to it, which is empty for a module.
    pub fn last_name(&self) -> &str {
        let Some(origin) = &self.origin else { return "" };
        origin.path.rsplit('.').next().unwrap_or_default()
    }

    fn may_give_ours(&self) -> bool {
        self.holds_ours || self.is_unresolved()
    }
}

impl Origin {
    /// Divides the way into a module and the name that is used in it.
    pub fn module_and_name(&self) -> (&str, &str) {
        if !self.specifier.is_empty() {
            return (&self.specifier, &self.path);
        }
        // Where packages are in lower case, as in `java.util.Map.Entry`, the first capital starts the name.
        let path = self.path.as_str();
        if path.starts_with(char::is_lowercase)
            && let Some((dot, _)) =
                path.match_indices('.').find(|(dot, _)| path[dot + 1..].starts_with(char::is_uppercase))
        {
            return (&path[..dot], &path[dot + 1..]);
        }
        path.rsplit_once('.').unwrap_or((path, ""))
    }
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { [path, ".", name].concat() }
}

impl<'p> Evaluator<'p> {
    /// The module that `specifier` means in the file `from`, given that the repository does not have it.
    pub fn outside_module(&self, from: FileId, specifier: &str) -> Value {
        Value::Outside(Outsider::module(specifier, self.family.modules.provenance(from, specifier)))
    }

    /// Whether a value may be, or may give, an instance of a type of the repository.
    pub fn may_hold_ours(&self, value: &Value) -> bool {
        self.may_hold_ours_within(MAX_DEPTH, value)
    }

    fn may_hold_ours_within(&self, depth: usize, value: &Value) -> bool {
        let in_part = |part: &Value| depth == 0 || self.may_hold_ours_within(depth - 1, part);
        match value {
            Value::Null | Value::Package(_) => false,
            Value::Outside(outsider) | Value::Foreign(outsider) => outsider.may_give_ours(),
            Value::Named(candidates, _) => !self.program.is_library(candidates[0].symbol.file),
            Value::Class(instance) => in_part(instance),
            Value::Object(object) => !self.program.is_library(object.class.file) || object.args.iter().any(in_part),
            Value::Tuple(parts) | Value::Union(parts) => parts.iter().any(in_part),
            Value::Unknown | Value::Param(_) | Value::Function(_) | Value::Super(_) => true,
        }
    }

    /// The value of `instance.name`, where the type of `instance` is from outside.
    pub fn member_of_foreign(&self, instance: &Outsider, name: SpelledName) -> Value {
        if instance.may_give_ours() {
            return Value::Unknown;
        }
        // A framework can hang anything on its objects, as in `request.user`.
        let holds_ours = self.family.rules.is_dynamic;
        Value::Foreign(Outsider { name: Outsider::NAMELESS.name, holds_ours, ..instance.member(name) })
    }

    /// What a function or class from outside returns.
    pub fn result_of_outsider(&mut self, callee: &Outsider, args: Arguments<'p>) -> Value {
        let makes_instance = self.family.rules.is_dynamic && callee.last_name().starts_with(char::is_uppercase);
        if makes_instance && !callee.holds_ours {
            return Value::Foreign(callee.clone());
        }
        // A static method of a PHP framework reaches into its container, as `Auth::user()` does.
        let is_of_package = callee.origin.as_ref().is_some_and(|origin| origin.specifier.is_empty());
        if self.family.rules.is_dynamic && is_of_package {
            return Value::Unknown;
        }
        if (self.family.rules.may_return_anything)(callee.provenance()) {
            return Value::Unknown;
        }
        if callee.may_give_ours() || args.open_ended || self.passes_ours(args) { Value::Unknown } else { FOREIGN }
    }

    /// What a function from outside passes to the lambda that is the last of `args`.
    pub fn passed_by_outsider(&mut self, callee: &Outsider, args: Arguments<'p>) -> Value {
        let before_lambda = Arguments { exprs: &args.exprs[..args.exprs.len().saturating_sub(1)], ..args };
        // A dynamic framework hands back what it was given long before, as in `useSelector(state => …)`.
        let may_be_ours = self.family.rules.is_dynamic || callee.may_give_ours() || self.passes_ours(before_lambda);
        if may_be_ours { Value::Unknown } else { FOREIGN }
    }

    fn passes_ours(&mut self, args: Arguments<'p>) -> bool {
        args.exprs.iter().any(|&arg| {
            let value = self.value(args.file, arg);
            self.may_hold_ours(&value)
        })
    }
}
