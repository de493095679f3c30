//! Decides which item a mention means.
//!
//! Invariant: it does not guess between namesakes. Where several folders or files define the same bare ID, a mention
//! must name one of them or lie in one of them.

use rustc_hash::FxHashMap;

use super::facts::Mention;
use super::ids;
use crate::base::paths;
use crate::store::tables::ItemRow;

/// The items by their IDs. An item is known by its position in `items`.
pub struct Names<'a> {
    pub(super) items: &'a [ItemRow],
    by_id: FxHashMap<&'a str, usize>,
    /// The items whose numbering restarts, by the ID without its folder or file.
    by_bare_id: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(items: &'a [ItemRow]) -> Self {
        let mut names = Self { items, by_id: FxHashMap::default(), by_bare_id: FxHashMap::default() };
        for (item, row) in items.iter().enumerate() {
            names.by_id.insert(&row.id, item);
            if let Some((_, bare_id)) = row.id.split_once('/') {
                names.by_bare_id.entry(bare_id).or_default().push(item);
            }
        }
        names
    }

    pub(super) fn exact(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    pub(super) fn ids_of(&self, items: impl IntoIterator<Item = usize>) -> Vec<String> {
        items.into_iter().map(|item| self.items[item].id.clone()).collect()
    }

    /// The items that have this ID after their folder or file, as `001-search/FR-001` has `FR-001`.
    pub(super) fn namesakes(&self, bare_id: &str) -> &[usize] {
        self.by_bare_id.get(bare_id).map_or(&[], Vec::as_slice)
    }

    /// `path` is the file that holds the mention.
    pub(super) fn resolve(&self, mention: &Mention, path: &str) -> Option<usize> {
        match &mention.within {
            Some(written_place) => self.nearest_namesake(&mention.id, written_place, path),
            None => self.longest_defined(&mention.id),
        }
    }

    /// Drops words from the end of a slug until it is defined, so that `API-sessions-based` names `API-sessions`.
    fn longest_defined(&self, mut id: &str) -> Option<usize> {
        loop {
            if let Some(item) = self.exact(id) {
                return Some(item);
            }
            if !ids::has_slug(id) {
                return None;
            }
            id = &id[..id.rfind('-')?];
        }
    }

    /// Looks for a bare ID in the place that is written before it, then in its own file, then in each folder above
    /// that. Failing those, it takes the only item of that name.
    fn nearest_namesake(&self, bare_id: &str, written_place: &str, path: &str) -> Option<usize> {
        let file = paths::without_extension(paths::file_name(path));
        let folders = paths::folders_above(path).map(paths::file_name);
        for place in [written_place, file].into_iter().chain(folders) {
            if let Some(item) = self.exact(&format!("{place}/{bare_id}")) {
                return Some(item);
            }
        }
        match self.namesakes(bare_id) {
            [only] => Some(*only),
            _ => self.exact(bare_id),
        }
    }
}
