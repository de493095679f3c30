//! Holds the state of translating one stage: its variables and their slots. It also words the refusals.
//!
//! Invariant: a slot is never used for a second purpose, even after its variable has gone out of scope.

use std::mem;

use open_cypher::ast::{self, SetQuantifier};
use open_cypher::span::Span;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::query::cypher::plan::{Aggregate, Slot};

pub const SUPPORTED_CLAUSES: &str =
    "it reads with MATCH, OPTIONAL MATCH, WHERE, UNWIND, WITH, RETURN, ORDER BY, SKIP, LIMIT and UNION";

/// An error quotes at most this many characters of the query.
const QUOTED_CHARS: usize = 80;

pub struct Translator<'s> {
    source: &'s str,
    /// The variables in scope. A later one hides an earlier one of the same name.
    pub variables: Vec<Variable>,
    /// The variables of the rows before grouping, which only the argument of an aggregate may use.
    pub ungrouped_variables: Vec<Variable>,
    pub projected: Vec<Projected<'s>>,
    /// The number of slots so far.
    pub width: usize,
    /// Every slot that a variable was read from, in order. It shows what a condition depends on.
    pub slots_read: Vec<Slot>,
    /// The aggregates met so far. It is `None` where no aggregate may stand.
    pub aggregates: Option<Vec<Aggregate>>,
    /// How many expressions enclose the one that is being translated.
    pub depth: usize,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub slot: Slot,
}

/// An expression that a projection has worked out. Where the same text comes again, it stands for the slot.
pub struct Projected<'s> {
    pub text: &'s str,
    pub slot: Slot,
}

impl<'s> Translator<'s> {
    /// Starts a stage whose rows begin with the `columns` of the stage before.
    pub fn new(source: &'s str, columns: &[String]) -> Self {
        let variables = columns.iter().enumerate().map(|(slot, name)| Variable { name: name.clone(), slot }).collect();
        Self {
            source,
            variables,
            ungrouped_variables: Vec::new(),
            projected: Vec::new(),
            width: columns.len(),
            slots_read: Vec::new(),
            aggregates: None,
            depth: 0,
        }
    }

    pub fn new_slot(&mut self) -> Slot {
        let slot = self.width;
        self.width += 1;
        slot
    }

    pub fn declare(&mut self, name: &ast::Name) -> Slot {
        let slot = self.new_slot();
        self.variables.push(Variable { name: name.kind.text.clone(), slot });
        slot
    }

    /// Finds the slot of a variable, and notes that it is read.
    pub fn read_variable(&mut self, name: &ast::Name) -> Option<Slot> {
        let slot = self.variables.iter().rfind(|variable| variable.name == name.kind.text)?.slot;
        self.slots_read.push(slot);
        Some(slot)
    }

    /// Runs `translate` in a scope of its own. Its variables end with it, no aggregate may stand in it, and it does
    /// not see what is projected.
    pub fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let variable_count = self.variables.len();
        let aggregates = self.aggregates.take();
        let projected = mem::take(&mut self.projected);
        let result = translate(self);
        self.variables.truncate(variable_count);
        self.aggregates = aggregates;
        self.projected = projected;
        result
    }

    /// A part of the query, as it is written.
    pub fn text(&self, span: Span) -> &'s str {
        self.source.get(span.start..span.end).unwrap_or_default().trim()
    }

    pub fn quoted(&self, span: Span) -> String {
        format!("`{}`", text::clip(text::collapse(self.text(span)), QUOTED_CHARS))
    }

    pub fn unsupported(&self, construct: &str, span: Span, hint: &str) -> Error {
        Error::usage(format!("{construct} is not supported: {}", self.quoted(span))).hint(hint)
    }

    pub fn not_understood(&self, span: Span) -> Error {
        self.unsupported("this syntax", span, SUPPORTED_CLAUSES)
    }

    pub fn unsupported_parameter(&self, span: Span) -> Error {
        self.unsupported("a parameter", span, "write its value in the query")
    }
}

pub fn says_distinct(quantifier: Option<&ast::Node<SetQuantifier>>) -> bool {
    quantifier.is_some_and(|word| matches!(word.kind, SetQuantifier::Distinct))
}
