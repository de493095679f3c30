//! Names the built-in types of C++'s literals and keywords, so that overloads can be told apart by them.
//!
//! Invariant: each type has one name, however it is spelled. Sizes are those of 64-bit Linux.

/// The name of the built-in type that `written` spells, such as `unsigned int` for `unsigned` or `uint32_t`.
pub fn builtin_type(written: &str) -> Option<&'static str> {
    let name = match written.strip_prefix("std::").unwrap_or(written) {
        "void" => "void",
        "bool" => "bool",
        "char" => "char",
        "wchar_t" => "wchar_t",
        "char16_t" => "char16_t",
        "char32_t" => "char32_t",
        "float" => "float",
        "double" => "double",
        "int8_t" => "signed char",
        "uint8_t" => "unsigned char",
        "short" | "int16_t" => "short",
        "uint16_t" => "unsigned short",
        "int" | "signed" | "int32_t" => "int",
        "unsigned" | "uint32_t" => "unsigned int",
        "long" | "int64_t" | "ssize_t" | "ptrdiff_t" | "intptr_t" => "long",
        "uint64_t" | "size_t" | "uintptr_t" => "unsigned long",
        _ => return None,
    };
    Some(name)
}

/// The name of a type that is written with several keywords, such as `long unsigned int`.
pub fn sized_type(written: &str) -> &'static str {
    let count = |keyword: &str| written.split_whitespace().filter(|word| *word == keyword).count();
    let is_unsigned = count("unsigned") > 0;
    if count("double") > 0 {
        "long double"
    } else if count("char") > 0 {
        if is_unsigned { "unsigned char" } else { "signed char" }
    } else if count("short") > 0 {
        if is_unsigned { "unsigned short" } else { "short" }
    } else {
        integer_type(is_unsigned, count("long"))
    }
}

fn integer_type(is_unsigned: bool, longs: usize) -> &'static str {
    match (is_unsigned, longs) {
        (false, 0) => "int",
        (false, 1) => "long",
        (false, _) => "long long",
        (true, 0) => "unsigned int",
        (true, 1) => "unsigned long",
        (true, _) => "unsigned long long",
    }
}

/// The type of a number. That of `0` has a name of its own, because it is also a null pointer.
pub fn number_type(literal: &str) -> &'static str {
    if literal == "0" {
        return "0";
    }
    let is_hexadecimal = literal.contains(['x', 'X']);
    if literal.contains('.') || (!is_hexadecimal && literal.contains(['e', 'E'])) {
        return if literal.ends_with(['f', 'F']) { "float" } else { "double" };
    }
    integer_type(literal.contains(['u', 'U']), literal.matches(['l', 'L']).count())
}

/// The type of a character, or of those in a string.
pub fn character_type(literal: &str) -> &'static str {
    match literal.as_bytes() {
        [b'L', b'"' | b'\'' | b'R', ..] => "wchar_t",
        [b'u', b'"' | b'\'' | b'R', ..] => "char16_t",
        [b'U', b'"' | b'\'' | b'R', ..] => "char32_t",
        _ => "char",
    }
}
