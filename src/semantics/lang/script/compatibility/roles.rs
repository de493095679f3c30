//! Works out whether a package takes the values of a type from its users, or gives them to its users.
//!
//! A type that is only taken may widen, and one that is only given may narrow.
//!
//! Invariant: where the public declarations do not tell, the type is both taken and given.

use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::base::paths;
use crate::semantics::lang::compat::type_header::alias_target;
use crate::semantics::lang::compat::types::Type;
use crate::semantics::lang::compat::{Codebase, Declared};

/// A type that more declarations lead to is not followed to its end.
const MAX_TYPES: usize = 64;
const MAX_USERS: usize = 256;
/// By convention, the name of a type that users fill in ends like this.
const NAMES_OF_INPUTS: [&str; 9] =
    ["Options", "Props", "Config", "Settings", "Params", "Args", "Hook", "Handler", "Callback"];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Role {
    /// Whether users make values of the type.
    pub is_taken: bool,
    /// Whether users read values of the type.
    pub is_given: bool,
    /// Whether it has both roles only for want of knowing better.
    pub is_assumed: bool,
}

impl Role {
    pub const TAKEN: Self = Self { is_taken: true, is_given: false, is_assumed: false };
    pub const GIVEN: Self = Self { is_taken: false, is_given: true, is_assumed: false };
    pub const UNTOLD: Self = Self { is_taken: true, is_given: true, is_assumed: true };

    pub fn of(declared: &Declared, codebase: &dyn Codebase) -> Result<Self> {
        let mut search = Search { codebase, in_package: is_in_package(declared, codebase)?, met: Vec::new() };
        let role = search.role(declared)?;
        Ok(if role.is_taken || role.is_given { role } else { Self::UNTOLD })
    }

    fn and(self, other: Self) -> Self {
        Self {
            is_taken: self.is_taken || other.is_taken,
            is_given: self.is_given || other.is_given,
            is_assumed: self.is_assumed || other.is_assumed,
        }
    }

    /// The role of what a function in this role takes.
    fn reversed(self) -> Self {
        Self { is_taken: self.is_given, is_given: self.is_taken, ..self }
    }

    /// The role of the type `name` inside a type that has this role.
    fn within(self, written: &Type, name: &str) -> Self {
        let each = |role: Self, inner: &Type| role.and(self.within(inner, name));
        match written {
            Type::Named { args, .. } if written.simple_name() == name => args.iter().fold(self, each),
            Type::Named { args: parts, .. } | Type::Union(parts) | Type::Intersection(parts) => {
                parts.iter().fold(Self::default(), each)
            }
            Type::Object(members) => members.iter().map(|member| &member.holds).fold(Self::default(), each),
            Type::Function { params, result } => {
                let taken = params.iter().map(|param| &param.holds).fold(Self::default(), each);
                taken.reversed().and(self.within(result, name))
            }
            // An indexed access picks one member, of which nothing is known here.
            Type::Opaque(text) if text.ends_with("\" ]") => Self::default(),
            Type::Opaque(text) if text.split(' ').any(|word| word == name) => self,
            _ => Self::default(),
        }
    }
}

struct Search<'c> {
    codebase: &'c dyn Codebase,
    in_package: bool,
    met: Vec<(Declared, Role)>,
}

impl Search<'_> {
    fn role(&mut self, declared: &Declared) -> Result<Role> {
        if let Some((_, role)) = self.met.iter().find(|(met, _)| met.id == declared.id) {
            return Ok(*role);
        }
        let users = self.codebase.users_of_type(declared, MAX_USERS)?;
        if self.met.len() >= MAX_TYPES || users.len() >= MAX_USERS {
            return Ok(Role::UNTOLD);
        }
        let position = self.met.len();
        self.met.push((declared.clone(), Role::default()));
        let mut role = Role::default();
        for user in &users {
            // Without a package, nothing tells the other files that belong with a type from those that use it.
            let is_outsider = !self.in_package && user.id.path() != declared.id.path();
            role = role.and(if is_outsider { Role::UNTOLD } else { self.role_in(user, &declared.name)? });
            if role.is_assumed {
                break;
            }
        }
        // A package often shows again what it was given, but users make such values far more often than they read them.
        if role.is_taken && !role.is_assumed && NAMES_OF_INPUTS.iter().any(|ending| declared.name.ends_with(ending)) {
            role = Role::TAKEN;
        }
        self.met[position].1 = role;
        Ok(role)
    }

    /// The role that one declaration gives to the type `name`.
    fn role_in(&mut self, user: &Declared, name: &str) -> Result<Role> {
        match user.kind {
            Kind::Interface => return self.role(user),
            Kind::Type => {
                let target = alias_target(user, self.codebase)?.unwrap_or(Type::Wildcard);
                return Ok(self.role(user)?.within(&target, name));
            }
            // The package implements the type, and users get the instances.
            Kind::Class if self.codebase.is_public(user)? => return Ok(Role::GIVEN),
            _ => {}
        }
        let own_role = match self.codebase.owner(user)? {
            Some(owner) if matches!(owner.kind, Kind::Interface | Kind::Type) => self.role(&owner)?,
            _ if !self.codebase.is_public(user)? => return Ok(Role::default()),
            // The fields of a function are those of the inline type that it takes.
            Some(owner) if owner.kind.is_callable() => Role::TAKEN,
            _ => Role::GIVEN,
        };
        let mut role = Role::default();
        for written in user.params.iter().filter_map(|param| param.annotation.as_ref()) {
            role = role.and(own_role.reversed().within(&Type::parse(written), name));
        }
        if let Some(written) = &user.returns {
            role = role.and(own_role.within(&Type::parse(written), name));
        }
        // A component takes its props, whatever wraps it: `const Card: FC<CardProps>`.
        if name.ends_with("Props") && user.signature.contains(name) && user.name.starts_with(char::is_uppercase) {
            return Ok(Role::TAKEN);
        }
        Ok(role)
    }
}

fn is_in_package(declared: &Declared, codebase: &dyn Codebase) -> Result<bool> {
    for folder in paths::folders_above(declared.id.path()) {
        if let Some(manifest) = paths::join(folder, "package.json")
            && codebase.source(&manifest)?.is_some()
        {
            return Ok(true);
        }
    }
    Ok(false)
}
