//! Finds refs at a remote.

use futures_util::{StreamExt, stream};

use super::{AT_ONCE, Remote};
use crate::base::error::Result;
use crate::base::ids::IndexId;
use crate::store::manifest::is_object_id;
use crate::store::refs::{MAX_REF_BYTES, ambiguous, id_prefix};
use crate::store::{Ref, layout};

impl Remote {
    pub fn latest(&self) -> Result<Option<Ref>> {
        self.runtime.block_on(self.read_ref(layout::LATEST.into()))
    }

    /// The ref of the first of `commits` that has one.
    pub fn first_indexed(&self, commits: &[String]) -> Result<Option<Ref>> {
        let mut refs = stream::iter(commits).map(|commit| self.read_ref(layout::commit_ref(commit))).buffered(AT_ONCE);
        self.runtime.block_on(async {
            while let Some(found) = refs.next().await.transpose()? {
                if found.is_some() {
                    return Ok(found);
                }
            }
            Ok(None)
        })
    }

    /// The index, or indexed commit, whose id starts with `prefix`. Over HTTP, which cannot list, it takes a whole id.
    pub fn find(&self, prefix: &str) -> Result<Option<Ref>> {
        let Some(prefix) = id_prefix(prefix) else { return Ok(None) };
        let ids = match is_object_id(&prefix) {
            true => vec![prefix.clone()],
            false => [self.ids_in(layout::COMMITS)?, self.ids_in(layout::MANIFESTS)?].concat(),
        };
        let mut ids = ids.into_iter().filter(|id| id.starts_with(&prefix));
        let Some(id) = ids.next() else { return Ok(None) };
        if ids.next().is_some() {
            return Err(ambiguous(&prefix));
        }
        if let Some(found) = self.first_indexed(std::slice::from_ref(&id))? {
            return Ok(Some(found));
        }
        let Ok(id) = id.parse::<IndexId>() else { return Ok(None) };
        if self.runtime.block_on(self.size(&layout::manifest(&id)))?.is_none() {
            return Ok(None);
        }
        Ok(Some(self.latest()?.filter(|latest| latest.index == id).unwrap_or_else(|| Ref::to(id))))
    }

    fn ids_in(&self, folder: &str) -> Result<Vec<String>> {
        if self.is_http {
            return Ok(Vec::new());
        }
        let listed = self.runtime.block_on(self.objects.list_with_delimiter(Some(&folder.into())));
        let objects = listed.map_err(|cause| self.failed("list", folder, &cause))?.objects;
        let ids = objects.iter().filter_map(|object| object.location.filename()?.strip_suffix(".json"));
        Ok(ids.filter(|id| is_object_id(id)).map(str::to_owned).collect())
    }

    pub(super) async fn read_ref(&self, name: String) -> Result<Option<Ref>> {
        let bytes = self.get(&name, MAX_REF_BYTES).await?;
        bytes.map(|bytes| Ref::parse(&bytes, &name).map_err(|cause| self.damaged(&name, cause))).transpose()
    }
}
