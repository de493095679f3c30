//! A symbol's card: what it declares, joined with what the graph says about it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::place::{Clustered, Place};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::MemoryType;
use crate::base::kinds::{EdgeKind, Kind, Param, Visibility};
use crate::base::paths;
use crate::query::walk::callers::{call_lines, unresolved_calls};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::manifest::HISTORY_LAYER;
use crate::store::tables::{CardRow, ChurnRow, EdgeRow, ItemRefRow, ReverseEdgeRow, SymbolRow};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub architecture: Option<&'a Clustered>,
    pub min_confidence: f64,
    /// The most entries in each list.
    pub max_items: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    pub symbol_id: SymbolId,
    pub name: String,
    pub kind: Kind,
    pub file: FilePath,
    pub range: Range,
    pub visibility: Visibility,
    pub exported: bool,
    pub signature: Signature,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// `doc`, `llm` or `none`.
    pub summary_source: &'static str,
    pub summary_quality: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary_model: Option<String>,
    pub roles: Vec<&'static str>,
    pub invariants: Vec<String>,
    pub side_effects: Vec<String>,
    pub decorators: Vec<String>,
    pub fields: List,
    pub members: List<SymbolId>,
    pub deps: Deps,
    pub callers: List<SymbolId>,
    /// For each listed caller, the lines of its calls.
    pub call_lines: BTreeMap<SymbolId, Vec<u32>>,
    /// For each listed dependency, the confidence of the edge.
    pub confidence: BTreeMap<SymbolId, f64>,
    /// Symbols that use it other than by a call or an import.
    pub users: List<SymbolId>,
    /// Types that extend or implement it, or methods that override it.
    pub implementations: List<SymbolId>,
    /// The artifacts of the specifications that its comments name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifacts: Option<List>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memories: Option<List<Mention>>,
    pub metrics: Metrics,
    #[serde(flatten)]
    pub place: Option<Place>,
    pub etag: String,
    /// All of its members, which a summary of a type depends on.
    #[serde(skip)]
    pub member_rows: Vec<SymbolRow>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Range {
    pub start_line: u32,
    pub start_col: u32,
    pub end_line: u32,
    pub end_col: u32,
}

#[derive(Serialize)]
pub struct Signature {
    pub text: String,
    pub params: Vec<Param>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returns: Option<String>,
    pub generics: Vec<String>,
    pub overloads: Vec<String>,
}

/// A memory without its content, as a card names it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mention {
    pub memory_id: String,
    #[serde(rename = "type")]
    pub kind: MemoryType,
    pub title: String,
    pub stale: bool,
}

impl std::fmt::Display for Mention {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}{}: {}", self.kind, self.memory_id, if self.stale { " (stale)" } else { "" }, self.title)
    }
}

/// The first entries of a list, and its true length.
#[derive(Serialize)]
pub struct List<T = String> {
    pub items: Vec<T>,
    pub total: usize,
}

impl<T> List<T> {
    pub fn left_out(&self) -> usize {
        self.total - self.items.len()
    }
}

#[derive(Serialize)]
pub struct Deps {
    pub calls: List<SymbolId>,
    /// Types and values.
    pub uses: List<SymbolId>,
    pub imports: List<SymbolId>,
    /// What it extends, implements or overrides.
    pub inherits: List<SymbolId>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metrics {
    pub fan_in: usize,
    pub fan_out: usize,
    /// Calls of this name anywhere whose target is not known; some may be to this symbol.
    pub unresolved_calls: usize,
    /// Commits to its file in the 30 days up to the indexed commit.
    #[serde(serialize_with = "number_or_unknown")]
    pub churn30d: Option<u32>,
    /// Test files that use it directly.
    pub test_refs: List,
}

fn number_or_unknown<S: serde::Serializer>(number: &Option<u32>, serializer: S) -> Result<S::Ok, S::Error> {
    match number {
        Some(number) => number.serialize(serializer),
        None => "unknown".serialize(serializer),
    }
}

const INHERITANCE: [EdgeKind; 3] = [EdgeKind::Extends, EdgeKind::Implements, EdgeKind::Overrides];
const USES: [EdgeKind; 2] = [EdgeKind::Type, EdgeKind::Reference];

impl Options<'_> {
    fn list<'a, T: Ord + ToOwned + ?Sized + 'a>(self, entries: impl Iterator<Item = &'a T>) -> List<T::Owned> {
        let mut seen = BTreeSet::new();
        let entries: Vec<&T> = entries.filter(|entry| seen.insert(*entry)).collect();
        List { total: entries.len(), items: entries.into_iter().take(self.max_items).map(T::to_owned).collect() }
    }
}

/// What the index alone says of a symbol. It has no written summary, memories or ETag yet.
pub fn card(index: &Index, symbol: SymbolRow, options: Options) -> Result<Card> {
    let declared = index.row::<CardRow>(&symbol.id)?.ok_or_else(|| {
        crate::base::error::Error::new(format!("the index has no card for {}", symbol.id))
            .hint("run `sdl build --no-reuse`")
    })?;
    let mut outgoing = index.rows::<EdgeRow>(Keys::Exact(&symbol.id))?;
    outgoing.retain(|edge| edge.confidence >= options.min_confidence);
    outgoing.sort_by_key(|edge| edge.lines.first().copied());
    let mut incoming = index.rows::<ReverseEdgeRow>(Keys::Exact(&symbol.id))?;
    incoming.retain(|edge| edge.confidence >= options.min_confidence);
    incoming.sort_by_cached_key(|edge| (paths::is_test(edge.src.path()), -(edge.confidence * 100.0) as i32));
    let unresolved_calls = if symbol.kind.is_callable() { unresolved_calls(index, &symbol.name)? } else { 0 };

    let targets = |kinds: &[EdgeKind]| {
        // A call of a constructor is also an edge to its class, which would only repeat it.
        let is_repeated = |class: &EdgeRow| {
            let is_own =
                |other: &EdgeRow| other.dst.strip_prefix(class.dst.as_str()).is_some_and(|rest| rest.starts_with('.'));
            outgoing.iter().any(|other| other.kind == EdgeKind::Call && other.lines == class.lines && is_own(other))
        };
        let edges = outgoing.iter().filter(|edge| kinds.contains(&edge.kind));
        options.list(edges.filter(|edge| outgoing.len() > 1000 || !is_repeated(edge)).map(|edge| &edge.dst))
    };
    let sources = |kinds: &[EdgeKind]| {
        options.list(incoming.iter().filter(|edge| kinds.contains(&edge.kind)).map(|edge| &edge.src))
    };
    let members = members(index, &symbol)?;
    let commits = index.row::<ChurnRow>(&symbol.path)?.map_or(0, |row| row.commits);
    let using_files = incoming.iter().map(|edge| edge.src.path());
    let is_documented = declared.summary.is_some();
    let mut card = Card {
        summary_source: if is_documented { "doc" } else { "none" },
        summary_quality: if is_documented { 1.0 } else { 0.0 },
        summary_model: None,
        memories: None,
        roles: super::roles::roles(&symbol),
        place: options.architecture.map(|whole| whole.place(index, &symbol, options.max_items)).transpose()?,
        call_lines: BTreeMap::new(),
        confidence: BTreeMap::new(),
        fields: options.list(declared.fields.iter().map(String::as_str)),
        members: options.list(members.iter().map(|member| &member.id)),
        deps: Deps {
            calls: targets(&[EdgeKind::Call]),
            uses: targets(&USES),
            imports: targets(&[EdgeKind::Import]),
            inherits: targets(&INHERITANCE),
        },
        callers: sources(&[EdgeKind::Call]),
        users: sources(&USES),
        implementations: sources(&INHERITANCE),
        artifacts: index
            .row::<ItemRefRow>(&symbol.id)?
            .map(|row| options.list(row.artifacts.iter().map(String::as_str))),
        metrics: Metrics {
            fan_in: options.list(incoming.iter().map(|edge| &edge.src)).total,
            fan_out: options.list(outgoing.iter().map(|edge| &edge.dst)).total,
            unresolved_calls,
            churn30d: index.at.layers.contains_key(HISTORY_LAYER).then_some(commits),
            test_refs: options.list(using_files.filter(|path| paths::is_test(path) && *path != symbol.path)),
        },
        range: Range {
            start_line: symbol.start_line,
            start_col: symbol.start_column,
            end_line: symbol.end_line,
            end_col: symbol.end_column,
        },
        symbol_id: symbol.id,
        name: symbol.name,
        kind: symbol.kind,
        file: symbol.path,
        visibility: declared.visibility,
        exported: declared.exported,
        signature: Signature {
            text: declared.signature,
            params: declared.params.into_iter().map(without_secret).collect(),
            returns: declared.returns,
            generics: declared.generics,
            overloads: declared.overloads,
        },
        summary: declared.summary,
        invariants: declared.invariants,
        side_effects: declared.side_effects,
        decorators: declared.decorators,
        etag: String::new(),
        member_rows: members,
    };
    card.call_lines = call_lines(index, &card.symbol_id, card.callers.items.iter().map(SymbolId::as_str))?;
    let Deps { calls, uses, imports, inherits } = &card.deps;
    let listed = outgoing
        .iter()
        .filter(|edge| [calls, uses, imports, inherits].iter().any(|list| list.items.contains(&edge.dst)));
    card.confidence = listed.map(|edge| (edge.dst.clone(), edge.confidence)).collect();
    Ok(card)
}

/// A default is known to be a secret only by the parameter's name.
fn without_secret(param: Param) -> Param {
    let lead = format!("{} = ", param.name);
    let hide =
        |default: String| Some(crate::base::redact::redact(&(lead.clone() + &default)).strip_prefix(&lead)?.to_owned());
    Param { default: param.default.and_then(hide), ..param }
}

/// What a type or file declares directly, in source order, with private names last.
pub fn members(index: &Index, owner: &SymbolRow) -> Result<Vec<SymbolRow>> {
    let qualifier = match owner.kind {
        kind if kind.is_callable() => return Ok(Vec::new()),
        Kind::Module => String::new(),
        _ => format!("{}.", owner.qualified),
    };
    let mut members = index.rows::<SymbolRow>(Keys::Prefix(&format!("{}:{qualifier}", owner.path)))?;
    members.retain(|member| {
        let is_inside = owner.kind != Kind::Module || (owner.start_line..=owner.end_line).contains(&member.start_line);
        member.id != owner.id && is_inside && member.qualified.len() == qualifier.len() + member.name.len()
    });
    members.sort_by_key(|member| (member.name.starts_with(['_', '#']), member.kind.is_variable(), member.start_line));
    Ok(members)
}
