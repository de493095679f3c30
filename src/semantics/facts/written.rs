//! Structural types and unions, exactly as they are written.
//!
//! An expression says enough of a type to find its members: `Partial<Cart>` is a `Cart`, and `"on" | "off"` is a string.
//! That is too little to tell which members a literal must have, or which values a match must cover.
//!
//! Invariant: whatever has no form here is [`Written::Unknown`], and is never left out of a union or intersection.

use super::ExprId;

/// The position of a type in [`Checks::written`](super::Checks::written).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WrittenId(pub usize);

#[derive(Debug, Clone, PartialEq)]
pub enum Written {
    Unknown,
    /// The type without values.
    Never,
    /// A type that no object literal has, such as `number` or `null`.
    Scalar,
    /// A string or number, without any quotes.
    Constant(String),
    /// A type that is declared elsewhere, or a type parameter.
    Named {
        name: ExprId,
        args: Vec<WrittenId>,
    },
    /// The type of the variable, function or variant that an expression names.
    TypeOf(ExprId),
    /// A type with these members. An open one may have any others too.
    Object {
        properties: Vec<Property>,
        is_open: bool,
    },
    Union(Vec<WrittenId>),
    Intersection(Vec<WrittenId>),
    /// The first of two types that is known.
    First(WrittenId, WrittenId),
    List(WrittenId),
    Function {
        params: Vec<WrittenId>,
        returns: WrittenId,
    },
    /// The members of a type, all required or all optional.
    Requiring {
        of: WrittenId,
        are_required: bool,
    },
    /// The members of a type that `keys` names, or else the others.
    Picked {
        of: WrittenId,
        keys: WrittenId,
        keeps_named: bool,
    },
    /// A member for each of the `keys`. If a mapped type takes them from a type parameter, they may be optional.
    Record {
        keys: WrittenId,
        value: WrittenId,
        is_mapped: bool,
    },
    /// The union of the names of a type's members.
    Keys(WrittenId),
    /// The type of the members that `keys` names.
    Member {
        of: WrittenId,
        keys: WrittenId,
    },
    /// The type of a list's items.
    Item(WrittenId),
    /// What a function or constructor takes at a position.
    Input {
        of: WrittenId,
        position: usize,
    },
    /// What a function returns.
    Output(WrittenId),
    /// The attributes that a component takes.
    Props(WrittenId),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Property {
    pub name: String,
    pub value: WrittenId,
    pub is_required: bool,
}

impl Written {
    /// The expression that it holds, if any.
    pub fn operand_mut(&mut self) -> Option<&mut ExprId> {
        match self {
            Self::Named { name: operand, .. } | Self::TypeOf(operand) => Some(operand),
            _ => None,
        }
    }
}
