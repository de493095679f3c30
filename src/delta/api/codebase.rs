//! Answers the questions that a language's rules ask about one side of a change, from that side's index.
//!
//! Invariant: the symbols, cards and text of a file are read at most once, however many of its symbols changed.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::surface;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Kind};
use crate::delta::changes::Version;
use crate::semantics::lang::Api;
use crate::semantics::lang::compat::{Codebase, Declared};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardHashRow, CardRow, EdgeRow, FileRow, SourceRow, SymbolRow};

pub struct Side<'i> {
    pub index: &'i Index,
    files: RefCell<FxHashMap<String, Rc<FileSymbols>>>,
    sources: RefCell<FxHashMap<String, Option<Rc<str>>>>,
}

/// What one file declares.
#[derive(Default)]
struct FileSymbols {
    /// In the order of the file.
    symbols: Vec<Declared>,
    by_id: FxHashMap<SymbolId, usize>,
    by_qualified_name: FxHashMap<String, Vec<usize>>,
    /// The members of each type, under its qualified name.
    by_owner_name: FxHashMap<String, Vec<usize>>,
}

pub fn declared(version: &Version) -> Declared {
    from_rows(&version.symbol, &version.card, &version.hashes, version.api)
}

fn from_rows(symbol: &SymbolRow, card: &CardRow, hashes: &CardHashRow, api: &'static Api) -> Declared {
    Declared {
        id: symbol.id.clone(),
        name: symbol.name.clone(),
        kind: symbol.kind,
        visibility: card.visibility,
        is_exported: card.exported,
        signature: card.signature.clone(),
        params: card.params.clone(),
        returns: card.returns.clone(),
        generics: card.generics.clone(),
        overloads: card.overloads.clone(),
        decorators: card.decorators.clone(),
        required: card.required,
        has_body: hashes.body != 0,
        start: (symbol.start_line, symbol.start_column),
        end: (symbol.end_line, symbol.end_column),
        api,
    }
}

impl<'i> Side<'i> {
    pub fn new(index: &'i Index) -> Self {
        Self { index, files: RefCell::default(), sources: RefCell::default() }
    }

    pub fn with_id(&self, id: &SymbolId) -> Result<Option<Declared>> {
        let file = self.file(id.path())?;
        Ok(file.by_id.get(id).map(|&position| file.symbols[position].clone()))
    }

    fn file(&self, path: &str) -> Result<Rc<FileSymbols>> {
        if let Some(file) = self.files.borrow().get(path) {
            return Ok(file.clone());
        }
        let file = Rc::new(self.read_file(path)?);
        self.files.borrow_mut().insert(path.to_owned(), file.clone());
        Ok(file)
    }

    fn read_file(&self, path: &str) -> Result<FileSymbols> {
        let mut file = FileSymbols::default();
        let Some(language) = self.index.row::<FileRow>(path)?.and_then(|row| row.language) else { return Ok(file) };
        let source = if Api::depends_on_source(&language) { self.source(path)? } else { None };
        let api = Api::of_file(&language, source.as_deref());

        let top_level = SymbolId::new(path, "");
        let mut symbols = self.index.rows::<SymbolRow>(Keys::Prefix(&top_level))?;
        symbols.retain(|symbol| symbol.path == path);
        symbols.sort_by_key(|symbol| (symbol.start_line, symbol.start_column));
        let cards = self.index.rows::<CardRow>(Keys::Prefix(&top_level))?;
        let hashes = self.index.rows::<CardHashRow>(Keys::Prefix(&top_level))?;
        for symbol in symbols {
            let (Some(card), Some(hashes)) = (find(&cards, &symbol.id), find(&hashes, &symbol.id)) else { continue };
            let position = file.symbols.len();
            file.symbols.push(from_rows(&symbol, card, hashes, api));
            file.by_owner_name.entry(symbol.owner_name().to_owned()).or_default().push(position);
            file.by_qualified_name.entry(symbol.qualified).or_default().push(position);
            file.by_id.insert(symbol.id, position);
        }
        Ok(file)
    }

    /// The symbols that sure edges from `id` lead to, among the edges that are wanted.
    fn targets(&self, id: &SymbolId, is_wanted: impl Fn(&EdgeRow) -> bool) -> Result<Vec<Declared>> {
        let mut targets = Vec::new();
        for edge in self.index.rows::<EdgeRow>(Keys::Exact(id))? {
            if edge.confidence >= DEFAULT_MIN_CONFIDENCE && is_wanted(&edge) {
                targets.extend(self.with_id(&edge.dst)?);
            }
        }
        Ok(targets)
    }
}

impl FileSymbols {
    fn at(&self, positions: Option<&Vec<usize>>) -> Vec<Declared> {
        positions.into_iter().flatten().map(|&position| self.symbols[position].clone()).collect()
    }
}

impl Codebase for Side<'_> {
    fn owner(&self, member: &Declared) -> Result<Option<Declared>> {
        let owner_name = member.id.qualified().strip_suffix(&member.name).unwrap_or_default().trim_end_matches('.');
        if owner_name.is_empty() {
            return Ok(None);
        }
        let file = self.file(member.id.path())?;
        let namesakes = file.at(file.by_qualified_name.get(owner_name));
        Ok(namesakes.into_iter().max_by_key(|owner| (owner.start..=owner.end).contains(&member.start)))
    }

    fn members(&self, owner: &Declared) -> Result<Vec<Declared>> {
        let file = self.file(owner.id.path())?;
        Ok(file.at(file.by_owner_name.get(owner.id.qualified())))
    }

    fn named(&self, path: &str, qualified: &str) -> Result<Vec<Declared>> {
        let file = self.file(path)?;
        Ok(file.at(file.by_qualified_name.get(qualified)))
    }

    fn bases(&self, owner: &Declared) -> Result<Vec<Declared>> {
        self.targets(&owner.id, |edge| matches!(edge.kind, EdgeKind::Extends | EdgeKind::Implements))
    }

    fn type_named(&self, user: &Declared, name: &str) -> Result<Option<Declared>> {
        let name = name.rsplit('.').next().unwrap_or(name);
        let mut namesakes = self.targets(&user.id, |edge| edge.dst.name() == name)?;
        let file = self.file(user.id.path())?;
        namesakes.extend(file.at(file.by_qualified_name.get(name)));
        Ok(namesakes.into_iter().find(|found| found.kind.is_class_like() || found.kind == Kind::Type))
    }

    fn is_public(&self, symbol: &Declared) -> Result<bool> {
        Ok(surface::is_public(symbol))
    }

    fn source(&self, path: &str) -> Result<Option<Rc<str>>> {
        if let Some(source) = self.sources.borrow().get(path) {
            return Ok(source.clone());
        }
        let source: Option<Rc<str>> = self.index.row::<SourceRow>(path)?.map(|row| row.text.into());
        self.sources.borrow_mut().insert(path.to_owned(), source.clone());
        Ok(source)
    }
}
