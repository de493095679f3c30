//! Ties each changed field or variant to its type. Whoever uses the type may depend on the field without naming it, by
//! making, copying, comparing or storing an instance.
//!
//! Invariant: such a change either has a type that both sides have, or goes along with the change of its type, or has
//! a type without a symbol.

use rustc_hash::FxHashMap;

use super::changes::{Change, ChangeKind};
use super::diff::Diff;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::store::index::Index;

/// Fills in `lasting_type` and `goes_with_its_type`.
pub fn tie_to_types(base: &Index, head: &Index, diff: &mut Diff) -> Result<()> {
    let changes_by_id: FxHashMap<SymbolId, ChangeKind> =
        diff.changes.iter().map(|change| (change.symbol.clone(), change.change)).collect();
    // A type can have thousands of variants, and is looked up only once for each side.
    let mut types = FxHashMap::<TypeName, Option<SymbolId>>::default();
    for change in diff.changes.iter_mut().filter(|change| change.kind.is_field_or_variant()) {
        let Some(field) = change.after.as_ref().or(change.before.as_ref()) else { continue };
        let is_at_head = change.after.is_some();
        let name = TypeName { name: SymbolId::new(&field.symbol.path, field.symbol.owner_name()), is_at_head };
        if !types.contains_key(&name) {
            let index = if is_at_head { head } else { base };
            types.insert(name.clone(), index.owner_of(&field.symbol)?.map(|owner| owner.id));
        }
        let Some(mut type_id) = types[&name].as_ref() else { continue };
        if !is_at_head {
            type_id = diff.new_ids.get(type_id).unwrap_or(type_id);
        }
        tie(change, type_id, changes_by_id.get(type_id).copied());
    }
    Ok(())
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct TypeName {
    /// The type's id, less any suffix.
    name: SymbolId,
    is_at_head: bool,
}

fn tie(field: &mut Change, type_id: &SymbolId, change_of_type: Option<ChangeKind>) {
    if matches!(change_of_type, Some(ChangeKind::Added | ChangeKind::Removed)) {
        field.goes_with_its_type = change_of_type == Some(field.change);
    } else {
        field.lasting_type = Some(type_id.clone());
    }
}
