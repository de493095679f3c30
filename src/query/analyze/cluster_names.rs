//! Names a cluster after the places, which are folders or files, that stand for most of it.
//!
//! Invariant: one [`Namer`] never gives the same name twice.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::ids::FilePath;
use crate::base::paths;
use crate::base::text::ends_with_part;

/// A folder with this share of the product's files, such as `src`, goes without saying.
const HOME_PERCENT: usize = 80;
const MAX_PLACES: usize = 2;
/// A further place is named only if the first scores at most this many times as much.
const MAX_SCORE_RATIO: u128 = 3;
/// A name that would be longer keeps only its first place.
const MAX_JOINED_BYTES: usize = 40;
/// File names that say no more than their folder's.
const PLAIN_STEMS: [&str; 5] = ["__init__", "index", "mod", "lib", "main"];

/// How many of some files are at or below each folder.
type FolderSizes<'a> = BTreeMap<&'a str, usize>;

pub struct Namer<'a> {
    /// All files, sorted. A cluster's members are positions in this list and in `centrality`.
    files: &'a [FilePath],
    centrality: &'a [u64],
    product_sizes: FolderSizes<'a>,
    /// The innermost folder that holds nearly all of the product.
    home: &'a str,
    taken: BTreeSet<String>,
}

/// A file of the cluster, which weighs more the more central it is.
struct WeightedFile<'a> {
    path: &'a str,
    weight: u128,
}

/// A place that could name a cluster. The greatest is the best, and an earlier field decides before a later one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'a> {
    score: u128,
    is_folder: bool,
    /// Among equals, the innermost folder says most.
    depth: usize,
    place: Reverse<&'a str>,
}

impl<'a> Namer<'a> {
    pub fn new(files: &'a [FilePath], centrality: &'a [u64], product: impl Iterator<Item = &'a str>) -> Self {
        let product_sizes = folder_sizes(product);
        let product_size = product_sizes.get("").copied().unwrap_or(0);
        let home = product_sizes.iter().rfind(|(_, size)| **size * 100 >= product_size * HOME_PERCENT);
        let home = home.map_or("", |(folder, _)| folder);
        Self { files, centrality, product_sizes, home, taken: BTreeSet::new() }
    }

    /// Names a cluster after its places. `members` has the most central file first.
    pub fn of_files(&mut self, members: &[u32]) -> String {
        let places: Vec<&str> = self.places(members).into_iter().map(|place| self.short_name(place)).collect();
        let mut name = places.join(", ");
        if name.len() > MAX_JOINED_BYTES {
            name = places[0].to_owned();
        }
        self.take_unique(&name, members)
    }

    /// Names a cluster of tests after the cluster that they test.
    pub fn of_tests(&mut self, subject: &str, members: &[u32]) -> String {
        self.take_unique(&format!("tests of {subject}"), members)
    }

    /// If the name is taken, this adds the most central file to it, or else a number.
    fn take_unique(&mut self, name: &str, members: &[u32]) -> String {
        let central_path = &self.files[members[0] as usize];
        let central_stem = paths::without_extension(paths::file_name(central_path));
        let telling = [name.to_owned(), format!("{name} ({central_stem})"), format!("{name} ({central_path})")];
        let numbered = (2..).map(|number| format!("{name} {number}"));

        let mut spellings = telling.into_iter().chain(numbered);
        let unique = spellings.find(|spelling| !self.taken.contains(spelling)).expect("numbers do not run out");
        self.taken.insert(unique.clone());
        unique
    }

    /// The places that cover much of the cluster and little else, the best first.
    fn places(&self, members: &[u32]) -> Vec<&'a str> {
        let mut uncovered: Vec<WeightedFile> = members.iter().map(|&file| self.weighted(file as usize)).collect();
        let cluster_sizes = folder_sizes(uncovered.iter().map(|file| file.path));
        let mut places = Vec::new();
        let mut first_score = None;
        while places.len() < MAX_PLACES {
            let Some(best) = self.best_place(&uncovered, &cluster_sizes, &places) else { break };
            if best.score * MAX_SCORE_RATIO < *first_score.get_or_insert(best.score) {
                break;
            }
            let Reverse(place) = best.place;
            places.push(place);
            // A header goes with its source file.
            let stem = paths::without_extension(place);
            uncovered.retain(|file| !is_at_or_below(file.path, place) && paths::without_extension(file.path) != stem);
        }
        places
    }

    fn weighted(&self, file: usize) -> WeightedFile<'a> {
        WeightedFile { path: &self.files[file], weight: 1 + u128::from(self.centrality[file]) }
    }

    /// The best place for the files that are not covered yet. It never holds a place that is already `chosen`.
    fn best_place(
        &self,
        uncovered: &[WeightedFile<'a>],
        cluster_sizes: &FolderSizes,
        chosen: &[&str],
    ) -> Option<Candidate<'a>> {
        let mut covered_weights = BTreeMap::<&str, u128>::new();
        for file in uncovered {
            let folders = paths::folders_above(file.path).filter(|folder| !self.is_too_wide(folder, cluster_sizes));
            for place in folders.chain([file.path]) {
                *covered_weights.entry(place).or_default() += file.weight;
            }
        }
        covered_weights.retain(|place, _| !chosen.iter().any(|earlier| is_at_or_below(earlier, place)));
        covered_weights.into_iter().map(|(place, weight)| self.candidate(place, weight, cluster_sizes)).max()
    }

    /// The root names no cluster. The home and the folders above it name only a cluster that nearly fills them.
    fn is_too_wide(&self, folder: &str, cluster_sizes: &FolderSizes) -> bool {
        if folder.is_empty() {
            return true;
        }
        is_at_or_below(self.home, folder) && cluster_sizes[folder] * 100 < self.folder_size(folder) * HOME_PERCENT
    }

    /// Scores a place by the weight that it covers, and by the square of the share of it that is in the cluster.
    fn candidate(&self, place: &'a str, covered_weight: u128, cluster_sizes: &FolderSizes) -> Candidate<'a> {
        let files_in_cluster = cluster_sizes.get(place);
        let percent_in_cluster = match files_in_cluster {
            Some(&count) => (100 * count / self.folder_size(place).max(count)) as u128,
            None => 100,
        };
        Candidate {
            score: covered_weight * percent_in_cluster * percent_in_cluster,
            is_folder: files_in_cluster.is_some(),
            depth: place.matches('/').count(),
            place: Reverse(place),
        }
    }

    /// How many files a folder has. Tests beside the product do not count, as they make it no less the product's.
    fn folder_size(&self, folder: &str) -> usize {
        if let Some(&size) = self.product_sizes.get(folder) {
            return size;
        }
        let prefix = format!("{folder}/");
        let start = self.files.partition_point(|path| path.as_str() < prefix.as_str());
        self.files[start..].partition_point(|path| path.starts_with(&prefix))
    }

    /// The last two parts of a place's path, or more if another folder ends the same way.
    fn short_name(&self, place: &'a str) -> &'a str {
        let is_file = self.files.binary_search_by(|path| path.as_str().cmp(place)).is_ok();
        let place = if is_file { module_path(place) } else { place };
        let below_home = match place.strip_prefix(self.home) {
            Some("") => paths::file_name(place),
            Some(rest) => rest.strip_prefix('/').unwrap_or(place),
            None => place,
        };
        for (slash, _) in below_home.rmatch_indices('/').skip(1) {
            let ending = &below_home[slash + 1..];
            if !ending.starts_with("src/") && !self.ends_another_folder(ending, place) {
                return ending;
            }
        }
        below_home
    }

    fn ends_another_folder(&self, ending: &str, place: &str) -> bool {
        self.product_sizes.keys().any(|folder| *folder != place && ends_with_part(folder, ending, '/'))
    }
}

/// Turns both `shop/cart.py` and `shop/cart/__init__.py` into `shop/cart`.
fn module_path(file: &str) -> &str {
    let path = paths::without_extension(file);
    match path.rsplit_once('/') {
        Some((folder, stem)) if PLAIN_STEMS.contains(&stem) => folder,
        _ => path,
    }
}

fn folder_sizes<'a>(files: impl Iterator<Item = &'a str>) -> FolderSizes<'a> {
    let mut sizes = FolderSizes::new();
    for folder in files.flat_map(paths::folders_above) {
        *sizes.entry(folder).or_default() += 1;
    }
    sizes
}

fn is_at_or_below(path: &str, place: &str) -> bool {
    path.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
