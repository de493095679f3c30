//! Finds what each module offers to other code, and what each of those names points at.
//!
//! A module offers its public symbols, the names that only its importers see, and what its reader marked with
//! [`special::EXPORT`]. If it has a list of its exports, it offers those alone. [`super::reachability`] then spells out
//! the wildcards, and finds what other packages can get at.
//!
//! Invariant: only symbols and members are read, never references. An edit inside a function changes no export.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::evaluate::Evaluator;
use super::modules::SeenFrom;
use super::program::{FileId, GlobalSymbol, Program};
use super::public_names::{self, Surface};
use super::reachability;
use super::value::Value;
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::facts::{Expr, ExprId, Member, NameHash, Reach, Space, special};

const LISTED: NameHash = NameHash::of_const(special::LISTED);
/// One import can bring a type, a value and a macro of the same name.
const SPACES: [Space; 3] = [Space::TERM, Space::TYPE, Space::MACRO];

/// One meaning of a name that a file exports.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Export<'p> {
    /// It is `module.name` for an export of a module inside the file.
    pub name: String,
    pub target: Exported<'p>,
    /// Whether code outside the package can get at it.
    pub is_reachable: bool,
}

/// What an export points at.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exported<'p> {
    Symbol {
        file: FileId,
        key: &'p str,
    },
    /// The name is empty for the module itself.
    Outside {
        module: String,
        name: String,
    },
    /// Something that is no symbol, such as `a` in `export const { a } = load()`.
    Value,
}

/// A name that a module offers by itself, and not through a wildcard. A wildcard is an offer named `*`.
pub(super) struct Offer<'p> {
    pub name: &'p str,
    pub target: Exported<'p>,
    /// The symbol that `target` names.
    pub symbol: Option<GlobalSymbol>,
    /// Where it was imported from, if it is a re-export of a module of the repository.
    pub source: Option<NameIn<'p>>,
    /// Whether it is kept out of the documentation, and so is no promise to users.
    pub is_hidden: bool,
}

/// A name in a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NameIn<'p> {
    pub module: GlobalSymbol,
    pub name: &'p str,
}

/// The offers of each module that has any.
pub(super) type Offers<'p> = BTreeMap<GlobalSymbol, Vec<Offer<'p>>>;

/// The sorted exports of each file of the repository, by its id, and what the whole tree offers to the world.
pub fn exports<'p>(program: &'p Program<'p>) -> (Vec<Vec<Export<'p>>>, Surface<'p>) {
    let files = (0..program.units.len() as u32).into_par_iter().map(FileId);
    let listed = files.filter(|&file| program.family(file).rules.lists_exports);
    let offers: Offers = listed.flat_map_iter(|file| offers_of_file(program, file)).collect();
    let entries = reachability::entries(program, &offers);
    let surface = public_names::surface(program, &entries);
    (reachability::complete(program, entries), surface)
}

fn offers_of_file<'p>(program: &'p Program<'p>, file: FileId) -> Offers<'p> {
    let mut evaluator = Evaluator::new(program, file);
    let mut offers = Offers::new();
    for (module, _) in program.symbols(file) {
        if program.scopes_outwards(module).all(|scope| program.kind(scope) == Kind::Module) {
            offers.insert(module, evaluator.offers_of(module));
        }
    }
    offers
}

impl<'p> Evaluator<'p> {
    fn offers_of(&mut self, module: GlobalSymbol) -> Vec<Offer<'p>> {
        let facts = self.program.facts(module.file);
        let list = facts.members_named(module.index, LISTED);
        let members = if list.is_empty() { facts.members_of(module.index) } else { list };
        let mut offers = Vec::new();
        for member in members {
            self.renew_allowance();
            offers.extend(self.offers_by(module, member));
        }
        offers
    }

    /// What one member of a module offers, which is nothing if it is private.
    fn offers_by(&mut self, module: GlobalSymbol, member: &Member) -> Vec<Offer<'p>> {
        let facts = self.program.facts(module.file);
        let name = facts.names.text(member.name);
        let value = facts.expr(member.value);
        if [special::EXPORT, special::HIDDEN_EXPORT, special::LISTED].contains(&name) {
            let &Expr::Keyword(label, exported) = value else { return Vec::new() };
            let mut offers = self.offers_named(module, facts.names.text(label), exported);
            for offer in &mut offers {
                offer.is_hidden = name == special::HIDDEN_EXPORT;
            }
            return offers;
        }
        if name == special::DELEGATE {
            // After `module.exports = require("./cart")`, a module has all the names of the other.
            let mut offers = self.offers_named(module, special::WILDCARD, member.value);
            offers.retain(|offer| offer.symbol.is_some_and(GlobalSymbol::is_top_level));
            return offers;
        }
        match (member.reach, value) {
            _ if name == special::PROPS => Vec::new(),
            (Reach::Outside, _) => self.offers_named(module, name, member.value),
            (Reach::Both, &Expr::Symbol(index)) if facts.symbols[index.index()].visibility == Visibility::Public => {
                self.offers_named(module, name, member.value)
            }
            (Reach::Both, _) if self.is_exported_import(module, name, member.value) => {
                let mut offers = self.offers_named(module, name, member.value);
                offers.retain(|offer| offer.symbol.is_some() || offer.source.is_some());
                offers
            }
            _ => Vec::new(),
        }
    }

    /// Whether a module offers a name merely by importing it. `import shop` is never such an import.
    fn is_exported_import(&self, module: GlobalSymbol, name: &str, value: ExprId) -> bool {
        let facts = self.program.facts(module.file);
        let imported_from = match *facts.expr(value) {
            Expr::Member { base, .. } => base,
            _ if name == special::WILDCARD => value,
            _ => return false,
        };
        matches!(facts.expr(imported_from), Expr::Import(_))
            && !name.starts_with('_')
            && self.family.modules.exports_its_imports(module.file)
    }

    /// One offer for each thing that `value` means.
    fn offers_named(&mut self, module: GlobalSymbol, name: &'p str, value: ExprId) -> Vec<Offer<'p>> {
        let program = self.program;
        let source = self.source_of(module, value);
        let mut meanings = SPACES.map(|space| self.resolve(module.file, value, space));
        // After `module.exports = Cart`, requiring the module gives the class.
        if name != special::WILDCARD
            && let Some(required) = meanings[0].first_definition().filter(|symbol| symbol.is_top_level())
            && let Some(sole_export @ Value::Named(..)) = self.sole_export(required)
        {
            meanings.fill(sole_export);
        }
        let symbols = self.symbols_among(&meanings);
        if symbols.is_empty() {
            let target = meanings.iter().find_map(outside_target).unwrap_or(Exported::Value);
            return vec![Offer { name, target, symbol: None, source, is_hidden: false }];
        }
        let offer = |symbol: GlobalSymbol| {
            let target = Exported::Symbol { file: symbol.file, key: program.key(symbol) };
            Offer { name, target, symbol: Some(symbol), source, is_hidden: false }
        };
        symbols.into_iter().map(offer).collect()
    }

    /// The symbols of the repository that some values name.
    fn symbols_among(&self, meanings: &[Value]) -> Vec<GlobalSymbol> {
        let program = self.program;
        let mut symbols = Vec::new();
        for meaning in meanings {
            if let Value::Named(candidates, _) = meaning {
                symbols.extend(candidates.iter().map(|candidate| candidate.symbol));
            }
        }
        symbols.retain(|&symbol| {
            !program.is_library(symbol.file) && (symbol.is_top_level() || program.declaration(symbol).has_row())
        });
        symbols.sort_unstable();
        symbols.dedup();
        // After Rust's `mod parse; pub use parse::parse;` the name has two meanings, but the module is private.
        if symbols.iter().any(|symbol| !symbol.is_top_level()) {
            symbols.retain(|symbol| !symbol.is_top_level());
        }
        symbols
    }

    /// The module and name that `value` is imported from, be that on the spot or elsewhere in `module`.
    fn source_of(&mut self, module: GlobalSymbol, value: ExprId) -> Option<NameIn<'p>> {
        let facts = self.program.facts(module.file);
        let mut value = value;
        if let Expr::Free { name, .. } = *facts.expr(value) {
            let bindings = facts.members_named(module.index, facts.names.hash(name));
            value = bindings.iter().find(|binding| SeenFrom::Inside.sees(binding))?.value;
        }
        let Expr::Member { base, name, .. } = *facts.expr(value) else { return None };
        let source = self.resolve(module.file, base, Space::TYPE).first_definition()?;
        if self.program.kind(source) != Kind::Module {
            return None;
        }
        Some(NameIn { module: source, name: facts.names.text(name) })
    }
}

fn outside_target<'p>(meaning: &Value) -> Option<Exported<'p>> {
    let Value::Outside(outsider) = meaning else { return None };
    let (module, name) = outsider.origin.as_ref()?.module_and_name();
    Some(Exported::Outside { module: module.to_owned(), name: name.to_owned() })
}
