//! Completes the exports of each module with those of its wildcards, and finds which of them other packages can use.
//!
//! The search starts at each package's entry points. All that such a module exports is reachable, and so is every
//! export on the way to it. A module that is itself exported, as by Rust's `pub mod`, counts as a further entry point.
//!
//! Invariant: each module and each name in it is visited once, however the re-exports cross.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exports::{Export, Exported, NameIn, Offer, Offers};
use super::program::{FileId, GlobalSymbol, Program};
use crate::base::kinds::Kind;
use crate::semantics::facts::{Expr, special};

/// A longer chain of wildcards is not spelled out, so that the table cannot grow with the square of the chain. The row
/// of each `*` still says where it goes on.
const MAX_WILDCARD_DEPTH: usize = 12;
/// A wildcard passes on every name but this.
const DEFAULT: &str = "default";

/// One meaning of a name that a module exports, by itself or through a wildcard.
pub(super) struct Entry<'p> {
    target: Exported<'p>,
    pub symbol: Option<GlobalSymbol>,
    /// The export that this one passes on.
    source: Option<NameIn<'p>>,
    /// Whether it, or a wildcard that passes it on, is kept out of the documentation.
    pub is_hidden: bool,
}

/// All that one module exports, by name.
type Entries<'p> = BTreeMap<&'p str, Vec<Entry<'p>>>;

pub(super) type ModuleEntries<'p> = FxHashMap<GlobalSymbol, Entries<'p>>;

pub(super) fn entries<'p>(program: &'p Program<'p>, offers: &Offers<'p>) -> ModuleEntries<'p> {
    offers.par_iter().map(|(&module, _)| (module, entries_of(program, offers, module))).collect()
}

/// The sorted exports of each file of the repository, by its id.
pub(super) fn complete<'p>(program: &'p Program<'p>, modules: ModuleEntries<'p>) -> Vec<Vec<Export<'p>>> {
    let reached = Reached::search(program, &modules);

    let mut by_file: Vec<Vec<Export>> = program.units.iter().map(|_| Vec::new()).collect();
    for (module, entries) in modules {
        for (name, meanings) in entries {
            let is_name_reached = reached.names.contains(&NameIn { module, name });
            for entry in meanings {
                let is_reachable = is_name_reached || entry.symbol.is_some_and(|symbol| reached.has(program, symbol));
                let name = name_in_file(program, NameIn { module, name });
                by_file[module.file.index()].push(Export { name, target: entry.target, is_reachable });
            }
        }
    }
    by_file.par_iter_mut().for_each(|exports| {
        exports.sort_unstable();
        exports.dedup();
    });
    by_file
}

/// Puts the modules inside the file before a name.
fn name_in_file(program: &Program, export: NameIn) -> String {
    let mut name = export.name.to_owned();
    for module in program.scopes_outwards(export.module).filter(|module| !module.is_top_level()) {
        name = [program.name_text(module), &name].join(".");
    }
    name
}

/// The offers of a module, and then those behind its wildcards. A nearer name hides one that is further away.
fn entries_of<'p>(program: &'p Program<'p>, offers: &Offers<'p>, module: GlobalSymbol) -> Entries<'p> {
    let offers_of = |module: GlobalSymbol| offers.get(&module).map_or(&[][..], Vec::as_slice);
    let mut entries = Entries::new();
    for offer in offers_of(module) {
        let entry = Entry {
            target: offer.target.clone(),
            symbol: offer.symbol,
            source: offer.source,
            is_hidden: offer.is_hidden,
        };
        entries.entry(offer.name).or_default().push(entry);
    }

    let mut visited = FxHashSet::from_iter([module]);
    let mut sources: Vec<_> = wildcard_sources(offers_of(module), false).collect();
    for _ in 0..MAX_WILDCARD_DEPTH {
        sources.retain(|&(source, _)| visited.insert(source));
        let mut passed_on = Entries::new();
        for &(source, is_hidden) in &sources {
            add_variants(program, source, is_hidden, &mut passed_on);
            for offer in offers_of(source).iter().filter(|offer| ![DEFAULT, special::WILDCARD].contains(&offer.name)) {
                let source = Some(NameIn { module: source, name: offer.name });
                let is_hidden = is_hidden || offer.is_hidden;
                let entry = Entry { target: offer.target.clone(), symbol: offer.symbol, source, is_hidden };
                passed_on.entry(offer.name).or_default().push(entry);
            }
        }
        for (name, meanings) in passed_on {
            entries.entry(name).or_insert(meanings);
        }
        sources =
            sources.iter().flat_map(|&(source, is_hidden)| wildcard_sources(offers_of(source), is_hidden)).collect();
    }
    entries
}

/// The module behind each wildcard, and whether the names that it passes on are hidden.
fn wildcard_sources(offers: &[Offer], are_all_hidden: bool) -> impl Iterator<Item = (GlobalSymbol, bool)> {
    let wildcards = offers.iter().filter(|offer| offer.name == special::WILDCARD);
    wildcards.filter_map(move |offer| Some((offer.symbol?, are_all_hidden || offer.is_hidden)))
}

/// Adds what a wildcard passes on if its source is an enum, as in Rust's `pub use Color::*`.
fn add_variants<'p>(program: &'p Program<'p>, source: GlobalSymbol, is_hidden: bool, entries: &mut Entries<'p>) {
    let facts = program.facts(source.file);
    for member in facts.members_of(source.index) {
        let &Expr::Symbol(index) = facts.expr(member.value) else { continue };
        let variant = source.file.symbol(index);
        if program.kind(variant) == Kind::Variant {
            let target = Exported::Symbol { file: variant.file, key: program.key(variant) };
            let entry = Entry { target, symbol: Some(variant), source: None, is_hidden };
            entries.entry(program.name_text(variant)).or_default().push(entry);
        }
    }
}

/// What code outside the packages can get at.
#[derive(Default)]
struct Reached<'p> {
    names: FxHashSet<NameIn<'p>>,
    symbols: FxHashSet<GlobalSymbol>,
    /// The packages that have an entry point.
    packages: FxHashSet<&'p str>,
}

impl<'p> Reached<'p> {
    fn search(program: &'p Program<'p>, modules: &ModuleEntries<'p>) -> Self {
        let names_in = |module: GlobalSymbol| {
            modules.get(&module).into_iter().flat_map(Entries::keys).map(move |&name| NameIn { module, name })
        };
        let mut reached = Self::default();
        let mut pending = Vec::new();
        for file in (0..program.units.len() as u32).map(FileId) {
            let language = &program.family(file).modules;
            if language.is_entry_point(file) {
                reached.symbols.insert(file.top_level());
                reached.packages.extend(language.package(file));
                pending.extend(names_in(file.top_level()));
            }
        }
        while let Some(export) = pending.pop() {
            // A wildcard makes the names of its source reachable, but not that module itself.
            if !reached.names.insert(export) || export.name == special::WILDCARD {
                continue;
            }
            let Some(meanings) = modules.get(&export.module).and_then(|entries| entries.get(export.name)) else {
                continue;
            };
            for entry in meanings {
                pending.extend(entry.source);
                if let Some(symbol) = entry.symbol
                    && reached.symbols.insert(symbol)
                {
                    pending.extend(names_in(symbol));
                }
            }
        }
        reached
    }

    /// An exported macro belongs to the root of its package, wherever it is written.
    fn has(&self, program: &Program, symbol: GlobalSymbol) -> bool {
        let is_in_reached_package = || program.package_around(symbol).is_some_and(|name| self.packages.contains(name));
        self.symbols.contains(&symbol) || (program.kind(symbol) == Kind::Macro && is_in_reached_package())
    }
}
