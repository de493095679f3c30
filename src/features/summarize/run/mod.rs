//! Writes the `summaries` layer, asking a language model only for what no earlier run has paid for.

pub mod budget;
mod dispatch;
pub mod endpoint;
mod prompt;

use std::sync::Mutex;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::journal::{self, Entry, Journal};
use super::summaries::{self, Basis};
use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::base::progress::Progress;
use crate::base::text::printable;
use crate::store::index::Index;
use crate::store::index::layers;
use crate::store::manifest::SUMMARIES_LAYER;
use crate::store::{Ref, Writer};
use budget::{Budget, Tokens};
use dispatch::Dispatch;
use endpoint::Endpoint;
use prompt::Subject;

const NAMED_IN_REPORT: usize = 1000;

pub struct Request<'a> {
    /// A dry run may have none.
    pub model: Option<&'a str>,
    /// Whether a summary by another model or prompt is made again.
    pub replace: bool,
    /// A folder, file or pattern; empty for everywhere.
    pub path: &'a str,
    pub max_symbols: usize,
    pub budget: Budget,
    pub concurrency: usize,
    pub spacing: Duration,
    pub follows_latest: bool,
}

/// In a dry run, what would be.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub dry_run: bool,
    pub undocumented: usize,
    /// Of those, how many had a summary that holds.
    pub reused: usize,
    pub summarized: usize,
    pub remaining: usize,
    /// Of those remaining, how many were not tried, since the same request failed before.
    pub failed_before: usize,
    pub requests: usize,
    pub tokens: Tokens,
    /// Null without prices.
    pub cost: Option<f64>,
    pub stopped_by_budget: bool,
    /// The first of those summarized, the most used first.
    pub symbols: Vec<SymbolId>,
    pub failures: Vec<Failure>,
    /// What ended the run early. What had arrived by then is kept.
    #[serde(skip)]
    pub error: Option<Error>,
}

#[derive(Serialize)]
pub struct Failure {
    pub symbol: SymbolId,
    pub reason: String,
}

/// Equal code under one name needs one summary, wherever it is.
type Key = (String, Basis);

fn key(subject: &Subject) -> Key {
    (subject.symbol.id.key().into(), subject.basis)
}

struct Plan {
    /// Those within the request's path.
    subjects: Vec<Subject>,
    /// For each subject, whether it needs a summary.
    is_wanted: Vec<bool>,
    failed_before: usize,
    /// Oldest first.
    known: Vec<Entry>,
    /// Summaries by the requested model that replace later ones by another.
    restored: Vec<Entry>,
    /// Positions in `subjects`, with their prompts.
    due: Vec<usize>,
    prompts: Vec<String>,
}

impl Plan {
    fn make(index: &Index, request: &Request, paid: Vec<Entry>) -> Result<Self> {
        let mut subjects = prompt::subjects(index)?;
        subjects.retain(|subject| prompt::within(subject, request.path));
        if subjects.is_empty() && !request.path.is_empty() {
            return Err(Error::new(format!("no undocumented function or type is in `{}`", printable(request.path)))
                .hint("give `--path` from the repository's root; tests and vendored code are left out"));
        }
        let known: Vec<Entry> = summaries::entries_in(&index.store, &index.manifest).into_iter().chain(paid).collect();
        let mut by_key = FxHashMap::<Key, Vec<&Entry>>::default();
        known.iter().rev().for_each(|entry| by_key.entry((entry.name.clone(), entry.basis)).or_default().push(entry));
        let is_current = |entry: &&Entry| {
            entry.prompt_version == prompt::VERSION && request.model.is_none_or(|model| model == entry.model)
        };
        let (mut is_wanted, mut restored, mut due, mut failed_before) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let mut asked = FxHashSet::default();
        for (at, subject) in subjects.iter().enumerate() {
            let entries = by_key.get(&key(subject)).into_iter().flatten().copied();
            let (held, failed): (Vec<&Entry>, Vec<_>) = entries.partition(|entry| entry.failed_within.is_none());
            let usable = held.iter().position(|entry| !request.replace || is_current(entry));
            restored.extend(usable.filter(|position| *position > 0).map(|position| held[position].clone()));
            is_wanted.push(usable.is_none());
            let would_fail =
                |entry: &&Entry| is_current(entry) && entry.failed_within >= Some(request.budget.max_output_tokens);
            match usable {
                Some(_) => {}
                None if !request.replace && failed.iter().any(would_fail) => failed_before += 1,
                None => due.extend((due.len() < request.max_symbols && asked.insert(key(subject))).then_some(at)),
            }
        }
        let prompts = prompt::prompts(index, &due.iter().map(|&at| &subjects[at]).collect::<Vec<_>>())?;
        Ok(Self { subjects, is_wanted, failed_before, known, restored, due, prompts })
    }

    /// `done` are positions in `due`.
    fn report(&self, request: &Request, done: impl Iterator<Item = usize>, tokens: Tokens) -> Report {
        let done: FxHashSet<Key> = done.map(|at| key(&self.subjects[self.due[at]])).collect();
        let wanted = || {
            self.subjects.iter().zip(&self.is_wanted).filter(|(_, is_wanted)| **is_wanted).map(|(subject, _)| subject)
        };
        let summarized: Vec<&Subject> = wanted().filter(|subject| done.contains(&key(subject))).collect();
        let undocumented = self.subjects.len();
        Report {
            undocumented,
            reused: undocumented - wanted().count(),
            summarized: summarized.len(),
            remaining: wanted().count() - summarized.len(),
            failed_before: self.failed_before,
            tokens,
            cost: request.budget.cost(tokens),
            symbols: summarized.iter().take(NAMED_IN_REPORT).map(|subject| subject.symbol.id.clone()).collect(),
            ..Report::default()
        }
    }
}

pub fn dry_run(index: &Index, request: &Request) -> Result<Report> {
    let (plan, budget) = (Plan::make(index, request, journal::peek(&index.store))?, request.budget);
    let (mut tokens, mut requests) = (Tokens::default(), 0);
    while let Some(prompt) = plan.prompts.get(requests).filter(|prompt| budget.allows(tokens + budget.at_most(prompt)))
    {
        (tokens, requests) = (tokens + budget.estimate(prompt), requests + 1);
    }
    let stopped_by_budget = requests < plan.prompts.len();
    Ok(Report { dry_run: true, requests, stopped_by_budget, ..plan.report(request, 0..requests, tokens) })
}

pub fn run(index: &Index, request: &Request, endpoint: &Endpoint, progress: &dyn Progress) -> Result<(Ref, Report)> {
    layers::check_attachable(index)?;
    let journal = Journal::open(&index.store)?;
    let plan = Plan::make(index, request, journal.entries()?)?;
    plan.restored.iter().try_for_each(|entry| journal.append(entry))?;
    let Request { budget, concurrency, spacing, .. } = *request;
    let (model, arrived) = (request.model.unwrap_or_default(), Mutex::new(Vec::new()));
    let entry = |at: usize, summary, failed_within| {
        let (name, basis) = key(&plan.subjects[plan.due[at]]);
        Entry { name, basis, model: model.into(), prompt_version: prompt::VERSION, summary, failed_within }
    };
    let keep = |at: usize, summary: String| {
        let entry = entry(at, summary, None);
        journal.append(&entry).map(|()| arrived.lock().expect("no holder panics").push((at, entry)))
    };
    progress.start("summarizing", plan.prompts.len());
    let tally = Dispatch { endpoint, model, budget, concurrency, spacing, progress, keep: &keep }.run(&plan.prompts);
    tally
        .failures
        .iter()
        .try_for_each(|(at, _)| journal.append(&entry(*at, String::new(), Some(budget.max_output_tokens))))?;

    let (done, arrived): (Vec<usize>, Vec<Entry>) = arrived.into_inner().expect("no holder panics").into_iter().unzip();
    let failure =
        |(at, reason): (usize, String)| Failure { symbol: plan.subjects[plan.due[at]].symbol.id.clone(), reason };
    let report = Report {
        requests: tally.requests,
        stopped_by_budget: tally.is_over_budget,
        failures: tally.failures.into_iter().map(failure).collect(),
        error: tally.error,
        ..plan.report(request, done.into_iter(), tally.spent)
    };
    let writer = Writer::open(&index.store, index.manifest.zstd_level)?;
    let layer = summaries::layer(index, &[plan.known, plan.restored, arrived].concat(), &writer)?;
    let at = layer
        .map(|layer| layers::attach(index, &writer, SUMMARIES_LAYER, layer, request.follows_latest))
        .transpose()?;
    Ok((at.unwrap_or_else(|| index.at.clone()), report))
}
