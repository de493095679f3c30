//! A progress bar on a terminal, and plain lines anywhere else.

use std::io::{IsTerminal, stderr};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::progress::Progress;
use crate::base::text::count;

pub struct Meter {
    bar: Option<ProgressBar>,
    /// What the plain lines count, if there are any.
    noun: Option<&'static str>,
}

impl Meter {
    pub fn new() -> Self {
        Self::counting("file")
    }

    pub fn counting(noun: &'static str) -> Self {
        let template = format!("{{msg:11}} {{bar:40}} {{pos}}/{{len}} {noun}s");
        let style = ProgressStyle::with_template(&template).expect("the template is valid");
        let is_watched = stderr().is_terminal() && std::env::var_os("CI").is_none();
        let bar = is_watched.then(|| ProgressBar::new(0).with_style(style)).filter(|bar| !bar.is_hidden());
        Self { bar, noun: Some(noun) }
    }

    /// For work that is only a step of a command.
    pub fn quiet() -> Self {
        let mut meter = Self::new();
        meter.noun = None;
        meter
    }
}

impl Progress for Meter {
    fn start(&self, stage: &str, total: usize) {
        let Some(bar) = &self.bar else {
            return self.noun.iter().for_each(|noun| super::note(&format!("{stage} {}", count(total, noun))));
        };
        bar.set_position(0);
        bar.set_length(total as u64);
        bar.set_message(stage.to_owned());
    }

    fn advance(&self, done: usize) {
        self.bar.iter().for_each(|bar| bar.inc(done as u64));
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
