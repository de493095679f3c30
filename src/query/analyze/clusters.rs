//! Turns groups of files into clusters, each with a name and a measure of how well it holds together.
//!
//! Invariant: every file is in exactly one cluster, and no two clusters have the same name.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::FileGraph;
use super::cluster_groups::{Group, Origin, damped, groups};
use super::cluster_names::Namer;
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::store::index::Index;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    /// It is made from the paths of its files.
    pub name: String,
    /// Positions in [`FileGraph::files`], the most central first.
    pub files: Vec<u32>,
    /// The share of its files' edges that end inside it, among those that leave their file. It is 0 if there are none.
    pub cohesion: f64,
    /// Whether it holds tests or vendored code.
    pub is_secondary: bool,
}

/// A cluster that has no name yet.
struct Members<'a> {
    group: Group<'a>,
    files: Vec<u32>,
    is_secondary: bool,
}

/// The [`clusters`] of the [`FileGraph`] of `prefix`.
pub fn clusters_under(index: &Index, prefix: &str) -> Result<Arc<Vec<Cluster>>> {
    let file_graph = FileGraph::of(index, prefix)?;
    index.kept(prefix, || Ok(clusters(&file_graph)))
}

/// The clusters, the largest first and the secondary ones last.
pub fn clusters(file_graph: &FileGraph) -> Vec<Cluster> {
    let _phase = tracing::info_span!("clusters", files = file_graph.files.len()).entered();
    let groups = groups(file_graph);
    let centrality = centrality(file_graph, &groups);
    let cohesion = cohesion(file_graph, &groups);

    let product = file_graph.files.iter().map(FilePath::as_str).filter(|path| Origin::of(path) == Origin::Product);
    let mut namer = Namer::new(&file_graph.files, &centrality, product);
    let mut names = BTreeMap::<Group, String>::new();
    let mut clusters = Vec::new();
    for Members { group, mut files, is_secondary } in members_in_order(file_graph, &groups) {
        files.sort_by_key(|&file| Reverse(centrality[file as usize]));
        let name = match group {
            // The product's clusters come first, so the subject already has its name.
            Group::TestsOf(subject) => namer.of_tests(&names[&Group::Community(Origin::Product, subject)], &files),
            Group::Community(..) | Group::Unlinked(..) => namer.of_files(&files),
        };
        names.insert(group, name.clone());
        clusters.push(Cluster { name, files, cohesion: cohesion.get(&group).copied().unwrap_or(0.0), is_secondary });
    }
    clusters
}

/// The files of each group, in the order in which clusters are listed.
fn members_in_order<'a>(file_graph: &FileGraph, groups: &[Group<'a>]) -> Vec<Members<'a>> {
    let mut files_by_group = BTreeMap::<Group, Vec<u32>>::new();
    for (file, group) in (0..).zip(groups) {
        files_by_group.entry(*group).or_default().push(file);
    }
    let mut all_members = Vec::new();
    for (group, files) in files_by_group {
        let is_secondary = Origin::of(&file_graph.files[files[0] as usize]) != Origin::Product;
        all_members.push(Members { group, files, is_secondary });
    }
    all_members.sort_by_key(|members| (members.is_secondary, Reverse(members.files.len()), members.files[0]));
    all_members
}

/// For each file, how strongly it is linked within its own group.
fn centrality(file_graph: &FileGraph, groups: &[Group]) -> Vec<u64> {
    let mut centrality = vec![0; file_graph.files.len()];
    for &(user, used, edge_count) in &file_graph.links {
        if groups[user as usize] == groups[used as usize] {
            // To be used says more than to use.
            centrality[user as usize] += damped(edge_count);
            centrality[used as usize] += 2 * damped(edge_count);
        }
    }
    centrality
}

/// The cohesion of each group whose files use any other file.
fn cohesion<'a>(file_graph: &FileGraph, groups: &[Group<'a>]) -> BTreeMap<Group<'a>, f64> {
    #[derive(Default)]
    struct EdgeCounts {
        inside: u64,
        all: u64,
    }

    let mut by_group = BTreeMap::<Group, EdgeCounts>::new();
    for &(user, used, edge_count) in &file_graph.links {
        let counts = by_group.entry(groups[user as usize]).or_default();
        counts.all += u64::from(edge_count);
        if groups[user as usize] == groups[used as usize] {
            counts.inside += u64::from(edge_count);
        }
    }
    by_group.into_iter().map(|(group, counts)| (group, counts.inside as f64 / counts.all as f64)).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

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
        let file_graph = FileGraph { files, links };
        let paths = |files: Vec<u32>| files.iter().map(|&file| file_graph.files[file as usize].to_string()).collect();
        clusters(&file_graph).into_iter().map(|cluster| (cluster.name, paths(cluster.files))).collect()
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
        let names: BTreeSet<_> = found.iter().map(|(name, _)| name).collect();
        assert_eq!(names.len(), 3);
        assert!(clusters(&FileGraph { files: Vec::new(), links: Vec::new() }).is_empty());
    }
}
