//! Goes through the stored text, and finds the matching lines of each file.
//!
//! Invariant: `text_filters` only saves work. With that table or without it, on any number of threads, [`scan`] finds
//! the same lines and stops at the same file.

use rayon::prelude::*;

use super::bulk::Bulk;
use super::pattern::Pattern;
use super::scope::Scope;
use super::secrets;
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::manifest::ShardEntry;
use crate::store::tables::{Row, SourceRow, TextFilterRow};

/// A search lists the lines of at most this many files.
pub const MAX_FILES: usize = 1000;
/// With more files than can be listed, a search goes on counting until the matching files are this large.
const COUNTED_BYTES: usize = 64 << 20;
/// A search that only backs a hint gives up after so much text.
const GLANCED_BYTES: usize = 64 << 20;
/// So many shards are searched side by side, before the search asks whether to go on.
const SHARDS_PER_ROUND: usize = 16;

/// How far a search goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Until it has any match.
    Glance,
    /// Until it has far more than can be listed.
    Listing,
    Everything,
}

pub struct MatchingFile {
    pub path: FilePath,
    pub lines: Vec<u32>,
    pub bytes: usize,
    pub bulk: Option<Bulk>,
}

#[derive(Default)]
pub struct Scan {
    /// They are sorted by path.
    pub files: Vec<MatchingFile>,
    /// The first file that was not searched, if the search stopped early.
    pub stopped_at: Option<String>,
    searched_bytes: usize,
}

pub fn scan(index: &Index, pattern: &Pattern, scope: &Scope, reach: Reach) -> Result<Scan> {
    let _phase = tracing::info_span!("grep").entered();
    let shards = index.manifest.shards(SourceRow::TABLE).iter();
    let shards: Vec<&ShardEntry> = shards.filter(|shard| scope.reaches(&shard.min, &shard.max)).collect();
    let mut scan = Scan::default();
    for round in shards.chunks(SHARDS_PER_ROUND) {
        if scan.has_enough(reach) {
            scan.stopped_at = Some(round[0].min.clone());
            break;
        }
        let search = |shard: &&ShardEntry| scan_shard(index, shard, pattern, scope);
        for part in round.par_iter().with_max_len(1).map(search).collect::<Result<Vec<Scan>>>()? {
            scan.files.extend(part.files);
            scan.searched_bytes += part.searched_bytes;
        }
    }
    Ok(scan)
}

impl Scan {
    fn has_enough(&self, reach: Reach) -> bool {
        match reach {
            Reach::Glance => !self.files.is_empty() || self.searched_bytes > GLANCED_BYTES,
            Reach::Listing => {
                self.files.len() > MAX_FILES && self.files.iter().map(|file| file.bytes).sum::<usize>() > COUNTED_BYTES
            }
            Reach::Everything => false,
        }
    }
}

/// Some neighbouring files of one shard.
struct Run {
    first: String,
    last: String,
}

fn scan_shard(index: &Index, shard: &ShardEntry, pattern: &Pattern, scope: &Scope) -> Result<Scan> {
    let mut scan = Scan::default();
    // Each run is a read of its own, because the Parquet reader unpacks all that lies between scattered rows.
    for run in runs_to_search(index, shard, pattern, scope)? {
        let is_wanted = |path: &str| (run.first.as_str()..=run.last.as_str()).contains(&path) && scope.takes(path);
        for SourceRow { path, text } in index.rows_of(vec![shard], Keys::Where(&is_wanted))? {
            scan.searched_bytes += text.len();
            let lines = secrets::outside_secrets(pattern, &path, &text, pattern.lines_in(&text));
            if !lines.is_empty() {
                scan.files.push(MatchingFile { bulk: Bulk::of(&path, &text), path, lines, bytes: text.len() });
            }
        }
    }
    Ok(scan)
}

/// The runs of a shard of `sources` that its filters do not rule out. Without filters, that is all of it.
fn runs_to_search(index: &Index, shard: &ShardEntry, pattern: &Pattern, scope: &Scope) -> Result<Vec<Run>> {
    let mut filter_shards = index.manifest.shards(TextFilterRow::TABLE).iter();
    let filters = match filter_shards.find(|filters| filters.inputs == shard.inputs) {
        Some(filters) if !pattern.need.is_always_met() => filters,
        _ => return Ok(vec![Run { first: shard.min.clone(), last: shard.max.clone() }]),
    };
    let mut runs: Vec<Run> = Vec::new();
    let mut is_in_run = false;
    for block in index.rows_of::<TextFilterRow>(vec![filters], Keys::All)? {
        let may_match = scope.reaches(&block.path, &block.last_path) && pattern.need.may_be_met(&block.bits.0);
        match runs.last_mut() {
            Some(run) if may_match && is_in_run => run.last = block.last_path.to_string(),
            _ if may_match => runs.push(Run { first: block.path.to_string(), last: block.last_path.to_string() }),
            _ => {}
        }
        is_in_run = may_match;
    }
    Ok(runs)
}
