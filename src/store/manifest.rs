//! A manifest lists the shards of an index or a layer, and its BLAKE3 hash is that one's id.
//!
//! Invariant: a manifest that has been parsed matches its id, names only tables that are safe as folder names, and
//! lists no shard too large to read. The comments on its types are the descriptions in the published schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::config::accepted::Acceptance;
use crate::base::config::{Aliases, ApiSettings};
use crate::base::error::{Cause, Error, Result};
use crate::base::ids::{ContentHash, IndexId, is_hex};
use crate::base::text::short_id;

/// Format 2 is the layout in `docs/format.md`. Format 1 has no fields or variants among its symbols, and lacks the
/// tables of imports and of uses without an edge, and the columns that `tables` marks as added.
pub const FORMAT: u32 = 2;

/// Names the rules that turn a tree into rows. Only an index from the same generator serves as a cache.
///
/// Raise the number after the `+` whenever the same tree would give other rows. A build without the basic languages
/// gives other rows too, and so has a generator of its own.
pub const GENERATOR: &str = if cfg!(feature = "all-languages") {
    concat!("sdl ", env!("CARGO_PKG_VERSION"), "+4")
} else {
    concat!("sdl ", env!("CARGO_PKG_VERSION"), "+4.small")
};
pub const HISTORY_LAYER: &str = "history";
pub const SUMMARIES_LAYER: &str = "summaries";
pub const VECTORS_LAYER: &str = "vectors";

/// The Linux kernel's manifest has 1 MiB.
pub const MAX_MANIFEST_BYTES: u64 = 256 << 20;
const MAX_SHARD_BYTES: u64 = 1 << 30;
const MAX_SHARD_ROWS: usize = 16 << 20;
const MAX_NAME_BYTES: usize = 24;
const SHA1_HEX_DIGITS: usize = 40;
/// Git's SHA-256 ids and index ids both have this length.
const LONG_HEX_DIGITS: usize = 64;
const MISMATCH: &str = "it is damaged: its bytes do not match its name";

/// The shards of one index. The BLAKE3 hash of this file is the index id.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    /// The format version. A reader refuses a newer one than it knows.
    pub format: u32,
    /// The version of sdl that wrote the index.
    pub generator: String,
    /// How hard the shards were compressed. It follows from the size of the tree.
    pub zstd_level: i32,
    /// Only in a layer: the id of the index beneath. The layer's tables replace that index's, and with `edges` its totals do too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<IndexId>,
    /// Whether the `sources` table holds the files' text.
    pub has_sources: bool,
    /// A digest of `sdl.toml`, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<String>,
    /// The `[aliases]` of `sdl.toml`, which a delta needs in order to link files again.
    #[serde(default, skip_serializing_if = "Aliases::is_empty")]
    pub aliases: Aliases,
    /// The `[api]` of `sdl.toml`, which a delta applies.
    #[serde(default, skip_serializing_if = "ApiSettings::is_default")]
    pub api: ApiSettings,
    /// The findings that `sdl-accept.toml` accepts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<Acceptance>,
    /// Only in the `vectors` layer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelPin>,
    pub totals: Totals,
    /// Table name to its shards. Those of specifications, memories, summaries and vectors are absent without rows.
    pub tables: BTreeMap<String, Vec<ShardEntry>>,
}

/// The model that made a layer's vectors. No other may embed a query for them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModelPin {
    /// `OWNER/NAME` on the hub, or the name of the folder that it came from.
    pub name: String,
    /// BLAKE3 over its files.
    #[schemars(regex(pattern = "^[0-9a-f]{64}$"))]
    pub hash: ContentHash,
    pub dimensions: usize,
    /// A digest of the `card_hashes` that were embedded. Those of `base` may be newer.
    pub made_for: String,
}

/// Counts that would otherwise take a scan.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    /// Files that are not skipped.
    pub files: usize,
    pub symbols: usize,
    /// Edges with a confidence of 0.5 or more.
    pub edges: usize,
    /// Edges below that confidence.
    pub candidate_edges: usize,
    /// Calls that may be of a symbol of the repository, but are not shown to be.
    pub unresolved_calls: usize,
    /// All calls. Format 1 does not count them.
    #[serde(default)]
    pub calls: usize,
    /// Format 1 does not count imports.
    #[serde(default)]
    pub imports: ImportTotals,
    /// Parsed files by language.
    pub languages: BTreeMap<String, usize>,
    /// Skipped files by reason.
    pub skipped: BTreeMap<String, usize>,
    /// Partly indexed files by reason.
    pub partial: BTreeMap<String, usize>,
}

/// The rows of the `imports` table, by where they lead. Languages of the basic tier are left out.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportTotals {
    pub repository: usize,
    pub standard: usize,
    pub dependency: usize,
    pub unresolved: usize,
    /// The unresolved import that the most files have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub most_common_unresolved: Option<CommonImport>,
}

impl ImportTotals {
    pub fn all(&self) -> usize {
        self.repository + self.standard + self.dependency + self.unresolved
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommonImport {
    pub module: String,
    /// How many files import it.
    pub files: usize,
    /// The first of them.
    pub first_file: String,
}

/// One Parquet file, at `shards/TABLE/HASH.parquet` in the store.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ShardEntry {
    /// BLAKE3 of the file, in hex.
    #[schemars(regex(pattern = "^[0-9a-f]{64}$"))]
    pub hash: ContentHash,
    pub bytes: u64,
    pub rows: usize,
    /// The least value of the first column, by bytes. Ranges of one table can overlap.
    pub min: String,
    /// The greatest value of the first column.
    pub max: String,
    /// A digest of what the shard was made from. A later build with the same one keeps the shard.
    pub inputs: String,
}

impl ShardEntry {
    /// Fails unless these are the bytes of the shard.
    pub(super) fn check(&self, bytes: &[u8]) -> Result<(), &'static str> {
        if bytes.len() as u64 == self.bytes && self.hash.matches(bytes) { Ok(()) } else { Err(MISMATCH) }
    }
}

impl Manifest {
    /// Reads bytes that anyone may have written. `damaged` makes the error that names where they came from.
    pub(super) fn parse(bytes: &[u8], id: &IndexId, damaged: impl Fn(Cause) -> Error) -> Result<Self> {
        let parsed = serde_json::from_slice::<Self>(bytes);
        // A newer format may not parse at all, and must not be taken for damage.
        let format = match &parsed {
            Ok(manifest) => manifest.format,
            Err(_) => stated_format(bytes).unwrap_or(FORMAT),
        };
        if format > FORMAT {
            return Err(too_new(id, format));
        }
        if !id.matches(bytes) {
            return Err(damaged(MISMATCH.into()));
        }
        let manifest = parsed.map_err(|cause| damaged(cause.into()))?;
        manifest.check_limits().map_err(damaged)?;
        Ok(manifest)
    }

    fn check_limits(&self) -> Result<(), Cause> {
        if !self.tables.keys().all(|table| is_plain_name(table)) {
            return Err("it names a shard that cannot exist".into());
        }
        let is_too_large = |shard: &ShardEntry| shard.bytes > MAX_SHARD_BYTES || shard.rows > MAX_SHARD_ROWS;
        if self.tables.values().flatten().any(is_too_large) {
            return Err(format!("it lists a shard of over {MAX_SHARD_BYTES} bytes or {MAX_SHARD_ROWS} rows").into());
        }
        Ok(())
    }

    /// The shards of a table. A table that is absent has none.
    pub fn shards(&self, table: &str) -> &[ShardEntry] {
        self.tables.get(table).map_or(&[], Vec::as_slice)
    }

    pub fn shard_bytes(&self) -> u64 {
        self.tables.values().flatten().map(|shard| shard.bytes).sum()
    }
}

/// Reads only the `format` field, which every format has.
fn stated_format(bytes: &[u8]) -> Option<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    serde_json::from_slice::<Versioned>(bytes).ok().map(|versioned| versioned.format)
}

fn too_new(id: &IndexId, format: u32) -> Error {
    Error::usage(format!("index {} has format {format}, but this sdl reads up to format {FORMAT}", short_id(id)))
        .hint("upgrade sdl, or run `sdl build` to index with this version")
}

/// Whether `name` can be that of a table or a layer.
pub(super) fn is_plain_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

/// Whether `text` is a whole id of a commit or of an index.
pub fn is_object_id(text: &str) -> bool {
    matches!(text.len(), SHA1_HEX_DIGITS | LONG_HEX_DIGITS) && is_hex(text)
}
