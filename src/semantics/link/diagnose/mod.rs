//! Says what became of a file's uses of some names.
//!
//! An index has no rows for names that do not resolve. So when a name goes or a signature changes,
//! a delta links the stored facts again and asks here about each use of that name.
//!
//! Invariant: this module only describes uses. It does not know the earlier revision, and leaves it
//! to the delta to judge whether a use is broken.

mod call_shapes;
mod missing;

use rustc_hash::FxHashSet;

use super::evaluate::Evaluator;
use super::program::{FileId, Program};
use crate::base::ids::SymbolId;
use crate::base::kinds::EdgeKind;
use crate::semantics::facts::{Expr, Reference};
pub use call_shapes::Call;
pub use missing::{Missing, Place, Types};

/// One use of a name that was asked about.
pub struct Use {
    /// The id of the symbol that holds the use.
    pub within: SymbolId,
    pub line: u32,
    pub outcome: Outcome,
}

/// What became of a use.
pub enum Outcome {
    /// The name is not found, as in `store.load` after `load` is removed.
    Missing(Missing),
    /// The name is found and called, as in `store.load(path)`, so its arguments can be checked.
    Call(Call),
}

/// The uses of `names` in `file` that are either missing or calls.
pub fn diagnose(program: &Program, file: FileId, names: &FxHashSet<&str>) -> Vec<Use> {
    let mut evaluator = Evaluator::new(program, file);
    evaluator.prepare_lineages();
    let mut uses = Vec::new();
    for reference in &program.facts(file).references {
        evaluator.renew_allowance();
        if let Some(outcome) = evaluator.outcome(reference, names) {
            uses.push(Use { within: program.id(file.symbol(reference.from)), line: reference.line, outcome });
        }
    }
    uses
}

impl Evaluator<'_> {
    fn outcome(&mut self, reference: &Reference, names: &FxHashSet<&str>) -> Option<Outcome> {
        let used = match self.program.facts(self.home).expr(reference.expr) {
            Expr::Call { callee, .. } if reference.kind == EdgeKind::Call => *callee,
            _ => reference.expr,
        };
        if let Some(Missing { name, place }) = self.missing_name(used) {
            // Java misses `getTotal` when Kotlin's `total` is gone.
            let in_kin = self.names_in_kin(&name);
            if let Some(name) = [name].into_iter().chain(in_kin).find(|name| names.contains(name.as_str())) {
                return Some(Outcome::Missing(Missing { name, place }));
            }
        }
        self.call_shape(reference, names).map(Outcome::Call)
    }
}
