//! Says how the types of C and C++ fit each other, for the rules on breaking changes.
//!
//! Invariant: a name that is not known may be a `typedef` of anything, so it fits everything.

use crate::semantics::lang::compat::header;
use crate::semantics::lang::compat::type_system::TypeSystem;

const NUMBERS: &str =
    "bool | char | short | int | long | float | double | size_t | int32_t | int64_t | uint8_t | uint32_t";

pub static TYPES: TypeSystem = TypeSystem {
    unchecked: &["auto"],
    no_result: &["void"],
    library: &[
        (NUMBERS, ""),
        ("void | string | string_view | vector<T> | map<K, V> | optional<T> | ConstPointer<T>", ""),
        ("Pointer<T>", "ConstPointer<T>"),
        ("Reference<T>", "T"),
    ],
    conversions: &[
        (NUMBERS, NUMBERS),
        ("Pointer<T>", "Pointer<void> | string | string_view"),
        ("ConstPointer<T>", "ConstPointer<void> | string | string_view"),
        ("string", "string_view"),
    ],
    covariant: &["Pointer", "ConstPointer"],
    doubt_breaks: false,
    ..TypeSystem::EXACT
};

const IGNORED_WORDS: [&str; 9] =
    ["class", "enum", "restrict", "signed", "struct", "typename", "union", "unsigned", "volatile"];

/// More levels of pointers than this are not told apart.
const MAX_POINTERS: usize = 8;

/// A type in the form that other languages have: `ConstPointer<char>` for `const char *`. A reference to a constant
/// takes and gives what a value does, and is spelled like one.
pub fn respelled(written: &str) -> String {
    let mut parts = header::parts(written);
    parts.retain(|part| !IGNORED_WORDS.contains(part));
    let is_mark = |part: &&str| ["*", "&", "&&"].contains(part) || part.starts_with('[');
    let (name, marks) = parts.split_at(parts.iter().position(is_mark).unwrap_or(parts.len()));
    let mut is_constant = name.contains(&"const");
    let name: Vec<&str> = name.iter().copied().filter(|word| *word != "const").collect();
    let mut text = match name.as_slice() {
        [] => "int".to_owned(),
        ["long", "double"] => "double".to_owned(),
        [width @ ("long" | "short"), ..] => (*width).to_owned(),
        _ => header::join(&name),
    };
    for &mark in marks.iter().take(MAX_POINTERS) {
        match mark {
            "const" | "&&" => {}
            "&" if is_constant => {}
            "&" => text = format!("Reference<{text}>"),
            _ if is_constant => text = format!("ConstPointer<{text}>"),
            _ => text = format!("Pointer<{text}>"),
        }
        is_constant = mark == "const";
    }
    text
}
