//! Says what the names in a type mean on one side of a change.
//!
//! Invariant: a type parameter that was only renamed has its old name on both sides.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::type_header::{self, TypeParameter};
use super::type_system::{TypeSystem, bindings};
use super::types::{Type, is_literal};
use super::{Codebase, Declared};
use crate::base::error::Result;

/// A name is looked for in no more declarations than this.
const MAX_USERS: usize = 16;

pub struct Scope<'c> {
    pub is_old: bool,
    system: &'static TypeSystem,
    codebase: &'c dyn Codebase,
    /// On the old side, the new one. The values that users have of an old type get the supertypes that it gained.
    pub later: Option<&'c dyn Codebase>,
    /// The type parameters of the declaration, and then those of its owner.
    parameters: Vec<TypeParameter>,
    /// What to write in place of some of those.
    replacements: Vec<(String, Type)>,
    /// The type parameters that a function gained, and that its old callers leave to the compiler.
    inferred: Vec<String>,
    /// The declarations whose types have been read, in any of which a name may have been written.
    users: RefCell<Vec<Declared>>,
    found: RefCell<FxHashMap<String, Option<Declared>>>,
}

impl<'c> Scope<'c> {
    pub fn new(declared: &Declared, codebase: &'c dyn Codebase, system: &'static TypeSystem) -> Result<Self> {
        let users: Vec<Declared> = [Some(declared.clone()), codebase.owner(declared)?].into_iter().flatten().collect();
        Ok(Self {
            is_old: true,
            system,
            codebase,
            later: None,
            parameters: users.iter().flat_map(TypeParameter::all_of).collect(),
            replacements: Vec::new(),
            inferred: Vec::new(),
            users: RefCell::new(users),
            found: RefCell::default(),
        })
    }

    /// Makes this the new side, whose type parameters go by the names that they have in `old`.
    pub fn following(mut self, old: &Self) -> Self {
        self.is_old = false;
        for (old_user, new_user) in old.users.borrow().iter().zip(self.users.borrow().iter()) {
            let (before, after) = (TypeParameter::all_of(old_user), TypeParameter::all_of(new_user));
            let has = |list: &[TypeParameter], name: &str| list.iter().any(|other| other.name == name);
            for (position, new) in after.iter().enumerate() {
                let is_new_name = !has(&before, &new.name);
                match before.get(position) {
                    Some(old) if before.len() == after.len() || (is_new_name && !has(&after, &old.name)) => {
                        self.replacements.push((new.name.clone(), Type::named(&old.name, Vec::new())));
                    }
                    _ if !is_new_name => {}
                    _ if new_user.kind.is_callable() => self.inferred.push(new.name.clone()),
                    // Code that names the type without its arguments gets the default, or a raw type.
                    _ => self.replacements.push((new.name.clone(), new.default.clone().unwrap_or(Type::Wildcard))),
                }
            }
        }
        for parameter in &mut self.parameters {
            if let Type::Named { name, .. } = Type::named(&parameter.name, Vec::new()).substituted(&self.replacements)
                && old.parameters.iter().any(|other| other.name == name)
            {
                parameter.name = name;
            }
        }
        self
    }

    /// A type of the declaration, as it is compared.
    pub fn read(&self, written: &Type) -> Type {
        self.system.normalized(&written.substituted(&self.replacements))
    }

    fn parameter(&self, named: &Type) -> Option<&TypeParameter> {
        let Type::Named { name, .. } = named else { return None };
        self.parameters.iter().find(|parameter| parameter.name == *name)
    }

    pub fn is_parameter(&self, named: &Type) -> bool {
        self.parameter(named).is_some()
    }

    pub fn is_inferred(&self, named: &Type) -> bool {
        self.inferred.iter().any(|name| name == named.simple_name())
    }

    /// What a type parameter must extend.
    pub fn bound(&self, named: &Type) -> Option<Type> {
        Some(self.read(self.parameter(named)?.bound.as_ref()?))
    }

    /// The type of the repository that has this name.
    pub fn declaration(&self, named: &Type) -> Result<Option<Declared>> {
        let Type::Named { name, .. } = named else { return Ok(None) };
        if is_literal(name) || self.is_parameter(named) {
            return Ok(None);
        }
        if let Some(found) = self.found.borrow().get(name) {
            return Ok(found.clone());
        }
        let mut found = None;
        for user in self.users.borrow().iter().rev() {
            found = self.codebase.type_named(user, name)?;
            if found.is_some() {
                break;
            }
        }
        if let Some(declared) = &found
            && self.users.borrow().len() < MAX_USERS
        {
            self.users.borrow_mut().push(declared.clone());
        }
        self.found.borrow_mut().insert(name.clone(), found.clone());
        Ok(found)
    }

    /// Whether it is a class of the repository that outsiders cannot name.
    pub fn is_hidden(&self, named: &Type) -> Result<bool> {
        match self.declaration(named)? {
            Some(declared) => Ok(declared.kind.is_class_like() && !self.codebase.is_public(&declared)?),
            None => Ok(false),
        }
    }

    /// What the name stands for, if it is only a name for something else.
    pub fn definition(&self, named: &Type) -> Result<Option<Type>> {
        let Some(declared) = self.declaration(named)? else { return Ok(None) };
        let definition = (self.system.definition)(&declared, self.codebase)?;
        Ok(definition.map(|written| self.applied(&written, &declared, named)))
    }

    /// The direct supertypes, or `None` for a type of which nothing is known.
    pub fn supertypes(&self, named: &Type) -> Result<Option<Vec<Type>>> {
        let Type::Named { name, .. } = named else { return Ok(None) };
        if is_literal(name) {
            let (text, number) = self.system.literals;
            return Ok(Some(vec![Type::named(if name.starts_with('"') { text } else { number }, Vec::new())]));
        }
        if self.is_parameter(named) {
            return Ok(Some(self.bound(named).into_iter().collect()));
        }
        if let Some(declared) = self.declaration(named)? {
            let mut written = type_header::supertypes(&declared);
            if let Some(later) = self.later {
                for version in later.named(declared.id.path(), declared.id.qualified())? {
                    let mut gained = type_header::supertypes(&version);
                    gained.retain(|supertype| !written.contains(supertype));
                    written.extend(gained);
                }
            }
            return Ok(Some(written.iter().map(|written| self.applied(written, &declared, named)).collect()));
        }
        Ok(self.system.look_up(self.system.library, named).map(|listed| match listed {
            Type::Intersection(supertypes) => supertypes,
            supertype => vec![supertype],
        }))
    }

    /// A type that is written in `declared`, as it is where that is named with type arguments.
    fn applied(&self, written: &Type, declared: &Declared, named: &Type) -> Type {
        let names = TypeParameter::all_of(declared).into_iter().map(|parameter| parameter.name);
        self.system.normalized(written).substituted(&bindings(names, named))
    }
}
