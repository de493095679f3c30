//! Decides which table each column of a query belongs to, and words the result as rows.
//!
//! Invariant: a row's line is that of its columns, and its `target_line` that of its table.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use super::queries::{Column, Query, Scope, Source};
use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::row;
use crate::semantics::frameworks::tables::{LITERAL_SQL, ONE_OF, PERHAPS, READ, WRITE};

/// The columns that are named on one line.
#[derive(Default)]
struct Named {
    written: BTreeSet<String>,
    read: BTreeSet<String>,
}

/// `loose` are columns from the strings around the statement, which may or may not end up in it.
pub fn rows<'s>(query: &Query<'s>, loose: &[Column]) -> Vec<Wiring> {
    // The key is the line, the table, the table's line, and whether the table is written.
    let mut lines: BTreeMap<(u32, &str, u32, bool), Named> = BTreeMap::new();
    let mut add = |source: &Source<'s>, column: Option<(&Column, &str)>| {
        let Some(table) = source.table else { return };
        let line = column.map_or(table.line, |(column, _)| column.name.line);
        let named = lines.entry((line, table.text, table.line, source.is_written)).or_default();
        if let Some((column, mark)) = column {
            let names = if column.is_written && source.is_written { &mut named.written } else { &mut named.read };
            names.insert(format!("{mark}{}", column.name.text));
        }
    };
    for scope in &query.scopes {
        for source in &scope.sources {
            add(source, None);
        }
        for column in &scope.columns {
            let (sources, mark) = owners(query, scope, column);
            for source in sources {
                add(source, Some((column, mark)));
            }
        }
    }
    if let Some(scope) = query.scopes.iter().find(|scope| scope.sources.iter().any(|source| source.table.is_some())) {
        for column in loose {
            for source in owners(query, scope, column).0 {
                add(source, Some((column, PERHAPS)));
            }
        }
    }

    let joined = |names: BTreeSet<String>| Vec::from_iter(names).join(",");
    let mut rows = Vec::new();
    for ((line, table, target_line, is_written), Named { written, read }) in lines {
        let (verb, target) =
            if is_written { (WRITE, format!("{};{}", joined(written), joined(read))) } else { (READ, joined(read)) };
        rows.push(Wiring { owner: LITERAL_SQL.into(), target, target_line, ..row(Wire::Query, line, verb, table) });
    }
    rows
}

/// The sources that a column can belong to, and the mark that says how sure that is.
fn owners<'q, 's>(query: &'q Query<'s>, scope: &'q Scope<'s>, column: &Column) -> (Vec<&'q Source<'s>>, &'static str) {
    if !column.qualifier.is_empty() {
        let outwards = iter::successors(Some(scope), |scope| query.scopes.get(scope.parent?));
        let mut sources = outwards.flat_map(|scope| &scope.sources);
        return (Vec::from_iter(sources.find(|source| source.alias.eq_ignore_ascii_case(column.qualifier))), "");
    }
    // JPQL selects a whole entity by its alias.
    let has_own_alias = |source: &&Source| source.table.is_none_or(|table| table.text != source.alias);
    if scope.sources.iter().filter(has_own_alias).any(|source| source.alias == column.name.text) {
        return (Vec::new(), "");
    }
    let sources: Vec<&Source> = scope.sources.iter().filter(|source| source.is_written || !column.is_written).collect();
    let mark = match sources.len() {
        _ if sources.iter().any(|source| source.table.is_none()) => PERHAPS,
        1 => "",
        _ => ONE_OF,
    };
    (sources, mark)
}
