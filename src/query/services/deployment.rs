//! Resources, and what each needs.

use rustc_hash::FxHashMap;

use super::{Found, Thing, holder, of_kind};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::deployment::needed;
use crate::store::Keys;
use crate::store::index::{Index, find, run_of};
use crate::store::tables::{FileRow, WiringRow};

/// Where a path may lead. A Dockerfile's paths start at its context, which is its folder or one above.
fn places(need: &WiringRow) -> Vec<String> {
    let folders = paths::folders_above(&need.path).take(if need.symbol == "Dockerfile" { usize::MAX } else { 1 });
    let found = folders.filter_map(|folder| paths::join(folder, &need.name));
    let spellings = |path: String| {
        ["", "/kustomization.yaml", "/kustomization.yml"]
            .map(|end| [&path, end].concat().trim_start_matches('/').to_owned())
    };
    found.flat_map(spellings).collect()
}

/// Those in the same namespace, and of those the nearest in the tree.
fn nearest<'r>(need: &WiringRow, candidates: impl Iterator<Item = &'r WiringRow>) -> Vec<SymbolId> {
    let reachable: Vec<_> =
        candidates.filter(|row| row.owner == need.owner || row.owner.is_empty() || need.owner.is_empty()).collect();
    let depth = |row: &&WiringRow| paths::shared_depth(&row.path, &need.path);
    let deepest = reachable.iter().map(depth).max();
    reachable.into_iter().filter(|row| Some(depth(row)) == deepest).map(holder).collect()
}

pub(super) fn add(index: &Index, rows: &[WiringRow], found: &mut Found) -> Result<()> {
    // By kind and name; a workload is under each of its labels.
    let mut offered = FxHashMap::<(&str, &str), Vec<&WiringRow>>::default();
    for row in of_kind(rows, Wire::Resource).chain(of_kind(rows, Wire::Offers)) {
        row.name.split(',').for_each(|name| offered.entry((&row.verb, name)).or_default().push(row));
    }
    for row in of_kind(rows, Wire::Resource) {
        let name = if row.name.is_empty() { row.path.as_str() } else { &row.name };
        found.things.push(Thing { realm: row.owner.clone(), ..Thing::new(Label::Resource, holder(row), name).at(row) });
    }
    let needs = of_kind(rows, Wire::Needs);
    let mut wanted: Vec<String> = needs.clone().filter(|need| need.verb == needed::FILE).flat_map(places).collect();
    wanted.sort_unstable();
    let files = index.rows::<FileRow>(Keys::AnyOf(&wanted.iter().map(String::as_str).collect::<Vec<_>>()))?;

    for need in needs {
        let first = need.name.split(',').next().unwrap_or_default();
        let has_all = |row: &&WiringRow| need.name.split(',').all(|label| row.name.split(',').any(|own| own == label));
        let mut targets =
            nearest(need, offered.get(&(&need.verb, first)).into_iter().flatten().copied().filter(has_all));
        let file =
            (need.verb == needed::FILE).then(|| places(need).iter().find_map(|path| find(&files, path))).flatten();
        if let Some(file) = file {
            targets = of_kind(run_of(rows, &file.path), Wire::Resource).map(holder).collect();
            let top_level = file.path.top_level();
            if targets.is_empty() && !file.has_facts() {
                let plain = Thing::new(Label::File, top_level.clone(), paths::file_name(&file.path));
                found.things.push(Thing { file: file.path.clone(), line: 1, ..plain });
            }
            targets.extend(targets.is_empty().then_some(top_level));
        } else if targets.is_empty() && need.verb == needed::IMAGE {
            let image = Thing {
                verb: "Image".into(),
                ..Thing::new(Label::Resource, SymbolId::new("image", &need.name), &need.name)
            };
            targets.push(image.id.clone());
            found.things.push(image);
        }
        let tie = |target| Tie {
            line: need.line,
            how: need.target.clone(),
            ..Tie::new(holder(need), LinkKind::DependsOn, target)
        };
        found.ties.extend(targets.into_iter().map(tie).filter(|tie| tie.from != tie.to));
    }
    Ok(())
}
