//! Translates a Blade view to PHP: its echoes, directives and components. Its text is left out.
//!
//! A directive that renders another view becomes a call, so `@include('a')` is `blade_include('a');`.
//! `frameworks/php/laravel/views.rs` reads those calls.
//!
//! Invariant: every step moves on in the file, and each piece of code comes out on the line that it is written on.

mod directives;
mod tags;

use crate::semantics::lang::embedded::{Format, Host, Lines};
use crate::semantics::lang::{Language, Syntax};

pub static BLADE: Language = Language {
    name: "blade",
    extensions: &["blade.php"],
    rules: &super::RULES,
    api: &super::api::API,
    syntax: Syntax::Embedded(Host::Template(&Format { language: &super::PHP, translate })),
};

struct Translator<'t> {
    text: &'t str,
    /// The offset of what is read next.
    at: usize,
    out: Lines<'t>,
}

fn translate(text: &str) -> String {
    let mut translator = Translator { text, at: 0, out: Lines::new(text) };
    translator.out.write(0, "<?php ");
    while !translator.rest().is_empty() {
        translator.take_while(|letter| !matches!(letter, '@' | '{' | '<' | 'w'));
        if !translator.echo() {
            translator.mark();
        }
    }
    translator.out.finish()
}

impl<'t> Translator<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// Moves past the letters that `fits` accepts, and gives them.
    fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|letter| !fits(letter)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// Moves past the next `end`, or else to the end of the file, and gives what is before it.
    fn take_past(&mut self, end: &str) -> &'t str {
        let (taken, after) = self.rest().split_once(end).unwrap_or((self.rest(), ""));
        self.at = self.text.len() - after.len();
        taken
    }

    /// Writes the code from here to `end` between `before` and `after`.
    fn copy_past(&mut self, end: &str, before: &str, after: &str) {
        let start = self.at;
        let length = self.take_past(end).len();
        self.out.write(start, before);
        self.out.copy(start..start + length);
        self.out.write(start + length, after);
    }

    /// Reads the echo or comment that is next, and says whether there is one.
    fn echo(&mut self) -> bool {
        let marks = [("{{--", "--}}"), ("@{{", "}}"), ("{{{", "}}}"), ("{{", "}}"), ("{!!", "!!}")];
        let Some((opening, closing)) = marks.into_iter().find(|(opening, _)| self.rest().starts_with(opening)) else {
            return false;
        };
        self.at += opening.len();
        if matches!(opening, "{{--" | "@{{") {
            self.take_past(closing);
        } else {
            self.copy_past(closing, "echo ", ";");
        }
        true
    }

    /// Reads the directive, tag or block of PHP that is next, or else passes one letter.
    fn mark(&mut self) {
        let rest = self.rest();
        let follows_word = self.text[..self.at].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
        if let Some(opening) = ["<?php", "<?="].into_iter().find(|opening| rest.starts_with(opening)) {
            self.at += opening.len();
            self.copy_past("?>", "", ";");
        } else if rest.starts_with("<x-") || rest.starts_with("<x:") || rest.starts_with("<livewire:") {
            self.component();
        } else if rest.starts_with("wire:") {
            self.wire();
        } else if rest.starts_with("@@") {
            self.at += 2;
        } else if rest.starts_with('@') && !follows_word {
            self.directive();
        } else {
            self.at += rest.chars().next().map_or(0, char::len_utf8);
        }
    }
}
