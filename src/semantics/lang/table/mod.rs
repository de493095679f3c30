//! The basic tier: languages that are each one row of a table, and share one reader.

mod docs;
mod modules;
mod path;
mod patterns;
mod reader;
#[cfg_attr(not(feature = "all-languages"), allow(dead_code))]
mod rows;
mod symbols;

use std::sync::{LazyLock, OnceLock};

use super::Api;
use super::{Language, Syntax};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::extract::{Grammar, Role};
use crate::semantics::facts::{Facts, Form, Symbol, TOP_LEVEL, UNKNOWN};
use crate::semantics::link::{Layout, Modules, Rules};
use patterns::Patterns;
use rows::Row;

pub struct Entry {
    row: &'static Row,
    /// The linker tells languages apart by the address of their rules, so each has its own.
    rules: Rules,
    loaded: OnceLock<(Grammar, Patterns)>,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let rules = || Rules { implicit_members: true, namesakes_compete: true, ..Rules::new(find_modules, no_library) };
    rows::all().map(|row| Entry { row, rules: rules(), loaded: OnceLock::new() }).collect()
});

pub static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    let language = |entry: &'static Entry| Language {
        name: entry.row.name,
        extensions: entry.row.extensions,
        rules: &entry.rules,
        api: &Api::DEFAULT,
        frameworks: None,
        syntax: Syntax::Table(entry),
    };
    ENTRIES.iter().map(language).collect()
});

impl Entry {
    pub fn file_names(&self) -> &'static [&'static str] {
        self.row.file_names
    }

    fn loaded(&self) -> &(Grammar, Patterns) {
        self.loaded.get_or_init(|| {
            let patterns = Patterns::parse(self.row.patterns);
            let roles = [(Role::Comment, patterns.comments), (Role::Decorator, patterns.decorators)];
            (Grammar::new((self.row.grammar)(), &roles), patterns)
        })
    }

    pub fn grammar(&self) -> &Grammar {
        &self.loaded().0
    }

    pub fn read(&'static self, out: &mut Collector, root: Node) {
        let (_, patterns) = self.loaded();
        reader::read(self.row, patterns, out, root);
    }
}

fn find_modules<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let rules = layout.units[layout.files[0].index()].rules;
    let entry = ENTRIES.iter().find(|entry| std::ptr::eq(&entry.rules, rules)).expect("only entries have these rules");
    modules::find(entry.row, layout)
}

/// Made by hand, since linking stored facts should not load a grammar.
fn no_library() -> Facts {
    let mut facts = Facts { exprs: vec![crate::semantics::facts::Expr::Unknown], ..Facts::default() };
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
