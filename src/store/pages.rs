//! Hands a shard's pages to the Arrow reader, decompressed with one zstd context for each thread.
//!
//! The Parquet crate makes two contexts for every column that it reads. Each asks the processor for its
//! features, which in a virtual machine takes longer than the rest of a point read.
//!
//! Invariant: a page's size and counts are checked before the reader allocates by them, so a small file cannot ask for
//! unbounded RAM.

use std::cell::RefCell;
use std::sync::Arc;

use bytes::Bytes;
use parquet::arrow::arrow_reader::RowGroups;
use parquet::basic::Compression;
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use zstd::bulk::Decompressor;
use zstd::zstd_safe::get_frame_content_size;

use super::page_counts;

/// One column of a shard may unpack to this: four of the largest files that can be indexed, each grown by decoding.
const MAX_COLUMN_BYTES: usize = 1 << 30;

thread_local! {
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// The pages of a Parquet file with one row group.
pub struct Pages {
    pub bytes: Arc<Bytes>,
    pub metadata: ParquetMetaData,
}

impl RowGroups for Pages {
    fn num_rows(&self) -> usize {
        self.metadata.file_metadata().num_rows() as usize
    }

    fn column_chunks(&self, column: usize) -> Result<Box<dyn PageIterator>> {
        // Calling the column uncompressed makes the Parquet crate hand over its pages as they are stored.
        let chunk = self.metadata.row_group(0).column(column).clone();
        let chunk = chunk.into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
        let index = self.metadata.page_index_for_row_group(0);
        let locations = index.offset_index(column).map(|offsets| offsets.page_locations().clone());
        let stored = SerializedPageReader::new(self.bytes.clone(), &chunk, self.num_rows(), locations)?;

        let descriptor = chunk.column_descr();
        let level_kinds = usize::from(descriptor.max_rep_level() > 0) + usize::from(descriptor.max_def_level() > 0);
        let pages = Decompressed { stored, level_kinds, bytes_left: MAX_COLUMN_BYTES };
        Ok(Box::new(OneChunk(Some(Box::new(pages)))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(self.metadata.row_groups().iter())
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.metadata
    }
}

/// The chunks of a column, of which one row group has exactly one.
struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}

/// The pages of one column, each decompressed when it is asked for.
struct Decompressed {
    stored: SerializedPageReader<Bytes>,
    /// How many of repetition levels and definition levels the column has: 0, 1 or 2.
    level_kinds: usize,
    /// What the column's further pages may unpack to.
    bytes_left: usize,
}

impl Iterator for Decompressed {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Decompressed {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.stored.get_next_page()? else { return Ok(None) };
        let (Page::DataPage { buf, num_values, .. } | Page::DictionaryPage { buf, num_values, .. }) = &mut page else {
            return Err(ParquetError::General("sdl writes no such pages".into()));
        };
        // A few bytes can stand for millions of values, so each is charged too.
        let value_bytes = *num_values as usize * size_of::<u32>();
        let size = stated_size(buf, self.bytes_left.saturating_sub(value_bytes))?;
        self.bytes_left = self.bytes_left.saturating_sub(size + value_bytes);
        *buf = DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(buf, size))?.into();
        if !page_counts::are_likely(&page, self.level_kinds) {
            return Err(ParquetError::General("a page has no likely number of values".into()));
        }
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.stored.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.stored.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.stored.at_record_boundary()
    }
}

/// The size that a zstd frame says it unpacks to. It must say so, and stay within `limit`.
fn stated_size(frame: &[u8], limit: usize) -> Result<usize> {
    match get_frame_content_size(frame) {
        Ok(Some(size)) if size <= limit as u64 => Ok(size as usize),
        _ => Err(ParquetError::General("a page has no likely size".into())),
    }
}
