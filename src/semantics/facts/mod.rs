//! Facts are what the linker knows about one file, in a form that is the same for every language.
//!
//! A file's [`Facts`] list the symbols that it declares, the members that its modules and types
//! have, and the references that its code makes. Whatever has a value is written as an [`Expr`].
//! Local variables do not appear: each use of one is replaced by the expression for its value, so
//! `cart = load(); cart.total()` refers to "member `total` of the result of calling `load`". What
//! is left to look up are the members of modules and types, which can lie in other files.
//!
//! Invariant: facts depend on one file and nothing else, so they can be stored and used again for
//! as long as that file is unchanged. They are stored by position, which makes the order of the
//! fields and variants of every serialized type here a part of the index format.

mod demands;
mod details;
mod expr;
mod interface;
mod names;
mod packing;
mod shapes;
mod soundness;
mod symbols;
mod type_rules;
mod typing;
mod wiring;
mod written;

use serde::{Deserialize, Serialize};

use crate::base::kinds::EdgeKind;
pub use demands::{Checks, Demand, Need};
pub use details::{Details, Mark};
pub use expr::{Expr, Operator};
pub use names::{NameHash, Names, Space, special};
pub use shapes::{Conformance, Entry, Literal, Pattern, Shape};
pub use symbols::{Form, Member, Parameter, Reach, Symbol};
pub use type_rules::{Sort, Takes, TypeName, TypeRules, is_listed};
pub use typing::{Annotations, BinaryOperator, NO_TERM, Operand, Term, TermId, TypedUse, Typing, UnaryOperator, Usage};
pub use wiring::Wiring;
pub use written::{Property, Written, WrittenId};

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_types! {
    /// The position of a string in [`Facts::names`].
    Name
    /// The position of an expression in [`Facts::exprs`].
    ExprId
    /// The position of a symbol in [`Facts::symbols`].
    SymbolIndex
}

/// The first expression of every file, which is [`Expr::Unknown`].
pub const UNKNOWN: ExprId = ExprId(0);
/// The first symbol of every file, which is the file itself as a module.
pub const TOP_LEVEL: SymbolIndex = SymbolIndex(0);

/// One use of something in the code. It becomes an edge if the linker finds what it refers to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    /// The symbol whose code holds the use.
    pub from: SymbolIndex,
    pub kind: EdgeKind,
    /// What is used. For a call with arguments this is the whole [`Expr::Call`].
    pub expr: ExprId,
    pub line: u32,
}

/// Everything that the linker knows about one file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub names: Names,
    /// The package that the file declares, in languages that have such a line.
    pub package: Option<Name>,
    /// The symbols are in source order, and the first is the file's top level.
    pub symbols: Vec<Symbol>,
    /// Operands come before the expressions that use them, and the first is [`Expr::Unknown`].
    pub exprs: Vec<Expr>,
    /// The members are sorted by owner and name hash, and then in source order.
    pub members: Vec<Member>,
    pub references: Vec<Reference>,
    #[serde(skip)]
    pub checks: Checks,
}

impl Facts {
    pub fn expr(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()]
    }

    /// Everything that `owner` binds to `name`, in source order.
    pub fn members_named(&self, owner: SymbolIndex, name: NameHash) -> &[Member] {
        let sort_key = |member: &Member| (member.owner, self.names.hash(member.name));
        let start = self.members.partition_point(|member| sort_key(member) < (owner, name));
        let rest = &self.members[start..];
        let count = rest.iter().take_while(|member| sort_key(member) == (owner, name)).count();
        &rest[..count]
    }

    /// Whether the top level has a marker, such as [`special::TEMPLATE`].
    pub fn is_marked(&self, marker: &str) -> bool {
        !self.members_named(TOP_LEVEL, NameHash::of(marker)).is_empty()
    }

    /// All members of `owner`, with those of one name next to each other.
    pub fn members_of(&self, owner: SymbolIndex) -> &[Member] {
        let start = self.members.partition_point(|member| member.owner < owner);
        let rest = &self.members[start..];
        let count = rest.partition_point(|member| member.owner == owner);
        &rest[..count]
    }

    /// The specifiers of everything that the file imports.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        self.exprs.iter().filter_map(|expr| match expr {
            Expr::Import(specifier) => Some(self.names.text(*specifier)),
            _ => None,
        })
    }
}
