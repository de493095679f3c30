//! Files, and folders, that depend on each other in a circle.

use std::collections::{BTreeMap, VecDeque};

use petgraph::graphmap::DiGraphMap;
use serde::Serialize;

use super::FileGraph;
use crate::base::paths::is_secondary;

#[derive(Serialize)]
pub struct Cycle<'a> {
    /// Each reaches all the others.
    pub members: Vec<&'a str>,
    /// The shortest circle through the member with the most links. Each uses the next, and the last the first.
    pub example: Vec<&'a str>,
}

/// Between the groups that `group_of` puts files in, the number of edges. Tests and vendored code are left out.
pub fn dependencies<'a>(
    graph: &'a FileGraph,
    group_of: impl Fn(&'a str) -> &'a str,
) -> BTreeMap<(&'a str, &'a str), u32> {
    let groups: Vec<_> = graph.files.iter().map(|path| (!is_secondary(path)).then(|| group_of(path))).collect();
    let mut between = BTreeMap::new();
    for &(from, to, edges) in &graph.links {
        if let Some(ends) = groups[from as usize].zip(groups[to as usize]).filter(|(from, to)| from != to) {
            *between.entry(ends).or_default() += edges;
        }
    }
    between
}

/// The largest first.
pub fn cycles<'a>(dependencies: &BTreeMap<(&'a str, &'a str), u32>) -> Vec<Cycle<'a>> {
    let graph = DiGraphMap::<&str, ()>::from_edges(dependencies.keys().copied());
    let cycle = |mut members: Vec<&'a str>| {
        members.sort_unstable();
        let inside = |node| graph.neighbors(node).filter(|next| members.binary_search(next).is_ok());
        let start = members.iter().copied().max_by_key(|node| inside(*node).count())?;
        let (mut before, mut queue) = (BTreeMap::new(), VecDeque::from([start]));
        while let Some(node) = queue.pop_front().filter(|_| !before.contains_key(start)) {
            for next in inside(node) {
                before.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    node
                });
            }
        }
        let back = std::iter::successors(before.get(start).copied(), |node| (*node != start).then(|| before[node]));
        let mut example: Vec<&str> = back.collect();
        example.reverse();
        (!example.is_empty()).then_some(Cycle { members, example })
    };
    let mut cycles: Vec<Cycle> = petgraph::algo::kosaraju_scc(&graph).into_iter().filter_map(cycle).collect();
    cycles.sort_by_key(|cycle| (std::cmp::Reverse(cycle.members.len()), cycle.members[0]));
    cycles
}
