//! The one reader for every language of the table. It goes down the syntax tree, and does for each node what the
//! matching pattern says. A node that matches none is only searched for others.
//!
//! Invariant: nothing here asks which language is being read. Every difference between languages is in their rows.

use rustc_hash::FxHashSet;

use super::names::{ANY_NAME, MAX_NAME_BYTES};
use super::patterns::{Flag, Match, Meaning, Part, Patterns};
use super::rows::Row;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Space, SymbolIndex, UNKNOWN};

pub struct Reader<'r> {
    pub out: &'r mut Collector,
    pub row: &'static Row,
    pub patterns: &'r Patterns,
    pub context: Context,
    /// Nodes before this offset were read as parts of an earlier symbol.
    pub resume_at: usize,
    /// The names like `M.f` that this file defines anywhere.
    pub dotted_names: FxHashSet<String>,
}

/// What the open symbols decide for the code inside them.
#[derive(Clone, Default)]
pub struct Context {
    /// The innermost class, if there is one.
    pub class: Option<SymbolIndex>,
    /// The `M` of the open function `M.f`. It is empty outside such a function.
    pub owner: String,
    /// The offset of the open symbol's name. A function's head often parses as a call, which is no use of it.
    pub name_start: Option<usize>,
}

pub fn read(row: &'static Row, patterns: &Patterns, out: &mut Collector, root: Node) {
    let mut reader =
        Reader { out, row, patterns, context: Context::default(), resume_at: 0, dotted_names: FxHashSet::default() };
    if patterns.any_has(Flag::Dotted) {
        reader.gather_dotted_names(root);
    }
    reader.visit_children(root);
}

impl Reader<'_> {
    /// A use of `M.f` can come before its definition, so these names are gathered before anything is read.
    fn gather_dotted_names(&mut self, root: Node) {
        for node in root.descendants() {
            if let Some(found) = self.patterns.matching(node)
                && found.has(Flag::Dotted)
                && let Some(name) = self.spelling(&found)
            {
                self.dotted_names.insert(self.canonical(&name));
            }
        }
    }

    pub fn visit_children(&mut self, node: Node) {
        for child in node.children() {
            if child.start() >= self.resume_at {
                self.visit(child);
            }
        }
    }

    fn visit(&mut self, node: Node) {
        let Some(found) = self.patterns.matching(node) else { return self.visit_children(node) };
        match found.pattern.meaning {
            Meaning::Symbol(kind) => self.symbol(kind, &found),
            Meaning::Import => self.import(&found),
            Meaning::Skip => {}
            Meaning::Block => {
                let outer = self.out.enter();
                self.bind_locals(&found.all(Part::Params));
                self.visit_children(node);
                self.out.leave(outer);
            }
            Meaning::Local => {
                self.bind_locals(&found.names);
                self.visit_children(node);
            }
            Meaning::Package => {
                if let Some(name) = self.spelling(&found) {
                    self.out.set_package(&self.canonical(&name));
                }
                self.visit_children(node);
            }
            Meaning::Use(kind) => {
                self.refer(kind, &found);
                self.visit_children(node);
            }
        }
    }

    /// Makes each name hide any symbol of that name in all of the current function or block. Directly in a module or
    /// a class, it does nothing.
    pub fn bind_locals(&mut self, names: &[Node]) {
        if self.out.namespace().is_some() {
            return;
        }
        for name in names.iter().filter(|name| name.text().len() <= MAX_NAME_BYTES) {
            self.out.hoist(self.out.scope(), &self.fold_case(name.text()), ANY_NAME, UNKNOWN);
        }
    }

    /// Records a call, or another use of a name.
    fn refer(&mut self, kind: EdgeKind, found: &Match) {
        if self.context.name_start == Some(found.name_start()) {
            return;
        }
        let Some(mut name) = self.spelling(found) else { return };
        name.push_str(&found.arity_suffix());

        let receiver_nodes = found.all(Part::On);
        // A receiver that is too long to be a name is still a receiver, so it becomes an empty one.
        let receiver =
            if receiver_nodes.is_empty() { None } else { Some(self.joined(&receiver_nodes).unwrap_or_default()) };
        let space = match kind {
            EdgeKind::Call => Space::CALL,
            EdgeKind::Type => Space::TYPE,
            _ => ANY_NAME,
        };
        let target = self.resolve(receiver.as_deref(), &name, space);
        let last_name_node = found.names[found.names.len() - 1];
        self.out.refer(kind, target, last_name_node);
    }
}
