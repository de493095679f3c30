//! Finds the symbol that someone means: by its id, by its id without the suffix, or by its name.
//!
//! Invariant: [`Index::symbol`] never picks among symbols that fit equally well. It refuses, and lists their ids.

mod files;
mod places;
mod spellings;

pub use files::skipped;
pub use places::{innermost_at, keeps_line_from_fields};

use crate::base::error::{Error, Result};
use crate::base::kinds::Kind;
use crate::base::paths;
use crate::base::text::{self, ends_with_part};
use crate::semantics::lang;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, NameRow, SymbolRow};

const SHOWN_CANDIDATES: usize = 10;
const SHOWN_NEAR_MATCHES: usize = 3;
/// Too many names begin with a shorter text than this to be read for a suggestion.
const MIN_NEAR_MATCH_PREFIX: usize = 2;
const PATH_MARKS: [char; 2] = ['/', '.'];

/// A symbol as a person or a tool names it.
pub struct Wanted<'a> {
    /// An id, `path::name`, a path, or a name with any of its qualifiers.
    pub text: &'a str,
    /// The path of the symbol's file, or the end of that path.
    pub file: Option<&'a str>,
    pub kind: Option<Kind>,
}

/// A name, and the file to look for it in if one was given.
struct NameInFile<'a> {
    file: Option<&'a str>,
    name: &'a str,
}

impl<'a> Wanted<'a> {
    pub fn named(text: &'a str) -> Self {
        Self { text, file: None, kind: None }
    }

    fn trimmed(&self) -> &'a str {
        self.text.trim().trim_start_matches("./")
    }

    /// Divides `cart.py:total` or `cart.py::total`. A file in the text wins over the `file` field.
    fn split(&self) -> NameInFile<'a> {
        if let Some((file, name)) = self.trimmed().split_once(':')
            && (file.contains('.') || lang::of_path(file).is_some())
        {
            return NameInFile { file: Some(file), name: name.trim_start_matches(':') };
        }
        NameInFile { file: self.file.map(|file| file.trim_start_matches("./")), name: self.trimmed() }
    }
}

/// Spells `Cart::add` and `Cart#add` as `Cart.add`. JavaScript's private `Cart.#items` keeps its mark.
fn dotted(name: &str) -> String {
    name.replace("::", ".").replace('#', ".").replace("..", ".#")
}

impl Index {
    /// The one symbol that is meant. If there is none, or there are several, the error's hint says how to go on.
    pub fn symbol(&self, wanted: &Wanted) -> Result<SymbolRow> {
        let mut found = self.candidates(wanted)?;
        if let Some(namesake) = found.iter().find(|symbol| symbol.name == wanted.text && wanted.file.is_none())
            && let Some(file) = self.row::<FileRow>(wanted.text)?
        {
            let error = files::no_symbols_in(&file);
            let of_file = error.hint.clone().unwrap_or_default();
            return Err(error.hint(format!("{of_file}; a symbol of that name is {}", text::printable(&namesake.id))));
        }
        if !found.iter().any(|symbol| is_spelled_exactly(symbol, wanted))
            && let Some(top_levels) = self.top_levels_at(wanted.trimmed(), found.is_empty())?
        {
            found = top_levels;
        }
        if found.is_empty() {
            found = self.otherwise_spelled(wanted)?;
        }
        match found.len() {
            0 => {
                let message = format!("no symbol `{}` in {}", text::printable(wanted.text), self.at.label());
                Err(Error::usage(message).hint(self.hint_for_unknown(wanted)?))
            }
            1 => Ok(found.remove(0)),
            _ => Err(ambiguous(wanted, &found)),
        }
    }

    /// The top levels of the files that `path` means, if it means any. It fails for a file that has no symbols.
    fn top_levels_at(&self, path: &str, is_no_name: bool) -> Result<Option<Vec<SymbolRow>>> {
        // Looking for the end of a path takes a scan of all paths, which a plain name is not worth.
        if !is_no_name && !path.contains(PATH_MARKS) {
            return Ok(None);
        }
        let files = self.files_at(path.trim_end_matches(':'))?;
        let Some(first) = files.first() else { return Ok(None) };
        let mut top_levels = Vec::new();
        for file in &files {
            top_levels.extend(self.row::<SymbolRow>(&file.path.top_level())?);
        }
        if top_levels.is_empty() {
            return Err(files::no_symbols_in(first));
        }
        Ok(Some(top_levels))
    }

    /// Says why the file before a name has no symbols, or else suggests symbols with a similar name.
    fn hint_for_unknown(&self, wanted: &Wanted) -> Result<String> {
        if let Some(path) = wanted.split().file
            && let Some(file) = self.row::<FileRow>(path)?
            && !file.has_facts()
        {
            return Ok(files::no_symbols_in(&file).hint.unwrap_or_default());
        }
        let near_matches = self.near_matches(wanted)?;
        if near_matches.is_empty() {
            return Ok("find its id with symbol.search".to_owned());
        }
        let questions: String = near_matches.iter().map(|row| format!("{}? ", text::printable(&row.id))).collect();
        Ok(format!("did you mean {questions}find its id with symbol.search"))
    }

    /// Symbols whose name the wanted one may be a slip for. Only names that share its first half are read.
    fn near_matches(&self, wanted: &Wanted) -> Result<Vec<NameRow>> {
        let qualified = dotted(wanted.split().name).to_lowercase();
        let name = qualified.rsplit('.').next().unwrap_or_default();
        let first_half = &name[..name.floor_char_boundary(name.len().div_ceil(2))];
        if first_half.len() < MIN_NEAR_MATCH_PREFIX {
            return Ok(Vec::new());
        }
        let rows = self.rows::<NameRow>(Keys::Prefix(first_half))?;
        let Some(nearest) = text::nearest(name, rows.iter().map(|row| row.term.as_str())) else {
            return Ok(Vec::new());
        };
        Ok(rows.iter().filter(|row| row.term == nearest).take(SHOWN_NEAR_MATCHES).cloned().collect())
    }

    /// Whether any file of the index lies below this folder.
    pub fn has_folder(&self, path: &str) -> Result<bool> {
        let prefix = format!("{}/", path.trim_start_matches("./").trim_end_matches('/'));
        let shard_has_files = self.map_shards(Keys::Prefix(&prefix), |files: Vec<FileRow>| !files.is_empty())?;
        Ok(shard_has_files.contains(&true))
    }

    /// The symbol with the wanted id, or else those with the wanted name that fit best.
    pub fn candidates(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let text = wanted.trimmed();
        let NameInFile { file, name } = wanted.split();
        // The text may be an id, a name at the top of its file, or a path that stands for the file's top level.
        let possible_ids = [text.to_owned(), format!("{}:{name}", file.unwrap_or("")), format!("{text}:")];
        for id in possible_ids {
            if let Some(symbol) = self.row::<SymbolRow>(&id)?
                && wanted.kind.is_none_or(|kind| kind == symbol.kind)
            {
                return Ok(vec![symbol]);
            }
        }

        let mut found = self.namesakes(wanted)?;
        if !found.is_empty() && self.row::<FileRow>(text)?.is_some() {
            // A bare word such as `build` may be the last part of a longer name. Any other path means its file.
            found.retain(|symbol| symbol.name == wanted.text && !text.contains(PATH_MARKS));
        }
        let name = dotted(name);
        // Namesakes are found whatever their letter case, but those that agree in it come first.
        prefer(&mut found, |symbol| ends_with_part(&symbol.qualified, &name, '.'));
        prefer(&mut found, |symbol| Some(symbol.path.as_str()) == file && symbol.qualified == name);
        // Many a function or type shares its name with a field somewhere, which is then seldom what is meant.
        prefer(&mut found, |symbol| !symbol.kind.is_field_or_variant());
        // Tests declare throwaway classes under well-known names.
        prefer(&mut found, |symbol| !is_inside_a_test(symbol));
        // A Java constructor has the name of its class.
        prefer(&mut found, |symbol| symbol.kind != Kind::Constructor);
        Ok(found)
    }

    /// Every symbol that has the wanted name, file and kind.
    fn namesakes(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let NameInFile { file, name } = wanted.split();
        self.named_in(file, &dotted(name), wanted.kind)
    }

    /// The symbols whose qualified name ends with `name`, in any letter case.
    fn named_in(&self, file: Option<&str>, name: &str, kind: Option<Kind>) -> Result<Vec<SymbolRow>> {
        let name = name.to_lowercase();
        // A test's title can hold dots, so the symbol's own name may start after any of them.
        let mut terms: Vec<&str> = name.match_indices('.').map(|(dot, _)| &name[dot + 1..]).collect();
        terms.push(&name);
        terms.sort_unstable();

        let name_rows = self.rows::<NameRow>(Keys::AnyOf(&terms))?;
        let mut ids: Vec<&str> = name_rows.iter().map(|row| row.id.as_str()).collect();
        ids.sort_unstable();

        let mut found = self.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
        found.retain(|symbol| {
            ends_with_part(&symbol.qualified.to_lowercase(), &name, '.')
                && file.is_none_or(|file| ends_with_part(&symbol.path, file, '/'))
                && kind.is_none_or(|kind| kind == symbol.kind)
        });
        Ok(found)
    }
}

/// Whether the wanted text is the symbol's id or path, or its name in the same letter case.
fn is_spelled_exactly(symbol: &SymbolRow, wanted: &Wanted) -> bool {
    let text = wanted.trimmed();
    symbol.id.as_str() == text
        || symbol.path.as_str() == text
        || ends_with_part(&symbol.qualified, &dotted(wanted.split().name), '.')
}

/// Keeps only the preferred symbols, unless that would leave none.
fn prefer(symbols: &mut Vec<SymbolRow>, is_preferred: impl Fn(&SymbolRow) -> bool) {
    if symbols.iter().any(&is_preferred) {
        symbols.retain(is_preferred);
    }
}

fn is_inside_a_test(symbol: &SymbolRow) -> bool {
    paths::is_test(&symbol.path) && symbol.qualified.to_lowercase().starts_with("test")
}

fn ambiguous(wanted: &Wanted, found: &[SymbolRow]) -> Error {
    let shown_ids: Vec<_> = found.iter().take(SHOWN_CANDIDATES).map(|symbol| text::printable(&symbol.id)).collect();
    let more = if found.len() > shown_ids.len() { "; symbol.search lists the rest" } else { "" };
    Error::usage(format!("`{}` is the name of {} symbols", text::printable(wanted.text), found.len()))
        .hint(format!("use one of these ids: {}{more}", shown_ids.join(", ")))
}
