//! Reads the text of a type, as a card has it, into a form that is the same for most languages.
//!
//! Invariant: any text gives a type. What is not understood stays as [`Type::Opaque`], and equals only the same tokens.

use crate::semantics::extract::lexemes;

/// A type that is nested more deeply is not understood.
const MAX_DEPTH: usize = 32;

/// The name of an array, as in `Cart[]`.
pub const ARRAY: &str = "[]";
/// The name of a tuple, as in `(Cart, int)` and `[Cart, number]`.
pub const TUPLE: &str = "()";
/// What `Cart?` and `?Cart` can be beside a `Cart`.
pub const NULL: &str = "null";

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    /// `java.util.List<Cart>`, `list[Cart]`, or a literal such as `"open"`. The name has dots between its parts.
    Named {
        name: String,
        args: Vec<Type>,
    },
    Union(Vec<Type>),
    Intersection(Vec<Type>),
    Function {
        params: Vec<Property>,
        result: Box<Type>,
    },
    /// `{ total: number; note?: string }`.
    Object(Vec<Property>),
    /// A type argument that may be any subtype: `? extends Cart`, or `out Cart`.
    AtMost(Box<Type>),
    /// A type argument that may be any supertype: `? super Cart`, or `in Cart`.
    AtLeast(Box<Type>),
    /// A type argument that may be anything: `?`, or `*`.
    Wildcard,
    /// The tokens, with a space between each two.
    Opaque(String),
}

/// A member of an object type, or a parameter of a function type, which may have no name.
#[derive(Debug, Clone, PartialEq)]
pub struct Property {
    pub name: String,
    pub is_optional: bool,
    pub holds: Type,
}

impl Type {
    pub fn parse(text: &str) -> Self {
        let tokens = tokens(text);
        let mut parser = Parser { rest: &tokens, depth: 0 };
        match parser.union() {
            Some(parsed) if parser.rest.is_empty() => parsed,
            _ => Self::Opaque(tokens.join(" ")),
        }
    }

    pub fn named(name: &str, args: Vec<Self>) -> Self {
        Self::Named { name: name.to_owned(), args }
    }

    /// The alternatives of a union, or else the type alone.
    pub fn options(&self) -> &[Self] {
        match self {
            Self::Union(options) => options,
            _ => std::slice::from_ref(self),
        }
    }

    /// Any one of `types`, with the unions among them flattened.
    pub fn union(types: Vec<Self>) -> Self {
        let mut options: Vec<Self> = types.iter().flat_map(Self::options).cloned().collect();
        if options.len() == 1 { options.remove(0) } else { Self::Union(options) }
    }
}

/// The lexemes, with the `>>` that closes two lists of type arguments taken apart.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for lexeme in lexemes::split(text) {
        match lexeme {
            ">>" => tokens.extend([">", ">"]),
            _ => tokens.push(lexeme),
        }
    }
    tokens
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
        if !first.starts_with(|letter: char| letter.is_alphanumeric() || "_\"'".contains(letter)) {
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

    /// A function type, a tuple, or a type in brackets.
    fn after_round_bracket(&mut self) -> Option<Type> {
        let mut inside = self.properties(")")?;
        if self.take(&["=", ">"]) || self.take(&["->"]) {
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
            let (name, is_optional, length) = match self.rest {
                [name, ":", ..] => (*name, false, 2),
                [name, "?", ":", ..] => (*name, true, 3),
                _ => ("", false, 0),
            };
            self.rest = &self.rest[length..];
            properties.push(Property { name: name.to_owned(), is_optional, holds: self.union()? });
            if !self.take(&[","]) {
                self.take(&[";"]);
            }
        }
        Some(properties)
    }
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
    assert!(matches!(Type::parse(&"(".repeat(10_000)), Type::Opaque(_)));
}
