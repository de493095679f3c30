//! The languages. A deep one has a folder with a reader of syntax trees, module rules, and a stub of the
//! standard types that project types flow through. The others are in `embedded` and `table`.

mod api;
mod c;
mod cpp;
mod csharp;
mod dialect;
mod embedded;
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
mod table;
mod walk;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::base::config::{self, Config};
use crate::base::error::Result;
use crate::base::kinds::Reason;
use crate::base::paths;
use crate::semantics::extract::{self, Extraction, Grammar, Reader};
use crate::semantics::extract::{Collector, Definition, Node};
use crate::semantics::facts::Facts;
use crate::semantics::frameworks::{self, Frameworks};
use crate::semantics::link::Rules;
pub use api::{Address, Api, AsyncMatters, ExtraArguments, TestSetup};
pub use embedded::Code;
use walk::Walk;

static DEEP: [&Language; 14] = [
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

pub static ALL: LazyLock<Vec<&Language>> = LazyLock::new(|| {
    let mut basic: Vec<_> = table::LANGUAGES.iter().collect();
    basic.sort_by_key(|language| language.name);
    [&DEEP[..], &[&embedded::NOTEBOOK, &embedded::SVELTE, &embedded::VUE], &basic].concat()
});

pub struct Language {
    pub name: &'static str,
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    pub rules: &'static Rules,
    pub api: &'static Api,
    /// How its web frameworks declare routes, if sdl knows any.
    frameworks: Option<&'static Frameworks>,
    syntax: Syntax,
}

enum Syntax {
    Deep(LazyLock<Grammar>, Reader),
    Embedded(embedded::Host),
    Table(&'static table::Entry),
}

#[derive(Clone, Copy, PartialEq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Tier {
    Deep,
    Embedded,
    Basic,
}

impl Tier {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Deep => "symbols, imports and calls, resolved through scopes, types, inheritance and overloads",
            Self::Embedded => "script blocks and code cells, read as deep TypeScript, JavaScript or Python",
            Self::Basic => "symbols, and the imports and calls that names alone resolve; no types of values",
        }
    }
}

impl Language {
    pub fn tier(&self) -> Tier {
        match self.syntax {
            Syntax::Deep(..) => Tier::Deep,
            Syntax::Embedded(_) => Tier::Embedded,
            Syntax::Table(_) => Tier::Basic,
        }
    }

    /// Files that are known by their whole name.
    pub fn file_names(&self) -> &'static [&'static str] {
        if let Syntax::Table(entry) = self.syntax { entry.file_names() } else { &[] }
    }

    pub fn extract(&'static self, text: &str) -> Result<Extraction, Reason> {
        self.read(text, false)
    }

    pub fn extract_with_remarks(&'static self, text: &str) -> Result<Extraction, Reason> {
        self.read(text, true)
    }

    fn read(&'static self, text: &str, with_remarks: bool) -> Result<Extraction, Reason> {
        match &self.syntax {
            Syntax::Deep(grammar, read) => self.extract_with(grammar, read, text, with_remarks),
            Syntax::Embedded(host) => host.extract(text, with_remarks),
            Syntax::Table(entry) => {
                self.extract_with(entry.grammar(), |out, root| entry.read(out, root), text, with_remarks)
            }
        }
    }

    fn extract_with(
        &self,
        grammar: &'static Grammar,
        read: impl FnOnce(&mut Collector, Node),
        text: &str,
        with_remarks: bool,
    ) -> Result<Extraction, Reason> {
        let find_wiring = |root: Node, definitions: &[Definition]| frameworks::rows(root, self.frameworks, definitions);
        extract::extract(grammar, read, find_wiring, text, with_remarks)
    }

    /// `None` for the embedded tier, where [`Self::embedded_code`] says which language to parse.
    fn grammar(&'static self) -> Option<&'static Grammar> {
        match &self.syntax {
            Syntax::Deep(grammar, _) => Some(grammar),
            Syntax::Table(entry) => Some(entry.grammar()),
            Syntax::Embedded(_) => None,
        }
    }

    pub fn parse<'s>(&'static self, text: &'s str) -> Option<extract::Tree<'s>> {
        extract::Tree::parse(self.grammar()?, text, 1).ok()
    }

    pub fn embedded_code(&self, text: &str) -> Option<Code> {
        if let Syntax::Embedded(host) = self.syntax { host.code(text) } else { None }
    }

    fn library(&'static self, stub: &str) -> Facts {
        let extraction = self.extract(stub).expect("a stub is small and shallow");
        debug_assert_eq!(extraction.shortfall, None, "the {} stub must parse", self.name);
        extraction.facts
    }
}

type Lookup = LazyLock<FxHashMap<&'static str, &'static Language>>;

fn by(keys: fn(&'static Language) -> &'static [&'static str]) -> FxHashMap<&'static str, &'static Language> {
    // Of two that share an extension, the first is assumed until `dialect` has seen the text.
    ALL.iter().rev().flat_map(|&language| keys(language).iter().map(move |&key| (key, language))).collect()
}

pub fn named(name: &str) -> Option<&'static Language> {
    static BY_NAME: Lookup = LazyLock::new(|| by(|language| std::slice::from_ref(&language.name)));
    BY_NAME.get(name).copied()
}

pub fn with_extension(extension: &str) -> Option<&'static Language> {
    static BY_EXTENSION: Lookup = LazyLock::new(|| by(|language| language.extensions));
    BY_EXTENSION.get(extension).copied()
}

/// By the file's name or extension. `Makefile.am` and `Dockerfile.dev` count, but `Dockerfile.md` does not.
pub fn of_path(path: &str) -> Option<&'static Language> {
    static BY_FILE_NAME: Lookup = LazyLock::new(|| by(Language::file_names));
    let (name, extension) = (paths::file_name(path), paths::extension(path).to_lowercase());
    let variant = || {
        let is_other = matches!(&*extension, "md" | "rst" | "txt" | "html" | "json" | "yml" | "yaml" | "dockerignore");
        let stem = name.split('.').next().filter(|stem| !is_other && stem.ends_with("file"))?;
        BY_FILE_NAME.get(stem).copied()
    };
    BY_FILE_NAME.get(name).copied().or_else(|| with_extension(&extension)).or_else(variant)
}

/// The language of a file. The `[languages]` table of `sdl.toml` comes ahead of the built-in extensions.
pub fn configured(config: &Config, path: &str) -> Option<&'static Language> {
    let extension = paths::extension(path).to_lowercase();
    match config.languages.get(&extension) {
        Some(name) => named(name),
        None => of_path(path),
    }
}

/// Fails if `sdl.toml` names a language that this build does not have.
pub fn check_configured(config: &Config) -> Result<()> {
    let Some(unknown) = config.languages.values().find(|name| named(name).is_none()) else { return Ok(()) };
    let known: Vec<&str> = ALL.iter().map(|language| language.name).collect();
    Err(config::invalid(&format!("no language is called `{unknown}`; use {}", known.join(", "))))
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
