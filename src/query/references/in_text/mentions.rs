//! Finds the lines that only speak of a symbol: comments, prose in strings, documents, data, and the code of a language
//! that cannot use it. A rename that leaves them alone still compiles, but leaves them wrong.
//!
//! Invariant: a name that is a plain word counts only where it is marked as code, so that `total` does not list every
//! sentence about a total.

use super::{Target, offsets_and_lines};
use crate::base::text::{last_word, qualifier_before};
use crate::base::words;
use crate::query::references::by_name::used_name;
use crate::semantics::extract::occurrences::is_in_prose;
use crate::semantics::lang::{self, templates};
use crate::store::tables::SourceRow;

/// The lines of a file that mention the symbol, in order. Some of them may also use it.
pub fn lines(source: &SourceRow, target: &Target) -> Vec<u32> {
    let SourceRow { path, text } = source;
    let name = used_name(target.symbol);
    let owner = last_word(target.symbol.owner_name());
    let is_plain_word = words::pieces(name).nth(1).is_none();
    let mut found: Vec<(usize, u32)> = offsets_and_lines(text, name).collect();
    found.retain(|&(offset, _)| {
        let (before, after) = (&text[..offset], &text[offset + name.len()..]);
        let qualifier = qualifier_before(before);
        let is_of_owner = !owner.is_empty() && qualifier == Some(owner);
        let is_marked = qualifier.is_none() && (before.ends_with('`') || after.starts_with("()"));
        !is_plain_word || is_of_owner || is_marked
    });
    // In code that can use the symbol, the linker has decided what each name means.
    if !found.is_empty()
        && target.may_be_used_in(path, text)
        && !templates::is_template(path)
        && let Some(language) = lang::of_path(path)
    {
        let Some(tree) = language.parse(text) else { return Vec::new() };
        found.retain(|&(offset, _)| is_in_prose(tree.root(), offset));
    }
    let mut lines: Vec<u32> = found.into_iter().map(|(_, line)| line).collect();
    lines.dedup();
    lines
}
