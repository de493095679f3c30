//! A syntax tree as a flat array, filled by one cursor walk.
//!
//! Readers look at children and siblings many times over. On tree-sitter's own nodes each look
//! is a C call that decodes hidden rules; here it is an index.

use std::cell::Cell;
use std::ops::{ControlFlow, Range};

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::arena;
use super::grammar::{Action, Grammar, Masked, Role};
use crate::base::kinds::Reason;

/// Readers recurse, and the workers' stacks are sized for this depth.
pub const MAX_DEPTH: usize = 4000;
/// The parser reports progress once in a hundred steps, and real code takes about one step
/// a byte. A limit in steps, unlike one in time, is the same on every machine.
const PROGRESS_REPORTS_PER_KIB: usize = 400;
/// A grammar's scanner can look far ahead at every token, and takes no steps while it does.
const READ_BYTES: usize = 2048;
const LEAST_READS: usize = 100_000;
const NONE: u32 = u32::MAX;

/// Why a node is left out of the hash of what encloses it.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    None,
    /// It is hashed as a symbol of its own, or as an import.
    Symbol,
    Doc,
}

struct Slot {
    kind: u16,
    field: u16,
    start: u32,
    end: u32,
    parent: u32,
    previous: u32,
    /// The index just past this node's descendants.
    after: u32,
    claim: Cell<Claim>,
}

pub struct Tree<'s> {
    grammar: &'static Grammar,
    source: &'s str,
    slots: Vec<Slot>,
    line_starts: Vec<u32>,
    first_line: u32,
    /// By the offset of the token after it, each word that was hidden from the parser.
    hidden_words: Vec<(usize, Range<usize>)>,
    pub has_errors: bool,
}

impl<'s> Tree<'s> {
    /// `first_line` is the line of the file that `source` starts on.
    pub fn parse(grammar: &'static Grammar, source: &'s str, first_line: u32) -> Result<Self, Reason> {
        let unmasked = || Masked { text: source.as_bytes().into(), hidden_words: Vec::new() };
        let Masked { text, hidden_words } = grammar.mask.map_or_else(unmasked, |mask| mask(source));
        let reads_left = Cell::new(LEAST_READS + source.len() / 16);
        let mut reports_left = (source.len() / 1024 + 16) * PROGRESS_REPORTS_PER_KIB;
        let mut count_step = |_: &ParseState| {
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 || reads_left.get() == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let parse = || {
            let mut parser = Parser::new();
            parser.set_language(grammar.language).expect("grammars are built for this runtime");
            let options = ParseOptions::new().progress_callback(&mut count_step);
            let mut read = |at: usize, _| {
                reads_left.set(reads_left.get().saturating_sub(1));
                // Pretending that the text ends is the only way to stop a scanner.
                text.get(at..text.len().min(at + READ_BYTES)).filter(|_| reads_left.get() > 0).unwrap_or_default()
            };
            let parsed = parser.parse_with_options(&mut read, None, Some(options));
            let parsed = parsed.filter(|_| reads_left.get() > 0).ok_or(Reason::TooComplex)?;
            let copied = (flatten(&parsed)?, parsed.root_node().has_error());
            arena::discard(parsed);
            Ok(copied)
        };
        // SAFETY: only the flat copy leaves.
        let (slots, has_errors) = unsafe { arena::scope(parse) }?;
        let line_ends = memchr::memchr_iter(b'\n', source.as_bytes()).map(|at| at as u32 + 1);
        Ok(Self {
            grammar,
            source,
            slots,
            line_starts: std::iter::once(0).chain(line_ends).collect(),
            first_line,
            hidden_words,
            has_errors,
        })
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// The line (from 1) and byte column (from 0) of an offset.
    fn position(&self, offset: u32) -> (u32, u32) {
        let row = self.line_starts.partition_point(|&start| start <= offset) - 1;
        (self.first_line + row as u32, offset - self.line_starts[row])
    }
}

fn flatten(parsed: &tree_sitter::Tree) -> Result<Vec<Slot>, Reason> {
    let mut slots: Vec<Slot> = Vec::with_capacity(parsed.root_node().descendant_count());
    let mut cursor = parsed.walk();
    let (mut parent, mut previous, mut depth) = (NONE, NONE, 0);
    loop {
        let (node, index) = (cursor.node(), slots.len() as u32);
        // Knowing where a node ends saves the moves that would fail, which are the dearest.
        let after = index + node.descendant_count() as u32;
        slots.push(Slot {
            kind: node.kind_id(),
            field: cursor.field_id().map_or(0, |id| id.get()),
            start: node.start_byte() as u32,
            end: node.end_byte() as u32,
            parent,
            previous,
            after,
            claim: Cell::new(Claim::None),
        });
        if after > index + 1 && cursor.goto_first_child() {
            (parent, previous, depth) = (index, NONE, depth + 1);
            if depth > MAX_DEPTH {
                return Err(Reason::TooDeep);
            }
            continue;
        }
        (previous, slots[index as usize].after) = (index, index + 1);
        while parent != NONE && (slots[parent as usize].after == index + 1 || !cursor.goto_next_sibling()) {
            cursor.goto_parent();
            let finished = &mut slots[parent as usize];
            finished.after = index + 1;
            (parent, previous, depth) = (finished.parent, parent, depth - 1);
        }
        if parent == NONE {
            return Ok(slots);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.tree, other.tree)
    }
}

impl<'t> Node<'t> {
    fn slot(self) -> &'t Slot {
        &self.tree.slots[self.index as usize]
    }

    fn at(self, index: u32) -> Option<Self> {
        (index != NONE).then_some(Self { index, ..self })
    }

    /// The grammar rule's name; empty for keywords and punctuation.
    pub fn kind(self) -> &'static str {
        self.tree.grammar.kind(self.slot().kind).name
    }

    pub fn role(self) -> Role {
        self.tree.grammar.kind(self.slot().kind).role
    }

    pub fn action(self) -> Action {
        self.tree.grammar.kind(self.slot().kind).action
    }

    pub fn kind_hash(self) -> u32 {
        self.tree.grammar.kind(self.slot().kind).hash
    }

    pub fn grammar(self) -> &'static Grammar {
        self.tree.grammar
    }

    pub fn text(self) -> &'t str {
        self.source_between(self.start(), self.end())
    }

    pub fn source_between(self, start: usize, end: usize) -> &'t str {
        self.tree.source.get(start..end).unwrap_or_default()
    }

    pub fn start(self) -> usize {
        self.slot().start as usize
    }

    pub fn end(self) -> usize {
        self.slot().end as usize
    }

    pub fn line(self) -> u32 {
        self.start_position().0
    }

    pub fn start_position(self) -> (u32, u32) {
        self.tree.position(self.slot().start)
    }

    /// Just past the last character that is neither white space nor in a trailing comment.
    pub fn end_position(self) -> (u32, u32) {
        let is_code = |node: &Self| node.role() != Role::Comment && node.end() > node.start();
        let mut last = self;
        while let Some(child) = last.tokens().last().filter(|child| child.end() == last.end()) {
            last = last.tokens().filter(is_code).last().unwrap_or(child);
        }
        let code = self.source_between(self.start(), last.end()).trim_end();
        self.tree.position((self.start() + code.len()) as u32)
    }

    /// The words just before this token that the parser did not see.
    pub fn hidden_words(self) -> impl Iterator<Item = &'t str> {
        let hidden = &self.tree.hidden_words[..if self.is_leaf() { self.tree.hidden_words.len() } else { 0 }];
        let own = hidden[hidden.partition_point(|(next, _)| *next < self.start())..].iter();
        own.take_while(move |(next, _)| *next == self.start())
            .map(move |(_, word)| self.source_between(word.start, word.end))
    }

    pub fn is_leaf(self) -> bool {
        self.slot().after == self.index + 1
    }

    pub fn parent(self) -> Option<Self> {
        self.at(self.slot().parent)
    }

    /// The siblings before this one, nearest first, including comments and punctuation.
    pub fn preceding(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.at(self.slot().previous), |node| node.at(node.slot().previous))
    }

    /// The siblings after this one, including comments and punctuation.
    pub fn following(self) -> impl Iterator<Item = Self> {
        let end = self.parent().map_or(0, |parent| parent.slot().after);
        let next = move |node: &Self| node.at(node.slot().after).filter(|next| next.index < end);
        std::iter::successors(next(&self), next)
    }

    /// The words, strings and marks of code that is left as text, without its C-style comments.
    pub fn lexemes(self) -> Vec<&'t str> {
        super::lexemes::split(self.text())
    }

    /// All children, including comments and punctuation.
    pub fn tokens(self) -> impl Iterator<Item = Self> + Clone {
        let (mut next, end) = (self.index + 1, self.slot().after);
        std::iter::from_fn(move || {
            let child = (next < end).then_some(Self { index: next, ..self })?;
            next = child.slot().after;
            Some(child)
        })
    }

    /// The children that are grammar rules, other than comments.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.tokens().filter(|child| !child.kind().is_empty() && child.role() != Role::Comment)
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.slot().after).map(move |index| Self { index, ..self })
    }

    /// The last node that starts at or before an offset.
    pub fn leaf_at(self, offset: usize) -> Self {
        let after = self.tree.slots.partition_point(|slot| slot.start as usize <= offset);
        Self { index: after.saturating_sub(1) as u32, ..self }
    }

    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.tokens().find(|child| child.kind() == kind)
    }

    /// Whether a keyword or punctuation mark is among the children.
    pub fn has_token(self, token: &str) -> bool {
        self.tokens().any(|child| child.kind().is_empty() && child.text() == token)
    }

    /// What this node is to its parent; empty if the grammar gives it no name.
    pub fn field_name(self) -> &'static str {
        self.tree.grammar.field(self.slot().field)
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.tokens().find(|child| child.field_name() == name)
    }

    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.field_name() == name)
    }

    /// The text of a field; empty if it is absent.
    pub fn text_of(self, field: &str) -> &'t str {
        self.field(field).map_or("", Self::text)
    }

    pub fn claim(self, claim: Claim) {
        self.slot().claim.set(claim);
    }

    pub fn claimed(self) -> Claim {
        self.slot().claim.get()
    }
}

/// The grammar-rule children of a node that may be absent.
pub fn children<'t>(node: Option<Node<'t>>) -> impl Iterator<Item = Node<'t>> + Clone {
    node.into_iter().flat_map(Node::children)
}
