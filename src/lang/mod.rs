//! The languages. Each folder has a reader of syntax trees, module rules, and a stub of the
//! standard types that project types flow through.

mod c;
mod cpp;
mod csharp;
mod go;
mod java;
mod kotlin;
mod packages;
mod php;
mod python;
mod ruby;
mod rust;
mod script;
mod swift;
mod walk;

use std::sync::LazyLock;

use crate::extract::{self, Extraction, Grammar, Reader};
use crate::facts::Facts;
use crate::link::Rules;
use crate::model::Reason;
use walk::Walk;

pub static ALL: [&Language; 14] = [
    &c::C,
    &cpp::CPP,
    &csharp::CSHARP,
    &go::GO,
    &java::JAVA,
    &script::JAVASCRIPT,
    &kotlin::KOTLIN,
    &php::PHP,
    &python::PYTHON,
    &ruby::RUBY,
    &rust::RUST,
    &swift::SWIFT,
    &script::TSX,
    &script::TYPESCRIPT,
];

pub struct Language {
    pub name: &'static str,
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    pub rules: &'static Rules,
    grammar: LazyLock<Grammar>,
    read: Reader,
}

impl Language {
    pub fn extract(&'static self, text: &str) -> Result<Extraction, Reason> {
        extract::extract(&self.grammar, self.read, text)
    }

    pub fn parse<'s>(&'static self, text: &'s str) -> Result<extract::Tree<'s>, Reason> {
        extract::Tree::parse(&self.grammar, text, 1)
    }

    /// C and C++ share the extension `.h`, so only the text tells which a header is in.
    pub fn dialect(&'static self, path: &str, text: &str) -> &'static Self {
        let is_header = self.name == c::C.name && crate::paths::extension(path).eq_ignore_ascii_case("h");
        if is_header && c::is_cpp(text) { &cpp::CPP } else { self }
    }

    fn library(&'static self, stub: &str) -> Facts {
        let extraction = self.extract(stub).expect("a stub is small and shallow");
        debug_assert_eq!(extraction.shortfall, None, "the {} stub must parse", self.name);
        extraction.facts
    }
}

pub fn named(name: &str) -> Option<&'static Language> {
    ALL.into_iter().find(|language| language.name == name)
}

pub fn with_extension(extension: &str) -> Option<&'static Language> {
    ALL.into_iter().find(|language| language.extensions.contains(&extension))
}

fn starts_upper(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

/// `MAX_SIZE`, but not `MaxSize`.
fn is_shouted(name: &str) -> bool {
    starts_upper(name) && !name.contains(char::is_lowercase)
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// `c` for `a.b.c`.
fn last_segment(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}
