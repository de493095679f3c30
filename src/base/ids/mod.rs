//! The typed names of things in an index: files, symbols, indexes and shards.
//!
//! Invariant: an id is taken apart only here, by the grammar below, which `docs/format.md` repeats for users.
//!
//! ```text
//! symbol id = path ":" key
//! path      = a file's path from the root of the tree, with "/" between folders; any character may occur in it
//! key       = ""                           the file's top level
//!           | qualified [variant] [twin]
//! qualified = name {"." name}              the enclosing types and functions, then the symbol's own name
//! variant   = "(" types ")"                the parameter types, in languages with overloads
//!           | "`" count ["(" types ")"]    the number of type parameters, in C#
//!           | "@" trait                    the trait of a Rust trait implementation
//!           | "/" count                    the number of parameters, in Erlang
//! twin      = "~" number                   the second or later of symbols that are otherwise equal
//!
//! hash      = 64 lower-case hex digits     the BLAKE3 of a file's bytes
//! index id  = hash                         the hash of a manifest
//! ```
//!
//! Nothing is escaped, so both a path and a key can hold colons. [`SymbolId`] therefore remembers where its path
//! ends, and says how that place is found in an id that arrives as text.

mod file_path;
mod hash;
mod symbol_id;
#[cfg(test)]
mod tests;

pub use file_path::FilePath;
pub use hash::{ContentHash, IndexId, is_hex};
pub use symbol_id::SymbolId;

/// Makes a type with an `as_str` method read, compare, hash and serialize exactly as that text does.
macro_rules! reads_as_text {
    ($name:ident) => {
        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                self.as_str()
            }
        }

        impl std::borrow::Borrow<str> for $name {
            fn borrow(&self) -> &str {
                self.as_str()
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.as_str() == other.as_str()
            }
        }

        impl Eq for $name {}

        impl PartialEq<str> for $name {
            fn eq(&self, other: &str) -> bool {
                self.as_str() == other
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, other: &&str) -> bool {
                self.as_str() == *other
            }
        }

        impl PartialEq<String> for $name {
            fn eq(&self, other: &String) -> bool {
                self.as_str() == other
            }
        }

        impl PartialEq<$name> for &str {
            fn eq(&self, other: &$name) -> bool {
                *self == other.as_str()
            }
        }

        impl PartialEq<$name> for String {
            fn eq(&self, other: &$name) -> bool {
                self == other.as_str()
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                self.as_str()
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.as_str().to_owned()
            }
        }

        impl Ord for $name {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                self.as_str().cmp(other.as_str())
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.as_str().hash(state);
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self.as_str(), f)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(self.as_str(), f)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                String::schema_name()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    };
}
use reads_as_text;
