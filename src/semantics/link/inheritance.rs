//! Finds a member of a type by going through the type, its extensions and its ancestors in order.
//!
//! Invariant: the nearest ancestor that defines a name hides those behind it. The exception is the
//! methods of a language with overloads, which are gathered from all ancestors for the arguments to
//! choose among.

use super::calls::CONSTRUCTOR;
use super::evaluate::Evaluator;
use super::modules::SeenFrom;
use super::program::GlobalSymbol;
use super::value::{Binding, Candidate, SELF, Value};
use crate::base::kinds::Evidence;
use crate::semantics::facts::{NameHash, Space};

impl<'p> Evaluator<'p> {
    /// [`Self::inherited_member`], for an instance that is itself the receiver.
    pub fn instance_member(&mut self, instance: &Value, name: NameHash, space: Space) -> Option<Value> {
        self.inherited_member(instance, instance, name, space)
    }

    /// The member that the type of `instance` declares or inherits, tied to `receiver`. It is `None`
    /// if neither the type nor any ancestor has the member.
    pub fn inherited_member(
        &mut self,
        instance: &Value,
        receiver: &Value,
        name: NameHash,
        space: Space,
    ) -> Option<Value> {
        match instance {
            Value::Object(object) => {
                let lineage = self.lineage(object.class);
                let bindings = self.bindings_of(object);
                self.member_in_lineage(&lineage, &bindings, receiver, name, space)
            }
            Value::Foreign(outsider) => {
                let extensions = self.family.outside_extensions.get(&outsider.name)?;
                self.extension_member(extensions, instance, receiver, name, space)
                    .or_else(|| self.member_of_implemented_traits(extensions, receiver, name, space))
            }
            _ => None,
        }
    }

    /// A member that an outside type has through a trait, such as a default method of `Priced` after
    /// `impl Priced for Duration {}`.
    fn member_of_implemented_traits(
        &mut self,
        extensions: &[GlobalSymbol],
        receiver: &Value,
        name: NameHash,
        space: Space,
    ) -> Option<Value> {
        for &extension in extensions {
            for base in self.declared_bases(extension) {
                if matches!(base, Value::Object(_))
                    && let Some(found) = self.inherited_member(&base, receiver, name, space)
                {
                    return Some(found);
                }
            }
        }
        None
    }

    /// Looks for a member in each type of `lineage` in turn. `bindings` holds the type arguments of
    /// the class whose lineage it is.
    pub fn member_in_lineage(
        &mut self,
        lineage: &[Value],
        bindings: &[Binding],
        receiver: &Value,
        name: NameHash,
        space: Space,
    ) -> Option<Value> {
        let program = self.program;
        let has_overloads = self.family.rules.overloads;
        let mut overloads: Vec<Candidate> = Vec::new();
        let mut unknown_member = None;
        for ancestor in lineage {
            let declared = self.member_in_body(ancestor, bindings, receiver, name, space);
            let is_settled = !has_overloads && declared.as_ref().is_some_and(Value::is_known);
            let extensions = self.extensions_of_ancestor(ancestor);
            let added = if is_settled || extensions.is_empty() {
                None
            } else {
                self.extension_member(extensions, &ancestor.substitute(bindings), receiver, name, space)
            };

            let mut known_member = None;
            for found in [declared, added] {
                match found {
                    Some(Value::Named(methods, _))
                        if has_overloads
                            && program.kind(methods[0].symbol).is_callable()
                            && !methods[0].is_accessor() =>
                    {
                        overloads.extend_from_slice(&methods);
                    }
                    Some(value) if value.is_known() => known_member = known_member.or(Some(value)),
                    // A prototype, or a field of unknown type, gives way to any definition further on.
                    Some(_) => unknown_member = Some(Value::Unknown),
                    None => {}
                }
            }
            if overloads.is_empty() && known_member.is_some() {
                return known_member;
            }
            let is_declared_here = name == CONSTRUCTOR || !overloads.is_empty();
            if self.family.rules.sums_costs && is_declared_here {
                break;
            }
            // A class that has constructors does not inherit more.
            if name == CONSTRUCTOR && !overloads.is_empty() {
                break;
            }
        }
        Value::from_candidates(overloads, Evidence::Receiver).or(unknown_member)
    }

    /// The member that the declaration of `ancestor` itself has, tied to `receiver`.
    fn member_in_body(
        &mut self,
        ancestor: &Value,
        bindings: &[Binding],
        receiver: &Value,
        name: NameHash,
        space: Space,
    ) -> Option<Value> {
        let Value::Object(ancestor) = ancestor else { return None };
        let found = self.direct_member(ancestor.class, name, space, SeenFrom::Outside)?;
        // A lineage gives an ancestor's type arguments in terms of its first class's type parameters.
        let mut ancestor_bindings = self.bindings_of(ancestor);
        for binding in &mut ancestor_bindings {
            // A stub's class can give a base its own subclass, as in `Queries<static>`.
            if self.is_of_stub(ancestor.class) {
                binding.value = binding.value.substitute(&[Binding { name: SELF, value: receiver.clone() }]);
            }
            binding.value = binding.value.substitute(bindings);
        }
        Some(self.tie_to_receiver(found, ancestor.class, ancestor_bindings, receiver))
    }

    fn extensions_of_ancestor(&self, ancestor: &Value) -> &'p [GlobalSymbol] {
        match ancestor {
            Value::Object(object) => self.program.extensions_of(object.class),
            Value::Foreign(outsider) if self.family.rules.implicit_members => {
                self.family.extensions_of_outside(outsider.name)
            }
            _ => &[],
        }
    }

    /// Ties a member of `owner` to the receiver and its type arguments, so that `get` on a
    /// `List<Cart>` is known to return a `Cart`.
    pub fn tie_to_receiver(
        &self,
        member: Value,
        owner: GlobalSymbol,
        mut bindings: Vec<Binding>,
        receiver: &Value,
    ) -> Value {
        bindings.push(Binding { name: SELF, value: receiver.clone() });
        let Value::Named(candidates, evidence) = &member else { return member.substitute(&bindings) };
        let tied = candidates.iter().map(|candidate| {
            // A member can stand for a symbol from elsewhere, which has its own type parameters.
            if candidate.is_accessor() || candidate.generated_value().is_some() {
                Candidate { symbol: candidate.symbol, bindings: [&candidate.bindings[..], &bindings[..]].concat() }
            } else if self.program.parent(candidate.symbol) == owner {
                Candidate { symbol: candidate.symbol, bindings: bindings.clone() }
            } else {
                candidate.clone()
            }
        });
        Value::Named(tied.collect(), Evidence::Receiver.min(*evidence))
    }
}
