//! Translates the markup of a Razor file to C#: its expressions and directives. Its text is left out.
//!
//! Invariant: every step moves on in the file, and each piece of code comes out on the line that it is written on.

use crate::semantics::lang::embedded::Lines;

/// Code and markup nest no deeper than this, which bounds the recursion.
const MAX_DEPTH: usize = 100;
const VOID_TAGS: [&str; 14] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"];

pub struct Translator<'t> {
    pub text: &'t str,
    /// The offset of what is read next.
    pub at: usize,
    pub out: Lines<'t>,
    pub depth: usize,
}

/// Where a stretch of markup ends.
#[derive(Clone, Copy, PartialEq)]
pub enum EndOf {
    File,
    Line,
    /// The element that it starts with is closed.
    Element,
}

pub fn translate(text: &str) -> String {
    let mut translator = Translator { text, at: 0, out: Lines::new(text), depth: 0 };
    translator.out.write(0, "class razor { void razor() {");
    translator.markup(EndOf::File);
    translator.out.write(text.trim_end().len(), "}}");
    translator.out.finish()
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'t> Translator<'t> {
    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// Moves past the letters that `fits` accepts, and gives them.
    pub fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|letter| !fits(letter)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// Moves past the next `end`, or else to the end of the file.
    pub fn skip_past(&mut self, end: &str) {
        self.at = self.rest().find(end).map_or(self.text.len(), |found| self.at + found + end.len());
    }

    /// Writes the file's text from `start` up to here, between two pieces of code.
    pub fn copy(&mut self, before: &str, start: usize, after: &str) {
        self.out.write(start, before);
        self.out.copy(start..self.at);
        self.out.write(self.at, after);
    }

    /// Runs `read` one level deeper. Beyond the limit, the rest of the file is left out.
    pub fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        if self.depth >= MAX_DEPTH {
            self.at = self.text.len();
            return;
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }

    pub fn markup(&mut self, until: EndOf) {
        // Only tags with the name of the first are counted, since HTML lets others stay open.
        let mut outermost = None;
        let mut open_count = 0;
        loop {
            self.take_while(|letter| !matches!(letter, '@' | '<' | '\n'));
            let rest = self.rest();
            if rest.is_empty() || (until == EndOf::Line && rest.starts_with('\n')) {
                return;
            } else if rest.starts_with('@') {
                self.transition();
            } else if let Some(closing) = rest.strip_prefix("</") {
                self.at += 2;
                let name = &closing[..self.tag_name().len()];
                open_count -= i32::from(outermost == Some(name));
                self.at += usize::from(self.rest().starts_with('>'));
            } else if rest.starts_with('<') && rest[1..].starts_with(char::is_alphabetic) {
                let (name, is_closed) = self.tag();
                let stays_open = !is_closed && !VOID_TAGS.contains(&name);
                open_count += i32::from(*outermost.get_or_insert(name) == name && stays_open);
            } else if rest.starts_with("<!--") && outermost.is_none() && until == EndOf::Element {
                return self.skip_past("-->");
            } else {
                self.at += 1;
            }
            if until == EndOf::Element && open_count <= 0 {
                return;
            }
        }
    }

    /// Reads what starts with the `@` that is next.
    pub fn transition(&mut self) {
        let is_in_address = self.text[..self.at].ends_with(char::is_alphanumeric);
        self.at += 1;
        let start = self.at;
        match self.rest().chars().next() {
            Some('@') => self.at += 1,
            Some('*') => self.skip_past("*@"),
            Some('(') => {
                self.skip_brackets();
                self.copy("_ = ", start, ";");
            }
            // The variables of such a block are seen by the rest of the file.
            Some('{') => self.nested(Self::block_contents),
            Some(first) if is_in_name(first) && !is_in_address => self.word(),
            _ => {}
        }
    }

    fn word(&mut self) {
        let start = self.at;
        let word = self.take_while(is_in_name);
        let opens = |bracket: char| self.rest().trim_start().starts_with(bracket);
        let starts_line = || {
            let before = self.text[..start - 1].trim_end_matches([' ', '\t', '\u{feff}']);
            before.is_empty() || before.ends_with('\n')
        };
        match word {
            "if" | "for" | "foreach" | "while" | "switch" | "using" | "lock" if opens('(') => self.statement(start),
            "do" | "try" if opens('{') => self.statement(start),
            "code" | "functions" if self.depth == 0 && opens('{') => {
                self.take_while(char::is_whitespace);
                self.out.write(self.at, "}");
                self.nested(Self::block_contents);
                self.out.write(self.at, " void razor() {");
            }
            _ if self.depth == 0 && starts_line() && self.directive(word) => {}
            // Razor also takes this one directly inside an `@{ … }`.
            "model" if self.depth == 2 && starts_line() && self.directive(word) => {}
            _ => {
                if word == "await" {
                    self.take_while(|letter| letter == ' ');
                    self.take_while(is_in_name);
                }
                self.skip_rest_of_expression();
                self.copy("_ = ", start, ";");
            }
        }
    }

    /// An expression without brackets around it goes on through members, calls and indexes.
    fn skip_rest_of_expression(&mut self) {
        loop {
            let rest = self.rest();
            let after_mark = rest.strip_prefix(['?', '!']).unwrap_or(rest);
            if after_mark.starts_with(['(', '[']) {
                self.at += rest.len() - after_mark.len();
                self.skip_brackets();
            } else if after_mark.strip_prefix('.').is_some_and(|name| name.starts_with(is_in_name)) {
                self.at += rest.len() - after_mark.len() + 1;
                self.take_while(is_in_name);
            } else {
                return;
            }
        }
    }

    /// Reads the rest of the line if `word` starts a directive, and says whether it does.
    fn directive(&mut self, word: &str) -> bool {
        let (before, after) = match word {
            "using" => ("} using ", "; void razor() {"),
            "inject" => ("} ", " { get; } void razor() {"),
            "model" => ("} ", " razor_model(); void razor() {"),
            "inherits" => ("} ", " razor_inherits(); void razor() {"),
            "namespace" => ("} ", " razor_namespace(); void razor() {"),
            "implements" => ("_ = typeof(", ");"),
            "layout" => ("razor_component(\"", "\");"),
            "page" => ("razor_page(", ");"),
            "addTagHelper" | "attribute" | "preservewhitespace" | "removeTagHelper" | "rendermode" | "section"
            | "tagHelperPrefix" | "typeparam" => ("", ""),
            _ => return false,
        };
        let rest = self.rest();
        let is_bare_page = word == "page" && (rest.is_empty() || rest.starts_with(['\r', '\n']));
        if !rest.starts_with([' ', '\t']) && !is_bare_page {
            return false;
        }
        let start = self.at;
        // A section can have its markup on the same line.
        let line = self.take_while(|letter| letter != '\n' && letter != '@' && (word != "section" || letter != '{'));
        if !before.is_empty() {
            self.out.write(start, &format!("{before}{}{after}", line.trim().trim_end_matches(';')));
        }
        true
    }
}
