//! Which artifact a mention means.

use rustc_hash::FxHashMap;

use super::{Mention, ids};
use crate::base::paths;
use crate::store::tables::ItemRow;

pub struct Names<'a> {
    pub(super) artifacts: &'a [ItemRow],
    by_id: FxHashMap<&'a str, usize>,
    /// By the ID without its folder or file.
    namesakes: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(artifacts: &'a [ItemRow]) -> Self {
        let mut names = Self { artifacts, by_id: FxHashMap::default(), namesakes: FxHashMap::default() };
        for (at, artifact) in artifacts.iter().enumerate() {
            names.by_id.insert(&artifact.id, at);
            if let Some((_, bare)) = artifact.id.split_once('/') {
                names.namesakes.entry(bare).or_default().push(at);
            }
        }
        names
    }

    pub(super) fn exact(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    pub(super) fn namesakes(&self, id: &str) -> &[usize] {
        self.namesakes.get(id).map_or(&[], Vec::as_slice)
    }

    /// `path` is the file that holds the mention.
    pub(super) fn resolve(&self, mention: &Mention, path: &str) -> Option<usize> {
        let Some(written) = &mention.within else {
            // `API-sessions-based` names `API-sessions`.
            let shorter = |id: &&'_ str| id.rfind('-').filter(|_| ids::is_named(id));
            let mut id = mention.id.as_str();
            while let (None, Some(end)) = (self.exact(id), shorter(&id)) {
                id = &id[..end];
            }
            return self.exact(id);
        };
        let own = [written, paths::without_extension(paths::file_name(path))];
        let mut places = own.into_iter().chain(paths::folders_above(path).map(paths::file_name));
        let only = || if let [only] = self.namesakes(&mention.id) { Some(*only) } else { self.exact(&mention.id) };
        places.find_map(|place| self.exact(&format!("{place}/{}", mention.id))).or_else(only)
    }
}
