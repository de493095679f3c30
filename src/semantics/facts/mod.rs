//! What the linker knows about one file: a language-neutral summary that depends on nothing else.
//!
//! Locals are gone by now: each use of one is replaced by the expression for its value. What is
//! left to look up are the members of modules and types, which can lie in other files.

mod interface;
mod packing;
mod soundness;
mod wiring;

pub use wiring::Wiring;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};

/// Names of members that no program can spell.
pub mod special {
    pub const CONSTRUCTOR: &str = "<new>";
    /// What calling a value of the type runs.
    pub const CALL: &str = "<call>";
    /// Where lookups go on that find nothing here: Rust's `Deref`, CommonJS's `module.exports`.
    pub const DELEGATE: &str = "<delegate>";
    /// A module or type whose members are all imported.
    pub const WILDCARD: &str = "*";
    /// The label of a lambda written after a call's brackets.
    pub const TRAILING: &str = "<trailing>";
    /// The type parameter that stands for the receiver.
    pub const SELF: &str = "<self>";
}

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
    /// A string in [`Facts::names`].
    Name
    ExprId
    SymbolIndex
}

pub const UNKNOWN: ExprId = ExprId(0);
pub const TOP_LEVEL: SymbolIndex = SymbolIndex(0);

/// How names are compared across files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameHash(u64);

impl NameHash {
    pub const fn of_const(name: &str) -> Self {
        Self(xxhash_rust::const_xxh3::xxh3_64(name.as_bytes()))
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    pub fn of(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()))
    }
}

/// The uses that a name answers to. A Java field and method, or a Rust module and function,
/// can share a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Space(u8);

impl Space {
    pub const VALUE: Self = Self(1);
    pub const CALL: Self = Self(2);
    pub const TYPE: Self = Self(4);
    pub const MACRO: Self = Self(8);
    /// A value that may be called.
    pub const TERM: Self = Self::VALUE.and(Self::CALL);
    pub const ANY: Self = Self(15);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// Something that has a value. A type is a value too; a declared type `T` is `Instance(T)`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Unknown,
    Null,
    Symbol(SymbolIndex),
    /// A name that no local defines, looked up from `from` outwards.
    Free {
        from: SymbolIndex,
        name: Name,
        space: Space,
    },
    /// A type or function of the language itself, whatever the file calls by that name.
    Library(Name),
    /// The module that the language's rules find for this specifier.
    Import(Name),
    /// With [`Space::ANY`], as in an import, the use of the expression decides the space.
    Member {
        base: ExprId,
        name: Name,
        space: Space,
    },
    Call {
        callee: ExprId,
        args: Box<[ExprId]>,
    },
    /// An argument passed by name.
    Keyword(Name, ExprId),
    /// An unknown number of arguments.
    Spread,
    Instance(ExprId),
    TypeOf(ExprId),
    /// A generic type or function with its type arguments, which are instances.
    Apply(ExprId, Box<[ExprId]>),
    Union(Box<[ExprId]>),
    /// The first of these whose value is known.
    First(Box<[ExprId]>),
    /// `tested` if that is an instance of a known class, or else `declared`.
    Narrowed {
        declared: ExprId,
        tested: ExprId,
    },
    /// The first of these that is a function of the repository.
    FirstFunction(Box<[ExprId]>),
    Tuple(Box<[ExprId]>),
    /// A lambda, or a value of a function type.
    Function {
        params: Box<[ExprId]>,
        returns: ExprId,
    },
    /// A function type whose lambdas have this receiver, as in Kotlin.
    WithReceiver {
        function: ExprId,
        receiver: ExprId,
    },
    /// A value whose type is a type parameter.
    Param {
        name: Name,
        bound: ExprId,
    },
    /// The receiver, seen as the bases of this type.
    Super(SymbolIndex),
    /// A parameter of a lambda that is the last argument of `call`, or without a position its receiver.
    CallbackParam {
        call: ExprId,
        position: Option<u32>,
    },
}

impl Expr {
    pub fn map_operands(&mut self, mut map: impl FnMut(ExprId) -> ExprId) {
        let (one, many): (Option<&mut ExprId>, &mut [ExprId]) = match self {
            Self::Member { base: one, .. }
            | Self::Keyword(_, one)
            | Self::Instance(one)
            | Self::TypeOf(one)
            | Self::Param { bound: one, .. }
            | Self::CallbackParam { call: one, .. } => (Some(one), &mut []),
            Self::Call { callee: one, args: many }
            | Self::Apply(one, many)
            | Self::Function { params: many, returns: one } => (Some(one), many),
            Self::WithReceiver { function: one, receiver: other } | Self::Narrowed { declared: one, tested: other } => {
                (Some(one), std::slice::from_mut(other))
            }
            Self::Union(many) | Self::First(many) | Self::FirstFunction(many) | Self::Tuple(many) => (None, many),
            _ => return,
        };
        one.into_iter().chain(many).for_each(|operand| *operand = map(*operand));
    }

    pub fn name_mut(&mut self) -> Option<&mut Name> {
        match self {
            Self::Free { name, .. }
            | Self::Library(name)
            | Self::Import(name)
            | Self::Member { name, .. }
            | Self::Keyword(name, _)
            | Self::Param { name, .. } => Some(name),
            _ => None,
        }
    }
}

/// What a symbol is to the linker, beyond its kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Plain,
    /// A method that is read like a field.
    Property,
    Static,
    /// A method without a body.
    Abstract,
    /// A signature that shares its key with the implementation that follows.
    Overload,
    /// A named type that is no alias, and so has members of its own.
    Nominal,
    /// One of several declarations that make up a type.
    Partial,
    /// A block of the package that its name spells in full. It has no row of its own.
    Namespace,
    /// A block that adds members to the type in `value`. It has no row of its own.
    Extension,
    /// A type without a name, such as an object literal's. It has no row of its own.
    Anonymous,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: Name,
    /// The id after `path:`. A symbol without a row has the key of the one around it.
    pub key: Name,
    pub parent: SymbolIndex,
    pub kind: Kind,
    pub form: Form,
    pub visibility: Visibility,
    pub generics: Box<[Name]>,
    pub params: Box<[Parameter]>,
    /// The type that an extension function is called on, or what `this` is in a lambda.
    pub receiver: ExprId,
    /// What a callable returns, a variable holds, or an alias or extension stands for.
    pub value: ExprId,
    /// Instances of the types that it extends or implements.
    pub bases: Box<[ExprId]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// What a caller names it by; empty if it cannot be named.
    pub label: Name,
    pub value: ExprId,
    /// `optional` for any that has a default.
    pub kind: ParamKind,
    pub by_position: bool,
}

impl Symbol {
    pub fn has_instances(&self) -> bool {
        self.kind.is_class_like() || self.form == Form::Nominal
    }

    pub fn has_row(&self) -> bool {
        !matches!(self.form, Form::Extension | Form::Anonymous | Form::Namespace)
    }
}

/// Who sees a member of a module.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Reach {
    Inside,
    /// An export under another name than the file's own.
    Outside,
    Both,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub owner: SymbolIndex,
    pub name: Name,
    pub space: Space,
    pub reach: Reach,
    pub value: ExprId,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub from: SymbolIndex,
    pub kind: EdgeKind,
    /// An [`Expr::Call`] for a call with arguments.
    pub expr: ExprId,
    pub line: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub names: Names,
    /// The package that the file declares, in languages that have such a line.
    pub package: Option<Name>,
    /// In source order; the first is the file's top level.
    pub symbols: Vec<Symbol>,
    /// Operands come before the expressions that use them; the first is [`Expr::Unknown`].
    pub exprs: Vec<Expr>,
    /// Sorted by owner and name hash, then in source order.
    pub members: Vec<Member>,
    pub references: Vec<Reference>,
}

impl Facts {
    pub fn expr(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()]
    }

    pub fn members_named(&self, owner: SymbolIndex, name: NameHash) -> &[Member] {
        let key = |member: &Member| (member.owner, self.names.hash(member.name));
        let rest = &self.members[self.members.partition_point(|m| key(m) < (owner, name))..];
        &rest[..rest.iter().take_while(|member| key(member) == (owner, name)).count()]
    }

    pub fn members_of(&self, owner: SymbolIndex) -> &[Member] {
        let rest = &self.members[self.members.partition_point(|member| member.owner < owner)..];
        &rest[..rest.partition_point(|member| member.owner == owner)]
    }

    /// The specifiers of everything that the file imports.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        self.exprs.iter().filter_map(|expr| match expr {
            Expr::Import(specifier) => Some(self.names.text(*specifier)),
            _ => None,
        })
    }
}

/// A file's strings, stored as one NUL-separated text.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(from = "String")]
pub struct Names {
    text: String,
    ends: Vec<u32>,
    hashes: Vec<NameHash>,
}

impl Names {
    pub fn push(&mut self, name: &str) -> Name {
        let start = self.text.len();
        self.text.extend(name.split('\0'));
        self.hashes.push(NameHash::of(&self.text[start..]));
        self.ends.push(self.text.len() as u32);
        self.text.push('\0');
        Name(self.ends.len() as u32 - 1)
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn text(&self, name: Name) -> &str {
        let start = name.index().checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        &self.text[start as usize..self.ends[name.index()] as usize]
    }

    pub fn hash(&self, name: Name) -> NameHash {
        self.hashes[name.index()]
    }
}

impl From<String> for Names {
    fn from(text: String) -> Self {
        let ends = memchr::memchr_iter(0, text.as_bytes()).map(|end| end as u32).collect();
        let hashes = text.split_terminator('\0').map(NameHash::of).collect();
        Self { text, ends, hashes }
    }
}

impl Serialize for Names {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
