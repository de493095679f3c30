//! Reads the path of a route as patterns of segments, and says whether the path of a request fits one.

use super::spelling::Spelling;

/// No route has more patterns than this, however many of its parts are optional.
const MAX_PATTERNS: usize = 16;

/// How frameworks spell a parameter that takes the rest of a path: `<path:p>`, `{p:path}`, `{p...}`, `{*p}`,
/// `[...p]` and `:p(.*)*`.
const REST_MARKS: [&str; 6] = ["<path:", ":path}", "...}", "{*", "[...", "(.*)"];
/// A segment with any of these is a parameter or a regular expression.
const PARAMETER_MARKS: [char; 7] = ['<', '{', ':', '(', '[', '\\', '*'];

/// What stands between two slashes in the path of a route.
#[derive(Clone, Copy, PartialEq)]
pub enum Segment<'a> {
    Word(&'a str),
    /// A word of a framework that ignores case.
    WordInAnyCase(&'a str),
    /// It matches any one segment.
    Parameter,
    /// It matches any number of segments.
    Rest,
}

impl<'a> Segment<'a> {
    fn parse(text: &'a str) -> Self {
        // gRPC's `{name=carts/*}` spans several segments, which are those after the `=`.
        if let Some((_, first)) = text.strip_prefix('{').and_then(|inside| inside.split_once('='))
            && !text.contains(['}', ':'])
        {
            Self::Word(first)
        } else if text == "*}" {
            Self::Parameter
        } else if text.starts_with('*') || REST_MARKS.iter().any(|mark| text.contains(mark)) {
            Self::Rest
        } else if text.contains(PARAMETER_MARKS) {
            Self::Parameter
        } else {
            Self::Word(text)
        }
    }
}

/// A route has a pattern for each choice among its optional parts.
pub fn patterns_of<'p>(framework: &str, path: &'p str) -> Vec<Vec<Segment<'p>>> {
    if Spelling::of(framework).brackets_optional_parts {
        return patterns_with_brackets(path);
    }
    let whole: Vec<Segment> = segments(path).map(Segment::parse).collect();
    // A segment such as `[[lang]]` or `:id?` can be left out.
    let required = segments(path).filter(|segment| !segment.starts_with("[[") && !segment.ends_with('?'));
    let mut patterns = vec![whole, required.map(Segment::parse).collect()];
    patterns.dedup();
    patterns
}

fn patterns_with_brackets(path: &str) -> Vec<Vec<Segment<'_>>> {
    let mut patterns = vec![Vec::new()];
    let mut without_open_parts = Vec::new();
    for piece in path.split_inclusive(['(', ')']) {
        // A format, as in `(.:format)`, is no segment.
        for segment in segments(piece.trim_end_matches(['(', ')'])).filter(|segment| !segment.starts_with(".:")) {
            for pattern in &mut patterns {
                pattern.push(Segment::parse(segment));
            }
        }
        if piece.ends_with('(') {
            without_open_parts.push(patterns.clone());
        } else if piece.ends_with(')') {
            let mut shorter = without_open_parts.pop().unwrap_or_default();
            shorter.retain(|pattern| !patterns.contains(pattern));
            patterns.extend(shorter);
            patterns.truncate(MAX_PATTERNS);
        }
    }
    patterns
}

pub fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// How many words agree, or `None` if the path does not fit the pattern.
pub fn agreeing_words(pattern: &[Segment], path: &[&str]) -> Option<usize> {
    let takes_the_rest = pattern.last() == Some(&Segment::Rest) && pattern.len() <= path.len();
    if !takes_the_rest && pattern.len() != path.len() {
        return None;
    }
    let mut words = 0;
    for (expected, given) in pattern.iter().zip(path) {
        match expected {
            Segment::Word(word) if word == given => words += 1,
            Segment::WordInAnyCase(word) if word.eq_ignore_ascii_case(given) => words += 1,
            Segment::Word(_) | Segment::WordInAnyCase(_) => return None,
            Segment::Parameter | Segment::Rest => {}
        }
    }
    // A pattern of parameters alone fits too many paths to mean anything.
    if words == 0 && !pattern.is_empty() {
        return None;
    }
    Some(words)
}

pub fn agreeing_words_at_end(pattern: &[Segment], path: &[&str]) -> Option<usize> {
    let base_length = pattern.len().checked_sub(path.len())?;
    agreeing_words(&pattern[base_length..], path)
}
