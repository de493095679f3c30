//! Writes the tables `packages` and `public_names`.
//!
//! Invariant: a shard of `public_names` holds the symbols of one range, and no lines. Both tables depend only on project
//! files and on what files show to each other, so [`super::relink`] keeps them whole.

use rayon::prelude::*;

use super::edges::LinkStage;
use super::shards::Inputs;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::semantics::link::{Package, PublicName, Surface};
use crate::store::tables::{PackageRow, PublicNameRow};

impl LinkStage<'_> {
    pub fn write_surface(&self, surface: Surface) -> Result<()> {
        self.shards.put_anew(surface.packages.into_iter().map(package_row).collect())?;
        let by_range = surface.names.par_chunk_by(|a, b| self.range_of(a.file) == self.range_of(b.file));
        by_range.try_for_each(|names| self.write_public_names(names))
    }

    fn write_public_names(&self, names: &[PublicName]) -> Result<()> {
        let mut inputs = Inputs::default();
        for PublicName { file, key, module, name, manifest, offered_by } in names {
            for text in [self.program.path(*file), *key, module, name, manifest, self.program.path(*offered_by)] {
                inputs.text(text);
            }
        }
        self.shards.put(&inputs.finish(), || names.iter().map(|name| self.public_name_row(name)).collect())
    }

    fn public_name_row(&self, name: &PublicName) -> PublicNameRow {
        let is_reexport = name.offered_by != name.file;
        PublicNameRow {
            symbol: SymbolId::new(self.program.path(name.file), name.key),
            package: name.manifest.clone(),
            module: name.module.clone(),
            name: name.name.clone(),
            via: if is_reexport { Some(self.program.path(name.offered_by).to_owned()) } else { None },
        }
    }
}

fn package_row(package: Package) -> PackageRow {
    let Package { manifest, ecosystem, name, version, is_published } = package;
    PackageRow { manifest: manifest.as_str().into(), ecosystem, name, version, published: is_published }
}
