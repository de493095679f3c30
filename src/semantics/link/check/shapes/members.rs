//! Finds what a type declares and inherits, with the details of each declaration.
//!
//! The linker finds members by the names that they are bound to. A check needs the declarations themselves, in their
//! order, and also those that no name reaches.
//!
//! Invariant: a file's declarations are gone through once for each file that is checked.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::kinds::Kind;
use crate::semantics::facts::{Details, Expr, ExprId, Form, Mark, NameHash, Space};
use crate::semantics::link::check::Checker;
use crate::semantics::link::program::{FileId, GlobalSymbol};
use crate::semantics::link::value::{Candidate, Value};

/// The outlines of the files that have been looked into.
pub type Outlines = FxHashMap<FileId, Rc<Outline>>;

/// The symbols that are declared directly in each symbol of one file.
#[derive(Default)]
pub struct Outline {
    inside: FxHashMap<GlobalSymbol, Vec<GlobalSymbol>>,
    by_name: FxHashMap<(GlobalSymbol, NameHash), Vec<GlobalSymbol>>,
}

impl<'p> Checker<'p> {
    pub(super) fn details(&self, symbol: GlobalSymbol) -> Option<&'p Details> {
        self.program.facts(symbol.file).checks.details.get(symbol.index.index())
    }

    pub(super) fn is_marked(&self, symbol: GlobalSymbol, mark: Mark) -> bool {
        self.details(symbol).is_some_and(|details| details.has(mark))
    }

    /// Whether it has the mark in every configuration.
    pub(super) fn is_always(&self, symbol: GlobalSymbol, mark: Mark) -> bool {
        self.is_marked(symbol, mark) && !self.is_marked(symbol, Mark::Conditional)
    }

    fn outline(&mut self, file: FileId) -> Rc<Outline> {
        let program = self.program;
        let outline = self.outlines.entry(file).or_insert_with(|| {
            let mut outline = Outline::default();
            for (symbol, _) in program.symbols(file).skip(1) {
                let parent = program.parent(symbol);
                outline.inside.entry(parent).or_default().push(symbol);
                outline.by_name.entry((parent, program.name(symbol))).or_default().push(symbol);
            }
            Rc::new(outline)
        });
        outline.clone()
    }

    /// The symbols that are declared directly in `owner`, in source order.
    pub(super) fn declared_in(&mut self, owner: GlobalSymbol) -> Vec<GlobalSymbol> {
        self.outline(owner.file).inside.get(&owner).cloned().unwrap_or_default()
    }

    pub(super) fn declared_as(&mut self, owner: GlobalSymbol, name: NameHash) -> Vec<GlobalSymbol> {
        self.outline(owner.file).by_name.get(&(owner, name)).cloned().unwrap_or_default()
    }

    /// A type with its further parts and its extensions.
    pub(super) fn parts_of(&self, class: GlobalSymbol) -> Vec<GlobalSymbol> {
        [&[class], self.program.extensions_of(class)].concat()
    }

    /// The members called `name` that the class of `instance` declares itself, with its type arguments.
    pub(super) fn namesakes_in(&mut self, instance: &Value, name: NameHash) -> Vec<Candidate> {
        let Value::Object(object) = instance else { return Vec::new() };
        // With another number of arguments, it is not known which of them is for which parameter.
        let is_complete = object.args.len() == self.program.generics(object.class).len();
        let bindings = if is_complete { self.evaluator.bindings_of(object) } else { Vec::new() };
        let mut namesakes = Vec::new();
        for part in self.parts_of(object.class) {
            for symbol in self.declared_as(part, name) {
                namesakes.push(Candidate { symbol, bindings: bindings.clone() });
            }
        }
        namesakes
    }

    /// The class of an instance, if the repository declares it.
    pub(super) fn own_class(&self, instance: &Value) -> Option<GlobalSymbol> {
        instance.class().filter(|class| !self.program.is_library(class.file))
    }

    /// The repository's classes among `class` and its ancestors, nearest first.
    pub(super) fn own_lineage(&mut self, class: GlobalSymbol) -> Vec<GlobalSymbol> {
        self.evaluator.lineage(class).iter().filter_map(|ancestor| self.own_class(ancestor)).collect()
    }

    /// The one class or variant of the repository that an expression of this file names.
    pub(super) fn class_named(&mut self, expr: ExprId, space: Space) -> Option<GlobalSymbol> {
        let program = self.program;
        let found = self.evaluator.resolve(self.file, expr, space);
        if let Value::Named(twins, _) = &found {
            let symbol = twins[0].symbol;
            if twins.len() > 1 && program.form(symbol) != Form::Partial {
                return None;
            }
            if program.kind(symbol) == Kind::Variant {
                return Some(symbol);
            }
        }
        let Value::Class(instance) = self.evaluator.contents(found) else { return None };
        self.own_class(&instance)
    }

    /// The definitions that a call of this file can run.
    pub(super) fn functions_called(&mut self, call: ExprId) -> Option<Vec<Candidate>> {
        let Expr::Call { callee, args } = self.program.facts(self.file).expr(call) else { return None };
        let args = self.evaluator.arguments(self.file, args);
        let callee = self.evaluator.callee(*callee, args);
        let functions = match self.evaluator.contents(callee) {
            Value::Named(functions, _) => functions,
            Value::Class(instance) => self.evaluator.constructors(&instance)?,
            _ => return None,
        };
        Some(self.evaluator.choose(&functions, args).candidates.into_iter().cloned().collect())
    }

    /// Whether `class` may get code from something that the repository does not show. What the ancestors of `asker`
    /// get does not count, since a member that `asker` leaves abstract hides that.
    pub(super) fn may_get_unseen_code(&mut self, class: GlobalSymbol, asker: GlobalSymbol) -> bool {
        let above_asker = self.own_lineage(asker);
        for heir in self.own_lineage(class) {
            if above_asker.contains(&heir) {
                continue;
            }
            for part in self.parts_of(heir) {
                let mut bases = self.evaluator.declared_bases(part);
                match self.details(part) {
                    Some(details) if details.has(Mark::Rewritten) => return true,
                    Some(details) if !details.has(Mark::Mixes) => bases.truncate(details.has(Mark::Extends).into()),
                    _ => {}
                }
                if bases.iter().any(|base| self.own_class(base).is_none()) {
                    return true;
                }
            }
        }
        false
    }

    /// A member with the name of its type, as in `Store.put`.
    pub(super) fn qualified(&self, member: GlobalSymbol) -> String {
        self.member_name(self.program.parent(member), self.program.name_text(member))
    }

    /// How [`Complaint::lacks`](crate::semantics::link::Complaint::lacks) spells a member of `owner`.
    pub(super) fn member_name(&self, owner: GlobalSymbol, name: &str) -> String {
        let owner = self.shown_name(owner);
        if owner.is_empty() { name.to_owned() } else { format!("{owner}.{name}") }
    }

    /// The name of a symbol, or else that of the nearest one around it that has a name.
    pub(super) fn shown_name(&self, symbol: GlobalSymbol) -> &'p str {
        let program = self.program;
        let mut names = program.scopes_outwards(symbol).map(|scope| program.name_text(scope));
        names.find(|name| !name.is_empty()).unwrap_or_default()
    }
}
