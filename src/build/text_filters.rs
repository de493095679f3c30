//! Makes the rows of `text_filters`, by which a text search passes over most of a large tree.
//!
//! Invariant: the blocks cover every file of a range once. They end where the pages of `sources` do, so a block that
//! is ruled out is never unpacked.

use crate::base::grams;
use crate::store::tables::{SourceRow, TextFilterRow};
use crate::store::{Binary, SOURCE_PAGE_BYTES};

/// Parquet puts the length of each text before it.
const LENGTH_BYTES: usize = size_of::<u32>();

/// `sources` must be sorted by path.
pub fn rows(sources: &[SourceRow]) -> Vec<TextFilterRow> {
    let mut rows = Vec::new();
    let mut start = 0;
    let mut page_bytes = 0;
    for (position, source) in sources.iter().enumerate() {
        page_bytes += LENGTH_BYTES + source.text.len();
        if page_bytes >= SOURCE_PAGE_BYTES || position + 1 == sources.len() {
            let texts: Vec<&str> = sources[start..=position].iter().map(|source| source.text.as_str()).collect();
            let bits = Binary(grams::bits_of(&texts));
            rows.push(TextFilterRow { path: sources[start].path.clone(), last_path: source.path.clone(), bits });
            start = position + 1;
            page_bytes = 0;
        }
    }
    rows
}
