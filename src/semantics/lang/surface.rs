//! What a language tells the delta about the edge of its public surface, beyond the names that its packages publish.
//!
//! Invariant: a rule errs on the side of no alarm, and does what it can from cards if the index has no sources.

use super::compat::{Codebase, Declared};
use crate::base::error::Result;
use crate::base::kinds::{Ecosystem, Kind};

#[derive(Clone, Copy)]
pub struct SurfaceRules {
    /// Whether outsiders can get at what a file exports, in a language whose names are not listed.
    pub is_public_file: fn(&str) -> bool,
    /// The extensions, separated by spaces, of the headers, in a language whose other files outsiders do not see.
    pub header_extensions: &'static str,
    /// Where the packages that hold its files are published.
    pub ecosystem: Option<Ecosystem>,
    /// Whether an annotation or a convention takes a declaration out of the public surface.
    pub is_hidden: fn(&Declared) -> bool,
    /// The tag in a documentation comment that does the same.
    pub internal_tag: Option<&'static str>,
    /// Whether outsiders can extend a class, and so use its protected members.
    pub is_extensible: fn(&Declared) -> bool,
    /// Whether outsiders can use the members of an interface that they cannot name.
    pub unnamed_interfaces_are_usable: bool,
    /// Whether a variable that holds a function is called as that function is.
    pub has_function_values: bool,
    /// Whether a member hides all inherited ones of its name, so that none of those can take its calls.
    pub members_hide_inherited: bool,
    /// Whether a module with this source only seemed to offer a name that it imports.
    pub is_false_export: fn(source: &str, name: &str) -> bool,
    /// Whether a class is called as a function is.
    pub classes_are_callable: bool,
    /// Whether a class that declares no constructor has one that takes nothing.
    pub has_default_constructor: bool,
    /// The names, separated by spaces, of the methods that every object has.
    pub universal_methods: &'static str,
    /// Whether a type at head gets a member that it no longer declares by other means, as from a derive.
    pub supplies: fn(member: &Declared, owner: &Declared, head: &dyn Codebase) -> Result<bool>,
    /// Whether a text passes a name to a macro that may declare it, in a language whose macros are not expanded.
    pub is_given_to_macro: Option<fn(source: &str, name: &str) -> bool>,
    /// Whether two declarations of one name are parts of the same type.
    pub is_part: fn(&Declared, &Declared) -> bool,
    /// If importers can take any name that a module binds, this is the function that answers for all other names.
    pub module_fallback: Option<&'static str>,
}

impl SurfaceRules {
    pub const UNLISTED: Self = Self {
        is_public_file: |_| true,
        header_extensions: "",
        ecosystem: None,
        is_hidden: |_| false,
        internal_tag: None,
        is_extensible: is_open_class,
        unnamed_interfaces_are_usable: true,
        has_function_values: false,
        members_hide_inherited: false,
        is_false_export: |_, _| false,
        classes_are_callable: false,
        has_default_constructor: true,
        universal_methods: "",
        supplies: |_, _, _| Ok(false),
        is_given_to_macro: None,
        is_part: |_, _| false,
        module_fallback: None,
    };

    pub const fn of(ecosystem: Ecosystem) -> Self {
        Self { ecosystem: Some(ecosystem), ..Self::UNLISTED }
    }

    /// Whether the table `public_names` has the language's names. Otherwise whatever is exported is public.
    pub fn is_listed(&self) -> bool {
        self.ecosystem.is_some()
    }
}

fn is_open_class(class: &Declared) -> bool {
    class.kind != Kind::Enum && !has_modifier(class, &["final", "sealed"])
}

/// Whether one of these words stands before the name in a declaration.
pub fn has_modifier(symbol: &Declared, words: &[&str]) -> bool {
    let mut before_name = symbol.signature.split([' ', '(', '<', ':']).take_while(|word| *word != symbol.name);
    before_name.any(|word| words.contains(&word))
}
