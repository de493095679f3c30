//! Holds a file's strings, and says how names are compared and which uses they answer to.
//!
//! Invariant: a [`Name`] means something only in its own file. Across files, names are compared by
//! their [`NameHash`].

use serde::{Deserialize, Serialize, Serializer};
use xxhash_rust::{const_xxh3, xxh3};

use super::Name;

/// Names that no program can spell, for members and labels that have a role in linking.
pub mod special {
    /// What creating an instance runs, such as Python's `__init__`.
    pub const CONSTRUCTOR: &str = "<new>";
    /// What calling a value of the type runs, such as Python's `__call__`.
    pub const CALL: &str = "<call>";
    /// What `value->member` runs first.
    pub const ARROW: &str = "<arrow>";
    /// What `*value` runs.
    pub const DEREF: &str = "<deref>";
    /// What `value[index]` runs.
    pub const ITEM: &str = "<item>";
    /// Where a lookup goes on if it finds nothing here, such as the target of Rust's `Deref` or
    /// CommonJS's `module.exports`.
    pub const DELEGATE: &str = "<delegate>";
    /// The object that a class's name stands for where it is a value, such as Kotlin's `companion object`.
    pub const OBJECT: &str = "<object>";
    /// A module or type whose members are all imported, as in `from store import *`.
    pub const WILDCARD: &str = "*";
    /// Names a type whose members can turn up where the linker does not follow them: the result of an implicit
    /// conversion, or a base of a package object. Its value is a `Mention`.
    pub const LENDER: &str = "<lender>";
    /// A name that a wildcard import leaves out. Its value is a `Keyword` with that name and the module.
    pub const LEFT_OUT: &str = "<left out>";
    /// An export that no public symbol shows, such as Rust's `pub use`. Its value is a `Keyword` with the exported
    /// name, which may be [`WILDCARD`].
    pub const EXPORT: &str = "<export>";
    /// Like an [`EXPORT`], but no promise to users, as with Rust's `#[doc(hidden)] pub use`.
    pub const HIDDEN_EXPORT: &str = "<hidden export>";
    /// Marks a public symbol that is no promise to users, as Rust's `#[doc(hidden)]` does.
    pub const HIDDEN: &str = "<hidden>";
    /// An entry of a list that names all of a module's exports, such as Python's `__all__`. Its value is like that of
    /// an [`EXPORT`], or else unknown, which only shows that there is a list.
    pub const LISTED: &str = "<listed>";
    /// Marks a type whose fields are the keys of a dictionary, as those of Python's `TypedDict` are.
    pub const KEYED: &str = "<keyed>";
    /// Marks a type whose methods run in the classes that include it, as those of a Ruby module do.
    pub const MIXIN: &str = "<mixin>";
    /// In a file's top level, a tuple of an instance of some type and an object that stands behind all such instances,
    /// as the `value` of a React provider does. In a type, it marks that the type is nothing but those objects.
    pub const PROVIDED: &str = "<provided>";
    /// The type parameter that stands for a value whose type is only presumed from its name. Its bound is that type.
    pub const PRESUMED: &str = "<presumed>";
    /// The label of a lambda that is written after a call's brackets, as in `retry(3) { ... }`.
    pub const TRAILING: &str = "<trailing>";
    /// The conversions that a type declares and that need no cast, such as C#'s `implicit operator`.
    pub const IMPLICIT_CONVERSION: &str = "<implicit>";
    /// The type of a literal such as `1`, which is an `int` that also converts to the narrower integers.
    pub const INT_CONSTANT: &str = "<int>";
    /// The instance that a template is the class of, whose members a tag sets.
    pub const COMPONENT: &str = "<component>";
    /// The member of a component's file that holds its props. Every such file has one.
    pub const PROPS: &str = "<props>";
    /// Marks a file that is a template, or the symbol without a name that is the markup of a component.
    pub const TEMPLATE: &str = "<template>";
    /// Marks a template that shows nothing in the place of a missing member, as Django's do.
    pub const LENIENT: &str = "<lenient>";
    /// What a file gives to a template. Its value is a call of an `Expr::Template`, whose arguments are the scopes, then
    /// the variables as keywords, and last a spread if the file passes on what it was given itself.
    pub const RENDER: &str = "<render>";
    /// A value that any file can find by a key. It is a `Keyword` with that key, as are the next two.
    pub const REGISTERED: &str = "<registered>";
    /// A member for another class. The keyword's value pairs an instance of that class with the member.
    pub const ATTACHED: &str = "<attached>";
    /// A function that an event calls. The keyword's value pairs the event with the function.
    pub const LISTENER: &str = "<listener>";
    /// The type parameter that stands for the receiver, such as Swift's `Self`.
    pub const SELF: &str = "<self>";
}

/// The hash of a name's text, by which names are compared across files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameHash(u64);

impl NameHash {
    pub fn of(name: &str) -> Self {
        Self(xxh3::xxh3_64(name.as_bytes()))
    }

    /// The same hash as [`Self::of`] gives, for use in constants.
    pub const fn of_const(name: &str) -> Self {
        Self(const_xxh3::xxh3_64(name.as_bytes()))
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

/// The set of uses that a name answers to. It lets a Java field and method, or a Rust module and
/// function, share a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Space(u8);

impl Space {
    /// The name is read or assigned, as in `cart.total`.
    pub const VALUE: Self = Self(1);
    /// The name is called, as in `cart.total()`.
    pub const CALL: Self = Self(2);
    /// The name is a type or a module, such as `Cart` in `cart: Cart`.
    pub const TYPE: Self = Self(4);
    /// The name is invoked as a Rust macro, as in `total!()`.
    pub const MACRO: Self = Self(8);
    /// The name labels an argument of a constructor whose parameter is also a field, as in a C# record.
    pub const LABEL: Self = Self(16);
    /// The name starts the path of an import, and so cannot mean what the imports beside it bring in.
    pub const IMPORT: Self = Self::TYPE.and(Self(32));
    /// The name is a value that may be called, as a JavaScript function is.
    pub const TERM: Self = Self::VALUE.and(Self::CALL);
    /// The name answers to every use, as all of Python's names do.
    pub const ANY: Self = Self::TERM.and(Self::TYPE).and(Self::MACRO);

    /// The uses that are in either space.
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The uses that are in both spaces.
    pub fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// A file's strings. Only their text is stored, and the rest is worked out when that is read.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(from = "String")]
pub struct Names {
    /// All strings in order, each followed by a NUL.
    text: String,
    /// The offset in `text` of each string's NUL.
    ends: Vec<u32>,
    hashes: Vec<NameHash>,
}

impl Names {
    /// Adds a string without looking for an equal one. Any NUL in it is left out.
    pub fn push(&mut self, name: &str) -> Name {
        let start = self.text.len();
        self.text.extend(name.split('\0'));
        self.hashes.push(NameHash::of(&self.text[start..]));
        self.ends.push(self.text.len() as u32);
        self.text.push('\0');
        Name(self.ends.len() as u32 - 1)
    }

    pub fn has(&self, name: NameHash) -> bool {
        self.hashes.contains(&name)
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn text(&self, name: Name) -> &str {
        let index = name.index();
        let start = if index == 0 { 0 } else { self.ends[index - 1] + 1 };
        &self.text[start as usize..self.ends[index] as usize]
    }

    pub fn hash(&self, name: Name) -> NameHash {
        self.hashes[name.index()]
    }

    /// The hash of a name that may be out of range, as one in unchecked facts can be.
    pub(super) fn checked_hash(&self, name: Name) -> Option<NameHash> {
        self.hashes.get(name.index()).copied()
    }

    /// Whether the last string has its NUL. One without has a hash but no end.
    pub(super) fn is_terminated(&self) -> bool {
        self.hashes.len() == self.ends.len()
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
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
