//! Names a cluster after the folders or files that stand for most of it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::ids::FilePath;
use crate::base::paths;
use crate::base::text::ends_with_part;

/// A folder with this share of the product's files, such as `src`, goes without saying.
const HOME_PERCENT: usize = 80;
const MAX_PLACES: usize = 2;
/// A name that would be longer keeps only its first place.
const MAX_JOINED_BYTES: usize = 40;
/// File names that say no more than their folder's.
const PLAIN_STEMS: [&str; 5] = ["__init__", "index", "mod", "lib", "main"];

pub struct Namer<'a> {
    files: &'a [FilePath],
    centrality: &'a [u64],
    /// How many of the product's files are at or below each folder.
    product_sizes: BTreeMap<&'a str, usize>,
    home: &'a str,
    taken: BTreeSet<String>,
}

fn folder_sizes<'a>(files: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, usize> {
    let mut sizes = BTreeMap::new();
    files.flat_map(paths::folders_above).for_each(|folder| *sizes.entry(folder).or_default() += 1);
    sizes
}

fn is_at_or_below(path: &str, place: &str) -> bool {
    path.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl<'a> Namer<'a> {
    pub fn new(files: &'a [FilePath], centrality: &'a [u64], product: impl Iterator<Item = &'a str>) -> Self {
        let product_sizes = folder_sizes(product);
        let all = product_sizes.get("").copied().unwrap_or(0);
        let home = product_sizes.iter().rfind(|(_, size)| **size * 100 >= all * HOME_PERCENT);
        Self { files, centrality, home: home.map_or("", |(folder, _)| folder), product_sizes, taken: BTreeSet::new() }
    }

    /// `members` has the most central first.
    pub fn of_files(&mut self, members: &[u32]) -> String {
        let places: Vec<&str> = self.places(members).into_iter().map(|place| self.spell(place)).collect();
        let name = Some(places.join(", ")).filter(|name| name.len() <= MAX_JOINED_BYTES);
        self.unique(name.unwrap_or_else(|| places[0].to_owned()), members)
    }

    pub fn of_tests(&mut self, subject: &str, members: &[u32]) -> String {
        self.unique(format!("tests of {subject}"), members)
    }

    fn unique(&mut self, name: String, members: &[u32]) -> String {
        let central = &self.files[members[0] as usize];
        let spellings = [paths::without_extension(paths::file_name(central)), central].map(|x| format!("{name} ({x})"));
        let mut spellings = [name.clone()].into_iter().chain(spellings).chain((2..).map(|n| format!("{name} {n}")));
        spellings.find(|name| self.taken.insert(name.clone())).expect("numbers do not run out")
    }

    /// Folders and files that cover much of the cluster and little else, the best first.
    fn places(&self, members: &[u32]) -> Vec<&'a str> {
        let weighed = |&file: &u32| (self.files[file as usize].as_str(), 1 + self.centrality[file as usize] as u128);
        let mut uncovered: Vec<(&str, u128)> = members.iter().map(weighed).collect();
        let own_sizes = folder_sizes(uncovered.iter().map(|(path, _)| *path));
        let is_too_wide =
            |place: &str| is_at_or_below(self.home, place) && own_sizes[place] * 100 < self.size(place) * HOME_PERCENT;
        let mut places = Vec::<(u128, &str)>::new();
        while places.len() < MAX_PLACES {
            let mut covered = BTreeMap::<&str, u128>::new();
            for &(path, weight) in &uncovered {
                let around = paths::folders_above(path).filter(|folder| !folder.is_empty() && !is_too_wide(folder));
                around.chain([path]).for_each(|place| *covered.entry(place).or_default() += weight);
            }
            covered.retain(|place, _| !places.iter().any(|(_, chosen)| is_at_or_below(chosen, place)));
            let scored = covered.into_iter().map(|(place, weight)| {
                let own = own_sizes.get(place).copied();
                let percent = own.map_or(100, |own| 100 * own / self.size(place).max(own)) as u128;
                // Among equals, the innermost folder says most.
                (weight * percent * percent, own.is_some(), place.matches('/').count(), Reverse(place))
            });
            let Some((score, _, _, Reverse(place))) = scored.max() else { break };
            if places.first().is_some_and(|&(best, _)| score * 3 < best) {
                break;
            }
            places.push((score, place));
            // A header goes with its source file.
            let stem = paths::without_extension(place);
            uncovered.retain(|(path, _)| !is_at_or_below(path, place) && paths::without_extension(path) != stem);
        }
        places.into_iter().map(|(_, place)| place).collect()
    }

    /// Tests beside the product do not make a folder less the product's.
    fn size(&self, folder: &str) -> usize {
        let before = |end: char| self.files.partition_point(|path| path.as_str() < format!("{folder}{end}").as_str());
        self.product_sizes.get(folder).copied().unwrap_or_else(|| before('0') - before('/'))
    }

    /// The last two parts of the path, or more if another folder ends the same way.
    fn spell(&self, place: &'a str) -> &'a str {
        let is_file = self.files.binary_search_by(|path| path.as_str().cmp(place)).is_ok();
        let place = if is_file { paths::without_extension(place) } else { place };
        let package = PLAIN_STEMS.iter().find_map(|stem| place.strip_suffix(stem)?.strip_suffix('/'));
        let place = package.filter(|_| is_file).unwrap_or(place);
        let inside = match place.strip_prefix(self.home) {
            Some("") => paths::file_name(place),
            rest => rest.and_then(|rest| rest.strip_prefix('/')).unwrap_or(place),
        };
        let is_telling = |end: &&str| {
            !end.starts_with("src/")
                && !self.product_sizes.keys().any(|other| *other != place && ends_with_part(other, end, '/'))
        };
        inside.rmatch_indices('/').skip(1).map(|(slash, _)| &inside[slash + 1..]).find(is_telling).unwrap_or(inside)
    }
}
