//! Louvain community detection. It uses only integers and visits nodes in order, so every machine gets the same result.

/// Two nodes and a weight above zero. A pair may occur more than once, in either order.
pub type Tie = (u32, u32, u64);

/// The last passes over a large graph move a few nodes for next to no gain.
const MAX_PASSES: usize = 12;

/// For each node, the number of its community. Numbers count from 0 in the order of first members.
/// A `resolution_percent` of 100 maximises plain modularity; a higher one gives smaller communities.
pub fn communities(nodes: usize, mut ties: Vec<Tie>, resolution_percent: u32) -> Vec<u32> {
    let mut membership: Vec<u32> = (0..nodes as u32).collect();
    let mut size = nodes;
    loop {
        ties = merged(ties);
        let (moved, count) = numbered(&Level::new(size, &ties).settle(resolution_percent));
        if count == size {
            return membership;
        }
        membership.iter_mut().for_each(|community| *community = moved[*community as usize]);
        ties.iter_mut().for_each(|(a, b, _)| (*a, *b) = (moved[*a as usize], moved[*b as usize]));
        size = count;
    }
}

fn merged(mut ties: Vec<Tie>) -> Vec<Tie> {
    ties.iter_mut().for_each(|(a, b, _)| (*a, *b) = (*a.min(b), *a.max(b)));
    ties.sort_unstable();
    let pairs = ties.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
    pairs.map(|run| (run[0].0, run[0].1, run.iter().map(|tie| tie.2).sum())).collect()
}

/// The labels without gaps, and how many there are.
fn numbered(labels: &[usize]) -> (Vec<u32>, usize) {
    let (mut numbers, mut count) = (vec![None; labels.len()], 0);
    let number = |&label: &usize| {
        *numbers[label].get_or_insert_with(|| {
            count += 1;
            count - 1
        })
    };
    (labels.iter().map(number).collect(), count as usize)
}

struct Level {
    neighbours: Vec<Vec<(u32, u64)>>,
    /// The weight of each node's ties. One to itself counts twice.
    strength: Vec<u64>,
}

impl Level {
    fn new(nodes: usize, ties: &[Tie]) -> Self {
        let mut level = Self { neighbours: vec![Vec::new(); nodes], strength: vec![0; nodes] };
        for (node, other, weight) in ties.iter().flat_map(|&(a, b, weight)| [(a, b, weight), (b, a, weight)]) {
            level.strength[node as usize] += weight;
            level.neighbours[node as usize].extend((node != other).then_some((other, weight)));
        }
        level
    }

    /// Moves each node to the neighbouring community that gains most by it, until none moves.
    fn settle(&self, resolution_percent: u32) -> Vec<usize> {
        let total = i128::from(self.strength.iter().sum::<u64>());
        let mut community: Vec<usize> = (0..self.strength.len()).collect();
        let mut community_strength = self.strength.clone();
        let (mut pull, mut pulling) = (vec![0; community.len()], Vec::new());
        for _ in 0..MAX_PASSES {
            let mut any_moved = false;
            for (node, &strength) in self.strength.iter().enumerate() {
                for &(other, weight) in &self.neighbours[node] {
                    let theirs = community[other as usize];
                    pulling.extend((pull[theirs] == 0).then_some(theirs));
                    pull[theirs] += weight;
                }
                let old = community[node];
                community_strength[old] -= strength;
                // The gain in modularity, multiplied by its denominators.
                let gain = |to: usize| {
                    let by_chance = i128::from(community_strength[to]) * i128::from(strength);
                    100 * total * i128::from(pull[to]) - i128::from(resolution_percent) * by_chance
                };
                let new = pulling.iter().fold(old, |best, &to| if gain(to) > gain(best) { to } else { best });
                community_strength[new] += strength;
                community[node] = new;
                any_moved |= new != old;
                pulling.drain(..).for_each(|to| pull[to] = 0);
            }
            if !any_moved {
                break;
            }
        }
        community
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_of_cliques_parts_at_its_bridges_whatever_the_order_of_ties() {
        let mut ties = Vec::new();
        for first in [0, 4, 8] {
            ties.extend((0..4).flat_map(|a| (0..a).map(move |b| (first + a, first + b, 1))));
            ties.push((first, (first + 5) % 12, 1));
        }
        let expected = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3];
        assert_eq!(communities(13, ties.clone(), 100), expected);
        assert_eq!(communities(13, ties.iter().rev().map(|&(a, b, weight)| (b, a, weight)).collect(), 100), expected);
    }
}
