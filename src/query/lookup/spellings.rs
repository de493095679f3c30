//! The other ways in which people and tools name a symbol, tried when its id and name find nothing.

use super::{Wanted, dotted};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::EdgeKind;
use crate::base::text::ends_with_part;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, FileRow, SymbolRow};

const MAX_ANCESTORS: usize = 32;

impl Index {
    pub(super) fn otherwise_spelled(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let ways = [Self::as_written, Self::with_suffix, Self::by_place, Self::with_package, Self::inherited];
        let mut attempts = ways.into_iter().map(|way| way(self, wanted));
        attempts.find(|found| !found.as_ref().is_ok_and(Vec::is_empty)).unwrap_or(Ok(Vec::new()))
    }

    /// A name whose own marks look like a path or a qualifier: `Till.total:with:`, `till#total`.
    fn as_written(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        self.named_in(wanted.file, wanted.trimmed().trim_end_matches(':'), wanted.kind)
    }

    /// `pad(int, String)`, as cards list twins, and pytest's `test_run[case]`.
    fn with_suffix(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let Some(at) = wanted.text.find(['(', '@', '~', '`', '[']).filter(|&at| at > 0) else { return Ok(Vec::new()) };
        let (plain, suffix) = wanted.text.split_at(at);
        let suffix = suffix.replace(' ', "");
        let mut found = self.namesakes(&Wanted { text: plain, ..*wanted })?;
        found.retain(|symbol| {
            symbol.id.replace(' ', "").ends_with(&suffix)
                || (suffix == "()" || suffix.starts_with('[')) && symbol.id.ends_with(&symbol.name)
        });
        Ok(found)
    }

    /// A path that is absolute or lacks its first folders, alone or with a name or a line.
    fn by_place(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let text = wanted.trimmed().replace('\\', "/");
        let text = text.split_once(":/").filter(|(drive, _)| drive.len() == 1).map_or(&text[..], |_| &text[2..]);
        let (path, rest) = text.split_once(':').unwrap_or((text, ""));
        if !path.contains('/') && crate::semantics::lang::of_path(path).is_none() {
            return Ok(Vec::new());
        }
        let is_meant =
            |file: &str| ends_with_part(file, path, '/') || path.starts_with('/') && ends_with_part(path, file, '/');
        let mut files = self.rows::<FileRow>(Keys::Where(&is_meant))?;
        let longest = files.iter().map(|file| file.path.len()).max();
        files.retain(|file| !path.starts_with('/') || Some(file.path.len()) == longest);
        let mut found = Vec::new();
        for top in files.iter().map(|file| format!("{}:", file.path)) {
            match rest.split(':').next().and_then(|line| line.parse::<u32>().ok()) {
                Some(line) => {
                    let symbols = self.rows::<SymbolRow>(Keys::Prefix(&top))?.into_iter();
                    let holding = symbols.filter(|symbol| (symbol.start_line..=symbol.end_line).contains(&line));
                    found.extend(holding.min_by_key(|s| (s.name.is_empty(), s.end_line - s.start_line)));
                }
                None => found.extend(self.candidates(&Wanted { text: &(top + rest), ..*wanted })?),
            }
        }
        Ok(found)
    }

    /// `flask.Flask.run`, `ignore::WalkBuilder` and Go's `gin.(*Context).Next`.
    fn with_package(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let (file, name) = wanted.file_and_name();
        let name = dotted(&name.replace("(*", "").replace(").", "."));
        for start in std::iter::once(0).chain(name.match_indices('.').map(|(at, _)| at + 1)) {
            // What starts in upper case is a type, which must not be dropped.
            let (package, rest) = name.split_at(start);
            if package.split('.').any(|part| part.starts_with(char::is_uppercase)) {
                break;
            }
            let mut found = self.candidates(&Wanted { text: rest, file, kind: wanted.kind })?;
            found.retain(|symbol| symbol.qualified == rest);
            let innermost = package.trim_end_matches('.').rsplit('.').next().unwrap_or_default();
            let is_inside = |symbol: &SymbolRow| symbol.path.split(['/', '.']).any(|part| part == innermost);
            if found.iter().any(is_inside) {
                found.retain(is_inside);
            } else if package.matches('.').count() > 1 {
                // One leading word may be the project's name, which no path holds. More name another project.
                found.clear();
            } else {
                found.retain(|symbol| package.is_empty() || symbol.path.matches('/').count() <= 1);
            }
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    /// `Child.method`, where a base class declares the method.
    fn inherited(&self, wanted: &Wanted) -> Result<Vec<SymbolRow>> {
        let (file, name) = wanted.file_and_name();
        let name = dotted(name);
        let Some((class, member)) = name.rsplit_once('.') else { return Ok(Vec::new()) };
        let classes = self.candidates(&Wanted { text: class, file, kind: None })?;
        let mut ancestors: Vec<SymbolId> = classes.into_iter().map(|class| class.id).collect();
        for next in 0..MAX_ANCESTORS {
            let Some(class) = ancestors.get(next).cloned() else { break };
            let path = class.path();
            let owner = class.key();
            let found = self.namesakes(&Wanted { text: &format!("{owner}.{member}"), file: Some(path), ..*wanted })?;
            if !found.is_empty() {
                return Ok(found);
            }
            let edges = self.rows::<EdgeRow>(Keys::Exact(&class))?.into_iter();
            ancestors
                .extend(edges.filter(|e| matches!(e.kind, EdgeKind::Extends | EdgeKind::Implements)).map(|e| e.dst));
        }
        Ok(Vec::new())
    }
}
