//! Offers the reader to Ruby's frameworks.
//!
//! Invariant: whatever a framework has the reader read, the reader is left in the place where it was.

use super::fields::Attribute;
use super::{Place, Reader};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{ExprId, SymbolIndex, UNKNOWN};
use crate::semantics::frameworks::reading::{Host, Switchboard};
use crate::semantics::frameworks::ruby::syntax::ACCESSOR;
use crate::semantics::frameworks::ruby::{self, Side};
use crate::semantics::lang::Walk;

impl Host for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn switched_on(&mut self) -> Switchboard {
        self.switchboard.update(self.out)
    }

    fn value(&mut self, expression: Node) -> ExprId {
        self.visit(expression)
    }

    fn as_ruby(&mut self) -> Option<&mut dyn ruby::Reader> {
        Some(self)
    }
}

impl ruby::Reader for Reader<'_> {
    fn self_value(&mut self) -> ExprId {
        self.this()
    }

    fn open_class(&self) -> SymbolIndex {
        self.place.class
    }

    fn suite(&self) -> Option<&str> {
        self.suites.first().map(String::as_str)
    }

    fn add_attribute(&mut self, call: Node, name: Node, value: ExprId) {
        self.attribute(call, name, ACCESSOR, Attribute { value, is_required: false });
    }

    fn add_parameter(&mut self, param: Node) {
        self.parameter(param);
    }

    fn read_block(&mut self, block: Node, passed: ExprId) -> ExprId {
        self.block(block, |_, position| if position == 0 { passed } else { UNKNOWN })
    }

    fn read_on(&mut self, side: Side, code: Node) -> ExprId {
        let inner = Place { is_singleton: side == Side::Singleton, ..Place::start_of(self.place.class) };
        let outer = std::mem::replace(&mut self.place, inner);
        let was_in_instance = std::mem::replace(&mut self.in_instance, side == Side::Instance);
        let value = self.visit(code);
        self.place = outer;
        self.in_instance = was_in_instance;
        value
    }
}
