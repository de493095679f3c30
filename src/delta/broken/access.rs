//! Works out who may still use the symbols that became less visible, and words the uses by anyone else.

use rustc_hash::FxHashMap;

use super::suspects::Suspects;
use super::{Fault, Search};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Visibility;
use crate::base::rules::UseRule;
use crate::delta::Comparison;
use crate::delta::changes::Version;
use crate::semantics::lang::Address;
use crate::semantics::link::{Audience, Program};
use crate::store::tables::SourceRow;

/// The audience of each symbol whose visibility changed, by its id at head.
pub fn narrowed<'a>(
    comparison: &Comparison,
    suspects: &Suspects<'a>,
    head: &Program,
) -> Result<FxHashMap<&'a SymbolId, Audience>> {
    let mut narrowed = FxHashMap::default();
    let mut mentions = FxHashMap::<&str, bool>::default();
    for &change in &suspects.changes {
        let (Some(old), Some(new)) = (&change.before, &change.after) else { continue };
        let usage = &new.api.usage;
        let audience = (usage.audience)(new.card.visibility, &new.card.signature);
        if audience == (usage.audience)(old.card.visibility, &old.card.signature) || is_a_matter_of_exports(new) {
            continue;
        }
        let has_friends = match usage.friend_marker {
            Some(marker) if audience == Audience::Project => {
                *mentions.entry(marker).or_insert_with(|| head.mentions(marker))
            }
            Some(marker) => {
                comparison.head.row::<SourceRow>(&new.symbol.path)?.is_none_or(|file| file.text.contains(marker))
            }
            None => false,
        };
        if !has_friends {
            narrowed.insert(&change.symbol, audience);
        }
    }
    Ok(narrowed)
}

/// Where a module can export a private name by another statement, the lookup of the name decides.
fn is_a_matter_of_exports(new: &Version) -> bool {
    let is_top_level = new.symbol.owner_name().is_empty();
    let is_private_to_file = (new.api.usage.audience)(Visibility::Private, "") == Audience::Type;
    is_top_level && is_private_to_file && new.api.address == Address::File
}

impl Search<'_> {
    /// The fault of a path that leads through a name which `module` binds, but no longer exports.
    pub(super) fn explain_private_step(&self, module: &SymbolId, name: &str) -> Option<Fault> {
        if !self.suspects.lost_names.contains(&(module.path().to_owned(), name.to_owned())) {
            return None;
        }
        let reason = format!("{name} is now private to {}", module.path());
        Some(Fault { target: module.clone(), rule: UseRule::Inaccessible, reason, doubt: None })
    }

    pub(super) fn explain_inaccessible(&self, symbol: &SymbolId) -> Option<Fault> {
        let new = self.suspects.change_of_interface(symbol)?.after.as_ref()?;
        let reason = format!("{} is now {}", new.symbol.qualified, new.card.visibility);
        Some(Fault { target: symbol.clone(), rule: UseRule::Inaccessible, reason, doubt: None })
    }
}
