//! Finds functions and types that nothing is seen to use.
//!
//! Invariant: any doubt keeps a symbol off the list. A candidate edge, an unresolved use of its name, an unknown
//! decorator or a mere mention in some other text is enough.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::processes::is_main;
use super::scope::symbols_under;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Kind};
use crate::base::paths::is_secondary;
use crate::store::Keys;
use crate::store::index::{Index, find, run_of};
use crate::store::tables::{CardRow, EdgeRow, ReverseEdgeRow, SourceRow, SymbolRow, UnresolvedRow};

/// Decorators that register nothing. Any other may hand its symbol to a framework.
const INERT_DECORATORS: [&str; 8] =
    ["staticmethod", "classmethod", "property", "inline", "must_use", "derive", "Deprecated", "allow"];
/// What introduces a base in the signature of a type, in one language or another.
const BASE_MARKS: [&str; 5] = ["(", " extends ", " implements ", " : ", " < "];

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

/// The symbols under `prefix` that may be dead. Those that are not exported come first, and then the longest.
pub fn candidates(index: &Index, prefix: &str) -> Result<Vec<Candidate>> {
    let _phase = tracing::info_span!("dead_code").entered();
    let symbols = symbols_under(index, prefix)?;
    let used = used_symbols(index, prefix, &symbols)?;
    let mut unused: Vec<&SymbolRow> =
        symbols.iter().filter(|symbol| is_function_or_type(symbol.kind) && !used.contains(&symbol.id)).collect();
    unused
        .retain(|symbol| !is_secondary(&symbol.path) && !is_called_implicitly(symbol) && !holds_main(symbol, &symbols));

    let declarations = Declarations::read(index, &unused)?;
    let mentioned = mentioned_elsewhere(index, &unused)?;
    let mut candidates = Vec::new();
    for symbol in unused {
        let Some(card) = find(&declarations.cards, &symbol.id) else { continue };
        if may_be_registered(card) || declarations.may_override(symbol, card) || mentioned.contains(&*symbol.name) {
            continue;
        }
        candidates.push(Candidate {
            symbol_id: symbol.id.clone(),
            kind: symbol.kind,
            line: symbol.start_line,
            lines: symbol.end_line.saturating_sub(symbol.start_line) + 1,
            exported: card.exported,
        });
    }
    candidates.sort_by_key(|candidate| (candidate.exported, Reverse(candidate.lines)));
    Ok(candidates)
}

/// The symbols under `prefix` that have an edge from any symbol but themselves and their own fields.
fn used_symbols(index: &Index, prefix: &str, symbols: &[SymbolRow]) -> Result<FxHashSet<SymbolId>> {
    let is_from_itself = |edge: &ReverseEdgeRow| {
        let is_from_member = edge.src.strip_prefix(edge.dst.as_str()).is_some_and(|rest| rest.starts_with('.'));
        let is_field = |symbol: &SymbolRow| symbol.kind.is_field_or_variant();
        edge.src == edge.dst || (is_from_member && find(symbols, &edge.src).is_some_and(is_field))
    };
    let by_shard = index.map_shards(Keys::Prefix(prefix), |edges: Vec<ReverseEdgeRow>| {
        edges.into_iter().filter(|edge| !is_from_itself(edge)).map(|edge| edge.dst).collect::<FxHashSet<_>>()
    })?;
    Ok(by_shard.into_iter().flatten().collect())
}

fn is_function_or_type(kind: Kind) -> bool {
    kind.is_class_like() || matches!(kind, Kind::Function | Kind::Method)
}

/// Whether the language or its runtime calls it, as it does `main`, `__eq__`, `operator+` and Go's `init`.
fn is_called_implicitly(symbol: &SymbolRow) -> bool {
    is_main(&symbol.id, symbol.kind)
        || symbol.name.ends_with("__")
        || symbol.name.starts_with("operator")
        || symbol.name == "init"
        || symbol.id.implements_trait()
}

/// Whether a program starts inside this class. `symbols` are sorted by id.
fn holds_main(class: &SymbolRow, symbols: &[SymbolRow]) -> bool {
    let member_prefix = format!("{}.", class.id);
    let first_member = symbols.partition_point(|symbol| symbol.id.as_str() < member_prefix.as_str());
    let mut members = symbols[first_member..].iter().take_while(|symbol| symbol.id.starts_with(&member_prefix));
    members.any(|member| is_main(&member.id, member.kind))
}

fn may_be_registered(card: &CardRow) -> bool {
    let is_inert = |decorator: &String| INERT_DECORATORS.iter().any(|inert| decorator.contains(inert));
    !card.decorators.iter().all(is_inert)
}

/// The cards and outgoing edges of the unused symbols and of their owners.
struct Declarations {
    cards: Vec<CardRow>,
    edges: Vec<EdgeRow>,
}

impl Declarations {
    fn read(index: &Index, unused: &[&SymbolRow]) -> Result<Self> {
        let mut ids: Vec<SymbolId> = unused.iter().flat_map(|symbol| [symbol.id.clone(), owner_of(symbol)]).collect();
        ids.sort_unstable();
        let ids: Vec<&str> = ids.iter().map(SymbolId::as_str).collect();
        Ok(Self { cards: index.rows(Keys::AnyOf(&ids))?, edges: index.rows(Keys::AnyOf(&ids))? })
    }

    /// Whether the symbol overrides a method, or may override one of a base that lies outside the repository.
    fn may_override(&self, symbol: &SymbolRow, card: &CardRow) -> bool {
        if self.has_edge(&symbol.id, &[EdgeKind::Overrides]) {
            return true;
        }
        symbol.kind == Kind::Method && card.exported && self.has_outside_base(&owner_of(symbol))
    }

    /// Whether a type declares a base, but has no edge to one.
    fn has_outside_base(&self, class: &SymbolId) -> bool {
        let Some(card) = find(&self.cards, class) else { return false };
        let declares_base = BASE_MARKS.iter().any(|mark| card.signature.contains(mark));
        declares_base && !self.has_edge(class, &[EdgeKind::Extends, EdgeKind::Implements])
    }

    fn has_edge(&self, source: &SymbolId, kinds: &[EdgeKind]) -> bool {
        run_of(&self.edges, source).iter().any(|edge| kinds.contains(&edge.kind))
    }
}

/// The type or function around a symbol, or else its file's top level.
fn owner_of(symbol: &SymbolRow) -> SymbolId {
    let owner = symbol.qualified.rsplit_once('.').map_or("", |(owner, _)| owner);
    SymbolId::new(&symbol.path, owner)
}

/// The unused symbols of each name.
type Definitions<'s> = FxHashMap<&'s str, Vec<&'s SymbolRow>>;

/// The names that an unresolved use has, or that any file has outside their definitions. Templates, settings and
/// reflection use names without an edge.
fn mentioned_elsewhere<'s>(index: &Index, unused: &[&'s SymbolRow]) -> Result<FxHashSet<&'s str>> {
    let mut definitions = Definitions::default();
    for symbol in unused {
        definitions.entry(&symbol.name).or_default().push(symbol);
    }
    let mut names: Vec<&str> = definitions.keys().copied().collect();
    names.sort_unstable();
    let unresolved = index.rows::<UnresolvedRow>(Keys::AnyOf(&names))?;
    let by_shard = index.map_shards(Keys::All, |sources: Vec<SourceRow>| mentioned_in(&sources, &definitions))?;

    let mut mentioned: FxHashSet<&str> = by_shard.into_iter().flatten().collect();
    mentioned.extend(names.into_iter().filter(|name| find(&unresolved, name).is_some()));
    Ok(mentioned)
}

fn mentioned_in<'s>(sources: &[SourceRow], definitions: &Definitions<'s>) -> FxHashSet<&'s str> {
    let mut mentioned = FxHashSet::default();
    for source in sources {
        for (number, line) in (1..).zip(source.text.lines()) {
            let holds_this_line = |symbol: &&SymbolRow| {
                symbol.path == source.path && (symbol.start_line..=symbol.end_line).contains(&number)
            };
            for word in line.split(|letter: char| !letter.is_alphanumeric() && letter != '_') {
                let Some((&name, symbols)) = definitions.get_key_value(word) else { continue };
                if !mentioned.contains(name) && !symbols.iter().any(holds_this_line) {
                    mentioned.insert(name);
                }
            }
        }
    }
    mentioned
}
