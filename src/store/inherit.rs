//! Keeps the layers that cost time or money when a ref is replaced.
//!
//! Invariant: the rows of those layers say what they were made from. So such a layer can lie over any index, and
//! readers tell which of its rows hold.

use rayon::prelude::*;

use super::manifest::{Manifest, SUMMARIES_LAYER, VECTORS_LAYER};
use super::{Ref, Store, Writer};

pub const COSTLY_LAYERS: [&str; 2] = [SUMMARIES_LAYER, VECTORS_LAYER];

impl Store {
    /// The refs that `at` may take layers from: `cache`, the latest build, and the earlier build of the same commit.
    /// Those of the very same index come first.
    pub fn forerunners(&self, at: &Ref, cache: Option<Ref>) -> Vec<Ref> {
        let mut forerunners = Vec::from_iter(cache);
        if let Ok(Some(latest)) = self.latest() {
            forerunners.push(latest);
        }
        if let Some(commit) = &at.commit
            && let Ok(Some(of_commit)) = self.commit_ref(commit)
        {
            forerunners.push(of_commit);
        }
        forerunners.sort_by_key(|forerunner| forerunner.index != at.index);
        forerunners
    }

    /// The manifest of the layer `name` of `at`, if it has one that can be read.
    pub fn layer_of(&self, at: &Ref, name: &str) -> Option<Manifest> {
        self.manifest(at.layers.get(name)?).ok()
    }
}

impl Writer<'_> {
    /// Unless `at` has the layer `name`, gives it the first one among `forerunners`, less any damaged shard.
    pub fn inherit(&self, at: &mut Ref, forerunners: &[Ref], name: &str) {
        if at.layers.contains_key(name) {
            return;
        }
        let Some(mut layer) = forerunners.iter().find_map(|other| self.store.layer_of(other, name)) else { return };
        for (table, shards) in &mut layer.tables {
            let listed = std::mem::take(shards);
            *shards = listed.into_par_iter().filter(|shard| self.store.is_intact(table, shard)).collect();
        }
        layer.base = Some(at.index.clone());
        at.layers.insert(name.into(), self.put_manifest(&layer).id);
    }
}
