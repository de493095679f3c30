//! Finds the uses of a symbol that its visibility rules out.
//!
//! Invariant: each audience is at least as wide as the language's own, so a use outside it is surely an error.

use rustc_hash::FxHashMap;

use super::Outcome;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Evidence, Kind};
use crate::base::paths;
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Reference, Space, special};
use crate::semantics::link::evaluate::Evaluator;
use crate::semantics::link::program::GlobalSymbol;
use crate::semantics::link::value::Value;

/// The names, without extension, of the files whose inner modules lie beside them.
const FOLDER_MODULES: [&str; 3] = ["mod", "lib", "main"];

/// The code that may use a symbol.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Everyone,
    File,
    /// The outermost type around it. For a symbol outside any type, that is its file.
    Type,
    /// Its type, and those that extend it or that it extends.
    Relatives,
    RelativesAndPackage,
    Package,
    Project,
    /// Its module, and the modules inside that one.
    Module,
    /// The module around its own, and the modules inside that one.
    OuterModule,
}

impl Evaluator<'_> {
    /// The symbol that a reference means, if that is among `narrowed` and the code is not in its audience.
    pub(super) fn out_of_reach(
        &mut self,
        reference: &Reference,
        named: ExprId,
        narrowed: &FxHashMap<&SymbolId, Audience>,
    ) -> Option<SymbolId> {
        // A component's template is a part of its class, though it lies in another file.
        if narrowed.is_empty() || self.program.facts(self.home).is_marked(special::COMPONENT) {
            return None;
        }
        let user = self.home.symbol(reference.from);
        let meanings = self.meanings(reference, named)?;
        let mut hidden = None;
        for symbol in meanings {
            let id = self.program.id(symbol);
            if self.is_in_audience(user, symbol, *narrowed.get(&id)?) {
                return None;
            }
            hidden = Some(id);
        }
        hidden
    }

    /// The first step of a path that takes a name from a module which keeps that name to itself.
    pub(super) fn private_step(&mut self, reference: &Reference, named: ExprId) -> Option<Outcome> {
        let program = self.program;
        let facts = program.facts(self.home);
        let user = self.home.symbol(reference.from);
        let mut step = named;
        while let Expr::Member { base, name, .. } = *facts.expr(step) {
            step = base;
            let Some(module) = self.value(self.home, base).first_definition() else { continue };
            let name = facts.names.text(name);
            if module.is_top_level()
                && program.facts(module.file).checks.private_names.contains(name)
                && self.binds_once(module, name)
                && !(program.package_around(user) == program.package_around(module) && self.is_inside(user, module))
            {
                return Some(Outcome::PrivateStep { module: program.id(module), name: name.to_owned() });
            }
        }
        None
    }

    /// Whether a module binds a name just once. A private import can share its name with a public item of another kind.
    fn binds_once(&self, module: GlobalSymbol, name: &str) -> bool {
        self.program.facts(module.file).members_named(module.index, NameHash::of(name)).len() == 1
    }

    /// What a reference may mean. Of overloads and constructors, only those count that can take its arguments.
    fn meanings(&mut self, reference: &Reference, named: ExprId) -> Option<Vec<GlobalSymbol>> {
        let program = self.program;
        let Value::Named(mut found, Evidence::Receiver | Evidence::Import | Evidence::Scope) =
            self.resolve(self.home, named, Space::ANY)
        else {
            return None;
        };
        let Expr::Call { args, .. } = program.facts(self.home).expr(reference.expr) else {
            return Some(found.iter().map(|candidate| candidate.symbol).collect());
        };
        if reference.kind == EdgeKind::Call
            && program.kind(found[0].symbol).is_class_like()
            && let Some(constructors) = self.constructors_of_class(found[0].symbol)
            && constructors.iter().all(|constructor| program.kind(constructor.symbol) == Kind::Constructor)
            && program.declaration(found[0].symbol).visibility >= program.declaration(constructors[0].symbol).visibility
        {
            found = constructors;
        }
        let mut symbols: Vec<GlobalSymbol> = found.iter().map(|candidate| candidate.symbol).collect();
        if symbols.len() > 1 {
            let args = self.arguments(self.home, args);
            symbols.retain(|&overload| {
                let matching = self.match_arguments(overload, args);
                !matching.lacks_required && matching.slots.iter().all(Option::is_some)
            });
        }
        Some(symbols)
    }

    fn is_in_audience(&mut self, user: GlobalSymbol, symbol: GlobalSymbol, audience: Audience) -> bool {
        let program = self.program;
        let is_same_package = program.package_around(user) == program.package_around(symbol);
        match audience {
            Audience::Everyone => true,
            Audience::File => user.file == symbol.file,
            Audience::Type => match self.types_around(program.parent(symbol)).last() {
                Some(&outermost) if program.kind(outermost) != Kind::Interface => {
                    self.types_around(user).contains(&outermost)
                }
                // The private members of a trait belong to the classes that use it.
                Some(_) => self.are_relatives(user, symbol),
                None => user.file == symbol.file,
            },
            Audience::Relatives => self.are_relatives(user, symbol),
            Audience::RelativesAndPackage => is_same_package || self.are_relatives(user, symbol),
            Audience::Package => is_same_package,
            Audience::Project => self.family.modules.project(user.file) == self.family.modules.project(symbol.file),
            Audience::Module => {
                is_same_package && self.module_around(symbol).is_none_or(|module| self.is_inside(user, module))
            }
            Audience::OuterModule => {
                is_same_package && self.module_around(symbol).is_none_or(|module| self.is_inside_outer(user, module))
            }
        }
    }

    /// The types that the code of a symbol lies in, innermost first.
    fn types_around(&mut self, symbol: GlobalSymbol) -> Vec<GlobalSymbol> {
        let program = self.program;
        let is_type =
            |&scope: &GlobalSymbol| program.kind(scope).is_class_like() || program.form(scope) == Form::Extension;
        program.scopes_outwards(symbol).filter(is_type).filter_map(|scope| self.this_in(scope).class()).collect()
    }

    fn are_relatives(&mut self, user: GlobalSymbol, member: GlobalSymbol) -> bool {
        let owners = self.types_around(self.program.parent(member));
        let Some(&owner) = owners.first() else { return true };
        for class in self.types_around(user) {
            if owners.contains(&class) || self.may_extend(class, owner) || self.extends(owner, class) {
                return true;
            }
        }
        false
    }

    fn extends(&mut self, class: GlobalSymbol, base: GlobalSymbol) -> bool {
        self.lineage(class).iter().any(|ancestor| ancestor.class() == Some(base))
    }

    fn may_extend(&mut self, class: GlobalSymbol, base: GlobalSymbol) -> bool {
        self.extends(class, base) || self.lineage(class).contains(&Value::Unknown)
    }

    fn module_around(&self, symbol: GlobalSymbol) -> Option<GlobalSymbol> {
        let program = self.program;
        let is_module =
            |&scope: &GlobalSymbol| program.kind(scope) == Kind::Module && program.form(scope) != Form::Extension;
        program.scopes_outwards(program.parent(symbol)).find(is_module)
    }

    /// Whether the code of `user` is in a module, or in one inside it.
    fn is_inside(&self, user: GlobalSymbol, module: GlobalSymbol) -> bool {
        let program = self.program;
        if user.file == module.file {
            return program.scopes_outwards(user).any(|scope| scope == module);
        }
        let path = program.path(module.file);
        let is_package_root = program.package_around(module) == Some(path);
        let is_below = paths::folders_above(program.path(user.file)).any(|above| above == folder_of_modules(path));
        is_below || (is_package_root && module.is_top_level())
    }

    /// Whether the code of `user` is in the module around `module`, or in one inside that.
    fn is_inside_outer(&self, user: GlobalSymbol, module: GlobalSymbol) -> bool {
        if !module.is_top_level() {
            return self.module_around(module).is_none_or(|outer| self.is_inside(user, outer));
        }
        let outer = paths::parent(folder_of_modules(self.program.path(module.file)));
        let path = self.program.path(user.file);
        outer.is_empty()
            || paths::without_extension(path) == outer
            || paths::folders_above(path).any(|above| above == outer)
    }
}

/// The folder that has the files of the modules inside a file's own.
fn folder_of_modules(path: &str) -> &str {
    let has_modules_beside = FOLDER_MODULES.contains(&paths::without_extension(paths::file_name(path)));
    if has_modules_beside { paths::parent(path) } else { paths::without_extension(path) }
}
