//! Revisions and merge bases, and what to tell someone whose clone lacks them.

use super::Repository;
use crate::base::error::{Error, Result};
use crate::base::text;

const UNSHALLOW: &str = "`git fetch --unshallow` (with actions/checkout, set `fetch-depth: 0`)";

impl Repository {
    pub fn find_commit(&self, revision: &str) -> Result<Option<String>> {
        let peeled = format!("{revision}^{{commit}}");
        let found = self.answer(&["rev-parse", "--verify", "--quiet", "--end-of-options", &peeled])?;
        // `^main` verifies too, and prints as `^ID`.
        Ok(found.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())))
    }

    pub fn commit(&self, revision: &str) -> Result<String> {
        match self.find_commit(revision)? {
            Some(commit) => Ok(commit),
            None => Err(self.unknown(revision)?),
        }
    }

    fn unknown(&self, revision: &str) -> Result<Error> {
        let refs = self.text(&["for-each-ref", "--format=%(refname:short)"])?;
        if refs.is_empty() && self.find_commit("HEAD")?.is_none() {
            let way_out = match self.has_work_tree {
                true => "run `git commit` first, or `sdl build` alone to index the work tree",
                false => "`git push` a commit to it first",
            };
            let cause = format!("cannot look up `{revision}`: the repository has no commits yet");
            return Ok(Error::new(cause).hint(way_out));
        }
        let on_remote = refs.lines().find(|name| name.split_once('/').is_some_and(|(_, b)| b == revision));
        let usual_trunk = || {
            let is_trunk = |name: &&str| matches!(*name, "main" | "master");
            refs.lines().find(is_trunk).filter(|_| is_trunk(&revision))
        };
        let similar = on_remote.or_else(usual_trunk).or_else(|| text::nearest(revision, refs.lines()));
        let hint = match similar {
            _ if self.root.join(revision).is_dir() => {
                format!("to work in that folder, put `-C {revision}` before the command")
            }
            _ if revision.contains("..") => {
                format!("this takes one revision; to compare two, run `sdl delta {revision}`")
            }
            Some(name) => format!("did you mean `{name}`? `git branch --all` lists the branches"),
            None if self.shallow && revision.contains(['~', '^']) => {
                format!("this clone is shallow; run {UNSHALLOW}")
            }
            None if self.shallow => format!(
                "this clone is shallow; get a branch with `git fetch origin NAME:NAME`, \
                 or older commits with {UNSHALLOW}"
            ),
            None => "`git branch --all` and `git tag` list the names; `git fetch` gets new ones".into(),
        };
        Ok(Error::new(format!("unknown revision `{revision}`")).hint(hint))
    }

    /// The committer's date, in seconds since 1970.
    pub fn date(&self, commit: &str) -> Option<u64> {
        let from_git = || {
            let dated = self.text(&["rev-list", "--timestamp", "--max-count=1", commit, "--"]).ok()?;
            dated.split(' ').next()?.parse().ok()
        };
        self.database().and_then(|database| database.date(commit)).or_else(from_git)
    }

    /// `commit` and its ancestors, the newest first and each before its parents.
    #[cfg(feature = "remote")]
    pub fn ancestors(&self, commit: &str, limit: usize) -> Vec<String> {
        let listed = self.text(&["rev-list", &format!("--max-count={limit}"), commit, "--"]);
        listed.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Gives the merge base, and the commit of `head`.
    pub fn merge_base(&self, base: &str, head: &str) -> Result<(String, String)> {
        let (first, second) = rayon::join(|| self.commit(base), || self.commit(head));
        let (first, second) = (first?, second?);
        self.answer(&["merge-base", &first, &second])?.map(|common| (common, second)).ok_or_else(|| {
            let exactly = format!("compare the two commits exactly with `sdl delta {base} {head}`");
            if self.shallow {
                Error::new(format!("`{base}` and `{head}` have no merge base in this shallow clone"))
                    .hint(format!("run {UNSHALLOW}, or {exactly}"))
            } else {
                Error::new(format!("`{base}` and `{head}` have no merge base: they share no history")).hint(exactly)
            }
        })
    }
}
