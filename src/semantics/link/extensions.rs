//! Members that a type gets from outside its own declaration.

use super::evaluate::Evaluator;
use super::program::Sym;
use super::value::{Candidate, FOREIGN, SELF, Value};
use crate::base::kinds::{Evidence, Visibility};
use crate::semantics::facts::{Form, NameHash, Reach, Space};

impl Evaluator<'_> {
    /// A member of blocks that extend one type. Its own methods come before those that it has for a trait.
    pub fn extension_member(
        &mut self,
        extensions: &[Sym],
        of: &Value,
        receiver: &Value,
        name: NameHash,
        space: Space,
    ) -> Option<Value> {
        let (mut inherent, mut for_traits) = (Vec::new(), Vec::new());
        for &extension in extensions {
            let Some(found) = self.own_member(extension, name, space, Reach::Inside) else { continue };
            let (target, mut bindings) = (self.declared(extension), Vec::new());
            if contradicts(&target, of) {
                continue;
            }
            self.unify(&target, of, &mut bindings);
            // A block can also use the type's own names for its type parameters.
            if let Value::Object(object) = of {
                bindings.extend(self.bindings(object));
            }
            // `Box::new(value)` leaves the type argument to be inferred.
            bindings.retain(
                |(name, value)| !matches!(value, Value::Param(open) if open.name == *name && !open.bound.is_known()),
            );
            let is_inherent = self.family.rules.overloads || self.program.symbol(extension).bases.is_empty();
            match self.bind(found, extension, bindings, receiver) {
                Value::Named(more, _) if is_inherent => inherent.extend(more.iter().cloned()),
                Value::Named(more, _) => for_traits.extend(more.iter().cloned()),
                other if other.is_known() => return Some(other),
                _ => {}
            }
        }
        let mut found = if inherent.is_empty() { for_traits } else { inherent };
        found.iter_mut().for_each(|candidate| candidate.sym = self.program.whole(candidate.sym));
        found.dedup_by_key(|candidate| candidate.sym);
        (!found.is_empty()).then(|| Value::Named(found.into(), Evidence::Receiver))
    }

    /// A member that is declared for any type that fits.
    pub fn added_member(&mut self, receiver: &Value, name: NameHash, space: Space) -> Option<Value> {
        self.extension_function(receiver, name, space).or_else(|| self.blanket_member(receiver, name, space))
    }

    /// Of the extension functions that the file sees, those whose receiver fits best.
    pub fn extension_function(&mut self, receiver: &Value, name: NameHash, space: Space) -> Option<Value> {
        let program = self.program;
        let functions = self.family.extension_functions.get(&name)?;
        let imported = self.own_member(self.home.top_level(), name, space, Reach::Outside);
        let mut fitting = Vec::new();
        for &sym in functions {
            let symbol = program.symbol(sym);
            let is_imported = matches!(&imported, Some(Value::Named(found, _)) if found.iter().any(|c| c.sym == sym));
            let is_visible = (symbol.visibility != Visibility::Private || sym.file == self.home)
                && (is_imported || program.package_around(sym).is_none_or(|package| self.sees_package(package)));
            if !is_visible || !space.overlaps(if symbol.form == Form::Property { Space::VALUE } else { Space::CALL }) {
                continue;
            }
            let declared = self.value(sym.file, symbol.receiver);
            let takes_any = matches!(&declared, Value::Param(param) if !param.bound.is_known());
            if let Some(distance) = self.distance(receiver, &declared).or(takes_any.then_some(u32::MAX)) {
                let mut bindings = vec![(SELF, receiver.clone())];
                self.unify(&declared, receiver, &mut bindings);
                fitting.push((distance, Candidate { sym, bindings }));
            }
        }
        fitting.sort_by_key(|(distance, _)| *distance);
        // A type from outside may have a method of this name, which would win.
        let evidence = if matches!(receiver, Value::Foreign(_)) { Evidence::Union } else { Evidence::Receiver };
        (!fitting.is_empty()).then(|| Value::Named(fitting.into_iter().map(|(_, c)| c).collect(), evidence))
    }

    fn blanket_member(&mut self, receiver: &Value, name: NameHash, space: Space) -> Option<Value> {
        let family = self.family;
        family.blanket_extensions.iter().find_map(|&extension| {
            let own = self.extension_member(std::slice::from_ref(&extension), receiver, receiver, name, space);
            let found = own.or_else(|| {
                let bases = self.values(extension.file, &self.program.symbol(extension).bases);
                bases.iter().find_map(|base| self.inherited_member(base, receiver, name, space))
            })?;
            let Value::Param(target) = self.declared(extension) else { return None };
            let evidence = target.bound.options().iter().map(|bound| self.meets(receiver, bound)).min()??;
            Some(found.through(evidence))
        })
    }

    /// How sure it is that `value` meets a bound; `None` if it does not.
    fn meets(&mut self, value: &Value, bound: &Value) -> Option<Evidence> {
        match bound {
            Value::Unknown => Some(if *value == FOREIGN { Evidence::Ambiguous } else { Evidence::Union }),
            Value::Function(_) => self.signature(value).map(|_| Evidence::Union),
            Value::Object(object) => self.seen_as(value, object.class).map(|_| Evidence::Receiver),
            _ if self.distance(value, bound).is_some() => Some(Evidence::Receiver),
            // Derived and outside implementations of outside traits cannot be seen.
            _ => Some(Evidence::Ambiguous),
        }
    }
}

/// Whether an extension of `Box<A>` is being tried on a `Box<B>`.
fn contradicts(target: &Value, of: &Value) -> bool {
    let (Value::Object(target), Value::Object(of)) = (target, of) else { return false };
    target.args.iter().zip(&of.args).any(|pair| match pair {
        (Value::Object(wanted), Value::Object(given)) => wanted.class != given.class,
        _ => false,
    })
}
