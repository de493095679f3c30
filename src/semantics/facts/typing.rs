//! Describes the types in a file exactly enough to prove that one does not fit.
//!
//! An [`Expr`](super::Expr) only has to lead to the right member, so it takes `*Cart` and `Cart | null` for a `Cart`. A
//! [`Term`] leaves nothing out, and is unknown wherever it would have to. Its names are still found by the linker.
//!
//! Invariant: like demands, all this is made only for a delta and never stored. A term's operands come before it.

use super::{ExprId, Sort, SymbolIndex, TypeRules};

/// The position of a term in [`Typing::terms`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TermId(pub u32);

/// The first term of every file, which is [`Term::Unknown`].
pub const NO_TERM: TermId = TermId(0);

#[derive(Debug, Clone, PartialEq)]
pub struct Typing {
    pub rules: &'static TypeRules,
    pub terms: Vec<Term>,
    /// What is written of each of the file's symbols, at the same index.
    pub symbols: Vec<Annotations>,
    pub uses: Vec<TypedUse>,
}

/// What a declaration says of its types. A type is kept as its text, which is empty if none is written.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Annotations {
    pub params: Vec<String>,
    /// What a function returns, a variable holds or a type stands for.
    pub holds: String,
    /// What a variable starts with, or a function's code returns.
    pub inferred: TermId,
    pub is_async: bool,
    pub is_decorated: bool,
    /// Whether something, such as a decorator, may give it other types than those that are written.
    pub is_opaque: bool,
    pub is_read_only: bool,
    /// Whether it may be absent, as `note?: string` may.
    pub is_optional: bool,
    pub has_default: bool,
}

/// Something that has a type.
#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    Unknown,
    Null,
    /// A literal with its text. That is empty if the literal has code inside.
    Literal(Sort, String),
    /// A number of a type that is not worked out, such as `10u8`.
    Number,
    Lambda,
    /// A value of the type that is written so inside a symbol.
    Written(String, SymbolIndex),
    Name(ExprId),
    /// `owner.name`.
    Member {
        owner: TermId,
        name: String,
        meaning: ExprId,
    },
    /// The types of a call's arguments are here, and their labels are in `meaning`.
    Call {
        callee: TermId,
        name: String,
        meaning: ExprId,
        args: Vec<Operand>,
    },
    /// What a call's callee takes for the argument at a position.
    Expected {
        call: ExprId,
        position: usize,
    },
    Binary(BinaryOperator, TermId, TermId),
    Unary(UnaryOperator, TermId),
    Tuple(Vec<TermId>),
    /// The literal of a list, with its first item.
    List(TermId),
    /// Any one of some values, such as those that a function returns.
    OneOf(Vec<TermId>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// `<` and its like.
    Order,
    /// `==` and its like.
    Equality,
    /// `left[right]`.
    Index,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UnaryOperator {
    Await,
    /// Rust's `?`.
    Try,
    Negate,
    Address {
        is_mutable: bool,
    },
    Deref,
    /// The item of a tuple at a position.
    Item(usize),
    /// What a function of the value's type is passed at a position.
    Input(usize),
    /// What a loop over the value yields.
    Each,
    /// What a constant holds that is given the value.
    Constant,
    /// What a variable holds that starts with the value.
    Variable,
    /// The value after code that may have tested it, and so may have ruled out some of what its type allows.
    Narrowed,
    OrNull,
    /// The value after a conversion among numbers that needs no cast, as in `count += 0.5`.
    Converted,
}

/// A term at its place in the code.
#[derive(Debug, Clone, PartialEq)]
pub struct Operand {
    pub term: TermId,
    pub line: u32,
    /// The start of its code, for a message.
    pub code: String,
}

/// Something that code does with a value, which only some types allow.
#[derive(Debug, Clone, PartialEq)]
pub struct TypedUse {
    /// The symbol that holds the code.
    pub from: SymbolIndex,
    pub value: Operand,
    pub usage: Usage,
    /// Whether checkers pass over this code by default. Only a missing or needless `await` is then certain.
    pub is_untyped: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Usage {
    /// The value is given to the place that this term stands for.
    GivenTo(TermId),
    /// The term's own operator, call or member must suit its operands.
    Evaluated,
    Condition,
    /// A pattern of the type that this term stands for is matched against the value.
    MatchedAs(TermId),
    /// The value is taken apart into this many. `may_leave_rest` says that it may have more.
    Unpacked {
        count: usize,
        may_leave_rest: bool,
    },
    /// The place is given a value.
    Written,
    /// The call is made by code that cannot wait for it.
    CalledWithoutWaiting,
}

impl Typing {
    pub fn term(&self, id: TermId) -> &Term {
        &self.terms[id.0 as usize]
    }

    /// The term as it is declared, whatever tests have shown of it.
    pub fn without_narrowing(&self, mut id: TermId) -> TermId {
        while let Term::Unary(UnaryOperator::Narrowed, declared) = *self.term(id) {
            id = declared;
        }
        id
    }

    /// Replaces each expression by what `map` gives for it.
    pub fn map_exprs(&mut self, mut map: impl FnMut(ExprId) -> ExprId) {
        for term in &mut self.terms {
            if let Term::Name(meaning)
            | Term::Member { meaning, .. }
            | Term::Call { meaning, .. }
            | Term::Expected { call: meaning, .. } = term
            {
                *meaning = map(*meaning);
            }
        }
    }
}
