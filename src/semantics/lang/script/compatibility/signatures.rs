//! Reads the types that TypeScript writes for a function, a variable or a member.
//!
//! Invariant: a type that is not written is [`Type::Wildcard`], which is in doubt wherever it is compared.

use crate::base::error::Result;
use crate::base::kinds::{Param, ParamKind};
use crate::semantics::lang::compat::type_header::{self, CLIPPED, split_at};
use crate::semantics::lang::compat::type_parser::{self, position_outside_brackets};
use crate::semantics::lang::compat::types::{Property, REST, Type};
use crate::semantics::lang::compat::{Codebase, Declared, signature};

/// The words that can stand before the name of a declaration.
const MODIFIERS: [&str; 19] = [
    "export",
    "default",
    "declare",
    "public",
    "protected",
    "private",
    "static",
    "abstract",
    "override",
    "readonly",
    "accessor",
    "async",
    "get",
    "set",
    "function",
    "const",
    "let",
    "var",
    "*",
];

/// The modifiers of a declaration, and the tokens after its name.
fn parts<'t>(tokens: &'t [&'t str], name: &str) -> (&'t [&'t str], &'t [&'t str]) {
    // A modifier is also a valid name, which a mark then follows.
    let is_modifier =
        |pair: &[&str]| MODIFIERS.contains(&pair[0]) && !["(", "<", ":", "?", "=", "!"].contains(&pair[1]);
    let (modifiers, rest) = tokens.split_at(tokens.windows(2).take_while(|pair| is_modifier(pair)).count());
    // A computed name is in brackets, and a function that is exported by default may have no name.
    let skipped = usize::from(!name.is_empty() && !rest.is_empty());
    let after_name = &rest[skipped..];
    let end_of_name = after_name.iter().position(|token| ["(", "<", ":", "?", "=", "!"].contains(token));
    (modifiers, &after_name[end_of_name.unwrap_or(after_name.len())..])
}

pub fn has_word(declared: &Declared, word: &str) -> bool {
    declared.signature.contains(word)
        && parts(&type_parser::tokens(&declared.signature), &declared.name).0.contains(&word)
}

/// Whether it is a function that is known by its own parameters, and not by the type of a variable that holds it.
pub fn is_called(declared: &Declared) -> bool {
    let tokens = type_parser::tokens(&declared.signature);
    let (modifiers, rest) = parts(&tokens, &declared.name);
    let is_accessor = modifiers.contains(&"get") || modifiers.contains(&"set");
    declared.kind.is_callable() && !is_accessor && !matches!(rest, [":", ..] | ["?" | "!", ":", ..])
}

/// Whether the function is written with `async`, before its name or after the `=`.
pub fn is_async(function: &Declared) -> bool {
    function.api.is_async(&function.signature.replace("async(", "async (").replace("async<", "async <"))
}

/// The declaration's text, from the source if its card is cut short.
fn whole_text(declared: &Declared, codebase: &dyn Codebase) -> Result<String> {
    let is_readable = declared.overloads.is_empty() && declared.decorators.is_empty();
    let whole = if is_readable && declared.signature.contains(CLIPPED) {
        type_header::source_of(declared, codebase)?
    } else {
        None
    };
    Ok(whole.unwrap_or_else(|| declared.signature.clone()))
}

/// The signatures that callers choose from, each as a function of its own.
pub fn overloads(function: &Declared, codebase: &dyn Codebase) -> Result<Vec<Declared>> {
    let mut texts = function.overloads.clone();
    // The signature of an implementation is hidden by its overloads.
    if texts.is_empty() || !function.has_body {
        texts.push(whole_text(function, codebase)?);
    }
    // A signature that cannot be read takes and gives anything.
    let anything = Param { name: String::new(), annotation: None, default: None, kind: ParamKind::Variadic };
    let unread = Declared { params: vec![anything], returns: None, ..function.clone() };
    let fallback = if function.overloads.is_empty() { function } else { &unread };
    Ok(texts.iter().map(|text| with_signature(function, text).unwrap_or_else(|| fallback.clone())).collect())
}

fn with_signature(function: &Declared, text: &str) -> Option<Declared> {
    let tokens = type_parser::tokens(text);
    let (_, rest) = parts(&tokens, &function.name);
    let start = rest.iter().position(|token| matches!(*token, "(" | "<" | "=>"))?;
    let (generics, rest) = bracketed(&rest[start..], "<").unwrap_or((Vec::new(), &rest[start..]));
    let (params, rest) = bracketed(rest, "(")?;
    let is_arrow = parts(&tokens, &function.name).1.first() == Some(&"=") && !tokens.contains(&"function");
    Some(Declared {
        generics: generics.iter().map(|generic| generic.join(" ")).collect(),
        params: params.into_iter().filter(|param| param[0] != "this").map(parameter).collect(),
        returns: rest.strip_prefix(&[":"]).map(|written| result(written, is_arrow).join(" ")),
        ..function.clone()
    })
}

/// The entries of the list that `tokens` start with, and what comes after the list.
fn bracketed<'t>(tokens: &'t [&'t str], opening: &'t str) -> Option<(Vec<&'t [&'t str]>, &'t [&'t str])> {
    let inside = tokens.strip_prefix(&[opening])?;
    let end = position_outside_brackets(inside, &[]);
    Some((type_parser::split(&inside[..end], &[","]), inside.get(end + 1..)?))
}

/// The type that `tokens` start with, up to the body of the function.
fn result<'t>(tokens: &'t [&'t str], is_arrow: bool) -> &'t [&'t str] {
    let mut end = 0;
    while let Some(rest) = tokens.get(end..) {
        end += position_outside_brackets(rest, &["{", "=>", ";"]);
        let before = end.checked_sub(1).map(|position| tokens[position]);
        match tokens.get(end) {
            Some(&"{") if matches!(before, None | Some("|" | "&" | "=>" | "?" | ":" | "extends" | "is" | "keyof")) => {
                end += position_outside_brackets(&tokens[end + 1..], &[]) + 2;
            }
            // The arrow of a function type follows its parameters, and is not the last.
            Some(&"=>") if !is_arrow || (before == Some(")") && tokens[end + 1..].contains(&"=>")) => end += 1,
            _ => break,
        }
    }
    &tokens[..end.min(tokens.len())]
}

fn parameter(tokens: &[&str]) -> Param {
    let (declared, default) = split_at(tokens, &["="]);
    let (pattern, annotation) = split_at(declared, &[":"]);
    let kind = match pattern {
        [".", ..] => ParamKind::Variadic,
        [.., "?"] => ParamKind::Optional,
        _ => ParamKind::Positional,
    };
    let name = match pattern.strip_suffix(&["?"]).unwrap_or(pattern) {
        [.., "}"] => "{…}",
        [.., "]"] => "[…]",
        [.., name] => name,
        [] => "",
    };
    let text = |tokens: &[&str]| tokens.join(" ");
    Param { name: name.to_owned(), annotation: annotation.map(text), default: default.map(text), kind }
}

/// A variable, function or member as a member of an object type.
pub fn as_property(declared: &Declared, codebase: &dyn Codebase) -> Result<Property> {
    let text = whole_text(declared, codebase)?;
    let tokens = type_parser::tokens(&text);
    let (modifiers, rest) = parts(&tokens, &declared.name);
    let written = |text: Option<&String>| text.map_or(Type::Wildcard, |text| Type::parse(text));
    let holds = match rest.strip_prefix(&["?"]).or(rest.strip_prefix(&["!"])).unwrap_or(rest) {
        _ if modifiers.contains(&"get") => written(declared.returns.as_ref()),
        _ if modifiers.contains(&"set") => written(declared.params.first().and_then(|param| param.annotation.as_ref())),
        [":", annotation @ ..] => type_parser::parse(split_at(annotation, &["=", ";", ","]).0),
        _ if declared.kind.is_callable() => match overloads(declared, codebase)?.as_slice() {
            [only] if only.generics.is_empty() => {
                let property = |param: &Param| Property {
                    name: if param.kind == ParamKind::Variadic { REST.to_owned() } else { param.name.clone() },
                    is_optional: !signature::is_required(param),
                    holds: written(param.annotation.as_ref()),
                };
                let result = Box::new(written(only.returns.as_ref()));
                Type::Function { params: only.params.iter().map(property).collect(), result }
            }
            _ => Type::Wildcard,
        },
        _ => Type::Wildcard,
    };
    Ok(Property { name: declared.name.clone(), is_optional: rest.first() == Some(&"?"), holds })
}

/// The type of the literal that a variable without a written type is set to, as `number` is for `size = 0`.
pub fn literal_type(variable: &Declared) -> Option<&'static str> {
    let tokens = type_parser::tokens(&variable.signature);
    type_of_literal(parts(&tokens, &variable.name).1.strip_prefix(&["="])?)
}

pub fn type_of_literal(tokens: &[&str]) -> Option<&'static str> {
    match tokens {
        ["true" | "false"] => Some("boolean"),
        [text] if text.starts_with(['"', '\'']) => Some("string"),
        [number] | [number, ".", _] if number.parse::<u64>().is_ok() => Some("number"),
        _ => None,
    }
}
