//! The rules that languages with classes share. A language gives a [`Classes`], whose main part says what one
//! declaration means to its users.
//!
//! Users name, read, assign and call what is public, and extend what is not closed to them. What breaks only those who
//! extend has a code of its own.
//!
//! Invariant: no rule about subclasses fires for a type that code outside the repository could not extend at base.

mod calls;
mod description;
mod exceptions;
mod generics;
mod hierarchy;
mod members;
mod obligations;
mod supertypes;
mod type_declarations;

use super::subtyping::Subtyping;
use super::type_system::TypeSystem;
use super::{Added, Breaks, Changed, Codebase, Declared};
use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::base::rules::ApiRule;
pub use description::{Description, Setter};
use hierarchy::Hierarchy;

pub struct Classes {
    pub describe: fn(&Declared, &dyn Codebase) -> Result<Description>,
    pub types: &'static TypeSystem,
    /// The name of a constructor, unless it is that of its class.
    pub constructor_name: Option<&'static str>,
    /// Whether a subclass must call a constructor of its base, so that private ones close the class.
    pub subclasses_call_constructors: bool,
    /// Whether an override must be as visible as the member that it overrides.
    pub overrides_keep_visibility: bool,
    /// Whether a call can write the type arguments of a function.
    pub calls_give_type_arguments: bool,
    /// The members that every class has, and that an interface therefore asks of no one.
    pub root_members: &'static [&'static str],
    /// Well-known interfaces, each with a member that its implementations must have.
    pub library_obligations: &'static [(&'static str, &'static str)],
    /// The roots of the exceptions that callers must handle, and those below them that they need not.
    pub checked_exceptions: &'static [&'static str],
    pub unchecked_exceptions: &'static [&'static str],
}

impl Classes {
    pub const DEFAULT: Self = Self {
        describe: |declared, _| Ok(Description::of(declared)),
        types: &TypeSystem::EXACT,
        constructor_name: None,
        subclasses_call_constructors: true,
        overrides_keep_visibility: false,
        calls_give_type_arguments: true,
        root_members: &[],
        library_obligations: &[],
        checked_exceptions: &[],
        unchecked_exceptions: &[],
    };

    /// Judges a type, a member or a function that both sides have.
    pub fn changed(&self, change: &Changed, breaks: &mut Breaks) -> Result<()> {
        let (base, head) = self.sides(change);
        let (old, new) = (base.describe(change.old)?, head.describe(change.new)?);
        let pair = Pair { base, head, old: &old, new: &new };
        if old.sort != new.sort {
            breaks.add(ApiRule::KindChanged, format!("was {}, and is now {}", old.sort, new.sort));
            Ok(())
        } else if change.old.kind.is_class_like() {
            type_declarations::compare(pair, breaks)
        } else {
            members::compare(pair, breaks)
        }
    }

    /// Judges a new member.
    pub fn added(&self, added: &Added, breaks: &mut Breaks) -> Result<()> {
        let (base, head) = self.sides(&added.owner);
        let (old, new) = (base.describe(added.owner.old)?, head.describe(added.owner.new)?);
        let owner = Pair { base, head, old: &old, new: &new };
        let member = head.describe(added.member)?;
        if member.declared.kind == Kind::Constructor && !member.is_abstract {
            type_declarations::compare_default_constructor(owner, added.member, breaks)
        } else {
            obligations::judge_new_member(owner, &member, breaks)
        }
    }

    /// Judges the type parameters alone.
    pub fn compare_type_parameters(&self, change: &Changed, breaks: &mut Breaks) -> Result<()> {
        let (base, head) = self.sides(change);
        let (old, new) = (base.describe(change.old)?, head.describe(change.new)?);
        let pair = Pair { base, head, old: &old, new: &new };
        generics::compare(pair, &pair.types()?, breaks)
    }

    /// Whether code outside the repository can override the member at base.
    pub fn could_be_overridden(&self, change: &Changed) -> Result<bool> {
        let (base, _) = self.sides(change);
        base.can_be_overridden(&base.describe(change.old)?)
    }

    fn sides<'a>(&'a self, change: &Changed<'a>) -> (Hierarchy<'a>, Hierarchy<'a>) {
        (Hierarchy { rules: self, codebase: change.base }, Hierarchy { rules: self, codebase: change.head })
    }
}

/// A declaration at base, and one at head that its users get in its place.
#[derive(Clone, Copy)]
struct Pair<'a> {
    base: Hierarchy<'a>,
    head: Hierarchy<'a>,
    old: &'a Description,
    new: &'a Description,
}

impl<'a> Pair<'a> {
    fn rules(self) -> &'a Classes {
        self.base.rules
    }

    fn types(self) -> Result<Subtyping<'a>> {
        let (old, new) = (&self.old.declared, &self.new.declared);
        Subtyping::new(&Changed { old, new, base: self.base.codebase, head: self.head.codebase }, self.rules().types)
    }

    /// Whether both headers are known in full, so that what one lacks is really not there.
    fn is_complete(self) -> bool {
        self.old.is_complete && self.new.is_complete
    }

    /// Compares what the language alone knows the meaning of.
    fn compare_qualities(self, breaks: &mut Breaks) {
        let Self { old, new, .. } = self;
        if !self.is_complete() {
            return;
        }
        for lost in old.offers.iter().filter(|quality| !new.offers.contains(quality)) {
            breaks.add(ApiRule::ModifierChanged, format!("no longer {lost}"));
        }
        for gained in new.demands.iter().filter(|quality| !old.demands.contains(quality)) {
            breaks.add(ApiRule::ModifierChanged, format!("now {gained}"));
        }
    }
}
