//! Reads git's loose objects. `gix` maps each file, and with several threads at work the unmapping costs more than all
//! the rest.
//!
//! A loose object is one zlib stream of a header such as `blob 12`, a zero byte, and the content.
//!
//! Invariant: content is given only if its stream ends with a right checksum, and has the size that its header states.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use flate2::{Decompress, FlushDecompress, Status};

/// The longest header, `commit 18446744073709551615`, fits in this with its zero byte.
const HEADER_BYTES: usize = 32;
/// This much of a file is enough to unpack the header from, after the largest tables that zlib puts in front.
const START_BYTES: usize = 512;
/// An object lies in a folder that is named by the first digits of its id.
const FOLDER_DIGITS: usize = 2;

pub(super) struct Loose {
    folders: Arc<[PathBuf]>,
    zlib: Decompress,
}

/// What unpacking the start of an object gives.
struct Start {
    /// The size of the whole content.
    size: usize,
    /// As much of the content as came with the header.
    content: Vec<u8>,
}

impl Loose {
    pub fn new(folders: Arc<[PathBuf]>) -> Self {
        Self { folders, zlib: Decompress::new(true) }
    }

    pub fn size(&mut self, id: &str, kind: &str) -> Option<u64> {
        let mut packed = [0; START_BYTES];
        let length = self.open(id)?.read(&mut packed).ok()?;
        Some(self.unpack_start(&packed[..length], kind)?.size as u64)
    }

    pub fn content(&mut self, id: &str, kind: &str) -> Option<Vec<u8>> {
        let mut packed = Vec::new();
        self.open(id)?.read_to_end(&mut packed).ok()?;
        let Start { size, mut content } = self.unpack_start(&packed, kind)?;
        let missing = size.checked_sub(content.len())?;
        // One byte more lets zlib reach the checksum.
        content.try_reserve_exact(missing.checked_add(1)?).ok()?;
        let rest = &packed[self.zlib.total_in() as usize..];
        let status = self.zlib.decompress_vec(rest, &mut content, FlushDecompress::Finish).ok()?;
        if status != Status::StreamEnd || content.len() != size {
            return None;
        }
        Some(content)
    }

    fn open(&self, id: &str) -> Option<File> {
        let (subfolder, name) = id.split_at_checked(FOLDER_DIGITS)?;
        self.folders.iter().find_map(|folder| File::open(folder.join(subfolder).join(name)).ok())
    }

    /// Starts a new stream, and leaves it where the rest of the content follows. `None` for an object of another kind.
    fn unpack_start(&mut self, packed: &[u8], kind: &str) -> Option<Start> {
        let mut buffer = [0; HEADER_BYTES];
        self.zlib.reset(true);
        self.zlib.decompress(packed, &mut buffer, FlushDecompress::None).ok()?;
        let unpacked = &buffer[..self.zlib.total_out() as usize];
        let header_end = memchr::memchr(0, unpacked)?;
        let header = str::from_utf8(&unpacked[..header_end]).ok()?;
        let size = header.strip_prefix(kind)?.strip_prefix(' ')?.parse().ok()?;
        Some(Start { size, content: unpacked[header_end + 1..].to_vec() })
    }
}
