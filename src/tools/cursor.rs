//! The cursors with which a client asks for the next page of a list, such as `50@3fa9c1`.
//!
//! Invariant: a cursor is a position and the start of an index id, so a server keeps nothing for it. It is refused
//! by any other index, where the list would differ.

use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::store::index::Index;

const INDEX_ID_DIGITS: usize = 6;

/// The cursor of the page that starts at `position`.
pub fn at(index: &Index, position: usize) -> String {
    format!("{position}@{}", &index.at.index[..INDEX_ID_DIGITS])
}

/// The cursor of the page after one that ends at `end`, unless that was the last of `total` entries.
pub fn next(index: &Index, end: usize, total: usize) -> Option<String> {
    if end < total { Some(at(index, end)) } else { None }
}

/// The position that a `cursor` argument stands for. Without one, that is the start of the list.
pub fn position(index: &Index, cursor: Option<&str>) -> Result<usize> {
    let cursor = cursor.unwrap_or_default();
    if cursor.is_empty() {
        return Ok(0);
    }
    if let Some((digits, _)) = cursor.split_once('@')
        && let Ok(position) = digits.parse::<u32>()
        && at(index, position as usize) == cursor
    {
        return Ok(position as usize);
    }
    Err(Error::usage("the cursor is not from this index, which may have been rebuilt")
        .hint("repeat the call without it"))
}

/// The usual last line of a page that is not the last: `1-50 of 73; for more, cursor "50@3fa9c1"`.
pub fn offer(shown: Range<usize>, total: usize, cursor: &str) -> String {
    format!("{}-{} of {total}; for more, cursor \"{cursor}\"", shown.start + 1, shown.end)
}
