//! Writes the table `exports`, and has [`super::public_names`] write what follows from it.
//!
//! Invariant: a shard holds the files of one range, and no lines. It depends only on what files show to each other, so
//! [`super::relink`] keeps the whole table.

use std::ops::Range;

use rayon::prelude::*;

use super::edges::LinkStage;
use super::shards::Inputs;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::semantics::link::{Export, Exported, FileId, exports};
use crate::store::tables::ExportRow;

impl LinkStage<'_> {
    pub fn write_exports(&self) -> Result<()> {
        let (by_file, surface) = exports(self.program);
        self.write_surface(surface)?;
        self.ranges.par_iter().try_for_each(|files| self.write_exports_of(files, &by_file))
    }

    fn write_exports_of(&self, files: &Range<u32>, by_file: &[Vec<Export>]) -> Result<()> {
        let mut rows = Vec::new();
        for file in files.clone().map(FileId) {
            rows.extend(by_file[file.index()].iter().map(|export| self.export_row(file, export)));
        }
        let mut inputs = Inputs::default();
        for row in &rows {
            inputs.text(&row.path);
            inputs.text(&row.name);
            inputs.text(row.symbol.as_deref().unwrap_or(""));
            inputs.text(row.module.as_deref().unwrap_or(""));
            inputs.text(row.outside_name.as_deref().unwrap_or(""));
            inputs.number(row.reachable.into());
        }
        self.shards.put(&inputs.finish(), || rows)
    }

    fn export_row(&self, file: FileId, export: &Export) -> ExportRow {
        let mut row = ExportRow {
            path: self.program.path(file).into(),
            name: export.name.clone(),
            symbol: None,
            module: None,
            outside_name: None,
            reachable: export.is_reachable,
        };
        match &export.target {
            Exported::Symbol { file, key } => row.symbol = Some(SymbolId::new(self.program.path(*file), key)),
            Exported::Outside { module, name } => {
                row.module = Some(module.clone());
                if !name.is_empty() {
                    row.outside_name = Some(name.clone());
                }
            }
            Exported::Value => {}
        }
        row
    }
}
