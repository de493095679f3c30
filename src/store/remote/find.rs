//! Finds refs at a remote.
//!
//! Invariant: a whole id is looked up without listing anything, so it works over plain HTTP too.

use std::slice;

use futures_util::{StreamExt, TryStreamExt, stream};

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
            while let Some(found) = refs.try_next().await? {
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
        let Some(id) = self.whole_id(prefix)? else { return Ok(None) };
        if let Some(of_commit) = self.first_indexed(slice::from_ref(&id))? {
            return Ok(Some(of_commit));
        }
        let Ok(index) = id.parse::<IndexId>() else { return Ok(None) };
        let has_manifest = self.runtime.block_on(self.size(&layout::manifest(&index)))?.is_some();
        if !has_manifest {
            return Ok(None);
        }
        // The latest ref also knows the index's commit and layers.
        match self.latest()? {
            Some(latest) if latest.index == index => Ok(Some(latest)),
            _ => Ok(Some(Ref::to(index))),
        }
    }

    /// The one id of a commit or an index that starts with `prefix`. A whole id is taken as it is.
    fn whole_id(&self, prefix: String) -> Result<Option<String>> {
        if is_object_id(&prefix) {
            return Ok(Some(prefix));
        }
        let mut ids = self.ids_in(layout::COMMITS)?;
        ids.extend(self.ids_in(layout::MANIFESTS)?);
        ids.retain(|id| id.starts_with(&prefix));
        if ids.len() > 1 {
            return Err(ambiguous(&prefix));
        }
        Ok(ids.pop())
    }

    fn ids_in(&self, folder: &str) -> Result<Vec<String>> {
        if self.is_http {
            return Ok(Vec::new());
        }
        let listed = self.runtime.block_on(self.objects.list_with_delimiter(Some(&folder.into())));
        let objects = listed.map_err(|cause| self.failed("list", folder, &cause))?.objects;
        let ids = objects.iter().filter_map(|object| layout::id_of(object.location.filename()?));
        Ok(ids.map(str::to_owned).collect())
    }

    pub(super) async fn read_ref(&self, name: String) -> Result<Option<Ref>> {
        let Some(bytes) = self.get(&name, MAX_REF_BYTES).await? else { return Ok(None) };
        let at = Ref::parse(&bytes, &name).map_err(|cause| self.damaged(&name, cause))?;
        Ok(Some(at))
    }
}
