//! `sdl_repo_status`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use super::{Reply, Tool, arguments};
use crate::error::Result;
use crate::index::Index;
use crate::text::{count, short_id, tally};

pub const TOOL: Tool = Tool {
    action: "repo.status",
    description: "What is indexed: the commit, languages, counts, and the files that were skipped.",
    schema: arguments::schema::<Arguments>,
    run,
};

#[derive(JsonSchema)]
struct Arguments {}

fn run(index: &Index, _: Map<String, Value>) -> Result<Reply> {
    let (manifest, totals) = (&index.manifest, &index.manifest.totals);
    let mut text = format!(
        "index {}: {}, {}, {}\n",
        short_id(&index.at.index),
        count(totals.files, "file"),
        count(totals.symbols, "symbol"),
        count(totals.edges, "edge"),
    );
    let tallies: [(&str, &BTreeMap<String, usize>); 3] = [
        ("languages", &totals.languages),
        ("skipped files", &totals.skipped),
        ("partly indexed files", &totals.partial),
    ];
    for (label, counts) in tallies.into_iter().filter(|(_, counts)| !counts.is_empty()) {
        text += &format!("{label}: {}\n", tally(counts));
    }
    text += &format!("unresolved calls: {}\n", totals.unresolved_calls);
    let result = json!({
        "filesIndexed": totals.files,
        "symbolsIndexed": totals.symbols,
        "edges": totals.edges,
        "candidateEdges": totals.candidate_edges,
        "unresolvedCalls": totals.unresolved_calls,
        "languages": totals.languages,
        "skipped": totals.skipped,
        "partial": totals.partial,
        "layers": index.at.layers,
        "hasSources": manifest.has_sources,
        "generator": manifest.generator,
    });
    Ok(Reply::new(index, text, result))
}
