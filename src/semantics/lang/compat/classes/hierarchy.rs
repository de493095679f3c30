//! Answers questions about a class together with its ancestors, on one side of a change.
//!
//! Invariant: only the repository's own types are seen, and a cycle among them ends the search.

use super::{Classes, Description};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::lang::compat::{Codebase, Declared};

/// No more than this many ancestors of a type, or overloads of a name, are looked at.
const MAX_RELATIVES: usize = 64;

#[derive(Clone, Copy)]
pub struct Hierarchy<'a> {
    pub rules: &'a Classes,
    pub codebase: &'a dyn Codebase,
}

impl Hierarchy<'_> {
    pub fn describe(self, declared: &Declared) -> Result<Description> {
        (self.rules.describe)(declared, self.codebase)
    }

    pub fn owner(self, member: &Declared) -> Result<Option<Description>> {
        match self.codebase.owner(member)? {
            Some(owner) if owner.kind.is_class_like() => Ok(Some(self.describe(&owner)?)),
            _ => Ok(None),
        }
    }

    /// The class and then its ancestors, the nearest first.
    pub fn lineage(self, class: &Declared) -> Result<Vec<Declared>> {
        let mut lineage = vec![class.clone()];
        let mut next = 0;
        while next < lineage.len().min(MAX_RELATIVES) {
            for base in self.codebase.bases(&lineage[next])? {
                if lineage.iter().all(|known| known.id != base.id) {
                    lineage.push(base);
                }
            }
            next += 1;
        }
        Ok(lineage)
    }

    /// The symbols of a file that have a qualified name.
    pub fn overloads(self, path: &str, qualified: &str) -> Result<Vec<Description>> {
        self.codebase.named(path, qualified)?.iter().take(MAX_RELATIVES).map(|found| self.describe(found)).collect()
    }

    fn own_members(self, class: &Declared, name: &str) -> Result<Vec<Description>> {
        self.overloads(class.id.path(), &format!("{}.{name}", class.id.qualified()))
    }

    /// The members of a name that a class declares or inherits, the nearest first.
    pub fn members(self, class: &Declared, name: &str) -> Result<Vec<Description>> {
        let mut members = Vec::new();
        for ancestor in self.lineage(class)? {
            members.extend(self.own_members(&ancestor, name)?);
        }
        Ok(members)
    }

    /// The members of a class, own or inherited, of which one overrides the other if `member` is in that class too.
    pub fn versions_of(self, member: &Declared, class: &Declared) -> Result<Vec<Description>> {
        let is_of_generic_type = |member: &Declared| -> Result<bool> {
            Ok(self.codebase.owner(member)?.is_some_and(|owner| !owner.generics.is_empty()))
        };
        let mut versions = Vec::new();
        for other in self.members(class, &member.name)? {
            // A subclass writes its own type arguments in place of the type parameters.
            let may_be_spelled_otherwise = other.declared.params.len() == member.params.len()
                && (is_of_generic_type(&other.declared)? || is_of_generic_type(member)?);
            if parameter_key(&other.declared) == parameter_key(member) || may_be_spelled_otherwise {
                versions.push(other);
            }
        }
        Ok(versions)
    }

    /// The constructors that have symbols.
    pub fn written_constructors(self, class: &Declared) -> Result<Vec<Description>> {
        let mut constructors = self.own_members(class, self.constructor_name(class))?;
        constructors.retain(|found| found.declared.kind == Kind::Constructor && !found.offers.contains(&"static"));
        Ok(constructors)
    }

    /// The constructor that the header of a class declares, or that the class has by declaring none.
    pub fn implied_constructor(self, class: &Description) -> Result<Option<Description>> {
        let is_default = class.has_default_constructor && self.written_constructors(&class.declared)?.is_empty();
        if !is_default && class.declared.params.is_empty() {
            return Ok(None);
        }
        let name = self.constructor_name(&class.declared);
        let constructor = Declared {
            id: SymbolId::new(class.declared.id.path(), &format!("{}.{name}", class.declared.id.qualified())),
            name: name.to_owned(),
            kind: Kind::Constructor,
            visibility: if class.is_abstract { Visibility::Protected } else { Visibility::Public },
            generics: Vec::new(),
            ..class.declared.clone()
        };
        Ok(Some(Description::of(&constructor)))
    }

    pub fn constructors(self, class: &Description) -> Result<Vec<Description>> {
        let mut constructors = self.written_constructors(&class.declared)?;
        constructors.extend(self.implied_constructor(class)?);
        Ok(constructors)
    }

    fn constructor_name(self, class: &Declared) -> &str {
        self.rules.constructor_name.unwrap_or(&class.name)
    }

    /// Whether a class has a constructor that is so visible. One that declares none has its default or its base's.
    fn has_constructor(self, class: &Description, visibility: Visibility) -> Result<bool> {
        let constructors = self.constructors(class)?;
        Ok(constructors.is_empty() || constructors.iter().any(|found| found.declared.visibility >= visibility))
    }

    /// Whether code outside the repository can make an instance of exactly this type.
    pub fn can_be_made(self, class: &Description) -> Result<bool> {
        Ok(class.declared.kind == Kind::Class
            && !class.is_abstract
            && self.has_constructor(class, Visibility::Public)?)
    }

    /// Whether code outside the repository can extend or implement the type.
    pub fn can_be_extended(self, class: &Description) -> Result<bool> {
        if class.is_final {
            return Ok(false);
        }
        Ok(!self.rules.subclasses_call_constructors || self.has_constructor(class, Visibility::Protected)?)
    }

    pub fn can_be_overridden(self, member: &Description) -> Result<bool> {
        match self.owner(&member.declared)? {
            Some(owner) if !member.is_final => self.can_be_extended(&owner),
            _ => Ok(false),
        }
    }
}

/// What tells a member from its overloads: `(Item,int)` for `Cart.add(Item,int)~2`.
fn parameter_key(member: &Declared) -> &str {
    let suffix = &member.id.key()[member.id.qualified().len()..];
    suffix.split('~').next().unwrap_or_default()
}
