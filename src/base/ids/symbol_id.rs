//! The id of a symbol: `path:key`.
//!
//! Invariant: the path and the key that an id was made from come back out of it, whatever characters they hold.
//! Text alone cannot always show which colon divides them, so whoever reads an id from a table calls
//! [`SymbolId::settle`], as `Index` does for every row that it gives out.

use std::convert::Infallible;
use std::str::FromStr;

use super::reads_as_text;
use crate::base::paths;

/// Routes and resources have ids of the same form, in the file that declares them. What has no file has its kind in
/// place of the path, as in `env:PORT`.
#[derive(Clone, Default)]
pub struct SymbolId {
    text: Box<str>,
    /// Where the colon after the path is. It is the length of `text` if there is no colon.
    path_end: usize,
}

reads_as_text!(SymbolId);

impl SymbolId {
    pub fn new(path: &str, key: &str) -> Self {
        Self { text: [path, ":", key].concat().into(), path_end: path.len() }
    }

    /// Stands for a file that has no symbols, such as plain text. It is the path alone.
    pub fn without_key(path: &str) -> Self {
        Self { text: path.into(), path_end: path.len() }
    }

    /// Reads an id without knowing the files of its tree. That is exact if the text has one colon. Otherwise it
    /// takes the first colon that follows a file name with an extension, or else the very first, as for a `Makefile`.
    pub fn parse(text: &str) -> Self {
        let follows_extension = |&colon: &usize| paths::file_name(&text[..colon]).contains('.');
        let path_end = colons(text).find(follows_extension).or_else(|| colons(text).next());
        Self { text: text.into(), path_end: path_end.unwrap_or(text.len()) }
    }

    /// Whether the text can be divided into a path and a key in more than one way.
    pub fn is_ambiguous(&self) -> bool {
        colons(&self.text).nth(1).is_some()
    }

    /// Every start of the text that could be its path, the shortest first.
    pub fn possible_paths(&self) -> impl Iterator<Item = &str> {
        colons(&self.text).map(|colon| &self.text[..colon])
    }

    /// Makes the path the longest one that is a file of the tree. The id stays as it is if none is.
    pub fn settle(&mut self, is_file: impl Fn(&str) -> bool) {
        if let Some(path) = self.possible_paths().filter(|path| is_file(path)).last() {
            self.path_end = path.len();
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn path(&self) -> &str {
        &self.text[..self.path_end]
    }

    /// What follows `path:`, such as `Cart.add(Item,int)`. It tells the symbol from the others of its file.
    pub fn key(&self) -> &str {
        self.text.get(self.path_end + 1..).unwrap_or("")
    }

    /// The id of the top level of the same file.
    pub fn top_level(&self) -> Self {
        Self::new(self.path(), "")
    }

    pub fn is_top_level(&self) -> bool {
        self.path_end + 1 == self.text.len()
    }

    /// Whether it is declared inside `outer`, at any depth, as `shop.py:Cart.add` is in `shop.py:Cart`.
    pub fn is_inside(&self, outer: &Self) -> bool {
        self.strip_prefix(outer.as_str()).is_some_and(|rest| rest.starts_with('.'))
    }

    /// The key without its variant and twin number: `Cart.add` for `Cart.add(Item,int)~2`.
    pub fn qualified(&self) -> &str {
        qualified_name(self.key())
    }

    /// The last part of the qualified name: `add` for `Cart.add(Item,int)`.
    pub fn name(&self) -> &str {
        self.qualified().rsplit('.').next().unwrap_or_default()
    }

    /// Whether it is a member of a Rust trait implementation, such as `Buffer.fmt@Debug`.
    pub fn implements_trait(&self) -> bool {
        self.key()[self.qualified().len()..].starts_with('@')
    }

    /// The id of the first of the twins that this symbol may be one of: `a.py:f` for `a.py:f~2`.
    pub fn first_twin(&self) -> Self {
        match self.key().rsplit_once('~') {
            Some((first, number)) if number.parse::<u32>().is_ok() => Self::new(self.path(), first),
            _ => self.clone(),
        }
    }
}

impl FromStr for SymbolId {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::parse(text))
    }
}

fn colons(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b':', text.as_bytes())
}

/// A key without its variant and twin number.
///
/// A mark that opens a name belongs to the name, as in the destructor `File.~File`. The title of a test can hold any
/// mark, so code that has the symbol's row should read its `qualified` column instead.
fn qualified_name(key: &str) -> &str {
    let opens_name = |at: usize| at == 0 || key[..at].ends_with('.');
    let suffix_start = key.match_indices(['(', '`', '@', '~']).map(|(at, _)| at).find(|&at| !opens_name(at));
    let name = &key[..suffix_start.unwrap_or(key.len())];
    match name.rsplit_once('/') {
        Some((without_arity, count)) if count.parse::<u32>().is_ok() => without_arity,
        _ => name,
    }
}
