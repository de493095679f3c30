//! Finds what a name meant before a change, given the place where it is missing after it.
//!
//! Invariant: the answer comes from a lookup in the earlier program, never from a symbol that merely has the name.

use rustc_hash::FxHashMap;

use super::{Missing, Place, named_by};
use crate::base::ids::SymbolId;
use crate::semantics::facts::{Expr, ExprId, NameHash, Space};
use crate::semantics::link::evaluate::Evaluator;
use crate::semantics::link::findings::is_credible;
use crate::semantics::link::names::SpelledName;
use crate::semantics::link::program::{FileId, GlobalSymbol, Program};
use crate::semantics::link::value::Value;

/// The earlier program, as one file saw it.
pub struct Earlier<'p> {
    program: &'p Program<'p>,
    file: Option<FileId>,
    evaluator: Option<Evaluator<'p>>,
    /// The file's uses, by the key of the symbol that holds each and by its shape.
    uses: FxHashMap<(&'p str, u64), ExprId>,
    /// Its uses of functions and types that are declared inside a function, by the key of the user and by their name.
    local_uses: FxHashMap<(&'p str, &'p str), GlobalSymbol>,
    /// The types that have been looked for by id.
    types: FxHashMap<SymbolId, Option<GlobalSymbol>>,
}

impl<'p> Earlier<'p> {
    /// `file` is `None` for a file that is new.
    pub fn new(program: &'p Program<'p>, file: Option<FileId>) -> Self {
        let mut earlier = Self {
            program,
            file,
            evaluator: None,
            uses: FxHashMap::default(),
            local_uses: FxHashMap::default(),
            types: FxHashMap::default(),
        };
        let Some(file) = file else { return earlier };
        let facts = program.facts(file);
        let shapes = facts.expr_shapes();
        for reference in &facts.references {
            let named = named_by(facts, reference);
            let user = program.key(file.symbol(reference.from));
            earlier.uses.insert((user, shapes[named.index()]), named);
            if let &Expr::Symbol(local) = facts.expr(named) {
                earlier.local_uses.insert((user, program.name_text(file.symbol(local))), file.symbol(local));
            }
        }
        earlier.evaluator(file).prepare_lineages();
        earlier
    }

    /// What the use with this shape meant inside the symbol `within`, if the file had it.
    pub fn same_use(&mut self, within: &SymbolId, shape: u64) -> Option<SymbolId> {
        let file = self.file?;
        let named = *self.uses.get(&(within.key(), shape))?;
        let found = self.evaluator(file).resolve(file, named, Space::ANY);
        self.symbol_of(&found)
    }

    /// Whether the file had such a use of a member, and its receiver had that member.
    pub fn had_member(&mut self, within: &SymbolId, shape: u64) -> bool {
        let (Some(file), Some(&named)) = (self.file, self.uses.get(&(within.key(), shape))) else { return false };
        let facts = self.program.facts(file);
        let &Expr::Member { base, name, space } = facts.expr(named) else { return false };
        let evaluator = self.evaluator(file);
        let receiver = match evaluator.value(file, base) {
            Value::Class(instance) => (*instance).clone(),
            value => value,
        };
        receiver
            .options()
            .iter()
            .any(|option| evaluator.instance_member(option, facts.names.hash(name), space).is_some())
    }

    /// The local declaration that a bare name meant inside the symbol `within`. Its use has another shape once it is gone.
    pub fn local(&self, within: &SymbolId, name: &str) -> Option<SymbolId> {
        self.symbol_of(&Value::named(*self.local_uses.get(&(within.key(), name))?))
    }

    /// What the name meant in the place where it is missing. `to_earlier` gives the id that a symbol had.
    pub fn in_place(&mut self, missing: &Missing, to_earlier: impl Fn(&SymbolId) -> SymbolId) -> Option<SymbolId> {
        let name = SpelledName { text: &missing.name, hash: NameHash::of(&missing.name) };
        let found = match &missing.place {
            Place::Types(types) => return self.in_types(&types.ids, missing, to_earlier),
            Place::Scope(types) => {
                if let Some(member) = self.in_types(&types.ids, missing, to_earlier) {
                    return Some(member);
                }
                let file = self.file?;
                self.evaluator(file).free_name(file.top_level(), name, missing.space)
            }
            Place::Module(module) => {
                let module = self.program.file_at(to_earlier(module).path())?;
                self.evaluator(module).module_member(module.top_level(), name, missing.space)
            }
            Place::Package(package) => {
                let user = self.file.or_else(|| self.file_of_package(package))?;
                self.evaluator(user).member(&Value::Package(package.as_str().into()), name, missing.space)
            }
            Place::Absent { importer, specifier } => {
                let importer = self.program.file_at(to_earlier(importer).path())?;
                self.evaluator(importer).import(importer, specifier)
            }
        };
        self.symbol_of(&found)
    }

    fn in_types(
        &mut self,
        types: &[SymbolId],
        missing: &Missing,
        to_earlier: impl Fn(&SymbolId) -> SymbolId,
    ) -> Option<SymbolId> {
        for id in types {
            let Some(class) = self.type_with_id(to_earlier(id)) else { continue };
            let name = SpelledName { text: &missing.name, hash: NameHash::of(&missing.name) };
            let evaluator = self.evaluator(class.file);
            let instance = evaluator.instance_of(Value::named(class));
            let found = evaluator.member(&instance, name, missing.space);
            if let Some(member) = self.symbol_of(&found) {
                return Some(member);
            }
        }
        None
    }

    fn type_with_id(&mut self, id: SymbolId) -> Option<GlobalSymbol> {
        let program = self.program;
        *self.types.entry(id).or_insert_with_key(|id| {
            let mut symbols = program.symbols(program.file_at(id.path())?);
            let (found, _) =
                symbols.find(|(symbol, declared)| declared.has_row() && program.key(*symbol) == id.key())?;
            Some(found)
        })
    }

    /// An evaluator of the file's own family. A new file has none, and borrows that of the place where it looks.
    fn evaluator(&mut self, looked_in: FileId) -> &mut Evaluator<'p> {
        let evaluator = self.evaluator.get_or_insert_with(|| Evaluator::new(self.program, looked_in));
        evaluator.renew_allowance();
        evaluator
    }

    fn file_of_package(&self, package: &str) -> Option<FileId> {
        let program = self.program;
        let declared = program.families.iter().find_map(|family| family.package_files.get(&NameHash::of(package)));
        if let Some(&file) = declared.and_then(|files| files.first()) {
            return Some(file);
        }
        // The package is a namespace block, or holds only other packages.
        (0..program.units.len() as u32).map(FileId).find(|&file| {
            let first_block =
                program.symbols(file).take(2).last().and_then(|(symbol, _)| program.package_around(symbol));
            first_block
                .and_then(|name| name.strip_prefix(package))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }

    /// The symbol of the repository that a value surely names. A package counts as its first file.
    fn symbol_of(&self, found: &Value) -> Option<SymbolId> {
        let symbol = match found {
            Value::Named(candidates, evidence) if is_credible(*evidence) => candidates[0].symbol,
            Value::Package(package) => self.file_of_package(package)?.top_level(),
            _ => return None,
        };
        if self.program.is_library(symbol.file)
            || !(symbol.is_top_level() || self.program.declaration(symbol).has_row())
        {
            return None;
        }
        // What only filled in for a part of the platform, as a polyfill does, is the platform's once it is gone.
        let package =
            if let Value::Package(package) = found { Some(&**package) } else { self.program.package_around(symbol) };
        if package.is_some_and(|package| self.program.family(symbol.file).modules.is_borrowed(symbol.file, package)) {
            return None;
        }
        Some(self.program.id(symbol))
    }
}
