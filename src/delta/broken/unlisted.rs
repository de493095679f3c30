//! Finds what a modified file has lost that is no symbol, and so is not among the changes.
//!
//! A file can stay where it is and declare another package, and an object literal can lose a key.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::{FileStatus, Kind};
use crate::delta::Comparison;
use crate::delta::changes::ChangeKind;
use crate::semantics::facts::{Facts, Form};
use crate::store::Keys;
use crate::store::index::find;
use crate::store::manifest::GENERATOR;
use crate::store::tables::FactsRow;

#[derive(Default)]
pub struct Losses {
    /// The files that no longer declare a package or namespace that they did.
    pub regrouped: BTreeSet<FilePath>,
    /// The path and name of each symbol in which an object literal has lost a key.
    pub key_holders: FxHashSet<(String, String)>,
}

impl Losses {
    pub fn of(comparison: &Comparison) -> Result<Self> {
        let Comparison { base, head, files, .. } = comparison;
        let mut losses = Self::default();
        if base.manifest.generator != GENERATOR || head.manifest.generator != GENERATOR {
            return Ok(losses);
        }
        let modified =
            files.iter().filter(|file| file.change == ChangeKind::Modified && file.status == FileStatus::Parsed);
        let paths: Vec<&str> = modified.map(|file| file.path.as_str()).collect();
        let new_rows = head.rows::<FactsRow>(Keys::AnyOf(&paths))?;
        for row in base.rows::<FactsRow>(Keys::AnyOf(&paths))? {
            let new = find(&new_rows, &row.path).and_then(|new| Facts::unpack(&new.facts.0));
            let (Some(old), Some(new)) = (Facts::unpack(&row.facts.0), new) else { continue };
            for (holder, _) in literal_keys(&old).difference(&literal_keys(&new)) {
                losses.key_holders.insert((row.path.to_string(), holder.to_string()));
            }
            if !packages_declared(&old).is_subset(&packages_declared(&new)) {
                losses.regrouped.insert(row.path);
            }
        }
        Ok(losses)
    }
}

fn packages_declared(facts: &Facts) -> FxHashSet<&str> {
    let blocks = facts.symbols.iter().filter(|symbol| symbol.form == Form::Namespace).map(|symbol| symbol.name);
    blocks.chain(facts.package).map(|name| facts.names.text(name)).collect()
}

/// The members of the types without a name, each after the name of the symbol around its type.
fn literal_keys(facts: &Facts) -> FxHashSet<(&str, &str)> {
    let mut keys = FxHashSet::default();
    for member in &facts.members {
        let owner = &facts.symbols[member.owner.index()];
        if owner.form == Form::Anonymous && owner.kind == Kind::Class {
            let holder = &facts.symbols[owner.parent.index()];
            keys.insert((facts.names.text(holder.name), facts.names.text(member.name)));
        }
    }
    keys
}
