//! Writes the tables that are sorted by name over the whole repository.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::shards::{Inputs, Shards};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::semantics::link::{FileId, Program};
use crate::store::boundaries;
use crate::store::tables::{NameRow, UnresolvedRow};

/// Gives the number of symbols.
pub fn write_names(program: &Program, files: Range<u32>, shards: &Shards) -> Result<usize> {
    let of_file = |file| {
        let (file, facts) = (FileId(file), program.facts(FileId(file)));
        facts.symbols[1..].iter().filter(|symbol| symbol.has_row()).map(move |symbol| {
            let name = facts.names.text(symbol.name);
            let is_lower = name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
            (
                if is_lower { name.into() } else { name.to_lowercase().into() },
                file,
                facts.names.text(symbol.key),
                symbol.kind,
            )
        })
    };
    let mut names: Vec<(Cow<str>, FileId, &str, Kind)> = files.into_par_iter().flat_map_iter(of_file).collect();
    names.par_sort_unstable();
    // Overload signatures share the key of their implementation.
    names.dedup_by_key(|(_, file, key, _)| (*file, *key));
    boundaries::of_keys(names.iter().map(|(term, ..)| &**term)).into_par_iter().try_for_each(|range| {
        let (names, mut inputs) = (&names[range], Inputs::default());
        for (term, file, key, kind) in names {
            inputs.text(term).text(program.path(*file)).text(key).number(*kind as u64);
        }
        let row = |(term, file, key, kind): &(Cow<str>, FileId, &str, Kind)| NameRow {
            term: term.to_string(),
            id: SymbolId::new(program.path(*file), key),
            kind: *kind,
        };
        shards.put(&inputs.finish(), || names.iter().map(row).collect())
    })?;
    Ok(names.len())
}

/// A name, a file, and how many of the file's calls of that name are unresolved.
pub type Unresolved<'a> = (&'a str, FileId, u32);

/// Gives the number of calls.
pub fn write_unresolved(program: &Program, mut all: Vec<Unresolved>, shards: &Shards) -> Result<usize> {
    all.par_sort_unstable();
    boundaries::of_keys(all.iter().map(|(name, ..)| *name)).into_par_iter().try_for_each(|range| {
        let (part, mut inputs) = (&all[range], Inputs::default());
        part.iter()
            .for_each(|&(name, file, calls)| _ = inputs.text(name).text(program.path(file)).number(calls.into()));
        let row = |&(name, file, calls): &Unresolved| UnresolvedRow {
            name: name.into(),
            path: program.path(file).into(),
            calls,
        };
        shards.put(&inputs.finish(), || part.iter().map(row).collect())
    })?;
    Ok(all.iter().map(|&(.., calls)| calls as usize).sum())
}
