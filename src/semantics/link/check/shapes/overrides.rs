//! Checks that a member fits those that it overrides, and that what it overrides or extends allows that.
//!
//! Invariant: a member is said to override nothing only if the repository shows all the ancestors of its type.

use crate::base::kinds::{Kind, Visibility};
use crate::base::rules::UseRule;
use crate::semantics::facts::{Conformance, Demand, Form, Mark, Symbol};
use crate::semantics::link::check::Checker;
use crate::semantics::link::program::GlobalSymbol;
use crate::semantics::link::value::{Candidate, Value};

impl<'p> Checker<'p> {
    pub(super) fn check_bases(&mut self, demand: &Demand) -> Option<()> {
        let program = self.program;
        let class = self.file.symbol(demand.from);
        for base in self.evaluator.declared_bases(class).iter().filter_map(Value::class) {
            let is_elsewhere = program.package_around(base) != program.package_around(class);
            let permitted = self.details(base).map_or(&[][..], |details| &details.permitted);
            let is_left_out = !permitted.is_empty() && !permitted.iter().any(|name| name == program.name_text(class));
            let is_barred =
                is_left_out || (is_elsewhere && permitted.is_empty()) || !program.declaration(class).has_row();
            let state = if self.is_marked(base, Mark::Final) {
                "final"
            } else if self.is_marked(base, Mark::Sealed) && is_barred {
                "sealed"
            } else {
                continue;
            };
            let reason = format!("{} is {state}, and cannot be extended here", program.name_text(base));
            self.complain(demand, UseRule::WrongOverride, reason, &[base]);
        }
        Some(())
    }

    pub(super) fn check_override(&mut self, demand: &Demand, conformance: Conformance) -> Option<()> {
        let program = self.program;
        let member = self.file.symbol(demand.from);
        let own = Candidate::unbound(member);
        let ancestors = self.ancestors_around(member, conformance)?;
        let mut inherited = Vec::new();
        for ancestor in &ancestors {
            if self.own_class(ancestor).is_none() {
                continue;
            }
            let mut namesakes = self.namesakes_in(ancestor, program.name(member));
            namesakes.retain(|namesake| self.can_be_overridden(namesake.symbol, member));
            // Where overloads are signatures of one function, it is enough to fit some of them.
            if conformance != Conformance::Overload && namesakes.len() > 1 {
                return None;
            }
            inherited.extend(namesakes);
        }

        let mut overridden = inherited.clone();
        if conformance == Conformance::Overload {
            overridden.retain(|base| self.parameter_misfit(&own, base, conformance).is_none());
        }
        if overridden.is_empty() {
            return self.check_nothing_is_overridden(demand, member, &ancestors, &inherited);
        }
        for base in &overridden {
            if conformance == Conformance::Overload && !self.surely_overrides(member, base) {
                continue;
            }
            let fault = if self.is_marked(base.symbol, Mark::Final) {
                Some("that cannot be overridden".to_owned())
            } else {
                self.misfit(&own, base, conformance).or_else(|| self.exception_misfit(member, base.symbol))
            };
            let Some(fault) = fault else { continue };
            let reason = format!("{} overrides {}, but {fault}", self.qualified(member), self.qualified(base.symbol));
            // Code without types is not held to its bases, unless they are there to be implemented.
            let is_certain = conformance != Conformance::Substitute
                || self.is_marked(base.symbol, Mark::Abstract)
                || (self.has_written_types(member) && self.has_written_types(base.symbol));
            self.complain(demand, UseRule::WrongOverride, reason, &[base.symbol, member]).is_certain = is_certain;
            break;
        }
        Some(())
    }

    /// Among overloads, a method with other type parameters is another one. And a sibling with the same parameters may
    /// be the one that implements `base`, as C#'s explicit implementations do.
    fn surely_overrides(&mut self, member: GlobalSymbol, base: &Candidate) -> bool {
        let program = self.program;
        let own = program.declaration(member);
        if own.generics.len() != program.generics(base.symbol).len() || !self.evaluator.has_same_params(member, base) {
            return false;
        }
        let is_namesake = |other: &Symbol| other.parent == own.parent && other.name == own.name;
        let mut siblings =
            program.symbols(member.file).filter(|(other, declared)| *other != member && is_namesake(declared));
        !siblings.any(|(sibling, _)| self.evaluator.has_same_params(sibling, base))
    }

    fn has_written_types(&self, function: GlobalSymbol) -> bool {
        let Some(details) = self.details(function) else { return false };
        details.returns.is_some() || details.params.iter().any(|param| !param.is_empty())
    }

    /// Instances of the types whose members `member` can override.
    fn ancestors_around(&mut self, member: GlobalSymbol, conformance: Conformance) -> Option<Vec<Value>> {
        let owner = self.program.parent(member);
        if conformance == Conformance::Exact {
            return Some(self.evaluator.declared_bases(owner));
        }
        let class = self.evaluator.this_in(owner).class()?;
        Some(self.evaluator.lineage(class).get(1..)?.to_vec())
    }

    fn can_be_overridden(&self, base: GlobalSymbol, member: GlobalSymbol) -> bool {
        let program = self.program;
        let declaration = program.declaration(base);
        let rules = program.rules(base.file);
        // In C++, even a private method can be overridden.
        let is_hidden =
            declaration.visibility == Visibility::Private && !rules.sums_costs && !self.is_marked(base, Mark::Abstract);
        let is_same_sort = declaration.kind.is_callable() == program.kind(member).is_callable();
        !is_hidden && declaration.kind != Kind::Constructor && (is_same_sort || !rules.overloads)
    }

    fn check_nothing_is_overridden(
        &mut self,
        demand: &Demand,
        member: GlobalSymbol,
        ancestors: &[Value],
        namesakes: &[Candidate],
    ) -> Option<()> {
        let program = self.program;
        if !self.is_always(member, Mark::Overrides) {
            return None;
        }
        // A generated part of the class may name its base.
        let has_base_class = ancestors
            .iter()
            .filter_map(Value::class)
            .any(|base| program.kind(base) == Kind::Class && !program.is_library(base.file));
        if program.form(program.parent(member)) == Form::Partial && !has_base_class {
            return None;
        }
        let name = program.name_text(member);
        let mut rests_on: Vec<GlobalSymbol> = namesakes.iter().map(|namesake| namesake.symbol).collect();
        let mut lacks = Vec::new();
        for ancestor in ancestors {
            let class = self.own_class(ancestor)?;
            let is_of_kin = !std::ptr::eq(program.rules(class.file), program.rules(member.file));
            let is_partly_unseen = program.form(class) == Form::Partial || self.is_marked(class, Mark::Rewritten);
            if is_of_kin || is_partly_unseen || self.binds_without_declaring(class, program.name(member)) {
                return None;
            }
            lacks.push(self.member_name(class, name));
            let declared = self.declared_as(class, program.name(member));
            // In a dynamic language, a name may be private only by convention.
            if !declared.is_empty() && program.rules(class.file).is_dynamic {
                return None;
            }
            rests_on.extend(declared);
        }
        // A record can mark the accessor of a component as an override.
        if self.declared_as(program.parent(member), program.name(member)).iter().any(|&other| {
            program.kind(other) == Kind::Field && program.form(other) == Form::Property && other != member
        }) {
            return None;
        }
        let reason = match namesakes.first() {
            Some(base) => {
                format!("{} has other parameters than {}", self.qualified(member), self.qualified(base.symbol))
            }
            None => format!("{} overrides nothing", self.qualified(member)),
        };
        rests_on.push(member);
        let complaint = self.complain(demand, UseRule::WrongOverride, reason, &rests_on);
        complaint.subject = name.to_owned();
        complaint.lacks = lacks;
        Some(())
    }
}
