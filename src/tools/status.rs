//! `sdl_repo_status`, `sdl_policy_get` and `sdl_usage_stats` describe the index and the server, not the code.
//!
//! Invariant: the counts come from the manifest and the session, so they cost the same on a repository of any size.

use serde_json::json;

use super::arguments::{self, NoArguments};
use super::session::Cost;
use super::{Gateway, JsonObject, Reply, Session, Tool};
use crate::base::error::Result;
use crate::base::text::{BYTES_PER_TOKEN, count, short_id, tally};
use crate::features::embed::nearest;
use crate::query::code::window::MIN_UTILITY;
use crate::query::resolution::Resolution;
use crate::store::index::Index;
use crate::store::tables::{MemoryRow, Row, SummaryRow, VectorRow};

pub const TOOL: Tool = Tool {
    action: "repo.status",
    description: "What is indexed: the commit, languages, counts, how much is resolved, and the files that were skipped.",
    gateway: Gateway::Repo,
    example: "{}",
    schema: arguments::schema::<NoArguments>,
    run: status,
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

fn status(_: &Session, index: &Index, _: JsonObject) -> Result<Reply> {
    let manifest = &index.manifest;
    let totals = &manifest.totals;
    let result = json!({
        "memories": row_count(index, MemoryRow::TABLE),
        "embeddingModel": manifest.model,
        "filesIndexed": totals.files,
        "symbolsIndexed": totals.symbols,
        "edges": totals.edges,
        "candidateEdges": totals.candidate_edges,
        "unresolvedCalls": totals.unresolved_calls,
        "resolution": Resolution::of(totals),
        "languages": totals.languages,
        "skipped": totals.skipped,
        "partial": totals.partial,
        "layers": index.at.layers,
        "hasSources": manifest.has_sources,
        "generator": manifest.generator,
    });
    Ok(Reply::new(index, status_text(index), result))
}

fn status_text(index: &Index) -> String {
    let totals = &index.manifest.totals;
    let mut text = format!(
        "index {}: {}, {}, {}\n",
        short_id(&index.at.index),
        count(totals.files, "file"),
        count(totals.symbols, "symbol"),
        count(totals.edges, "edge"),
    );
    let file_counts = [
        ("languages", &totals.languages),
        ("skipped files", &totals.skipped),
        ("partly indexed files", &totals.partial),
    ];
    for (label, counts) in file_counts {
        if !counts.is_empty() {
            text += &format!("{label}: {}\n", tally(counts));
        }
    }
    match Resolution::of(totals) {
        Some(resolution) => {
            text += &format!("resolved: {}\n", resolution.shares());
            if let Some(advice) = resolution.advice() {
                text += &format!("most often unresolved: {advice}\n");
            }
        }
        None => text += &format!("unresolved calls: {}\n", totals.unresolved_calls),
    }
    for table in [MemoryRow::TABLE, SummaryRow::TABLE, VectorRow::TABLE] {
        let rows = row_count(index, table);
        if rows > 0 {
            text += &format!("{table}: {rows}\n");
        }
    }
    text + &nearest::notice(index).unwrap_or_default()
}

fn row_count(index: &Index, table: &str) -> usize {
    index.manifest.shards(table).iter().map(|shard| shard.rows).sum()
}

fn policy(session: &Session, index: &Index, _: JsonObject) -> Result<Reply> {
    let mut policy = json!(session.policy);
    policy["minUtility"] = MIN_UTILITY.into();
    policy["writesMemories"] = session.policy.memory_root.is_some().into();
    Ok(Reply::new(index, policy.to_string(), json!({"policy": policy})))
}

fn usage(session: &Session, index: &Index, _: JsonObject) -> Result<Reply> {
    let usage = session.usage();
    let total_calls: usize = usage.by_action.values().map(|cost| cost.calls).sum();
    let total_tokens: usize = usage.by_action.values().map(|cost| cost.tokens).sum();
    let file_tokens = usage.file_bytes.values().sum::<u64>().div_ceil(BYTES_PER_TOKEN as u64);
    let saved_tokens = file_tokens as i64 - total_tokens as i64;

    let mut text = format!(
        "{}, about {total_tokens} tokens; reading their {} once is about {file_tokens}, so {saved_tokens} saved\n",
        count(total_calls, "call"),
        count(usage.file_bytes.len(), "file"),
    );
    let mut breakdown = Vec::new();
    for (action, Cost { calls, tokens }) in &usage.by_action {
        text += &format!("{action}: {}, {tokens} tokens\n", count(*calls, "call"));
        breakdown.push(json!({"tool": action, "callCount": calls, "sdlTokens": tokens}));
    }
    let totals = json!({
        "callCount": total_calls,
        "totalSdlTokens": total_tokens,
        "totalRawEquivalent": file_tokens,
        "totalSavedTokens": saved_tokens,
        "toolBreakdown": breakdown,
    });
    Ok(Reply::new(index, text, json!({"session": totals})))
}
