//! Sends prompts in order, a few at a time, within a budget and the endpoint's rate limits.
//!
//! Invariant: the most that a request can cost is reserved before it is sent, and is released only when the request has
//! ended. So threads that work at once cannot overspend together.

use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use super::budget::{Budget, Tokens};
use super::endpoint::{Endpoint, Outcome};
use super::reply::summary_in;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;

const MAX_TRIES: u32 = 6;
/// The pause doubles with each further try.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
/// This many in a row are no fault of the symbols, and end the run.
const MAX_REFUSALS_IN_A_ROW: usize = 5;

const NO_HOLDER_PANICS: &str = "no holder panics";

pub struct Dispatch<'a> {
    pub endpoint: &'a Endpoint,
    pub model: &'a str,
    pub prompts: &'a [String],
    pub budget: Budget,
    pub concurrency: usize,
    /// The least time between two requests.
    pub spacing: Duration,
    pub progress: &'a dyn Progress,
    /// It is given each summary as it arrives, with the position of its prompt.
    pub keep: &'a (dyn Fn(usize, String) -> Result<()> + Sync),
}

#[derive(Default)]
pub struct Tally {
    pub requests: usize,
    pub spent: Tokens,
    pub is_over_budget: bool,
    pub refusals: Vec<Refusal>,
    /// What ended the run early.
    pub error: Option<Error>,
}

/// A prompt that gave no summary, and is not worth another try.
pub struct Refusal {
    pub position: usize,
    pub reason: String,
}

/// One sending of one prompt.
#[derive(Clone, Copy)]
struct Attempt {
    position: usize,
    /// It is 1 the first time that the prompt is sent.
    number: u32,
}

/// The most that a request which is under way can cost.
struct Reservation {
    position: usize,
    tokens: Tokens,
}

/// What the threads share.
#[derive(Default)]
struct State {
    tally: Tally,
    /// The position of the first prompt that has never been sent.
    next_position: usize,
    reservations: Vec<Reservation>,
    /// These go before any new prompt, the last one first.
    retries: Vec<Attempt>,
    not_before: Option<Instant>,
    refusals_in_a_row: usize,
}

impl Dispatch<'_> {
    pub fn run(&self) -> Tally {
        let state = Mutex::new(State::default());
        let request_ended = Condvar::new();
        std::thread::scope(|scope| {
            for _ in 0..self.concurrency {
                scope.spawn(|| self.work(&state, &request_ended));
            }
        });
        state.into_inner().expect(NO_HOLDER_PANICS).tally
    }

    fn work(&self, state: &Mutex<State>, request_ended: &Condvar) {
        while let Some(attempt) = self.wait_for_turn(state, request_ended) {
            let outcome = self.endpoint.ask(self.model, &self.prompts[attempt.position], self.budget.max_output_tokens);
            self.settle(&mut state.lock().expect(NO_HOLDER_PANICS), attempt, outcome);
            request_ended.notify_all();
        }
    }

    /// Waits until a request may be sent, and reserves its cost. Gives `None` when the run is over.
    fn wait_for_turn(&self, state: &Mutex<State>, request_ended: &Condvar) -> Option<Attempt> {
        let mut state = state.lock().expect(NO_HOLDER_PANICS);
        while state.tally.error.is_none() {
            let next = state.next_attempt(self.prompts.len());
            let affordable = next.filter(|&attempt| self.budget.allows(state.committed() + self.at_most(attempt)));
            let Some(attempt) = affordable else {
                if state.reservations.is_empty() {
                    state.tally.is_over_budget = next.is_some();
                    return None;
                }
                // A request that is under way may yet cost less than was reserved, or need another try.
                state = request_ended.wait(state).expect(NO_HOLDER_PANICS);
                continue;
            };
            let pause = state.pause_left();
            if !pause.is_zero() {
                (state, _) = request_ended.wait_timeout(state, pause).expect(NO_HOLDER_PANICS);
                continue;
            }
            state.begin(attempt, self.at_most(attempt), self.spacing);
            return Some(attempt);
        }
        None
    }

    fn settle(&self, state: &mut State, attempt: Attempt, outcome: Outcome) {
        state.reservations.retain(|reservation| reservation.position != attempt.position);
        match outcome {
            Outcome::Answered { reply, tokens } => {
                state.tally.spent += tokens.unwrap_or_else(|| self.at_most(attempt));
                self.accept(state, attempt, &reply);
            }
            Outcome::Busy { reason, pause } => state.retry(attempt, &reason, pause),
            Outcome::Lost { reason } => {
                state.tally.spent += self.at_most(attempt);
                state.retry(attempt, &reason, None);
            }
            Outcome::Refused { reason } => self.give_up(state, attempt, reason),
            Outcome::Hopeless(error) => state.tally.error = Some(error),
        }
    }

    fn accept(&self, state: &mut State, attempt: Attempt, reply: &str) {
        let Some(summary) = summary_in(reply) else {
            self.give_up(state, attempt, "the reply has no whole sentence; try a higher `--max-output-tokens`".into());
            return;
        };
        if let Err(error) = (self.keep)(attempt.position, summary) {
            state.tally.error = Some(error);
            return;
        }
        state.refusals_in_a_row = 0;
        self.progress.advance(1);
    }

    fn give_up(&self, state: &mut State, attempt: Attempt, reason: String) {
        state.refusals_in_a_row += 1;
        if state.refusals_in_a_row >= MAX_REFUSALS_IN_A_ROW {
            let message = format!("{} requests in a row gave no summary: {reason}", state.refusals_in_a_row);
            state.tally.error = Some(Error::network(message).hint("check `--model`, and the server's context size"));
        }
        state.tally.refusals.push(Refusal { position: attempt.position, reason });
        self.progress.advance(1);
    }

    fn at_most(&self, attempt: Attempt) -> Tokens {
        self.budget.at_most(&self.prompts[attempt.position])
    }
}

impl State {
    fn next_attempt(&self, prompt_count: usize) -> Option<Attempt> {
        if let Some(retry) = self.retries.last() {
            return Some(*retry);
        }
        if self.next_position < prompt_count {
            return Some(Attempt { position: self.next_position, number: 1 });
        }
        None
    }

    /// What has been spent, plus the most that the requests under way can add to it.
    fn committed(&self) -> Tokens {
        self.reservations.iter().fold(self.tally.spent, |sum, reservation| sum + reservation.tokens)
    }

    fn pause_left(&self) -> Duration {
        self.not_before.map_or(Duration::ZERO, |time| time.saturating_duration_since(Instant::now()))
    }

    /// Records that `attempt`, which [`Self::next_attempt`] has just given, is being sent.
    fn begin(&mut self, attempt: Attempt, at_most: Tokens, spacing: Duration) {
        let is_retry = self.retries.pop().is_some();
        if !is_retry {
            self.next_position += 1;
        }
        self.reservations.push(Reservation { position: attempt.position, tokens: at_most });
        self.tally.requests += 1;
        self.not_before = Some(Instant::now() + spacing);
    }

    /// Queues the prompt again after a pause, or ends the run if the endpoint is not likely to recover soon.
    fn retry(&mut self, failed: Attempt, reason: &str, asked_pause: Option<Duration>) {
        let resume = "run the command again later; it goes on from here";
        let pause = asked_pause.unwrap_or(FIRST_PAUSE * 2u32.pow(failed.number - 1));
        if pause > LONGEST_PAUSE {
            let error = Error::network(format!("the endpoint asks for a pause of {} s: {reason}", pause.as_secs()));
            self.tally.error = Some(error.hint(resume));
        } else if failed.number >= MAX_TRIES {
            let error = Error::network(format!("the endpoint failed {MAX_TRIES} times: {reason}"));
            self.tally.error = Some(error.hint(format!("check `--endpoint`, or {resume}")));
        } else {
            // A rate limit applies to the whole account, so every thread waits.
            self.not_before = self.not_before.max(Some(Instant::now() + pause));
            self.retries.push(Attempt { number: failed.number + 1, ..failed });
        }
    }
}
