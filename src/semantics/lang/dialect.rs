//! Extensions that several languages use, where only the text tells which a file is in.

use super::{Language, c, cpp, embedded, named};
use crate::base::paths;

impl Language {
    /// The language that a file is really in, when its name says this one. `None` if sdl does not read that.
    pub fn dialect(&'static self, path: &str, text: &str) -> Option<&'static Self> {
        let starts_line =
            |starts: &[&str]| text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)));
        match (self.name, paths::extension(path)) {
            ("c", "h" | "H") if is_objc_header(text) && named("objc").is_some() => named("objc"),
            ("c", "h" | "H") if c::is_cpp(text) => Some(&cpp::CPP),
            // Mercury and Mathematica.
            ("matlab", "m") if starts_line(&[":- module", "(* ::", "BeginPackage["]) => None,
            ("matlab", "m") if starts_line(&["#import", "#include", "@interface", "@implementation", "@import"]) => {
                named("objc")
            }
            ("perl", "pl") if is_prolog(text) => named("prolog"),
            ("perl", "t") if !starts_line(&["use ", "#!perl", "#!/usr/bin/perl", "#!./perl", "require "]) => None,
            // Rocq and V.
            ("verilog", "v") if !text.contains("endmodule") && !starts_line(&["`"]) => None,
            // A compiler's list of dependencies, or DTrace.
            ("d", "d") if !starts_line(&["module ", "import ", "void main"]) => None,
            // Many programs call their results or resources so.
            ("rescript", "res") if !starts_line(&["let ", "type ", "module ", "external ", "open ", "@"]) => None,
            // GAP.
            ("gdscript", "gd") if starts_line(&["Declare"]) => None,
            ("notebook", _) => embedded::Host::Notebook.code(text).map(|_| self),
            _ => Some(self),
        }
    }
}

fn is_objc_header(text: &str) -> bool {
    let line_starts = memchr::memmem::find_iter(text.as_bytes(), "\n@").map(|at| &text[at + 1..]).chain([text]);
    line_starts.into_iter().any(|line| line.starts_with("@interface ") || line.starts_with("@protocol "))
}

fn is_prolog(text: &str) -> bool {
    let is_perl = |line: &str| ["use ", "my ", "sub ", "package "].iter().any(|start| line.starts_with(start));
    let is_clause = |line: &str| line.starts_with(":-") || line.trim_end().ends_with(":-") || line.contains(") :- ");
    text.lines().any(is_clause) && !text.lines().any(|line| is_perl(line) && line.trim_end().ends_with([';', '{']))
}
