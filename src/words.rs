//! The words of names and prose, as text search stores and asks for them.

use rust_stemmers::{Algorithm, Stemmer};

const COMMON: [&str; 28] = [
    "an", "and", "are", "as", "at", "be", "by", "does", "for", "from", "how", "if", "in", "is", "it", "its", "of",
    "on", "or", "that", "the", "this", "to", "what", "when", "where", "which", "with",
];

/// `parse`, `http` and `url` for `parseHTTP_url`; `http` and `server` for `HTTPServer`.
pub fn split(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (vec![String::new()], ' ');
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        let ends_acronym = previous.is_uppercase() && letters.peek().is_some_and(|next| next.is_lowercase());
        let starts_word =
            !letter.is_alphanumeric() || letter.is_uppercase() && (previous.is_lowercase() || ends_acronym);
        if starts_word && words.last().is_some_and(|word| !word.is_empty()) {
            words.push(String::new());
        }
        let word = words.last_mut().expect("there is one from the start");
        word.extend(letter.to_lowercase().filter(|letter| letter.is_alphanumeric()));
        previous = letter;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// `None` for a word that says nothing about code.
pub fn stem(word: &str) -> Option<String> {
    (word.len() > 1 && !COMMON.contains(&word)).then(|| Stemmer::create(Algorithm::English).stem(word).into_owned())
}

pub fn stems(text: &str) -> Vec<String> {
    split(text).iter().filter_map(|word| stem(word)).collect()
}

#[test]
fn names_and_prose_meet_in_their_stems() {
    assert_eq!(split("parseHTTP_url 2 HTTPServer"), ["parse", "http", "url", "2", "http", "server"]);
    assert_eq!(stems("where the cookies are signed"), stems("cookie_signing"));
}
