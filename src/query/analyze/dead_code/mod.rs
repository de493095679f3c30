//! Finds the functions and types that a maintainer could delete.
//!
//! It starts from the symbols that have no edge to them. `conventions` then drops those that something calls without
//! naming them, `inheritance` those that an outside type may call, and `mentions` those whose name occurs elsewhere.
//!
//! Invariant: any doubt keeps a symbol off the list.

mod conventions;
mod inheritance;
mod mentions;

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::processes::is_main;
use super::scope::symbols_under;
use crate::base::error::Result;
use crate::base::generated::is_generated;
use crate::base::ids::SymbolId;
use crate::base::kinds::{Ecosystem, Kind};
use crate::base::paths;
use crate::query::relations::Label;
use crate::query::services::{Services, frameworks_in_use};
use crate::semantics::frameworks::Declared;
use crate::semantics::lang::{self, Tier};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, PackageRow, PublicNameRow, ReverseEdgeRow, SourceRow, SymbolRow};

/// A package with this many routes of its own is an application.
const ROUTES_OF_APPLICATION: usize = 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub symbol_id: SymbolId,
    pub kind: Kind,
    pub line: u32,
    /// How many lines it has.
    pub lines: u32,
    /// Whether code outside the repository may use it.
    pub exported: bool,
}

pub struct DeadCode {
    /// Those that are not exported come first, and then the longest.
    pub candidates: Vec<Candidate>,
    /// How many more are unused here, but are offered by a published library.
    pub published: usize,
}

/// A symbol that has no edge to it.
struct Unused<'a> {
    symbol: &'a SymbolRow,
    /// The type or function around it, if its own file declares that.
    owner: Option<&'a SymbolRow>,
    card: &'a CardRow,
    declared: Declared<'a>,
    /// Where the comment above it starts, which may well repeat its name.
    first_line: u32,
}

/// The symbols under `prefix` that may be dead.
pub fn find_all(index: &Index, prefix: &str) -> Result<Arc<DeadCode>> {
    index.kept(prefix, || look_for_all(index, prefix))
}

fn look_for_all(index: &Index, prefix: &str) -> Result<DeadCode> {
    let _phase = tracing::info_span!("dead_code").entered();
    let symbols = symbols_under(index, prefix)?;
    let used = used_symbols(index, prefix, &symbols)?;
    let mut unnamed: Vec<&SymbolRow> = symbols.iter().filter(|symbol| is_function_or_type(symbol.kind)).collect();
    unnamed.retain(|symbol| !used.contains(&symbol.id) && is_maintained(&symbol.path));

    let ids: Vec<&str> = unnamed.iter().map(|symbol| symbol.id.as_str()).collect();
    let cards = index.rows::<CardRow>(Keys::AnyOf(&ids))?;
    let mut files: Vec<&str> = unnamed.iter().map(|symbol| symbol.path.as_str()).collect();
    files.sort_unstable();
    files.dedup();
    let sources = index.rows::<SourceRow>(Keys::AnyOf(&files))?;
    let mut unused = with_declarations(&unnamed, &symbols, &cards, &sources);

    let frameworks = frameworks_in_use(index)?;
    let services = Services::of(index)?;
    conventions::drop_called(index, &services, &frameworks, &symbols, &mut unused)?;
    inheritance::drop_inherited_duties(index, &mut unused)?;
    mentions::drop_mentioned(index, &mut unused)?;
    // The members of a dead type go with it.
    let dead: FxHashSet<&SymbolId> = unused.iter().map(|unused| &unused.symbol.id).collect();
    unused.retain(|unused| unused.owner.is_none_or(|owner| !dead.contains(&owner.id)));

    let with_published = unused.len();
    let published = published_symbols(index, prefix, &symbols, &services)?;
    unused.retain(|unused| !is_published(unused, &published));
    let mut candidates: Vec<Candidate> = unused.iter().map(Unused::candidate).collect();
    candidates.sort_by_key(|candidate| (candidate.exported, Reverse(candidate.lines)));
    Ok(DeadCode { published: with_published - candidates.len(), candidates })
}

impl Unused<'_> {
    fn candidate(&self) -> Candidate {
        let symbol = self.symbol;
        Candidate {
            symbol_id: symbol.id.clone(),
            kind: symbol.kind,
            line: symbol.start_line,
            lines: symbol.end_line.saturating_sub(symbol.start_line) + 1,
            exported: self.card.exported,
        }
    }
}

fn is_function_or_type(kind: Kind) -> bool {
    kind.is_class_like() || matches!(kind, Kind::Function | Kind::Method | Kind::Type)
}

/// Whether a file is of the product's own code, in a language whose uses can be followed.
fn is_maintained(path: &str) -> bool {
    !paths::is_auxiliary(path) && lang::of_path(path).is_none_or(|language| language.tier() != Tier::Basic)
}

/// The symbols under `prefix` that other code uses. To use a member is to use the type around it, as a call of a C#
/// extension method does.
fn used_symbols(index: &Index, prefix: &str, symbols: &[SymbolRow]) -> Result<FxHashSet<SymbolId>> {
    let by_shard = index.map_shards(Keys::Prefix(prefix), |edges: Vec<ReverseEdgeRow>| {
        let mut used = FxHashSet::default();
        for edge in edges {
            let mut target = find(symbols, &edge.dst);
            while let Some(symbol) = target.filter(|symbol| !is_within(&edge.src, symbol)) {
                if !used.insert(symbol.id.clone()) {
                    break;
                }
                target = owner_of(symbol, symbols).filter(|owner| owner.kind.is_class_like());
            }
        }
        used
    })?;
    Ok(by_shard.into_iter().flatten().collect())
}

/// Whether `id` is the symbol itself, or is declared inside it.
fn is_within(id: &SymbolId, symbol: &SymbolRow) -> bool {
    *id == symbol.id || id.is_inside(&symbol.id)
}

fn owner_of<'s>(symbol: &SymbolRow, symbols: &'s [SymbolRow]) -> Option<&'s SymbolRow> {
    match symbol.owner_name() {
        "" => None,
        owner => find(symbols, &SymbolId::new(&symbol.path, owner)),
    }
}

/// Leaves out the symbols of generated files. An index without sources gives declarations without code.
fn with_declarations<'a>(
    unnamed: &[&'a SymbolRow],
    symbols: &'a [SymbolRow],
    cards: &'a [CardRow],
    sources: &'a [SourceRow],
) -> Vec<Unused<'a>> {
    let mut unused = Vec::new();
    for of_file in unnamed.chunk_by(|left, right| left.path == right.path) {
        let path = of_file[0].path.as_str();
        let file = find(sources, path).map_or("", |source| source.text.as_str());
        if is_generated(path, file) {
            continue;
        }
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', file.as_bytes()).map(|end| end + 1).collect();
        let end_of_line = |line: u32| match line {
            0 => 0,
            _ => line_ends.get(line as usize - 1).copied().unwrap_or(file.len()),
        };
        for &symbol in of_file {
            let Some(card) = find(cards, &symbol.id) else { continue };
            let code = &file[end_of_line(symbol.start_line.saturating_sub(1))..end_of_line(symbol.end_line)];
            let owner = symbol.owner_name();
            let declared = Declared { path, name: &symbol.name, owner, kind: symbol.kind, code, file };
            let above = file[..end_of_line(symbol.start_line.saturating_sub(1))].lines().rev();
            let comment_lines = above.take_while(|line| line.trim_start().starts_with(['/', '*', '#'])).count();
            let first_line = symbol.start_line - comment_lines as u32;
            unused.push(Unused { symbol, owner: owner_of(symbol, symbols), card, declared, first_line });
        }
    }
    unused
}

/// What the published libraries of the tree offer, apart from the members of types.
fn published_symbols(
    index: &Index,
    prefix: &str,
    symbols: &[SymbolRow],
    services: &Services,
) -> Result<FxHashSet<SymbolId>> {
    // A Go program or a web application could be imported by others too, but is not written for that.
    let mains = symbols.iter().filter(|symbol| is_main(&symbol.id, symbol.kind));
    let folders_with_main: FxHashSet<&str> = mains.map(|main| paths::parent(&main.path)).collect();
    let mut packages = index.rows::<PackageRow>(Keys::All)?;
    packages.retain(|package| package.published);
    let mut libraries = packages.clone();
    libraries.retain(|package| {
        let folder = paths::parent(&package.manifest);
        let routes = services
            .labelled(Label::Route)
            .filter(|route| route.file.starts_with(folder) && is_maintained(&route.file));
        let is_program = package.ecosystem == Ecosystem::Go && folders_with_main.contains(folder);
        !is_program && routes.take(ROUTES_OF_APPLICATION).count() < ROUTES_OF_APPLICATION
    });
    let mut names = index.rows::<PublicNameRow>(Keys::Prefix(prefix))?;
    // An application can still offer a client for its own interface.
    let is_of_client = |path: &str| paths::parent(path).split('/').any(|folder| matches!(folder, "client" | "sdk"));
    names.retain(|name| {
        let offering = if is_of_client(name.symbol.path()) { &packages } else { &libraries };
        find(offering, &name.package).is_some()
    });
    Ok(names.into_iter().map(|name| name.symbol).collect())
}

fn is_published(unused: &Unused, published: &FxHashSet<SymbolId>) -> bool {
    let outermost = unused.symbol.qualified.split('.').next().unwrap_or_default();
    let is_offered =
        published.contains(&unused.symbol.id) || published.contains(&SymbolId::new(&unused.symbol.path, outermost));
    unused.card.exported && is_offered
}
