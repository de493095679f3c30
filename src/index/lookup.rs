//! Finds the symbol that someone means: by id, by id without its suffix, or by name.

use super::Index;
use crate::error::{Error, Result};
use crate::model::Kind;
use crate::store::Keys;
use crate::store::tables::{NameRow, SymbolRow};
use crate::text::{self, ends_with_part};

const SHOWN_CANDIDATES: usize = 10;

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

    fn trimmed(&self) -> &'a str {
        self.text.trim().trim_start_matches("./")
    }

    fn file_and_name(&self) -> (Option<&'a str>, &'a str) {
        match self.trimmed().split_once(':').filter(|(file, _)| file.contains('.')) {
            Some((file, name)) => (Some(file), name.trim_start_matches(':')),
            None => (self.file.map(|file| file.trim_start_matches("./")), self.trimmed()),
        }
    }
}

fn dotted(name: &str) -> String {
    name.replace("::", ".").replace('#', ".").replace("..", ".#")
}

impl Index {
    pub fn symbol(&self, wanted: &Wanted) -> Result<SymbolRow> {
        let mut found = self.candidates(wanted)?;
        // Cards list twins by a name with its suffix, and without the whole path.
        if let Some(at) = wanted.text.find(['(', '@', '~', '`']).filter(|&at| at > 0 && found.is_empty()) {
            let (plain, suffix) = wanted.text.split_at(at);
            found = self.namesakes(&Wanted { text: plain, ..*wanted })?;
            found.retain(|symbol| symbol.id.ends_with(suffix.trim_end()));
        }
        let name = text::printable(wanted.text);
        match found.len() {
            1 => Ok(found.remove(0)),
            0 => Err(Error::new(format!("no symbol `{name}` in {}", self.at.label()))
                .hint("find its id with sdl_symbol_search")),
            count => {
                let ids: Vec<_> =
                    found.iter().take(SHOWN_CANDIDATES).map(|symbol| text::printable(&symbol.id)).collect();
                let more = if count > ids.len() { "; sdl_symbol_search lists the rest" } else { "" };
                Err(Error::new(format!("`{name}` is the name of {count} symbols"))
                    .hint(format!("use one of these ids: {}{more}", ids.join(", "))))
            }
        }
    }

    fn candidates(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let (text, (file, name)) = (wanted.trimmed(), wanted.file_and_name());
        for id in [text.to_owned(), format!("{}:{name}", file.unwrap_or("")), format!("{text}:")] {
            if let Some(symbol) = self.row::<SymbolRow>(&id)?.filter(|s| wanted.kind.is_none_or(|kind| kind == s.kind))
            {
                return Ok(vec![symbol]);
            }
        }
        let (mut found, name) = (self.namesakes(wanted)?, dotted(name));
        let preferences: [&dyn Fn(&SymbolRow) -> bool; 3] = [
            &|symbol| ends_with_part(&symbol.qualified, &name, '.'),
            &|symbol| Some(symbol.path.as_str()) == file && symbol.qualified == name,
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

    fn namesakes(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let (file, name) = wanted.file_and_name();
        let name = dotted(name);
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
                && wanted.kind.is_none_or(|kind| kind == symbol.kind)
        });
        Ok(found)
    }
}
