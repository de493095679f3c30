//! Read-only Cypher. A query is translated whole before it runs, so what is not supported is refused by name,
//! whatever the data.

mod aggregate;
mod evaluate;
mod functions;
mod matching;
mod plan;
mod run;
mod translate;

use super::graph::Graph;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::query::graph::Value;

pub const MAX_QUERY_CHARS: usize = 4000;
pub const EXAMPLE: &str =
    "MATCH (a)-[:CALLS]->(b:Function) RETURN b.name, count(a) AS callers ORDER BY callers DESC LIMIT 10";

pub struct Table<'g> {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value<'g>>>,
}

pub fn query<'g>(graph: &'g Graph<'g>, source: &str) -> Result<Table<'g>> {
    let parsed = open_cypher::parse(source).map_err(|errors| {
        let cause = errors.render(source);
        let cause: Vec<String> =
            cause.lines().take(8).map(|line| text::clip(text::printable(line).into(), 300)).collect();
        Error::new(format!("the query is not valid Cypher: {}", cause.join("\n")))
            .hint(format!("a right one is {EXAMPLE}"))
    })?;
    let plan = translate::query(source, &parsed.program)?;
    Ok(Table { rows: run::Runner::new(graph).query(&plan)?, columns: plan.columns })
}
