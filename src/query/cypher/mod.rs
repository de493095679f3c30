//! Runs read-only Cypher on the graph. The text is parsed, [`translate`] turns the syntax tree into a [`plan`], and
//! [`run`] carries that out within a [`budget`].
//!
//! Invariant: a query is translated whole before it runs, so what is not supported is refused by name, whatever the
//! data.

mod aggregate;
mod budget;
mod evaluate;
mod functions;
mod matching;
mod operators;
mod plan;
mod projecting;
mod run;
mod translate;

use open_cypher::ParseErrors;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::query::graph::{Graph, Value};

pub const MAX_QUERY_CHARS: usize = 4000;
pub const EXAMPLE: &str =
    "MATCH (a)-[:CALLS]->(b:Function) RETURN b.name, count(a) AS callers ORDER BY callers DESC LIMIT 10";

/// A syntax error quotes this many lines of the parser's report, and this many characters of each.
const REPORT_LINES: usize = 8;
const REPORT_LINE_CHARS: usize = 300;

/// The answer to a query.
pub struct Table<'g> {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value<'g>>>,
}

pub fn query<'g>(graph: &'g Graph<'g>, source: &str) -> Result<Table<'g>> {
    let parsed = open_cypher::parse(source).map_err(|errors| syntax_error(source, errors))?;
    let plan = translate::query(source, &parsed.program)?;
    let rows = run::Runner::new(graph).run(&plan)?;
    Ok(Table { columns: plan.columns, rows })
}

fn syntax_error(source: &str, errors: ParseErrors) -> Error {
    let mut lines = Vec::new();
    for line in errors.render(source).lines().take(REPORT_LINES) {
        lines.push(text::clip(text::printable(line).into(), REPORT_LINE_CHARS));
    }
    Error::usage(format!("the query is not valid Cypher: {}", lines.join("\n")))
        .hint(format!("a right one is {EXAMPLE}"))
        .caused_by(errors)
}
