//! Says how much of an index is resolved, and what would resolve more.
//!
//! Invariant: a share is rounded down, so that only a complete one reads as 100%.

use serde::Serialize;

use crate::base::text::{count, printable};
use crate::semantics::lang::Api;
use crate::store::manifest::{ImportTotals, Totals};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resolution {
    pub imports: ImportTotals,
    /// From 0 to 1: the imports that lead to the repository, the standard library or a declared dependency.
    pub imports_resolved: f64,
    pub calls: usize,
    /// From 0 to 1: the calls that have an edge, or are known not to be of a symbol of the repository.
    pub calls_resolved: f64,
    /// What to do about the most common unresolved import.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<&'static str>,
}

impl Resolution {
    /// It is `None` if there is nothing to resolve, and for an index of format 1, which has no such counts.
    pub fn of(totals: &Totals) -> Option<Self> {
        let imports = totals.imports.clone();
        if totals.calls == 0 && imports.all() == 0 {
            return None;
        }
        let most_common = imports.most_common_unresolved.as_ref();
        Some(Self {
            imports_resolved: share_resolved(imports.unresolved, imports.all()),
            calls: totals.calls,
            calls_resolved: share_resolved(totals.unresolved_calls, totals.calls),
            remedy: most_common.map(|import| Api::of_path(&import.first_file).unresolved_import_remedy),
            imports,
        })
    }

    /// Such as `98.5% of 204 imports, 91.0% of 3120 calls`.
    pub fn shares(&self) -> String {
        let mut shares = Vec::new();
        for (share, total, noun) in
            [(self.imports_resolved, self.imports.all(), "import"), (self.calls_resolved, self.calls, "call")]
        {
            if total > 0 {
                shares.push(format!("{:.1}% of {}", 100.0 * share, count(total, noun)));
            }
        }
        shares.join(", ")
    }

    /// Names the most common unresolved import, and the way to mend it.
    pub fn advice(&self) -> Option<String> {
        let import = self.imports.most_common_unresolved.as_ref()?;
        let place = match import.files {
            1 => import.first_file.clone(),
            files => format!("{files} files, such as {}", import.first_file),
        };
        Some(printable(&format!("import `{}` in {place}; {}", import.module, self.remedy?)).into_owned())
    }
}

fn share_resolved(unresolved: usize, all: usize) -> f64 {
    if all == 0 {
        return 1.0;
    }
    let thousandths = 1000 * all.saturating_sub(unresolved) / all;
    thousandths as f64 / 1000.0
}
