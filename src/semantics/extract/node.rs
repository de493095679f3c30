//! A node of a syntax tree, and the ways to move from it to its text and its relatives.
//!
//! The grammar's named nodes are "rules", and its keywords and punctuation have an empty kind. [`Node::children`] gives
//! only rules and skips comments, which is what a reader mostly wants; [`Node::tokens`] gives every child.
//!
//! Invariant: a node's text is a slice of the original source, even where the parser saw a masked copy.

use std::{iter, ptr};

use super::grammar::{Action, Grammar, NodeKind, Role};
use super::lexemes;
use super::tree::{Claim, NONE, Position, Slot, Tree};

/// A place in a [`Tree`]. It is as cheap to copy as a reference, and two nodes are equal if they are the same place.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && ptr::eq(self.tree, other.tree)
    }
}

impl<'t> Node<'t> {
    pub(super) fn root_of(tree: &'t Tree<'t>) -> Self {
        Self { tree, index: 0 }
    }

    fn slot(self) -> &'t Slot {
        &self.tree.slots[self.index as usize]
    }

    fn node_kind(self) -> &'static NodeKind {
        self.tree.grammar.kind(self.slot().kind)
    }

    /// Another node of the same tree, unless `index` is [`NONE`].
    fn relative(self, index: u32) -> Option<Self> {
        if index == NONE { None } else { Some(Self { index, ..self }) }
    }

    /// The name of the grammar rule, such as `call_expression`. It is empty for keywords and punctuation.
    pub fn kind(self) -> &'static str {
        self.node_kind().name
    }

    /// How the node counts in hashes and signatures.
    pub fn role(self) -> Role {
        self.node_kind().role
    }

    /// Whether the node is a call, an assertion or a branch, in terms that all languages share.
    pub fn action(self) -> Action {
        self.node_kind().action
    }

    /// A hash of the node's kind that is the same in related grammars.
    pub fn kind_hash(self) -> u32 {
        self.node_kind().hash
    }

    /// The grammar that parsed the node, with which a reader can parse code that is left inside it as text.
    pub fn grammar(self) -> &'static Grammar {
        self.tree.grammar
    }

    pub fn text(self) -> &'t str {
        self.source_between(self.start(), self.end())
    }

    /// The text between two offsets of the whole source, inside this node or not. It is empty if they are no range.
    pub fn source_between(self, start: usize, end: usize) -> &'t str {
        self.tree.source.get(start..end).unwrap_or_default()
    }

    /// The offset of the node's first byte.
    pub fn start(self) -> usize {
        self.slot().start as usize
    }

    /// The offset just past the node's last byte.
    pub fn end(self) -> usize {
        self.slot().end as usize
    }

    /// The line of the file that the node starts on, counted from 1.
    pub fn line(self) -> u32 {
        let (line, _) = self.start_position();
        line
    }

    pub fn start_position(self) -> Position {
        self.tree.position(self.slot().start)
    }

    /// The position just past the last character that is neither white space nor in a trailing comment.
    pub fn end_position(self) -> Position {
        let is_code = |node: &Self| node.role() != Role::Comment && node.end() > node.start();
        let mut last = self;
        while let Some(last_child) = last.tokens().last()
            && last_child.end() == last.end()
        {
            last = last.tokens().filter(is_code).last().unwrap_or(last_child);
        }
        let code = self.source_between(self.start(), last.end()).trim_end();
        self.tree.position((self.start() + code.len()) as u32)
    }

    /// The words just before this node that the grammar's mask hid from the parser. Only a leaf has any.
    pub fn hidden_words(self) -> impl Iterator<Item = &'t str> {
        let hidden = if self.is_leaf() { self.tree.hidden_words.as_slice() } else { &[] };
        let first = hidden.partition_point(|(next_token, _)| *next_token < self.start());
        hidden[first..]
            .iter()
            .take_while(move |(next_token, _)| *next_token == self.start())
            .map(move |(_, word)| self.source_between(word.start, word.end))
    }

    /// Whether the node has no children of any sort.
    pub fn is_leaf(self) -> bool {
        self.slot().after == self.index + 1
    }

    pub fn parent(self) -> Option<Self> {
        self.relative(self.slot().parent)
    }

    /// The nodes around this one, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> + Clone {
        iter::successors(self.parent(), |node| node.parent())
    }

    /// This node and then its [`Self::ancestors`].
    pub fn and_ancestors(self) -> impl Iterator<Item = Self> + Clone {
        iter::once(self).chain(self.ancestors())
    }

    /// The siblings before this one, nearest first, including comments and punctuation.
    pub fn preceding(self) -> impl Iterator<Item = Self> {
        let previous_sibling = |node: &Self| node.relative(node.slot().previous);
        iter::successors(previous_sibling(&self), previous_sibling)
    }

    /// The siblings after this one, including comments and punctuation.
    pub fn following(self) -> impl Iterator<Item = Self> {
        let end_of_parent = self.parent().map_or(0, |parent| parent.slot().after);
        self.siblings_between(self.slot().after, end_of_parent)
    }

    /// The words, strings and marks of code that is left as text, without its C-style comments.
    pub fn lexemes(self) -> Vec<&'t str> {
        lexemes::split(self.text())
    }

    /// All children, including comments and punctuation.
    pub fn tokens(self) -> impl Iterator<Item = Self> + Clone {
        self.siblings_between(self.index + 1, self.slot().after)
    }

    /// The node at index `next` and its later siblings, up to index `end`.
    fn siblings_between(self, mut next: u32, end: u32) -> impl Iterator<Item = Self> + Clone {
        iter::from_fn(move || {
            if next >= end {
                return None;
            }
            let sibling = Self { index: next, ..self };
            next = sibling.slot().after;
            Some(sibling)
        })
    }

    /// The children that are grammar rules, other than comments.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.tokens().filter(|child| !child.kind().is_empty() && child.role() != Role::Comment)
    }

    /// Every node inside this one, including comments and punctuation. Each comes before its own children.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.slot().after).map(move |index| Self { index, ..self })
    }

    /// The last node of the whole tree that starts at or before an offset.
    pub fn leaf_at(self, offset: usize) -> Self {
        let started = self.tree.slots.partition_point(|slot| slot.start as usize <= offset);
        Self { index: started.saturating_sub(1) as u32, ..self }
    }

    /// The first of [`Self::children`].
    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    /// The first child of this kind.
    pub fn child(self, kind: &str) -> Option<Self> {
        self.tokens().find(|child| child.kind() == kind)
    }

    /// Whether a keyword or punctuation mark, such as `async` or `*`, is among the children.
    pub fn has_token(self, token: &str) -> bool {
        self.tokens().any(|child| child.kind().is_empty() && child.text() == token)
    }

    /// What this node is to its parent, such as `body`. It is empty if the grammar gives that no name.
    pub fn field_name(self) -> &'static str {
        self.tree.grammar.field(self.slot().field)
    }

    /// The first child in this field. It may be punctuation, as an `operator` is.
    pub fn field(self, name: &str) -> Option<Self> {
        self.tokens().find(|child| child.field_name() == name)
    }

    /// Those of [`Self::children`] that are in this field.
    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.field_name() == name)
    }

    /// The text of a field. It is empty if the field is absent.
    pub fn text_of(self, field: &str) -> &'t str {
        self.field(field).map_or("", Self::text)
    }

    /// Marks the node as hashed elsewhere. Do so before the symbol around it is closed.
    pub fn claim(self, claim: Claim) {
        self.slot().claim.set(claim);
    }

    /// What [`Self::claim`] last marked the node as.
    pub fn claimed(self) -> Claim {
        self.slot().claim.get()
    }
}

/// The [`Node::children`] of a node that may be absent, as in `children(call.field("arguments"))`.
pub fn children<'t>(node: Option<Node<'t>>) -> impl Iterator<Item = Node<'t>> + Clone {
    node.into_iter().flat_map(Node::children)
}
