//! Reads and writes single files at a remote, and words its failures.
//!
//! Invariant: the message of a failed request holds no password or query of the URL. The library's error may, so it is
//! not kept as the cause.

use std::error::Error as _;

use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::Error::{NotFound, PermissionDenied, Unauthenticated};
use object_store::ObjectStoreExt;

use super::Remote;
use crate::base::error::{Cause, Error, Result};
use crate::base::text;
use crate::store::check_size;

/// A server can answer with a whole page of text.
const MAX_CAUSE_CHARS: usize = 600;

impl Remote {
    /// The size of a file, or `None` if there is no such file.
    pub(super) async fn size(&self, name: &str) -> Result<Option<u64>> {
        match self.objects.head(&name.into()).await {
            Ok(object) => Ok(Some(object.size)),
            Err(NotFound { .. }) => Ok(None),
            Err(cause) => Err(self.failed("look for", name, &cause)),
        }
    }

    pub(super) async fn put(&self, name: &str, bytes: Bytes) -> Result<()> {
        self.objects.put(&name.into(), bytes.into()).await.map_err(|cause| self.failed("write", name, &cause))?;
        Ok(())
    }

    /// The bytes of a file, or `None` if there is no such file. It stops at `limit`, whatever size the server claims.
    pub(super) async fn get(&self, name: &str, limit: u64) -> Result<Option<Bytes>> {
        let object = match self.objects.get(&name.into()).await {
            Ok(object) => object,
            Err(NotFound { .. }) => return Ok(None),
            Err(cause) => return Err(self.failed("read", name, &cause)),
        };
        let claimed_size = object.meta.size;
        let mut parts = object.into_stream();
        let mut bytes = Vec::new();
        while let Some(part) = parts.try_next().await.map_err(|cause| self.failed("read", name, &cause))? {
            bytes.extend_from_slice(&part);
            check_size(claimed_size.max(bytes.len() as u64), limit).map_err(|cause| self.damaged(name, cause))?;
        }
        Ok(Some(bytes.into()))
    }

    /// Like [`Self::get`], for a file that a ref or a manifest says is there.
    pub(super) async fn get_required(&self, name: &str, limit: u64) -> Result<Bytes> {
        self.get(name, limit).await?.ok_or_else(|| self.damaged(name, "it is missing"))
    }

    /// The error for a failed request. `action` is the verb of "cannot … NAME".
    pub(super) fn failed(&self, action: &str, name: &str, cause: &object_store::Error) -> Error {
        let hint = match cause {
            PermissionDenied { .. } | Unauthenticated { .. } => {
                "check the credentials (AWS_*, GOOGLE_* or AZURE_* in the environment), and that they may list and read"
            }
            NotFound { .. } => "check that the bucket exists",
            _ => "check the URL, the network and the credentials, then try again; nothing is moved twice",
        };
        let mut description = with_root_cause(cause);
        for secret in &self.secrets {
            description = description.replace(secret, "…");
        }
        let description = text::clip(text::collapse(&description), MAX_CAUSE_CHARS);
        Error::network(format!("cannot {action} {name} at {}: {}", self.shown, text::printable(&description)))
            .hint(hint)
    }

    /// The error for a file that is missing, or is not what its name says.
    pub(super) fn damaged(&self, name: &str, cause: impl Into<Cause>) -> Error {
        let cause = cause.into();
        Error::damaged_store(format!("cannot use {name} from {}: {cause}", self.shown))
            .hint("from a store that has this index, send it again with `sdl push --force`")
            .caused_by(cause)
    }
}

/// The text of an error, followed by that of its innermost cause, such as "Connection refused", if it leaves that out.
fn with_root_cause(error: &object_store::Error) -> String {
    let description = error.to_string();
    let Some(mut root) = error.source() else { return description };
    while let Some(deeper) = root.source() {
        root = deeper;
    }
    let root = root.to_string();
    if description.contains(&root) { description } else { format!("{description}: {root}") }
}
