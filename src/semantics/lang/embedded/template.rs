//! Reads a template by translating it to the language that it holds. `link/templates.rs` has the whole recipe.
//!
//! Invariant: a template never counts as parsed only in part. Whatever its translation misses is still among the
//! names that `lang::templates` finds.

use xxhash_rust::xxh3::xxh3_64;

use crate::base::kinds::Reason;
use crate::base::text::line_ends;
use crate::semantics::extract::{Collector, Extraction, Node, Purpose};
use crate::semantics::facts::TOP_LEVEL;
use crate::semantics::lang::{Language, Syntax};

/// A kind of template file.
pub struct Format {
    /// The deep language that it is translated to.
    pub language: &'static Language,
    /// Gives the code of a file, with each name on the line that it has there. Where it can, it also keeps the column.
    pub translate: fn(&str) -> String,
}

impl Format {
    pub(super) fn extract(&self, file: &str, purpose: Purpose) -> Result<Extraction, Reason> {
        let Syntax::Deep(grammar, read) = &self.language.syntax else { return Err(Reason::SyntaxErrors) };
        let read_template = |out: &mut Collector, root: Node| {
            out.mark_as_template();
            read(out, root);
        };
        let mut extraction = self.language.extract_with(grammar, read_template, &(self.translate)(file), purpose)?;
        extraction.shortfall = None;
        cover_markup(&mut extraction, file);
        Ok(extraction)
    }
}

/// A kind of template file that has a reader of its own.
pub struct Markup {
    /// The deep language whose grammar parses any expressions.
    pub language: &'static Language,
    /// It is given the root of an empty file in that language, and the text of the template.
    pub read: fn(&mut Collector, Node, &str),
}

impl Markup {
    pub(super) fn extract(&self, file: &str, purpose: Purpose) -> Result<Extraction, Reason> {
        let grammar = self.language.grammar().ok_or(Reason::SyntaxErrors)?;
        let read = |out: &mut Collector, root: Node| {
            out.mark_as_template();
            (self.read)(out, root, file);
        };
        let mut extraction = self.language.extract_with(grammar, read, "", purpose)?;
        cover_markup(&mut extraction, file);
        Ok(extraction)
    }
}

/// Makes the top level span the whole file, and makes any edit but one of white space a change to it.
fn cover_markup(extraction: &mut Extraction, file: &str) {
    span_file(extraction, file);
    let visible: Vec<u8> = file.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    extraction.definitions[TOP_LEVEL.index()].body = xxh3_64(&visible);
}

pub(super) fn span_file(extraction: &mut Extraction, file: &str) {
    let text = file.trim_end();
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    let end = (line_ends(text) + 1, last_line.len() as u32);
    extraction.definitions[TOP_LEVEL.index()].end = end;
}
