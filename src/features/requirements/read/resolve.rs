//! Joins the facts of all files into the rows of items, links, references from code, and problems.
//!
//! Invariant: of two linked items, the one whose type is later in [`ItemType`] is the source, whichever of them
//! names the other. So only a link between items of one type takes its direction from the text.

use std::collections::{BTreeMap, BTreeSet};

use super::conventions::Conventions;
use super::definitions::{self, Definition};
use super::facts::{Candidate, Field, FileFacts, Mention, Owner, Use};
use super::names::Names;
use super::problems::{self, Place};
use super::{classify, ids, needs};
use crate::base::config::requirements::Settings;
use crate::base::ids::SymbolId;
use crate::base::kinds::{ItemType, Level};
use crate::features::requirements::links::{Link, Links, relationship};
use crate::store::tables::{ItemLinkRow, ItemRefRow, ItemRow, ProblemRow, TestLinesRow};

pub struct Resolved {
    /// The items, sorted by type and then by ID.
    pub artifacts: Vec<ItemRow>,
    pub links: Vec<ItemLinkRow>,
    pub refs: Vec<ItemRefRow>,
    pub problems: Vec<ProblemRow>,
    pub test_lines: Vec<TestLinesRow>,
}

/// Follows the mentions of one file after another. An item has the same position in `definitions` and in `names`.
struct Resolver<'a, 'n> {
    definitions: &'a [Definition<'a>],
    names: Names<'n>,
    /// Each link, with the first place that makes it.
    links: BTreeMap<Link, Place<'a>>,
    refs: Vec<ItemRefRow>,
    problems: Vec<ProblemRow>,
    test_lines: Vec<TestLinesRow>,
}

/// What the remarks of one symbol name.
struct SymbolMentions {
    first_line: u32,
    is_test: bool,
    items: BTreeSet<usize>,
}

/// `files` holds each path with its facts, sorted by path.
pub fn resolve(conventions: &Conventions, files: &[(&str, FileFacts)]) -> Resolved {
    let _phase = tracing::info_span!("items", files = files.len()).entered();
    let mut problems = Vec::new();
    let definitions = definitions::choose(files, &mut problems);
    let mut items: Vec<ItemRow> = definitions.iter().map(|definition| definition.to_row()).collect();

    let mut resolver = Resolver {
        definitions: &definitions,
        names: Names::new(&items),
        links: BTreeMap::new(),
        refs: Vec::new(),
        problems,
        test_lines: Vec::new(),
    };
    for (path, facts) in files {
        resolver.add_file(path, facts);
    }
    resolver.link_tasks_to_phases();
    let Resolver { links: link_places, refs, mut problems, test_lines, .. } = resolver;

    let links = Links::new(items.iter().map(|row| row.kind).collect(), link_places.keys().copied());
    for (item, row) in items.iter_mut().enumerate() {
        complete_row(row, item, &definitions, &links, &conventions.settings);
        if needs::is_unmet(item, &definitions, &links) {
            problems.push(problems::unmet(&row.id, definitions[item].place()));
        }
    }
    problems.sort_by(|a, b| (&a.path, a.line, a.kind, &a.id).cmp(&(&b.path, b.line, b.kind, &b.id)));
    problems.dedup();
    let link_rows = link_places.into_iter().map(|(link, place)| link_row(&items, link, place)).collect();
    Resolved { artifacts: items, links: link_rows, refs, problems, test_lines }
}

impl<'a> Resolver<'a, '_> {
    fn add_file(&mut self, path: &'a str, facts: &FileFacts) {
        let mut by_symbol = BTreeMap::<&str, SymbolMentions>::new();
        for Use { mention, line, owner } in &facts.uses {
            let place = Place { path, line: *line };
            let scope = match owner {
                Owner::Scope(scope) => facts.candidates.get(*scope),
                Owner::Nobody | Owner::Symbol { .. } => None,
            };
            let Some(named) = self.resolve_and_check(mention, scope, place) else { continue };
            if let Some(scope) = scope {
                self.link_from_scope(scope, named, mention, place);
            } else if let Owner::Symbol { key, is_test } = owner {
                let none_yet = SymbolMentions { first_line: *line, is_test: *is_test, items: BTreeSet::new() };
                let mentions = by_symbol.entry(key).or_insert(none_yet);
                mentions.is_test |= mention.is_of_test;
                mentions.items.insert(named);
            }
        }
        for (key, mentions) in by_symbol {
            self.refs.push(ItemRefRow {
                symbol: SymbolId::new(path, key),
                path: path.into(),
                line: mentions.first_line,
                is_test: mentions.is_test,
                artifacts: self.names.ids_of(mentions.items),
            });
        }
        for (line, cause) in &facts.unreadable {
            self.problems.push(problems::unreadable(Place { path, line: *line }, cause));
        }
        for &(start_line, end_line) in &facts.test_lines {
            self.test_lines.push(TestLinesRow { path: path.into(), start_line, end_line });
        }
    }

    /// Gives the item that a mention names, and records a problem if the mention is dangling or outdated.
    fn resolve_and_check(&mut self, mention: &Mention, scope: Option<&Candidate>, place: Place) -> Option<usize> {
        let named = self.names.resolve(mention, place.path);
        let problem = match named {
            Some(item) => problems::outdated(mention, self.definitions[item].candidate, place),
            None => problems::dangling(mention, &self.names, place),
        };
        if let Some(problem) = problem {
            self.problems.push(ProblemRow { owner: scope.map(|scope| scope.id.clone()), ..problem });
        }
        named
    }

    /// Links the item of a scope to one that is named in it. The scope counts even if it only restates a definition.
    fn link_from_scope(&mut self, scope: &Candidate, named: usize, mention: &Mention, place: Place<'a>) {
        let Some(owner) = self.names.exact(&scope.id) else { return };
        if owner == named {
            return;
        }
        let owner_kind = self.definitions[owner].candidate.kind;
        let named_kind = self.definitions[named].candidate.kind;
        let owner_depends = if owner_kind == named_kind { !mention.is_reversed } else { owner_kind > named_kind };
        let link =
            if owner_depends { Link { source: owner, target: named } } else { Link { source: named, target: owner } };
        let first_place = self.links.entry(link).or_insert(place);
        *first_place = place.min(*first_place);
    }

    /// Links `TASK-F01-003` to `FASE-1` or `FASE-01`, which its ID alone implies.
    fn link_tasks_to_phases(&mut self) {
        for (task, definition) in self.definitions.iter().enumerate() {
            let Some(number) = ids::phase_of_task(definition.id()) else { continue };
            let spellings = [format!("FASE-{number}"), format!("FASE-{number:02}")];
            if let Some(phase) = spellings.iter().find_map(|id| self.names.exact(id)) {
                self.links.entry(Link { source: task, target: phase }).or_insert(definition.place());
            }
        }
    }
}

/// Fills in the columns of an item's row that depend on its links.
fn complete_row(row: &mut ItemRow, item: usize, definitions: &[Definition], links: &Links, settings: &Settings) {
    if row.kind == ItemType::Req {
        let candidate = definitions[item].candidate;
        row.domain = Some(match candidate.field(Field::Domain) {
            Some(stated) => stated.to_owned(),
            None => classify::domain(settings, &row.id),
        });
        row.layer = Some(match candidate.field(Field::Layer) {
            Some(stated) => stated.to_owned(),
            None => {
                let supporter_ids = links.supporters(item).into_iter().map(|supporter| definitions[supporter].id());
                classify::layer(settings, supporter_ids.filter_map(ids::phase_of_task))
            }
        });
    }
    let mut waived: BTreeSet<Level> = settings.waive.iter().copied().collect();
    waived.extend(needs::unneeded_levels(item, definitions, links));
    row.waived = waived.into_iter().collect();
}

fn link_row(items: &[ItemRow], link: Link, place: Place) -> ItemLinkRow {
    let source = &items[link.source];
    let target = &items[link.target];
    ItemLinkRow {
        source: source.id.clone(),
        target: target.id.clone(),
        relationship: relationship(source.kind, target.kind).into(),
        path: place.path.into(),
        line: place.line,
    }
}
