//! Keeps what each variable holds during a scan, and how far in the file that is so.

use super::{FUNCTION_KINDS, Router, Scan};
use crate::semantics::extract::Node;
use crate::semantics::frameworks::syntax::is_name;

/// What a variable is known to hold.
#[derive(Clone, Copy)]
pub enum Meaning<'t> {
    Router(Router),
    /// A text that looks like a URL or a part of one, by its position among the scan's texts.
    Text(usize),
    /// The result of this call, which may be a router from another function or file, or this array.
    Result(Node<'t>),
}

pub(super) struct Binding<'t> {
    meaning: Meaning<'t>,
    /// The offset from which the variable has this meaning. The value that it is given may use an earlier one.
    from: usize,
    /// The offset at which the variable goes out of scope.
    until: usize,
}

impl<'t> Scan<'t> {
    pub fn bind(&mut self, name: Node<'t>, meaning: Meaning<'t>, from: usize) {
        let bindings = self.bindings.entry(name.text()).or_default();
        while bindings.last().is_some_and(|binding| binding.until <= name.start()) {
            bindings.pop();
        }
        let mut until = end_of_scope(name);
        // After an `if` that may change a text, the text is taken to have kept its default.
        if let (Meaning::Text(_), Some(default @ Binding { meaning: Meaning::Text(_), .. })) =
            (meaning, bindings.last())
            && let Some(branch) = name.ancestors().find(|node| node.kind() == "if_statement")
            && default.from <= branch.start()
        {
            until = until.min(branch.end());
        }
        bindings.push(Binding { meaning, from, until });
    }

    pub fn text_held_by(&self, node: Node<'t>) -> Option<&str> {
        match self.meaning(node)? {
            Meaning::Text(position) => Some(&self.texts[position]),
            Meaning::Router(_) | Meaning::Result(_) => None,
        }
    }

    /// What `node` holds, if it is the name of a variable that is in scope.
    pub fn meaning(&self, node: Node<'t>) -> Option<Meaning<'t>> {
        if !is_name(node) && node.kind() != "shorthand_property_identifier" {
            return None;
        }
        let bindings = self.bindings.get(node.text())?;
        let latest = bindings.iter().rev().find(|binding| (binding.from..binding.until).contains(&node.start()))?;
        Some(latest.meaning)
    }

    /// The call or the array that a variable was given, or else the node itself.
    pub fn value_of(&self, node: Node<'t>) -> Node<'t> {
        match self.meaning(node) {
            Some(Meaning::Result(value)) => value,
            _ => node,
        }
    }
}

/// The offset at which a variable that is assigned at `name` ends: with its function, or else never.
fn end_of_scope(name: Node) -> usize {
    // A field such as `self.app` outlives the function that sets it.
    if !name.is_leaf() {
        return usize::MAX;
    }
    let mut ancestors = name.ancestors();
    let function = ancestors.find(|node| FUNCTION_KINDS.iter().any(|word| node.kind().contains(word)));
    function.map_or(usize::MAX, Node::end)
}
