//! Confirms, removes and adds edges, by what the compiler says of each line.
//!
//! Invariant: silence removes nothing from default answers. Where the compiler says nothing about a line, as in code
//! for another platform, the linker's edge stays.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Report;
use super::sites::{Line, Site, Sites, Target};
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Evidence, Kind};
use crate::store::index::find;
use crate::store::tables::{EdgeRow, SymbolRow, UnresolvedRow};

/// What tells one edge from another, in the order by which their table is sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct EdgeKey {
    src: SymbolId,
    dst: SymbolId,
    kind: EdgeKind,
}

/// What the compiler says to the claim that a line uses a symbol.
#[derive(PartialEq)]
enum Verdict {
    Confirmed,
    Refuted,
    Silent,
}

/// Weighs the linker's edges against what the compiler saw.
struct Judge<'a> {
    symbols: &'a [SymbolRow],
    sites: &'a Sites<'a>,
    /// The files in which the compiler saw any use of a name.
    known_files: FxHashSet<&'a str>,
}

/// Gives the corrected table of edges, and counts the changes in `report`. `symbols` are sorted by id.
pub fn edges(linked: Vec<EdgeRow>, symbols: &[SymbolRow], sites: &Sites, report: &mut Report) -> Vec<EdgeRow> {
    let judge = Judge { symbols, sites, known_files: sites.keys().map(|line| line.path).collect() };
    let mut edges = BTreeMap::new();
    for edge in linked {
        if let Some(edge) = judge.review(edge, report) {
            edges.insert(EdgeKey { src: edge.src.clone(), dst: edge.dst.clone(), kind: edge.kind }, edge);
        }
    }
    for (line, sites_on_line) in sites {
        for site in sites_on_line {
            if let Some(callee) = callee_of(site) {
                add_call(&mut edges, site.within, callee, line.number, report);
            }
        }
    }
    edges.into_values().collect()
}

impl Judge<'_> {
    /// Gives the edge without the lines that the compiler refutes, or `None` if it refutes them all.
    fn review(&self, mut edge: EdgeRow, report: &mut Report) -> Option<EdgeRow> {
        let Some(src) = find(self.symbols, &edge.src) else { return Some(edge) };
        let Some(dst) = find(self.symbols, &edge.dst) else { return Some(edge) };
        // The line of a callback need not name it, so a compiler has nothing to say.
        if edge.lines.is_empty() || edge.kind == EdgeKind::Callback {
            return Some(edge);
        }
        // In a shorthand such as `{ total }`, one word is both a field and a value, and a compiler may name only the value.
        let may_be_shorthand = matches!(edge.kind, EdgeKind::Construct | EdgeKind::Destructure);
        let verdict_on = |number: u32| match self.verdict(&Line { path: &src.path, number }, dst) {
            Verdict::Refuted if may_be_shorthand => Verdict::Silent,
            verdict => verdict,
        };
        let is_candidate = edge.confidence < DEFAULT_MIN_CONFIDENCE;
        let is_confirmed = edge.lines.iter().any(|&line| verdict_on(line) == Verdict::Confirmed);
        // A candidate that joins the default answers must not bring along the lines that were only guesses.
        let is_promoted = is_candidate && is_confirmed;
        edge.lines.retain(|&line| match verdict_on(line) {
            Verdict::Confirmed => true,
            Verdict::Refuted => false,
            Verdict::Silent => !is_promoted,
        });
        if edge.lines.is_empty() {
            if !is_candidate {
                report.edges_removed += 1;
            }
            return None;
        }
        if is_confirmed {
            credit_to_compiler(&mut edge);
            if is_promoted {
                report.edges_added += 1;
            } else {
                report.edges_confirmed += 1;
            }
        }
        Some(edge)
    }

    /// A line refutes a use of `claimed` only if it has that name, and each time the name surely means something else.
    fn verdict(&self, line: &Line, claimed: &SymbolRow) -> Verdict {
        let Some(sites) = self.sites.get(line) else { return Verdict::Silent };
        let means_claimed =
            |site: &Site| matches!(site.target, Target::Symbol(meant) if is_same_target(meant, claimed));
        if sites.iter().any(means_claimed) {
            return Verdict::Confirmed;
        }
        let means_another = |site: &Site| match site.target {
            Target::Symbol(_) => true,
            // A file that the indexer left out looks like a dependency.
            Target::Outside => self.known_files.contains(claimed.path.as_str()),
            Target::Unclear => false,
        };
        let mut namesakes = sites.iter().filter(|site| site.word == claimed.name).peekable();
        if namesakes.peek().is_some() && namesakes.all(means_another) { Verdict::Refuted } else { Verdict::Silent }
    }
}

/// A class and its constructor are one target, but two overloads are not, nor are a field and a method of one name.
fn is_same_target(meant: &SymbolRow, claimed: &SymbolRow) -> bool {
    if meant.id == claimed.id {
        return true;
    }
    if meant.kind == Kind::Field || claimed.kind == Kind::Field {
        return false;
    }
    meant.kind != claimed.kind && meant.path == claimed.path && called_name(meant) == called_name(claimed)
}

/// The qualified name of a symbol or, for a constructor, of its class.
fn called_name(symbol: &SymbolRow) -> &str {
    if symbol.kind == Kind::Constructor
        && let Some((class, _)) = symbol.qualified.rsplit_once('.')
    {
        return class;
    }
    &symbol.qualified
}

/// The symbol that a site calls, if it surely calls one.
fn callee_of<'a>(site: &Site<'a>) -> Option<&'a SymbolRow> {
    let Target::Symbol(target) = site.target else { return None };
    let cannot_be_called = matches!(target.kind, Kind::Module | Kind::Type | Kind::Interface | Kind::Enum)
        || target.kind.is_field_or_variant();
    // In Rust, `Name(…)` is as often a pattern as a call.
    let may_be_pattern = target.kind == Kind::Class && target.path.ends_with(".rs");
    if !site.is_call || cannot_be_called || may_be_pattern {
        return None;
    }
    Some(target)
}

/// Records a call that the compiler saw, on the linker's edge if there is one.
fn add_call(
    edges: &mut BTreeMap<EdgeKey, EdgeRow>,
    caller: &SymbolRow,
    callee: &SymbolRow,
    line: u32,
    report: &mut Report,
) {
    let key = EdgeKey { src: caller.id.clone(), dst: callee.id.clone(), kind: EdgeKind::Call };
    let edge = edges.entry(key).or_insert_with_key(|key| {
        report.edges_added += 1;
        EdgeRow {
            src: key.src.clone(),
            dst: key.dst.clone(),
            kind: key.kind,
            confidence: Evidence::Compiler.confidence(),
            evidence: Evidence::Compiler,
            lines: Vec::new(),
        }
    });
    credit_to_compiler(edge);
    if let Err(at) = edge.lines.binary_search(&line) {
        edge.lines.insert(at, line);
    }
}

fn credit_to_compiler(edge: &mut EdgeRow) {
    edge.evidence = Evidence::Compiler;
    edge.confidence = Evidence::Compiler.confidence();
}

/// Drops the row of each name of which the compiler resolved, in that file, at least as many calls as there were
/// unresolved uses.
pub fn drop_resolved(unresolved: &mut Vec<UnresolvedRow>, sites: &Sites) {
    let mut calls_by_path_and_name = FxHashMap::<(&str, &str), u32>::default();
    for (line, sites_on_line) in sites {
        for site in sites_on_line.iter().filter(|site| site.is_call) {
            *calls_by_path_and_name.entry((line.path, site.word)).or_default() += 1;
        }
    }
    unresolved.retain(|row| {
        let resolved = calls_by_path_and_name.get(&(row.path.as_str(), row.name.as_str()));
        resolved.is_none_or(|&resolved| resolved < row.calls.max(row.uses))
    });
}
