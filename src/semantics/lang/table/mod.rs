//! The basic tier: languages that are each one row of a table, and that share one reader. `rows` holds the table and
//! explains how a row is written.
//!
//! Invariant: a row's grammar and patterns are loaded only when a file of that language is first parsed. Listing the
//! languages and linking stored facts load none.

mod docs;
mod imports;
mod modules;
mod names;
mod path;
mod patterns;
mod reader;
#[cfg_attr(not(feature = "all-languages"), allow(dead_code))]
mod rows;
mod symbols;

use std::sync::{LazyLock, OnceLock};

use super::{Api, Language, SurfaceRules, Syntax};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Grammar, Node, Role};
use crate::semantics::facts::{Expr, Facts, Form, Symbol, TOP_LEVEL, UNKNOWN};
use crate::semantics::link::{Layout, Modules, Rules};
use patterns::Patterns;
use rows::Row;

/// A row of the table, with everything that is worked out from it.
pub struct Entry {
    row: &'static Row,
    /// The linker tells languages apart by the address of their rules, so each has its own.
    rules: Rules,
    loaded: OnceLock<Loaded>,
}

/// What it takes to read a file.
struct Loaded {
    grammar: Grammar,
    patterns: Patterns,
}

static ORDINARY: Api = Api::DEFAULT;
static TOOLING: Api =
    Api { surface: SurfaceRules { is_public_file: |_| false, ..SurfaceRules::UNLISTED }, ..Api::DEFAULT };

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| rows::all().map(Entry::new).collect());

pub static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| ENTRIES.iter().map(language).collect());

fn language(entry: &'static Entry) -> Language {
    Language {
        name: entry.row.name,
        extensions: entry.row.extensions,
        rules: &entry.rules,
        api: if entry.row.is_tooling { &TOOLING } else { &ORDINARY },
        syntax: Syntax::Table(entry),
    }
}

impl Entry {
    fn new(row: &'static Row) -> Self {
        let rules = Rules {
            implicit_members: true,
            namesakes_compete: true,
            is_basic: true,
            ..Rules::new(find_modules, empty_library)
        };
        Self { row, rules, loaded: OnceLock::new() }
    }

    pub fn file_names(&self) -> &'static [&'static str] {
        self.row.file_names
    }

    fn loaded(&self) -> &Loaded {
        self.loaded.get_or_init(|| {
            let patterns = Patterns::parse(self.row.patterns);
            let roles = [(Role::Comment, patterns.comments), (Role::Decorator, patterns.decorators)];
            Loaded { grammar: Grammar::new((self.row.grammar)(), &roles), patterns }
        })
    }

    pub fn grammar(&self) -> &Grammar {
        &self.loaded().grammar
    }

    pub fn read(&'static self, out: &mut Collector, root: Node) {
        reader::read(self.row, &self.loaded().patterns, out, root);
    }
}

/// Rules hold a plain function that is the same for all rows, so the row is found again from the files' rules.
fn find_modules<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let rules = layout.units[layout.files[0].index()].rules;
    let entry = ENTRIES.iter().find(|entry| std::ptr::eq(&entry.rules, rules)).expect("only entries have these rules");
    modules::find(entry.row, layout)
}

/// The facts of an empty file. They are put together here, since parsing one would load a grammar.
fn empty_library() -> Facts {
    let mut facts = Facts { exprs: vec![Expr::Unknown], ..Facts::default() };
    let name = facts.names.push("");
    facts.symbols.push(Symbol {
        name,
        key: name,
        parent: TOP_LEVEL,
        kind: Kind::Module,
        form: Form::Plain,
        visibility: Visibility::Public,
        generics: Box::default(),
        params: Box::default(),
        receiver: UNKNOWN,
        value: UNKNOWN,
        bases: Box::default(),
    });
    facts
}

#[cfg(feature = "all-languages")]
#[test]
fn patterns_name_only_what_their_grammars_have() {
    let unknown = |row: &Row| (row.name, Patterns::parse(row.patterns).unknown_names(&(row.grammar)()));
    let faulty: Vec<_> = rows::all().map(unknown).filter(|(_, names)| !names.is_empty()).collect();
    assert_eq!(faulty, []);
}
