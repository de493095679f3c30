//! Changes the letter case of names, and compares texts whatever their case.

/// Gives `Total` for `total`.
pub fn upper_first(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Gives `total` for `Total`.
pub fn lower_first(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// Gives `CartRow` for `cart-row`, if `-` is among the separators.
pub fn pascal_case(name: &str, separators: &[char]) -> String {
    name.split(separators).map(upper_first).collect()
}

/// Gives `cartRow` for `cart-row`, if `-` is the separator.
pub fn camel_case(name: &str, separator: char) -> String {
    let (first, others) = name.split_once(separator).unwrap_or((name, ""));
    first.to_owned() + &pascal_case(others, &[separator])
}

pub fn starts_with_in_any_case(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
}

pub fn ends_with_in_any_case(text: &str, ending: &str) -> bool {
    let start = text.len().saturating_sub(ending.len());
    text.get(start..).is_some_and(|found| found.eq_ignore_ascii_case(ending))
}

#[test]
fn names_change_their_case() {
    assert_eq!(camel_case("unit--price-", '-'), "unitPrice");
    assert_eq!(pascal_case("cart-row_élan", &['-', '_']), "CartRowÉlan");
    assert_eq!(lower_first("URL"), "uRL");
    assert_eq!(upper_first(""), "");
}

#[test]
fn a_comparison_may_fall_inside_a_letter() {
    assert!(ends_with_in_any_case("baseURL", "url"));
    assert!(!ends_with_in_any_case("éa", "ba"));
    assert!(!starts_with_in_any_case("aé", "ab"));
}
