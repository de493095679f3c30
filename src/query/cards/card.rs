//! Makes a symbol's card, by joining what the symbol declares with what its edges say about it.
//!
//! Invariant: every list of edges, members or fields is cut to the same number of entries, and keeps its true length.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

pub use super::layout::{Card, Deps, List, Mention, Metrics, Range, Signature};
use super::place::Clustered;
use super::roles::roles;
use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Kind, Param};
use crate::base::paths;
use crate::base::redact::redact;
use crate::query::references::Tally;
use crate::query::walk::callers::{call_lines, is_call};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::manifest::HISTORY_LAYER;
use crate::store::tables::{CardRow, ChurnRow, EdgeRow, ItemRefRow, ReverseEdgeRow, SymbolRow};

const INHERITANCE: [EdgeKind; 3] = [EdgeKind::Extends, EdgeKind::Implements, EdgeKind::Overrides];
/// The fields that a symbol uses are not among its dependencies. Most code uses so many that they would fill its card.
const USES: [EdgeKind; 2] = [EdgeKind::Type, EdgeKind::Reference];
const WRITES: [EdgeKind; 2] = [EdgeKind::Write, EdgeKind::Construct];
const ALL_USES: [EdgeKind; 6] =
    [EdgeKind::Type, EdgeKind::Reference, EdgeKind::Read, EdgeKind::Write, EdgeKind::Construct, EdgeKind::Destructure];
/// Looking for repeats compares every pair of a symbol's edges, so it is skipped if there are more than this many.
const MAX_COMPARED_EDGES: usize = 1000;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// With this, the card also gives the symbol's cluster and processes.
    pub architecture: Option<&'a Clustered>,
    pub min_confidence: f64,
    /// The most entries in each list.
    pub max_items: usize,
}

impl Options<'_> {
    /// Lists the first of the distinct entries, and counts them all.
    fn list<'a, T: Ord + ToOwned + ?Sized + 'a>(self, entries: impl Iterator<Item = &'a T>) -> List<T::Owned> {
        let mut seen = BTreeSet::new();
        let mut items = Vec::new();
        for entry in entries {
            if seen.insert(entry) && items.len() < self.max_items {
                items.push(T::to_owned(entry));
            }
        }
        List { items, total: seen.len() }
    }
}

/// What the index alone says of a symbol. It has no written summary, memories or ETag yet.
pub fn card(index: &Index, symbol: SymbolRow, options: Options) -> Result<Card> {
    let Some(declared) = index.row::<CardRow>(&symbol.id)? else {
        let message = format!("the index has no card for {}", symbol.id);
        return Err(Error::damaged_store(message).hint("run `sdl build --no-reuse`"));
    };
    let edges = Edges::read(index, &symbol.id, options)?;
    let deps = edges.deps();
    let callers = edges.callers();
    let members = members(index, &symbol)?;
    let metrics = metrics(index, &symbol, &edges)?;
    let place = match options.architecture {
        Some(clustered) => Some(clustered.place(index, &symbol, options.max_items)?),
        None => None,
    };
    let named_items = index.row::<ItemRefRow>(&symbol.id)?;
    let is_field = symbol.kind == Kind::Field;
    let writers = if is_field { Some(edges.sources(&WRITES)) } else { None };
    let is_documented = declared.summary.is_some();

    Ok(Card {
        // What is worked out from the edges and from other tables.
        roles: roles(&symbol),
        call_lines: call_lines(index, &symbol.id, callers.items.iter().map(SymbolId::as_str))?,
        callers,
        confidence: edges.confidence_of(&deps),
        deps,
        users: edges.users(writers.as_ref()),
        writers,
        implementations: edges.sources(&INHERITANCE),
        members: options.list(members.iter().map(|member| &member.id)),
        member_rows: members,
        artifacts: named_items.map(|row| options.list(row.artifacts.iter().map(String::as_str))),
        metrics,
        place,

        // Where the symbol is.
        symbol_id: symbol.id,
        name: symbol.name,
        kind: symbol.kind,
        file: symbol.path,
        range: Range {
            start_line: symbol.start_line,
            start_col: symbol.start_column,
            end_line: symbol.end_line,
            end_col: symbol.end_column,
        },

        // What it declares.
        visibility: declared.visibility,
        exported: declared.exported,
        required: if is_field { Some(declared.required) } else { None },
        signature: Signature {
            text: declared.signature,
            params: declared.params.into_iter().map(without_secret).collect(),
            returns: declared.returns,
            generics: declared.generics,
            overloads: declared.overloads,
        },
        summary: declared.summary,
        summary_source: if is_documented { "doc" } else { "none" },
        summary_quality: if is_documented { 1.0 } else { 0.0 },
        fields: options.list(declared.fields.iter().map(String::as_str)),
        invariants: declared.invariants,
        side_effects: declared.side_effects,
        decorators: declared.decorators,

        // What is filled in when the card is served.
        summary_model: None,
        memories: None,
        etag: String::new(),
    })
}

/// The edges of one symbol that are sure enough to be shown.
struct Edges<'a> {
    /// They are in source order.
    outgoing: Vec<EdgeRow>,
    /// The surest come first, and those from tests last.
    incoming: Vec<ReverseEdgeRow>,
    options: Options<'a>,
}

impl<'a> Edges<'a> {
    fn read(index: &Index, id: &SymbolId, options: Options<'a>) -> Result<Self> {
        let mut outgoing = index.rows::<EdgeRow>(Keys::Exact(id))?;
        outgoing.retain(|edge| edge.confidence >= options.min_confidence);
        outgoing.sort_by_key(|edge| edge.lines.first().copied());

        let mut incoming = index.rows::<ReverseEdgeRow>(Keys::Exact(id))?;
        incoming.retain(|edge| edge.confidence >= options.min_confidence);
        incoming.sort_by_cached_key(|edge| {
            let confidence_percent = (edge.confidence * 100.0) as i32;
            (paths::is_test(edge.src.path()), Reverse(confidence_percent))
        });
        Ok(Self { outgoing, incoming, options })
    }

    fn deps(&self) -> Deps {
        Deps {
            calls: self.targets(&[EdgeKind::Call]),
            uses: self.targets(&USES),
            imports: self.targets(&[EdgeKind::Import]),
            inherits: self.targets(&INHERITANCE),
        }
    }

    fn targets(&self, kinds: &[EdgeKind]) -> List<SymbolId> {
        let edges = self.outgoing.iter().filter(|edge| kinds.contains(&edge.kind) && !self.is_repeat(edge));
        self.options.list(edges.map(|edge| &edge.dst))
    }

    fn sources(&self, kinds: &[EdgeKind]) -> List<SymbolId> {
        let edges = self.incoming.iter().filter(|edge| kinds.contains(&edge.kind));
        self.options.list(edges.map(|edge| &edge.src))
    }

    fn callers(&self) -> List<SymbolId> {
        let calls = self.incoming.iter().filter(|edge| is_call(edge.kind, &edge.src, &edge.dst));
        self.options.list(calls.map(|edge| &edge.src))
    }

    /// Where not all users fit, those that are shown as `writers` give way, so that a field's readers are named too.
    fn users(&self, writers: Option<&List<SymbolId>>) -> List<SymbolId> {
        let users = self.sources(&ALL_USES);
        let Some(writers) = writers else { return users };
        if users.left_out() == 0 {
            return users;
        }
        let all = self.incoming.iter().filter(|edge| ALL_USES.contains(&edge.kind)).map(|edge| &edge.src);
        self.options.list(all.filter(|user| !writers.items.contains(user)).chain(&writers.items))
    }

    /// Whether an edge would only repeat a call. A call of a constructor is also an edge to its class, on the same
    /// lines, and what is called can be used as a value too.
    fn is_repeat(&self, other: &EdgeRow) -> bool {
        if self.outgoing.len() > MAX_COMPARED_EDGES {
            return false;
        }
        self.outgoing.iter().any(|edge| {
            let calls_constructor = edge.lines == other.lines && edge.dst.is_inside(&other.dst);
            let calls_same = other.kind == EdgeKind::Reference && edge.dst == other.dst;
            edge.kind == EdgeKind::Call && (calls_constructor || calls_same)
        })
    }

    /// The confidence of the edge to each dependency that is shown.
    fn confidence_of(&self, deps: &Deps) -> BTreeMap<SymbolId, f64> {
        let shown = self.outgoing.iter().filter(|edge| deps.shows(&edge.dst));
        shown.map(|edge| (edge.dst.clone(), edge.confidence)).collect()
    }
}

fn metrics(index: &Index, symbol: &SymbolRow, edges: &Edges) -> Result<Metrics> {
    let users: BTreeSet<&SymbolId> = edges.incoming.iter().map(|edge| &edge.src).collect();
    let used: BTreeSet<&SymbolId> = edges.outgoing.iter().map(|edge| &edge.dst).collect();
    let using_files = edges.incoming.iter().map(|edge| edge.src.path());
    let using_tests = using_files.filter(|path| paths::is_test(path) && *path != symbol.path);
    let commits = index.row::<ChurnRow>(&symbol.path)?.map_or(0, |row| row.commits);
    let has_history = index.at.layers.contains_key(HISTORY_LAYER);
    let by_name = Tally::of(index, symbol)?;
    Ok(Metrics {
        fan_in: users.len(),
        fan_out: used.len(),
        unresolved_calls: by_name.calls,
        more_by_name: by_name.lines,
        churn30d: if has_history { Some(commits) } else { None },
        test_refs: edges.options.list(using_tests),
    })
}

/// Hides a default that is a secret. Only the parameter's name shows that, so it is redacted as `name = default`.
fn without_secret(param: Param) -> Param {
    let Some(default) = &param.default else { return param };
    let left_side = format!("{} = ", param.name);
    let assignment = format!("{left_side}{default}");
    let default = redact(&assignment).strip_prefix(&left_side).map(str::to_owned);
    Param { default, ..param }
}

/// What a type or file declares directly, in source order, with variables after the rest and private names last.
/// A type's fields and variants are left out, since its card lists those by themselves.
pub fn members(index: &Index, owner: &SymbolRow) -> Result<Vec<SymbolRow>> {
    if owner.kind.is_callable() {
        return Ok(Vec::new());
    }
    let is_module = owner.kind == Kind::Module;
    let qualifier = if is_module { String::new() } else { format!("{}.", owner.qualified) };

    let mut members = index.rows::<SymbolRow>(Keys::Prefix(&SymbolId::new(&owner.path, &qualifier)))?;
    members.retain(|member| {
        // A module is no part of its members' qualified names, so only its lines tell what is in it.
        let is_inside = !is_module || (owner.start_line..=owner.end_line).contains(&member.start_line);
        let is_direct = member.qualified.len() == qualifier.len() + member.name.len();
        let is_among_fields = !is_module && member.kind.is_field_or_variant();
        member.id != owner.id && is_inside && is_direct && !is_among_fields
    });
    members.sort_by_key(|member| {
        let is_private = member.name.starts_with(['_', '#']);
        (is_private, member.kind.is_variable(), member.start_line)
    });
    Ok(members)
}
