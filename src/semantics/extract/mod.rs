//! The text of one file → its definitions and facts. Nothing here knows of other files.

mod arena;
mod behaviour;
mod collector;
mod declare;
mod dense;
mod docs;
mod fingerprint;
mod grammar;
pub mod lexemes;
mod lower;
mod outline;
mod remarks;
mod scopes;
mod signature;
mod tree;

use std::borrow::Cow;

pub use arena::install_allocator;
pub use collector::Collector;
pub use declare::{Declaration, Open};
pub use docs::Doc;
pub use grammar::{Grammar, Masked, Role};
pub use outline::Definition;
pub use scopes::{Members, ScopeId};
pub use signature::fragment;
pub use tree::{Claim, Node, Tree, children};

use crate::base::kinds::Reason;
use crate::semantics::facts::Facts;
use crate::semantics::facts::Wiring;

/// Enough for [`tree::MAX_DEPTH`] in a debug build. Only the part that is used takes memory.
pub const STACK_BYTES: usize = 256 << 20;

/// Walks a file's syntax tree and reports what it finds.
pub type Reader = fn(&mut Collector, Node);

pub struct Extraction {
    pub definitions: Vec<Definition>,
    pub facts: Facts,
    pub wiring: Vec<Wiring>,
    /// Why some of the file may be missing.
    pub shortfall: Option<Reason>,
    /// Empty unless they were asked for.
    pub remarks: remarks::Remarks,
}

pub fn extract(
    grammar: &'static Grammar,
    read: impl FnOnce(&mut Collector, Node),
    find_wiring: impl FnOnce(Node, &[Definition]) -> Vec<Wiring>,
    text: &str,
    with_remarks: bool,
) -> Result<Extraction, Reason> {
    // Some grammars need the last line to end.
    let text = if text.ends_with('\n') { Cow::from(text) } else { Cow::from(format!("{text}\n")) };
    let tree = Tree::parse(grammar, &text, 1)?;
    let mut collector = Collector::new(tree.root());
    read(&mut collector, tree.root());
    collector.close_file(tree.root());
    let shortfall = collector.shortfall.or(tree.has_errors.then_some(Reason::SyntaxErrors));
    let definitions = outline::finish(&mut collector);
    let wiring = find_wiring(tree.root(), &definitions);
    let remarks = if with_remarks { remarks::find(tree.root(), &definitions) } else { Default::default() };
    Ok(Extraction { definitions, wiring, remarks, facts: lower::finish(collector), shortfall })
}
