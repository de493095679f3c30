//! Parses a text, and copies its syntax tree into a flat array.
//!
//! Readers look at children and siblings many times over. On tree-sitter's own nodes each look is a C call that
//! decodes hidden rules; here it is an index.
//!
//! Invariant: the slots are in preorder, so a node's descendants are the slots that directly follow it. The limits on a
//! parse count steps and never time, so a file that is too complex is too complex on every machine.

use std::cell::Cell;
use std::ops::{ControlFlow, Range};

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::arena;
use super::grammar::{Grammar, Masked};
use super::node::Node;
use crate::base::kinds::Reason;

/// The deepest tree that is accepted. Readers recurse, and the workers' stacks are sized for this depth.
pub const MAX_DEPTH: usize = 4000;

/// The parser reports progress once in a hundred steps, and real code takes about one step a byte.
const PROGRESS_REPORTS_PER_KIB: usize = 400;
/// Even the shortest text may take as many steps as a text of this size.
const SPARE_KIB: usize = 16;
/// A grammar's scanner can look far ahead at every token, and takes no steps while it does. So the parser gets the
/// text in pieces of this size, and the pieces are counted too.
const READ_BYTES: usize = 2048;
/// A parse may read this many pieces, and one more for every [`BYTES_PER_EXTRA_READ`] of its text.
const LEAST_READS: usize = 100_000;
const BYTES_PER_EXTRA_READ: usize = 16;

/// The index that stands for no node.
pub(super) const NONE: u32 = u32::MAX;

/// A line, counted from 1, and a column in bytes, counted from 0. Positions compare in source order.
pub type Position = (u32, u32);

/// Why a node is left out of the hash of what encloses it.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    /// It is not left out.
    None,
    /// It is hashed as a symbol of its own, or as an import.
    Symbol,
    /// It is a field or variant without code of its own. It is a symbol, but one more hash of its type covers it.
    Field,
    /// It is documentation that the grammar takes for code, such as a Python docstring.
    Doc,
}

/// The data of one node. Nodes refer to each other by their index among the slots.
pub(super) struct Slot {
    /// The grammar's id for the node's kind.
    pub kind: u16,
    /// The grammar's id for what the node is to its parent, or 0.
    pub field: u16,
    pub start: u32,
    pub end: u32,
    pub parent: u32,
    /// The sibling before this node.
    pub previous: u32,
    /// The index just past this node's descendants.
    pub after: u32,
    pub claim: Cell<Claim>,
}

/// The syntax tree of a text, which it borrows.
pub struct Tree<'s> {
    pub(super) grammar: &'static Grammar,
    pub(super) source: &'s str,
    pub(super) slots: Vec<Slot>,
    /// The offset at which each line starts.
    line_starts: Vec<u32>,
    first_line: u32,
    /// The words that were hidden from the parser, as in [`Masked::hidden_words`].
    pub(super) hidden_words: Vec<(usize, Range<usize>)>,
    /// Whether the parser had to skip or invent something.
    pub has_errors: bool,
}

impl<'s> Tree<'s> {
    /// Parses a file, or a piece of one such as a type written in a string. `first_line` is the line of the file that
    /// `source` starts on.
    ///
    /// It fails with [`Reason::TooComplex`] or [`Reason::TooDeep`]. Syntax errors only set [`Self::has_errors`].
    pub fn parse(grammar: &'static Grammar, source: &'s str, first_line: u32) -> Result<Self, Reason> {
        let mut masked = match grammar.mask {
            Some(mask) => mask(source),
            None => Masked { text: source.as_bytes().into(), hidden_words: Vec::new() },
        };
        let tree = Self::parse_masked(grammar, source, &masked, first_line)?;
        if tree.has_errors
            && let Some(repair) = grammar.repair
        {
            let first_text = masked.text.clone();
            repair(tree.root(), &mut masked);
            if masked.text != first_text
                && let Ok(repaired) = Self::parse_masked(grammar, source, &masked, first_line)
                && (!repaired.has_errors || repaired.bytes_in_errors() < tree.bytes_in_errors())
            {
                return Ok(repaired);
            }
        }
        Ok(tree)
    }

    fn parse_masked(
        grammar: &'static Grammar,
        source: &'s str,
        masked: &Masked,
        first_line: u32,
    ) -> Result<Self, Reason> {
        let budget = Budget::for_length(source.len());
        // SAFETY: the parser, its tree and its cursor all end inside `parse_flat`. Only the flat copy leaves.
        let FlatTree { slots, has_errors } = unsafe { arena::scope(|| parse_flat(grammar, &masked.text, &budget)) }?;
        let hidden_words = masked.hidden_words.clone();
        Ok(Self { grammar, source, slots, line_starts: line_starts(source), first_line, hidden_words, has_errors })
    }

    /// How much of the text the parser could not place.
    fn bytes_in_errors(&self) -> usize {
        let errors = self.slots.iter().filter(|slot| self.grammar.kind(slot.kind).name == "ERROR");
        errors.map(|slot| (slot.end - slot.start) as usize).sum()
    }

    pub fn root(&self) -> Node<'_> {
        Node::root_of(self)
    }

    pub(super) fn position(&self, offset: u32) -> Position {
        let row = self.line_starts.partition_point(|&start| start <= offset) - 1;
        (self.first_line + row as u32, offset - self.line_starts[row])
    }
}

fn line_starts(source: &str) -> Vec<u32> {
    let after_line_breaks = memchr::memchr_iter(b'\n', source.as_bytes()).map(|offset| offset as u32 + 1);
    std::iter::once(0).chain(after_line_breaks).collect()
}

/// How much more work a parse may do before it is given up.
struct Budget {
    reports_left: Cell<usize>,
    reads_left: Cell<usize>,
}

impl Budget {
    fn for_length(bytes: usize) -> Self {
        Self {
            reports_left: Cell::new((bytes / 1024 + SPARE_KIB) * PROGRESS_REPORTS_PER_KIB),
            reads_left: Cell::new(LEAST_READS + bytes / BYTES_PER_EXTRA_READ),
        }
    }

    /// Counts one report of progress, and tells the parser whether to go on.
    fn report_progress(&self) -> ControlFlow<()> {
        self.reports_left.set(self.reports_left.get().saturating_sub(1));
        if self.reports_left.get() == 0 || self.is_out_of_reads() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    /// Counts one read, and gives the piece of `text` that starts at `offset`.
    fn read<'t>(&self, text: &'t [u8], offset: usize) -> &'t [u8] {
        self.reads_left.set(self.reads_left.get().saturating_sub(1));
        if self.is_out_of_reads() {
            // Pretending that the text ends is the only way to stop a scanner.
            return &[];
        }
        text.get(offset..text.len().min(offset + READ_BYTES)).unwrap_or_default()
    }

    fn is_out_of_reads(&self) -> bool {
        self.reads_left.get() == 0
    }
}

/// What is kept of a parse. It holds nothing that tree-sitter allocated.
struct FlatTree {
    slots: Vec<Slot>,
    has_errors: bool,
}

fn parse_flat(grammar: &Grammar, text: &[u8], budget: &Budget) -> Result<FlatTree, Reason> {
    let mut parser = Parser::new();
    parser.set_language(grammar.language).expect("grammars are built for this runtime");
    let mut report_progress = |_: &ParseState| budget.report_progress();
    let options = ParseOptions::new().progress_callback(&mut report_progress);
    let mut read = |offset, _| budget.read(text, offset);

    let parsed = parser.parse_with_options(&mut read, None, Some(options)).ok_or(Reason::TooComplex)?;
    if budget.is_out_of_reads() {
        // The parser finished, but it saw only a part of the text.
        return Err(Reason::TooComplex);
    }
    let flat = FlatTree { slots: flatten(&parsed)?, has_errors: parsed.root_node().has_error() };
    arena::discard(parsed);
    Ok(flat)
}

/// Copies every node in one pass of a cursor.
///
/// Moves of the cursor that fail are the dearest, so it uses each node's count of descendants to avoid them. That
/// count is only a forecast: `after` is set again when the node is finished.
fn flatten(parsed: &tree_sitter::Tree) -> Result<Vec<Slot>, Reason> {
    let mut slots: Vec<Slot> = Vec::with_capacity(parsed.root_node().descendant_count());
    let mut cursor = parsed.walk();
    let mut parent = NONE;
    let mut previous = NONE;
    let mut depth = 0;
    loop {
        let node = cursor.node();
        let index = slots.len() as u32;
        let next_index = index + 1;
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

        if after > next_index && cursor.goto_first_child() {
            parent = index;
            previous = NONE;
            depth += 1;
            if depth > MAX_DEPTH {
                return Err(Reason::TooDeep);
            }
            continue;
        }

        // The node is a leaf. Finish it, and each ancestor that ends with it, until one has a sibling to go on with.
        slots[index as usize].after = next_index;
        previous = index;
        loop {
            if parent == NONE {
                return Ok(slots);
            }
            let parent_slot = &mut slots[parent as usize];
            if parent_slot.after != next_index && cursor.goto_next_sibling() {
                break;
            }
            cursor.goto_parent();
            parent_slot.after = next_index;
            previous = parent;
            parent = parent_slot.parent;
            depth -= 1;
        }
    }
}
