//! Links a call of an object-relational mapper to the model whose table it reads or writes.
//!
//! Invariant: only what a stub lists as reading or writing gets such an edge, and the edge leads to a class.

use super::{Linker, Site};
use crate::base::kinds::{EdgeKind, Evidence, Kind};
use crate::semantics::facts::Expr;
use crate::semantics::frameworks::is_among;
use crate::semantics::link::arguments::Arguments;
use crate::semantics::link::program::{FileId, GlobalSymbol};
use crate::semantics::link::value::{Candidate, SELF, Value, bound_value};

/// How deeply type arguments are searched for a model, as in `Select<Row<Cart>>`.
const MAX_DEPTH: usize = 3;

impl<'p> Linker<'p> {
    /// The model is a type argument of the receiver, as in `carts.filter()`, or the receiver itself, as in
    /// `cart.save()`, or else among the arguments, as in `session.add(cart)`.
    pub(super) fn link_query(&mut self, site: Site, callee: &Value, args: Arguments<'p>) {
        let Value::Named(candidates, _) = self.evaluator.or_stub(callee.clone()) else { return };
        let function = &candidates[0];
        let Some(file) = self.program.stub(self.file_of_query(function)) else { return };
        let name = self.program.name_text(function.symbol);
        let kind = if is_among(file.stub.writes, name) {
            EdgeKind::Write
        } else if is_among(file.stub.reads, name) {
            EdgeKind::Read
        } else {
            return;
        };

        let type_arguments = function.bindings.iter().filter(|binding| binding.name != SELF);
        // The receiver of a generic method, as in `context.Add(cart)`, is no model, and nor is that of a generic class.
        let is_generic = [function.symbol, self.program.parent(function.symbol)]
            .into_iter()
            .any(|symbol| self.program.generics(symbol).next().is_some());
        let receivers = function.bindings.iter().filter(|binding| binding.name == SELF && !is_generic);
        let of_receiver = type_arguments.chain(receivers).find_map(|binding| self.model_in(&binding.value, MAX_DEPTH));
        if let Some(model) = of_receiver {
            self.add(site, model, kind, Evidence::Receiver);
        }
        for &argument in args.exprs {
            // The `user` of `filter(owner=user)` is only a value to compare with.
            if matches!(self.program.facts(args.file).expr(argument), Expr::Keyword(..)) {
                continue;
            }
            let argument = self.evaluator.value(args.file, argument);
            if (of_receiver.is_none() || matches!(argument, Value::Class(_)))
                && let Some(model) = self.model_in(&argument, MAX_DEPTH)
            {
                self.add(site, model, kind, Evidence::Receiver);
            }
        }
    }

    /// The file that declares a method. For one that a stub's class inherits from the library, it is that stub.
    fn file_of_query(&self, method: &Candidate) -> FileId {
        let own = method.symbol.file;
        if !self.program.is_library(own) || self.program.stub(own).is_some() {
            return own;
        }
        bound_value(&method.bindings, SELF).and_then(Value::class).map_or(own, |class| class.file)
    }

    fn model_in(&self, value: &Value, depth: usize) -> Option<GlobalSymbol> {
        let inside = |part: &Value| self.model_in(part, depth.checked_sub(1)?);
        match value {
            Value::Class(instance) => self.model_in(instance, depth),
            Value::Param(param) => inside(&param.bound),
            Value::Union(options) => options.iter().find_map(inside),
            Value::Object(object) if self.program.is_library(object.class.file) || !object.args.is_empty() => {
                object.args.iter().find_map(inside)
            }
            Value::Object(object) if self.program.kind(object.class) == Kind::Class => Some(object.class),
            _ => None,
        }
    }
}
