//! Turns the text of one file into its definitions and facts.
//!
//! A language supplies a [`Grammar`] and a [`Reader`]. [`extract`] parses the text into a [`Tree`] and hands its root
//! [`Node`] to the reader, which reports what it finds to a [`Collector`]. For a function, a reader typically does this:
//!
//! ```text
//! out.define_symbol(name, Space::TERM, out.next_symbol(), Reach::Both);  // Bind its name outside it.
//! let open = out.open(Declaration::new(Kind::Function, node));
//! out.param(name, kind, annotation, default, value);                     // List each parameter,
//! out.bind(name, Space::VALUE, value);                                   // and bind it for the body.
//! let callee = out.lookup(name, Space::CALL);                            // Describe each call in the body,
//! out.refer_call(callee, arguments, call);                               // and record it as a reference.
//! out.close(open);
//! ```
//!
//! The collector then names the symbols (`outline`) and resolves the locals (`lower`).
//!
//! Invariant: the result depends on the text of that one file alone, so it can be cached by content. Nothing here
//! knows of other files, of the linker, or of which languages and frameworks exist.

mod arena;
mod behaviour;
mod collector;
mod declare;
mod dense;
mod describe;
mod details;
mod docs;
mod fields;
mod fingerprint;
mod grammar;
pub mod lexemes;
mod lower;
mod node;
pub mod occurrences;
mod outline;
mod registry;
mod remarks;
mod renders;
mod scopes;
mod signature;
mod spots;
mod tree;
mod unparsed;

use std::borrow::Cow;

pub use arena::install_allocator;
pub use collector::Collector;
pub use declare::{Declaration, Open};
pub use docs::Doc;
pub use grammar::{Grammar, Masked, Role};
pub use node::{Node, children};
pub use outline::Definition;
pub use renders::{Render, View};
pub use scopes::{Members, ScopeId};
pub use signature::fragment;
pub use spots::{Meant, Spot};
pub use tree::{Claim, Position, Tree};

use crate::base::kinds::Reason;
use crate::semantics::facts::{Facts, Wiring};
use remarks::Remarks;

/// The stack that a thread needs to read a tree of [`tree::MAX_DEPTH`] in a debug build. Only the part that is used
/// takes RAM.
pub const STACK_BYTES: usize = 256 << 20;

/// Visits a file's syntax tree from its root, and reports what it finds to the collector.
pub type Reader = fn(&mut Collector, Node);

/// Why a file is read, which decides what is collected beside its definitions and facts.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Index,
    /// Requirements may be named in its comments and strings.
    Remarks,
    /// A delta checks its code against a change, and needs its [demands](crate::semantics::facts::Demand).
    Check,
}

/// Everything that is learned from one file.
pub struct Extraction {
    /// The symbols that have a row, in source order. The first is the file's top level.
    pub definitions: Vec<Definition>,
    /// What the linker needs.
    pub facts: Facts,
    /// The routes, requests and environment variables that the file mentions.
    pub wiring: Vec<Wiring>,
    /// Why some of the file may be missing.
    pub shortfall: Option<Reason>,
    /// The comments and test titles. They are empty unless they were asked for.
    pub remarks: Remarks,
}

/// Parses `text`, has `read` report what is in it, and has `find_wiring` look at the same tree and its imports.
///
/// It fails only if the file is too deep or too costly to parse. Syntax errors give a result with a shortfall.
pub fn extract(
    grammar: &'static Grammar,
    read: impl FnOnce(&mut Collector, Node),
    find_wiring: impl FnOnce(Node, &[String], &[Definition]) -> Vec<Wiring>,
    text: &str,
    purpose: Purpose,
) -> Result<Extraction, Reason> {
    // Some grammars need the last line to end.
    let text = if text.ends_with('\n') { Cow::from(text) } else { Cow::from(format!("{text}\n")) };
    let tree = Tree::parse(grammar, &text, 1)?;
    let root = tree.root();

    let mut collector = Collector::new(root, purpose);
    read(&mut collector, root);
    collector.close_file(root);
    if tree.has_errors {
        unparsed::add_names(&mut collector, root);
    }

    let mut shortfall = collector.shortfall;
    if shortfall.is_none() && tree.has_errors {
        shortfall = Some(Reason::SyntaxErrors);
    }
    collector.complete_details();
    let definitions = outline::finish(&mut collector);
    let wiring = find_wiring(root, collector.imports(), &definitions);
    let remarks = if purpose == Purpose::Remarks { remarks::find(root, &definitions) } else { Remarks::default() };
    let facts = lower::finish(collector);
    Ok(Extraction { definitions, facts, wiring, shortfall, remarks })
}
