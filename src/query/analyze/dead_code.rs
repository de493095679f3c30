//! Functions and types that nothing is seen to use. Any doubt keeps a symbol off the list.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::processes::is_main;
use super::scope::symbols_under;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Kind};
use crate::base::paths::is_secondary;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, EdgeRow, ReverseEdgeRow, SourceRow, SymbolRow, UnresolvedRow};

/// Decorators that register nothing.
const INERT: [&str; 8] =
    ["staticmethod", "classmethod", "property", "inline", "must_use", "derive", "Deprecated", "allow"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub symbol_id: SymbolId,
    pub kind: Kind,
    pub line: u32,
    pub lines: u32,
    /// Code outside the repository may use it.
    pub exported: bool,
}

/// The language or its runtime calls it.
fn is_implicit(symbol: &SymbolRow) -> bool {
    is_main(&symbol.id, symbol.kind)
        || symbol.name.ends_with("__")
        || symbol.name.starts_with("operator")
        || symbol.name == "init"
        // A method of a Rust trait's implementation.
        || symbol.id.implements_trait()
}

/// Those that are not exported come first, and the longest first among them.
pub fn candidates(index: &Index, prefix: &str) -> Result<Vec<Candidate>> {
    let symbols = symbols_under(index, prefix)?;
    let used = index.map_shards(Keys::Prefix(prefix), |edges: Vec<ReverseEdgeRow>| {
        edges.into_iter().filter(|edge| edge.src != edge.dst).map(|edge| edge.dst).collect::<FxHashSet<_>>()
    })?;
    let used: FxHashSet<SymbolId> = used.into_iter().flatten().collect();
    let holds_main = |class: &SymbolRow| {
        let inside = format!("{}.", class.id);
        let rest = symbols[symbols.partition_point(|symbol| *symbol.id < *inside)..].iter();
        rest.take_while(|member| member.id.starts_with(&inside)).any(|member| is_main(&member.id, member.kind))
    };
    let is_judged = |kind: Kind| kind.is_class_like() || matches!(kind, Kind::Function | Kind::Method);
    let mut unused: Vec<&SymbolRow> =
        symbols.iter().filter(|symbol| is_judged(symbol.kind) && !used.contains(&symbol.id)).collect();
    unused.retain(|symbol| !is_secondary(&symbol.path) && !is_implicit(symbol) && !holds_main(symbol));

    let owner = |symbol: &SymbolRow| {
        SymbolId::new(&symbol.path, symbol.qualified.rsplit_once('.').map_or("", |(owner, _)| owner))
    };
    let mut ids: Vec<SymbolId> = unused.iter().flat_map(|symbol| [symbol.id.clone(), owner(symbol)]).collect();
    ids.sort_unstable();
    let ids: Vec<&str> = ids.iter().map(SymbolId::as_str).collect();
    let (cards, edges) = (index.rows::<CardRow>(Keys::AnyOf(&ids))?, index.rows::<EdgeRow>(Keys::AnyOf(&ids))?);
    let has_edge = |id: &str, kinds: &[EdgeKind]| {
        crate::store::index::run_of(&edges, id).iter().any(|edge| kinds.contains(&edge.kind))
    };
    // It may override a method of a base that lies outside the repository.
    let has_outside_base = |id: &str| {
        let declares_base = |card: &CardRow| {
            ["(", " extends ", " implements ", " : ", " < "].iter().any(|mark| card.signature.contains(mark))
        };
        find(&cards, id).is_some_and(declares_base) && !has_edge(id, &[EdgeKind::Extends, EdgeKind::Implements])
    };
    let mentioned = mentioned_elsewhere(index, &unused)?;
    let candidate = |symbol: &SymbolRow| {
        let card = find(&cards, &symbol.id)?;
        let is_registered = card.decorators.iter().any(|text| !INERT.iter().any(|inert| text.contains(inert)));
        let may_override = has_edge(&symbol.id, &[EdgeKind::Overrides])
            || symbol.kind == Kind::Method && card.exported && has_outside_base(&owner(symbol));
        (!is_registered && !may_override && !mentioned.contains(&*symbol.name)).then(|| Candidate {
            symbol_id: symbol.id.clone(),
            kind: symbol.kind,
            line: symbol.start_line,
            lines: symbol.end_line.saturating_sub(symbol.start_line) + 1,
            exported: card.exported,
        })
    };
    let mut found: Vec<Candidate> = unused.iter().filter_map(|symbol| candidate(symbol)).collect();
    found.sort_by_key(|each| (each.exported, std::cmp::Reverse(each.lines)));
    Ok(found)
}

/// The names that an unresolved call has, or that any file has outside their definitions: templates, settings and
/// reflection use names without an edge.
fn mentioned_elsewhere<'s>(index: &Index, unused: &[&'s SymbolRow]) -> Result<FxHashSet<&'s str>> {
    let mut definitions = FxHashMap::<&str, Vec<&SymbolRow>>::default();
    unused.iter().for_each(|symbol| definitions.entry(&symbol.name).or_default().push(symbol));
    let mut names: Vec<&str> = definitions.keys().copied().collect();
    names.sort_unstable();
    let called = index.rows::<UnresolvedRow>(Keys::AnyOf(&names))?;
    let in_text = index.map_shards(Keys::All, |sources: Vec<SourceRow>| {
        let mut found = FxHashSet::default();
        for source in &sources {
            for (line, number) in source.text.lines().zip(1..) {
                let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
                for (name, symbols) in words.filter_map(|word| definitions.get_key_value(word)) {
                    let is_inside = |symbol: &&SymbolRow| {
                        symbol.path == source.path && (symbol.start_line..=symbol.end_line).contains(&number)
                    };
                    found.extend((!found.contains(name) && !symbols.iter().any(is_inside)).then_some(*name));
                }
            }
        }
        found
    })?;
    Ok(in_text.into_iter().flatten().chain(names.into_iter().filter(|name| find(&called, name).is_some())).collect())
}
