//! The facts of all files → artifacts, links, references from code, and problems.

use std::collections::{BTreeMap, BTreeSet};

use super::{Candidate, Conventions, Field, FileFacts, Names, Owner, Use, classify, ids};
use crate::base::config::requirements::Settings;
use crate::base::ids::SymbolId;
use crate::base::kinds::{ItemType, Level, Problem};
use crate::base::paths;
use crate::features::requirements::links::{Links, relationship};
use crate::store::tables::{ItemLinkRow, ItemRefRow, ItemRow, ProblemRow, TestLinesRow};

#[derive(Default)]
pub struct Resolved {
    /// By type, then ID.
    pub artifacts: Vec<ItemRow>,
    pub links: Vec<ItemLinkRow>,
    pub refs: Vec<ItemRefRow>,
    pub problems: Vec<ProblemRow>,
    pub test_lines: Vec<TestLinesRow>,
}

/// What a path that is the home of each type contains, in type order.
const HOMES: [&str; 11] =
    ["requirement", "nfr", "rule", "case", "workflow", "contract", "test", "invariant", "adr", "plan", "task"];

/// `files` are sorted by path.
pub fn resolve(conventions: &Conventions, files: &[(&str, FileFacts)]) -> Resolved {
    let mut out = Resolved::default();
    let winners = choose(files, &mut out.problems);
    let artifacts: Vec<ItemRow> = winners.iter().map(|(path, winner)| artifact(path, winner)).collect();
    let names = Names::new(&artifacts);
    // By source and target, the first place that links them.
    let mut links = BTreeMap::<(usize, usize), (&str, u32)>::new();
    for &(path, ref facts) in files {
        let mut refs = BTreeMap::<&str, (u32, bool, BTreeSet<usize>)>::new();
        for each @ Use { mention, line, owner } in &facts.uses {
            let named = names.resolve(mention, path);
            let owning = if let Owner::Scope(scope) = owner { facts.candidates.get(*scope) } else { None };
            out.problems.extend(fault(&names, path, each, named.map(|at| winners[at].1), owning));
            match (named, owning.and_then(|candidate| names.exact(&candidate.id)), owner) {
                (Some(named), Some(owning), _) if named != owning => {
                    let (own, other) = (artifacts[owning].kind, artifacts[named].kind);
                    let is_source = own > other || own == other && !mention.is_reversed;
                    let first =
                        links.entry(if is_source { (owning, named) } else { (named, owning) }).or_insert((path, *line));
                    *first = (path, *line).min(*first);
                }
                (Some(named), _, Owner::Symbol { key, is_test }) => {
                    let (_, is_of_test, named_so_far) = refs.entry(key).or_insert((*line, *is_test, BTreeSet::new()));
                    *is_of_test |= mention.is_of_test;
                    named_so_far.insert(named);
                }
                _ => {}
            }
        }
        out.refs.extend(refs.into_iter().map(|(key, (line, is_test, named))| ItemRefRow {
            symbol: SymbolId::new(path, key),
            path: path.into(),
            line,
            is_test,
            artifacts: named.into_iter().map(|at| artifacts[at].id.clone()).collect(),
        }));
        let unreadable =
            facts.unreadable.iter().map(|(line, cause)| problem(Problem::Unreadable, "", (path, *line), cause.clone()));
        out.problems.extend(unreadable);
        let lines = |&(start_line, end_line)| TestLinesRow { path: path.into(), start_line, end_line };
        out.test_lines.extend(facts.test_lines.iter().map(lines));
    }
    for (task, artifact) in artifacts.iter().enumerate() {
        let spellings =
            ids::phase_of_task(&artifact.id).map(|phase| [format!("FASE-{phase}"), format!("FASE-{phase:02}")]);
        if let Some(phase) = spellings.iter().flatten().find_map(|id| names.exact(id)) {
            links.entry((task, phase)).or_insert((winners[task].0, artifact.line));
        }
    }
    let graph = Links::new(artifacts.iter().map(|each| each.kind).collect(), links.keys().copied());
    out.links.extend(links.into_iter().map(|((source, target), (path, line))| ItemLinkRow {
        source: artifacts[source].id.clone(),
        target: artifacts[target].id.clone(),
        relationship: relationship(artifacts[source].kind, artifacts[target].kind).into(),
        path: path.into(),
        line,
    }));
    out.artifacts = artifacts;
    let candidates: Vec<&Candidate> = winners.iter().map(|(_, winner)| *winner).collect();
    for (at, row) in out.artifacts.iter_mut().enumerate() {
        complete(row, at, &candidates, &graph, &conventions.settings, &mut out.problems);
    }
    out.problems.sort_by(|a, b| (&a.path, a.line, a.kind, &a.id).cmp(&(&b.path, b.line, b.kind, &b.id)));
    out.problems.dedup();
    out
}

/// The best candidate of each ID, by type and ID.
fn choose<'f>(files: &'f [(&str, FileFacts)], problems: &mut Vec<ProblemRow>) -> Vec<(&'f str, &'f Candidate)> {
    let mut all = Vec::new();
    for &(path, ref facts) in files {
        let lower = path.to_lowercase();
        let only_lists = ["traceab", "matrix", "index"].iter().any(|word| paths::file_name(&lower).contains(word));
        let rank =
            |candidate: &Candidate| (only_lists, candidate.form, !lower.contains(HOMES[candidate.kind as usize]));
        all.extend(facts.candidates.iter().filter(|each| each.form.is_some()).map(|each| (each, rank(each), path)));
    }
    all.sort_by_key(|&(candidate, rank, path)| (&candidate.id, rank, path, candidate.line));
    let mut winners = Vec::new();
    for rivals in all.chunk_by(|a, b| a.0.id == b.0.id) {
        let (winner, best, home) = rivals[0];
        problems.extend(rivals[1..].iter().filter(|(_, rank, _)| *rank == best).map(|&(twin, _, path)| {
            problem(
                Problem::Duplicate,
                &twin.id,
                (path, twin.line),
                format!("is already defined at {home}:{}", winner.line),
            )
        }));
        winners.push((home, winner));
    }
    winners.sort_by_key(|(_, winner)| winner.kind);
    winners
}

fn artifact(path: &str, winner: &Candidate) -> ItemRow {
    ItemRow {
        id: winner.id.clone(),
        kind: winner.kind,
        title: winner.title.clone(),
        path: path.into(),
        line: winner.line,
        priority: winner.field(Field::Priority).map(str::to_owned),
        domain: None,
        layer: None,
        waived: Vec::new(),
        text_hash: winner.text_hash,
    }
}

/// Adds what depends on the links.
fn complete(
    row: &mut ItemRow,
    at: usize,
    all: &[&Candidate],
    links: &Links,
    settings: &Settings,
    problems: &mut Vec<ProblemRow>,
) {
    let own = |field| all[at].field(field).map(str::to_owned);
    let supporters = || links.supporters(at).into_iter().map(|supporter| all[supporter]);
    if row.kind == ItemType::Req {
        let phases = supporters().filter_map(|supporter| ids::phase_of_task(&supporter.id));
        row.domain = own(Field::Domain).or_else(|| Some(classify::domain(settings, &row.id)));
        row.layer = own(Field::Layer).or_else(|| Some(classify::layer(settings, phases)));
    }
    let mut waived: BTreeSet<Level> = settings.waive.iter().copied().collect();
    // An item with a revision says itself what must cover it.
    if all[at].revision.is_some() {
        let needs = |each: &Candidate| {
            each.field(Field::Needs).unwrap_or("").split([',', ' ']).map(str::to_owned).collect::<Vec<_>>()
        };
        let needed: Vec<String> = std::iter::once(all[at]).chain(supporters()).flat_map(needs).collect();
        let levels = [(Level::Uc, "dsn"), (Level::Code, "impl"), (Level::Test, "utest itest")].into_iter();
        waived.extend(
            levels
                .filter(|(_, kinds)| !kinds.split(' ').any(|kind| needed.iter().any(|need| need == kind)))
                .map(|(level, _)| level),
        );
        if needs(all[at]).iter().any(|need| need == "req")
            && !links.sources[at].iter().any(|&by| all[by].id.starts_with("req~"))
        {
            problems.push(problem(
                Problem::Unmet,
                &row.id,
                (&row.path, row.line),
                "needs a `req` that covers it".into(),
            ));
        }
    }
    row.waived = waived.into_iter().collect();
}

fn fault(
    names: &Names,
    path: &str,
    used: &Use,
    named: Option<&Candidate>,
    owner: Option<&Candidate>,
) -> Option<ProblemRow> {
    let (mention, place) = (&used.mention, (path, used.line));
    let found = match (named, names.namesakes(&mention.id)) {
        (Some(named), _) => {
            let (cited, current) = mention.revision.as_ref().zip(named.revision.as_ref()).filter(|(a, b)| a != b)?;
            problem(Problem::Outdated, &named.id, place, format!("is cited at revision {cited}, but is at {current}"))
        }
        _ if mention.is_tentative => return None,
        (None, [first, _, ..]) => {
            let advice = format!("is defined in several places; write it as in {}", names.artifacts[*first].id);
            problem(Problem::Dangling, &mention.id, place, advice)
        }
        _ => problem(Problem::Dangling, &mention.id, place, "is not defined".into()),
    };
    Some(ProblemRow { owner: owner.map(|owner| owner.id.clone()), ..found })
}

fn problem(kind: Problem, id: &str, (path, line): (&str, u32), detail: String) -> ProblemRow {
    ProblemRow { path: path.into(), line, kind, id: id.into(), owner: None, detail }
}
