//! Finds files, or folders, that depend on each other in a circle.
//!
//! Invariant: all that reach each other make one cycle, so nothing is a member of two. Tests and vendored code take
//! no part.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use serde::Serialize;

use super::FileGraph;
use crate::base::paths::is_secondary;

#[derive(Serialize)]
pub struct Cycle<'a> {
    /// They are sorted, and each reaches all the others.
    pub members: Vec<&'a str>,
    /// The shortest circle through the member with the most links. Each uses the next, and the last the first.
    pub example: Vec<&'a str>,
}

/// Puts each file in the group that `group_of` names, and counts the edges from each group to each other one.
pub fn dependencies<'a>(
    file_graph: &'a FileGraph,
    group_of: impl Fn(&'a str) -> &'a str,
) -> BTreeMap<(&'a str, &'a str), u32> {
    let groups: Vec<Option<&str>> =
        file_graph.files.iter().map(|path| if is_secondary(path) { None } else { Some(group_of(path)) }).collect();
    let mut edge_counts = BTreeMap::new();
    for &(user, used, edge_count) in &file_graph.links {
        if let Some(user_group) = groups[user as usize]
            && let Some(used_group) = groups[used as usize]
            && user_group != used_group
        {
            *edge_counts.entry((user_group, used_group)).or_default() += edge_count;
        }
    }
    edge_counts
}

/// The cycles among some [`dependencies`], the largest first.
pub fn cycles<'a>(dependencies: &BTreeMap<(&'a str, &'a str), u32>) -> Vec<Cycle<'a>> {
    let uses = DiGraphMap::<&str, ()>::from_edges(dependencies.keys().copied());
    let mut cycles = Vec::new();
    for mut members in kosaraju_scc(&uses) {
        members.sort_unstable();
        if let Some(example) = example_circle(&uses, &members) {
            cycles.push(Cycle { members, example });
        }
    }
    cycles.sort_by_key(|cycle| (Reverse(cycle.members.len()), cycle.members[0]));
    cycles
}

/// Searches breadth first from the member with the most links, until a link leads back to it. A lone member has none.
fn example_circle<'a>(uses: &DiGraphMap<&'a str, ()>, members: &[&'a str]) -> Option<Vec<&'a str>> {
    let members_used_by = |user: &'a str| uses.neighbors(user).filter(|used| members.binary_search(used).is_ok());
    let start = members.iter().copied().max_by_key(|member| members_used_by(member).count())?;

    let mut reached_from = BTreeMap::new();
    let mut queue = VecDeque::from([start]);
    while !reached_from.contains_key(start) {
        let user = queue.pop_front()?;
        for used in members_used_by(user) {
            if let Entry::Vacant(unreached) = reached_from.entry(used) {
                unreached.insert(user);
                queue.push_back(used);
            }
        }
    }

    let mut circle = Vec::new();
    let mut member = reached_from[start];
    while member != start {
        circle.push(member);
        member = reached_from[member];
    }
    circle.push(start);
    circle.reverse();
    Some(circle)
}
