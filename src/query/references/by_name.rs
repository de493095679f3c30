//! Finds the uses of a symbol's name that may or may not mean that symbol.
//!
//! Invariant: a use is left out only if it cannot mean the symbol: its language cannot call the symbol's, or it names
//! a member and the symbol is none. Counting reads no lines of code, so that a card can afford it.

use rustc_hash::FxHashSet;

use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Doubt, Kind};
use crate::semantics::lang::{self, Api};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{EdgeRow, SymbolRow, TemplateNameRow, UnresolvedRow, UnresolvedUseRow};

/// The uses of one name that may mean one symbol.
#[derive(Default)]
pub struct ByName {
    name: String,
    in_code: Vec<UnresolvedRow>,
    in_templates: Vec<TemplateNameRow>,
}

/// The lines of one file on which the name is in doubt for one reason.
pub struct DoubtedLines {
    pub file: FilePath,
    pub why: Doubt,
    pub lines: Vec<u32>,
}

impl ByName {
    pub fn of(index: &Index, symbol: &SymbolRow) -> Result<Self> {
        let name = used_name(symbol);
        if name.is_empty() || symbol.kind == Kind::Test {
            return Ok(Self::default());
        }
        let is_member = can_follow_a_value(symbol);
        let mut in_code = index.rows::<UnresolvedRow>(Keys::Exact(name))?;
        in_code
            .retain(|row| (is_member || row.why != Doubt::UnknownReceiver) && lang::may_use(&row.path, &symbol.path));

        let mut in_templates = index.rows::<TemplateNameRow>(Keys::Exact(name))?;
        in_templates.retain(|row| lang::may_use(&row.path, &symbol.path));
        if !is_member && lang::templates::is_component(&symbol.path) {
            // Another template would have to import the name, and that import has an edge.
            in_templates.retain(|row| row.path == symbol.path);
        } else if !is_member {
            drop_components_with_their_own(index, symbol, &mut in_templates)?;
        }
        drop_linked_lines(index, name, &mut in_templates)?;
        Ok(Self { name: name.to_owned(), in_code, in_templates })
    }

    /// How many lines use the name. Format 1 has only the number of calls.
    pub fn count(&self) -> usize {
        let in_code: usize =
            self.in_code.iter().map(|row| if row.uses > 0 { row.uses } else { row.calls } as usize).sum();
        let in_templates: usize = self.in_templates.iter().map(|row| row.lines.len()).sum();
        in_code + in_templates
    }

    /// How many of the uses are calls.
    pub fn calls(&self) -> usize {
        self.in_code.iter().map(|row| row.calls as usize).sum()
    }

    /// The files with such uses, in order.
    pub fn files(&self) -> Vec<&str> {
        let in_templates = self.in_templates.iter().map(|row| row.path.as_str());
        let mut files: Vec<&str> = self.in_code.iter().map(|row| row.path.as_str()).chain(in_templates).collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    pub fn lines(self, index: &Index) -> Result<Vec<DoubtedLines>> {
        let mut wanted: Vec<(&str, Doubt)> = self.in_code.iter().map(|row| (row.path.as_str(), row.why)).collect();
        wanted.sort_unstable();
        let files: Vec<&str> = wanted.iter().map(|(file, _)| *file).collect();

        let mut found = Vec::new();
        for row in index.rows::<UnresolvedUseRow>(Keys::AnyOf(&files))? {
            if row.name == self.name && wanted.binary_search(&(row.path.as_str(), row.why)).is_ok() {
                found.push(DoubtedLines { file: row.path, why: row.why, lines: row.lines });
            }
        }
        for row in self.in_templates {
            found.push(DoubtedLines { file: row.path, why: Doubt::Template, lines: row.lines });
        }
        Ok(found)
    }
}

/// The name that code writes to use a symbol. For a constructor, that is the name of its class.
pub(super) fn used_name(symbol: &SymbolRow) -> &str {
    if symbol.kind != Kind::Constructor {
        return &symbol.name;
    }
    let class = symbol.qualified.strip_suffix(&symbol.name).unwrap_or_default().trim_end_matches('.');
    class.rsplit('.').next().unwrap_or_default()
}

/// Whether `value.name` can mean the symbol.
pub(super) fn can_follow_a_value(symbol: &SymbolRow) -> bool {
    match symbol.kind {
        Kind::Method | Kind::Field | Kind::Variant => true,
        Kind::Function => Api::of_path(&symbol.path).has_extension_functions,
        Kind::Constructor | Kind::Macro | Kind::Module | Kind::Test => false,
        _ => symbol.qualified != symbol.name,
    }
}

/// A line of a template is no candidate if the linker has found what the name means there.
fn drop_linked_lines(index: &Index, name: &str, rows: &mut Vec<TemplateNameRow>) -> Result<()> {
    let top_levels: Vec<SymbolId> = rows.iter().map(|row| row.path.top_level()).collect();
    let mut keys: Vec<&str> = top_levels.iter().map(SymbolId::as_str).collect();
    keys.sort_unstable();
    let edges = index.rows::<EdgeRow>(Keys::AnyOf(&keys))?;
    let mut linked = FxHashSet::default();
    for edge in edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE && edge.dst.name() == name) {
        linked.extend(edge.lines.iter().map(|&line| (edge.src.path(), line)));
    }
    for row in rows.iter_mut() {
        let path = row.path.clone();
        row.lines.retain(|&line| !linked.contains(&(path.as_str(), line)));
    }
    rows.retain(|row| !row.lines.is_empty());
    Ok(())
}

/// In the markup of a Vue or Svelte component, a name that the component's own script defines means that.
fn drop_components_with_their_own(index: &Index, symbol: &SymbolRow, rows: &mut Vec<TemplateNameRow>) -> Result<()> {
    let namesake = |row: &TemplateNameRow| SymbolId::new(&row.path, &row.name);
    let ids: Vec<SymbolId> = rows.iter().filter(|row| lang::templates::is_component(&row.path)).map(namesake).collect();
    let mut keys: Vec<&str> = ids.iter().map(SymbolId::as_str).collect();
    keys.sort_unstable();
    let defined = index.rows::<SymbolRow>(Keys::AnyOf(&keys))?;
    rows.retain(|row| row.path == symbol.path || find(&defined, &namesake(row)).is_none());
    Ok(())
}
