//! Defines what a hook can ask of the reader that calls it.

use super::Switchboard;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{ExprId, SymbolIndex, UNKNOWN};
use crate::semantics::frameworks::ruby;

/// What a language's reader offers to frameworks.
pub trait Host {
    fn out(&mut self) -> &mut Collector;

    /// A reader answers this with [`Switchboard::update`].
    fn switched_on(&mut self) -> Switchboard;

    /// Reads an expression with the references in it, and gives its value. Reading a name again does no harm, since
    /// equal references are merged. Reading a declaration again would declare it twice.
    fn value(&mut self, expression: Node) -> ExprId;

    /// Reads a written type, such as a type argument, and gives a value of it.
    fn annotation(&mut self, _written: Node) -> ExprId {
        UNKNOWN
    }

    /// Ruby's frameworks declare methods and run blocks with another `self`, which takes more of the reader.
    fn as_ruby(&mut self) -> Option<&mut dyn ruby::Reader> {
        None
    }

    /// Like [`Self::value`], for a node of another tree than the file's, such as an expression of a template.
    fn snippet(&mut self, node: Node) -> ExprId {
        self.value(node)
    }

    /// The type that an object literal was given, once its reading has begun.
    fn literal(&self, _object: Node) -> Option<SymbolIndex> {
        None
    }

    /// What the language itself makes of the call that a hook is being shown.
    fn last_result(&self) -> ExprId {
        UNKNOWN
    }

    /// The name under which a framework with a stub exports what `name` stands for, however the file has imported it.
    fn exported_name<'a>(&'a self, _name: Node<'a>) -> Option<&'a str> {
        None
    }
}

/// The value of an expression that has been read before. It records no uses.
pub fn value_again(host: &mut dyn Host, expression: Node) -> ExprId {
    let before = host.out().begin_rereading();
    let value = host.value(expression);
    host.out().end_rereading(before);
    value
}
