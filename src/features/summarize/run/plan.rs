//! Decides, before anything is sent, which subjects a run asks about.
//!
//! Invariant: equal code under one key is asked about only once, however many files it is in.

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Tokens;
use super::subjects::{self, Subject};
use super::{Report, Request, prompt};
use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::base::text::printable;
use crate::features::summarize::journal::Entry;
use crate::features::summarize::summaries::{self, Basis};
use crate::query::search::names::Filter;
use crate::store::index::Index;

const MAX_SYMBOLS_IN_REPORT: usize = 1000;

pub struct Plan {
    /// The number of subjects within the request's path.
    undocumented: usize,
    /// The subjects that have no usable summary, the most used first.
    lacking: Vec<Lacking>,
    /// How many of those are not asked about, because the same request failed before.
    failed_before: usize,
    /// The subjects to ask about. Each has its prompt at the same position in `prompts`.
    pub due: Vec<Lacking>,
    pub prompts: Vec<String>,
    /// The entries of the earlier layer and of the journal, the oldest first.
    pub known: Vec<Entry>,
    /// Summaries by the requested model that take the place of later ones by another.
    pub restored: Vec<Entry>,
}

/// A subject that needs a summary.
pub struct Lacking {
    pub id: SymbolId,
    pub basis: Basis,
}

/// All that a summary depends on. Subjects that agree in this share one summary.
#[derive(PartialEq, Eq, Hash)]
struct Topic<'a> {
    key: &'a str,
    basis: Basis,
}

impl<'a> Topic<'a> {
    fn of(id: &'a SymbolId, basis: Basis) -> Self {
        Self { key: id.key(), basis }
    }
}

/// What earlier runs have left for one topic.
enum History<'e> {
    /// The newest summary is usable.
    Summarized,
    /// The newest summary is to be replaced, and this older one can replace it at no cost.
    Restorable(&'e Entry),
    /// The same request failed, and would fail again.
    Failed,
    NothingUsable,
}

impl Plan {
    pub fn make(index: &Index, request: &Request, journal: Vec<Entry>) -> Result<Self> {
        let subjects = subjects_within(index, request.path)?;
        let mut known = summaries::entries_in(&index.store, &index.manifest);
        known.extend(journal);
        let mut newest_first_by_topic = FxHashMap::<Topic, Vec<&Entry>>::default();
        for entry in known.iter().rev() {
            newest_first_by_topic.entry(Topic { key: &entry.name, basis: entry.basis }).or_default().push(entry);
        }

        let mut lacking = Vec::new();
        let mut restored = Vec::new();
        let mut failed_before = 0;
        let mut due = Vec::new();
        let mut due_topics = FxHashSet::default();
        for subject in &subjects {
            let topic = Topic::of(&subject.symbol.id, subject.basis);
            let entries = newest_first_by_topic.get(&topic).map(Vec::as_slice).unwrap_or_default();
            match History::of(entries, request) {
                History::Summarized => {}
                History::Restorable(entry) => restored.push(entry.clone()),
                History::Failed => {
                    lacking.push(Lacking::of(subject));
                    failed_before += 1;
                }
                History::NothingUsable => {
                    lacking.push(Lacking::of(subject));
                    if due.len() < request.max_symbols && due_topics.insert(topic) {
                        due.push(subject);
                    }
                }
            }
        }
        let prompts = prompt::prompts(index, &due)?;
        let due = due.into_iter().map(Lacking::of).collect();
        Ok(Self { undocumented: subjects.len(), lacking, failed_before, due, prompts, known, restored })
    }

    /// The report of a run that spent `tokens`, and got summaries for the prompts at the positions `answered`.
    pub fn report(&self, request: &Request, answered: impl Iterator<Item = usize>, tokens: Tokens) -> Report {
        let answered: FxHashSet<Topic> = answered.map(|position| self.due[position].topic()).collect();
        let summarized: Vec<&Lacking> =
            self.lacking.iter().filter(|subject| answered.contains(&subject.topic())).collect();
        Report {
            undocumented: self.undocumented,
            reused: self.undocumented - self.lacking.len(),
            summarized: summarized.len(),
            remaining: self.lacking.len() - summarized.len(),
            failed_before: self.failed_before,
            tokens,
            cost: request.budget.cost(tokens),
            symbols: summarized.iter().take(MAX_SYMBOLS_IN_REPORT).map(|subject| subject.id.clone()).collect(),
            ..Report::default()
        }
    }
}

impl Lacking {
    fn of(subject: &Subject) -> Self {
        Self { id: subject.symbol.id.clone(), basis: subject.basis }
    }

    fn topic(&self) -> Topic<'_> {
        Topic::of(&self.id, self.basis)
    }
}

impl<'e> History<'e> {
    fn of(newest_first: &[&'e Entry], request: &Request) -> Self {
        let summaries = newest_first.iter().filter(|entry| !entry.is_failure());
        for (newer_summaries, entry) in summaries.enumerate() {
            if request.replace && !has_same_model_and_prompt(entry, request) {
                continue;
            }
            return if newer_summaries == 0 { Self::Summarized } else { Self::Restorable(entry) };
        }
        if !request.replace && newest_first.iter().any(|entry| would_fail_again(entry, request)) {
            return Self::Failed;
        }
        Self::NothingUsable
    }
}

fn has_same_model_and_prompt(entry: &Entry, request: &Request) -> bool {
    entry.prompt_version == prompt::VERSION && request.model.is_none_or(|model| model == entry.model)
}

/// A request that failed is worth another try only if its reply may now be longer.
fn would_fail_again(entry: &Entry, request: &Request) -> bool {
    let Some(allowed_then) = entry.failed_within else { return false };
    has_same_model_and_prompt(entry, request) && allowed_then >= request.budget.max_output_tokens
}

fn subjects_within(index: &Index, path: &str) -> Result<Vec<Subject>> {
    let filter = Filter { path: path.into(), ..Filter::default() };
    let mut subjects = subjects::all(index)?;
    subjects.retain(|subject| filter.takes_path(&subject.symbol.path));
    if subjects.is_empty() && !path.is_empty() {
        return Err(Error::usage(format!("no undocumented function or type is in `{}`", printable(path)))
            .hint("give `--path` from the repository's root; tests and vendored code are left out"));
    }
    Ok(subjects)
}
