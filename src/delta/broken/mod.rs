//! Finds the uses at head that a change has broken, and those that it may have broken.
//!
//! An index has no rows for what does not resolve or does not fit. So both sides are linked again, and the files that
//! may hold such a use are checked. That happens only if a name went or an interface changed.
//!
//! Invariant: a use is reported only if one of the changes explains it, so what the linker never understood is not
//! called broken.

mod access;
mod calls;
mod candidates;
mod demands;
mod doubts;
mod duties;
mod missing;
mod suspects;
mod syntax;
mod templates;
mod trees;
mod unlisted;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::changes::Change;
use super::{Comparison, files};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::Reason;
use crate::base::rules::UseRule;
use crate::semantics::facts::special;
use crate::semantics::link::{Earlier, FileId, Missing, Outcome, Place, Questions, Use, diagnose};
use crate::store::manifest::GENERATOR;
use calls::Callees;
use doubts::Doubts;
use suspects::Suspects;
use syntax::Damage;
use trees::Programs;

/// Both lists are sorted by file and line.
#[derive(Default)]
pub struct Breaks {
    pub certain: Vec<BrokenReference>,
    pub possible: Vec<BrokenReference>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct BrokenReference {
    pub file: FilePath,
    pub line: u32,
    /// The id of the symbol that holds the use.
    pub symbol: SymbolId,
    /// The id that it means: at base if that is gone, or else at head. For a syntax error it is the file's top level.
    pub target: SymbolId,
    pub rule: UseRule,
    pub reason: String,
}

/// Why one use is broken, with the meanings that the fields have in [`BrokenReference`].
struct Fault {
    target: SymbolId,
    rule: UseRule,
    reason: String,
    /// Why it may be fine after all, as the end of a sentence.
    doubt: Option<String>,
}

pub fn find_all(comparison: &Comparison, caveats: &mut Vec<String>) -> Result<Breaks> {
    let mut breaks = in_code(comparison, caveats)?;
    for request in &comparison.services.unanswered {
        let (target, reason, doubt) = (request.route.clone(), request.reason.clone(), request.doubt.clone());
        breaks.add(request.line, request.from.clone(), Fault { target, rule: UseRule::MissingRoute, reason, doubt });
    }
    templates::add_lost(comparison, &mut breaks)?;
    breaks.settle();
    Ok(breaks)
}

fn in_code(comparison: &Comparison, caveats: &mut Vec<String>) -> Result<Breaks> {
    let head = comparison.head;
    let mut breaks = syntax::new_errors(comparison)?;
    let suspects = Suspects::of(comparison)?;
    if suspects.is_empty() {
        return Ok(breaks);
    }
    if head.manifest.generator != GENERATOR {
        caveats.push(
            "broken references were not looked for, since the indexes are from another version of sdl and their sources \
             are not at hand; build both again with this version"
                .into(),
        );
        return Ok(breaks);
    }
    if !head.manifest.has_sources {
        caveats.push(
            "built with --no-source, so only names and arguments were checked, and those across packages may be missed"
                .into(),
        );
    }
    let _phase = tracing::info_span!("broken", suspects = suspects.changes.len()).entered();

    let callees = Callees::of(comparison, &suspects)?;
    let mut checked = suspects.files_to_check(comparison)?;
    checked.extend(callees.files_with_candidates.iter().cloned());
    let by_file = trees::with_programs(comparison, &trees::with_used_files(comparison, &checked)?, |programs| {
        let search = Search::new(comparison, &suspects, &callees, programs)?;
        let files: Vec<FileId> = checked.iter().filter_map(|path| programs.head.file_at(path)).collect();
        files.into_par_iter().map(|file| search.breaks_in(file)).collect::<Result<Vec<_>>>()
    })?;
    let damage = Damage::of(&breaks);
    for found in by_file {
        for reference in found.certain {
            if damage.may_explain(&reference.target, &suspects) {
                let doubt = format!("{} does not parse", reference.target.path());
                breaks.add_possible(reference, &doubt);
            } else {
                breaks.certain.push(reference);
            }
        }
        breaks.possible.extend(found.possible);
    }
    breaks.possible.extend(candidates::of_lost_names(comparison, &suspects, caveats)?);
    Ok(breaks)
}

impl Breaks {
    fn add(&mut self, line: u32, user: SymbolId, Fault { target, rule, reason, doubt }: Fault) {
        let reference = BrokenReference { file: user.path().into(), line, symbol: user, target, rule, reason };
        match doubt {
            Some(doubt) => self.add_possible(reference, &doubt),
            None => self.certain.push(reference),
        }
    }

    /// Adds those of `others` that are on no line which is broken already.
    pub fn add_on_other_lines(&mut self, mut others: Self) {
        let lines: FxHashSet<(&FilePath, u32)> = self.certain.iter().map(|found| (&found.file, found.line)).collect();
        others.certain.retain(|found| !lines.contains(&(&found.file, found.line)));
        self.certain.extend(others.certain);
        self.possible.extend(others.possible);
        self.settle();
    }

    pub fn add_possible(&mut self, mut reference: BrokenReference, doubt: &str) {
        reference.reason = format!("{}, but {doubt}", reference.reason);
        self.possible.push(reference);
    }

    /// Adds the unmet demands of one file. One about fields or arguments only repeats a broken use on its line.
    fn add_unmet(&mut self, mut unmet: Self) {
        let is_about_names = |found: &BrokenReference| {
            matches!(found.rule, UseRule::MissingName | UseRule::MissingField | UseRule::WrongArguments)
        };
        let lines: FxHashSet<u32> =
            self.certain.iter().filter(|found| is_about_names(found)).map(|found| found.line).collect();
        unmet.certain.retain(|found| !(is_about_names(found) && lines.contains(&found.line)));
        self.certain.extend(unmet.certain);
        self.possible.extend(unmet.possible);
    }

    fn has_line(&self, line: u32) -> bool {
        self.certain.iter().chain(&self.possible).any(|reference| reference.line == line)
    }

    /// Sorts the lists, and leaves a use only in the first list that has it.
    fn settle(&mut self) {
        for list in [&mut self.certain, &mut self.possible] {
            list.sort();
            list.dedup_by(|left, right| {
                (&left.file, left.line, &left.target) == (&right.file, right.line, &right.target)
            });
        }
        let certain: FxHashSet<(&FilePath, u32)> = self.certain.iter().map(|found| (&found.file, found.line)).collect();
        self.possible.retain(|found| !certain.contains(&(&found.file, found.line)));
    }
}

/// All that the checks of single files share.
struct Search<'a> {
    comparison: &'a Comparison<'a>,
    suspects: &'a Suspects<'a>,
    callees: &'a Callees<'a>,
    programs: &'a Programs<'a>,
    questions: Questions<'a>,
    doubts: Doubts<'a>,
    /// The changes to symbols that the base has, by their ids there.
    by_old_id: FxHashMap<&'a SymbolId, &'a Change>,
}

impl<'a> Search<'a> {
    fn new(
        comparison: &'a Comparison<'a>,
        suspects: &'a Suspects<'a>,
        callees: &'a Callees<'a>,
        programs: &'a Programs<'a>,
    ) -> Result<Self> {
        let questions =
            Questions { called: callees.names(), narrowed: access::narrowed(comparison, suspects, programs.head)? };
        let existing = comparison.diff.changes.iter().filter(|change| change.before.is_some());
        let by_old_id = existing.map(|change| (change.old_id(), change)).collect();
        Ok(Self { comparison, suspects, callees, programs, questions, doubts: Doubts::new(comparison), by_old_id })
    }

    /// What the file at `path` was at base.
    fn file_at_base(&self, path: &str) -> Option<FileId> {
        self.programs.base.file_at(self.comparison.diff.id_at_base(&SymbolId::new(path, "")).path())
    }

    /// Whether the symbol with this id at head had the same code at base.
    fn is_unedited(&self, symbol: &SymbolId) -> bool {
        !self.comparison.diff.is_edited(symbol)
    }

    /// A file with syntax errors shows that a name is gone from it, but not what is declared in its place.
    fn doubt_if_misread(&self, fault: &mut Fault) {
        let path = self.comparison.diff.id_at_head(&fault.target).path();
        let rests_on_its_declarations = fault.rule == UseRule::WrongArguments || path != fault.target.path();
        let is_partial =
            files::find(&self.comparison.files, path).is_some_and(|file| file.reason == Some(Reason::SyntaxErrors));
        if fault.doubt.is_none() && rests_on_its_declarations && is_partial {
            fault.doubt = Some(format!("{path} did not parse in full"));
        }
    }

    fn breaks_in(&self, file: FileId) -> Result<Breaks> {
        let program = self.programs.head;
        let mut uses = diagnose(program, file, &self.questions);
        uses.sort_by_key(is_on_the_way);
        let mut earlier = Earlier::new(self.programs.base, self.file_at_base(program.path(file)));

        let mut breaks = Breaks::default();
        for used in uses {
            let fault = match &used.outcome {
                Outcome::Missing(missing) => self.explain_missing(&used, missing, &mut earlier)?,
                Outcome::Inaccessible(symbol) => self.explain_inaccessible(symbol),
                Outcome::PrivateStep { module, name } => self.explain_private_step(module, name),
                Outcome::Call(call) => self.check_call(&used, call)?,
            };
            // In `Cart.empty()`, a missing `Cart` says it all.
            if let Some(mut fault) = fault
                && !(is_on_the_way(&used) && breaks.has_line(used.line))
            {
                self.doubt_if_misread(&mut fault);
                if is_member_missing(&used) && program.facts(file).is_marked(special::LENIENT) {
                    fault.doubt = Some("the template may show nothing in its place, without an error".into());
                }
                breaks.add(used.line, used.within, fault);
            }
        }
        breaks.add_unmet(self.unmet_demands(file));
        for list in [&mut breaks.certain, &mut breaks.possible] {
            list.retain(|reference| !program.facts(file).checks.is_excused(reference.line));
        }
        Ok(breaks)
    }
}

fn is_member_missing(used: &Use) -> bool {
    matches!(&used.outcome, Outcome::Missing(Missing { place: Place::Types(_), .. }))
}

fn is_on_the_way(used: &Use) -> bool {
    matches!(&used.outcome, Outcome::Missing(missing) if missing.is_on_the_way)
}
