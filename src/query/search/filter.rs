//! Narrows a search to some kinds of symbols, to one language, or to a part of the tree.
//!
//! Invariant: a filter's path is always tried as plain text first, so it takes the file or folder of exactly that
//! name whatever characters the name holds.

use std::cell::RefCell;

use super::wildcards::{Pattern, WILDCARDS};
use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::FileRow;

/// What a search is limited to. An empty field lets everything through.
#[derive(Default)]
pub struct Filter {
    pub kinds: Vec<Kind>,
    pub language: Option<&'static str>,
    /// A folder, a file, or a pattern with wildcards.
    pub path: String,
}

impl Filter {
    pub fn takes(&self, kind: Kind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    /// Whether `path` is a file that the filter names, or lies in a folder that it names.
    pub fn takes_path(&self, path: &str) -> bool {
        let place = self.path.trim_start_matches("./").trim_end_matches('/');
        if matches!(place, "" | ".") {
            return true;
        }
        if let Some(rest) = path.strip_prefix(place)
            && (rest.is_empty() || rest.starts_with('/'))
        {
            return true;
        }
        place.contains(WILDCARDS) && matches_place_pattern(place, path)
    }

    /// Keeps the rows whose file has the filter's path and language. Their kinds are left to [`Filter::takes`].
    pub fn retain<R>(&self, index: &Index, rows: &mut Vec<R>, path_of: impl Fn(&R) -> &str) -> Result<()> {
        rows.retain(|row| self.takes_path(path_of(row)));
        let Some(language) = self.language else { return Ok(()) };

        let mut paths: Vec<&str> = rows.iter().map(&path_of).collect();
        paths.sort_unstable();
        let files = index.rows::<FileRow>(Keys::AnyOf(&paths))?;
        rows.retain(|row| find(&files, path_of(row)).is_some_and(|file| is_written_in(file, language)));
        Ok(())
    }
}

/// TSX has a grammar of its own, but whoever asks for TypeScript means it too.
fn is_written_in(file: &FileRow, language: &str) -> bool {
    let Some(file_language) = file.language.as_deref() else { return false };
    file_language == language || (file_language == "tsx" && language == "typescript")
}

/// A filter's path with wildcards, compiled to match both files and what lies in folders.
struct PlacePattern {
    text: String,
    as_file: Pattern,
    as_folder: Pattern,
}

impl PlacePattern {
    fn new(text: &str) -> Self {
        Self { text: text.to_owned(), as_file: Pattern::new(text), as_folder: Pattern::new(&format!("{text}/*")) }
    }
}

thread_local! {
    /// The pattern that this thread used last. A [`Filter`] is plain data that is asked about one row at a time, so
    /// the compiled form is kept here for the next row.
    static LAST_PATTERN: RefCell<Option<PlacePattern>> = const { RefCell::new(None) };
}

fn matches_place_pattern(place: &str, path: &str) -> bool {
    LAST_PATTERN.with_borrow_mut(|last| {
        let pattern = match last {
            Some(pattern) if pattern.text == place => pattern,
            _ => last.insert(PlacePattern::new(place)),
        };
        pattern.as_file.matches(path) || pattern.as_folder.matches(path)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_that_take_turns_keep_their_own_patterns() {
        let pages = Filter { path: "app/[id]/*.tsx".into(), ..Filter::default() };
        let folders = Filter { path: "./l?b/".into(), ..Filter::default() };
        for _ in 0..2 {
            assert!(pages.takes_path("app/[id]/page.tsx") && !pages.takes_path("lib/a.ts"));
            assert!(folders.takes_path("lib/a.ts") && !folders.takes_path("app/[id]/page.tsx"));
        }
    }
}
