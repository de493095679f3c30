//! Reads the other ways in which people and tools name a symbol.
//!
//! Invariant: these are guesses, so they are tried only when the id and the name find nothing. They are tried in a
//! fixed order, and the first that finds anything is the answer.

use super::files::without_drive;
use super::{NameInFile, Wanted, dotted, innermost_at};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::EdgeKind;
use crate::base::paths;
use crate::base::text::ends_with_part;
use crate::semantics::lang;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, SymbolRow};

/// The most classes that are searched for an inherited member. It also ends a circle of bases.
const MAX_ANCESTORS: usize = 32;
/// Each colon at which a path may end costs a scan of the list of files.
const MAX_COLONS: usize = 8;
/// The marks that open what may follow a name: the suffix of an id, or the case of a parametrized test.
const SUFFIX_MARKS: [char; 5] = ['(', '@', '~', '`', '['];

impl Index {
    pub(super) fn otherwise_spelled(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        for spelling in [Self::as_written, Self::with_suffix, Self::by_place, Self::with_package, Self::inherited] {
            let found = spelling(self, wanted)?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    /// Reads a name whose own marks look like a path or a qualifier: `Till.total:with:`, `till#total`.
    fn as_written(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        self.named_in(wanted.file, wanted.trimmed().trim_end_matches(':'), wanted.kind)
    }

    /// Reads `pad(int, String)`, as cards list twins, and pytest's `test_run[case]`.
    fn with_suffix(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let (name, suffix) = match wanted.text.find(SUFFIX_MARKS) {
            None | Some(0) => return Ok(Vec::new()),
            Some(suffix_start) => wanted.text.split_at(suffix_start),
        };
        let suffix = suffix.replace(' ', "");
        // `run()` and `test_run[case]` also name a symbol whose id has no suffix at all.
        let is_optional = suffix == "()" || suffix.starts_with('[');

        let mut found = self.namesakes(&Wanted { text: name, ..*wanted })?;
        found.retain(|symbol| {
            let has_this_suffix = symbol.id.replace(' ', "").ends_with(&suffix);
            let has_no_suffix = symbol.id.ends_with(&symbol.name);
            has_this_suffix || (is_optional && has_no_suffix)
        });
        Ok(found)
    }

    /// Reads a path that is absolute or lacks its first folders, alone or with a name or a line: `/work/app.py:6:9`.
    fn by_place(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let text = wanted.trimmed().replace('\\', "/");
        let text = without_drive(&text);
        // A path can hold colons itself, so it may end at any of them.
        for (colon, _) in text.match_indices(':').take(MAX_COLONS) {
            let found = self.in_file(&text[..colon], &text[colon + 1..], wanted)?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        self.in_file(text, "", wanted)
    }

    /// The symbols that a line or a name means in the files that `path` means.
    fn in_file(&self, path: &str, after_path: &str, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        if !path.contains('/') && lang::of_path(path).is_none() {
            return Ok(Vec::new());
        }
        let line = after_path.split(':').next().and_then(|number| number.parse::<u32>().ok());

        let mut found = Vec::new();
        for file in self.files_meant_by(path)? {
            if let Some(line) = line {
                let symbols = self.rows::<SymbolRow>(Keys::Prefix(&file.path.top_level()))?;
                if let Some(symbol) = innermost_at(&symbols, line) {
                    found.push(symbol.clone());
                }
            } else {
                let name_in_file = format!("{}:{after_path}", file.path);
                found.extend(self.candidates(&Wanted { text: &name_in_file, ..*wanted })?);
            }
        }
        Ok(found)
    }

    /// Reads `flask.Flask.run`, `ignore::WalkBuilder` and Go's `gin.(*Context).Next`, by taking ever more of the
    /// leading parts as the package.
    fn with_package(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let NameInFile { file, name } = wanted.split();
        let name = dotted(&name.replace("(*", "").replace(").", "."));
        let after_dots = name.match_indices('.').map(|(dot, _)| dot + 1);
        for package_end in std::iter::once(0).chain(after_dots) {
            let (package, qualified) = name.split_at(package_end);
            // What starts in upper case is a type, which must not be dropped.
            if package.split('.').any(|part| part.starts_with(char::is_uppercase)) {
                break;
            }
            let mut found = self.candidates(&Wanted { text: qualified, file, kind: wanted.kind })?;
            found.retain(|symbol| symbol.qualified == qualified);
            retain_in_package(&mut found, package);
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    /// Reads `Child.method`, where a base class declares the method. The nearest bases are searched first.
    fn inherited(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let NameInFile { file, name } = wanted.split();
        let name = dotted(name);
        let Some((class_name, member)) = name.rsplit_once('.') else { return Ok(Vec::new()) };
        let classes = self.candidates(&Wanted { text: class_name, file, kind: None })?;

        let mut ancestors: Vec<SymbolId> = classes.into_iter().map(|class| class.id).collect();
        for position in 0..MAX_ANCESTORS {
            let Some(class) = ancestors.get(position) else { break };
            let qualified = format!("{}.{member}", class.key());
            let found = self.namesakes(&Wanted { text: &qualified, file: Some(class.path()), ..*wanted })?;
            if !found.is_empty() {
                return Ok(found);
            }
            for edge in self.rows::<EdgeRow>(Keys::Exact(class))? {
                if matches!(edge.kind, EdgeKind::Extends | EdgeKind::Implements) {
                    ancestors.push(edge.dst);
                }
            }
        }
        Ok(Vec::new())
    }
}

/// Keeps the symbols whose path fits `package`, which is empty or ends with a dot, as `flask.json.` does.
fn retain_in_package(symbols: &mut Vec<SymbolRow>, package: &str) {
    // Only an import path has slashes, and it ends as the folder does. Any other text with them is a missing file.
    if package.contains('/') {
        let package = package.trim_end_matches('.');
        symbols.retain(|symbol| {
            let folder = paths::parent(&symbol.path);
            ends_with_part(package, folder, '/') || ends_with_part(folder, package, '/')
        });
        return;
    }
    let innermost = package.trim_end_matches('.').rsplit('.').next().unwrap_or_default();
    let is_inside = |symbol: &SymbolRow| symbol.path.split(['/', '.']).any(|part| part == innermost);
    if symbols.iter().any(is_inside) {
        symbols.retain(is_inside);
    } else if package.matches('.').count() > 1 {
        // Several words that no path holds name another project.
        symbols.clear();
    } else if !package.is_empty() {
        // One word may be the project's own name, which no path holds. It stands for the files near the root.
        symbols.retain(|symbol| symbol.path.matches('/').count() <= 1);
    }
}
