//! One artifact's chain, level by level, and where it breaks.

use serde::Serialize;
use strum::VariantArray;

use super::{Chain, CodeRef, CommitRef, Item, TestRef};
use crate::base::error::Result;
use crate::base::kinds::{ItemType, Level};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    pub artifact: Item,
    pub status: &'static str,
    pub breaks: Vec<Level>,
    pub chain: Vec<Step>,
    pub related: Vec<Item>,
    pub related_total: usize,
    types_covered: Vec<Level>,
    types_missing: Vec<Level>,
}

#[derive(Serialize)]
pub struct Step {
    pub level: Level,
    pub count: usize,
    pub artifacts: Entries,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Entries {
    Artifacts(Vec<Item>),
    Commits(Vec<CommitRef>),
    Code(Vec<CodeRef>),
    Tests(Vec<TestRef>),
}

pub fn trace(chain: &Chain, limit: usize) -> Result<Trace> {
    let (specs, levels) = (chain.specs, || Level::VARIANTS.iter().copied());
    let artifact = specs.artifact(chain.artifact);
    let later = [ItemType::Uc, ItemType::Bdd, ItemType::Task].into_iter().filter(|&kind| kind > artifact.kind);
    let expected = [Level::Req].into_iter().chain(later.filter_map(ItemType::level)).chain([Level::Code, Level::Test]);
    let breaks: Vec<Level> = expected.filter(|&level| chain.lacks(level)).collect();
    let listed = |level| chain.at(level).take(limit).map(|at| specs.artifact(at)).collect();
    let step = |level| {
        let artifacts = match level {
            Level::Commit => Entries::Commits(chain.commit_refs(limit)),
            Level::Code => Entries::Code(chain.code_refs(true, true, limit)?),
            Level::Test => Entries::Tests(chain.test_refs(limit)?),
            _ => Entries::Artifacts(listed(Some(level))),
        };
        Ok(Step { level, count: chain.count(level), artifacts })
    };
    let types_covered: Vec<Level> = levels().filter(|&level| chain.has(level)).collect();
    Ok(Trace {
        artifact,
        status: match breaks.len() {
            0 => "COMPLETE",
            1 | 2 => "PARTIAL",
            _ => "FRAGMENTED",
        },
        breaks,
        chain: types_covered.iter().copied().map(step).collect::<Result<_>>()?,
        related: listed(None),
        related_total: chain.at(None).count(),
        types_covered,
        types_missing: levels().filter(|&level| chain.lacks(level)).collect(),
    })
}
