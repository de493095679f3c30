//! Lists the languages, and finds the language of a file.
//!
//! A deep language has a folder of its own, with a reader of syntax trees, its module rules, its API policy, and a stub
//! of the standard types that a project's types flow through. The other languages are in `embedded` and `table`.
//!
//! Invariant: all that differs between languages is reached through a [`Language`], so no code compares their names.

mod api;
mod c;
pub mod compat;
mod cpp;
mod csharp;
mod dart;
mod derived;
mod dialect;
mod embedded;
mod excuses;
mod exhaustion;
#[cfg(test)]
mod facts_tests;
mod go;
mod implicit;
mod java;
mod jvm;
mod kotlin;
mod packages;
mod php;
mod platforms;
mod python;
mod ruby;
mod rust;
mod scala;
mod script;
mod surface;
mod swift;
mod table;
pub mod templates;
mod typing;
pub mod usage;
mod walk;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::base::config::{self, Config};
use crate::base::error::Result;
use crate::base::kinds::Reason;
use crate::base::paths;
use crate::semantics::extract::occurrences::{self, Occurrence};
use crate::semantics::extract::{self, Extraction, Grammar, Purpose, Reader};
use crate::semantics::extract::{Collector, Definition, Node};
use crate::semantics::facts::Facts;
use crate::semantics::frameworks;
use crate::semantics::link::Rules;
pub use api::{Address, Api, AsyncMatters, ExtraArguments, TestSetup};
pub use derived::{derived_names, extends_outside_type};
pub use embedded::Code;
pub use implicit::{is_called_by_runtime, is_inert_base, overrides_privately, written_bases};
pub use platforms::{Schema, may_call, may_use, may_use_in_browser, of_script, schema_of};
pub use surface::{SurfaceRules, has_modifier};
use walk::Walk;

static DEEP: [&Language; 16] = [
    &c::C,
    &cpp::CPP,
    &csharp::CSHARP,
    &dart::DART,
    &go::GO,
    &java::JAVA,
    &script::JAVASCRIPT,
    &kotlin::KOTLIN,
    &php::PHP,
    &python::PYTHON,
    &ruby::RUBY,
    &rust::RUST,
    &scala::SCALA,
    &swift::SWIFT,
    &script::TSX,
    &script::TYPESCRIPT,
];

/// Every language of this build, in the order in which `sdl languages` lists them.
pub static ALL: LazyLock<Vec<&Language>> = LazyLock::new(|| {
    let mut basic: Vec<_> = table::LANGUAGES.iter().collect();
    basic.sort_by_key(|language| language.name);
    [&DEEP[..], embedded::ALL, &basic].concat()
});

pub struct Language {
    pub name: &'static str,
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    /// How its names and imports resolve.
    pub rules: &'static Rules,
    /// Which changes break the users of a symbol.
    pub api: &'static Api,
    syntax: Syntax,
}

/// How a language is parsed and read. There is one way for each tier.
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
            Self::Embedded => "components, templates and code cells, whose code is linked as that of its deep language",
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

    /// Names the files, such as `Makefile`, that are known by their whole name.
    pub fn file_names(&self) -> &'static [&'static str] {
        if let Syntax::Table(entry) = self.syntax { entry.file_names() } else { &[] }
    }

    pub fn extract(&'static self, text: &str) -> Result<Extraction, Reason> {
        self.read(text, Purpose::Index)
    }

    /// Like [`Self::extract`], but also collects the comments and strings in which requirements may be named.
    pub fn extract_with_remarks(&'static self, text: &str) -> Result<Extraction, Reason> {
        self.read(text, Purpose::Remarks)
    }

    /// The facts with all that a delta needs in order to check the file's code.
    pub fn facts_to_check(&'static self, text: &str) -> Result<Facts, Reason> {
        Ok(self.read(text, Purpose::Check)?.facts)
    }

    fn read(&'static self, text: &str, purpose: Purpose) -> Result<Extraction, Reason> {
        match &self.syntax {
            Syntax::Deep(grammar, read) => self.extract_with(grammar, read, text, purpose),
            Syntax::Embedded(host) => host.extract(text, purpose),
            Syntax::Table(entry) => {
                self.extract_with(entry.grammar(), |out, root| entry.read(out, root), text, purpose)
            }
        }
    }

    fn extract_with(
        &self,
        grammar: &'static Grammar,
        read: impl FnOnce(&mut Collector, Node),
        text: &str,
        purpose: Purpose,
    ) -> Result<Extraction, Reason> {
        let find_wiring = |root: Node, imports: &[String], definitions: &[Definition]| {
            frameworks::rows(root, self.rules.frameworks, imports, definitions)
        };
        let read = |out: &mut Collector, root: Node| {
            read(out, root);
            for framework in self.rules.frameworks.all {
                out.render_views((framework.views)(root));
            }
            if out.is_checking() {
                out.excused = self.api.usage.excuses.lines(root);
            }
        };
        extract::extract(grammar, read, find_wiring, text, purpose)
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

    /// Where `name` stands in the code of a file. It is `None` if the file cannot be parsed.
    pub fn occurrences(&'static self, text: &str, name: &str) -> Option<Vec<Occurrence>> {
        match &self.syntax {
            Syntax::Deep(grammar, read) => occurrences::find(grammar, read, text, name),
            Syntax::Table(entry) => occurrences::find(entry.grammar(), |out, root| entry.read(out, root), text, name),
            Syntax::Embedded(host) => {
                let code = host.code(text)?;
                code.language.occurrences(&code.text, name)
            }
        }
    }

    pub fn embedded_code(&self, text: &str) -> Option<Code> {
        if let Syntax::Embedded(host) = self.syntax { host.code(text) } else { None }
    }

    /// Reads the stub of the standard library, or of a framework.
    fn library(&'static self, stub: &str) -> Facts {
        let extraction = self.extract(stub).expect("a stub is small and shallow");
        debug_assert_eq!(extraction.shortfall, None, "the {} stub must parse", self.name);
        extraction.facts
    }
}

type Lookup = FxHashMap<&'static str, &'static Language>;

/// Makes a lookup from each of the `keys` of a language to that language.
fn lookup_by(keys: fn(&'static Language) -> &'static [&'static str]) -> Lookup {
    let mut lookup = Lookup::default();
    for &language in ALL.iter() {
        for &key in keys(language) {
            // Of two languages that share an extension, the first is assumed until `dialect` has seen the text.
            lookup.entry(key).or_insert(language);
        }
    }
    lookup
}

pub fn named(name: &str) -> Option<&'static Language> {
    static BY_NAME: LazyLock<Lookup> = LazyLock::new(|| lookup_by(|language| std::slice::from_ref(&language.name)));
    BY_NAME.get(name).copied()
}

pub fn with_extension(extension: &str) -> Option<&'static Language> {
    static BY_EXTENSION: LazyLock<Lookup> = LazyLock::new(|| lookup_by(|language| language.extensions));
    BY_EXTENSION.get(extension).copied()
}

/// Finds the language of a file by its name or its extension.
pub fn of_path(path: &str) -> Option<&'static Language> {
    static BY_FILE_NAME: LazyLock<Lookup> = LazyLock::new(|| lookup_by(Language::file_names));
    let name = paths::file_name(path);
    if let Some(language) = BY_FILE_NAME.get(name) {
        return Some(language);
    }
    // An extension can have two parts, as in `cart.blade.php`.
    if let Some((dot, _)) = name.rmatch_indices('.').nth(1)
        && let Some(language) = with_extension(&name[dot + 1..])
    {
        return Some(language);
    }
    let extension = paths::extension(path).to_lowercase();
    if let Some(language) = with_extension(&extension) {
        return Some(language);
    }
    if embedded::html::may_be_text_template(path) {
        return Some(&embedded::html::JINJA);
    }
    // `Makefile.am` and `Dockerfile.dev` are variants of such a file, but `Dockerfile.md` is only about one.
    let is_about_it = matches!(&*extension, "md" | "rst" | "txt" | "html" | "json" | "yml" | "yaml" | "dockerignore");
    let stem = name.split('.').next()?;
    if is_about_it || !stem.ends_with("file") {
        return None;
    }
    BY_FILE_NAME.get(stem).copied()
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

/// Whether a name is written like `MAX_SIZE`, and not like `MaxSize`.
fn is_shouted(name: &str) -> bool {
    starts_upper(name) && !name.contains(char::is_lowercase)
}

/// The position from 0 of the item that a name such as `_1` or `$1` reads.
fn tuple_position(name: &str, mark: char) -> Option<usize> {
    name.strip_prefix(mark)?.parse::<usize>().ok()?.checked_sub(1)
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Gives `c` for `a.b.c`.
fn last_segment(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}
