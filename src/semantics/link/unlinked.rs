//! Gathers what linking a file finds beside its edges: its imports, its uses of things from outside, and the uses
//! that are in doubt.
//!
//! Invariant: every list is sorted, and every line is listed once, so the result does not depend on the order of the
//! references.

use std::collections::BTreeMap;

use super::doubts::Doubted;
use super::evaluate::Evaluator;
use super::value::Value;
use crate::base::kinds::{Doubt, Provenance};
use crate::semantics::facts::{Expr, ExprId, Facts, Space};

/// What one file uses without an edge to show for it.
#[derive(Default)]
pub struct Unlinked {
    /// The key is the specifier, or the dotted path in a language that imports by name.
    pub imports: BTreeMap<String, Import>,
    /// The key is the name that is used, and what stands in the way.
    pub doubts: BTreeMap<(String, Doubt), DoubtedUses>,
    /// The lines of the uses of each module and name.
    pub outside_uses: BTreeMap<(String, String), Lines>,
}

pub struct Import {
    pub provenance: Provenance,
    /// The first line that imports the module.
    pub line: u32,
}

#[derive(Default)]
pub struct DoubtedUses {
    pub lines: Lines,
    /// How many of the uses are calls.
    pub calls: u32,
}

/// Line numbers in rising order, each once.
#[derive(Default)]
pub struct Lines(pub Vec<u32>);

impl Lines {
    fn add(&mut self, line: u32) {
        if let Err(position) = self.0.binary_search(&line) {
            self.0.insert(position, line);
        }
    }
}

impl Unlinked {
    pub(super) fn add_doubt(&mut self, doubted: Doubted, line: u32, is_call: bool) {
        let uses = self.doubts.entry((doubted.name, doubted.why)).or_default();
        uses.lines.add(line);
        uses.calls += u32::from(is_call);
    }

    /// Whether a use of `name` on this line is in doubt already.
    pub(super) fn has_doubt(&self, name: &str, line: u32) -> bool {
        [Doubt::UnknownReceiver, Doubt::UnresolvedImport].into_iter().any(|why| {
            self.doubts.get(&(name.to_owned(), why)).is_some_and(|uses| uses.lines.0.binary_search(&line).is_ok())
        })
    }

    /// Notes a use of `found`, if that was reached through an import.
    pub(super) fn add_outside_use(&mut self, found: &Value, line: u32) {
        let (Value::Outside(outsider) | Value::Foreign(outsider)) = found else { return };
        let Some(origin) = &outsider.origin else { return };
        let (module, name) = origin.module_and_name();
        // A style sheet or an image is no module to the linker, but it is not from outside either.
        if !name.is_empty() && origin.provenance != Some(Provenance::Repository) {
            self.outside_uses.entry((module.to_owned(), name.to_owned())).or_default().add(line);
        }
    }

    /// Notes the import of `imported`, which is a module or something in one.
    pub(super) fn add_import(&mut self, evaluator: &mut Evaluator, imported: ExprId, line: u32) {
        let file = evaluator.home;
        let is_by_name = matches!(evaluator.program.facts(file).expr(imported), Expr::Free { .. });
        if is_by_name && !evaluator.family.rules.imports_by_name {
            return;
        }
        let Some(WrittenModule { text, expr }) = written_module(evaluator.program.facts(file), imported) else {
            return;
        };
        if let Some(earlier) = self.imports.get_mut(&text) {
            earlier.line = earlier.line.min(line);
            return;
        }
        let provenance = match evaluator.resolve(file, expr, Space::ANY) {
            Value::Named(found, _) if !evaluator.program.is_library(found[0].symbol.file) => Provenance::Repository,
            Value::Outside(outsider) if let Some(provenance) = outsider.provenance() => provenance,
            Value::Named(..) | Value::Outside(_) | Value::Foreign(_) | Value::Unknown => {
                evaluator.family.modules.provenance(file, &text)
            }
            Value::Package(package) if evaluator.family.modules.is_borrowed(file, &package) => {
                evaluator.family.modules.provenance(file, &text)
            }
            _ => Provenance::Repository,
        };
        self.imports.insert(text, Import { provenance, line });
    }
}

/// The part of an import that names a module.
struct WrittenModule {
    text: String,
    expr: ExprId,
}

/// Gives `./cart` for `import { total } from "./cart"`, and the whole path for `import shop.carts.Cart`.
fn written_module(facts: &Facts, imported: ExprId) -> Option<WrittenModule> {
    let mut names = Vec::new();
    let mut expr = imported;
    loop {
        match *facts.expr(expr) {
            Expr::Member { base, name, .. } => {
                names.push(facts.names.text(name));
                expr = base;
            }
            Expr::Import(specifier) if !facts.names.text(specifier).is_empty() => {
                return Some(WrittenModule { text: facts.names.text(specifier).to_owned(), expr });
            }
            Expr::Import(_) => break,
            Expr::Free { name, .. } => {
                names.push(facts.names.text(name));
                break;
            }
            _ => return None,
        }
    }
    names.reverse();
    Some(WrittenModule { text: names.join("."), expr: imported })
}
