//! Finds communities of nodes by the Louvain method.
//!
//! Each node moves to the neighbouring community that suits it best. The communities then become the nodes of the next
//! level, until a level merges nothing.
//!
//! Invariant: it uses only integers and visits nodes in order, so every machine gets the same result.

/// The last passes over a large network move a few nodes for next to no gain.
const MAX_PASSES: usize = 12;

/// What draws two nodes together. A pair may have several ties, with its ends in either order.
#[derive(Clone, Copy)]
pub struct WeightedTie {
    pub ends: [u32; 2],
    /// It must be above zero.
    pub weight: u64,
}

/// For each node, the number of its community. Numbers count from 0 in the order of first members.
/// A `resolution_percent` of 100 maximises plain modularity; a higher one gives smaller communities.
pub fn communities(node_count: usize, mut ties: Vec<WeightedTie>, resolution_percent: u32) -> Vec<u32> {
    let mut community_of: Vec<u32> = (0..node_count as u32).collect();
    let mut level_size = node_count;
    loop {
        ties = merged(ties);
        let labels = Level::new(level_size, &ties).settle(resolution_percent);
        let partition = Partition::from_labels(&labels);
        if partition.community_count == level_size {
            return community_of;
        }
        for community in &mut community_of {
            *community = partition.community_of[*community as usize];
        }
        for tie in &mut ties {
            tie.ends = tie.ends.map(|node| partition.community_of[node as usize]);
        }
        level_size = partition.community_count;
    }
}

/// Sorts ties, and makes one of all those between the same two nodes.
fn merged(mut ties: Vec<WeightedTie>) -> Vec<WeightedTie> {
    for tie in &mut ties {
        tie.ends.sort_unstable();
    }
    ties.sort_unstable_by_key(|tie| tie.ends);
    ties.chunk_by(|left, right| left.ends == right.ends)
        .map(|parallel| WeightedTie { ends: parallel[0].ends, weight: parallel.iter().map(|tie| tie.weight).sum() })
        .collect()
}

/// The communities of one level, numbered without gaps.
struct Partition {
    community_of: Vec<u32>,
    community_count: usize,
}

impl Partition {
    fn from_labels(labels: &[usize]) -> Self {
        let mut number_of_label = vec![None; labels.len()];
        let mut community_of = Vec::with_capacity(labels.len());
        let mut community_count = 0;
        for &label in labels {
            let number = *number_of_label[label].get_or_insert(community_count);
            if number == community_count {
                community_count += 1;
            }
            community_of.push(number);
        }
        Self { community_of, community_count: community_count as usize }
    }
}

#[derive(Clone, Copy)]
struct Neighbour {
    node: u32,
    weight: u64,
}

struct Level {
    neighbours: Vec<Vec<Neighbour>>,
    /// The weight of each node's ties. One to itself counts twice.
    strength: Vec<u64>,
}

impl Level {
    fn new(node_count: usize, ties: &[WeightedTie]) -> Self {
        let mut neighbours = vec![Vec::new(); node_count];
        let mut strength = vec![0; node_count];
        for &WeightedTie { ends: [first, second], weight } in ties {
            strength[first as usize] += weight;
            strength[second as usize] += weight;
            if first != second {
                neighbours[first as usize].push(Neighbour { node: second, weight });
                neighbours[second as usize].push(Neighbour { node: first, weight });
            }
        }
        Self { neighbours, strength }
    }

    /// Moves each node to the neighbouring community that gains most by it, until none moves. It returns a label for
    /// each node, which is equal for those of one community.
    fn settle(&self, resolution_percent: u32) -> Vec<usize> {
        let node_count = self.strength.len();
        let total_strength = i128::from(self.strength.iter().sum::<u64>());
        let mut community_of: Vec<usize> = (0..node_count).collect();
        let mut community_strength = self.strength.clone();
        let mut pull = Pull::new(node_count);

        for _ in 0..MAX_PASSES {
            let mut any_moved = false;
            for (node, &node_strength) in self.strength.iter().enumerate() {
                pull.measure(&self.neighbours[node], &community_of);
                let current = community_of[node];
                community_strength[current] -= node_strength;

                // This is the gain in modularity, multiplied by its denominators.
                let gain = |community: usize| {
                    let actual = total_strength * i128::from(pull.weights[community]);
                    let by_chance = i128::from(community_strength[community]) * i128::from(node_strength);
                    100 * actual - i128::from(resolution_percent) * by_chance
                };
                let mut best = current;
                for &community in &pull.communities {
                    if gain(community) > gain(best) {
                        best = community;
                    }
                }

                community_strength[best] += node_strength;
                community_of[node] = best;
                any_moved |= best != current;
            }
            if !any_moved {
                break;
            }
        }
        community_of
    }
}

/// How strongly one node is tied to each community. It is reused from node to node, to save allocations.
struct Pull {
    weights: Vec<u64>,
    /// The communities whose weight is not zero, in the order in which they were met.
    communities: Vec<usize>,
}

impl Pull {
    fn new(community_count: usize) -> Self {
        Self { weights: vec![0; community_count], communities: Vec::new() }
    }

    fn measure(&mut self, neighbours: &[Neighbour], community_of: &[usize]) {
        for community in self.communities.drain(..) {
            self.weights[community] = 0;
        }
        for neighbour in neighbours {
            let community = community_of[neighbour.node as usize];
            if self.weights[community] == 0 {
                self.communities.push(community);
            }
            self.weights[community] += neighbour.weight;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tie(first: u32, second: u32) -> WeightedTie {
        WeightedTie { ends: [first, second], weight: 1 }
    }

    #[test]
    fn a_ring_of_cliques_parts_at_its_bridges_whatever_the_order_of_ties() {
        let mut ties = Vec::new();
        for first in [0, 4, 8] {
            for member in first..first + 4 {
                ties.extend((first..member).map(|earlier| tie(member, earlier)));
            }
            ties.push(tie(first, (first + 5) % 12));
        }
        let reversed = ties.iter().rev().map(|forward| tie(forward.ends[1], forward.ends[0])).collect();

        let expected = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3];
        assert_eq!(communities(13, ties, 100), expected);
        assert_eq!(communities(13, reversed, 100), expected);
    }
}
