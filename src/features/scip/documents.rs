//! Reads a SCIP file into documents whose paths are those of the indexed tree.

use std::fs;
use std::path::Path;

use protobuf::Message;
use scip::types::occurrence::Typed_range;
use scip::types::{self, PositionEncoding, SymbolRole};

use crate::base::error::{Error, Result};
use crate::base::paths;

/// No protobuf message can be larger.
const MAX_FILE_BYTES: u64 = i32::MAX as u64;

pub struct Document {
    pub path: String,
    /// Empty unless the indexer included it.
    pub text: String,
    pub encoding: PositionEncoding,
    pub occurrences: Vec<Occurrence>,
}

/// A name on one line. Lines and columns count from 0.
pub struct Occurrence {
    pub line: usize,
    pub start: usize,
    pub end: usize,
    pub symbol: String,
    pub is_definition: bool,
}

/// `exists` says whether the tree has a file. It finds the folder in which the indexer ran.
pub fn load(file: &Path, exists: impl Fn(&str) -> bool) -> Result<Vec<Document>> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::file("use", file, cause.to_string())
            .hint("`--scip` takes the output of an indexer such as `rust-analyzer scip .`")
    };
    if fs::metadata(file).map_err(|cause| refuse(&cause))?.len() > MAX_FILE_BYTES {
        return Err(refuse(&"it is over 2 GiB"));
    }
    let bytes = fs::read(file).map_err(|cause| refuse(&cause))?;
    let index = types::Index::parse_from_bytes(&bytes)
        .map_err(|cause| refuse(&format!("it is damaged, or not SCIP ({cause})")))?;
    if index.documents.is_empty() {
        return Err(refuse(&"it holds no documents"));
    }

    let root = index.metadata.project_root.replace("%20", " ").replace('\\', "/");
    let root = root.trim_end_matches('/');
    let path =
        |folder: &str, document: &types::Document| paths::join(folder, &document.relative_path.replace('\\', "/"));
    let found_in =
        |folder: &&str| index.documents.iter().filter(|d| path(folder, d).is_some_and(|path| exists(&path))).count();
    // Of folders that fit equally well the longest wins, since a sub-project can mirror the root.
    let folders = std::iter::once("").chain(root.rmatch_indices('/').map(|(at, _)| &root[at + 1..]));
    let folder = folders.filter(|folder| !folder.starts_with('/')).max_by_key(found_in).unwrap_or("");
    let convert = |document: types::Document| Document {
        path: path(folder, &document).unwrap_or_else(|| document.relative_path.clone()),
        encoding: document.position_encoding.enum_value_or_default(),
        text: document.text,
        occurrences: document.occurrences.into_iter().filter_map(occurrence).collect(),
    };
    Ok(index.documents.into_iter().map(convert).collect())
}

fn occurrence(occurrence: types::Occurrence) -> Option<Occurrence> {
    let (line, start, end) = match (&occurrence.typed_range, &occurrence.range[..]) {
        (Some(Typed_range::SingleLineRange(range)), _) => (range.line, range.start_character, range.end_character),
        (None, &[line, start, end]) => (line, start, end),
        (None, &[line, start, last_line, end]) if line == last_line => (line, start, end),
        _ => return None,
    };
    let is_definition = occurrence.symbol_roles & SymbolRole::Definition as i32 != 0;
    // A negative number becomes a place that no file has.
    let [line, start, end] = [line, start, end].map(|number| number as u32 as usize);
    (start != end).then_some(Occurrence { line, start, end, symbol: occurrence.symbol, is_definition })
}
