//! Finds out which files recent commits changed.
//!
//! Invariant: "recent" is counted back from the commit's own date, never from the clock, and updating an earlier
//! history gives the same result as reading it afresh.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::{Repository, names};
use crate::base::text;

const CHURN_SECONDS: u64 = 30 * 24 * 60 * 60;
const KEPT_COMMITS: usize = 500;
/// A commit of more files is a sweep, which says nothing of which of them belong together.
const MAX_RELATED_FILES: usize = 30;
const SUBJECT_CHARS: usize = 200;

/// What the commits up to some commit changed. Merges are left out.
#[derive(Default)]
pub struct History {
    /// By path, how many commits of the last 30 days changed it.
    pub churn: BTreeMap<String, u32>,
    /// By id, the paths that each of the last commits changed.
    pub commits: BTreeMap<String, Vec<String>>,
    /// By id, the subject of each of those commits.
    pub subjects: BTreeMap<String, String>,
}

/// The history up to another commit, as an earlier build read it.
pub struct EarlierHistory {
    pub commit: String,
    pub history: History,
}

/// The paths that one commit changed.
pub struct Change {
    pub commit: String,
    pub paths: Vec<String>,
}

impl Repository {
    /// The history up to `commit`, or `None` if the clone lacks it. What `earlier` holds is not read again.
    pub fn history(&self, commit: &str, earlier: Option<EarlierHistory>) -> Option<History> {
        if self.shallow || !self.has_trees() {
            return None;
        }
        let recent = self.recent_commits(commit)?;
        let last = self.last_subjects(commit)?;

        let mut history = History::default();
        // These are the commits that the churn already counts.
        let mut counted = BTreeSet::new();
        if let Some(earlier) = earlier
            && let Some(recent_then) = self.recent_commits(&earlier.commit)
        {
            history = earlier.history;
            counted = recent_then;
        }
        history.commits.retain(|id, _| last.contains_key(id));

        let unread = last.keys().filter(|id| !history.commits.contains_key(*id));
        let wanted = recent.symmetric_difference(&counted).chain(unread).collect();
        for Change { commit, paths } in self.changed_paths(wanted)? {
            // A commit adds one when it enters the 30 days, and takes one away when it leaves them.
            let step = i32::from(recent.contains(&commit)) - i32::from(counted.contains(&commit));
            for path in &paths {
                let count = history.churn.entry(path.clone()).or_default();
                *count = count.saturating_add_signed(step);
            }
            if last.contains_key(&commit) {
                let related = if paths.len() > MAX_RELATED_FILES { Vec::new() } else { paths };
                history.commits.insert(commit, related);
            }
        }
        history.churn.retain(|_, count| *count > 0);
        history.subjects = last;
        Some(history)
    }

    /// Whether the clone has the trees of old commits. Without them, git would fetch those of each commit in turn.
    pub(super) fn has_trees(&self) -> bool {
        if !self.has_promised_objects() {
            return true;
        }
        match self.answer(&["config", "--get-regexp", r"^remote\..*\.partialclonefilter$"]) {
            Ok(Some(filters)) => !filters.contains("tree:"),
            _ => true,
        }
    }

    /// Whether this is a partial clone, which marks the packs that it fetched.
    fn has_promised_objects(&self) -> bool {
        let Ok(packs) = fs::read_dir(self.objects_folder.join("pack")) else { return false };
        packs.flatten().any(|file| file.path().extension().is_some_and(|extension| extension == "promisor"))
    }

    /// The commits of the 30 days up to `commit`.
    fn recent_commits(&self, commit: &str) -> Option<BTreeSet<String>> {
        let since = self.date(commit)?.saturating_sub(CHURN_SECONDS);
        let listed = self.text(&["rev-list", "--no-merges", &format!("--max-age={since}"), commit, "--"]).ok()?;
        Some(listed.lines().map(str::to_owned).collect())
    }

    /// By id, the subjects of `commit` and its last ancestors, without merges.
    fn last_subjects(&self, commit: &str) -> Option<BTreeMap<String, String>> {
        let limit = format!("--max-count={KEPT_COMMITS}");
        let format = "--format=%x00%H%x00%s%x00";
        let listed = self.text(&["rev-list", "--no-merges", "--encoding=UTF-8", &limit, format, commit, "--"]).ok()?;
        let fields: Vec<&str> = listed.split('\0').collect();
        let mut subjects = BTreeMap::new();
        // Git prints a line of its own before the two fields.
        for [_, id, subject] in fields.as_chunks().0 {
            subjects.insert(id.to_string(), text::clip(subject.to_string(), SUBJECT_CHARS));
        }
        Some(subjects)
    }

    /// Asks one git process what each of `commits` changed.
    pub fn changed_paths(&self, commits: BTreeSet<&String>) -> Option<Vec<Change>> {
        if commits.is_empty() {
            return Some(Vec::new());
        }
        let request: String = commits.iter().flat_map(|commit| [commit, "\n"]).collect();
        let command = ["diff-tree", "--stdin", "-r", "--root", "--always", "--no-renames", "--name-only", "-z"];
        let listed = self.bytes(&command, request.as_bytes()).ok()?;

        // Git prints each commit's id, in the order asked, and then its paths.
        let mut expected = commits.into_iter().peekable();
        let mut changes: Vec<Change> = Vec::new();
        for record in names::decode(&listed).split_terminator('\0') {
            match expected.next_if(|id| *id == record) {
                Some(id) => changes.push(Change { commit: id.clone(), paths: Vec::new() }),
                None => changes.last_mut()?.paths.push(record.into()),
            }
        }
        Some(changes)
    }
}
