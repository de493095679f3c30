//! Finds the resources of a deployment, and ties each to the resources, files and images that it needs.
//!
//! Invariant: a need never leads into another namespace, and no resource is tied to itself.

use rustc_hash::FxHashMap;

use super::{Found, Thing, holder, of_kind};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::base::ranking::keep_best;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::deployment::needed;
use crate::store::Keys;
use crate::store::index::{Index, find, run_of};
use crate::store::tables::{FileRow, WiringRow};

/// A needed path is a file, or else a folder that stands for its kustomization.
const PATH_ENDINGS: [&str; 3] = ["", "/kustomization.yaml", "/kustomization.yml"];

pub(super) fn add(index: &Index, rows: &[WiringRow], found: &mut Found) -> Result<()> {
    found.things.extend(of_kind(rows, Wire::Resource).map(resource));
    let offers = Offers::new(rows);
    let files = needed_files(index, rows)?;

    for need in of_kind(rows, Wire::Needs) {
        let mut targets = match file_for(need, &files) {
            Some(file) => targets_in_file(file, rows, found),
            None => offers.nearest_for(need),
        };
        // An image that nothing here builds comes from a registry.
        if targets.is_empty() && need.verb == needed::IMAGE {
            let id = SymbolId::new("image", &need.name);
            found.things.push(Thing { verb: "Image".into(), ..Thing::new(Label::Resource, id.clone(), &need.name) });
            targets.push(id);
        }
        for target in targets {
            let tie = Tie::new(holder(need), LinkKind::DependsOn, target);
            if tie.from != tie.to {
                found.ties.push(Tie { line: need.line, how: need.target.clone(), ..tie });
            }
        }
    }
    Ok(())
}

/// A resource that has no name of its own goes by its file's path.
fn resource(row: &WiringRow) -> Thing {
    let name = if row.name.is_empty() { row.path.as_str() } else { &row.name };
    Thing { realm: row.owner.clone(), ..Thing::declared_by(row, Label::Resource, holder(row), name) }
}

/// The rows that can meet a need.
struct Offers<'r> {
    /// A workload's name is a list of labels, and the workload is listed under each of them.
    by_kind_and_name: FxHashMap<(&'r str, &'r str), Vec<&'r WiringRow>>,
}

impl<'r> Offers<'r> {
    fn new(rows: &'r [WiringRow]) -> Self {
        let mut by_kind_and_name = FxHashMap::<_, Vec<_>>::default();
        for row in of_kind(rows, Wire::Resource).chain(of_kind(rows, Wire::Offers)) {
            for name in row.name.split(',') {
                by_kind_and_name.entry((row.verb.as_str(), name)).or_default().push(row);
            }
        }
        Self { by_kind_and_name }
    }

    /// Of the resources that meet a need within its namespace, those that are nearest to it in the tree.
    fn nearest_for(&self, need: &'r WiringRow) -> Vec<SymbolId> {
        let first_name = need.name.split(',').next().unwrap_or_default();
        let Some(offers) = self.by_kind_and_name.get(&(need.verb.as_str(), first_name)) else { return Vec::new() };
        let mut fitting: Vec<&WiringRow> = offers
            .iter()
            .copied()
            .filter(|offer| has_all_labels(offer, need) && shares_namespace(offer, need))
            .collect();

        keep_best(&mut fitting, |offer| paths::shared_depth(&offer.path, &need.path));
        fitting.into_iter().map(holder).collect()
    }
}

fn has_all_labels(offer: &WiringRow, need: &WiringRow) -> bool {
    need.name.split(',').all(|wanted| offer.name.split(',').any(|label| label == wanted))
}

/// What names no namespace may be deployed into any.
fn shares_namespace(offer: &WiringRow, need: &WiringRow) -> bool {
    offer.owner == need.owner || offer.owner.is_empty() || need.owner.is_empty()
}

/// Reads, in one go, every file that some need may lead to.
fn needed_files(index: &Index, rows: &[WiringRow]) -> Result<Vec<FileRow>> {
    let file_needs = of_kind(rows, Wire::Needs).filter(|need| need.verb == needed::FILE);
    let mut paths: Vec<String> = file_needs.flat_map(possible_paths).collect();
    paths.sort_unstable();
    let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
    index.rows(Keys::AnyOf(&paths))
}

fn file_for<'f>(need: &WiringRow, files: &'f [FileRow]) -> Option<&'f FileRow> {
    if need.verb != needed::FILE {
        return None;
    }
    possible_paths(need).iter().find_map(|path| find(files, path))
}

/// Where a needed path may lead, the likeliest first.
fn possible_paths(need: &WiringRow) -> Vec<String> {
    // A Dockerfile's paths start at its context, which is its own folder or any above.
    let folder_count = if need.symbol == "Dockerfile" { usize::MAX } else { 1 };
    let mut possible = Vec::new();
    for folder in paths::folders_above(&need.path).take(folder_count) {
        let Some(path) = paths::join(folder, &need.name) else { continue };
        for ending in PATH_ENDINGS {
            possible.push(format!("{path}{ending}").trim_start_matches('/').to_owned());
        }
    }
    possible
}

/// The resources that a needed file declares, or else the file itself.
fn targets_in_file(file: &FileRow, rows: &[WiringRow], found: &mut Found) -> Vec<SymbolId> {
    let resources: Vec<SymbolId> = of_kind(run_of(rows, &file.path), Wire::Resource).map(holder).collect();
    if !resources.is_empty() {
        return resources;
    }
    let top_level = file.path.top_level();
    // A file that was not parsed has no symbol for its top level, so a thing stands for it.
    if !file.has_facts() {
        let thing = Thing::new(Label::File, top_level.clone(), paths::file_name(&file.path));
        found.things.push(Thing { file: file.path.clone(), line: 1, ..thing });
    }
    vec![top_level]
}
