//! Finds the rows of a table that differ between two indexes.
//!
//! Invariant: a shard that both indexes have is never opened, so the cost follows the size of the change and not
//! that of the repository.

use crate::base::error::Result;
use crate::store::index::Index;
use crate::store::tables::Row;

/// The two forms of the row with one key. At least one of them is there, and they are not equal.
pub struct RowChange<R> {
    pub before: Option<R>,
    pub after: Option<R>,
}

/// Each row that differs, sorted by key.
pub fn differing<R: Row + PartialEq>(base: &Index, head: &Index) -> Result<Vec<RowChange<R>>> {
    let (old_rows, new_rows) = rayon::join(|| base.rows_not_shared::<R>(head), || head.rows_not_shared::<R>(base));
    let mut old_rows = old_rows?.into_iter().peekable();
    let mut new_rows = new_rows?.into_iter().peekable();
    let mut changes = Vec::new();
    loop {
        let change = match (old_rows.peek(), new_rows.peek()) {
            (None, None) => return Ok(changes),
            (Some(old), Some(new)) if old.key() == new.key() => {
                RowChange { before: old_rows.next(), after: new_rows.next() }
            }
            (Some(old), Some(new)) if old.key() < new.key() => RowChange { before: old_rows.next(), after: None },
            (Some(_), None) => RowChange { before: old_rows.next(), after: None },
            (_, Some(_)) => RowChange { before: None, after: new_rows.next() },
        };
        if change.before != change.after {
            changes.push(change);
        }
    }
}
