//! Says what became of the names that a file uses.
//!
//! An index has no rows for names that do not resolve. So when a name goes or a signature changes,
//! a delta links the stored facts again and asks here about each use. It then asks [`Earlier`] what
//! the same use meant before.
//!
//! Invariant: this module only describes uses. It leaves it to the delta to judge whether a use is broken.

mod access;
mod call_shapes;
mod earlier;
mod missing;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::Evaluator;
use super::program::{FileId, Program};
use crate::base::ids::SymbolId;
use crate::base::kinds::EdgeKind;
use crate::semantics::facts::{Expr, ExprId, Facts, Reference};
pub use access::Audience;
pub use call_shapes::Call;
pub use earlier::Earlier;
pub use missing::{Missing, Place, Types};

/// What a delta wants to hear of, beside the names that are missing.
#[derive(Default)]
pub struct Questions<'a> {
    /// The names of the functions whose calls are to be described.
    pub called: FxHashSet<&'a str>,
    /// The symbols that have become less visible, with those who may still use each.
    pub narrowed: FxHashMap<&'a SymbolId, Audience>,
}

/// One use of a name that was asked about.
pub struct Use {
    /// The id of the symbol that holds the use.
    pub within: SymbolId,
    pub line: u32,
    pub kind: EdgeKind,
    /// A hash of the expression, by which [`Earlier`] finds the same use.
    pub shape: u64,
    pub outcome: Outcome,
}

/// What became of a use.
pub enum Outcome {
    /// The name is not found, as in `store.load` after `load` is removed.
    Missing(Missing),
    /// The name means this symbol, which the code may not use.
    Inaccessible(SymbolId),
    /// The path leads through a name that this module keeps to itself, as after Rust's `mod tax;` without `pub`.
    PrivateStep { module: SymbolId, name: String },
    /// The name is called, as in `store.load(path)`, so its arguments can be checked.
    Call(Call),
}

/// The uses in `file` whose names are missing, and those that `questions` ask about.
pub fn diagnose(program: &Program, file: FileId, questions: &Questions) -> Vec<Use> {
    let facts = program.facts(file);
    let shapes = facts.expr_shapes();
    let mut evaluator = Evaluator::new(program, file);
    evaluator.prepare_lineages();
    let mut uses = Vec::new();
    // What names a callback is a reference of its own too.
    for reference in facts.references.iter().filter(|reference| reference.kind != EdgeKind::Callback) {
        evaluator.renew_allowance();
        if let Some(outcome) = evaluator.outcome(reference, questions) {
            uses.push(Use {
                within: program.id(file.symbol(reference.from)),
                line: reference.line,
                kind: reference.kind,
                shape: shapes[named_by(facts, reference).index()],
                outcome,
            });
        }
    }
    uses
}

impl Evaluator<'_> {
    fn outcome(&mut self, reference: &Reference, questions: &Questions) -> Option<Outcome> {
        let named = named_by(self.program.facts(self.home), reference);
        if let Some(missing) = self.missing_name(named) {
            return Some(Outcome::Missing(missing));
        }
        // A template in a file of its own sees more of its class than other files do.
        if !self.program.templates.files.has(self.home)
            && let Some(symbol) = self.out_of_reach(reference, named, &questions.narrowed)
        {
            return Some(Outcome::Inaccessible(symbol));
        }
        if let Some(call) = self.call_shape(reference, &questions.called) {
            return Some(Outcome::Call(call));
        }
        self.private_step(reference, named)
    }
}

/// The expression that names what a reference uses. For a call, that is the callee.
fn named_by(facts: &Facts, reference: &Reference) -> ExprId {
    match facts.expr(reference.expr) {
        Expr::Call { callee, .. } if reference.kind == EdgeKind::Call => *callee,
        Expr::Invoked(member) => *member,
        _ => reference.expr,
    }
}
