//! The types that the check compares.
//!
//! Invariant: whatever is not known exactly is [`Type::Unknown`], which fits everything.

use std::rc::Rc;

use crate::semantics::facts::{Sort, TypeRules};
use crate::semantics::link::program::{GlobalSymbol, Program};

/// A message shows types that are nested this deeply.
const MAX_DEPTH_SHOWN: usize = 3;
/// The name of an array, and of the type of a list's literal.
pub const ARRAY: &str = "[]";

#[derive(Clone, PartialEq)]
pub enum Type {
    Unknown,
    /// The result of a function that gives none.
    Void,
    Null,
    /// A literal, or what is worked out from literals alone. The text is empty if it is not known.
    Literal(Sort, Rc<str>),
    /// One of the language's own types. A number without a name is of a type that is not known exactly.
    Builtin {
        sort: Sort,
        name: &'static str,
        args: Rc<[Type]>,
    },
    /// A class, an interface or an enum of the repository.
    Class(GlobalSymbol),
    /// A type with a name of its own that is made like another, such as Go's `type Cents int`.
    Defined(GlobalSymbol, Rc<Type>),
    Pointer {
        to: Rc<Type>,
        is_mutable: bool,
    },
    Tuple(Rc<[Type]>),
    Union(Rc<[Type]>),
    /// It is `None` for a lambda.
    Function(Option<Rc<Signature>>),
}

#[derive(PartialEq)]
pub struct Signature {
    pub params: Vec<Type>,
    /// How many of the parameters need an argument.
    pub required: usize,
    pub result: Type,
}

impl Type {
    pub fn builtin(sort: Sort, name: &'static str, args: Vec<Self>) -> Self {
        Self::Builtin { sort, name, args: args.into() }
    }

    /// A value of a sort that fits every type of that sort.
    pub fn any_of(sort: Sort) -> Self {
        Self::Literal(sort, "".into())
    }

    /// A number that fits every type of numbers.
    pub fn any_number() -> Self {
        Self::builtin(Sort::Integer, "", Vec::new())
    }

    pub fn pointer(to: Self, is_mutable: bool) -> Self {
        Self::Pointer { to: Rc::new(to), is_mutable }
    }

    pub fn function(params: Vec<Self>, required: usize, result: Self) -> Self {
        Self::Function(Some(Rc::new(Signature { params, required, result })))
    }

    /// Any one of some types. It is unknown if one of them is.
    pub fn union(types: &[Self]) -> Self {
        let options: Vec<Self> = types.iter().flat_map(Self::options).cloned().collect();
        match &options[..] {
            _ if options.iter().any(Self::is_unknown) => Self::Unknown,
            [] => Self::Unknown,
            [only] => only.clone(),
            _ => Self::Union(options.into()),
        }
    }

    pub fn or_null(self) -> Self {
        if self.options().contains(&Self::Null) { self } else { Self::union(&[self, Self::Null]) }
    }

    /// The alternatives of a union, or else the type alone.
    pub fn options(&self) -> &[Self] {
        match self {
            Self::Union(options) => options,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    pub fn sort(&self) -> Option<Sort> {
        match self {
            Self::Literal(sort, _) | Self::Builtin { sort, .. } => Some(*sort),
            Self::Defined(_, underlying) => underlying.sort(),
            _ => None,
        }
    }

    pub fn is(&self, sort: Sort) -> bool {
        self.sort() == Some(sort)
    }

    pub fn is_number(&self) -> bool {
        self.sort().is_some_and(Sort::is_number)
    }

    pub fn is_scalar(&self) -> bool {
        self.sort().is_some_and(Sort::is_scalar)
    }

    pub fn args(&self) -> &[Self] {
        match self {
            Self::Builtin { args, .. } => args,
            Self::Defined(_, underlying) => underlying.args(),
            _ => &[],
        }
    }

    /// The result of a future, the value of a map, or what any other container holds.
    pub fn inside(&self) -> Self {
        let is_last = self.is(Sort::Future) || self.is(Sort::Map);
        let inside = if is_last { self.args().last() } else { self.args().first() };
        inside.cloned().unwrap_or(Self::Unknown)
    }

    pub fn behind_pointers(&self) -> &Self {
        match self {
            Self::Pointer { to, .. } => to.behind_pointers(),
            _ => self,
        }
    }

    /// The type as a message shows it.
    pub fn shown(&self, program: &Program, rules: &TypeRules) -> String {
        self.shown_within(MAX_DEPTH_SHOWN, program, rules)
    }

    fn shown_within(&self, depth: usize, program: &Program, rules: &TypeRules) -> String {
        if depth == 0 {
            return "…".into();
        }
        let list = |types: &[Self], separator: &str| {
            types.iter().map(|part| part.shown_within(depth - 1, program, rules)).collect::<Vec<_>>().join(separator)
        };
        match self {
            Self::Unknown => "…".into(),
            Self::Void => "nothing".into(),
            Self::Null => "null".into(),
            Self::Literal(Sort::Text, text) if !text.is_empty() => text.to_string(),
            Self::Literal(sort, _) | Self::Builtin { sort, name: "", .. } => shown_sort(*sort).into(),
            Self::Builtin { name: ARRAY, args, .. } => format!("an array of {}", list(args, ", ")),
            Self::Builtin { name, args, .. }
                if args.iter().all(|arg| matches!(arg, Self::Unknown | Self::Literal(..))) =>
            {
                (*name).into()
            }
            Self::Builtin { name, args, .. } => format!("{name}<{}>", list(args, ", ")),
            Self::Class(symbol) | Self::Defined(symbol, _) => program.name_text(*symbol).into(),
            Self::Pointer { to, is_mutable } => {
                let mark = match (rules.has_references, is_mutable) {
                    (false, _) => "*",
                    (true, false) => "&",
                    (true, true) => "&mut ",
                };
                format!("{mark}{}", to.shown_within(depth - 1, program, rules))
            }
            Self::Tuple(items) => format!("({})", list(items, ", ")),
            Self::Union(options) => list(options, " | "),
            Self::Function(None) => "a function".into(),
            Self::Function(Some(signature)) => {
                format!(
                    "({}) -> {}",
                    list(&signature.params, ", "),
                    signature.result.shown_within(depth - 1, program, rules)
                )
            }
        }
    }
}

fn shown_sort(sort: Sort) -> &'static str {
    match sort {
        Sort::Integer => "a number",
        Sort::Fraction => "a fraction",
        Sort::Bool => "a truth value",
        Sort::Char => "a character",
        Sort::Text => "a string",
        Sort::Array | Sort::List => "a list",
        _ => "an object",
    }
}
