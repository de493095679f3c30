//! Records the names in the parts of a file that did not parse, so that their uses are not lost without a word.
//!
//! Invariant: a name that the reader has made a reference or a symbol of on the same line is left alone.

use rustc_hash::FxHashSet;

use super::collector::{Collector, Draft};
use super::node::Node;
use crate::base::kinds::EdgeKind;
use crate::semantics::facts::{Expr, ExprId, Name};

/// Call it once the reader is done.
pub(super) fn add_names(collector: &mut Collector, root: Node) {
    let mut known = names_with_lines(collector);
    let mut end_of_error = 0;
    for node in root.descendants() {
        if node.kind() == "ERROR" {
            end_of_error = end_of_error.max(node.end());
        }
        if node.end() > end_of_error || !node.is_leaf() || !is_name(node) {
            continue;
        }
        let name = collector.name(node.text());
        if known.insert((name, node.line())) {
            let unparsed = collector.add(Expr::Unparsed(name));
            collector.refer(EdgeKind::Reference, unparsed, node);
        }
    }
}

/// Grammars call the nodes of names `identifier`, `field_identifier`, `name`, `constant` and so on.
fn is_name(node: Node) -> bool {
    let kind = node.kind();
    kind.ends_with("identifier") || kind.ends_with("name") || kind == "constant"
}

/// Each name that a reference or a symbol has, with its line.
fn names_with_lines(collector: &Collector) -> FxHashSet<(Name, u32)> {
    let mut known = FxHashSet::default();
    for reference in &collector.references {
        if let Some(name) = name_of(collector, reference.expr) {
            known.insert((name, reference.line));
        }
    }
    for (symbol, definition) in collector.symbols.iter().zip(&collector.definitions) {
        known.insert((symbol.name, definition.start.0));
    }
    known
}

/// The name that a reference to `draft` is written with.
pub(super) fn name_of(collector: &Collector, draft: ExprId) -> Option<Name> {
    match collector.drafts[draft.index()] {
        Draft::Use { name, .. } | Draft::Expr(Expr::Member { name, .. }) => Some(name),
        Draft::Expr(Expr::Call { callee: inner, .. } | Expr::Apply(inner, _)) => name_of(collector, inner),
        Draft::Expr(_) => None,
    }
}
