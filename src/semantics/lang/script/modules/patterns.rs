//! Matches specifiers and paths against the patterns of configs and manifests.
//!
//! Invariant: a match takes at most the product of the two lengths, whatever the pattern is.

use std::iter;

use serde_json::Value;

use crate::base::paths;

/// The entry that a specifier selects in a map such as `{ "@/*": ["src/*"] }`.
pub struct Matched<'m, 's> {
    pub pattern: &'m str,
    /// What the `*` stands for. It is empty if the pattern has none.
    pub starred: &'s str,
    pub targets: &'m Value,
}

/// A pattern without a `*` wins, then the one with the most before its `*`, and then the longest.
pub fn best_match<'m, 's>(map: &'m Value, specifier: &'s str) -> Option<Matched<'m, 's>> {
    let map = map.as_object()?;
    if let Some((pattern, targets)) = map.get_key_value(specifier) {
        return Some(Matched { pattern, starred: "", targets });
    }
    let matching = map.iter().filter_map(|(pattern, targets)| {
        Some(Matched { pattern, starred: starred_part(pattern, specifier)?, targets })
    });
    matching.max_by_key(|matched| (matched.pattern.find('*'), matched.pattern.len()))
}

/// What the one `*` of `pattern` stands for in `text`.
pub fn starred_part<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    let (prefix, suffix) = pattern.split_once('*')?;
    text.strip_prefix(prefix)?.strip_suffix(suffix)
}

/// Whether a glob with `*`, `?` and `**` matches all of a path.
pub fn matches_glob(glob: &str, path: &str) -> bool {
    let glob: Vec<&str> = glob.split('/').collect();
    let path: Vec<&str> = path.split('/').collect();
    matches_with_stars(&glob, &path, &"**", |pattern, name| {
        matches_with_stars(pattern.as_bytes(), name.as_bytes(), &b'*', |wanted, byte| wanted == byte || *wanted == b'?')
    })
}

/// Matches a sequence, where `star` stands for any number of items. Only the latest star is ever given more.
fn matches_with_stars<T: PartialEq>(pattern: &[T], items: &[T], star: &T, fits: impl Fn(&T, &T) -> bool) -> bool {
    let mut in_pattern = 0;
    let mut in_items = 0;
    let mut after_star = None;
    let mut end_of_starred = 0;
    while in_items < items.len() {
        match pattern.get(in_pattern) {
            Some(part) if part == star => {
                in_pattern += 1;
                after_star = Some(in_pattern);
                end_of_starred = in_items;
            }
            Some(part) if fits(part, &items[in_items]) => {
                in_pattern += 1;
                in_items += 1;
            }
            _ => {
                let Some(restart) = after_star else { return false };
                end_of_starred += 1;
                in_pattern = restart;
                in_items = end_of_starred;
            }
        }
    }
    pattern[in_pattern..].iter().all(|part| part == star)
}

/// A name such as `.prisma/client` starts with a dot, and is still not relative.
pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

/// The rest of `path`, if it is `folder` or lies in it.
pub fn inside<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// A folder, and then those around it up to the root.
pub fn folder_and_above(folder: &str) -> impl Iterator<Item = &str> {
    iter::successors(Some(folder), |inner| if inner.is_empty() { None } else { Some(paths::parent(inner)) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_star_stays_in_a_folder_and_two_cross_any_number() {
        assert!(matches_glob("packages/*", "packages/a") && !matches_glob("packages/*", "packages/a/b"));
        assert!(matches_glob("src/**/*.ts", "src/a.ts") && matches_glob("src/**/*.ts", "src/a/b/c.ts"));
        assert!(matches_glob("**/test/**", "a/test") && !matches_glob("**/test/**", "a/tests/b"));
    }
}
