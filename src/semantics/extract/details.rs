//! Collects the details of declarations, and their exact types, when a file is read for a delta.
//!
//! Invariant: when a file is read for an index, no describer runs and nothing is kept.

use std::mem;

use super::collector::Collector;
use super::declare::Declaration;
use super::node::Node;
use crate::semantics::facts::{Details, ExprId, Mark, Need, Shape, Space, Written, WrittenId};

/// Fills in the details of the symbol that has just been opened, and makes the demands of its declaration.
pub type Describer = fn(&mut Collector, &Declaration);

/// What the collector holds of these things.
#[derive(Default)]
pub(super) struct Described {
    describer: Option<Describer>,
    /// Those of each symbol, as far as any has been asked for.
    pub details: Vec<Details>,
    pub written: Vec<Written>,
}

impl Collector {
    /// Has `describer` run for each symbol that opens from now on, if the file is read for a delta.
    pub fn describe_with(&mut self, describer: Describer) {
        if self.is_checking() {
            self.described.describer = Some(describer);
        }
    }

    pub(super) fn describe(&mut self, declaration: &Declaration) {
        if let Some(describer) = self.described.describer {
            describer(self, declaration);
        }
    }

    /// The details of the open symbol. Ask only if [`Self::is_checking`].
    pub fn details(&mut self) -> &mut Details {
        let details = &mut self.described.details;
        details.resize_with(self.symbols.len(), Details::default);
        &mut details[self.current.index()]
    }

    /// Gives the open symbol a mark, if `holds`.
    pub fn mark_if(&mut self, mark: Mark, holds: bool) {
        if holds && self.is_checking() {
            self.details().mark_if(mark, true);
        }
    }

    pub fn demand_shape(&mut self, shape: Shape, node: Node) {
        self.demand(Need::Shape(shape), node);
    }

    pub fn write(&mut self, written: Written) -> WrittenId {
        self.described.written.push(written);
        WrittenId(self.described.written.len() - 1)
    }

    /// What a name such as `Shape.Circle<T>` means here, without its type arguments. It records no use. `space` is that
    /// of the last part.
    pub fn dotted(&mut self, path: &str, space: Space) -> ExprId {
        let path = path.split('<').next().unwrap_or(path);
        let mut parts = path.split('.').map(str::trim).peekable();
        let space_before = |next: Option<&&str>| if next.is_some() { Space::TYPE.and(Space::VALUE) } else { space };
        let first = parts.next().unwrap_or(path);
        let mut value = self.lookup(first, space_before(parts.peek()));
        while let Some(part) = parts.next() {
            value = self.member(value, part, space_before(parts.peek()));
        }
        value
    }

    /// Adds what the definitions say to the details. It runs when all symbols are closed.
    pub(super) fn complete_details(&mut self) {
        if self.described.describer.is_none() {
            return;
        }
        let mut all = mem::take(&mut self.described.details);
        all.resize_with(self.symbols.len(), Details::default);
        for (details, definition) in all.iter_mut().zip(&self.definitions) {
            details.mark_if(Mark::Required, definition.required);
            details.params =
                definition.params.iter().map(|param| param.annotation.clone().unwrap_or_default()).collect();
            details.returns.clone_from(&definition.returns);
        }
        self.described.details = all;
    }
}
