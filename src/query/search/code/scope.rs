//! Says which files a text search goes through, from the names, folders and globs that it was given.
//!
//! Invariant: a place is always tried as plain text too, so it takes the file or folder of exactly that name whatever
//! characters the name holds.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;

use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::{FileStatus, Reason};
use crate::base::paths;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{FileRow, Row};

const GLOB_MARKS: [char; 4] = ['*', '?', '[', '{'];
/// A file that is skipped for any other reason may well hold text.
const WITHOUT_TEXT: [Reason; 3] = [Reason::Binary, Reason::Symlink, Reason::LfsPointer];

/// The files to search, sorted by path, or `None` for all of them.
#[derive(Default)]
pub struct Scope(Option<Vec<FileRow>>);

/// One argument, such as `src`, `urls.py`, `*.{ts,tsx}` or `*.py,!tests`.
struct Places {
    /// With none, every file is included.
    included: Vec<Place>,
    excluded: Vec<Place>,
}

struct Place {
    plain: String,
    /// Whether it starts at the root. Otherwise it may start in any folder.
    is_rooted: bool,
    globs: GlobSet,
}

impl Scope {
    /// The files that all of `filters` take, and in whose path `path_regex` matches.
    pub fn new(index: &Index, filters: &[&str], path_regex: Option<&Regex>) -> Result<Self> {
        if filters.is_empty() && path_regex.is_none() {
            return Ok(Self::default());
        }
        let filters: Vec<Places> = filters.iter().map(|filter| Places::new(index, filter)).collect::<Result<_>>()?;
        let takes = |path: &str| {
            filters.iter().all(|places| places.takes(path)) && path_regex.is_none_or(|regex| regex.is_match(path))
        };
        let keys = match filters.iter().find_map(Places::prefix) {
            Some(prefix) => Keys::Prefix(prefix),
            None => Keys::Where(&takes),
        };
        let mut files = index.rows::<FileRow>(keys)?;
        files.retain(|file| takes(&file.path));
        Ok(Self(Some(files)))
    }

    pub fn is_whole_tree(&self) -> bool {
        self.0.is_none()
    }

    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_some_and(Vec::is_empty)
    }

    pub(super) fn takes(&self, path: &str) -> bool {
        self.0.as_ref().is_none_or(|files| find(files, path).is_some())
    }

    /// Whether it takes any path from `first` to `last`.
    pub(super) fn reaches(&self, first: &str, last: &str) -> bool {
        let Some(files) = &self.0 else { return true };
        let next = files.partition_point(|file| file.path.as_str() < first);
        files.get(next).is_some_and(|file| file.path.as_str() <= last)
    }

    /// By reason, how many of its files may hold a match that cannot be found, because the index lacks their text.
    pub fn unsearched(&self, index: &Index) -> BTreeMap<String, usize> {
        let Some(files) = &self.0 else {
            let mut counts = index.manifest.totals.skipped.clone();
            counts.retain(|name, _| WITHOUT_TEXT.iter().all(|reason| reason.to_string() != *name));
            return counts;
        };
        let mut counts = BTreeMap::new();
        for reason in files.iter().filter_map(why_unsearched) {
            *counts.entry(reason.to_string()).or_default() += 1;
        }
        counts
    }

    /// The first `count` of the [unsearched](Self::unsearched) files.
    pub fn first_unsearched(&self, index: &Index, count: usize) -> Result<Vec<FilePath>> {
        let paths_in = |files: &[FileRow]| -> Vec<FilePath> {
            files.iter().filter(|file| why_unsearched(file).is_some()).map(|file| file.path.clone()).collect()
        };
        let mut paths = Vec::new();
        if let Some(files) = &self.0 {
            paths = paths_in(files);
        } else {
            for shard in index.manifest.shards(FileRow::TABLE) {
                if paths.len() < count {
                    paths.extend(paths_in(&index.rows_of(vec![shard], Keys::All)?));
                }
            }
        }
        paths.truncate(count);
        Ok(paths)
    }
}

fn why_unsearched(file: &FileRow) -> Option<Reason> {
    let reason = file.reason?;
    if file.status == FileStatus::Skipped && !WITHOUT_TEXT.contains(&reason) { Some(reason) } else { None }
}

impl Places {
    fn new(index: &Index, filter: &str) -> Result<Self> {
        let mut depth = 0;
        let is_separator = |letter: char| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            letter == ',' && depth == 0
        };
        let is_one_file = filter.contains([',', '!']) && index.row::<FileRow>(filter)?.is_some();
        let mut places = Self { included: Vec::new(), excluded: Vec::new() };
        if is_one_file {
            places.included.push(Place::new(index, filter)?);
            return Ok(places);
        }
        for part in filter.split(is_separator).map(str::trim).filter(|part| !part.is_empty()) {
            match part.strip_prefix('!') {
                Some(unwanted) => places.excluded.push(Place::new(index, unwanted)?),
                None => places.included.push(Place::new(index, part)?),
            }
        }
        Ok(places)
    }

    fn takes(&self, path: &str) -> bool {
        let is_included = self.included.is_empty() || self.included.iter().any(|place| place.takes(path));
        is_included && !self.excluded.iter().any(|place| place.takes(path))
    }

    /// How all the paths that it takes start, if that is known.
    fn prefix(&self) -> Option<&str> {
        match &self.included[..] {
            [only] if only.is_rooted => only.plain.split(GLOB_MARKS).next(),
            _ => None,
        }
    }
}

impl Place {
    /// A place that starts with a folder of the root means that folder, and not others of its name.
    fn new(index: &Index, text: &str) -> Result<Self> {
        let text = text.trim_end_matches('/');
        let in_checkout = index.path_in_checkout(text);
        let plain = match (text, &in_checkout) {
            (_, Some(from_root)) => from_root,
            (".", _) => "",
            _ if text.starts_with('/') => end_in_tree(index, text)?,
            _ => text.trim_start_matches("./"),
        };
        let is_rooted = plain != text || starts_with_root_folder(index, plain)?;
        Ok(Self { plain: plain.to_owned(), is_rooted, globs: globs(plain, is_rooted) })
    }

    fn takes(&self, path: &str) -> bool {
        let is_at_start =
            |rest: &str| rest.strip_prefix(&self.plain).is_some_and(|after| after.is_empty() || after.starts_with('/'));
        if self.plain.is_empty() || is_at_start(path) || self.globs.is_match(path) {
            return true;
        }
        let is_extension = self.plain.starts_with('.') && path.ends_with(&self.plain);
        !self.is_rooted && (is_extension || path.match_indices('/').any(|(slash, _)| is_at_start(&path[slash + 1..])))
    }
}

/// The end of an absolute path from elsewhere that is a place in the tree. A path without one stays as it is.
fn end_in_tree<'t>(index: &Index, path: &'t str) -> Result<&'t str> {
    for (slash, _) in path.match_indices('/') {
        let rest = &path[slash + 1..];
        let before_glob = rest.split(GLOB_MARKS).next().unwrap_or_default();
        let place = if before_glob == rest { rest } else { paths::parent(before_glob) };
        if index.row::<FileRow>(place)?.is_some() || is_folder(index, place)? {
            return Ok(rest);
        }
    }
    Ok(path)
}

fn starts_with_root_folder(index: &Index, place: &str) -> Result<bool> {
    is_folder(index, place.split('/').next().unwrap_or_default())
}

/// A large folder is known from the manifest alone, without reading its files.
fn is_folder(index: &Index, path: &str) -> Result<bool> {
    let prefix = format!("{path}/");
    let starts_a_shard = index.manifest.shards(FileRow::TABLE).iter().any(|shard| shard.min.starts_with(&prefix));
    Ok(starts_a_shard || index.has_folder(&prefix)?)
}

/// The globs for the files that `place` names, and for those in the folders that it names. One that is not well
/// formed matches nothing.
fn globs(place: &str, is_rooted: bool) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    if !place.contains(GLOB_MARKS) {
        return GlobSet::empty();
    }
    // Brackets are a class in `*.[ch]`, and a part of the name in `app/[id]/*.tsx`.
    for spelling in [place.to_owned(), place.replace('[', "[[]")] {
        for glob in [spelling.clone(), format!("{spelling}/**")] {
            // From the root, `*` crosses folders, as it does in the other tools.
            if let Ok(from_root) = GlobBuilder::new(&glob).build() {
                set.add(from_root);
            }
            if !is_rooted && let Ok(anywhere) = GlobBuilder::new(&format!("**/{glob}")).literal_separator(true).build()
            {
                set.add(anywhere);
            }
        }
    }
    set.build().unwrap_or_default()
}
