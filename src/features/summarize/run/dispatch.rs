//! Sends prompts in order, a few at a time, within a budget and the endpoint's rate limits.

use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::budget::{Budget, Tokens};
use super::endpoint::{Endpoint, Outcome};
use super::prompt::summary_in;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;

const TRIES: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
/// More than this in a row are no fault of the symbols.
const MAX_FAILURES_IN_A_ROW: usize = 5;

pub struct Dispatch<'a> {
    pub endpoint: &'a Endpoint,
    pub model: &'a str,
    pub budget: Budget,
    pub concurrency: usize,
    /// The least time between two requests.
    pub spacing: Duration,
    pub progress: &'a dyn Progress,
    /// Is given each summary as it arrives, with the position of its prompt.
    pub keep: &'a (dyn Fn(usize, String) -> Result<()> + Sync),
}

#[derive(Default)]
pub struct Tally {
    pub requests: usize,
    pub spent: Tokens,
    pub is_over_budget: bool,
    /// The position of each prompt that gave no summary, and why.
    pub failures: Vec<(usize, String)>,
    /// What ended the run early.
    pub error: Option<Error>,
}

#[derive(Default)]
struct State {
    tally: Tally,
    next: usize,
    /// The most that each request under way can cost, by the position of its prompt.
    reserved: Vec<(usize, Tokens)>,
    /// Prompts to send again, each with the tries that it has had.
    again: Vec<(usize, u32)>,
    not_before: Option<Instant>,
    failures_in_a_row: usize,
}

impl Dispatch<'_> {
    pub fn run(&self, prompts: &[String]) -> Tally {
        let (state, changed) = (Mutex::new(State::default()), Condvar::new());
        let lock = || state.lock().expect("no holder panics");
        let work = || {
            while let Some((at, tries)) = self.take(lock(), &changed, prompts) {
                let mut outcome = self.endpoint.ask(self.model, &prompts[at], self.budget.max_output_tokens);
                let mut state = lock();
                state.reserved.retain(|(other, _)| *other != at);
                if let Outcome::Answered(reply, tokens) = outcome {
                    state.tally.spent = state.tally.spent + tokens.unwrap_or_else(|| self.budget.at_most(&prompts[at]));
                    outcome = match summary_in(&reply).map(|summary| (self.keep)(at, summary)) {
                        Some(Ok(())) => Outcome::Answered(reply, tokens),
                        Some(Err(error)) => Outcome::Hopeless(error),
                        None => Outcome::Refused(
                            "the reply has no whole sentence; try a higher `--max-output-tokens`".into(),
                        ),
                    };
                }
                self.settle(&mut state, at, tries + 1, outcome, &prompts[at]);
                changed.notify_all();
            }
        };
        std::thread::scope(|scope| (0..self.concurrency).for_each(|_| _ = scope.spawn(work)));
        state.into_inner().expect("no holder panics").tally
    }

    /// Waits until a request may go. Gives the position of its prompt, and its tries so far.
    fn take(&self, mut state: MutexGuard<State>, changed: &Condvar, prompts: &[String]) -> Option<(usize, u32)> {
        while state.tally.error.is_none() {
            let due = state.again.last().copied().or((state.next < prompts.len()).then_some((state.next, 0)));
            let committed = state.reserved.iter().fold(state.tally.spent, |sum, (_, tokens)| sum + *tokens);
            let affordable = due.filter(|(at, _)| self.budget.allows(committed + self.budget.at_most(&prompts[*at])));
            let pause = state.not_before.map_or(Duration::ZERO, |time| time.saturating_duration_since(Instant::now()));
            state = match affordable {
                None if state.reserved.is_empty() => {
                    state.tally.is_over_budget = due.is_some();
                    return None;
                }
                None => changed.wait(state).expect("no holder panics"),
                Some(_) if !pause.is_zero() => changed.wait_timeout(state, pause).expect("no holder panics").0,
                Some((at, tries)) => {
                    state.next += usize::from(state.again.pop().is_none());
                    state.reserved.push((at, self.budget.at_most(&prompts[at])));
                    state.tally.requests += 1;
                    state.not_before = Some(Instant::now() + self.spacing);
                    return Some((at, tries));
                }
            };
        }
        None
    }

    fn settle(&self, state: &mut State, at: usize, tries: u32, outcome: Outcome, prompt: &str) {
        let resume = "run the command again later; it goes on from here";
        let (cause, asked) = match outcome {
            Outcome::Answered(..) => {
                state.failures_in_a_row = 0;
                return self.progress.advance(1);
            }
            Outcome::Hopeless(error) => return state.tally.error = Some(error),
            Outcome::Refused(cause) => {
                state.failures_in_a_row += 1;
                if state.failures_in_a_row >= MAX_FAILURES_IN_A_ROW {
                    let error =
                        Error::new(format!("{} requests in a row gave no summary: {cause}", state.failures_in_a_row));
                    state.tally.error = Some(error.hint("check `--model`, and the server's context size"));
                }
                state.tally.failures.push((at, cause));
                return self.progress.advance(1);
            }
            Outcome::Lost(cause) => {
                state.tally.spent = state.tally.spent + self.budget.at_most(prompt);
                (cause, None)
            }
            Outcome::Busy(cause, asked) => (cause, asked),
        };
        let pause = asked.unwrap_or(FIRST_PAUSE * 2u32.pow(tries - 1));
        if pause > LONGEST_PAUSE {
            let error = Error::new(format!("the endpoint asks for a pause of {} s: {cause}", pause.as_secs()));
            state.tally.error = Some(error.hint(resume));
        } else if tries >= TRIES {
            let error = Error::new(format!("the endpoint failed {TRIES} times: {cause}"));
            state.tally.error = Some(error.hint(format!("check `--endpoint`, or {resume}")));
        } else {
            // A limit is the account's, so every thread waits.
            state.not_before = state.not_before.max(Some(Instant::now() + pause));
            state.again.push((at, tries));
        }
    }
}
