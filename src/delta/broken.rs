//! Uses at head that a change has broken.
//!
//! An index has no rows for what does not resolve, so the files that may hold such a use are linked
//! again from their stored facts. That happens only if a name went or a signature changed.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::breaking::is_required;
use super::changes::{Aspect, Change, ChangeKind, Diff, Version};
use super::files::{self, FileChange};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Kind, Param, ParamKind, Visibility};
use crate::base::paths;
use crate::semantics::facts::Facts;
use crate::semantics::lang;
use crate::semantics::link::{Call, FileId, Missing, Outcome, Place, Program, Rules, Types, Unit, diagnose};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::manifest::GENERATOR;
use crate::store::tables::{CardRow, FactsRow, FileRow, ReverseEdgeRow, SourceRow};

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct BrokenReference {
    pub file: FilePath,
    pub line: u32,
    /// The id of the symbol that holds the use.
    pub symbol: SymbolId,
    /// The id that it means: at base if that is gone, or else at head.
    pub target: SymbolId,
    pub reason: String,
}

struct Search<'a> {
    head: &'a Index,
    files: &'a [FileChange],
    /// By the name at base.
    suspects: FxHashMap<&'a str, Vec<(&'a Change, &'a Version)>>,
    /// Each id at base, with each file that used it there.
    users: FxHashSet<(&'a str, &'a str)>,
}

pub fn find_all(
    base: &Index,
    head: &Index,
    diff: &Diff,
    files: &[FileChange],
    caveats: &mut Vec<String>,
) -> Result<Vec<BrokenReference>> {
    let is_suspect = |change: &&Change| {
        change.change != ChangeKind::Modified || change.has(Aspect::Signature) && change.kind.is_callable()
    };
    let suspects: Vec<(&Change, &Version)> =
        diff.changes.iter().filter(is_suspect).filter_map(|c| Some((c, c.before.as_ref()?))).collect();
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    if head.manifest.generator != GENERATOR {
        caveats.push("broken references were not looked for: build the head again with this version of sdl".into());
        return Ok(Vec::new());
    }
    let mut ids: Vec<&str> = suspects.iter().map(|(_, old)| old.symbol.id.as_str()).collect();
    ids.sort_unstable();
    let mut edges = base.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))?;
    edges.retain(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
    let users =
        edges.iter().map(|edge| (edge.dst.as_str(), diff.new_ids.get(&edge.src).unwrap_or(&edge.src).path())).collect();
    let mut search = Search { head, files, suspects: FxHashMap::default(), users };
    let mut families: Vec<&Rules> = Vec::new();
    for (change, old) in suspects {
        search.suspects.entry(&old.symbol.name).or_default().push((change, old));
        families.extend(
            lang::named(&old.language)
                .map(|l| l.rules)
                .filter(|new| !families.iter().any(|old| std::ptr::eq(*old, *new))),
        );
    }

    let rows = head.rows::<FileRow>(Keys::All)?;
    let rules_of = |file: &FileRow| {
        lang::named(file.language.as_ref()?).map(|l| l.rules).filter(|r| families.iter().any(|f| std::ptr::eq(*f, *r)))
    };
    let paths_where = |test: &dyn Fn(&FileRow) -> bool| {
        rows.iter().filter(|file| test(file)).map(|file| file.path.as_str()).collect::<Vec<_>>()
    };
    let project_paths =
        paths_where(&|file| families.iter().any(|rules| (rules.is_project_file)(paths::file_name(&file.path))));
    if !head.manifest.has_sources && !project_paths.is_empty() {
        caveats.push("built with --no-source, so broken references across packages may be missed".into());
    }
    let project_files: Vec<(String, String)> = head
        .rows::<SourceRow>(Keys::AnyOf(&project_paths))?
        .into_iter()
        .map(|row| (row.path.into(), row.text))
        .collect();
    let stored = head.rows::<FactsRow>(Keys::AnyOf(&paths_where(&|file| rules_of(file).is_some())))?;
    let decoded: Vec<(FilePath, Facts)> =
        stored.into_par_iter().filter_map(|row| Some((row.path, Facts::unpack(&row.facts.0)?))).collect();
    let units: Vec<Unit> = decoded
        .iter()
        .filter_map(|(path, facts)| Some(Unit { path, facts, rules: rules_of(find(&rows, path)?)? }))
        .collect();
    search.run(&units, &Program::new(&units, &project_files))
}

impl Search<'_> {
    fn run(&self, units: &[Unit], program: &Program) -> Result<Vec<BrokenReference>> {
        let names: FxHashSet<&str> = self.suspects.keys().copied().collect();
        // A use at head was there at base too, or is in a file that changed.
        let users: FxHashSet<&str> = self.users.iter().map(|(_, path)| *path).collect();
        let in_file = |(at, unit): (usize, &Unit)| -> Result<Vec<BrokenReference>> {
            let mut broken = Vec::new();
            let is_candidate = users.contains(unit.path) || files::find(self.files, unit.path).is_some();
            for used in is_candidate.then(|| diagnose(program, FileId(at as u32), &names)).into_iter().flatten() {
                let found = match &used.outcome {
                    Outcome::Missing(missing) => self.gone(unit.path, missing),
                    Outcome::Call(call) => self.misfit(call)?,
                };
                broken.extend(found.map(|(target, reason)| BrokenReference {
                    file: unit.path.into(),
                    line: used.line,
                    symbol: SymbolId::parse(&used.within),
                    target,
                    reason,
                }));
            }
            Ok(broken)
        };
        let mut broken: Vec<BrokenReference> =
            units.par_iter().enumerate().map(in_file).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        broken.sort();
        broken.dedup();
        Ok(broken)
    }

    /// The symbol that was where the name is now missing, and what became of it.
    fn gone(&self, path: &str, missing: &Missing) -> Option<(SymbolId, String)> {
        let was_there = |(change, old): &&(&Change, &Version)| {
            let symbol = &old.symbol;
            let owner = symbol
                .qualified
                .strip_suffix(&symbol.name)
                .and_then(|owner| owner.trim_end_matches('.').rsplit('.').next())
                .unwrap_or("");
            let was_used = self.users.contains(&(symbol.id.as_str(), path));
            let is_near = was_used || symbol.path == path;
            // An outside base may have a method that this one overrode, but not one that is private or could be renamed.
            let is_lost = symbol.name.starts_with('_') && !symbol.name.ends_with("__")
                || old.card.visibility == Visibility::Private
                || change.change == ChangeKind::Renamed;
            let is_owner = |types: &Types| types.names.iter().any(|name| name == owner) && (!types.is_open || is_lost);
            change.change != ChangeKind::Modified
                && match &missing.place {
                    // The method of a trait can come from a default or a derive.
                    Place::Types(types) => {
                        is_owner(types) && (!symbol.id.implements_trait() || change.change == ChangeKind::Renamed)
                    }
                    Place::Scope(types) => is_owner(types) || is_near && !types.is_open && symbol.kind != Kind::Method,
                    Place::Module(module) => owner.is_empty() && (*module == symbol.path || was_used),
                    Place::Package => owner.is_empty() && was_used,
                    Place::Absent(specifier) => {
                        let is_deleted = files::find(self.files, &symbol.path)
                            .is_some_and(|file| file.change == ChangeKind::Removed);
                        is_deleted
                            && was_used
                            && (specifier.starts_with('.') || files::find(self.files, path).is_none())
                    }
                }
        };
        let (change, old) = self.suspects.get(missing.name.as_str())?.iter().find(was_there)?;
        let reason = match change.after.as_ref().map(|new| &new.symbol) {
            Some(new) if change.change == ChangeKind::Renamed => {
                format!("{} was renamed to {}", old.symbol.qualified, new.qualified)
            }
            Some(new) => format!("{} was moved to {}", old.symbol.qualified, new.id),
            None => format!("{} was removed", old.symbol.qualified),
        };
        Some((old.symbol.id.clone(), reason))
    }

    /// Only a call that the old signature took counts, which rules out any that is misread.
    fn misfit(&self, call: &Call) -> Result<Option<(SymbolId, String)>> {
        let mut targets: Vec<&str> = call.targets.iter().map(String::as_str).collect();
        targets.sort_unstable();
        let is_target = |(change, old): &&(&Change, &Version)| {
            let overloads = format!("{}:{}(", old.symbol.path, old.symbol.qualified);
            targets.iter().any(|id| *id == change.symbol || change.after.is_none() && id.starts_with(&overloads))
        };
        let first = SymbolId::parse(targets[0]);
        let name = first.name();
        let Some((change, old)) = self.suspects.get(name).and_then(|all| {
            all.iter().filter(is_target).find(|(_, old)| complaint(&old.card.params, call, &old.language).is_none())
        }) else {
            return Ok(None);
        };
        let mut complaints = Vec::new();
        for card in self.head.rows::<CardRow>(Keys::AnyOf(&targets))? {
            // A decorator, an overload signature or an overridden method's defaults can change what it takes.
            let is_opaque = !card.overloads.is_empty()
                || card.decorators != old.card.decorators && old.language == "python"
                || old.language == "kotlin" && card.signature.contains("override ");
            match complaint(&card.params, call, &old.language).filter(|_| !is_opaque) {
                Some(complaint) => complaints.push(complaint),
                None => return Ok(None),
            }
        }
        Ok(complaints
            .pop()
            .map(|complaint| (change.symbol.clone(), format!("the call of {} {complaint}", old.symbol.qualified))))
    }
}

/// Why the parameters do not take the call.
fn complaint(params: &[Param], call: &Call, language: &str) -> Option<String> {
    // JavaScript takes any arguments, and PHP extra ones. C++ can have defaults in a prototype, and C's `f()` says nothing.
    let (minds_extra, minds_missing) = (
        !matches!(language, "javascript" | "php") && (language != "c" || !params.is_empty()),
        !matches!(language, "javascript" | "cpp"),
    );
    let has = |kind: ParamKind| params.iter().any(|param| param.kind == kind);
    let by_position: Vec<&Param> = params
        .iter()
        .take_while(|p| p.kind != ParamKind::Variadic)
        .filter(|p| matches!(p.kind, ParamKind::Positional | ParamKind::Optional))
        .collect();
    if minds_extra && call.positional > by_position.len() && !has(ParamKind::Variadic) {
        return Some(format!(
            "passes {}, but it takes {}",
            crate::base::text::count(call.positional, "argument"),
            by_position.len()
        ));
    }
    if let Some(label) = call
        .labels
        .iter()
        .find(|label| params.iter().all(|param| param.name != **label))
        .filter(|_| !has(ParamKind::KeywordVariadic))
    {
        return Some(format!("passes {label}, which it no longer takes"));
    }
    let is_given = |param: &Param| {
        by_position.iter().take(call.positional).any(|given| std::ptr::eq(*given, param))
            || call.labels.contains(&param.name)
    };
    let lacking = params
        .iter()
        .find(|param| is_required(param) && !is_given(param))
        .filter(|_| minds_missing && !call.open_ended)?;
    Some(format!("lacks the required {}", if lacking.name.is_empty() { "last argument" } else { &lacking.name }))
}
