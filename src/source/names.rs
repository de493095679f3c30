//! Turns the bytes of a file's name into text.
//!
//! Invariant: names that differ in a byte that is not UTF-8 stay different, whether they come from git or from a disk.

use std::borrow::Cow;

/// Spells each byte that is not UTF-8 as the replacement character and two hex digits: `caf\u{FFFD}E9.py`.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        for byte in chunk.invalid() {
            text += &format!("{}{byte:02X}", char::REPLACEMENT_CHARACTER);
        }
    }
    text.into()
}

/// Whether [`decode`] may have changed the path, so that no file on disk has it.
pub(super) fn may_be_respelled(path: &str) -> bool {
    path.contains(char::REPLACEMENT_CHARACTER)
}
