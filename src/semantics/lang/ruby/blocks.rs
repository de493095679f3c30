//! Reads the block of a call, whose parameters hold what the method passes to it.
//!
//! Invariant: a block is never among the arguments of the call that is recorded, since it fills no position.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// The methods whose result is made of what their block gives.
const MAPPERS: [&str; 5] = ["map", "collect", "filter_map", "transaction", "with_lock"];

impl Reader<'_> {
    /// Reads the block of a call, if it has one. It gives the call's result if that depends on the block.
    pub fn call_with_block(&mut self, call: Node, callee: ExprId) -> Option<ExprId> {
        let value = match call.field("block") {
            Some(block) => self.block(block, |out, position| passed_by(out, callee, position)),
            None => {
                let method = method_as_block(call.field("arguments")?.child("block_argument")?)?;
                let item = passed_by(self.out, callee, 0);
                self.out.implicit_call(item, method)
            }
        };
        if !MAPPERS.contains(&call.text_of("method")) {
            return None;
        }
        let function = self.out.function(Vec::new(), value);
        let argument = self.out.labelled(special::TRAILING, function);
        Some(self.out.call(callee, vec![argument]))
    }

    /// Reads a block and gives its value. `passed` gives what the parameter at a position holds.
    pub fn block(&mut self, block: Node, passed: impl Fn(&mut Collector, usize) -> ExprId) -> ExprId {
        self.scoped(|reader| {
            let params = block.field("parameters");
            for (position, param) in children(params).enumerate() {
                if param.kind() == "identifier" && param.field_name() != "locals" {
                    let value = passed(reader.out, position);
                    reader.out.bind(param.text(), Space::VALUE, value);
                } else {
                    reader.bind_as_unknown(param);
                }
            }
            // These names stand for the first parameter of a block in braces that declares none.
            if params.is_none() && block.kind() == "block" {
                let value = passed(reader.out, 0);
                reader.out.bind("_1", Space::VALUE, value);
                reader.out.bind("it", Space::VALUE, value);
            }
            reader.visit_field(block, "body")
        })
    }

    /// Reads the `&:total` of `carts.map(&:total)`, which calls that method of each item.
    pub fn symbol_as_block(&mut self, argument: Node, callee: ExprId) {
        let Some(name) = method_as_block(argument) else { return };
        let item = passed_by(self.out, callee, 0);
        let method = self.out.member(item, name, Space::CALL);
        self.out.refer(EdgeKind::Call, method, argument);
    }
}

fn passed_by(out: &mut Collector, callee: ExprId, position: usize) -> ExprId {
    if callee == UNKNOWN {
        return UNKNOWN;
    }
    let call = out.labelled_call(callee, &[], special::TRAILING);
    out.callback_param(call, position)
}

fn method_as_block<'t>(argument: Node<'t>) -> Option<&'t str> {
    Some(&argument.child("simple_symbol")?.text()[1..])
}
