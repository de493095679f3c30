//! Checks that the patterns of a match cover every variant of an enum, or every subtype of a sealed type.
//!
//! The arms are rows of a table, whose columns are the parts of the value. The first column is split by variant, and
//! each variant's rows must cover the columns that remain. The patterns tell the type of a column themselves.
//!
//! Invariant: a column whose patterns are not all understood is taken to have no more values than they cover.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::listed;
use crate::base::kinds::Kind;
use crate::base::rules::UseRule;
use crate::semantics::facts::{Demand, ExprId, Mark, NameHash, Pattern, Space};
use crate::semantics::link::check::Checker;
use crate::semantics::link::program::GlobalSymbol;
use crate::semantics::link::value::Value;

/// The search can take exponential time, and gives up after it has looked at this many patterns.
const MAX_CELLS: usize = 200_000;
/// Sealed types are followed through no more levels than this.
const MAX_SEALED_LEVELS: usize = 8;

/// The patterns of one arm that are still to be matched, the next one last.
type Row<'p> = Vec<&'p Pattern>;

/// What one search has left to spend, and has found.
struct Search {
    cells: usize,
    /// The variants that some value which no arm takes has.
    uncovered: Vec<GlobalSymbol>,
}

/// The rows that start with one variant, each with the parts of that pattern.
struct Branch<'p> {
    head: ExprId,
    rows: Vec<(Row<'p>, &'p [(String, Pattern)])>,
}

impl<'p> Checker<'p> {
    pub(super) fn check_match(
        &mut self,
        demand: &Demand,
        subject: ExprId,
        arms: &'p [Pattern],
        is_certain: bool,
    ) -> Option<()> {
        let subject = self.evaluator.value(self.file, subject);
        let sealed = self.own_class(&subject).filter(|&class| self.is_marked(class, Mark::Sealed));
        let mut uncovered = Vec::new();
        if let Some(sealed) = sealed {
            let mut covered = FxHashSet::default();
            for arm in arms {
                self.add_covered(arm, &mut covered)?;
            }
            self.find_uncovered_subtypes(sealed, &covered, MAX_SEALED_LEVELS, &mut uncovered);
        } else {
            let mut search = Search { cells: MAX_CELLS, uncovered: Vec::new() };
            self.search_rows(arms.iter().map(|arm| vec![arm]).collect(), &mut search)?;
            uncovered = search.uncovered;
        }
        uncovered.retain(|variant| !self.program.is_library(variant.file));
        uncovered.sort_unstable();
        uncovered.dedup();

        let names: Vec<String> = uncovered.iter().map(|&variant| self.qualified(variant)).collect();
        let subject = self.shown_name(sealed.unwrap_or(self.program.parent(*uncovered.first()?)));
        let reason = format!("the match does not cover {}", listed(names.iter().map(String::as_str)));
        let complaint = self.complain(demand, UseRule::UnhandledVariant, reason, &uncovered);
        complaint.subject = subject.to_owned();
        complaint.is_certain = is_certain;
        Some(())
    }

    /// Looks for values that no row takes, and tells whether there are any. It is `None` if the search gave up.
    fn search_rows(&mut self, rows: Vec<Row<'p>>, search: &mut Search) -> Option<bool> {
        search.cells = search.cells.checked_sub(rows.iter().map(|row| row.len() + 1).sum())?;
        if rows.is_empty() || rows.iter().any(|row| row.iter().all(|pattern| **pattern == Pattern::Any)) {
            return Some(false);
        }
        let (branches, defaults) = split_by_first_pattern(rows);
        if branches.is_empty() {
            return self.search_rows(defaults, search);
        }

        let mut has_gap = false;
        let absent = self.absent_variants(&branches);
        if !absent.is_empty() && (defaults.is_empty() || self.search_rows(defaults.clone(), search)?) {
            search.uncovered.extend(absent);
            has_gap = true;
        }
        for branch in branches {
            has_gap |= self.search_rows(branch.opened(&defaults), search)?;
        }
        Some(has_gap)
    }

    /// The variants that no branch is for, if all branches are for variants of one enum.
    fn absent_variants(&mut self, branches: &[Branch]) -> Vec<GlobalSymbol> {
        let program = self.program;
        let mut present = FxHashSet::default();
        let mut owner = None;
        for branch in branches {
            self.evaluator.renew_allowance();
            let Some(variant) = self.class_named(branch.head, Space::ANY) else { return Vec::new() };
            let parent = program.parent(variant);
            if program.kind(variant) != Kind::Variant || *owner.get_or_insert(parent) != parent {
                return Vec::new();
            }
            present.insert(variant);
        }
        let mut variants = owner.map(|owner| self.variants_of(owner)).unwrap_or_default();
        variants.retain(|variant| !present.contains(variant));
        variants
    }

    /// The variants that an enum has in every configuration.
    pub(super) fn variants_of(&mut self, owner: GlobalSymbol) -> Vec<GlobalSymbol> {
        let mut variants = self.declared_in(owner);
        variants.retain(|&variant| {
            self.program.kind(variant) == Kind::Variant && !self.is_marked(variant, Mark::Conditional)
        });
        variants
    }

    /// Adds the classes and variants that a pattern names. It is `None` if the pattern may take anything.
    fn add_covered(&mut self, pattern: &Pattern, covered: &mut FxHashSet<GlobalSymbol>) -> Option<()> {
        match pattern {
            Pattern::Any => return None,
            Pattern::Either(options) => {
                for option in options {
                    self.add_covered(option, covered)?;
                }
            }
            Pattern::Case { head, .. } => {
                self.evaluator.renew_allowance();
                covered.insert(self.class_named(*head, Space::ANY)?);
            }
        }
        Some(())
    }

    fn find_uncovered_subtypes(
        &mut self,
        class: GlobalSymbol,
        covered: &FxHashSet<GlobalSymbol>,
        levels: usize,
        uncovered: &mut Vec<GlobalSymbol>,
    ) {
        if levels == 0 || self.own_lineage(class).iter().any(|ancestor| covered.contains(ancestor)) {
            return;
        }
        let is_divided = self.program.kind(class) == Kind::Enum || self.is_marked(class, Mark::Sealed);
        if !is_divided {
            // Without details, it is not known whether the arms for its own subtypes cover it.
            if self.details(class).is_some() {
                uncovered.push(class);
            }
            return;
        }
        let count_before = uncovered.len();
        uncovered.extend(self.variants_of(class).into_iter().filter(|variant| !covered.contains(variant)));
        for &subtype in self.direct_subtypes(class).iter() {
            self.find_uncovered_subtypes(subtype, covered, levels - 1, uncovered);
        }
        // The new type may be this one, with subtypes that were there before.
        if uncovered.len() > count_before && levels < MAX_SEALED_LEVELS && self.program.kind(class) != Kind::Enum {
            uncovered.push(class);
        }
    }

    /// The named types in the package of a sealed type that extend or implement it.
    fn direct_subtypes(&mut self, sealed: GlobalSymbol) -> Rc<[GlobalSymbol]> {
        if let Some(known) = self.subtypes.get(&sealed) {
            return known.clone();
        }
        let program = self.program;
        let package = program.package_around(sealed).unwrap_or_default();
        let neighbours = program.family(sealed.file).package_files.get(&NameHash::of(package));
        let mut subtypes = Vec::new();
        for &file in neighbours.map_or(std::slice::from_ref(&sealed.file), Vec::as_slice) {
            for (symbol, declaration) in program.symbols(file) {
                if declaration.bases.is_empty() || !declaration.has_row() {
                    continue;
                }
                self.evaluator.renew_allowance();
                if self.evaluator.declared_bases(symbol).iter().map(Value::class).any(|base| base == Some(sealed)) {
                    subtypes.push(symbol);
                }
            }
        }
        self.subtypes.entry(sealed).or_insert(subtypes.into()).clone()
    }
}

/// Takes the next pattern off each row. Gives the rows for each variant, and those that take any.
fn split_by_first_pattern(mut rows: Vec<Row>) -> (Vec<Branch>, Vec<Row>) {
    let mut branches: Vec<Branch> = Vec::new();
    let mut places = FxHashMap::default();
    let mut defaults = Vec::new();
    while let Some(mut row) = rows.pop() {
        match row.pop() {
            Some(Pattern::Either(options)) => rows.extend(options.iter().map(|option| [&row[..], &[option]].concat())),
            Some(Pattern::Case { name, head, parts }) => {
                let place = *places.entry(name).or_insert(branches.len());
                if place == branches.len() {
                    branches.push(Branch { head: *head, rows: Vec::new() });
                }
                branches[place].rows.push((row, parts));
            }
            Some(Pattern::Any) | None => defaults.push(row),
        }
    }
    (branches, defaults)
}

impl<'p> Branch<'p> {
    /// The rows that apply to this variant, with a column for each of its fields that some row looks into.
    fn opened(self, defaults: &[Row<'p>]) -> Vec<Row<'p>> {
        let mut columns: FxHashMap<&str, usize> = FxHashMap::default();
        for (label, part) in self.rows.iter().flat_map(|(_, parts)| *parts) {
            if *part != Pattern::Any {
                let next = columns.len();
                columns.entry(label).or_insert(next);
            }
        }
        let without_parts = defaults.iter().map(|row| (row.clone(), &[][..]));
        let mut opened = Vec::new();
        for (mut row, parts) in self.rows.into_iter().chain(without_parts) {
            let start = row.len();
            row.resize(start + columns.len(), &Pattern::Any);
            for (label, part) in parts {
                if let Some(column) = columns.get(label.as_str()) {
                    row[start + column] = part;
                }
            }
            opened.push(row);
        }
        opened
    }
}
