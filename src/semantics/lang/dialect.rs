//! Tells which language a file is in when several languages use its extension.
//!
//! A `.h` file can be C, C++ or Objective-C, and a `.pl` file can be Perl or Prolog. Only the text can tell.
//!
//! Invariant: the answer depends on the file's own path and text alone, never on the files around it.

use memchr::memmem;

use super::embedded::{Host, html};
use super::{Language, c, cpp, named};
use crate::base::paths;

// Each list holds the starts of lines that give a language away.
const MERCURY_OR_MATHEMATICA: &[&str] = &[":- module", "(* ::", "BeginPackage["];
const OBJECTIVE_C: &[&str] = &["#import", "#include", "@interface", "@implementation", "@import"];
const PERL_TEST: &[&str] = &["use ", "#!perl", "#!/usr/bin/perl", "#!./perl", "require "];
const PERL_STATEMENT: &[&str] = &["use ", "my ", "sub ", "package "];
const VERILOG_DIRECTIVE: &[&str] = &["`"];
const D: &[&str] = &["module ", "import ", "void main"];
const RESCRIPT: &[&str] = &["let ", "type ", "module ", "external ", "open ", "@"];
const GAP: &[&str] = &["Declare"];

impl Language {
    /// The language that a file is really in, when its name suggests this one. `None` if sdl does not read that
    /// language.
    pub fn dialect(&'static self, path: &str, text: &str) -> Option<&'static Self> {
        match (self.name, paths::extension(path)) {
            // A build of sdl may lack the Objective-C grammar.
            ("c", "h" | "H") if is_objc_header(text) && named("objc").is_some() => named("objc"),
            ("c", "h" | "H") if c::is_cpp(text) => Some(&cpp::CPP),
            ("matlab", "m") if any_line_starts(text, MERCURY_OR_MATHEMATICA) => None,
            ("matlab", "m") if any_line_starts(text, OBJECTIVE_C) => named("objc"),
            ("perl", "pl") if is_prolog(text) => named("prolog"),
            ("perl", "t") if !any_line_starts(text, PERL_TEST) => None,
            // Rocq and V also use `.v`.
            ("verilog", "v") if !is_verilog(text) => None,
            // A `.d` file can also be a compiler's list of dependencies, or a DTrace script.
            ("d", "d") if !any_line_starts(text, D) => None,
            // Many programs use `.res` for their results or resources.
            ("rescript", "res") if !any_line_starts(text, RESCRIPT) => None,
            ("gdscript", "gd") if any_line_starts(text, GAP) => None,
            ("html", _) => html::dialect_of_page(path, text),
            ("jinja", "txt" | "xml") => html::dialect_of_text(text),
            // Only notebooks with a Python kernel are read.
            ("notebook", _) if Host::Notebook.code(text).is_none() => None,
            _ => Some(self),
        }
    }
}

/// Whether some line of `text` begins with one of `starts`, after any indentation.
fn any_line_starts(text: &str, starts: &[&str]) -> bool {
    text.lines().any(|line| starts_with_any(line.trim_start(), starts))
}

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

/// Every C header is checked, so this jumps to the lines that start with `@` instead of reading each line.
fn is_objc_header(text: &str) -> bool {
    let declares_class = |line: &str| starts_with_any(line, &["@interface ", "@protocol "]);
    declares_class(text) || memmem::find_iter(text.as_bytes(), "\n@").any(|at| declares_class(&text[at + 1..]))
}

fn is_verilog(text: &str) -> bool {
    text.contains("endmodule") || any_line_starts(text, VERILOG_DIRECTIVE)
}

fn is_prolog(text: &str) -> bool {
    text.lines().any(is_prolog_clause) && !text.lines().any(is_perl_statement)
}

fn is_prolog_clause(line: &str) -> bool {
    line.starts_with(":-") || line.trim_end().ends_with(":-") || line.contains(") :- ")
}

fn is_perl_statement(line: &str) -> bool {
    starts_with_any(line, PERL_STATEMENT) && line.trim_end().ends_with([';', '{'])
}
