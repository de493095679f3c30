//! The phase that completes a linked index: it adds the requirements and the memories, and makes the manifest.
//!
//! Invariant: a draft is a sound index to read, but no build takes it for a cache, since its edges may be out of date.

use super::cache::Cache;
use super::requirements::{self, Tree};
use super::shards::Shards;
use super::{Request, memories};
use crate::base::error::Result;
use crate::base::ids::IndexId;
use crate::base::kinds::FileStatus;
use crate::source::{Project, Snapshot};
use crate::store::index::Index;
use crate::store::manifest::{FORMAT, GENERATOR, HISTORY_LAYER, Manifest, SUMMARIES_LAYER, Totals, VECTORS_LAYER};
use crate::store::tables::{FileRow, ItemRow};
use crate::store::{Ref, Store, Writer};

/// A build keeps only the shards of an index with its own level of compression, and no build has this one.
const DRAFT_ZSTD_LEVEL: i32 = 0;

pub struct LastStage<'a> {
    pub project: &'a Project,
    pub store: &'a Store,
    pub writer: &'a Writer<'a>,
    pub cache: &'a Cache,
    pub request: &'a Request<'a>,
    pub tree: &'a Tree<'a>,
}

pub struct Completed {
    pub manifest: Manifest,
    /// What the requirements define.
    pub items: Vec<ItemRow>,
    pub tally: memories::Tally,
}

impl LastStage<'_> {
    /// `totals` has the counts that linking gives.
    pub fn complete(&self, shards: Shards, mut totals: Totals) -> Result<Completed> {
        let Tree { snapshot, files, .. } = *self.tree;
        count_files(&mut totals, files);
        let items = requirements::write(self.tree, self.cache, &shards)?;
        let manifest = Manifest {
            format: FORMAT,
            generator: GENERATOR.into(),
            zstd_level: self.writer.zstd_level,
            base: None,
            has_sources: self.request.with_sources,
            config: snapshot.config.digest.clone(),
            aliases: snapshot.config.aliases.clone(),
            api: snapshot.config.api.clone(),
            accepted: snapshot.accepted.clone(),
            model: None,
            totals,
            tables: shards.finish()?,
        };
        let memories::Added { manifest, tally } = memories::add(manifest, snapshot, files, self.store, self.writer)?;
        Ok(Completed { manifest, items, tally })
    }

    /// Makes a draft readable. It gets the layers of the earlier index as they are.
    pub fn complete_draft(&self, shards: Shards, totals: Totals) -> Result<Ref> {
        let manifest = Manifest { zstd_level: DRAFT_ZSTD_LEVEL, ..self.complete(shards, totals)?.manifest };
        let mut at = ref_to(self.writer.put_manifest(&manifest).id, self.project, self.tree.snapshot);
        let forerunners = self.store.forerunners(&at, self.request.cache.clone());
        for layer in [HISTORY_LAYER, SUMMARIES_LAYER, VECTORS_LAYER] {
            self.writer.inherit(&mut at, &forerunners, layer);
        }
        self.writer.sync()?;
        Ok(at)
    }
}

pub fn is_draft(index: &Index) -> bool {
    index.manifest.zstd_level == DRAFT_ZSTD_LEVEL
}

/// Adds the counts of files, by language and by the reason for a shortfall.
fn count_files(totals: &mut Totals, files: &[&FileRow]) {
    for file in files {
        let is_skipped = file.status == FileStatus::Skipped;
        if let Some(reason) = file.shortfall() {
            let by_reason = if is_skipped { &mut totals.skipped } else { &mut totals.partial };
            *by_reason.entry(reason.to_string()).or_default() += 1;
        }
        if is_skipped {
            continue;
        }
        totals.files += 1;
        if let Some(language) = &file.language {
            *totals.languages.entry(language.clone()).or_default() += 1;
        }
    }
}

/// The ref that ties a new index to the commit it was built from. It has no layers yet.
pub fn ref_to(index: IndexId, project: &Project, snapshot: &Snapshot) -> Ref {
    let commit_time = match (&project.repository, &snapshot.commit) {
        (Some(repository), Some(commit)) => repository.date(commit),
        _ => None,
    };
    Ref { commit: snapshot.commit.clone(), commit_time, dirty: snapshot.dirty, ..Ref::to(index) }
}
