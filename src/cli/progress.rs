//! Shows progress as a bar on a terminal, and as one plain line for each stage anywhere else.
//!
//! Invariant: progress goes to standard error, and the bar is gone before a result is printed.

use std::io::{IsTerminal, stderr};

use indicatif::{ProgressBar, ProgressStyle};

use super::note;
use crate::base::progress::Progress;
use crate::base::text::count;

pub struct Meter {
    /// There is a bar only where a person is watching.
    bar: Option<ProgressBar>,
    /// What the plain lines count. Without it, no lines are printed.
    noun: Option<&'static str>,
}

impl Meter {
    pub fn new() -> Self {
        Self::counting("file")
    }

    pub fn counting(noun: &'static str) -> Self {
        Self { bar: visible_bar(noun), noun: Some(noun) }
    }

    /// Prints no plain lines. This suits work that is only a step of a command.
    pub fn quiet() -> Self {
        Self { bar: visible_bar("file"), noun: None }
    }
}

fn visible_bar(noun: &str) -> Option<ProgressBar> {
    // A bar would draw over the lines of the log.
    let is_logging = tracing::dispatcher::has_been_set();
    if !stderr().is_terminal() || std::env::var_os("CI").is_some() || is_logging {
        return None;
    }
    let template = format!("{{msg:11}} {{bar:40}} {{pos}}/{{len}} {noun}s");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    let bar = ProgressBar::new(0).with_style(style);
    if bar.is_hidden() { None } else { Some(bar) }
}

impl Progress for Meter {
    fn start(&self, stage: &str, total: usize) {
        if let Some(bar) = &self.bar {
            bar.set_position(0);
            bar.set_length(total as u64);
            bar.set_message(stage.to_owned());
        } else if let Some(noun) = self.noun {
            note(&format!("{stage} {}", count(total, noun)));
        }
    }

    fn advance(&self, done: usize) {
        if let Some(bar) = &self.bar {
            bar.inc(done as u64);
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
