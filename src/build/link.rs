//! The phase that links files to each other, and writes the tables `edges`, `reverse_edges`, `names` and `unresolved`,
//! with those of [`super::unlinked`] and [`super::exports`].
//!
//! Invariant: the tables are the same whether every file is linked, as here, or [`super::relink`] finds a shorter way.

use std::ops::Range;
use std::ptr;

use rayon::prelude::*;

use super::OnDraft;
use super::cache::Cache;
use super::edges::{LinkStage, LinkedRange, PlainEdge};
use super::files::ParsedRange;
use super::last_stage::LastStage;
use super::names::{self, UnresolvedName};
use super::relink::Plan;
use super::shards::Shards;
use super::unlinked::ImportCounts;
use crate::base::error::Result;
use crate::base::kinds::EdgeKind;
use crate::base::progress::Progress;
use crate::semantics::link::{Program, Rules, Surroundings, Unit};
use crate::source::{Entry, Snapshot};
use crate::store::manifest::Totals;

pub struct Linked {
    /// Only the counts of symbols, edges, calls and imports are filled in.
    pub totals: Totals,
    pub files_linked: usize,
}

/// Where a draft goes.
pub struct Drafts<'a> {
    pub last_stage: &'a LastStage<'a>,
    pub on_draft: OnDraft<'a>,
}

/// With `drafts`, a draft is made before everything is linked, if that is much quicker.
pub fn link(
    snapshot: &Snapshot,
    ranges: &[ParsedRange],
    cache: &Cache,
    shards: &Shards,
    drafts: Option<Drafts>,
    progress: &dyn Progress,
) -> Result<Linked> {
    let units: Vec<Unit> = ranges.iter().flat_map(ParsedRange::units).collect();
    let _phase = tracing::info_span!("link", files = units.len()).entered();
    let surroundings = read_surroundings(snapshot, &units)?;
    let program = Program::new(&units, &surroundings);
    let stage = LinkStage::new(&program, ranges, shards);
    let calls = units.par_iter().map(count_calls).sum();

    let plan = Plan::make(&stage, ranges, cache);
    if plan.is_none()
        && let Some(Drafts { last_stage, on_draft }) = drafts
    {
        let shards = shards.fork();
        if let Some(totals) = link_draft(&LinkStage::new(&program, ranges, &shards), ranges, cache)? {
            on_draft(last_stage.complete_draft(shards, Totals { calls, ..totals })?)?;
        }
    }
    let files_linked = plan.as_ref().map_or(units.len(), Plan::files_linked);
    progress.start("linking", files_linked);
    let totals = match plan {
        Some(plan) => plan.write(&stage)?,
        None => link_everything(&stage, progress)?,
    };
    Ok(Linked { totals: Totals { calls, ..totals }, files_linked })
}

fn link_draft(stage: &LinkStage, ranges: &[ParsedRange], cache: &Cache) -> Result<Option<Totals>> {
    let _phase = tracing::info_span!("draft").entered();
    let Some(plan) = Plan::draft(stage, ranges, cache) else { return Ok(None) };
    let (totals, symbols) = rayon::join(
        || plan.write(stage),
        || {
            stage.write_exports()?;
            names::write_names(stage.program, stage.files(), stage.shards)
        },
    );
    Ok(Some(Totals { symbols: symbols?, ..totals? }))
}

fn count_calls(unit: &Unit) -> usize {
    unit.facts.references.iter().filter(|reference| reference.kind == EdgeKind::Call).count()
}

/// Reads the files that say where modules are, as `tsconfig.json` and `go.mod` do.
fn read_surroundings<'a>(snapshot: &'a Snapshot, units: &[Unit]) -> Result<Surroundings<'a>> {
    let mut families: Vec<&'static Rules> = Vec::new();
    for unit in units {
        if !families.iter().any(|&rules| ptr::eq(rules, unit.rules)) {
            families.push(unit.rules);
        }
    }
    let paths = snapshot.entries.iter().map(|entry| entry.path.as_str()).collect();
    Surroundings::gather(&families, paths, snapshot.config.aliases.clone(), |wanted| {
        let entries = wanted.iter().filter_map(|path| snapshot.find(path));
        let readable: Vec<&Entry> = entries.filter(|entry| entry.skip.is_none()).collect();
        snapshot.read_texts(&readable)
    })
}

/// What is left of a linked range while the others are being linked.
struct Remainder {
    edges: Vec<PlainEdge>,
    unresolved: Vec<UnresolvedName>,
    imports: ImportCounts,
    /// The whole range, if its shards of `edges` are still to be written.
    unwritten: Option<LinkedRange>,
}

fn link_everything(stage: &LinkStage, progress: &dyn Progress) -> Result<Totals> {
    let (remainders, symbols) = rayon::join(
        || {
            let ranges = stage.ranges.par_iter().with_max_len(1);
            ranges.map(|files| link_range(stage, files, progress)).collect::<Result<Vec<_>>>()
        },
        || names::write_names(stage.program, stage.files(), stage.shards),
    );
    let remainders = remainders?;
    stage.write_exports()?;
    let mut totals = Totals { symbols: symbols?, ..Totals::default() };

    let mut edges_by_target_range = vec![Vec::new(); stage.ranges.len()];
    let mut unresolved = Vec::new();
    let mut imports = ImportCounts::default();
    let mut unwritten = Vec::new();
    for remainder in remainders {
        for edge in remainder.edges {
            *edge.count_in(&mut totals) += 1;
            edges_by_target_range[stage.range_of(edge.dst.file)].push(edge);
        }
        unresolved.extend(remainder.unresolved);
        imports.add(remainder.imports);
        if let Some(range) = remainder.unwritten {
            unwritten.push(range);
        }
    }

    let (reverse_edges_written, unresolved_calls) = rayon::join(
        || edges_by_target_range.into_par_iter().with_max_len(1).try_for_each(|edges| stage.write_reverse_edges(edges)),
        || {
            unwritten.into_par_iter().try_for_each(|range| stage.write_edges(&range))?;
            names::write_unresolved(stage.program, unresolved, stage.shards)
        },
    );
    reverse_edges_written?;
    totals.unresolved_calls = unresolved_calls?;
    totals.imports = imports.into_totals();
    Ok(totals)
}

fn link_range(stage: &LinkStage, files: &Range<u32>, progress: &dyn Progress) -> Result<Remainder> {
    progress.stop_if_cancelled()?;
    let range = stage.link(files);
    progress.advance(range.files.len());
    let unresolved = stage.unresolved(&range);
    let imports = stage.count_imports(&range);
    // With fewer ranges than threads, it is faster to write the edges later, beside the reverse ones. With more,
    // waiting would only take RAM.
    if stage.ranges.len() < rayon::current_num_threads() {
        return Ok(Remainder { edges: range.edges.clone(), unresolved, imports, unwritten: Some(range) });
    }
    stage.write_edges(&range)?;
    Ok(Remainder { edges: range.edges, unresolved, imports, unwritten: None })
}
