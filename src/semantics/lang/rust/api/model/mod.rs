//! Describes the declarations of one library crate, with every type in a form that does not depend on its spelling.
//!
//! `read` turns a file into items, and `library` gathers those of a crate. `names` follows paths and imports, and
//! `meaning` uses that to rewrite each type.
//!
//! Invariant: code under `#[cfg(test)]` is left out, and that of every other configuration is kept.

mod attributes;
mod generics;
mod library;
mod meaning;
mod names;
mod read;
mod types;

pub use library::{Files, Library};
pub use names::{Space, Target};
pub use types::{Head, Type, number};

use crate::base::kinds::Visibility;
use crate::semantics::lang::compat::packages::Place;
use attributes::Attribute;

/// A position in [`Library::items`].
pub type ItemId = usize;

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    Module,
    /// One name of a `use` or `extern crate` line. That of a glob is `*`.
    Import,
    Struct,
    Union,
    Enum,
    Variant,
    Field,
    Trait,
    Impl,
    Function,
    Constant,
    Static,
    /// An alias, or an associated type.
    Alias,
    Macro,
    /// The invocation of a macro, which may declare anything.
    Invocation,
}

/// How the fields of a struct or variant are written.
#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Shape {
    Unit,
    Tuple,
    Struct,
}

/// A declaration of any form. What does not apply to its form is empty.
#[derive(Clone)]
pub struct Item {
    pub form: Form,
    /// That of a positional field is its number.
    pub name: String,
    /// An item that has no symbol has the place of the one around it.
    pub place: Place,
    /// The module that it is declared in.
    pub module: ItemId,
    pub visibility: Visibility,
    pub attributes: Vec<Attribute>,
    /// The `cfg` conditions on it and on the modules around it, without spaces.
    pub conditions: Vec<String>,
    /// Any of `const`, `async`, `unsafe` and `mut`, and `!` for a negative `impl`.
    pub modifiers: Vec<&'static str>,
    /// A function's calling convention, unless that is Rust's.
    pub abi: Option<String>,
    pub lifetimes: usize,
    pub generics: Vec<Generic>,
    /// All bounds, wherever they are written. Supertraits are bounds on `Self`, and `Sized` is spelled out.
    pub bounds: Vec<Bound>,
    /// A receiver is the first, and is called `self`.
    pub params: Vec<(String, Type)>,
    /// A function's result, the type of a value, what an alias or import stands for, or the type of an `impl`.
    pub holds: Option<Type>,
    /// The trait of an `impl`.
    pub implemented: Option<Type>,
    /// Whether it has a body or a value.
    pub is_defined: bool,
    pub shape: Shape,
    pub discriminant: Option<String>,
    pub members: Vec<Item>,
    /// The names among the tokens of a macro or an invocation.
    pub words: Vec<String>,
    /// How many arguments each rule of a macro takes, if its pattern is a plain list.
    pub arities: Vec<Option<usize>>,
    pub has_syntax_errors: bool,
}

/// A type or const parameter.
#[derive(Clone)]
pub struct Generic {
    pub name: String,
    /// Only a const parameter has a type.
    pub const_type: Option<String>,
    pub default: Option<Type>,
    /// Whether it stands for an `impl Trait` among the parameters, which callers cannot name.
    pub is_anonymous: bool,
}

/// `subject: required`.
#[derive(Clone)]
pub struct Bound {
    pub subject: Type,
    pub required: Type,
}

impl Item {
    pub fn new(form: Form, name: &str, place: Place) -> Self {
        Self {
            form,
            name: name.trim_start_matches("r#").to_owned(),
            place,
            module: 0,
            visibility: Visibility::Private,
            attributes: Vec::new(),
            conditions: Vec::new(),
            modifiers: Vec::new(),
            abi: None,
            lifetimes: 0,
            generics: Vec::new(),
            bounds: Vec::new(),
            params: Vec::new(),
            holds: None,
            implemented: None,
            is_defined: false,
            shape: Shape::Unit,
            discriminant: None,
            members: Vec::new(),
            words: Vec::new(),
            arities: Vec::new(),
            has_syntax_errors: false,
        }
    }

    pub fn is(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    pub fn is_data_type(&self) -> bool {
        matches!(self.form, Form::Struct | Form::Union | Form::Enum)
    }

    /// Whether it is `pub`, and not kept out of the documentation.
    pub fn is_offered(&self) -> bool {
        self.visibility == Visibility::Public && !self.is_hidden()
    }

    pub fn receiver(&self) -> Option<&Type> {
        match self.params.first() {
            Some((name, receiver)) if name == "self" => Some(receiver),
            _ => None,
        }
    }

    /// The traits that it requires of `Self`.
    pub fn supertraits(&self) -> impl Iterator<Item = &Type> {
        self.bounds.iter().filter(|bound| bound.subject.is_self()).map(|bound| &bound.required)
    }

    /// The types of its own declaration, without those of its members.
    fn types_mut(&mut self) -> Vec<&mut Type> {
        let mut types: Vec<&mut Type> = self.holds.iter_mut().chain(&mut self.implemented).collect();
        types.extend(self.params.iter_mut().map(|(_, param)| param));
        types.extend(self.generics.iter_mut().filter_map(|generic| generic.default.as_mut()));
        types.extend(self.bounds.iter_mut().flat_map(|bound| [&mut bound.subject, &mut bound.required]));
        types
    }

    /// Replaces each of its types, and those of its members.
    pub fn rewrite(&mut self, rewritten: &dyn Fn(&Type) -> Type) {
        for written in self.types_mut() {
            *written = rewritten(written);
        }
        for member in &mut self.members {
            member.rewrite(rewritten);
        }
    }
}
