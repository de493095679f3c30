//! `sdl_repo_status`, `sdl_policy_get` and `sdl_usage_stats`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use super::{Gateway, Reply, Session, Tool, arguments};
use crate::base::error::Result;
use crate::base::text::{BYTES_PER_TOKEN, count, short_id, tally};
use crate::features::embed::nearest;
use crate::store::index::Index;
use crate::store::tables::{MemoryRow, Row, SummaryRow, VectorRow};

pub const TOOL: Tool = Tool {
    action: "repo.status",
    description: "What is indexed: the commit, languages, counts, and the files that were skipped.",
    gateway: Gateway::Repo,
    example: "{}",
    schema: arguments::schema::<Arguments>,
    run,
};

pub const POLICY: Tool = Tool {
    action: "policy.get",
    description: "The limits on code in replies, and whether the ladder is enforced.",
    run: policy,
    ..TOOL
};

pub const USAGE: Tool = Tool {
    action: "usage.stats",
    description: "This server's calls and tokens, against reading once each file that they were about.",
    run: usage,
    ..TOOL
};

#[derive(JsonSchema)]
pub struct Arguments {}

fn run(_: &Session, index: &Index, _: Map<String, Value>) -> Result<Reply> {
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
    let rows = |table| manifest.shards(table).iter().map(|shard| shard.rows).sum::<usize>();
    let optional = [MemoryRow::TABLE, SummaryRow::TABLE, VectorRow::TABLE].into_iter().filter(|table| rows(table) > 0);
    text.extend(optional.map(|table| format!("{table}: {}\n", rows(table))));
    text.extend(nearest::notice(index));
    let result = json!({
        "memories": rows(MemoryRow::TABLE),
        "embeddingModel": manifest.model,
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

fn policy(session: &Session, index: &Index, _: Map<String, Value>) -> Result<Reply> {
    let mut policy = json!(session.policy);
    policy["minUtility"] = crate::query::code::window::MIN_UTILITY.into();
    policy["writesMemories"] = session.policy.memory_root.is_some().into();
    Ok(Reply::new(index, policy.to_string(), json!({"policy": policy})))
}

fn usage(session: &Session, index: &Index, _: Map<String, Value>) -> Result<Reply> {
    let usage = session.usage();
    let (calls, tokens) = usage.replies.values().fold((0, 0), |sum, more| (sum.0 + more.0, sum.1 + more.1));
    let raw = usage.file_bytes.values().sum::<u64>().div_ceil(BYTES_PER_TOKEN as u64);
    let saved = raw as i64 - tokens as i64;
    let mut text = format!(
        "{}, about {tokens} tokens; reading their {} once is about {raw}, so {saved} saved\n",
        count(calls, "call"),
        count(usage.file_bytes.len(), "file"),
    );
    let mut breakdown = Vec::new();
    for (action, (calls, tokens)) in &usage.replies {
        text += &format!("{action}: {}, {tokens} tokens\n", count(*calls, "call"));
        breakdown.push(json!({"tool": action, "callCount": calls, "sdlTokens": tokens}));
    }
    let totals = json!({
        "callCount": calls,
        "totalSdlTokens": tokens,
        "totalRawEquivalent": raw,
        "totalSavedTokens": saved,
        "toolBreakdown": breakdown,
    });
    Ok(Reply::new(index, text, json!({"session": totals})))
}
