//! Decides which files belong together. The product is clustered alone, and each test then joins the tests of what it
//! uses.
//!
//! Invariant: the product, its tests and vendored code never share a group.

use std::collections::BTreeMap;

use super::FileGraph;
use super::louvain::{WeightedTie, communities};
use crate::base::ids::FilePath;
use crate::base::paths;

/// The weight of one edge to a file that has no other user. Weights are integers, so this stands for 1.
const UNIT: u64 = 1 << 12;
/// A file is tied to its folder by this share of its other ties.
const FOLDER_PERCENT: u64 = 150;
/// A folder is tied to its parent by this share of the ties of its contents.
const PARENT_PERCENT: u64 = 25;
/// Plain modularity merges the parts of a large program, so the resolution rises by one percent for this many files.
const FILES_PER_RESOLUTION_PERCENT: usize = 5;
const MAX_RESOLUTION_PERCENT: usize = 220;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Product,
    Test,
    Vendored,
}

impl Origin {
    pub fn of(path: &str) -> Self {
        if paths::is_vendored(path) {
            Self::Vendored
        } else if paths::is_test(path) {
            Self::Test
        } else {
            Self::Product
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group<'a> {
    /// Files that are tied to each other, with the number of their community.
    Community(Origin, u32),
    /// The tests of the product's community that has this number.
    TestsOf(u32),
    /// An outermost folder in which nothing is linked.
    Unlinked(Origin, &'a str),
}

/// How strongly a file or folder is drawn to each group.
type Votes<'a> = BTreeMap<Group<'a>, u64>;

/// Weighs a number of edges. A hundred edges between two files say little more than ten do.
pub fn damped(edge_count: u32) -> u64 {
    1 + u64::from(edge_count.ilog2())
}

/// The group of each file.
pub fn groups(file_graph: &FileGraph) -> Vec<Group<'_>> {
    let files = &file_graph.files;
    let origins: Vec<Origin> = files.iter().map(|path| Origin::of(path)).collect();
    let mut groups = vec![Group::Unlinked(Origin::Product, ""); files.len()];

    // The product comes first, because its tests follow it.
    for origin in [Origin::Product, Origin::Test, Origin::Vendored] {
        let mut votes = vec![Votes::new(); files.len()];
        if origin == Origin::Test {
            let ties = ties_between(file_graph, &origins, Origin::Test, Origin::Product);
            vote_for_subjects(&ties, &groups, &mut votes);
        }
        // Files that do not follow the product are clustered among themselves.
        if votes.iter().all(Votes::is_empty) {
            let ties = ties_between(file_graph, &origins, origin, origin);
            vote_for_communities(files, ties, origin, &mut votes);
        }

        let voters: Vec<usize> = (0..files.len()).filter(|&file| origins[file] == origin).collect();
        let election = Election::new(files, &voters, votes);
        for file in voters {
            groups[file] = election.winner(file, origin);
        }
    }
    groups
}

/// Ties the files of one origin to the files of another that they use. The user is the first end of each tie.
///
/// The more users a file has, the less each says about where it belongs. That keeps utilities from joining everything.
fn ties_between(file_graph: &FileGraph, origins: &[Origin], from: Origin, to: Origin) -> Vec<WeightedTie> {
    let links = file_graph
        .links
        .iter()
        .filter(|&&(user, used, _)| origins[user as usize] == from && origins[used as usize] == to);
    let mut user_counts = vec![0; file_graph.files.len()];
    for &(_, used, _) in links.clone() {
        user_counts[used as usize] += 1;
    }
    let mut ties = Vec::new();
    for &(user, used, edge_count) in links {
        let weight = (UNIT * damped(edge_count)).div_ceil(user_counts[used as usize]);
        ties.push(WeightedTie { ends: [user, used], weight });
    }
    ties
}

/// Draws each test to the tests of the communities that it uses.
fn vote_for_subjects(ties: &[WeightedTie], groups: &[Group], votes: &mut [Votes]) {
    for &WeightedTie { ends: [test, used], weight } in ties {
        if let Group::Community(_, subject) = groups[used as usize] {
            *votes[test as usize].entry(Group::TestsOf(subject)).or_default() += weight;
        }
    }
}

/// Gives each file that has ties one vote, for its community.
fn vote_for_communities(files: &[FilePath], mut ties: Vec<WeightedTie>, origin: Origin, votes: &mut [Votes]) {
    let mut strength = vec![0; files.len()];
    for tie in &ties {
        for file in tie.ends {
            strength[file as usize] += tie.weight;
        }
    }
    let linked: Vec<usize> = (0..files.len()).filter(|&file| strength[file] > 0).collect();
    let node_count = add_folder_nodes(files, &linked, &strength, &mut ties);

    let resolution_percent = (100 + linked.len() / FILES_PER_RESOLUTION_PERCENT).min(MAX_RESOLUTION_PERCENT);
    let community_of = communities(node_count, ties, resolution_percent as u32);
    for file in linked {
        votes[file].insert(Group::Community(origin, community_of[file]), 1);
    }
}

/// Makes folders take part as nodes, since they record what the authors meant. Their numbers follow those of the
/// files, and the number of all nodes is returned.
fn add_folder_nodes(files: &[FilePath], linked: &[usize], strength: &[u64], ties: &mut Vec<WeightedTie>) -> usize {
    /// A file or folder inside a folder, and the weight of its tie to that folder.
    struct Content {
        node: u32,
        weight: u64,
    }

    let root = common_folder(files, linked);
    let mut contents = BTreeMap::<&str, Vec<Content>>::new();
    for &file in linked {
        let weight = (strength[file] * FOLDER_PERCENT).div_ceil(100);
        contents.entry(paths::parent(&files[file])).or_default().push(Content { node: file as u32, weight });
    }

    let mut next_node = files.len() as u32;
    // A folder sorts before those inside it, so the last one has all of its contents.
    while let Some((folder, inside)) = contents.pop_last()
        && folder != root
    {
        let mut total_weight = 0;
        for content in inside {
            ties.push(WeightedTie { ends: [content.node, next_node], weight: content.weight });
            total_weight += content.weight;
        }
        let weight = (total_weight * PARENT_PERCENT).div_ceil(100);
        contents.entry(paths::parent(folder)).or_default().push(Content { node: next_node, weight });
        next_node += 1;
    }
    next_node as usize
}

/// The innermost folder that holds all the files at some ascending positions. Files are sorted, so the first and the
/// last decide.
fn common_folder<'a>(files: &'a [FilePath], positions: &[usize]) -> &'a str {
    let (Some(&first), Some(&last)) = (positions.first(), positions.last()) else { return "" };
    let holds_last = |folder: &&str| paths::folders_above(&files[last]).any(|above| above == *folder);
    paths::folders_above(&files[first]).find(holds_last).unwrap_or("")
}

/// Chooses a group for each file of one origin. A file's votes count as much as those of the nearest folder that has
/// any, so a file without votes goes with its neighbours.
struct Election<'a> {
    files: &'a [FilePath],
    /// The innermost folder that holds all the voters.
    root: &'a str,
    file_votes: Vec<Votes<'a>>,
    /// Only folders with votes are listed.
    folder_votes: BTreeMap<&'a str, Votes<'a>>,
}

impl<'a> Election<'a> {
    fn new(files: &'a [FilePath], voters: &[usize], mut file_votes: Vec<Votes<'a>>) -> Self {
        let root = common_folder(files, voters);
        let mut folder_votes = BTreeMap::<&str, Votes>::new();
        for &file in voters {
            for folder in voting_folders(&files[file], root) {
                for (group, weight) in &file_votes[file] {
                    *folder_votes.entry(folder).or_default().entry(*group).or_default() += weight;
                }
            }
        }
        for votes in folder_votes.values_mut().chain(&mut file_votes) {
            scale_to_unit(votes);
        }
        Self { files, root, file_votes, folder_votes }
    }

    fn winner(&self, file: usize, origin: Origin) -> Group<'a> {
        let path = &self.files[file];
        let nearest_votes = voting_folders(path, self.root).find_map(|folder| self.folder_votes.get(folder));
        let Some(folder_votes) = nearest_votes else {
            let outermost = voting_folders(path, self.root).last().unwrap_or(self.root);
            return Group::Unlinked(origin, outermost);
        };
        let support = |group: &Group<'a>| self.file_votes[file].get(group).unwrap_or(&0) + folder_votes[group];
        folder_votes.keys().copied().max_by_key(support).expect("a folder is listed only with votes")
    }
}

/// The folders around a file that lie below `root`, the innermost first. For a file directly in `root`, it is `root`.
fn voting_folders<'a>(path: &'a str, root: &'a str) -> impl Iterator<Item = &'a str> {
    let parent = paths::parent(path);
    paths::folders_above(path).take_while(move |folder| *folder == parent || folder.len() > root.len())
}

/// Scales votes so that they add up to about [`UNIT`].
fn scale_to_unit(votes: &mut Votes) {
    let total: u64 = votes.values().sum();
    for weight in votes.values_mut() {
        *weight = *weight * UNIT / total;
    }
}
