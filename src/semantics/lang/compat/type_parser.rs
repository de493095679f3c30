//! Reads the text of a type, as a card or a source file has it.
//!
//! Invariant: no token is read more often than its brackets are deep, and their depth is bounded.

use super::types::{ANY_KEY, ARRAY, NULL, Property, READONLY_ARRAY, REST, TUPLE, Type};
use crate::semantics::extract::lexemes;

/// A type that is nested more deeply is not understood.
const MAX_DEPTH: usize = 32;

pub fn parse(tokens: &[&str]) -> Type {
    let mut parser = Parser { rest: tokens, depth: 0 };
    match parser.union() {
        Some(parsed) if parser.rest.is_empty() => parsed,
        _ => opaque(tokens),
    }
}

/// The parts of `tokens` between the separators that are outside all brackets. They end at a bracket that closes
/// none of them.
pub fn split<'t>(mut tokens: &'t [&'t str], separators: &[&str]) -> Vec<&'t [&'t str]> {
    let mut parts = Vec::new();
    loop {
        let (part, rest) = tokens.split_at(position_outside_brackets(tokens, separators));
        if !part.is_empty() {
            parts.push(part);
        }
        match rest.split_first() {
            Some((separator, after)) if separators.contains(separator) => tokens = after,
            _ => return parts,
        }
    }
}

/// The position of the first of `tokens` that is outside all brackets and is one of `wanted`, or that closes a bracket
/// which is not among them. If there is none, it is the number of tokens.
pub fn position_outside_brackets(tokens: &[&str], wanted: &[&str]) -> usize {
    let mut depth = 0_usize;
    for (position, token) in tokens.iter().enumerate() {
        match *token {
            _ if depth == 0 && wanted.contains(token) => return position,
            "(" | "[" | "{" | "<" => depth += 1,
            ")" | "]" | "}" | ">" if depth == 0 => return position,
            ")" | "]" | "}" | ">" => depth -= 1,
            _ => {}
        }
    }
    tokens.len()
}

/// The lexemes, with `=>` as one, and with the `>>` that closes two lists of type arguments taken apart.
pub fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for lexeme in lexemes::split(text) {
        match lexeme {
            ">>" => tokens.extend([">", ">"]),
            ">=" => tokens.extend([">", "="]),
            ">" if tokens.last() == Some(&"=") => {
                tokens.pop();
                tokens.push("=>");
            }
            _ => tokens.push(lexeme),
        }
    }
    tokens
}

/// The tokens as a type that is not understood, less what formatters differ in: quotes, and separators that may be
/// left out.
fn opaque(tokens: &[&str]) -> Type {
    let mut kept: Vec<&str> = Vec::new();
    for &token in tokens {
        let is_leading_bar =
            token == "|" && kept.last().is_none_or(|last| ["(", "<", ":", "?", ",", "=>"].contains(last));
        if matches!(token, ")" | "]" | "}" | ">") && kept.last() == Some(&",") {
            kept.pop();
        }
        if !is_leading_bar {
            kept.push(if token == ";" { "," } else { token });
        }
    }
    Type::Opaque(kept.join(" ").replace('\'', "\""))
}

/// Each method takes one form from the start of `rest`, or gives `None` if that is not there.
struct Parser<'t> {
    rest: &'t [&'t str],
    depth: usize,
}

impl<'t> Parser<'t> {
    fn take(&mut self, tokens: &[&str]) -> bool {
        let is_next = self.rest.starts_with(tokens);
        if is_next {
            self.rest = &self.rest[tokens.len()..];
        }
        is_next
    }

    fn word(&mut self) -> Option<&'t str> {
        let (first, rest) = self.rest.split_first()?;
        if !is_word(first) {
            return None;
        }
        self.rest = rest;
        Some(first)
    }

    fn union(&mut self) -> Option<Type> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return None;
        }
        self.take(&["|"]);
        let mut options = vec![self.intersection()?];
        while self.take(&["|"]) {
            options.push(self.intersection()?);
        }
        self.depth -= 1;
        Some(Type::union(options))
    }

    fn intersection(&mut self) -> Option<Type> {
        let mut parts = vec![self.with_suffixes()?];
        while self.take(&["&"]) {
            parts.push(self.with_suffixes()?);
        }
        if parts.len() == 1 { parts.pop() } else { Some(Type::Intersection(parts)) }
    }

    fn with_suffixes(&mut self) -> Option<Type> {
        let mut parsed = self.primary()?;
        for _ in 0..MAX_DEPTH {
            if self.take(&["[", "]"]) {
                parsed = Type::named(ARRAY, vec![parsed]);
            } else if self.take(&["?"]) {
                parsed = or_null(parsed);
            } else {
                break;
            }
        }
        Some(parsed)
    }

    fn primary(&mut self) -> Option<Type> {
        if self.take(&["?", "extends"]) || self.take(&["out"]) {
            Some(Type::AtMost(Box::new(self.union()?)))
        } else if self.take(&["?", "super"]) || self.take(&["in"]) {
            Some(Type::AtLeast(Box::new(self.union()?)))
        } else if self.take(&["?"]) || self.take(&["*"]) {
            Some(self.path().map_or(Type::Wildcard, or_null))
        } else if self.take(&["readonly"]) {
            match self.after_readonly()? {
                Type::Named { name, args } if name == ARRAY => Some(Type::named(READONLY_ARRAY, args)),
                other => Some(other),
            }
        } else if self.take(&["-"]) {
            Some(Type::named(&format!("-{}", self.word()?), Vec::new()))
        } else if self.take(&["{"]) {
            Some(Type::Object(self.properties("}")?))
        } else if self.take(&["["]) {
            Some(tuple(self.properties("]")?))
        } else if self.take(&["("]) {
            self.after_round_bracket()
        } else {
            self.path()
        }
    }

    /// The type after `readonly`. The word cannot stand twice, which bounds the recursion.
    fn after_readonly(&mut self) -> Option<Type> {
        if self.rest.starts_with(&["readonly"]) { None } else { self.with_suffixes() }
    }

    /// A function type, a tuple, or a type in brackets.
    fn after_round_bracket(&mut self) -> Option<Type> {
        let mut inside = self.properties(")")?;
        if self.take(&["=>"]) || self.take(&["->"]) {
            return Some(Type::Function { params: inside, result: Box::new(self.union()?) });
        }
        if inside.len() == 1 { Some(inside.remove(0).holds) } else { Some(tuple(inside)) }
    }

    fn path(&mut self) -> Option<Type> {
        let mut name = self.word()?.replace('\'', "\"");
        while self.take(&["."]) || self.take(&["::"]) {
            name = format!("{name}.{}", self.word()?);
        }
        let args = if self.take(&["<"]) {
            self.properties(">")?
        } else if !self.rest.starts_with(&["[", "]"]) && self.take(&["["]) {
            self.properties("]")?
        } else {
            Vec::new()
        };
        Some(Type::Named { name, args: args.into_iter().map(|arg| arg.holds).collect() })
    }

    /// The entries of a list up to its closing bracket. Each may start with a name and a colon.
    fn properties(&mut self, closing: &str) -> Option<Vec<Property>> {
        let mut properties = Vec::new();
        while !self.take(&[closing]) {
            let (start, depth) = (self.rest, self.depth);
            properties.push(match self.property() {
                Some(property) => property,
                None => {
                    (self.rest, self.depth) = (start, depth);
                    Property { name: String::new(), is_optional: false, holds: self.skip_entry()? }
                }
            });
            if !self.take(&[","]) {
                self.take(&[";"]);
            }
        }
        Some(properties)
    }

    /// One entry of a list. A method, as in `save(cart: Cart): void`, is read as a member that holds a function.
    fn property(&mut self) -> Option<Property> {
        if !matches!(self.rest, [_, ":" | "?", ..]) && self.name_ahead(1).is_some() {
            self.take(&["readonly"]);
        }
        let is_rest = self.take(&[".", ".", "."]);
        let (mut name, length) = self.name_ahead(0).unwrap_or(("", 0));
        self.rest = &self.rest[length..];
        let is_optional = length > 0 && self.take(&["?"]);
        if is_rest {
            name = REST;
        }
        let holds = if length > 0 && self.take(&["("]) {
            self.depth += 1;
            let params = if self.depth > MAX_DEPTH { None } else { self.properties(")") }?;
            self.depth -= 1;
            let result = if self.take(&[":"]) { self.entry_type()? } else { Type::Wildcard };
            Type::Function { params, result: Box::new(result) }
        } else {
            self.take(&[":"]);
            self.entry_type()?
        };
        Some(Property { name: name.to_owned(), is_optional: is_optional || is_rest, holds })
    }

    /// The name of the entry that starts `skipped` tokens ahead, and the number of tokens in that name.
    fn name_ahead(&self, skipped: usize) -> Option<(&'t str, usize)> {
        match self.rest.get(skipped..)? {
            ["[", _, ":", _, "]", ":", ..] => Some((ANY_KEY, 5)),
            [name, "(", ..] if is_prefix(name) => None,
            [name, ":" | "(", ..] | [name, "?", ":" | "(", ..] if is_word(name) => {
                Some((name.trim_matches(['"', '\'']), 1))
            }
            _ => None,
        }
    }

    /// The type of an entry. If it is not understood, the list around it still is.
    fn entry_type(&mut self) -> Option<Type> {
        let (start, depth) = (self.rest, self.depth);
        let parsed = self.union();
        let is_at_end = matches!(self.rest, ["," | ";" | ")" | "]" | "}" | ">", ..] | ["readonly", ..]);
        // The members of an object type need only a line break between them.
        if parsed.is_some() && (is_at_end || self.name_ahead(0).is_some()) {
            return parsed;
        }
        (self.rest, self.depth) = (start, depth);
        self.skip_entry()
    }

    fn skip_entry(&mut self) -> Option<Type> {
        let (entry, rest) = self.rest.split_at(position_outside_brackets(self.rest, &[",", ";"]));
        if entry.is_empty() || rest.is_empty() {
            return None;
        }
        self.rest = rest;
        Some(opaque(entry))
    }
}

fn is_word(token: &str) -> bool {
    token.starts_with(|letter: char| letter.is_alphanumeric() || "_\"'".contains(letter))
}

/// Whether a word can stand before a type, and so before a bracket, without being the name of a method.
fn is_prefix(word: &str) -> bool {
    matches!(word, "readonly" | "extends" | "keyof" | "typeof" | "import" | "new" | "is" | "suspend")
}

fn or_null(other: Type) -> Type {
    Type::union(vec![other, Type::named(NULL, Vec::new())])
}

fn tuple(items: Vec<Property>) -> Type {
    Type::named(TUPLE, items.into_iter().map(|item| item.holds).collect())
}

#[test]
fn one_type_is_the_same_however_it_is_written() {
    assert_eq!(Type::parse("Map<String,List<Cart>>"), Type::parse("Map[ String, List[Cart], ]"));
    assert_eq!(Type::parse("Cart?"), Type::parse("| (Cart) | null"));
    assert_eq!(Type::parse("List<? extends Cart>"), Type::parse("List<out Cart>"));
    assert_ne!(Type::parse("{ note?: string }"), Type::parse("{ note: string }"));
    assert_eq!(Type::parse("keyof  Cart"), Type::Opaque("keyof Cart".into()));
    assert_eq!(Type::parse("{ readonly a: 1\n f(x: A): B }"), Type::parse("{ 'a': 1; f: (x: A) => B; }"));
    assert!(matches!(Type::parse("{ a: keyof Cart, b: 1 }"), Type::Object(members) if members.len() == 2));
    assert!(matches!(Type::parse(&"(".repeat(10_000)), Type::Opaque(_)));
}
