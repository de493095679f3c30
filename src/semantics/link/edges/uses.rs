//! Links the references that are not calls: imports, types, and uses as a value.
//!
//! Invariant: a use that fits several definitions has no arguments to choose by, so it is ambiguous.

use super::{Linker, MAX_RIVALS, Site};
use crate::base::kinds::{EdgeKind, Evidence, Kind};
use crate::base::paths;
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Space};
use crate::semantics::link::findings::is_credible;
use crate::semantics::link::fit::ARRAY;
use crate::semantics::link::names::SpelledName;
use crate::semantics::link::overloads::are_twins;
use crate::semantics::link::value::{Candidate, Value};

impl Linker<'_> {
    /// Links a reference that is not a call, such as an import, a base or an annotation.
    pub(super) fn link_use(&mut self, mut site: Site, expr: ExprId, mut kind: EdgeKind) {
        if self.program.form(site.from) == Form::Extension {
            // An `impl` block speaks for its type, but an edge can only start in this file.
            match self.evaluator.declared_value(site.from).class() {
                Some(class) if class.file == self.file => site.from = class,
                _ if kind == EdgeKind::Implements => kind = EdgeKind::Type,
                _ => {}
            }
        }
        if kind == EdgeKind::Import
            && let Some(line) = site.line
        {
            self.unlinked.add_import(&mut self.evaluator, expr, line);
        }
        // One `use` brings in both a trait and the macro that derives it, and the lookup below finds only the macro.
        if kind == EdgeKind::Import
            && self.rules.traits
            && let Value::Named(types, evidence) = self.evaluator.resolve(self.file, expr, Space::TYPE)
        {
            self.add_uses(site, expr, &types, kind, evidence);
        }
        let space = if kind == EdgeKind::Import || kind.is_use_as_value() { Space::ANY } else { Space::TYPE };
        let mut found = self.evaluator.resolve(self.file, expr, space);
        // After `module.exports = save`, whoever passes on the required module passes on the function.
        if kind.is_use_as_value()
            && let Some(module) = found.first_definition().filter(|symbol| symbol.is_top_level())
            && let Some(export @ Value::Named(..)) = self.evaluator.sole_export(module)
        {
            found = export.at_most(Evidence::Import);
        }
        match found {
            Value::Named(candidates, evidence) if candidates[0].is_accessor() && candidates.len() == 1 => {
                self.add_accessor_use(site, expr, &candidates[0], kind, evidence);
            }
            Value::Named(candidates, evidence) => {
                let candidates = self.evaluator.without_replaced(candidates);
                self.add_uses(site, expr, &candidates, kind, evidence);
            }
            Value::Package(package) if kind == EdgeKind::Import => self.add_package_import(site, &package),
            // This is a literal whose type has no name of its own there, as in `Self { total: 0 }`.
            Value::Class(instance) if kind == EdgeKind::Construct && self.rules.traits => {
                if let Some(class) = instance.class() {
                    self.add(site, class, kind, Evidence::Receiver);
                }
            }
            // A framework reads or writes the table of a model that the code only implies.
            Value::Class(instance) if matches!(self.facts.expr(expr), Expr::TypeOf(_)) && kind.is_use_of_member() => {
                if let Some(class) = instance.class() {
                    self.add(site, class, kind, Evidence::Receiver);
                }
            }
            found => match self.value_of_key(site, expr, kind) {
                Some(Value::Named(values, evidence)) => {
                    self.add_uses(site, expr, &values, EdgeKind::Reference, evidence)
                }
                _ => self.add_unlinked(site, expr, kind, &found),
            },
        }
    }

    /// What `name` means in `T{name: 1}`, if `T` turns out to be a map or a list.
    fn value_of_key(&mut self, site: Site, key: ExprId, kind: EdgeKind) -> Option<Value> {
        if kind != EdgeKind::Construct || !self.rules.keys_can_be_values {
            return None;
        }
        let &Expr::Member { base, name, .. } = self.facts.expr(key) else { return None };
        let class = self.evaluator.value(self.file, base).class()?;
        let lineage = self.evaluator.lineage(class);
        if !lineage.iter().filter_map(Value::class).any(|ancestor| self.program.name(ancestor) == ARRAY) {
            return None;
        }
        Some(self.evaluator.free_name(site.from, SpelledName::new(&self.facts.names, name), Space::VALUE))
    }

    pub(super) fn add_uses(
        &mut self,
        site: Site,
        expr: ExprId,
        candidates: &[Candidate],
        kind: EdgeKind,
        mut evidence: Evidence,
    ) {
        if self.rules.calls_without_brackets
            && kind == EdgeKind::Reference
            && is_credible(evidence)
            && let Some(method) = self.evaluator.without_parameters(candidates)
        {
            return self.add(site, method.symbol, EdgeKind::Call, evidence);
        }
        // An import means every overload. Another use means one, and has no arguments to choose by.
        let is_import = kind == EdgeKind::Import;
        if !is_import && self.are_rivals(candidates) {
            evidence = Evidence::Ambiguous;
        }
        if !is_credible(evidence) || candidates.len() > MAX_RIVALS {
            self.add_ambiguity(site, expr, kind, candidates);
        }
        if candidates.len() > MAX_RIVALS {
            return;
        }
        for &Candidate { symbol, .. } in candidates {
            if kind == EdgeKind::Construct && self.evaluator.is_only_parameter(expr, symbol) {
                continue;
            }
            if let Some(method) = self.evaluator.method_behind(symbol) {
                self.add(site, method, kind, evidence);
            }
            let target_kind = self.program.kind(symbol);
            if kind == EdgeKind::Reference && target_kind.is_field_or_variant() {
                self.add(site, symbol, EdgeKind::Read, evidence);
            } else if is_import || target_kind != Kind::Module {
                // A module's name before a dot is only the way to one of its members.
                self.add(site, symbol, kind, evidence);
            }
        }
    }

    /// Links a property that stands for a getter and a setter, or a method reference that stands for a field.
    fn add_accessor_use(&mut self, site: Site, expr: ExprId, accessor: &Candidate, kind: EdgeKind, evidence: Evidence) {
        let is_field = self.program.declaration(accessor.symbol).holds_value();
        match (kind, self.facts.expr(expr)) {
            (EdgeKind::Write, &Expr::Free { name, .. } | &Expr::Member { name, .. }) => {
                if let Some(setter) = self.evaluator.setter(accessor, self.facts.names.hash(name)) {
                    self.add(site, setter, EdgeKind::Call, evidence);
                }
            }
            (EdgeKind::Reference, _) if is_field => self.add(site, accessor.symbol, EdgeKind::Read, evidence),
            (EdgeKind::Reference, _) => self.add(site, accessor.symbol, EdgeKind::Call, evidence),
            _ => self.add(site, accessor.symbol, kind, evidence),
        }
    }

    /// Whether a use can mean only one of these definitions.
    fn are_rivals(&self, candidates: &[Candidate]) -> bool {
        if candidates.len() == 1 {
            return false;
        }
        self.rules.namesakes_compete || (self.rules.overloads && !are_twins(self.program, candidates))
    }

    /// Importing a package imports each of its files but the tests.
    fn add_package_import(&mut self, site: Site, package: &str) {
        let Some(files) = self.evaluator.family.package_files.get(&NameHash::of(package)) else { return };
        for &file in files {
            if !paths::is_test(self.program.path(file)) && self.evaluator.family.modules.builds_with(self.file, file) {
                self.add(site, file.top_level(), EdgeKind::Import, Evidence::Import);
            }
        }
    }
}
