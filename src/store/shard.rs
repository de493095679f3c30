//! Reads the rows of one shard.
//!
//! Invariant: a file that is not a well-formed shard of its table gives an error, and never ends the program.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, StringArray};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelection};
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{PageIndexPolicy, ParquetMetaDataReader};
use parquet::file::page_index::column_index::ColumnIndexMetaData;

use super::keys::Keys;
use super::pages::Pages;
use super::tables::Row;

/// A shard whose footer has been parsed.
pub struct Shard {
    pages: Pages,
    key_column: FieldLevels,
    other_columns: FieldLevels,
}

impl Shard {
    /// `expected_rows` is the number of rows that the manifest lists for it.
    pub fn open<R: Row>(bytes: Bytes, expected_rows: usize) -> Result<Self> {
        let shard = guarded(|| Self::parse::<R>(bytes))?;
        if shard.pages.num_rows() != expected_rows {
            return Err(ParquetError::General("its rows are not as many as the manifest says".into()));
        }
        Ok(shard)
    }

    fn parse<R: Row>(bytes: Bytes) -> Result<Self> {
        let metadata =
            ParquetMetaDataReader::new().with_page_index_policy(PageIndexPolicy::Optional).parse_and_finish(&bytes)?;
        let schema = metadata.file_metadata().schema_descr();
        let columns: Vec<&str> = schema.root_schema().get_fields().iter().map(|field| field.name()).collect();
        let has_its_columns = R::COLUMNS.starts_with(&columns) && columns.len() + R::ADDED_COLUMNS >= R::COLUMNS.len();
        let expected_row_groups = if metadata.file_metadata().num_rows() > 0 { 1 } else { 0 };
        if !has_its_columns || metadata.num_row_groups() != expected_row_groups {
            return Err(wrong_columns());
        }
        let select =
            |columns: Range<usize>| parquet_to_arrow_field_levels(schema, ProjectionMask::roots(schema, columns), None);
        let key_column = select(0..1)?;
        let other_columns = select(1..columns.len())?;
        Ok(Self { pages: Pages { bytes: Arc::new(bytes), metadata }, key_column, other_columns })
    }

    /// Reads the pages of the key column that can match, and of the other columns only the rows that do.
    pub fn read<R: Row>(&self, keys: Keys) -> Result<Vec<R>> {
        guarded(|| self.read_matching(keys))
    }

    fn read_matching<R: Row>(&self, keys: Keys) -> Result<Vec<R>> {
        if self.pages.metadata.num_row_groups() == 0 {
            return Ok(Vec::new());
        }
        let pages = self.candidate_pages(keys).ok_or_else(wrong_columns)?;
        let Some(candidates) = self.read_columns(&self.key_column, &pages)? else { return Ok(Vec::new()) };
        let candidate_keys: &StringArray = candidates.column(0).as_string_opt().ok_or_else(wrong_columns)?;
        let matches = Matches::find(keys, candidate_keys, &pages);
        let Some(others) = self.read_columns(&self.other_columns, &matches.rows)? else { return Ok(Vec::new()) };
        let key_column: ArrayRef = if matches.keys.len() == candidate_keys.len() {
            candidates.column(0).clone()
        } else {
            Arc::new(StringArray::from(matches.keys))
        };
        let columns = [&[key_column], others.columns()].concat();
        R::decode(&columns).ok_or_else(wrong_columns)
    }

    /// Reads some columns of some runs of rows as one batch. Gives `None` for no rows.
    fn read_columns(&self, columns: &FieldLevels, rows: &[Range<usize>]) -> Result<Option<RecordBatch>> {
        let count = rows.iter().map(Range::len).sum();
        if count == 0 {
            return Ok(None);
        }
        let selection = RowSelection::from_consecutive_ranges(rows.iter().cloned(), self.pages.num_rows());
        let mut reader =
            ParquetRecordBatchReader::try_new_with_row_groups(columns, &self.pages, count, Some(selection))?;
        let batch = reader.next().ok_or_else(wrong_columns)??;
        if batch.num_rows() != count {
            return Err(wrong_columns());
        }
        Ok(Some(batch))
    }

    /// The rows of each page of the key column that can match. Gives `None` if the page index is missing or unsound.
    fn candidate_pages(&self, keys: Keys) -> Option<Vec<Range<usize>>> {
        let index = self.pages.metadata.page_index_for_row_group(0);
        let ColumnIndexMetaData::BYTE_ARRAY(bounds) = index.column_index(0)? else { return None };
        let locations = index.offset_index(0)?.page_locations();
        let first_row = |page: usize| match locations.get(page) {
            Some(location) => location.first_row_index as usize,
            None => self.pages.num_rows(),
        };
        if first_row(0) != 0 || !(0..=locations.len()).map(first_row).is_sorted() {
            return None;
        }
        let mut candidates = Vec::new();
        for page in 0..locations.len() {
            if keys.may_lie_between(bounds.min_value(page)?, bounds.max_value(page)?) {
                candidates.push(first_row(page)..first_row(page + 1));
            }
        }
        Some(candidates)
    }
}

/// The rows of a shard that a read wants.
#[derive(Default)]
struct Matches<'k> {
    /// They are runs of row numbers of the whole shard.
    rows: Vec<Range<usize>>,
    /// The key of each of those rows.
    keys: Vec<&'k str>,
}

impl<'k> Matches<'k> {
    /// `column` holds the keys of `pages`, one page after another.
    fn find(wanted: Keys, column: &'k StringArray, pages: &[Range<usize>]) -> Self {
        let mut matches = Self::default();
        let mut offset = 0;
        for page in pages {
            for stretch in wanted.stretches(&column.slice(offset, page.len())) {
                matches.rows.push(page.start + stretch.start..page.start + stretch.end);
                matches.keys.extend(stretch.map(|row| column.value(offset + row)));
            }
            offset += page.len();
        }
        matches
    }
}

/// Turns a panic into an error. A right hash does not show that sdl wrote the file, and the Parquet reader panics on
/// some that are malformed.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(ParquetError::General("it is malformed".into())))
}

fn wrong_columns() -> ParquetError {
    ParquetError::General("its columns are not those of its table".into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::kinds::Doubt;
    use crate::store::encode::encode;
    use crate::store::tables::UnresolvedRow;

    #[test]
    fn keyed_reads_agree_with_a_scan_across_pages() {
        let row = |n: u32| UnresolvedRow {
            name: format!("k{:04}", n / 7),
            path: "p".into(),
            calls: n,
            why: Doubt::UnknownReceiver,
            uses: n,
        };
        let rows: Vec<_> = (0..3000).map(row).collect();
        let shard = Shard::open::<UnresolvedRow>(encode(&rows, 1).unwrap().into(), rows.len()).unwrap();
        let check = |keys: Keys, wanted: &dyn Fn(&str) -> bool| {
            let expected: Vec<_> = rows.iter().filter(|row| wanted(&row.name)).cloned().collect();
            assert_eq!(shard.read::<UnresolvedRow>(keys).unwrap(), expected);
        };
        // k0146 straddles the first page boundary.
        check(Keys::Exact("k0146"), &|key| key == "k0146");
        check(Keys::Exact("zz"), &|_| false);
        check(Keys::Prefix("k01"), &|key| key.starts_with("k01"));
        check(Keys::AnyOf(&["a", "k0000", "k0428"]), &|key| key == "k0000" || key == "k0428");
        check(Keys::Where(&|key| key.ends_with('9')), &|key| key.ends_with('9'));
    }
}
