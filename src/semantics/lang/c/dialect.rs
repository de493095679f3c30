//! Tells a C++ header from a C one, since both are named `.h`.
//!
//! Invariant: a header that is written for both languages counts as C.

use super::tokens::{Token, scan};

/// A header that has none of these is taken for C without a scan.
const CPP_WORDS: [&str; 5] = ["template", "public", "class", "namespace", "std::"];

/// Whether a `.h` file uses what only C++ has, and does not wrap itself in `extern "C"` for C++'s sake.
pub fn is_cpp(source: &str) -> bool {
    let is_for_both = source.contains("__cplusplus") && source.contains("extern \"C\"");
    if is_for_both || !CPP_WORDS.iter().any(|word| source.contains(word)) {
        return false;
    }
    scan(source).tokens.windows(3).any(is_only_cpp)
}

/// Whether three tokens in a row are a construct that C lacks.
fn is_only_cpp(tokens: &[Token]) -> bool {
    match [tokens[0].text, tokens[1].text, tokens[2].text] {
        ["template", "<", _]
        | ["public" | "private" | "protected", ":", _]
        | ["std", "::", _]
        | ["namespace", "{", _] => true,
        ["namespace" | "class", _, "{" | "::"] => tokens[1].is_name(),
        _ => false,
    }
}
