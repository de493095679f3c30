//! Answers the questions that a language's rules ask about one side of a change, from that side's index.
//!
//! Invariant: the symbols, cards and text of a file are read at most once, however many of its symbols changed.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::blocks::Blocks;
use super::names::Names;
use super::overrides::Overrides;
use super::surface::Exposures;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Kind};
use crate::delta::changes::Version;
use crate::semantics::lang::Api;
use crate::semantics::lang::compat::{Codebase, Declared};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{
    CardHashRow, CardRow, EdgeRow, FileRow, NameRow, PublicNameRow, ReverseEdgeRow, SourceRow, SymbolRow,
};

pub struct Side<'i> {
    pub index: &'i Index,
    pub overrides: &'i Overrides,
    pub names: Names<'i>,
    pub exposures: Exposures,
    pub blocks: Blocks,
    files: RefCell<FxHashMap<String, Rc<FileSymbols>>>,
    sources: RefCell<FxHashMap<String, Option<Rc<str>>>>,
    line_starts: RefCell<FxHashMap<String, Rc<[usize]>>>,
}

/// What one file declares.
#[derive(Default)]
pub struct FileSymbols {
    /// In the order of the file.
    pub symbols: Vec<Declared>,
    pub public_names: FxHashMap<SymbolId, Vec<PublicNameRow>>,
    /// The manifests of the packages that publish any of them.
    pub packages: BTreeSet<String>,
    /// Whether a part of it did not parse, or none of it was read.
    pub is_incomplete: bool,
    by_id: FxHashMap<SymbolId, usize>,
    by_name: FxHashMap<String, Vec<usize>>,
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

/// The qualified name of the symbol around a member. It is empty at the top level.
pub fn owner_name(member: &Declared) -> &str {
    let name_starts = |key: &str| key.find(&format!(".{}", member.name));
    match member.id.qualified().strip_suffix(&member.name) {
        Some(start) => start.trim_end_matches('.'),
        // The name holds a mark that also starts the suffix of a key, as `operator()` does.
        None => name_starts(member.id.key()).map_or("", |end| &member.id.key()[..end]),
    }
}

pub fn is_type(symbol: &Declared) -> bool {
    symbol.kind.is_class_like() || symbol.kind == Kind::Type
}

impl<'i> Side<'i> {
    pub fn new(index: &'i Index, overrides: &'i Overrides) -> Result<Self> {
        Ok(Self {
            index,
            overrides,
            names: Names::new(index, overrides)?,
            exposures: Exposures::default(),
            files: RefCell::default(),
            sources: RefCell::default(),
            line_starts: RefCell::default(),
            blocks: Blocks::default(),
        })
    }

    pub fn with_id(&self, id: &SymbolId) -> Result<Option<Declared>> {
        let file = self.file(id.path())?;
        Ok(file.by_id.get(id).map(|&position| file.symbols[position].clone()))
    }

    /// The symbols of any file that have this qualified name, and whose last name is `name`.
    pub fn namesakes(&self, qualified: &str, name: &str) -> Result<Vec<Declared>> {
        let mut namesakes = Vec::new();
        for row in self.index.rows::<NameRow>(Keys::Exact(&name.to_lowercase()))? {
            if row.id.qualified() == qualified {
                namesakes.extend(self.with_id(&row.id)?);
            }
        }
        Ok(namesakes)
    }

    pub fn file(&self, path: &str) -> Result<Rc<FileSymbols>> {
        if let Some(file) = self.files.borrow().get(path) {
            return Ok(file.clone());
        }
        let file = Rc::new(self.read_file(path)?);
        self.files.borrow_mut().insert(path.to_owned(), file.clone());
        Ok(file)
    }

    /// The symbols that sure edges from `id` lead to, among the edges that are wanted.
    pub fn targets(&self, id: &SymbolId, is_wanted: impl Fn(&EdgeRow) -> bool) -> Result<Vec<Declared>> {
        let mut targets = Vec::new();
        for edge in self.index.rows::<EdgeRow>(Keys::Exact(id))? {
            if edge.confidence >= DEFAULT_MIN_CONFIDENCE && is_wanted(&edge) {
                targets.extend(self.with_id(&edge.dst)?);
            }
        }
        Ok(targets)
    }

    /// The sure edges that lead to a symbol.
    pub fn uses_of(&self, id: &SymbolId) -> Result<Vec<ReverseEdgeRow>> {
        let mut uses = self.index.rows::<ReverseEdgeRow>(Keys::Exact(id))?;
        uses.retain(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
        Ok(uses)
    }

    fn read_file(&self, path: &str) -> Result<FileSymbols> {
        let mut file = FileSymbols::default();
        let Some(row) = self.index.row::<FileRow>(path)? else { return Ok(file) };
        file.is_incomplete = row.shortfall().is_some();
        let Some(language) = row.language else { return Ok(file) };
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
            let name = if symbol.id.is_top_level() { String::new() } else { symbol.name };
            file.by_name.entry(name).or_default().push(position);
            file.by_qualified_name.entry(symbol.qualified).or_default().push(position);
            file.by_id.insert(symbol.id, position);
        }
        for row in self.names.in_file(path)? {
            file.packages.insert(row.package.clone());
            file.public_names.entry(row.symbol.clone()).or_default().push(row);
        }
        Ok(file)
    }
}

impl FileSymbols {
    /// The symbol of this name whose declaration covers a line. The top level has an empty name, and covers all.
    pub fn named_on_line(&self, name: &str, line: u32) -> Option<&Declared> {
        let namesakes = self.by_name.get(name)?;
        let started = namesakes.partition_point(|&position| self.symbols[position].start.0 <= line);
        let symbol = &self.symbols[namesakes[started.saturating_sub(1)]];
        if name.is_empty() || (symbol.start.0..=symbol.end.0).contains(&line) { Some(symbol) } else { None }
    }

    fn at(&self, positions: Option<&Vec<usize>>) -> Vec<Declared> {
        positions.into_iter().flatten().map(|&position| self.symbols[position].clone()).collect()
    }
}

impl Codebase for Side<'_> {
    fn owner(&self, member: &Declared) -> Result<Option<Declared>> {
        let owner_name = owner_name(member);
        if owner_name.is_empty() {
            return Ok(None);
        }
        let file = self.file(member.id.path())?;
        // Of several namesakes it is the one around the member, or else the last type before it.
        let closeness = |owner: &Declared| {
            ((owner.start..=owner.end).contains(&member.start), is_type(owner), owner.start <= member.start)
        };
        let in_file = file.at(file.by_qualified_name.get(owner_name)).into_iter().max_by_key(closeness);
        if in_file.is_some() || !member.api.methods_follow_their_type {
            return Ok(in_file);
        }
        let extended = self.extended_types(member.id.path())?;
        Ok(extended.iter().find(|owner| owner.id.qualified() == owner_name).cloned())
    }

    fn members(&self, owner: &Declared) -> Result<Vec<Declared>> {
        if owner.kind == Kind::Module {
            let file = self.file(owner.id.path())?;
            return Ok(file.at(file.by_owner_name.get(owner.id.qualified())));
        }
        self.members_among(owner, |file| file.at(file.by_owner_name.get(owner.id.qualified())))
    }

    fn named(&self, path: &str, qualified: &str) -> Result<Vec<Declared>> {
        let file = self.file(path)?;
        Ok(file.at(file.by_qualified_name.get(qualified)))
    }

    fn members_named(&self, owner: &Declared, name: &str) -> Result<Vec<Declared>> {
        let qualified = format!("{}.{name}", owner.id.qualified());
        self.members_among(owner, |file| file.at(file.by_qualified_name.get(&qualified)))
    }

    fn bases(&self, owner: &Declared) -> Result<Vec<Declared>> {
        self.targets(&owner.id, |edge| matches!(edge.kind, EdgeKind::Extends | EdgeKind::Implements))
    }

    fn type_named(&self, user: &Declared, name: &str) -> Result<Option<Declared>> {
        let name = name.rsplit('.').next().unwrap_or(name);
        let mut namesakes = self.targets(&user.id, |edge| edge.dst.name() == name)?;
        let file = self.file(user.id.path())?;
        namesakes.extend(file.at(file.by_qualified_name.get(name)));
        Ok(namesakes.into_iter().find(is_type))
    }

    fn users_of_type(&self, named: &Declared, limit: usize) -> Result<Vec<Declared>> {
        let edges = self.index.rows::<ReverseEdgeRow>(Keys::Exact(&named.id))?;
        let names_it =
            |edge: &&ReverseEdgeRow| matches!(edge.kind, EdgeKind::Type | EdgeKind::Extends | EdgeKind::Implements);
        let mut users = Vec::new();
        for edge in edges.iter().filter(names_it).take(limit) {
            users.extend(self.with_id(&edge.src)?);
        }
        Ok(users)
    }

    fn line_starts(&self, path: &str) -> Result<Rc<[usize]>> {
        if let Some(starts) = self.line_starts.borrow().get(path) {
            return Ok(starts.clone());
        }
        let source = self.source(path)?.unwrap_or_default();
        let after_breaks = source.match_indices('\n').map(|(offset, _)| offset + 1);
        let starts: Rc<[usize]> = [0].into_iter().chain(after_breaks).collect();
        self.line_starts.borrow_mut().insert(path.to_owned(), starts.clone());
        Ok(starts)
    }

    fn is_public(&self, symbol: &Declared) -> Result<bool> {
        self.can_be_named(symbol)
    }

    fn files_in(&self, folder: &str) -> Result<Vec<String>> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let below = self.index.rows::<FileRow>(Keys::Prefix(&prefix))?.into_iter().map(|file| file.path.to_string());
        Ok(below.filter(|path| !path[prefix.len()..].contains('/')).collect())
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
