//! Finds the symbol that someone means: by id, by id without its suffix, or by name.

mod spellings;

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

pub struct Wanted<'a> {
    /// An id, `path::name`, a path, or a name with any of its qualifiers.
    pub text: &'a str,
    /// A path, or the end of one.
    pub file: Option<&'a str>,
    pub kind: Option<Kind>,
}

impl<'a> Wanted<'a> {
    pub fn named(text: &'a str) -> Self {
        Self { text, file: None, kind: None }
    }

    pub(super) fn trimmed(&self) -> &'a str {
        self.text.trim().trim_start_matches("./")
    }

    pub(super) fn file_and_name(&self) -> (Option<&'a str>, &'a str) {
        match self.trimmed().split_once(':').filter(|(file, _)| file.contains('.') || lang::of_path(file).is_some()) {
            Some((file, name)) => (Some(file), name.trim_start_matches(':')),
            None => (self.file.map(|file| file.trim_start_matches("./")), self.trimmed()),
        }
    }
}

pub(super) fn dotted(name: &str) -> String {
    name.replace("::", ".").replace('#', ".").replace("..", ".#")
}

impl Index {
    pub fn symbol(&self, wanted: &Wanted) -> Result<SymbolRow> {
        let mut found = self.candidates(wanted)?;
        if found.is_empty() {
            found = self.otherwise_spelled(wanted)?;
        }
        let name = text::printable(wanted.text);
        match found.len() {
            1 => Ok(found.remove(0)),
            0 => Err(Error::new(format!("no symbol `{name}` in {}", self.at.label())).hint(self.way_out(wanted)?)),
            count => {
                let ids: Vec<_> =
                    found.iter().take(SHOWN_CANDIDATES).map(|symbol| text::printable(&symbol.id)).collect();
                let more = if count > ids.len() { "; sdl_symbol_search lists the rest" } else { "" };
                Err(Error::new(format!("`{name}` is the name of {count} symbols"))
                    .hint(format!("use one of these ids: {}{more}", ids.join(", "))))
            }
        }
    }

    fn way_out(&self, wanted: &Wanted) -> Result<String> {
        if let Some(file) = self.row::<FileRow>(wanted.trimmed())? {
            let why = file.reason.map_or("in no language that sdl parses".into(), |why| format!("skipped as {why}"));
            return Ok(format!("that file is {why}; read it with your own tools"));
        }
        let name = dotted(wanted.file_and_name().1).to_lowercase();
        let last = name.rsplit('.').next().unwrap_or_default();
        let start = &last[..last.floor_char_boundary(last.len().div_ceil(2))];
        let rows = if start.len() < 2 { Vec::new() } else { self.rows::<NameRow>(Keys::Prefix(start))? };
        let term = text::nearest(last, rows.iter().map(|row| row.term.as_str()));
        let near = rows.iter().filter(|row| Some(row.term.as_str()) == term).take(SHOWN_NEAR_MATCHES);
        let near: String = near.map(|row| format!("{}? ", text::printable(&row.id))).collect();
        Ok(format!("{}{near}find its id with sdl_symbol_search", if near.is_empty() { "" } else { "did you mean " }))
    }

    pub fn has_folder(&self, path: &str) -> Result<bool> {
        let prefix = format!("{}/", path.trim_start_matches("./").trim_end_matches('/'));
        Ok(self.map_shards(Keys::Prefix(&prefix), |files: Vec<FileRow>| !files.is_empty())?.contains(&true))
    }

    pub fn candidates(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let (text, (file, name)) = (wanted.trimmed(), wanted.file_and_name());
        for id in [text.to_owned(), format!("{}:{name}", file.unwrap_or("")), format!("{text}:")] {
            if let Some(symbol) = self.row::<SymbolRow>(&id)?.filter(|s| wanted.kind.is_none_or(|kind| kind == s.kind))
            {
                return Ok(vec![symbol]);
            }
        }
        let (mut found, name) = (self.namesakes(wanted)?, dotted(name));
        let preferences: [&dyn Fn(&SymbolRow) -> bool; 4] = [
            &|symbol| ends_with_part(&symbol.qualified, &name, '.'),
            &|symbol| Some(symbol.path.as_str()) == file && symbol.qualified == name,
            // Tests declare throwaway classes under well-known names.
            &|symbol| !paths::is_test(&symbol.path) || !symbol.qualified.to_lowercase().starts_with("test"),
            // A Java constructor has the name of its class.
            &|symbol| symbol.kind != Kind::Constructor,
        ];
        for is_preferred in preferences {
            if found.iter().any(is_preferred) {
                found.retain(is_preferred);
            }
        }
        Ok(found)
    }

    pub(super) fn namesakes(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let (file, name) = wanted.file_and_name();
        self.named_in(file, &dotted(name), wanted.kind)
    }

    pub(super) fn named_in(&self, file: Option<&str>, name: &str, kind: Option<Kind>) -> Result<Vec<SymbolRow>> {
        // A test's title can hold dots, so the name may start after any of them.
        let lower = name.to_lowercase();
        let mut terms: Vec<&str> = lower.match_indices('.').map(|(at, _)| &lower[at + 1..]).chain([&*lower]).collect();
        terms.sort_unstable();
        let named = self.rows::<NameRow>(Keys::AnyOf(&terms))?;
        let mut ids: Vec<&str> = named.iter().map(|row| row.id.as_str()).collect();
        ids.sort_unstable();
        let mut found = self.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
        found.retain(|symbol| {
            ends_with_part(&symbol.qualified.to_lowercase(), &lower, '.')
                && file.is_none_or(|file| ends_with_part(&symbol.path, file, '/'))
                && kind.is_none_or(|kind| kind == symbol.kind)
        });
        Ok(found)
    }
}
