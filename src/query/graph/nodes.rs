//! Gives symbols and the things of services one face, as the nodes of the graph.
//!
//! Invariant: a node only borrows, so it is cheap to copy, and nothing here reads a shard.

use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::base::paths;
use crate::query::analyze::processes;
use crate::query::relations::Label;
use crate::query::services::Thing;
use crate::store::tables::SymbolRow;

#[derive(Clone, Copy)]
pub enum Node<'g> {
    Symbol(&'g SymbolRow),
    Thing(&'g Thing),
}

impl<'g> Node<'g> {
    pub fn id(self) -> &'g SymbolId {
        match self {
            Self::Symbol(symbol) => &symbol.id,
            Self::Thing(thing) => &thing.id,
        }
    }

    pub fn label(self) -> Label {
        match self {
            Self::Symbol(symbol) => Label::of(symbol.kind),
            Self::Thing(thing) => thing.label,
        }
    }

    /// The top level of a file has no name of its own, and goes by that of the file.
    pub fn name(self) -> &'g str {
        match self {
            Self::Symbol(symbol) if symbol.name.is_empty() => paths::file_name(&symbol.path),
            Self::Symbol(symbol) => &symbol.name,
            Self::Thing(thing) => &thing.name,
        }
    }

    /// It is empty for an environment variable or an image, which belong to no one file.
    pub fn file(self) -> &'g str {
        match self {
            Self::Symbol(symbol) => &symbol.path,
            Self::Thing(thing) => &thing.file,
        }
    }

    /// It is 0 for a node that has no line.
    pub fn line(self) -> u32 {
        match self {
            Self::Symbol(symbol) => symbol.start_line,
            Self::Thing(thing) => thing.line,
        }
    }

    pub(super) fn is_test(self) -> bool {
        paths::is_test(self.file()) || matches!(self, Self::Symbol(symbol) if symbol.kind == Kind::Test)
    }

    pub(super) fn is_main(self) -> bool {
        match self {
            Self::Symbol(symbol) => processes::is_main(&symbol.id, symbol.kind),
            Self::Thing(_) => false,
        }
    }
}
