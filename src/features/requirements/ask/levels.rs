//! Lists one item's chain level by level, and says where it breaks. This is the reply of `sdd_trace`.
//!
//! Invariant: a limit shortens only the lists. The counts, the breaks and the status describe the whole chain.

use serde::Serialize;
use strum::VariantArray;

use super::evidence::Origins;
use super::{Chain, CodeRef, CommitRef, Item, TestRef};
use crate::base::error::Result;
use crate::base::kinds::{ItemType, Level};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    pub artifact: Item,
    pub status: &'static str,
    /// The levels that an item of this type is expected to have, and that this one lacks.
    pub breaks: Vec<Level>,
    /// One step for each level that has anything.
    pub chain: Vec<Step>,
    /// The members of the chain whose type is no level, such as business rules.
    pub related: Vec<Item>,
    pub related_total: usize,
    types_covered: Vec<Level>,
    /// Every level that is empty and not waived, whether it is a break or not.
    types_missing: Vec<Level>,
}

#[derive(Serialize)]
pub struct Step {
    pub level: Level,
    pub count: usize,
    pub artifacts: Entries,
}

/// What a chain has at one level.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Entries {
    Artifacts(Vec<Item>),
    Commits(Vec<CommitRef>),
    Code(Vec<CodeRef>),
    Tests(Vec<TestRef>),
}

/// `limit` is the most entries that any one list may have.
pub fn trace(chain: &Chain, limit: usize) -> Result<Trace> {
    let item = chain.requirements.artifact(chain.item);
    let mut breaks = expected_levels(item.kind);
    breaks.retain(|&level| chain.lacks(level));
    let types_covered: Vec<Level> = Level::VARIANTS.iter().copied().filter(|&level| chain.has(level)).collect();
    let steps = types_covered.iter().map(|&level| step(chain, level, limit)).collect::<Result<_>>()?;
    Ok(Trace {
        artifact: item,
        status: status(&breaks),
        breaks,
        chain: steps,
        related: members(chain, None, limit),
        related_total: chain.members_at(None).count(),
        types_covered,
        types_missing: Level::VARIANTS.iter().copied().filter(|&level| chain.lacks(level)).collect(),
    })
}

/// Every item should have a requirement, code and tests. It should also have a use case, a scenario and a task, as
/// far as those types come after its own.
fn expected_levels(kind: ItemType) -> Vec<Level> {
    let later_kinds = [ItemType::Uc, ItemType::Bdd, ItemType::Task].into_iter().filter(|&later| later > kind);
    let mut levels = vec![Level::Req];
    levels.extend(later_kinds.filter_map(ItemType::level));
    levels.extend([Level::Code, Level::Test]);
    levels
}

fn status(breaks: &[Level]) -> &'static str {
    match breaks.len() {
        0 => "COMPLETE",
        1 | 2 => "PARTIAL",
        _ => "FRAGMENTED",
    }
}

fn step(chain: &Chain, level: Level, limit: usize) -> Result<Step> {
    let entries = match level {
        Level::Commit => Entries::Commits(chain.commit_refs(limit)),
        Level::Code => Entries::Code(chain.code_refs(Origins::Both, limit)?),
        Level::Test => Entries::Tests(chain.test_refs(limit)?),
        _ => Entries::Artifacts(members(chain, Some(level), limit)),
    };
    Ok(Step { level, count: chain.count(level), artifacts: entries })
}

fn members(chain: &Chain, level: Option<Level>, limit: usize) -> Vec<Item> {
    chain.members_at(level).take(limit).map(|member| chain.requirements.artifact(member)).collect()
}
