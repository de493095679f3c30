//! Tells a delta which of C++'s methods are pure, final or overriding.
//!
//! Invariant: a class with a macro in its body may have any method, as one with `MOCK_METHOD(…)` does.

use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node};
use crate::semantics::facts::{Conformance, Mark, Shape};
use crate::semantics::lang::is_shouted;

pub fn describe(out: &mut Collector, declaration: &Declaration) {
    let node = declaration.node;
    let Some(name) = declaration.name_node else { return };
    let says = |word: &str| {
        name.parent().is_some_and(|header| {
            header.children().any(|part| part.kind() == "virtual_specifier" && part.text() == word)
        })
    };
    out.mark_if(Mark::Final, says("final"));
    match declaration.kind {
        Kind::Class => {
            let starts_with_macro = |line: &str| {
                line.trim_start()
                    .split(['(', ';'])
                    .next()
                    .is_some_and(|word| !word.contains([' ', ',']) && is_shouted(word))
            };
            out.mark_if(Mark::Mixes, true);
            out.mark_if(Mark::Rewritten, declaration.body.map_or("", Node::text).lines().any(starts_with_macro));
            out.demand_shape(Shape::Extends, name);
        }
        // The compiler writes the destructor that a class leaves out.
        Kind::Method if !declaration.name.starts_with('~') => {
            let is_pure = node.text_of("default_value") == "0";
            out.mark_if(Mark::Abstract, is_pure);
            out.mark_if(Mark::BarsInstances, is_pure);
            if says("override") {
                out.mark_if(Mark::Overrides, true);
                out.demand_shape(Shape::Overrides(Conformance::Overload), name);
            }
        }
        _ => {}
    }
}
