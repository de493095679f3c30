//! Checks that the tests before a place which must not be reached leave nothing of a union or an enum.
//!
//! Invariant: if any test is against something that is not understood, it may take every value that is left.

use rustc_hash::FxHashSet;

use super::listed;
use super::written::{Choice, Types};
use crate::base::kinds::Kind;
use crate::base::rules::UseRule;
use crate::semantics::facts::{Demand, WrittenId};
use crate::semantics::link::check::Checker;

impl<'p> Checker<'p> {
    pub(super) fn check_union(
        &mut self,
        demand: &Demand,
        subject: WrittenId,
        cases: &[WrittenId],
        sink: Option<WrittenId>,
        is_certain: bool,
    ) -> Option<()> {
        let program = self.program;
        let mut types = Types::new(self);
        if sink.is_some_and(|sink| !types.own(sink).is_empty()) {
            return None;
        }
        let mut texts = FxHashSet::default();
        let mut classes = FxHashSet::default();
        let mut tested_enum = None;
        for case in cases.iter().flat_map(|&case| types.own(case)) {
            match case {
                Choice::Constant(constant) => {
                    texts.insert(constant.text);
                    tested_enum = constant.variant.map(|variant| program.parent(variant));
                }
                Choice::Instance(class) => _ = classes.insert(class),
                Choice::Scalar => {}
                _ => return None,
            }
        }

        types.trail.clear();
        let mut choices = types.own(subject);
        // Where the type of the subject is not known, tests against variants tell it.
        if let ([Choice::Unknown], Some(owner)) = (&choices[..], tested_enum) {
            choices = types.variants(owner);
        }
        let trail = types.trail;
        let mut names = Vec::new();
        let mut rests_on = Vec::new();
        for choice in choices {
            match choice {
                Choice::Constant(constant) if !texts.contains(constant.text) => {
                    names
                        .push(constant.variant.map_or(format!("\"{}\"", constant.text), |found| self.qualified(found)));
                    rests_on.extend(constant.variant);
                }
                Choice::Instance(class) if !self.own_lineage(class).iter().any(|base| classes.contains(base)) => {
                    names.push(program.name_text(class).to_owned());
                }
                _ => {}
            }
        }
        names.first()?;
        rests_on.extend(trail.iter().rev());
        // An alternative that is written in place shows as a change only by its fields.
        for &alias in trail.iter().filter(|&&symbol| program.kind(symbol) == Kind::Type) {
            for alternative in self.declared_in(alias) {
                rests_on.extend(self.declared_in(alternative));
            }
        }
        let reason = format!("the match does not cover {}", listed(names.iter().map(String::as_str)));
        let subject = trail.first().map_or("", |&symbol| self.shown_name(symbol));
        let complaint = self.complain(demand, UseRule::UnhandledVariant, reason, &rests_on);
        complaint.subject = subject.to_owned();
        complaint.is_certain = is_certain;
        Some(())
    }
}
