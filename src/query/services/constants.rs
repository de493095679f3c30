//! Puts the values of constants from elsewhere into the paths of rows, before anything else is joined.
//!
//! Invariant: a name is followed along an edge of its file, and a value is used only if it is the only one that fits.
//! Settings alone are found by their name, since frameworks load them at run time.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::of_kind;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Wire};
use crate::base::paths;
use crate::base::ranking::keep_best;
use crate::semantics::frameworks::UNKNOWN_PART;
use crate::semantics::frameworks::placeholders::{self, Placeholder};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, WiringRow};

/// No more constants than this are followed for one row, since they may be made of each other.
const MAX_STEPS: usize = 32;
/// What code calls the settings that a framework loads, and how their files and folders start.
const SETTINGS: [&str; 3] = ["settings", "config", "application"];

/// The rows, with no placeholder left in them.
pub(super) fn fill_in<'r>(index: &Index, rows: &'r [WiringRow]) -> Result<Cow<'r, [WiringRow]>> {
    let mut files: Vec<SymbolId> =
        rows.iter().filter(|row| has_placeholder(row)).map(|row| row.path.top_level()).collect();
    if files.is_empty() {
        return Ok(Cow::Borrowed(rows));
    }
    files.sort_unstable();
    files.dedup();
    let files: Vec<&str> = files.iter().map(SymbolId::as_str).collect();
    let edges = index.rows::<EdgeRow>(Keys::InFiles(&files))?;
    let constants = Constants::new(rows, &edges);
    Ok(rows.iter().filter_map(|row| constants.filled(row)).collect())
}

fn has_placeholder(row: &WiringRow) -> bool {
    placeholders::is_in(&row.name) || placeholders::is_in(&row.owner)
}

#[derive(Default)]
struct Constants<'r> {
    /// The edges of each file to the symbols of each name.
    uses: FxHashMap<(&'r str, &'r str), Vec<&'r EdgeRow>>,
    /// The constants of each file and name.
    declared: FxHashMap<(&'r str, &'r str), Vec<&'r WiringRow>>,
    /// The constants of each name in the files of settings.
    settings: FxHashMap<&'r str, Vec<&'r WiringRow>>,
}

impl<'r> Constants<'r> {
    fn new(rows: &'r [WiringRow], edges: &'r [EdgeRow]) -> Self {
        let mut constants = Self::default();
        for edge in edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE) {
            constants.uses.entry((edge.src.path(), edge.dst.name())).or_default().push(edge);
        }
        for row in of_kind(rows, Wire::Constant) {
            constants.declared.entry((row.path.as_str(), &row.owner)).or_default().push(row);
            let is_setting =
                row.path.split(['/', '.']).any(|part| SETTINGS.iter().any(|start| part.starts_with(start)));
            if is_setting && !paths::is_test(&row.path) {
                constants.settings.entry(&row.owner).or_default().push(row);
            }
        }
        constants
    }

    /// It is `None` for a request whose URL turns out to have no path, and for a call that looked like a route only
    /// because a name in it might have been a path.
    fn filled(&self, row: &WiringRow) -> Option<WiringRow> {
        let mut filled = row.clone();
        filled.name = self.text(row, &row.name, &mut 0);
        let is_annotation = row.target_line == 0 && row.owner.starts_with('@');
        let is_unknown = placeholders::is_in(&row.name) && !placeholders::has_known_part(&filled.name);
        if row.kind == Wire::Route && !is_annotation && is_unknown {
            return None;
        }
        // What stands for a request's host may be a base such as `/api`, or a whole URL.
        if placeholders::is_in(&row.owner) {
            let base = self.text(row, &row.owner, &mut 0);
            let base = base.split_once("://").map_or(base.as_str(), |(_scheme, rest)| rest);
            let (host, path) = base.split_at(base.find('/').unwrap_or(base.len()));
            let path = if filled.name.is_empty() { path } else { path.trim_end_matches('/') };
            filled.owner = host.to_owned();
            filled.name.insert_str(0, path);
            if filled.name.is_empty() && row.kind != Wire::Wrapper {
                return None;
            }
        }
        Some(filled)
    }

    fn text(&self, row: &WiringRow, written: &str, steps: &mut usize) -> String {
        placeholders::fill(written, |Placeholder { name, fallback }| {
            *steps += 1;
            if *steps > MAX_STEPS {
                return UNKNOWN_PART.into();
            }
            match self.used_by(row, name).or_else(|| self.setting(row, name)) {
                Some(constant) => self.text(constant, &constant.name, steps),
                None => fallback.into(),
            }
        })
    }

    /// For `a.b.c`, the constant `c`, or else the entry `c` of the object `b`, and so on.
    fn used_by(&self, row: &WiringRow, name: &str) -> Option<&'r WiringRow> {
        let starts = name.rmatch_indices('.').map(|(dot, _)| dot + 1).chain([0]);
        for rest in starts.map(|start| &name[start..]) {
            let first_part = rest.split('.').next().unwrap_or(rest);
            let Some(edges) = self.uses.get(&(row.path.as_str(), first_part)) else { continue };
            // The name stands on the row's line or soon after it, and a decorator's row is on its first line.
            let distance = |edge: &&EdgeRow| edge.lines.iter().map(|line| line.wrapping_sub(row.line)).min();
            // `settings.API` may be a field of any class, but `Paths.API` is not one of `Owners`.
            let is_on_type = name != rest && name.starts_with(char::is_uppercase);
            let fits =
                |edge: &&EdgeRow| !is_on_type || name.contains(edge.dst.qualified()) || distance(edge) == Some(0);
            let Some(EdgeRow { dst: target, .. }) = edges.iter().copied().filter(fits).min_by_key(distance) else {
                continue;
            };
            let Some(namesakes) = self.declared.get(&(target.path(), rest)) else { continue };
            let is_target = |constant: &&WiringRow| target.key().starts_with(&constant.symbol);
            return only_value(namesakes.iter().copied().filter(is_target));
        }
        None
    }

    /// For `settings.API`, the nearest `API` in a file of settings.
    fn setting(&self, row: &WiringRow, name: &str) -> Option<&'r WiringRow> {
        let (_, key) = SETTINGS.iter().find_map(|holder| name.split_once(&format!("{holder}.")))?;
        // The first part of a key can name the file, as in NestJS's `app.apiPrefix`.
        let namesakes = self.settings.get(key).or_else(|| self.settings.get(key.split_once('.')?.1))?;
        let mut nearest = namesakes.to_vec();
        keep_best(&mut nearest, |constant| paths::shared_depth(&constant.path, &row.path));
        only_value(nearest.into_iter())
    }
}

fn only_value<'r>(mut constants: impl Iterator<Item = &'r WiringRow>) -> Option<&'r WiringRow> {
    let first = constants.next()?;
    if constants.all(|other| other.name == first.name) { Some(first) } else { None }
}
