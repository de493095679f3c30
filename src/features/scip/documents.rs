//! Reads a SCIP file into documents whose paths are those of the indexed tree.
//!
//! Invariant: no position is checked here. An occurrence may point anywhere, even outside its file, until `freshness`
//! has found it in the text.

use std::fs;
use std::io;
use std::path::Path;

use protobuf::Message;
use scip::types::occurrence::Typed_range;
use scip::types::{self, PositionEncoding, SymbolRole};

use crate::base::error::{Error, Result};
use crate::base::paths;

/// No protobuf message can be larger.
const MAX_FILE_BYTES: u64 = i32::MAX as u64;
const HINT: &str = "`--scip` takes the output of an indexer such as `rust-analyzer scip .`";

/// What the indexer says about one file of code.
pub struct Document {
    pub path: String,
    /// The text of the file, which is empty unless the indexer included it.
    pub text: String,
    /// The unit in which the columns of its occurrences count.
    pub encoding: PositionEncoding,
    pub occurrences: Vec<Occurrence>,
}

/// A name on one line. Lines and columns count from 0.
pub struct Occurrence {
    pub line: usize,
    pub start: usize,
    pub end: usize,
    /// The SCIP symbol that the name stands for.
    pub symbol: String,
    pub is_definition: bool,
}

/// `exists` says whether the tree has a file. It serves to find the folder in which the indexer ran.
pub fn load(file: &Path, exists: impl Fn(&str) -> bool) -> Result<Vec<Document>> {
    let _phase = tracing::info_span!("load scip").entered();
    let scip_index = parse(file)?;
    let root = scip_index.metadata.project_root.replace("%20", " ").replace('\\', "/");
    let folder = indexer_folder(&root, &scip_index.documents, exists);
    let convert = |document: types::Document| Document {
        path: path_in_tree(folder, &document).unwrap_or_else(|| document.relative_path.clone()),
        encoding: document.position_encoding.enum_value_or_default(),
        text: document.text,
        occurrences: document.occurrences.into_iter().filter_map(name_on_one_line).collect(),
    };
    Ok(scip_index.documents.into_iter().map(convert).collect())
}

fn parse(file: &Path) -> Result<types::Index> {
    let unreadable = |cause: io::Error| Error::file("use", file, cause).hint(HINT);
    let invalid = |reason: &str| Error::input(format!("cannot use {}: {reason}", file.display())).hint(HINT);
    if fs::metadata(file).map_err(unreadable)?.len() > MAX_FILE_BYTES {
        return Err(invalid("it is over 2 GiB"));
    }
    let bytes = fs::read(file).map_err(unreadable)?;
    let scip_index = types::Index::parse_from_bytes(&bytes)
        .map_err(|cause| invalid(&format!("it is damaged, or not SCIP ({cause})")).caused_by(cause))?;
    if scip_index.documents.is_empty() {
        return Err(invalid("it holds no documents"));
    }
    Ok(scip_index)
}

/// The folder of the tree in which the indexer ran. `root` is a URL on the indexer's machine, so each of its endings
/// is tried. For `file:///ci/shop/web` they are the tree's root, `web`, `shop/web` and `ci/shop/web`.
fn indexer_folder<'r>(root: &'r str, documents: &[types::Document], exists: impl Fn(&str) -> bool) -> &'r str {
    let root = root.trim_end_matches('/');
    let endings = root.rmatch_indices('/').map(|(slash, _)| &root[slash + 1..]);
    let folders = std::iter::once("").chain(endings.filter(|ending| !ending.starts_with('/')));
    let documents_found = |folder: &&str| {
        documents.iter().filter_map(|document| path_in_tree(folder, document)).filter(|path| exists(path)).count()
    };
    // Of folders that fit equally well the last, and so the longest, wins. A sub-project can mirror the root.
    folders.max_by_key(documents_found).unwrap_or("")
}

/// This is `None` if the document's path leads out of the tree.
fn path_in_tree(folder: &str, document: &types::Document) -> Option<String> {
    paths::join(folder, &document.relative_path.replace('\\', "/"))
}

/// Gives `None` for an occurrence that is empty or spans several lines, because that is no name.
fn name_on_one_line(occurrence: types::Occurrence) -> Option<Occurrence> {
    let range = match (&occurrence.typed_range, &occurrence.range[..]) {
        (Some(Typed_range::SingleLineRange(range)), _) => [range.line, range.start_character, range.end_character],
        (None, &[line, start, end]) => [line, start, end],
        (None, &[line, start, last_line, end]) if line == last_line => [line, start, end],
        _ => return None,
    };
    // A negative number becomes a place that no file has.
    let [line, start, end] = range.map(|number| number as u32 as usize);
    if start == end {
        return None;
    }
    let is_definition = occurrence.symbol_roles & SymbolRole::Definition as i32 != 0;
    Some(Occurrence { line, start, end, symbol: occurrence.symbol, is_definition })
}
