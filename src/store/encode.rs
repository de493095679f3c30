//! Turns sorted rows into the bytes of a Parquet file that is laid out for point reads.
//!
//! Invariant: equal rows give equal bytes. A file has one batch and one row group, and nothing in it names the version
//! of the writer.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowSchemaConverter, ArrowWriter};
use parquet::basic::{Compression, Encoding, Type, ZstdLevel};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::schema::types::{ColumnDescriptor, ColumnPath};

use super::tables::{CardHashRow, FactsRow, Row, SourceRow, TextFilterRow};

const PAGE_ROWS: usize = 1024;
const PAGE_BYTES: usize = 256 << 10;
/// To read one file, its page is unpacked. Smaller pages than this compress much worse.
pub const SOURCE_PAGE_BYTES: usize = 64 << 10;
/// Page limits are checked only between write batches, so rows that hold whole files are written few at a time.
const FILES_PER_BATCH: usize = 4;
/// Facts shrink by enough to pay for the time in any tree.
const LEAST_FACTS_LEVEL: i32 = 3;
/// These columns have few distinct values in a shard. A name without a table stands for that column of any table.
const REPETITIVE: &[&str] = &[
    "kind",
    "evidence",
    "confidence",
    "visibility",
    "status",
    "reason",
    "language",
    "why",
    "provenance",
    "module",
    "words.path",
    "edges.dst",
    "reverse_edges.src",
    "cards.returns",
    "symbols.path",
    "unresolved.path",
    "unresolved_uses.name",
    "outside_uses.name",
];

pub fn encode<R: Row>(rows: &[R], zstd_level: i32) -> Result<Vec<u8>> {
    let schema = Arc::new(R::schema());
    let properties = properties(R::TABLE, &schema, zstd_level)?;
    let options = ArrowWriterOptions::new().with_properties(properties).with_skip_arrow_metadata(true);
    let mut writer = ArrowWriter::try_new_with_options(Vec::new(), schema.clone(), options)?;
    writer.write(&RecordBatch::try_new(schema, R::encode(rows))?)?;
    writer.into_inner()
}

fn properties(table: &str, schema: &Schema, zstd_level: i32) -> Result<WriterProperties> {
    let zstd_level = if table == FactsRow::TABLE { zstd_level.max(LEAST_FACTS_LEVEL) } else { zstd_level };
    let key_column = ColumnPath::from(schema.field(0).name().as_str());
    let mut properties = WriterProperties::builder()
        .set_created_by("sdl".into())
        .set_compression(Compression::ZSTD(ZstdLevel::try_new(zstd_level)?))
        .set_dictionary_enabled(false)
        .set_max_row_group_row_count(None)
        .set_data_page_row_count_limit(PAGE_ROWS)
        .set_data_page_size_limit(PAGE_BYTES)
        .set_write_batch_size(PAGE_ROWS)
        // A point read finds its page by the least and greatest key of each, which must be stored whole.
        .set_statistics_enabled(EnabledStatistics::None)
        .set_column_statistics_enabled(key_column, EnabledStatistics::Page)
        .set_column_index_truncate_length(None)
        .set_statistics_truncate_length(None);

    if table == SourceRow::TABLE {
        return Ok(properties.set_write_batch_size(1).set_data_page_size_limit(SOURCE_PAGE_BYTES).build());
    }
    let holds_whole_files = [FactsRow::TABLE, TextFilterRow::TABLE].contains(&table);
    if holds_whole_files {
        return Ok(properties.set_write_batch_size(FILES_PER_BATCH).build());
    }
    for column in ArrowSchemaConverter::new().convert(schema)?.columns() {
        properties = choose_encoding(properties, table, column);
    }
    Ok(properties.build())
}

fn choose_encoding(
    properties: WriterPropertiesBuilder,
    table: &str,
    column: &ColumnDescriptor,
) -> WriterPropertiesBuilder {
    let path = column.path().clone();
    let full_name = format!("{table}.{}", column.name());
    if REPETITIVE.contains(&column.name()) || REPETITIVE.contains(&full_name.as_str()) {
        return properties.set_column_dictionary_enabled(path, true);
    }
    match column.physical_type() {
        // Neighbouring ids and paths share long prefixes.
        Type::BYTE_ARRAY => properties.set_column_encoding(path, Encoding::DELTA_BYTE_ARRAY),
        // Neighbouring numbers are close, unless they are hashes.
        Type::INT32 if table != CardHashRow::TABLE => {
            properties.set_column_encoding(path, Encoding::DELTA_BINARY_PACKED)
        }
        _ => properties,
    }
}
