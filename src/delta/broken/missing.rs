//! Explains a name that the linker cannot find at head by a symbol that was removed, renamed or moved.
//!
//! Invariant: the symbol must have been where the code looks for the name. Having had the name is not enough.

use super::{Fault, FormerUse, Search, Suspect};
use crate::base::kinds::{Kind, Visibility};
use crate::base::rules::UseRule;
use crate::delta::changes::{ChangeKind, Version};
use crate::delta::files;
use crate::semantics::link::{Missing, Place, Types};

impl Search<'_> {
    /// The symbol that was where the file at `path` misses a name, and what became of it.
    pub(super) fn explain_missing(&self, path: &str, missing: &Missing) -> Option<Fault> {
        let mut gone = self.suspects_named(&missing.name).iter().filter(|suspect| suspect.has_left_its_place());
        let Suspect { change, old } = gone.find(|suspect| self.was_found_in(suspect, &missing.place, path))?;
        let name = &old.symbol.qualified;
        let reason = match &change.after {
            Some(new) if change.change == ChangeKind::Renamed => {
                format!("{name} was renamed to {}", new.symbol.qualified)
            }
            Some(new) => format!("{name} was moved to {}", new.symbol.id),
            None => format!("{name} was removed"),
        };
        Some(Fault { target: old.symbol.id.clone(), rule: UseRule::MissingName, reason })
    }

    /// Whether the file at `path` would have found the suspect at base by looking in `place`.
    fn was_found_in(&self, suspect: &Suspect, place: &Place, path: &str) -> bool {
        let symbol = &suspect.old.symbol;
        let was_used = self.former_uses.contains(&FormerUse { symbol: &symbol.id, path });
        let has_no_owner = suspect.owner_name().is_empty();
        match place {
            Place::Types(types) => {
                // The method of a trait can still come from a default or a derive.
                let may_be_supplied = symbol.id.implements_trait() && suspect.change.change != ChangeKind::Renamed;
                suspect.is_lost_from(types) && !may_be_supplied
            }
            Place::Scope(types) => {
                let was_in_scope = match symbol.kind {
                    Kind::Method | Kind::Field => false,
                    // C's variants need no qualifier, and those of other languages can be imported.
                    Kind::Variant => was_used,
                    _ => was_used || symbol.path == path,
                };
                suspect.is_lost_from(types) || (was_in_scope && !types.is_open)
            }
            Place::Module(module) => has_no_owner && (*module == symbol.path || was_used),
            Place::Package => has_no_owner && was_used,
            Place::Absent(specifier) => was_used && self.meant_deleted_file(suspect, specifier, path),
        }
    }

    /// Whether an import of a module that is not in the tree, by the file at `path`, means the suspect's deleted file.
    fn meant_deleted_file(&self, suspect: &Suspect, specifier: &str, path: &str) -> bool {
        let changed_files = &self.comparison.files;
        let old_file = files::find(changed_files, &suspect.old.symbol.path);
        let is_deleted = old_file.is_some_and(|file| file.change == ChangeKind::Removed);
        // A file that changed may have turned to a dependency for the name.
        let is_unchanged = files::find(changed_files, path).is_none();
        is_deleted && (is_unchanged || specifier.starts_with(suspect.old.api.relative_import_prefix))
    }
}

impl Suspect<'_> {
    fn has_left_its_place(&self) -> bool {
        self.change.change != ChangeKind::Modified
    }

    /// The name of the symbol around it at base: `Cart` for `Shop.Cart.add`. It is empty at the top level.
    fn owner_name(&self) -> &str {
        let owners = self.old.symbol.owner_name();
        owners.rsplit_once('.').map_or(owners, |(_, innermost)| innermost)
    }

    /// Whether it was a member of one of `types`, and no base outside the repository can stand in for it.
    fn is_lost_from(&self, types: &Types) -> bool {
        let owner = self.owner_name();
        if !types.names.iter().any(|name| name == owner) {
            return false;
        }
        // An outside base may have a method that this one overrode, unless this one is private or could be renamed.
        let overrode_nothing = (self.old.api.is_private_name)(&self.old.symbol.name)
            || self.old.card.visibility == Visibility::Private
            || self.change.change == ChangeKind::Renamed;
        !types.is_open || overrode_nothing || self.was_own_data()
    }

    /// Whether it was a variant, or a field that brought its own type or had to be given a value. Any other field may
    /// only have set something that an outside base declares.
    fn was_own_data(&self) -> bool {
        let Version { symbol, card, .. } = self.old;
        let was_declared = card.required || card.returns.is_some();
        symbol.kind == Kind::Variant || (symbol.kind == Kind::Field && was_declared)
    }
}
