//! A written type, in a form that is the same for most languages.
//!
//! Invariant: any text gives a type. What is not understood stays as [`Type::Opaque`], and equals only the same tokens.

use super::type_parser;

/// The name of an array, as in `Cart[]`.
pub const ARRAY: &str = "[]";
/// The name of a tuple, as in `(Cart, int)` and `[Cart, number]`.
pub const TUPLE: &str = "()";
/// What `Cart?` and `?Cart` can be beside a `Cart`.
pub const NULL: &str = "null";
/// The name of an array that cannot be changed, as in `readonly Cart[]`.
pub const READONLY_ARRAY: &str = "ReadonlyArray";
/// The name of the parameter that takes all further arguments, as `...items` does.
pub const REST: &str = "...";
/// The name of the member that stands for all others, as `[key: string]` does.
pub const ANY_KEY: &str = "[]";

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
        type_parser::parse(&type_parser::tokens(text))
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

    /// The name without its package, or nothing for a type that has no name.
    pub fn simple_name(&self) -> &str {
        match self {
            Self::Named { name, .. } if is_literal(name) => name,
            Self::Named { name, .. } => name.rsplit('.').next().unwrap_or(name),
            _ => "",
        }
    }

    pub fn args(&self) -> &[Self] {
        match self {
            Self::Named { args, .. } => args,
            _ => &[],
        }
    }

    /// Applies `rewrite` to each part of the type, from the inside out.
    pub fn rewritten(&self, rewrite: &dyn Fn(Self) -> Self) -> Self {
        let each = |types: &[Self]| -> Vec<Self> { types.iter().map(|inner| inner.rewritten(rewrite)).collect() };
        let each_held = |properties: &[Property]| -> Vec<Property> {
            let rewritten = |Property { name, is_optional, holds }: &Property| Property {
                name: name.clone(),
                is_optional: *is_optional,
                holds: holds.rewritten(rewrite),
            };
            properties.iter().map(rewritten).collect()
        };
        rewrite(match self {
            Self::Named { name, args } => Self::named(name, each(args)),
            Self::Union(options) => Self::union(each(options)),
            Self::Intersection(parts) => Self::Intersection(each(parts)),
            Self::Function { params, result } => {
                Self::Function { params: each_held(params), result: Box::new(result.rewritten(rewrite)) }
            }
            Self::Object(members) => Self::Object(each_held(members)),
            Self::AtMost(bound) => Self::AtMost(Box::new(bound.rewritten(rewrite))),
            Self::AtLeast(bound) => Self::AtLeast(Box::new(bound.rewritten(rewrite))),
            Self::Wildcard | Self::Opaque(_) => self.clone(),
        })
    }

    /// The type with values in place of the type parameters that `bindings` names.
    pub fn substituted(&self, bindings: &[(String, Self)]) -> Self {
        let value_of = |name: &str| bindings.iter().find(|(bound, _)| bound == name).map(|(_, value)| value);
        self.rewritten(&|part| match &part {
            Self::Named { name, args } if args.is_empty() => value_of(name).cloned().unwrap_or(part),
            Self::Opaque(text) => {
                let words = text.split(' ').map(|word| match value_of(word) {
                    Some(Self::Named { name, args }) if args.is_empty() => name.as_str(),
                    _ => word,
                });
                Self::Opaque(words.collect::<Vec<_>>().join(" "))
            }
            _ => part,
        })
    }
}

/// Whether the name of a type is a string or a number.
pub fn is_literal(name: &str) -> bool {
    name.starts_with(|first: char| first == '"' || first == '-' || first.is_ascii_digit())
}
