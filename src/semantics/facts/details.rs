//! Details are what a compiler knows of a declaration and an index does not store, such as that a method is abstract.
//!
//! Invariant: only a file that is read for a delta has details. So a mark always gives a reason to complain or to hold
//! back, and code that finds no details takes the declaration to ask for nothing.

use super::{ExprId, WrittenId};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Details {
    marks: u32,
    /// The type of each parameter, as it is written. It is empty where none is.
    pub params: Vec<String>,
    /// The type of the result or value, as it is written.
    pub returns: Option<String>,
    /// How a method takes its receiver, where that is a part of its signature, as Rust's `&mut self` is.
    pub receiver: &'static str,
    /// How many values make an instance, if they can be given by position alone.
    pub positions: Option<usize>,
    /// The types that each implementation of a trait must name.
    pub associated_types: Vec<String>,
    /// The names of the subtypes that a sealed type lists.
    pub permitted: Vec<String>,
    /// The class of each exception that a function declares, with its name.
    pub throws: Vec<(ExprId, String)>,
    /// The exact type of a value or function, or what a type stands for.
    pub written: Option<WrittenId>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    /// Code that makes an instance must give this field a value.
    Required,
    /// A member has no implementation, or a class can have no instances of its own.
    Abstract,
    /// A class that lacks this abstract member compiles, but cannot be instantiated.
    BarsInstances,
    /// It cannot be extended or overridden.
    Final,
    /// All its direct subtypes are in its package, so a match can list them.
    Sealed,
    /// The member says that it overrides or implements another.
    Overrides,
    Async,
    /// A call of it must be marked as one that can fail.
    Throws,
    /// A macro, a decorator or a generator may make it other than it is written.
    Rewritten,
    /// It exists only in some configurations.
    Conditional,
    /// The first base of the class can give it code. Any other is an interface.
    Extends,
    /// Any base of the class can give it code.
    Mixes,
    /// The class gets a constructor that takes its fields.
    Record,
    /// Every subclass is a record too, and takes its fields by name only.
    Model,
    /// If its class is a record, the constructor takes this field.
    Parameter,
    /// If its class is a model, this field is required.
    NoDefault,
    /// A constructor gives this field its value, so an initializer need not. Or every class inherits this method.
    Supplied,
    /// An instance of the class can also be made without a value for each field.
    Lenient,
    /// The constructor takes this field by name only.
    KeywordOnly,
    /// Any type that has the members of this interface implements it.
    Structural,
}

impl Details {
    pub fn has(&self, mark: Mark) -> bool {
        self.marks & (1 << mark as u32) != 0
    }

    /// Sets the mark if `holds`, and otherwise changes nothing.
    pub fn mark_if(&mut self, mark: Mark, holds: bool) {
        self.marks |= u32::from(holds) << mark as u32;
    }
}
