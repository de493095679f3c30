//! Reads the little that the surface needs from the text of a declaration, in the forms that languages share.
//!
//! Invariant: where the text leaves doubt, the answer is the one that raises no alarm.

use rustc_hash::FxHashSet;

use crate::base::kinds::Kind;
use crate::semantics::lang::compat::Declared;

/// What marks a type or a value as that of a function, or as one that could be anything.
const FUNCTION_MARKS: [&str; 9] = ["=>", "->", "lambda", "func", "Func", "Callable", "partial", ".bind(", "any"];

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

/// Whether the text has `name` as a whole word.
pub fn mentions(text: &str, name: &str) -> bool {
    let stands_alone =
        |start: usize| !text[..start].ends_with(is_in_name) && !text[start + name.len()..].starts_with(is_in_name);
    !name.is_empty() && text.match_indices(name).any(|(start, _)| stands_alone(start))
}

/// What stands after the `=` of a variable or a type alias.
fn value_of(symbol: &Declared) -> Option<&str> {
    if !symbol.kind.is_variable() && symbol.kind != Kind::Type {
        return None;
    }
    let (_, value) = symbol.signature.rsplit_once(" = ")?;
    Some(value.trim_end_matches(';'))
}

/// The last name of what a declaration only gives another name to: `collapse` for `squeeze = text.collapse`.
pub fn aliased_name(symbol: &Declared) -> Option<&str> {
    let value = value_of(symbol)?;
    // A generic alias passes its parameters on.
    let path = if symbol.generics.is_empty() { value } else { value.split(['<', '[']).next()? };
    if !path.chars().all(|letter| is_in_name(letter) || matches!(letter, '.' | ':')) {
        return None;
    }
    path.rsplit(['.', ':']).next()
}

/// Whether a variable's declaration shows that it holds no function or class.
pub fn is_plain_data(variable: &Declared) -> bool {
    let is_literal = |value: &str| {
        value.starts_with(|first: char| first.is_ascii_digit() || "\"'`[{-".contains(first))
            || matches!(value, "true" | "false" | "True" | "False")
    };
    let is_primitive = |name: &str| name.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit());
    let says_so = value_of(variable).is_some_and(is_literal) || variable.returns.as_deref().is_some_and(is_primitive);
    says_so && !looks_like_function(variable)
}

pub fn looks_like_function(variable: &Declared) -> bool {
    let after_name = variable.signature.split_once(&variable.name).map_or("", |(_, rest)| rest);
    FUNCTION_MARKS.iter().any(|mark| after_name.contains(mark))
}

/// Whether a method is read as a field is.
pub fn is_property(method: &Declared) -> bool {
    let marks_property = |decorator: &String| {
        decorator.ends_with("property") || decorator.ends_with(".setter") || decorator.ends_with(".deleter")
    };
    let before_name = method.signature.split_once(&format!(" {}(", method.name)).map_or("", |(start, _)| start);
    let is_accessor = matches!(before_name.rsplit(' ').next(), Some("get" | "set"));
    method.kind == Kind::Method && (is_accessor || method.decorators.iter().any(marks_property))
}

/// The lines, from 1, on which the code starts that follows a comment with this tag.
pub fn lines_tagged(source: &str, tag: &str) -> FxHashSet<u32> {
    let mut lines = FxHashSet::default();
    if !source.contains(tag) {
        return lines;
    }
    let mut is_tagged = false;
    for (number, line) in (1..).zip(source.lines().map(str::trim)) {
        let is_comment = ["/*", "*", "//", "# "].iter().any(|start| line.starts_with(start)) || line == "#";
        is_tagged |= is_comment && mentions(line, tag);
        let has_code = !is_comment || line.split_once("*/").is_some_and(|(_, rest)| !rest.is_empty());
        if is_tagged && has_code {
            lines.insert(number);
            is_tagged = false;
        }
    }
    lines
}
