//! Describes the arguments of a call, so that a delta can hold them against a changed signature.
//!
//! Invariant: a call is described only if its target is sure, by the receiver's type or better, or wholly unknown.

use rustc_hash::FxHashSet;

use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Evidence, Kind};
use crate::semantics::facts::{Expr, ExprId, Form, Reference, Space, special};
use crate::semantics::link::arguments::Arguments;
use crate::semantics::link::evaluate::Evaluator;
use crate::semantics::link::program::GlobalSymbol;
use crate::semantics::link::value::Value;

/// What a call means, and what it passes.
pub struct Call {
    pub name: String,
    /// The ids of what it may mean: one function, or its overloads. There are none if its receiver is unknown.
    pub targets: Vec<SymbolId>,
    /// The number of arguments without a label, not counting the receiver.
    pub positional: usize,
    /// The labels of the other arguments, such as `strict` in `load(path, strict=True)`.
    pub labels: Vec<String>,
    /// Whether it passes more than these, through a spread or a trailing lambda.
    pub open_ended: bool,
}

impl Evaluator<'_> {
    /// Describes a reference, if it is a call of a function that has one of `names`.
    pub(super) fn call_shape(&mut self, reference: &Reference, names: &FxHashSet<&str>) -> Option<Call> {
        let program = self.program;
        let Expr::Call { callee, args } = program.facts(self.home).expr(reference.expr) else { return None };
        let args = self.arguments(self.home, args);
        let Value::Named(named, evidence) = self.callee(*callee, args) else {
            return self.call_on_unknown_value(*callee, args, names);
        };
        if named[0].offered_as().is_some() {
            return None;
        }
        let names_a_class = program.kind(named[0].symbol).is_class_like();
        let targets = if names_a_class { self.constructors_of_class(named[0].symbol)? } else { named };

        let target = program.declaration(targets[0].symbol);
        let is_sure_call =
            reference.kind == EdgeKind::Call && target.form != Form::Property && evidence >= Evidence::Receiver;
        // A variable can hold any function, as after `squeeze = collapse`.
        let is_variable = target.kind.is_variable() && target.kind != Kind::Variant && target.params.is_empty();
        if !is_sure_call || is_variable || !names.contains(program.name_text(targets[0].symbol)) {
            return None;
        }

        if self.has_memberwise_constructor(targets[0].symbol) {
            return None;
        }
        let args = self.without_receiver(&targets[0], args);
        let mut call = self.describe(program.name_text(targets[0].symbol), args);
        // `Type.method(value)` passes the receiver among the arguments. Where members are implicit,
        // as in C++'s `Base::method(value)`, the receiver is `this` instead.
        let takes_receiver =
            !names_a_class && matches!(target.kind, Kind::Method | Kind::Constructor) && target.form != Form::Static;
        if takes_receiver && self.is_member_of_a_type(*callee) && !self.family.rules.implicit_members {
            call.positional = call.positional.saturating_sub(1);
        }
        if program.passes_receiver(self.home, targets[0].symbol) {
            call.positional = call.positional.saturating_sub(1);
        }
        call.targets = targets.iter().map(|target| program.id(target.symbol)).collect();
        Some(call)
    }

    /// Whether a constructor lies in an extension of a type that also has one without a declaration, which takes its
    /// fields by label.
    fn has_memberwise_constructor(&mut self, function: GlobalSymbol) -> bool {
        let program = self.program;
        let block = program.parent(function);
        if program.kind(function) != Kind::Constructor || program.form(block) != Form::Extension {
            return false;
        }
        let Some(class) = self.this_in(block).class() else { return false };
        program.facts(class.file).members_of(class.index).iter().any(|member| member.space.overlaps(Space::LABEL))
    }

    fn call_on_unknown_value(&mut self, callee: ExprId, args: Arguments, names: &FxHashSet<&str>) -> Option<Call> {
        let facts = self.program.facts(self.home);
        let &Expr::Member { base, name, .. } = facts.expr(callee) else { return None };
        let name = facts.names.text(name);
        if !names.contains(name) || self.value(self.home, base) != Value::Unknown {
            return None;
        }
        Some(self.describe(name, args))
    }

    /// A call without its targets.
    fn describe(&self, name: &str, args: Arguments) -> Call {
        let mut labels = self.labels(args);
        let positional = args.exprs.len() - labels.len();
        let open_ended = args.open_ended || labels.iter().any(|label| label == special::TRAILING);
        labels.retain(|label| label != special::TRAILING);
        Call { name: name.to_owned(), targets: Vec::new(), positional, labels, open_ended }
    }

    fn labels(&self, args: Arguments) -> Vec<String> {
        let facts = self.program.facts(args.file);
        let mut labels = Vec::new();
        for &arg in args.exprs {
            if let Expr::Keyword(label, _) = facts.expr(arg) {
                labels.push(facts.names.text(*label).to_owned());
            }
        }
        labels
    }

    /// Whether a callee is written as `Type.method`, and not as `value.method`.
    fn is_member_of_a_type(&mut self, callee: ExprId) -> bool {
        let &Expr::Member { base, .. } = self.program.facts(self.home).expr(callee) else { return false };
        matches!(self.value(self.home, base), Value::Class(_))
    }
}
