//! Groups files into clusters. The product is clustered alone, and each test then joins the tests of what it uses.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::louvain::{Tie, communities};
use super::{FileGraph, cluster_names};
use crate::base::ids::FilePath;
use crate::base::paths;

/// The weight of one edge to a file that has no other user.
const UNIT: u64 = 1 << 12;
/// A file is tied to its folder by this share of its other ties, and a folder to its parent by that share of its own.
const FOLDER_PERCENT: u64 = 150;
const PARENT_PERCENT: u64 = 25;
/// Plain modularity merges the parts of a large program, so the resolution rises with the number of files.
const MAX_RESOLUTION_PERCENT: usize = 220;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    /// Unique, and made from paths.
    pub name: String,
    /// Positions in [`FileGraph::files`], the most central first.
    pub files: Vec<u32>,
    /// The share of its files' edges that end inside it, among those that leave their file. 0 if there are none.
    pub cohesion: f64,
    /// Whether it holds tests or vendored code.
    pub is_secondary: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Product,
    Test,
    Vendored,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group<'a> {
    Community(Origin, u32),
    /// By the number of the product's community.
    TestsOf(u32),
    /// An outermost folder in which nothing is linked.
    Unlinked(Origin, &'a str),
}

/// For each file, how strongly it is drawn to each group.
type Votes<'a> = Vec<BTreeMap<Group<'a>, u64>>;

/// The largest first, with the secondary ones last. Every file is in exactly one.
pub fn clusters(graph: &FileGraph) -> Vec<Cluster> {
    let groups = groups(graph);
    let mut centrality = vec![0; graph.files.len()];
    let mut edges = BTreeMap::<Group, (u64, u64)>::new();
    for &(from, to, count) in &graph.links {
        let (inside, all) = edges.entry(groups[from as usize]).or_default();
        *all += u64::from(count);
        if groups[from as usize] == groups[to as usize] {
            *inside += u64::from(count);
            // To be used says more than to use.
            centrality[from as usize] += damped(count);
            centrality[to as usize] += 2 * damped(count);
        }
    }
    let mut members = BTreeMap::<Group, Vec<u32>>::new();
    groups.iter().zip(0..).for_each(|(group, file)| members.entry(*group).or_default().push(file));
    let mut members: Vec<_> = members.into_iter().collect();
    let is_secondary = |files: &[u32]| origin(&graph.files[files[0] as usize]) != Origin::Product;
    members.sort_by_key(|(_, files)| (is_secondary(files), Reverse(files.len()), files[0]));
    members.iter_mut().for_each(|(_, files)| files.sort_by_key(|&file| Reverse(centrality[file as usize])));

    let product = graph.files.iter().map(FilePath::as_str).filter(|path| origin(path) == Origin::Product);
    let mut namer = cluster_names::Namer::new(&graph.files, &centrality, product);
    let mut names = BTreeMap::<Group, String>::new();
    let mut clusters = Vec::new();
    for (group, files) in members {
        let name = match group {
            Group::TestsOf(subject) => namer.of_tests(&names[&Group::Community(Origin::Product, subject)], &files),
            _ => namer.of_files(&files),
        };
        names.insert(group, name.clone());
        let cohesion = edges.get(&group).map_or(0.0, |&(inside, all)| inside as f64 / all as f64);
        clusters.push(Cluster { name, cohesion, is_secondary: is_secondary(&files), files });
    }
    clusters
}

fn origin(path: &str) -> Origin {
    match () {
        _ if paths::is_vendored(path) => Origin::Vendored,
        _ if paths::is_test(path) => Origin::Test,
        _ => Origin::Product,
    }
}

/// A hundred edges between two files say little more than ten do.
fn damped(edges: u32) -> u64 {
    1 + u64::from(edges.ilog2())
}

fn groups(graph: &FileGraph) -> Vec<Group<'_>> {
    let origins: Vec<Origin> = graph.files.iter().map(|path| origin(path)).collect();
    let ties = |from: Origin, to: Origin| {
        let between = |link: &&(u32, u32, u32)| (origins[link.0 as usize], origins[link.1 as usize]) == (from, to);
        weighted(graph.files.len(), graph.links.iter().filter(between))
    };
    let mut groups = vec![Group::Unlinked(Origin::Product, ""); graph.files.len()];
    for origin in [Origin::Product, Origin::Test, Origin::Vendored] {
        let mut votes: Votes = vec![BTreeMap::new(); graph.files.len()];
        let subjects = if origin == Origin::Test { ties(origin, Origin::Product) } else { Vec::new() };
        for &(test, used, weight) in &subjects {
            if let Group::Community(_, subject) = groups[used as usize] {
                *votes[test as usize].entry(Group::TestsOf(subject)).or_default() += weight;
            }
        }
        let follows_product = votes.iter().any(|votes| !votes.is_empty());
        if !follows_product {
            for (file, community) in linked_communities(&graph.files, ties(origin, origin)) {
                votes[file].insert(Group::Community(origin, community), 1);
            }
        }
        let own: Vec<usize> = (0..graph.files.len()).filter(|&file| origins[file] == origin).collect();
        own.iter().zip(elect(&graph.files, &own, votes, origin)).for_each(|(&file, group)| groups[file] = group);
    }
    groups
}

/// The more users a file has, the less each says about where it belongs. That keeps utilities from joining everything.
fn weighted<'a>(files: usize, links: impl Iterator<Item = &'a (u32, u32, u32)> + Clone) -> Vec<Tie> {
    let mut users = vec![0; files];
    links.clone().for_each(|&(_, to, _)| users[to as usize] += 1);
    links.map(|&(from, to, count)| (from, to, (UNIT * damped(count)).div_ceil(users[to as usize]))).collect()
}

/// Each file that has ties, with its community. Folders take part as nodes, since they record what the authors meant.
fn linked_communities(files: &[FilePath], mut ties: Vec<Tie>) -> Vec<(usize, u32)> {
    let mut strength = vec![0; files.len()];
    for &(from, to, weight) in &ties {
        strength[from as usize] += weight;
        strength[to as usize] += weight;
    }
    let linked: Vec<usize> = (0..files.len()).filter(|&file| strength[file] > 0).collect();
    let root = common_folder(linked.iter().map(|&file| files[file].as_str()));
    // What is tied to each folder, and how strongly. A folder sorts before those inside it.
    let mut contents = BTreeMap::<&str, Vec<(u32, u64)>>::new();
    for &file in &linked {
        let weight = (strength[file] * FOLDER_PERCENT).div_ceil(100);
        contents.entry(paths::parent(&files[file])).or_default().push((file as u32, weight));
    }
    let mut node = files.len() as u32;
    while let Some((folder, inside)) = contents.pop_last().filter(|(folder, _)| *folder != root) {
        ties.extend(inside.iter().map(|&(member, weight)| (member, node, weight)));
        let weight = (inside.iter().map(|(_, weight)| weight).sum::<u64>() * PARENT_PERCENT).div_ceil(100);
        contents.entry(paths::parent(folder)).or_default().push((node, weight));
        node += 1;
    }
    let resolution = (100 + linked.len() / 5).min(MAX_RESOLUTION_PERCENT);
    let communities = communities(node as usize, ties, resolution as u32);
    linked.into_iter().map(|file| (file, communities[file])).collect()
}

/// The innermost folder that holds all of some sorted paths.
fn common_folder<'a>(mut sorted: impl DoubleEndedIterator<Item = &'a str>) -> &'a str {
    let first = sorted.next().unwrap_or("");
    let last = sorted.next_back().unwrap_or(first);
    paths::folders_above(first).find(|folder| paths::folders_above(last).any(|other| other == *folder)).unwrap_or("")
}

/// The group of each of `own`. A file's votes count as much as those of the nearest folder that has any.
fn elect<'a>(files: &'a [FilePath], own: &[usize], mut votes: Votes<'a>, origin: Origin) -> Vec<Group<'a>> {
    let root = common_folder(own.iter().map(|&file| files[file].as_str()));
    let folders = |file: usize| {
        let parent = paths::parent(&files[file]);
        paths::folders_above(&files[file]).take_while(move |folder| *folder == parent || folder.len() > root.len())
    };
    let mut of_folders = BTreeMap::<&str, BTreeMap<Group, u64>>::new();
    for &file in own {
        for (folder, (group, weight)) in folders(file).flat_map(|folder| votes[file].iter().map(move |v| (folder, v))) {
            *of_folders.entry(folder).or_default().entry(*group).or_default() += weight;
        }
    }
    of_folders.values_mut().chain(&mut votes).for_each(|votes| {
        let all: u64 = votes.values().sum();
        votes.values_mut().for_each(|weight| *weight = *weight * UNIT / all);
    });
    let winner = |&file: &usize| {
        let Some(around) = folders(file).find_map(|folder| of_folders.get(folder)) else {
            return Group::Unlinked(origin, folders(file).last().unwrap_or(root));
        };
        let support = |group: &&Group| votes[file].get(*group).unwrap_or(&0) + around[*group];
        *around.keys().max_by_key(support).expect("a folder is listed only with votes")
    };
    own.iter().map(winner).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each of `links` is `user>used`, or a lone file.
    fn clustered(links: &str) -> Vec<(String, Vec<String>)> {
        let mut files: Vec<FilePath> = links.split([' ', '>']).map(FilePath::from).collect();
        files.sort();
        files.dedup();
        let position = |path: &str| files.iter().position(|file| file == path).unwrap() as u32;
        let pairs = links.split(' ').filter_map(|link| link.split_once('>'));
        let mut links: Vec<_> = pairs.map(|(from, to)| (position(from), position(to), 1)).collect();
        links.sort_unstable();
        let graph = FileGraph { files, links };
        let paths = |files: Vec<u32>| files.iter().map(|&file| graph.files[file as usize].to_string()).collect();
        clusters(&graph).into_iter().map(|cluster| (cluster.name, paths(cluster.files))).collect()
    }

    #[test]
    fn tests_follow_their_subject_and_unlinked_files_their_folder() {
        let found = clustered(
            "db/query.py>db/sql.py db/model.py>db/sql.py db/model.py>db/query.py db/empty.py \
             web/view.py>web/http.py web/url.py>web/http.py web/url.py>web/view.py web/view.py>db/model.py \
             tests/test_sql.py>db/sql.py tests/test_query.py>db/query.py tests/test_url.py>web/url.py docs/conf.py",
        );
        let names: Vec<_> = found.iter().map(|(name, files)| (name.as_str(), files.len())).collect();
        assert_eq!(names, [("db", 4), ("web", 3), ("docs", 1), ("tests of db", 2), ("tests of web", 1)]);
        assert_eq!(found[0].1[0], "db/sql.py");
    }

    #[test]
    fn a_flat_folder_is_named_by_its_central_files() {
        let found = clustered("a.c>lex.c b.c>lex.c a.c>b.c x.c>vm.c y.c>vm.c x.c>y.c");
        assert!(found[0].0.starts_with("lex") && found[1].0.starts_with("vm"), "{found:?}");
    }

    #[test]
    fn names_are_unique_and_nothing_is_no_cluster() {
        let found = clustered("a/src/x/util/f.c b/src/x/util/f.c c/src/x/util/f.c");
        let names: std::collections::BTreeSet<_> = found.iter().map(|(name, _)| name).collect();
        assert_eq!(names.len(), 3);
        assert!(clusters(&FileGraph { files: Vec::new(), links: Vec::new() }).is_empty());
    }
}
