//! Confirms, removes and adds edges, one line at a time. Where the compiler says nothing about
//! a line, as in code for another platform, the linker's edge stays.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Report;
use super::sites::{Site, Sites, Target};
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Evidence, Kind};
use crate::store::index::find;
use crate::store::tables::{EdgeRow, SymbolRow, UnresolvedRow};

/// A class and its constructors are one target.
fn callee(symbol: &SymbolRow) -> (&str, &str) {
    let class = symbol.qualified.rsplit_once('.').filter(|_| symbol.kind == Kind::Constructor).map(|(class, _)| class);
    class.map_or((&symbol.path, &symbol.qualified), |class| (&symbol.path, class))
}

/// Whether the compiler agrees that the line uses `target`; `None` if it does not say.
fn verdict(sites: &[Site], target: &SymbolRow, known_files: &FxHashSet<&str>) -> Option<bool> {
    let means_it = |site: &Site| match site.target {
        Target::Symbol(found) => found.id == target.id || found.kind != target.kind && callee(found) == callee(target),
        _ => false,
    };
    if sites.iter().any(means_it) {
        return Some(true);
    }
    let is_elsewhere = |site: &Site| match site.target {
        Target::Symbol(_) => true,
        // A file that the indexer left out looks like a dependency.
        Target::Outside => known_files.contains(target.path.as_str()),
        Target::Unclear => false,
    };
    let mut namesakes = sites.iter().filter(|site| site.word == target.name).peekable();
    (namesakes.peek().is_some() && namesakes.all(is_elsewhere)).then_some(false)
}

pub fn edges(linked: Vec<EdgeRow>, symbols: &[SymbolRow], sites: &Sites, report: &mut Report) -> Vec<EdgeRow> {
    let known_files = sites.keys().map(|(path, _)| *path).collect();
    let mut edges = BTreeMap::new();
    for mut edge in linked {
        if let (Some(src), Some(dst), false) =
            (find(symbols, &edge.src), find(symbols, &edge.dst), edge.lines.is_empty())
        {
            let judge = |line: &u32| verdict(sites.get(&(src.path.as_str(), *line))?, dst, &known_files);
            let was_default = edge.confidence >= DEFAULT_MIN_CONFIDENCE;
            let is_confirmed = edge.lines.iter().any(|line| judge(line) == Some(true));
            edge.lines.retain(|line| judge(line).unwrap_or(was_default || !is_confirmed));
            if edge.lines.is_empty() {
                report.edges_removed += usize::from(was_default);
                continue;
            }
            if is_confirmed {
                *(if was_default { &mut report.edges_confirmed } else { &mut report.edges_added }) += 1;
                (edge.evidence, edge.confidence) = (Evidence::Compiler, Evidence::Compiler.confidence());
            }
        }
        edges.insert((edge.src.clone(), edge.dst.clone(), edge.kind), edge);
    }

    for (&(_, line), site) in sites.iter().flat_map(|(place, sites)| sites.iter().map(move |site| (place, site))) {
        let Target::Symbol(target) = site.target else { continue };
        // In Rust, `Name(…)` is as often a pattern.
        let may_be_pattern = target.kind == Kind::Class && target.path.ends_with(".rs");
        if !site.is_call
            || may_be_pattern
            || matches!(target.kind, Kind::Module | Kind::Type | Kind::Interface | Kind::Enum)
        {
            continue;
        }
        let (src, dst, kind, evidence) =
            (site.within.id.clone(), target.id.clone(), EdgeKind::Call, Evidence::Compiler);
        let edge = edges.entry((src.clone(), dst.clone(), kind)).or_insert_with(|| {
            report.edges_added += 1;
            EdgeRow { src, dst, kind, confidence: evidence.confidence(), evidence, lines: Vec::new() }
        });
        (edge.evidence, edge.confidence) = (evidence, evidence.confidence());
        if let Err(at) = edge.lines.binary_search(&line) {
            edge.lines.insert(at, line);
        }
    }
    edges.into_values().collect()
}

/// Drops the names of which the compiler has resolved as many calls as were unresolved.
pub fn unresolved(rows: &mut Vec<UnresolvedRow>, sites: &Sites) {
    let mut resolved = FxHashMap::<(&str, &str), u32>::default();
    for ((path, _), sites) in sites {
        sites.iter().filter(|site| site.is_call).for_each(|site| *resolved.entry((path, site.word)).or_default() += 1);
    }
    rows.retain(|row| resolved.get(&(&*row.path, &*row.name)).is_none_or(|&calls| calls < row.calls));
}
