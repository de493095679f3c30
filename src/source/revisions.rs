//! Looks up revisions and merge bases, and tells someone whose clone lacks them what to do.
//!
//! Invariant: what a person typed reaches git only after `--end-of-options`, so it is never taken for an option.

use super::Repository;
use crate::base::error::{Error, Result};
use crate::base::text;

const UNSHALLOW: &str = "`git fetch --unshallow` (with actions/checkout, set `fetch-depth: 0`)";

impl Repository {
    /// The id of the commit that `revision` names, if it names one.
    pub fn find_commit(&self, revision: &str) -> Result<Option<String>> {
        let peeled = format!("{revision}^{{commit}}");
        let found = self.answer(&["rev-parse", "--verify", "--quiet", "--end-of-options", &peeled])?;
        // `^main` verifies too, and prints as `^ID`.
        Ok(found.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())))
    }

    /// Like [`Self::find_commit`], but an unknown revision is an error with a hint.
    pub fn commit(&self, revision: &str) -> Result<String> {
        if let Some(commit) = self.find_commit(revision)? {
            return Ok(commit);
        }
        let ref_names = self.text(&["for-each-ref", "--format=%(refname:short)"])?;
        if ref_names.is_empty() && self.find_commit("HEAD")?.is_none() {
            return Err(self.has_no_commits(revision));
        }
        Err(Error::usage(format!("unknown revision `{revision}`")).hint(self.hint_for_unknown(revision, &ref_names)))
    }

    fn has_no_commits(&self, revision: &str) -> Error {
        let hint = if self.has_work_tree {
            "run `git commit` first, or `sdl build` alone to index the work tree"
        } else {
            "`git push` a commit to it first"
        };
        Error::usage(format!("cannot look up `{revision}`: the repository has no commits yet")).hint(hint)
    }

    /// `ref_names` has the name of one branch or tag on each line.
    fn hint_for_unknown(&self, revision: &str, ref_names: &str) -> String {
        if self.root.join(revision).is_dir() {
            format!("to work in that folder, put `-C {revision}` before the command")
        } else if revision.contains("..") {
            format!("this takes one revision; to compare two, run `sdl delta {revision}`")
        } else if let Some(name) = similar_ref(revision, ref_names) {
            format!("did you mean `{name}`? `git branch --all` lists the branches")
        } else if !self.shallow {
            "`git branch --all` and `git tag` list the names; `git fetch` gets new ones".into()
        } else if revision.contains(['~', '^']) {
            format!("this clone is shallow; run {UNSHALLOW}")
        } else {
            format!(
                "this clone is shallow; get a branch with `git fetch origin NAME:NAME`, \
                 or older commits with {UNSHALLOW}"
            )
        }
    }

    /// The committer's date, in seconds since 1970.
    pub fn date(&self, commit: &str) -> Option<u64> {
        if let Some(date) = self.database().and_then(|database| database.date(commit)) {
            return Some(date);
        }
        let date_and_id = self.text(&["rev-list", "--timestamp", "--max-count=1", commit, "--"]).ok()?;
        date_and_id.split(' ').next()?.parse().ok()
    }

    /// `commit` and its ancestors, the newest first and each before its parents.
    #[cfg(feature = "remote")]
    pub fn ancestors(&self, commit: &str, limit: usize) -> Vec<String> {
        let listed = self.text(&["rev-list", &format!("--max-count={limit}"), commit, "--"]);
        listed.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Gives the merge base of two revisions, and the commit of `head`.
    pub fn merge_base(&self, base: &str, head: &str) -> Result<(String, String)> {
        let (base_commit, head_commit) = rayon::join(|| self.commit(base), || self.commit(head));
        let base_commit = base_commit?;
        let head_commit = head_commit?;
        match self.answer(&["merge-base", &base_commit, &head_commit])? {
            Some(merge_base) => Ok((merge_base, head_commit)),
            None => Err(self.has_no_merge_base(base, head)),
        }
    }

    fn has_no_merge_base(&self, base: &str, head: &str) -> Error {
        let exactly = format!("compare the two commits exactly with `sdl delta {base} {head}`");
        if self.shallow {
            Error::usage(format!("`{base}` and `{head}` have no merge base in this shallow clone"))
                .hint(format!("run {UNSHALLOW}, or {exactly}"))
        } else {
            Error::usage(format!("`{base}` and `{head}` have no merge base: they share no history")).hint(exactly)
        }
    }
}

/// The ref that was probably meant: `origin/topic` for `topic`, `master` for `main`, or one that is spelled alike.
fn similar_ref<'r>(revision: &str, ref_names: &'r str) -> Option<&'r str> {
    let is_on_remote = |name: &&str| name.split_once('/').is_some_and(|(_, branch)| branch == revision);
    if let Some(name) = ref_names.lines().find(is_on_remote) {
        return Some(name);
    }
    if is_trunk(revision)
        && let Some(name) = ref_names.lines().find(|name| is_trunk(name))
    {
        return Some(name);
    }
    text::nearest(revision, ref_names.lines())
}

fn is_trunk(branch: &str) -> bool {
    matches!(branch, "main" | "master")
}
