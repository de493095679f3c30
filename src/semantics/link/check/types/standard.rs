//! Holds a value against what the language itself needs of it: as the argument of a standard function, as something with
//! items, or as the subject of a pattern.
//!
//! Invariant: a function is taken for a standard one only if its name means nothing in the repository or a dependency.

use super::model::Type;
use super::{Fault, Types};
use crate::base::kinds::{Kind, Provenance};
use crate::semantics::facts::{Expr, ExprId, NameHash, Operand, Sort, Space, Takes, TermId, is_listed};
use crate::semantics::link::program::GlobalSymbol;
use crate::semantics::link::value::Value;

impl Types<'_, '_> {
    /// Checks the first argument of a call such as `len(items)`, or each of `Math.max` or of a macro.
    pub fn check_standard_call(&mut self, name: &str, call: ExprId, args: &[Operand]) -> Option<Fault> {
        let is_macro = name.ends_with('!');
        let name = if is_macro { name.to_owned() } else { self.standard_name(call)? };
        let &(takes, _) = self.rules.takes.iter().find(|(_, names)| is_listed(names, &name))?;
        for arg in if is_macro || takes == Takes::Number { args } else { args.get(..1)? } {
            self.trail.clear();
            let given = self.type_of(self.file, arg.term);
            if self.is_refused(&given, takes) {
                let reason = format!("`{}` is {}, which {name} does not take", arg.code, self.shown(&given));
                return Some(Fault { line: Some(arg.line), ..Fault::of_value(&given, reason) });
            }
        }
        None
    }

    /// The last two parts of a callee's path, as in `Math.round`, if it may be a standard function.
    fn standard_name(&mut self, call: ExprId) -> Option<String> {
        let facts = self.program.facts(self.file);
        let &Expr::Call { callee, .. } = facts.expr(call) else { return None };
        let last_name = |expr: ExprId| match *facts.expr(expr) {
            Expr::Free { name, .. } | Expr::Member { name, .. } | Expr::Import(name) => Some(facts.names.text(name)),
            _ => None,
        };
        let (root, name) = match *facts.expr(callee) {
            Expr::Member { base, .. } => (base, format!("{}.{}", last_name(base)?, last_name(callee)?)),
            _ => (callee, last_name(callee)?.to_owned()),
        };
        let is_standard = match self.evaluator.resolve(self.file, root, Space::ANY) {
            Value::Named(found, _) => self.program.is_library(found[0].symbol.file),
            Value::Outside(outsider) => outsider.provenance().is_none_or(|from| from == Provenance::Standard),
            _ => false,
        };
        if is_standard { Some(name) } else { None }
    }

    fn is_refused(&mut self, given: &Type, takes: Takes) -> bool {
        // Where there are references, a function without a result gives a value all the same.
        if given.is(Sort::Future) || (*given == Type::Void && !self.rules.has_references) {
            return takes != Takes::Anything || *given == Type::Void;
        }
        let is_container =
            matches!(given.sort(), Some(Sort::List | Sort::Array | Sort::Set | Sort::Map | Sort::Wrapper));
        let is_several = matches!(given, Type::Tuple(_)) && !self.rules.counts_results;
        match takes {
            Takes::Items => {
                given.is_number() || given.is(Sort::Bool) || *given == Type::Null || self.lacks_items(given)
            }
            Takes::Number => is_container || is_several || given.is(Sort::Text),
            Takes::Text => is_container || is_several || given.is_number() || given.is(Sort::Bool),
            Takes::Scalar => is_container || is_several,
            Takes::Awaited | Takes::Anything => false,
        }
    }

    /// Whether a value is an instance of a class that code can neither loop over, index nor measure.
    pub fn lacks_items(&mut self, value: &Type) -> bool {
        let (&Type::Class(class), Some(members)) = (value.behind_pointers(), self.rules.item_members) else {
            return false;
        };
        if self.program.kind(class) != Kind::Class || !self.shows_all_members(class) {
            return false;
        }
        let instance = Value::plain_object(class);
        for name in members.split_terminator(' ') {
            if self.evaluator.instance_member(&instance, NameHash::of(name), Space::ANY).is_some() {
                return false;
            }
        }
        self.trail.push(class);
        true
    }

    /// Whether the repository has all that a class inherits, apart from what every class does.
    fn shows_all_members(&mut self, class: GlobalSymbol) -> bool {
        let program = self.program;
        let root = NameHash::of(self.rules.plain_bases.split(' ').next().unwrap_or_default());
        self.evaluator.lineage(class).iter().all(|ancestor| match ancestor {
            Value::Object(object) => !program.is_library(object.class.file) || program.name(object.class) == root,
            Value::Foreign(base) => base.name == root,
            _ => false,
        })
    }

    /// Checks a value that a pattern such as `Some(cart)` is matched against.
    pub fn check_matched(&mut self, value: &Operand, wanted: TermId) -> Option<Fault> {
        let given = self.type_of(self.file, value.term);
        let wanted = self.type_of(self.file, wanted);
        if !wanted.is(Sort::Wrapper) || !self.misfits(given.behind_pointers(), &wanted) {
            return None;
        }
        let reason = format!("`{}` is {}, and is matched as {}", value.code, self.shown(&given), self.shown(&wanted));
        Some(Fault::of_value(&given, reason))
    }
}
