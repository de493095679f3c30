//! Ties each use of a name to the symbols of the index: the one that holds it, and the one that it means.
//!
//! Invariant: a use means a symbol only if every definition of its SCIP symbol is the name of that very symbol.
//! Whatever is in doubt is [`Target::Unclear`], which neither adds an edge nor removes one.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use scip::symbol::is_local_symbol;

use super::documents::Document;
use super::freshness::{Spelled, SpelledDocument};
use crate::base::kinds::Kind;
use crate::store::tables::SymbolRow;

/// How far the end of a list of type arguments is looked for. A `<` that compares has no such end.
const MAX_TYPE_ARGUMENT_CHARS: usize = 500;

/// What the compiler says that a name means.
pub enum Target<'a> {
    Symbol(&'a SymbolRow),
    /// No document defines it, so it is in a dependency.
    Outside,
    /// It is a local variable, has several definitions, or is defined in a refused document.
    Unclear,
}

/// One use of a name.
pub struct Site<'a> {
    /// The innermost symbol around the use.
    pub within: &'a SymbolRow,
    pub word: &'a str,
    pub target: Target<'a>,
    pub is_call: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Line<'a> {
    pub path: &'a str,
    /// This counts from 1.
    pub number: u32,
}

/// The uses of names on each line.
pub type Sites<'a> = FxHashMap<Line<'a>, Vec<Site<'a>>>;

/// The symbols of each file. They are in the order of their starts, with an outer one before those inside it.
struct SymbolsByFile<'a>(FxHashMap<&'a str, Vec<&'a SymbolRow>>);

/// A SCIP symbol, told apart from all others in all documents.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    /// This is empty unless the SCIP symbol is a local one, whose number means something only in its own document.
    path: &'a str,
    scip_symbol: &'a str,
}

/// Where the SCIP symbols are defined.
struct Definitions<'a> {
    /// For each definition in a fresh document, the symbol that it is the name of, if the index has one.
    fresh: FxHashMap<Identity<'a>, Vec<Option<&'a SymbolRow>>>,
    /// The SCIP symbols that refused documents define.
    refused: FxHashSet<&'a str>,
}

pub fn find<'a>(symbols: &'a [SymbolRow], fresh: &[SpelledDocument<'a>], refused: &[&'a Document]) -> Sites<'a> {
    let symbols = SymbolsByFile::new(symbols);
    let definitions = Definitions::new(&symbols, fresh, refused);
    let mut sites = Sites::default();
    for SpelledDocument { path, occurrences } in fresh {
        for used in occurrences.iter().filter(|spelled| !spelled.occurrence.is_definition) {
            let Some(within) = symbols.user_at(path, used) else { continue };
            // The name of an object literal's method counts as a use of the method that it implements. It has
            // brackets after it, but is no call.
            let is_declaration = within.name == used.word && within.start_line == used.line();
            sites.entry(Line { path, number: used.line() }).or_default().push(Site {
                within,
                word: used.word,
                target: definitions.target(path, &used.occurrence.symbol),
                is_call: looks_like_call(used, path) && !is_declaration,
            });
        }
    }
    sites
}

impl<'a> SymbolsByFile<'a> {
    fn new(symbols: &'a [SymbolRow]) -> Self {
        let mut by_file = FxHashMap::<&str, Vec<&SymbolRow>>::default();
        for row in symbols {
            by_file.entry(&row.path).or_default().push(row);
        }
        for rows in by_file.values_mut() {
            rows.sort_by_key(|row| (row.start_line, row.start_column, Reverse(row.end_line), row.qualified.len()));
        }
        Self(by_file)
    }

    /// The symbols around an occurrence. The innermost comes first, since it is the last to start.
    fn around(&self, path: &str, spelled: &Spelled) -> impl Iterator<Item = &'a SymbolRow> {
        let rows = self.0.get(path).map_or(&[][..], Vec::as_slice);
        let position = (spelled.line(), spelled.before.len() as u32);
        let started = &rows[..rows.partition_point(|row| (row.start_line, row.start_column) <= position)];
        started.iter().rev().copied().filter(move |row| position < (row.end_line, row.end_column))
    }

    /// The symbol whose code holds a use. What a method assigns to a field is the method's code.
    fn user_at(&self, path: &str, used: &Spelled) -> Option<&'a SymbolRow> {
        let mut around = self.around(path, used);
        let innermost = around.next()?;
        if innermost.kind.is_field_or_variant()
            && let Some(outer) = around.find(|row| !row.kind.is_field_or_variant())
            && outer.kind.is_callable()
        {
            return Some(outer);
        }
        Some(innermost)
    }

    /// The symbol of which a definition is the name.
    fn defined_by(&self, path: &str, definition: &Spelled) -> Option<&'a SymbolRow> {
        // The fields of `int a, b` can span the same text.
        let mut around = self.around(path, definition);
        let row = around.find(|row| !row.kind.is_field_or_variant() || row.name == definition.word)?;
        // A parameter or a local can have the name of the symbol around it. A parameter's SCIP symbol ends in `(name)`.
        let is_parameter = definition.occurrence.symbol.ends_with(')');
        let is_local = definition.before.ends_with("let ") && row.kind != Kind::Function;
        if row.name != definition.word || is_parameter || is_local {
            return None;
        }
        Some(row)
    }
}

impl<'a> Identity<'a> {
    fn new(path: &'a str, scip_symbol: &'a str) -> Self {
        Self { path: if is_local_symbol(scip_symbol) { path } else { "" }, scip_symbol }
    }
}

impl<'a> Definitions<'a> {
    fn new(symbols: &SymbolsByFile<'a>, fresh: &[SpelledDocument<'a>], refused: &[&'a Document]) -> Self {
        let mut definitions = Self { fresh: FxHashMap::default(), refused: FxHashSet::default() };
        for SpelledDocument { path, occurrences } in fresh {
            for definition in occurrences.iter().filter(|spelled| spelled.occurrence.is_definition) {
                let identity = Identity::new(path, &definition.occurrence.symbol);
                definitions.fresh.entry(identity).or_default().push(symbols.defined_by(path, definition));
            }
        }
        for occurrence in refused.iter().flat_map(|document| &document.occurrences) {
            if occurrence.is_definition {
                definitions.refused.insert(&occurrence.symbol);
            }
        }
        definitions
    }

    /// What a SCIP symbol means where the file at `path` uses it.
    fn target(&self, path: &'a str, scip_symbol: &'a str) -> Target<'a> {
        let Some(rows) = self.fresh.get(&Identity::new(path, scip_symbol)) else {
            let is_of_the_tree = self.refused.contains(scip_symbol) || is_local_symbol(scip_symbol);
            return if is_of_the_tree { Target::Unclear } else { Target::Outside };
        };
        match rows[0] {
            Some(first) if rows.iter().all(|&row| row == Some(first)) => Target::Symbol(first),
            _ => Target::Unclear,
        }
    }
}

/// SCIP does not tell a call from any other use, so the text around the name must. These count: `f(`, `f!(`, `f?.(`,
/// `f::<T>(`, `new F`, and the JSX tag `<F`.
fn looks_like_call(spelled: &Spelled, path: &str) -> bool {
    let Spelled { before, word, after, .. } = spelled;
    let is_name = word.chars().all(|letter| letter.is_alphanumeric() || "_$#".contains(letter));
    let after_marks = after.trim_start_matches([' ', '!', '?']).trim_start_matches("::");
    let next = skip_type_arguments(after_marks);
    let has_arguments = next.starts_with('(') || next.starts_with(".(");
    // The `<` of `List<Item>` follows a name, and that of a tag does not.
    let is_jsx_file = path.ends_with("sx");
    let is_tag = is_jsx_file && before.strip_suffix('<').is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
    is_name && (has_arguments || is_tag || before.ends_with("new "))
}

/// The text after the `<…>` that it starts with, if any. It is empty if the bracket does not close.
fn skip_type_arguments(text: &str) -> &str {
    if !text.starts_with('<') {
        return text;
    }
    let mut depth = 0;
    for (at, letter) in text.char_indices().take(MAX_TYPE_ARGUMENT_CHARS) {
        match letter {
            '<' => depth += 1,
            // The arrows `=>` and `->` of a function type close nothing.
            '>' if !text[..at].ends_with(['=', '-']) => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return &text[at + 1..];
        }
    }
    ""
}
