//! Judges whether a change to a public declaration can break code outside the repository.
//!
//! The delta finds what is public, and what was removed or moved. For a declaration that is still there, and for a
//! member that is new, it asks the language's [`Compatibility`]. A language puts its own together from the rules in this
//! folder and from those that only it has.
//!
//! Invariant: the rules are those of the language that the symbol had at base, since that is what its users were
//! written for. A change is breaking only if some use that compiled before no longer does.

pub mod arguments;
pub mod classes;
pub mod header;
pub mod packages;
pub mod signature;
pub mod structure;
pub mod subtyping;
pub mod type_header;
pub mod type_parser;
mod type_scope;
pub mod type_system;
pub mod types;

use std::rc::Rc;

use super::Api;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{Kind, Param, Visibility};
use crate::base::rules::ApiRule;

/// A language's rules for its public declarations.
#[derive(Clone, Copy)]
pub struct Compatibility {
    /// Judges a symbol that is public on both sides, and that differs in more than its documentation.
    pub changed: fn(&Changed, &mut Breaks) -> Result<()>,
    /// Judges a new member, of any visibility, of a type that is public on both sides.
    pub added: fn(&Added, &mut Breaks) -> Result<()>,
}

impl Compatibility {
    /// What holds in most languages.
    pub const DEFAULT: Self = Self { changed: signature::compare, added: |_, _| Ok(()) };
}

/// A symbol as one side has it. The fields mean what they do in the tables `symbols` and `cards`.
#[derive(Clone)]
pub struct Declared {
    pub id: SymbolId,
    pub name: String,
    pub kind: Kind,
    pub visibility: Visibility,
    pub is_exported: bool,
    pub signature: String,
    pub params: Vec<Param>,
    pub returns: Option<String>,
    pub generics: Vec<String>,
    pub overloads: Vec<String>,
    pub decorators: Vec<String>,
    pub required: bool,
    pub has_body: bool,
    /// The line, from 1, and the column in bytes.
    pub start: (u32, u32),
    pub end: (u32, u32),
    pub api: &'static Api,
}

/// What the rules can ask about one side of a change.
pub trait Codebase {
    /// The type that a member belongs to.
    fn owner(&self, member: &Declared) -> Result<Option<Declared>>;

    /// The members that a type declares itself, in the order of its files.
    fn members(&self, owner: &Declared) -> Result<Vec<Declared>>;

    /// The symbols of a file that have a qualified name, in the order of the file. Overloads share one.
    fn named(&self, path: &str, qualified: &str) -> Result<Vec<Declared>>;

    /// Those of them that have one name.
    fn members_named(&self, owner: &Declared, name: &str) -> Result<Vec<Declared>>;

    /// The types of the repository that a type directly extends or implements.
    fn bases(&self, owner: &Declared) -> Result<Vec<Declared>>;

    /// The type of the repository that `name` means in the declaration of `user`.
    fn type_named(&self, user: &Declared, name: &str) -> Result<Option<Declared>>;

    /// The declarations that write the name of a type, up to `limit` of them.
    fn users_of_type(&self, named: &Declared, limit: usize) -> Result<Vec<Declared>>;

    /// Whether code outside the repository can name the symbol.
    fn is_public(&self, symbol: &Declared) -> Result<bool>;

    /// The text of a file, unless the index was built without sources.
    fn source(&self, path: &str) -> Result<Option<Rc<str>>>;

    /// The offset in that text at which each line starts.
    fn line_starts(&self, path: &str) -> Result<Rc<[usize]>>;

    /// The paths of the files that lie directly in a folder.
    fn files_in(&self, folder: &str) -> Result<Vec<String>>;
}

#[derive(Clone, Copy)]
pub struct Changed<'a> {
    pub old: &'a Declared,
    pub new: &'a Declared,
    pub base: &'a dyn Codebase,
    pub head: &'a dyn Codebase,
}

impl Changed<'_> {
    pub fn has_sources(&self) -> Result<bool> {
        Ok(self.base.source(self.old.id.path())?.is_some() && self.head.source(self.new.id.path())?.is_some())
    }
}

pub struct Added<'a> {
    pub member: &'a Declared,
    /// Its type on both sides.
    pub owner: Changed<'a>,
}

/// The ways in which one change breaks users.
#[derive(Default)]
pub struct Breaks(pub Vec<Break>);

pub struct Break {
    pub rule: ApiRule,
    /// It follows the symbol's name and a colon, as `parameter tax removed` does.
    pub reason: String,
}

impl Breaks {
    pub fn add(&mut self, rule: ApiRule, reason: impl Into<String>) {
        self.0.push(Break { rule, reason: reason.into() });
    }
}
