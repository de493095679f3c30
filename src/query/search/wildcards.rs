//! Matches names and paths against patterns with wildcards.
//!
//! Invariant: `*` is any text, `/` included, and `?` is any one character. Every other character stands for itself,
//! since paths such as `app/[id]/page.tsx` are common.

use std::iter::repeat_n;

use globset::{GlobBuilder, GlobMatcher};

pub const WILDCARDS: [char; 2] = ['*', '?'];

/// A longer glob is taken to match nothing. No name or path comes near it, and globset panics on a huge one.
const MAX_GLOB_BYTES: usize = 64 * 1024;
/// The most bytes that one character has in UTF-8.
const CHAR_BYTES: usize = 4;

/// A compiled pattern. Compiling takes far longer than matching, so one pattern serves all the rows of a search.
pub struct Pattern {
    /// It is absent if the pattern is too long.
    matcher: Option<GlobMatcher>,
    /// Whether the pattern has a `?`, for which both it and the texts are [`padded`].
    is_padded: bool,
}

impl Pattern {
    pub fn new(pattern: &str) -> Self {
        let is_padded = pattern.contains('?');
        let mut glob = String::new();
        for letter in pattern.chars() {
            match letter {
                // To globset, `**` would mean any number of folders.
                '*' if glob.ends_with('*') => {}
                '*' => glob.push('*'),
                '?' => glob.extend(repeat_n('?', CHAR_BYTES)),
                _ if is_padded => glob += &globset::escape(&padded(&letter.to_string())),
                _ => glob += &globset::escape(&letter.to_string()),
            }
        }
        Self { matcher: compile(&glob), is_padded }
    }

    /// Whether the pattern matches the whole of `text`.
    pub fn matches(&self, text: &str) -> bool {
        let Some(matcher) = &self.matcher else { return false };
        if self.is_padded { matcher.is_match(padded(text)) } else { matcher.is_match(text) }
    }
}

fn compile(glob: &str) -> Option<GlobMatcher> {
    if glob.len() > MAX_GLOB_BYTES {
        return None;
    }
    let glob = GlobBuilder::new(glob).literal_separator(false).backslash_escape(false).build().ok()?;
    Some(glob.compile_matcher())
}

/// Fills each character up to four bytes with zeros. Globset's `?` is one byte, so `????` is then one character.
fn padded(text: &str) -> String {
    let mut padded = String::with_capacity(text.len() * CHAR_BYTES);
    for letter in text.chars() {
        padded.push(letter);
        padded.extend(repeat_n('\0', CHAR_BYTES - letter.len_utf8()));
    }
    padded
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches_wildcards(pattern: &str, text: &str) -> bool {
        Pattern::new(pattern).matches(text)
    }

    #[test]
    fn wildcards_match_the_whole_name() {
        assert!(matches_wildcards("get*ur?", "get_absolute_url") && matches_wildcards("*ab*ab", "aabxabab"));
        assert!(!matches_wildcards("get*url", "get_urls") && !matches_wildcards("?", ""));
    }

    #[test]
    fn wildcards_cross_folders() {
        assert!(matches_wildcards("src/*.py", "src/web/app.py"));
        assert!(matches_wildcards("src?app.py", "src/app.py"));
    }

    #[test]
    fn a_question_mark_is_one_character_of_any_size() {
        for letter in ["o", "ö", "名", "🦀"] {
            assert!(matches_wildcards("gr?ße", &format!("gr{letter}ße")), "{letter}");
            assert!(matches_wildcards("*?*", letter), "{letter}");
            assert!(!matches_wildcards("??", letter), "{letter}");
            assert!(!matches_wildcards("*?*?*", letter), "{letter}");
        }
        assert!(matches_wildcards("grö*", "größe"));
        assert!(!matches_wildcards("grö?e", "grüße"));
    }

    #[test]
    fn the_other_marks_of_globs_stand_for_themselves() {
        for pattern in ["app/[id]/*.tsx", "app/[id]/pag?.tsx"] {
            assert!(matches_wildcards(pattern, "app/[id]/page.tsx"), "{pattern}");
            assert!(!matches_wildcards(pattern, "app/i/page.tsx"), "{pattern}");
        }
        assert!(matches_wildcards("*.{js,ts}", "a.{js,ts}") && !matches_wildcards("*.{js,ts}", "a.js"));
        assert!(matches_wildcards(r"a\*", r"a\b") && !matches_wildcards(r"a\*", "a*"));
        for unpaired in ["[", "]", "[!", "{", "}", r"\"] {
            assert!(matches_wildcards(&format!("*{unpaired}"), &format!("a{unpaired}")), "{unpaired}");
        }
    }

    #[test]
    fn two_stars_are_the_same_as_one() {
        assert!(matches_wildcards("a/**/b", "a/x/y/b") && matches_wildcards("a**b", "a/b"));
        assert!(!matches_wildcards("a/**/b", "a/b") && !matches_wildcards("**/b", "b"));
    }

    #[test]
    fn a_huge_pattern_matches_nothing() {
        assert!(!matches_wildcards(&"*a".repeat(MAX_GLOB_BYTES / 2), "a"));
        assert!(!matches_wildcards(&"?".repeat(1_000_000), "a"));
    }
}
