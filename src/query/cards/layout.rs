//! Lays out the parts of a symbol's card, as it is served.
//!
//! Invariant: the names and the order of the fields here are those of a card's JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

use super::place::Place;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{Kind, MemoryType, Param, Visibility};
use crate::store::tables::SymbolRow;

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
    /// Only for a field: whether code that makes an instance must give it a value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,
    pub signature: Signature,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// Where the summary comes from: `doc`, `llm` or `none`.
    pub summary_source: &'static str,
    pub summary_quality: f64,
    /// The language model that wrote the summary, if one did.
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
    /// Only for a field: those of its users that give it a value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writers: Option<List<SymbolId>>,
    /// Types that extend or implement it, or methods that override it.
    pub implementations: List<SymbolId>,
    /// The items of the requirements that its comments name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifacts: Option<List>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memories: Option<List<Mention>>,
    pub metrics: Metrics,
    /// It is present only on request.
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

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stale = if self.stale { " (stale)" } else { "" };
        write!(f, "{} {}{stale}: {}", self.kind, self.memory_id, self.title)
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

/// What a symbol depends on, by the kind of edge.
#[derive(Serialize)]
pub struct Deps {
    pub calls: List<SymbolId>,
    /// The types and values that it names without calling them.
    pub uses: List<SymbolId>,
    pub imports: List<SymbolId>,
    /// What it extends, implements or overrides.
    pub inherits: List<SymbolId>,
}

impl Deps {
    /// Whether any of the lists shows this symbol.
    pub(super) fn shows(&self, id: &SymbolId) -> bool {
        [&self.calls, &self.uses, &self.imports, &self.inherits].iter().any(|list| list.items.contains(id))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metrics {
    /// How many symbols use it.
    pub fan_in: usize,
    /// How many symbols it uses.
    pub fan_out: usize,
    /// Calls of this name anywhere whose target is not known; some may be to this symbol.
    pub unresolved_calls: usize,
    /// Lines that use this name and may mean this symbol, which `symbol.getReferences` lists as candidates.
    pub more_by_name: usize,
    /// Commits to its file in the 30 days up to the indexed commit. It is absent if the index has no history.
    #[serde(serialize_with = "number_or_unknown")]
    pub churn30d: Option<u32>,
    /// Test files that use it directly.
    pub test_refs: List,
}

fn number_or_unknown<S: Serializer>(number: &Option<u32>, serializer: S) -> Result<S::Ok, S::Error> {
    match number {
        Some(number) => number.serialize(serializer),
        None => "unknown".serialize(serializer),
    }
}
