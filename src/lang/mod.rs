//! The languages. Each folder has a reader of syntax trees, module rules, and a stub of the
//! standard types that project types flow through.

mod c;
mod go;
mod java;
mod python;
mod rust;
mod script;

use std::sync::LazyLock;

use crate::extract::{self, Extraction, Grammar, Reader};
use crate::facts::Facts;
use crate::link::Rules;
use crate::model::Reason;

pub static ALL: [&Language; 8] =
    [&c::C, &go::GO, &java::JAVA, &script::JAVASCRIPT, &python::PYTHON, &rust::RUST, &script::TSX, &script::TYPESCRIPT];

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
