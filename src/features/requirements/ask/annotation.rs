//! Measures how much of the code names an item.
//!
//! Invariant: the parts and the whole count the same symbols, namely the functions, methods and types outside tests.
//! No symbol is both annotated and inferred.

use serde::Serialize;

use super::context::INFERRED_CALLS;
use super::coverage::percent;
use super::{Calls, Requirements};
use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::query::relations::Direction;
use crate::store::Keys;
use crate::store::tables::SymbolRow;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotation {
    pub total_symbols: usize,
    /// How many symbols name an item.
    pub annotated: usize,
    /// How many others are near callers of those.
    pub inferred: usize,
    uncovered_symbols: usize,
    pub annotated_percentage: usize,
    pub total_covered_percentage: usize,
}

pub fn annotation(requirements: &Requirements) -> Result<Annotation> {
    let index = requirements.index;
    let calls = Calls::of(index)?;
    let is_counted = |row: &SymbolRow| is_function_or_type(row.kind) && !calls.is_test(row);

    let count_shard = |rows: Vec<SymbolRow>| rows.iter().filter(|row| is_counted(row)).count();
    let total_symbols: usize = index.map_shards(Keys::All, count_shard)?.into_iter().sum();
    let direct = calls.symbols(requirements.refs.iter().filter(|row| !row.is_test).map(|row| &row.symbol))?;
    let callers = calls.reach(&direct, Direction::Inbound, INFERRED_CALLS)?;
    let annotated = direct.iter().filter(|row| is_counted(row)).count();
    let inferred = callers.iter().filter(|caller| is_counted(&caller.symbol)).count();
    Ok(Annotation {
        total_symbols,
        annotated,
        inferred,
        uncovered_symbols: total_symbols.saturating_sub(annotated + inferred),
        annotated_percentage: percent(annotated, total_symbols),
        total_covered_percentage: percent(annotated + inferred, total_symbols),
    })
}

fn is_function_or_type(kind: Kind) -> bool {
    kind.is_class_like() || matches!(kind, Kind::Function | Kind::Method | Kind::Constructor | Kind::Type)
}
