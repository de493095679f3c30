//! Finds the files that moved, and the folders that moved with them.
//!
//! Files of equal content, or of equal name, suggest where a folder went. Each suggestion that several files agree on
//! then pairs all the files that it can, edited or not.
//!
//! Invariant: a file is in at most one pair.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::ids::FilePath;
use crate::base::paths;
use crate::store::tables::FileRow;

/// Fewer files than this do not make a moved folder.
const MIN_FILES: usize = 2;

/// Files that went from one folder to another, and kept their paths inside it.
#[derive(Serialize, JsonSchema)]
pub struct MovedFolder {
    /// Without a final slash. It is empty for the root.
    pub from: String,
    pub to: String,
    pub files: usize,
    /// How many of the files have other content too.
    pub edited: usize,
}

pub struct MovedFile {
    pub from: FilePath,
    /// Its position among the moved folders, unless it moved alone.
    pub folder: Option<usize>,
}

#[derive(Default)]
pub struct Moves {
    /// By their paths at head.
    pub files: BTreeMap<FilePath, MovedFile>,
    pub folders: Vec<MovedFolder>,
}

/// The folder that some files left, and the one that they came to.
type Route<'f> = (&'f str, &'f str);

pub fn find(removed: &[FileRow], added: &[FileRow]) -> Moves {
    let same_content = in_step(removed, added, |file| if file.size > 0 { &file.blob } else { "" });
    let same_name = in_step(removed, added, |file| paths::file_name(&file.path));
    let mut votes = BTreeMap::<Route, BTreeSet<&str>>::new();
    for (old, new) in same_content.iter().chain(&same_name) {
        if let Some(route) = route_between(&old.path, &new.path) {
            votes.entry(route).or_default().insert(&old.path);
        }
    }
    let mut routes: Vec<(Route, usize)> = votes.into_iter().map(|(route, files)| (route, files.len())).collect();
    routes.retain(|(_, files)| *files >= MIN_FILES);
    routes.sort_by_key(|(_, files)| Reverse(*files));

    let mut moves = Moves::default();
    let mut unpaired: BTreeMap<&str, &FileRow> = removed.iter().map(|file| (file.path.as_str(), file)).collect();
    let arrivals: BTreeMap<&str, &FileRow> = added.iter().map(|file| (file.path.as_str(), file)).collect();
    for (route, _) in routes {
        moves.follow(route, &mut unpaired, &arrivals);
    }
    for (old, new) in same_content {
        if !moves.files.contains_key(&new.path) && unpaired.remove(old.path.as_str()).is_some() {
            moves.files.insert(new.path.clone(), MovedFile { from: old.path.clone(), folder: None });
        }
    }
    moves
}

impl Moves {
    /// Pairs each file under the route's start with the one that has the same path under its end.
    fn follow(
        &mut self,
        (from, to): Route,
        unpaired: &mut BTreeMap<&str, &FileRow>,
        arrivals: &BTreeMap<&str, &FileRow>,
    ) {
        let (old_prefix, new_prefix) = (with_slash(from), with_slash(to));
        let mut pairs = Vec::new();
        for (path, &old) in unpaired.range::<str, _>((Bound::Included(old_prefix.as_str()), Bound::Unbounded)) {
            let Some(inside) = path.strip_prefix(&old_prefix) else { break };
            if let Some(&new) = arrivals.get(format!("{new_prefix}{inside}").as_str())
                && !self.files.contains_key(&new.path)
            {
                pairs.push((old, new));
            }
        }
        if pairs.len() < MIN_FILES {
            return;
        }
        // The route is as short as it can be, and the files may all lie in one folder further down.
        let (first, last) = (&pairs[0], &pairs[pairs.len() - 1]);
        let holds_all = |folder: &&str| last.0.path.starts_with(&with_slash(folder));
        let from = paths::folders_above(&first.0.path).find(holds_all).unwrap_or(from);
        let inside = first.0.path.len() - with_slash(from).len();
        let to = first.1.path[..first.1.path.len() - inside].trim_end_matches('/');
        let mut folder = MovedFolder { from: from.to_owned(), to: to.to_owned(), files: pairs.len(), edited: 0 };
        for (old, new) in pairs {
            unpaired.remove(old.path.as_str());
            folder.edited += usize::from(old.blob != new.blob);
            self.files.insert(new.path.clone(), MovedFile { from: old.path.clone(), folder: Some(self.folders.len()) });
        }
        self.folders.push(folder);
    }
}

/// Pairs the files that have the same key, in the order of their paths, where both sides have equally many. An empty
/// key pairs nothing.
fn in_step<'f>(
    removed: &'f [FileRow],
    added: &'f [FileRow],
    key: fn(&FileRow) -> &str,
) -> Vec<(&'f FileRow, &'f FileRow)> {
    let mut groups = BTreeMap::<&str, [Vec<&FileRow>; 2]>::new();
    for (side, files) in [removed, added].into_iter().enumerate() {
        for file in files {
            groups.entry(key(file)).or_default()[side].push(file);
        }
    }
    groups.retain(|key, [old, new]| !key.is_empty() && old.len() == new.len());
    groups.into_values().flat_map(|[old, new]| old.into_iter().zip(new)).collect()
}

/// Gives `(a, b/c)` for `a/x/f.py` and `b/c/x/f.py`. There is no route between files of different names.
fn route_between<'f>(mut old: &'f str, mut new: &'f str) -> Option<Route<'f>> {
    if paths::file_name(old) != paths::file_name(new) {
        return None;
    }
    while !old.is_empty() && paths::file_name(old) == paths::file_name(new) {
        (old, new) = (paths::parent(old), paths::parent(new));
    }
    Some((old, new))
}

fn with_slash(folder: &str) -> String {
    if folder.is_empty() { String::new() } else { format!("{folder}/") }
}
