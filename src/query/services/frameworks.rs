//! Says which frameworks a repository uses.

use std::collections::BTreeSet;

use crate::base::error::Result;
use crate::base::kinds::{Provenance, Wire};
use crate::base::paths;
use crate::semantics::frameworks::{Framework, every_framework, with_unread};
use crate::semantics::lang;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ImportRow, WiringRow};

/// The frameworks that the product's manifests depend on or its code imports, sorted by name. Tests and examples do
/// not count.
pub fn frameworks_in_use(index: &Index) -> Result<Vec<&'static Framework>> {
    let by_shard = index.map_shards(Keys::All, |imports: Vec<ImportRow>| imported(&imports))?;
    let mut names: BTreeSet<&str> = by_shard.into_iter().flatten().collect();
    let wiring = index.rows::<WiringRow>(Keys::All)?;
    let of_manifests = wiring.iter().filter(|row| row.kind == Wire::Framework && !paths::is_auxiliary(&row.path));
    names.extend(of_manifests.map(|row| row.verb.as_str()));
    Ok(names.into_iter().filter_map(|name| every_framework().find(|framework| framework.name == name)).collect())
}

fn imported(imports: &[ImportRow]) -> BTreeSet<&'static str> {
    let mut names = BTreeSet::new();
    for of_file in imports.chunk_by(|left, right| left.path == right.path) {
        let path = &of_file[0].path;
        let Some(language) = lang::of_path(path) else { continue };
        if paths::is_auxiliary(path) {
            continue;
        }
        for import in of_file.iter().filter(|import| import.provenance != Provenance::Repository) {
            let frameworks = with_unread(language.rules.frameworks);
            names.extend(frameworks.filter(|framework| framework.has_module(&import.module)).map(|found| found.name));
        }
    }
    names
}
