//! The path of a file inside an indexed tree.
//!
//! Invariant: it is relative to the root and has `/` between folders on every platform. It is never a path of this
//! machine, which is a `std::path::Path`. The functions of [`crate::base::paths`] work on it.

use std::convert::Infallible;
use std::str::FromStr;

use super::{SymbolId, reads_as_text};

#[derive(Clone, Default)]
pub struct FilePath(String);

reads_as_text!(FilePath);

impl FilePath {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The id of the symbol that stands for the file's top level. The ids of all its other symbols start with it.
    pub fn top_level(&self) -> SymbolId {
        SymbolId::new(self, "")
    }
}

impl From<String> for FilePath {
    fn from(path: String) -> Self {
        Self(path)
    }
}

impl From<&str> for FilePath {
    fn from(path: &str) -> Self {
        Self(path.to_owned())
    }
}

impl FromStr for FilePath {
    type Err = Infallible;

    fn from_str(path: &str) -> Result<Self, Infallible> {
        Ok(path.into())
    }
}
