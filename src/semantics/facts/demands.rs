//! Demands are what a file's code needs of other code, beyond that its names exist.
//!
//! A reference says that `total(prices)` uses `total`. A demand says that its result must be a number. Only a delta
//! asks for demands, and only of the files that a change can affect.
//!
//! Invariant: demands are never stored, so they can change freely and cost a build nothing.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{Details, ExprId, Shape, SymbolIndex, Typing, Written};

/// What a reader adds to the facts when it reads a file for a delta. It is empty otherwise.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Checks {
    pub demands: Vec<Demand>,
    /// The details of each symbol. The list is empty if the language gives none.
    pub details: Vec<Details>,
    pub written: Vec<Written>,
    /// It is `None` in a language whose types are not checked.
    pub typing: Option<Typing>,
    /// The lines on which the author expects an error, or handles it.
    pub excused: Vec<RangeInclusive<u32>>,
    /// The names that the top level binds to an import or to a module's file, and keeps from other modules.
    pub private_names: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Demand {
    /// The symbol whose code makes the demand.
    pub from: SymbolIndex,
    pub line: u32,
    pub need: Need,
}

/// Something that must hold if the code is to compile.
#[derive(Debug, Clone, PartialEq)]
pub enum Need {
    /// The value can be used where an instance like `wanted` is, as in `let count: number = load()`.
    Fits { value: ExprId, wanted: ExprId },

    /// The code leaves out no field, variant, member or exception.
    Shape(Shape),
}

impl Checks {
    pub fn is_excused(&self, line: u32) -> bool {
        self.excused.iter().any(|lines| lines.contains(&line))
    }
}

impl Need {
    /// Replaces each expression by what `map` gives for it.
    pub fn map_operands(&mut self, mut map: impl FnMut(ExprId) -> ExprId) {
        match self {
            Self::Fits { value, wanted } => {
                *value = map(*value);
                *wanted = map(*wanted);
            }

            Self::Shape(shape) => shape.map_operands(map),
        }
    }
}
