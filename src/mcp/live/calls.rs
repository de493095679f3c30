//! What a call to a live server does about the index: it waits for a build, asks for one, or says that it is behind.
//!
//! Invariant: every wait for the work tree has a limit, well under the minute after which clients give a call up.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

use super::{Live, Status};
use crate::base::error::{Error, ErrorKind, Result};
use crate::build::is_draft;
use crate::query::drift::Drift;
use crate::store::index::{Index, NotIndexed};

const WAIT_FOR_FIRST_BUILD: Duration = Duration::from_secs(20);
const WAIT_FOR_LISTING: Duration = Duration::from_millis(500);
const WAIT_FOR_UPDATE: Duration = Duration::from_secs(5);
/// A draft answers a call that has waited this long for the index that is linked in full.
const WAIT_BEFORE_DRAFT: Duration = Duration::from_millis(500);
const PROGRESS_EVERY: Duration = Duration::from_millis(250);
/// A full disk or a missing permission can be mended without any change to the work tree.
const RETRY_FAILURE_AFTER: Duration = Duration::from_secs(2);
const DRAFT_WARNING: &str = "This answer has the latest edits. The files that were not edited are still being linked, so \
    their uses of new or changed declarations may be missing; call again for those.";

impl Live {
    /// Waits until the index covers every edit that was saved before now, or until the limit.
    pub async fn catch_up(&self, context: &RequestContext<RoleServer>) {
        if self.has_unreported_reason_to_build() {
            self.watch.assume_change();
        }
        let changes = self.watch.changes();
        let mut status = self.status.subscribe();
        let is_exact = |status: &Status| status.changes >= changes && !status.awaits_linking();
        if is_exact(&status.borrow()) {
            return;
        }
        self.gauge.note_wanted(changes);
        self.wake();
        let limit = if status.borrow().changes == 0 { WAIT_FOR_FIRST_BUILD } else { WAIT_FOR_UPDATE };
        let started = Instant::now();
        while started.elapsed() < limit {
            if let Some(token) = context.meta.get_progress_token() {
                // The number must rise with each notification, which the files of several stages do not.
                let progress = ProgressNotificationParam::new(token, started.elapsed().as_secs_f64())
                    .with_message(format!("Indexing: {}", self.gauge.describe()));
                _ = context.peer.notify_progress(progress).await;
            }
            let takes_draft = started.elapsed() >= WAIT_BEFORE_DRAFT;
            let built = status.wait_for(|status| is_exact(status) || (takes_draft && status.changes >= changes));
            if tokio::time::timeout(PROGRESS_EVERY, built).await.is_ok() {
                return;
            }
        }
    }

    pub async fn wait_briefly_for_first_build(&self) {
        let mut status = self.status.subscribe();
        _ = tokio::time::timeout(WAIT_FOR_LISTING, status.wait_for(|status| status.changes > 0)).await;
    }

    fn has_unreported_reason_to_build(&self) -> bool {
        let latest = self.store.users_latest();
        let earlier = std::mem::replace(&mut *self.users_latest.lock().expect("no holder panics"), latest.clone());
        let status = self.status.borrow();
        let is_retry_due = status.failure.as_ref().is_some_and(|failure| failure.time.elapsed() > RETRY_FAILURE_AFTER);
        latest != earlier || is_retry_due || self.watch.failure().is_some()
    }

    /// The index of the last build that succeeded. The error says why there is none yet.
    pub fn index(&self) -> Result<Arc<Index>> {
        match self.status.borrow().clone() {
            Status { index: Some(index), .. } => Ok(index),
            Status { failure: Some(failure), .. } => {
                Err(Error { message: format!("the index cannot be built: {}", failure.error.message), ..failure.error })
            }
            _ => Err(Error::usage(format!("the index is still being built: {}", self.gauge.describe()))
                .hint("call again; each call waits a while for the build")),
        }
    }

    /// Builds what a call lacked, if that is why it failed. Gives whether the call should be made again.
    pub fn supply(&self, error: &Error) -> bool {
        if let Some(NotIndexed { commit }) = NotIndexed::behind(error) {
            let builder = &mut *self.builder();
            return self.run_build(|project| builder.build_commit(project, commit, &self.gauge)).is_ok();
        }
        if error.kind == ErrorKind::DamagedStore {
            let mut builder = self.builder();
            builder.distrust_store();
            self.update(&mut builder);
            return true;
        }
        false
    }

    /// What to say with a reply from `index`, unless that is known to be the index of the work tree.
    pub fn warning(&self, index: &Index) -> Option<String> {
        let status = self.status.borrow().clone();
        let is_newest = status.index.is_some_and(|newest| newest.at == index.at);
        if is_newest && status.failure.is_none() && !self.is_behind() {
            if is_draft(index) {
                return Some(DRAFT_WARNING.into());
            }
            let Error { message, hint, .. } = self.watch.failure()?;
            let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
            return Some(format!("Each call looks for edits itself, which is slower, since sdl {message}{hint}."));
        }
        let drift = match self.project().and_then(|project| Drift::find(index, &project)) {
            Ok(Some(drift)) => drift.describe(),
            Ok(None) if is_draft(index) => return Some(DRAFT_WARNING.into()),
            Ok(None) => return None,
            Err(_) => "The work tree may differ from the index".into(),
        };
        Some(match status.failure {
            Some(failure) => format!("{drift}. The index cannot be updated: {}", failure.error),
            None => {
                format!("{drift}. The index is behind, and is being built ({}); call again.", self.gauge.describe())
            }
        })
    }
}
