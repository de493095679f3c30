//! Lists the lines that use a lost name and may have meant its symbol.
//!
//! An index keeps the doubtful uses of a name only while some symbol has it. So they are taken from the base, and
//! count if their lines are still there at head.
//!
//! Invariant: nothing here is certain, so all of it goes to the possible breaks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::BrokenReference;
use super::suspects::Suspects;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{Doubt, EdgeKind};
use crate::base::paths;
use crate::base::rules::UseRule;
use crate::base::text::count;
use crate::delta::changes::{Change, ChangeKind, Version};
use crate::delta::{Comparison, files};
use crate::query::lookup::innermost_at;
use crate::query::references::ByName;
use crate::semantics::lang;
use crate::semantics::link::Audience;
use crate::store::Keys;
use crate::store::tables::{EdgeRow, NameRow, ReverseEdgeRow, SourceRow, SymbolRow};

/// No more lines are listed for one symbol.
const MAX_LINES: usize = 20;

pub fn of_lost_names(
    comparison: &Comparison,
    suspects: &Suspects,
    caveats: &mut Vec<String>,
) -> Result<Vec<BrokenReference>> {
    let mut finder = Finder { comparison, files: FxHashMap::default() };
    let mut possible = Vec::new();
    let mut cut_lists = 0;
    for change in &suspects.changes {
        let (Some(old), ChangeKind::Removed | ChangeKind::Renamed) = (&change.before, change.change) else { continue };
        let mut found = finder.of_symbol(change, old)?;
        cut_lists += usize::from(found.len() > MAX_LINES);
        found.truncate(MAX_LINES);
        possible.extend(found);
    }
    if cut_lists > 0 {
        caveats
            .push(format!("only the first {MAX_LINES} possible breaks are listed for {}", count(cut_lists, "symbol")));
    }
    Ok(possible)
}

struct Finder<'a> {
    comparison: &'a Comparison<'a>,
    files: FxHashMap<FilePath, FileAtHead>,
}

/// What became of a file that held a candidate.
struct FileAtHead {
    top_level: SymbolId,
    symbols: Vec<SymbolRow>,
    /// For a file that changed, the line at head of each line at base whose text is still there.
    new_lines: Option<FxHashMap<u32, u32>>,
}

impl Finder<'_> {
    fn of_symbol(&mut self, change: &Change, old: &Version) -> Result<Vec<BrokenReference>> {
        let base = self.comparison.base;
        let by_name = ByName::of(base, &old.symbol)?;
        if by_name.count() == 0 || self.is_local(old)? || self.overrode_another(old)? {
            return Ok(Vec::new());
        }
        let namesakes = self.namesakes(old)?;
        let is_successor = |id: &SymbolId| id.path() == old.symbol.path || id.qualified() == old.symbol.qualified;
        if namesakes.iter().any(is_successor) {
            return Ok(Vec::new());
        }
        // A name that other symbols have too, or that a whole type took along, is no sign unless the file knew the place.
        let is_telling = namesakes.is_empty() && !self.has_lost_its_type(old)?;
        let acquaintances = if is_telling { None } else { Some(self.users_of_file(&old.symbol.path)?) };
        let is_private = matches!(
            (old.api.usage.audience)(old.card.visibility, &old.card.signature),
            Audience::Type | Audience::File
        );

        let is_static = old.card.signature.split(' ').take(3).any(|word| word == "static");
        let fate = if change.change == ChangeKind::Renamed { "renamed" } else { "removed" };
        let mut found = Vec::new();
        for doubted in by_name.lines(base)? {
            let is_own_file = doubted.file == old.symbol.path;
            let is_stranger = acquaintances.as_ref().is_some_and(|files| !files.contains(&doubted.file));
            let is_shut_out = (is_private && doubted.why != Doubt::Template)
                || (paths::is_test(&old.symbol.path) && !paths::is_test(&doubted.file));
            let has_other_meanings = doubted.why == Doubt::Ambiguous && !namesakes.is_empty();
            let cannot_follow_a_value = doubted.why == Doubt::UnknownReceiver && is_static;
            if has_other_meanings
                || cannot_follow_a_value
                || (!is_own_file && (is_stranger || is_shut_out))
                || found.len() > MAX_LINES
            {
                continue;
            }
            let file = self.file_at_head(&doubted.file)?;
            for line in doubted.lines.iter().filter_map(|&line| file.line_at_head(line)) {
                found.push(BrokenReference {
                    file: file.top_level.path().into(),
                    line,
                    symbol: innermost_at(&file.symbols, line).map_or(&file.top_level, |holder| &holder.id).clone(),
                    target: old.symbol.id.clone(),
                    rule: UseRule::MissingName,
                    reason: format!(
                        "{} was {fate}, and this may be a use of it ({})",
                        old.symbol.qualified, doubted.why
                    ),
                });
            }
        }
        Ok(found)
    }

    /// Whether a declaration that it overrode is still there to answer in its place.
    fn overrode_another(&self, old: &Version) -> Result<bool> {
        let Comparison { base, head, .. } = self.comparison;
        for edge in base.rows::<EdgeRow>(Keys::Exact(&old.symbol.id))? {
            if edge.kind == EdgeKind::Overrides && head.row::<SymbolRow>(&edge.dst)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether it was declared inside a function.
    fn is_local(&self, old: &Version) -> Result<bool> {
        if old.symbol.owner_name().is_empty() || old.card.exported {
            return Ok(false);
        }
        Ok(self.comparison.base.owner_of(&old.symbol)?.is_some_and(|owner| owner.kind.is_callable()))
    }

    fn has_lost_its_type(&self, old: &Version) -> Result<bool> {
        let Comparison { base, head, diff, .. } = self.comparison;
        let Some(owner) = base.owner_of(&old.symbol)? else { return Ok(false) };
        Ok(head.row::<SymbolRow>(diff.id_at_head(&owner.id))?.is_none())
    }

    /// The symbols at head that a use of its name can mean.
    fn namesakes(&self, old: &Version) -> Result<Vec<SymbolId>> {
        let rows = self.comparison.head.rows::<NameRow>(Keys::Exact(&old.symbol.name.to_lowercase()))?;
        let ids = rows.into_iter().map(|row| row.id);
        Ok(ids.filter(|id| id.name() == old.symbol.name && lang::may_use(id.path(), &old.symbol.path)).collect())
    }

    /// The files that used any symbol of a file at base.
    fn users_of_file(&self, path: &str) -> Result<FxHashSet<FilePath>> {
        let edges = self.comparison.base.rows::<ReverseEdgeRow>(Keys::Prefix(&SymbolId::new(path, "")))?;
        Ok(edges.iter().map(|edge| edge.src.path().into()).collect())
    }

    fn file_at_head(&mut self, path: &FilePath) -> Result<&FileAtHead> {
        if !self.files.contains_key(path) {
            self.files.insert(path.clone(), FileAtHead::read(self.comparison, path)?);
        }
        Ok(&self.files[path])
    }
}

impl FileAtHead {
    fn read(comparison: &Comparison, old_path: &FilePath) -> Result<Self> {
        let Comparison { base, head, diff, .. } = comparison;
        let top_level = diff.id_at_head(&old_path.top_level()).clone();
        let mut symbols = head.rows::<SymbolRow>(Keys::Prefix(&top_level))?;
        symbols.retain(|symbol| !symbol.kind.is_field_or_variant());
        let mut new_lines = None;
        if files::find(&comparison.files, old_path).is_some() {
            let old = base.row::<SourceRow>(old_path)?.map(|row| row.text).unwrap_or_default();
            let new = head.row::<SourceRow>(top_level.path())?.map(|row| row.text).unwrap_or_default();
            new_lines = Some(surviving_lines(&old, &new));
        }
        Ok(Self { top_level, symbols, new_lines })
    }

    fn line_at_head(&self, line: u32) -> Option<u32> {
        match &self.new_lines {
            Some(new_lines) => new_lines.get(&line).copied(),
            None => Some(line),
        }
    }
}

/// Pairs the lines of equal text, in their order.
fn surviving_lines(old: &str, new: &str) -> FxHashMap<u32, u32> {
    let mut by_text = FxHashMap::<&str, Vec<u32>>::default();
    for (number, line) in (1..).zip(new.lines()) {
        by_text.entry(line.trim()).or_default().push(number);
    }
    by_text.values_mut().for_each(|numbers| numbers.reverse());
    (1..).zip(old.lines()).filter_map(|(number, line)| Some((number, by_text.get_mut(line.trim())?.pop()?))).collect()
}
